//! The strict part of DOCS-05: the Python and JavaScript examples run too.

use crate::formats::docs::snippet::missing_here;
use crate::formats::text::prose::shorten;
use crate::grade::{Clause, Tally, Views};
use crate::trace::{Cause, Outcome, ProgramRun, Role, Stop, events_of};

const TEXT: &str = "The Python and JavaScript examples run too";

/// `None` for docs that have no such example.
pub(super) fn clause(views: &Views<'_>) -> Option<Clause> {
    let (mut judged, mut doubt) = (Vec::new(), None);
    for (document, block, snippet) in views.site().code_examples() {
        let role = Role::Example { page: document.seq(), block, language: snippet.language };
        let ran = events_of!(views.trace, Program).find(|(_, run)| run.role == role);
        let ran = ran.ok_or_else(|| views.why_not("DOCS-05", "An example was not run."));
        match ran.and_then(|(seq, run)| Ok((seq, failure(views, run)?))) {
            Ok((seq, failure)) => {
                let name = format!("{} on {}", snippet.language, document.url().path());
                judged.push((seq, failure.map(|how| format!("{name} {how}"))));
            }
            Err(stop) => doubt = doubt.or(Some(stop)),
        }
    }
    let tally = Tally::from_iter(judged);
    match doubt {
        Some(stop) if tally.met() == tally.total() => Some(Clause::unchecked(TEXT, stop)),
        _ => (!tally.is_empty()).then(|| tally.clause(TEXT)),
    }
}

/// How the example failed, if it did. An error is a failure that may be this machine's or the drive's.
fn failure(views: &Views<'_>, run: &ProgramRun) -> Result<Option<String>, Stop> {
    if let Some(stop) = run.held_back.first() {
        return Err(stop.clone());
    }
    let refused = run.calls.last().and_then(|seq| views.trace.exchange(*seq)).filter(|last| !last.worked());
    match (refused, run.outcome) {
        (Some(last), _) if last.refuses_credential() || last.status() == Some(402) => {
            Err(Stop::new(Cause::NoCredential, format!("{} wants more than the drive's key.", last.label())))
        }
        (Some(last), _) => last
            .inconclusive()
            .map_or_else(|| Ok(Some(format!("was refused: {}", last.outcome_label()))), Err),
        (None, Outcome::Exited(0)) => Ok(None),
        (None, Outcome::Exited(_)) => match missing_here(&run.output()) {
            Some(words) => Err(Stop::stuck(format!("An example needs what the sandbox lacks: {words}"))
                .with_remedy("Install its packages, and name them under `sandbox` in a drive file.")),
            None => {
                let output = run.output();
                let error =
                    output.lines().rfind(|line| line.contains("Error")).or(output.trim().lines().last());
                Ok(Some(format!("failed: {}", shorten(error.unwrap_or_default()))))
            }
        },
        (None, _) => Err(Stop::new(Cause::OverLimit, "An example met a limit of the sandbox.")
            .with_remedy("Raise the limits under `sandbox` in a drive file.")),
    }
}
