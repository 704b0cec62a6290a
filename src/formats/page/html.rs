//! Reads an HTML document into a [`Page`].

use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink};
use url::Url;

use super::text::{self, Keep};
use super::{Link, Page, resolve};
use crate::formats::text::prose::one_line;

/// Parsing takes time quadratic in the depth of nesting, so a document is cut where it nests deeper than this.
const DEEPEST: usize = 2000;
/// How much is parsed between two looks at the depth.
const STEP_BYTES: usize = 4096;

/// Parses a document in time bounded by its size.
pub(crate) fn parse(mut source: &str) -> Html {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    while !source.is_empty() && !is_too_deep(&parser.tokenizer.sink.sink.0.borrow()) {
        let (step, rest) = source.split_at(source.ceil_char_boundary(STEP_BYTES));
        parser.process(step.into());
        source = rest;
    }
    parser.finish()
}

fn is_too_deep(so_far: &Html) -> bool {
    so_far.tree.nodes().next_back().is_some_and(|latest| latest.ancestors().nth(DEEPEST).is_some())
}

pub(super) fn read(source: &str, url: &Url) -> Page {
    let document = parse(source);
    let root = document.root_element();
    let elements: Vec<ElementRef<'_>> = root.descendent_elements().collect();
    let named = |name: &'static str| elements.iter().copied().filter(move |e| e.value().name() == name);
    let base = named("base").find_map(|e| resolve(url, e.attr("href")?)).unwrap_or_else(|| url.clone());
    let main = main_element(&elements)
        .map(|main| text::extract(main, Keep::Content))
        .filter(|main| !main.text.is_empty())
        .unwrap_or_else(|| text::extract(root, Keep::ContentOfBody));
    let in_head =
        |e: &ElementRef<'_>| e.parent().and_then(ElementRef::wrap).is_some_and(|p| p.value().name() != "svg");
    let title = named("title").find(in_head).map(|e| one_line(&e.text().collect::<String>()));
    Page {
        url: url.clone(),
        is_markdown: false,
        title: title.or_else(|| Some(main.headings.first()?.text.clone())).unwrap_or_default(),
        full_text: text::extract(root, Keep::Everything).text,
        text: main.text,
        headings: main.headings,
        code: main.code,
        items: main.items,
        links: elements.iter().filter_map(|e| link(*e, &base)).collect(),
        scripts: named("script").filter_map(|e| resolve(&base, e.attr("src")?)).collect(),
        is_scripted: named("script").next().is_some(),
        empty_tabs: empty_tabs(&elements),
        refresh: named("meta").find_map(|e| refresh(e, &base)),
        language: root.attr("lang").map(str::to_owned),
        is_english: Default::default(),
    }
}

fn main_element<'a>(elements: &[ElementRef<'a>]) -> Option<ElementRef<'a>> {
    let only = |is_it: fn(&ElementRef<'a>) -> bool| {
        let mut found = elements.iter().copied().filter(is_it);
        found.next().filter(|_| found.next().is_none())
    };
    only(|e| e.value().name() == "main")
        .or_else(|| only(|e| e.attr("role") == Some("main")))
        .or_else(|| only(|e| e.value().name() == "article"))
        .or_else(|| only(|e| matches!(e.attr("id"), Some("main-content" | "content-area"))))
}

fn link(element: ElementRef<'_>, base: &Url) -> Option<Link> {
    let reference = match element.value().name() {
        "iframe" => element.attr("src")?,
        "base" | "use" | "image" => return None,
        // Any other element with an `href`, since documentation components such as cards have one too.
        _ => element.attr("href").filter(|href| !href.starts_with('#'))?,
    };
    let words = element.text().collect::<Vec<_>>().join(" ");
    let label = element.attr("aria-label").or(element.attr("title"));
    let text = if words.trim().is_empty() { label } else { Some(words.as_str()) };
    Some(Link::described(resolve(base, reference)?, text, element.attr("rel"), element.attr("type")))
}

fn refresh(meta: ElementRef<'_>, base: &Url) -> Option<Url> {
    meta.attr("http-equiv").filter(|name| name.eq_ignore_ascii_case("refresh"))?;
    let (_, target) = meta.attr("content")?.split_once('=')?;
    resolve(base, target.trim().trim_matches(['\'', '"']))
}

fn empty_tabs(elements: &[ElementRef<'_>]) -> usize {
    let with_role = |role: &'static str| elements.iter().filter(move |e| e.attr("role") == Some(role));
    // A tab that is a link leads to a page of its own.
    let tabs = with_role("tab").filter(|e| e.attr("href").is_none_or(|href| href.starts_with('#'))).count();
    let filled = with_role("tabpanel").filter(|e| e.text().any(|text| !text.trim().is_empty())).count();
    tabs.saturating_sub(filled)
}
