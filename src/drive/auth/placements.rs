//! Where in a request a secret may go, by what the product declares, asks for and shows.

use serde_json::Value;

use super::reads::TestRead;
use super::survey::Survey;
use crate::drive::Session;
use crate::formats::openapi::{Location, Operation, SchemeKind, SecurityScheme};
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::pattern::pattern;
use crate::lexicon::account::Role;
use crate::lexicon::key_candidates::{self, names_csrf, names_secret};
use crate::trace::Exchange;
use crate::wire::{Companion, Placement};

const MAX_PLACEMENTS: usize = 9;
const MOST_TOGETHER: usize = 3;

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

/// The places for `secret` beside other values of `answer`, where the API wants several at once.
pub(super) fn in_sets(survey: &Survey, secret: &str, answer: &Exchange) -> Vec<(Placement, Vec<Companion>)> {
    let in_body = answer
        .json()
        .into_iter()
        .flat_map(walk)
        .filter_map(|(pointer, value)| Some((last_key(&pointer), value.as_str()?)));
    let headers = answer.response.iter().flat_map(|response| &response.headers);
    let in_headers = headers.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?)));
    let others: Vec<(String, &str)> =
        in_headers.chain(in_body).filter(|(_, value)| *value != secret).collect();
    let companion = |(name, placement): &(String, Placement)| {
        let value = key_candidates::best_named(name, &others)?.to_owned();
        Some(match placement {
            Placement::Header { name: header, prefix }
                if prefix.is_empty() && key_candidates::names_caller(name) =>
            {
                Companion::Name { header: header.clone(), value }
            }
            _ => Companion::Value { placement: placement.clone(), value },
        })
    };
    let wanted = wanted_together(survey);
    let with_main = |main: &(String, Placement)| {
        let rest = wanted.iter().filter(|other| *other != main);
        Some((main.1.clone(), rest.map(companion).collect::<Option<_>>()?))
    };
    let mut sets: Vec<_> = wanted.iter().filter_map(with_main).collect();
    if takes_basic(survey)
        && let Some(user) = key_candidates::best_named("key id", &others)
    {
        sets.push((Placement::Basic { user: user.to_owned() }, Vec::new()));
    }
    sets
}

/// The values that a guarded read takes all at once, by its security or its parameters, each with its name.
fn wanted_together(survey: &Survey) -> Vec<(String, Placement)> {
    let of_scheme = |name: &String| {
        let scheme = survey.schemes.iter().find(|scheme| scheme.name == *name)?;
        let name = if let SchemeKind::ApiKey { name, .. } = &scheme.kind { name } else { name };
        Some((name.clone(), declared(scheme).into_iter().next()?))
    };
    let reads = || survey.guarded.iter().filter_map(TestRead::operation);
    let by_security = reads()
        .flat_map(|read| read.security.iter().flatten())
        .map(|names| names.iter().filter_map(of_scheme).collect());
    let by_parameters = reads().map(|read| {
        let required = read.parameters.iter().filter(|it| it.required && it.location == Location::Header);
        let telling = required.filter(|it| names_secret(&it.name) || key_candidates::names_caller(&it.name));
        telling.map(|it| (it.name.clone(), Placement::header(&it.name))).collect()
    });
    by_security
        .chain(by_parameters)
        .find(|set: &Vec<_>| (2..=MOST_TOGETHER).contains(&set.len()))
        .unwrap_or_default()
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
