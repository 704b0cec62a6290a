//! Where a proved object is. An equal id anywhere else proves nothing.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::formats::graphql;
use crate::formats::record::{self, ends_in_id, refers_to};
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::words;
use crate::lexicon::address::{HANDLES, is_about, looks_like_id};
use crate::lexicon::route::acts_on_one;
use crate::wire::Call;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Address {
    /// That of the call which proved it.
    pub url: Url,
    /// Its first id is a segment of that path, and no argument.
    pub is_in_path: bool,
    pub noun: String,
    /// What that call named it by, and then its other ids.
    pub ids: Vec<String>,
}

fn segments(url: &Url) -> Vec<String> {
    let path = url.path().trim_end_matches('/').trim_end_matches(".json");
    // A custom method such as `:archive` follows the id as a segment would.
    let segments =
        path.split(['/', ':', '(', ')']).map(|it| it.trim_matches('\'')).filter(|it| !it.is_empty());
    segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy().into_owned()).collect()
}

impl Address {
    /// Whether the whole of `call` is aimed at this object: at its path, at one action below that, or by its id as
    /// the argument of an operation on its kind.
    pub fn is_aim_of(&self, call: &Call) -> bool {
        match self.segments_below(&call.url).as_deref() {
            Some([]) => true,
            Some([action]) => !looks_like_id(action),
            Some(_) => false,
            // The address of a server on stdio has no origin that equals itself.
            None => {
                (self.url == call.url || self.url.origin() == call.url.origin()) && self.is_argument_of(call)
            }
        }
    }

    /// What follows the object's own path in `url`. `None` if `url` is elsewhere, or the object has no path.
    pub fn segments_below(&self, url: &Url) -> Option<Vec<String>> {
        if !self.is_in_path {
            return None;
        }
        let id = self.ids.first()?;
        let own = self.without_verb(segments(&self.url), id);
        let own = &own[..=own.iter().rposition(|segment| segment == id)?];
        let below = self.without_verb(segments(url), id).strip_prefix(own)?.to_vec();
        (self.url.origin() == url.origin()).then_some(below)
    }

    /// `/notes/show/7` and `/notes/delete/7` are both at `/notes/7`.
    fn without_verb(&self, mut path: Vec<String>, id: &str) -> Vec<String> {
        let is_its_kind = |segment: &str| refers_to(segment, &self.noun);
        if let [.., kind, verb, last] = &path[..]
            && last == id
            && acts_on_one(verb)
            && is_its_kind(kind)
        {
            path.remove(path.len() - 2);
        }
        path
    }

    fn is_argument_of(&self, call: &Call) -> bool {
        let own_path = segments(&self.url);
        let path = segments(&call.url);
        let is_own = |id: &String| self.ids.contains(id);
        if path
            .iter()
            .any(|segment| looks_like_id(segment) && !own_path.contains(segment) && !is_own(segment))
        {
            return false;
        }
        let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
        let document = graphql::query_in(&body);
        let mut arguments = fields(if document.is_some() { &body["variables"] } else { &body });
        let pairs = call.url.query_pairs().chain(url::form_urlencoded::parse(if body.is_null() {
            &call.body
        } else {
            &[]
        }));
        arguments.extend(pairs.map(|(name, value)| (1, name.into_owned(), value.into_owned())));

        let is_id = |name: &str| record::is_id(name) || refers_to(name, &self.noun);
        let depth = arguments.iter().filter(|(_, name, _)| is_id(name)).map(|(depth, ..)| *depth).min();
        let mut ids = arguments.iter().filter(|(at, name, _)| Some(*at) == depth && is_id(name));
        let names_it = match depth {
            Some(_) => ids.all(|(.., value)| is_own(value)),
            None => arguments.iter().any(|(_, name, value)| {
                is_own(value)
                    && (words::stems(name).last().is_some_and(|last| HANDLES.contains(&last.as_str()))
                        || (ends_in_id(name) && value.len() > 8))
            }),
        };
        let tool = call.why.operation.as_deref().filter(|operation| !operation.contains('/'));
        let name = match (document, tool) {
            (Some(document), _) => graphql::mutations(document).pop().unwrap_or_else(|| document.to_owned()),
            (_, Some(tool)) => tool.to_owned(),
            _ => path.iter().rev().take(2).rev().cloned().collect::<Vec<_>>().join(" "),
        };
        names_it && is_about(&name, &self.noun)
    }
}

/// Each plain value with its depth and its name. The items of a list have the list's.
fn fields(arguments: &Value) -> Vec<(usize, String, String)> {
    let leaves = walk(arguments).filter(|(_, value)| value.is_string() || value.is_number());
    let field = |(pointer, value): (String, &Value)| {
        let keys = pointer.split('/').skip(1).filter(|key| key.parse::<usize>().is_err());
        let keys: Vec<_> = keys.collect();
        (keys.len(), keys.last().map(|key| last_key(key)).unwrap_or_default(), plain_text(value))
    };
    leaves.map(field).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::trace::Purpose;

    fn is_aimed(path: &str, body: Value) -> bool {
        let url = |path: &str| format!("http://api.test{path}").parse::<Url>().unwrap();
        let address =
            Address { url: url("/v1/pots/4"), is_in_path: true, noun: "pot".into(), ids: vec!["4".into()] };
        address.is_aim_of(&Call::get(url(path), Purpose::Delete).json(&body))
    }

    #[test]
    fn a_call_at_its_path_or_with_its_id_is_aimed_at_it() {
        for path in [
            "/v1/pots/4",
            "/v1/pots/4/?force=true",
            "/v1/pots/4/water",
            "/v1/pots/4:water",
            "/v1/pots/delete/4",
            "/v1/pots('4')",
        ] {
            assert!(is_aimed(path, json!({})), "{path}");
        }
        assert!(is_aimed("/v1/pots.delete", json!({"id": 4})));
        assert!(is_aimed("/gql", json!({"query": "mutation { dropPot(id: $id) }", "variables": {"id": 4}})));
    }

    #[test]
    fn an_equal_number_elsewhere_is_no_address() {
        for path in [
            "/v1/beds/4",
            "/v1/pots/41",
            "/v1/pots?all=4",
            "/v1/pots/4/seeds/9",
            "/v1/beds/9?pot_id=4",
            "/v1/beds/delete/4",
            "/v1/pots/lids/4",
        ] {
            assert!(!is_aimed(path, json!({})), "{path}");
        }
        assert!(!is_aimed("/v1/beds.delete", json!({"id": 4})));
        assert!(!is_aimed("/v1/pots.delete", json!({"ids": [4, 5]})));
        assert!(!is_aimed("/v1/settings", json!({"days": 4})));
        assert!(!is_aimed("/gql", json!({"query": "mutation { dropBed(id: $id) }", "variables": {"id": 4}})));
    }
}
