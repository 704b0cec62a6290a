//! Masks a text in place, by its syntax: JSON, lines of it, markup or prose.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::privacy;
use super::words::replaced;
use super::{Account, DEEPEST_EMBEDDING, Knowledge};
use crate::formats::text::pattern::pattern;

/// The JSON values that a text consists of, or that its lines hold.
pub(super) fn documents(text: &str) -> Vec<Value> {
    let values = |json| Deserializer::from_str(json).into_iter().map_while(Result::ok);
    if is_json(text) {
        return values(text).collect();
    }
    text.lines().map(|line| split_event_field(line).1).filter(|rest| is_json(rest)).flat_map(values).collect()
}

/// One or more objects or lists.
fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
        && Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

/// Parts a line after the mark of server-sent data, or after a byte order mark.
fn split_event_field(line: &str) -> (&str, &str) {
    line.split_at(
        ["data:", "\u{feff}"].iter().find(|mark| line.starts_with(*mark)).map_or(0, |mark| mark.len()),
    )
}

impl Knowledge {
    pub(super) fn mask_data(&mut self, text: &str) -> String {
        self.mask_embedded(text, 0)
    }

    fn mask_embedded(&mut self, text: &str, depth: usize) -> String {
        if depth > DEEPEST_EMBEDDING || !text.contains(['{', '[']) {
            return self.words.mask(text);
        }
        let (mark, rest) = split_event_field(text);
        if is_json(rest) {
            return mark.to_owned() + &self.mask_literals(rest, depth);
        }
        let lines = text.split_inclusive('\n').map(|line| match split_event_field(line) {
            (mark, rest) if is_json(rest) => mark.to_owned() + &self.mask_literals(rest, depth),
            _ => self.words.mask(line),
        });
        lines.collect()
    }

    /// Masks JSON's strings and numbers. All else, white space too, stays byte for byte.
    pub(super) fn mask_literals(&mut self, json: &str, depth: usize) -> String {
        let literals = pattern!(r#""(?:[^"\\]|\\.)*"(?:\s*:)?|\d[\d.]*(?:e[+-]?\d+)?"#);
        replaced(json, literals.find_iter(json), |literal| {
            let Some(end) = literal.rfind('"') else {
                let (mantissa, exponent) =
                    literal.split_at(literal.find(['e', 'E']).unwrap_or(literal.len()));
                return self.words.mask(mantissa) + exponent;
            };
            let (quoted, colon) = literal.split_at(end + 1);
            let content = &quoted[1..end];
            if !colon.is_empty() && (!privacy::may_be_data(content) || self.published.has(content)) {
                return literal.to_owned();
            }
            self.mask_string(quoted, depth) + colon
        })
    }

    fn mask_string(&mut self, quoted: &str, depth: usize) -> String {
        // Half of a surrogate pair is no text.
        let Ok(text) = serde_json::from_str::<String>(quoted) else {
            return format!("\"{}\"", "x".repeat(quoted.len() - 2));
        };
        let mask = self.mask_embedded(&text, depth + 1);
        if mask == text {
            return quoted.to_owned();
        }
        let written = Value::from(mask).to_string();
        if !quoted.is_ascii() {
            return written;
        }
        replaced(&written, pattern!(r"[[:^ascii:]]+").find_iter(&written), |letters| {
            letters.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
        })
    }

    /// Keeps the tags of HTML or XML, and of HTML also what makes a form a form.
    pub(super) fn mask_markup(&mut self, markup: &str, is_html: bool) -> String {
        let parts = pattern!(r"(?s)<style\b.*?(?:</style>|$)|<(?:[a-z/?]|!doctype)[^<>]*>|<?[^<]+");
        replaced(markup, parts.find_iter(markup), |part| {
            if pattern!(r"^<([a-z/?]|!doctype)").is_match(part) && part.ends_with('>') {
                self.mask_attributes(part, is_html)
            } else if is_html && !is_json(part) {
                self.mask_passage(part)
            } else {
                self.mask_data(part)
            }
        })
    }

    fn mask_attributes(&mut self, tag: &str, is_html: bool) -> String {
        let attributes = pattern!(r#"[\w:-]+\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]+)"#);
        let structural = pattern!(r"^(class|id|type|name|method|rel|role|for|autocomplete|charset|lang)\s*$");
        let is_script = pattern!(r"^<script\b").is_match(tag);
        replaced(tag, attributes.find_iter(tag), |attribute| {
            let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
            if is_html && (structural.is_match(name) || (is_script && name == "src")) {
                self.words.mask_keys(attribute)
            } else {
                format!("{name}={}", self.mask_passage(value))
            }
        })
    }

    pub(super) fn mask_lines(&mut self, text: &str) -> String {
        text.split_inclusive('\n').map(|line| self.mask_passage(line)).collect()
    }

    /// On the drive's own account, what a page says about getting in is evidence, and stays readable.
    fn mask_passage(&mut self, passage: &str) -> String {
        if self.published.has(passage) {
            passage.to_owned()
        } else if self.account == Account::Own && privacy::speaks_of_access(passage) {
            let particulars = pattern!(r"\S*[@\d]\S*(?: [\d(]\S*)*|[\w-]{20,}").find_iter(passage);
            replaced(passage, particulars, |particular| self.words.mask(particular))
        } else {
            self.words.mask(passage)
        }
    }
}
