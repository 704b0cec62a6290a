//! Where in a request a secret may go, by what the product declares, asks for and shows.

use serde_json::Value;

use super::reads::TestRead;
use super::survey::Survey;
use crate::drive::Session;
use crate::formats::account_api::Role;
use crate::formats::openapi::{Location, Operation, SchemeKind, SecurityScheme};
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::pattern::pattern;
use crate::lexicon::key_candidates::{self, names_csrf, names_secret};
use crate::wire::{Companion, Placement};

const MAX_PLACEMENTS: usize = 9;

/// The one that last worked, the declared ones, those that the docs or a refusal name, then the usual ones.
pub(super) fn likeliest(session: &Session) -> Vec<Placement> {
    let (survey, site) = (session.survey(), session.site());
    let mut all: Vec<_> = session.known.auth().placement.get().into_iter().collect();
    // A cookie may open reads, and want a CSRF token for writes.
    let mut schemes: Vec<_> = survey.schemes.iter().filter(|scheme| takes_secret(scheme)).collect();
    schemes
        .sort_by_key(|scheme| matches!(scheme.kind, SchemeKind::ApiKey { location: Location::Cookie, .. }));
    all.extend(schemes.into_iter().flat_map(declared));
    all.extend(survey.guarded.iter().filter_map(TestRead::operation).flat_map(in_parameters));
    for challenge in survey.guarded.iter().flat_map(TestRead::challenges) {
        all.push(if challenge.is("basic") {
            Placement::BasicUser
        } else {
            Placement::scheme(&challenge.scheme)
        });
    }
    let refusals = survey.guarded.iter().filter_map(|read| read.anonymous.exchange.as_ref());
    all.extend(refusals.filter_map(|refusal| named_in(&refusal.text())));
    all.extend(site.docs_text().filter_map(|(_, page)| named_in(&page.full_text)).take(2));
    all.extend([Placement::bearer(), Placement::header("x-api-key")]);
    all.extend(["Token", "JWT"].map(Placement::scheme));
    all.extend(["authorization", "api-key", "x-auth-token", "x-session-token"].map(Placement::header));

    // An address gets logged, so it comes last.
    let (in_query, in_headers): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|placement| matches!(placement, Placement::Query { .. }));
    let mut distinct = Vec::new();
    for placement in in_headers {
        if !distinct.contains(&placement) && distinct.len() < MAX_PLACEMENTS {
            distinct.push(placement);
        }
    }
    distinct.extend(in_query.into_iter().take(1));
    distinct
}

/// An API may declare a header as a scheme that only names a tenant or a user to act as.
fn takes_secret(scheme: &SecurityScheme) -> bool {
    match &scheme.kind {
        SchemeKind::ApiKey { location: Location::Cookie, name } => !names_csrf(name),
        SchemeKind::ApiKey { name, .. } => !key_candidates::names_no_secret(name),
        _ => true,
    }
}

fn declared(scheme: &SecurityScheme) -> Vec<Placement> {
    match &scheme.kind {
        SchemeKind::ApiKey { location: Location::Query, name } => {
            vec![Placement::Query { name: name.clone() }]
        }
        SchemeKind::ApiKey { location: Location::Cookie, name } => vec![Placement::cookie(name)],
        SchemeKind::ApiKey { name, .. } if name.eq_ignore_ascii_case("authorization") => {
            let quoted = pattern!(r#"["'`](\w+)\b[^"'`]*["'`]"#).captures(&scheme.description);
            let described = quoted.map(|word| Placement::scheme(&word[1]));
            described.into_iter().chain([Placement::bearer(), Placement::header(name)]).collect()
        }
        SchemeKind::ApiKey { name, .. } => vec![Placement::header(name)],
        SchemeKind::Http { scheme } if scheme == "basic" => {
            vec![Placement::BasicUser, Placement::Basic { user: "api".into() }]
        }
        SchemeKind::Http { scheme } => vec![Placement::scheme(scheme)],
        SchemeKind::OAuth2 { .. } | SchemeKind::OpenIdConnect { .. } => vec![Placement::bearer()],
    }
}

/// Where `operation` itself says that it takes a secret.
pub(super) fn declared_by(survey: &Survey, operation: &Operation) -> Vec<Placement> {
    let names: Vec<_> = operation.security.iter().flatten().flatten().collect();
    let schemes =
        survey.schemes.iter().filter(|scheme| names.contains(&&scheme.name) && takes_secret(scheme));
    schemes.filter_map(|scheme| declared(scheme).into_iter().next()).chain(in_parameters(operation)).collect()
}

/// The headers that an operation lists among its parameters for a key or a token.
fn in_parameters(operation: &Operation) -> impl Iterator<Item = Placement> {
    let headers = operation.parameters.iter().filter(|parameter| parameter.location == Location::Header);
    headers.filter(|header| names_secret(&header.name)).map(|header| Placement::header(&header.name))
}

/// The header that a text shows a secret in, as in `Authorization: Token abc` or `X-Acme-Key`.
fn named_in(text: &str) -> Option<Placement> {
    let scheme = pattern!(r#"authorization["']?: *["']?([a-z][\w-]{1,19}) +[^\s"']"#).captures(text);
    let scheme = scheme.filter(|found| !found[1].eq_ignore_ascii_case("basic"));
    let headers = pattern!(r"\bx(-[a-z]+)*-(key|token)\b").find_iter(text);
    let header = headers.map(|name| name.as_str()).find(|name| names_secret(name));
    scheme.map(|found| Placement::scheme(&found[1])).or(header.map(Placement::header))
}

fn is_basic(scheme: &SecurityScheme) -> bool {
    scheme.kind == SchemeKind::Http { scheme: "basic".into() }
}

pub(super) fn accepts_basic(schemes: &[SecurityScheme], operation: &Operation) -> bool {
    let mut names = operation.security.iter().flatten().flatten();
    names.any(|name| schemes.iter().any(|scheme| scheme.name == *name && is_basic(scheme)))
}

/// Whether reads may take HTTP Basic.
pub(crate) fn takes_basic(survey: &Survey) -> bool {
    let is_only_for_login = || {
        let mut taking = survey.operations.iter().filter(|it| accepts_basic(&survey.schemes, it)).peekable();
        taking.peek().is_some()
            && taking.all(|it| survey.calls(Role::SignIn).iter().any(|login| login.label() == it.label()))
    };
    (survey.schemes.iter().any(is_basic) && !is_only_for_login())
        || survey.guarded.iter().flat_map(TestRead::challenges).any(|challenge| challenge.is("basic"))
}

/// The places for `secret` beside a second value of `answer`, where the API wants two at once.
pub(super) fn in_pairs(survey: &Survey, secret: &str, answer: &Value) -> Vec<(Placement, Vec<Companion>)> {
    let others: Vec<(String, &str)> = walk(answer)
        .filter_map(|(pointer, value)| {
            Some((last_key(&pointer), value.as_str().filter(|text| *text != secret)?))
        })
        .collect();
    let mut pairs = Vec::new();
    let mut requirements =
        survey.guarded.iter().filter_map(|read| read.operation()?.security.as_ref()).flatten();
    let both = requirements.find(|names| names.len() == 2).into_iter().flatten();
    let both: Vec<_> =
        both.filter_map(|name| survey.schemes.iter().find(|scheme| scheme.name == *name)).collect();
    if let [one, other] = both[..] {
        for (main, second) in [(one, other), (other, one)] {
            let name = match &second.kind {
                SchemeKind::ApiKey { name, .. } => name,
                _ => &second.name,
            };
            let places = declared(main).into_iter().zip(declared(second)).next();
            if let Some(((main, placement), value)) = places.zip(key_candidates::best_named(name, &others)) {
                pairs.push((main, vec![Companion::Value { placement, value: value.to_owned() }]));
            }
        }
    }
    if takes_basic(survey)
        && let Some(user) = key_candidates::best_named("key id", &others)
    {
        pairs.push((Placement::Basic { user: user.to_owned() }, Vec::new()));
    }
    pairs
}

/// The header in which a session of these cookies repeats its CSRF token, from a cookie or from `answer`.
pub(super) fn csrf(survey: &Survey, cookies: &str, answer: Option<&Value>) -> Option<Companion> {
    let in_schemes = survey.schemes.iter().filter_map(|scheme| match &scheme.kind {
        SchemeKind::ApiKey { location: Location::Header, name } => Some(name),
        _ => None,
    });
    let parameters = survey.operations.iter().flat_map(|operation| &operation.parameters);
    let in_parameters = parameters.filter(|it| it.location == Location::Header).map(|header| &header.name);
    let declared = in_schemes.chain(in_parameters).find(|name| names_csrf(name));
    let header = |source| declared.map_or(key_candidates::csrf_header_for(source), String::as_str).to_owned();

    let mut members = answer.into_iter().flat_map(walk).filter(|(pointer, _)| names_csrf(pointer));
    if let Some(value) = members.find_map(|(_, value)| value.as_str()) {
        return Some(Companion::Value { placement: Placement::header(&header("")), value: value.to_owned() });
    }
    let name =
        cookies.split("; ").filter_map(|pair| Some(pair.split_once('=')?.0)).find(|name| names_csrf(name))?;
    Some(Companion::Cookie { name: name.to_owned(), header: header(name) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_names_the_scheme_or_the_header() {
        assert_eq!(named_in("curl -H 'Authorization: ApiKey $KEY'"), Some(Placement::scheme("ApiKey")));
        assert_eq!(
            named_in("Send X-Idempotency-Key and X-Shop-Token."),
            Some(Placement::header("x-shop-token"))
        );
        assert_eq!(named_in("Authorization: Basic abc"), None);
    }
}
