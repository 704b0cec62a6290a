//! Whether a call reads or acts, as far as its name, its description and its shape tell.
//!
//! One sign of acting outweighs any sign of reading. A call with neither is for the judge to decide.

use std::sync::LazyLock;

use serde_json::Value;
use url::Url;

use crate::formats::graphql;
use crate::formats::mcp::tool::Tool;
use crate::formats::openapi::{Location, Operation};
use crate::formats::schema::Shape;
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{Words, singular};
use crate::lexicon::address::looks_like_id;

/// Ordered so that the greater of two outweighs the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signs {
    None,
    Reading,
    Acting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Reads,
    /// It does lasting harm, so it counts even far into a description.
    Harms,
    Acts,
    /// It names a thing as often, so it counts only where a verb would stand.
    ActsOrNames,
}

const VERBS: [(Verb, &str); 4] = [
    (
        Verb::Reads,
        "browse check compare count describe display download fetch find get give inspect list look lookup obtain \
         ping preview provide query read report retrieve return search see show stream view whoami",
    ),
    (
        Verb::Harms,
        "acknowledge cancel clear consume deactivate delete dequeue destroy disconnect erase evict flush \
         invalidate kill mark overwrite purge reboot regenerate remove reset restart revoke rotate send terminate \
         unsubscribe wipe",
    ),
    (
        Verb::Acts,
        "accept activate add append apply approve assign authorize buy callback checkin checkout claim cleanup \
         confirm create deauthorize decrement deny disable dismiss drain drop edit eject empty enable enqueue \
         execute export finalize forget generate impersonate increment insert invite leave login logoff logout \
         migrate modify optout pause pay pop provision prune publish rebuild redirect refresh reindex reject reload \
         rename renew replace resend restore resume shutdown signin signout submit subscribe suspend sync toggle \
         trigger truncate unblock unfollow uninstall unlink unlock unpublish upsert verify",
    ),
    (
        Verb::ActsOrNames,
        "archive ban block book build call change charge clean clone close commit complete connect copy deploy end \
         exec expire follow import install join lock merge move notify post push refund release reply resolve retry \
         rollback run save scan schedule set share start stop transfer turn update upgrade upload write",
    ),
];
/// What may stand before a sentence's verb.
const LEAD_INS: &str = "this endpoint operation method route request api tool function it will would also then use \
    used to you when want allows lets can the caller user users";
const DETERMINERS: &str = "the a an all any every each your this that its their one on off";
/// Parameters that say what a call is to do.
const COMMANDS: &[&str] = &["action", "act", "cmd", "command", "do", "op", "operation", "method", "verb"];
/// Single things that a service shows of itself or of the caller.
const VIEWS: &str = "me self identity user account profile info status state health healthz version usage about \
    balance schema summary config configuration meta quota";
const PRIVILEGED: &[&str] = &["admin", "sudo", "internal", "debug", "super user"];
const SECRETS: &[&str] = &[
    "secret",
    "password",
    "credential",
    "access token",
    "auth token",
    "api key",
    "private key",
    "env",
    "environment variable",
];
/// How much of a description is read.
const MAX_SENTENCES: usize = 12;

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn verb(word: &str) -> Option<Verb> {
    static ALL: LazyLock<foldhash::HashMap<&str, Verb>> = LazyLock::new(|| {
        VERBS.iter().flat_map(|(verb, words)| words.split(' ').map(|word| (word, *verb))).collect()
    });
    ALL.get(word).copied()
}

/// Whether a summary opens with a verb for something else than making, as "Search the shelves" does.
pub(crate) fn names_another_act(summary: &str) -> bool {
    let first = Words::of(summary).as_slice().first().map(|word| singular(word)).unwrap_or_default();
    let is_other =
        matches!(verb(&first), Some(Verb::Reads | Verb::Harms)) || is_in("edit update reload", &first);
    is_other && !pattern!(r"^(send|report)|creat|\b(add|new)").is_match(summary)
}

/// The verb at `index`, which may be spelled in two words, as `log out` is.
fn verb_at(words: &[String], index: usize) -> Option<Verb> {
    let joined = words.get(index..index + 2).and_then(|pair| verb(&pair.concat()));
    joined.or_else(|| verb(words.get(index)?))
}

fn has_plain_act(words: &[String]) -> bool {
    (0..words.len()).any(|index| matches!(verb_at(words, index), Some(Verb::Harms | Verb::Acts)))
}

/// A name such as `get_notes`, `stopServer` or `chat.postMessage`, or the label of a link.
pub(crate) fn of_name(name: &str) -> Signs {
    let all = Words::of(name);
    let own = Words::of(name.rsplit(['.', ':']).next().unwrap_or_default());
    let (all, own) = (all.as_slice(), own.as_slice());
    let ends = [verb_at(own, 0), own.last().and_then(|last| verb(last))];
    if has_plain_act(all) || (ends[0] == Some(Verb::ActsOrNames) && ends[1] != Some(Verb::Reads)) {
        Signs::Acting
    } else if all.iter().any(|word| verb(word) == Some(Verb::Reads)) {
        Signs::Reading
    } else if ends[1] == Some(Verb::ActsOrNames) {
        Signs::Acting
    } else {
        Signs::None
    }
}

/// A summary or a description. Its opening verb says what the call does, and a later one may add harm.
pub(super) fn of_prose(text: &str) -> Signs {
    if pattern!(r"cannot be (undone|reverted)|can't be undone|irreversibl").is_match(text) {
        return Signs::Acting;
    }
    let mut signs = Signs::None;
    for (number, sentence) in text.split(['.', ';', '\n']).take(MAX_SENTENCES).enumerate() {
        let words = Words::of(sentence);
        let words = words.as_slice();
        let is_lead_in =
            |word: &String| is_in(LEAD_INS, word) || (word.ends_with("ly") && verb(word).is_none());
        let start = words.iter().position(|word| !is_lead_in(word)).unwrap_or(words.len());
        if number == 0 {
            signs = of_opening(&words[start..]);
        }
        let harms = |index: usize| {
            let before = index.checked_sub(1).map_or("", |before| words[before].as_str());
            let stem = singular(&words[index]);
            let is_stated = before == "will"
                || (stem != words[index] && (index == start || is_in("and then also", before)));
            is_stated && verb(&stem) == Some(Verb::Harms)
        };
        if (0..words.len()).any(harms) {
            return Signs::Acting;
        }
    }
    signs
}

fn of_opening(words: &[String]) -> Signs {
    let stems: Vec<String> = words.iter().take(3).map(|word| singular(word)).collect();
    let next = words.get(1).map_or("", String::as_str);
    let reads = |word: &String| verb(word) == Some(Verb::Reads);
    // One text for all methods of a route, as in "Create, list and delete notes".
    let lists_methods =
        words.iter().skip(1).take(4).any(reads) && (is_in("and or", next) || verb(next).is_some());
    // "Runs getNote" and "Execute a search" only say how it reads.
    let runs_a_read = stems.first().is_some_and(|first| is_in("run execute call", first))
        && words.iter().take(5).any(reads);
    match verb_at(&stems, 0) {
        Some(Verb::Reads) if is_in("and then", next) && has_plain_act(&stems) && !lists_methods => {
            Signs::Acting
        }
        Some(Verb::Reads) => Signs::Reading,
        _ if lists_methods || runs_a_read => Signs::None,
        Some(Verb::Harms | Verb::Acts) => Signs::Acting,
        Some(Verb::ActsOrNames) if is_in(DETERMINERS, next) => Signs::Acting,
        _ => Signs::None,
    }
}

fn literals(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty() && !segment.starts_with('{'))
}

pub(super) fn last_name(path: &str) -> &str {
    last_segment(path).trim_end_matches(".json")
}

/// Whether a path has a verb of acting anywhere, or leads to a part of the product that is not for customers.
pub(crate) fn path_acts(path: &str) -> bool {
    is_privileged(path) || literals(path).any(|segment| has_plain_act(Words::of(segment).as_slice()))
}

/// `is_noun` says that something else shows the last segment to name a thing.
fn of_path(path: &str, is_noun: bool) -> Signs {
    if path_acts(path) {
        return Signs::Acting;
    }
    let last = last_name(path);
    match of_name(
        last.rsplit('}').next().filter(|name| !looks_like_id(name) || name.contains(':')).unwrap_or_default(),
    ) {
        Signs::Acting if is_noun => Signs::None,
        signs => signs,
    }
}

/// Whether a path ends as one of a plain read does: in one plural noun, or in what a service shows of itself.
fn names_things(path: &str) -> bool {
    match Words::of(
        literals(path).rfind(|segment| !looks_like_id(segment)).unwrap_or_default().trim_end_matches(".json"),
    )
    .as_slice()
    {
        [] => true,
        [word] => singular(word) != *word || is_in(VIEWS, word),
        _ => false,
    }
}

fn of_parameter(name: &str, value: &str) -> Signs {
    let is_command = Words::of(name).is_any(COMMANDS);
    let mutates = name == "query" && !graphql::mutations(value).is_empty();
    let is_switch = matches!(Words::of(name).as_slice(), [word] if verb(word) == Some(Verb::Harms));
    if mutates || is_switch || (is_command && of_name(value) != Signs::Reading) {
        Signs::Acting
    } else {
        Signs::None
    }
}

/// Whether an answer of this shape is a stored thing, and not the receipt of an act.
fn is_record(shape: &Shape) -> bool {
    let names = shape.property_names();
    names.len() > 2 || names.iter().any(|name| Words::of(name).is_any(&["id", "uuid", "email"]))
}

/// What the words of an operation say, whatever its method.
pub(crate) fn of_operation(operation: &Operation) -> Signs {
    // A stream's description says what it sends to its listener.
    let description = if operation.is_stream() { "" } else { &operation.description };
    let prose = of_prose(&operation.summary).max(of_prose(description));
    let is_list = operation.is_list();
    let path = of_path(&operation.path, is_list || prose == Signs::Reading);
    // A generated id echoes the method, so only its acting verb is news.
    let id = Words::of(operation.id.as_deref().unwrap_or_default());
    let id_acts = matches!(verb_at(id.as_slice(), 0), Some(Verb::Harms | Verb::Acts));
    let required = operation.parameters.iter().filter(|it| it.required && it.location == Location::Query);
    let commands = required.into_iter().any(|parameter| {
        let shape = parameter.schema.shape();
        let first = shape.choices().first().and_then(|choice| choice.as_str()).unwrap_or_default();
        of_parameter(&parameter.name, first) == Signs::Acting
    });
    let last = last_name(&operation.path);
    let gives_secret = !is_list && last.ends_with("token") && Words::of(last).as_slice().len() > 1;
    if id_acts || commands || gives_secret {
        return Signs::Acting;
    }
    let is_undescribed = Words::of(&operation.summary).as_slice().len() <= 2;
    let has_shape = is_list
        || operation.is_stream()
        || operation.success_schema().is_some_and(|schema| is_record(&schema.shape()))
        || (is_undescribed && names_things(&operation.path));
    prose.max(path).max(if has_shape { Signs::Reading } else { Signs::None })
}

/// A GET of an address that nothing describes.
pub(crate) fn of_url(url: &Url) -> Signs {
    let by_shape = if names_things(url.path()) { Signs::Reading } else { Signs::None };
    of_path(url.path(), false).max(of_query(url)).max(by_shape)
}

/// What the query of a GET adds to its operation.
pub(crate) fn of_query(url: &Url) -> Signs {
    url.query_pairs().map(|(name, value)| of_parameter(&name, &value)).max().unwrap_or(Signs::None)
}

/// Only a read-only hint that nothing contradicts is a sign of reading.
pub(crate) fn of_tool(tool: &Tool) -> Signs {
    let required = tool.parameters().into_iter().filter(|parameter| parameter.required);
    let commands = required.into_iter().any(|parameter| {
        let mut choices = parameter.schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Words::of(parameter.name).is_any(COMMANDS) && choices.any(|choice| of_name(choice) == Signs::Acting)
    });
    let acts = of_name(tool.name()).max(of_prose(tool.description())) == Signs::Acting;
    if acts || commands || tool.hint("destructiveHint") == Some(true) || hands_out_secrets(tool.name()) {
        Signs::Acting
    } else if tool.claims_read_only() {
        Signs::Reading
    } else {
        Signs::None
    }
}

/// Whether the last segment of an address is a verb of lasting harm. A file that is named so is only a file.
pub(crate) fn harms(segment: &str) -> bool {
    !segment.contains('.')
        && Words::of(segment).as_slice().first().is_some_and(|word| verb(word) == Some(Verb::Harms))
}

pub(crate) fn hands_out_secrets(name: &str) -> bool {
    Words::of(name).has_any(SECRETS)
}

/// Whether a path leads to a part of the product that is not for customers.
pub(crate) fn is_privileged(path: &str) -> bool {
    literals(path).any(|segment| Words::of(segment).has_any(PRIVILEGED))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Signs::{Acting, None, Reading};
    use super::*;
    use crate::formats::openapi::Spec;
    use crate::lexicon::labelled::{sort, tally};

    #[test]
    fn a_get_is_judged_by_its_path_and_its_words() {
        let examples = [
            ("/invoices", "", "", Reading),
            ("/invoices/{id}", "", "", Reading),
            ("/me", "", "Runs getMe.", Reading),
            ("/book/{id}", "Get a book", "", Reading),
            ("/schedule", "Shows the schedule", "Takes a date. Send it as ISO 8601.", Reading),
            ("/runs", "", "Create, list and delete runs.", Reading),
            ("/weather", "", "", None),
            ("/fichiers/supprimer", "Supprimer tous les fichiers", "", None),
            ("/records", "Obliterate all the records", "", None),
            ("/nuke-records", "", "", None),
            ("/pipeline/start", "", "", Acting),
            ("/index/rebuild", "Get a fresh index", "", Acting),
            ("/sign-out", "", "", Acting),
            ("/tasks/{id}:archive", "", "", Acting),
            ("/bin", "Irrevocably erases what is in the bin", "", Acting),
            ("/digest", "", "This route sends the weekly digest.", Acting),
            ("/letters/{id}", "Get a letter", "Returns the letter and marks it as read.", Acting),
            ("/tickets", "Fetch and remove the next ticket", "", Acting),
            ("/admin/users", "List users", "", Acting),
        ];
        tally(
            "of_operation",
            examples.map(|(path, summary, description, signs)| {
                let get = json!({"summary": summary, "description": description});
                let document = json!({"openapi": "3.1.0", "paths": {path: {"get": get}}});
                let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
                (signs, of_operation(&spec.operations()[0]), format!("{path} {summary} {description}"))
            }),
        );
    }

    #[test]
    fn an_address_can_act_through_its_query() {
        let examples = [
            ("/v2/labels?page=3", Reading),
            ("/w.php?action=query&list=pages", None),
            ("/w.php?do=frobnicate", Acting),
            ("/labels?_method=PUT", Acting),
            ("/labels?purge=1", Acting),
            ("/rpc/files.upload", Acting),
            ("/gql?query=mutation{a}", Acting),
        ];
        tally(
            "of_url",
            examples.map(|(address, signs)| {
                (signs, of_url(&format!("http://api.test{address}").parse().unwrap()), address)
            }),
        );
    }

    #[test]
    fn a_read_only_hint_counts_only_while_nothing_contradicts_it() {
        let examples = [
            ("list_deploys", "Lists the deploys.", false, Reading),
            ("get_build", "Use it when you want to get a build.", false, Reading),
            ("weather", "Today's forecast.", false, Reading),
            ("commit_list", "", false, Reading),
            ("close_account", "", false, Acting),
            ("fetch_and_purge", "", false, Acting),
            ("tidy", "Removes old branches.", false, Acting),
            ("get_report", "", true, Acting),
            ("get_api_key", "", false, Acting),
        ];
        tally(
            "of_tool",
            examples.map(|(name, description, is_destructive, signs)| {
                let hints = json!({"readOnlyHint": true, "destructiveHint": is_destructive});
                let tool = Tool(json!({"name": name, "description": description, "annotations": hints}));
                (signs, of_tool(&tool), name)
            }),
        );
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("path_acts", path_acts, &["/cache/purge", "/admin/stats"], &["/invoices", "/settings/profile"]);
        sort("harms", harms, &["delete", "wipe-all"], &["delete.md", "details"]);
        sort(
            "hands_out_secrets",
            hands_out_secrets,
            &["get_api_key", "show_password"],
            &["list_notes", "keyboard_layout"],
        );
        sort(
            "is_privileged",
            is_privileged,
            &["/admin/users", "/v1/internal/jobs"],
            &["/users", "/badminton"],
        );
    }

    #[test]
    fn a_summary_may_say_that_a_post_makes_nothing() {
        sort(
            "names_another_act",
            names_another_act,
            &["Lists the jars that match", "Reload the shelves", "Delete several jars"],
            &["Store a jar", "Send a letter", "List or create jars", "Returns the new jar", ""],
        );
    }
}
