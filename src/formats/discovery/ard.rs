//! Agentic Resource Discovery manifests, also known as AI catalogs.

use serde_json::Value;

/// Where version 0.91 puts the manifest.
pub(crate) const PATH: &str = "/.well-known/ard.json";
/// Where version 0.9 put it.
pub(crate) const OLDER_PATH: &str = "/.well-known/ai-catalog.json";

pub(crate) fn entries(manifest: &Value) -> &[Value] {
    manifest["entries"].as_array().map_or(&[], Vec::as_slice)
}

/// The entries whose media type holds `word`.
pub(crate) fn entries_of_type<'a>(manifest: &'a Value, word: &'a str) -> impl Iterator<Item = &'a Value> {
    entries(manifest).iter().filter(move |entry| {
        entry["type"].as_str().or(entry["mediaType"].as_str()).is_some_and(|kind| kind.contains(word))
    })
}

/// What is wrong with an entry, to follow the words "the entry".
pub(crate) fn defect(entry: &Value) -> Option<String> {
    let has_text = |field: &str| entry[field].as_str().is_some_and(|text| !text.trim().is_empty());
    if let Some(field) = ["identifier", "displayName", "type"].into_iter().find(|field| !has_text(field)) {
        return Some(format!("has no `{field}`"));
    }
    match (has_text("url"), !entry["data"].is_null()) {
        (true, true) => Some("has both `url` and `data`".to_owned()),
        (false, false) => Some("has neither `url` nor `data`".to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_entry_needs_three_names_and_one_source() {
        let mut entry = json!({"identifier": "urn:air:a:b", "displayName": "A", "type": "text/plain"});
        assert_eq!(defect(&entry).unwrap(), "has neither `url` nor `data`");
        entry["data"] = json!({});
        assert_eq!(defect(&entry), None);
        entry["url"] = json!("/a");
        assert_eq!(defect(&entry).unwrap(), "has both `url` and `data`");
        assert_eq!(defect(&json!("text")).unwrap(), "has no `identifier`");
    }
}
