//! The sign-ins that a spec's security schemes declare, whatever their paths are called.

use serde_json::json;
use url::Url;

use super::placements::accepts_basic;
use crate::formats::openapi::{Operation, SchemeKind, SecurityScheme};
use crate::lexicon::account::{is_guarded, may_open_session};

/// A relative address counts from `server`.
pub(super) fn find(operations: &[Operation], schemes: &[SecurityScheme], server: &Url) -> Vec<Operation> {
    let by_flow = schemes.iter().filter_map(|scheme| of_password_flow(scheme, operations, server));
    by_flow.chain(by_basic(operations, schemes).cloned()).collect()
}

/// Where the API's work takes tokens, one of the few calls that take HTTP Basic trades a password for one.
fn by_basic<'o>(
    operations: &'o [Operation],
    schemes: &[SecurityScheme],
) -> impl Iterator<Item = &'o Operation> {
    let (basic, others): (Vec<_>, Vec<_>) =
        operations.iter().filter(|it| is_guarded(it)).partition(|it| accepts_basic(schemes, it));
    let are_few = basic.len() <= others.len();
    basic.into_iter().filter(move |it| are_few && may_open_session(it))
}

/// The token endpoint of OAuth's password grant, which a spec need not list among its paths.
fn of_password_flow(scheme: &SecurityScheme, operations: &[Operation], server: &Url) -> Option<Operation> {
    let SchemeKind::OAuth2 { flows } = &scheme.kind else { return None };
    let folder = server.join(&format!("{}/", server.path().trim_end_matches('/'))).ok()?;
    let url = folder.join(flows["password"]["tokenUrl"].as_str()?).ok()?;
    let is_it = |it: &&Operation| {
        it.method == "POST" && url.origin() == server.origin() && url.path().ends_with(&it.path)
    };
    operations.iter().filter(is_it).max_by_key(|it| it.path.len()).cloned().or_else(|| {
        let text = json!({"type": "string"});
        let schema = json!({"required": ["username", "password"], "properties": {"grant_type": text, "username": text, "password": text}});
        let post = json!({"requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": schema}}}});
        Operation::undescribed(url.clone(), "POST", url.path(), &post)
    })
}
