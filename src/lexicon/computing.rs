//! Which POSTs only work something out from their input, as a translation does.

use super::effect::{Signs, Verb, is_privileged, last_name, of_name, of_operation, of_prose, verb};
use super::housekeeping::is_housekeeping;
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{Words, singular};

/// The calls of an API that may only compute, the surest first.
///
/// Where other calls change things, having no sign of that is not enough: a verb that the lexicon lacks may act too.
pub(crate) fn calls(operations: &[Operation]) -> Vec<&Operation> {
    let changes = |it: &Operation| match it.method.as_str() {
        _ if is_housekeeping(it) => false,
        "POST" => of_operation(it) == Signs::Acting && !says_it_computes(it),
        method => matches!(method, "PUT" | "PATCH" | "DELETE"),
    };
    let has_state = operations.iter().any(changes);
    let mut calls: Vec<_> =
        operations.iter().filter(|it| may_compute(it) && (!has_state || says_it_computes(it))).collect();
    calls.sort_by_cached_key(|it| !says_it_computes(it));
    calls
}

fn says_it_computes(operation: &Operation) -> bool {
    let summary = &operation.summary;
    names_computing(last_name(&operation.path))
        || names_computing(summary)
        || of_prose(summary) == Signs::Reading
}

fn names_computing(text: &str) -> bool {
    let computes = pattern!(
        r"^(analy[sz]|calculat|classif|comput|conver(t|sion)|detect|estimat|extract|generat|pars|predict|render|summari[sz]|transform|translat|validat)"
    );
    Words::of(text).as_slice().iter().any(|word| computes.is_match(word))
}

/// Whether a POST takes input, answers with a result, and gives no sign of storing it.
fn may_compute(operation: &Operation) -> bool {
    let statuses = || operation.responses.iter().map(|response| response.status.as_str());
    let text = format!("{} {}", operation.path, operation.summary);
    let acts =
        |word: &String| word != "generate" && matches!(verb(&singular(word)), Some(Verb::Harms | Verb::Acts));
    let is_named_an_act = of_name(last_name(&operation.path)) == Signs::Acting && !text.contains("generate");
    let opens_with_an_act = (Words::of(&operation.summary).as_slice().first().map(|word| singular(word)))
        .is_some_and(|word| verb(&word) == Some(Verb::ActsOrNames))
        && !names_computing(last_name(&operation.path));
    operation.method == "POST"
        && operation.body.is_some()
        && !operation.path.contains('{')
        && statuses().any(|status| status == "200")
        && !statuses().any(|status| matches!(status, "201" | "202"))
        && !is_privileged(&operation.path)
        && !is_named_an_act
        && !opens_with_an_act
        && !Words::of(&text).as_slice().iter().any(acts)
        && (of_prose(&operation.description) != Signs::Acting || text.contains("generate"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn the_first_call_of_each_api_is_sorted() {
        let computes = |api: &str| {
            let operations: Vec<_> = api.split(", ").map(operation).collect();
            calls(&operations).iter().any(|it| it.path == operations[0].path)
        };
        sort(
            "computing::calls",
            computes,
            &[
                "POST /rhymes Rhymes for a word",
                "POST /rhymes Rhymes for a word, DELETE /api-keys/{id}",
                "POST /translate Translate a text, PUT /glossary",
                "POST /nearby Find shops, POST /doors Reset the doors",
            ],
            &[
                "POST /mail/send Send a mail",
                "GET /translate",
                "POST /stock Update the estimated stock",
                "POST /arm/calibrate Calibrate the arm, PUT /arm/position",
                "POST /valves Vent the tank, POST /doors Reset the doors",
            ],
        );
    }
}
