//! Finds the API when it is not where its spec says, as when the spec names no server or another deployment's.

use std::rc::Rc;

use url::Url;

use super::reads::{self, TestRead};
use crate::drive::Session;
use crate::formats::openapi::{Operation, Spec};
use crate::formats::schema::Generator;
use crate::trace::{ApiBase, Exchange, Kind, Purpose, Seq, Site, Stop};
use crate::wire::{Call, Effect};

const USUAL_BASES: [&str; 4] = ["/", "/api", "/api/v1", "/v1"];
const READS_TRIED: usize = 2;

/// If none of the `tried` reads reached the API, looks for it. Says whether the session's spec now leads there.
pub(super) async fn if_missed(session: &Session, tried: &[Result<TestRead, Stop>]) -> bool {
    let Some(spec) = session.site().spec().map(|found| found.spec.clone()) else { return false };
    if session.drive.hints.api.is_some() {
        return false;
    }
    let mut answers = tried.iter().flatten();
    if answers.any(|read| read.anonymous.exchange.as_ref().is_none_or(|answer| !answer.finds_no_route())) {
        return false;
    }
    let reads = reads::likeliest(session, spec.operations());
    for base in candidates(session, &spec) {
        for operation in reads.iter().take(READS_TRIED) {
            if let Some(shown_by) = answers_at(session, operation, &base).await {
                let mut site = Site::clone(&session.site());
                site.move_api(base.clone());
                session.known.site.set(Rc::new(site));
                session.gate.record(Kind::ApiBase(ApiBase { url: base, shown_by }));
                return true;
            }
        }
    }
    false
}

/// The stated paths on the deployment at hand, the folders above the spec, and then the usual ones.
fn candidates(session: &Session, spec: &Spec) -> Vec<Url> {
    let is_own = |url: &Url| session.gate.scope().is_in_deployment(&session.gate.mapped(url));
    let near = Some(spec.url()).filter(|url| is_own(url)).unwrap_or(session.target());
    let stated = spec.servers();
    let above = near.path().rmatch_indices('/').map(|(at, _)| &near.path()[..at.max(1)]);
    let mut bases: Vec<Url> = Vec::new();
    for path in stated.iter().map(Url::path).chain(above).chain(USUAL_BASES) {
        let mut base = near.clone();
        base.set_query(None);
        base.set_path(path);
        let is_same =
            |other: &Url| other.as_str().trim_end_matches('/') == base.as_str().trim_end_matches('/');
        if !stated.iter().chain(&bases).any(is_same) {
            bases.push(base);
        }
    }
    bases
}

/// The exchange that shows `operation` below `base`, beside a made-up path that is answered otherwise.
async fn answers_at(session: &Session, operation: &Operation, base: &Url) -> Option<Seq> {
    let draft = reads::draft_of(session, operation, &mut Generator::new(0)).at_server(base.clone());
    let mut call = draft.call(Purpose::LocateApi, Effect::Read).ok()?;
    call.why.operation = None;
    let answer = session.gate.send(call).await.ok()?;
    if answer.finds_no_route() || !(answer.worked() || answer.refuses_credential()) {
        return None;
    }
    let made_up = format!("{}/roadtest-no-such-route", base.as_str().trim_end_matches('/')).parse().ok()?;
    let control = session.gate.send(Call::get(made_up, Purpose::MadeUpPath)).await.ok()?;
    let is_alike = |control: &Exchange| control.status() == answer.status() && !control.finds_no_route();
    (!is_alike(&control)).then_some(answer.seq)
}
