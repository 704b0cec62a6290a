//! Evidence from the docs: on the subject, about the reader's own account, and from wherever in the docs it stands.

use crate::support::{Roadtest, Run, Site};

const KEYS: &str = "<h1>Authentication</h1><p>Get a key with POST /v1/keys. An API key has scopes. You can revoke an \
    API key in the settings.</p>";

/// Docs whose first page links to each of `pages`.
fn docs(pages: &[(&str, &str)]) -> Site {
    let links: String = pages.iter().map(|(path, _)| format!("<a href=/docs/{path}>More</a>")).collect();
    let site = Site::with_home("<a href=/docs/>Docs</a> <a href=/login>Log in</a>")
        .page("/login", "<form><input type=password></form>")
        .page(
            "/docs/",
            &format!("<h1>Acme</h1><p>These are the docs for all that you can do with it.</p>{links}"),
        );
    pages.iter().fold(site, |site, (path, body)| site.page(&format!("/docs/{path}"), body))
}

fn sampled(site: Site, pages: usize, only: &str) -> Run {
    let server = site.serve();
    let file = format!("target: {}\nlimits: {{doc_pages: {pages}}}\n", server.origin);
    Roadtest::drive_file(&file, &["--only", only]).run()
}

#[test]
fn the_lifetime_of_something_else_is_no_evidence_and_a_doubtful_one_is_shown() {
    let with = |page| docs(&[("auth", KEYS), ("shelves", page)]).drive(&["--only", "DOCS-02"]);
    with("<p>API keys expire after a year.</p>").assert_verdict("DOCS-02", "pass");
    with("<p>Cabinet keys expire after a year.</p>").assert_verdict("DOCS-02", "partly");
    let doubtful = with("<p>The token expires after a year.</p>");
    doubtful.assert_verdict("DOCS-02", "not_measured");
    assert!(
        doubtful.result("DOCS-02")["summary"].as_str().unwrap().contains("The token expires after a year.")
    );
}

#[test]
fn a_page_beyond_the_sample_is_read_from_llms_full_txt_which_excuses_only_what_it_holds() {
    let site = || docs(&[("a", "<h1>A</h1>"), ("b", "<h1>B</h1>")]);
    let a = "# A\nSource: {origin}/docs/a\n\nYou can export all your data.\n";
    let b = "# B\nSource: {origin}/docs/b\n\nA shelf holds books.\n";
    sampled(site().text("/llms-full.txt", &format!("{a}{b}")), 1, "LEAVE-03")
        .assert_verdict("LEAVE-03", "partly");
    sampled(site().text("/llms-full.txt", a), 1, "LEAVE-03").assert_verdict("LEAVE-03", "not_measured");
}

#[test]
fn a_page_is_fetched_for_what_llms_txt_says_of_it() {
    let paths: Vec<String> = (0..30).map(|number| format!("p{number}")).collect();
    let mut pages: Vec<_> = paths.iter().map(|path| (path.as_str(), "<p>A shelf holds books.</p>")).collect();
    pages.push(("z/faq", "<p>You can export all your data. You can close your account in the settings.</p>"));
    let index = "# Acme\n## Docs\n- [Questions](/docs/z/faq): How to export your data\n";
    let site = docs(&pages).text("/llms.txt", index);
    sampled(site, 3, "LEAVE-03").assert_verdict("LEAVE-03", "pass");
}

#[test]
fn errors_count_on_a_page_each_and_not_when_they_are_the_readers_own() {
    let page = |code: &str| {
        format!("<h1>{code}</h1><p>The shelf is not as asked.</p><h2>How to fix it</h2><p>Look again.</p>")
    };
    let each = docs(&[("errors/shelf_full", &page("shelf_full")), ("errors/no_shelf", &page("no_shelf"))]);
    each.drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "pass");
    let own = "<h1>Hooks</h1><h2>Errors</h2><p>500 Your endpoint crashed. Fix it.</p><p>401 Your server refused us. Check it.</p>";
    docs(&[("hooks", own)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "fail");
}

#[test]
fn the_errors_of_one_command_are_no_reference_and_a_list_without_codes_is_left_to_a_person() {
    let one = "<h1>acme move</h1><h2>Errors</h2><p>shelf_full It holds no more.</p><p>no_shelf It is not there.</p>";
    docs(&[("move", one)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "fail");
    let worded = "<h1>Common errors</h1><h2>The shelf is full</h2><p>Solution: move a book.</p>\
        <h2>The book is lent</h2><p>Solution: wait for it.</p>";
    docs(&[("errors", worded)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn a_reference_page_on_plans_is_not_the_pricing_page() {
    let site = docs(&[("plans", "<h1>Plans</h1><pre>GET /v1/plans</pre>")]);
    let site = site.page("/pricing", "<h1>Pricing</h1><p>The Team plan is $9 per month.</p>");
    site.drive(&["--only", "FIND-06"]).assert_verdict("FIND-06", "pass");
}

#[test]
fn each_spec_of_a_product_is_graded_with_all_of_its_files() {
    use serde_json::json;
    let spec = |paths| json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"}, "paths": paths});
    let item = |id: usize| {
        let responses = json!({"204": {"description": "Done"}, "404": {"description": "None"}});
        json!({"get": {"operationId": format!("get{id}"), "summary": "Get", "responses": responses}})
    };
    let links = "<a href=/a/openapi.json>OpenAPI</a> <a href=/b/openapi.json>OpenAPI</a>";
    let references = (0..600).map(|id| (format!("/shelf{id}"), json!({"$ref": format!("{id}.json")})));
    let mut paths: serde_json::Map<_, _> = references.collect();
    paths.extend([("/one".to_owned(), item(1000)), ("/two".to_owned(), item(1001))]);
    let site =
        (0..600).fold(Site::with_home(links), |site, id| site.json(&format!("/a/{id}.json"), item(id)));
    let run = site
        .json("/a/openapi.json", spec(paths.into()))
        .json("/b/openapi.json", spec(json!({"/loans": {"get": {}}})))
        .drive(&["--only", "API-01"]);
    run.assert_verdict("API-01", "partly");
    let summary = run.result("API-01")["summary"].as_str().unwrap();
    assert!(summary.contains("602 of 602") && summary.contains("/b/openapi.json"), "{summary}");
}

#[test]
fn help_with_failures_is_no_error_reference_until_a_person_says_so() {
    let page = |title| {
        format!(
            "<h1>{title}</h1><p>401: The key is wrong. Check it.</p><p>403: The shelf is locked. Try later.</p>"
        )
    };
    let graded = |path, title| docs(&[(path, &page(title))]).drive(&["--only", "DOCS-03"]);
    graded("errors", "Errors").assert_verdict("DOCS-03", "pass");
    graded("troubleshooting", "Troubleshooting").assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn prices_in_the_docs_show_that_the_product_charges() {
    let applies = |path, page| {
        docs(&[(path, page)]).drive(&["--only", "PAY-05"]).result("PAY-05")["verdict"] != "not_applicable"
    };
    assert!(applies("shelves/pricing", "<h1>Pricing</h1><p>A shelf is $2 an hour.</p>"));
    assert!(applies("wallet", "<h1>Billing</h1><p>Your wallet shows what is left.</p>"));
    assert!(applies("keys", "<h1>Keys</h1><p>A key may have a spending limit.</p>"));
    assert!(!applies("shelves", "<h1>Shelves</h1><p>A shelf holds books.</p>"));
}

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
fn the_one_page_that_explains_many_statuses_is_the_error_reference() {
    let rows =
        [400, 401, 403, 404, 409, 429].map(|status| format!("<tr><td>{status}<td>The call was refused here"));
    let page = |title: &str| format!("<h1>{title}</h1><table>{}</table>", rows.concat());
    let graded = |pages: &[(&str, &str)]| docs(pages).drive(&["--only", "DOCS-03"]);
    graded(&[("answers", &page("Answers"))]).assert_verdict("DOCS-03", "partly");
    graded(&[("lend", &page("Lend a book")), ("renew", &page("Renew a loan"))])
        .assert_verdict("DOCS-03", "fail");
}

#[test]
fn the_page_called_errors_is_the_reference_and_one_features_list_is_left_to_a_person() {
    let rows = |cell: &str| [400, 401, 404, 429].map(|status| format!("<tr><td>{status}<td>{cell}")).concat();
    let plain = format!("<h1>Errors</h1><table>{}</table>", rows("The call was refused here"));
    let fax =
        format!("<h1>Fax</h1><h2>Errors</h2><table>{}</table>", rows("The line is busy. Try it again."));
    let graded = |pages: &[(&str, &str)]| docs(pages).drive(&["--only", "DOCS-03"]);
    graded(&[("errors", &plain), ("fax", &fax)]).assert_verdict("DOCS-03", "partly");
    graded(&[("fax", &fax)]).assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn a_link_that_both_the_sitemap_and_llms_full_txt_lack_hides_nothing() {
    let full = "# A\nSource: {origin}/docs/a\n\nA book has pages.\n# B\nSource: {origin}/docs/b\n\nA shelf holds books.\n";
    let graded = |listed: &[&str]| {
        let urls: String =
            listed.iter().map(|name| format!("<url><loc>{{origin}}/docs/{name}</loc></url>")).collect();
        let site = docs(&[("a", "<h1>A</h1>"), ("b", "<h1>B</h1>"), ("old", "<h1>B</h1>")]);
        let site =
            site.text("/llms-full.txt", full).text("/sitemap.xml", &format!("<urlset>{urls}</urlset>"));
        sampled(site, 1, "LEAVE-03")
    };
    graded(&["a", "b"]).assert_verdict("LEAVE-03", "fail");
    graded(&["a", "b", "old"]).assert_verdict("LEAVE-03", "not_measured");
}

#[test]
fn without_a_spec_the_billing_calls_that_the_docs_show_count() {
    let calls = "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/usage</pre>\
        <pre>POST /v1/billing/subscription</pre><pre>DELETE /v1/billing/subscription</pre>";
    let run = docs(&[("billing", calls)])
        .json("/v1/usage", serde_json::json!({"loans": 3}))
        .drive(&["--only", "PAY-03,PAY-04,PAY-05,LEAVE-01"]);
    ["PAY-03", "PAY-05", "LEAVE-01"].iter().for_each(|id| run.assert_verdict(id, "partly"));
    run.assert_verdict("PAY-04", "not_measured");
    let unclear = "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/purse/balance</pre>";
    docs(&[("billing", unclear)])
        .json("/v1/purse/balance", serde_json::json!({"left": 3}))
        .drive(&["--only", "PAY-05"])
        .assert_verdict("PAY-05", "not_measured");
}

#[test]
fn the_first_page_of_a_folder_on_mcp_is_a_guide_for_agents() {
    let page = "<h1>Get started</h1><h2>Use an API key</h2><p>Put it in the header.</p>";
    docs(&[("mcp/get-started", page)]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "partly");
}

#[test]
fn a_client_of_any_name_makes_a_call_and_a_comment_shows_its_answer() {
    let page = "<h1>Quickstart</h1><p>Copy your API key from the dashboard.</p>\
        <pre>desk = Acme(api_key='K')</pre><pre>loan = desk.lend('Emma')\nprint(loan.days)  # 14</pre>";
    docs(&[("quickstart", page)]).drive(&["--only", "DOCS-01"]).assert_verdict("DOCS-01", "pass");
}

#[test]
fn a_page_on_the_agents_that_the_product_builds_is_no_guide_for_agents() {
    let page = "<h1>Agents</h1><h2>Endpoints</h2><p>Make one.</p>";
    let others: Vec<_> = ["Voice", "Chat", "Sales", "Help", "Desk"]
        .map(|kind| (kind, format!("<h1>{kind} agent</h1>")))
        .into();
    let mut pages: Vec<_> = others.iter().map(|(path, body)| (*path, body.as_str())).collect();
    pages.push(("agents", page));
    docs(&pages).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "fail");
    docs(&pages[5..]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "partly");
}

#[test]
fn a_page_on_connecting_to_the_mcp_servers_of_others_is_no_guide_for_agents() {
    let page = "<h1>MCP</h1><h2>External MCP servers</h2><h2>Authentication</h2><h2>Limits</h2>";
    docs(&[("mcp", page)]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "fail");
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
fn a_free_tier_keeps_a_product_from_being_called_free_of_charge() {
    let with = |page| docs(&[("limits", page)]).drive(&["--only", "PAY-05"]);
    with("<h1>Limits</h1><p>A shelf holds 50 books.</p>").assert_verdict("PAY-05", "not_applicable");
    with("<h1>Limits</h1><p>The free tier holds 50 books.</p>").assert_verdict("PAY-05", "not_measured");
}

#[test]
fn a_route_that_may_be_about_the_callers_own_plan_keeps_it_from_being_called_absent() {
    let with = |more: &str| {
        let paths = format!(
            r#""/v1/site/usage": {{"get": {{}}}}, "/v1/subscriptions/{{id}}": {{"delete": {{"summary": "End a paid plan"}}}}{more}"#
        );
        docs(&[("pricing", "<h1>Pricing</h1><p>The Pro plan is $9 a month.</p>")])
            .text("/openapi.json", &format!(r#"{{"openapi": "3.1.0", "paths": {{{paths}}}}}"#))
            .text("/v1/site/usage", "{}")
            .drive(&["--only", "PAY-05,LEAVE-01"])
    };
    for (more, verdict) in [("", "not_measured"), (r#", "/v1/customers": {"get": {}}"#, "fail")] {
        let run = with(more);
        run.assert_verdict("PAY-05", verdict);
        run.assert_verdict("LEAVE-01", verdict);
    }
}

#[test]
fn a_section_without_a_request_is_a_quickstart_where_there_is_no_other() {
    let start = "<h1>Shelves</h1><h2>Quick start</h2><p>Copy your API key from the dashboard.</p>";
    docs(&[("shelves", start)]).drive(&["--only", "DOCS-01"]).assert_verdict("DOCS-01", "partly");
}

#[test]
fn a_changelog_is_no_guide_for_agents() {
    let changes = "<h1>Changelog</h1><h2>Shelves are on the MCP server</h2><p>You can list them there.</p>";
    docs(&[("changelog", changes)]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "fail");
}

#[test]
fn a_command_line_is_known_from_a_page_beyond_the_sample() {
    let graded = |title: &str| {
        let full = format!(
            "# A\nSource: {{origin}}/docs/a\n\nA desk.\n# {title}\nSource: {{origin}}/docs/b\n\nIt lists the shelves.\n"
        );
        sampled(docs(&[("a", "<h1>A</h1>"), ("b", "<h1>B</h1>")]).text("/llms-full.txt", &full), 1, "CLI-01")
    };
    graded("The command line").assert_verdict("CLI-01", "not_measured");
    graded("The list").assert_verdict("CLI-01", "not_applicable");
}

#[test]
fn a_package_is_the_products_by_the_name_in_its_title_where_the_address_has_none() {
    let graded = |package: &str| {
        let page = format!("<h1>Start</h1><pre>npm install {package}</pre>");
        let home = "<title>Shelfwise</title><a href=/docs/>Docs</a>";
        docs(&[("start", &page)]).page("/", home).drive(&["--only", "CLI-03"])
    };
    graded("@shelfwise/node").assert_verdict("CLI-03", "not_measured");
    graded("left-pad").assert_verdict("CLI-03", "fail");
}

#[test]
fn a_changelog_may_have_a_page_for_each_month() {
    let run = docs(&[("changelog/may", "<h1>May 2026</h1><p>Shelves can be shared.</p>")])
        .drive(&["--only", "DOCS-09"]);
    assert_eq!(run.result("DOCS-09")["clauses"][0]["state"], "met");
}

#[test]
fn a_doc_page_on_the_products_own_plans_is_no_pricing_page() {
    let graded = |title: &str| {
        let page = format!("<h1>{title}</h1><p>It says which shelf is read in which week.</p>");
        docs(&[("plans", &page)]).drive(&["--only", "FIND-06"]).result("FIND-06")["verdict"] == "fail"
    };
    assert_eq!(["Plans", "Pricing"].map(graded), [false, true]);
}

#[test]
fn a_usage_call_that_only_the_docs_show_counts_for_a_product_that_sells_credits() {
    let graded = |call: &str| {
        let page = format!("<h1>Credits</h1><p>You can buy credits at any time.</p><pre>{call}</pre>");
        docs(&[("credits", &page)]).drive(&["--only", "PAY-05"])
    };
    graded("curl https://api.acme.example/v1/usage").assert_verdict("PAY-05", "partly");
    graded("acme.get_balance()").assert_verdict("PAY-05", "not_measured");
    graded("acme.shelves()").assert_verdict("PAY-05", "fail");
}

#[test]
fn a_command_line_is_known_by_the_products_name() {
    let graded = |owner: &str| {
        let page = format!("<h1>Shelves</h1><p>You can list them with the {owner} CLI.</p>");
        let home = "<title>Shelfwise</title><a href=/docs/>Docs</a>";
        docs(&[("shelves", &page)]).page("/", home).drive(&["--only", "CLI-01"])
    };
    graded("Shelfwise").assert_verdict("CLI-01", "not_measured");
    graded("Bookbase").assert_verdict("CLI-01", "not_applicable");
}

#[test]
fn an_address_below_mcp_is_tried_where_a_page_on_the_server_gives_it() {
    let tries = |title: &str| {
        let page = format!("<h1>{title}</h1><pre>{{origin}}/tools/mcp/desk</pre>");
        let server = docs(&[("connect", &page)]).serve();
        Roadtest::drive(&server.origin, &["--only", "MCP-01"]).run();
        server.request_lines().iter().any(|line| line == "POST /tools/mcp/desk")
    };
    assert_eq!(["The MCP server", "Exports"].map(tries), [true, false]);
}

#[test]
fn a_dated_guide_about_changes_is_no_changelog() {
    let state = |path, title: &str| {
        let page = format!("<h1>{title}</h1><h2>2026-05</h2><p>Shelves can be shared.</p>");
        let site =
            docs(&[(path, &page)]).page("/docs/", &format!("<h1>Acme</h1><a href=/docs/{path}>{title}</a>"));
        site.drive(&["--only", "DOCS-09"]).result("DOCS-09")["clauses"][0]["state"].clone()
    };
    assert_eq!([state("changes", "Changes"), state("review-changes", "Review changes")], ["met", "unmet"]);
}

#[test]
fn a_spec_that_is_written_out_on_another_host_is_a_lead_if_it_has_the_products_name() {
    let graded = |owner: &str| {
        let page = format!("<h1>Clients</h1><pre>generate https://files.invalid/{owner}/openapi.json</pre>");
        let home = "<title>Shelfwise</title><a href=/docs/>Docs</a>";
        docs(&[("clients", &page)]).page("/", home).drive(&["--only", "FIND-04"])
    };
    graded("shelfwise").assert_verdict("FIND-04", "not_measured");
    graded("bookbase").assert_verdict("FIND-04", "fail");
}

#[test]
fn what_the_docs_teach_is_not_called_absent_because_the_drive_did_not_meet_it() {
    let spec = serde_json::json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"},
        "paths": {"/v1/shelves": {"get": {"responses": {"200": {"description": "Shelves"}}}}}});
    let verdicts = |page: &str| {
        let site = docs(&[("more", page), ("pricing", "<h1>Pricing</h1><p>It is $5 a month.</p>")])
            .json("/openapi.json", spec.clone())
            .answer(
                "/v1/shelves",
                401,
                &[("content-type", "application/json")],
                r#"{"error": "Send a key."}"#,
            );
        let run = site.drive(&["--only", "IN-07,IN-08,PAY-04"]);
        ["IN-07", "IN-08", "PAY-04"].map(|id| run.result(id)["verdict"].clone())
    };
    assert_eq!(verdicts("<h1>Shelves</h1><p>They hold books.</p>"), ["not_applicable"; 3]);
    let taught =
        "<h1>OAuth</h1><p>Send people to /authorize with your client_id.</p><p>Agents pay by x402.</p>";
    assert_eq!(verdicts(taught), ["not_measured"; 3]);
}

#[test]
fn a_resource_that_only_examples_show_is_documented_by_them() {
    let page = "<h1>Reading</h1><pre>curl {origin}/v1/shelves</pre><pre>curl {origin}/v1/shelves/7</pre>";
    let site = docs(&[("reading", page)]).json("/v1/shelves", serde_json::json!([{"id": 7}]));
    site.drive(&["--only", "DOCS-04"]).assert_verdict("DOCS-04", "pass");
}

const KEY_STEP: &str = "<p>Create an API key in the dashboard.</p>";
const CALL: &str = "<pre>curl https://api.acme.example/v1/shelves</pre>";
const ANSWER: &str = "<pre>{\"shelves\": []}</pre>";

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
fn statuses_on_one_features_page_fall_short_unless_another_page_has_the_fixes() {
    let list = |title: &str, fix: &str| {
        let rows = [400, 401, 404, 409].map(|status| format!("<p>{status} The loan was refused. {fix}</p>"));
        format!("<h1>Lending a book</h1><h2>{title}</h2>{}", rows.concat())
    };
    let (bare, help) = (
        list("Errors", ""),
        list("Problems", "Check the card.").replace("Lending a book", "Troubleshooting"),
    );
    docs(&[("lending", &bare)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "partly");
    docs(&[("lending", &bare), ("help", &help)])
        .drive(&["--only", "DOCS-03"])
        .assert_verdict("DOCS-03", "not_measured");
}
