//! The words of a name, path or label, so that `apiKey`, `api_key` and `/api-keys` can be matched alike.

/// Lower-case words, split at punctuation and at changes of case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let (mut words, mut chars) = (Vec::new(), Vec::new());
        for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
            // Most words are plain, and need no look at each letter's neighbours.
            if run.is_ascii() && !run.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) {
                words.push(run.to_ascii_lowercase());
                continue;
            }
            chars.clear();
            chars.extend(run.chars());
            let mut word = String::with_capacity(run.len());
            for (at, c) in chars.iter().enumerate() {
                if starts_word(&chars, at) {
                    words.push(std::mem::take(&mut word));
                }
                word.extend(c.to_lowercase());
            }
            words.push(word);
        }
        Self(words)
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    /// Whether a phrase (lower case, singular, spaced) occurs. "sign up" also matches `signup` and `sign-ups`.
    pub fn has(&self, phrase: &str) -> bool {
        (0..self.0.len()).any(|start| self.end_of(phrase, start).is_some())
    }

    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.has(phrase))
    }

    /// Whether the words are one of the phrases and nothing more.
    pub fn is_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.end_of(phrase, 0) == Some(self.0.len()))
    }

    fn end_of(&self, phrase: &str, start: usize) -> Option<usize> {
        // Nearly every try ends at the first letter.
        if self.0.get(start)?.as_bytes().first() != phrase.as_bytes().first() {
            return None;
        }
        let mut wanted = phrase.bytes().filter(|byte| *byte != b' ').peekable();
        for (at, word) in self.0.iter().enumerate().skip(start) {
            let shared = word.bytes().take_while(|byte| wanted.next_if_eq(byte).is_some()).count();
            match (&word.as_bytes()[shared..], wanted.peek()) {
                (b"" | b"s", None) => return Some(at + 1),
                (b"", Some(_)) => {}
                _ => return None,
            }
        }
        None
    }
}

/// `apiKey` and `APIKey` both break before `Key`; `IDs` does not break.
fn starts_word(chars: &[char], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|before| chars[before]) else { return false };
    let after = &chars[at + 1..];
    let opens_lower_case = after.first().is_some_and(|c| c.is_lowercase()) && after != ['s'];
    chars[at].is_uppercase() && (!before.is_uppercase() || opens_lower_case)
}

/// The singular of a lowercase English noun. Other words mostly come back unchanged.
pub(crate) fn singular(word: &str) -> String {
    const IRREGULAR: [(&str, &str); 7] = [
        ("criteria", "criterion"),
        ("matrices", "matrix"),
        ("people", "person"),
        ("children", "child"),
        ("indices", "index"),
        ("shelves", "shelf"),
        ("quizzes", "quiz"),
    ];
    const UNCHANGED: [&str; 9] = ["news", "series", "alias", "canvas", "dns", "sms", "tls", "https", "has"];
    const ONLY_S: [&str; 7] = ["caches", "cookies", "movies", "niches", "apis", "uris", "skus"];
    const ENDINGS: [(&str, &str); 9] = [
        ("ies", "y"),
        ("theses", "thesis"),
        ("lyses", "lysis"),
        ("sses", "ss"),
        ("tuses", "tus"),
        ("iases", "ias"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
    ];
    if let Some((_, one)) = IRREGULAR.iter().find(|(many, _)| *many == word) {
        return (*one).to_owned();
    }
    if !ONLY_S.contains(&word) {
        if word.len() < 3
            || UNCHANGED.contains(&word)
            || ["ss", "us", "is"].iter().any(|end| word.ends_with(end))
        {
            return word.to_owned();
        }
        if let Some(one) =
            ENDINGS.iter().find_map(|(many, one)| Some(format!("{}{one}", word.strip_suffix(many)?)))
        {
            return one;
        }
    }
    word.strip_suffix('s').unwrap_or(word).to_owned()
}

/// The words of `text`, each in the singular.
pub(crate) fn stems(text: &str) -> Vec<String> {
    Words::of(text).0.iter().map(|word| singular(word)).collect()
}

/// Whether two names differ only in case, punctuation or number.
pub(crate) fn same(one: &str, other: &str) -> bool {
    stems(one).concat() == stems(other).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_naming_style() {
        assert_eq!(
            Words::of("/v1/createAPIKey_for-userIDs").as_slice(),
            ["v1", "create", "api", "key", "for", "user", "ids"]
        );
    }

    #[test]
    fn plurals_become_singular() {
        let plurals =
            "repositories addresses statuses status branches boxes keys caches people ids releases apis";
        let singulars = "repository address status status branch box key cache person id release api";
        assert_eq!(stems(plurals).join(" "), singulars);
        assert!(same("user_names", "Username"));
    }

    #[test]
    fn phrases_match_whole_words_however_they_are_joined() {
        for text in ["POST /signup", "signUpWithEmail", "Sign-ups"] {
            assert!(Words::of(text).has("sign up"), "{text}");
        }
        assert!(!Words::of("design upload").has("sign up"));
        assert!(!Words::of("monkey").has("key"));
        assert!(Words::of("API keys").is_any(&["api key"]));
        assert!(!Words::of("api_key_id").is_any(&["api key"]));
    }
}
