//! A2A agent cards, in the shapes of versions 1.0 and 0.3.

use serde_json::Value;

/// Where a card is published, the current path first.
pub(crate) const CARD_PATHS: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];

/// An agent card, kept as it was sent.
#[derive(Debug, Clone)]
pub(crate) struct Card(pub Value);

/// One address at which the agent says it answers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Interface {
    pub url: String,
    pub binding: Binding,
    pub version: String,
    pub tenant: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Binding {
    #[strum(to_string = "JSONRPC")]
    JsonRpc,
    #[strum(to_string = "HTTP+JSON")]
    HttpJson,
    /// gRPC or a vendor's own.
    Other,
}

impl Card {
    /// `None` unless the body is a JSON object with at least one field of a card.
    pub fn parse(body: &str) -> Option<Self> {
        let card: Value = serde_json::from_str(body.trim_start_matches('\u{feff}')).ok()?;
        ["name", "skills", "supportedInterfaces"]
            .iter()
            .any(|key| card.get(key).is_some())
            .then_some(Self(card))
    }

    pub fn name(&self) -> Option<&str> {
        self.0["name"].as_str().filter(|name| !name.trim().is_empty())
    }

    pub fn skills(&self) -> &[Value] {
        self.list("skills")
    }

    pub fn interfaces(&self) -> Vec<Interface> {
        let card = &self.0;
        let card_version = card["protocolVersion"].as_str().unwrap_or("0.3");
        let listed = self.list("supportedInterfaces").iter().chain(self.list("additionalInterfaces"));
        let mut interfaces = Vec::new();
        for interface in listed.chain([card]).filter_map(|entry| Interface::read(entry, card_version)) {
            if !interfaces.contains(&interface) {
                interfaces.push(interface);
            }
        }
        interfaces
    }

    /// Whether the card says how to sign in. An empty list of requirements says that nobody has to.
    pub fn states_auth(&self) -> bool {
        self.0["securitySchemes"].as_object().is_some_and(|schemes| !schemes.is_empty())
            || ["securityRequirements", "security"].iter().any(|key| self.0[key].is_array())
            || self.0["authentication"]["schemes"].is_array()
    }

    /// The fields that version 1.0 requires and this card lacks.
    pub fn missing_fields(&self) -> Vec<&'static str> {
        const REQUIRED: [&str; 8] = [
            "name",
            "description",
            "version",
            "supportedInterfaces",
            "capabilities",
            "defaultInputModes",
            "defaultOutputModes",
            "skills",
        ];
        REQUIRED.into_iter().filter(|key| self.0[key].is_null()).collect()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().map_or(&[], Vec::as_slice)
    }
}

impl Interface {
    fn read(entry: &Value, card_version: &str) -> Option<Self> {
        let named =
            ["protocolBinding", "transport", "preferredTransport"].iter().find_map(|k| entry[k].as_str());
        let binding = match named.map(str::to_ascii_uppercase).as_deref() {
            None | Some("JSONRPC") => Binding::JsonRpc,
            Some("HTTP+JSON") => Binding::HttpJson,
            Some(_) => Binding::Other,
        };
        Some(Self {
            url: entry["url"].as_str().filter(|url| !url.is_empty())?.to_owned(),
            binding,
            version: entry["protocolVersion"].as_str().unwrap_or(card_version).to_owned(),
            tenant: entry["tenant"].as_str().filter(|tenant| !tenant.is_empty()).map(str::to_owned),
        })
    }

    /// Such as `JSONRPC 1.0 at https://example.com/a2a`.
    pub fn label(&self) -> String {
        format!("{} {} at {}", self.binding, self.version, self.url)
    }

    /// Whether it speaks a version before 1.0, whose methods and paths have other names.
    pub fn is_before_v1(&self) -> bool {
        self.version.starts_with("0.")
    }
}

/// Whether a body is A2A's own "no such task", which only an A2A server would send.
pub(crate) fn says_task_not_found(body: &Value) -> bool {
    const TASK_NOT_FOUND: i64 = -32001;
    let error = body.get("error").unwrap_or(body);
    let mut details = error["details"].as_array().into_iter().flatten();
    error["code"] == TASK_NOT_FOUND || details.any(|detail| detail["reason"] == "TASK_NOT_FOUND")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_the_interfaces_of_both_versions() {
        let old = Card(json!({"url": "/a", "protocolVersion": "0.3.0", "additionalInterfaces": [
            {"url": "/a", "transport": "JSONRPC"}, {"url": "/b", "transport": "GRPC"},
        ]}));
        let found: Vec<_> = old.interfaces().iter().map(|i| (i.binding, i.is_before_v1())).collect();
        assert_eq!(found, [(Binding::JsonRpc, true), (Binding::Other, true)]);

        let new = Card(json!({"supportedInterfaces": [
            {"url": "/r", "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0", "tenant": "t"}, 7,
        ]}));
        let [interface] = &new.interfaces()[..] else { panic!("expected one interface") };
        assert_eq!((interface.binding, interface.tenant.as_deref()), (Binding::HttpJson, Some("t")));
        assert!(!interface.is_before_v1());
    }

    #[test]
    fn other_json_is_no_card() {
        assert!(Card::parse(r#"{"error": "not found"}"#).is_none());
        assert!(Card::parse(r#"{"name": "cut"#).is_none());
    }

    #[test]
    fn a_bare_not_found_proves_nothing() {
        assert!(says_task_not_found(&json!({"jsonrpc": "2.0", "error": {"code": -32001}})));
        assert!(says_task_not_found(
            &json!({"error": {"code": 404, "details": [{"reason": "TASK_NOT_FOUND"}]}})
        ));
        assert!(!says_task_not_found(&json!({"error": {"code": 404, "message": "Not found"}})));
    }
}
