//! CLI-02: the CLI signs in with a token, without a browser.

use super::{Try, why_none_worked, with_tries};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::{Class, Finding, Rule, Views};
use crate::trace::{Cause, Exchange, Stop, TokenGiven};

pub(super) const RULE: Rule = Rule {
    id: "CLI-02",
    class: Class::Recommended,
    title: "The CLI takes a token",
    method: "The drive's key goes where the drive file, the help or the docs say: into a variable or a flag. Pass: a core \
        command then works, and does not with a made-up key. Fail: the CLI sends no key and demands a login. A CLI \
        that needs no key is not graded.",
    advice: "Read a token from an environment variable, and name that variable in the help.",
    grade: |views| with_tries(views, RULE.id, |tries| grade(views, tries)),
};

fn grade(views: &Views<'_>, tries: &[Try<'_>]) -> Finding {
    let calls = |it: &Try<'_>| -> Vec<&Exchange> {
        it.run.calls.iter().filter_map(|seq| views.trace.exchange(*seq)).collect()
    };
    let core = || tries.iter().filter(|it| it.core && it.token != TokenGiven::Invalid);
    if let Some(worked) = core().find(|it| it.run.succeeded() && calls(it).iter().any(|call| call.worked())) {
        let control = tries.iter().find(|it| it.token == TokenGiven::Invalid);
        return match control
            .filter(|it| !it.run.succeeded() || calls(it).iter().any(|call| call.refuses_credential()))
        {
            Some(control) => {
                let summary = format!(
                    "{} works with a token from the environment or a flag, and not with a made-up one.",
                    control.name
                );
                Finding::pass(summary, [worked.seq, control.seq])
            }
            None if let Some(absence) = views.keyless() => {
                absence.not_applicable("The product needs no account and no key.")
            }
            None => Finding::not_measured(super::no_core_command(&format!(
                "{} works without a valid token.",
                worked.name
            ))),
        };
    }

    let has_key = views.trace.answers().any(|answer| answer.why.credential.is_some() && answer.worked());
    if !has_key {
        return Finding::not_measured(Stop::new(
            Cause::NoCredential,
            "The drive had no key to give to the CLI.",
        ));
    }
    // A CLI that reached the product with a token may have wanted another kind of token.
    let login = pattern!(r"\b(log|sign)(ged|ed)?[ -]?in\b|\bauthenticat|\bbrowser\b");
    let kept_it_back = core().filter(|it| {
        it.run.held_back.is_empty() && (it.token == TokenGiven::None || it.run.calls.is_empty())
    });
    let mut demands = kept_it_back.filter_map(|it| Some((it, quote(&it.run.output(), login)?)));
    match demands.next() {
        Some((it, words)) if it.token == TokenGiven::Working && !pattern!("browser").is_match(&words) => {
            let stop = Stop::stuck(format!(
                "{} did not take the token where the drive put it: \"{words}\"",
                it.name
            ));
            Finding::not_measured(
                stop.with_remedy(
                    "Say where `{{token}}` goes, under `cli.env` or `cli.setup` in a drive file.",
                ),
            )
        }
        Some((it, words)) => {
            Finding::fail(format!("{} takes no token, and says: \"{words}\"", it.name), [it.seq])
        }
        None => Finding::not_measured(why_none_worked(tries)),
    }
}
