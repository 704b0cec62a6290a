//! API-07: a caller can pin a version, and learns of changes in time.

use crate::formats::openapi::{Location, Operation, Spec};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Views};

pub(super) const RULE: Rule = Rule {
    id: "API-07",
    class: Class::Advanced,
    title: "The version can be pinned",
    method: "Two clauses, from the spec: a version is in the server URL, the paths or a parameter; and changes are announced \
        by deprecated marks, Deprecation or Sunset headers, or a changelog. Both: pass. One: partly. Strict: each deprecated \
        operation that the drive called sent both headers.",
    advice: "Put the version in the path or a header, mark what is deprecated, and send Deprecation and Sunset with it.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    views.with_spec(|spec, seq| {
        let (pin, notice) = (pin(spec), notice(spec));
        if let Some(stop) = views.spec_gap()
            && (pin.is_none() || notice.is_none())
        {
            return Finding::not_measured(stop);
        }
        let summary = format!(
            "The spec {}, and {}.",
            pin.as_ref().map_or("has no version to pin".into(), |pin| format!("pins the version in {pin}")),
            notice.as_ref().map_or("does not show how changes are announced".into(), |notice| format!(
                "announces changes by {notice}"
            )),
        );
        let clauses = [("A version can be pinned", pin), ("Changes are announced", notice)];
        let clauses = clauses
            .map(|(text, found)| Clause::new(text, found.is_some(), [seq]).detail(found.unwrap_or_default()));
        let finding = Finding::of_clauses(summary, clauses).declared();
        if spec.operations().iter().any(|operation| operation.deprecated) {
            finding.strict(headers_sent(views, spec))
        } else {
            finding
        }
    })
}

fn pin(spec: &Spec) -> Option<String> {
    let version = pattern!(
        r"(^|[/.-])(v[0-9]+([a-z.][a-z0-9.]*)?|20[0-9]{2}-[0-9]{2}(-[0-9]{2})?)(/|\.|$)|/[0-9]+(\.[0-9]+)?(/|$)"
    );
    let operations = spec.operations();
    let by_server = spec
        .servers()
        .into_iter()
        .find(|url| version.is_match(url.path()) || url.domain().is_some_and(|name| version.is_match(name)));
    let in_paths = operations.iter().filter(|operation| version.is_match(&operation.path)).count() * 2
        > operations.len();
    let by_parameter = operations.iter().flat_map(|operation| &operation.parameters).find(|parameter| {
        let name = Words::of(&parameter.name);
        name.has("api version")
            || parameter.location == Location::Header
                && name.has("version")
                && !name.has_any(&["client", "app", "sdk"])
    });
    (by_server.map(|url| format!("the server URL {url}")))
        .or_else(|| in_paths.then(|| "its paths".to_owned()))
        .or_else(|| by_parameter.map(|parameter| format!("the {} `{}`", parameter.location, parameter.name)))
}

fn notice(spec: &Spec) -> Option<String> {
    let operations = spec.operations();
    let is_marked = |operation: &Operation| {
        operation.deprecated || operation.parameters.iter().any(|it| it.place.value()["deprecated"] == true)
    };
    let mut headers =
        operations.iter().flat_map(|operation| &operation.responses).flat_map(|response| &response.headers);
    let about = format!("{} {}", spec.document()["info"], spec.document()["externalDocs"]);
    let ways = [
        (operations.iter().any(is_marked), "deprecated marks"),
        (headers.any(|name| name == "deprecation" || name == "sunset"), "Deprecation or Sunset headers"),
        (
            pattern!(r"change.?log|release.notes|sunset header|deprecation (header|policy)").is_match(&about),
            "a changelog or policy",
        ),
    ];
    ways.into_iter().find(|(is_there, _)| *is_there).map(|(_, way)| way.to_owned())
}

fn headers_sent(views: &Views<'_>, spec: &Spec) -> Clause {
    const TEXT: &str = "Deprecated operations send Deprecation and Sunset";
    let deprecated = spec.operations().iter().filter(|operation| operation.deprecated).map(Operation::label);
    let item = |label: String| {
        let call = views
            .api_calls()
            .iter()
            .find(|call| call.worked() && call.why.operation.as_ref() == Some(&label))?;
        let absent = ["Deprecation", "Sunset"]
            .into_iter()
            .find(|name| call.header(&name.to_ascii_lowercase()).is_none());
        Some((call.seq, absent.map(|name| format!("{label} sent no {name}"))))
    };
    let tally: Tally = deprecated.filter_map(item).collect();
    if tally.is_empty() {
        return Clause::unchecked(
            TEXT,
            views.why_not(RULE.id, "The drive could safely call none of the deprecated operations."),
        );
    }
    tally.clause(TEXT)
}
