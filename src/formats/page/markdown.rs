//! Turns Markdown, and the MDX that docs platforms serve in its place, into HTML for the one page reader.

use pulldown_cmark::{Options, Parser, html};

use crate::formats::text::pattern::pattern;

pub(super) fn to_html(source: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut rendered = String::new();
    html::push_html(&mut rendered, Parser::new_ext(&unwrap_components(source), options));
    // One `main`, so that no stray tag in the text is taken for the start of the content.
    format!("<main>{rendered}</main>")
}

/// Sets component tags such as `<Tabs>` apart and removes the indentation inside them. CommonMark would
/// otherwise take their content for raw HTML or for indented code.
fn unwrap_components(source: &str) -> String {
    let mut plain = String::with_capacity(source.len());
    let mut depth = 0_usize;
    let mut fence: Option<(&str, &str)> = None;
    for line in source.lines() {
        let content = line.trim_start();
        let mut kept = if depth > 0 { content } else { line };
        if let Some((indent, marker)) = fence {
            kept = line.strip_prefix(indent).unwrap_or(content);
            if content.starts_with(marker) {
                fence = None;
            }
        } else if let Some(marker) = pattern!("^(`{3,}|~{3,})").find(content) {
            let indent = line.strip_suffix(kept).unwrap_or_default();
            fence = Some((indent, marker.as_str()));
        } else if pattern!(r"^</?(?-i:[A-Z][a-z])[^<]*>\s*$").is_match(content) {
            if content.starts_with("</") {
                depth = depth.saturating_sub(1);
            } else if !content.trim_end().ends_with("/>") {
                depth += 1;
            }
            plain.extend(["\n", content, "\n\n"]);
            // These show their title above what they hold.
            if let Some(found) =
                pattern!(r#"^<(?:Accordion|Expandable|Step) [^>]*title="([^"]*)""#).captures(content)
            {
                plain.extend([&found[1], "\n\n"]);
            }
            continue;
        }
        plain.extend([kept, "\n"]);
    }
    plain
}
