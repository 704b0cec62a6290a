//! What an error holds against one field.

use crate::formats::schema::Kind;
use crate::formats::text::pattern::{Pattern, pattern};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Complaint {
    Missing,
    /// The field must be left out.
    Unwanted,
    /// Another object has this value.
    Taken,
    OneOf(Vec<String>),
    /// A least value, length or count, where the error states it.
    TooSmall(Option<u32>),
    TooLarge(Option<u32>),
    Between(u32, u32),
    Expected(Kind),
    /// A JSON Schema format, such as `email`.
    Format(&'static str),
    Pattern(String),
    /// It must repeat another field.
    Unconfirmed,
    /// It refers to an object that is not there.
    NoSuchObject,
    /// The whole body must be inside this field.
    NoEnvelope,
    /// Wrong in a way that it does not say.
    Invalid,
}

impl Complaint {
    pub(crate) fn read(text: &str) -> Self {
        let unwanted = pattern!(
            r"\b(unknown|unrecognized|unexpected|extra|additional) (field|key|propert|param|input|argument)|(is|are) not (allowed|permitted)\b|read.?only|server.?(side )?only|should not exist"
        );
        let missing = pattern!(
            r"required|missing|received undefined|not set|be (blank|empty|null)|must (exist|be filled)|^(error: )?no "
        );
        // "A valid integer is required" is about a value that was sent.
        let is_missing =
            missing.is_match(text.trim()) && !pattern!(r"^a valid \w+ is required").is_match(text);
        if let Some(choices) = choices(text) {
            Self::OneOf(choices)
        } else if pattern!(r"must be (accepted|true$)").is_match(text) {
            Self::OneOf(vec!["true".to_owned()])
        } else if let Some(source) = regex_in(text) {
            Self::Pattern(source)
        } else if pattern!(r"already|\btaken\b|duplicate|must be unique").is_match(text) {
            Self::Taken
        } else if is_missing {
            Self::Missing
        } else if unwanted.is_match(text) {
            Self::Unwanted
        } else if pattern!(r"confirmation does not match|^doesn.t match").is_match(text) {
            Self::Unconfirmed
        } else if pattern!(r"does not exist|\bnot found\b").is_match(text) {
            Self::NoSuchObject
        } else {
            let form = || format_in(text).map(Self::Format);
            bound(text)
                .or_else(form)
                .or_else(|| expected_kind(text).map(Self::Expected))
                .unwrap_or(Self::Invalid)
        }
    }
}

fn bound(text: &str) -> Option<Complaint> {
    let range = pattern!(r"(?:between|minimum length of) ([0-9]+) and (?:a maximum length of )?([0-9]+)");
    if let Some(found) = range.captures(text) {
        return Some(Complaint::Between(found[1].parse().ok()?, found[2].parse().ok()?));
    }
    let number_after = |pattern: &Pattern| {
        let rest = text.get(pattern.find(text)?.start()..)?;
        Some(pattern!(r"[0-9]+").find(rest).and_then(|digits| digits.as_str().parse::<u32>().ok()))
    };
    let least = pattern!(
        r"at least|minimum|(greater|longer) than or equal|not (be|have) (less|fewer|shorter) than|>="
    );
    let most = pattern!(
        r"at most|maximum|(less|shorter) than or equal|(no|not be|not have) (more|longer|greater) than|exceed|<=|[0-9]+ characters or fewer"
    );
    let (above, below) = (pattern!(r"(greater|more) than|> ?[0-9]"), pattern!(r"(less|fewer) than|< ?[0-9]"));
    (number_after(least).map(Complaint::TooSmall))
        .or_else(|| number_after(most).map(Complaint::TooLarge))
        .or_else(|| Some(Complaint::TooSmall(number_after(above)?.map(|it| it.saturating_add(1)))))
        .or_else(|| Some(Complaint::TooLarge(number_after(below)?.map(|it| it.saturating_sub(1)))))
        .or_else(|| number_after(pattern!(r"too.(short|small|few|weak)")).map(Complaint::TooSmall))
        .or_else(|| number_after(pattern!(r"too.(long|large|big|many)")).map(Complaint::TooLarge))
}

fn regex_in(text: &str) -> Option<String> {
    let quoted = pattern!(r#"(?:pattern:?|regular expression|regex|must match) (?:/(.+)/|"(.+)"|'(.+)')"#);
    let found = quoted.captures(text)?;
    Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())
}

fn format_in(text: &str) -> Option<&'static str> {
    let named = pattern!(
        r#"(?:valid|well-formed|must be an?|match format) "?(?:ISO.?(?:8601)? )?(e-?mail|ur[li]|[ug]uid|date.?time|date)[0-9]?\b"#
    );
    Some(match named.captures(text)?.get(1)?.as_str().to_ascii_lowercase().as_str() {
        "email" | "e-mail" => "email",
        "url" | "uri" => "uri",
        "uuid" | "guid" => "uuid",
        "date" => "date",
        _ => "date-time",
    })
}

/// The type that a message asks for.
pub(crate) fn expected_kind(text: &str) -> Option<Kind> {
    let wanted = pattern!(
        r#"\b(?:expected|expects|must be|should be|is not|^not|^a|of type)(?: of type)?:? (?:an? )?(?:valid )?["']?(string|text|int|whole number|number|numeric|float|bool|true or false|array|list|object|struct|dict)"#
    );
    Some(match wanted.captures(text)?.get(1)?.as_str().to_ascii_lowercase().as_str() {
        "string" | "text" => Kind::String,
        "int" | "whole number" => Kind::Integer,
        "number" | "numeric" | "float" => Kind::Number,
        "bool" | "true or false" => Kind::Boolean,
        "array" | "list" => Kind::Array,
        _ => Kind::Object,
    })
}

fn choices(text: &str) -> Option<Vec<String>> {
    let lead = pattern!(
        r#"(?:\bone of(?: the following)?(?: values)?|\b(?:allowed|valid|accepted|permitted|supported) (?:values|options)(?: are)?):? ([^;]+)|\b(?:should be|must be|expected) (["'][^;]+)"#
    );
    let found = lead.captures(text)?;
    let list = found.get(1).or(found.get(2))?.as_str();
    let list = pattern!(r"\. |,? (?:but )?(?:received|got|not)\b").split(list).next()?;
    let items = pattern!(r",|\||\bor\b")
        .split(list)
        .map(|item| item.trim_matches(|c: char| " \"'`[](){}.".contains(c)));
    let items: Vec<String> =
        items.filter(|item| !item.is_empty() && !item.contains(' ')).map(str::to_owned).collect();
    (!items.is_empty()).then_some(items)
}
