//! Which parts of a private answer say nothing about anybody, so that masking may leave them.

use crate::formats::paging;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::job::JobState;
use crate::trace::secrets::guesses::{self as secrets, SecretName};

/// Words of protocols, of results and of an app's own controls.
pub(crate) const COMMON_WORDS: &str = "true false null none http https www com api json text data event message \
    endpoint query mutation cdata id ok error not no such found of the and to for with in up out on more \
    created updated deleted removed saved result results total item items truncated output cursor offset next \
    page narrow refine filter limit specific ms second seconds minute minutes ago \
    account profile settings security developer developers application applications app apps dashboard home \
    workspace team organization project key keys token tokens access personal secret scope scopes expires new \
    create generate add copy save submit continue cancel close back skip allow deny approve authorize \
    sign log login logout signup signin register verify confirm name username email password phone number code \
    my preferences delete remove revoke";

/// Whether a value is the state or the kind of a record, such as `pending` or `export.completed`.
pub(crate) fn is_state(key: &Words, value: &str) -> bool {
    const KEYS: [&str; 9] =
        ["status", "state", "phase", "type", "event", "object", "mode", "environment", "currency"];
    let is_constant = || pattern!(r"(?-i)^([a-z][a-z_./+-]{0,39}|[A-Z][A-Z_.]{0,39})$").is_match(value);
    let is_of_a_job = || value.len() <= 12 && JobState::named(value).is_some();
    ends_in(key, &KEYS) && (is_constant() || is_of_a_job())
}

/// Whether a value is a cursor, or an id that a machine made up: a serial number, a UUID or `cus_4f9c1e7a`.
pub(crate) fn is_opaque_reference(name: &str, key: &Words, value: &str) -> bool {
    let is_made_up = || {
        pattern!(r"^\d{1,7}$").is_match(value)
            || secrets::is_uuid(value)
            || (pattern!(r"^([a-z]{1,8}_\w+|[\w-]{16,})$").is_match(value) && secrets::is_random(value, 4))
    };
    let is_official = || key.has_any(&["session", "tax", "vat", "national", "passport", "social", "license"]);
    (ends_in(key, &["id", "uuid"]) && is_made_up() && !is_official())
        || (paging::points_on(name) && !value.contains(['@', ' ']))
}

/// Whether a field, even of the drive's own object, may name somebody else or hold a secret.
pub(crate) fn is_sensitive(name: &str, key: &Words, value: &str) -> bool {
    const PEOPLE: [&str; 9] =
        ["by", "owner", "author", "creator", "assignee", "member", "admin", "workspace", "organization"];
    let is_secret = matches!(SecretName::of(name), Some(SecretName::Password | SecretName::Token));
    is_secret || value.contains('@') || key.has_any(&PEOPLE)
}

/// Whether a key may be a value, as in a map by address or by customer number.
pub(crate) fn may_be_data(key: &str) -> bool {
    pattern!(r"\s|.@|\d{4}").is_match(key)
}

/// Whether a passage of a page tells its reader something about getting in.
pub(crate) fn speaks_of_access(passage: &str) -> bool {
    let subject = pattern!(
        r"\b(account|(sign|log)\w*[ -]?(up|in)|regist|password|user ?name|e-?mail|inbox|phone|sms|code|verif|confirm|approv|captcha|human|robot|key|token|wait ?list|invit|card|payment|terms|admin|review|sales|authori[sz]|access)"
    );
    let tells = pattern!(
        r"\b(you|your|please|we|our|pending|awaiting|required|invalid|incorrect|disabled|failed|must|cannot)\b|^\s*(verify|confirm|check|enter|create|generate|add|copy|contact)\b"
    );
    passage.len() <= 300 && subject.is_match(passage) && tells.is_match(passage)
}

fn ends_in(key: &Words, words: &[&str]) -> bool {
    key.as_slice().last().is_some_and(|last| words.contains(&last.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_constants_under_a_name_for_one() {
        let is = |key, value| is_state(&Words::of(key), value);
        assert!(is("status", "in_review") && is("mimeType", "image/png") && is("state", "In progress"));
        assert!(!is("state", "Bavaria") && !is("status", "on sick leave") && !is("surname", "doe"));
    }

    #[test]
    fn ids_that_people_are_known_by_are_not_opaque() {
        let is = |key, value| is_opaque_reference(key, &Words::of(key), value);
        assert!(is("id", "48213") && is("teamId", "team_9f3a2c") && is("next_cursor", "eyJhIjoxfQ"));
        assert!(!is("id", "jane.doe") && !is("tax_id", "4821377") && !is("member_id", "123-45-6789"));
    }

    #[test]
    fn a_wall_speaks_of_access_and_a_record_does_not() {
        for wall in ["Verify your phone number to go on.", "Account pending approval", "Invalid password"] {
            assert!(speaks_of_access(wall), "{wall}");
        }
        for record in ["Jane Doe, phone 555 0132", "Please call Jane about her results"] {
            assert!(!speaks_of_access(record), "{record}");
        }
    }
}
