//! The ways in which one secret can be written on the wire.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::SHORTEST_UNMISTAKABLE;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) fn of(secret: &str) -> BTreeSet<String> {
    let plain = percent_decode_str(secret).decode_utf8().map_or_else(|_| secret.to_owned(), String::from);
    let mut spellings = BTreeSet::new();
    for text in [secret, &plain] {
        let encoded = utf8_percent_encode(text, RESERVED).to_string();
        let quoted = serde_json::Value::from(text).to_string();
        let json = &quoted[1..quoted.len() - 1];
        spellings.extend([
            text.to_owned(),
            encoded.replace('%', "%25"),
            encoded,
            url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
            json.to_owned(),
            json.replace('/', r"\/"),
            json.replace('+', r"\u002B"),
            json.replace('=', r"\u003d").replace('&', r"\u0026"),
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
            text.replace('+', "&#43;"),
            STANDARD_NO_PAD.encode(text),
        ]);
        for part in base64_parts(text) {
            spellings.extend([part.replace('+', "-").replace('/', "_"), part]);
        }
    }
    spellings
}

/// Inside longer base64, as in Basic auth, a secret starts at one of three offsets.
/// These are the characters at each that depend on the secret alone.
fn base64_parts(secret: &str) -> impl Iterator<Item = String> {
    (0..3usize).filter_map(move |offset| {
        let encoded = STANDARD_NO_PAD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
        let part = encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6)?;
        (part.len() >= SHORTEST_UNMISTAKABLE).then(|| part.to_owned())
    })
}
