//! The `claim_goal` tool. The harness repeats the driver's calls under a new label, and believes only what it reads back.

use serde_json::{Value, json};

use super::sent::{CallContext, Check, SentCall};
use super::{Toolbox, fresh_label, showing};
use crate::drive::act::Executor;
use crate::drive::api::RUNS;
use crate::drive::driver::goals::{Goal, GoalKind};
use crate::drive::driver::substitute::Swap;
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::prose::shorten;
use crate::formats::text::words;
use crate::trace::{self, GoalState, Kind, Secrets, Seq, Stop, TaskRun};

const MOST_KINDS: usize = 5;

/// The calls of one run of a goal: the driver's own, or the harness's.
struct Run {
    label: String,
    create: Option<SentCall>,
    /// Absent after a create that failed.
    read: Option<SentCall>,
}

impl Toolbox {
    pub(super) async fn claim(&mut self, arguments: &Value) -> Result<Value, Stop> {
        let goal = self.goal(arguments)?;
        if let Some(doubt) = self.doubt_about(&goal, arguments) {
            self.note(&goal.name, GoalState::Claimed, &doubt, Vec::new());
            return Ok(json!({"outcome": format!("The claim is noted, but not upheld. {doubt}")}));
        }
        let mut evidence = Vec::new();
        let checked = match goal.kind {
            GoalKind::GetIn => self.check_entry(arguments).await.map(|(finding, calls)| {
                evidence = calls;
                finding
            }),
            _ => self.check_work(&goal, arguments, &mut evidence).await,
        };
        let finding = checked.map_err(|stop| {
            self.note(&goal.name, GoalState::Rejected, &stop.reason, evidence.clone());
            Stop { reason: format!("The claim is rejected. {}", stop.reason), ..stop }
        })?;
        self.note(&goal.name, GoalState::Upheld, &finding, evidence);
        if goal.kind != GoalKind::AnyThing || self.done.len() >= MOST_KINDS {
            self.goals.retain(|open| open.name != goal.name);
        }
        Ok(json!({"outcome": format!("The claim is upheld. {finding}")}))
    }

    /// Why calls that pass the check would still not show that the user's task was done.
    fn doubt_about(&self, goal: &Goal, arguments: &Value) -> Option<String> {
        let GoalKind::Task { shows, .. } = &goal.kind else { return None };
        let task = self.session.drive.tasks.iter().find(|task| task.name == goal.name)?.goal.as_ref()?;
        let (create, read) = (self.cited(arguments, "create").ok()?, self.cited(arguments, "read").ok()??);
        let Some(wanted) = shows else {
            let noun = create.filter(|create| create.made.is_some())?.noun;
            let doubt = format!("The driver made a {noun}, and the task names no such thing.");
            return (!words::stems(task).join(" ").contains(&noun)).then_some(doubt);
        };
        let sent: Vec<_> =
            self.sent_calls.iter().filter(|sent| !sent.only_reads()).map(|sent| &sent.arguments).collect();
        (showing::shows(&read.body, wanted) && showing::is_planted(&read.body, wanted, task, &sent))
            .then(|| "What the task expects shows only in text that the driver chose.".to_owned())
    }

    async fn check_work(
        &mut self,
        goal: &Goal,
        arguments: &Value,
        evidence: &mut Vec<Seq>,
    ) -> Result<String, Stop> {
        let claimed = Run {
            label: self.label.clone(),
            create: self.cited(arguments, "create")?,
            read: self.cited(arguments, "read")?,
        };
        let capability = self.capability_of(goal, &claimed)?;
        // What the driver's own calls do not show is its mistake, and must not be repeated into the product's.
        claimed.shortfall(goal, self.session.gate.secrets()).map_or(Ok(()), |why| Err(Stop::stuck(why)))?;

        let made = claimed.create.as_ref().and_then(|create| create.made.as_ref());
        let is_tidy = made.is_none_or(|(entry, _)| Executor::http(&self.session).is_removable(*entry));
        let runs = if is_tidy && !matches!(goal.kind, GoalKind::Task { once: true, .. }) { RUNS } else { 1 };
        let mut passed = 0;
        for _ in 0..runs {
            let run = if is_tidy {
                self.repeat(goal, &claimed).await?
            } else {
                self.read_again(goal, &claimed).await?
            };
            evidence.extend(run.calls().map(|call| call.seq));
            let shortfall = run.shortfall(goal, self.session.gate.secrets());
            if let Some(why) = shortfall.as_ref()
                && passed == 0
            {
                return Err(Stop::stuck(format!("When roadtest repeated it: {why}")));
            }
            passed += usize::from(shortfall.is_none());
            self.record_run(&capability, &run, shortfall);
        }
        self.done.push(capability.clone());
        Ok(format!("roadtest did `{capability}` again and read the result back, in {passed} of {runs} runs."))
    }

    /// What the claim counts toward, if its calls fit the goal.
    fn capability_of(&self, goal: &Goal, claimed: &Run) -> Result<String, Stop> {
        let reject = |why: &str| Err(Stop::stuck(why));
        if !claimed.read.as_ref().is_some_and(SentCall::only_reads) {
            return reject("Give `read`: the id of a call that only reads, and shows the result.");
        }
        match (&goal.kind, &claimed.create) {
            (_, Some(create)) if create.made.is_none() => reject("The call given as `create` made nothing."),
            (GoalKind::Task { shows: Some(_), .. }, _) | (GoalKind::Task { .. }, Some(_)) => {
                Ok(goal.name.clone())
            }
            (_, None) => reject("Give `create`: the id of the call that made the thing."),
            (GoalKind::Thing, Some(create)) if !words::same(&create.noun, &goal.name) => {
                reject(&format!("That call made a {}, not a {}.", create.noun, goal.name))
            }
            (_, Some(create)) if self.done.contains(&create.noun) => {
                reject("A claim for that kind of thing is upheld already.")
            }
            (_, Some(create)) => Ok(create.noun.clone()),
        }
    }

    async fn repeat(&mut self, goal: &Goal, claimed: &Run) -> Result<Run, Stop> {
        let task = matches!(goal.kind, GoalKind::Task { .. }).then_some(goal.name.as_str());
        let label = if claimed.create.is_some() { fresh_label() } else { claimed.label.clone() };
        let noun = claimed.create.as_ref().map_or("", |create| &create.noun);
        let relabel = Swap { old: &claimed.label.as_str().into(), new: &label.as_str().into(), noun };
        let context = |after| CallContext { label: &label, check: Some(Check { task, after }) };
        let create = match &claimed.create {
            Some(first) => Some(
                self.perform(first.surface, &relabel.keeping_parents(&first.arguments), context(None))
                    .await?,
            ),
            None => None,
        };
        let mut read = None;
        if let Some(first) = claimed.read.as_ref()
            && create.as_ref().is_none_or(|create| create.worked)
        {
            let mut arguments = first.arguments.clone();
            let given_id = claimed.id().filter(|id| !plain_text(id).contains(&claimed.label));
            if let Some((old, new)) = given_id.zip(create.as_ref().and_then(SentCall::id)) {
                arguments = Swap { old, new, noun }.in_read(&arguments);
            }
            read = Some(
                self.perform(first.surface, &relabel.keeping_parents(&arguments), context(create.as_ref()))
                    .await?,
            );
        }
        Ok(Run { label, create, read })
    }

    /// No second one is made of a thing that cannot be removed. The harness only reads the driver's own.
    async fn read_again(&mut self, goal: &Goal, claimed: &Run) -> Result<Run, Stop> {
        let task = matches!(goal.kind, GoalKind::Task { .. }).then_some(goal.name.as_str());
        let context = CallContext {
            label: &claimed.label,
            check: Some(Check { task, after: claimed.create.as_ref() }),
        };
        let read = match &claimed.read {
            Some(first) => Some(self.perform(first.surface, &first.arguments, context).await?),
            None => None,
        };
        Ok(Run { label: claimed.label.clone(), create: claimed.create.clone(), read })
    }

    fn record_run(&self, capability: &str, run: &Run, shortfall: Option<String>) {
        let (gate, Some(last)) = (&self.session.gate, run.calls().last()) else { return };
        let completed = shortfall.is_none();
        let check = trace::Check {
            step: "Read the result back".into(),
            answer: last.seq,
            mismatches: shortfall.into_iter().collect(),
        };
        let checks = vec![gate.record(Kind::Check(check))];
        gate.record(Kind::TaskRun(TaskRun { task: capability.to_owned(), checks, completed }));
    }
}

impl Run {
    fn calls(&self) -> impl Iterator<Item = &SentCall> {
        self.create.iter().chain(&self.read)
    }

    fn id(&self) -> Option<&Value> {
        self.create.as_ref()?.id()
    }

    /// A sentence on why the read does not show the result.
    fn shortfall(&self, goal: &Goal, secrets: &Secrets) -> Option<String> {
        let Some(read) = self.read.as_ref().filter(|read| read.worked) else {
            let (role, call) =
                self.read.as_ref().map_or(("create", self.create.as_ref()), |read| ("read", Some(read)));
            let answer =
                call.map(|call| shorten(&secrets.scrub(&plain_text(&call.body)))).unwrap_or_default();
            return Some(format!("The {role} did not work. It answered: {answer}"));
        };
        let (shown, asked) = (plain_text(&read.body), read.arguments.to_string());
        if let GoalKind::Task { shows: Some(wanted), .. } = &goal.kind
            && !showing::shows(&read.body, wanted)
        {
            return Some("The read does not show what the task expects.".to_owned());
        }
        let has_label = self.create.as_ref()?.arguments.to_string().contains(&self.label);
        let id = self.id().map(plain_text);
        let is_id = |id: &String| match read.body.as_str() {
            Some(prose) => prose
                .split(|letter: char| letter.is_whitespace() || ",.:;()#\"".contains(letter))
                .any(|word| word == id),
            None => walk(&read.body).any(|(_, value)| plain_text(value) == *id),
        };
        // A search that only repeats its query shows nothing.
        let is_echo = id.is_none() && asked.contains(&self.label) && shown.matches(&self.label).count() < 2;
        let why = if has_label && (!shown.contains(&self.label) || is_echo) {
            "The read does not show the label that the create sent."
        } else if id.as_ref().is_some_and(|id| !is_id(id)) {
            "The read does not show the id that the create gave."
        } else if !has_label && id.is_none() {
            "The create has no label in it and gave no id, so no read can show it."
        } else {
            return None;
        };
        Some(why.to_owned())
    }
}
