//! What the site says of its own packages, its command line, its code examples and its retries.

use super::{Document, Site};
use crate::formats::docs::packages::{self, Mention};
use crate::formats::docs::snippet::Snippet;
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::tokens;
use crate::formats::text::public_suffix::{registrable, site_of};
use crate::formats::text::words::Words;

const MOST_PER_REGISTRY: usize = 2;
const MOST_PER_LANGUAGE: usize = 6;

impl Site {
    /// The product's own packages that its docs name, each once, with the page that does.
    ///
    /// A package is its own if it bears the product's name, or comes first under a heading on SDKs or the CLI.
    pub fn own_packages(&self) -> Vec<(&Document, Mention)> {
        // A preview's or a loopback's address does not hold the product's name.
        let names =
            Some(self.product_names()).filter(|names| !names.is_empty()).unwrap_or_else(|| self.names());
        let mut found: Vec<(bool, &Document, Mention)> = Vec::new();
        for (document, page) in self.pages_then_docs() {
            let is_about_them =
                pattern!(r"\b(sdks?|librar(y|ies)|cli|command.line)\b").is_match(page.heading());
            let mentions = packages::mentions(page);
            for mention in &mentions {
                let is_named =
                    names.iter().any(|name| tokens(&mention.name).collect::<String>().contains(name));
                let is_first =
                    mentions.iter().find(|first| first.registry == mention.registry) == Some(mention);
                if (is_named || (is_about_them && is_first))
                    && found.iter().all(|(.., known)| known != mention)
                {
                    found.push((is_named, document, mention.clone()));
                }
            }
        }
        found.sort_by_key(|(is_named, ..)| !is_named);
        let mut own: Vec<(&Document, Mention)> = Vec::new();
        for (_, document, mention) in found {
            let alike = own
                .iter()
                .filter(|(_, it)| (it.registry, it.is_program) == (mention.registry, mention.is_program));
            if alike.count() < MOST_PER_REGISTRY {
                own.push((document, mention));
            }
        }
        own
    }

    /// The page that tells of a command line, with the program's name if its examples show it.
    pub fn documented_cli(&self) -> Option<(&Document, Option<String>)> {
        let is_about_one = pattern!(r"\b(cli|command.line)\b");
        let titled = self.pages_then_docs().find(|(_, page)| is_about_one.is_match(page.heading()));
        let in_a_folder = || self.pages_then_docs().find(|(_, page)| page.url.path().contains("/cli/"));
        let Some((document, page)) = titled.or_else(in_a_folder) else {
            return Some((self.mention_of_cli()?, None));
        };
        let usual = pattern!(
            r"^(npm|npx|pnpm|yarn|bun|pip3?|pipx|uv|brew|cargo|go|curl|wget|sudo|apt|export|cd|echo|git|docker|cat)$"
        );
        let lines = page.code.iter().flat_map(|block| block.text.lines());
        let programs = lines.filter_map(|line| {
            Some(pattern!(r"^(?:\$ )?((?-i:[a-z])[\w-]+) \S").captures(line)?.get(1)?.as_str())
        });
        Some((document, programs.into_iter().find(|name| !usual.is_match(name)).map(String::from)))
    }

    /// A page that installs the product's program, or speaks of a CLI by the product's name.
    fn mention_of_cli(&self) -> Option<&Document> {
        let mut packages = self.own_packages().into_iter();
        if let Some((document, _)) = packages.find(|(_, it)| it.is_program && !Words::of(&it.name).has("mcp"))
        {
            return Some(document);
        }
        let names = self.names();
        let names_it = |text: &str| {
            pattern!(r"\b(\w+) cli\b")
                .captures_iter(text)
                .any(|found| names.contains(&found[1].to_lowercase()))
        };
        self.docs_text().find(|(_, page)| names_it(&page.text)).map(|(document, _)| document)
    }

    /// The code blocks of the docs that are whole programs for this product, each with its place on its page.
    pub fn code_examples(&self) -> Vec<(&Document, usize, Snippet)> {
        let servers = self.spec().into_iter().flat_map(|found| found.spec.servers()).chain(self.origin());
        let hosts = servers.filter_map(|url| Some(site_of(&url)?.to_owned()));
        let marks: Vec<String> =
            hosts.chain(self.own_packages().into_iter().map(|(_, package)| package.name)).collect();
        let mut found: Vec<(&Document, usize, Snippet)> = Vec::new();
        for (document, page) in self.doc_pages() {
            for (block, snippet) in
                page.code.iter().enumerate().filter_map(|(at, block)| Some((at, Snippet::of(block)?)))
            {
                let is_ours = marks.iter().any(|mark| {
                    snippet.source.contains(mark) || snippet.source.contains(&mark.replace('-', "_"))
                });
                let alike = || found.iter().filter(|(.., known)| known.language == snippet.language);
                if is_ours
                    && alike().count() < MOST_PER_LANGUAGE
                    && alike().all(|(.., known)| *known != snippet)
                {
                    found.push((document, block, snippet));
                }
            }
        }
        found
    }

    /// Whether `operation` takes an idempotency key, or the docs promise one for the whole API.
    pub fn promises_idempotency(&self, operation: &Operation) -> bool {
        let key = pattern!(r"idempoten(cy|ce)[-_ ]?key");
        let body = operation.request_content().and_then(|content| content.schema.as_ref());
        operation.parameters.iter().any(|parameter| key.is_match(&parameter.name))
            || body
                .is_some_and(|schema| schema.shape().property_names().iter().any(|name| key.is_match(name)))
            || self.docs_text().any(|(_, page)| key.is_match(&page.text))
    }

    /// In lower case: the site's own label in its domain, and the first word of the spec's title.
    pub(super) fn product_names(&self) -> Vec<String> {
        let origin = self.origin();
        let domain = origin.as_ref().and_then(|origin| registrable(origin.domain()?));
        let title = self.spec().and_then(|found| found.spec.document()["info"]["title"].as_str());
        let first_words = [domain, title].into_iter().flatten().filter_map(|text| tokens(text).next());
        first_words
            .filter(|word| {
                word.len() > 2 && !["api", "the", "rest", "public", "open"].contains(&word.as_str())
            })
            .collect()
    }
}
