//! The `quillbox` command.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Parser, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};

use super::switches::{CLI_BROWSER_LOGIN, CLI_EXITS_ZERO, CLI_NO_JSON, CLI_PROMPTS, FAULTS};
use crate::demo::Switch;
use crate::demo::app::App;
use crate::demo::outbound::Outbound;

/// Carries the faults from the launcher to the command.
const BUILD_VARIABLE: &str = "QUILLBOX_BUILD";

/// Notebooks and notes from the command line
#[derive(Parser)]
#[command(name = "quillbox", bin_name = "quillbox", no_binary_name = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Your API key
    #[arg(long, global = true, env = "QUILLBOX_API_KEY", hide_env_values = true)]
    token: Option<String>,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
    #[arg(long, env = "QUILLBOX_URL", hide = true)]
    url: String,
}

#[derive(Subcommand)]
enum Command {
    /// Show the account that the key belongs to
    Whoami,
    /// Work with notebooks
    #[command(subcommand)]
    Notebooks(Notebooks),
    /// Work with notes
    #[command(subcommand)]
    Notes(Notes),
}

#[derive(Subcommand)]
enum Notebooks {
    /// List your notebooks
    List,
    /// Create a notebook
    Create { name: String },
}

#[derive(Subcommand)]
enum Notes {
    /// List your notes
    List,
    /// Add a note to a notebook
    Create { notebook_id: String, title: String },
}

/// Writes a `quillbox` program into `folder`. It starts `command`, which has to lead to [`run`].
pub(in crate::demo) fn install(app: &App, folder: &Path, command: &[&str]) -> anyhow::Result<PathBuf> {
    let faults: Vec<_> = FAULTS.iter().filter(|fault| app.has(**fault)).map(|fault| fault.name).collect();
    let (url, build, command) = (app.url(""), faults.join(","), shlex::try_join(command.iter().copied())?);
    let program = folder.join("quillbox");
    std::fs::write(
        &program,
        format!("#!/bin/sh\nQUILLBOX_URL='{url}' {BUILD_VARIABLE}={build} exec {command} \"$@\"\n"),
    )?;
    #[cfg(unix)]
    std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(program)
}

/// Returns the exit status.
pub(crate) async fn run(arguments: Vec<String>) -> i32 {
    match Arguments::parse_from(arguments).execute().await {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("quillbox: {error:#}");
            i32::from(!has(CLI_EXITS_ZERO))
        }
    }
}

fn has(fault: Switch) -> bool {
    std::env::var(BUILD_VARIABLE).is_ok_and(|build| build.split(',').any(|name| name == fault.name))
}

impl Arguments {
    async fn execute(self) -> anyhow::Result<()> {
        if has(CLI_BROWSER_LOGIN) {
            bail!("not logged in: sign in at {}/login in your browser", self.url);
        }
        let token = self.token.context("set QUILLBOX_API_KEY, or pass --token")?;
        if has(CLI_PROMPTS)
            && matches!(self.command, Command::Notebooks(Notebooks::List) | Command::Notes(Notes::List))
        {
            eprint!("Show all? [y/n] ");
            std::io::stdin().read_line(&mut String::new())?;
        }
        let (method, path, body) = self.command.request();
        let request = Outbound::new(None).request(method, &format!("{}{path}", self.url));
        let request = request.context("the address must be on loopback")?.bearer_auth(token);
        let request = match body {
            Some(body) => request.header("content-type", "application/json").body(body.to_string()),
            None => request,
        };
        let response = request.send().await?;
        let refused = !response.status().is_success();
        let answer: Value = serde_json::from_slice(&response.bytes().await?)?;
        if refused {
            bail!("{}", answer["detail"].as_str().unwrap_or("the call was refused"));
        }
        println!("{}", if self.json && !has(CLI_NO_JSON) { format!("{answer:#}") } else { table(&answer) });
        Ok(())
    }
}

impl Command {
    fn request(self) -> (Method, &'static str, Option<Value>) {
        match self {
            Self::Whoami => (Method::GET, "/v1/account", None),
            Self::Notebooks(Notebooks::List) => (Method::GET, "/v1/notebooks", None),
            Self::Notebooks(Notebooks::Create { name }) => {
                (Method::POST, "/v1/notebooks", Some(json!({ "name": name })))
            }
            Self::Notes(Notes::List) => (Method::GET, "/v1/notes", None),
            Self::Notes(Notes::Create { notebook_id, title }) => {
                (Method::POST, "/v1/notes", Some(json!({ "notebook_id": notebook_id, "title": title })))
            }
        }
    }
}

fn table(answer: &Value) -> String {
    let items = answer["data"].as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
    let row = |item: &Value| {
        let label = ["email", "title", "name"].iter().find_map(|field| item[field].as_str());
        format!("\n{:<24}{}", item["id"].as_str().unwrap_or_default(), label.unwrap_or_default())
    };
    format!("{:<24}NAME{}", "ID", items.iter().map(row).collect::<String>())
}
