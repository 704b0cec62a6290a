//! A section that is titled with a question answers it, whichever words its sentences use.

use super::owner::{for_reader, is_credentials_page, owner_in};
use super::subject::Owner;
use super::{Claim, Setting, Support, denies};
use crate::formats::page::Statement;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{sentences, word_count};

const FEWEST_WORDS: usize = 6;

/// The support of the section under `title` for a claim about the reader's credential.
pub(super) fn on_credential(claim: Claim, title: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let asks_it = match claim {
        Claim::CredentialScopes => {
            pattern!(r"^\W*((api )?(key|token)s? |available |api )?(scopes|permissions)\W*$")
        }
        Claim::CredentialLifetime => pattern!(r"^\W*((api )?(key|token)s? )?(expir(y|ation)|lifetime)\W*$"),
        _ => pattern!(
            r"^\W*(how to )?(revok|delet|deactivat|regenerat)(e|ing) ((an?|your|api|access) ){0,2}(key|token)s?\W*$"
        ),
    };
    if !asks_it.is_match(title.text) {
        return Support::Unrelated;
    }
    let is_in_place = is_credentials_page(setting) || owner_in(title.text, setting) == Some(Owner::Reader);
    if is_in_place && has_answer(title, setting) { for_reader(title, setting) } else { Support::Unrelated }
}

/// A whole page on a test mode. One that is called just "Sandbox" may be on machines that the product rents out.
pub(super) fn on_test_mode(title: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let names_it =
        pattern!(r"^(\w+ (and|&|vs\.?) )?(test mode|sandbox (mode|testing))( (and|&|vs\.?) \w+( mode)?)?$");
    let is_its_page = title.text == setting.page.heading() && names_it.is_match(title.text);
    Support::shown_if(is_its_page && has_answer(title, setting))
}

fn has_answer(title: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let under = setting.page.text_under(title);
    word_count(under) >= FEWEST_WORDS && !sentences(under).next().is_some_and(denies)
}
