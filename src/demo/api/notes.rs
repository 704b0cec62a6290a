//! Notes, each in one notebook.

use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::switches::SILENT_DEPRECATION;
use super::{begin_create, begin_work, find, paging, read, save, write};
use crate::demo::app::{new_id, now};
use crate::demo::call::{Answer, Call, Reply};
use crate::demo::problem::add_header;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Note {
    id: String,
    pub(super) notebook_id: String,
    title: String,
    pub(super) text: String,
    pinned: bool,
    livemode: bool,
    created_at: Timestamp,
}

pub(in crate::demo) async fn list(call: Call) -> Answer {
    begin_work(&call)?;
    let notebook = call.input.optional("notebook_id");
    let pinned = call.input.0["pinned"].as_bool();
    let wanted = |note: &&Note| {
        notebook.is_none_or(|id| note.notebook_id == id) && pinned.is_none_or(|pinned| note.pinned == pinned)
    };
    read(&call, |shelf| paging::page(&call, shelf.notes.values().filter(wanted)))
}

/// Deprecated on 2026-09-01 in favour of the `pinned` filter.
pub(super) async fn list_pinned(mut call: Call) -> Response {
    let app = call.app.clone();
    call.input.0["pinned"] = true.into();
    let mut response = list(call).await.into_response();
    if !app.has(SILENT_DEPRECATION) {
        let headers = response.headers_mut();
        add_header(headers, "deprecation", "@1788220800");
        add_header(headers, "sunset", "Sat, 01 Sep 2035 00:00:00 GMT");
        add_header(headers, "link", &format!("<{}>; rel=\"deprecation\"", app.url("/docs/changelog")));
    }
    response
}

pub(in crate::demo) async fn get(call: Call) -> Answer {
    read(&call, |shelf| Reply::ok(paging::chosen_fields(&call, json!(find(&shelf.notes, &call, "note")?))))
}

pub(in crate::demo) async fn create(call: Call) -> Answer {
    begin_create(&call)?;
    write(&call, |shelf| {
        let note = Note {
            id: new_id("note"),
            notebook_id: find(&shelf.notebooks, &call, "notebook")?.id.clone(),
            title: call.input.text("title").into(),
            text: call.input.optional("text").unwrap_or_default().into(),
            pinned: call.input.0["pinned"] == true,
            livemode: call.caller.workspace.live,
            created_at: now(),
        };
        shelf.notes.insert(note.id.clone(), note.clone());
        Reply::created(json!(note))
    })
}

pub(in crate::demo) async fn update(call: Call) -> Answer {
    write(&call, |shelf| {
        let old = find(&shelf.notes, &call, "note")?;
        let note = Note {
            title: call.input.optional("title").unwrap_or(&old.title).into(),
            text: call.input.optional("text").unwrap_or(&old.text).into(),
            pinned: call.input.0["pinned"].as_bool().unwrap_or(old.pinned),
            ..old.clone()
        };
        save(&call, &mut shelf.notes, note.id.clone(), note)
    })
}

pub(in crate::demo) async fn delete(call: Call) -> Answer {
    write(&call, |shelf| {
        let id = find(&shelf.notes, &call, "note")?.id.clone();
        shelf.notes.remove(&id);
        Reply::deleted(&id)
    })
}
