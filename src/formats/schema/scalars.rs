//! Strings and numbers that suit a field's name and meet its constraints.

use fastrand::Rng;
use serde_json::Value;

use super::{Kind, Shape, patterns};
use crate::formats::text::words::{self, Words};

/// The longest string that is made, whatever the schema demands.
pub(super) const MAX_LENGTH: usize = 4_096;

/// What a text field holds, going by its format and name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Email,
    Url,
    Phone,
    Password,
    /// A name, title or slug, which often must be unique.
    Name,
    /// Free text, such as a description.
    Prose,
    Color,
    Moment,
    Other,
}

impl Meaning {
    pub(crate) fn of(name: &str, shape: &Shape) -> Self {
        Self::with_sample(name, shape, shape.example().or_else(|| shape.keyword("default")))
    }

    /// `sample` is an example of the field, which may have been given on what holds it.
    pub(super) fn with_sample(name: &str, shape: &Shape, sample: Option<&Value>) -> Self {
        let sample = sample.and_then(Value::as_str).unwrap_or_default();
        let last = words::stems(name).pop().unwrap_or_default();
        match (shape.text("format").unwrap_or_default(), last.as_str()) {
            ("email" | "idn-email", _) => Self::Email,
            ("uri" | "url" | "iri" | "uri-reference", _) => Self::Url,
            ("date" | "date-time" | "time" | "uuid" | "byte", _) => Self::Other,
            ("password", _) | (_, "password" | "passwd" | "passphrase") => Self::Password,
            (_, "email" | "mail" | "cc" | "bcc") => Self::Email,
            (_, "url" | "uri" | "website" | "homepage" | "callback" | "webhook") => Self::Url,
            (_, "phone" | "mobile" | "tel" | "msisdn") => Self::Phone,
            _ if Words::of(name).has("email address") => Self::Email,
            _ if Words::of(name).has("phone number") => Self::Phone,
            _ if sample.contains("://") && !sample.contains(' ') => Self::Url,
            _ if sample.split_once('@').is_some_and(|(_, host)| host.contains('.')) => Self::Email,
            _ if sample
                .strip_prefix('+')
                .is_some_and(|rest| rest.len() > 6 && rest.parse::<u64>().is_ok()) =>
            {
                Self::Phone
            }
            (_, "name" | "username" | "title" | "slug" | "label" | "subject" | "handle" | "login") => {
                Self::Name
            }
            (_, "description" | "body" | "text" | "content" | "note" | "comment" | "message" | "summary") => {
                Self::Prose
            }
            (_, "color" | "colour") => Self::Color,
            (_, "at" | "date" | "timestamp") => Self::Moment,
            _ => Self::Other,
        }
    }

    /// Whether an example would reach a stranger, be guessable, or collide with an earlier object.
    pub(super) fn must_be_ours(self) -> bool {
        matches!(self, Self::Email | Self::Url | Self::Phone | Self::Password | Self::Name)
    }
}

pub(super) fn string(meaning: Meaning, shape: &Shape, rng: &mut Rng) -> String {
    let tag: String = (0..8).map(|_| rng.lowercase()).collect();
    let formatted = shape.text("format").and_then(|format| by_format(format, &tag, rng));
    let text = formatted.unwrap_or_else(|| fit_length(by_meaning(meaning, &tag), shape, rng));
    if shape.accepts(&text.as_str().into()) {
        return text;
    }
    let Some(pattern) = shape.text("pattern") else {
        return text;
    };
    let least = shape.keywords("minLength").filter_map(Value::as_u64).max().unwrap_or(12);
    let mut candidates = patterns::candidates(pattern, least.min(MAX_LENGTH as u64) as u32, rng).into_iter();
    candidates.find(|candidate| shape.accepts(&candidate.as_str().into())).unwrap_or(text)
}

/// The code that a field of this name takes, since products check those against their standards.
pub(super) fn standard_code(name: &str, shape: &Shape) -> Option<Value> {
    let code = match words::stems(name).concat().trim_end_matches("code") {
        "locale" => "en-US",
        "language" | "lang" => "en",
        "currency" => "USD",
        "country" => "US",
        "timezone" | "tz" => "UTC",
        _ => return None,
    };
    Some(code.into()).filter(|code| shape.accepts(code))
}

fn by_format(format: &str, tag: &str, rng: &mut Rng) -> Option<String> {
    Some(match format {
        "date-time" => "2036-01-15T12:00:00Z".into(),
        "date" => "2036-01-15".into(),
        "time" => "12:00:00Z".into(),
        "duration" => "PT1H".into(),
        "uuid" | "uuid4" | "guid" => {
            format!("{:08x}-0000-4000-8000-{:012x}", rng.u32(..), rng.u64(..1 << 48))
        }
        "hostname" | "idn-hostname" => format!("{tag}.invalid"),
        // Ranges reserved for documentation.
        "ipv4" => "192.0.2.1".into(),
        "ipv6" => "2001:db8::1".into(),
        "byte" | "base64" => "cm9hZHRlc3Qh".into(),
        "decimal" | "big-decimal" | "numeric" | "big-int" | "bigint" | "long" | "int64" => "1".into(),
        "json-pointer" => format!("/{tag}"),
        _ => return None,
    })
}

fn by_meaning(meaning: Meaning, tag: &str) -> String {
    match meaning {
        Meaning::Email => format!("{tag}@roadtest.invalid"),
        Meaning::Url => format!("https://roadtest.invalid/{tag}"),
        // A number reserved for fiction.
        Meaning::Phone => "+12025550100".into(),
        Meaning::Password => format!("Rt7!{tag}-Q2x{tag}"),
        Meaning::Prose => format!("Made by roadtest {tag}"),
        Meaning::Color => "#336699".into(),
        Meaning::Moment => "2036-01-15T12:00:00Z".into(),
        Meaning::Name | Meaning::Other => format!("roadtest{tag}"),
    }
}

/// Cuts from the front, to keep the random tag, or pads there, to keep a mail address's domain.
fn fit_length(text: String, shape: &Shape, rng: &mut Rng) -> String {
    let bound = |keyword| {
        shape.keywords(keyword).filter_map(Value::as_u64).map(|length| length.min(MAX_LENGTH as u64) as usize)
    };
    let length = text.chars().count();
    let padding = bound("minLength").max().unwrap_or(0).saturating_sub(length);
    let excess = length.saturating_sub(bound("maxLength").min().unwrap_or(MAX_LENGTH));
    (0..padding).map(|_| rng.lowercase()).chain(text.chars().skip(excess)).collect()
}

/// The allowed number nearest to 1, or the one `skip` steps further in.
pub(super) fn number(kind: Kind, shape: &Shape, skip: usize) -> Value {
    let bounds = |keywords: [&'static str; 2]| {
        keywords.into_iter().flat_map(|key| shape.keywords(key)).filter_map(Value::as_f64)
    };
    let low = bounds(["minimum", "exclusiveMinimum"]).fold(f64::NEG_INFINITY, f64::max);
    let high = bounds(["maximum", "exclusiveMaximum"]).fold(f64::INFINITY, f64::min);
    let step = shape.keywords("multipleOf").find_map(Value::as_f64).filter(|step| *step > 0.0).unwrap_or(1.0);
    let start = (1.0_f64.max(low).min(high) / step).ceil();
    let steps = (0..10).flat_map(|distance| [start + f64::from(distance), start - f64::from(distance + 1)]);
    let middle =
        (kind == Kind::Number).then_some(f64::midpoint(low, high)).filter(|middle| middle.is_finite());
    let as_json =
        |number: f64| if number.fract() == 0.0 { Value::from(number as i64) } else { number.into() };
    let candidates =
        steps.map(|count| count * step).chain(middle).filter(|number| (low..=high).contains(number));
    let fitting = candidates.map(as_json).filter(|number| shape.accepts(number));
    fitting.take(skip + 1).last().unwrap_or_else(|| as_json(start * step))
}
