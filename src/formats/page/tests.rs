//! Tests of the page reader.

use super::*;

fn read(body: &str, content_type: &str) -> Page {
    Page::parse(body, Some(content_type), &"https://example.com/docs/start".parse().unwrap())
}

#[test]
fn main_text_leaves_out_the_frame_and_scripts() {
    let page = read(
        "<html lang=en><title> Start | Acme </title><header>Acme</header><main><nav><a href=a#x>Next</a></nav>\
         <h1>Start<a class=headerlink href=#start>¶</a></h1><p>One <b>two</b>&nbsp;three.</p>\
         <script>hidden()</script><table><tr><td><p>a</p><td>b</table></main><footer>Legal</footer>",
        "text/html",
    );
    assert_eq!(page.title, "Start | Acme");
    assert_eq!(page.text, "Start\nOne two three.\na | b");
    assert!(page.full_text.starts_with("Acme\nNext") && page.full_text.ends_with("Legal"));
    assert_eq!(page.links.len(), 1);
    assert_eq!(page.links[0].url.as_str(), "https://example.com/docs/a");
    assert!(page.is_scripted);
}

#[test]
fn code_keeps_its_lines_however_the_highlighter_marks_them() {
    let page = read(
        "<div class=highlight-Bash><pre><span class=linenos>1</span>a \\\n  b\n</pre></div><p>Then</p>\
         <pre><code class=language-json><div>{<br></div><div>}<br></div></code></pre>",
        "text/html",
    );
    let code: Vec<_> = page.code.iter().map(|c| (c.language.as_deref().unwrap(), c.text.as_str())).collect();
    assert_eq!(code, [("bash", "a \\\n  b"), ("json", "{\n}")]);
    assert_eq!(page.prose().trim(), "Then");
}

#[test]
fn markdown_gives_sections_and_code_inside_components() {
    let page = read(
        "---\nid: 1\n---\n# A\n## B\n<Tabs>\n  <Tab title=\"curl\">\n    ```sh\n    curl x \\\n      -v\n    ```\n  \
         </Tab>\n</Tabs>\n### C\n## D\n<Card href=\"/d\" />",
        "text/markdown",
    );
    assert!(page.is_markdown);
    assert_eq!(page.title, "A");
    assert_eq!(page.code[0].text, "curl x \\\n  -v");
    let section = page.sections().nth(1).unwrap();
    assert_eq!((section.text, section.subheadings.len()), ("B\ncurl x \\\n  -v\nC\n", 1));
    assert_eq!(page.links[0].url.path(), "/d");
}

#[test]
fn the_body_outweighs_its_label() {
    assert!(!read("<!-- x -->\n<!DOCTYPE html><p>Hi", "text/plain").is_markdown);
    assert!(read("# Hi", "text/html").is_markdown);
    assert!(read("<p align=center>Logo</p>\n\n# Hi", "text/plain").is_markdown);
}

#[test]
fn follows_base_and_refresh_and_counts_empty_tabs() {
    let page = read(
        "<base href=/v2/><meta http-equiv=Refresh content='0; URL=next'>\
         <b role=tab>A</b><b role=tab>B</b><p role=tabpanel>a</p><p role=tabpanel></p>",
        "text/html",
    );
    assert_eq!(page.refresh.unwrap().path(), "/v2/next");
    assert_eq!(page.empty_tabs, 1);
}

#[test]
fn endless_nesting_is_cut() {
    assert_eq!(read(&format!("<p>Top</p>{}deep", "<div>".repeat(200_000)), "text/html").text, "Top");
}

#[test]
fn finds_addresses_in_prose() {
    let found: Vec<_> = addresses_in("Use https://example.com/mcp. Or (`http://a.test/b`).").collect();
    assert_eq!(
        found.iter().map(Url::as_str).collect::<Vec<_>>(),
        ["https://example.com/mcp", "http://a.test/b"]
    );
}

#[test]
fn statements_know_their_form_and_heading_and_leave_out_blurbs() {
    let page = read("# A\nOne. Two.\n```\nx\ny\n```\n- [B](/b): about it\n## C\nThree", "text/markdown");
    let found: Vec<_> =
        page.statements().iter().map(|it| format!("{:?} {} {}", it.form, it.heading, it.text)).collect();
    assert_eq!(
        found,
        ["Heading  A", "Prose A One.", "Prose A Two.", "Code A x\ny", "Heading A C", "Prose C Three"]
    );
}

#[test]
fn lines_know_how_deep_in_lists_they_stand() {
    let page = read("<p>A</p><ul><li>B<ol><li><p>C</p></li></ol></li><li>D</li></ul><p>E</p>", "text/html");
    assert_eq!(page.nested_lines(), [(0, "A"), (1, "B"), (2, "C"), (1, "D"), (0, "E")]);
}

#[test]
fn a_title_or_a_lead_in_is_quoted_with_what_it_introduces() {
    let text = "## Get a pass\nAsk at the desk.\n\nThen send it like so:\n```\nshow pass\n```\nBe kind\n## Next\nGo home.";
    let page = Page::from_markdown(text, &"https://a.test/".parse().unwrap());
    let quotes: Vec<_> = page.statements().iter().map(|it| page.quotation(it)).take(5).collect();
    assert_eq!(
        quotes,
        [
            "Get a pass … Ask at the desk. … Then send it like so: … show pass … Be kind",
            "Ask at the desk.",
            "Then send it like so: … show pass",
            "show pass",
            "Be kind"
        ]
    );
}
