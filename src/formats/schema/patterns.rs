//! Text that matches a `pattern`.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::scalars::MAX_LENGTH;
use crate::formats::text::pattern::pattern;

/// Texts that may match, of several lengths and with `length` among them. The caller checks each.
pub(super) fn candidates(source: &str, length: u32, rng: &mut Rng) -> Vec<String> {
    // The parser knows no look-around. What a look-ahead asks for, as in rules for passwords, is put in afterwards.
    let look_around = pattern!(r"\(\?(<?[=!])((?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\\\[]|\([^()]*\))*)\)");
    let Ok(body) = regex_syntax::parse(&look_around.replace_all(source, "")) else { return Vec::new() };
    let mut asked = String::new();
    for found in look_around.captures_iter(source).filter(|found| &found[1] == "=") {
        // One that only bounds the length, such as `.{8,}`, asks for no character.
        if let (Ok(ahead), false) = (regex_syntax::parse(&found[2]), found[2].starts_with(".{")) {
            write_match(&ahead, 0, rng, &mut asked);
        }
    }
    let candidate = |repeats| {
        let mut text = String::new();
        write_match(&body, repeats, rng, &mut text);
        let kept = text.chars().count().saturating_sub(asked.chars().count());
        text.chars().take(kept).chain(asked.chars()).collect()
    };
    [8, length, 1, 3, 16, 32, 64, 5, 2, 0].into_iter().map(candidate).collect()
}

/// Appends text that matches `hir`, going round each loop `repeats` times where its bounds allow.
fn write_match(hir: &Hir, repeats: u32, rng: &mut Rng, out: &mut String) {
    if out.len() > MAX_LENGTH {
        return;
    }
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds =
                |c: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c));
            let plain: Vec<char> = ('a'..='z').chain('0'..='9').chain('A'..='Z').filter(holds).collect();
            let other = || (' '..='~').find(holds).or(class.ranges().first().map(|range| range.start()));
            out.extend(rng.choice(plain).or_else(other));
        }
        HirKind::Repetition(repetition) => {
            // What is optional, such as a minus sign, is left out at first.
            let wanted = if repetition.max == Some(1) { repeats % 2 } else { repeats };
            for _ in 0..wanted.min(repetition.max.unwrap_or(u32::MAX)).max(repetition.min) {
                let before = out.len();
                write_match(&repetition.sub, repeats, rng, out);
                if out.len() == before {
                    break;
                }
            }
        }
        HirKind::Capture(capture) => write_match(&capture.sub, repeats, rng, out),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write_match(part, repeats, rng, out)),
        HirKind::Alternation(branches) => {
            if let Some(branch) = rng.choice(branches) {
                write_match(branch, repeats, rng, out);
            }
        }
    }
}
