//! Finds the credential in an answer and the place where it goes, by trying it on a guarded read.

use serde_json::Value;
use url::Url;

use super::halt::{fault, stuck, wall_in};
use super::reads::{self, TestRead};
use super::survey::Survey;
use super::{Account, Proved, placements};
use crate::drive::Session;
use crate::lexicon::key_candidates;
use crate::trace::{Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Credential, Placement};

const MAX_TOKENS: usize = 3;

/// A credential for the product's API and MCP server, and for nothing else. `kind` names it in the trace.
pub(crate) fn credential(session: &Session, kind: &str, secret: &str, placement: Placement) -> Credential {
    let survey = session.survey();
    let audience = in_scope(session, survey.audience.iter());
    let issuer = audience.first().copied().unwrap_or(session.target());
    Credential::new(session.credential_name(kind), secret, placement, issuer).also_for(audience)
}

fn in_scope<'u>(session: &Session, urls: impl Iterator<Item = &'u Url>) -> Vec<&'u Url> {
    urls.filter(|url| session.gate.scope().holds(&session.gate.mapped(url))).collect()
}

/// Each token in each likely place.
pub(crate) fn placed(session: &Session, kind: &str, tokens: &[String]) -> Vec<Credential> {
    let (placements, model) =
        (placements::likeliest(session), credential(session, kind, "", Placement::bearer()));
    let mut trials = Vec::new();
    for token in tokens.iter().take(MAX_TOKENS) {
        session.gate.secrets().learn(token, SecretKind::Token);
        trials.extend(placements.iter().map(|placement| model.with_secret(token).placed(placement.clone())));
    }
    trials
}

/// A session of these cookies, with its CSRF token if it has one.
pub(crate) fn of_cookies(session: &Session, cookies: &str, answer: Option<&Value>) -> Credential {
    let csrf = placements::csrf(&session.survey(), cookies, answer);
    credential(session, "cookie", cookies, Placement::header("cookie")).with(csrf)
}

/// Every way in which `answer` may hold a credential, the likeliest first.
pub(crate) fn in_answer(session: &Session, kind: &str, answer: &Exchange) -> Vec<Credential> {
    let (mut tokens, survey) = (answer.tokens(), session.survey());
    if tokens.is_empty() && answer.why.purpose == Purpose::SignIn {
        tokens.extend(answer.json().and_then(key_candidates::id_of_session).map(str::to_owned));
    }
    let mut trials = placed(session, kind, &tokens);
    if let Some(model) = trials.first().cloned() {
        for token in &tokens {
            let sets = placements::in_sets(&survey, token, answer).into_iter();
            trials.extend(
                sets.map(|(placement, others)| model.with_secret(token).placed(placement).with(others)),
            );
        }
    }
    trials.extend(answer.cookies().map(|cookies| of_cookies(session, &cookies, answer.json())));
    trials
}

/// The first of `trials` that opens a guarded read.
pub(crate) async fn prove(session: &Session, trials: &[Credential]) -> Result<Option<Proved>, Halt> {
    // Where the description is behind the login, only a credential can show what is guarded.
    for likeliest in [trials.first(), trials.iter().skip(1).find(|trial| trial.is_cookie_session())] {
        if let Some(credential) = likeliest
            && !session.survey().is_locked()
        {
            Survey::look_again(session, credential).await;
        }
    }
    let survey = session.survey();
    let reads: Vec<_> = survey.guarded.iter().map(|read| &read.anonymous.url).collect();
    let widened = |trial: &Credential| trial.clone().also_for(in_scope(session, reads.iter().copied()));
    prove_on(session, &trials.iter().map(widened).collect::<Vec<_>>(), &survey.guarded).await
}

pub(crate) async fn prove_on(
    session: &Session,
    trials: &[Credential],
    reads: &[TestRead],
) -> Result<Option<Proved>, Halt> {
    let (mut doubt, mut wall, mut trials) = (None, None, trials.to_vec());
    for read in reads {
        let mut recognised = Vec::new();
        for credential in trials.iter().filter(|credential| credential.is_for(&read.anonymous.url)) {
            let trial = read.try_with(session, credential, Purpose::Proof).await?;
            if trial.worked {
                if !credential.is_cookie_session() {
                    session.known.auth().placement.set(credential.placement.clone());
                }
                let (credential, read) = (credential.clone(), read.clone());
                return Ok(Some(Proved {
                    credential,
                    read,
                    proof: trial.seq,
                    answer: trial.exchange,
                    entry: None,
                }));
            }
            doubt = doubt.or(trial.inconclusive());
            if trial.status() == Some(403) && read.anonymous.status() == Some(401) {
                recognised.push(credential.clone());
                wall = wall.or(trial.exchange.as_ref().and_then(wall_in));
            }
            // A password that is plainly wrong here is wrong everywhere, and each try may count toward a lockout.
            let is_password = trials.len() == 1 && matches!(credential.placement, Placement::Basic { .. });
            if is_password && trial.status() == Some(401) {
                return Ok(None);
            }
        }
        if !recognised.is_empty() {
            trials = recognised;
        }
    }
    wall.or(doubt.map(Halt::from)).map_or(Ok(None), Err)
}

/// Holds the first of `trials` that works. If none does, the likeliest may still manage keys.
pub(crate) async fn take_session(
    session: &Session,
    account: &mut Account,
    trials: Vec<Credential>,
) -> Result<bool, Halt> {
    let proved = match prove(session, &trials).await? {
        None if !trials.is_empty() => {
            let own = Vec::from_iter(reads::of_own_record(session, account).await);
            prove_on(session, &trials, &own).await?
        }
        proved => proved,
    };
    if let Some(proved) = proved {
        account.hold(proved);
        return Ok(true);
    }
    // Products replace a session's token as sign-up goes on, so the newest is the one to keep.
    let token = trials.iter().find(|trial| !trial.is_cookie_session());
    account.unproved = token.cloned().or(account.unproved.take()).or(trials.into_iter().next());
    Ok(false)
}

/// Why what the product gave in `issued` has opened nothing.
pub(crate) fn unproved(session: &Session, issued: &Exchange) -> Halt {
    let survey = session.survey();
    let names_its_place = survey.guarded.iter().flat_map(TestRead::challenges).any(|it| it.is("bearer"));
    if !survey.is_locked() {
        stuck("No harmless read refuses an anonymous caller, so no credential can be proved.")
    } else if names_its_place && !issued.tokens().is_empty() {
        fault(issued.seq, format!("the product refuses the token that {} gave", issued.label()))
    } else {
        stuck(format!("The drive found nothing in the answer to {} that opens the API.", issued.label()))
    }
}
