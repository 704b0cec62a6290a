//! The `docs` checkpoint: the drive read docs, a spec or a tool list.

use super::{Checkpoint, Mark, MarkState};
use crate::grade::{Views, counted, listed};
use crate::trace::{Document, Sought};

pub(super) fn mark(views: &Views<'_>) -> Mark {
    let site = views.site();
    let pages: Vec<_> = site.docs_text().map(|(document, _)| document.seq()).collect();
    let read = [
        pages.first().map(|first| (format!("{} of the docs", counted(pages.len(), "page")), *first)),
        site.spec().map(|found| ("the OpenAPI document".to_owned(), found.seq)),
    ];
    let (names, evidence): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();
    if !names.is_empty() {
        return Checkpoint::Docs.mark(MarkState::Yes, format!("Read {}.", listed(&names)), evidence);
    }
    let named_doubt = || site.documents(Sought::DocPage).find_map(Document::doubt);
    match views.site_doubt().or_else(named_doubt) {
        Some(stop) => Checkpoint::Docs.not_reached(stop),
        None => {
            let evidence = site.documents(Sought::Start).map(Document::seq);
            Checkpoint::Docs.mark(MarkState::No, "Found no docs, spec or tool list.", evidence)
        }
    }
}
