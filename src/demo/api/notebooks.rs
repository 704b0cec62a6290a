//! Notebooks, which hold notes.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::{begin_create, begin_work, find, paging, read, save, write};
use crate::demo::app::{new_id, now};
use crate::demo::call::{Answer, Call, Reply};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Notebook {
    pub(super) id: String,
    name: String,
    color: String,
    livemode: bool,
    created_at: Timestamp,
}

pub(in crate::demo) async fn list(call: Call) -> Answer {
    begin_work(&call)?;
    read(&call, |shelf| paging::page(&call, shelf.notebooks.values()))
}

pub(in crate::demo) async fn get(call: Call) -> Answer {
    read(&call, |shelf| {
        Reply::ok(paging::chosen_fields(&call, json!(find(&shelf.notebooks, &call, "notebook")?)))
    })
}

pub(in crate::demo) async fn create(call: Call) -> Answer {
    begin_create(&call)?;
    let notebook = Notebook {
        id: new_id("nb"),
        name: call.input.text("name").into(),
        color: call.input.optional("color").unwrap_or("gray").into(),
        livemode: call.caller.workspace.live,
        created_at: now(),
    };
    write(&call, |shelf| shelf.notebooks.insert(notebook.id.clone(), notebook.clone()));
    Reply::created(json!(notebook))
}

pub(in crate::demo) async fn update(call: Call) -> Answer {
    write(&call, |shelf| {
        let old = find(&shelf.notebooks, &call, "notebook")?;
        let notebook = Notebook {
            name: call.input.optional("name").unwrap_or(&old.name).into(),
            color: call.input.optional("color").unwrap_or(&old.color).into(),
            ..old.clone()
        };
        save(&call, &mut shelf.notebooks, notebook.id.clone(), notebook)
    })
}

pub(in crate::demo) async fn delete(call: Call) -> Answer {
    write(&call, |shelf| {
        let id = find(&shelf.notebooks, &call, "notebook")?.id.clone();
        shelf.notebooks.remove(&id);
        shelf.notes.retain(|_, note| note.notebook_id != id);
        Reply::deleted(&id)
    })
}
