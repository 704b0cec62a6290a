//! API-02: what the API answers is what its spec says.

use std::collections::BTreeMap;

use url::Url;

use crate::formats::answer::api_error::{ApiError, Complaint};
use crate::formats::openapi::{Content, Operation, Spec};
use crate::formats::schema::{Direction, Kind, Schema};
use crate::formats::text::prose::shorten;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views, counted};
use crate::trace::{Exchange, Placeholder, Purpose, Seq, events_of};

pub(super) const RULE: Rule = Rule {
    id: "API-02",
    class: Class::Core,
    title: "Answers fit the spec",
    method: "Each operation that the drive called with valid input is one item. It fits when it exists, takes the body that \
        the spec describes, and every answer has a declared status, its required headers, a declared media type and a body that its schema accepts. \
        All fit: pass. Under half: fail, unless only refusals bring it there. Provoked errors, rate limits and a stray 5xx are left out. One \
        operation alone, or signing in alone, is not measured. \
        An API that answers below another path than the spec states is partly at best.",
    advice: "Generate the spec from the code, or test the API against it in CI.",
    grade,
};

/// How many answers of one operation are validated.
const MOST_CHECKED: usize = 4;

fn grade(views: &Views<'_>) -> Finding {
    views.with_spec(|spec, _| {
        let called = calls_by_operation(views, spec);
        let succeeded = || called.values().filter_map(|(_, calls)| calls.iter().find(|call| call.worked()));
        let is_work = |call: &&&Exchange| {
            !views.is_trivial(call.seq)
                && !matches!(call.why.purpose, Purpose::SignUp | Purpose::SignIn | Purpose::Confirm)
        };
        if succeeded().filter(is_work).count() == 0 || (called.len() == 1 && spec.operations().len() > 1) {
            return Finding::not_measured(
                views.why_no_evidence(RULE.id, "Too few of the spec's operations worked to judge it by."),
            );
        }
        let item = |(label, (operation, calls)): (&String, &(&Operation, Vec<&Exchange>))| {
            let faults = calls
                .iter()
                .filter_map(|call| Some((call.status(), (call.seq, mismatch(views, operation, call)?))));
            let by_status: BTreeMap<_, _> = faults.rev().collect();
            let (seqs, faults): (Vec<Seq>, Vec<String>) = by_status.into_values().unzip();
            seqs.first().map_or((calls[0].seq, None), |seq| {
                (*seq, Some(format!("{label} {}", faults.join(", and "))))
            })
        };
        let tally: Tally = called.iter().map(item).collect();
        let mut finding = tally.finding(
            Verdict::of_majority,
            "called operations fit the spec",
            "Each called operation answers as the spec says",
        );
        finding.summary += &format!(
            " {} of its {} succeeded.",
            succeeded().count(),
            counted(spec.operations().len(), "operation")
        );
        // A refusal may be of the drive's own making, so refusals alone never make a fail.
        let is_sound = |(operation, calls): &&(&Operation, Vec<&Exchange>)| {
            calls.iter().all(|call| {
                matches!(call.status(), Some(400..500)) || mismatch(views, operation, call).is_none()
            })
        };
        if finding.verdict == Verdict::Fail && called.values().filter(is_sound).count() * 2 >= called.len() {
            finding.verdict = Verdict::Partly;
        }
        // What anybody may call is too little of a locked API to pass it on.
        let is_a_glimpse = succeeded().count() * 2 < spec.operations().len();
        if let Some(stop) = views.why_outside()
            && is_a_glimpse
            && finding.verdict == Verdict::Pass
        {
            return Finding::not_measured(stop);
        }
        let mut finding = finding.unless_tipped(|| views.api_outage());
        let Some((seq, fault)) = misplacement(views, spec) else { return finding };
        if finding.verdict == Verdict::Pass {
            finding.verdict = Verdict::Partly;
        }
        finding.summary = format!("{fault} {}", finding.summary);
        finding.with([Clause::new("The API is where the spec says", false, [seq]).detail(fault)])
    })
}

/// The spec's fault, if the API is below another path. Another host or port is only another deployment.
fn misplacement(views: &Views<'_>, spec: &Spec) -> Option<(Seq, String)> {
    let (_, base) = events_of!(views.trace, ApiBase).last()?;
    let stated = spec.stated_servers();
    let is_stated =
        |server: &Url| server.path().trim_end_matches('/') == base.url.path().trim_end_matches('/');
    let fault = format!(
        "The API answers below {}, not below {} as the spec says.",
        base.url.path(),
        stated.first()?.path()
    );
    (!stated.iter().any(is_stated)).then_some((base.shown_by, fault))
}

fn calls_by_operation<'a, 't>(
    views: &Views<'t>,
    spec: &'a Spec,
) -> BTreeMap<String, (&'a Operation, Vec<&'t Exchange>)> {
    let mut called: BTreeMap<_, (_, Vec<&Exchange>)> = BTreeMap::new();
    let was_mended = |call: &Exchange| {
        let is_on_purpose = matches!(call.why.purpose, Purpose::Provoke { .. } | Purpose::Recover);
        !is_on_purpose && views.api_calls().iter().any(|later| later.why.repairs == Some(call.seq))
    };
    for call in views.api_calls() {
        let is_probe = !(call.worked() || is_valid_input(call) || was_mended(call))
            || call.why.purpose == Purpose::Burst;
        let was_moved =
            call.asked_url().path().trim_end_matches('/') != call.request.url.path().trim_end_matches('/');
        // A credential that has expired says nothing of the operation.
        let is_shut_out = call.status() == Some(401);
        if is_probe
            || was_moved
            || is_shut_out
            || call.failure.is_some()
            || views.is_stray(call)
            || views.is_rate_limit(call)
        {
            continue;
        }
        let named = call.why.operation.as_deref().and_then(|label| spec.operation(label));
        let Some(operation) =
            named.or_else(|| spec.operation_for(call.request.method.as_str(), &call.request.url))
        else {
            continue;
        };
        let (_, calls) = called.entry(operation.label()).or_insert((operation, Vec::new()));
        if calls.iter().filter(|earlier| earlier.status() == call.status()).count() < MOST_CHECKED {
            calls.push(call);
        }
    }
    called
}

/// Whether the call was meant to work. Others are broken on purpose, or try out where a credential goes.
fn is_valid_input(call: &Exchange) -> bool {
    use Purpose::*;
    matches!(
        call.why.purpose,
        Read | Create | ReadBack | Update | Delete | Variation | Page | StartJob | Poll
    )
}

/// The first way in which an exchange departs from its operation.
fn mismatch(views: &Views<'_>, operation: &Operation, call: &Exchange) -> Option<String> {
    let (status, body) = (call.status()?, &call.response.as_ref()?.body);
    if matches!(status, 405 | 501) && operation.responses.iter().all(|it| it.status != status.to_string()) {
        return Some(format!("does not exist ({status})"));
    }
    if let Some(field) = undeclared_requirement(views, operation, call) {
        return Some(format!("requires `{field}`, which the spec does not"));
    }
    let Some(response) = operation.response(status) else {
        return Some(format!("answered {status}, which is not declared"));
    };
    if let Some(fault) = header_fault(operation, &response.status, call) {
        return Some(format!("answered {status} {fault}"));
    }
    let media_type = call.media_type().unwrap_or_default();
    if body.is_empty() {
        let promised = response.content.iter().any(|content| content.is_json() && content.schema.is_some());
        return (promised && call.succeeded() && status != 204 && operation.method != "HEAD")
            .then(|| format!("answered {status} without its body"));
    }
    let content = match declared_content(&response.content, &media_type) {
        None if !response.content.is_empty() && media_type.is_empty() => {
            return Some(format!("answered {status} without a media type"));
        }
        None if !response.content.is_empty() => {
            return Some(format!("answered {status} as `{media_type}`, which is not declared"));
        }
        content => content?,
    };
    if !media_type.ends_with("json") {
        return None;
    }
    let schema = content.schema.as_ref()?;
    let Some(json) = body.json() else { return Some(format!("answered {status} with broken JSON")) };
    let mut mismatches = schema.mismatches(json, Direction::Response).ok()?.into_iter();
    let is_scrubbed = |pointer: &str| body.scrubbed.iter().any(|scrubbed| scrubbed == pointer);
    let first = mismatches.find(|mismatch| !is_scrubbed(&mismatch.pointer))?;
    Some(format!(
        "answered {status} with a body that does not fit, at #{}: {}",
        first.pointer,
        shorten(&first.message)
    ))
}

/// A header that the response requires and lacks, or whose value is not of the declared kind.
fn header_fault(operation: &Operation, declared_status: &str, call: &Exchange) -> Option<String> {
    let responses = operation.place.child("responses").children();
    let (_, response) =
        responses.into_iter().find(|(status, _)| status.eq_ignore_ascii_case(declared_status))?;
    let mut headers = response.resolved().child("headers").children().into_iter();
    headers.find_map(|(name, header)| {
        let header = header.resolved();
        // OpenAPI ignores a declared Content-Type.
        if name.eq_ignore_ascii_case("content-type") {
            return None;
        }
        let Some(value) = call.header(&name.to_ascii_lowercase()) else {
            return (header.value()["required"] == true)
                .then(|| format!("without the required header {name}"));
        };
        // Swagger writes the schema's keywords on the header itself.
        let schema =
            Schema::at(if header.value()["schema"].is_object() { header.child("schema") } else { header });
        let is_of_its_kind = match schema.shape().kind() {
            Some(Kind::Integer) => value.trim().parse::<i128>().is_ok(),
            Some(Kind::Number) => value.trim().parse::<f64>().is_ok(),
            Some(Kind::Boolean) => value.trim().parse::<bool>().is_ok(),
            _ => true,
        };
        (!is_of_its_kind && !Placeholder::is_in(value))
            .then(|| format!("with a header {name} that is not of its declared type"))
    })
}

fn declared_content<'c>(declared: &'c [Content], media_type: &str) -> Option<&'c Content> {
    let in_range = |content: &&Content| {
        content.media_type == "*/*"
            || content.media_type.strip_suffix('*').is_some_and(|kind| media_type.starts_with(kind))
    };
    declared
        .iter()
        .find(|content| content.media_type == media_type)
        .or_else(|| declared.iter().find(in_range))
}

/// A field for want of which a body that fits the spec was refused, and with which the same call then worked.
fn undeclared_requirement(views: &Views<'_>, operation: &Operation, call: &Exchange) -> Option<String> {
    let mended = |refused: &&Exchange| {
        views.api_calls().iter().copied().find(|later| later.why.repairs == Some(refused.seq))
    };
    std::iter::successors(mended(&call), mended).last().filter(|last| last.worked())?;
    let (schema, sent) = (operation.request_content()?.schema.as_ref()?, call.request.body.json()?);
    let problems = ApiError::read(call.status()?, &call.text()).problems;
    let missing = problems.into_iter().find(|problem| problem.complaint() == Complaint::Missing)?;
    schema.shape().accepts(sent).then(|| missing.path.join("."))
}
