//! What each kind of evidence adds to a sketch.

use super::*;
use crate::formats::openapi::Operation;

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn from_docs(roots: &[&str], text: &str) -> Spec {
    let home = url("https://www.example.com/");
    let mut sketch = Sketch::new(&home, roots.iter().copied().map(url).collect());
    sketch.add_docs(&[&Page::from_markdown(text, &home)]);
    sketch.finish().unwrap()
}

fn labels(spec: &Spec) -> Vec<String> {
    spec.operations().iter().map(Operation::label).collect()
}

#[test]
fn examples_and_mentions_become_operations() {
    let text = "# Docs\n\n```sh\ncurl https://api.example.com/v1/join -d '{\"email\": \"you@example.com\"}'\n```\n\n\
                ```sh\ncurl https://api.example.com/v1/notes/abc -H 'X-Token: $KEY'\n```\n\n```json\n{\"id\": \"abc\"}\n```\n\n\
                ```sh\ncurl https://other.example.org/install\n```\n\nRevoke with `DELETE /v1/teams/7/keys/:key`.";
    let spec = from_docs(&[], text);
    assert_eq!(
        labels(&spec),
        ["POST /v1/join", "GET /v1/notes/{id}", "DELETE /v1/teams/{team_id}/keys/{id}"]
    );
    assert_eq!(spec.operations()[2].servers[0].host_str(), Some("api.example.com"));
    assert_eq!(spec.operations()[1].success_schema().unwrap().shape().property_names(), ["id"]);
    assert_eq!((spec.security_schemes().len(), spec.operations()[0].source), (1, Source::Inferred));
}

#[test]
fn a_known_root_takes_in_bare_paths_and_another_deployments_addresses() {
    let text = "Use GET /shelves and POST https://makers.example.org/api/2/books/ but not GET https://example.org/x.";
    let spec = from_docs(&["https://www.example.com/api/2/"], text);
    assert_eq!(labels(&spec), ["GET /api/2/shelves", "POST /api/2/books/"]);
    assert_eq!(spec.operations()[1].servers[0].host_str(), Some("www.example.com"));
}

#[test]
fn a_root_is_an_object_of_addresses_below_it() {
    let routes = |listing| routes_in(&url("http://a.test/api/"), &listing).len();
    assert_eq!(routes(json!({"books": "http://a.test/api/books/", "shelves": "/api/shelves{?page}"})), 2);
    assert_eq!(routes(json!({"_links": {"self": {"href": "/api/"}, "books": {"href": "/api/books"}}})), 1);
    assert_eq!(routes(json!({"name": "Library", "version": "1", "status": "/api/status"})), 0);
    assert_eq!(routes(json!({"docs": "https://elsewhere.test/api/books", "logo": "/api/logo.png"})), 0);
}

#[test]
fn options_give_methods_and_fields() {
    let mut sketch = Sketch::new(&url("http://a.test/"), Vec::new());
    let fields =
        json!({"id": {"required": true, "read_only": true}, "due": {"type": "date", "required": true}});
    sketch.add_options(
        &url("http://a.test/loans/"),
        "GET, POST, HEAD",
        Some(&json!({"actions": {"POST": fields}})),
    );
    sketch.add_options(&url("http://a.test/loans/2147483000/"), "DELETE", None);
    let spec = sketch.finish().unwrap();
    assert_eq!(labels(&spec), ["GET /loans/", "POST /loans/", "DELETE /loans/{id}/"]);
    let shape = spec.operations()[1].request_content().unwrap().fields();
    assert_eq!(
        (shape.required(), shape.property("due").unwrap().text("format")),
        (vec!["due"], Some("date"))
    );
}

#[test]
fn no_value_of_a_seen_call_is_kept() {
    let mut sketch = Sketch::new(&url("http://a.test/"), Vec::new());
    let body = Some(r#"{"to": "private words"}"#.to_owned());
    sketch.add_seen(&Example {
        method: "POST".into(),
        url: "/notes?q=private".into(),
        body,
        ..Example::default()
    });
    let document = sketch.finish().unwrap().document().to_string();
    assert!(document.contains("\"to\"") && !document.contains("private"), "{document}");
}

#[test]
fn a_placeholder_in_words_is_a_variable() {
    let spec = from_docs(
        &[],
        "Call `GET /v1/bells/your-bell-here` or `GET /v1/horns/my-horn-key` or `GET /v1/my-orders`.",
    );
    assert_eq!(labels(&spec), ["GET /v1/bells/{id}", "GET /v1/horns/{id}", "GET /v1/my-orders"]);
}

#[test]
fn a_root_may_list_its_routes_under_links() {
    let root = url("https://www.example.com/api/");
    let listing = json!({"version": 2, "name": "x", "links": {"bells": {"href": "/api/bells/"}}});
    assert_eq!(routes_in(&root, &listing), [url("https://www.example.com/api/bells/")]);
}
