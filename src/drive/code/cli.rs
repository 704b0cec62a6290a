//! Runs the product's CLI as an agent would: learn its commands from its help, then try each without a terminal.

use futures::{StreamExt, TryStreamExt, stream};

use super::{Leeway, job, run};
use crate::drive::Session;
use crate::drive::file::CliSettings;
use crate::formats::docs::cli_help::{Help, token_variables};
use crate::lexicon::call_names;
use crate::trace::{Cause, Outcome, Role, Stop, TokenGiven};
use crate::wire::random;
use crate::wire::sandbox::{Input, Job};

const DEEPEST_COMMAND: usize = 3;
const MOST_COMMANDS: usize = 200;
const SIDE_BY_SIDE: usize = 4;
const TOKEN: &str = "{{token}}";

/// A command that has no commands under it.
struct Command {
    words: Vec<String>,
    json: Option<Vec<String>>,
    core: bool,
}

struct Cli<'s> {
    session: &'s Session,
    settings: &'s CliSettings,
    /// Where the token goes, unless the settings say.
    token_variables: Vec<String>,
    token_flag: Option<String>,
}

pub(crate) async fn run_cli(session: &Session) -> Result<(), Stop> {
    let Some(settings) = &session.drive.cli else { return Ok(()) };
    let mut cli = Cli { session, settings, token_variables: Vec::new(), token_flag: None };
    let helps = cli.read_helps().await?;
    cli.place_token(&helps);
    let commands = cli.commands(&helps);

    let unknown = Job { arguments: vec!["no-such-command".into()], ..cli.job(None) };
    run(session, &unknown, Role::UnknownCommand, Input::Closed, Leeway::Reads).await?;
    let token = if cli.takes_token() {
        session.known.credential.get().map(|credential| credential.current_secret())
    } else {
        None
    };
    let given = if token.is_some() { TokenGiven::Working } else { TokenGiven::None };
    let tries = stream::iter(&commands).map(|command| cli.try_command(command, token.as_deref(), given));
    let reached_product: Vec<bool> = tries.buffered(SIDE_BY_SIDE).try_collect().await?;

    let control = commands.iter().zip(reached_product).find(|(command, reached)| command.core && *reached);
    if let (Some((command, _)), Some(token)) = (control, token) {
        // It keeps the prefix, so that it gets past a check of the token's form.
        let invalid = format!("{}{}", token.trim_end_matches(char::is_alphanumeric), random::hex::<20>());
        cli.try_command(command, Some(&invalid), TokenGiven::Invalid).await?;
    }
    Ok(())
}

impl Cli<'_> {
    /// The help of the CLI and of each command under it, level by level.
    async fn read_helps(&self) -> Result<Vec<(Vec<String>, Help)>, Stop> {
        let (mut helps, mut level) = (Vec::<(Vec<String>, Help)>::new(), vec![Vec::new()]);
        while !level.is_empty() {
            let read = stream::iter(level).map(|command| self.read_help(command)).buffered(SIDE_BY_SIDE);
            level = Vec::new();
            for (command, mut help) in read.try_collect::<Vec<_>>().await? {
                // A CLI that has one help for everything would list its commands under each of them again.
                let repeats = helps
                    .iter()
                    .any(|(above, it)| command.starts_with(above) && it.commands == help.commands);
                if repeats || command.len() == DEEPEST_COMMAND {
                    help.commands.clear();
                }
                level.extend(
                    help.commands
                        .iter()
                        .map(|name| [command.as_slice(), std::slice::from_ref(name)].concat()),
                );
                helps.push((command, help));
            }
            let room = MOST_COMMANDS.saturating_sub(helps.len());
            if level.len() > room {
                let stop = Stop::new(Cause::OverLimit, format!("The CLI has over {MOST_COMMANDS} commands."));
                self.session.skip(&["CLI-01"], stop.with_remedy("The rest were not run."));
                level.truncate(room);
            }
        }
        Ok(helps)
    }

    async fn read_help(&self, command: Vec<String>) -> Result<(Vec<String>, Help), Stop> {
        let job = Job { arguments: [command.clone(), vec!["--help".into()]].concat(), ..self.job(None) };
        let (_, ran) =
            run(self.session, &job, Role::Help { command: command.clone() }, Input::Closed, Leeway::Reads)
                .await?;
        if command.is_empty() && !ran.output().to_lowercase().contains("usage") && !ran.succeeded() {
            let said = crate::formats::text::prose::shorten(&ran.output());
            return Err(Stop::stuck(format!("The CLI gives no help in the sandbox: {said}"))
                .with_remedy("List what it needs to read under `sandbox.files` in a drive file."));
        }
        let program = self.settings.program.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let typed: Vec<&str> = std::iter::once(program).chain(command.iter().map(String::as_str)).collect();
        let help = Help::read(&ran.output(), &typed);
        Ok((command, help))
    }

    /// The user's word comes first, then the help, then the docs on the CLI.
    fn place_token(&mut self, helps: &[(Vec<String>, Help)]) {
        if self.takes_token() {
            return;
        }
        let site = self.session.site();
        self.token_variables = helps.iter().flat_map(|(_, help)| help.token_variables.clone()).collect();
        self.token_variables
            .extend(site.documented_cli().into_iter().flat_map(|(page, _)| token_variables(page.text())));
        let overall = if self.token_variables.is_empty() { helps.first() } else { None };
        self.token_flag = overall.and_then(|(_, help)| help.token_flag.clone());
    }

    fn takes_token(&self) -> bool {
        let CliSettings { env, setup, commands, .. } = self.settings;
        let mut written = env.values().chain(setup).chain(commands.iter().flatten());
        written.any(|text| text.contains(TOKEN))
            || !self.token_variables.is_empty()
            || self.token_flag.is_some()
    }

    /// The user's commands, then those of the help.
    fn commands(&self, helps: &[(Vec<String>, Help)]) -> Vec<Command> {
        let json_for = |words: &[String]| {
            let mut from_nearest = helps.iter().rev().filter(|(command, _)| words.starts_with(command));
            let (own, overall) = (from_nearest.next(), helps.first());
            own.into_iter().chain(overall).find_map(|(_, help)| help.json.clone())
        };
        let listed = &self.settings.commands;
        let leaves = helps
            .iter()
            .filter(|(words, help)| help.commands.is_empty() && !words.is_empty() && !listed.contains(words));
        let leaves =
            leaves.map(|(words, _)| words).filter(|words| !call_names::is_meant_to_wait(&words.join(" ")));
        let reads = |words: &[String]| words.last().is_some_and(|last| call_names::only_lists(last));
        let found = leaves.map(|words| (words, listed.is_empty() && reads(words)));
        let all = listed.iter().map(|words| (words, true)).chain(found);
        all.map(|(words, core)| Command { words: words.clone(), json: json_for(words), core }).collect()
    }

    /// Returns whether the command worked by way of the product.
    async fn try_command(
        &self,
        command: &Command,
        token: Option<&str>,
        given: TokenGiven,
    ) -> Result<bool, Stop> {
        let mut job = self.job(token);
        job.arguments.extend(command.words.iter().map(|word| self.fill(word, token)));
        job.arguments.extend(
            command
                .json
                .iter()
                .flatten()
                .filter(|_| !command.words.iter().any(|word| word.ends_with("json")))
                .cloned(),
        );
        let is_the_users = self.settings.commands.contains(&command.words);
        let leeway = if is_the_users { Leeway::Writes } else { Leeway::Reads };
        let role = Role::Command {
            command: command.words.clone(),
            core: command.core,
            asked_for_json: command.json.is_some(),
            token: given,
        };

        let (seq, mut ran) = run(self.session, &job, role, Input::Silent, leeway).await?;
        if ran.outcome == Outcome::OutOfTime {
            (_, ran) = run(self.session, &job, Role::WithoutInput { of: seq }, Input::Closed, leeway).await?;
        }
        Ok(ran.succeeded() && !ran.calls.is_empty())
    }

    /// Without a token, the setup and the variables that need one are left out.
    fn job(&self, token: Option<&str>) -> Job {
        let CliSettings { program, env, setup, .. } = self.settings;
        let can_fill = |text: &String| token.is_some() || !text.contains(TOKEN);
        let mut job = Job { program: program.clone(), ..job(self.session) };
        job.env.extend(
            env.iter()
                .filter(|(_, text)| can_fill(text))
                .map(|(name, text)| (name.clone(), self.fill(text, token))),
        );
        if setup.iter().all(can_fill) {
            job.setup = setup.iter().map(|word| self.fill(word, token)).collect();
        }
        if let Some(token) = token {
            job.env.extend(self.token_variables.iter().map(|name| (name.clone(), token.to_owned())));
            job.arguments.extend(self.token_flag.iter().flat_map(|flag| [flag.clone(), token.to_owned()]));
        }
        job
    }

    fn fill(&self, text: &str, token: Option<&str>) -> String {
        let target = self.session.target().as_str().trim_end_matches('/');
        text.replace("{{target}}", target).replace(TOKEN, token.unwrap_or_default())
    }
}
