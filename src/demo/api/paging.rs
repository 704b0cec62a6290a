//! Cursor paging and field choice, for every list.

use serde::Serialize;
use serde_json::{Value, json};

use super::switches::PAGES_OVERLAP;
use crate::demo::call::{Answer, Call, Reply};

const DEFAULT_LIMIT: i64 = 20;

/// One page of `items`, which are in the order of their ids. A cursor is the last id of the page before.
pub(in crate::demo) fn page<T: Serialize>(call: &Call, items: impl Iterator<Item = T>) -> Answer {
    let limit = call.input.number("limit").unwrap_or(DEFAULT_LIMIT) as usize;
    let cursor = call.input.optional("cursor");
    let overlap = call.app.has(PAGES_OVERLAP);
    let mut rest = items
        .map(|item| json!(item))
        .filter(|item| item["id"].as_str() > cursor || (overlap && item["id"].as_str() == cursor));
    let data: Vec<Value> = rest.by_ref().take(limit).map(|item| chosen_fields(call, item)).collect();
    let next_cursor = rest.next().and(data.last()).map(|last| &last["id"]);
    Reply::ok(json!({ "data": data, "has_more": next_cursor.is_some(), "next_cursor": next_cursor }))
}

pub(super) fn chosen_fields(call: &Call, mut item: Value) -> Value {
    if let (Some(chosen), Some(fields)) = (call.input.optional("fields"), item.as_object_mut()) {
        fields.retain(|name, _| name == "id" || chosen.split(',').any(|choice| choice == name));
    }
    item
}
