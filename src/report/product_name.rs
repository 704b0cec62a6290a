//! A product's name, from the title of its start page.

use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// The part of the title that the host spells too, or else its shortest part that is no name of a page.
pub(crate) fn in_title<'t>(title: &'t str, host: &str) -> Option<&'t str> {
    let is_page = pattern!(
        r"^(home( ?page)?|welcome|index|overview|introduction|dashboard|docs|documentation|api( reference)?|(log|sign) ?(in|up)|loading\W*|swagger ui|redoc)$"
    );
    let parts = pattern!(r" [-–—·•] |: | ?\| ?").split(title).map(str::trim);
    let names =
        parts.filter(|part| (1..=4).contains(&part.split_whitespace().count()) && !is_page.is_match(part));
    names.min_by_key(|name| (!host.contains(&Words::of(name).as_slice().concat()), name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_told_from_slogans_and_pages() {
        assert_eq!(in_title("Home | Paper Kite", "127.0.0.1:80"), Some("Paper Kite"));
        assert_eq!(in_title("Fly - Paper Kite", "paperkite.example"), Some("Paper Kite"));
        assert_eq!(in_title("Kite: the best way to fly your notes", "a.example"), Some("Kite"));
        assert_eq!(in_title("Sign in", "a.example"), None);
    }
}
