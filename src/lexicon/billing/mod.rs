//! The routes and tools by which a customer pays the vendor, told apart from a product whose own work is billing.

mod answers;

use serde_json::Value;

pub(crate) use self::answers::*;
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::effect::verb;

/// What a route or tool does for the caller's own account with the vendor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Billing {
    ListPlans,
    /// Starts a plan, or buys credits.
    Buy,
    /// Changes the paid plan of one of the product's own things. The drive never calls it.
    BuyForObject,
    Cancel,
    ReadSpending,
    ListReceipts,
    ReadCap,
    SetCap,
    /// Anything else about the plan or the means of payment.
    Other,
}

const OWN: &[&str] = &["billing", "account", "me", "my", "self", "current"];
const HOLDERS: &[&str] =
    &["account", "org", "organization", "organisation", "team", "workspace", "user", "subscription", "plan"];
/// Those that a vendor bills. What stands directly below one of them is its own.
const PAYERS: &[&str] = &["org", "organization", "organisation", "team", "workspace"];
const SOMEBODY_ELSE: &[&str] = &["customer", "subscriber", "payer", "merchant", "cardholder", "member"];
const MONEY: &[&str] = &[
    "billing", "billed", "plan", "tier", "price", "pay", "paid", "payment", "credit", "upgrade", "checkout",
    "renew",
];
const FOR_SALE: &[&str] =
    &["subscription", "subscribe", "plan", "upgrade", "checkout", "purchase", "top up", "credit"];
const CAPS: &[&str] = &[
    "spend cap",
    "spending cap",
    "spend limit",
    "spending limit",
    "usage cap",
    "usage limit",
    "billing limit",
    "cost limit",
    "hard limit",
    "budget",
];
const SPENDING: &[&str] = &["usage", "balance", "spend", "spending", "billing", "credit", "cost", "quota"];

impl Billing {
    pub fn of(operation: &Operation) -> Option<Self> {
        let fixed: Vec<_> =
            operation.path.split('/').filter(|part| !part.is_empty() && !part.contains('{')).collect();
        let told = format!("{} {} {}", operation.summary, operation.description, operation.tags.join(" "));
        let all = Words::of(&format!("{} {told} {}", operation.path, input_names(operation).join(" ")));
        let last = Words::of(fixed.last()?);
        // In `/subscription/cancel` the thing is named by the part before the verb.
        let is_verb = last.is_any(&["cancel", "buy", "create", "set", "update", "current"]);
        let subject =
            if is_verb { Words::of(&fixed[fixed.len().saturating_sub(2)..].join(" ")) } else { last };

        let thing = subject.as_slice().iter().rev().nth(usize::from(is_verb));
        let is_single = thing.is_none_or(|word| !word.ends_with('s') || word == "credits");
        let named: Vec<_> = fixed.iter().filter(|part| !pattern!(r"^(api|v\d.*)$").is_match(part)).collect();
        let above = &named[..named.len().saturating_sub(1 + usize::from(is_verb))];
        let is_at_the_top =
            above.iter().all(|part| Words::of(part).is_any(PAYERS) || Words::of(part).is_any(SPENDING));
        let is_own = Words::of(&fixed.join(" ")).has_any(OWN)
            || pattern!(r"\b(your|current|authenticated)\b( \w+)? (plan|subscription|account|usage|balance)")
                .is_match(&told)
            || (is_single && is_at_the_top && !takes_core_object(operation));
        if all.has_any(SOMEBODY_ELSE) {
            return None;
        }
        let role = Self::by_name(&operation.method, &subject, &all)?;
        if path_variables(&operation.path).iter().all(|name| is_holder(&operation.path, name)) {
            // The balance of a "savings account" is the product's work.
            let is_of_a_kind =
                pattern!(r"/\w+[-_]accounts/\{").is_match(&operation.path) && !all.has("billing");
            return (is_own && !is_of_a_kind).then_some(role);
        }
        let is_charged = pattern!(r"\b(charged|billed|invoiced|prorat\w+|paid plan)\b").is_match(&told);
        (role == Self::Buy && is_single && subject.has_any(&["plan", "upgrade"]) && is_charged)
            .then_some(Self::BuyForObject)
    }

    /// Whether the path leaves open that it shows the caller's own spending.
    pub fn may_show_spending(operation: &Operation) -> bool {
        let last = last_segment(&operation.path);
        let role = Self::by_name(&operation.method, &Words::of(last), &Words::of(&operation.path));
        role == Some(Self::ReadSpending) && may_be_the_callers(operation)
    }

    /// The same for ending the caller's own plan.
    pub fn may_cancel_plan(operation: &Operation) -> bool {
        let all = Words::of(&format!("{} {} {}", operation.path, operation.summary, operation.description));
        let ends_one = pattern!(r"/subscriptions?(/\{[^/]*\})?(/cancel)?/?$").is_match(&operation.path)
            && (operation.method == "DELETE" || operation.path.contains("/cancel"));
        ends_one && all.has_any(MONEY) && may_be_the_callers(operation)
    }

    /// An MCP tool has no path, so only a name that is about money counts.
    pub fn of_tool(name: &str, description: &str, is_read_only: bool) -> Option<Self> {
        let (subject, all) = (Words::of(name), Words::of(&format!("{name} {description}")));
        let reads = is_read_only || subject.has_any(&["get", "list", "read", "show", "check"]);
        if all.has_any(SOMEBODY_ELSE) {
            return None;
        }
        Self::by_name(if reads { "GET" } else { "POST" }, &subject, &all)
    }

    fn by_name(method: &str, subject: &Words, all: &Words) -> Option<Self> {
        let is_limit = subject.is_any(&["limit", "cap"]) && all.has_any(&["spend", "spending", "billing"]);
        let is_cap = (subject.has_any(CAPS) || is_limit) && !subject.has_any(&["alert", "notification"]);
        // In "credit card" or "checkout field", the word for money only says what kind of other thing it is.
        let is_about = |things: &[&str]| is_head(subject, things);
        let is_for_sale = is_about(FOR_SALE) && all.has_any(MONEY);
        let ends_it = method == "DELETE" || subject.has_any(&["cancel", "downgrade"]);
        Some(match method {
            _ if all.has("billing address") && subject.has("billing") => Self::Other,
            "GET" if is_cap => Self::ReadCap,
            "GET" if subject.has_any(&["receipt", "invoice", "transaction"]) && all.has_any(MONEY) => {
                Self::ListReceipts
            }
            "GET"
                if subject
                    .as_slice()
                    .iter()
                    .any(|word| ["plans", "prices", "tiers"].contains(&word.as_str())) =>
            {
                Self::ListPlans
            }
            "GET" if is_about(SPENDING) && !all.has_any(&["disk", "cpu", "memory"]) => Self::ReadSpending,
            "GET" if subject.is_any(&["charge"]) && all.has("billing") => Self::ReadSpending,
            "POST" | "PUT" | "PATCH" if is_cap => Self::SetCap,
            _ if method != "GET" && ends_it && (is_for_sale || is_about(&["billing", "downgrade"])) => {
                Self::Cancel
            }
            "POST" | "PUT" | "PATCH" if is_for_sale => Self::Buy,
            _ if is_for_sale
                || is_cap
                || subject.has("credit card")
                || all.has("billing") && subject.has_any(&["portal", "payment method", "card"]) =>
            {
                Self::Other
            }
            _ => return None,
        })
    }
}

/// Whether the path is about the reader's own customers, as those of a product whose work is billing are.
pub(crate) fn is_about_customers(operation: &Operation) -> bool {
    let path = Words::of(&operation.path);
    path.has_any(&["customer", "payer", "merchant", "cardholder"]) && !path.has_any(OWN)
}

fn may_be_the_callers(operation: &Operation) -> bool {
    !is_about_customers(operation)
        && path_variables(&operation.path).iter().all(|name| is_holder(&operation.path, name))
}

/// Whether a name ends in one of `things`, apart from verbs and from words for a view or a step of it.
fn is_head(name: &Words, things: &[&str]) -> bool {
    let adds_nothing = pattern!(
        r"^(session|link|url|intent|change|buy|cancel|current|downgrade|status|info|detail|summary|history|stat|report|overview|used|remaining|json|api|v\d+)s?$"
    );
    let ends_so = |mut words: &[String]| loop {
        let tail = |count: usize| Words::of(&words[words.len().saturating_sub(count)..].join(" "));
        match words.split_last() {
            _ if tail(1).is_any(things) || tail(2).is_any(things) => return true,
            Some((last, rest)) if adds_nothing.is_match(last) || verb(last).is_some() => words = rest,
            _ => return false,
        }
    };
    name.as_slice().split(|word| ["to", "by", "for", "of"].contains(&word.as_str())).any(ends_so)
}

/// Whether an operation is about the caller's own plan, payments or cap. Only the pay phase may change these.
pub(crate) fn is_own_billing(operation: &Operation) -> bool {
    Billing::of(operation).is_some()
}

/// Whether a path variable names the account or its subscription, by its own name or by the part before it.
fn is_holder(path: &str, variable: &str) -> bool {
    let before = path.split(&format!("/{{{variable}}}")).next().and_then(|start| start.rsplit('/').next());
    Words::of(&format!("{variable} {}", before.unwrap_or_default())).has_any(HOLDERS)
}

/// A checkout for a rental, or for goods in a cart, is the product's work: the vendor's own takes a plan or a price.
fn takes_core_object(operation: &Operation) -> bool {
    let is_core_id = |name: &Words| {
        name.as_slice().len() > 1
            && name.has("id")
            && !name.has_any(HOLDERS)
            && !name.has_any(MONEY)
            && !name.has("request")
    };
    let is_of_work = |name: Words| is_core_id(&name) || name.has_any(&["cart", "basket", "shipping"]);
    operation.method != "GET" && input_names(operation).iter().map(|name| Words::of(name)).any(is_of_work)
}

fn input_names(operation: &Operation) -> Vec<String> {
    let body = operation.request_content().and_then(|content| content.schema.as_ref());
    let fields =
        body.map(|schema| schema.shape().property_names().into_iter().map(String::from).collect::<Vec<_>>());
    operation
        .parameters
        .iter()
        .map(|parameter| parameter.name.clone())
        .chain(fields.unwrap_or_default())
        .collect()
}

/// The offers in an operation's `x-payment-info`, which MPP defines.
pub(crate) fn published_offers(operation: &Operation) -> Vec<&Value> {
    let Some(info) = operation.place.value().get("x-payment-info") else { return Vec::new() };
    info["offers"].as_array().map_or_else(|| vec![info], |offers| offers.iter().collect())
}

/// Whether an operation says that only a paid plan may call it.
pub(crate) fn needs_plan(operation: &Operation) -> bool {
    pattern!(r"\b(requires?|needs?|only|available (on|with|in))\b[^.]{0,40}\b(plan|tier|subscription)s?\b|\bplans? only\b")
        .is_match(&format!("{} {}", operation.summary, operation.description))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::openapi::Spec;
    use crate::lexicon::labelled;
    use crate::lexicon::labelled::score;

    fn role(route: &str, summary: &str) -> Option<Billing> {
        let (method, path) = route.split_once(' ').unwrap();
        let document = json!({ "openapi": "3.1.0", "paths": { path: { method.to_lowercase(): { "summary": summary } } } });
        Billing::of(&Spec::new("https://shop.example/".parse().unwrap(), document).unwrap().operations()[0])
    }

    /// After the route stands its summary, if it has one.
    const EXAMPLES: &str = "
Some(Buy): [POST /v1/billing/subscription, POST /billing/checkout-session, POST /account/upgrade-to-pro, POST /api/v2/credits = Top up]
Some(BuyForObject): ['PUT /sites/{id}/plan = You are billed at once']
Some(Cancel): [POST /subscription/cancel = Cancel the plan, 'DELETE /orgs/{org}/billing/subscriptions/{id}']
Some(ReadSpending): [GET /v1/usage, GET /credits/balance, GET /billing/charges, 'GET /v1/teams/{team}/usage']
Some(ListPlans): [GET /account/plans]
Some(SetCap): [PATCH /me/spendLimit]
Some(Other): [POST /account/credit-card, DELETE /account/addresses/billing = Remove the billing address]
Some(ListReceipts): [GET /billing/invoices]
None:
  - POST /v1/subscriptions = Start a paid plan
  - DELETE /v1/billing/subscriptions/{id} = Cancel a customer's subscription
  - DELETE /repos/{owner}/{repo}/subscription = Stop watching, on any plan
  - DELETE /me/subscription = Stop the newsletter
  - POST /v1/plans = Create a travel plan
  - POST /v1/checkout-pages = Let a guest pay
  - PUT /trips/{id}/plan = Change the plan
  - POST /billing/budget-alerts
  - GET /v1/charges
  - POST /checkout_field = Add a question for those who pay
  - POST /v1/subscriptions/{id}/cancel = End a paid plan
  - GET /v1/credit-note
  - GET /projects/{id}/budget
";

    #[test]
    fn the_callers_own_routes_are_told_from_core_work_that_sounds_like_billing() {
        score("billing routes", EXAMPLES, |text| {
            let (route, summary) = text.split_once(" = ").unwrap_or((text, ""));
            role(route, summary)
        });
    }

    #[test]
    fn tools_are_known_by_their_names() {
        let examples = "
Some(ReadSpending): [get_usage Shows this month's calls]
Some(SetCap): [set_spend_limit Stops calls at an amount]
None: [get_balance Shows what a customer owes, list_shelves Lists the shelves]
";
        score("billing tools", examples, |text| {
            let (name, description) = text.split_once(' ').unwrap();
            Billing::of_tool(name, description, false)
        });
    }

    #[test]
    fn a_checkout_of_goods_buys_no_plan() {
        let taking = |field: &str| {
            let post = json!({"parameters": [{"name": field, "in": "query"}]});
            let document = json!({"openapi": "3.1.0", "paths": {"/checkout": {"post": post}}});
            Billing::of(
                &Spec::new("https://shop.example/".parse().unwrap(), document).unwrap().operations()[0],
            )
        };
        assert_eq!([taking("plan"), taking("shippingAddress")], [Some(Billing::Buy), None]);
    }

    #[test]
    fn a_call_may_say_that_it_needs_a_plan() {
        labelled::sort(
            "needs_plan",
            |it| needs_plan(&labelled::operation(it)),
            &["GET /audit Requires the Team plan"],
            &["GET /plans List the plans"],
        );
    }
}
