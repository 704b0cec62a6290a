//! API catalogs (RFC 9727): a JSON linkset that lists an organisation's APIs.

use serde_json::Value;
use url::Url;

use crate::formats::page::{Link, resolve};

/// Every link of the catalog, with its relation. An entry's `anchor` is given the relation `anchor`.
///
/// `None` unless the document has a `linkset` array.
pub(crate) fn links(document: &Value, base: &Url) -> Option<Vec<Link>> {
    let members = document.get("linkset")?.as_array()?.iter().filter_map(Value::as_object).flatten();
    let links = members.flat_map(|(relation, targets)| {
        let targets = targets.as_array().map_or(std::slice::from_ref(targets), Vec::as_slice);
        targets.iter().filter_map(move |target| {
            let url = resolve(base, target.get("href").unwrap_or(target).as_str()?)?;
            Some(Link::described(url, target["title"].as_str(), Some(relation), target["type"].as_str()))
        })
    });
    Some(links.collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_lists_and_lone_targets() {
        let base = "https://example.com/.well-known/api-catalog".parse().unwrap();
        let catalog = json!({"linkset": [7, {"service-desc": [{"href": "/spec"}], "item": {"href": "/v2"}}]});
        let found = links(&catalog, &base).unwrap();
        assert!(found[0].has_rel("service-desc") && found[0].url.path() == "/spec");
        assert!(found[1].has_rel("item"));
        assert!(links(&json!({"apis": []}), &base).is_none());
    }
}
