//! Which of an object's values its address may take, best first. A read decides.

use serde_json::Value;

use crate::formats::mcp::naming::Naming;
use crate::formats::record::{self, ID_WORDS, Record};
use crate::formats::text::data::plain_text;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};

/// The last words of names other than an id by which an object is addressed.
pub(crate) const HANDLES: [&str; 8] = ["slug", "login", "username", "key", "name", "number", "path", "title"];
const MOST_OPTIONS: usize = 4;

/// A value that a slot may take, and whether its name says plainly that it is the one.
pub(crate) type Choice = (Value, bool);

/// The values of `record` for the slot `name`.
pub(crate) fn choices(name: &str, is_number: Option<bool>, record: &Record) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    let mut add = |value: Option<&Value>, is_stated: bool| {
        let Some(value) = value.filter(|value| value.is_number() || value.is_string()) else { return };
        // A resource name or a URL ends in the id.
        let text = plain_text(value);
        let last = text.trim_end_matches('/').rsplit_once('/').map(|(_, last)| Value::from(last));
        for (value, is_stated) in
            [last.map(|last| (last, false)), Some((value.clone(), is_stated))].into_iter().flatten()
        {
            let fits = is_number != Some(true) || plain_text(&value).parse::<f64>().is_ok();
            if fits && !text.is_empty() && choices.iter().all(|(known, _)| *known != value) {
                choices.push((value, is_stated));
            }
        }
    };
    let own = record.field(name);
    add(own, true);
    if let Some(inner) = own.filter(|own| own.is_object()) {
        let inner = Record::in_answer(inner, record.noun());
        add(inner.first_of(&HANDLES), false);
        add(inner.id(), false);
    }
    let is_id = record::ends_in_id(name) || name == "pk";
    let is_own_id =
        is_id && (Words::of(name).as_slice().len() == 1 || record::refers_to(name, record.noun()));
    let id = record.id();
    if is_id || id.is_some_and(Value::is_string) {
        let is_named_an_id = record.first_of(&HANDLES) != id;
        add(id, is_own_id && is_named_an_id);
    }
    add(words::stems(name).last().and_then(|last| record.field(last)), false);
    for handle in HANDLES {
        add(record.field(handle), false);
    }
    add(id, false);
    let members = record.fields.as_object().into_iter().flatten();
    for (_, value) in
        members.filter(|(key, value)| !record::ends_in_id(key) && looks_like_id(&plain_text(value)))
    {
        add(Some(value).filter(|value| value.as_str().is_some_and(|text| !text.contains([' ', ':']))), false);
    }
    // A spec may call an id a number that is none, and a read costs little.
    if choices.is_empty() && is_own_id {
        choices.extend(record.first_of(&ID_WORDS).map(|id| (id.clone(), false)));
    }
    choices.truncate(MOST_OPTIONS);
    choices
}

/// The values by which a job's result may name the `noun` that it made.
pub(crate) fn named_by_job<'v>(job: &'v Value, noun: &str) -> Vec<&'v Value> {
    let fields =
        crate::formats::text::data::walk(job).filter(|(_, value)| value.is_string() || value.is_number());
    let mut named: Vec<_> = fields
        .filter_map(|(pointer, value)| {
            let key = crate::formats::text::data::last_key(&pointer);
            let is_its_own = pointer.matches('/').count() == 1 && Words::of(&key).is_any(&ID_WORDS);
            let is_address =
                record::ends_in_id(&key) || Words::of(&key).has_any(&["url", "link", "href", "location"]);
            let refers = record::refers_to(&key, noun);
            (refers || (is_address && !is_its_own)).then_some((!refers, value))
        })
        .collect();
    named.sort_by_key(|(is_other, _)| *is_other);
    named.into_iter().map(|(_, value)| value).take(MOST_OPTIONS).collect()
}

/// As in "Created note 7" or "Saved (id: n_12)".
pub(crate) fn id_in_prose(text: &str) -> Option<Value> {
    let labelled = pattern!(r#"(?:\bid\b[\s:="'`]{1,4}|#)([a-z0-9][\w-]*)"#).captures(text);
    let found = labelled.or_else(|| {
        pattern!(r"^(?:created|added|saved|stored)\s+(?:\w+\s+){1,2}?([\w-]*\d[\w-]*)").captures(text)
    });
    Some(found?[1].into())
}

/// Whether a segment of a path is more likely an id than a word or a version.
pub(crate) fn looks_like_id(segment: &str) -> bool {
    pattern!(r"[\d@]|^roadtest").is_match(segment)
        && !pattern!(r"^(v\d[\w.]*|\d+\.\d+|\d{4}-\d\d(-\d\d)?|oauth2)$").is_match(segment)
}

/// Whether an operation of this name works on a `noun`. A bare verb may work on anything.
pub(crate) fn is_about(name: &str, noun: &str) -> bool {
    let naming = Naming::of(name);
    let last = noun.rsplit(' ').next().unwrap_or_default();
    (naming.action.is_some() && naming.subject.is_empty())
        || words::stems(name).iter().any(|word| word == last)
}

/// The kind of thing that a path is about.
pub(crate) fn noun_of_path(path: &str) -> String {
    let words = path.split('/').rev().filter(|segment| !segment.is_empty() && !looks_like_id(segment));
    let subject = |segment: &str| {
        let naming = Naming::of(segment.trim_end_matches(".json"));
        Some(naming.subject).filter(|subject| !subject.is_empty())
    };
    words.filter_map(subject).next().unwrap_or_else(|| "thing".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn the_likeliest_value_comes_first() {
        for (name, fields, first) in [
            ("id", json!({"name": "a", "id": 7}), (json!(7), true)),
            ("pot_id", json!({"id": "p1", "bed_id": 2}), (json!("p1"), true)),
            ("pot", json!({"id": 7, "name": "fern"}), (json!("fern"), false)),
            ("pot", json!({"name": "pots/p1"}), (json!("p1"), false)),
            ("owner", json!({"id": 7, "owner": {"id": 1, "login": "me"}}), (json!("me"), false)),
            ("id", json!({"serial": "X-77", "note": "for the hall"}), (json!("X-77"), false)),
        ] {
            assert_eq!(choices(name, None, &Record::in_answer(&fields, "pot"))[0], first, "{fields}");
        }
    }

    #[test]
    fn a_jobs_own_id_is_not_that_of_its_result() {
        assert_eq!(
            named_by_job(&json!({"id": 3, "owner_id": 1, "pot_id": 41}), "pot"),
            [&json!(41), &json!(1)]
        );
    }

    #[test]
    fn an_id_is_read_from_the_usual_sentences() {
        for (text, id) in
            [("Created note 7.", "7"), ("Saved (ID: n_12)", "n_12"), ("Opened ticket #41", "41")]
        {
            assert_eq!(id_in_prose(text), Some(id.into()), "{text}");
        }
        assert_eq!(id_in_prose("Done."), None);
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "looks_like_id",
            looks_like_id,
            &["42", "n_7f", "ann@example.com"],
            &["notes", "v2", "2026-01-01"],
        );
        sort("is_about", |it| is_about(it, "pot"), &["delete_pot", "removePots", "delete"], &["delete_bed"]);
        sort(
            "noun_of_path",
            |it| noun_of_path(it) == "pot",
            &["/pots/7", "/beds/3/pots.json"],
            &["/pots/7/seeds"],
        );
    }

    #[test]
    fn an_id_is_tried_even_where_the_spec_wants_a_number() {
        let answer = serde_json::json!({"id": "k7f", "name": "Honey"});
        assert_eq!(choices("id", Some(true), &Record::in_answer(&answer, "jar")), [("k7f".into(), false)]);
    }
}
