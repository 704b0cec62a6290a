//! The four companion rule sets. Each follows its own publisher's rules, even where they disagree with each other.

mod ard;
mod docs_score;
mod mcp_discovery;
mod readiness;

pub(super) use self::ard::RULE_SET as ARD;
pub(super) use self::docs_score::RULE_SET as DOCS_SCORE;
pub(super) use self::mcp_discovery::RULE_SET as MCP_DISCOVERY;
pub(super) use self::readiness::RULE_SET as READINESS_SCAN;
use serde_json::Value;

use super::views::{Reading, any_of};
use super::{Finding, Views, listed};
use crate::trace::Document;

/// As [`any_of`], for JSON at fixed paths of the start address's origin.
fn json_at(views: &Views<'_>, paths: &[&str], read: impl Fn(&Value, &Document) -> Reading) -> Finding {
    let looks = paths.iter().filter_map(|path| views.site().at(path));
    any_of(views, looks, |file| read(file.json().ok_or("is not JSON")?, file))
}

/// Requires that the value at each JSON pointer is there and not empty.
fn require(document: &Value, pointers: &[&str]) -> Reading {
    let name = |pointer: &&str| format!("`{}`", pointer.trim_start_matches('/').replace('/', "."));
    match pointers.iter().find(|pointer| !document.pointer(pointer).is_some_and(is_filled)) {
        Some(pointer) => Err(format!("has no {}", name(pointer))),
        None => Ok(format!("has {}", listed(&pointers.iter().map(name).collect::<Vec<_>>()))),
    }
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Number(_) => true,
        Value::Null | Value::Bool(_) => false,
    }
}

/// Requires a non-empty array under `key`.
fn require_list<'v>(document: &'v Value, key: &str) -> Result<&'v [Value], String> {
    let items = document[key].as_array().filter(|items| !items.is_empty());
    items.map(Vec::as_slice).ok_or_else(|| format!("lists nothing in `{key}`"))
}
