//! PROTO-01: an A2A agent card that is complete, and whose interfaces answer.

use serde_json::Value;

use crate::formats::discovery::a2a::{Binding, CARD_PATHS, Card, Interface, says_task_not_found};
use crate::formats::mcp::rpc;
use crate::grade::agentdrives::mcp::none_of;
use crate::grade::{Class, Clause, Finding, Rule, Views, counted, listed};
use crate::trace::{Cause, Exchange, FailureKind, Purpose, Seq, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "PROTO-01",
    class: Class::Advanced,
    title: "The A2A card is sound",
    method: "The card at /.well-known/agent-card.json, or at the older agent.json, states a name, skills with ids, its \
        interfaces and its sign-in, which a 1.0 card may leave out if its interface answers anybody. All four: pass. No card, or one that does not parse: fail. Strict: it has the \
        fields of version 1.0, each skill has examples, and each HTTP interface answers a request for a task that \
        cannot exist with A2A's own error.",
    advice: "Publish an A2A 1.0 card with `supportedInterfaces`, `securitySchemes`, and skills that have ids and examples.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let site = views.site();
    let Some((file, card)) = site.agent_card() else {
        let looks: Vec<_> = CARD_PATHS.iter().filter_map(|path| site.at(path)).collect();
        let absence = views.absent_at(looks.iter().copied())?;
        let first = looks.iter().find(|look| look.is_present()).or(looks.first());
        let first = first.ok_or_else(|| views.why_not(RULE.id, "The drive did not look for a card."))?;
        let found = if first.is_present() {
            format!("{} does not parse as a card", first.path())
        } else {
            first.outcome()
        };
        return Ok(absence.fail(format!("There is no agent card: {found}.")));
    };
    let (seq, interfaces) = (file.seq(), card.interfaces());
    let has_id = |skill: &Value| skill["id"].as_str().is_some_and(|id| !id.is_empty());
    let parts = [
        ("a name", card.name().is_some()),
        ("skills with ids", !card.skills().is_empty() && card.skills().iter().all(has_id)),
        ("its interfaces", !interfaces.is_empty()),
        ("its sign-in", card.states_auth() || is_shown_public(views, &interfaces)),
    ];
    let lacking: Vec<_> = parts.iter().filter(|(_, has)| !has).map(|(part, _)| *part).collect();
    let summary = match lacking.as_slice() {
        [] => format!(
            "{} states {} and {}.",
            file.path(),
            counted(card.skills().len(), "skill"),
            counted(interfaces.len(), "interface")
        ),
        _ => format!("{} does not state {}.", file.path(), listed(&lacking)),
    };
    let clauses = parts.map(|(part, has)| Clause::new(format!("The card states {part}"), has, [seq]));
    let finding = Finding::of_clauses(summary, clauses)
        .unless_unseen(|| {
            views.outage(|answer| {
                matches!(answer.why.purpose, Purpose::A2aProbe { .. }) && answer.status().is_some()
            })
        })
        .strict(is_version_1(&card, seq))
        .strict(has_examples(&card, seq));
    let over_http = interfaces.iter().filter(|interface| interface.binding != Binding::Other);
    Ok(over_http.fold(finding, |finding, interface| finding.strict(answers(views, interface))))
}

/// A2A's canonical form leaves an empty list of requirements out, so a card that is silent may be a public agent's.
fn is_shown_public(views: &Views<'_>, interfaces: &[Interface]) -> bool {
    let mut probes =
        views.trace.answers().filter(|answer| matches!(answer.why.purpose, Purpose::A2aProbe { .. }));
    !interfaces.iter().all(Interface::is_before_v1)
        && probes.any(|probe| probe.why.credential.is_none() && is_proof(probe))
}

fn is_version_1(card: &Card, seq: Seq) -> Clause {
    let mut flaws: Vec<_> = card.missing_fields().into_iter().map(|field| format!("no `{field}`")).collect();
    if card.interfaces().iter().all(Interface::is_before_v1) {
        flaws.push("no interface of version 1.0".to_owned());
    }
    none_of("It is a card of version 1.0", &flaws, [seq])
}

fn has_examples(card: &Card, seq: Seq) -> Clause {
    let bare = card.skills().iter().filter(|skill| skill["examples"].as_array().is_none_or(Vec::is_empty));
    let bare: Vec<_> = bare
        .map(|skill| format!("`{}`", skill["id"].as_str().or(skill["name"].as_str()).unwrap_or_default()))
        .collect();
    none_of("Each skill has examples", &bare, [seq])
}

fn answers(views: &Views<'_>, interface: &Interface) -> Clause {
    let text = format!("The interface {} answers", interface.label());
    let purpose = Purpose::A2aProbe { interface: interface.label() };
    let Some(answer) = views.trace.answers().filter(|answer| answer.why.purpose == purpose).last() else {
        let refusal = events_of!(views.trace, Refused).find(|(_, refused)| refused.purpose == purpose);
        let stop = refusal
            .map_or_else(|| views.why_not(RULE.id, "It was not asked."), |(_, refused)| refused.stop.clone());
        return Clause::unchecked(text, stop);
    };
    let is_down = answer
        .failure
        .as_ref()
        .is_some_and(|failure| matches!(failure.kind, FailureKind::Dns | FailureKind::Connect));
    match (answer.status(), answer.inconclusive()) {
        _ if is_proof(answer) => Clause::new(text, true, [answer.seq]),
        (Some(401 | 403), _) => Clause::unchecked(
            text,
            Stop::new(Cause::NoCredential, "It wants a credential that the drive does not hold."),
        ),
        (_, Some(stop)) if !is_down => Clause::unchecked(text, stop),
        (Some(status), _) => Clause::new(text, false, [answer.seq])
            .detail(format!("It answered {status} without A2A's error for an unknown task.")),
        (None, _) => Clause::new(text, false, [answer.seq]).detail("Nothing listens there."),
    }
}

/// A bare 404 proves nothing: any server gives one.
fn is_proof(answer: &Exchange) -> bool {
    answer
        .response
        .iter()
        .flat_map(|response| rpc::messages(response.body.bytes()))
        .any(|body| says_task_not_found(&body))
}
