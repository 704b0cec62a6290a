//! CLI-01 to CLI-03.

mod current_sdks;
mod takes_token;
mod unattended;

use crate::grade::{Finding, Section, Views};
use crate::trace::{Cause, ProgramRun, Purpose, Role, Seq, Stop, TokenGiven, events_of};

pub(super) const SECTION: Section = Section {
    id: "cli",
    title: "CLI and SDKs",
    rules: &[unattended::RULE, takes_token::RULE, current_sdks::RULE],
};

/// One run of one of the CLI's commands.
struct Try<'t> {
    seq: Seq,
    run: &'t ProgramRun,
    name: String,
    core: bool,
    token: TokenGiven,
}

/// Grades the commands that ran with `grade`, or says why none did.
fn with_tries(views: &Views<'_>, id: &str, grade: impl FnOnce(&[Try<'_>]) -> Finding) -> Finding {
    let tries = events_of!(views.trace, Program).filter_map(|(seq, run)| match &run.role {
        Role::Command { command, core, token, .. } => {
            Some(Try { seq, run, name: format!("`{}`", command.join(" ")), core: *core, token: *token })
        }
        _ => None,
    });
    let tries: Vec<_> = tries.collect();
    if tries.iter().any(|it| it.core) {
        return grade(&tries).unless_unseen(|| views.outage_of(&[Purpose::Sandboxed]));
    }
    let was_run = events_of!(views.trace, Program).any(|(_, run)| matches!(run.role, Role::Help { .. }));
    let stop = views
        .skipped(id)
        .or_else(|| was_run.then(|| no_core_command("The CLI's help shows no command that only reads.")));
    let stop = stop.or_else(|| {
        let (page, _) = views.site().documented_cli()?;
        let stop = Stop::new(
            Cause::NotMet,
            format!("{} tells of a CLI, and the drive was given none to run.", page.url().path()),
        );
        Some(stop.with_remedy("Install it yourself, and pass --cli PROGRAM with --allow exec."))
    });
    let absence = stop.map_or_else(|| views.absent_from_docs(), Err);
    absence.map(|absence| absence.not_applicable("The docs tell of no CLI.")).into()
}

fn no_core_command(reason: &str) -> Stop {
    Stop::stuck(reason).with_remedy(
        "Give `cli.commands`, and the `cli.env` that points them at the target, in a drive file.",
    )
}

/// Why no core command worked, in the words of the gate or of the CLI.
fn why_none_worked(tries: &[Try<'_>]) -> Stop {
    let core = || tries.iter().filter(|it| it.core);
    core().find_map(|it| it.run.held_back.first().cloned()).unwrap_or_else(|| {
        let said = core().next().map(|it| {
            format!(" {} said: {}", it.name, crate::formats::text::prose::shorten(&it.run.output()))
        });
        no_core_command(&format!("No core command of the CLI worked.{}", said.unwrap_or_default()))
    })
}
