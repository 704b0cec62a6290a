//! CLI-01: the CLI runs with nobody at a terminal.

use super::{Try, why_none_worked, with_tries};
use crate::formats::docs::cli_help::without_escapes;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::tally::Tally;
use crate::grade::{Class, Clause, Finding, Rule, Views, counted};
use crate::trace::{Outcome, Role, TokenGiven, events_of};

pub(super) const RULE: Rule = Rule {
    id: "CLI-01",
    class: Class::Recommended,
    title: "The CLI runs unattended",
    method: "The CLI runs in the sandbox, with no terminal and a standard input that stays silent. Its core commands must \
        never wait for input, must print JSON when asked as the help says, and must exit with another status than 0 \
        when the product refuses them or the command is unknown. All three: pass. None: fail. Strict: the same for \
        every command in its help, run without arguments, apart from those that sign in or watch.",
    advice: "Prompt only on a terminal, add a JSON flag to every command, and exit with 1 on any failure.",
    grade: |views| with_tries(views, RULE.id, |tries| grade(views, tries)),
};

type Check = fn(&Views<'_>, &Try<'_>) -> Option<Result<(), String>>;

fn grade(views: &Views<'_>, tries: &[Try<'_>]) -> Finding {
    let tally = |check: Check, core: bool| {
        let judged = tries.iter().filter(|it| it.core == core).filter_map(|it| Some((it, check(views, it)?)));
        judged
            .map(|(it, outcome)| (it.seq, outcome.err().map(|why| format!("{} {why}", it.name))))
            .collect::<Vec<_>>()
    };
    let mut statuses = tally(reports_failure, true);
    let unknown = events_of!(views.trace, Program).filter(|(_, run)| run.role == Role::UnknownCommand);
    statuses.extend(
        unknown
            .map(|(seq, run)| (seq, run.succeeded().then(|| "an unknown command exits with 0".to_owned()))),
    );

    let clause = |text: &str, items: Vec<_>| {
        if items.is_empty() {
            Clause::unchecked(text, why_none_worked(tries))
        } else {
            Tally::from_iter(items).clause(text)
        }
    };
    let clauses = [
        clause("No core command waits for input", tally(goes_on_alone, true)),
        clause("Each gives JSON on request", tally(gives_json, true)),
        clause("A failure exits with another status than 0", statuses),
    ];
    let core =
        counted(tries.iter().filter(|it| it.core && it.token != TokenGiven::Invalid).count(), "core command");
    let faults: Vec<_> = clauses
        .iter()
        .filter(|it| it.is_unmet())
        .map(|it| format!("{}: {}", it.text, it.detail.as_deref().unwrap_or_default()))
        .collect();
    let summary = if faults.is_empty() {
        format!("{core} ran without a terminal and gave JSON, and failures exit with another status than 0.")
    } else {
        format!("{core} ran without a terminal. {}", faults.join(" "))
    };

    const STRICT: &str = "So does every other command in its help";
    let others: Tally = [goes_on_alone as Check, gives_json, reports_failure]
        .into_iter()
        .flat_map(|check| tally(check, false))
        .collect();
    let strict = match views.skipped(RULE.id) {
        Some(stop) if others.met() == others.total() => Clause::unchecked(STRICT, stop),
        _ => others.clause(STRICT),
    };
    Finding::of_clauses(summary, clauses).strict(strict)
}

/// A command waited if it ran out of time, and then ended in well under that time once its input was closed.
fn goes_on_alone(views: &Views<'_>, it: &Try<'_>) -> Option<Result<(), String>> {
    let wants_terminal = pattern!(
        r"(open|access|allocate)[^\n]{0,30}\btty\b|/dev/tty|inappropriate ioctl|raw mode is not supported"
    );
    if let Some(words) = quote(&it.run.output(), wants_terminal)
        && !it.run.succeeded()
    {
        return Some(Err(format!("wants a terminal (\"{words}\")")));
    }
    if it.run.outcome != Outcome::OutOfTime {
        return Some(Ok(()));
    }
    let (_, again) =
        events_of!(views.trace, Program).find(|(_, run)| run.role == Role::WithoutInput { of: it.seq })?;
    (again.elapsed_ms * 2 < it.run.elapsed_ms).then(|| Err("waits for input".to_owned()))
}

/// Only a command that got something from the product, and printed something, has data to give.
fn gives_json(_: &Views<'_>, it: &Try<'_>) -> Option<Result<(), String>> {
    let text = without_escapes(&it.run.stdout.text());
    if !it.run.succeeded()
        || it.run.calls.is_empty()
        || it.token == TokenGiven::Invalid
        || text.trim().is_empty()
    {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<serde_json::Value>();
    Some(match (values.all(|value| value.is_ok()), &it.run.role) {
        (true, _) => Ok(()),
        (false, Role::Command { asked_for_json: true, .. }) => {
            Err("prints something else when asked for JSON".into())
        }
        (false, _) => Err("has no flag for JSON".into()),
    })
}

/// A command failed if the product turned its last call away for its credential.
fn reports_failure(views: &Views<'_>, it: &Try<'_>) -> Option<Result<(), String>> {
    let last = views.trace.exchange(*it.run.calls.last()?)?;
    let has_failed = last.status() == Some(401) && matches!(it.run.outcome, Outcome::Exited(_));
    has_failed.then(|| if it.run.succeeded() { Err("exits with 0 after a 401".into()) } else { Ok(()) })
}
