//! Whose thing a passage speaks of: the reader's with this vendor, or another vendor's, or the reader's customers'.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::formats::page::{Form, Link, Page, Statement};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{runs, tokens, word_count};
use crate::formats::text::public_suffix::site_of;
use crate::lexicon::effect::verb;
use crate::lexicon::framing::is_check;
use crate::lexicon::topic::{Topic, is_changelog, is_reference, names_error_list};

const LONGEST_SENTENCE: usize = 80;
const MOST_LINKS: usize = 500;

/// The page that a statement stands on, and the product that it documents.
pub(crate) struct Setting<'p> {
    pub(super) page: &'p Page,
    /// The product's names, in lower case.
    names: &'p [String],
    /// Whether the product's own work is to issue keys.
    pub(super) sells_keys: bool,
    is_about_another_product: OnceCell<bool>,
    is_about_customers: OnceCell<bool>,
    is_history_or_contract: OnceCell<bool>,
    is_on_anothers_keys: OnceCell<bool>,
    signs_users_in: OnceCell<bool>,
    /// What a bare "key" or "token" means on this page.
    pub(super) usual_owner: OnceCell<Owner>,
    /// Whether the page's code has a credential in it.
    pub(super) sends_credential: OnceCell<bool>,
    /// Whether the page tells the reader to ask staff for something.
    pub(super) asks_staff: OnceCell<bool>,
    /// Whether the page has calls that take the session of a browser.
    pub(super) needs_session: OnceCell<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Reader,
    Unclear,
    Other,
}

impl<'p> Setting<'p> {
    pub fn new(page: &'p Page, names: &'p [String]) -> Self {
        Self {
            page,
            names,
            sells_keys: false,
            is_about_another_product: OnceCell::new(),
            is_about_customers: OnceCell::new(),
            is_history_or_contract: OnceCell::new(),
            is_on_anothers_keys: OnceCell::new(),
            signs_users_in: OnceCell::new(),
            usual_owner: OnceCell::new(),
            sends_credential: OnceCell::new(),
            asks_staff: OnceCell::new(),
            needs_session: OnceCell::new(),
        }
    }

    /// For a product of which [`sells_keys`] holds.
    pub fn selling_keys(self, sells_keys: bool) -> Self {
        Self { sells_keys, ..self }
    }

    /// Whether the page's title, its address or its folder names `topic`.
    pub fn is_on(&self, topic: Topic) -> bool {
        topic.fits(self.page.heading(), &self.page.url) || self.is_in_folder_on(topic)
    }

    fn is_in_folder_on(&self, topic: Topic) -> bool {
        topic.is_named_by(self.page.url.path().trim_end_matches('/').rsplit('/').nth(1).unwrap_or_default())
    }

    pub(super) fn is_among_errors(&self) -> bool {
        pattern!(r"/errors/.").is_match(self.page.url.path()) || names_error_list(self.page.heading())
    }

    /// Whether the page is a guide to something that is built with the product, which ranks below its manual.
    pub fn is_guide(&self) -> bool {
        pattern!(r"/(guides?|frameworks?|best-practices|integrations?|(\w+-)?(connector|provider)s?)/.")
            .is_match(self.page.url.path())
            && !self.is_on(Topic::Pricing)
    }

    pub(super) fn is_integration(&self) -> bool {
        pattern!(r"/(integrations?|connectors?)/.").is_match(self.page.url.path())
    }

    /// Whether the page joins the product to something else, by its folder or by its title.
    pub(super) fn is_on_connecting(&self) -> bool {
        self.is_integration() || pattern!(r"\w integration$").is_match(self.page.heading())
    }

    /// Whether the statement is no word of the vendor's on its own product: a question, a prompt, or on a rival.
    pub(super) fn is_aside(&self, statement: &Statement<'_>) -> bool {
        let is_quoted = pattern!(r#"^["“].*["”]\W?$|\?$"#).is_match(statement.text);
        let is_prompt = pattern!(r"\bprompts?\b|\b(example|sample) (output|response|conversation)")
            .is_match(statement.heading);
        // A list that has lost its line breaks puts unrelated words side by side.
        let is_run_on = statement.form == Form::Prose && word_count(statement.text) > LONGEST_SENTENCE;
        let is_supposed = pattern!(r"^(let.s say|suppose|imagine)\b").is_match(statement.text);
        is_quoted
            || is_supposed
            || is_run_on
            || is_check(statement.text)
            || is_prompt
            || speaks_of_third_parties(statement.text)
            || (self.is_about_another_product() && !self.is_named_in(statement.text))
    }

    /// A changelog tells of one change, and a contract covers what may not exist. Neither says how things are.
    pub(super) fn is_history_or_contract(&self) -> bool {
        let (title, url) = (self.page.heading(), &self.page.url);
        *self.is_history_or_contract.get_or_init(|| {
            is_changelog(title, url)
                || pattern!(r"^terms of (use|service)|\b(addendum|agreement|privacy policy)$").is_match(title)
                || pattern!(r"/(terms|tos|privacy)/?$").is_match(url.path())
        })
    }

    fn is_about_another_product(&self) -> bool {
        let by_title = pattern!(
            r"\b(migrat\w+|import\w*|mov(e|ing)|switch\w*) (\w+ ){0,3}from\b|\b(vs|versus)\b|\balternative"
        );
        let by_place = pattern!(
            r"/(recipes?|cookbook|blog|learn|compare|comparisons?|templates?|examples?|tutorials?)/."
        );
        *self.is_about_another_product.get_or_init(|| {
            by_title.is_match(self.page.heading())
                || (by_place.is_match(self.page.url.path()) && !self.is_in_folder_on(Topic::Billing))
                || (self.is_guide() && self.is_titled_after_another())
                || self.is_titled_after_linked_site()
        })
    }

    /// A page that is called "Bookbase" and links to bookbase.com is about connecting to that, wherever it stands.
    fn is_titled_after_linked_site(&self) -> bool {
        let title: String = tokens(self.page.heading()).collect();
        let is_its_site =
            |link: &Link| site_of(&link.url).and_then(|site| site.split('.').next()) == Some(&title);
        !self.is_named_in(self.page.heading())
            && !self.is_on(Topic::Tools)
            && self.page.links.iter().any(is_its_site)
    }

    fn is_titled_after_another(&self) -> bool {
        runs(self.page.heading()).any(|word| !self.is_named_in(word) && self.is_a_name(word))
    }

    /// Whether the page is named after a service whose keys it speaks of, so that a bare one may be that service's.
    pub(super) fn is_on_anothers_keys(&self) -> bool {
        let owned = pattern!(r"(\w+)(?:'s)? (?:api|access|secret) (?:key|token)");
        let has_keys = |word: &str| owned.captures_iter(&self.page.text).any(|found| found[1] == *word);
        let is_anothers =
            |word: &str| !self.is_named_in(word) && self.is_a_name(word) && !self.has_api_called(word);
        *self
            .is_on_anothers_keys
            .get_or_init(|| runs(self.page.heading()).any(|word| has_keys(word) && is_anothers(word)))
    }

    /// A title may put any word in capitals. A name is one that the text does too, in the middle of its sentences.
    fn is_a_name(&self, word: &str) -> bool {
        const FEWEST_MENTIONS: usize = 2;
        if pattern!(r"^((?-i:[A-Z0-9]+s?)|oauth\d?|keys?|tokens?)$").is_match(word) || is_grammar(word) {
            return false;
        }
        let prose = self.page.prose();
        let inside = |word: &str| {
            let spaced = format!(" {word}");
            prose.match_indices(&spaced).filter(|(at, _)| prose[..*at].ends_with(char::is_lowercase)).count()
        };
        inside(word) >= FEWEST_MENTIONS && inside(word) > 2 * inside(&word.to_lowercase())
    }

    /// Whether the product's own work is to give keys, accounts or plans to the reader's customers.
    pub(super) fn is_about_customers(&self) -> bool {
        const FEWEST_MENTIONS: usize = 3;
        let count =
            || self.page.text.lines().filter(|line| speaks_of_customers(line)).take(FEWEST_MENTIONS).count();
        *self
            .is_about_customers
            .get_or_init(|| speaks_of_customers(self.page.heading()) || count() == FEWEST_MENTIONS)
    }

    /// Whether the page is on OpenID Connect, whose tokens tell the reader's app who its user is.
    pub(super) fn signs_users_in(&self) -> bool {
        let terms = pattern!(r"\b((?-i:openid)[^-]|id_token|userinfo)");
        *self.signs_users_in.get_or_init(|| terms.is_match(&self.page.text))
    }

    pub(super) fn is_named_in(&self, text: &str) -> bool {
        tokens(text).any(|word| self.names.contains(&word))
    }

    pub(super) fn is_vendors_host(&self, host: &str) -> bool {
        self.page.url.host_str() == Some(host) || self.names.iter().any(|name| host.contains(name.as_str()))
    }

    /// Whether the statement's paragraph links to another vendor's site, and so may be about that vendor.
    pub(super) fn is_beside_foreign_link(&self, statement: &Statement<'_>) -> bool {
        let line = self.page.line_of(statement);
        let is_foreign = |link: &&Link| link.url.host_str().is_some_and(|host| !self.is_vendors_host(host));
        self.page
            .links
            .iter()
            .take(MOST_LINKS)
            .filter(is_foreign)
            .any(|link| word_count(&link.text) > 0 && line.contains(&link.text))
    }

    pub(super) fn has_link_in(&self, text: &str) -> bool {
        self.page.links.iter().take(MOST_LINKS).any(|link| link.text.len() > 2 && text.contains(&link.text))
    }

    /// Whether a word in capitals is neither the product's name nor a place in it.
    pub(super) fn is_another_vendor(&self, name: &str) -> bool {
        !self.is_named_in(name)
            && !pattern!(r"^(settings|dashboard|console|portal|account|profile)$").is_match(name)
    }

    /// Whether a heading is that of a step in another vendor's product, as in "Connect Stripe".
    pub(super) fn connects_another(&self, heading: &str) -> bool {
        let step = pattern!(r"\bconnect(?:ing)? (?:to |with |your )?((?-i:[A-Z])\w+)$").captures(heading);
        step.is_some_and(|step| !self.is_named_in(&step[1]) && self.is_a_name(&step[1]))
    }

    /// Whether the words that end `before` name another vendor, as in "your Stripe" or "GitHub's".
    pub(super) fn ends_with_another_vendor(&self, before: &str) -> bool {
        let words: Vec<&str> = before.split_whitespace().collect();
        let Some(word) = words.last().filter(|word| word.ends_with(char::is_alphanumeric)) else {
            return false;
        };
        // Any word is a capital at the start of a sentence.
        let is_name = word.starts_with(char::is_uppercase) && (words.len() > 1 || !opens_an_order(word));
        is_name
            && !is_grammar(word)
            && !words.iter().rev().take(2).any(|word| self.is_named_in(word))
            && !self.has_api_called(word)
    }

    /// Whether the page speaks of one of the product's APIs by that word, as in "the Acme Reports API".
    fn has_api_called(&self, word: &str) -> bool {
        let phrase = format!(" {word} API");
        let mut before = self.page.text.match_indices(&phrase).map(|(at, _)| &self.page.text[..at]);
        before.any(|text| text.split_whitespace().next_back().is_some_and(|name| self.is_named_in(name)))
    }
}

/// Whether the product's own work is to issue keys: page after page speaks of the keys of the reader's customers, or
/// is an article on keys. A vendor's own keys take one or two articles.
pub(crate) fn sells_keys<'p>(pages: impl Iterator<Item = &'p Page>) -> bool {
    const FEWEST_PAGES: usize = 5;
    let theirs = pattern!(
        r"\bkeys? (for|to|of|per) (each |every |an? |your )(of your )?(end.)?(user|customer|tenant)s?\b|\b(user|customer)(.s|s.) (api )?keys?\b"
    );
    let is_article = |page: &Page| {
        let is_one_call = pattern!(r"^(\w+ ){1,2}api.keys?$").is_match(page.heading());
        pattern!(r"\bapi.keys?\b").is_match(page.heading()) && !is_one_call && !is_reference("", &page.url)
    };
    let on_keys = pages.filter(|page| theirs.is_match(&page.text) || is_article(page));
    on_keys.map(Page::heading).collect::<HashSet<_>>().len() >= FEWEST_PAGES
}

fn speaks_of_third_parties(text: &str) -> bool {
    pattern!(r"^third.party\b|\bthird.party (\w+ )?(keys?|tokens?)\b|\b(at|from) (the|your) provider\b")
        .is_match(text)
}

pub(super) fn speaks_of_customers(text: &str) -> bool {
    pattern!(
        r"(?x) \byour\s(own\s|app.s\s)?(end.)?(users?|customers?|clients|tenants|subscribers|shoppers)\b | \bend.users?\b | \b(lets?|allows?|billing)\scustomers\b
          | \b(an?|the|each|their)\s(customer|subscriber|shopper|tenant)(.s)?\b"
    )
    .is_match(text)
}

fn opens_an_order(word: &str) -> bool {
    verb(&word.to_lowercase()).is_some()
        || pattern!(r"^(open|click|select|choose|visit|store|keep|treat)$").is_match(word)
}

/// Whether the word can stand before a noun without saying what kind of thing that is.
pub(super) fn is_grammar(word: &str) -> bool {
    pattern!(
        r"(?x) ^(an?|the|you|your|our|my|its|this|that|these|those|each|every|any|all|no|one|both|some|such|which|other|more|multiple|several|many
          |of|for|to|with|without|by|in|on|from|as|and|or|but|if|when|once|because|since|although|while|unless|until|after|before|so|then|than|are|is|have|has|only|also|not|how|under|per|\d+
          |use|uses|get|make|create|creates|generate|issue|issues|mint|list|lists|manage|revoke|revokes|delete|deletes|remove|rotate|view|add
          |regenerate|invalidate|invalidates|disable|copy|send|pass|need|needs|support|supports|returns?|offers?|includes?|requires?|\w{2,}(ing|ed|ly))$"
    )
    .is_match(word)
}
