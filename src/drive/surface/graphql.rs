//! Finds a GraphQL API, reads its schema, and turns a draft of one of its fields into the real request.

use std::collections::HashSet;

use http::Method;
use serde_json::{Map, Value, json};
use url::Url;

use super::{Draft, descriptions};
use crate::drive::Session;
use crate::formats::graphql::{self, INTROSPECTION};
use crate::formats::openapi::Source;
use crate::formats::page::addresses_in;
use crate::formats::schema::Kind;
use crate::formats::text::data::plain_text;
use crate::formats::text::words::Words;
use crate::lexicon::signs::speaks_of_graphql;
use crate::trace::{Found, Look, Purpose, Sought, Stop};
use crate::wire::{Call, Credential, Effect};

/// The stock addresses of the common servers.
const USUAL_PATHS: [&str; 6] = ["/graphql", "/api/graphql", "/graphql/", "/v1/graphql", "/query", "/"];
const MOST_ASKED: usize = 10;
/// The one field that every schema has.
const PROBE: &str = "{ __typename }";

/// Asks each likely address, and introspects the first that answers like GraphQL. Gives the query that it answered.
pub(crate) async fn find_graphql(session: &Session) -> Result<Option<Draft>, Stop> {
    let mut asked = HashSet::new();
    let candidates = candidates(session).into_iter().filter(|(url, _)| asked.insert(url.clone()));
    for (url, found) in candidates.take(MOST_ASKED) {
        // A POST to an address that nothing calls GraphQL might make something there.
        let is_given = session.drive.hints.graphql.as_deref() == Some(&url);
        if !is_given && !is_named_graphql(&url) && !answers_get(session, &url, found).await? {
            continue;
        }
        let probe = Draft::bare(Method::POST, url.clone(), Some(json!({"query": PROBE})));
        let call = probe.call(Purpose::FindGraphql, Effect::Read)?.found(found).no_redirects();
        let answer = session.gate.send(call).await?;
        let is_guarded = found != Found::Guess && answer.status() == Some(401);
        if answer.shows_graphql() || is_guarded {
            introspect(session, Look::new(Sought::GraphqlSchema, url, found), None).await?;
            return Ok(Some(probe));
        }
    }
    Ok(None)
}

/// Asks for the schema at the address of `look`, and adds the answer to what the session knows of the site.
pub(super) async fn introspect(
    session: &Session,
    look: Look,
    credential: Option<&Credential>,
) -> Result<(), Stop> {
    let call = Call::new(Method::POST, look.url.clone(), Purpose::FindGraphql, Effect::Read)
        .json(&json!({"query": INTROSPECTION}))
        .accept("application/json")
        .credential(credential);
    let answer = session.gate.send(call.found(look.found).large().no_redirects()).await?;
    descriptions::keep(session, look, &answer);
    Ok(())
}

fn candidates(session: &Session) -> Vec<(Url, Found)> {
    let (site, gate, target) = (session.site(), &session.gate, session.target());
    let mut candidates =
        Vec::from_iter(session.drive.hints.graphql.clone().map(|given| (given.0, Found::Hint)));
    if is_named_graphql(target) || (target.path() != "/" && site.spec().is_none()) {
        candidates.push((target.clone(), Found::Hint));
    }
    let written = site.pages_then_docs().flat_map(|(_, page)| {
        addresses_in(&page.full_text).chain(page.links.iter().map(|link| link.url.clone()))
    });
    candidates.extend(written.filter(is_named_graphql).take(MOST_ASKED / 2).map(|url| (url, Found::Link)));
    if site.spec().is_none() {
        candidates
            .extend(USUAL_PATHS.iter().filter_map(|path| Some((target.join(path).ok()?, Found::Guess))));
    }
    candidates.retain(|(url, _)| gate.scope().is_in_deployment(&gate.mapped(url)));
    candidates
}

fn is_named_graphql(url: &Url) -> bool {
    Words::of(url.path()).as_slice().last().is_some_and(|last| matches!(last.as_str(), "graphql" | "gql"))
}

/// Whether the probe, sent as a GET, gets its result or an error that speaks of GraphQL.
async fn answers_get(session: &Session, url: &Url, found: Found) -> Result<bool, Stop> {
    let mut url = url.clone();
    url.query_pairs_mut().append_pair("query", PROBE);
    // Apollo Server takes a GET without such a header for a forged request.
    let call = Call::get(url, Purpose::FindGraphql).header("apollo-require-preflight", "true");
    let answer = session.gate.send(call.accept("application/json").found(found).no_redirects()).await?;
    Ok(answer.json().is_some_and(|body| {
        body["data"]["__typename"].is_string()
            || (graphql::has_errors(body) && speaks_of_graphql(&body["errors"].to_string()))
    }))
}

/// The body of the request for a draft of a GraphQL field. `None` for any other draft.
pub(super) fn request(draft: &Draft) -> Option<Value> {
    let operation = draft.operation.as_ref()?;
    let field = operation.graphql()?;
    let mut values: Map<_, _> = draft.body.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
    for (name, text) in &draft.query {
        let parameter = operation.parameters.iter().find(|parameter| parameter.name == *name);
        let is_text = parameter.is_some_and(|it| it.schema.shape().kind() == Some(Kind::String));
        let parsed = if is_text { None } else { serde_json::from_str(text).ok() };
        values.insert(name.clone(), parsed.unwrap_or_else(|| text.as_str().into()));
    }
    Some(field.request(values))
}

/// The arguments of type `ID` that a draft of a mutation gives.
pub(super) fn ids_in_body(draft: &Draft) -> Vec<(&str, String)> {
    if draft.operation.as_ref().is_none_or(|operation| operation.source != Source::Graphql) {
        return Vec::new();
    }
    let shape = draft.body_shape();
    let ids = shape.properties().filter(|(_, shape)| shape.text("format") == Some("id"));
    ids.filter_map(|(name, _)| Some((name, plain_text(draft.field(&[name])?)))).collect()
}
