//! Finds the terms that the site's footer or sign-up form names, and the policies that they take in.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use url::Url;

use super::{Reader, indexes, links_in, looks_at};
use crate::drive::Session;
use crate::formats::page::{Link, Page};
use crate::formats::text::pattern::pattern;
use crate::lexicon::site_links::is_a_captchas;
use crate::lexicon::terms::{Naming, is_policy};
use crate::lexicon::topic::{is_page_address, page_key};
use crate::trace::{Document, Found, Look, Seq, Sought};

pub(super) const GUESSES: &[&str] = &["/terms", "/legal/terms", "/terms-of-service"];
/// The most that are read at each step.
const MOST_AT_ONCE: usize = 5;
/// A legal index, the terms, their policies.
const LONGEST_TRAIL: usize = 3;

pub(super) async fn read(reader: &mut Reader, origin: &Url) {
    if let Some(form) = reader.site.first(Sought::SignUp).filter(|form| form.hides_its_links()).cloned() {
        reader.render_shell(&form).await;
    }
    let mut found = reader.look_all(published(reader)).await;
    if !found.iter().any(Document::is_present) {
        found.extend(reader.look_until_present(looks_at(Sought::Terms, Found::Guess, origin, GUESSES)).await);
    }
    follow(reader, found).await;
}

impl Session {
    /// Reads the terms that a sign-up form names, in the event `via`. Discovery does not see one that takes a click.
    pub async fn read_terms_named_on(&self, form: &Page, via: Seq) {
        let mut reader = Reader::new(self);
        let is_terms = |link: &&Link| Naming::of(link) > Some(Naming::Legal) && may_be_the_terms(link);
        let unread = looks(&reader, form.links.iter().filter(is_terms).map(|link| (link.clone(), via)));
        if unread.is_empty() {
            return;
        }
        let found = reader.look_all(unread).await;
        follow(&mut reader, found).await;
        reader.close_browser().await;
        self.known.site.set(Rc::new(reader.site));
    }
}

/// Renders what was `found`, and goes on to the policies that it takes in.
async fn follow(reader: &mut Reader, mut found: Vec<Document>) {
    for step in 1..=LONGEST_TRAIL {
        for document in &found {
            reader.render_shell(document).await;
        }
        if step < LONGEST_TRAIL {
            found = reader.look_all(taken_in(reader, &found)).await;
        }
    }
}

/// The links to the terms, the plainest first.
pub(super) fn published(reader: &Reader) -> Vec<Look> {
    let site = &reader.site;
    let binding = links_in(site, &[Sought::SignUp, Sought::LogIn, Sought::Start, Sought::Home]);
    let mut mentioned = links_in(site, &[Sought::DocPage, Sought::LlmsTxt]);
    mentioned.extend(indexes::locations(site, false).into_iter().map(|(url, via)| (Link::to(url), via)));
    // Docs link to other vendors' terms, and use the bare word for other things.
    mentioned.retain(|(link, _)| {
        let is_apart = !reader.is_in_docs(&link.url) && page_key(&link.url).matches('/').count() <= 2;
        Naming::of(link).is_some_and(|naming| naming == Naming::Full || is_apart) && reader.is_own(&link.url)
    });
    let named = binding.into_iter().chain(mentioned).filter(|(link, _)| may_be_the_terms(link));
    let mut named: Vec<_> = named.filter_map(|(link, via)| Some((Naming::of(&link)?, link, via))).collect();
    if named.iter().any(|(naming, ..)| *naming > Naming::Legal) {
        named.retain(|(naming, ..)| *naming > Naming::Legal);
    } else {
        named.retain(|(_, link, _)| reader.is_own(&link.url));
    }
    named.sort_by_key(|(naming, link, _)| Reverse((reader.is_own(&link.url), *naming)));
    looks(reader, named.into_iter().map(|(_, link, via)| (link, via)))
}

fn taken_in(reader: &Reader, terms: &[Document]) -> Vec<Look> {
    let links = terms.iter().flat_map(|document| {
        let is_same_party =
            |link: &Link| reader.is_own(&link.url) || link.url.origin() == document.url().origin();
        let text = reader.site.text_of(document).map_or("", |page| &page.text);
        // A link that only the footer has is not part of the agreement.
        let is_cited =
            move |link: &Link| is_policy(link) && link.rel != "alternate" && text.contains(&link.text);
        let links = reader.site.links(document).into_iter();
        links
            .filter(move |link| is_cited(link) && is_readable(link) && is_same_party(link))
            .map(|link| (link, document.seq()))
    });
    looks(reader, links)
}

/// A look at each page that has had none yet.
fn looks(reader: &Reader, links: impl Iterator<Item = (Link, Seq)>) -> Vec<Look> {
    let key = |url: &Url| (reader.session.gate.mapped(url).origin(), page_key(url));
    let read = reader.site.documents(Sought::Terms).flat_map(|terms| [&terms.look.url, terms.url()]);
    let mut seen: HashSet<_> = read.map(key).collect();
    let new = links.filter(|(link, _)| seen.insert(key(&link.url)));
    new.take(MOST_AT_ONCE).map(|(link, via)| Look::linked(Sought::Terms, link.url, via)).collect()
}

fn may_be_the_terms(link: &Link) -> bool {
    is_readable(link) && !is_a_captchas(&link.url)
}

fn is_readable(link: &Link) -> bool {
    is_page_address(&link.url) || pattern!(r"\.(pdf|txt)$").is_match(link.url.path())
}
