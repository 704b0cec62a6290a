//! APIs with more than one kind of key, or with keys by another name.

use super::*;

fn deleting() -> Value {
    json!({"delete": {"parameters": [{"name": "id", "in": "path", "required": true}]}})
}

/// Makes each key with the id 1, and revokes the newest.
fn keeper(state: &mut State, asked: &Asked) -> Option<Response> {
    match asked.line.as_str() {
        "POST /me/tokens" | "PUT /me/tokens" | "POST /me/passes" => {
            Some(reply(201, json!({"id": 1, "name": asked.body["name"], "token": state.issue()})))
        }
        "DELETE /me/tokens/1" | "DELETE /me/passes/1" => {
            state.tokens.pop_last().map(|_| reply(200, json!({})))
        }
        _ => None,
    }
}

#[test]
fn the_number_of_one_kind_of_key_never_goes_to_the_call_that_revokes_another() {
    let mut paths = vec![("/me/tokens", taking(&["name"])), ("/keys/{id}", deleting())];
    let product = Product::start(spec(&paths), keeper);
    product.assert_entered_and_left(&product.drive(ALL));
    assert_eq!((product.count("POST /me/tokens") > 0, product.count("DELETE /keys/1")), (true, 0));

    paths.push(("/me/tokens/{id}", deleting()));
    let product = Product::start(spec(&paths), keeper);
    product.drive(ALL).assert_verdict("LEAVE-04", "pass");
    assert_eq!(product.count("DELETE /keys/1"), 0);
}

#[test]
fn a_key_by_another_name_is_revoked_at_its_own_collection() {
    let mut make = taking(&["name"]);
    make["post"]["summary"] = "Issue a secret".into();
    let mut spec = spec(&[("/me/passes", make), ("/me/passes/{id}", deleting())]);
    spec["paths"]["/me"] = json!({"get": {}});
    let product = Product::start(spec, keeper);
    product.drive(ALL).assert_verdict("LEAVE-04", "not_measured");
    product.drive(&format!("{ALL}\noperations: {{make_key: POST /me/passes}}"));
    assert_eq!([product.count("POST /me/passes"), product.count("DELETE /me/passes/1")], [1, 1]);
}

#[test]
fn a_put_that_says_it_makes_a_key_is_tried() {
    let mut make = taking(&["name"])["post"].take();
    make["summary"] = "Create a token".into();
    let product = Product::start(
        spec(&[("/me/tokens", json!({"put": make})), ("/me/tokens/{id}", deleting())]),
        keeper,
    );
    product.drive(ALL).assert_verdict("LEAVE-04", "pass");
}
