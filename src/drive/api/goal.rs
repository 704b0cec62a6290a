//! Work as a goal of the search: make an object of each wanted resource, and first whatever its create needs.

use std::cell::RefCell;

use serde_json::Value;

use super::inventory::List;
use super::{Object, Planner, RUNS, Resource, retries};
use crate::drive::act::{Account, Answer, Source};
use crate::drive::facts::{Fact, FactKind, Owner};
use crate::drive::search::{Candidate, Goal, Outcome, Search};
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::path_variables;
use crate::formats::paging;
use crate::formats::schema::Field;
use crate::lexicon::danger;
use crate::lexicon::prerequisites::{holds_accounts, noun_of_variable};
use crate::lexicon::route::VARIABLE;
use crate::trace::{Cause, Purpose, Stop};
use crate::wire::{Call, Effect};

/// How many resources are considered, beside those that they need.
const MOST_WANTED: usize = 60;
#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Make(&'p Resource),
    Read(&'p List),
}

pub(super) struct Work<'p> {
    planner: &'p Planner<'p>,
    steps: Vec<(Step<'p>, Vec<FactKind>, bool)>,
    enough: usize,
    /// Its calls are evidence of the core work. Otherwise they only show that operations fit the spec.
    is_core: bool,
    /// The wanted resources of which an object was made and read back.
    pub done: Vec<&'p Resource>,
    /// Those that the account may not make.
    pub forbidden: Vec<&'p Resource>,
}

impl<'p> Work<'p> {
    /// Makes objects until `enough` of `wanted`, which come best first, are done.
    pub async fn pursue(
        planner: &'p Planner<'p>,
        wanted: &[&'p Resource],
        enough: usize,
        is_core: bool,
    ) -> (Self, Search) {
        let wanted = &wanted[..wanted.len().min(MOST_WANTED)];
        let is_wanted = |resource: &Resource| wanted.iter().any(|other| other.noun == resource.noun);
        let others = planner.inventory.resources.iter().filter(|it| !is_wanted(it) && !it.is_account);
        let others =
            others.filter(|it| !planner.session.known.facts.has(&planner.values(None).fact_kind(&it.noun)));
        let makes = wanted.iter().copied().chain(others.take(MOST_WANTED));
        let makes = makes.map(|it| (Step::Make(it), needs(planner, it), is_wanted(it)));
        let lists = planner.inventory.lists.iter().map(|list| (Step::Read(list), Vec::new(), false));
        let (done, forbidden) = Default::default();
        let mut work =
            Self { planner, steps: makes.chain(lists).collect(), enough, is_core, done, forbidden };
        let search = Search::pursue(&mut work, &planner.session.known.facts, enough * 4 + 10).await;
        (work, search)
    }

    /// Makes what a create of `resource` needs, and not the object itself.
    pub async fn prepare(planner: &'p Planner<'p>, resource: &Resource) {
        let (facts, needed) = (&planner.session.known.facts, needs(planner, resource));
        let is_lacking = |other: &&Resource| {
            let kind = planner.values(None).fact_kind(&other.noun);
            needed.contains(&kind) && !facts.has(&kind)
        };
        let parents: Vec<_> = planner.inventory.resources.iter().filter(is_lacking).collect();
        Self::pursue(planner, &parents, parents.len(), false).await;
    }

    /// Why nothing of `resource` was made: its own try, or else that of something that it needs.
    pub fn why_not(&self, search: &Search, resource: &Resource) -> Stop {
        let tried = |resource: &Resource| {
            let name = self.planner.name_of(&resource.create);
            search.dropped.iter().find(|(dropped, _)| *dropped == name).map(|(_, stop)| stop.clone())
        };
        let facts = &self.planner.session.known.facts;
        let lacking: Vec<_> = needs(self.planner, resource).into_iter().filter(|it| !facts.has(it)).collect();
        let is_needed =
            |other: &&Resource| lacking.contains(&self.planner.values(None).fact_kind(&other.noun));
        let of_parent = || self.planner.inventory.resources.iter().filter(is_needed).find_map(tried);
        let own = tried(resource).or_else(|| self.planner.may_make(resource).err());
        own.or_else(of_parent).unwrap_or_else(|| {
            Stop::stuck(format!("Making one {} takes an id that no call gave the drive.", resource.noun))
        })
    }

    async fn make(&mut self, resource: &'p Resource, is_wanted: bool) -> Result<Outcome, Stop> {
        let planner = self.planner;
        let is_core = self.is_core && is_wanted && self.done.len() < self.enough;
        let complete = |call: Call| match (self.is_core, is_core) {
            (_, true) => call.capability(&resource.noun),
            (true, false) => call,
            (false, false) => call.purpose(Purpose::Explore),
        };
        let source = if self.is_core { Source::Planner } else { Source::Written };
        let mut runs = 0;
        let made = loop {
            let draft = planner.draft_create(resource)?;
            let order = planner.order(resource, &draft, source.clone());
            let with_key = |call: Call| {
                if planner.is_of_tools() { call } else { retries::with_new_key(call, Some(&resource.create)) }
            };
            let made = planner.create(resource, &order, draft, |call| with_key(complete(call))).await?;
            // A run that the product failed stays on the record. The next one is a run of its own.
            runs += 1;
            if !made.creation.is_absent || runs == RUNS || !self.is_core {
                break made;
            }
        };
        let answer = &made.creation.answer;
        if made.object.is_none() {
            if let Some(need) = self.asked_for(resource, answer) {
                return Ok(Outcome::Needs(need));
            }
            if matches!(answer.status, Some(401 | 403 | 405)) {
                self.forbidden.push(resource);
            }
        }
        let read = made.creation.proof.as_ref().and_then(|proof| proof.read.as_ref()?.exchange.clone());
        let object = made.into_object(&resource.noun)?;
        self.learn(&object, is_core);
        let draft = resource.read.as_ref().map(|read| planner.aimed(read, &object));
        if let Some((Ok(draft), read)) = draft.zip(read) {
            planner.keep_read(&draft, &read, is_core);
        }
        if is_wanted {
            let updated = planner.update(resource, &object, complete).await;
            if is_core && !planner.is_of_tools() {
                planner.skip_unless(&["API-05"], updated);
            }
            self.done.push(resource);
        }
        Ok(Outcome::Done)
    }

    fn learn(&self, object: &Object, is_core: bool) {
        let known = &self.planner.session.known;
        for kept in known.api().objects.borrow_mut().iter_mut().filter(|kept| kept.entry == object.entry) {
            kept.is_core = is_core;
        }
        known.facts.learn(Fact {
            kind: self.planner.values(None).fact_kind(&object.noun),
            value: object.as_fact(),
            source: object.created,
            owner: Owner::Drive(object.entry),
            is_proved: true,
        });
    }

    /// What a refusal shows that the create needs: a thing that it names, or the account's own tenant.
    fn asked_for(&self, resource: &Resource, answer: &Answer) -> Option<FactKind> {
        let (inventory, values) = (&self.planner.inventory, self.planner.values(None));
        let problems = answer.refusal.iter().flat_map(|refusal| &refusal.problems);
        let mut nouns: Vec<_> = problems
            .filter_map(|problem| inventory.noun_named_in(problem.name(), Some(&resource.noun)))
            .collect();
        if answer.status == Some(403) {
            let fields = danger::input(&resource.create).property_names();
            nouns.extend(
                fields
                    .into_iter()
                    .filter_map(|name| inventory.noun_named_by(name))
                    .filter(|it| holds_accounts(it)),
            );
        }
        let kinds =
            nouns.into_iter().filter(|noun| *noun != resource.noun).map(|noun| values.fact_kind(noun));
        kinds.into_iter().find(|kind| !self.planner.session.known.facts.has(kind))
    }

    /// Whose the items of a list are, if a create may refer to one.
    fn owner_of(&self, list: &List) -> Option<Owner> {
        if holds_accounts(&list.noun) {
            return (self.planner.judge().account == Account::Own).then_some(Owner::Account);
        }
        let is_fixed = list.is_read_only || self.forbidden.iter().any(|resource| resource.noun == list.noun);
        (is_fixed && list.is_impersonal()).then_some(Owner::Catalogue)
    }

    async fn read(&self, list: &List) -> Result<Outcome, Stop> {
        let planner = self.planner;
        if !planner.is_of_tools() {
            planner.judge().read(&list.operation)?;
        }
        let call = planner.call(&planner.draft(&list.operation)?, Purpose::Read, Effect::Read)?;
        let answer = planner.executor().send(call).await?;
        let nested =
            || crate::formats::text::data::walk(&answer.data).find_map(|(_, value)| value.as_array());
        let items = paging::items(&answer.data)
            .or_else(nested)
            .filter(|_| answer.worked)
            .map_or(&[][..], Vec::as_slice);
        let (owner, item): (Owner, &Value) = match (self.owner_of(list), items) {
            // With several tenants, there is no telling which is the account's own.
            (Some(Owner::Account), [only]) => (Owner::Account, only),
            (Some(Owner::Catalogue), [first, ..]) => (Owner::Catalogue, first),
            _ => {
                return Err(Stop::new(
                    Cause::NotMet,
                    format!("{} gave no {} to refer to.", answer.label, list.noun),
                ));
            }
        };
        let kind = planner.values(None).fact_kind(&list.noun);
        planner.session.known.facts.learn(Fact {
            kind,
            value: item.clone(),
            source: answer.seq,
            owner,
            is_proved: true,
        });
        Ok(Outcome::Done)
    }
}

impl<'p> Goal for Work<'p> {
    type Operation = Step<'p>;

    fn is_met(&self) -> bool {
        self.done.len() >= self.enough
    }

    fn candidates(&self) -> Vec<Candidate<Step<'p>>> {
        let candidate = |(step, needs, is_wanted): &(Step<'p>, Vec<FactKind>, bool)| {
            let (operation, noun, rank) = match step {
                Step::Make(resource) => (&resource.create, &resource.noun, 0),
                // The account's own tenant serves better than a new one.
                Step::Read(list) => {
                    (&list.operation, &list.noun, if self.owner_of(list)? == Owner::Account { 1 } else { -1 })
                }
            };
            Some(Candidate {
                name: self.planner.name_of(operation),
                operation: *step,
                rank,
                is_wanted: *is_wanted,
                needs: needs.clone(),
                gives: vec![self.planner.values(None).fact_kind(noun)],
            })
        };
        self.steps.iter().filter_map(candidate).collect()
    }

    async fn act(&mut self, candidate: &Candidate<Step<'p>>) -> Outcome {
        let outcome = match candidate.operation {
            Step::Make(resource) => Box::pin(self.make(resource, candidate.is_wanted)).await,
            Step::Read(list) => self.read(list).await,
        };
        outcome.unwrap_or_else(Outcome::Dropped)
    }
}

/// The things that a create must name: in its path, and in its required fields.
fn needs(planner: &Planner, resource: &Resource) -> Vec<FactKind> {
    let (operation, values) = (&resource.create, planner.values(Some(&resource.noun)));
    let nouns = RefCell::new(Vec::new());
    let mut variables = path_variables(&operation.path);
    if resource.is_named_by_caller() {
        variables.pop();
    }
    for (index, name) in variables.into_iter().enumerate() {
        let depth =
            |resource: &&Resource| resource.place.iter().filter(|segment| *segment == VARIABLE).count();
        let holders =
            planner.inventory.resources.iter().filter(|it| it.holds(&operation.path) && depth(it) > index);
        let holder = holders
            .filter(|it| !it.is_account && it.noun != resource.noun)
            .min_by_key(depth)
            .map(|resource| resource.noun.clone());
        if holder.is_some() || planner.path_value(operation, name, index).is_none() {
            nouns.borrow_mut().push(
                holder
                    .or_else(|| noun_of_variable(&operation.path, name, index))
                    .unwrap_or_else(|| name.to_owned()),
            );
        }
    }
    let note = |field: &Field| {
        nouns.borrow_mut().extend(values.needed(field).map(String::from));
        None
    };
    Draft::of(operation, operation.servers[0].clone(), &mut fresh_values().choosing(&note));
    nouns.into_inner().iter().map(|noun| values.fact_kind(noun)).collect()
}
