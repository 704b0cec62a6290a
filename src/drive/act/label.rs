//! The random text that the drive puts into what it makes, and where an answer shows it.

use serde_json::Value;

use crate::formats::record::ends_in_id;
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::pattern::pattern;
use crate::lexicon::fields;

/// A label's random part, with the name of the field that it was sent in.
pub(super) type Label = (String, String);

/// The labels among a call's values. One in a mail address of the drive's inbox names its account, and no object.
pub(super) fn sent(values: &Value) -> Vec<Label> {
    let shapes =
        pattern!(r"roadtest[ _-]?([a-z0-9]{8,})\b|roadtest\.invalid/([a-z]{8})|([a-z]{8})@roadtest\.invalid");
    let texts = walk(values).filter_map(|(pointer, value)| Some((last_key(&pointer), value.as_str()?)));
    let label = |(field, text): (String, &str)| {
        let found = shapes.captures(text).filter(|found| found.get(1).is_none() || !text.contains('@'))?;
        let random = found.iter().skip(1).flatten().next()?;
        Some((field, random.as_str().to_lowercase()))
    };
    texts.filter_map(label).collect()
}

pub(crate) fn has_label(values: &Value) -> bool {
    !sent(values).is_empty()
}

/// Whether a field may hold the label of another object, as a reference to it.
pub(super) fn may_refer((field, _): &Label) -> bool {
    ends_in_id(field) || !fields::holds_own_text(field)
}

/// The objects around one place where an answer shows a label.
pub(super) struct Sighting<'v> {
    /// The innermost first, and none from beyond a list.
    pub records: Vec<&'v Value>,
    /// It is in a list beside other items.
    pub is_among_others: bool,
}

pub(super) fn is_in(text: &str, labels: &[Label]) -> bool {
    let text = text.to_lowercase();
    labels.iter().any(|(_, label)| text.contains(label))
}

pub(super) fn sightings<'v>(answer: &'v Value, labels: &[Label]) -> Vec<Sighting<'v>> {
    let places = walk(answer).filter(|(_, value)| value.as_str().is_some_and(|text| is_in(text, labels)));
    let sighting = |(pointer, _): (String, &Value)| {
        let ends = pointer.match_indices('/').map(|(at, _)| at).rev();
        let holders: Vec<&Value> = ends.filter_map(|end| answer.pointer(&pointer[..end])).collect();
        let is_list_of_many = |holder: &&Value| {
            holder.as_array().is_some_and(|items| items.len() > 1 && items.iter().any(Value::is_object))
        };
        Sighting {
            records: holders
                .iter()
                .copied()
                .take_while(|it| !is_list_of_many(it))
                .filter(|it| it.is_object())
                .collect(),
            is_among_others: holders.iter().any(is_list_of_many),
        }
    };
    places.map(sighting).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn labels_are_the_random_parts_and_no_inbox_address() {
        let body =
            json!({"name": "Roadtest-0A1b2c3d", "by": "roadtest-0a1b2c3e@example.com", "kind": "roadtest"});
        assert_eq!(sent(&body), [("name".to_owned(), "0a1b2c3d".to_owned())]);
    }

    #[test]
    fn the_record_that_shows_the_label_comes_before_its_envelope() {
        let labels = [("name".to_owned(), "abcdefgh".to_owned())];
        let answer = json!({"id": 1, "rows": [{"id": 2}, {"id": 3, "fields": {"name": "roadtestabcdefgh"}}]});
        let [sighting] = &sightings(&answer, &labels)[..] else { panic!("one place shows it") };
        assert_eq!(sighting.records, [&answer["rows"][1]["fields"], &answer["rows"][1]]);
        assert!(sighting.is_among_others);
    }
}
