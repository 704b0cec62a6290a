//! Errors in the shapes that common frameworks write.

use serde_json::json;

use super::*;
use crate::formats::openapi::Location;
use crate::formats::schema::Kind;

fn fields(body: Value) -> String {
    let problems = ApiError::from_json(400, &body).problems;
    problems.iter().map(|problem| problem.path.join(".")).collect::<Vec<_>>().join(" ")
}

#[test]
fn fields_are_found_in_lists_and_maps() {
    assert_eq!(
        fields(json!({"detail": [{"loc": ["body", "a", 0], "msg": "x", "input": {"name": "n"}}]})),
        "a.0"
    );
    assert_eq!(fields(json!({"errors": [{"pointer": "#/a/b"}, {"parameter": "c"}]})), "a.b c");
    assert_eq!(
        fields(json!({"details": [{"location": "body", "name": "data.id"}, {"name": null}]})),
        "data.id"
    );
    assert_eq!(
        fields(json!({"message": "Bad.", "errors": {"title": ["is blank"], "b": ["is odd"]}})),
        "title b"
    );
    assert_eq!(fields(json!({"detail": "Bad.", "validation_errors": {"url": ["Is required."]}})), "url");
    assert_eq!(fields(json!({"email": ["This field is required."]})), "email");
    assert_eq!(fields(json!({"message": ["This field is required."]})), "message");
    assert_eq!(fields(json!({"message": {"size": ["Unknown field."]}})), "size");
    assert_eq!(fields(json!({"error": {"param": "amount", "message": "Bad."}})), "amount");
    assert_eq!(fields(json!([{"instancePath": "/a", "params": {"missingProperty": "b"}}])), "a.b");
    assert_eq!(fields(json!({"name": "NotFoundError", "path": "/v1/x", "message": "Not found"})), "");
    assert_eq!(fields(json!({"errors": ["user does not exist"], "message": "Not found"})), "");
}

#[test]
fn fields_are_found_in_prose() {
    assert_eq!(fields(json!({"message": "[body.name] Invalid input; [query.limit] Too big"})), "name limit");
    assert_eq!(fields(json!("Missing required parameter: amount")), "amount");
    assert_eq!(fields(json!({"error": "'title' is a required property"})), "title");
    assert_eq!(fields(json!({"Error": "cannot build: from not set"})), "from");
    assert_eq!(fields(json!({"message": "Authentication is required; invalid request"})), "");
    let error = ApiError::read(400, r#"{"detail": [{"loc": ["query", "n"], "msg": "Field required"}]}"#);
    assert_eq!(
        (error.problems[0].location, error.problems[0].complaint()),
        (Some(Location::Query), Complaint::Missing)
    );
}

#[test]
fn complaints_are_told_apart() {
    let one_of = Complaint::OneOf(vec!["asc".into(), "desc".into()]);
    for (text, complaint) in [
        ("Invalid option: expected one of \"asc\"|\"desc\"", one_of.clone()),
        ("Input should be 'asc' or 'desc'", one_of),
        ("must be at least 12 characters", Complaint::TooSmall(Some(12))),
        ("Password too long", Complaint::TooLarge(None)),
        ("\"abc\" is not a number", Complaint::Expected(Kind::Number)),
        ("Not a valid string.", Complaint::Expected(Kind::String)),
        ("has already been taken", Complaint::Taken),
        ("Extra inputs are not permitted", Complaint::Unwanted),
        ("is wrong", Complaint::Invalid),
    ] {
        assert_eq!(Complaint::read(text), complaint, "{text}");
    }
}

#[test]
fn a_code_must_say_more_than_the_status() {
    let code = |body| ApiError::from_json(404, &body).code;
    assert_eq!(code(json!({"code": 404, "errno": 111, "error": "Not Found"})).unwrap(), "111");
    assert_eq!(code(json!({"error": "invalid_grant"})).unwrap(), "invalid_grant");
    assert_eq!(code(json!({"errors": [{"extensions": {"code": "GONE"}}]})).unwrap(), "GONE");
    assert_eq!(
        code(json!({"type": "about:blank", "code": "404", "status": "error", "error": "no such note"})),
        None
    );
    assert_eq!(
        (code(json!({"error": "Oops"})), code(json!({"error": "NoSuchNote"})).is_some()),
        (None, true)
    );
    assert_eq!(ApiError::read(404, "missing").code, None);
}

#[test]
fn not_found_alone_says_nothing_to_change() {
    assert!(!ApiError::read(404, "404 page not found").says_what_to_change());
    assert!(ApiError::read(404, "No such note. List them with GET /notes.").says_what_to_change());
}

#[test]
fn an_error_inside_a_success_is_told_from_data() {
    for body in [json!({"ok": false}), json!({"error": {"code": 1}}), json!({"data": null, "errors": [{}]})] {
        assert!(hides_in_success(&body), "{body}");
    }
    for body in [json!({"error": null}), json!({"errors": []}), json!({"id": 1, "error": "the job failed"})] {
        assert!(!hides_in_success(&body), "{body}");
    }
}
