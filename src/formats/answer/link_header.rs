//! `Link` response headers (RFC 8288).

use http::HeaderMap;
use url::Url;

use crate::formats::page::{Link, resolve};

/// Every link of every `Link` header, resolved against `base`.
pub(crate) fn links(headers: &HeaderMap, base: &Url) -> Vec<Link> {
    let values = headers.get_all(http::header::LINK).into_iter();
    values.flat_map(|value| parse(&String::from_utf8_lossy(value.as_bytes()), base)).collect()
}

/// The links of one header value.
pub(crate) fn parse(value: &str, base: &Url) -> Vec<Link> {
    split_outside_quotes(value, ',').into_iter().filter_map(|item| parse_item(item, base)).collect()
}

fn parse_item(item: &str, base: &Url) -> Option<Link> {
    let (target, parameters) = item.trim().strip_prefix('<')?.split_once('>')?;
    let parameters = split_outside_quotes(parameters, ';');
    let parameter = |wanted: &str| {
        let mut pairs = parameters.iter().filter_map(|parameter| parameter.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches('"'))
    };
    Some(Link::described(resolve(base, target)?, parameter("title"), parameter("rel"), parameter("type")))
}

/// Splits at each `separator` that is neither inside `"…"` nor inside `<…>`.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut closer, mut escaped) = (None, false);
    let splits_here = |c: char| {
        match (closer, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(awaited), _) if awaited == c => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            (None, _) => return c == separator,
            _ => {}
        }
        false
    };
    text.split(splits_here).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_inside_addresses_and_quotes_do_not_split() {
        let value =
            r#"</a,b;c>; title="x, \"y\"; rel=no"; REL="Service-Desc next", </api-catalog.js>;rel=preload"#;
        let links = parse(value, &"https://example.com/".parse().unwrap());
        assert_eq!(links.len(), 2);
        assert_eq!(links[0].url.path(), "/a,b;c");
        assert!(links[0].has_rel("service-desc") && links[0].has_rel("next") && !links[0].has_rel("no"));
        assert!(!links[1].has_rel("api-catalog"));
    }
}
