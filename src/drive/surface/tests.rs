//! What goes over the wire for each way that a spec describes a call.

use serde_json::{Value, json};

use super::Draft;
use crate::formats::answer::api_error::ApiError;
use crate::formats::openapi::Spec;
use crate::formats::schema::Generator;
use crate::trace::Purpose;
use crate::wire::{Call, Effect};

/// A draft of the last operation of `item`.
fn draft(path: &str, item: Value) -> Draft {
    let document = json!({"openapi": "3.1.0", "paths": {path: item}});
    let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
    Draft::of(spec.operations().last().unwrap(), spec.servers().remove(0), &mut Generator::new(1))
}

fn post(media_type: &str, content: Value) -> Draft {
    draft("/books", json!({"post": {"requestBody": {"content": {media_type: content}}}}))
}

fn call(draft: &Draft) -> Call {
    draft.call(Purpose::Read, Effect::Read).unwrap()
}

fn body(draft: &Draft) -> String {
    String::from_utf8(call(draft).body.to_vec()).unwrap()
}

/// The schema of an object that has exactly these values.
fn exactly(fields: Value) -> Value {
    let fields = fields.as_object().unwrap();
    let properties: Value =
        fields.iter().map(|(name, value)| (name.clone(), json!({"const": value}))).collect();
    json!({"required": fields.keys().collect::<Vec<_>>(), "properties": properties})
}

#[test]
fn parameters_go_in_their_styles() {
    let required = |name, place, style, schema| json!({"name": name, "in": place, "required": true, "style": style, "schema": schema});
    let parameters = [
        required("id", "path", "matrix", json!({})),
        required("kind", "path", "label", json!({})),
        required("where", "query", "deepObject", exactly(json!({"lent": true}))),
        required("lang", "cookie", "form", json!({"const": "de"})),
        required("zone", "cookie", "form", json!({"const": 2})),
        required("session_id", "cookie", "form", json!({})),
    ];
    let mut draft = draft("/books/{id}/cover{kind}", json!({"get": {"parameters": parameters}}));
    draft.path.extend([("id".into(), "7".into()), ("kind".into(), "png".into())]);
    let call = call(&draft);
    assert_eq!(call.url.as_str(), "http://api.test/books/;id=7/cover.png?where%5Blent%5D=true");
    assert_eq!(call.headers["cookie"], "lang=de; zone=2");
    assert_eq!(draft.operation.unwrap().path_values(&call.url).unwrap()[0].1, "7");
}

#[test]
fn a_querystring_parameter_is_the_whole_query() {
    let query = |media_type: &str| {
        let content = json!({media_type: {"schema": exactly(json!({"a": 1}))}});
        let parameter = json!({"name": "all", "in": "querystring", "required": true, "content": content});
        draft("/books", json!({"get": {"parameters": [parameter]}}))
            .url()
            .unwrap()
            .query()
            .unwrap()
            .to_owned()
    };
    assert_eq!(query("application/x-www-form-urlencoded"), "a=1");
    assert_eq!(query("application/json"), "%7B%22a%22%3A1%7D");
}

#[test]
fn a_form_follows_its_encoding_and_turns_to_brackets_when_a_list_is_not_read() {
    let schema = exactly(json!({"tags": ["a", "b"], "ids": [1, 2]}));
    let mut draft = post(
        "application/x-www-form-urlencoded",
        json!({"schema": schema, "encoding": {"ids": {"explode": false}}}),
    );
    assert_eq!(body(&draft), "tags=a&tags=b&ids=1%2C2");
    let error = ApiError::from_json(422, &json!({"errors": {"tags": ["must be an array"]}}));
    assert!(draft.repair(&error, &mut Generator::new(1)));
    assert!(body(&draft).starts_with("tags%5B0%5D=a&tags%5B1%5D=b"));
}

#[test]
fn a_multipart_body_has_a_part_for_each_file_and_json_for_an_object() {
    let mut schema = exactly(json!({"size": {"cm": 2}, "scans": ["x", "y"]}));
    schema["properties"]["scans"]["items"] = json!({"format": "binary"});
    let body = body(&post(
        "multipart/form-data",
        json!({"schema": schema, "encoding": {"scans": {"contentType": "text/csv"}}}),
    ));
    assert!(body.contains("name=\"size\"\r\nContent-Type: application/json\r\n\r\n{\"cm\":2}\r\n"), "{body}");
    assert_eq!(
        body.matches("name=\"scans\"; filename=\"roadtest.txt\"\r\nContent-Type: text/csv").count(),
        2
    );
}

#[test]
fn xml_has_its_names_attributes_and_wrappers() {
    let mut schema = exactly(json!({"isbn": "1&2", "tags": ["a"], "notes": ["<b>"]}));
    schema["xml"] = json!({"name": "book", "prefix": "b", "namespace": "urn:b"});
    schema["properties"]["isbn"]["xml"] = json!({"attribute": true});
    schema["properties"]["tags"]["xml"] = json!({"wrapped": true});
    schema["properties"]["tags"]["items"] = json!({"xml": {"name": "tag"}});
    let expected = r#"<b:book xmlns:b="urn:b" isbn="1&amp;2"><tags><tag>a</tag></tags><notes>&lt;b&gt;</notes></b:book>"#;
    let body = body(&post("application/xml", json!({"schema": schema})));
    assert!(body.ends_with(expected), "{body}");
}

#[test]
fn plain_fields_become_a_json_patch_or_a_merge_patch() {
    let read = json!({"responses": {"200": {"content": {"application/json": {"schema": exactly(json!({"title": "A"}))}}}}});
    let sent = |media_type: &str| {
        let mut draft =
            draft("/book", json!({"get": read, "patch": {"requestBody": {"content": {media_type: {}}}}}));
        draft.set_field(&["title"], "B".into());
        assert_eq!(call(&draft).headers["content-type"], media_type);
        (body(&draft), draft.body_shape().property_names().len())
    };
    assert_eq!(
        sent("application/json-patch+json"),
        (r#"[{"op":"replace","path":"/title","value":"B"}]"#.into(), 1)
    );
    assert_eq!(sent("application/merge-patch+json").0, r#"{"title":"B"}"#);
}
