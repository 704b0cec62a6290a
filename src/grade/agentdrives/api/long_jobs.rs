//! API-08: long work has a status to ask for, and its end is announced.

use crate::formats::openapi::Spec;
use crate::formats::record::Record;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::job::{self, JobState};
use crate::trace::{Cause, Exchange, Purpose, Seq, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "API-08",
    class: Class::Recommended,
    title: "Long jobs report their state",
    method: "The drive starts one long job. Two clauses: its answer gives a status URL or an id that leads to an end state, \
        and the product offers a webhook or an event stream. Without long jobs it does not apply. Strict: the end really \
        arrived by webhook, SSE or WebSocket.",
    advice: "Answer 202 with a status URL, and offer a webhook or an event for the end.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let started =
        views.api_calls().iter().find(|call| call.why.purpose == Purpose::StartJob && call.worked());
    // No second job is started of a kind whose first could not be found again.
    let lost = || views.api_calls().iter().find(|call| reads_of_status(views, call).is_some_and(is_lost));
    views.with_spec(|spec, seq| match started.or_else(lost) {
        Some(start) if !is_job(views, start) => Finding::not_measured(Stop::stuck(format!(
            "{} was done at once, so the drive saw no long job.",
            start.outcome_label()
        ))),
        Some(start) => followed(views, spec, seq, start),
        None if spec.operations().iter().any(job::starts_job) => Finding::not_measured(
            views.why_not(RULE.id, "The drive could start none of the spec's long jobs."),
        ),
        None => views
            .absent_from_spec()
            .map(|absence| absence.not_applicable("The spec has no long jobs."))
            .into(),
    })
}

/// Some specs list a 202 for every call, so an answer must show that the work outlasted this one.
fn is_job(views: &Views<'_>, start: &Exchange) -> bool {
    let tells_state = |answer: &Exchange| answer.json().is_some_and(|body| JobState::of(body).is_some());
    start.status() == Some(202)
        || tells_state(start)
        || start.json().and_then(job::status_address).is_some()
        || views.following(start.seq, Purpose::Poll).any(tells_state)
}

/// The reads of the status address that a create was answered with, if it was taken as a job.
fn reads_of_status<'v>(views: &'v Views<'_>, create: &Exchange) -> Option<Vec<&'v Exchange>> {
    if create.why.purpose != Purpose::Create || create.status() != Some(202) {
        return None;
    }
    let stated = create.header("location").or_else(|| job::status_address(create.json()?))?;
    let address = create.request.url.join(stated).ok()?;
    let is_read = |call: &&Exchange| call.request.method.is_safe() && call.request.url == address;
    Some(views.api_calls().iter().copied().filter(is_read).collect())
}

fn is_lost(reads: Vec<&Exchange>) -> bool {
    reads.len() > 1 && reads.iter().all(|read| read.status() == Some(404))
}

fn followed(views: &Views<'_>, spec: &Spec, spec_seq: Seq, start: &Exchange) -> Finding {
    let notifications =
        events_of!(views.trace, Notification).filter(|(_, notification)| notification.job == start.seq);
    let ends: Vec<_> = notifications
        .filter(|(_, it)| it.body.json().and_then(JobState::of) != Some(JobState::Running))
        .collect();
    let mut channels: Vec<String> =
        ends.iter().map(|(_, notification)| notification.channel.to_string()).collect();
    channels.dedup();
    let is_offered = !ends.is_empty() || offers_events(views, spec);
    const OFFERED: &str = "A webhook or an event reports the end";
    let offered = if is_offered {
        Clause::new(OFFERED, true, [spec_seq])
    } else {
        Clause::missing(OFFERED, views.lost_docs().map_or_else(|| views.absent_from_spec(), Err))
    };

    const ARRIVED: &str = "The webhook or event arrived";
    let arrived = match views.skipped(RULE.id) {
        Some(stop) if ends.is_empty() => Clause::unchecked(ARRIVED, stop),
        _ => Clause::new(ARRIVED, !ends.is_empty(), ends.iter().map(|(seq, _)| *seq).chain([start.seq]))
            .detail(listed(&channels)),
    };
    let status = status_clause(views, start);
    let summary = format!(
        "The job of {} {}, and {}.",
        start.operation_label(),
        if status.is_met() { "was followed to its end" } else { "has no status that can be followed" },
        match (ends.is_empty(), is_offered) {
            (false, _) => format!("its end arrived by {}", listed(&channels)),
            (true, true) => "a webhook or event is offered, though none arrived".to_owned(),
            (true, false) => "no webhook or event reports its end".to_owned(),
        }
    );
    Finding::of_clauses(summary, [status, offered]).strict(arrived)
}

fn status_clause(views: &Views<'_>, start: &Exchange) -> Clause {
    const TEXT: &str = "A status URL or id leads to an end state";
    let names_job =
        |body| job::status_address(body).is_some() || Record::in_answer(body, "job").id().is_some();
    let is_over = |poll: &Exchange| {
        poll.worked()
            && poll.status() != Some(202)
            && poll.json().and_then(JobState::of) != Some(JobState::Running)
    };
    match views.following(start.seq, Purpose::Poll).last().or_else(|| reads_of_status(views, start)?.pop()) {
        Some(poll) if is_over(poll) => Clause::new(TEXT, true, [start.seq, poll.seq]),
        Some(poll) if poll.worked() => Clause::unchecked(
            TEXT,
            Stop::new(Cause::TimedOut, "The job was still running when the drive stopped waiting."),
        ),
        Some(poll) if poll.refuses_credential() => Clause::unchecked(
            TEXT,
            Stop::new(Cause::NoCredential, "The job's status wants another credential."),
        ),
        Some(poll) => match poll.inconclusive() {
            Some(stop) => Clause::unchecked(TEXT, stop),
            None => Clause::new(TEXT, false, [start.seq, poll.seq])
                .detail(format!("{} was refused.", poll.label())),
        },
        None if start.header("location").is_some() || start.json().is_some_and(names_job) => {
            Clause::unchecked(TEXT, Stop::stuck("The planner found no safe way to ask after the job."))
        }
        None => Clause::new(TEXT, false, [start.seq]).detail("The answer has neither."),
    }
}

fn offers_events(views: &Views<'_>, spec: &Spec) -> bool {
    let in_docs = || {
        views
            .site()
            .docs_text()
            .any(|(_, page)| pattern!(r"\b(webhooks?|server-sent events|websockets?)\b").is_match(&page.text))
    };
    spec.document()["webhooks"].as_object().is_some_and(|hooks| !hooks.is_empty())
        || spec.operations().iter().any(|operation| {
            operation.is_stream()
                || operation.place.value().get("callbacks").is_some()
                || Words::of(&operation.path).has_any(&["hook", "webhook"])
                || job::webhook_field(operation).is_some()
        })
        || in_docs()
}
