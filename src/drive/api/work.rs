//! The core work on any surface: make each main kind of object, read it back and change it, then do that again.

use super::goal::Work;
use super::planner::list_capability;
use super::resources::MAX_CORE;
use super::{Inventory, Planner, Resource};
use crate::drive::Session;
use crate::drive::act::{Account, Source};
use crate::trace::{CapabilitySource, Consent, Stop};

/// How often each core task is done, to see that it holds up.
pub(crate) const RUNS: usize = 3;
/// How many kinds of object are made beyond the core.
const MOST_OTHERS: usize = 20;

/// Makes, reads back and updates one object of each core resource. The user's tasks take the place of this.
pub(crate) async fn do_core_work(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    if !session.drive.tasks.is_empty() {
        return Ok(());
    }
    planner.learn_identity().await;
    for stop in planner.work_on_core(Some(CapabilitySource::Api)).await {
        session.skip(&["API-05", "API-06", "API-09", "LIM-04"], stop);
    }
    Ok(())
}

/// Makes each core object twice more. While there are several, their list is walked page by page.
pub(crate) async fn repeat_core_work(session: &Session) -> Result<(), Stop> {
    if session.drive.tasks.is_empty() {
        Planner::new(session).repeat_core().await;
    }
    Ok(())
}

/// On its own account, makes one of each further kind that it can remove again, so that more reads can be filled in.
pub(crate) async fn make_other_objects(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    let has_core = !planner.core_objects().is_empty() && session.drive.tasks.is_empty();
    if !has_core || planner.judge().account != Account::Own || !session.gate.allows(Consent::Write) {
        return Ok(());
    }
    let (objects, tried) = (planner.objects(), planner.known().tried.borrow().clone());
    let is_new = |resource: &&Resource| {
        !tried.contains(&resource.noun) && objects.iter().all(|object| object.noun != resource.noun)
    };
    let mut others: Vec<_> = planner.inventory.resources.iter().filter(is_new).collect();
    others.retain(|it| !it.is_account && it.danger.is_none() && it.read.is_some() && it.delete.is_some());
    Work::pursue(&planner, &others, MOST_OTHERS, false).await;
    Ok(())
}

/// What the planner has taken for the core work, or would.
pub(crate) fn core_nouns(session: &Session) -> Vec<String> {
    let listed = session.known.api().capabilities();
    if listed.is_empty() {
        return Inventory::of(session).ranked().iter().take(MAX_CORE).map(|it| it.noun.clone()).collect();
    }
    listed.into_iter().map(|capability| capability.name).collect()
}

impl Planner<'_> {
    /// Lists the core under `source`, if one is given, and says why each part of it that is not done is not.
    ///
    /// A resource that is declined, forbidden or too hard gives its place to the next, if that can be done.
    pub async fn work_on_core(&self, source: Option<CapabilitySource>) -> Vec<Stop> {
        let mut ranked = self.inventory.ranked();
        // The account's own tenant serves better than a new one that could never be deleted.
        let facts = &self.session.known.facts;
        ranked.retain(|it| it.delete.is_some() || !facts.has(&self.values(None).fact_kind(&it.noun)));
        let (work, search) = Work::pursue(self, &ranked, MAX_CORE, true).await;
        let tried = ranked
            .iter()
            .filter(|it| search.dropped.iter().any(|(name, _)| *name == self.name_of(&it.create)));
        if !self.is_of_tools() {
            self.known().tried.replace(tried.map(|resource| resource.noun.clone()).collect());
        }

        let is_in = |list: &[&Resource], resource: &Resource| list.iter().any(|it| it.noun == resource.noun);
        if !work.done.is_empty() {
            ranked.retain(|resource| !is_in(&work.forbidden, resource));
        }
        ranked.sort_by_key(|resource| !is_in(&work.done, resource));
        ranked.truncate(MAX_CORE);
        if let Some(source) = source {
            for resource in &ranked {
                list_capability(self.session, &resource.noun, source, true);
            }
        }
        let undone = ranked.into_iter().filter(|resource| !is_in(&work.done, resource));
        undone.map(|resource| work.why_not(&search, resource)).collect()
    }

    pub async fn repeat_core(&self) {
        for (resource, first) in self.core_objects() {
            let mut extras = Vec::new();
            let repeated = async {
                for _ in 1..RUNS {
                    let draft = self.draft_another(resource, &first)?;
                    let order = self.order(resource, &draft, Source::Planner);
                    extras.extend(
                        self.create(resource, &order, draft, |call| call.capability(&resource.noun))
                            .await?
                            .object,
                    );
                }
                Ok(())
            };
            self.skip_unless(&["LIM-04"], repeated.await);
            if let Some(list) = resource.list.as_ref()
                && !self.is_of_tools()
            {
                self.skip_unless(&["API-03"], self.walk_pages(list).await);
            }
            for object in extras {
                self.discard(object.entry).await;
            }
        }
    }
}
