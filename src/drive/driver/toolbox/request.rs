//! The `send_request` tool.

use std::collections::BTreeMap;

use http::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::Toolbox;
use super::sent::{CallContext, SentCall, Surface};
use crate::drive::act::Account;
use crate::drive::catalog::typed;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::driver::library::address;
use crate::drive::scenario::Verb;
use crate::drive::{api, surface};
use crate::formats::graphql;
use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::openapi::Operation;
use crate::formats::text::data::plain_text;
use crate::formats::text::pattern::pattern;
use crate::lexicon::address::looks_like_id;
use crate::lexicon::call_names;
use crate::lexicon::danger::{self, Danger};
use crate::lexicon::effect::{self, Signs};
use crate::lexicon::housekeeping;
use crate::lexicon::{billing, intent};
use crate::trace::{Exchange, Purpose, Stop};
use crate::wire::{Call, Fields};

const SHOWN_HEADERS: [&str; 5] = ["location", "link", "retry-after", "www-authenticate", "allow"];

#[derive(Deserialize)]
struct Written {
    url: String,
    method: Option<Verb>,
    intent: Option<Intent>,
    #[serde(default)]
    headers: BTreeMap<String, Value>,
    json: Option<Value>,
    form: Option<Map<String, Value>>,
}

impl Toolbox {
    /// The call as the driver wrote it, with its placeholders.
    pub(super) fn written_call(&self, arguments: &Value) -> Result<Call, Stop> {
        let written: Written = typed(arguments)?;
        let mut call = Call::get(address(&self.session, &written.url)?, Purpose::Explore)
            .accept("application/json, */*;q=0.5");
        call.method = written.method.unwrap_or(Verb::Get).into();
        call = match (&written.json, &written.form) {
            (Some(_), Some(_)) => {
                return Err(Stop::stuck("A request has one body. Keep either `json` or `form`."));
            }
            (Some(json), None) => call.json(json),
            (None, Some(form)) => call.form(form.iter().map(|(name, value)| (name, plain_text(value)))),
            (None, None) => call,
        };
        Ok(written.headers.iter().fold(call, |call, (name, value)| call.header(name, &plain_text(value))))
    }

    pub(super) async fn send_request(
        &mut self,
        arguments: &Value,
        context: CallContext<'_>,
    ) -> Result<SentCall, Stop> {
        let (written, mut call) = (typed::<Written>(arguments)?, self.written_call(arguments)?);
        let spec = surface::spec_of(&self.session);
        let operation = spec.as_ref().and_then(|spec| spec.operation_for(call.method.as_str(), &call.url));
        let act = act_of(&call, &written, &api::Inventory::of(&self.session), operation);
        let is_mailed = self.mailed.contains_key(&written.url) && call.method == Method::GET;
        let intent = if is_mailed {
            Intent::Confirm
        } else {
            written.intent.unwrap_or_else(|| usual_intent(&call, &act))
        };
        if let Some(why) = objection(&call, &act, intent, operation) {
            return Err(self.hold_back(&call, why));
        }
        if intent == Intent::DeleteAccount {
            return self.plan_leaving(&call, &act, arguments).await;
        }
        if intent.gets_in() {
            let answer = self.enter_by_request(call, &act, intent, &written.url).await?;
            return Ok(self.sent_call(arguments, intent, act.noun, &answer));
        }
        let brings_secret = self.carried(&call).is_some();
        let credential = if brings_secret {
            None
        } else {
            self.session.known.credential.get().or_else(|| self.web_session())
        };
        let tries_secret = self.entering.is_some() && call.method == Method::GET;
        let fields = if tries_secret { Fields::Any } else { Fields::NamedForSecrets };
        call = self.session.gate.fill_in(&self.vault, &call, fields)?.credential(credential.as_ref());
        let planner = api::Planner::new(&self.session);
        if intent == Intent::Read && call.method == Method::GET && planner.judge().account == Account::Persons
        {
            planner
                .judge()
                .read_at(&call.url, operation)
                .map_err(|stop| self.session.gate.refuse(&call, stop))?;
        }
        call.why.operation = if context.check.is_some() { operation.map(Operation::label) } else { None };
        let (answer, made) = self.carry_out(&planner, call.clone(), &act, intent, context).await?;
        let answer = answer.into_exchange()?;
        self.read_terms_of_form(&answer).await;
        if intent == Intent::Read && context.check.is_some() {
            planner.learn_from_read(&call, &answer);
        }
        Ok(SentCall { made, ..self.sent_call(arguments, intent, act.noun, &answer) })
    }

    fn sent_call(&mut self, arguments: &Value, intent: Intent, noun: String, answer: &Exchange) -> SentCall {
        let all_headers = answer.response.iter().flat_map(|response| &response.headers);
        let mut headers = Map::new();
        for (name, value) in
            all_headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
        {
            let cookie = if name == "set-cookie" {
                value.split(';').next().and_then(|pair| pair.split_once('='))
            } else {
                None
            };
            if let Some((name, value)) = cookie {
                headers.insert(format!("cookie {name}"), value.into());
            } else if SHOWN_HEADERS.contains(&name) || self.session.gate.secrets().scrub(value) != value {
                headers.insert(name.to_owned(), value.into());
            }
        }
        let text = answer.text();
        let body = match (answer.json(), &answer.failure) {
            (Some(json), _) => json.clone(),
            (None, Some(failure)) => failure.message.as_str().into(),
            (None, None) => {
                crate::formats::page::Page::parse(&text, answer.header("content-type"), &answer.request.url)
                    .text
                    .into()
            }
        };
        let mut details = json!({"headers": headers});
        if let Some(status) = answer.status() {
            details["status"] = status.into();
        }
        self.entrust(&format!("{details} {body}"), Some(&answer.request.url));
        let (seq, worked) = (answer.seq, answer.worked());
        SentCall {
            surface: Surface::Http,
            arguments: arguments.clone(),
            intent,
            noun,
            seq,
            worked,
            body,
            details,
            made: None,
        }
    }
}

fn act_of(call: &Call, written: &Written, inventory: &api::Inventory, operation: Option<&Operation>) -> Act {
    let segments = segments(&call.url);
    let declared = operation.and_then(|operation| operation.path_values(&call.url));
    let is_id = |segment: &String| match &declared {
        Some(values) => values.iter().any(|(_, value)| value == segment),
        None => looks_like_id(segment),
    };
    let pairs = segments.iter().zip(segments.iter().skip(1));
    let path_ids =
        pairs.filter(|(_, segment)| is_id(segment)).map(|(of, id)| (of.clone(), id.clone())).collect();
    let fixed: Vec<_> = segments.iter().filter(|segment| !is_id(segment)).cloned().collect();

    let mut values = written.json.clone().or(written.form.clone().map(Value::from)).unwrap_or(json!({}));
    let mut names: Vec<_> = mutation_in(call)
        .iter()
        .flat_map(|document| graphql::mutations(document))
        .map(|name| name.to_string())
        .collect();
    if let Some(members) = values.as_object_mut() {
        members.extend(call.url.query_pairs().map(|(name, value)| (name.into_owned(), value.into())));
        let commands = ["_method", "method", "action", "op", "command", "cmd"]
            .iter()
            .filter_map(|key| members.get(*key)?.as_str());
        names.extend(commands.map(String::from));
    }
    names.extend(fixed.last().cloned());
    let mut subjects = names.iter().chain(fixed.iter().rev()).map(|name| Naming::of(name).subject);
    let noun = operation.and_then(|operation| Some(inventory.resource_written_by(operation)?.noun.clone()));
    let noun =
        noun.or_else(|| subjects.find(|subject| !subject.is_empty())).unwrap_or_else(|| "thing".to_owned());
    let is_billing =
        operation.is_some_and(billing::is_own_billing) || call_names::is_billing(&fixed.join(" "));
    let danger = match operation {
        _ if is_billing => Some(Danger::Money),
        Some(operation) => danger::of_operation(&noun, operation),
        None => danger::of_making(&noun, "", &Default::default()),
    };
    let is_account = housekeeping::is_account_noun(&noun)
        || operation.is_some_and(|it| housekeeping::is_account_operation(&noun, it));
    Act { names, noun, path_ids, values, danger, is_account }
}

fn usual_intent(call: &Call, act: &Act) -> Intent {
    let does = |action| act.names.iter().any(|name| Naming::of(name).is(&[action]));
    match call.method {
        Method::DELETE => Intent::Delete,
        Method::PUT | Method::PATCH => Intent::Update,
        _ if call.method == Method::GET || reads(call) => Intent::Read,
        _ if does(Action::Delete) => Intent::Delete,
        _ if does(Action::Update) => Intent::Update,
        _ => Intent::Create,
    }
}

/// What only HTTP can get wrong. It completes "The request ...".
fn objection(call: &Call, act: &Act, intent: Intent, operation: Option<&Operation>) -> Option<&'static str> {
    let is_reserved = |name: &str| {
        pattern!(r"^host$|method|payment|^signature|^user-agent$|forwarded|-url$").is_match(name)
    };
    let ends_in_id = act.path_ids.last().is_some_and(|(_, id)| segments(&call.url).last() == Some(id));
    let acts = operation
        .map_or_else(|| effect::of_url(&call.url), effect::of_operation)
        .max(effect::of_query(&call.url))
        == Signs::Acting;
    let fits_method = match intent {
        Intent::Read => matches!(call.method, Method::GET | Method::POST),
        Intent::Confirm => call.method != Method::DELETE,
        Intent::Create | Intent::SignUp => {
            call.method == Method::POST || call.method == Method::PUT && ends_in_id
        }
        Intent::SignIn | Intent::MakeKey => call.method == Method::POST,
        Intent::Update => matches!(call.method, Method::POST | Method::PUT | Method::PATCH),
        Intent::Delete | Intent::DeleteAccount => matches!(call.method, Method::POST | Method::DELETE),
    };
    let has_literals =
        || mutation_in(call).is_some_and(|document| pattern!(r#":\s*[\["\d]"#).is_match(&document));
    Some(match intent {
        _ if call.headers.keys().any(|name| is_reserved(name.as_str())) => {
            "has a header that only roadtest may set"
        }
        _ if !fits_method => "has a method that does not fit its intent",
        Intent::Read if !reads(call) || call.method == Method::GET && acts => "may do more than read",
        Intent::Create
            if call.method == Method::PUT
                && !call.url.path().rsplit('/').any(|last| last.contains("roadtest")) =>
        {
            "could overwrite something; end its address in the label"
        }
        // An API that does not understand a DELETE's body may empty the whole collection.
        Intent::Delete if call.method == Method::DELETE && !ends_in_id => {
            "does not name exactly one thing that the drive made"
        }
        Intent::Update | Intent::Delete | Intent::DeleteAccount if has_literals() => {
            "must pass its arguments as `variables`"
        }
        _ => return None,
    })
}

fn reads(call: &Call) -> bool {
    intent::of_request(&call.method, &call.url, &call.body) == intent::Intent::Reads
}

/// The GraphQL document of the call, if it mutates.
fn mutation_in(call: &Call) -> Option<String> {
    let body: Value = serde_json::from_slice(&call.body).ok()?;
    graphql::query_in(&body).filter(|document| !graphql::mutations(document).is_empty()).map(String::from)
}

fn segments(url: &Url) -> Vec<String> {
    let segments = url.path_segments().into_iter().flatten().filter(|segment| !segment.is_empty());
    segments
        .map(|segment| percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into_owned())
        .collect()
}
