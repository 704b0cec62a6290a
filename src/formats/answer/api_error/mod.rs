//! What an error answer says, whatever its shape: its code, its message and the fields that it finds fault with.

mod complaint;
mod dialects;
mod problems;
mod repair;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub(crate) use self::complaint::{Complaint, expected_kind};
pub(crate) use self::problems::Problem;
pub(crate) use self::repair::rename;
use crate::formats::page;
use crate::formats::text::data::{self, last_key, plain_text};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};

/// How many values of a body, and characters of a text, are read.
const MAX_VALUES: usize = 2_000;
const MAX_TEXT: usize = 4_000;

const MESSAGE_KEYS: &[&str] = &[
    "message",
    "msg",
    "detail",
    "description",
    "error description",
    "error message",
    "non field error",
    "error",
    "title",
    "reason",
];
const CODE_KEYS: &[&str] =
    &["code", "error code", "err code", "errno", "type", "error type", "error id", "sub code", "error key"];
/// Keys that hold a code in some APIs and prose in others.
const LOOSE_CODE_KEYS: &[&str] = &["error", "reason", "status", "name", "kind", "id", "classification"];
const HINT_KEYS: &[&str] =
    &["hint", "fix", "suggestion", "resolution", "remedy", "next step", "next action", "help", "how to fix"];
const LINK_KEYS: &[&str] = &[
    "doc",
    "doc url",
    "docs url",
    "documentation",
    "documentation url",
    "help",
    "help url",
    "more info",
    "info",
    "url",
    "link",
    "href",
    "see",
    "type",
    "error uri",
    "about",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ApiError {
    /// A stable code for programs. One that only repeats the HTTP status is none.
    pub(crate) code: Option<String>,
    /// All its messages, joined.
    pub(crate) message: String,
    /// One for each field that it names.
    pub(crate) problems: Vec<Problem>,
    pub(crate) hint: Option<String>,
    pub(crate) docs_link: Option<String>,
    /// Its short texts under any key, since a dialect that no reader knows may name a field in one.
    pub(crate) remarks: Vec<String>,
}

impl ApiError {
    /// Reads a JSON body whatever its content type, and anything else as text.
    pub(crate) fn read(status: u16, body: &str) -> Self {
        match serde_json::from_str(body) {
            Ok(value) => Self::from_json(status, &value),
            Err(_) if pattern!(r"^\s*<(!doctype|html|head|body|h1)").is_match(body) => Self::default(),
            Err(_) => Self::from_json(status, &body.trim().into()),
        }
    }

    pub(crate) fn from_json(status: u16, body: &Value) -> Self {
        let values: Vec<(String, &Value)> = data::walk(body).take(MAX_VALUES).collect();
        let texts =
            |keys| under(&values, keys).filter_map(Value::as_str).filter(|text| !text.trim().is_empty());
        let mut messages: Vec<String> = Vec::new();
        for text in body.as_str().into_iter().chain(texts(MESSAGE_KEYS)) {
            let text: String = text.chars().take(MAX_TEXT).collect();
            if !messages.contains(&text) {
                messages.push(text);
            }
        }
        let is_link = |text: &&str| text.starts_with("http://") || text.starts_with("https://");
        let in_message =
            || messages.iter().find_map(|text| page::addresses_in(text).next().map(|url| url.to_string()));
        Self {
            code: code(status, body, &values),
            problems: problems::find(&dialects::Body { root: body, values: &values, messages: &messages }),
            hint: texts(HINT_KEYS).find(|text| !is_link(text)).map(str::to_owned),
            docs_link: texts(LINK_KEYS).find(is_link).map(str::to_owned).or_else(in_message),
            message: messages.join("; "),
            remarks: values.iter().filter_map(|(pointer, value)| remark(pointer, value)).collect(),
        }
    }

    /// Whether the error speaks of the field `name`, in a problem or anywhere in its words.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        let phrase = Words::of(name).as_slice().join(" ");
        self.problems.iter().any(|problem| problem.path.iter().any(|key| words::same(key, name)))
            || (!phrase.is_empty()
                && self.remarks.iter().chain([&self.message]).any(|it| Words::of(it).has(&phrase)))
    }

    /// Whether it says which field to change, which values are allowed or what to do next. A link is not counted.
    pub(crate) fn says_what_to_change(&self) -> bool {
        let advice = pattern!(
            r"\b(must|should|need to|needs?|try|retry|please|instead|expected|allowed (values?|methods?)|one of|is required|not provided|is missing|(do|does|did) ?(not|n.t) match|are required|requires|too (short|long|large|small)|already (exists|taken|in use))\b|(^|[.;:] )(use|send|provide|pass|add|set|check|include|create|get|list|wait|upgrade|contact|see|call|sign|log|ask|remove|choose|pick) "
        );
        !self.problems.is_empty() || self.hint.is_some() || advice.is_match(&self.message)
    }
}

/// A short line of text. An address, a stack trace or a list of what is allowed holds words that blame nothing.
fn remark(pointer: &str, value: &Value) -> Option<String> {
    const LONGEST: usize = 200;
    let text = value.as_str().filter(|_| data::last_key(pointer).parse::<usize>().is_err());
    text.filter(|text| text.len() <= LONGEST && !text.contains(['/', '\n'])).map(str::to_owned)
}

/// Whether the body of a successful answer reports a failure.
pub(crate) fn hides_in_success(body: &Value) -> bool {
    let Some(members) = body.as_object() else { return false };
    let member = |keys| members.iter().find(|(key, _)| Words::of(key).is_any(keys)).map(|(_, value)| value);
    // A stored object, such as a job that failed, may have an error of its own.
    if member(&["id", "uuid"]).is_some() || member(&["data", "result"]).is_some_and(has_content) {
        return false;
    }
    let is_error_status = |value: &Value| value.as_u64().is_some_and(|status| (400..600).contains(&status));
    let has_status = |keys| member(keys).is_some_and(is_error_status);
    (has_status(&["status", "status code"]) || has_status(&["code"])) && member(MESSAGE_KEYS).is_some()
        || member(&["ok", "success"]).is_some_and(|flag| *flag == false)
        || member(&["status"])
            .is_some_and(|status| pattern!("^(error|fail|failure)$").is_match(&plain_text(status)))
        || member(&["error", "error code", "error message"]).is_some_and(has_content)
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => members.values().any(|member| !member.is_null()),
    }
}

/// The values whose key, or whose list's key, is one of `keys`.
fn under<'a>(values: &[(String, &'a Value)], keys: &'static [&str]) -> impl Iterator<Item = &'a Value> {
    let key = |pointer: &str| {
        last_key(pointer.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('/'))
    };
    values.iter().filter(move |(pointer, _)| Words::of(&key(pointer)).is_any(keys)).map(|(_, value)| *value)
}

fn code(status: u16, body: &Value, values: &[(String, &Value)]) -> Option<String> {
    let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let says_more = |code: &String| {
        *code != status.to_string()
            && !matches!(code.as_str(), "" | "about:blank" | "error" | "Error" | "fail" | "failed")
            && Some(code.as_str()) != reason
            && !code.contains(' ')
            // Some frameworks give the status's definition as the problem type.
            && !pattern!(r"rfc(9110|7231|7235|2616)|httpstatuses").is_match(code)
    };
    let named = under(values, CODE_KEYS).filter(|value| value.is_string() || value.is_i64()).map(plain_text);
    // `name` and `id` are a code only at the top. Further down they name a field or an object.
    let outer = [body, &body["error"], &body[0]].into_iter().filter_map(Value::as_object).flatten();
    let loose = outer
        .filter(|(key, _)| Words::of(key).is_any(LOOSE_CODE_KEYS))
        .filter_map(|(_, value)| value.as_str());
    // One word with a capital, such as "Oops", is a message.
    let symbolic = pattern!(r"^(?-i:[a-z][a-zA-Z_.-]+|[A-Z][a-z]*[A-Z_.-][a-zA-Z_.-]*)$");
    named.chain(loose.filter(|text| symbolic.is_match(text)).map(str::to_owned)).find(says_more)
}
