//! What an error holds against one field.

use crate::formats::pattern::pattern;
use crate::formats::schema::Kind;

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
    Expected(Kind),
    /// Wrong in a way that it does not say.
    Invalid,
}

impl Complaint {
    pub(crate) fn read(text: &str) -> Self {
        let number = |found: regex::Match| {
            let after = text.get(found.start()..).unwrap_or_default();
            pattern!(r"[0-9]+").find(after).and_then(|digits| digits.as_str().parse().ok())
        };
        let unwanted = pattern!(
            r"\b(unknown|unrecognized|unexpected|extra|additional) (field|key|propert|param|input|argument)|(is|are) not (allowed|permitted)\b|read.?only|server.?(side )?only|should not exist"
        );
        let missing =
            pattern!(r"required|missing|received undefined|not set|be (blank|empty|null)|^(error: )?no ");
        let small = pattern!(r"too.(short|small|few|weak)|at least|minimum|greater than or equal|>=");
        let large = pattern!(
            r"too.(long|large|big|many)|at most|maximum|no (more|longer) than|less than or equal|exceed|<="
        );
        if let Some(choices) = choices(text) {
            Self::OneOf(choices)
        } else if pattern!(r"already|\btaken\b|duplicate|must be unique").is_match(text) {
            Self::Taken
        } else if missing.is_match(text.trim()) {
            Self::Missing
        } else if unwanted.is_match(text) {
            Self::Unwanted
        } else if let Some(found) = small.find(text).or_else(|| pattern!(r"between [0-9]").find(text)) {
            Self::TooSmall(number(found))
        } else if let Some(found) = large.find(text) {
            Self::TooLarge(number(found))
        } else {
            expected_kind(text).map_or(Self::Invalid, Self::Expected)
        }
    }
}

/// The type that a message asks for.
pub(crate) fn expected_kind(text: &str) -> Option<Kind> {
    let wanted = pattern!(
        r#"\b(?:expected|expects|must be|should be|is not|^not|of type)(?: of type)?:? (?:an? )?(?:valid )?["']?(string|text|int|whole number|number|numeric|float|bool|true or false|array|list|object|struct|dict)"#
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
