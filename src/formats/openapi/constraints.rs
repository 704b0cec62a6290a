//! The rules of OpenAPI that tie one field of an object to another.

use serde_json::Value;

use super::Version;
use crate::formats::schema::Node;
use crate::formats::text::pattern::pattern;

/// By kind of object, the pairs of fields that cannot stand together.
const EXCLUSIVE: [(&str, &str, &str); 17] = [
    ("parameter", "example", "examples"),
    ("parameter", "schema", "content"),
    ("header", "example", "examples"),
    ("header", "schema", "content"),
    ("mediaType", "example", "examples"),
    ("mediaType", "encoding", "prefixEncoding"),
    ("mediaType", "encoding", "itemEncoding"),
    ("encoding", "encoding", "prefixEncoding"),
    ("encoding", "encoding", "itemEncoding"),
    ("example", "value", "externalValue"),
    ("example", "value", "dataValue"),
    ("example", "value", "serializedValue"),
    ("example", "serializedValue", "externalValue"),
    ("link", "operationRef", "operationId"),
    ("license", "identifier", "url"),
    ("xml", "nodeType", "attribute"),
    ("xml", "nodeType", "wrapped"),
];

/// The first such rule that the object breaks.
pub(super) fn fault(kind: &str, node: Node<'_>, version: Version) -> Option<String> {
    let object = node.value;
    let has = |key: &str| object.get(key).is_some();
    if let Some((_, one, other)) =
        EXCLUSIVE.iter().find(|(of, one, other)| *of == kind && has(one) && has(other))
    {
        return Some(format!("cannot have both `{one}` and `{other}`"));
    }
    let is_empty_list = |key: &str| object[key].as_array().is_some_and(Vec::is_empty);
    let message = match kind {
        "root" if version >= Version::V3_1 && !["paths", "webhooks", "components"].into_iter().any(has) => {
            "describes nothing"
        }
        "parameter" => return of_parameter(object, version),
        "header" if has("style") && object["style"] != "simple" => "can only have the style `simple`",
        "header" => of_value(object, version)?,
        "pathItem" | "operation" => of_parameter_list(node).or_else(|| of_methods(object))?,
        "response" | "encoding" if version >= Version::V3_2 && !keys(&object["headers"]).all(is_token) => {
            "has a header whose name HTTP does not allow"
        }
        "responses" if keys(object).all(|key| key.starts_with("x-")) => "lists no response",
        "serverVariable" if version >= Version::V3_1 && is_empty_list("enum") => "has an empty `enum`",
        "link" if !has("operationRef") && !has("operationId") => "names no operation",
        "components" => of_components(object)?,
        "securityScheme" => of_security_scheme(object, version)?,
        _ => return None,
    };
    Some(message.to_owned())
}

fn of_parameter(parameter: &Value, version: Version) -> Option<String> {
    let has = |key: &str| parameter.get(key).is_some();
    let (place, name) = (parameter["in"].as_str()?, parameter["name"].as_str()?);
    let style = parameter["style"].as_str();
    let styles: &[&str] = match place {
        "path" => &["matrix", "label", "simple"],
        "query" => &["form", "spaceDelimited", "pipeDelimited", "deepObject"],
        "cookie" if version >= Version::V3_2 => &["form", "cookie"],
        "cookie" => &["form"],
        _ => &["simple"],
    };
    if let Some(style) = style.filter(|style| !styles.contains(style)) {
        return Some(format!("is in the {place}, so it cannot have the style `{style}`"));
    }
    // The schema of 3.0 takes these two fields anywhere.
    let is_encoded = match version {
        Version::V2 | Version::V3_0 => true,
        Version::V3_1 => place == "query",
        Version::V3_2 => place != "header" && style != Some("cookie"),
    };
    let message = match place {
        "path" if parameter["required"] != true => "is in the path, so it must be required",
        "path" if version >= Version::V3_1 && name.contains(['{', '}']) => "has a brace in its name",
        "header" if version >= Version::V3_2 && !is_token(name) => "has a name that HTTP does not allow",
        "querystring" if !has("content") => "is the whole query string, so it needs `content`",
        _ if has("allowReserved") && !is_encoded => "cannot have `allowReserved` in this place",
        _ if has("allowEmptyValue") && version >= Version::V3_1 && place != "query" => {
            "cannot have `allowEmptyValue` outside the query"
        }
        _ => of_value(parameter, version)?,
    };
    Some(message.to_owned())
}

/// What parameters and headers share.
fn of_value(object: &Value, version: Version) -> Option<&'static str> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| object.get(key).is_some());
    let typed_by: &[&str] =
        if version == Version::V2 && object["in"] != "body" { &["type"] } else { &["schema", "content"] };
    if !has_any(typed_by) {
        Some("does not say what type it has")
    } else if !has_any(&["content"]) {
        None
    } else if has_any(&["style", "explode", "allowReserved"]) {
        Some("has `content`, so it cannot have `style`, `explode` or `allowReserved`")
    } else {
        (keys(&object["content"]).count() != 1).then_some("must have exactly one media type in `content`")
    }
}

fn of_parameter_list(owner: Node<'_>) -> Option<&'static str> {
    let parameters: Vec<&Value> =
        owner.list("parameters").map(|it| it.target().unwrap_or(it).value).collect();
    let count = |place: &str| parameters.iter().filter(|parameter| parameter["in"] == place).count();
    (count("querystring") > 0 && count("querystring") + count("query") > 1)
        .then_some("has a `querystring` parameter beside another for the query")
}

fn of_methods(path_item: &Value) -> Option<&'static str> {
    let has_own_field = pattern!(r"^(?-i:GET|PUT|POST|DELETE|OPTIONS|HEAD|PATCH|TRACE|QUERY)$");
    keys(&path_item["additionalOperations"])
        .any(|method| has_own_field.is_match(method) || !is_token(method))
        .then_some("has an additional operation whose method is malformed or has a field of its own")
}

fn of_components(components: &Value) -> Option<&'static str> {
    let groups = keys(components).filter(|group| !group.starts_with("x-"));
    let mut names = groups.flat_map(|group| keys(&components[group]));
    names
        .any(|name| !pattern!(r"^[\w.-]+$").is_match(name))
        .then_some("has a name with characters other than letters, digits, `.`, `-` and `_`")
}

fn of_security_scheme(scheme: &Value, version: Version) -> Option<&'static str> {
    let has = |key: &str| scheme.get(key).is_some();
    match scheme["type"].as_str()? {
        "apiKey" if !has("name") || !has("in") => Some("needs `name` and `in`"),
        "http" if !has("scheme") => Some("needs `scheme`"),
        "oauth2" if version > Version::V2 && !has("flows") => Some("needs `flows`"),
        "openIdConnect" if !has("openIdConnectUrl") => Some("needs `openIdConnectUrl`"),
        _ => None,
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}

/// RFC 9110's `token`, which header names and methods are.
fn is_token(name: &str) -> bool {
    pattern!(r"^[\w!#$%&'*+.^`|~-]+$").is_match(name)
}

#[cfg(test)]
mod tests {
    use crate::formats::openapi::Spec;
    use crate::formats::text::data;

    fn is_valid(version: &str, components: &str) -> bool {
        let text = format!(
            "---\n{{openapi: '{version}', info: {{title: t, version: '1'}}, paths: {{}}, components: {{{components}}}}}"
        );
        Spec::new("http://api.test/".parse().unwrap(), data::parse(&text).unwrap())
            .unwrap()
            .defects()
            .is_empty()
    }

    #[test]
    fn fields_that_exclude_or_need_each_other_are_checked() {
        for components in [
            "parameters: {P: {name: p, in: query, schema: {}, example: 1, examples: {}}}",
            "parameters: {P: {name: p, in: header, schema: {}, style: form}}",
            "parameters: {P: {name: p, in: query, content: {a/b: {}, c/d: {}}}}",
            "parameters: {P: {name: 'a b', in: header, schema: {}}}",
            "parameters: {P: {name: p, in: querystring, schema: {}}}",
            "pathItems: {I: {parameters: [{name: a, in: query, schema: {}}, {name: b, in: querystring, content: {a/b: {}}}]}}",
            "pathItems: {I: {additionalOperations: {GET: {}}}}",
            "examples: {E: {value: 1, dataValue: 1}}",
            "links: {L: {description: d}}",
            "schemas: {'A B': {}}",
            "schemas: {S: []}",
            "schemas: {S: {xml: {nodeType: text, wrapped: true}}}",
            "securitySchemes: {O: {type: oauth2, flows: {password: {scopes: {}}}}}",
        ] {
            assert!(!is_valid("3.2.0", components), "{components}");
        }
    }

    #[test]
    fn each_version_has_its_own_places_for_reserved_characters() {
        let in_path = "parameters: {P: {name: p, in: path, required: true, schema: {}, allowReserved: true}}";
        assert_eq!(
            ["3.0.3", "3.1.0", "3.2.0"].map(|version| is_valid(version, in_path)),
            [true, false, true]
        );
    }
}
