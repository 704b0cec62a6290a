//! A page as a reader without scripts sees it, whether it came as HTML or as Markdown.

mod html;
mod markdown;
mod quoting;
mod statements;
mod text;

use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use html::parse as parse_html;
pub(crate) use statements::{Form, Statement};
use url::Url;

use crate::formats::text::decode::media_type;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose;

#[derive(Debug, Clone)]
pub(crate) struct Page {
    pub url: Url,
    pub is_markdown: bool,
    /// The `title` element, or else the first heading.
    pub title: String,
    /// The main content without navigation. Each block is one line; a table row's cells are joined by ` | `.
    pub text: String,
    /// All the text of the body, navigation and footer included.
    pub full_text: String,
    /// The headings of the main content.
    pub headings: Vec<Heading>,
    /// The code blocks of the main content.
    pub code: Vec<CodeBlock>,
    /// The HTTP links of the whole document, `link` elements included, in order and without fragments.
    pub links: Vec<Link>,
    /// The addresses of the scripts that it loads.
    pub scripts: Vec<Url>,
    /// Whether it has any script, loaded or inline.
    pub is_scripted: bool,
    /// How many of its tabs have no content in the document.
    pub empty_tabs: usize,
    /// Where a `meta` refresh sends the reader.
    pub refresh: Option<Url>,
    /// The `lang` attribute.
    pub language: Option<String>,
    /// Where each list item stands in [`Page::text`].
    items: Vec<Range<usize>>,
    is_english: OnceLock<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Heading {
    pub level: u8,
    pub text: String,
    /// Where it starts in [`Page::text`].
    pub offset: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct CodeBlock {
    /// The highlighter's name for the language, in lower case.
    pub language: Option<String>,
    pub text: String,
    /// Where it starts in [`Page::text`].
    pub offset: usize,
}

/// A link from a page, a header, an index or a catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Link {
    pub url: Url,
    pub text: String,
    /// Its relations in lower case, separated by spaces.
    pub rel: String,
    pub media_type: Option<String>,
}

/// A heading with all that stands under it, subsections included.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Section<'a> {
    pub heading: &'a Heading,
    /// The text, starting with the heading's own line.
    pub text: &'a str,
    pub subheadings: &'a [Heading],
}

impl Page {
    /// Reads `body` as what it is. The content type only settles a body that could be either.
    pub fn parse(body: &str, content_type: Option<&str>, url: &Url) -> Self {
        let labelled_html = content_type.is_some_and(|value| media_type(value).contains("html"));
        if is_html(body) || (labelled_html && !body.trim_start().starts_with("# ")) {
            Self::from_html(body, url)
        } else {
            Self::from_markdown(body, url)
        }
    }

    pub fn from_html(source: &str, url: &Url) -> Self {
        html::read(source, url)
    }

    pub fn from_markdown(source: &str, url: &Url) -> Self {
        Self { is_markdown: true, ..html::read(&markdown::to_html(source), url) }
    }

    /// A page of one paragraph, in which nothing is markup.
    pub fn from_text(text: String, url: &Url) -> Self {
        Self { full_text: text.clone(), text, ..html::read("", url) }
    }

    /// What the page is about: its first top heading, which unlike the title leaves out the site's name.
    pub fn heading(&self) -> &str {
        self.headings.iter().find(|heading| heading.level == 1).map_or(&self.title, |heading| &heading.text)
    }

    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        self.headings.iter().enumerate().map(|(index, heading)| {
            let later = &self.headings[index + 1..];
            let inside = later.iter().take_while(|next| next.level > heading.level).count();
            let end = later.get(inside).map_or(self.text.len(), |next| next.offset);
            let text = self.text.get(heading.offset..end).unwrap_or_default();
            Section { heading, text, subheadings: &later[..inside] }
        })
    }

    /// The main content without its code blocks.
    pub fn prose(&self) -> String {
        let starts = std::iter::once(0).chain(self.code.iter().map(|block| block.offset + block.text.len()));
        let ends = self.code.iter().map(|block| block.offset).chain([self.text.len()]);
        starts.zip(ends).filter_map(|(start, end)| self.text.get(start..end)).collect()
    }

    /// The lines of the main content, each with the number of list items that it stands in.
    pub fn nested_lines(&self) -> Vec<(usize, &str)> {
        let mut starts: Vec<usize> = self.items.iter().map(|item| item.start).collect();
        let mut ends: Vec<usize> = self.items.iter().map(|item| item.end).collect();
        starts.sort_unstable();
        ends.sort_unstable();
        let (mut lines, mut offset) = (Vec::new(), 0);
        for line in self.text.split_inclusive('\n') {
            let passed = |edges: &[usize]| edges.partition_point(|edge| *edge <= offset);
            lines.push((passed(&starts).saturating_sub(passed(&ends)), line.trim()));
            offset += line.len();
        }
        lines
    }

    /// Whether rules written for English can read this page.
    pub fn is_english(&self) -> bool {
        *self.is_english.get_or_init(|| prose::is_english(&self.prose(), self.language.as_deref()))
    }
}

impl Link {
    /// Whether it is for a reader, unlike a `<link>` to a style sheet or an icon.
    pub fn is_for_reader(&self) -> bool {
        self.rel.is_empty() || !self.text.is_empty()
    }

    pub fn to(url: Url) -> Self {
        Self::described(url, None, None, None)
    }

    pub fn described(url: Url, text: Option<&str>, rel: Option<&str>, content_type: Option<&str>) -> Self {
        Self {
            url,
            text: prose::one_line(text.unwrap_or_default()),
            rel: rel.unwrap_or_default().to_ascii_lowercase(),
            media_type: content_type.map(media_type),
        }
    }

    pub fn has_rel(&self, relation: &str) -> bool {
        self.rel.split_whitespace().any(|rel| rel == relation)
    }
}

/// Whether `body` is an HTML document, whatever its label. Markdown that opens with a tag or two is not.
pub(crate) fn is_html(body: &str) -> bool {
    pattern!(
        r"^\s*(<\?xml[^>]*>\s*)?(<!--(?s:.*?)-->\s*)*<(!doctype\s+html|html|head|body|meta|title|script)[\s>]"
    )
    .is_match(body)
}

/// The HTTP address that `reference` names, without its fragment.
pub(crate) fn resolve(base: &Url, reference: &str) -> Option<Url> {
    let mut url = base.join(reference.trim()).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The absolute HTTP addresses that are written out in `text`.
pub(crate) fn addresses_in(text: &str) -> impl Iterator<Item = Url> {
    let written = pattern!(r#"https?://[^\s<>"'`\\|]+"#).find_iter(text);
    written.filter_map(|found| {
        let mut url: Url =
            found.as_str().trim_end_matches(['.', ',', ';', ':', ')', ']', '*']).parse().ok()?;
        url.set_fragment(None);
        Some(url)
    })
}

#[cfg(test)]
mod tests;
