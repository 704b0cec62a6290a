//! The Agent Skills index and its one skill.

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::{Value, json};

use super::switches::{NO_SKILLS, WRONG_SKILL_DIGEST};
use crate::demo::app::{App, sha256_hex};
use crate::demo::site::{MARKDOWN, document};

pub(super) const INDEX_PATH: &str = "/.well-known/agent-skills/index.json";
const SKILL_PATH: &str = "/.well-known/agent-skills/keep-notes/SKILL.md";
const SKILL: &str = include_str!("skill.md");

pub(super) fn routes(app: &App) -> Router<App> {
    if app.has(NO_SKILLS) {
        return Router::new();
    }
    let skill = |State(app): State<App>| async move { ([(CONTENT_TYPE, MARKDOWN)], app.render(SKILL)) };
    Router::new().route(INDEX_PATH, document("application/json", index)).route(SKILL_PATH, get(skill))
}

fn index(app: &App) -> Value {
    let digested = if app.has(WRONG_SKILL_DIGEST) { "an older skill".into() } else { app.render(SKILL) };
    json!({
        "$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
        "skills": [{
            "name": "keep-notes",
            "type": "skill-md",
            "description": "Save notes in Quillbox and find them again",
            "url": SKILL_PATH,
            "digest": format!("sha256:{}", sha256_hex(digested)),
        }],
    })
}
