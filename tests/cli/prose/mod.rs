//! Evidence from the docs: on the subject, about the reader's own account, and from wherever in the docs it stands.

mod agent_guide;
mod errors;
mod money;
mod quickstart;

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
    let page = "<h1>Reading</h1><pre>GET /v1/shelves</pre><pre>POST /v1/shelves</pre><pre>GET /v1/shelves/{id}</pre><pre>curl {origin}/v1/shelves</pre>";
    let site = docs(&[("reading", page)]).answer(
        "/v1/shelves",
        401,
        &[("content-type", "application/json")],
        r#"{"error": "Send a key."}"#,
    );
    site.drive(&["--only", "DOCS-04"]).assert_verdict("DOCS-04", "pass");
}
