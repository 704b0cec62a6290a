//! The reader on each version, on split documents and on broken ones.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::formats::schema::Kind;

fn url(path: &str) -> Url {
    Url::parse("http://api.test:8080/").unwrap().join(path).unwrap()
}

fn spec(document: Value) -> Spec {
    Spec::new(url("/spec/root.json"), document).unwrap()
}

#[test]
fn an_empty_server_address_is_the_root() {
    assert_eq!(
        spec(json!({"openapi": "3.0.3", "servers": [{"url": ""}], "paths": {}})).servers(),
        [url("/")]
    );
}

#[test]
fn swagger_is_read_like_openapi() {
    let spec = spec(json!({"swagger": 2.0, "basePath": "/v1", "schemes": ["https", "http"],
        "securityDefinitions": {"b": {"type": "basic"}},
        "paths": {"/notes": {
            "parameters": [{"name": "limit", "in": "query", "type": "string"}],
            "post": {"parameters": [
                {"name": "limit", "in": "query", "type": "integer", "required": true},
                {"name": "note", "in": "body", "schema": {"required": ["title"]}},
            ], "responses": {"201": {"schema": {"type": "array"}}}},
    }}}));
    let operation = spec.operation("POST /notes").unwrap();
    assert_eq!(operation.servers, [url("/v1")]);
    assert_eq!(operation.parameters.len(), 1);
    assert_eq!(operation.parameters[0].schema.shape().kind(), Some(Kind::Integer));
    assert_eq!(operation.request_content().unwrap().schema.as_ref().unwrap().shape().required(), ["title"]);
    assert_eq!(operation.success_schema().unwrap().shape().kind(), Some(Kind::Array));
    assert_eq!(spec.security_schemes()[0].kind, SchemeKind::Http { scheme: "basic".into() });
}

#[test]
fn references_resolve_against_the_file_that_holds_them() {
    let root = spec(
        json!({"openapi": "3.1.0", "paths": {"/a": {"$ref": "paths/a.json"}, "/b": {"$ref": "#/paths/~1b"}},
        "x-sample": {"$ref": "data.json"}, "components": {"schemas": {"L": {"$ref": "file:///local.json"}}}}),
    );
    assert_eq!(root.missing_documents(), [url("/spec/paths/a.json")]);
    let item = json!({"get": {"parameters": [{"$ref": "../parts.json#/Limit"}]}});
    let more = root.with_documents([(url("/spec/paths/a.json"), item)]);
    assert_eq!(more.missing_documents(), [url("/spec/parts.json")]);
    let whole =
        more.with_documents([(url("/spec/parts.json"), json!({"Limit": {"name": "limit", "in": "query"}}))]);
    assert_eq!(
        whole.operations()[0].parameters[0].place.to_string(),
        "http://api.test:8080/spec/parts.json#/Limit"
    );
}

#[test]
fn a_request_matches_the_most_literal_operation() {
    let spec = spec(json!({"openapi": "3.2.0",
        "servers": [{"url": "https://prod.test:{port}/{v}", "variables": {"port": {"default": 8443}, "v": {"enum": ["v2"]}}}],
        "paths": {
            "/f/{id}": {"get": {}, "additionalOperations": {"COPY": {}}},
            "/f/{id}.{kind}": {"get": {}},
            "/f/new": {"get": {}, "query": {}},
    }}));
    assert_eq!(spec.servers()[0].as_str(), "https://prod.test:8443/v2");
    let path = |method, path| spec.operation_for(method, &url(path)).map(|operation| operation.path.as_str());
    assert_eq!(path("GET", "/v2/f/new/"), Some("/f/new"));
    assert_eq!(path("GET", "/v2/f/7.txt"), Some("/f/{id}.{kind}"));
    assert_eq!(path("COPY", "/v2/f/7"), Some("/f/{id}"));
    assert_eq!((path("GET", "/v2f/7"), path("PUT", "/v2/f/7"), path("GET", "/v2/f")), (None, None, None));
}

#[test]
fn a_value_never_leaves_its_segment() {
    let fill = |value: &str| fill_path("/notes/{id}", |_| Some(value.to_owned()));
    assert_eq!(fill("a/b c").unwrap(), "/notes/a%2Fb%20c");
    assert_eq!((fill(""), fill("..")), (None, None));
}

#[test]
fn other_json_is_not_a_spec() {
    assert!(Spec::new(url("/"), json!({"openapi": "/openapi.json", "info": {}})).is_none());
    assert!(Spec::new(url("/"), json!(["openapi"])).is_none());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_flaw_never_sinks_a_document(at: prop::sample::Index, flaw in 0..5usize) {
        let mut broken = json!({"parameters": [{"name": "a", "in": "query", "schema": {}}], "servers": [{"url": "/x"}],
            "post": {"tags": ["t"], "security": [{"k": []}],
                "requestBody": {"content": {"application/json": {"examples": {"e": {"value": 1}}}}},
                "responses": {"200": {"headers": {"h": {}}, "content": {"text/plain": {"schema": {}}}}}}});
        let pointers: Vec<String> = crate::formats::text::data::walk(&broken).map(|(pointer, _)| pointer).collect();
        let flaws = [json!(null), json!(7), json!("{"), json!([[]]), json!({"$ref": "#/paths"})];
        *broken.pointer_mut(&pointers[at.index(pointers.len())]).unwrap() = flaws[flaw].clone();
        let spec = spec(json!({"openapi": "3.0.3", "paths": {"/broken": broken, "/sound": {"get": {}}}}));
        prop_assert!(spec.operation("GET /sound").is_some());
    }
}
