//! The `links` of a response: which operation takes which value from it.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::formats::schema::Place;
use crate::formats::text::data::last_key;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Link {
    /// The operation that it leads to, by a name that [`super::Spec::operation`] takes.
    pub(crate) operation: String,
    /// The name of each parameter or body field that takes a value of the response, and that value's JSON pointer.
    pub(crate) values: Vec<(String, String)>,
}

/// The links of the successful responses of the operation at `place`.
pub(super) fn of(place: &Place) -> Vec<Link> {
    let successes =
        place.child("responses").children().into_iter().filter(|(status, _)| status.starts_with('2'));
    let listed = successes.flat_map(|(_, response)| {
        let response = response.resolved();
        // Swagger 2 has them only as an extension.
        [response.child("links").children(), response.child("x-links").children()].concat()
    });
    listed.filter_map(|(_, link)| read(link.resolved().value())).collect()
}

fn read(link: &Value) -> Option<Link> {
    let given = ["parameters", "requestBody"].into_iter().filter_map(|key| link[key].as_object()).flatten();
    let value = |(name, expression): (&String, &Value)| {
        Some((without_location(name).to_owned(), pointer_in(expression.as_str()?)?.to_owned()))
    };
    let by_id = link["operationId"].as_str().map(str::to_owned);
    Some(Link {
        operation: by_id.or_else(|| label_at(link["operationRef"].as_str()?))?,
        values: given.filter_map(value).collect(),
    })
}

/// `GET /notes/{id}` for `#/paths/~1notes~1{id}/get`.
fn label_at(reference: &str) -> Option<String> {
    let pointer = percent_decode_str(reference.split_once("#/paths/")?.1).decode_utf8_lossy();
    let (path, method) = pointer.split_once('/')?;
    Some(format!("{} {}", method.to_ascii_uppercase(), last_key(path)))
}

fn without_location(name: &str) -> &str {
    ["path.", "query.", "header.", "cookie."]
        .iter()
        .find_map(|location| name.strip_prefix(location))
        .unwrap_or(name)
}

/// `None` for an expression that names no value of the response's body, or that is set into other text.
fn pointer_in(expression: &str) -> Option<&str> {
    let bare = expression.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(expression);
    Some(bare.strip_prefix("$response.body")?.trim_start_matches('#'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_link_names_its_operation_and_where_each_value_comes_from() {
        let link = read(&json!({
            "operationRef": "#/paths/~1shelves~1%7Bshelf%7D~1books/post",
            "parameters": {"path.shelf": "$response.body#/data/ref", "org": "{$request.path.org}", "at": "$url"},
            "requestBody": {"tag": "{$response.body#/tag}", "copies": 2},
        }));
        let values =
            [("shelf", "/data/ref"), ("tag", "/tag")].map(|(name, pointer)| (name.into(), pointer.into()));
        assert_eq!(
            link,
            Some(Link { operation: "POST /shelves/{shelf}/books".into(), values: values.into() })
        );
    }
}
