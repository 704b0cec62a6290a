//! Whether a passage of the docs makes a claim that a criterion asks about.
//!
//! The usual mistake is the right words about something else. So each claim checks whose key, account or plan the
//! passage speaks of, and where it stands.

mod credentials;
mod first_step;
mod leaving;
mod obtaining;
mod owner;
mod paying;
mod section;
mod subject;

use serde::{Deserialize, Serialize};

pub(crate) use self::first_step::{may_tell_how_to_get_one, tells_how_to_get_one, with_source};
pub(crate) use self::obtaining::posts_for_one;
pub(crate) use self::paying::cap_sent_in;
pub(crate) use self::subject::{Setting, sells_keys};
use super::topic::{Topic, names_error_list};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::{Pattern, pattern};

/// Something that docs may state about the reader's own account with the vendor.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Claim {
    CredentialWithoutBrowser,
    CredentialScopes,
    CredentialLifetime,
    CredentialRevocation,
    DataExport,
    SelfServeExit,
    ExitThroughSupport,
    FreeStart,
    CardToStart,
    PaidPlans,
    Charges,
    SpendingByApi,
    SpendCap,
    TestMode,
}

/// How well a passage bears a claim out, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Support {
    /// It has the words, and is about something else.
    Unrelated,
    /// The rules cannot tell.
    Doubtful,
    Shown,
}

impl Claim {
    /// Words without which no passage makes the claim. They retrieve, and prove nothing.
    pub fn cue(self) -> &'static Pattern {
        match self {
            Self::CredentialWithoutBrowser => {
                pattern!(r"key|token|credential|sign-?up|regist|device (code|flow|auth)|browser|\bpost\b")
            }
            Self::CredentialScopes => pattern!(
                r"\b(scop(e|es|ed)|permissions?|read[- ]only|(full|write|read|you|of|can|to) (account |only )?access|restrict\w*|privileges)\b"
            ),
            Self::CredentialLifetime => pattern!(
                r"\b(expir|life(time|span)|valid\b|ttl\b|lasts?\b|good for|(long|short)-lived|work(s|ing)? (for|after|until))"
            ),
            Self::CredentialRevocation => {
                pattern!(r"\b(revo[kc]|invalidat|delet|remov|disabl|deactivat|regenerat|rotat|roll\b)")
            }
            Self::DataExport => pattern!(r"\b(export|download|dump|back ?up|takeout|csv|json file)"),
            Self::SelfServeExit | Self::ExitThroughSupport => {
                pattern!(r"\b(delet|clos|cancel|terminat|deactivat|end\b|downgrad)")
            }
            Self::FreeStart => pattern!(r"\b(free|card|credits?|0)\b"),
            Self::CardToStart => pattern!(r"\b(card|payment method)\b"),
            Self::PaidPlans => pattern!(r"\b(plan|tier|subscription|upgrade)"),
            Self::Charges => pattern!(
                r"(?x) \b(billed|billing|charged|invoices|fees?|pricing|credits|prepaid|top.up|spend(ing)?\s(limit|cap)|paid\s\w+|upgrade\s(your|to)|pay.as.you.go|402)\b | [$€£]\s?(\d[\d.,]\d|\d/)
                  | \b(free|higher|larger|cloud|your|our|all|available|active|monthly)[\s-](\w+\s)?(plans?|tiers?|subscription|trial)\b"
            ),
            Self::SpendingByApi => pattern!(r"usage|balance|credits|billing"),
            Self::SpendCap => pattern!(r"\b(caps?|limits?|budgets?|ceiling|spend)\b"),
            Self::TestMode => pattern!(r"(\b|_)(test|sandbox|dry.run)"),
        }
    }

    /// The claim in its plainest words. Of two passages that show it, the one that has them is quoted.
    pub fn plainest(self) -> &'static Pattern {
        match self {
            Self::CredentialWithoutBrowser => {
                pattern!(
                    r"\b(creat|mint|generat|issu)\w* (\S+ ){0,3}(key|token)|(key|token)s?\W(create|mint)|/\S*(key|token)"
                )
            }
            Self::CredentialScopes => pattern!(
                r"(?x) ^(\S+\s){0,4}(key|token)s?,?\s(\w+\s){0,3}(scoped|(has|have|inherits?|carr\w+|grants?|provides?)\s.{0,40}(scope|permission|privilege|access))
                  | \b(available|following)\s(\w+\s)?scopes | \b(key|token)s?\s(that\sare|can\sbe)\sscoped | \bscopes\s(are:|\(e)"
            ),
            Self::CredentialLifetime => {
                pattern!(r"\b(expir|valid|last|life)\w* (\w+ ){0,2}(\d|one\b|an?\b|date)|never expir")
            }
            Self::CredentialRevocation => {
                pattern!(
                    r"\b(revok|delet)(e|ing) (\w+ ){0,3}(keys?|tokens?)\b|\bcan be (revoked|deleted)|(?-i:\bDELETE) \S*/"
                )
            }
            Self::DataExport => pattern!(
                r"\b(export|download)s? (\w+ ){0,2}(all|every\w*|your (\w+ )?data|organi[sz]ation|account|workspace)\b"
            ),
            Self::SelfServeExit | Self::ExitThroughSupport => {
                pattern!(r"\b(delete|close|cancel) (your )?(\w+ )?(account|plan|subscription)\b")
            }
            Self::FreeStart => pattern!(
                r"\bno (credit |payment )?card\b|\bfree forever\b|\b(starts?|sign up|create|offers?) .*\bfree\b|^(the )?free (plan|tier)\W* (is|has|includes|gives|\W?0)"
            ),
            Self::TestMode => pattern!(
                r"(?x) \b(provides?|offers?|has|have|is|use|in)\s(also\s)?(an?|our)\s(\w+\s)?(sandbox|test)
                  | ^(the\s|our\s)?(sandbox|test)\s(\w+\s)?(mode|environment|keys)\s(\S+\s)?(is|are|lets?|never|do|does|uses?|access)\b"
            ),
            Self::SpendingByApi => pattern!(r"/(usage|balance|credits|billing)"),
            Self::CardToStart | Self::PaidPlans | Self::Charges | Self::SpendCap => self.cue(),
        }
    }

    /// Whether the text gives the particulars that a reader needs, and does not only name the subject.
    pub fn is_detailed_in(self, text: &str) -> bool {
        let particulars = match self {
            Self::CredentialRevocation | Self::SelfServeExit | Self::DataExport => pattern!(
                r"\b(click|press|select|settings|dashboard|console|page|button|command|run|steps|endpoint|(?-i:DELETE|POST|GET))\b|:$|[→>]|\w (?-i:Revoke|Delete|Export)\b"
            ),
            Self::CredentialScopes => pattern!(r"\b(read|write|full|admin|each|control|only|limit|specific)"),
            Self::CredentialWithoutBrowser => {
                pattern!(r"^(?-i:POST) \S+( …|$)|\b(curl|can|programmatically|grant|flow)\b")
            }
            _ => self.cue(),
        };
        let leans_on_another = pattern!(r"^(use )?(it|they|this|that)\b").is_match(text);
        particulars.is_match(text) && !leans_on_another
    }

    /// The subject of the pages that are likeliest to make it.
    pub fn topic(self) -> Topic {
        match self {
            Self::CredentialWithoutBrowser
            | Self::CredentialScopes
            | Self::CredentialLifetime
            | Self::CredentialRevocation => Topic::Auth,
            Self::DataExport => Topic::Export,
            Self::SelfServeExit | Self::ExitThroughSupport => Topic::Leaving,
            Self::FreeStart
            | Self::CardToStart
            | Self::PaidPlans
            | Self::Charges
            | Self::SpendingByApi
            | Self::SpendCap => Topic::Billing,
            Self::TestMode => Topic::TestMode,
        }
    }

    /// The claim as a question for a person or a model.
    pub fn question(self) -> &'static str {
        match self {
            Self::CredentialWithoutBrowser => "How does the reader get an API credential without a browser?",
            Self::CredentialScopes => "Which scopes or permissions does the reader's API credential have?",
            Self::CredentialLifetime => "How long does the reader's API credential last?",
            Self::CredentialRevocation => "How does the reader revoke an API credential?",
            Self::DataExport => "How does the reader export the data of their account?",
            Self::SelfServeExit => {
                "How does the reader delete their account or cancel their plan by themselves?"
            }
            Self::ExitThroughSupport => {
                "Must the reader ask staff to delete their account or cancel their plan?"
            }
            Self::FreeStart => {
                "Can the reader start on the hosted product for free, or without a payment card?"
            }
            Self::CardToStart => "Must the reader give a payment card before they can start?",
            Self::PaidPlans => "Does the vendor sell paid plans?",
            Self::Charges => "Does the vendor charge the reader for the product?",
            Self::SpendingByApi => "Which API call shows the reader's own usage or balance with the vendor?",
            Self::SpendCap => "How does the reader cap what they spend with the vendor?",
            Self::TestMode => "Does the API have a test mode or a sandbox?",
        }
    }

    /// `None` if the statement does not have the claim's words at all.
    pub fn support(self, statement: &Statement<'_>, setting: &Setting<'_>) -> Option<Support> {
        let is_readable = match statement.form {
            Form::Prose => true,
            // A call or a command is how one gets or ends a key. Headings name calls, plans and how-to guides.
            Form::Code => matches!(
                self,
                Self::CredentialWithoutBrowser | Self::CredentialRevocation | Self::SpendingByApi
            ),
            Form::Heading => !matches!(
                self,
                Self::ExitThroughSupport | Self::CardToStart | Self::PaidPlans | Self::SpendCap
            ),
        };
        if !is_readable || !self.cue().is_match(statement.text) {
            return None;
        }
        if setting.is_aside(statement) {
            return Some(Support::Unrelated);
        }
        let support = match self {
            Self::CredentialWithoutBrowser => obtaining::without_browser(statement, setting),
            Self::CredentialScopes | Self::CredentialLifetime | Self::CredentialRevocation
                if statement.form == Form::Heading =>
            {
                section::on_credential(self, statement, setting)
            }
            Self::CredentialScopes => credentials::scopes(statement, setting),
            Self::CredentialLifetime => credentials::lifetime(statement, setting),
            Self::CredentialRevocation => credentials::revocation(statement, setting),
            Self::DataExport => leaving::export(statement, setting),
            Self::SelfServeExit => leaving::self_serve(statement, setting),
            Self::ExitThroughSupport => leaving::through_support(statement, setting),
            Self::FreeStart => paying::free_start(statement, setting),
            Self::CardToStart => paying::card_to_start(statement),
            Self::PaidPlans => paying::paid_plans(statement, setting),
            Self::Charges => paying::charges(statement, setting),
            Self::SpendingByApi => paying::spending_by_api(statement, setting),
            Self::SpendCap => paying::spend_cap(statement, setting),
            Self::TestMode if statement.form == Form::Heading => section::on_test_mode(statement, setting),
            Self::TestMode => paying::test_mode(statement, setting),
        };
        let most = if setting.is_history_or_contract() {
            // What such a page tells plainly cannot be called absent.
            if support == Support::Shown { Support::Doubtful } else { Support::Unrelated }
        } else if self == Self::Charges {
            // An error tells what may have gone wrong, and not how things are. Only a lack of credit does both.
            Support::Shown
        } else if pattern!(r"^([\w ]+ \| )?[45]\d\d\b").is_match(statement.text)
            || (self.topic() == Topic::Auth && names_error_list(statement.heading))
        {
            Support::Unrelated
        } else {
            Support::sure_if(!setting.is_among_errors())
        };
        Some(support.min(most))
    }
}

impl Support {
    fn shown_if(is_shown: bool) -> Self {
        if is_shown { Self::Shown } else { Self::Unrelated }
    }

    fn sure_if(is_sure: bool) -> Self {
        if is_sure { Self::Shown } else { Self::Doubtful }
    }
}

/// Whether the sentence says that something cannot be done or had.
fn denies(text: &str) -> bool {
    pattern!(
        r"\b(cannot|can.t|unable to|no way|(not|\w+n['’]t) (yet |currently )?(be|possible|supported|available|offer|support|have|provide)|there (is|are) no)\b"
    )
    .is_match(text)
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::formats::page::Page;
    use crate::formats::text::data;
    use crate::lexicon::labelled::score;

    /// A first line that starts with a slash is the page's path.
    fn page(markdown: &str) -> Page {
        let placed = if markdown.starts_with('/') { markdown.split_once('\n') } else { None };
        let (path, markdown) = placed.unwrap_or(("/docs/page", markdown));
        Page::from_markdown(markdown, &format!("https://acme.example{path}").parse().unwrap())
    }

    fn best_support(claim: Claim, page: &Page, sells_keys: bool) -> Support {
        let names = ["acme".to_owned()];
        let setting = Setting::new(page, &names).selling_keys(sells_keys);
        let supports = page.statements().into_iter().filter_map(|it| claim.support(&it, &setting));
        supports.max().unwrap_or(Support::Unrelated)
    }

    #[test]
    fn each_claim_is_told_from_the_same_words_about_something_else() {
        let examples = data::parse(include_str!("examples.yaml")).unwrap();
        for claim in Claim::iter() {
            score(&claim.to_string(), &examples[claim.to_string()].to_string(), |markdown| {
                best_support(claim, &page(markdown), false)
            });
        }
    }

    #[test]
    fn a_step_that_gets_a_credential_is_told_from_one_that_uses_it() {
        let examples = data::parse(include_str!("examples.yaml")).unwrap();
        score("credential step", &examples["credential_step"].to_string(), |markdown| {
            let (page, names) = (page(markdown), ["acme".to_owned()]);
            page.statements().iter().any(|it| tells_how_to_get_one(it, &Setting::new(&page, &names)))
        });
    }

    #[test]
    fn a_key_beside_a_place_leaves_a_doubt() {
        let examples = r#"
"true": ["Start.\n## API key\nDashboard → New", "An API key (obtain it at acme.example)", "Have [an API key](https://acme.example/k) at hand."]
"false": [Send your API key with each call., Open the dashboard.]
"#;
        score("may be a credential step", examples, |markdown| {
            let (page, names) = (page(markdown), ["acme".to_owned()]);
            page.statements().iter().any(|it| may_tell_how_to_get_one(it, &Setting::new(&page, &names)))
        });
    }

    #[test]
    fn where_keys_are_the_product_only_the_readers_own_kind_is_sure() {
        let pages: Vec<_> =
            (0..5).map(|n| page(&format!("# Step {n}\nMake a key for each customer."))).collect();
        assert!(sells_keys(pages.iter()) && !sells_keys(pages.iter().take(4)));
        let is_seller = |title: &str| {
            let pages: Vec<_> = (0..5).map(|n| page(&format!("# Part{n} {title}"))).collect();
            sells_keys(pages.iter())
        };
        assert!(is_seller("of API key buckets") && !is_seller("an API key"));
        let examples = "
Shown: [\"# Keys\\nAn admin key expires after a year.\", \"# Acme API keys\\nAn API key expires after a year.\"]
Doubtful: [\"# API keys\\nAn API key expires after a year.\"]
";
        score("keys of a seller of keys", examples, |text| {
            best_support(Claim::CredentialLifetime, &page(text), true)
        });
    }
}
