//! Finds the OpenAPI document behind a reference viewer such as Swagger UI, Redoc, Scalar, RapiDoc or Elements.

use scraper::ElementRef;
use serde_json::Value;
use url::Url;

use crate::formats::page::{self, resolve};
use crate::formats::text::pattern::pattern;

/// Attributes whose only use is to name a document.
const SPEC_ATTRIBUTES: &[&str] =
    &["spec-url", "specurl", "data-spec-url", "apidescriptionurl", "data-openapi", "data-swagger-url"];
/// Attributes that name one only on a viewer's own element.
const VIEWER_ATTRIBUTES: &[&str] = &["data-url", "data-source", "data-spec", "data-src", "url", "src"];
/// How many places in one script are tried as the start of a document.
const MOST_TRIES: usize = 200;

/// The addresses that the viewers in this page load, in order.
pub(crate) fn spec_addresses(html: &str, base: &Url) -> Vec<Url> {
    if !mentions_viewer(html) {
        return Vec::new();
    }
    let document = page::parse_html(html);
    let mut found = Vec::new();
    for element in document.root_element().descendent_elements() {
        let is_script = element.value().name() == "script";
        let loose = if is_viewer(element) { VIEWER_ATTRIBUTES } else { &[] };
        let names = SPEC_ATTRIBUTES.iter().chain(loose).filter(|name| !(is_script && **name == "src"));
        let values = names.filter_map(|name| element.attr(name)).filter(|value| is_address(value));
        found.extend(values.filter_map(|value| resolve(base, value)));
        found.extend(
            element.attr("data-configuration").into_iter().flat_map(|c| configured_addresses(c, base)),
        );
        let script: String = if is_script { element.text().collect() } else { String::new() };
        // A document that is inline has `url` members of its own, for its servers and licence.
        if mentions_viewer(&script) && spec_in_script(&script).is_none() {
            found.extend(configured_addresses(&script, base));
        }
    }
    // drf-yasg's viewers ask their own address for another format.
    if html.contains("drf-yasg/") {
        found.extend(base.join("?format=openapi"));
    }
    found
}

/// The addresses that a viewer's start-up script or JSON configuration names.
pub(crate) fn configured_addresses(script: &str, base: &Url) -> Vec<Url> {
    let setting = pattern!(
        r#"(?:\b(?:url|spec_?url|config_?url|openapi_?url)["']?\s*[:=]|(?:Redoc\.init|\bfetch)\()\s*["'`]([^"'`\s]+)["'`]"#
    );
    // Templates escape an address as a string of JavaScript, with `\/` or `\u002D`.
    let unescaped =
        |text: &str| serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.to_owned());
    let values = setting.captures_iter(script).map(|found| unescaped(&found[1]));
    // Fastify's script is in a folder below the page, from which its address counts.
    let below_page = pattern!(r"\burl: resolveUrl\('\./([\w-]+)'\)").captures(script);
    let values = values.chain(below_page.map(|found| format!("../{}", &found[1])));
    values.filter(|value| is_address(value)).filter_map(|value| resolve(base, &value)).collect()
}

/// Whether one of a page's scripts is a viewer itself.
pub(crate) fn is_among(scripts: &[Url]) -> bool {
    let named = pattern!(r"/(swagger-ui(-bundle)?|redoc(\.standalone)?|rapidoc)([.-]min)?\.js$");
    scripts.iter().any(|script| named.is_match(script.path()))
}

/// Those of a page's scripts that would configure a viewer, as opposed to being the viewer.
pub(crate) fn start_up_scripts(scripts: &[Url]) -> impl Iterator<Item = &Url> {
    let named = pattern!(r"(swagger|redoc|scalar|openapi)[a-z_.-]*(init|config)[a-z]*\.js$");
    // Swashbuckle calls it index.js, and serves it beside the viewer.
    let viewer = scripts
        .iter()
        .find(|script| pattern!(r"/(swagger-ui-bundle|redoc\.standalone)\.js$").is_match(script.path()));
    let index = viewer.and_then(|viewer| viewer.join("index.js").ok());
    scripts.iter().filter(move |script| named.is_match(script.path()) || index.as_ref() == Some(*script))
}

/// The text of a document, JSON or YAML, that the page holds in a script or an attribute.
pub(crate) fn inline_spec(html: &str) -> Option<String> {
    if !mentions_viewer(html) {
        return None;
    }
    page::parse_html(html).root_element().descendent_elements().find_map(|element| {
        let script = (element.value().name() == "script").then(|| element.text().collect::<String>());
        let mut attributes = element.value().attrs();
        script.as_deref().and_then(spec_in_script).or_else(|| attributes.find_map(|(_, v)| spec_in_script(v)))
    })
}

/// The text of a document that a script holds as an object, as a string or as its whole content.
pub(crate) fn spec_in_script(script: &str) -> Option<String> {
    if !pattern!(r#"(openapi|swagger)\\?["']?\s*:\s*\\?["']?[23]\.\d"#).is_match(script) {
        return None;
    }
    if is_yaml_spec(script) {
        return Some(script.to_owned());
    }
    let starts = pattern!(r#"\{\s*"|"(\{\s*(\\n\s*)?\\"|openapi:|swagger:)"#).find_iter(script);
    let mut read_to = 0;
    let mut tries = 0;
    starts.map(|start| start.start()).find_map(|start| {
        if start < read_to || tries >= MOST_TRIES {
            return None;
        }
        let rest = script.get(start..)?;
        tries += 1;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let value = values.next()?.ok()?;
        read_to = start + values.byte_offset();
        spec_in_value(&value)
    })
}

/// The recursion is bounded by the JSON parser's own limit on nesting.
fn spec_in_value(value: &Value) -> Option<String> {
    match value {
        Value::Object(_) if is_spec(value) => Some(value.to_string()),
        Value::Object(members) => members.values().find_map(spec_in_value),
        Value::Array(items) => items.iter().find_map(spec_in_value),
        Value::String(text) => {
            let holds_one =
                is_yaml_spec(text) || serde_json::from_str(text).is_ok_and(|inner| is_spec(&inner));
            holds_one.then(|| text.clone())
        }
        _ => None,
    }
}

fn is_spec(value: &Value) -> bool {
    (value["openapi"].is_string() || value["swagger"].is_string()) && value["info"].is_object()
}

fn is_yaml_spec(text: &str) -> bool {
    pattern!(r#"^\s*(---\s*)?(openapi|swagger):\s*["']?[23]\."#).is_match(text)
}

fn mentions_viewer(text: &str) -> bool {
    pattern!("swagger|redoc|scalar|rapi-?doc|openapi|api-?reference|elements-api").is_match(text)
}

fn is_viewer(element: ElementRef<'_>) -> bool {
    let names = [Some(element.value().name()), element.attr("id"), element.attr("class")];
    element.value().name() != "img" && names.into_iter().flatten().any(mentions_viewer)
}

fn is_address(value: &str) -> bool {
    !value.is_empty() && !value.starts_with('#') && !value.contains(['{', '\n', ' '])
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPEC: &str = r#"{"openapi":"3.1.0","info":{"title":"A"},"servers":[{"url":"/v1"}]}"#;

    fn paths(html: &str) -> Vec<String> {
        let found = spec_addresses(html, &"https://example.com/docs/".parse().unwrap());
        found.iter().map(|url| url.path().to_owned()).collect()
    }

    #[test]
    fn finds_the_address_in_each_viewer() {
        for html in [
            r#"<redoc spec-url="../a"></redoc>"#,
            r#"<elements-api apiDescriptionUrl="/a"></elements-api>"#,
            r#"<script id="api-reference" data-url="/a" src="/viewer.js"></script>"#,
            r#"<div id="swagger-ui" data-source="/a"></div><div data-url="/b"></div>"#,
            r#"<script>SwaggerUIBundle({ url: '/a', oauth2RedirectUrl: '/b' })</script>"#,
            r#"<script>Scalar.createApiReference('#app', {"sources":[{"url":"\/a"}]})</script>"#,
            r#"<script>fetch("/a").then(r => r.json()).then(spec => SwaggerUIBundle({spec}))</script>"#,
            r#"<script>Redoc.init("/a", {})</script><script>track({url: "/b"})</script>"#,
        ] {
            assert_eq!(paths(html), ["/a"], "{html}");
        }
    }

    #[test]
    fn follows_the_set_ups_of_frameworks() {
        let url = |path: &str| Url::parse("https://example.com/").unwrap().join(path).unwrap();
        let script = url("/manual/static/swagger-initializer.js");
        assert_eq!(configured_addresses("{ url: resolveUrl('./json') }", &script), [url("/manual/json")]);
        assert_eq!(configured_addresses(r#"{ url: "/my\u002Dapi/" }"#, &script), [url("/my-api/")]);
        let scripts = ["/swagger/swagger-ui-bundle.js", "/swagger/index.js", "/index.js"].map(url);
        assert_eq!(start_up_scripts(&scripts).collect::<Vec<_>>(), [&scripts[1]]);
    }

    #[test]
    fn finds_a_document_however_it_is_embedded() {
        let quoted = serde_json::to_string(SPEC).unwrap();
        for html in [
            format!(r#"<script type="application/json">{SPEC}</script>"#),
            format!(r#"<script>const state = {{"menu":{{"a":1}},"spec":{{"data":{SPEC}}}}};</script>"#),
            format!("<script>Scalar.createApiReference('#app', {{ content: {quoted} }})</script>"),
            format!("<div data-spec='{SPEC}'></div>"),
        ] {
            assert_eq!(inline_spec(&html).as_deref(), Some(SPEC), "{html}");
            assert!(paths(&html).is_empty(), "{html}");
        }
    }

    #[test]
    fn a_document_shown_as_an_example_is_not_the_products() {
        assert_eq!(inline_spec(&format!("<h1>openapi 3.1.0</h1><pre>{SPEC}</pre>")), None);
    }
}
