//! Calls every harmless read whose path the drive can fill, and walks lists page by page.

use futures::StreamExt;

use super::Planner;
use super::planner::list_capability;
use super::resources::MAX_CORE;
use crate::drive::Session;
use crate::drive::act::{is_harmless_read, send_repairing};
use crate::drive::facts::{Fact, Owner};
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::answer::link_header;
use crate::formats::openapi::{Operation, Source, path_variables};
use crate::formats::paging::{self, Next, Role};
use crate::formats::record;
use crate::formats::record::Record;
use crate::formats::schema::Field;
use crate::lexicon::account::is_about_caller;
use crate::lexicon::housekeeping;
use crate::lexicon::prerequisites::ACCOUNT_HOLDERS;
use crate::lexicon::route::skeleton;
use crate::trace::{CapabilitySource, Exchange, Purpose, Sought, Stop};
use crate::wire::Effect;

/// The size of a walked page, small so that a few objects fill several.
const PAGE_SIZE: u64 = 2;
const MAX_PAGES: usize = 4;
/// How many lists are tried in search of one with several pages.
const MAX_WALKS: usize = 3;

pub(crate) async fn call_safe_reads(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    let reads = planner.operations().iter().filter(|it| it.method == "GET" && !it.is_stream());
    let drafts: Vec<Result<Draft, Stop>> = reads.map(|operation| planner.draft_read(operation)).collect();
    if let (false, Some(Err(stop))) = (drafts.iter().any(Result::is_ok), drafts.first()) {
        return Err(stop.clone());
    }
    let (mut drafts, unfilled): (Vec<_>, Vec<_>) =
        drafts.into_iter().flatten().partition(|draft| draft.url().is_ok());
    drafts.retain(|draft| planner.may_read(draft));
    let has_core =
        !session.drive.tasks.is_empty() || !planner.inventory.ranked().is_empty() || planner.compute().await;
    let core = if has_core { Vec::new() } else { planner.list_reads_as_core(&drafts) };
    let answers = planner.read_all(drafts, &core).await;
    let worked: Vec<_> = answers.iter().filter(|answer| answer.worked()).collect();
    let inner = unfilled.into_iter().filter_map(|draft| {
        planner
            .fill_from_inside(draft.clone(), &worked)
            .or_else(|| planner.fill_from_catalogue(draft, &worked))
    });
    planner.read_all(inner.filter(|draft| planner.may_read(draft)).collect(), &[]).await;

    let is_long = |answer: &Exchange| {
        answer.json().and_then(paging::items).is_some_and(|items| items.len() as u64 > PAGE_SIZE)
    };
    let long = answers.iter().filter(|answer| is_long(answer));
    let lists = long
        .filter_map(|answer| planner.operations().iter().find(|it| Some(it.label()) == answer.why.operation));
    for list in lists.filter(|list| list.is_list() && list.is_paged()).take(MAX_WALKS) {
        planner.walk_pages(list).await?;
    }
    Ok(())
}

impl Planner<'_> {
    /// Asks the API who the drive is, so that paths about an account can name its own.
    pub(super) async fn learn_identity(&self) {
        let tells = |operation: &&Operation| {
            is_about_caller(operation)
                && is_harmless_read(operation)
                && path_variables(&operation.path).is_empty()
                && !operation.is_list()
        };
        let Some(operation) = self.operations().iter().find(tells) else { return };
        let call = self.draft(operation).and_then(|draft| self.call(&draft, Purpose::Read, Effect::Read));
        if let Ok(call) = call
            && let Ok(answer) = self.send(call).await
            && let Some(identity) = answer.json()
            && answer.worked()
        {
            self.known().identity.replace(identity.clone());
            let account = Record::in_answer(identity, "user");
            for noun in ACCOUNT_HOLDERS {
                let Some(id) = account.first_of(&[&format!("{noun} id"), noun]) else { continue };
                let (kind, value) = (self.values(None).fact_kind(noun), id.clone());
                self.session.known.facts.learn(Fact {
                    kind,
                    value,
                    source: answer.seq,
                    owner: Owner::Account,
                    is_proved: true,
                });
            }
        }
    }

    /// A read of one object is aimed at the drive's own, since its id may go outside the path.
    fn draft_read(&self, operation: &Operation) -> Result<Draft, Stop> {
        let mut own = self.objects().into_iter().filter(|object| {
            let read = self.inventory.resource(&object.noun).and_then(|resource| resource.read.as_ref());
            read.is_some_and(|read| read.path == operation.path)
        });
        own.next().map_or_else(|| self.draft(operation), |object| self.aimed(operation, &object))
    }

    fn may_read(&self, draft: &Draft) -> bool {
        draft.operation.as_ref().is_some_and(|operation| self.judge().read(operation).is_ok())
    }

    /// A read that the gate refuses is in the trace, and costs the others nothing.
    async fn read_all(&self, drafts: Vec<Draft>, core: &[String]) -> Vec<Exchange> {
        let reads = futures::stream::iter(drafts).map(|draft| self.read(draft, core));
        let answers: Vec<_> = reads.buffered(self.session.gate.limits().in_flight.max(1)).collect().await;
        answers.into_iter().flatten().collect()
    }

    /// Where nothing can be made and the user gave no tasks, the main reads are the core. Gives their labels.
    fn list_reads_as_core(&self, drafts: &[Draft]) -> Vec<String> {
        let writes = self.operations().iter().any(|it| {
            it.method != "GET" && !housekeeping::is_account_operation(&skeleton(&it.path).join(" "), it)
        });
        // The reads that a web app was seen to make are a sample, and do not show that the API only reads.
        let is_sample = self.session.site().documents(Sought::AppCall).next().is_some()
            && self.operations().iter().all(|it| it.source == Source::Inferred);
        if writes || is_sample {
            return Vec::new();
        }
        let mut reads: Vec<&Operation> = drafts.iter().filter_map(|draft| draft.operation.as_ref()).collect();
        reads.retain(|read| !housekeeping::is_housekeeping(read));
        reads.sort_by_key(|read| !read.is_list());
        let labels: Vec<String> = reads.into_iter().take(MAX_CORE).map(Operation::label).collect();
        for name in &labels {
            list_capability(self.session, name, CapabilitySource::Api, false);
        }
        labels
    }

    async fn read(&self, mut draft: Draft, core: &[String]) -> Result<Exchange, Stop> {
        let capability = draft.operation.as_ref().map(Operation::label).filter(|label| core.contains(label));
        let build = |draft: &Draft| {
            let mut call = self.call(draft, Purpose::Read, Effect::Read)?;
            call.why.capability.clone_from(&capability);
            Ok(call)
        };
        let values = self.values(None);
        let choose = |field: &Field| values.choose(field);
        let mut answer =
            send_repairing(&self.session.gate, &mut draft, &mut fresh_values().choosing(&choose), build)
                .await?;
        // The answers to all reads are held at once.
        if let Some(response) = &mut answer.response {
            response.body.abridge();
        }
        if capability.is_some() && answer.worked() {
            for _ in 1..super::RUNS {
                self.send(build(&draft)?).await?;
            }
        }
        let lists_core = self
            .core_objects()
            .iter()
            .any(|(resource, _)| resource.list.as_ref().map(Operation::label) == answer.why.operation);
        self.keep_read(&draft, &answer, capability.is_some() || lists_core);
        if matches!(answer.status(), Some(401 | 403)) {
            self.known().denied_reads.borrow_mut().push((draft, answer.seq));
        }
        Ok(answer)
    }

    /// Reads a list in small pages, each call citing the one before it.
    pub(super) async fn walk_pages(&self, list: &Operation) -> Result<(), Stop> {
        let (mut draft, Some(limit)) = (self.draft(list)?, list.paging(Role::Limit)) else { return Ok(()) };
        let least = limit.schema.shape().keyword("minimum").and_then(serde_json::Value::as_u64).unwrap_or(0);
        draft.set(limit, &PAGE_SIZE.max(least).into());
        let mut call = self.call(&draft, Purpose::Page, Effect::Read)?;
        let mut seen = 0;
        for number in 1..=MAX_PAGES {
            let page = self.send(call.clone()).await?;
            let Some(items) =
                page.json().and_then(paging::items).filter(|items| page.worked() && !items.is_empty())
            else {
                break;
            };
            seen += items.len();
            let Some(next) = next_page(list, &draft, &page, number, seen) else { break };
            // Only the query may change: a link could lead anywhere.
            call.url.set_query(next.query());
            call = call.control(page.seq);
        }
        Ok(())
    }
}

/// The address of the page after `page`, which is the `number`th and brought the count of items to `seen`.
fn next_page(
    list: &Operation,
    first: &Draft,
    page: &Exchange,
    number: usize,
    seen: usize,
) -> Option<url::Url> {
    let (here, body) = (&page.request.url, page.json()?);
    let linked = link_header::links(&page.response.as_ref()?.headers, here)
        .into_iter()
        .find(|link| link.has_rel("next"));
    if let Some(url) = linked.map(|link| link.url).or_else(|| here.join(page.header("next-page")?).ok()) {
        return Some(url);
    }
    let items = paging::items(body)?;
    let with = |role, value: String| {
        let mut draft = first.clone();
        draft.set(list.paging(role)?, &value.into());
        draft.url().ok()
    };
    match Next::of(body) {
        Some(Next::End) => None,
        Some(Next::At(place)) if place.starts_with(['/', '?']) || place.contains("://") => {
            here.join(&place).ok()
        }
        Some(Next::At(place)) => {
            [Role::Cursor, Role::Page, Role::Offset].into_iter().find_map(|role| with(role, place.clone()))
        }
        None if (items.len() as u64) < PAGE_SIZE => None,
        stated => {
            let first_number = list
                .paging(Role::Page)
                .and_then(|page| page.schema.shape().keyword("default")?.as_u64())
                .unwrap_or(1);
            let last_id = || {
                Some(crate::formats::text::data::plain_text(
                    record::Record::in_answer(items.last()?, "").id()?,
                ))
            };
            (with(Role::Offset, seen.to_string()))
                .or_else(|| with(Role::Page, first_number.saturating_add(number as u64).to_string()))
                .or_else(|| with(Role::Cursor, last_id().filter(|_| stated.is_some())?))
        }
    }
}
