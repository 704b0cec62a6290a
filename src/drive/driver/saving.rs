//! Turns what a driver worked out into a scenario that needs no model.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::goals::GET_IN;
use super::substitute::Swap;
use crate::drive::Session;
use crate::formats::record::ends_in_id;
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::words::Words;
use crate::trace::{Placeholder, Stop};

/// Results of these hold nothing that a later call could need.
const ONLY_READING: [&str; 4] = ["search_docs", "read_page", "list_tools", "skip_goal"];

/// The uses of tools that worked, in order.
#[derive(Default)]
pub(in crate::drive) struct Journal(Vec<Used>);

pub(super) struct Used {
    pub tool: String,
    pub arguments: Value,
    /// As the driver saw it: with placeholders.
    pub result: Value,
    /// It changed nothing, so it is saved only if a later step takes something from it.
    pub only_reads: bool,
    /// The kind of thing that it was about.
    pub noun: String,
}

/// A value of a result that will differ next time.
struct Source<'j> {
    step: usize,
    pointer: String,
    value: &'j Value,
}

impl Journal {
    pub(super) fn push(&mut self, used: Used) {
        if !ONLY_READING.contains(&used.tool.as_str()) {
            self.0.push(used);
        }
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Writes nothing until a claim has been upheld, so that a failed drive replaces no good file.
    pub fn save(&self, session: &Session, file: &Path) -> Result<(), Stop> {
        let Some(scenario) = self.scenario(&session.target().origin().ascii_serialization()) else {
            return Ok(());
        };
        let text = yaml_serde::to_string(&scenario).map_err(Stop::internal)?;
        let heading = "# Replay it with: roadtest drive PRODUCT --scenario THIS_FILE\n";
        std::fs::write(file, heading.to_owned() + &session.gate.secrets().scrub(&text)).map_err(|error| {
            Stop::stuck(format!("The scenario cannot be saved as {}: {error}.", file.display()))
                .with_remedy("Name a writable file.")
        })
    }

    fn scenario(&self, origin: &str) -> Option<Value> {
        let claimed = &self.0[..=self.0.iter().rposition(|used| used.tool == "claim_goal")?];
        // Without a claim, the steps of getting in led nowhere.
        let gets_in = claimed.iter().any(|used| used.arguments["goal"] == GET_IN);
        let mut scenario = json!({"name": "saved-drive", "about": "Replay what a driver worked out"});
        let place = if gets_in {
            json!({"phase": "get_in", "measures": ["IN-01", "API-05", "LIM-04"], "gives": ["credential"], "before": ["get-in"]})
        } else {
            json!({"phase": "work", "measures": ["API-05", "LIM-04"], "before": ["tasks"]})
        };
        scenario.as_object_mut()?.extend(place.as_object()?.clone());
        scenario["steps"] = steps(claimed, origin).into();
        Some(scenario)
    }
}

/// Works backwards, since a read is kept only for what a kept step takes from it.
fn steps(journal: &[Used], origin: &str) -> Vec<Value> {
    let sources = sources(journal);
    let mut captures = vec![Map::new(); journal.len()];
    let mut steps = Vec::new();
    for (index, used) in journal.iter().enumerate().rev() {
        if used.only_reads && captures[index].is_empty() {
            continue;
        }
        let mut arguments = used.arguments.clone();
        for source in sources.iter().filter(|source| source.step < index) {
            let name = source.variable(&sources);
            let noun = if source.pointer.ends_with("/id") { &journal[source.step].noun } else { "" };
            let swapped =
                Swap { old: source.value, new: &format!("{{{{{name}}}}}").into(), noun }.apply(&arguments);
            if swapped != arguments {
                captures[source.step].insert(name, source.json_path().into());
                arguments = swapped;
            }
        }
        if let Some(path) = arguments["url"]
            .as_str()
            .and_then(|url| url.strip_prefix(origin))
            .filter(|path| path.starts_with('/'))
        {
            arguments["url"] = path.into();
        }
        let mut step = json!({"name": title(&used.tool, &arguments), "toolbox": {"tool": used.tool, "arguments": arguments}});
        if !captures[index].is_empty() {
            step["capture"] = std::mem::take(&mut captures[index]).into();
        }
        steps.push(step);
    }
    steps.reverse();
    steps
}

/// The longest first, so that a link goes before the token in it. Of equal values, the earliest.
fn sources(journal: &[Used]) -> Vec<Source<'_>> {
    let mut sources = Vec::new();
    for (step, used) in journal.iter().enumerate() {
        let varies = |(pointer, value): &(String, &Value)| {
            let is_given =
                ["/account/", "/links/", "/codes/", "/secrets/"].iter().any(|part| pointer.starts_with(part))
                    || ["/label", "/call"].contains(&pointer.as_str());
            let is_secret = value.as_str().is_some_and(|text| {
                Placeholder::parse(text).is_some_and(|it| !it.prefix.contains([' ', '=']))
            });
            (value.is_number() || value.as_str().is_some_and(|text| !text.is_empty()))
                && (is_given || is_secret || ends_in_id(&last_key(pointer)))
        };
        sources.extend(walk(&used.result).filter(varies).map(|(pointer, value)| Source {
            step,
            pointer,
            value,
        }));
    }
    sources.sort_by_key(|source| std::cmp::Reverse(plain_text(source.value).len()));
    sources
}

impl Source<'_> {
    fn keys(&self) -> impl Iterator<Item = String> {
        self.pointer.split('/').skip(1).map(|token| last_key(&format!("/{token}")))
    }

    fn word(&self) -> String {
        let key = self.keys().filter(|key| key.parse::<usize>().is_err()).last().unwrap_or_default();
        Words::of(&key).as_slice().join("_")
    }

    /// Its key, numbered where several sources have the same.
    fn variable(&self, all: &[Self]) -> String {
        let word = self.word();
        let is_earlier =
            |other: &&Self| (other.step, &other.pointer) < (self.step, &self.pointer) && other.word() == word;
        match all.iter().filter(is_earlier).count() {
            0 => word,
            earlier => format!("{word}_{}", earlier + 1),
        }
    }

    fn json_path(&self) -> String {
        let selector = |key: String| {
            if key.parse::<usize>().is_ok() {
                format!("[{key}]")
            } else if key.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_') {
                format!(".{key}")
            } else {
                format!("[{}]", Value::from(key))
            }
        };
        std::iter::once("$".to_owned()).chain(self.keys().map(selector)).collect()
    }
}

fn title(tool: &str, arguments: &Value) -> String {
    let verb = match tool {
        "send_request" => arguments["method"].as_str().unwrap_or("GET"),
        _ => arguments["action"].as_str().unwrap_or(tool),
    };
    let object = ["url", "name", "goal", "control"].iter().find_map(|key| arguments.get(key)).map(plain_text);
    format!("{verb} {}", object.unwrap_or_default()).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn used(tool: &str, arguments: Value, result: Value) -> Used {
        let only_reads = arguments.get("json").is_none() && tool != "claim_goal";
        Used { tool: tool.into(), arguments, result, only_reads, noun: "note".into() }
    }

    #[test]
    fn what_varies_is_captured_and_idle_reads_are_dropped() {
        let journal = [
            used("list_goals", json!({}), json!({"label": "roadtest-1a2b"})),
            used("send_request", json!({"url": "/tags"}), json!({"call": "call-0001", "body": []})),
            used(
                "send_request",
                json!({"url": "https://shop.example/notes", "json": {"title": "roadtest-1a2b", "size": 7}}),
                json!({"call": "call-0002", "id": 7}),
            ),
            used("send_request", json!({"url": "/notes/7"}), json!({"call": "call-0003"})),
            used(
                "claim_goal",
                json!({"goal": "note", "create": "call-0002", "read": "call-0003"}),
                json!({}),
            ),
        ];
        let steps = steps(&journal, "https://shop.example");
        let arguments: Vec<_> = steps.iter().map(|step| &step["toolbox"]["arguments"]).collect();
        assert_eq!(
            json!(arguments),
            json!([
                {},
                {"url": "/notes", "json": {"title": "{{label}}", "size": 7}},
                {"url": "/notes/{{id}}"},
                {"goal": "note", "create": "{{call_2}}", "read": "{{call_3}}"},
            ])
        );
        assert_eq!(steps[1]["capture"], json!({"call_2": "$.call", "id": "$.id"}));
    }
}
