//! Reads a list of errors in the docs as entries, each with its meaning and its fix.

mod fix;

use std::collections::{HashMap, HashSet};

use self::fix::{advice, heads_fixes, is_imperative, is_label_of_fix};
pub(crate) use self::fix::{advice_apart, names_fix};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{excerpt, sentences, word_count};

/// So many lines after a code tell its meaning.
const LINES_OF_MEANING: usize = 5;
/// A fix that is labelled as one may stand further down, below causes and sample answers.
const LINES_TO_FIX: usize = 40;

/// A code with the lines that follow it.
pub(crate) struct Entry {
    pub text: String,
    /// What stands in a table's column for the fix, or under a label for it.
    pub remedy: Option<String>,
}

impl Entry {
    pub fn meaning(&self) -> Option<String> {
        (word_count(&self.text) >= 3).then(|| excerpt(&self.text, 0))
    }

    /// How many words it has besides its fix and the name that HTTP gives its status.
    pub fn words_of_meaning(&self) -> usize {
        let status = http::StatusCode::from_bytes(self.status().as_bytes()).ok();
        let name =
            status.and_then(|status| status.canonical_reason()).filter(|name| self.text.contains(name));
        let others = [name, self.words_of_fix().filter(|fix| self.text.contains(fix))];
        word_count(&self.text).saturating_sub(others.into_iter().flatten().map(word_count).sum())
    }

    /// The code and its fix, without what stands between them.
    pub fn fix(&self) -> Option<String> {
        // A name may be several plain words.
        let name =
            if is_code(self.code()) { self.code() } else { self.text.split(['.', '|']).next()?.trim() };
        Some(excerpt(&format!("{name} … {}", self.words_of_fix()?), 0))
    }

    fn words_of_fix(&self) -> Option<&str> {
        let advice =
            || Some(self.text[advice().find(&self.text)?.start()..].trim_start_matches(['.', '|', ':', ' ']));
        let order = || {
            sentences(&self.text)
                .flat_map(|it| it.split(": "))
                .skip(1)
                .find(|sentence| is_imperative(sentence))
        };
        self.remedy.as_deref().or_else(advice).or_else(order)
    }

    /// Whether it has only an HTTP status, and no code of the product's.
    pub fn is_status(&self) -> bool {
        pattern!(r"^(HTTP |Error |[^|\d_/]+ [^|\d_/]+ \| )?[45]\d\d\b").is_match(&self.text)
            && !pattern!(r"\| \w+_\w+ \|").is_match(&self.text)
    }

    pub fn has_status(&self) -> bool {
        pattern!(r"^.{0,50}\b[45]\d\d\b").is_match(&self.text)
    }

    fn status(&self) -> String {
        self.text.chars().filter(char::is_ascii_digit).take(3).collect()
    }

    fn code(&self) -> &str {
        let text = self.text.strip_prefix("HTTP ").unwrap_or(&self.text);
        text.split([' ', '|']).next().unwrap_or_default().trim_end_matches(['.', ','])
    }

    /// `lines` are those up to the next entry.
    fn headed(code: &str, lines: &[&str]) -> Self {
        let is_data = |line: &&str| line.trim_start().starts_with(['{', '}', '[', ']', '"']);
        let prose: Vec<&str> =
            lines.iter().copied().filter(|line| !is_data(line)).take(LINES_TO_FIX).collect();
        let mut text = code.to_owned();
        for line in prose.iter().take(LINES_OF_MEANING) {
            text.extend([if text.ends_with(['.', ':']) { " " } else { ". " }, line]);
        }
        let remedy = prose.iter().enumerate().find_map(|(at, line)| {
            let (label, rest) = line.split_once(':').unwrap_or((line, ""));
            let fix = if word_count(rest) > 0 { rest } else { prose.get(at + 1)? };
            is_label_of_fix(label).then(|| fix.trim().to_owned())
        });
        Self { text, remedy }
    }
}

/// What the head of a table says of its rows.
#[derive(Default)]
struct Table {
    /// The column that has codes, whatever they look like.
    code_column: Option<usize>,
    /// The members of an error have names that look like codes.
    is_of_fields: bool,
    fix_column: Option<usize>,
}

impl Table {
    fn headed(cells: &[&str]) -> Self {
        Self {
            code_column: cells
                .iter()
                .take(2)
                .position(|cell| pattern!(r"^(error[ _]|http |status )?code$").is_match(cell)),
            is_of_fields: pattern!(r"^(field|property|parameter|attribute|header)s?$").is_match(cells[0]),
            fix_column: cells.iter().position(|cell| heads_fixes(cell)),
        }
    }

    fn fix_in(&self, cells: &[&str]) -> Option<String> {
        cells.get(self.fix_column?).filter(|cell| word_count(cell) > 0).map(|cell| (*cell).to_owned())
    }
}

pub(crate) fn entries(text: &str) -> Vec<Entry> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut found, mut table) = (Vec::<Entry>::new(), Table::default());
    for (at, line) in lines.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| lines[before]);
        let code = code_starting(line, before);
        if !is_row(line) {
            let is_its_own =
                |at: &usize| !is_row(lines[*at]) && code_starting(lines[*at], Some(lines[at - 1])).is_none();
            let end = || at + 1 + (at + 1..lines.len()).take_while(is_its_own).count();
            if let Some(code) = code {
                // In a list of one code a line, what follows the last is no part of it.
                let is_one_a_line = found
                    .last_chunk()
                    .is_some_and(|[first, second]| lines[..at].ends_with(&[&first.text, &second.text]));
                let end = if is_one_a_line { at + 1 } else { end() };
                found.push(Entry::headed(&code, &lines[at + 1..end]));
            }
            continue;
        }
        let cells: Vec<&str> = line.split(" | ").collect();
        let is_head = !before.is_some_and(is_row);
        if is_head {
            table = Table::headed(&cells);
        }
        let code_cell = table.code_column.and_then(|column| cells.get(column)).filter(|_| !is_head);
        let is_coded = code_cell.is_some_and(|cell| !pattern!(r"^[123]\d\d\b").is_match(cell));
        if (code.is_some() || is_coded) && !table.is_of_fields {
            found.push(Entry { text: (*line).to_owned(), remedy: table.fix_in(&cells) });
        } else if let Some(entry) = found.last_mut().filter(|entry| !is_head && !is_row(&entry.text)) {
            // Under a status, a table may list its messages, each with a fix.
            entry.remedy = entry.remedy.take().or_else(|| table.fix_in(&cells));
        }
    }
    // The members of a sample error look like codes too, where they are explained one by one.
    let members: HashSet<&str> =
        pattern!(r#""(\w+)"\s*:"#).captures_iter(text).filter_map(|it| Some(it.get(1)?.as_str())).collect();
    found.retain(|entry| {
        let name = entry.code().trim_end_matches(':').rsplit('.').next().unwrap_or_default();
        !members.contains(name) || name.starts_with(|c: char| !c.is_lowercase())
    });
    if found.is_empty() {
        return lines.into_iter().flat_map(statuses_in_a_row).collect();
    }
    merge_statuses(found)
}

/// A status may stand in a table that sums up, in a section of its own, and again in a list of fixes.
fn merge_statuses(entries: Vec<Entry>) -> Vec<Entry> {
    let mut merged: Vec<Entry> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for entry in entries {
        let place = if entry.is_status() {
            *places.entry(entry.status()).or_insert(merged.len())
        } else {
            merged.len()
        };
        match merged.get_mut(place) {
            Some(known) if known.words_of_fix().is_none() && is_row(&known.text) => *known = entry,
            Some(known) if known.words_of_fix().is_none() => {
                known.remedy = entry.words_of_fix().map(str::to_owned)
            }
            Some(_) => {}
            None => merged.push(entry),
        }
    }
    merged
}

/// The entries of a line that runs through several statuses, as in "401 no key, 404 no such thing, 429 too fast".
fn statuses_in_a_row(line: &str) -> Vec<Entry> {
    const FEWEST: usize = 3;
    let starts: Vec<usize> = pattern!(r"\b[45]\d\d [(a-z]").find_iter(line).map(|it| it.start()).collect();
    let ends = starts.iter().copied().skip(1).chain([line.len()]);
    let entry = |(start, end): (&usize, usize)| Entry { text: line[*start..end].to_owned(), remedy: None };
    if starts.len() < FEWEST { Vec::new() } else { starts.iter().zip(ends).map(entry).collect() }
}

fn is_row(line: &str) -> bool {
    line.contains(" | ")
}

/// How the entry begins that `line` starts, if it starts one.
fn code_starting(line: &str, before: Option<&str>) -> Option<String> {
    let line = &line[pattern!(r"^(error )?(code|key|type|name): |^status code ")
        .find(line)
        .map_or(0, |label| label.end())..];
    // Not a success, a call of a function, a setting, the name of a file, or a sentence about a method.
    let is_no_error = pattern!(
        r#"^(["{]|[123]\d\d\b|[\w.]+[(=]|errors\.|(?-i:[a-z]+(\.[a-zA-Z]+)+ [a-z]+ [a-z]+\b)|\S+\.(m?js|ts|json|py|html|css|md|ya?ml|txt)\b)"#
    );
    if is_code(line) && !is_no_error.is_match(line) {
        return Some(line.to_owned());
    }
    if let Some(found) = pattern!(r"^([a-z ]{4,30}) \(([45]\d\d)[a-z ]*\)$").captures(line) {
        return Some(format!("{} {}", &found[2], &found[1]));
    }
    // A code that is a plain word, such as `forbidden`, shows only by the status under it.
    let word = before.filter(|before| !is_code(before) && !is_row(before))?;
    let status = pattern!(r"^(?:http )?status( code)?:? ([45]\d\d\b.*)").captures(line)?;
    Some(if word_count(word) > 0 { format!("{word}. {line}") } else { status[2].to_owned() })
}

pub(crate) fn is_code(text: &str) -> bool {
    pattern!(
        r"^(HTTP |Error )?([45]\d\d\b|-?\d{3,6}\b|(?-i:[a-z]+([_.][a-z0-9]+)+|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[A-Z]{5,} [—–] \w+|[A-Z]{1,4}-?\d{2,5}|([A-Z][a-z]+)+(Error|Exception))\b)|^[\w.-]+ \| [45]\d\d\b"
    )
    .is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_from_rows_and_from_headings() {
        let table = entries("Code | Meaning | What to do\ntoo_big | Large | Split it\n404 | Gone");
        assert_eq!(
            table.iter().map(Entry::fix).collect::<Vec<_>>(),
            [Some("too_big … Split it".into()), None]
        );
        let headed = entries(
            "Errors\nRATE_LIMITED\nToo many calls\nWait a minute\nNoSuchKeyError\nThe key is unknown",
        );
        assert!(entries("shelf.open fails in one of two ways\nshelf.close never fails at all").is_empty());
        assert_eq!(headed.iter().map(|entry| entry.fix().is_some()).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn a_labelled_fix_is_found_below_samples_and_a_summing_up_counts_once() {
        let text = "Status | Meaning\n409 | It is lent\n409 Conflict\nSomebody has the book.\n{\n\"a\": 1\n}\nCauses:\n\
            One\nTwo\nThree\nFour\nHow to fix:\nReserve it.\nError key: no_shelf\nIt is gone.\nWhat you can do: Build one.";
        let read = entries(text);
        let fixes: Vec<_> = read.iter().filter_map(Entry::fix).collect();
        assert_eq!(fixes, ["409 … Reserve it.", "no_shelf … Build one."]);
        assert!(read.len() == 2 && !read[0].text.contains('{'));
    }

    #[test]
    fn the_members_of_an_error_are_no_codes() {
        let text =
            "Field | Meaning\nmessage | Text\ndoc_url | A link\nThe codes:\nCode | Meaning\ntoo_big | Large";
        assert_eq!(entries(text).iter().map(Entry::code).collect::<Vec<_>>(), ["too_big"]);
        let text = "{\"doc_url\": \"x\"}\ndoc_url\nA link\ntoo_big\nLarge";
        assert_eq!(entries(text).iter().map(Entry::code).collect::<Vec<_>>(), ["too_big"]);
    }

    #[test]
    fn a_column_of_fixes_holds_for_its_own_table_and_the_status_above_it() {
        let text = "400 Bad\nMessage | Fix\nno title | Name it\nThe rest:\nStatus | Kind\n404 | Gone";
        assert_eq!(
            entries(text).iter().map(Entry::fix).collect::<Vec<_>>(),
            [Some("400 … Name it".into()), None]
        );
    }

    #[test]
    fn a_code_of_any_form_is_known_by_its_column_and_a_status_may_follow_its_name() {
        let read =
            entries("Code | Message\nXY-AB1-7 | Too heavy\n200 | Fine\nAlso:\nForbidden (403)\nNot yours");
        assert_eq!(read.iter().map(Entry::code).collect::<Vec<_>>(), ["XY-AB1-7", "403"]);
        let read = entries("Case | HTTP code\nNo key sent | 401\nA stale key | 401\nNot there | 404");
        assert!(read.len() == 2 && read.iter().all(Entry::is_status));
    }

    #[test]
    fn the_last_of_a_bare_list_takes_no_meaning_from_what_follows() {
        let read = entries("400 Bad Request\n404 Not Found\n410 Gone\nEach answer has a body.");
        assert_eq!(read[2].meaning(), None);
    }

    #[test]
    fn statuses_may_stand_in_one_line() {
        let read = entries(
            "We use 401 for no key, 404 for no such book, and 429 (too fast).\nWe answer 500 at times.",
        );
        assert_eq!(read.iter().map(Entry::code).collect::<Vec<_>>(), ["401", "404", "429"]);
    }

    #[test]
    fn a_status_that_is_listed_again_with_its_fix_counts_once() {
        let read = entries(
            "404 Not Found\nThe book is unknown.\n409 Conflict\nIt is lent.\n404 errors: Confirm the title",
        );
        assert_eq!(
            read.iter().map(Entry::fix).collect::<Vec<_>>(),
            [Some("404 … Confirm the title".into()), None]
        );
        assert!(read[0].meaning().unwrap().contains("unknown"));
    }
}
