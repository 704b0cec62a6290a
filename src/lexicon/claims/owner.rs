//! Whose key or token a passage speaks of, and whether its page is about the reader's.

use super::subject::{Owner, is_grammar, speaks_of_customers};
use super::{Setting, Support};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::word_count;
use crate::lexicon::framing::announces;
use crate::lexicon::topic::Topic;

/// A sentence on the subject and on the reader's credential may make the claim in words that no rule knows.
/// It keeps the claim from being called absent. One that tells of a failure does not.
pub(super) fn in_other_words(subject: &Pattern, statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let is_on_failure = pattern!(
        r"^\W*(if|[45]\d\d|expired)\b|\b(invalid|insufficient|errors?|unauthori[sz]ed|forbidden|rejected)\b"
    );
    let is_on_theirs = || {
        let is_listed_under_one =
            !statement.is_whole() && owner_in(statement.heading, setting) == Some(Owner::Reader);
        if is_listed_under_one {
            return true;
        }
        if is_credentials_page(setting) {
            // The rows of a table of credentials need not say again what they are.
            let around = [Some(setting.page.line_of(statement)), setting.page.table_head(statement)];
            return around.into_iter().flatten().any(|text| owner_in(text, setting).is_some());
        }
        owner_in(text, setting).is_some()
            && usual_owner(setting) == Owner::Reader
            && !setting.is_guide()
            && !text.contains(" | ")
    };
    let may_tell = statement.form == Form::Prose
        && subject.is_match(text)
        && is_on_theirs()
        && !is_on_a_connection(setting)
        && !is_on_failure.is_match(text)
        && !announces(text);
    if may_tell { for_reader(statement, setting).min(Support::Doubtful) } else { Support::Unrelated }
}

/// Below a folder of integrations, a page on authentication is about the product's login to something else.
pub(super) fn is_on_a_connection(setting: &Setting<'_>) -> bool {
    pattern!(r"/(integrations?|connectors?|providers?)/[^/]+/.").is_match(setting.page.url.path())
}

/// The support of a statement that has a claim's words, by whose credential it speaks of.
pub(super) fn for_reader(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let is_in_place = is_on_credentials(statement, setting);
    let account = pattern!(r"\baccess to your ((?-i:[A-Z][a-z])\w+) account").captures(statement.text);
    // A sentence without a subject goes on about what its paragraph named.
    let goes_on = pattern!(r"^(expir\w+|valid|lasts)\b").is_match(statement.text);
    let around =
        [statement.text, if goes_on { setting.page.line_of(statement) } else { "" }, statement.heading];
    let owner = match around.into_iter().find_map(|text| owner_in(text, setting)) {
        _ if account.is_some_and(|found| setting.is_another_vendor(&found[1])) => Owner::Other,
        _ if speaks_of_customers(statement.text) || speaks_of_customers(statement.heading) => Owner::Other,
        _ if pattern!(r"\b(webhook|idempoten)").is_match(statement.heading) => Owner::Other,
        None if !is_in_place => Owner::Other,
        None | Some(Owner::Unclear) if last_owner(statement, setting) == Some(Owner::Other) => Owner::Other,
        None | Some(Owner::Unclear) => usual_owner(setting),
        Some(owner) => owner,
    };
    // Off the page on credentials, a token is as often that of a service that the product connects to.
    let is_plain =
        pattern!(r"\bapi[ _-](keys?|tokens?)\b|^(\w+ ){0,2}(keys?|tokens?)\b").is_match(statement.text);
    let is_introduction =
        pattern!(r"\b(api|quick.?start|start(ed)?|overview|introduction|docs|documentation)\b");
    let is_in_introduction = is_in_place && is_introduction.is_match(setting.page.heading());
    let is_vendors_by_name = pattern!(r"(\w+) (api|access) (keys?|tokens?)\b")
        .captures(statement.text)
        .is_some_and(|found| setting.is_named_in(&found[1]));
    // Any store has keys. Far from all talk of credentials, a bare one is not worth a person's time.
    let may_be_one =
        is_in_place || owner == Owner::Reader || pattern!(r"token|credential").is_match(statement.text);
    // Elsewhere, a table's row is mostly a field in which the reader enters another vendor's key.
    let is_row = statement.text.contains(" | ");
    if is_row && !is_in_place && owners_in(statement.text, setting).contains(&Owner::Other) {
        return Support::Unrelated;
    }
    // "Server authentication" may be how the product logs in to the reader's server.
    let (title, url) = (setting.page.heading(), &setting.page.url);
    let is_of_one_kind = Topic::Auth.certainty(title, url) < 3 && owner_in(title, setting).is_none();
    let is_bare_credential = owner_in(statement.text, setting) == Some(Owner::Unclear)
        && pattern!(r"\bcredential").is_match(statement.text);
    let is_sure = (is_credentials_page(setting) && !(is_of_one_kind && is_bare_credential))
        || is_vendors_by_name
        || is_in_introduction
        || (is_plain && owner == Owner::Reader && !setting.is_guide() && !is_row);
    let may_be_a_users = setting.signs_users_in() && !pattern!(r"\bapi.(key|token)").is_match(statement.text);
    match owner {
        Owner::Other => Support::Unrelated,
        _ if !is_vendors_by_name
            && owner_in(title, setting).is_none()
            && !is_credentials_page(setting)
            && setting.is_on_anothers_keys() =>
        {
            Support::Unrelated
        }
        _ if is_sure && !may_be_a_users && !may_be_the_products(statement, setting) => Support::Shown,
        _ if may_be_one => Support::Doubtful,
        _ => Support::Unrelated,
    }
}

/// Whether the key may be one that the product issues to the reader's customers.
pub(super) fn may_be_the_products(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let own_kind = pattern!(r"\b(root|admin|management|master|personal) (\w+ )?(keys?|tokens?)\b");
    if setting.sells_keys {
        let title = setting.page.heading();
        let is_on_vendors = setting.is_named_in(title) && owner_in(title, setting) == Some(Owner::Reader);
        return !is_on_vendors && (statement.form != Form::Prose || !own_kind.is_match(statement.text));
    }
    setting.is_about_customers()
}

/// A guide with a long title, such as "Add authentication to your shop", is about what the reader builds.
pub(super) fn is_credentials_page(setting: &Setting<'_>) -> bool {
    const LONGEST_NAME: usize = 5;
    let (title, url) = (setting.page.heading(), &setting.page.url);
    let owner = owner_in(title, setting);
    let is_named = owner != Some(Owner::Other) && (owner.is_some() || Topic::Auth.fits(title, url));
    let is_only_that = owner == Some(Owner::Reader) && word_count(title) <= LONGEST_NAME;
    is_named && (!setting.is_guide() || Topic::Auth.certainty(title, url) >= 2 || is_only_that)
}

pub(super) fn is_on_credentials(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let page = setting.page;
    let titles = [page.heading(), statement.heading];
    let names_one = |title: &&str| Topic::Auth.is_named_by(title) || owner_in(title, setting).is_some();
    let names_anothers = |title: &&str| owner_in(title, setting) == Some(Owner::Other);
    (Topic::Auth.is_at(&page.url) || titles.iter().any(names_one)) && !titles.iter().any(names_anothers)
}

/// Whose key was last spoken of under the same heading.
fn last_owner(statement: &Statement<'_>, setting: &Setting<'_>) -> Option<Owner> {
    const LINES_BACK: usize = 4;
    // On the page about the reader's own, another kind is only named in passing.
    if is_credentials_page(setting) {
        return None;
    }
    let page = setting.page;
    let start =
        page.headings.iter().map(|it| it.offset).take_while(|offset| *offset <= statement.offset).last();
    let lines = page.text.get(start.unwrap_or(0)..statement.offset)?.lines().rev().take(LINES_BACK);
    let mut owners = lines.flat_map(|line| owners_in(line, setting).into_iter().rev());
    owners.find(|owner| *owner != Owner::Unclear)
}

/// A bare "key" means what most of the page's other mentions mean.
fn usual_owner(setting: &Setting<'_>) -> Owner {
    *setting.usual_owner.get_or_init(|| {
        let prose = setting.page.prose();
        let owners: Vec<Owner> = prose.lines().flat_map(|line| owners_in(line, setting)).collect();
        let count = |owner| owners.iter().filter(|it| **it == owner).count();
        match count(Owner::Reader).cmp(&count(Owner::Other)) {
            std::cmp::Ordering::Greater => Owner::Reader,
            std::cmp::Ordering::Equal => Owner::Unclear,
            std::cmp::Ordering::Less if Topic::Auth.fits(setting.page.heading(), &setting.page.url) => {
                Owner::Unclear
            }
            std::cmp::Ordering::Less => Owner::Other,
        }
    })
}

/// Whose the first credential is that the text says anything about. `None` if it names none.
pub(super) fn owner_in(text: &str, setting: &Setting<'_>) -> Option<Owner> {
    let owners = owners_in(text, setting);
    owners.iter().find(|owner| **owner != Owner::Unclear).or(owners.first()).copied()
}

/// Each key or token of the text, judged by the words before it: "your API key", "a locker key", "a GitHub token".
fn owners_in(text: &str, setting: &Setting<'_>) -> Vec<Owner> {
    let noun = pattern!(r"^\W*(keys?|tokens?|credentials?)\W*$");
    let for_calling = pattern!(r"^\W*(api|access|personal|bearer|refresh|auth|authentication|oauth|secret)$");
    let of_no_kind = pattern!(
        r"(?x) ^\W*(service|admin|management|root|master|account|project|workspace|organi[sz]ation|org|team|client|user|agent|app|application|platform
          |live|test|sandbox|production|new|old|default|same|own|single|valid|active|current|temporary|standard|full|(\w+-)+(scoped|lived|only|grained|level|access))$"
    );
    let never_for_calling = pattern!(r"^(signing|embed|routing|caching|sorting|tracking|billed|cached)$");
    let words: Vec<&str> = text.split([' ', '_']).collect();
    let owner_at = |at: usize| {
        let kinds = words[..at]
            .iter()
            .rev()
            .take_while(|word| for_calling.is_match(word) || of_no_kind.is_match(word));
        let start = at - kinds.count();
        let is_for_calling = words[start..at].iter().any(|word| for_calling.is_match(word));
        let before = start
            .checked_sub(1)
            .map(|before| words[before])
            .filter(|word| word.ends_with(char::is_alphanumeric));
        let in_context = words[start.saturating_sub(2)..start].join(" ");
        match before {
            Some(word) if setting.is_named_in(word) => Owner::Reader,
            Some(word) if never_for_calling.is_match(word) || (!is_for_calling && !is_grammar(word)) => {
                Owner::Other
            }
            Some(_) if setting.ends_with_another_vendor(&in_context) => Owner::Other,
            _ if is_for_calling => Owner::Reader,
            _ => Owner::Unclear,
        }
    };
    // A secret is a credential only by its kind.
    let is_secret =
        |at: usize| at > 0 && pattern!(r"^(api|client) secret\W*$").is_match(&words[at - 1..=at].join(" "));
    (0..words.len()).filter(|at| noun.is_match(words[*at]) || is_secret(*at)).map(owner_at).collect()
}
