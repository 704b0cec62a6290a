//! Credit takes proof too.

use serde_json::{Value, json};

use crate::support::{Call, Trace};

fn api_with_open(paths: &[&str], more: Value) -> Trace {
    let mut declared = more;
    for path in paths.iter().chain(&["/orders"]) {
        declared[path] = json!({"get": {"responses": {"200": {"description": "It"}}}});
    }
    let mut trace = Trace::of_api(declared);
    for path in paths {
        let proof = trace.call(Call::new("anonymous", &format!("GET {path}")).json(200, json!({"data": []})));
        trace.way_in("keyless", proof, json!({"proof": proof}));
    }
    trace
}

#[test]
fn a_product_is_keyless_by_its_work_and_not_by_one_open_call() {
    let open = api_with_open(&["/notes", "/tags"], json!({})).grade();
    open.assert("IN-01 IN-12", "pass").assert("IN-06 LEAVE-02", "not_applicable");

    let mut with_login = api_with_open(&["/notes", "/tags"], json!({}));
    with_login.page("log_in", "/login", "<h1>Log in</h1>");
    let mut with_sign_up = api_with_open(&["/notes", "/tags"], json!({}));
    let spec = with_sign_up.spec();
    with_sign_up.way_in(
        "api_sign_up",
        spec,
        json!({"halt": {"by": "drive", "cause": "stuck", "reason": "No.", "remedy": "None."}}),
    );
    for trace in [
        with_login,
        with_sign_up,
        api_with_open(&["/server/info", "/health"], json!({})),
        api_with_open(&["/notes"], json!({})),
    ] {
        let graded = trace.grade();
        assert_eq!(graded.assert("IN-01 IN-12 ERR-06", "not_measured").level(), "at least 1");
    }
}

#[test]
fn a_call_about_the_server_is_no_core_work() {
    for (path, state) in [("/notes", "yes"), ("/server/info", "not_reached")] {
        let mut trace = api_with_open(&[], json!({}));
        trace.event(json!({"event": "capability", "name": "it", "source": "api", "writes": false}));
        trace.call(
            Call::new("read", &format!("GET {path}")).with("capability", "it").json(200, json!({"a": 1})),
        );
        assert_eq!(trace.grade().0["checkpoints"]["first_action"], state);
    }
}

#[test]
fn a_page_that_opened_confirms_no_address() {
    for (page, state) in [("<div id=app></div>", "not_reached"), ("<p>Your address is confirmed.</p>", "yes")]
    {
        let mut trace = api_with_open(&[], json!({}));
        let made = trace.call(Call::new("sign_up", "POST /signup").json(201, json!({"id": 1})));
        let opened = trace.call(Call::new("confirm", "GET /activate").html(200, page));
        let halt = json!({"by": "drive", "cause": "stuck", "reason": "Stuck.", "remedy": ""});
        trace.way_in("api_sign_up", made, json!({"signed_up": made, "confirmed": opened, "halt": halt}));
        assert_eq!(trace.grade().0["checkpoints"]["verify"], state);
    }
}

#[test]
fn a_declared_route_that_answered_404_earns_nothing() {
    let mut trace = api_with_open(&[], json!({"/account": {"delete": {}}}));
    trace.call(Call::new("anonymous", "GET /orders").json(401, json!({})));
    trace.grade().assert("LEAVE-02", "partly");
    trace.call(Call::new("delete_account", "DELETE /account").status(404));
    trace.grade().assert("LEAVE-02", "fail");
}

#[test]
fn one_call_or_refusals_of_a_credential_alone_measure_nothing() {
    let helpful =
        json!({"code": "no_key", "message": "Send a key in the `Authorization` header.", "request_id": "r1"});
    let mut trace = api_with_open(&["/notes"], json!({}));
    for _ in 0..3 {
        trace.call(Call::new("anonymous", "GET /orders").json(401, helpful.clone()));
    }
    trace.grade().assert("API-02 ERR-02 ERR-03 ERR-07", "not_measured");
    trace.call(Call::new("read", "GET /orders").json(422, helpful));
    trace.grade().assert("ERR-02 ERR-07", "pass");
}

#[test]
fn an_id_that_a_load_balancer_adds_is_no_request_id() {
    for (header, verdict) in [("x-amzn-trace-id", "fail"), ("x-request-id", "pass")] {
        let mut trace = api_with_open(&["/notes"], json!({}));
        for status in [400, 404] {
            trace.call(Call::new("read", "GET /orders").json(status, json!({})).header(header, "abc"));
        }
        trace.grade().assert("ERR-07", verdict);
    }
}

#[test]
fn answers_must_have_their_required_headers() {
    let counted = json!({"X-Total": {"required": true, "schema": {"type": "integer"}}, "X-Maybe": {}});
    for (total, verdict) in [(Some("3"), "pass"), (Some("many"), "partly"), (None, "partly")] {
        let paths =
            json!({"/items": {"get": {"responses": {"200": {"description": "It", "headers": counted}}}}});
        let mut trace = api_with_open(&["/notes"], paths);
        let read = Call::new("read", "GET /items").json(200, json!([]));
        trace.call(total.into_iter().fold(read, |read, total| read.header("x-total", total)));
        let graded = trace.grade();
        let summary = graded.assert("API-02", verdict).result("API-02")["summary"].to_string();
        assert!(summary.contains("2 of its 3 operations succeeded"), "{summary}");
    }
}

#[test]
fn the_first_five_links_of_llms_txt_must_all_answer() {
    for (statuses, verdict) in [(&[200][..], "pass"), (&[500], "not_measured"), (&[500, 500], "partly")] {
        let mut trace = Trace::of_site("");
        let index = "# Built\n\n> It builds.\n\n## Docs\n\n- [A](/a)\n- [B](/b)\n";
        trace.look("llms_txt", "well_known", Call::get("/llms.txt").text(200, "text/plain", index));
        trace.page("llms_link", "/a", "<p>A</p>");
        let (last, retried) = statuses.split_last().unwrap();
        for status in retried {
            trace.call(Call::get("/b").status(*status).with("then", "retried"));
        }
        trace.look("llms_link", "link", Call::get("/b").html(*last, "<p>B</p>"));
        trace.grade().assert("FIND-02", verdict);
    }
}

#[test]
fn paging_parameters_count_inside_an_object_too() {
    let members = json!({"page": {"type": "integer"}, "size": {"type": "integer", "maximum": 50}});
    let parameter =
        json!({"name": "pageable", "in": "query", "schema": {"type": "object", "properties": members}});
    let list = json!({"200": {"description": "All", "content": {"application/json": {"schema": {"type": "array"}}}}});
    let trace = Trace::of_api(json!({"/notes": {"get": {"parameters": [parameter], "responses": list}}}));
    trace.grade().assert("API-03 API-04", "pass");
}

#[test]
fn an_object_is_known_by_the_id_that_the_ledger_holds() {
    let stored = json!({"barcode": "b-1", "title": "One"});
    let with_others = json!({"notes": [{"barcode": "b-1", "title": "One", "size": 3}], "batch": {"at": 1}});
    for (status, answer, id) in [
        (201, stored.clone(), "API-05"),
        (201, with_others, "API-05"),
        (201, json!({"title": "One", "_links": {"self": {"href": "/notes/b-1"}}}), "API-05"),
        (202, json!({"id": "job-9"}), "PAY-01"),
    ] {
        let mut trace = Trace::of_api(json!({"/notes": {"post": {}}}));
        trace.event(json!({"event": "capability", "name": "note", "source": "api", "writes": true}));
        let on_it = |call: Call| call.with("object", 1).with("capability", "note");
        trace.call(on_it(Call::new("create", "POST /notes")).json(status, answer));
        trace.call(on_it(Call::new("read_back", "GET /notes/b-1")).json(200, stored.clone()));
        let note = json!({"event": "ledger", "entry": 1, "thing": "object", "label": "note", "state": "made", "ids": ["b-1"]});
        trace.event(note);
        assert_eq!(trace.grade().assert(id, "pass").0["checkpoints"]["first_action"], "yes");
    }
}

#[test]
fn an_object_may_stand_in_an_envelope_beside_its_id() {
    for (answer, verdict) in
        [(json!({"id": 4, "result": {"title": "One"}}), "pass"), (json!({"id": 4}), "fail")]
    {
        let mut trace = Trace::of_api(json!({"/notes": {"post": {}}}));
        let body = json!({"size": 16, "text": r#"{"title": "One"}"#});
        let request =
            json!({"method": "POST", "url": "http://127.0.0.1:9/notes", "headers": [], "body": body});
        trace.call(
            Call::new("create", "POST /notes").with("request", request).with("object", 1).json(201, answer),
        );
        trace.call(
            Call::new("read_back", "GET /notes/4")
                .with("object", 1)
                .json(200, json!({"id": 4, "title": "One"})),
        );
        trace.event(json!({"event": "ledger", "entry": 1, "thing": "object", "label": "note", "state": "made", "ids": ["4"]}));
        trace.grade().assert("API-05", verdict);
    }
}

#[test]
fn a_spoiled_session_alone_does_not_show_that_refusals_are_alike() {
    let mut trace = Trace::of_site("<p>An app.</p>");
    let control =
        trace.call(Call::new("read", "GET /boards").with("credential", "cookie-1").json(200, json!([])));
    let refusal = json!({"message": "Send an Authorization header."});
    trace.call(Call::provoked("GET /boards", "no_credential", &[], control).json(401, refusal.clone()));
    let request =
        json!({"method": "GET", "url": "http://127.0.0.1:9/boards", "headers": [["cookie", "s=1"]]});
    trace.call(
        Call::provoked("GET /boards", "invalid_credential", &[], control)
            .with("request", request)
            .json(401, refusal),
    );
    let graded = trace.grade();
    let summary = graded.assert("ERR-06", "not_measured").result("ERR-06")["summary"].to_string();
    assert!(summary.contains("only a browser's session"), "{summary}");
}

#[test]
fn a_call_is_a_long_job_only_if_its_answer_says_so() {
    for (status, verdict) in [(200, "not_measured"), (202, "fail")] {
        let mut trace = Trace::of_api(json!({"/jars": {"post": {"responses": {"200": {}, "202": {}}}}}));
        trace.call(Call::new("start_job", "POST /jars").json(status, json!({"colour": "red"})));
        trace.grade().assert("API-08", verdict);
    }
}

#[test]
fn a_limit_may_state_its_bound_in_words() {
    for (description, verdict) in
        [("At most 50 come back.", "pass"), ("The maximum number of jars. 0 is all.", "fail")]
    {
        let limit = json!({"name": "limit", "in": "query", "description": description});
        Trace::of_api(json!({"/jars": {"get": {"parameters": [limit]}}})).grade().assert("API-04", verdict);
    }
}
