//! Swaps each word that is not known for a made-up one of the same shape.
//!
//! A word's mask does not depend on where it stands. So values that were equal stay equal, a text still holds
//! the values that it held, and sizes and formats stay as they were.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::sync::LazyLock;

use fastrand::Rng;
use jiff::civil::Date;
use regex::{Match, Regex};

use super::privacy;
use crate::formats::text::pattern::pattern;
use crate::trace::Placeholder;
use crate::trace::secrets::guesses as secrets;

/// A word, or several that only make sense together.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";
    let source = format!(
        r"(?x) (?:[A-Za-z]{{2,12}}[_-]){{0,4}}REDACTED[0-9]+x[0-9]+
        | \x1b\[[0-9;]*[A-Za-z] | &(?:amp|lt|gt|quot|apos|nbsp); | %[[:xdigit:]]{{2}}
        | [[:xdigit:]]{{8}}(?:-[[:xdigit:]]{{4}}){{3}}-[[:xdigit:]]{{12}}
        | [0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:T{time})? | {time}
        | [0-9]+(?:[\x20().-]{{1,2}}[0-9]+){{2,}}
        | [\p{{Alphabetic}}\p{{N}}]+"
    );
    Regex::new(&source).expect("a valid pattern")
});

/// Numbers with fewer digits are counts, statuses and the like.
const FEWEST_DIGITS: usize = 4;
/// The same for digits in groups, as in a phone number, but not in a version.
const FEWEST_GROUPED_DIGITS: usize = 7;
/// Longer words do not get the same mask by chance.
const LONGEST_REMEMBERED: usize = 12;
const TRIES: usize = 32;

pub(super) struct WordMasks {
    /// Random, and never stored, so that no guess at a value can be checked against its mask.
    key: RandomState,
    /// In lowercase.
    known: HashSet<String>,
    given: HashMap<String, String>,
    taken: HashSet<String>,
    /// A number's mask lies on the same side of each.
    bounds: BTreeSet<u64>,
}

impl Default for WordMasks {
    fn default() -> Self {
        Self {
            key: RandomState::new(),
            known: privacy::COMMON_WORDS.split_whitespace().map(String::from).collect(),
            given: HashMap::new(),
            taken: HashSet::new(),
            bounds: [15, 16, 31, 32, 53, 63].map(|bits| (1 << bits) - 1).into(),
        }
    }
}

impl WordMasks {
    /// From now on, the words of `text` stay as they are.
    pub fn learn(&mut self, text: &str) {
        self.known.extend(TOKEN.find_iter(text).map(|token| token.as_str().to_lowercase()));
    }

    /// The same without the parts that may be keys.
    pub fn learn_all_but_keys(&mut self, text: &str) {
        self.learn(&replaced(text, secrets::random_parts(text), |_| " ".to_owned()));
    }

    pub fn learn_bound(&mut self, bound: f64) {
        self.bounds.insert(bound.abs() as u64);
    }

    pub fn knows(&self, text: &str) -> bool {
        TOKEN.find_iter(text).all(|token| self.leaves(token.as_str()))
    }

    pub fn mask(&mut self, text: &str) -> String {
        replaced(text, TOKEN.find_iter(text), |token| self.token(token))
    }

    /// Masks only the parts that may be keys. JSON stays JSON: no escape is taken for the start of one.
    pub fn mask_keys(&mut self, text: &str) -> String {
        replaced(text, pattern!(r"\\u[0-9a-f]{4}|\\.|[^\\]+").find_iter(text), |piece| {
            replaced(piece, secrets::random_parts(piece), |part| self.mask(part))
        })
    }

    fn leaves(&self, token: &str) -> bool {
        token.len() == 1
            || (token.len() < FEWEST_DIGITS && is_number(token))
            || token.starts_with(['\x1b', '&'])
            || self.known.contains(&token.to_lowercase())
            || Placeholder::parse(token).is_some()
            || (token.starts_with('P') && pattern!(r"(?-i)^P(\d+[YMWD])*(T(\d+[HMS])+)?$").is_match(token))
    }

    fn token(&mut self, token: &str) -> String {
        if self.leaves(token) {
            return token.to_owned();
        }
        if let Some(mask) = self.given.get(token) {
            return mask.clone();
        }
        let mut random = Rng::with_seed(self.key.hash_one(token));
        if !token.chars().all(char::is_alphanumeric) {
            return self.compound(token, &mut random);
        }
        let mut mask = self.word(token, &mut random);
        if token.len() <= LONGEST_REMEMBERED {
            for _ in 0..TRIES {
                if mask != token && !self.taken.contains(&mask) && !self.leaves(&mask) {
                    break;
                }
                mask = self.word(token, &mut random);
            }
            self.taken.insert(mask.clone());
            self.given.insert(token.to_owned(), mask.clone());
        }
        mask
    }

    fn word(&self, word: &str, random: &mut Rng) -> String {
        match word.parse::<u64>() {
            Ok(0) => word.to_owned(),
            Ok(number) if !word.starts_with('0') => self.number(number, random).to_string(),
            _ => scrambled(word, random),
        }
    }

    fn number(&self, number: u64, random: &mut Rng) -> u64 {
        if self.bounds.contains(&number) {
            return number;
        }
        let lowest = 10_u64.pow(number.ilog10());
        let highest = lowest.checked_mul(10).map_or(u64::MAX, |next| next - 1);
        let low = self.bounds.range(lowest..number).next_back().map_or(lowest, |bound| bound + 1);
        let high = self.bounds.range(number..=highest).next().map_or(highest, |bound| bound - 1);
        random.u64(low..=high)
    }

    fn compound(&mut self, token: &str, random: &mut Rng) -> String {
        let digits = || pattern!(r"\d+").find_iter(token);
        if let Some(escaped) = token.strip_prefix('%') {
            // Bytes past ASCII spell letters.
            return if escaped < "8" { token } else { "%58" }.to_owned();
        }
        if secrets::is_uuid(token) {
            let mask = scrambled(token, random);
            // Its version and its variant are part of the format.
            return [&mask[..14], &token[14..15], &mask[15..19], &token[19..20], &mask[20..]].concat();
        }
        if let Some((day, time)) = token.split_at_checked(10).filter(|(day, _)| day.parse::<Date>().is_ok()) {
            let mut random = Rng::with_seed(self.key.hash_one(day));
            let (year, month, day) = (random.u16(1900..2100), random.u8(1..=12), random.u8(1..=28));
            return format!("{year}-{month:02}-{day:02}{time}");
        }
        if token.contains(':') {
            token.to_owned()
        } else if token.parse::<Ipv4Addr>().is_ok() {
            let octets = [0..=9, 10..=99, 100..=255];
            replaced(token, digits(), |octet| random.u8(octets[octet.len() - 1].clone()).to_string())
        } else if token.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_GROUPED_DIGITS {
            replaced(token, digits(), |group| scrambled(group, random))
        } else {
            replaced(token, digits(), |group| self.token(group))
        }
    }
}

/// `text` with each of `parts` swapped for what `with` makes of it.
pub(super) fn replaced<'t>(
    text: &'t str,
    parts: impl Iterator<Item = Match<'t>>,
    mut with: impl FnMut(&'t str) -> String,
) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for part in parts {
        result.push_str(&text[copied..part.start()]);
        result.push_str(&with(part.as_str()));
        copied = part.end();
    }
    result + &text[copied..]
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each character gives way to one of its class and size. A leading zero stays one, and hex stays hex.
fn scrambled(word: &str, random: &mut Rng) -> String {
    let may_be_hex =
        word.bytes().any(|byte| byte.is_ascii_digit()) || word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let class = |(index, letter)| match letter {
        '0' if index == 0 => '0'..='0',
        '1'..='9' if index == 0 => '1'..='9',
        '0'..='9' => '0'..='9',
        'a'..='f' if may_be_hex => 'a'..='f',
        'A'..='F' if may_be_hex => 'A'..='F',
        'a'..='z' => 'a'..='z',
        'A'..='Z' => 'A'..='Z',
        '\0'..='\x7f' => letter..=letter,
        '\u{80}'..='\u{7ff}' => 'à'..='ö',
        '\u{800}'..='\u{ffff}' => '\u{4e00}'..='\u{9fa5}',
        _ => '\u{20000}'..='\u{2a6d6}',
    };
    word.char_indices().map(class).map(|class| random.char(class)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mask_has_the_format_of_its_value() {
        let samples = [
            ("email", "jane.doe@clinic.example"),
            ("uri", "https://clinic.example/files/J%C3%BCrgen%20Doe.pdf?size=20480"),
            ("uuid", "123e4567-e89b-42d3-a456-426614174000"),
            ("date", "1984-02-29"),
            ("date-time", "1984-02-29T23:59:01.250+01:00"),
            ("ipv4", "192.168.17.4"),
            ("ipv6", "2001:db8:85a3::8a2e:370:7334"),
            ("hostname", "ward-seven.clinic.example"),
        ];
        for (format, value) in samples {
            let mask = WordMasks::default().mask(value);
            let schema =
                jsonschema::options().should_validate_formats(true).build(&json!({"format": format}));
            assert!(mask != value && schema.unwrap().is_valid(&json!(mask)), "{value} became {mask}");
        }
    }

    #[test]
    fn different_numbers_stay_different_and_within_their_bounds() {
        let mut words = WordMasks::default();
        words.learn_bound(5000.0);
        let masks: BTreeSet<u64> =
            (4000..4500).map(|it| words.mask(&it.to_string()).parse().unwrap()).collect();
        assert_eq!(masks.len(), 500);
        assert!(masks.iter().all(|mask| (1000..5000).contains(mask)));
    }

    #[test]
    fn known_words_counts_and_placeholders_stay() {
        let mut words = WordMasks::default();
        words.learn("Buy milk");
        let kept = "buy MILK: 12 items, sk_live_REDACTED3x40, 1.22.4, PT15M";
        assert_eq!(words.mask(kept), kept);
        assert!(!words.mask("call 06 12 34 56 78").contains("12 34 56"));
    }

    proptest! {
        #[test]
        fn any_text_keeps_its_size_and_gets_one_mask(text in r"[\PC]{0,40}|[0-9a-fT:%. -]{0,60}") {
            let mut words = WordMasks::default();
            let mask = words.mask(&text);
            prop_assert_eq!((mask.len(), mask.chars().count()), (text.len(), text.chars().count()));
            prop_assert_eq!(words.mask(&text), mask);
        }
    }
}
