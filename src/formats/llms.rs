//! llms.txt: a Markdown index with a title, a summary and sections of links.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use url::Url;

use super::page::{Link, resolve};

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
    fn notices_each_missing_part() {
        let file = parse("Acme\n\n# Acme\n[A](a.md)\n## Docs\n> late\n\nhttps://example.com/b");
        assert!(!file.starts_with_title && !file.has_summary && !file.has_linked_section);
        assert_eq!(file.links.len(), 1);
    }
}
