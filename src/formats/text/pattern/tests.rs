use std::fs;
use std::path::Path;

use super::*;

fn source_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

/// A pattern is compiled on first use, so a flaw in a rare one would otherwise wait for a product to find it.
#[test]
fn every_pattern_in_the_source_compiles_for_both_engines() {
    let source = source_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let call = Regex::new(r##"(?s)pattern!\(\s*(r#".*?"#|r"[^"]*"|"(?:[^"\\]|\\.)*")"##).unwrap();
    for found in call.captures_iter(&source) {
        let literal = litrs::StringLit::parse(&found[1]).unwrap();
        let pattern = Pattern::new(literal.value().to_owned().leak());
        assert_eq!(pattern.is_match(&found[1]), Regex::is_match(&pattern, &found[1]), "{}", &found[1]);
    }
    assert_eq!(call.find_iter(&source).count(), source.matches(concat!("pattern", "!(")).count());
}

#[test]
fn a_text_that_outgrows_the_cache_is_still_searched() {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..200_000).map(|_| if random.bool() { 'a' } else { 'é' }).collect();
    let needs_many_states = pattern!(r"a.{20}!");
    assert!(!needs_many_states.is_match(&text));
    assert!(needs_many_states.is_match(&format!("{text}a{}!", "é".repeat(20))));
}

#[test]
fn both_engines_read_a_pattern_alike() {
    let price = pattern!(r"\b([\w.-]+)\W+(\d+)\s€");
    assert_eq!(&price.captures("Größe – PRO: 12\u{a0}€").unwrap()[1], "PRO");
    assert_eq!(price.replace_all("pro 12 €, max 30 €", "$2"), "12, 30");
    assert_eq!(price.find_iter("pro 12 €, max 30 €").count(), 2);
    assert!(!price.is_match("pro ١٢ €") && price.find("free").is_none());
}
