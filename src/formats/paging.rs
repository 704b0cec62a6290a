//! The usual ways of paging a list: the parameters that ask for a page, and what a page says about the next.

use serde_json::Value;

use crate::formats::schema::Kind;
use crate::formats::text::data::{self, last_key, plain_text};
use crate::formats::text::words::Words;

/// What a query parameter does for paging.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Limit,
    Cursor,
    Page,
    Offset,
}

const LIMITS: &[&str] = &[
    "limit",
    "per page",
    "page size",
    "page limit",
    "page len",
    "max result",
    "max item",
    "max record",
    "max count",
    "max page size",
    "size",
    "count",
    "top",
    "take",
    "first",
    "items per page",
    "results per page",
];
const CURSORS: &[&str] = &[
    "cursor",
    "page cursor",
    "start cursor",
    "next cursor",
    "after",
    "page after",
    "after id",
    "starting after",
    "start after",
    "page token",
    "next token",
    "next page token",
    "pagination token",
    "continuation",
    "continuation token",
    "continue",
    "skip token",
    "marker",
    "since id",
    "max id",
];
const NEXT_KEYS: &[&str] = &[
    "next",
    "next cursor",
    "next page",
    "next url",
    "next link",
    "next page url",
    "next token",
    "next page token",
    "odata next link",
    "end cursor",
    "cursor",
    "continuation token",
    "next offset",
];
const MORE_KEYS: &[&str] = &["has more", "has next", "has next page", "more", "more available"];

impl Role {
    pub(crate) fn of(parameter: &str) -> Option<Self> {
        let name = Words::of(parameter);
        [
            (Self::Limit, LIMITS),
            (Self::Cursor, CURSORS),
            (Self::Page, &["page", "page number", "page num", "page no", "page index"]),
            (Self::Offset, &["offset", "page offset", "skip", "start", "start at", "start index"]),
        ]
        .into_iter()
        .find_map(|(role, names)| name.is_any(names).then_some(role))
        // A bare `token` is a credential. With a prefix that marks it as reserved, it is a cursor.
        .or_else(|| (name.is_any(&["token"]) && parameter.starts_with(['_', '$'])).then_some(Self::Cursor))
        .or_else(|| {
            // A member of an object about paging, as in `pagination[limit]`. In `filter[size]` it is a field.
            let (holder, member) = parameter.split_once(['[', '.'])?;
            if holder.to_lowercase().starts_with("pag") { Self::of(member) } else { None }
        })
    }
}

/// Whether `key` is a usual name for the list in an envelope.
pub(crate) fn is_list_key(key: &str) -> bool {
    Words::of(key).is_any(&[
        "data", "item", "result", "record", "entries", "value", "row", "hit", "edge", "node", "list",
    ])
}

/// Whether `key` says something about a page, rather than being its content.
pub(crate) fn describes_page(key: &str, kind: Option<Kind>) -> bool {
    let is_count = Words::of(key).is_any(&["total", "total count"]) && kind != Some(Kind::Object);
    points_on(key) || is_count || Words::of(key).is_any(&["pagination", "page info"])
}

/// Whether `key` says where the next page is, or whether there is one.
pub(crate) fn points_on(key: &str) -> bool {
    let key = Words::of(key);
    key.is_any(NEXT_KEYS) || key.is_any(MORE_KEYS)
}

/// The items of one page.
pub(crate) fn items(page: &Value) -> Option<&Vec<Value>> {
    let lists: Vec<_> =
        outer_members(page).filter_map(|(key, value)| Some((key, value.as_array()?))).collect();
    let named = lists.iter().find(|(key, _)| is_list_key(key));
    let of_objects = || lists.iter().find(|(_, list)| list.first().is_some_and(Value::is_object));
    page.as_array().or_else(|| named.or_else(of_objects).or(lists.first()).map(|(_, list)| *list))
}

/// What a page's body says about the one after it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Next {
    /// A cursor, a number or a URL.
    At(String),
    /// There is more, but it does not say where.
    More,
    End,
}

impl Next {
    pub(crate) fn of(page: &Value) -> Option<Self> {
        let member =
            |keys| outer_members(page).find(|(key, _)| Words::of(key).is_any(keys)).map(|(_, value)| value);
        let next = member(NEXT_KEYS).map(|next| next.get("href").unwrap_or(next));
        let place =
            next.filter(|next| next.is_number() || next.as_str().is_some_and(|text| !text.is_empty()));
        match (member(MORE_KEYS).and_then(Value::as_bool), place) {
            (Some(false), _) => Some(Self::End),
            (_, Some(place)) => Some(Self::At(plain_text(place))),
            (Some(true), None) => Some(Self::More),
            (None, None) => next.map(|_| Self::End),
        }
    }
}

/// The members of an envelope and of the objects directly in it, such as `meta` and `links`.
fn outer_members(page: &Value) -> impl Iterator<Item = (String, &Value)> {
    let shallow = data::walk(page).skip(1).take_while(|(pointer, _)| pointer.matches('/').count() <= 2);
    shallow.filter(|_| page.is_object()).map(|(pointer, value)| (last_key(&pointer), value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn parameters_have_roles_in_any_style() {
        let roles =
            ["_limit", "page[size]", "pageToken", "$skip", "page", "token", "created_after"].map(Role::of);
        let (limit, cursor) = (Some(Role::Limit), Some(Role::Cursor));
        assert_eq!(roles, [limit, limit, cursor, Some(Role::Offset), Some(Role::Page), None, None]);
        assert_eq!(
            ["pagination[pageSize]", "paging.after", "filter[size]"].map(Role::of),
            [limit, cursor, None]
        );
    }

    #[test]
    fn a_page_gives_its_items_and_the_way_on() {
        let page = json!({"tags": ["x"], "notes": [{"id": 1, "next": 5}], "meta": {"next_cursor": "c"}});
        assert_eq!(
            (items(&page).unwrap()[0]["id"].as_u64(), Next::of(&page)),
            (Some(1), Some(Next::At("c".into())))
        );
        assert_eq!(Next::of(&json!({"data": [], "has_more": false, "cursor": "c"})), Some(Next::End));
        assert_eq!(Next::of(&json!([{"next": 1}])), None);
    }
}
