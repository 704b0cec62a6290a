//! Flattens a tree of elements into lines of text, noting where headings and code blocks stand.

use std::ops::Range;

use scraper::ElementRef;

use super::{CodeBlock, Heading};
use crate::formats::text::prose::one_line;

const NEVER_SHOWN: &[&str] = &["head", "script", "style", "template", "noscript", "svg", "iframe", "select"];
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "li",
    "main",
    "nav",
    "ol",
    "p",
    "section",
    "summary",
    "table",
    "tr",
    "ul",
];
/// Inline elements that style sheets set apart, so that their text must not run into the next word.
const SET_APART: &[&str] = &["button", "label", "small"];
/// Classes of permalink marks and line numbers.
const ORNAMENTS: &[&str] =
    &["headerlink", "hash-link", "header-anchor", "linenos", "lineno", "line-numbers-wrapper"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Everything,
    /// Leave out navigation.
    Content,
    /// Leave out the site's header and sidebars too, for a page that does not mark its main content.
    ContentOfBody,
}

#[derive(Default)]
pub(super) struct Extract {
    pub text: String,
    pub headings: Vec<Heading>,
    pub code: Vec<CodeBlock>,
    /// Where each list item starts and ends, in the order of their ends.
    pub items: Vec<Range<usize>>,
    /// How many `pre` elements are open.
    preformatted: usize,
    /// How many table cells are open. Blocks inside one stay on its row's line.
    cells: usize,
}

enum Step<'a> {
    Open(ElementRef<'a>),
    Text(&'a str),
    /// Closes an element whose text began at this offset.
    Close(ElementRef<'a>, usize),
}

pub(super) fn extract(root: ElementRef<'_>, keep: Keep) -> Extract {
    let mut extract = Extract::default();
    let mut steps = vec![Step::Open(root)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Open(element) if is_left_out(element, keep) => {}
            Step::Open(element) => {
                extract.open(element.value().name());
                steps.push(Step::Close(element, extract.text.len()));
                steps.extend(element.children().rev().filter_map(|child| match child.value().as_text() {
                    Some(text) => Some(Step::Text(text)),
                    None => ElementRef::wrap(child).map(Step::Open),
                }));
            }
            Step::Text(text) => extract.write(text),
            Step::Close(element, start) => extract.close(element, start),
        }
    }
    extract.text.truncate(extract.text.trim_end().len());
    extract
}

fn is_left_out(element: ElementRef<'_>, keep: Keep) -> bool {
    let name = element.value().name();
    let has_class = |wanted: &[&str]| element.value().classes().any(|class| wanted.contains(&class));
    let is_navigation = || {
        matches!(name, "nav" | "footer" | "button")
            || matches!(element.attr("role"), Some("navigation" | "search" | "contentinfo"))
    };
    let is_frame = || {
        let holds_title = || element.descendent_elements().any(|inner| inner.value().name() == "h1");
        name == "aside" || has_class(&["sidebar"]) || (name == "header" && !holds_title())
    };
    NEVER_SHOWN.contains(&name)
        || has_class(ORNAMENTS)
        || (keep != Keep::Everything && is_navigation())
        || (keep == Keep::ContentOfBody && is_frame())
}

fn heading_level(name: &str) -> Option<u8> {
    name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

impl Extract {
    fn open(&mut self, name: &str) {
        match name {
            "br" if self.preformatted > 0 => self.text.push('\n'),
            "pre" => {
                self.end_line();
                self.preformatted += 1;
            }
            "td" | "th" => {
                if !self.at_line_start() {
                    self.write(" | ");
                }
                self.cells += 1;
            }
            _ => self.separate(name),
        }
    }

    fn close(&mut self, element: ElementRef<'_>, start: usize) {
        let name = element.value().name();
        let written = self.text.get(start..).unwrap_or_default();
        match name {
            "br" => {}
            "li" => {
                self.separate(name);
                self.items.push(start..self.text.len());
            }
            "td" | "th" => self.cells -= 1,
            "pre" => {
                self.preformatted -= 1;
                if self.preformatted == 0 && !written.trim().is_empty() {
                    let text = written.trim_end().to_owned();
                    self.code.push(CodeBlock { language: language(element), text, offset: start });
                }
                self.end_line();
            }
            _ => {
                if let Some(level) = heading_level(name)
                    && !written.trim().is_empty()
                {
                    self.headings.push(Heading { level, text: one_line(written), offset: start });
                }
                self.separate(name);
            }
        }
    }

    fn separate(&mut self, name: &str) {
        let is_block = name == "br" || BLOCKS.contains(&name) || heading_level(name).is_some();
        if is_block && (self.cells == 0 || self.preformatted > 0) {
            self.end_line();
        } else if self.preformatted == 0 && (is_block || SET_APART.contains(&name)) {
            self.write(" ");
        }
    }

    fn write(&mut self, text: &str) {
        if self.preformatted > 0 {
            self.text.extend(text.chars().map(|c| if c == '\u{a0}' { ' ' } else { c }));
            return;
        }
        for c in text.chars().filter(|c| *c != '\u{200b}') {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.at_line_start() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    fn at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if self.preformatted == 0 && self.text.ends_with(' ') {
            self.text.pop();
        }
        if !self.at_line_start() {
            self.text.push('\n');
        }
    }
}

/// Highlighters name the language on the `pre`, on its `code` or on a wrapper.
fn language(pre: ElementRef<'_>) -> Option<String> {
    const WRAPPERS: usize = 3;
    let wrappers = pre.ancestors().filter_map(ElementRef::wrap).take(WRAPPERS);
    let named = pre.child_elements().chain([pre]).chain(wrappers).find_map(|element| {
        let prefixed =
            |class| ["language-", "lang-", "highlight-"].iter().find_map(|p| str::strip_prefix(class, p));
        let by_class = || element.value().classes().find_map(prefixed);
        element.attr("data-language").or(element.attr("data-lang")).or_else(by_class)
    });
    named.map(str::to_ascii_lowercase)
}
