//! Which page is the quickstart, and what it shows.

use super::docs;

const KEY_STEP: &str = "<p>Create an API key in the dashboard.</p>";
const CALL: &str = "<pre>curl https://api.acme.example/v1/shelves</pre>";
const ANSWER: &str = "<pre>{\"shelves\": []}</pre>";

#[test]
fn neither_a_prompt_nor_a_guide_to_an_mcp_client_stands_in_for_the_quickstart() {
    let step = "<p>Copy your API key from the dashboard.</p>";
    let answer = "<p>You should see your shelves.</p>";
    let prompt = format!(
        "<h1>Quickstart</h1>{step}<pre>Help me start. Always use `client.list()` first.</pre>{answer}"
    );
    let guide = format!(r#"<h1>Connect an editor</h1>{step}<pre>{{"mcpServers": {{}}}}</pre>{answer}"#);
    let run = docs(&[("quickstart", &prompt), ("editor", &guide)]).drive(&["--only", "DOCS-01"]);
    run.assert_verdict("DOCS-01", "partly");
    assert!(run.result("DOCS-01")["summary"].as_str().unwrap().contains("lacks a complete request"));
}

#[test]
fn a_client_of_any_name_makes_a_call_and_a_comment_shows_its_answer() {
    let page = "<h1>Quickstart</h1><p>Copy your API key from the dashboard.</p>\
        <pre>desk = Acme(api_key='K')</pre><pre>loan = desk.lend('Emma')\nprint(loan.days)  # 14</pre>";
    docs(&[("quickstart", page)]).drive(&["--only", "DOCS-01"]).assert_verdict("DOCS-01", "pass");
}

#[test]
fn a_section_that_is_titled_with_a_step_is_that_step_and_is_quoted_with_its_words() {
    let start = "<h1>Quickstart</h1><h2>Get your API key</h2><p>Choose a desk in the shop, and it is yours.</p>\
        <pre>curl https://acme.sh/v1/shelves</pre><p>The response lists your shelves by name.</p>";
    let run = docs(&[("quickstart", start)]).drive(&["--only", "DOCS-01"]);
    run.assert_verdict("DOCS-01", "pass");
    assert!(run.result("DOCS-01")["clauses"][0]["detail"].as_str().unwrap().contains("Choose a desk"));
}

#[test]
fn a_section_without_a_request_is_a_quickstart_where_there_is_no_other() {
    let start = "<h1>Shelves</h1><h2>Quick start</h2><p>Copy your API key from the dashboard.</p>";
    docs(&[("shelves", start)]).drive(&["--only", "DOCS-01"]).assert_verdict("DOCS-01", "partly");
}

#[test]
fn neither_an_old_page_nor_an_introduction_stands_in_for_a_quickstart_that_makes_a_call() {
    let own = format!("<h1>Quickstart</h1>{KEY_STEP}{CALL}");
    for (path, title) in [("legacy/quickstart", "Quickstart"), ("api/introduction", "Introduction")] {
        let other = format!("<h1>{title}</h1>{KEY_STEP}{CALL}{ANSWER}");
        docs(&[("quickstart", &own), (path, &other)])
            .drive(&["--only", "DOCS-01"])
            .assert_verdict("DOCS-01", "partly");
        docs(&[(path, &other)]).drive(&["--only", "DOCS-01"]).assert_verdict("DOCS-01", "pass");
    }
}

#[test]
fn no_quickstart_falls_short_while_another_may_have_it_all() {
    let short = format!("<h1>Quickstart</h1>{KEY_STEP}{CALL}");
    let vague =
        format!("<h1>Get started</h1><p>Your API key comes from us.</p>{CALL}<p>A shelf appears.</p>");
    let run = docs(&[("quickstart", &short), ("start", &vague)]).drive(&["--only", "DOCS-01"]);
    run.assert_verdict("DOCS-01", "not_measured");
}

#[test]
fn a_request_alone_does_not_make_an_overview_a_quickstart() {
    let graded =
        |title: &str| docs(&[("api", &format!("<h1>{title}</h1>{CALL}"))]).drive(&["--only", "DOCS-01"]);
    graded("Overview").assert_verdict("DOCS-01", "not_measured");
    graded("Quickstart").assert_verdict("DOCS-01", "partly");
}

fn quickstart(body: &str) -> crate::support::Run {
    docs(&[("quickstart", &format!("<h1>Quickstart</h1>{body}"))]).drive(&["--only", "DOCS-01"])
}

#[test]
fn a_step_that_gets_a_key_must_say_where_though_the_step_before_may_do_that() {
    let bare = format!("<p>Copy your API key.</p>{CALL}{ANSWER}");
    quickstart(&bare).assert_verdict("DOCS-01", "not_measured");
    let placed = quickstart(&format!("<p>Go to the front desk.</p>{bare}"));
    placed.assert_verdict("DOCS-01", "pass");
    let quote = placed.result("DOCS-01")["clauses"][0]["detail"].as_str().unwrap();
    assert!(quote.contains("Go to the front desk. … Copy your API key."), "{quote}");
}

#[test]
fn where_the_api_has_a_host_of_its_own_no_other_call_is_taken_for_the_first() {
    let graded = |code: &str| {
        let start = format!("<h1>Quickstart</h1>{KEY_STEP}<pre>{code}</pre>{ANSWER}");
        let site = docs(&[("quickstart", &start), ("shelves", CALL)]).text("/llms.txt", "# Acme\n");
        site.drive(&["--only", "DOCS-01"])
    };
    graded("curl https://api.acme.example/v1/loans").assert_verdict("DOCS-01", "pass");
    for code in
        ["curl https://books.example/v1/a", "editor mcp add acme", "curl https://api.acme.example/..."]
    {
        graded(code).assert_verdict("DOCS-01", "not_measured");
    }
}

#[test]
fn the_verdict_is_left_to_a_person_where_it_hangs_on_which_page_is_the_quickstart() {
    let tour = "<h1>Quickstart</h1><p>Look around the library.</p>";
    let graded = |other: &str| docs(&[("quickstart", tour), ("a/b/c", other)]).drive(&["--only", "DOCS-01"]);
    graded("<h1>Loans</h1>").assert_verdict("DOCS-01", "fail");
    graded("<h1>Loans</h1><h2>Quick start</h2><pre>lend Emma</pre>")
        .assert_verdict("DOCS-01", "not_measured");
    let whole = graded(&format!("<h1>API</h1><h2>Quick start</h2>{KEY_STEP}{CALL}{ANSWER}"));
    whole.assert_verdict("DOCS-01", "not_measured");
    assert!(whole.result("DOCS-01")["summary"].as_str().unwrap().contains("/docs/a/b/c leads to"));
}
