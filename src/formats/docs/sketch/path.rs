//! A shown path as a template.

use std::collections::HashSet;

use crate::formats::text::pattern::pattern;
use crate::formats::text::words::singular;

/// Placeholders and sample ids become variables, so that nobody's object is ever called by a sample's id.
/// The last is `{id}`, and each one before it is named after what it follows.
pub(super) fn template(path: &str, sample_ids: &HashSet<String>) -> String {
    let sample = pattern!(
        r"^(%7B|%3C|[:$])|^[0-9]+$|[0-9]{3}|^(?-i:[A-Z_]+)$|@|^[a-z]+_\w*[0-9]|^(.*[0-9]){4}|^your[-_]|^my-.*-(key|id|token)$"
    );
    let segments: Vec<&str> = path.split('/').collect();
    let is_variable = |at: &usize| {
        let is_version =
            matches!(segments[at - 1], "" | "api") && pattern!(r"^v?[0-9][0-9.-]*$").is_match(segments[*at]);
        !is_version && (sample.is_match(segments[*at]) || sample_ids.contains(segments[*at]))
    };
    let variables: Vec<usize> = (1..segments.len()).filter(is_variable).collect();
    let written = segments.iter().enumerate().map(|(at, segment)| {
        if variables.last() == Some(&at) {
            "{id}".to_owned()
        } else if !variables.contains(&at) {
            (*segment).to_owned()
        } else if variables.contains(&(at - 1)) {
            format!("{{id{at}}}")
        } else {
            format!("{{{}_id}}", singular(segments[at - 1]))
        }
    });
    written.collect::<Vec<_>>().join("/")
}
