//! Which value of a mail, or of an earlier answer, goes into which field of the call that takes it.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::account::asks;
use super::key_candidates::names_issued_secret;
use crate::formats::mail::tokens_in;
use crate::formats::openapi::{Location, Operation};
use crate::formats::record::ends_in_id;
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::words::{self, Words};
use crate::lexicon::account::takes_mailed_secret;
use crate::lexicon::asks::Asks;

#[derive(Clone)]
pub(crate) enum Mailed {
    Code(String),
    Link(Url),
}

/// A field or a parameter that the persona has no answer for.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// `None` in the body.
    pub location: Option<Location>,
    pub path: Vec<String>,
    pub takes_secret: bool,
    pub is_required: bool,
    is_number: bool,
}

impl Slot {
    pub fn in_body(name: &str) -> Self {
        Self {
            location: None,
            path: vec![name.into()],
            takes_secret: true,
            is_required: true,
            is_number: false,
        }
    }

    fn of(location: Option<Location>, path: Vec<String>, shape: &Shape, is_required: bool) -> Option<Self> {
        let name = path.last()?;
        let is_number = shape.kind() == Some(Kind::Integer);
        let is_open = matches!(asks(name, shape), Asks::Code | Asks::Other) || ends_in_id(name);
        let is_plain =
            (is_number || matches!(shape.kind(), None | Some(Kind::String))) && shape.choices().is_empty();
        let takes_secret = takes_mailed_secret(name);
        (is_open && is_plain).then_some(Self { location, path, takes_secret, is_required, is_number })
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Whether it says which unfinished sign-up a call belongs to.
    pub fn names_flow(&self) -> bool {
        let flows =
            ["flow", "challenge", "attempt", "continuation", "sign up", "registration", "step", "state"];
        Words::of(self.name()).has_any(&flows)
    }

    fn holding(self, text: &str) -> (Self, Value) {
        let number = if self.is_number { text.parse::<u64>().ok() } else { None };
        (self, number.map_or_else(|| text.into(), Value::from))
    }
}

pub(crate) fn slots(operation: &Operation) -> Vec<Slot> {
    let parameters =
        operation.parameters.iter().filter(|it| matches!(it.location, Location::Path | Location::Query));
    let mut slots: Vec<_> = parameters
        .filter_map(|it| Slot::of(Some(it.location), vec![it.name.clone()], &it.schema.shape(), it.required))
        .collect();
    let body = operation.request_content().and_then(|content| content.schema.as_ref());
    let mut objects = Vec::from_iter(body.map(|schema| (Vec::new(), schema.shape())));
    while let Some((above, object)) = objects.pop() {
        for (name, shape) in object.properties() {
            let path = [&above[..], &[name.to_owned()]].concat();
            if shape.kind() == Some(Kind::Object) && above.is_empty() {
                objects.push((path, shape));
            } else {
                slots.extend(Slot::of(None, path, &shape, object.required().contains(&name)));
            }
        }
    }
    slots
}

/// Fills each slot from the link's value of that name, an earlier answer's, or else the mail's by their order.
pub(crate) fn assign(slots: Vec<Slot>, mailed: Option<&Mailed>, earlier: &[&Value]) -> Vec<(Slot, Value)> {
    let mut offered = match mailed {
        Some(Mailed::Code(code)) => vec![(String::new(), code.clone())],
        Some(Mailed::Link(link)) => values_of(link),
        None => Vec::new(),
    };
    let secrets = slots.iter().filter(|slot| slot.takes_secret).count();
    let (mut filled, mut open) = (Vec::new(), Vec::new());
    for slot in slots {
        let named = offered.iter().position(|(name, _)| words::same(name, slot.name()));
        // The one field for a secret takes the mailed one, even if an answer had a token of that name.
        let is_for_mail = mailed.is_some() && slot.takes_secret && secrets == 1;
        if let Some(at) = named {
            filled.push(slot.holding(&offered.remove(at).1));
        } else if let Some(value) = carried(&slot, earlier)
            && !is_for_mail
        {
            filled.push((slot, value.clone()));
        } else if slot.takes_secret || slot.is_required {
            open.push(slot);
        }
    }
    // The secret is the last value that looks like one, and what else is wanted stands before it.
    if let Some(Mailed::Link(link)) = mailed {
        let tokens = tokens_in(link);
        if let Some(last) = offered.iter().rposition(|(_, value)| tokens.contains(value)) {
            offered.truncate(last + 1);
        }
    }
    let has_secret = filled.iter().any(|(slot, _)| slot.takes_secret) && secrets == 1;
    open.retain(|slot| slot.is_required || !has_secret);
    open.sort_by_key(|slot| (slot.takes_secret, slot.takes_secret && slot.is_required));
    let by_order = open.into_iter().rev().zip(offered.into_iter().rev());
    filled.extend(by_order.map(|(slot, (_, value))| slot.holding(&value)));
    filled
}

/// The value of each slot that an earlier answer names. `None` unless every required one has its value.
pub(crate) fn carried_over(slots: Vec<Slot>, earlier: &[&Value]) -> Option<Vec<(Slot, Value)>> {
    let mut filled = Vec::new();
    for slot in slots.into_iter().filter(|slot| slot.name() != "grant_type") {
        let is_required = slot.is_required;
        let slot = Slot { takes_secret: names_issued_secret(slot.name()), ..slot };
        match carried(&slot, earlier) {
            Some(value) => filled.push((slot, value.clone())),
            None if is_required => return None,
            None => {}
        }
    }
    Some(filled)
}

/// Whether the link names a value for each required slot, and its secret is among those.
pub(crate) fn fits(slots: &[Slot], link: &Url) -> bool {
    let (offered, secrets) = (values_of(link), tokens_in(link));
    let value_for =
        |slot: &Slot| offered.iter().find(|(name, _)| words::same(name, slot.name())).map(|(_, value)| value);
    let required = || slots.iter().filter(|slot| slot.is_required);
    required().all(|slot| value_for(slot).is_some())
        && required().filter_map(value_for).any(|value| secrets.contains(value))
}

/// What ties one call of a sign-up to the next, such as the id of its flow.
fn carried<'v>(slot: &Slot, earlier: &[&'v Value]) -> Option<&'v Value> {
    let is_tie = |value: &Value| match value.as_str() {
        Some(text) => text.len() >= 8 && !text.contains([' ', '@']) && !text.starts_with("roadtest"),
        None => value.is_number() && slot.is_required,
    };
    let may_tie = slot.is_required || slot.takes_secret || (ends_in_id(slot.name()) && slot.name().len() > 2);
    let mut members = earlier.iter().flat_map(|answer| walk(answer));
    let found = members
        .find(|(pointer, value)| may_tie && is_tie(value) && words::same(&last_key(pointer), slot.name()));
    found.map(|(_, value)| value)
}

/// The values of a link in their order, each with its name if it has one. A fragment may hold a path and a query.
fn values_of(link: &Url) -> Vec<(String, String)> {
    let fragment = link.fragment().unwrap_or_default();
    let (route, route_query) = match fragment.split_once('?') {
        Some(parts) => parts,
        None if fragment.contains('=') && !fragment.contains('/') => ("", fragment),
        None => (fragment, ""),
    };
    let segments = link.path().split('/').chain(route.split('/')).filter(|segment| !segment.is_empty());
    let segments =
        segments.map(|segment| (String::new(), percent_decode_str(segment).decode_utf8_lossy().into()));
    let pairs = link.query_pairs().chain(url::form_urlencoded::parse(route_query.as_bytes()));
    segments.chain(pairs.map(|(name, value)| (name.into(), value.into()))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lexicon::labelled::sort;

    fn assigned(names: &[&str], mailed: &Mailed, earlier: &Value) -> Value {
        let slots =
            names.iter().filter_map(|name| Slot::of(None, vec![(*name).into()], &Shape::default(), true));
        let filled = assign(slots.collect(), Some(mailed), &[earlier]);
        filled.into_iter().map(|(slot, value)| (slot.name().to_owned(), value)).collect()
    }

    #[test]
    fn a_link_gives_several_values_by_name_or_by_order() {
        for (link, uid) in [
            ("https://a.test/#/activate/Mg/c3k2-9f8e7d6c5b4a", "Mg"),
            ("https://a.test/activate/17/c3k2-9f8e7d6c5b4a/done?utm_source=mail", "17"),
            ("https://a.test/#/verify?token=c3k2-9f8e7d6c5b4a&uid=9", "9"),
        ] {
            let link = Mailed::Link(link.parse().unwrap());
            assert_eq!(
                assigned(&["uid", "token"], &link, &json!({})),
                json!({"uid": uid, "token": "c3k2-9f8e7d6c5b4a"})
            );
        }
    }

    #[test]
    fn a_code_goes_with_the_flow_that_an_earlier_answer_named() {
        let (code, earlier) =
            (Mailed::Code("482913".into()), json!({"flow_id": "f-0123456", "token": "session-77"}));
        assert_eq!(
            assigned(&["flowId", "token", "email"], &code, &earlier),
            json!({"flowId": "f-0123456", "token": "482913"})
        );
        assert_eq!(
            assigned(&["token", "code"], &code, &earlier),
            json!({"token": "session-77", "code": "482913"})
        );
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "of",
            |it| {
                Slot::of(None, vec![it.into()], &Shape::default(), true).is_some_and(|slot| slot.takes_secret)
            },
            &["token", "verification_code"],
            &["email", "csrf_token"],
        );
    }
}
