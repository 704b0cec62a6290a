//! The blanks that an example leaves for its reader to fill.

use crate::formats::text::pattern::pattern;

/// Replaces each placeholder in `text` by what `fill` gives for its name, which is in lower case.
///
/// The forms are `$NAME`, `${NAME}`, `<name>`, `{name}`, `{{name}}`, `/:name` and `YOUR_NAME`. The error is the
/// first placeholder that `fill` has no value for.
pub(crate) fn fill(text: &str, mut fill: impl FnMut(&str) -> Option<String>) -> Result<String, String> {
    let forms = pattern!(
        r"(?x) \$\{\w+\} | \$(?-i:[A-Z][A-Z0-9_]+) | \{\{\s*[\w.-]+\s*\}\} | \{[a-z][\w-]*\} | <[a-z][\w\x20-]*>
          | /:[a-z]\w* | /my-[\w-]+-(?:key|token|id)\b | \b(?-i:YOUR|MY)[_-][\w-]+ | \byour[_-]?(?:\w+[_-])?(?:key|token|secret|id)\b
          | \b(?-i:[A-Z]+_(?:[A-Z]+_)*(?:KEY|TOKEN|SECRET|ID))\b"
    );
    let mut unfilled = None;
    let filled = forms.replace_all(text, |found: &regex::Captures<'_>| {
        let written = &found[0];
        let name = written.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
        // `<b>…</b>` in a body is markup.
        if text.contains(&format!("</{name}>")) {
            return written.to_owned();
        }
        let value = fill(&name).unwrap_or_else(|| unfilled.get_or_insert_with(|| written.to_owned()).clone());
        if written.starts_with('/') { format!("/{value}") } else { value }
    });
    let filled = filled.into_owned();
    unfilled.map_or(Ok(filled), Err)
}
