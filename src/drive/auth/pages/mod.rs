//! The pages that a way in leads through: sign-up, login and consent forms, and the settings that show a key.

mod app;
mod filling;
mod leads;
mod plain;
mod removal;
mod settings;
mod tour;
mod visitor;
mod walk;

use url::Url;

pub(crate) use self::app::{SignedInApp, csrf_token_on};
pub(crate) use self::visitor::{View, Visitor};
pub(crate) use self::walk::{Goal, Walk};
use crate::drive::Session;
use crate::formats::form;
use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::lexicon::controls::has_sign_up_button;
use crate::lexicon::forms;
use crate::lexicon::signs::offers_third_party;
use crate::trace::{Document, Found, Halt, Seq, Sought, Way};

pub(crate) fn has_sign_up_form(html: &str) -> bool {
    form::read(html).iter().any(|form| forms::signs_up(form, true))
}

/// A page that may hold the sign-up form, and the event that shows it.
pub(crate) fn sign_up_page(session: &Session) -> Option<(Seq, Url)> {
    let site = session.site();
    if let Some(given) = site.documents(Sought::SignUp).find(|page| page.look.found == Found::Hint) {
        return Some((given.seq(), given.look.url.clone()));
    }
    let has_form = |page: &&Document| has_sign_up_form(page.text());
    let may_build_one = |document: &&Document| {
        let is_built = |page: &Page| page.is_scripted || has_frame(document.text());
        document.page().is_some_and(|page| is_built(page) && page.code.is_empty())
    };
    let linked = || site.documents(Sought::SignUp);
    let is_walled = |page: &&Document| page.exchange().is_some_and(|answer| answer.bot_challenge().is_some());
    let direct = linked().find(has_form).or_else(|| linked().find(is_walled));
    // A page with no form yet is worth a browser only where no sign-up by API has led in or to a wall.
    let by_script = || {
        let elsewhere = [Sought::LogIn, Sought::Start].into_iter().filter_map(|sought| site.first(sought));
        let app = elsewhere.into_iter().find(|page| {
            page.is_shell() || page.sought() == Sought::LogIn || has_sign_up_button(page.text())
        });
        let has_api = session.accounts().iter().any(|account| {
            let is_walled = matches!(account.record.halt, Some(Halt::Person { .. } | Halt::Challenge { .. }));
            matches!(account.record.way, Way::ApiSignUp | Way::MagicLink) && (account.is_in() || is_walled)
        });
        if has_api { None } else { linked().find(may_build_one).or(app) }
    };
    direct.or_else(by_script).map(|page| (page.seq(), page.url().clone()))
}

/// The sign-up or login page that offers an account with a third party.
pub(crate) fn single_sign_on(session: &Session) -> Option<Seq> {
    let site = session.site();
    let mut pages = [Sought::SignUp, Sought::LogIn].into_iter().flat_map(|sought| site.documents(sought));
    pages
        .find(|page| {
            site.text_of(page).is_some_and(|page| page.code.is_empty() && offers_third_party(&page.full_text))
        })
        .map(Document::seq)
}

fn has_frame(html: &str) -> bool {
    pattern!(r"<iframe\b").is_match(html)
}
