//! Which page is a guide for agents.

use super::docs;

#[test]
fn the_first_page_of_a_folder_on_mcp_is_a_guide_for_agents() {
    let page = "<h1>Get started</h1><h2>Use an API key</h2><p>Put it in the header.</p>";
    docs(&[("mcp/get-started", page)]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "partly");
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
fn a_changelog_is_no_guide_for_agents() {
    let changes = "<h1>Changelog</h1><h2>Shelves are on the MCP server</h2><p>You can list them there.</p>";
    docs(&[("changelog", changes)]).drive(&["--only", "DOCS-10"]).assert_verdict("DOCS-10", "fail");
}

#[test]
fn a_page_called_agents_that_tells_how_to_delete_one_is_no_guide_for_them() {
    let graded = |other: &str| {
        let page =
            format!("<h1>Agents</h1><h2>Tools</h2><p>Ask away.</p><h2>{other}</h2><p>It is quick.</p>");
        docs(&[("agents", &page)]).drive(&["--only", "DOCS-10"])
    };
    graded("Deleting an agent").assert_verdict("DOCS-10", "fail");
    graded("Deleting a shelf").assert_verdict("DOCS-10", "partly");
}

#[test]
fn a_page_on_agents_with_a_section_on_mcp_is_one_guide_unless_it_builds_an_agent() {
    let graded = |title: &str| {
        let page =
            format!("<h1>{title}</h1><h2>Rate limits</h2><p>Few.</p><h2>MCP authentication</h2><p>Easy.</p>");
        docs(&[("more", &page)]).drive(&["--only", "DOCS-10"])
    };
    graded("Agent safety").assert_verdict("DOCS-10", "pass");
    graded("Build a travel agent").assert_verdict("DOCS-10", "fail");
}

#[test]
fn a_page_on_any_mcp_server_is_the_products_only_if_it_names_its_own() {
    let graded = |own: &str| {
        let page = format!("<h1>MCP</h1><p>Pick an MCP server. MCP servers have tools. {own}</p>");
        docs(&[("mcp", &page)]).text("/llms.txt", "# Acme\n").drive(&["--only", "DOCS-10"])
    };
    graded("").assert_verdict("DOCS-10", "not_measured");
    graded("The Acme MCP server has six.").assert_verdict("DOCS-10", "partly");
}
