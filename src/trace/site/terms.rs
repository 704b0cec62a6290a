//! What the site's terms say about software, and whether they could be read at all.

use super::{Document, Presence, Site};
use crate::formats::page::Page;
use crate::formats::text::prose::{is_running_text, word_count};
use crate::lexicon::terms::{self, Ban, Reach};
use crate::trace::{Cause, Seq, Sought, Stop};

/// A page with fewer words only frames or links to the terms.
const FEWEST_WORDS: usize = 6;

impl Site {
    /// The terms and the policies that they take in, as far as they have any text.
    pub fn terms(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.documents(Sought::Terms).filter_map(|document| Some((document, self.text_of(document)?)))
    }

    /// The furthest-reaching ban on software in the terms, with the event that holds it.
    pub fn strictest_ban(&self) -> Option<(Seq, Ban)> {
        let bans =
            self.terms().filter_map(|(document, page)| Some((document.seq(), terms::strictest_ban(page)?)));
        bans.max_by_key(|(_, ban)| ban.reach)
    }

    /// Why a person must say whether the terms ban accounts that software makes.
    pub fn doubt_about_terms(&self) -> Option<Stop> {
        let doubtful =
            self.strictest_ban().filter(|(_, ban)| ban.reach == Reach::Doubtful).map(|(_, ban)| {
                Stop::stuck(format!("The terms may ban accounts that software makes: \"{}\"", ban.sentence))
                    .with_remedy("Read that passage of the terms, and judge it yourself.")
            });
        doubtful.or_else(|| self.documents(Sought::Terms).find_map(|document| self.why_unread(document)))
    }

    /// Why no account may be made unless the product's owner has agreed.
    pub fn bar_to_accounts(&self) -> Option<Stop> {
        let reason = if self.strictest_ban().is_some_and(|(_, ban)| ban.reach == Reach::Accounts) {
            "The terms ban accounts that software makes, so the drive made none.".to_owned()
        } else {
            format!("{} So the drive made no account.", self.doubt_about_terms()?.reason)
        };
        let remedy = "If the product's owner has agreed to the drive, pass --owner-agreed.";
        Some(Stop::new(Cause::NoConsent, reason).with_remedy(remedy))
    }

    /// A viewer links to the `termsOfService` of its spec, which generators fill with a placeholder.
    fn is_linked_by_viewer(&self, terms: &Document) -> bool {
        self.documents.iter().any(|page| Some(page.seq()) == terms.look.via && page.is_viewer())
    }

    fn why_unread(&self, document: &Document) -> Option<Stop> {
        let unread = |cause, why: &str| Stop::new(cause, format!("The terms at {} {why}.", document.path()));
        let for_a_person = |why: &str| Some(unread(Cause::Stuck, why).with_remedy("Read them yourself."));
        if !document.is_present() {
            // A guess that led nowhere shows no terms, and a dead link is harmless beside terms that were read.
            return match document.doubt() {
                _ if !document.look.is_named() => None,
                Some(stop) => Some(Stop {
                    reason: format!("The terms at {} were not read. {}", document.path(), stop.reason),
                    ..stop
                }),
                None if *document.presence() == Presence::Protected => for_a_person("want a credential"),
                None if self.terms().next().is_none() && !self.is_linked_by_viewer(document) => {
                    for_a_person("are linked, but are not there")
                }
                None => None,
            };
        }
        let leads_on = || self.terms().any(|(next, _)| next.look.via == Some(document.seq()));
        match self.text_of(document) {
            _ if self.is_unrendered_shell(document) && !leads_on() => {
                Some(unread(Cause::NoBrowser, "show their text only with scripts"))
            }
            Some(page) if !page.is_english() => {
                for_a_person("are not in English, and the rules read only English")
            }
            Some(page) if document.is_pdf() && !is_running_text(&page.text) => {
                for_a_person("are a PDF whose text could not be read")
            }
            Some(page) if word_count(&page.text) >= FEWEST_WORDS || leads_on() => None,
            _ => for_a_person("have no text that the rules can read"),
        }
    }
}
