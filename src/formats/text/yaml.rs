//! A product's YAML as JSON, within budgets. Any key becomes a string, tags are dropped and `<<` is merged.
//!
//! The parser is a port of libyaml, so it forgives what most tools forgive. It is read event by event, which lets a
//! budget end it before the rest of the text is scanned.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Map, Value};

use super::data::plain_text;
use super::pattern::pattern;

/// As for JSON.
const MAX_DEPTH: usize = 128;
/// How many times its own size a text may grow through aliases.
const MAX_GROWTH: usize = 20;
/// What a small text may grow to regardless, in bytes.
const MIN_BUDGET: usize = 1 << 20;
/// What a value counts for, beside its text.
const VALUE_SIZE: usize = 8;
/// Blanks that nobody types, so that they can be taken out of a scalar again.
const PADDED_COMMA: &str = "\t \t ,";

#[derive(Debug, thiserror::Error)]
pub(crate) enum YamlError {
    #[error("not valid YAML: {0}")]
    Invalid(String),
    #[error("it is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("its aliases expand too far")]
    AliasesExpand,
}

pub(super) fn parse(text: &str) -> Result<Value, YamlError> {
    // The parser panics where a text ends within a scalar, and where a comma touches a tag.
    let padded =
        pattern!(r"(!(?:<[^\s>]*>|[^\s,<][^\s,]*)?),").replace_all(text, format!("${{1}}{PADDED_COMMA}"));
    let end = if text.ends_with('\n') { "" } else { "\n" };
    let mut parser = Parser::new();
    parser.set_input(BufReader::new(padded.as_bytes().chain(end.as_bytes())));
    let budget = text.len().saturating_mul(MAX_GROWTH).max(MIN_BUDGET);
    let mut reader = Reader { parser, anchors: HashMap::new(), budget, deepest: 0 };
    let document = reader.value(0)?;
    if document.is_some() && (reader.value(0)?.is_some()) {
        return Err(YamlError::Invalid("it holds more than one document".into()));
    }
    Ok(document.unwrap_or_default())
}

struct Reader<R> {
    parser: Parser<R>,
    anchors: HashMap<String, Anchored>,
    /// The bytes that may still be built.
    budget: usize,
    /// The greatest depth within the value that is being read.
    deepest: usize,
}

#[derive(Clone)]
struct Anchored {
    value: Value,
    size: usize,
    height: usize,
}

impl<R: BufRead> Reader<R> {
    /// The next value, or `None` at the end of what holds it.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, YamlError> {
        let (budget, deepest_before) = (self.budget, std::mem::take(&mut self.deepest));
        self.take(VALUE_SIZE, depth)?;
        let (value, anchor) = match self.event()? {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                self.take(value.len(), depth)?;
                let value = value.replace(PADDED_COMMA, ",");
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.ends_with(":str"));
                (Some(if is_text { value.into() } else { typed(value) }), anchor)
            }
            EventData::SequenceStart { anchor, .. } => {
                let items = std::iter::from_fn(|| self.value(depth + 1).transpose());
                (Some(items.collect::<Result<Value, _>>()?), anchor)
            }
            EventData::MappingStart { anchor, .. } => (Some(self.mapping(depth + 1)?.into()), anchor),
            EventData::Alias { anchor } => {
                let unknown = || YamlError::Invalid(format!("no anchor is called {anchor}"));
                let Anchored { value, size, height } = self.anchors.get(&anchor).ok_or_else(unknown)?.clone();
                self.take(size, depth + height)?;
                (Some(value), None)
            }
            _ => (None, None),
        };
        if let (Some(value), Some(name)) = (&value, anchor) {
            // The copy that is kept counts too, since anchors may be nested.
            let (size, height) = (budget - self.budget, self.deepest - depth);
            self.take(size, depth)?;
            self.anchors.insert(name, Anchored { value: value.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(value)
    }

    fn mapping(&mut self, depth: usize) -> Result<Map<String, Value>, YamlError> {
        let mut map = Map::new();
        while let Some(key) = self.value(depth)? {
            // Written out, a key within a key doubles its escapes at each level.
            let key = plain_text(&key);
            self.take(key.len(), depth)?;
            match (key, self.value(depth)?.unwrap_or_default()) {
                (key, base @ Value::Object(_)) if key == "<<" => merge(&mut map, [base]),
                (key, Value::Array(bases)) if key == "<<" => merge(&mut map, bases),
                (key, value) => drop(map.insert(key, value)),
            }
        }
        Ok(map)
    }

    fn event(&mut self) -> Result<EventData, YamlError> {
        loop {
            match self.parser.parse().map_err(|error| YamlError::Invalid(error.to_string()))?.data {
                EventData::StreamStart { .. }
                | EventData::DocumentStart { .. }
                | EventData::DocumentEnd { .. } => {}
                event => return Ok(event),
            }
        }
    }

    fn take(&mut self, bytes: usize, depth: usize) -> Result<(), YamlError> {
        if depth > MAX_DEPTH {
            return Err(YamlError::TooDeep);
        }
        self.deepest = self.deepest.max(depth);
        self.budget = self.budget.checked_sub(bytes).ok_or(YamlError::AliasesExpand)?;
        Ok(())
    }
}

/// A plain scalar by the core schema of YAML 1.2. Digits after a zero are a code, and stay text.
fn typed(text: String) -> Value {
    let in_base = |prefix, base| i64::from_str_radix(text.strip_prefix(prefix)?, base).ok().map(Value::from);
    let is_decimal = || pattern!(r"^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?$").is_match(&text);
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if text.starts_with(char::is_alphabetic) => text.into(),
        _ if is_decimal() => (text.parse::<i64>().map(Value::from))
            .or_else(|_| text.parse::<u64>().map(Value::from))
            .unwrap_or_else(|_| text.parse::<f64>().ok().into()),
        _ => in_base("0x", 16).or_else(|| in_base("0o", 8)).unwrap_or_else(|| text.into()),
    }
}

fn merge(map: &mut Map<String, Value>, bases: impl IntoIterator<Item = Value>) {
    for base in bases {
        let Value::Object(base) = base else { continue };
        for (key, value) in base {
            map.entry(key).or_insert(value);
        }
    }
}
