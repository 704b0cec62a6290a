//! The operations that no OpenAPI document gives: a GraphQL schema's, or those that can be inferred.

use url::Url;

use crate::formats::docs::example::{Answer, Example};
use crate::formats::docs::sketch::{self, Sketch};
use crate::formats::openapi::Spec;
use crate::trace::{Document, Exchange, Site, Sought};

/// The GraphQL schema, or with neither that nor a spec, a sketch of the API. It is built anew on each call.
pub(super) fn beyond_spec(site: &Site) -> Option<Spec> {
    graphql_schema(site).or_else(|| if site.spec().is_some() { None } else { sketch(site) })
}

/// The documents that list an API's routes, each with those routes.
pub(super) fn api_roots(site: &Site) -> impl Iterator<Item = (&Document, Vec<Url>)> {
    let kinds = [Sought::ApiRoot, Sought::Start].into_iter().flat_map(|sought| site.documents(sought));
    let listed = kinds.filter_map(|root| Some((root, sketch::routes_in(root.url(), root.json()?))));
    listed.filter(|(_, routes)| !routes.is_empty())
}

fn graphql_schema(site: &Site) -> Option<Spec> {
    let read = |answer: &Document| Spec::from_introspection(answer.look.url.clone(), answer.json()?);
    site.documents(Sought::GraphqlSchema).filter_map(read).max_by_key(|schema| schema.operations().len())
}

fn sketch(site: &Site) -> Option<Spec> {
    let roots: Vec<_> = api_roots(site).collect();
    let bases = roots.iter().map(|(root, _)| root.url().clone());
    let mut sketch = Sketch::new(&site.origin()?, bases.collect());
    // An answer to a credential comes later, and tells more.
    let options: Vec<&Exchange> = site.documents(Sought::Options).filter_map(Document::exchange).collect();
    for answer in options.into_iter().rev() {
        sketch.add_options(answer.asked_url(), answer.header("allow").unwrap_or_default(), answer.json());
    }
    sketch.add_docs(&site.docs_then_pages().map(|(_, page)| page).collect::<Vec<_>>());
    roots.iter().flat_map(|(_, routes)| routes).for_each(|route| sketch.add_route(route));
    let seen = app_calls(site);
    seen.iter().for_each(|call| sketch.add_seen(&as_example(call)));
    sketch.finish()
}

/// The calls of the product's web app. While all are open reads they show only a site that loads its content.
fn app_calls(site: &Site) -> Vec<&Exchange> {
    let calls: Vec<&Exchange> = site.documents(Sought::AppCall).filter_map(Document::exchange).collect();
    let shows_accounts = |call: &&Exchange| {
        call.status() == Some(401)
            || call.request.headers.contains_key("authorization")
            || (call.request.headers.contains_key("cookie") && site.first(Sought::LogIn).is_some())
            || !call.request.method.is_safe()
    };
    if calls.iter().any(shows_accounts) { calls } else { Vec::new() }
}

fn as_example(call: &Exchange) -> Example {
    let request = &call.request;
    Example {
        method: request.method.to_string(),
        url: request.url.to_string(),
        headers: request.headers.keys().map(|name| (name.to_string(), String::new())).collect(),
        body: (!request.body.is_empty()).then(|| request.body.text().into_owned()),
        answer: Some(Answer { status: call.status(), body: call.json().cloned() }),
        ..Example::default()
    }
}
