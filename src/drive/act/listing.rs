//! A list as the executor reads it, to see what a create added.

use serde_json::Value;

use super::label::{self, Label};
use super::{Answer, Executor};
use crate::formats::answer::link_header;
use crate::formats::paging::{self, Next};
use crate::formats::record::Record;
use crate::formats::text::data::{plain_text, walk};
use crate::wire::ledger::StoredCall;

const MAX_PAGES: usize = 10;
/// A page of just this many items may have been cut without a word.
const USUAL_PAGE_SIZES: [usize; 9] = [10, 15, 20, 25, 30, 50, 100, 200, 1000];

pub(super) struct Listing {
    pub items: Vec<Value>,
    /// Nothing suggests that there are further items.
    pub is_whole: bool,
    /// The last page, and its call.
    pub page: (StoredCall, Answer),
}

impl Listing {
    pub async fn read(executor: &Executor<'_>, call: &StoredCall) -> Option<Self> {
        Self::from_page(executor, call, executor.verify(call).await.ok()?, &[]).await
    }

    /// Reads on by the list's own links until a page shows one of `labels`. `None` if the first page failed.
    pub async fn from_page(
        executor: &Executor<'_>,
        call: &StoredCall,
        answer: Answer,
        labels: &[Label],
    ) -> Option<Self> {
        if !answer.worked {
            return None;
        }
        let mut listing = Self::of(call, answer);
        for _ in 1..MAX_PAGES {
            let (call, answer) = &listing.page;
            if !label::sightings(&answer.data, labels).is_empty() {
                break;
            }
            let Some(query) = next_query(answer) else {
                break;
            };
            // Only the query may change: a link could lead anywhere.
            let mut call = call.clone();
            call.url.set_query(Some(&query));
            let Some(answer) = executor.verify(&call).await.ok().filter(|answer| answer.worked) else {
                break;
            };
            let page = Self::of(&call, answer);
            listing.items.extend(page.items);
            listing = Self { items: listing.items, ..page };
        }
        Some(listing)
    }

    pub fn of(call: &StoredCall, answer: Answer) -> Self {
        let nested = || walk(&answer.data).find_map(|(_, value)| value.as_array());
        let items = paging::items(&answer.data).or_else(nested);
        let is_whole = items.is_some_and(|items| match Next::of(&answer.data) {
            Some(next) => next == Next::End,
            None => next_query(&answer).is_none() && !USUAL_PAGE_SIZES.contains(&items.len()),
        });
        Self { items: items.cloned().unwrap_or_default(), is_whole, page: (call.clone(), answer) }
    }

    pub fn item(&self, noun: &str, id: &str) -> Option<&Value> {
        self.items.iter().find(|item| id_of(item, noun) == id)
    }

    /// The one item that `before` lacks, if the list has grown by just that.
    pub fn only_addition(&self, before: &Self, noun: &str) -> Option<&Value> {
        let known: std::collections::HashSet<_> = before.items.iter().map(|item| id_of(item, noun)).collect();
        let mut new = self.items.iter().filter(|item| !known.contains(&id_of(item, noun)));
        new.next().filter(|_| new.next().is_none() && self.items.len() == before.items.len() + 1)
    }
}

pub(super) fn id_of(item: &Value, noun: &str) -> String {
    plain_text(Record::in_answer(item, noun).id().unwrap_or(item))
}

fn next_query(answer: &Answer) -> Option<String> {
    let exchange = answer.exchange.as_ref()?;
    let here = &exchange.request.url;
    let links = link_header::links(&exchange.response.as_ref()?.headers, here);
    let next = match (links.into_iter().find(|link| link.has_rel("next")), Next::of(&answer.data)) {
        (Some(link), _) => link.url,
        (None, Some(Next::At(place))) if place.contains('?') => here.join(&place).ok()?,
        _ => return None,
    };
    next.query().map(String::from)
}
