//! The Python and JavaScript examples of a docs page, and the blanks that they leave.

use serde::{Deserialize, Serialize};

use crate::formats::page::CodeBlock;
use crate::formats::text::pattern::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    Python,
    JavaScript,
}

/// A code block that presents itself as a whole program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Snippet {
    pub language: Language,
    pub source: String,
}

impl Snippet {
    /// A block that imports and fetches nothing goes on from another one, and is not run alone.
    pub fn of(block: &CodeBlock) -> Option<Self> {
        let (language, opening) = match block.language.as_deref()? {
            "python" | "py" | "python3" => {
                (Language::Python, pattern!(r"(?m)^(import \w|from [\w.]+ import )"))
            }
            "js" | "javascript" | "mjs" | "cjs" | "node" | "nodejs" => {
                (Language::JavaScript, pattern!(r"(?m)^import\b|\brequire\(|\bfetch\("))
            }
            _ => return None,
        };
        let is_for_elsewhere =
            pattern!(r"(?m)\b(document|window|navigator)\.|</\w+>|^>>> |^\s*\.\.\.\s*$|^export default");
        (opening.is_match(&block.text) && !is_for_elsewhere.is_match(&block.text))
            .then(|| Self { language, source: block.text.clone() })
    }

    /// The name under which its interpreter takes it for the right kind of module.
    pub fn file_name(&self) -> &'static str {
        match self.language {
            Language::Python => "example.py",
            Language::JavaScript if pattern!(r"\brequire\(").is_match(&self.source) => "example.cjs",
            Language::JavaScript => "example.mjs",
        }
    }

    /// The environment variables that it reads.
    pub fn variables(&self) -> Vec<&str> {
        let reads = pattern!(r#"(?:environ(?:\[|\.get\()|getenv\(|process\.env[.\[])["']?(\w+)"#);
        reads.captures_iter(&self.source).filter_map(|read| Some(read.get(1)?.as_str())).collect()
    }

    /// The source with each blank replaced by what `fill` gives for its name, which is in lower case.
    /// The error is the first blank that `fill` has no value for.
    pub fn filled(&self, fill: impl Fn(&str) -> Option<String>) -> Result<String, String> {
        let blank = pattern!(
            r"(?x) <[\w\x20-]*(?:key|token|secret|id)> | \byour[_-][\w-]*(?:key|token|secret|id)(?:[_-]here)?\b
              | \b(?-i:[A-Z]+_(?:[A-Z]+_)*(?:KEY|TOKEN|SECRET|ID))\b"
        );
        let (variables, mut unfilled) = (self.variables(), None);
        let mut fill_blank = |found: &regex::Captures<'_>| {
            let written = &found[0];
            // A variable of the environment or of the program is no blank.
            let is_named = variables.contains(&written) || self.source.contains(&format!("{written} ="));
            let name = written.trim_matches(['<', '>']).to_ascii_lowercase();
            let value = if is_named { Some(written.to_owned()) } else { fill(&name) };
            value.unwrap_or_else(|| unfilled.get_or_insert_with(|| written.to_owned()).clone())
        };
        let strings = pattern!(r#""[^"\n]*"|'[^'\n]*'|`[^`]*`"#);
        let filled = strings.replace_all(&self.source, |text: &regex::Captures<'_>| {
            blank.replace_all(&text[0], &mut fill_blank).into_owned()
        });
        let filled = filled.into_owned();
        unfilled.map_or(Ok(filled), Err)
    }
}

/// What an example's output says that it lacked on this machine: a package, or a file of the reader's.
pub(crate) fn missing_here(output: &str) -> Option<String> {
    let lack = pattern!(
        r"no module named|cannot find (package|module)|filenotfounderror|\benoent\b|memoryerror|out of memory"
    );
    crate::formats::text::prose::quote(output, lack)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(language: &str, text: &str) -> Option<Snippet> {
        Snippet::of(&CodeBlock { language: Some(language.into()), text: text.into(), offset: 0 })
    }

    #[test]
    fn fragments_and_browser_code_are_not_programs() {
        assert!(snippet("python", "client.pets.list()").is_none());
        assert!(snippet("js", "fetch('/x').then(() => document.body)").is_none());
        assert!(snippet("ruby", "import x").is_none());
        assert_eq!(snippet("js", "const a = require('a')").unwrap().file_name(), "example.cjs");
    }

    #[test]
    fn only_blanks_in_strings_are_filled() {
        let source =
            "import os\nAPI_KEY = os.environ['ACME_KEY']\nget(f'{API_KEY}/PET_ID', 'Bearer <your token>')";
        let example = snippet("py", source).unwrap();
        assert_eq!(example.variables(), ["ACME_KEY"]);
        let filled = example.filled(|name| Some(name.replace(' ', "+"))).unwrap();
        assert!(filled.ends_with("['ACME_KEY']\nget(f'{API_KEY}/pet_id', 'Bearer your+token')"), "{filled}");
        assert_eq!(example.filled(|_| None), Err("PET_ID".into()));
    }
}
