//! The one classifier: what an answer says about the document that was sought.

use super::document::Content;
use crate::formats::answer::challenge;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::word_count;
use crate::lexicon::topic::page_key;
use crate::trace::{Cause, Exchange, Look, Sought, Stop};

/// A page that is longer than this and says "not found" is about the error, not an instance of it.
const LONGEST_NOT_FOUND: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Presence {
    Present,
    /// An honest error status.
    Absent,
    /// A success status over something else: the site's catch-all, an error page, or HTML for a file.
    Soft404,
    /// It wants a credential, where made-up addresses do not.
    Protected,
    /// Bot management answered in the site's place. Holds its name.
    Challenged(&'static str),
    /// robots.txt keeps the drive out.
    Disallowed(Stop),
    /// No answer that settles it: a 429, a 5xx, a broken connection, or an address out of scope.
    Unavailable(Stop),
}

pub(super) fn classify(
    look: &Look,
    content: Option<&Content>,
    control: Option<&Content>,
    front: Option<&Exchange>,
) -> Presence {
    let Some(content) = content else {
        return match look.withheld.clone().unwrap_or_else(|| Stop::internal("a look has no answer")) {
            stop if stop.cause == Cause::Blocked => Presence::Disallowed(stop),
            stop => Presence::Unavailable(stop),
        };
    };
    let exchange = &content.exchange;
    let response = exchange.response.as_ref();
    if let Some(challenge) = response.and_then(|r| challenge::detect(r.status, &r.headers, content.text())) {
        return Presence::Challenged(challenge.vendor);
    }
    if let Some(stop) = exchange.inconclusive() {
        return Presence::Unavailable(stop);
    }
    let is_locked_out = front.is_some_and(|front| {
        front.status() == Some(403)
            && front.json().is_none()
            && front.request.url.origin() == look.url.origin()
    });
    // Without the answer to a made-up address, a page at a guessed one may be the site's catch-all.
    let is_guessed_page = !look.is_named() && look.sought.is_page() && exchange.succeeded();
    if is_guessed_page && let Some(stop) = control.and_then(|control| control.exchange.outage()) {
        return Presence::Unavailable(stop);
    }
    match exchange.status() {
        Some(200..300) if is_stand_in(look, content, control) => Presence::Soft404,
        Some(200..300) if matches!(look.sought, Sought::Spec | Sought::SpecPart) => {
            content.over_limit().map_or(Presence::Present, Presence::Unavailable)
        }
        Some(200..300) => Presence::Present,
        Some(403) if is_locked_out => Presence::Challenged("the site's access rules"),
        // Object stores answer 403, and API gateways 401, for any file that is not there.
        status @ Some(401 | 403)
            if look.is_named() || control.is_none_or(|c| c.exchange.status() != status) =>
        {
            Presence::Protected
        }
        _ => Presence::Absent,
    }
}

fn is_stand_in(look: &Look, content: &Content, control: Option<&Content>) -> bool {
    use Sought::{Asked, Dns, Home, LlmsLink, Paywall, Registry, Spec, Start};
    if matches!(look.sought, Start | Home | Paywall | Registry | Dns) {
        return false;
    }
    let may_be_html = look.sought.is_page() || matches!(look.sought, Spec | LlmsLink | Asked);
    if content.text().trim().is_empty() {
        // An empty robots.txt is a real one.
        return look.sought != Sought::Robots;
    }
    let catch_all = control.filter(|control| control.exchange.succeeded());
    // Where missing pages answer 404, a linked page called "Not found" is one that explains that error.
    let may_be_a_notice = catch_all.is_some() || !look.is_named();
    (content.is_html() && !may_be_html)
        || (may_be_a_notice && says_not_found(content))
        || catch_all.is_some_and(|control| is_catch_all(look, content, control))
}

fn names_a_file(look: &Look) -> bool {
    pattern!(r"\.(mdx?|txt|json|ya?ml)$").is_match(look.url.path())
}

fn says_not_found(content: &Content) -> bool {
    const LONGEST_FILE: usize = 4096;
    let is_prose =
        content.is_html() || (content.text().len() < LONGEST_FILE && content.exchange.json().is_none());
    let notice =
        pattern!(r"^\W*(error\W*)?(404\b|((page|file) )?not found)|page (could not be|was not|not) found");
    is_prose && {
        let page = content.page();
        let opening = page.text.lines().next().unwrap_or_default();
        (notice.is_match(&page.title) || notice.is_match(opening))
            && word_count(&page.text) < LONGEST_NOT_FOUND
    }
}

/// Whether the answer is the one that any address gets.
fn is_catch_all(look: &Look, content: &Content, control: &Content) -> bool {
    let (answered, fallback) = (&content.exchange.request.url, &control.exchange.request.url);
    // The page that a site falls back on is itself real, and each route of a single-page app has the same shell.
    let is_fallback_itself = page_key(&look.url) == page_key(fallback) || page_key(&look.url).is_empty();
    let is_route =
        look.is_named() && !names_a_file(look) && content.is_shell() && control.exchange.asked.is_none();
    if is_fallback_itself || is_route {
        return false;
    }
    // A catch-all may repeat the path that it was asked for, and HTML may differ in a nonce.
    let essence = |content: &Content| {
        let asked = content.exchange.asked_url().path().trim_start_matches('/');
        if content.is_html() {
            format!("{}\n{}", content.page().title, content.page().full_text).replace(asked, "")
        } else {
            content.text().replace(asked, "")
        }
    };
    answered == fallback || content.text() == control.text() || essence(content) == essence(control)
}
