//! The text of a PDF.

use lopdf::{Document, LoadOptions};

use crate::formats::text::prose::one_line;

const MOST_PAGES: usize = 200;
/// The most that one compressed part of the file may unpack to.
const MOST_UNPACKED: usize = 2 << 20;

pub(crate) fn is_pdf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-")
}

/// All of its text on one line, since a PDF marks no paragraphs. `None` unless every page could be read.
pub(crate) fn text(bytes: &[u8]) -> Option<String> {
    let read = || {
        let options = LoadOptions::with_max_decompressed_size(MOST_UNPACKED);
        let document = Document::load_mem_with_options(bytes, options).ok()?;
        let pages: Vec<u32> = document.get_pages().into_keys().collect();
        if pages.len() > MOST_PAGES {
            return None;
        }
        document.extract_text_with_limit(&pages, MOST_UNPACKED).ok()
    };
    // The file is the product's, and must not be able to end the drive.
    std::panic::catch_unwind(read).ok().flatten().map(|text| one_line(&text))
}
