//! Scores a guess against the examples that stand beside it. The examples and their labels were written by a model.

use std::fmt::Debug;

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
            results.push((label, format!("{:?}", guess(text)), text));
        }
    }
    for label in labels.keys() {
        let wanted = results.iter().filter(|(wanted, ..)| *wanted == label).count();
        let given = results.iter().filter(|(_, given, _)| given == label).count();
        let right = results.iter().filter(|(wanted, given, _)| *wanted == label && given == label).count();
        println!("{name}, {label}: precision {right}/{given}, recall {right}/{wanted}");
    }
    let wrong = results.iter().filter(|(wanted, given, _)| *wanted != given);
    let wrong: Vec<_> = wrong.map(|(wanted, given, text)| format!("{given}, not {wanted}: {text}")).collect();
    assert!(wrong.is_empty(), "{name}:\n{}", wrong.join("\n"));
}
