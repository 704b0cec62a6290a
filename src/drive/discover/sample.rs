//! Chooses and reads the doc pages: the same ones each time, and first those that the criteria ask about.
//!
//! A page is known by its address, by each label that navigation or llms.txt gives it, and by its text in llms-full.txt.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use strum::IntoEnumIterator;
use url::Url;

use super::docs_root::Entry;
use super::{Reader, indexes, links_in};
use crate::formats::docs::example::examples;
use crate::formats::page::Link;
use crate::formats::text::pattern::pattern;
use crate::lexicon::claims::{Claim, Support};
use crate::lexicon::site_links;
use crate::lexicon::topic::{Topic, is_page_address, page_key};
use crate::trace::{DocsSample, Kind, Look, Seq, Site, Sought};

/// How many pages are read before their links get a say in what comes next: three times what is in flight.
const WAVE: usize = 18;
const MOST_KNOWN: usize = 10_000;
const MOST_UNREAD_RECORDED: usize = 1000;

pub(super) async fn read(reader: &mut Reader, Entry { root, look }: Entry) {
    reader.site.sample = Some(DocsSample { root: root.clone(), unread: Vec::new() });
    let mut frontier = Frontier::new(root);
    frontier.taken.insert(page_key(&look.url));
    let mut read = vec![reader.look(look).await];
    let mut links = links_in(&reader.site, &[Sought::LlmsTxt, Sought::Start, Sought::Home]);
    links.extend(indexes::locations(&reader.site, false).into_iter().map(|(url, via)| (Link::to(url), via)));
    let (mut offered, mut is_indexed) = (HashSet::new(), false);
    let mut budget = reader.session.gate.limits().doc_pages.saturating_sub(1);
    while !read.is_empty() {
        reader.render_shells(&read).await;
        frontier.taken.extend(read.iter().map(|page| page_key(page.url())));
        let new =
            read.iter().flat_map(|page| reader.site.links(page).into_iter().map(|link| (link, page.seq())));
        for (link, via) in new.chain(links.drain(..)) {
            // Each page repeats the site's navigation.
            if offered.insert((link.url.clone(), link.text.clone())) {
                frontier.offer(reader.session.gate.mapped(&link.url), &link.text, via);
            }
        }
        if !is_indexed {
            frontier.index(reader);
            is_indexed = true;
        }
        if frontier.waiting().count() > budget {
            frontier.settle(&reader.site);
        }
        let wave = frontier.take(budget.min(WAVE));
        budget -= wave.len();
        read = reader.look_all(wave).await;
    }
    let unread = frontier.waiting().take(MOST_UNREAD_RECORDED).map(|(_, page)| page.url.clone()).collect();
    let sample = DocsSample { root: frontier.root, unread };
    reader.session.gate.record(Kind::DocsSample(sample.clone()));
    reader.site.sample = Some(sample);
}

struct Frontier {
    root: Url,
    /// By page key.
    known: BTreeMap<String, Candidate>,
    taken: HashSet<String>,
    /// How many pages on each topic were taken.
    turns: HashMap<Option<Topic>, usize>,
    /// The claims that no page has shown yet.
    open: Vec<Claim>,
    /// The keys of the pages that llms-full.txt holds.
    bundled: HashSet<String>,
}

struct Candidate {
    url: Url,
    via: Seq,
    topic: Option<Topic>,
    /// How likely it is to be the page on its topic.
    relevance: u8,
    /// How early it was first named. Authors list what matters first.
    position: usize,
}

impl Frontier {
    fn new(root: Url) -> Self {
        let (known, taken, turns, bundled) = Default::default();
        Self { root, known, taken, turns, open: Claim::iter().collect(), bundled }
    }

    /// Learns what llms.txt says of each page after its link, and what llms-full.txt holds of it.
    fn index(&mut self, reader: &Reader) {
        const SHOWS_A_CALL: u8 = 4;
        if let Some(index) = reader.site.llms_txt().and_then(|file| file.page()) {
            let blurbs: HashMap<&str, &str> =
                index.text.lines().filter_map(|line| line.split_once(": ")).collect();
            for link in &index.links {
                let blurb = blurbs.get(link.text.as_str()).copied().unwrap_or_default();
                if let Some(page) = self.known.get_mut(&page_key(&link.url)) {
                    page.topic = page.topic.or_else(|| Topic::iter().find(|topic| topic.is_named_by(blurb)));
                }
            }
        }
        for (file, page) in reader.site.bundled_pages() {
            let key = page_key(&page.url);
            self.offer(reader.session.gate.mapped(&page.url), page.heading(), file.seq());
            let quickstart = self.known.get_mut(&key).filter(|known| known.topic == Some(Topic::Quickstart));
            if let Some(known) = quickstart
                && !examples(page).is_empty()
            {
                known.relevance = known.relevance.saturating_add(SHOWS_A_CALL);
            }
            self.bundled.insert(key);
        }
    }

    /// Drops the claims that the pages in hand show.
    fn settle(&mut self, site: &Site) {
        let is_shown = |claim: Claim| {
            site.passages_in(claim, site.doc_pages())
                .first()
                .is_some_and(|best| best.support == Support::Shown)
        };
        self.open.retain(|claim| !is_shown(*claim));
    }

    fn offer(&mut self, mut url: Url, label: &str, via: Seq) {
        url.set_query(None);
        if self.known.len() >= MOST_KNOWN || !self.holds(&url) {
            return;
        }
        let topic = Topic::iter().find(|topic| topic.fits(label, &url));
        let new = Candidate { url: url.clone(), via, topic, relevance: 0, position: self.known.len() };
        let known = self.known.entry(page_key(&url)).or_insert(new);
        known.topic = known.topic.or(topic);
        if let Some(topic) = topic.filter(|topic| known.topic == Some(*topic)) {
            known.relevance = known.relevance.max(1 + topic.certainty(label, &url));
        }
        // The page is what people see; its Markdown is looked for as a twin.
        if is_markdown(&known.url) && !is_markdown(&url) {
            (known.url, known.via) = (url, via);
        }
    }

    fn holds(&self, url: &Url) -> bool {
        let path = format!("{}/", url.path());
        if url.origin() != self.root.origin() {
            return false;
        }
        let Some(inner) = path.strip_prefix(self.root.path()) else {
            return false;
        };
        is_page_address(url) && site_links::may_be_doc_page(inner)
    }

    fn waiting(&self) -> impl Iterator<Item = (&String, &Candidate)> {
        self.known.iter().filter(|(key, _)| !self.taken.contains(*key))
    }

    /// The topics take turns, so that a large reference cannot crowd out the one page on errors.
    fn take(&mut self, most: usize) -> Vec<Look> {
        let mut looks = Vec::new();
        // With the few pages that llms-full.txt lacks, the docs are read whole.
        let lacking = self.waiting().filter(|(key, _)| !self.bundled.contains(*key)).count();
        let completes = !self.bundled.is_empty() && lacking <= most;
        while looks.len() < most {
            let rank = |(key, page): &(&String, &Candidate)| {
                let turns = self.turns.get(&page.topic).copied().unwrap_or_default();
                let is_bundled = self.bundled.contains(*key);
                let pages_a_turn = match page.topic {
                    // Guides and the reference are the bulk of the docs.
                    None | Some(Topic::Reference) => 4,
                    Some(topic) if !is_bundled && self.open.iter().any(|claim| claim.topic() == topic) => 3,
                    Some(_) => 1,
                };
                (
                    if completes && !is_bundled { 0 } else { turns / pages_a_turn },
                    page.topic.is_none(),
                    page.topic,
                    Reverse(page.relevance),
                    key.matches('/').count(),
                    page.position,
                )
            };
            let Some((key, page)) = self.waiting().min_by_key(rank) else { break };
            let (key, topic) = (key.clone(), page.topic);
            looks.push(Look::linked(Sought::DocPage, page.url.clone(), page.via));
            *self.turns.entry(topic).or_default() += 1;
            self.taken.insert(key);
        }
        looks
    }
}

fn is_markdown(url: &Url) -> bool {
    pattern!(r"\.mdx?$").is_match(url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken(paths: &[String], most: usize) -> Vec<String> {
        let root: Url = "https://example.com/docs/".parse().unwrap();
        let mut frontier = Frontier::new(root.clone());
        for path in paths {
            frontier.offer(root.join(path).unwrap(), "", 0);
        }
        frontier.take(most).iter().map(|look| look.url.path().to_owned()).collect()
    }

    #[test]
    fn pages_that_verdicts_need_come_before_the_bulk() {
        let mut paths: Vec<String> = (0..100).map(|n| format!("reference/op{n}")).collect();
        paths.extend(["guides/errors", "quickstart"].map(String::from));
        assert_eq!(taken(&paths, 3), ["/docs/quickstart", "/docs/guides/errors", "/docs/reference/op0"]);
    }

    #[test]
    fn each_page_is_taken_once_and_only_from_the_docs() {
        let paths = [
            "a.md",
            "a/?x=1",
            "fr/a",
            "1.2/a",
            "logo.png",
            "/pricing",
            "/docsearch",
            "logout",
            "search.html",
        ];
        assert_eq!(taken(&paths.map(String::from), 9), ["/docs/a/"]);
    }
}
