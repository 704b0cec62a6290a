//! What docs say of taking one's data along and of ending the account.

use super::subject::{is_grammar, speaks_of_customers};
use super::{Setting, Support, denies};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::pattern;
use crate::lexicon::topic::Topic;

pub(super) fn export(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    if statement.form == Form::Heading {
        let is_of_one_thing = exports_by_id(statement, setting);
        return export_by_title(text, setting).min(Support::sure_if(!is_of_one_thing));
    }
    let takes_data = pattern!(
        r"(?x) \b(export|download|dump)(s|ing)?\s(a\scopy\sof\s)?(all|every|everything|your|the\s(entire|whole|full|account|workspace))\b[^.]{0,40}\b(data|records|content|history|database|csv|json)\b
          | \b(data|records|content)\b[^.]{0,30}\b(can|may)\sbe\s(exported|downloaded)\b | \b(data|account|full)\sexports?\b | \btakeout\b
          | \bexport(s|ed|ing)?\b[^.]{0,50}\b(as|to|in)\s(an?\s)?(csv|json|ndjson|zip|sql)\b"
    );
    let takes_all = pattern!(
        r"\b(all|every|entire|whole|complete|full)\b.*\b(csv|json|file|archive|zip|sql)|\b(csv|json)\b.*\b(all|every|your)\b|\bexports?\b.*\bfile\b"
    );
    // A backup may stay with the vendor.
    let is_backup =
        [setting.page.heading(), statement.heading].iter().any(|it| pattern!(r"back.?up").is_match(it))
            && !pattern!(r"export|dump|download (all|your|the)").is_match(text);
    let is_the_page = Topic::Export.is_named_by(setting.page.heading());
    let is_in_place = is_the_page || Topic::Export.is_named_by(statement.heading);
    let is_of_one_thing = [statement.heading, text]
        .iter()
        .any(|it| pattern!(r"^export(ing)? (an? |the \w+[^sa]$)").is_match(it))
        || exports_by_id(statement, setting);
    let source = pattern!(r"\b(?:export|download)\w* .{0,40}\bfrom ((?-i:[A-Z])\w+)\b( \w+)?").captures(text);
    let is_anothers = source.is_some_and(|found| {
        !setting.is_named_in(&found[1])
            && !pattern!(r"settings|dashboard|console|page|tab|menu").is_match(&found[0])
    });
    let owner = pattern!(r"\b((?-i:[A-Z])\w+)['’]s (data )?export").captures(text);
    let is_anothers = is_anothers || owner.is_some_and(|owner| !setting.is_named_in(&owner[1]));
    let is_addressed = pattern!(
        r"(^(to |the )?|\b(you can|you may|you to|lets you) (\w+ )?)(export|download)\b|\b(can|may) be\b|(^|\b(request|start|create|download|get|run|offers?|provides?) )(an?|the|your) (data|account|full) export"
    );
    let is_told = takes_data.is_match(text) || (is_in_place && takes_all.is_match(text));
    // A step that saves a list as a table may be the export, whatever words lead up to it.
    let saves_table = pattern!(
        r"\b(export|download)\b.{0,60}\b(as|to|in) (an? )?(\w+ )?(csv|jsonl?|excel|xlsx|snapshot|archive)\b|\b(csv|bulk) export\b"
    );
    if is_anothers || denies(text) || speaks_of_customers(text) {
        Support::Unrelated
    } else if !is_told {
        if saves_table.is_match(text) && !setting.is_guide() { Support::Doubtful } else { Support::Unrelated }
    } else if is_backup || is_of_one_thing || pattern!(r"\bit (can|may) be\b").is_match(text) {
        Support::Doubtful
    } else if is_the_page || (is_addressed.is_match(text) && (is_in_place || !setting.is_guide())) {
        Support::Shown
    } else if !setting.is_guide() && (is_in_place || pattern!(r"\byour\b").is_match(text)) {
        Support::Doubtful
    } else {
        Support::Unrelated
    }
}

/// Whether a call follows that exports one thing, which is named by its id and is no account.
fn exports_by_id(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    const MOST_BYTES: usize = 1_000;
    let under = setting.page.text_under(statement);
    let text = &under[..under.floor_char_boundary(MOST_BYTES)];
    let call = pattern!(r"/([\w-]+)/[{:<]\w+[}>]?/export").captures(text);
    call.is_some_and(|call| !pattern!(r"^(account|org|team|workspace|project|user)").is_match(&call[1]))
}

/// The steps of a how-to guide need not say again what its title does.
fn export_by_title(heading: &str, setting: &Setting<'_>) -> Support {
    let is_how_to = pattern!(r"^(how to )?export(ing)? .*\b(data|records|csv|json)\b|^(data|bulk) exports?$")
        .is_match(heading);
    let names_only_that =
        pattern!(r"^(export(ing)? (all )?(your )?data|(data|bulk) exports?)$").is_match(heading);
    if !is_how_to || speaks_of_customers(heading) || pattern!(r"\bfrom\b").is_match(heading) {
        Support::Unrelated
    } else if heading == setting.page.heading() || (names_only_that && !setting.is_guide()) {
        Support::Shown
    } else {
        Support::Doubtful
    }
}

pub(super) fn self_serve(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    // The text under it may say that only staff can.
    if statement.form == Form::Heading {
        let is_on_it =
            pattern!(r"^\w+ (your |my |the )?(account|plan|subscription)\W*$").is_match(statement.text);
        let under = setting.page.text_under(statement);
        let most = if !is_on_it || asks_staff(under) {
            Support::Unrelated
        } else {
            Support::sure_if(
                setting.is_on(Topic::Billing)
                    && !setting.asks_staff.get_or_init(|| asks_staff(&setting.page.text))
                    && !denies(under),
            )
        };
        return ends_account(statement, setting).min(most);
    }
    let says_how = pattern!(
        r"\b(can|click|press|select|choose|tap|go to|open|navigate|run|settings|dashboard|portal|button|page|option|any ?time|(?-i:DELETE|POST))\b|^to .*:$"
    );
    let supposes = pattern!(r"\b(if|when|once|after|before|until) you (delete|close|cancel)\b");
    // On the page about a screen, an item that starts with the act is one of its controls.
    let is_control = pattern!(r"^(\w+,? ){0,3}(delete|close|cancel)\b").is_match(statement.text)
        && pattern!(r"\b(settings|dashboard|billing)\b").is_match(setting.page.heading());
    match ends_account(statement, setting) {
        _ if asks_staff(statement.text) => Support::Unrelated,
        Support::Shown
            if !(says_how.is_match(statement.text) || is_control) || supposes.is_match(statement.text) =>
        {
            Support::Doubtful
        }
        // A table of roles says who may, and not how.
        Support::Shown if statement.text.matches('|').count() > 2 => Support::Doubtful,
        support => support,
    }
}

pub(super) fn through_support(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    if asks_staff(statement.text) { ends_account(statement, setting) } else { Support::Unrelated }
}

fn asks_staff(text: &str) -> bool {
    pattern!(r"\b(contact\w*|e-?mail\w*|writ(e|ing) to|reach\w* out|ask|message)\b.{0,20}(support|\bus\b|team|sales|@)|support (ticket|request)|\w@\w+\.")
        .is_match(text)
        && !pattern!(r"\bor (\w+ ){1,3}(settings|dashboard)\b|\b(settings|dashboard),? or\b").is_match(text)
}

/// Whether the statement is about ending the reader's own account or plan.
fn ends_account(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let ending = pattern!(
        r"(?x) \b(?:delet(?:e|es|ing)|clos(?:e|es|ing)|cancel(?:s|l?ing)?|terminate|deactivate|end)\s
          (?<whose>(?:your|my|the|an?|any|this)\s)? (?<kind>(?:\w+(?:[.-]\w+)?\s){0,2}?) (?<thing>account|plan|subscription|organi[sz]ation|workspace)\b"
    );
    let by_vendor = pattern!(r"\bwe (\w+ ){0,4}(delete|close|cancel|terminate|deactivate)\b");
    let Some(found) = ending.captures(text) else {
        let as_noun = pattern!(r"\brequest\w* (the )?(account deletion|deletion of your (\w+ )?account)");
        // On the page about the bill, what is cancelled goes without saying.
        let is_on_bill = setting.is_on(Topic::Billing)
            || setting.is_on(Topic::Pricing)
            || Topic::Billing.is_named_by(statement.heading);
        let in_portal = pattern!(
            r"\bcancel(l?ing|lation)?\b.*\b(in|through|from|via) (\S+ ){1,3}(portal|dashboard|settings)\b"
        );
        if is_on_bill
            && in_portal.is_match(text)
            && !denies(text)
            && !speaks_of_customers(text)
            && !setting.is_about_customers()
        {
            return Support::Shown;
        }
        return if as_noun.is_match(text) { Support::Doubtful } else { Support::Unrelated };
    };
    let is_plain = |word: &str| {
        is_grammar(word) || pattern!(r"^(own|paid|pro|current|user|entire|whole|personal)$").is_match(word)
    };
    let is_own_kind = found["kind"].split_whitespace().all(is_plain) || setting.is_named_in(&found["kind"]);
    let is_a_part = pattern!(r"^['’]s |^ (member|user|key|token|invit|variable|role|environment|setting)")
        .is_match(&text[found.get_match().end()..]);
    if !is_own_kind || is_a_part || by_vendor.is_match(text) || denies(text) || speaks_of_customers(text) {
        return Support::Unrelated;
    }
    let is_readers = found.name("whose").is_some_and(|whose| pattern!(r"your|my").is_match(whose.as_str()));
    let titles = [setting.page.heading(), statement.heading];
    let on_account =
        pattern!(r"\b(billing|account|pricing|paying|settings|orgs?|organi[sz]ations?|workspaces?)\b");
    let is_in_place = titles.iter().any(|title| on_account.is_match(title));
    let is_button =
        found.name("whose").is_none() && pattern!(r"\b(click|press|select(ing)?|choose)\b").is_match(text);
    // On a page about "payout accounts", an account is one of those.
    let is_of_a_kind = pattern!(r"\b(\w+) accounts\b")
        .captures(setting.page.heading())
        .is_some_and(|title| !is_plain(&title[1]) && !setting.is_named_in(&title[1]));
    if is_readers
        && (setting.is_on(Topic::TestMode) || (setting.is_integration() && !setting.is_named_in(text)))
    {
        // It may be the reader's account with the other service, or a made-up user's.
        Support::Doubtful
    } else if is_readers {
        Support::Shown
    } else if setting.is_about_customers() || is_of_a_kind {
        Support::Unrelated
    } else if is_in_place || is_button {
        Support::Shown
    } else if pattern!(r"account").is_match(&found["thing"]) {
        Support::Doubtful
    } else {
        // A subscription or a plan may be any of the product's own things.
        Support::Unrelated
    }
}
