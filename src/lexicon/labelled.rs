//! Scores a guess against the examples that stand beside it. The examples and their labels were written by a model.

use std::collections::BTreeSet;
use std::fmt::Debug;

use serde_json::json;

use crate::formats::openapi::Operation;
use crate::formats::text::data;

/// Prints the precision and recall of `guess` for each label, and fails on any example that it gets wrong.
///
/// `examples` is YAML: under each label, the texts that deserve it. A label is the `Debug` form of a guess.
pub(crate) fn score<Label: Debug>(name: &str, examples: &str, guess: impl Fn(&str) -> Label) {
    let examples = data::parse(examples).unwrap();
    let labels = examples.as_object().unwrap();
    let mut results = Vec::new();
    for (label, texts) in labels {
        for text in texts.as_array().unwrap().iter().map(|text| text.as_str().unwrap()) {
            results.push((label.clone(), format!("{:?}", guess(text)), text.to_owned()));
        }
    }
    report(name, &results);
}

/// The same for a guess that says yes or no.
pub(crate) fn sort(name: &str, guess: impl Fn(&str) -> bool, yes: &[&str], no: &[&str]) {
    let labelled = yes.iter().map(|text| (true, text)).chain(no.iter().map(|text| (false, text)));
    tally(name, labelled.map(|(wanted, text)| (wanted, guess(text), text)));
}

/// The same for guesses that are made already: each label, guess and example.
pub(crate) fn tally<Label: Debug>(name: &str, results: impl IntoIterator<Item = (Label, Label, impl Debug)>) {
    let written =
        |(wanted, given, example)| (format!("{wanted:?}"), format!("{given:?}"), format!("{example:?}"));
    report(name, &results.into_iter().map(written).collect::<Vec<_>>());
}

/// An operation from its method, its path and perhaps its summary, as in `POST /notes Add a note`.
pub(crate) fn operation(example: &str) -> Operation {
    let mut parts = example.splitn(3, ' ');
    let [method, path, summary] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let described = json!({"summary": summary, "requestBody": {"content": {}}, "responses": {"200": {}}});
    Operation::undescribed("https://api.example/".parse().unwrap(), method, path, &described).unwrap()
}

fn report(name: &str, results: &[(String, String, String)]) {
    for label in results.iter().map(|(wanted, ..)| wanted).collect::<BTreeSet<_>>() {
        let wanted = results.iter().filter(|(wanted, ..)| wanted == label).count();
        let given = results.iter().filter(|(_, given, _)| given == label).count();
        let right = results.iter().filter(|(wanted, given, _)| wanted == label && given == label).count();
        println!("{name}, {label}: precision {right}/{given}, recall {right}/{wanted}");
    }
    let wrong = results.iter().filter(|(wanted, given, _)| wanted != given);
    let wrong: Vec<_> = wrong.map(|(wanted, given, text)| format!("{given}, not {wanted}: {text}")).collect();
    assert!(wrong.is_empty(), "{name}:\n{}", wrong.join("\n"));
}
