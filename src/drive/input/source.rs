//! Reads a user's YAML file, and reports a mistake in it with its line, its cause and a suggestion.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;

use crate::formats::text::decode;

const LARGEST_FILE: u64 = 1 << 20;

/// Bad input from the user, ready to print.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct InputError(pub String);

/// A mistake that shows only once a file is read whole.
#[derive(Debug)]
pub(crate) struct Mistake {
    cause: String,
    help: String,
    /// Text that leads to it, innermost first.
    landmarks: Vec<String>,
}

impl Mistake {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into(), landmarks: Vec::new() }
    }

    /// The first call names the text at fault; each further one names text that stands before it.
    pub fn at(mut self, landmark: &str) -> Self {
        self.landmarks.push(landmark.to_owned());
        self
    }
}

pub(crate) struct Source {
    name: String,
    text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: text.to_owned() }
    }

    pub fn read(path: &Path) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|error| InputError(format!("cannot read {name}: {error}; check the path")))?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(InputError(format!("{name} is over 1 MiB; is it really a drive or scenario file?")));
        }
        Ok(Self { name, text: decode::text(&bytes, None) })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        // YAML has no surrogate pairs, so not all JSON is YAML. Its reader gives the better errors.
        serde_json::from_str(&self.text).or_else(|_| yaml_serde::from_str(&self.text)).map_err(|error| {
            if let Some(mistake) = self.pasted_litter() {
                return self.locate(mistake);
            }
            let start = error.location().map_or(0, |place| self.offset(place.line(), place.column()));
            let rest = &self.text[start..];
            let length = rest.find([':', ',', ']', '}', ' ', '\n']).unwrap_or(rest.len());
            let (cause, help) = explain(&error.to_string());
            self.report(start..start + length, &cause, &help)
        })
    }

    pub fn locate(&self, mistake: Mistake) -> InputError {
        let mut span = 0..0;
        for landmark in mistake.landmarks.iter().rev() {
            if let Some(offset) = self.text[span.end..].find(landmark) {
                span = span.end + offset..span.end + offset + landmark.len();
            }
        }
        self.report(span, &mistake.cause, &mistake.help)
    }

    /// What copying from a web page or a chat leaves behind. The reader's own message would not name it.
    fn pasted_litter(&self) -> Option<Mistake> {
        let litter = [
            (":\u{A0}", "there is a no-break space after this colon", "type a plain space"),
            ("\n\u{A0}", "the next line is indented with no-break spaces", "type plain spaces"),
            ("```", "this is a Markdown code fence", "remove both fence lines"),
        ];
        let (text, cause, help) = litter.into_iter().find(|(text, ..)| self.text.contains(text))?;
        Some(Mistake::new(cause, help).at(text))
    }

    /// Both count from 1.
    fn offset(&self, line: usize, column: usize) -> usize {
        let line_start = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let before = self.text[line_start..].chars().take(column.saturating_sub(1));
        line_start + before.map(char::len_utf8).sum::<usize>()
    }

    fn report(&self, span: Range<usize>, cause: &str, help: &str) -> InputError {
        let snippet =
            Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span));
        let report =
            [Level::ERROR.no_name().primary_title(cause).element(snippet).element(Level::HELP.message(help))];
        InputError(Renderer::plain().render(&report))
    }
}

/// Splits the YAML reader's message into a cause and a suggestion.
fn explain(message: &str) -> (String, String) {
    let message = message.split(" at line ").next().unwrap_or(message);
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let is_unknown = message.contains("unknown field") || message.contains("unknown variant");
    if message.contains("expected a string key") {
        return (
            "a `{{variable}}` without quotes is read as a map".into(),
            r#"quote it, as in "{{$name}}""#.into(),
        );
    }
    if message.contains("more than one document") {
        return (
            "the file holds a second YAML document".into(),
            "remove the `---` line, or split the file".into(),
        );
    }
    let (cause, help) = match (message.split_once(", expected"), message.split_once("; ")) {
        (Some((cause, _)), _) if is_unknown && !quoted.is_empty() => {
            (cause.replace("variant", "value"), nearest(quoted[0], quoted[1..].iter().copied()))
        }
        (_, Some((cause, help))) => (cause.to_owned(), help.to_owned()),
        (Some((cause, wanted)), _) => (cause.to_owned(), format!("write{}", in_plain_words(wanted))),
        _ if message.contains("missing field") => (message.to_owned(), format!("add `{}:`", quoted.concat())),
        _ if message.contains("duplicate") => (message.to_owned(), "keep one of the two".to_owned()),
        _ => (
            message.to_owned(),
            "indent with spaces, and quote values that start with `{{` or hold `: `".to_owned(),
        ),
    };
    (cause, help)
}

fn in_plain_words(wanted: &str) -> &str {
    match wanted.trim() {
        "a sequence" => " a list, such as [one, two]",
        "usize" | "u64" | "u32" | "u16" => " a whole number",
        wanted if wanted.starts_with("a nonzero") => " a whole number from 1 up",
        "a boolean" => " true or false",
        wanted if wanted.starts_with("struct") || wanted == "a map" => " `key: value` pairs",
        _ => wanted,
    }
}

/// Suggests the choice that `given` probably means, or else lists them all.
pub(crate) fn nearest<'c>(given: &str, choices: impl IntoIterator<Item = &'c str>) -> String {
    const LIKELY: f64 = 0.8;
    let choices: Vec<_> = choices.into_iter().collect();
    let likeness = |choice: &str| strsim::jaro_winkler(&given.to_lowercase(), &choice.to_lowercase());
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) >= LIKELY => format!("did you mean `{best}`?"),
        Some(_) => format!("use one of {}", choices.join(", ")),
        None => "there is nothing to choose from here".to_owned(),
    }
}
