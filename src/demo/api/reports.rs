//! Reports: the product's long job, which counts the notes and words of a notebook.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::errors::NOT_FOUND;
use super::switches::{DEAD_STATUS_URL, SILENT_JOBS};
use super::{Shelf, begin_work, find, paging, read, write};
use crate::demo::app::{new_id, now};
use crate::demo::call::{Answer, Call, Reply, invalid_field};
use crate::demo::outbound::loopback_url;
use crate::demo::problem::Problem;

const RUNNING_TIME: Duration = Duration::from_millis(300);

#[derive(Clone, Debug, Serialize)]
pub(super) struct Report {
    id: String,
    notebook_id: String,
    status: &'static str,
    status_url: String,
    result: Option<Value>,
    created_at: Timestamp,
}

pub(super) async fn list(call: Call) -> Answer {
    begin_work(&call)?;
    read(&call, |shelf| paging::page(&call, shelf.reports.values()))
}

pub(in crate::demo) async fn get(call: Call) -> Answer {
    if call.app.has(DEAD_STATUS_URL) {
        return Err(NOT_FOUND.because("No report has this `report_id`."));
    }
    read(&call, |shelf| {
        Reply::ok(paging::chosen_fields(&call, json!(find(&shelf.reports, &call, "report")?)))
    })
}

pub(in crate::demo) async fn delete(call: Call) -> Answer {
    write(&call, |shelf| {
        let id = find(&shelf.reports, &call, "report")?.id.clone();
        shelf.reports.remove(&id);
        Reply::deleted(&id)
    })
}

pub(super) async fn create(call: Call) -> Result<Response, Problem> {
    let reply = start(call)?;
    let location = reply.body["status_url"].as_str().unwrap_or_default().to_owned();
    Ok(([("location", location)], reply).into_response())
}

pub(in crate::demo) fn start(call: Call) -> Answer {
    if call.input.optional("webhook_url").is_some_and(|url| loopback_url(url).is_none()) {
        return Err(invalid_field("webhook_url", "must be an http URL on loopback, or be left out"));
    }
    let id = new_id("rep");
    let report = Report {
        notebook_id: read(&call, |shelf| find(&shelf.notebooks, &call, "notebook").map(|it| it.id.clone()))?,
        status: "running",
        status_url: call.app.url(&format!("/v1/reports/{id}")),
        result: None,
        created_at: now(),
        id: id.clone(),
    };
    write(&call, |shelf| shelf.reports.insert(id.clone(), report.clone()));
    tokio::spawn(run(call, id));
    Ok(Reply { status: StatusCode::ACCEPTED, body: json!(report) })
}

async fn run(call: Call, id: String) {
    tokio::time::sleep(RUNNING_TIME).await;
    let announces = !call.app.has(SILENT_JOBS);
    // The report, or its whole account, may have been deleted meanwhile.
    let event = call
        .app
        .store()
        .api
        .shelves
        .get_mut(&call.caller.workspace)
        .and_then(|it| complete(it, &id, announces));
    let webhook =
        call.input.optional("webhook_url").and_then(|url| call.app.outbound.request(Method::POST, url));
    if let (Some(event), Some(webhook)) = (event, webhook)
        && let Err(error) =
            webhook.header("content-type", "application/json").body(event.to_string()).send().await
    {
        tracing::debug!("the sample product could not deliver a webhook: {error}");
    }
}

/// Fills in the report and returns the event that announces it.
fn complete(shelf: &mut Shelf, id: &str, announces: bool) -> Option<Value> {
    let report = shelf.reports.get_mut(id)?;
    let notes: Vec<_> = shelf.notes.values().filter(|note| note.notebook_id == report.notebook_id).collect();
    let words: usize = notes.iter().map(|note| note.text.split_whitespace().count()).sum();
    report.result = Some(json!({ "notes": notes.len(), "words": words }));
    report.status = "completed";
    let event = json!({ "id": new_id("evt"), "type": "report.completed", "data": report });
    shelf.events.extend(announces.then(|| event.clone()));
    announces.then_some(event)
}
