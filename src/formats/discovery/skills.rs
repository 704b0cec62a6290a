//! The Agent Skills index.

use serde_json::Value;

pub(crate) const INDEX_PATH: &str = "/.well-known/agent-skills/index.json";

/// One entry of the index. A field that is empty or of the wrong type is `None`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Skill {
    pub name: Option<String>,
    /// Relative to the index.
    pub url: Option<String>,
    /// Lowercase hex.
    pub sha256: Option<String>,
}

/// The skills that an index lists, or `None` when the body is no index.
pub(crate) fn index(body: &str) -> Option<Vec<Skill>> {
    let index: Value = serde_json::from_str(body.trim_start_matches('\u{feff}')).ok()?;
    Some(index["skills"].as_array()?.iter().map(skill).collect())
}

fn skill(entry: &Value) -> Skill {
    let text = |key: &str| entry[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let digest = text("digest").and_then(|digest| digest.strip_prefix("sha256:"));
    Skill {
        name: text("name").map(str::to_owned),
        url: text("url").map(str::to_owned),
        sha256: digest
            .filter(|hex| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(str::to_ascii_lowercase),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_whole_sha256_digest_counts() {
        let digests = [format!("sha256:{}", "AB".repeat(32)), "sha256:ab".to_owned(), "ab".repeat(32)];
        let body = json!({"skills": digests.map(|digest| json!({"digest": digest}))}).to_string();
        let read: Vec<_> = index(&body).unwrap().into_iter().map(|skill| skill.sha256).collect();
        assert_eq!(read, [Some("ab".repeat(32)), None, None]);
    }

    #[test]
    fn an_empty_index_is_not_a_missing_one() {
        assert_eq!(index(r#"{"skills": []}"#), Some(vec![]));
        assert_eq!(index(r#"{"skills": {}}"#), None);
    }
}
