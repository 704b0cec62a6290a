//! The one decoder: from a body's bytes to text, whatever its compression, charset and line ends.

use super::pattern::pattern;

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

/// The most that [`text`] unpacks from a gzip file.
const MOST_UNPACKED: usize = 64 << 20;
/// How far into a document a charset declaration may stand (the HTML standard's figure).
const DECLARATION_WINDOW: usize = 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum GzipError {
    #[error("it unpacks to more than {0} bytes")]
    TooLarge(usize),
    #[error("its gzip data is damaged")]
    Damaged,
}

/// Unpacks `bytes` if they start with gzip's magic number, whatever the headers said.
pub(crate) fn gunzip(bytes: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, GzipError> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(Cow::Borrowed(bytes));
    }
    let mut unpacked = Vec::new();
    let mut reader = MultiGzDecoder::new(bytes).take((limit as u64).saturating_add(1));
    reader.read_to_end(&mut unpacked).map_err(|_| GzipError::Damaged)?;
    if unpacked.len() > limit { Err(GzipError::TooLarge(limit)) } else { Ok(Cow::Owned(unpacked)) }
}

/// The body as text with `\n` line ends and no byte-order mark. Gzip that cannot be unpacked gives no text.
pub(crate) fn text(bytes: &[u8], content_type: Option<&str>) -> String {
    let bytes = gunzip(bytes, MOST_UNPACKED).unwrap_or_default();
    // `decode` lets a byte-order mark overrule the encoding, and strips it.
    let (text, ..) = encoding(&bytes, content_type).decode(&bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// The type and subtype of a `Content-Type` value, in lower case.
pub(crate) fn media_type(content_type: &str) -> String {
    content_type.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn encoding(bytes: &[u8], content_type: Option<&str>) -> &'static Encoding {
    let labelled = content_type.and_then(|value| named_encoding(value, "charset="));
    labelled.or_else(|| declared_encoding(bytes)).unwrap_or(UTF_8)
}

/// The encoding that an HTML `meta` element or an XML declaration names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(bytes.get(..DECLARATION_WINDOW).unwrap_or(bytes));
    let tag = pattern!(r"^<\?xml\s[^>]*encoding=[^>]*|<meta\s[^>]*charset=[^>]*").find(&head)?.as_str();
    let declared = named_encoding(tag, "charset=").or_else(|| named_encoding(tag, "encoding="))?;
    // A declaration that could be read as ASCII was not written in UTF-16.
    Some(declared.output_encoding())
}

fn named_encoding(text: &str, key: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let (_, rest) = text.split_once(key)?;
    let label = rest.trim_start_matches(['"', '\'', ' ']).split(['"', '\'', ';', ' ', '>', '/']).next()?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn strips_the_byte_order_mark_and_unifies_line_ends() {
        assert_eq!(text("\u{feff}# A\r\nb\rc\n".as_bytes(), Some("text/plain")), "# A\nb\nc\n");
    }

    #[test]
    fn a_mark_overrules_the_header() {
        let little: Vec<u8> = "\u{feff}# é".encode_utf16().flat_map(u16::to_le_bytes).collect();

        assert_eq!(text(&little, Some("text/plain; charset=utf-8")), "# é");
    }

    #[test]
    fn takes_the_charset_from_the_header_or_the_document() {
        assert_eq!(text(b"5 \xa4", Some("text/html; Charset=\"ISO-8859-15\"")), "5 €");
        assert!(text("Send `text/csv; charset=latin1`. 5 €".as_bytes(), None).ends_with("5 €"));
        assert!(text(b"<meta charset=windows-1252>5 \x80", Some("text/html")).ends_with("5 €"));
    }

    #[test]
    fn unpacks_gzip_within_a_bound() {
        let packed = gzip(&[b'a'; 100]);
        assert_eq!(text(&packed, Some("text/xml")).len(), 100);
        assert_eq!(gunzip(&packed, 99), Err(GzipError::TooLarge(99)));
        assert_eq!(gunzip(&packed[..12], 100), Err(GzipError::Damaged));
    }

    #[test]
    fn media_type_drops_parameters_and_case() {
        assert_eq!(media_type(" Application/JSON ; charset=utf-8"), "application/json");
    }
}
