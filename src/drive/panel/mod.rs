//! Puts the same questions to several models. Their answers are recorded, and graded from the trace.

mod claims;
mod opinions;
mod page_choice;
mod reading;
mod subjects;
mod tool_choice;

use futures::future::join_all;
use serde_json::{Value, json};

pub(super) use self::opinions::ask_opinions;
pub(super) use self::reading::take_reading_test;
pub(super) use self::tool_choice::pick_tools;
use super::Session;
use crate::formats::page::Page;
use crate::trace::{Question, Stop};
use crate::wire::model::{Model, closed_object};

/// The first `most` models of the panel, or else the one that drives, each with a fresh budget. There is at least one.
async fn convene(session: &Session, most: usize) -> Result<Vec<Model>, Stop> {
    let settings = &session.drive.agent;
    // Only public pages and tool lists are read, so no secret comes to light that events should wait for.
    session.gate.recorder().release();
    let members = if settings.panel.is_empty() { settings.model.as_slice() } else { &settings.panel };
    let connected =
        members.iter().take(most).map(|choice| Model::open(&session.gate, &choice.0, settings.budget));
    let models: Vec<_> = join_all(connected).await.into_iter().collect::<Result<_, _>>()?;
    if models.is_empty() { Err(Stop::no_panel("This takes a panel of models.")) } else { Ok(models) }
}

/// Lets the models work side by side. One that fails does not cost the others their turn.
async fn each_of(models: &[Model], work: impl AsyncFn(&Model) -> Result<(), Stop>) -> Result<(), Stop> {
    join_all(models.iter().map(|model| work(model))).await.into_iter().collect()
}

/// The text under `key`, unless it is empty.
fn text_at<'v>(answer: &'v Value, key: &str) -> Option<&'v str> {
    answer[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A model's answer to one question.
struct Reply {
    /// The words that make it a yes.
    quote: Option<String>,
    /// The words that it finds to be no yes.
    struck: Option<String>,
}

/// The model's reply to each of `questions`, which `text` puts.
async fn replies(
    session: &Session,
    model: &Model,
    brief: &str,
    text: &str,
    questions: &[Question],
) -> Result<Vec<Reply>, Stop> {
    let keys: Vec<_> = questions.iter().map(|it| [it.to_string(), format!("{it}_struck")]).collect();
    let schema = closed_object(keys.iter().flatten().map(|key| (key, json!({"type": "string"}))));
    let answer = model.answer(&session.gate, brief, text, schema).await?;
    if !keys.iter().all(|[key, _]| answer[key].is_string()) {
        return Err(unreadable(model));
    }
    let words = |key: &str| text_at(&answer, key).map(String::from);
    Ok(keys.iter().map(|[quote, struck]| Reply { quote: words(quote), struck: words(struck) }).collect())
}

fn headings_of(page: &Page) -> String {
    page.headings.iter().map(|heading| heading.text.as_str()).collect::<Vec<_>>().join("; ")
}

/// At most so many characters of `text`. A model is told of a cut, so that it calls nothing absent that it did not see.
fn start_of(session: &Session, text: &str, characters: usize) -> String {
    // A secret that is cut in two would no longer be known for one.
    let text = session.gate.secrets().scrub(text);
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}\n[The rest is left out.]", &text[..end]),
        None => text.to_string(),
    }
}

fn unreadable(model: &Model) -> Stop {
    Stop::no_panel(format!("{} did not answer in the form that was asked for.", model.name()))
        .with_remedy("Try a more capable model.")
}
