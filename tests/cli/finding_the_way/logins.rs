//! Logins that take the password, the name or the mail in a way of their own, and tokens that are hard to prove.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

fn guarded_by(scheme: &str) -> Value {
    json!({"security": [{scheme: []}]})
}

/// Answers a login that came as HTTP Basic.
fn basic_login(state: &mut State, asked: &Asked) -> Response {
    let sent = asked.header("authorization").strip_prefix("Basic ").and_then(|it| STANDARD.decode(it).ok());
    let sent = String::from_utf8(sent.unwrap_or_default()).unwrap();
    match sent.split_once(':') {
        Some(login) if state.logins.contains(&json!(login)) => reply(200, json!({"token": state.issue()})),
        _ => {
            ([("www-authenticate", "Basic realm=api")], reply(401, json!({"error": "Who?"}))).into_response()
        }
    }
}

#[test]
fn a_password_goes_as_http_basic_to_the_one_call_that_takes_it() {
    let mut spec = spec(&[("/tokens", json!({"post": guarded_by("password")}))]);
    spec["paths"].as_object_mut().unwrap().remove("/login");
    spec["paths"]["/me"] = json!({"get": guarded_by("token"), "delete": guarded_by("token")});
    spec["components"]["securitySchemes"] = json!({"password": {"type": "http", "scheme": "basic"}, "token": {"type": "http", "scheme": "bearer"}});
    let product = Product::start(spec, |state, asked| {
        (asked.line == "POST /tokens").then(|| basic_login(state, asked))
    });
    let run = product.drive(ALL);
    product.assert_entered_and_left(&run);
    let requests = product.server.requests();
    let mut sent = requests
        .iter()
        .filter_map(|it| it.headers.get("authorization")?.to_str().ok()?.strip_prefix("Basic "));
    assert!(!run.everything_written().contains(sent.next().unwrap()));
}

#[test]
fn the_token_address_of_a_password_flow_signs_in_though_no_path_lists_it() {
    let mut spec = spec(&[]);
    spec["paths"].as_object_mut().unwrap().remove("/login");
    let flows = json!({"password": {"tokenUrl": "v1/door", "scopes": {}}});
    spec["components"]["securitySchemes"] = json!({"login": {"type": "oauth2", "flows": flows}});
    let product = Product::start(spec, |state, asked| {
        let is_login = asked.line == "POST /v1/door" && asked.header("content-type").contains("urlencoded");
        (is_login && !state.logins.is_empty()).then(|| reply(200, json!({"access_token": state.issue()})))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_login_that_nothing_describes_gets_http_basic_when_it_asks() {
    let product = Product::start(spec(&[("/login", json!({"post": {}}))]), |state, asked| {
        (asked.line == "POST /login").then(|| basic_login(state, asked))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_field_called_username_may_take_the_address() {
    let more = [
        ("/signup", taking(&["username", "email", "password"])),
        ("/login", taking(&["username", "password"])),
    ];
    let product = Product::start(spec(&more), |state, asked| {
        let body = json!({"email": asked.body["username"], "password": asked.body["password"]});
        let by_address = Asked { line: asked.line.clone(), body, ..Asked::default() };
        (asked.line == "POST /login").then(|| state.answer(&by_address, ""))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_mailed_link_goes_to_the_call_that_takes_its_values_and_to_no_other() {
    const SEAL: &str = "Ab3dEf6hIj9kLm2nOp5";
    let more = [("/orders/drop", taking(&["member"])), ("/finish", taking(&["member", "seal"]))];
    let product = Product::start(spec(&more), |state, asked| match asked.line.as_str() {
        "POST /finish" if asked.body == json!({"member": "7", "seal": SEAL}) => {
            state.done.push("confirmed");
            Some(reply(200, json!({})))
        }
        "POST /login" if state.done.is_empty() => Some(reply(401, json!({"error": "Wrong login."}))),
        _ => mailbox(
            asked,
            &format!("Confirm your address: http://{}/app?member=7&seal={SEAL}", asked.header("host")),
        ),
    });
    drive_with_mail(&product).assert_in_by("api_sign_up");
    assert_eq!(product.count("POST /orders/drop"), 0);
}

#[test]
fn a_token_goes_in_a_header_before_it_goes_in_a_cookie() {
    let mut spec = spec(&[]);
    spec["components"]["securitySchemes"] = json!({"a": {"type": "apiKey", "in": "cookie", "name": "jwt"}, "b": {"type": "http", "scheme": "bearer"}});
    let product = Product::start(spec, |state, asked| {
        let token = asked.header("cookie").strip_prefix("jwt=")?;
        Some(if asked.line == "GET /me" {
            state.answer(asked, token)
        } else {
            reply(403, json!({"error": "Forged."}))
        })
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_token_is_proved_on_its_own_record_and_a_stack_trace_demands_nothing() {
    let mut spec =
        spec(&[("/users", json!({"get": {}})), ("/users/{row_id}", json!({"get": {}, "delete": {}}))]);
    spec["paths"].as_object_mut().unwrap().remove("/me");
    let product = Product::start(spec, |state, asked| {
        let is_in = state.tokens.contains_key(bearer(asked));
        let record =
            json!({"id": 7, "email": state.logins.first().map_or(&asked.body["email"], |login| &login[0])});
        Some(match asked.line.as_str() {
            "POST /signup" => (state.answer(asked, ""), reply(201, record)).1,
            line if line.contains(" /users") && !is_in => reply(401, json!({"error": "Who?"})),
            "GET /users" => reply(403, json!({"error": "Forbidden", "stack": "at passport verify failed"})),
            "GET /users/7" => reply(200, record),
            "DELETE /users/7" => {
                (state.logins, state.tokens) = Default::default();
                reply(200, json!({}))
            }
            _ => return None,
        })
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_sign_up_whose_schema_hides_the_password_leads_to_a_session_whose_id_is_its_token() {
    const ID: &str = "Hc5Jp2Wq8Ys6Ke1BvZr9LxV8bN3sWdQm4Tt7kAb3dEf6hIj9";
    let mut spec = spec(&[("/users", taking(&["email"]))]);
    spec["paths"].as_object_mut().unwrap().remove("/signup");
    let product = Product::start(spec, |state, asked| match asked.line.as_str() {
        "POST /users" if asked.body["password"].is_null() => {
            Some(reply(422, json!({"errors": {"password": ["can't be blank"]}})))
        }
        "POST /users" => {
            state.logins.push(json!([asked.body["email"], asked.body["password"]]));
            Some(reply(200, json!({"id": 7})))
        }
        "POST /login" if !state.logins.is_empty() => {
            state.tokens.insert(ID.into(), 0);
            Some(reply(200, json!({"id": ID, "ttl": 600})))
        }
        _ => None,
    });
    let run = product.drive(ALL);
    product.assert_entered_and_left(&run);
    assert!(!run.everything_written().contains(ID));
}

#[test]
fn a_sign_out_is_told_to_revoke_and_a_call_that_gives_no_secret_makes_no_key() {
    let schema = json!({"properties": {"revoke_token": {"type": "boolean"}}});
    let sign_out = json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}});
    let product =
        Product::start(spec(&[("/logout", sign_out), ("/me/token", json!({"post": {}}))]), |state, asked| {
            if asked.line == "POST /logout" && asked.body["revoke_token"] == true {
                state.tokens.remove(bearer(asked));
            }
            ["POST /logout", "POST /me/token"]
                .contains(&&*asked.line)
                .then(|| reply(200, json!({"valid": true})))
        });
    let run = product.drive(ALL);
    run.assert_verdict("LEAVE-04", "pass");
    run.assert_verdict("IN-06", "not_measured");
}

#[test]
fn a_delete_signs_out_only_at_the_address_that_signed_in() {
    let delete = json!({"summary": "Revoke the current one"});
    let mut spec = spec(&[("/chats/sessions", json!({"delete": delete}))]);
    spec["paths"]["/login"]["delete"] = delete;
    let product = Product::start(spec, |state, asked| {
        (asked.line == "DELETE /login").then(|| (state.tokens.remove(bearer(asked)), reply(200, json!({}))).1)
    });
    product.drive(ALL).assert_verdict("LEAVE-04", "pass");
    assert_eq!(product.count("DELETE /chats/sessions"), 0);
}

#[test]
fn no_second_key_is_made_where_nothing_tells_one_from_another() {
    let product = Product::start(spec(&[("/me/api-key", json!({"post": {}}))]), |state, asked| {
        (asked.line == "POST /me/api-key").then(|| reply(200, json!({"api_key": state.issue()})))
    });
    let flags = ["--allow", "signup,write,delete", "--only", "IN-01,IN-06,ERR-06"];
    Roadtest::drive(&product.server.origin, &flags).run().assert_in_by("api_sign_up");
    assert_eq!(product.count("POST /me/api-key"), 1);
}

#[test]
fn a_login_whose_fields_are_all_optional_gets_its_name_and_its_grant() {
    let schema = json!({"properties": {"login_id": {}, "password": {}, "resume": {}}});
    let grant = json!({"name": "grant_type", "in": "query", "required": true, "schema": {"enum": ["pkce", "password"]}});
    let login = json!({"post": {"parameters": [grant], "requestBody": {"content": {"application/json": {"schema": schema}}}}});
    let product = Product::start(spec(&[("/login", login)]), |state, asked| {
        let is_known = state.logins.contains(&json!([asked.body["login_id"], asked.body["password"]]));
        (asked.line == "POST /login" && is_known)
            .then(|| ([("token", state.issue())], Json(json!({}))).into_response())
    });
    product.assert_entered_and_left(&product.drive(ALL));
    assert_eq!(product.count("POST /login?grant_type=pkce"), 0);
}

#[test]
fn a_token_may_come_as_a_bare_string_of_any_media_type() {
    let product = Product::start(spec(&[]), |state, asked| {
        (asked.line == "POST /login" && !state.logins.is_empty()).then(|| Html(state.issue()).into_response())
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn headers_that_go_together_are_filled_from_the_login_and_only_secrets_are_scrubbed() {
    const DEVICE: &str = "Zk3Jd82hGq0PzXw71LmN";
    let mut spec = spec(&[]);
    let header = |name| json!({"name": name, "in": "header", "required": true, "schema": {"type": "string"}});
    spec["paths"]["/me"]["parameters"] = ["access-token", "device-key", "uid"].map(header).into();
    let product = Product::start(spec, |state, asked| {
        let email = state.logins.first()?[0].as_str()?.to_owned();
        if asked.line == "POST /login" {
            let headers = [("access-token", state.issue()), ("device-key", DEVICE.into()), ("uid", email)];
            return Some((headers, Json(json!({}))).into_response());
        }
        let is_whole = asked.header("uid") == email && asked.header("device-key") == DEVICE;
        Some(state.answer(asked, if is_whole { asked.header("access-token") } else { "" }))
    });
    let run = product.drive(ALL);
    product.assert_entered_and_left(&run);
    assert!(
        run.report["ledger"].to_string().contains("@example.com")
            && !run.everything_written().contains(DEVICE)
    );
}

/// A mailbox that holds one mail, with `text`.
fn mailbox(asked: &Asked, text: &str) -> Option<Response> {
    match asked.line.as_str() {
        "GET /api/v1/search" => Some(reply(200, json!({"messages": [{"ID": "1"}]}))),
        "GET /api/v1/message/1/raw" => Some(format!("Subject: Welcome\r\n\r\n{text}\r\n").into_response()),
        _ => None,
    }
}

fn drive_with_mail(product: &Product) -> Run {
    let origin = &product.server.origin;
    Roadtest::drive(origin, &["--allow", "signup", "--only", "IN-01", "--mailpit", origin]).run()
}

#[test]
fn a_password_may_be_set_only_with_the_mailed_token() {
    let more = [("/signup", taking(&["email"])), ("/welcome", taking(&["token", "password"]))];
    let product = Product::start(spec(&more), |state, asked| {
        if asked.line == "POST /welcome" && asked.body["token"] == TOKEN {
            state.logins[0][1] = asked.body["password"].clone();
            return Some(reply(200, json!({})));
        }
        mailbox(asked, &format!("Confirm your address: http://{}/app?token={TOKEN}", asked.header("host")))
    });
    drive_with_mail(&product).assert_in_by("api_sign_up");
}

#[test]
fn a_key_may_come_in_the_mail_and_is_not_written() {
    let product = Product::start(spec(&[("/signup", taking(&["email"]))]), |state, asked| {
        state.tokens.insert(format!("{TOKEN}7Kp"), 0);
        mailbox(asked, &format!("Keep your key safe: {TOKEN}7Kp"))
    });
    let run = drive_with_mail(&product);
    run.assert_in_by("api_sign_up");
    assert!(!run.everything_written().contains(TOKEN));
}

#[test]
fn a_clients_secret_is_traded_at_the_call_that_takes_it_and_at_no_other() {
    const SECRET: &str = "cs_Zk3Jd82hGq0PzXw71LmN";
    let fields = taking(&["client_id", "client_secret"]);
    let more = [("/signup", taking(&["email"])), ("/auth/rotate", fields.clone()), ("/auth/grant", fields)];
    let product = Product::start(spec(&more), |state, asked| match asked.line.as_str() {
        "POST /signup" => Some(reply(201, json!({"client_id": "client-0042", "client_secret": SECRET}))),
        "POST /auth/grant" if asked.body["client_secret"] == SECRET => {
            Some(reply(200, json!({"access_token": state.issue()})))
        }
        _ => None,
    });
    let run = product.drive(ALL);
    run.assert_in_by("api_sign_up");
    assert!(product.count("POST /auth/rotate") == 0 && !run.everything_written().contains(SECRET));
}

#[test]
fn a_form_that_only_promises_a_mail_has_not_made_an_account() {
    let product = Product::start(json!({"openapi": "3.1.0", "paths": {"/me": {"get": {}}}}), |_, asked| {
        let form =
            "<form method=post action=/link><input type=email name=email><button>Continue</button></form>";
        match asked.line.as_str() {
            "GET /signup" => Some(Html(form).into_response()),
            "POST /link" => Some(Html("If we know you, we have sent you a link.").into_response()),
            _ => None,
        }
    });
    let run = product.drive(&format!("{ALL}\ninbox: {{wait_seconds: 1}}"));
    assert_eq!(product.count("POST /link"), 1);
    assert_eq!(accounts(&run), ["intended"]);
    run.assert_verdict("IN-01", "not_measured");
}

#[test]
fn a_password_may_go_in_one_of_several_optional_envelopes() {
    let envelope = |fields: Value| json!({"type": "object", "properties": fields});
    let ways = json!({"bySso": envelope(json!({"code": {}})), "local": envelope(json!({"email": {}, "password": {}}))});
    let login =
        json!({"post": {"requestBody": {"content": {"application/json": {"schema": envelope(ways)}}}}});
    let product = Product::start(spec(&[("/login", login)]), |state, asked| {
        let inner = Asked { line: asked.line.clone(), body: asked.body["local"].clone(), ..Asked::default() };
        (asked.line == "POST /login").then(|| state.answer(&inner, ""))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_sign_up_and_a_login_each_get_a_flow_that_another_call_starts() {
    let mut login = taking(&["email", "password"]);
    login["post"]["parameters"] =
        json!([{"in": "query", "name": "flow", "required": true, "schema": {"type": "string"}}]);
    let mut spec = spec(&[
        ("/login", login),
        ("/login/native", json!({"get": {}})),
        ("/signup/begin", json!({"post": {}})),
        ("/signup/finish", taking(&["signup_id", "email", "password"])),
    ]);
    spec["paths"].as_object_mut().unwrap().remove("/signup");
    let product = Product::start(spec, |state, asked| match asked.line.as_str() {
        "GET /login/native" => {
            state.done.push("began a login");
            Some(reply(200, json!({"id": "login-flow-1"})))
        }
        "POST /login" if asked.query != "flow=login-flow-1" || state.done.pop().is_none() => {
            Some(reply(410, json!({"error": "That flow is over."})))
        }
        "POST /signup/begin" => Some(reply(200, json!({"id": 3, "signup_id": "signup-flow-1"}))),
        "POST /signup/finish" if asked.body["signup_id"] == "signup-flow-1" => {
            state.logins.push(json!([asked.body["email"], asked.body["password"]]));
            Some(reply(201, json!({"email": asked.body["email"]})))
        }
        _ => None,
    });
    let run = product.drive(ALL);
    product.assert_entered_and_left(&run);
    assert_eq!([product.count("POST /signup/begin"), product.count("POST /signup/finish")], [1, 1]);
    run.assert_verdict("LEAVE-02", "pass");
}

#[test]
fn an_account_is_made_at_the_address_of_its_name() {
    let put = json!({"put": taking(&["password"])["post"]});
    let mut spec = spec(&[("/users/{name}", put), ("/login", taking(&["username", "password"]))]);
    spec["paths"].as_object_mut().unwrap().remove("/signup");
    let product = Product::start(spec, |state, asked| {
        if let Some(name) = asked.line.strip_prefix("PUT /users/") {
            state.logins.push(json!([name, asked.body["password"]]));
            return Some(reply(201, json!({"name": name})));
        }
        let is_known = state.logins.contains(&json!([asked.body["username"], asked.body["password"]]));
        (asked.line == "POST /login" && is_known).then(|| reply(200, json!({"token": state.issue()})))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}
