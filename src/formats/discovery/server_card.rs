//! MCP server cards and registry entries, in the several shapes that are deployed.

use serde_json::Value;
use url::Url;

use crate::formats::page::resolve;

/// The well-known paths at which cards are found.
pub(crate) const PATHS: [&str; 3] =
    ["/.well-known/mcp/server-card.json", "/.well-known/mcp.json", "/.well-known/mcp/server-cards.json"];
/// A list of servers that no specification defines.
pub(crate) const LIST_PATH: &str = "/.well-known/mcp/servers.json";

/// A server that a card names and says how to reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Card {
    pub name: String,
    /// Empty for a server that is only installed from a package.
    pub endpoints: Vec<Url>,
    pub website: Option<Url>,
}

/// The cards in `document`: itself, or the members of its list.
pub(crate) fn cards(document: &Value, base: &Url) -> Vec<Card> {
    let list = ["servers", "mcpServers", "cards", "serverCards"].iter().find_map(|key| document.get(key));
    match list.unwrap_or(document) {
        Value::Array(items) => {
            items.iter().filter_map(|item| card(item.get("server").unwrap_or(item), None, base)).collect()
        }
        Value::Object(named) if list.is_some() => {
            named.iter().filter_map(|(name, item)| card(item, Some(name), base)).collect()
        }
        _ => card(document, None, base).into_iter().collect(),
    }
}

fn card(value: &Value, key: Option<&str>, base: &Url) -> Option<Card> {
    let name = value["name"].as_str().or(value["serverInfo"]["name"].as_str()).or(key)?;
    let listed = ["remotes", "transports"].into_iter().filter_map(|list| value[list].as_array()).flatten();
    let holders = listed.chain([&value["transport"], value]);
    let addresses =
        holders.filter_map(|holder| ["url", "endpoint", "serverUrl"].iter().find_map(|k| holder[k].as_str()));
    let endpoints: Vec<Url> =
        addresses.filter(|text| !text.is_empty()).filter_map(|text| resolve(base, text)).collect();
    let is_packaged = value["packages"].as_array().is_some_and(|packages| !packages.is_empty());
    let website = value["websiteUrl"].as_str().and_then(|text| text.parse().ok());
    (!name.is_empty() && (is_packaged || !endpoints.is_empty())).then(|| Card {
        name: name.to_owned(),
        endpoints,
        website,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_each_deployed_shape() {
        let base = "https://example.com/.well-known/mcp.json".parse().unwrap();
        for document in [
            json!({"name": "a", "remotes": [{"type": "streamable-http", "url": "https://example.com/mcp"}]}),
            json!({"serverInfo": {"name": "a"}, "transport": {"endpoint": "/mcp"}}),
            json!({"mcpServers": {"a": {"transport": {"url": "/mcp"}}}}),
            json!({"servers": [{"server": {"name": "a", "remotes": [{"url": "/mcp"}]}}]}),
            json!([{"name": "a", "endpoint": "/mcp"}]),
        ] {
            let found = cards(&document, &base);
            assert_eq!((found[0].name.as_str(), found[0].endpoints[0].path()), ("a", "/mcp"), "{document}");
        }
        assert!(cards(&json!({"name": "a", "version": "1"}), &base).is_empty());
    }
}
