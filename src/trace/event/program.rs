//! A program that ran in the sandbox: the product's CLI, or an example from its docs.

use serde::{Deserialize, Serialize};

use super::Stop;
use crate::trace::{Body, Seq};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ProgramRun {
    #[serde(flatten)]
    pub role: Role,
    /// What followed the program's name.
    pub arguments: Vec<String>,
    pub outcome: Outcome,
    pub elapsed_ms: u64,
    pub stdout: Body,
    pub stderr: Body,
    /// The requests that it made.
    pub calls: Vec<Seq>,
    /// Why our gate kept some of its traffic from the product. A failure after that is not the program's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_back: Vec<Stop>,
}

/// Why a program was run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub(crate) enum Role {
    /// The help of `command`, which is empty for the CLI as a whole.
    Help { command: Vec<String> },
    /// A command, with a standard input that stays open and silent.
    Command {
        command: Vec<String>,
        /// It reads the product's core data, or the user listed it.
        core: bool,
        asked_for_json: bool,
        token: TokenGiven,
    },
    /// The run `of`, which did not end, again with its standard input closed.
    WithoutInput { of: Seq },
    /// A command that the CLI does not have.
    UnknownCommand,
    /// The `block`th code block of the document `page`.
    Example { page: Seq, block: usize, language: crate::formats::docs::snippet::Language },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TokenGiven {
    None,
    Working,
    /// A made-up one, as the control.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// A death by signal is 128 plus its number, as in a shell.
    Exited(i32),
    OutOfTime,
    TooMuchOutput,
}

impl ProgramRun {
    pub fn succeeded(&self) -> bool {
        self.outcome == Outcome::Exited(0)
    }

    /// Both streams, without colours.
    pub fn output(&self) -> String {
        crate::formats::docs::cli_help::without_escapes(&format!(
            "{}\n{}",
            self.stdout.text(),
            self.stderr.text()
        ))
    }
}
