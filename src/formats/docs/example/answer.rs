//! The answer that a page shows for an example.

use serde_json::Value;

use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::sentences;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Answer {
    pub status: Option<u16>,
    /// The JSON body, if it parses once its comments and ellipses are gone.
    pub body: Option<Value>,
}

/// Whether a heading or a sentence says that an answer follows.
pub(super) fn is_announced_by(text: &str) -> bool {
    pattern!(
        r"\b(respon[sd]|answer|repl(y|ies)|returns?\b|result|output|you (should |will )?(get|see|receive))"
    )
    .is_match(text)
}

impl Answer {
    /// Reads a code block as an answer. `lead_in` is the text between it and the block before.
    pub(super) fn parse(block: &str, lead_in: &str) -> Option<Self> {
        let last_sentence = sentences(lead_in).last().unwrap_or_default();
        let status_line = pattern!(r"^\s*(?:[<#] *)?HTTP/[\d.]+\s+(\d{3})").captures(block);
        let is_json = block.trim_start().starts_with(['{', '[']);
        let is_announced = last_sentence.is_empty() || is_announced_by(last_sentence);
        if status_line.is_none() && !(is_json && is_announced) {
            return None;
        }
        let stated = || pattern!(r"\b(20[0-7]|4[0-2]\d)\b").captures(last_sentence);
        let status = status_line.or_else(stated).and_then(|found| found[1].parse().ok());
        let json = pattern!(r"(?m)^\s*[{\[]").find(block).and_then(|start| block.get(start.start()..));
        Some(Self { status, body: json.and_then(loose_json) })
    }
}

/// Parses JSON as docs write it: with comments, `...` for what is left out, and trailing commas.
fn loose_json(text: &str) -> Option<Value> {
    let keep_strings = |found: &regex::Captures<'_>| found.get(1).map_or("", |kept| kept.as_str()).to_owned();
    let text =
        pattern!(r#"("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/|(?:\.\.\.|…),?"#).replace_all(text, keep_strings);
    let text = pattern!(r#"("(?:[^"\\]|\\.)*")|,\s*([}\]])"#).replace_all(&text, "$1$2");
    serde_json::Deserializer::from_str(&text).into_iter().next()?.ok()
}
