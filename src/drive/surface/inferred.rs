//! Gathers what operations can be inferred from where nothing describes them: an API's root, `OPTIONS`, and the
//! calls of the product's own web app.

use std::collections::BTreeSet;
use std::rc::Rc;

use futures::future::join_all;
use http::Method;
use url::Url;

use super::descriptions::{DocsLinks, keep, update_operations};
use super::outline::api_roots;
use crate::drive::Session;
use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::lexicon::site_links::leads_to_api_docs;
use crate::trace::{Document, Exchange, Found, Kind, Look, Purpose, Site, Sought};
use crate::wire::{Call, Credential, Effect, Gate};

const MOST_ROUTES: usize = 60;
const MOST_APP_CALLS: usize = 100;
/// Stands for any object in an address. No counter has come this far.
const ANY_ID: u32 = 2_147_483_000;

/// Asks which methods each listed route takes, and for one that takes a POST, which its objects take.
pub(crate) async fn ask_options(session: &Session) {
    let site = session.site();
    if site.spec().is_some() || site.first(Sought::GraphqlSchema).is_some() {
        return;
    }
    let routes =
        api_roots(&site).flat_map(|(_, routes)| routes).filter(|route| !route.path().contains("%7B"));
    let answers = options(session, routes.take(MOST_ROUTES).collect(), None).await;
    let collections = answers.iter().filter(|answer| takes_post(answer)).map(Exchange::asked_url);
    options(session, collections.filter_map(one_object).collect(), None).await;
}

/// Asks again where a POST is taken, since its fields are told only to a caller who may send it.
/// Says whether any were.
pub(super) async fn ask_options_again(session: &Session, credential: &Credential) -> bool {
    let site = session.site();
    if site.spec().is_some() || site.first(Sought::GraphqlSchema).is_some() {
        return false;
    }
    let asked: Vec<&Exchange> = site.documents(Sought::Options).filter_map(|look| look.exchange()).collect();
    let is_told = |url: &Url| {
        asked.iter().any(|it| it.asked_url() == url && it.why.credential.is_some() && it.succeeded())
    };
    let is_asked = |url: &Url| asked.iter().any(|it| it.asked_url() == url);
    let taking_posts =
        asked.iter().filter(|answer| takes_post(answer)).map(|answer| answer.asked_url().clone());
    // The app's own calls show routes that nothing listed before the login.
    let called = site.documents(Sought::AppCall).filter_map(|call| call.url().join(call.url().path()).ok());
    let routes: BTreeSet<Url> = taking_posts.chain(called.filter(|url| !is_asked(url))).collect();
    let due = routes.into_iter().filter(|url| credential.is_for(url) && !is_told(url)).take(MOST_ROUTES);
    let answers = options(session, due.collect(), Some(credential)).await;
    let collections = answers.iter().filter(|answer| takes_post(answer)).map(Exchange::asked_url);
    let objects = collections.filter_map(one_object).filter(|url| !is_asked(url));
    options(session, objects.collect(), Some(credential)).await;
    answers.iter().any(Exchange::succeeded)
}

/// Each of `names` under each base that the app's own calls show, such as `/app/api/v3/`.
pub(super) fn under_app_bases(site: &Site, names: &[&str]) -> Vec<Url> {
    const MOST_BASES: usize = 3;
    let base_of = |call: &Document| {
        let base = pattern!(r"^.*?/(api/v\d+|api|v\d+)/").find(call.path())?;
        call.url().join(base.as_str()).ok()
    };
    let bases: BTreeSet<Url> = site.documents(Sought::AppCall).filter_map(base_of).collect();
    bases
        .iter()
        .take(MOST_BASES)
        .flat_map(|base| names.iter().filter_map(|name| base.join(name).ok()))
        .collect()
}

/// Where the app has only written, no read is known that could prove a credential. Most APIs have one on the caller.
pub(super) async fn ask_who_calls(session: &Session, credential: &Credential) {
    let site = session.site();
    let is_read =
        |call: &Document| call.exchange().is_some_and(|it| it.request.method == Method::GET && it.worked());
    if site.spec().is_some() || site.documents(Sought::AppCall).any(is_read) {
        return;
    }
    for url in
        under_app_bases(&site, &["user", "me", "users/me"]).into_iter().filter(|url| credential.is_for(url))
    {
        let call = Call::get(url.clone(), Purpose::LocateApi).accept("application/json").no_redirects();
        if let Ok(answer) = session.gate.send(call.credential(credential)).await
            && answer.worked()
            && answer.json().is_some()
        {
            keep(session, Look::new(Sought::AppCall, url, Found::Guess), &answer);
            return;
        }
    }
}

async fn options(session: &Session, routes: Vec<Url>, credential: Option<&Credential>) -> Vec<Exchange> {
    let ask = |route| {
        let call =
            Call::new(Method::OPTIONS, route, Purpose::Document, Effect::Read).accept("application/json");
        session.gate.send(call.credential(credential).no_redirects())
    };
    let answers: Vec<Exchange> = join_all(routes.into_iter().map(ask)).await.into_iter().flatten().collect();
    for answer in answers.iter().filter(|answer| answer.header("allow").is_some()) {
        keep(session, Look::new(Sought::Options, answer.asked_url().clone(), Found::Link), answer);
    }
    answers
}

fn takes_post(answer: &Exchange) -> bool {
    answer.header("allow").is_some_and(|methods| methods.contains("POST"))
}

fn one_object(collection: &Url) -> Option<Url> {
    let path = collection.path();
    collection
        .join(&if path.ends_with('/') { format!("{path}{ANY_ID}/") } else { format!("{path}/{ANY_ID}") })
        .ok()
}

/// Keeps what a signed-in page shows of the API: the calls that it made, and its links to a description.
pub(crate) fn learn_from_app(session: &Session, requests: &[Exchange], page: &Page) {
    let mut site = Site::clone(&session.site());
    if site.spec().is_some() {
        return;
    }
    keep_app_calls(&session.gate, &mut site, requests);
    session.known.site.set(Rc::new(site));
    let links = page
        .links
        .iter()
        .filter(|link| leads_to_api_docs(link))
        .filter(|link| session.gate.scope().holds(&link.url));
    session.known.part::<DocsLinks>().0.borrow_mut().extend(links.map(|link| link.url.clone()));
    update_operations(session);
}

/// Adds to `site` those of a page's requests that called the product's API.
pub(crate) fn keep_app_calls(gate: &Gate, site: &mut Site, requests: &[Exchange]) {
    for call in requests.iter().filter(|call| is_api_call(call) && gate.scope().holds(&call.request.url)) {
        let known: Vec<_> = site.documents(Sought::AppCall).filter_map(|known| known.exchange()).collect();
        if known.len() < MOST_APP_CALLS
            && known.iter().all(|known| known.outcome_label() != call.outcome_label())
        {
            let look = Look {
                answer: Some(call.seq),
                ..Look::new(Sought::AppCall, call.request.url.clone(), Found::Link)
            };
            site.add(gate.record(Kind::Look(Box::new(look.clone()))), look, Some(call), None);
        }
    }
}

/// JSON that came from a route, and not from a file.
fn is_api_call(call: &Exchange) -> bool {
    let is_file = call.request.url.path().rsplit('/').next().is_some_and(|last| last.contains('.'));
    call.json().is_some() && !is_file && !matches!(call.status(), Some(404 | 500..))
}
