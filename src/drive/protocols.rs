//! Checks that what an A2A card and a skills index point to is really there.

use http::Method;
use serde_json::json;
use url::Url;

use super::Session;
use super::discover::Reader;
use crate::formats::discovery::a2a::{Binding, CARD_PATHS, Interface};
use crate::formats::discovery::skills;
use crate::formats::page::resolve;
use crate::trace::{Found, Look, Purpose, Sought, Stop};
use crate::wire::{Call, Effect, random};

const MOST_INTERFACES: usize = 6;
const MOST_SKILLS: usize = 50;

/// Asks each HTTP interface for a task that cannot exist. No code of the agent runs for that.
pub(super) async fn probe_a2a(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    let Some(origin) = reader.site.origin() else { return Ok(()) };
    let looks = CARD_PATHS.iter().filter_map(|path| origin.join(path).ok());
    let looks = looks.map(|url| Look::new(Sought::WellKnown, url, Found::WellKnown)).collect();
    if !reader.site.at(CARD_PATHS[0]).is_some_and(|file| file.is_present()) {
        reader.look_all(looks).await;
    }
    reader.look_on_other_hosts(&CARD_PATHS).await;
    let Some((file, card)) = reader.site.agent_card() else { return Ok(()) };
    for interface in card.interfaces().iter().take(MOST_INTERFACES) {
        let Some(call) = resolve(file.url(), &interface.url).and_then(|url| get_task(interface, url)) else {
            continue;
        };
        // A refusal by the gate is in the trace, for the grader to find.
        let Ok(answer) = session.gate.send(call.clone()).await else { continue };
        if let Some(key) = session.known.credential.get()
            && matches!(answer.status(), Some(401 | 403))
        {
            let key = key.also_for([&call.url]);
            session.gate.send(call.credential(&key)).await.ok();
        }
    }
    Ok(())
}

fn get_task(interface: &Interface, mut url: Url) -> Option<Call> {
    let (task, purpose) = (random::uuid(), Purpose::A2aProbe { interface: interface.label() });
    let call = match interface.binding {
        Binding::JsonRpc => {
            let method = if interface.is_before_v1() { "tasks/get" } else { "GetTask" };
            let mut request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"id": task}});
            if let Some(tenant) = &interface.tenant {
                request["params"]["tenant"] = tenant.as_str().into();
            }
            Call::new(Method::POST, url, purpose, Effect::Read).json(&request)
        }
        Binding::HttpJson => {
            let version = interface.is_before_v1().then_some("v1");
            url.path_segments_mut()
                .ok()?
                .pop_if_empty()
                .extend(&interface.tenant)
                .extend(version)
                .extend(["tasks", &task]);
            Call::get(url, purpose)
        }
        Binding::Other => return None,
    };
    let version: Vec<_> = interface.version.split('.').take(2).collect();
    Some(call.accept("application/json, application/a2a+json").header("a2a-version", &version.join(".")))
}

pub(super) async fn fetch_skills(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    reader.look_on_other_hosts(&[skills::INDEX_PATH]).await;
    let index = reader.site.on_any_host(skills::INDEX_PATH).filter(|index| index.is_present());
    let Some(index) = index.cloned() else { return Ok(()) };
    let listed = skills::index(index.text()).unwrap_or_default();
    let urls =
        listed.iter().filter_map(|skill| resolve(index.url(), skill.url.as_deref()?)).take(MOST_SKILLS);
    reader.look_all(urls.map(|url| Look::linked(Sought::Skill, url, index.seq())).collect()).await;
    Ok(())
}
