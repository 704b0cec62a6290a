//! The steps that products put between a new account and its first key: a team or a workspace, and the terms.

use serde_json::Value;

use super::account::referred_noun;
use super::route::{VARIABLE, is_prefix, skeleton};
use crate::formats::openapi::{Location, Operation, path_variables};
use crate::formats::record::{ID_WORDS, Record, refers_to};
use crate::formats::text::data::walk;
use crate::formats::text::path::last_segment;
use crate::formats::text::words::{self, Words};

/// What holds an account's work and keys.
const TENANTS: &[&str] =
    &["organisation", "organization", "org", "team", "workspace", "project", "tenant", "company", "space"];
/// What an account belongs to. A project, a space or a company is as often a piece of its work.
pub(crate) const ACCOUNT_HOLDERS: &[&str] =
    &["tenant", "org", "organization", "organisation", "workspace", "team", "account"];
const TERMS: &[&str] = &["term", "tos", "eula", "agreement", "legal"];

pub(crate) fn is_tenant(noun: &str) -> bool {
    Words::of(noun).is_any(TENANTS)
}

pub(crate) fn holds_accounts(noun: &str) -> bool {
    Words::of(noun).is_any(ACCOUNT_HOLDERS)
}

/// The noun of a collection, as `team` for `/teams` and `createTeam`.
fn collected(operation: &Operation) -> Option<String> {
    let last = last_segment(&operation.path);
    let mut stems = words::stems(last);
    stems.retain(|stem| !["create", "add", "list", "my"].contains(&stem.as_str()));
    (!last.contains('{') && !Words::of(&operation.path).has("admin")).then(|| stems.join(" "))
}

pub(crate) fn is_collection_of(operation: &Operation, noun: &str) -> bool {
    collected(operation).is_some_and(|own| own == noun || (noun == "org" && own.starts_with("organi")))
}

pub(crate) fn made_tenant(operation: &Operation) -> Option<String> {
    collected(operation).filter(|noun| operation.method == "POST" && is_tenant(noun))
}

pub(crate) fn accepts_terms(operation: &Operation) -> bool {
    let path = Words::of(&operation.path);
    let says_yes = Words::of(&format!("{} {}", operation.path, operation.summary));
    matches!(operation.method.as_str(), "POST" | "PUT")
        && !operation.path.contains('{')
        && path.has_any(TERMS)
        && says_yes.has_any(&["accept", "acceptance", "agree", "consent"])
}

/// Whether a refusal's `message` tells the caller to do `operation` first.
pub(crate) fn is_asked_for(operation: &Operation, message: &str) -> bool {
    let said = || Words::of(message);
    let is_setup =
        || Words::of(&operation.path).has_any(&["onboarding", "setup", "profile", "consent", "accept"]);
    if let Some(noun) = made_tenant(operation) {
        said().has(&noun)
    } else if accepts_terms(operation) {
        said().has_any(TERMS)
    } else {
        message.contains(&operation.label())
            && operation.method != "DELETE"
            && !operation.path.contains('{')
            && is_setup()
    }
}

/// The kind of thing that a path variable names, unless that is the account itself or a key.
pub(crate) fn noun_in_path(path: &str, variable: &str) -> Option<String> {
    let before = path.split(&format!("/{{{variable}}}")).next()?.rsplit('/').next()?;
    match words::stems(before).join(" ") {
        // The collection says whose id it is, whatever the variable is called.
        noun if noun == "user" => None,
        noun if is_tenant(&noun) => Some(noun),
        _ => referred_noun(variable),
    }
}

/// The kinds of thing whose ids `operation` requires.
pub(crate) fn needed_nouns(operation: &Operation) -> Vec<String> {
    let body = operation.request_content().and_then(|content| content.schema.as_ref());
    let in_body = body.map(|schema| schema.shape().required()).unwrap_or_default();
    let in_query = operation.parameters.iter().filter(|it| it.required && it.location == Location::Query);
    let fields = in_body.into_iter().chain(in_query.map(|it| it.name.as_str())).filter_map(referred_noun);
    let in_path =
        path_variables(&operation.path).into_iter().filter_map(|name| noun_in_path(&operation.path, name));
    fields.chain(in_path).collect()
}

/// The ids in the first list of `answer`.
pub(crate) fn ids_in(answer: &Value, noun: &str) -> Vec<Value> {
    let items = walk(answer).find_map(|(_, value)| value.as_array()).into_iter().flatten();
    items.filter_map(|item| Record::in_answer(item, noun).id().cloned()).collect()
}

/// The team or workspace that an answer says came with the account, with its id.
pub(crate) fn tenant_in(answer: &Value) -> Option<(String, Value)> {
    let members = walk(answer).filter_map(|(_, value)| value.as_object()).flatten();
    let mut named = members.filter_map(|(key, value)| {
        let noun = TENANTS.iter().find(|noun| refers_to(key, noun))?;
        let id = if value.is_object() { Record::in_answer(value, noun).first_of(&ID_WORDS)? } else { value };
        let is_id = value.is_object() || referred_noun(key).is_some();
        (is_id && (id.is_string() || id.is_number())).then(|| ((*noun).to_owned(), id.clone()))
    });
    named.next()
}

/// The kind of thing that a path's variable of that `index` names: mostly that of the segment before it.
pub(crate) fn noun_of_variable(path: &str, name: &str, index: usize) -> Option<String> {
    // A path may first say whose it is, as `/notes/{owner}/{note}` and `/v1/{workspace}/notes` do.
    let (place, own) = (skeleton(path), words::stems(name).join(" "));
    let (at, _) = place.iter().enumerate().filter(|(_, segment)| *segment == VARIABLE).nth(index)?;
    let before =
        at.checked_sub(1).map(|before| &place[before]).filter(|it| *it != VARIABLE && !is_prefix(it));
    let says_whose =
        index == 0 && (before.is_none() || place.get(at + 1).is_some_and(|next| next == VARIABLE));
    if says_whose && Words::of(name).is_any(&["owner", "namespace", "user name"]) {
        Some("user".to_owned())
    } else if says_whose && is_tenant(&own) {
        Some(own)
    } else {
        before.cloned()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn a_tenant_is_found_by_its_id_and_not_by_its_name() {
        assert_eq!(tenant_in(&json!({"user": {"teamId": 4}})), Some(("team".into(), json!(4))));
        assert_eq!(tenant_in(&json!({"workspace": {"id": "w1"}})), Some(("workspace".into(), json!("w1"))));
        assert_eq!(tenant_in(&json!({"company": "Acme"})), None);
    }

    #[test]
    fn a_path_variable_is_of_the_tenant_before_it() {
        assert_eq!(noun_in_path("/teams/{id}/keys/{key_id}", "id").unwrap(), "team");
        assert_eq!(noun_in_path("/teams/{id}/keys/{key_id}", "key_id"), None);
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("is_tenant", is_tenant, &["team", "workspace"], &["note"]);
        sort("holds_accounts", holds_accounts, &["team", "account"], &["project", "note"]);

        sort(
            "accepts_terms",
            |it| accepts_terms(&operation(it)),
            &["POST /terms/accept", "PUT /me/eula Agree to it"],
            &["GET /terms", "POST /invitations/accept"],
        );
        sort(
            "is_asked_for",
            |it| is_asked_for(&operation("POST /teams"), it),
            &["Make a team first."],
            &["The name is too long."],
        );
    }

    #[test]
    fn a_variable_names_what_stands_before_it_unless_it_says_whose_the_rest_is() {
        for (path, name, noun) in [
            ("/jars/{id}/lids", "id", Some("jar")),
            ("/jars/{owner}/{jar}", "owner", Some("user")),
            ("/v1/{workspace}/jars", "workspace", Some("workspace")),
            ("/namespaces/{namespace}/jars", "namespace", Some("namespace")),
            ("/v1/{kind}", "kind", None),
        ] {
            assert_eq!(noun_of_variable(path, name, 0).as_deref(), noun, "{path}");
        }
    }
}
