//! Which of the docs the drive did not get to read, so that what they may hold is not called missing.

use std::collections::HashSet;

use url::Url;

use super::{Document, Site};
use crate::formats::page::Page;
use crate::lexicon::topic::{Topic, page_key};
use crate::trace::{Cause, Sought, Stop};

impl Site {
    /// The pages that llms-full.txt is made of.
    pub fn bundled_pages(&self) -> impl Iterator<Item = (&Document, &Page)> {
        let mut seen = HashSet::new();
        let files = self.documents(Sought::LlmsFull).filter(move |file| seen.insert(file.url()));
        files.flat_map(|file| file.bundled_pages().iter().map(move |page| (file, page)))
    }

    /// Why the docs were not read whole.
    pub fn unread_docs(&self) -> Option<Stop> {
        let failed_page = self.failed_pages().next().map(|(_, stop)| stop);
        failed_page.or_else(|| left_out(&self.pages_left_out()))
    }

    /// Why a page on one of `topics` was not read, going by its address and by the links to it.
    pub fn unread_page_on(&self, topics: &[Topic]) -> Option<Stop> {
        let labelled: HashSet<String> = self
            .docs_then_pages()
            .flat_map(|(_, page)| &page.links)
            .filter(|link| topics.iter().any(|topic| topic.is_named_by(&link.text)))
            .map(|link| page_key(&link.url))
            .collect();
        let is_on_topic =
            |url: &Url| topics.iter().any(|topic| topic.is_at(url)) || labelled.contains(&page_key(url));
        let failed = self.failed_pages().find(|(page, _)| is_on_topic(&page.look.url)).map(|(_, stop)| stop);
        failed.or_else(|| {
            left_out(&self.pages_left_out().into_iter().filter(|url| is_on_topic(url)).collect::<Vec<_>>())
        })
    }

    /// The doc pages that were asked for and gave no answer that settles anything.
    fn failed_pages(&self) -> impl Iterator<Item = (&Document, Stop)> {
        let reference =
            self.documents(Sought::Reference).filter(|page| page.look.is_named() && !page.is_out_of_scope());
        self.documents(Sought::DocPage).chain(reference).filter_map(|page| Some((page, page.doubt()?)))
    }

    /// The pages beyond the sample that llms-full.txt does not hold either.
    fn pages_left_out(&self) -> Vec<&Url> {
        let bundled: HashSet<String> = self.bundled_pages().map(|(_, page)| page_key(&page.url)).collect();
        let unread = self.sample.iter().flat_map(|sample| &sample.unread);
        let mut left: Vec<&Url> = unread.filter(|url| !bundled.contains(&page_key(url))).collect();
        let gives_addresses = bundled.len() > 1;
        if gives_addresses
            && !left.is_empty()
            && let Some(mapped) = self
                .whole_sitemap()
                .filter(|mapped| mapped.intersection(&bundled).count() * 10 >= bundled.len() * 9)
        {
            // Most docs have links to addresses that have moved. Two indexes that agree would not both lack a page.
            left.retain(|url| mapped.contains(&page_key(url)));
        }
        if left.is_empty() || (!gives_addresses && self.bundle_holds_the_sample()) {
            Vec::new()
        } else {
            left
        }
    }

    /// The pages that the sitemaps list, if every sitemap that an index names was read.
    fn whole_sitemap(&self) -> Option<HashSet<String>> {
        let files = self.documents(Sought::Sitemap).filter_map(|file| Some((file, file.sitemap()?)));
        let (indexes, maps): (Vec<_>, Vec<_>) = files.partition(|(_, map)| map.is_index);
        let was_read = |url: &Url| maps.iter().any(|(file, _)| file.path() == url.path());
        let is_whole = indexes.iter().flat_map(|(_, index)| &index.locations).all(was_read);
        is_whole.then(|| maps.iter().flat_map(|(_, map)| &map.locations).map(page_key).collect())
    }

    /// A file that names no addresses is taken to hold all pages if it has the titles of nearly all that were read.
    fn bundle_holds_the_sample(&self) -> bool {
        let headings = self.bundled_pages().flat_map(|(_, page)| &page.headings);
        let titles: HashSet<&str> = headings.map(|heading| heading.text.as_str()).collect();
        let held = self.doc_pages().filter(|(_, page)| titles.contains(page.heading())).count();
        held > 0 && held * 10 >= self.doc_pages().count() * 8
    }
}

fn left_out(pages: &[&Url]) -> Option<Stop> {
    let reason =
        format!("The sample left out {} of the doc pages, such as {}.", pages.len(), pages.first()?.path());
    Some(Stop::new(Cause::OverLimit, reason).with_remedy("Raise limits.doc_pages in a drive file."))
}
