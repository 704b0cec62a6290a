//! llms.txt: a Markdown index with a title, a summary and sections of links. And llms-full.txt: all pages in one file.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use url::Url;

use crate::formats::page::{Link, Page, resolve};
use crate::formats::text::pattern::pattern;

/// How far into a page of llms-full.txt its address may stand.
const HEAD_LINES: usize = 8;
/// What follows this many pages of llms-full.txt is read as one.
const MOST_PAGES: usize = 10_000;

#[derive(Debug, Default, Clone)]
pub(crate) struct LlmsTxt {
    /// Whether the first block is a `#` heading.
    pub starts_with_title: bool,
    /// Whether a `>` quote stands before the first section.
    pub has_summary: bool,
    /// Whether a Markdown link stands under a `##` heading.
    pub has_linked_section: bool,
    /// The Markdown links, in order, without fragments. Bare addresses and text in code are not links.
    pub links: Vec<Link>,
    pub characters: usize,
}

impl LlmsTxt {
    pub fn parse(text: &str, base: &Url) -> Self {
        let mut file = Self { characters: text.chars().count(), ..Self::default() };
        let mut events = Parser::new(text).peekable();
        file.starts_with_title =
            matches!(events.peek(), Some(Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })));
        let mut in_section = false;
        let mut open: Option<Link> = None;
        for event in events {
            match event {
                Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) => in_section = true,
                Event::Start(Tag::BlockQuote(_)) => file.has_summary |= !in_section,
                Event::Start(Tag::Link { dest_url, .. }) => open = resolve(base, &dest_url).map(Link::to),
                Event::Text(text) | Event::Code(text) => {
                    if let Some(link) = &mut open {
                        link.text.push_str(&text);
                    }
                }
                Event::End(TagEnd::Link) => {
                    file.has_linked_section |= in_section && open.is_some();
                    file.links.extend(open.take());
                }
                _ => {}
            }
        }
        file
    }
}

/// The pages of an llms-full.txt. One that does not give its own address gets that of the file's folder.
///
/// No standard says how pages are joined. Generators start each with front matter or a top heading, and put its
/// address in a line such as `Source:` or `url:`.
pub(crate) fn bundled_pages(text: &str, file: &Url) -> Vec<Page> {
    let folder = file.join(".").unwrap_or_else(|_| file.clone());
    let starts = page_starts(text);
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    let sources = starts.iter().zip(ends).map(|(start, end)| &text[*start..end]);
    let page = |source: &str| {
        let url = source.lines().take(HEAD_LINES).find_map(|line| resolve(file, address_in(line)?));
        Page::from_markdown(source, url.as_ref().unwrap_or(&folder))
    };
    sources.filter(|source| !source.trim().is_empty()).map(page).collect()
}

fn address_in(line: &str) -> Option<&str> {
    let named = pattern!(
        r#"^(?:[>*\s]*(?:source|url|source_url|html)[*:]+\s*["'<]?|# .*\()((?:https?:/)?/[^\s"'>)]*)"#
    );
    Some(named.captures(line)?.get(1)?.as_str())
}

fn page_starts(text: &str) -> Vec<usize> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut starts, mut offset, mut is_in_code, mut awaits_title) = (vec![0], 0, false, false);
    for (number, line) in lines.iter().enumerate() {
        let next = lines.get(number + 1).copied().unwrap_or_default();
        let opens_matter = line.trim_end() == "---" && pattern!(r"^(title|url|source_url):").is_match(next);
        // An address under the heading outweighs a fence that the page before left open.
        let is_title = line.starts_with("# ") && (!is_in_code || address_in(next).is_some());
        let is_start = (opens_matter && !is_in_code) || (is_title && !awaits_title);
        if is_start && starts.len() < MOST_PAGES {
            starts.push(offset);
            is_in_code = false;
        }
        if is_start || is_title {
            awaits_title = opens_matter;
        }
        is_in_code ^= pattern!(r"^\s*(```[^`]*$|~~~)").is_match(line);
        offset += line.len();
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> LlmsTxt {
        LlmsTxt::parse(text, &"https://example.com/docs/llms.txt".parse().unwrap())
    }

    #[test]
    fn reads_every_form_of_link_and_none_in_code() {
        let file = parse(
            "\n# Acme\n\n> Invoices.\n\n```\n[No](no.md)\n```\n## Docs\n- [A](a_(1).md \"t\"): x\n- [`B`](</b.md#c>)\n\
             - [C][c]\n- [Mail](mailto:a@example.com)\n\n[c]: c.md",
        );
        assert!(file.starts_with_title && file.has_summary && file.has_linked_section);
        let links: Vec<_> = file.links.iter().map(|link| (link.text.as_str(), link.url.path())).collect();
        assert_eq!(links, [("A", "/docs/a_(1).md"), ("B", "/b.md"), ("C", "/docs/c.md")]);
    }

    #[test]
    fn the_full_file_splits_at_titles_and_front_matter_but_not_in_code() {
        let text = "# A\nSource: https://example.com/docs/a\n```sh\n# a comment\n```\n---\nurl: /docs/b.md\n---\n# B\n\
                    # C (/docs/c)\n# D\nText";
        let pages = bundled_pages(text, &"https://example.com/docs/llms-full.txt".parse().unwrap());
        let found: Vec<_> = pages.iter().map(|page| (&page.heading()[..1], page.url.path())).collect();
        assert_eq!(found, [("A", "/docs/a"), ("B", "/docs/b.md"), ("C", "/docs/c"), ("D", "/docs/")]);
    }

    #[test]
    fn notices_each_missing_part() {
        let file = parse("Acme\n\n# Acme\n[A](a.md)\n## Docs\n> late\n\nhttps://example.com/b");
        assert!(!file.starts_with_title && !file.has_summary && !file.has_linked_section);
        assert_eq!(file.links.len(), 1);
    }
}
