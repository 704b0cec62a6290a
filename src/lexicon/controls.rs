//! What the links, buttons and notices of a web app say. `forms` has the words of its forms.

use url::Url;

use super::effect::{self, Signs};
use super::forms::{ENDS, MAKES, NAMES_KEYS};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// Groups of words, the most direct first.
pub(crate) const LEADS_TO_KEYS: &[&[&str]] = &[
    NAMES_KEYS,
    &["api"],
    &["developer"],
    &["security"],
    &["application", "integration"],
    &["setting", "preference"],
    &["account", "profile"],
    &["dashboard"],
];
pub(crate) const LEADS_TO_ACCOUNT: &[&[&str]] =
    &[&["account"], &["setting", "preference"], &["profile"], &["security", "privacy"]];
/// What closes a banner or a dialog. Those that agree to the least come first.
const DISMISSES: &[&str] = &[
    "reject",
    "decline",
    "necessary",
    "essential",
    "dismiss",
    "skip",
    "close",
    "later",
    "got it",
    "ok",
    "accept",
];

/// How well a button of this label closes a banner or a dialog; the lower the better.
pub(crate) fn dismissal(label: &str) -> Option<usize> {
    let words = Words::of(label);
    DISMISSES.iter().position(|word| words.has(word) && !words.has("account"))
}

/// Whether an address names the ending of something, or the making of anything but a key.
pub(crate) fn acts_when_opened(url: &Url) -> bool {
    let words = Words::of(url.path());
    words.has_any(ENDS) || (words.has_any(MAKES) && !words.has_any(NAMES_KEYS))
}

/// A query may be an order in any language, as in `?renew=1`, unless it only names a part of the page.
pub(crate) fn may_give_orders(url: &Url) -> bool {
    !url.query_pairs().all(|(name, _)| Words::of(&name).is_any(&["tab", "section", "view", "page"]))
}

/// Whether a label says no more than "Settings" or "API keys".
pub(crate) fn only_names_a_place(label: &str) -> bool {
    let places = [&LEADS_TO_KEYS.concat()[..], &["my", "your", "access"]].concat();
    Words::of(label).as_slice().iter().all(|word| Words::of(word).is_any(&places))
}

pub(crate) fn leads_to_docs(words: &Words) -> bool {
    words.has_any(&["doc", "reference", "swagger"])
}

pub(crate) fn leads_into_app(label: &str) -> bool {
    Words::of(label).has_any(&["app", "dashboard", "console", "workspace"])
        && effect::of_name(label) != Signs::Acting
}

pub(crate) fn names_api_keys(text: &str) -> bool {
    Words::of(text).has_any(&["api key", "api token", "access token"])
}

pub(crate) fn names_email(label: &str) -> bool {
    Words::of(label).has("email")
}

pub(crate) fn reveals(label: &str) -> bool {
    Words::of(label).has_any(&["reveal", "show"])
}

pub(crate) fn offers_sign_out(text: &str) -> bool {
    pattern!(r"\b(log|sign) ?out\b").is_match(text)
}

/// Whether this is all that a page shows until its scripts have run.
pub(crate) fn waits_for_script(text: &str) -> bool {
    pattern!(r"^\W*$|^\W*loading|(enable|requires?) javascript").is_match(text)
}

/// A link within the page counts as a button.
pub(crate) fn has_sign_up_button(html: &str) -> bool {
    pattern!(r#"<(button\b|a\s[^>]*href=["']?#)[^>]*>\s*(<[^/][^>]*>\s*)*(sign ?up|register|create (an |your )?account)"#)
        .is_match(html)
}

/// Whether a button says that it deletes the caller's account, by its label or by where its form goes.
pub(crate) fn deletes_account(label: &str, action: &str) -> bool {
    let address = pattern!(r"^(/(users?|settings|my|me|profile))*/account/(delete|close|remove)/?$");
    ends_own_account(label) || (address.is_match(action) && pattern!(r"\b(delet|clos|remov)").is_match(label))
}

/// Whether a label says no more than "Delete my account".
fn ends_own_account(label: &str) -> bool {
    pattern!(r"^\W*(permanently )?(delete|close|remove) (my |your )?(user )?account( permanently)?\W*$")
        .is_match(label)
}

pub(crate) fn removes_one(label: &str) -> bool {
    let words = Words::of(label);
    words.has_any(&["delete", "remove", "revoke"]) && !words.has("all")
}

/// Whether a button of a dialog says yes to a removal, and to nothing more.
pub(crate) fn agrees_to_remove(label: &str) -> bool {
    let plain_yes = pattern!(
        r"^\W*(yes\W*)?(permanently )?(delete|remove|revoke|confirm|yes|ok)( it| key| token| permanently)?\W*$"
    );
    plain_yes.is_match(label) || ends_own_account(label.trim_start_matches("Yes, "))
}

pub(crate) fn asks_if_sure(label: &str) -> bool {
    Words::of(label).has_any(&["understand", "confirm", "sure"])
}

/// What a page wants typed before a removal: a word of consent, or one of the account's own names.
pub(crate) fn word_to_type(text: &str, is_own_name: impl Fn(&str) -> bool) -> Option<&str> {
    let asked = pattern!(r#"\b(?:type|enter) (?:in |the word )?["“'`]?([\w@.+-]+[\w])"#).captures_iter(text);
    let mut words = asked.filter_map(|found| Some(found.get(1)?.as_str()));
    words.find(|word| is_own_name(word) || Words::of(word).is_any(&["delete", "confirm", "yes"]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    fn url(path: &str) -> Url {
        format!("https://app.example{path}").parse().unwrap()
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "dismissal",
            |it| dismissal(it).is_some(),
            &["Only necessary", "Maybe later", "Got it"],
            &["Close account", "Upgrade"],
        );
        sort(
            "acts_when_opened",
            |it| acts_when_opened(&url(it)),
            &["/boards/new", "/session/logout"],
            &["/tokens/new", "/boards"],
        );
        sort(
            "may_give_orders",
            |it| may_give_orders(&url(it)),
            &["/keys?renew=1"],
            &["/settings?tab=keys", "/keys"],
        );
        sort(
            "only_names_a_place",
            only_names_a_place,
            &["Settings", "Your API keys"],
            &["Reset API key", "Impersonate"],
        );
        sort(
            "leads_to_docs",
            |it| leads_to_docs(&Words::of(it)),
            &["API docs", "API reference"],
            &["API keys"],
        );
        sort(
            "leads_into_app",
            leads_into_app,
            &["Dashboard", "Open the app"],
            &["Delete workspace", "Pricing"],
        );
        sort("names_api_keys", names_api_keys, &["Personal access tokens"], &["SSH keys"]);
        sort("names_email", names_email, &["Work e-mail"], &["User name"]);
        sort("reveals", reveals, &["Show key"], &["Copy"]);
        sort("offers_sign_out", offers_sign_out, &["Sign out", "Logout"], &["Sign in to check out"]);
        sort(
            "waits_for_script",
            waits_for_script,
            &["Loading…", "Please enable JavaScript"],
            &["Uploading is free"],
        );
        sort(
            "has_sign_up_button",
            has_sign_up_button,
            &["<button><b>Sign up</b></button>"],
            &["<p>Sign up</p>"],
        );
        sort(
            "deletes_account",
            |it| deletes_account(it, ""),
            &["Delete my account"],
            &["Delete this account's data", "Delete user"],
        );
        sort(
            "deletes_account, by its form",
            |it| deletes_account("Confirm removal", it),
            &["/me/account/delete"],
            &["/teams/4/account/delete", "/account/keys/delete"],
        );
        sort(
            "deletes_account, in that form",
            |it| deletes_account(it, "/me/account/delete"),
            &["Confirm removal"],
            &["Download my data"],
        );
        sort("removes_one", removes_one, &["Revoke"], &["Revoke all", "Rename"]);
        sort(
            "agrees_to_remove",
            agrees_to_remove,
            &["Yes, delete it", "OK"],
            &["Delete everything", "Cancel"],
        );
        sort("asks_if_sure", asks_if_sure, &["I understand"], &["Keep my posts"]);
        sort(
            "word_to_type",
            |it| word_to_type(it, |word| word == "ann").is_some(),
            &[r#"Type "DELETE" below"#, "Enter ann to go on"],
            &["Enter your password"],
        );
    }
}
