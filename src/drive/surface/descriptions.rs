//! The descriptions of a product's API that a session holds, and their second reading with a credential.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::{graphql, inferred, outline};
use crate::drive::Session;
use crate::drive::scenario::Need;
use crate::formats::docs::viewer;
use crate::formats::openapi::{Source, Spec};
use crate::trace::{Document, Exchange, Found, Kind, Look, Presence, Purpose, Site, Sought, Stop};
use crate::wire::{ACCEPT_DATA, Call, Credential};

const MOST_ASKED_AGAIN: usize = 12;

/// Where the signed-in app says that its API is described.
#[derive(Clone, Default)]
pub(super) struct DocsLinks(pub RefCell<BTreeSet<Url>>);

/// Every operation that the session knows, in one spec. `Operation::source` says where each is from.
pub(crate) fn spec_of(session: &Session) -> Option<Arc<Spec>> {
    match (session.site().spec(), session.known.beyond_spec.get()) {
        (Some(found), Some(other)) if other.source() == Source::Graphql => {
            Some(Arc::new(found.spec.joined(&other)))
        }
        (found, other) => found.map(|found| found.spec.clone()).or(other),
    }
}

/// Fetches the spec and the GraphQL schema with `credential`, since many are hidden or grow after signing in.
/// Says whether [`spec_of`] now has more operations, or knows more of them.
pub(crate) async fn reread_descriptions(session: &Session, credential: &Credential) -> Result<bool, Stop> {
    let count = || spec_of(session).map_or(0, |spec| spec.operations().len());
    let (site, before) = (session.site(), count());
    if let Some(asked) = site.documents(Sought::GraphqlSchema).find(|it| credential.is_for(&it.look.url)) {
        graphql::introspect(session, Look::clone(&asked.look), Some(credential)).await?;
    }
    let knows_fields = inferred::ask_options_again(session, credential).await;
    let (mut pending, mut seen) = (spec_leads(&site), HashSet::new());
    for url in session.known.part::<DocsLinks>().0.take() {
        pending.push_front(Look::new(Sought::Spec, url, Found::Link));
    }
    if site.spec().is_none() {
        pending.extend(beside_app_calls(&site));
    }
    while seen.len() < MOST_ASKED_AGAIN
        && let Some(look) = pending.pop_front()
    {
        if !credential.is_for(&look.url) || !seen.insert(look.url.clone()) {
            continue;
        }
        let call = Call::get(look.url.clone(), Purpose::Document).accept(ACCEPT_DATA).found(look.found);
        let answer = session.gate.send(call.credential(credential).large()).await?;
        // A refusal adds nothing to what the first look showed.
        if !answer.succeeded() {
            continue;
        }
        let document = keep(session, Look { sought: Sought::Spec, ..look.clone() }, &answer);
        if document.spec().is_some() {
            break;
        }
        for url in viewer::spec_addresses(document.text(), document.url()) {
            pending.push_front(Look { url, via: Some(answer.seq), ..look.clone() });
        }
    }
    inferred::ask_who_calls(session, credential).await;
    update_operations(session);
    Ok(knows_fields || count() > before)
}

/// Where a credential may show more: the spec's own address, and those of specs and viewers that were refused.
fn spec_leads(site: &Site) -> VecDeque<Look> {
    let is_in_use = |document: &Document| site.spec().is_some_and(|found| found.seq == document.seq());
    let is_refused = |document: &Document| document.exchange().is_some_and(Exchange::refuses_credential);
    let mut leads: Vec<&Document> = (site.documents(Sought::Spec).chain(site.documents(Sought::Reference)))
        .filter(|document| is_in_use(document) || is_refused(document))
        .collect();
    leads.sort_by_key(|document| (!is_in_use(document), *document.presence() != Presence::Protected));
    leads.into_iter().map(|document| Look::clone(&document.look)).collect()
}

/// The usual names of a spec, under the bases that the app's own calls show.
fn beside_app_calls(site: &Site) -> Vec<Look> {
    let urls = inferred::under_app_bases(site, &["openapi.json", "swagger.json", "schema/"]);
    urls.into_iter().map(|url| Look::new(Sought::Spec, url, Found::Guess)).collect()
}

/// Records `answer` as what came of `look`, for the rest of the drive and for grading.
pub(super) fn keep(session: &Session, look: Look, answer: &Exchange) -> Document {
    let look = Look { answer: Some(answer.seq), control: None, withheld: None, ..look };
    let seq = session.gate.record(Kind::Look(Box::new(look.clone())));
    let mut site = Site::clone(&session.site());
    let document = site.add(seq, look, Some(answer), None);
    session.known.site.set(Rc::new(site));
    document
}

/// Brings [`spec_of`] up to date with the site, and lets the scenarios that need operations run.
pub(crate) fn update_operations(session: &Session) {
    if let Some(spec) = outline::beyond_spec(&session.site()) {
        session.known.beyond_spec.set(Arc::new(spec));
    }
    if spec_of(session).is_some() {
        session.provide(Need::Spec);
    }
}
