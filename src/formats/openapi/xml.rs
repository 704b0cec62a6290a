//! A value as XML, by the `xml` objects of its schema.

use quick_xml::escape::escape;
use serde_json::Value;

use crate::formats::schema::Shape;
use crate::formats::text::data::plain_text;

/// The root is named by its `xml` object, or else after its component.
pub(super) fn document(value: &Value, shape: &Shape) -> String {
    let component = shape.text("$ref").and_then(|reference| reference.rsplit('/').next());
    let root = element(&name(component.unwrap_or("root"), shape), value, shape);
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>{root}")
}

fn setting<'a>(shape: &Shape<'a>, key: &str) -> &'a Value {
    shape.keywords("xml").find_map(|xml| xml.get(key)).unwrap_or(&Value::Null)
}

fn name(default: &str, shape: &Shape) -> String {
    let local = setting(shape, "name").as_str().unwrap_or(default);
    setting(shape, "prefix").as_str().map_or_else(|| local.to_owned(), |prefix| format!("{prefix}:{local}"))
}

fn element(tag: &str, value: &Value, shape: &Shape) -> String {
    let attribute = |name: &str, text: &str| format!(" {name}=\"{}\"", escape(text));
    let (mut attributes, mut inner) = (String::new(), String::new());
    if let Some(namespace) = setting(shape, "namespace").as_str() {
        let prefix = setting(shape, "prefix").as_str().map(|prefix| format!(":{prefix}")).unwrap_or_default();
        attributes += &attribute(&format!("xmlns{prefix}"), namespace);
    }
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                let shape = &shape.property(key).unwrap_or_default();
                let node = setting(shape, "nodeType");
                if *setting(shape, "attribute") == true || node == "attribute" {
                    attributes += &attribute(&name(key, shape), &plain_text(member));
                } else if node == "text" || node == "cdata" {
                    inner += &escape(plain_text(member));
                } else if member.is_array() && *setting(shape, "wrapped") != true && node != "element" {
                    inner += &items(key, member, shape);
                } else {
                    inner += &element(&name(key, shape), member, shape);
                }
            }
        }
        Value::Array(_) => inner = items(tag, value, shape),
        Value::Null => {}
        _ => inner += &escape(plain_text(value)),
    }
    format!("<{tag}{attributes}>{inner}</{tag}>")
}

fn items(default_name: &str, list: &Value, shape: &Shape) -> String {
    let shape = &shape.items().unwrap_or_default();
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| element(&name(default_name, shape), item, shape))
        .collect()
}
