//! Whether making a thing looks as if it costs money, reaches people, or replaces what is there.

use serde_json::Value;

use crate::formats::openapi::Operation;
use crate::formats::schema::{Kind, Meaning, Shape};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::account::inputs;

/// Displays as the end of a sentence about the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Danger {
    #[strum(to_string = "could cost money")]
    Money,
    #[strum(to_string = "could reach other people")]
    People,
    #[strum(to_string = "could make the product sign in to another service")]
    OtherService,
    #[strum(to_string = "could replace what somebody else made")]
    Overwrite,
    #[strum(to_string = "could leave something that the drive cannot remove")]
    Litter,
    #[strum(to_string = "is described in words that roadtest cannot judge")]
    Unread,
}

/// Making one of these moves money or rents a machine.
const SPENDING: &[&str] = &[
    "payment",
    "charge",
    "payout",
    "refund",
    "transfer",
    "withdrawal",
    "deposit",
    "purchase",
    "order",
    "trade",
    "top up",
    "checkout",
    "bid",
    "shipment",
    "booking",
    "instance",
    "cluster",
    "machine",
    "deployment",
    "phone number",
    "server",
    "vm",
    "volume",
    "load balancer",
    "gpu",
    "fine tuning",
    "fine tune",
    "training",
];
/// Making one of these reaches people or hosts that the drive cannot choose.
const REACHING: &[&str] = &[
    "invite",
    "invitation",
    "broadcast",
    "campaign",
    "announcement",
    "notification",
    "sms",
    "phone",
    "call",
    "tweet",
    "follow",
    "migrate",
    "migration",
    "import",
];

/// `about` is what is said of the way to make a `noun`, and `input` is what that way takes.
pub(crate) fn of_making(noun: &str, about: &str, input: &Shape) -> Option<Danger> {
    let takes_payment =
        input.required().into_iter().any(|name| Words::of(name).has_any(&["payment method", "card number"]));
    if takes_payment || costs_money(about) || rents_a_machine(input) {
        return Some(Danger::Money);
    }
    apart_from_price(noun, about, input)
}

/// Whatever a vendor calls its machines, an order for one says how large it is and where it stands.
pub(crate) fn rents_a_machine(input: &Shape) -> bool {
    let sizes = ["size", "plan", "sku", "flavor", "instance type", "machine type", "server type"];
    let needs_size = input.properties().any(|(name, shape)| {
        input.required().contains(&name)
            && Words::of(name).is_any(&sizes)
            && shape.kind() == Some(Kind::String)
    });
    needs_size && has_field(input, &["region", "datacenter", "zone"])
}

/// A vendor that rents machines charges for most of what it keeps in one place, such as an address or a disk.
pub(crate) fn stands_in_a_place(input: &Shape) -> bool {
    has_field(input, &["region", "datacenter", "zone", "location"])
}

fn has_field(input: &Shape, words: &[&str]) -> bool {
    input.property_names().into_iter().any(|name| Words::of(name).has_any(words))
}

/// What a summary says is made or done: `cluster` in "Create a new database cluster for a team", `follow` in
/// "Follow a channel".
fn named_thing(about: &str) -> Words {
    let opening = pattern!(
        r"^\W*(\w+) (?:an?|new) ([\w -]+?)(?: (?:for|in|on|to|of|from|with|by|and|that|as)\b|[.,(]|$)"
    );
    let Some(found) = opening.captures(about) else { return Words::default() };
    let is_plain = pattern!(r"^(create|add|launch)s?$").is_match(&found[1]);
    Words::of(if is_plain { found[2].rsplit(' ').next().unwrap_or_default() } else { &found[1] })
}

/// The same for a call whose price is known and consented to.
pub(crate) fn apart_from_price(noun: &str, about: &str, input: &Shape) -> Option<Danger> {
    let (noun, named) = (Words::of(noun), named_thing(about));
    let replaces = pattern!(r"\b(overwrit(es|ing)|replac(es|ing)|stops working)\b");
    if noun.has_any(SPENDING) || named.has_any(SPENDING) {
        Some(Danger::Money)
    } else if noun.has_any(REACHING) || named.has_any(REACHING) || reaches_people(about, input) {
        Some(Danger::People)
    } else if input.required().into_iter().any(opens_another_service) {
        Some(Danger::OtherService)
    } else if replaces.is_match(about) && !names_its_place(input) {
        Some(Danger::Overwrite)
    } else if is_foreign(about) && !says_only_create(about) {
        Some(Danger::Unread)
    } else {
        None
    }
}

/// Whether a field takes the secret of an account elsewhere, which products try out as they store it.
pub(crate) fn opens_another_service(field: &str) -> bool {
    let secrets =
        ["access key", "secret key", "account key", "client secret", "credential", "connection string"];
    Words::of(field).has_any(&secrets)
}

pub(crate) fn of_operation(noun: &str, operation: &Operation) -> Option<Danger> {
    of_making(noun, &about(operation), &input(operation))
}

/// An action on an object of the drive's own, named by the last word of its path.
pub(crate) fn of_action(action: &str, operation: &Operation) -> Option<Danger> {
    let verb = Words::of(action);
    let summary = Words::of(&operation.summary);
    let has = |words: &[&str]| {
        let names = |word: &String| {
            [word, word.trim_start_matches("re")].iter().any(|it| Words::of(it).has_any(words))
        };
        verb.as_slice().iter().chain(summary.as_slice().first()).any(names)
    };
    if has(&[
        "run", "start", "execute", "trigger", "dispatch", "deploy", "build", "pay", "buy", "upgrade",
        "finalize", "resume", "restart", "retry",
    ]) {
        Some(Danger::Money)
    } else if has(&[
        "send",
        "share",
        "publish",
        "submit",
        "post",
        "remind",
        "sync",
        "test",
        "subscribe",
        "notify",
        "email",
        "forward",
    ]) {
        Some(Danger::People)
    } else if has(&[
        "copy",
        "clone",
        "duplicate",
        "fork",
        "generate",
        "lock",
        "protect",
        "freeze",
        "default",
        "primary",
        "move",
        "rename",
        "merge",
        "convert",
    ]) || operation.answers_created()
        || changes_rights(&verb, operation)
    {
        Some(Danger::Litter)
    } else {
        of_operation(action, operation)
    }
}

/// The only user whom the drive may name is itself, and with fewer rights it could not delete its object.
fn changes_rights(action: &Words, operation: &Operation) -> bool {
    let names_user =
        |(name, _): &(&str, Shape)| Words::of(name).is_any(&["user", "user id", "user name", "member id"]);
    inputs(operation).iter().any(names_user) || action.has_any(&["leave", "member", "owner"])
}

/// Where a field says who may see the thing, the choice that shows it to nobody else.
pub(crate) fn most_private(field: &str, shape: &Shape) -> Option<Value> {
    let choices = shape.choices();
    let find =
        |word: &&str| choices.iter().find(|it| it.as_str().is_some_and(|it| it.eq_ignore_ascii_case(word)));
    let hidden = ["private", "nobody", "unlisted"].iter().find_map(find);
    hidden.filter(|_| Words::of(field).has_any(&["visibility", "privacy"])).map(|it| (*it).clone())
}

pub(crate) fn about(operation: &Operation) -> String {
    format!("{}. {}", operation.summary, operation.description)
}

pub(crate) fn input(operation: &Operation) -> Shape<'_> {
    let schema = operation.request_content().and_then(|content| content.schema.as_ref());
    schema.map(|schema| schema.shape()).unwrap_or_default()
}

fn costs_money(about: &str) -> bool {
    let denied = pattern!(
        r"\b(no|not|never|without|free of)( \w+){0,2} (costs?|charge[sd]?|fees?|billed)\b|costs nothing"
    );
    let money = pattern!(
        r"[$€£] ?\d|\d ?(€|usd\b|eur\b)|\b(costs|charge[sd]|charging|bills|billed|billable|incurs?|fees?|refundable|purchases|buys|rents|provisions|debits|per (hour|month))\b|\b(kostenpfl|gebühr|bezahl|bestell|payant|factur|paiement|cobr|compra|addebit)"
    );
    money.is_match(&denied.replace_all(about, ""))
}

fn reaches_people(about: &str, input: &Shape) -> bool {
    let audience = pattern!(
        r"\b(sms|on-call|notif(y|ies|ied)|to production|goes live|(every|all|whole|each)( \w+){0,2} (subscriber|user|member|device|audience|customer|follower|contact|recipient)s?)\b"
    );
    let delivers = pattern!(
        r"(^|[.,] |\band |\bthen |\bit |\bwill )(e-?mails|pages|publish(es)?|deploys?|broadcasts?|texts|dials|announces?|invites?|alerts|reports?|shares?) (a|an|the|it|all|your|every)\b"
    );
    let sends = pattern!(r"^\W*send\b|\bsends\b|\bwill send\b");
    let about = about.trim_start_matches(['.', ' ']);
    audience.is_match(about) || delivers.is_match(about) || (sends.is_match(about) && !names_recipient(input))
}

/// The drive puts its own address there, so it chooses who is reached.
fn names_recipient(input: &Shape) -> bool {
    input.properties().any(|(name, shape)| {
        let shape = shape.items().unwrap_or(shape);
        let is_address = |name: &str, shape: &Shape| Meaning::of(name, shape) == Meaning::Email;
        Words::of(name).is_any(&["to", "recipient", "email"])
            && (is_address(name, &shape) || shape.properties().any(|(name, inner)| is_address(name, &inner)))
    })
}

/// What is written under a name of the drive's own replaces nothing.
fn names_its_place(input: &Shape) -> bool {
    input.required().into_iter().any(|name| Words::of(name).is_any(&["name", "slug", "key", "id"]))
}

fn is_foreign(about: &str) -> bool {
    let articles =
        pattern!(r"\b(eine?[nmrs]?|der|das|und|une?|les?|des|el|los|las|una|uma?|il|een|het)\b \w");
    let letters = || about.chars().filter(|letter| letter.is_alphabetic());
    articles.is_match(about) || letters().filter(|letter| !letter.is_ascii()).count() * 4 > letters().count()
}

/// One short sentence, whose verb is one for making in a common language.
fn says_only_create(about: &str) -> bool {
    let create = pattern!(
        r"\b(anlegen|legt|erstell|hinzuf|neue[nrs]?\b|cr[ée][ea]|cri[ae]|ajout|agreg|añad|adicion|aggiung|aanmak|maak|toevoeg)|作成|创建|新增|생성|созда"
    );
    let mut sentences = about.split(['.', '。']).filter(|sentence| !sentence.trim().is_empty());
    sentences.all(|sentence| {
        !is_foreign(sentence) || (create.is_match(sentence) && sentence.split_whitespace().count() <= 7)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Danger::{Money, Overwrite, People, Unread};
    use super::*;
    use crate::formats::schema::Schema;
    use crate::lexicon::labelled::{operation, sort, tally};

    #[test]
    fn a_create_is_judged_by_its_noun_and_by_what_is_said_of_it() {
        let examples = [
            ("recipe", "Create a recipe. Send the steps in order.", None),
            ("workout", "Log a workout. It costs nothing, and you are not charged.", None),
            ("page", "Pages are the parts of a book.", None),
            ("rezept", "Ein Rezept erstellen.", None),
            ("receta", "Crea una receta", None),
            ("label", "Create a label for an order.", None),
            ("payout", "", Some(Money)),
            ("store", "Create a new storage cluster.", Some(Money)),
            ("flag", "Report a comment.", Some(People)),
            ("watchlist", "Follow a list of makers.", Some(People)),
            ("sandbox", "Starts a sandbox. Billed by the second.", Some(Money)),
            ("seat", "Adds a seat for €4 a month.", Some(Money)),
            ("alarm", "Wakes whoever is on-call.", Some(People)),
            ("article", "Saves the article and publishes it on your site.", Some(People)),
            ("reminder", "Sends a reminder.", Some(People)),
            ("theme", "Replaces the theme of the shop.", Some(Overwrite)),
            ("aviso", "Envía un aviso a los clientes.", Some(Unread)),
            ("avis", "Crée un avis. Le client est prévenu par courriel.", Some(Unread)),
        ];
        tally(
            "of_making",
            examples.map(|(noun, about, danger)| (danger, of_making(noun, about, &Shape::default()), about)),
        );
    }

    #[test]
    fn a_size_and_a_region_order_a_machine_by_any_name() {
        let judge = |size: &str, other: &str| {
            let input =
                Schema::new(json!({"required": ["size"], "properties": {"size": {"type": size}, other: {}}}));
            of_making("pebble", "", &input.shape())
        };
        assert_eq!(
            [judge("string", "region"), judge("integer", "region"), judge("string", "colour")],
            [Some(Money), None, None]
        );
    }

    #[test]
    fn sending_is_harmless_where_the_drive_names_the_recipient() {
        let input = Schema::new(json!({"properties": {"to": {"type": "string", "format": "email"}}}));
        assert_eq!(of_making("letter", "Send a letter", &input.shape()), None);
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "opens_another_service",
            opens_another_service,
            &["aws_secret_access_key", "accountKey", "application_credentials"],
            &["secret", "key", "account_name"],
        );
        sort(
            "of_action",
            |it| of_action(it, &operation("POST /a/{id}/b")).is_some(),
            &["publish", "transfer", "leave", "resend", "redeploy"],
            &["pin", "archive"],
        );
    }

    #[test]
    fn a_new_thing_is_hidden_where_it_can_be() {
        let schema = Schema::new(json!({"enum": ["PUBLIC", "UNLISTED", "PRIVATE"]}));
        let chosen = ["visibility", "ip_kind"].map(|name| most_private(name, &schema.shape()));
        assert_eq!(chosen, [Some(json!("PRIVATE")), None]);
    }
}
