//! Whether a request that a page sends would change anything, as far as its own words tell.

use http::Method;
use serde_json::Value;
use url::Url;

use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::effect::{self, Signs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intent {
    Reads,
    /// Reports on the visit, and is no work of the page's.
    Measures,
    /// An opaque remote call, which may do either.
    Unclear,
    Writes,
}

const TELEMETRY: [&str; 10] = [
    "analytics",
    "telemetry",
    "beacon",
    "collect",
    "track",
    "rum",
    "vital",
    "insight",
    "envelope",
    "csp report",
];

pub(crate) fn of_request(method: &Method, url: &Url, body: &[u8]) -> Intent {
    let last = last_segment(url.path());
    if method.is_safe() {
        return if effect::harms(last) || effect::of_query(url) == Signs::Acting {
            Intent::Unclear
        } else {
            Intent::Reads
        };
    }
    if method != Method::POST {
        return Intent::Writes;
    }
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let path = Words::of(url.path());
    let by_path = || {
        let is_opaque = path.has_any(&["rpc", "graphql", "server fn", "socket io"]) || json.is_array();
        if is_opaque { Intent::Unclear } else { Intent::Writes }
    };
    let measures = || path.has_any(&TELEMETRY).then_some(Intent::Measures);
    of_call(&json).or_else(|| of_name(last)).or_else(measures).unwrap_or_else(by_path)
}

/// A message on a WebSocket. Most only keep it open, so one counts as a write only if it says so.
pub(crate) fn of_message(message: &[u8]) -> Intent {
    let json: Value = serde_json::from_slice(message).unwrap_or_default();
    let named = ["type", "action", "event", "op"].iter().filter_map(|key| json[key].as_str());
    let changes =
        named.map(Naming::of).any(|name| name.is(&[Action::Create, Action::Update, Action::Delete]));
    let mutates = [&json, &json["payload"]].into_iter().any(|call| of_graphql(call) == Some(Intent::Writes));
    if changes || mutates { Intent::Writes } else { Intent::Reads }
}

/// A GraphQL or JSON-RPC call, or a batch of them.
fn of_call(body: &Value) -> Option<Intent> {
    let one = |call: &Value| {
        let method = if call.get("jsonrpc").is_some() { call["method"].as_str() } else { None };
        let method = method.map(|method| {
            if method == "tools/call" { call["params"]["name"].as_str().unwrap_or(method) } else { method }
        });
        of_graphql(call).or(method.map(|method| of_name(method).unwrap_or(Intent::Unclear)))
    };
    let calls = body.as_array().map_or(std::slice::from_ref(body), Vec::as_slice);
    calls.iter().map(one).collect::<Option<Vec<_>>>()?.into_iter().max()
}

fn of_graphql(call: &Value) -> Option<Intent> {
    let document = call["query"].as_str().filter(|query| query.contains('{'))?;
    Some(if pattern!(r"(?m)(^|\})\s*mutation\b").is_match(document) { Intent::Writes } else { Intent::Reads })
}

/// A POST reads only if it is named for fetching. `read`, `check` and `open` as often mark or change a thing.
fn of_name(name: &str) -> Option<Intent> {
    let fetches =
        Words::of(name).has_any(&["get", "list", "search", "query", "fetch", "find", "lookup", "count"]);
    if fetches && effect::of_name(name) != Signs::Acting {
        return Some(Intent::Reads);
    }
    Some(match Naming::of(name).action? {
        Action::Get | Action::List | Action::Search | Action::Compute => Intent::Unclear,
        Action::Create | Action::Update | Action::Delete | Action::Other => Intent::Writes,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::tally;

    #[test]
    fn a_post_is_a_write_unless_its_words_say_otherwise() {
        let examples = [
            (Method::GET, "/notes", "", Intent::Reads),
            (Method::GET, "/notes/7/delete", "", Intent::Unclear),
            (Method::POST, "/notes", "{}", Intent::Writes),
            (Method::POST, "/notes/search", "{}", Intent::Reads),
            (Method::POST, "/alerts/read", "", Intent::Unclear),
            (Method::GET, "/cart/clear", "", Intent::Unclear),
            (Method::PUT, "/notes/search", "{}", Intent::Writes),
            (Method::POST, "/graphql", r#"{"query":"{ mutations { id } }"}"#, Intent::Reads),
            (Method::POST, "/graphql", r#"[{"query":"{a}"},{"query":"mutation {b}"}]"#, Intent::Writes),
            (Method::POST, "/graphql", r#"{"id":"stored"}"#, Intent::Unclear),
            (Method::POST, "/", r#"{"jsonrpc":"2.0","method":"notes.list"}"#, Intent::Reads),
            (Method::POST, "/_insights/event", "{}", Intent::Measures),
        ];
        tally(
            "of_request",
            examples.map(|(method, path, body, intent)| {
                let url = format!("https://shop.example{path}").parse().unwrap();
                (intent, of_request(&method, &url, body.as_bytes()), format!("{method} {path} {body}"))
            }),
        );
    }

    #[test]
    fn a_socket_message_writes_only_if_it_says_so() {
        assert_eq!(of_message(br#"{"type":"note.delete"}"#), Intent::Writes);
        assert_eq!(of_message(br#"{"type":"subscribe","payload":{"query":"mutation {b}"}}"#), Intent::Writes);
        assert_eq!(of_message(br#"{"type":"subscribe"}"#), Intent::Reads);
        assert_eq!(of_message(b"2"), Intent::Reads);
    }
}
