//! Which calls are about the same keys. An API may have several kinds, each with its own numbers.

use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words;
use crate::lexicon::effect::verb;

/// Whether making a key may end the one that the account has.
pub(crate) fn replaces_key(operation: &Operation) -> bool {
    let about = format!("{} {} {}", operation.path, operation.summary, operation.description);
    pattern!(r"replac|regenerat|rotat|invalidat|overwrit|\bonly one\b|(previous|existing|current|old) (api )?(key|token)")
        .is_match(&about)
}

/// Whether the two paths are the same but for their verbs and variables.
pub(crate) fn share_collection(one: &Operation, other: &Operation) -> bool {
    let collection = |operation: &Operation| -> String {
        let fixed = operation.path.split('/').filter(|segment| !segment.contains('{'));
        fixed.flat_map(words::stems).filter(|word| verb(word).is_none() && word != "new").collect()
    };
    collection(one) == collection(other)
}

/// Whether `operation` deletes one of what `maker` makes, whatever that is called.
pub(crate) fn deletes_one_of(maker: &Operation, operation: &Operation) -> bool {
    let below = operation.path.strip_prefix(maker.path.trim_end_matches('/'));
    operation.method == "DELETE" && below.is_some_and(|below| pattern!(r"^/\{[^/{}]+\}/?$").is_match(below))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    fn of_pair(guess: fn(&Operation, &Operation) -> bool) -> impl Fn(&str) -> bool {
        move |pair| {
            pair.split_once(", ").is_some_and(|(one, other)| guess(&operation(one), &operation(other)))
        }
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "replaces_key",
            |it| replaces_key(&operation(it)),
            &["POST /key/rotate", "POST /key Makes a key, which replaces the last"],
            &["POST /keys Make a key"],
        );
        sort(
            "share_collection",
            of_pair(share_collection),
            &["POST /me/api-keys, DELETE /me/apikey/{id}", "POST /createToken, POST /tokens.revoke"],
            &["POST /me/tokens, DELETE /me/keys/{id}", "POST /teams/{team}/keys, DELETE /keys/{id}"],
        );
        sort(
            "deletes_one_of",
            of_pair(deletes_one_of),
            &["POST /passes/, DELETE /passes/{id}/"],
            &["POST /passes, DELETE /passes", "POST /passes, DELETE /passes/{id}/photo"],
        );
    }
}
