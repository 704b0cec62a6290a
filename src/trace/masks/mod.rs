//! Keeps other people's records out of the trace, of screenshots and of what models are told.
//!
//! It learns from each event as that is recorded, and masks when the event is written. By then its step is
//! over, so an id that the drive went on to use is known to be the drive's own.

mod exposure;
mod own;
mod privacy;
mod published;
#[cfg(test)]
mod tests;
mod text;
mod words;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use self::exposure::Exposure;
use self::own::Reading;
use self::published::Published;
use self::words::{WordMasks, replaced};
use super::{Body, Event, Exchange, Kind, Purpose, Request, Seq};
use crate::formats::text::pattern::pattern;

/// How deep JSON inside a string inside JSON is followed. Below that it is masked as prose.
const DEEPEST_EMBEDDING: usize = 3;
/// A script of this size is the app's code, and not made for one user.
const SMALLEST_BUNDLE: usize = 50_000;

/// Whose account the drive is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Account {
    #[default]
    None,
    /// One that it made, or a test account.
    Own,
    Persons,
}

/// Clones share what they know.
#[derive(Clone, Default)]
pub(crate) struct Masks(Arc<Mutex<Knowledge>>);

#[derive(Default)]
struct Knowledge {
    account: Account,
    words: WordMasks,
    published: Published,
    exposures: HashMap<Seq, Exposure>,
}

impl Masks {
    /// Tells of an account that the user gave. One that the drive makes is noticed.
    pub fn enter(&self, account: Account) {
        self.knowledge().enter(account);
    }

    pub fn account(&self) -> Account {
        self.knowledge().account
    }

    /// The answer in the event `seq` as a model may see it: as JSON, or as the text of a page.
    pub fn answer(&self, seq: Seq, answer: &Value) -> Value {
        let mut knowledge = self.knowledge();
        match answer {
            Value::String(text) => knowledge.mask_answer(seq, text).into(),
            json => knowledge.mask_answer(seq, &json.to_string()).parse().unwrap_or_default(),
        }
    }

    /// What the browser shows, as a model or a screenshot may.
    pub fn page_text(&self, text: &str) -> String {
        let mut knowledge = self.knowledge();
        if knowledge.account == Account::None { text.to_owned() } else { knowledge.mask_lines(text) }
    }

    pub(super) fn learn(&self, event: &Event) {
        let mut knowledge = self.knowledge();
        knowledge.learn_own(&event.kind);
        if let Some(exposure) = Exposure::of(&event.kind, knowledge.account) {
            knowledge.exposures.insert(event.seq, exposure);
            knowledge.learn_answer(&event.kind, exposure);
        }
    }

    /// Its secrets must have been replaced by now, or they would be masked past recognition.
    pub(super) fn apply(&self, event: &mut Event) {
        let mut knowledge = self.knowledge();
        let exposure = knowledge.exposures.get(&event.seq).copied();
        match (&mut event.kind, exposure) {
            (Kind::Check(check), _) => {
                check.mismatches.iter_mut().for_each(|it| *it = knowledge.mask_literals(it, 0));
            }
            (_, None | Some(Exposure::Published)) => {}
            (Kind::Http(exchange), Some(exposure)) => {
                if exposure != Exposure::Error && is_by_the_product(&exchange.why.purpose) {
                    knowledge.mask_request(&mut exchange.request);
                }
                exchange.response.iter_mut().for_each(|it| knowledge.mask_body(&mut it.body, exposure));
            }
            (Kind::Program(run), Some(exposure)) => {
                let failed = !run.succeeded();
                knowledge.mask_body(&mut run.stderr, if failed { Exposure::Error } else { exposure });
                knowledge.mask_body(&mut run.stdout, exposure);
            }
            (other, Some(exposure)) => {
                other.bodies_mut().into_iter().for_each(|body| knowledge.mask_body(body, exposure));
            }
        }
    }

    fn knowledge(&self) -> MutexGuard<'_, Knowledge> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the product's own page or program composed the request, perhaps of what it had read.
fn is_by_the_product(purpose: &Purpose) -> bool {
    matches!(purpose, Purpose::Browse | Purpose::Sandboxed)
}

impl Knowledge {
    fn enter(&mut self, account: Account) {
        self.account = self.account.max(account);
    }

    fn learn_own(&mut self, event: &Kind) {
        match event {
            Kind::Start(start) => self.words.learn(start.target.as_str()),
            Kind::Http(exchange) => self.learn_from_exchange(exchange),
            Kind::Mcp(call) => own::learn_sent(&call.params, &mut self.words),
            Kind::PageCall(call) => own::learn_sent(&call.input, &mut self.words),
            Kind::Ledger(note) => note.ids.iter().chain([&note.label]).for_each(|it| self.words.learn(it)),
            _ => {}
        }
    }

    fn learn_from_exchange(&mut self, exchange: &Exchange) {
        let (purpose, request) = (&exchange.why.purpose, &exchange.request);
        let submits = matches!(purpose, Purpose::SignUp | Purpose::SignIn) && !request.method.is_safe();
        if submits || *purpose == Purpose::Confirm {
            self.enter(Account::Own);
        }
        if !is_by_the_product(purpose) && *purpose != Purpose::Document {
            own::learn_request(request, &mut self.words);
        }
        // A receipt may come in a header, and be looked for in a list.
        if matches!(purpose, Purpose::Pay | Purpose::RetryPayment | Purpose::BuyPlan) {
            self.words.learn(&exchange.receipt().unwrap_or_default());
        }
    }

    fn learn_answer(&mut self, event: &Kind, exposure: Exposure) {
        let body = match event {
            Kind::Http(exchange) => exchange.response.as_ref().map(|response| &response.body),
            Kind::Mcp(call) => Some(&call.answer),
            Kind::PageTools(page) => Some(&page.tools),
            Kind::PageCall(call) => Some(&call.output),
            Kind::Program(run) => Some(&run.stdout),
            Kind::SocketMessage(message) => Some(&message.body),
            Kind::Notification(notification) => Some(&notification.body),
            _ => None,
        };
        let Some(body) = body else { return };
        match exposure {
            Exposure::Published => self.published.add(body.bytes(), &mut self.words),
            Exposure::Asset if body.size >= SMALLEST_BUNDLE => {
                self.published.add(body.bytes(), &mut self.words)
            }
            Exposure::Error => {
                body.json().into_iter().for_each(|it| own::learn_error_ids(it, &mut self.words))
            }
            Exposure::Data => own::learn_answer(body, Reading::of(event, self.account), &mut self.words),
            Exposure::Xml | Exposure::Page | Exposure::Asset => {}
        }
    }

    fn mask_answer(&mut self, seq: Seq, text: &str) -> String {
        match self.exposures.get(&seq) {
            Some(Exposure::Published) => text.to_owned(),
            Some(Exposure::Error) => self.words.mask_keys(text),
            Some(Exposure::Page) => self.mask_lines(text),
            _ => self.mask_data(text),
        }
    }

    fn mask_body(&mut self, body: &mut Body, exposure: Exposure) {
        let original = body.clone();
        let mask = match (str::from_utf8(original.bytes()), exposure) {
            (_, Exposure::Published) | (Err(_), Exposure::Error) => return,
            (Ok(text), Exposure::Error) => self.words.mask_keys(text),
            (Ok(text), Exposure::Data) => self.mask_data(text),
            (Ok(text), Exposure::Xml | Exposure::Page) => self.mask_markup(text, exposure == Exposure::Page),
            (Err(_), _) | (_, Exposure::Asset) => String::new(),
        };
        body.mask(mask);
        if body.masked && self.published.has_patterns() {
            let pair = original.json().zip(body.json());
            let spoilt = pair.map(|(before, after)| self.published.spoilt(before, after));
            body.scrubbed.extend(spoilt.unwrap_or_default());
        }
    }

    /// A path is structure, unless a part of it is an address or a name with a space.
    fn mask_request(&mut self, request: &mut Request) {
        let (path, query) = (request.url.path(), request.url.query());
        let path = replaced(path, pattern!("[^/]*[@%][^/]*").find_iter(path), |it| self.words.mask(it));
        let query =
            query.map(|query| replaced(query, pattern!("=[^&]*").find_iter(query), |it| self.words.mask(it)));
        request.url.set_path(&path);
        request.url.set_query(query.as_deref());
        self.mask_body(&mut request.body, Exposure::Data);
    }
}
