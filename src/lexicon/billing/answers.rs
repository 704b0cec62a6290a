//! What billing routes answer: plans with prices, the state of an order, and receipts.

use serde_json::Value;

use crate::formats::payment::Money;
use crate::formats::text::data;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{quote, shorten};
use crate::formats::text::words::Words;
use crate::lexicon::asks::Hurdle;

/// A plan in a list of plans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub id: Value,
    pub price: Money,
}

/// The cheapest plan in an answer that costs anything.
pub(crate) fn cheapest_paid_plan(answer: &Value) -> Option<Plan> {
    let plans = data::walk(answer).filter_map(|(_, plan)| {
        let id = ["id", "slug", "code", "name"].iter().find_map(|name| plan.get(name))?;
        Some(Plan { id: id.clone(), price: price_of(plan)? })
    });
    plans.filter(|plan| plan.price > Money::ZERO).min_by_key(|plan| plan.price)
}

/// A bare amount may be in cents, but is read as dollars: the ceiling must not be passed on a guess.
fn price_of(plan: &Value) -> Option<Money> {
    plan.as_object()?.iter().find_map(|(name, value)| {
        let name = Words::of(name);
        match value.as_u64() {
            _ if !name.has_any(&["price", "amount", "cost"]) || name.has("id") => None,
            Some(cents) if name.has_any(&["cent", "unit amount"]) => Money::from_units(cents.into(), 2),
            _ => Money::from_json(value).or_else(|| price_of(value)),
        }
    })
}

/// The value in an answer that identifies a receipt, an invoice or a transaction.
pub(crate) fn receipt_in(answer: &Value) -> Option<String> {
    let mut filled = data::walk(answer)
        .filter(|(_, value)| value.is_number() || value.as_str().is_some_and(|it| !it.is_empty()));
    filled.find(|(pointer, _)| names_receipt(pointer)).map(|(_, value)| data::plain_text(value))
}

/// Takes a field's name or its JSON pointer.
pub(crate) fn names_receipt(name: &str) -> bool {
    pattern!(r"(receipt|invoice|transaction|charge|payment_?intent|\btx)[_/-]?(id|url|hash|number|reference)?$|payment[_/]?id$")
        .is_match(name)
}

/// What a successful answer to an order says has become of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Purchase {
    Done,
    /// A person is to pay in a browser.
    Checkout,
    /// It waits, for no reason that it states.
    Pending,
    /// It waits for sales, a quote, a captcha or a phone check, as these words say.
    Person(String),
}

impl Purchase {
    pub fn read(answer: &Value) -> Self {
        let status = data::walk(answer)
            .find(|(pointer, _)| data::last_key(pointer) == "status")
            .and_then(|(_, it)| it.as_str());
        let has_status = |wanted: &Pattern| status.is_some_and(|status| wanted.is_match(status));
        if has_status(pattern!(r"^(active|paid|trialing|complete|succe)")) {
            Self::Done
        } else if let Some(words) = person_in_the_way(answer) {
            Self::Person(words)
        } else if checkout_page_in(answer).is_some() {
            Self::Checkout
        } else if has_status(pattern!(r"pending|incomplete|requires|unpaid|open|await|draft")) {
            Self::Pending
        } else {
            Self::Done
        }
    }
}

/// The words in an answer that send a buyer to sales, or through a captcha or a phone check.
pub(crate) fn person_in_the_way(answer: &Value) -> Option<String> {
    data::walk(answer).filter_map(|(_, value)| value.as_str()).find_map(|text| {
        let is_check = matches!(Hurdle::demanded_by(text), Some(Hurdle::Captcha | Hurdle::Phone));
        sends_to_sales(text).or_else(|| is_check.then(|| shorten(text)))
    })
}

pub(crate) fn sends_to_sales(text: &str) -> Option<String> {
    let sales = pattern!(
        r"(?x) \b(contact|talk\sto|speak\s(to|with)|call)\s(our\s)?sales\b | \b(request|get|for|send)\sa\s(custom\s)?quote\b
          | \b(book|schedule|request)\sa\s(call|demo)\b | \bcontact\sus\sfor\spric"
    );
    quote(text, sales)
}

fn checkout_page_in(answer: &Value) -> Option<&str> {
    data::walk(answer).find_map(|(pointer, value)| {
        value.as_str().filter(|text| text.starts_with("http") && names_checkout_page(&pointer))
    })
}

pub(crate) fn names_checkout_page(name: &str) -> bool {
    pattern!(
        r"(checkout|payment|redirect|approval|confirmation|portal|session)[_/-]?(url|link|page)$|^/?url$"
    )
    .is_match(name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lexicon::labelled::score;

    #[test]
    fn an_answer_tells_what_became_of_the_order() {
        let examples = r#"
Done: ['{"status": "active"}', '{"plan": "team"}']
Checkout: ['{"checkout_url": "https://pay.example/1"}']
Pending: ['{"status": "incomplete"}']
Person("Contact sales first."): ['{"message": "Contact sales first."}']
"#;
        score("orders", examples, |text| Purchase::read(&data::parse(text).unwrap()));
    }

    #[test]
    fn a_call_to_sales_is_told_from_other_talk_of_sales() {
        let examples = "
'true': [Talk to our sales team., Request a quote., Book a demo to begin.]
'false': [Track your sales., Each quote has an author., Contact us with questions.]
";
        score("sent to sales", examples, |text| sends_to_sales(text).is_some());
    }

    #[test]
    fn the_cheapest_paid_plan_is_found_whatever_its_unit() {
        let plans = json!({ "plans": [
            { "id": "free", "price": 0 }, { "id": "team", "price": { "amount": "20.00" } }, { "id": 7, "price_cents": 900 },
        ]});
        assert_eq!(cheapest_paid_plan(&plans), Some(Plan { id: json!(7), price: "9".parse().unwrap() }));
    }

    #[test]
    fn receipts_and_checkout_pages_are_found_by_name() {
        assert_eq!(receipt_in(&json!({ "id": "s1", "invoice": { "id": "in_1" } })).as_deref(), Some("in_1"));
        assert_eq!(receipt_in(&json!({ "id": "s1", "receipt_id": null })), None);
        assert!(checkout_page_in(&json!({ "checkoutUrl": "https://pay.example/" })).is_some());
        assert!(checkout_page_in(&json!({ "receipt_url": "https://pay.example/" })).is_none());
    }
}
