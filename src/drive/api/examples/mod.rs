//! Runs the docs' curl and raw HTTP examples as requests of our own, under the same rules as any other call.

mod filling;
mod sending;

use std::collections::HashMap;

use serde_json::Value;

pub(crate) use self::sending::send_example;
use super::Inventory;
use super::resources::MAX_CORE;
use crate::drive::Session;
use crate::drive::surface::spec_of;
use crate::formats::docs::example::{Example, Obstacle, examples};
use crate::formats::text::data::pointer_token;
use crate::formats::text::prose::shorten;
use crate::trace::{ExampleOutcome, ExampleRun, Kind, MainResources, Seq, Sought, Stop};

const MOST_EXAMPLES: usize = 100;

/// Records what the spec's core work is about, which takes no credential to tell.
pub(crate) async fn name_main_resources(session: &Session) -> Result<(), Stop> {
    if spec_of(session).is_some() {
        let names = Inventory::of(session).ranked().iter().take(MAX_CORE).map(|it| it.noun.clone()).collect();
        session.gate.record(Kind::MainResources(MainResources { names }));
    }
    Ok(())
}

pub(crate) async fn run_examples(session: &Session) -> Result<(), Stop> {
    let mut outcomes: HashMap<String, ExampleOutcome> = HashMap::new();
    for (page, example) in gathered(session) {
        let key = format!("{:?}", Example { answer: None, ..example.clone() });
        let outcome = match outcomes.get(&key) {
            Some(earlier) => earlier.clone(),
            None => run(session, &example).await,
        };
        outcomes.insert(key, outcome.clone());
        let promise = example.answer.unwrap_or_default();
        let request = shorten(&format!("{} {}", example.method, example.url));
        let fields = promise.body.as_ref().map(promised_fields).unwrap_or_default();
        session.gate.record(Kind::Example(ExampleRun {
            page,
            request,
            status: promise.status,
            fields,
            outcome,
        }));
    }
    Ok(())
}

async fn run(session: &Session, example: &Example) -> ExampleOutcome {
    let sent = async { send_example(session, filling::call_of(session, example)?).await };
    match example.obstacle {
        Some(Obstacle::BrokenQuoting) => ExampleOutcome::Malformed,
        Some(Obstacle::LocalInput) => {
            ExampleOutcome::NotSent(Stop::stuck("The example needs a local file or program."))
        }
        None => sent
            .await
            .map_or_else(ExampleOutcome::NotSent, |answer| ExampleOutcome::Sent { answer: answer.seq }),
    }
}

/// The examples that call the product, in an order that can work: creates first, and deletes from the inside out.
fn gathered(session: &Session) -> Vec<(Seq, Example)> {
    let site = session.site();
    let pages = site.docs_text().filter(|(document, _)| document.sought() != Sought::LlmsFull);
    let all = pages
        .flat_map(|(document, page)| examples(page).into_iter().map(|example| (document.seq(), example)));
    let shows_an_error =
        |example: &Example| example.answer.as_ref().and_then(|answer| answer.status) >= Some(400);
    let own =
        all.filter(|(_, example)| filling::calls_the_product(session, example) && !shows_an_error(example));
    let mut gathered: Vec<_> = own.take(MOST_EXAMPLES).collect();
    gathered.sort_by_key(|(_, example)| {
        let depth = example.url.matches('/').count();
        match example.method.as_str() {
            "POST" => (0, depth),
            "DELETE" => (2, usize::MAX - depth),
            _ => (1, 0),
        }
    });
    gathered
}

/// The top-level fields, and those inside an envelope. Deeper ones vary with the data.
fn promised_fields(body: &Value) -> Vec<String> {
    let names = |value: &Value, prefix: &str| -> Vec<String> {
        let keys = value.as_object().into_iter().flat_map(|members| members.keys());
        keys.filter(|key| key.chars().any(char::is_alphanumeric))
            .map(|key| format!("{prefix}/{}", pointer_token(key)))
            .collect()
    };
    [names(body, ""), names(&body["data"], "/data")].concat()
}
