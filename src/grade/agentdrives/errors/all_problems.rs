//! ERR-04: a request with two invalid fields hears of both.

use crate::formats::answer::api_error::ApiError;
use crate::grade::{Class, Finding, Rule, Views};
use crate::trace::{Cause, Fault, Stop};

pub(super) const RULE: Rule = Rule {
    id: "ERR-04",
    class: Class::Recommended,
    title: "All invalid fields are reported",
    method: "The drive sends a read with two invalid parameters. The answer names both: pass. Only one: fail, or partly when \
        another answer of the API listed several problems. An API that accepts the read, or refuses it without naming either, \
        is not measured.",
    advice: "Validate every field before you answer, and list each problem with its field.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let probes: Vec<_> =
        views.provoked().filter(|provoked| provoked.fault == Fault::TwoInvalidFields).collect();
    let Some(probe) = probes.iter().find(|probe| probe.answer.refuses_input()) else {
        return match probes.first() {
            None => views.without_evidence(
                RULE.id,
                "No read that worked has two parameters that can be made invalid.",
            ),
            Some(probe) => {
                let reason = format!(
                    "{} did not check the two invalid parameters that it was sent.",
                    probe.answer.operation_label()
                );
                Finding::not_measured(
                    Stop::new(Cause::NotMet, reason)
                        .with_remedy("Only an API that validates its parameters can be measured."),
                )
            }
        };
    };
    let error = ApiError::read(probe.answer.status().unwrap_or_default(), &probe.answer.text());
    let named = probe.fields.iter().filter(|field| error.mentions(field)).count();
    let summary = format!(
        "{} named {named} of the invalid `{}`.",
        probe.answer.operation_label(),
        probe.fields.join("` and `")
    );
    let evidence = [probe.control, probe.answer.seq];
    if named == probe.fields.len() {
        return Finding::pass(summary, evidence);
    }
    if named == 0 {
        let reason = format!(
            "{} refused the call without naming a parameter, so it may not have checked them.",
            probe.answer.operation_label()
        );
        return Finding::not_measured(
            Stop::new(Cause::NotMet, reason).with_remedy("Have the error name the invalid parameters."),
        );
    }
    match views
        .api_errors()
        .find(|(answer, error)| answer.seq != probe.answer.seq && error.problems.len() > 1)
    {
        Some((other, _)) => {
            Finding::partly(format!("{summary} {} did list several.", other.operation_label()), evidence)
                .citing([other.seq])
        }
        None => Finding::fail(summary, evidence).unless_unseen(|| views.api_outage()),
    }
}
