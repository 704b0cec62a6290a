//! What a page or a link is about, judged by its address and its label.

use url::Url;

use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// The subjects that verdicts depend on, most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub(crate) enum Topic {
    Quickstart,
    Auth,
    Errors,
    Mcp,
    Agents,
    Limits,
    Export,
    Leaving,
    Billing,
    TestMode,
    Changelog,
    Pricing,
    Terms,
    SignUp,
    LogIn,
    Tools,
    Reference,
}

impl Topic {
    fn phrases(self) -> &'static [&'static str] {
        match self {
            Self::Quickstart => &[
                "quick start",
                "getting started",
                "get started",
                "first call",
                "first request",
                "first api call",
                "first step",
                "your first",
                "start here",
                "hello world",
            ],
            Self::Auth => &[
                "auth",
                "authentication",
                "authenticate",
                "authenticating",
                "authorization",
                "oauth",
                "api key",
                "access token",
                "api token",
                "service token",
                "access key",
                "secret key",
                "credential",
            ],
            Self::Errors => &["error", "status code", "response code", "troubleshooting"],
            Self::Mcp => &["mcp", "model context protocol"],
            Self::Agents => &["agent", "llm", "ai assistant", "ai tool", "with ai", "for ai"],
            Self::Limits => &["limit", "limiting", "quota", "throttling"],
            Self::Export => &["export", "exporting", "data portability", "takeout", "backup"],
            Self::Leaving => &[
                "delete account",
                "delete your account",
                "delete my account",
                "account deletion",
                "close account",
                "close your account",
                "cancel",
                "canceling",
                "cancelling",
                "cancellation",
                "leaving",
                "account setting",
            ],
            Self::Billing => {
                &["billing", "subscription", "spend", "spending", "cost", "usage", "trial", "invoice"]
            }
            Self::TestMode => &["test mode", "sandbox", "testing"],
            Self::Changelog => {
                &["change log", "release note", "releases", "what s new", "changes", "version history"]
            }
            Self::Pricing => &["pricing", "prices", "plans", "preise", "tarifs", "precios", "prezzi"],
            Self::Terms => &[
                "terms",
                "terms of service",
                "terms of use",
                "terms and conditions",
                "terms conditions",
                "tos",
                "acceptable use policy",
                "acceptable use",
                "user agreement",
                "service agreement",
                "agb",
                "cgu",
            ],
            Self::SignUp => &[
                "sign up",
                "register",
                "registration",
                "create account",
                "create an account",
                "free trial",
                "start for free",
                "start free",
                "try for free",
                "registrieren",
            ],
            Self::LogIn => &["log in", "sign in", "anmelden"],
            Self::Tools => &["cli", "command line", "sdk", "libraries", "webhook"],
            Self::Reference => &[
                "reference",
                "api",
                "api reference",
                "api doc",
                "api documentation",
                "rest api",
                "endpoint",
                "swagger",
                "redoc",
                "openapi",
            ],
        }
    }

    /// Whether a title, a heading or a link's label names this topic.
    pub fn is_named_by(self, label: &str) -> bool {
        Words::of(label).has_any(self.phrases())
    }

    /// Whether the address names it. A reference is a whole folder; other topics name the page itself.
    pub fn is_at(self, url: &Url) -> bool {
        let key = page_key(url);
        self.is_named_by(if self == Self::Reference { &key } else { last_segment(&key) })
    }

    pub fn fits(self, label: &str, url: &Url) -> bool {
        self.is_named_by(label) || self.is_at(url)
    }

    /// How sure it is that a link leads to the site's one page on this topic: 0 not at all, 4 beyond doubt.
    pub fn certainty(self, label: &str, url: &Url) -> u8 {
        // A long name that merely holds the word is an article, as in "Why we changed our pricing".
        const LONGEST_NAME: usize = 4;
        let rate = |name: &str| match Words::of(name) {
            words if words.is_any(self.phrases()) => 2,
            words => u8::from(words.as_slice().len() <= LONGEST_NAME && words.has_any(self.phrases())),
        };
        rate(label) + rate(last_segment(&page_key(url)))
    }
}

/// Whether the page is part of an API reference, by its folder or its title. "FastAPI" is not "API".
pub(crate) fn is_reference(title: &str, url: &Url) -> bool {
    let key = page_key(url);
    let named = pattern!(r"\b(reference|apis?|endpoints?|swagger|redoc|openapi|restapi|apidocs?)\b");
    named.is_match(title)
        || key.split('/').any(|part| Words::of(part).as_slice().len() <= 2 && named.is_match(part))
}

/// Whether the page is a changelog, and not a guide that has "changes" in its title.
pub(crate) fn is_changelog(title: &str, url: &Url) -> bool {
    let named = pattern!(r"change.?log|release.notes|version.history");
    // Some have a page for each entry.
    pattern!(r"/(change-?log|release-notes)/.").is_match(url.path())
        || Topic::Changelog.certainty(title, url) > 2
        || [title, last_segment(&page_key(url))]
            .iter()
            .any(|name| named.is_match(name) || Words::of(name).is_any(Topic::Changelog.phrases()))
}

/// Whether the page stands in a folder for what newer pages have replaced.
pub(crate) fn is_superseded(url: &Url) -> bool {
    pattern!(r"/(legacy|archived?|deprecated|old)([-_]\w+)?/").is_match(url.path())
}

/// In docs, "Plans" and "Prices" are as often things that the product manages.
pub(crate) fn names_only_pricing(title: &str) -> bool {
    pattern!(r"^(\w+ (and|&) )?pricing( (and|&) \w+)?$").is_match(title)
}

/// Whether a title is that of a list of errors, and not of a feature or a function with "error" in its name.
pub(crate) fn names_error_list(title: &str) -> bool {
    let words = Words::of(title);
    let is_about_failures = words.has("troubleshooting") && !words.has("error");
    Topic::Errors.is_named_by(title)
        && narrowing_words(&words) <= 1
        && !(is_about_failures && words.as_slice().len() > 1)
}

/// Whether it also names no one kind of error, as "Origin errors" does.
pub(crate) fn names_all_errors(title: &str) -> bool {
    names_error_list(title) && narrowing_words(&Words::of(title)) == 0
}

fn narrowing_words(title: &Words) -> usize {
    let usual = pattern!(
        r"^(errors?|codes?|status(es)?|responses?|handling|messages?|types?|reference|list|common|api|http|rest|and|of|the|\d+)$"
    );
    title.as_slice().iter().filter(|word| !usual.is_match(word)).count()
}

/// Whether a title addresses agents that use the product. Agents that it builds, hosts or installs are its work.
pub(crate) fn addresses_agents(title: &str) -> bool {
    let for_them = pattern!(
        r"(?x) \b(for|with|to)\s(ai\s|coding\s)?(agents?|llms?|ai|assistants)\b | \b(ai|coding)\s(agents?|assistants?|tools?)\b
          | \b(from|as)\san\sagent\b | ^\W*(agents?|llms?)(\.\w+)?\W*$ | \bllm\s(\w+\s)?(guide|skill) | \bagents?\s(guide|skills?|access|onboarding|quickstart|instructions|sign|auth)"
    );
    let as_work = pattern!(
        r"\b(deploy|host|running|monitor|trac(e|ing)|evaluat)|^(build(ing)?|creat(e|ing)( and \w+)?) (an?|your)\b|\bmcp servers\b"
    );
    (for_them.is_match(title) || Topic::Mcp.is_named_by(title)) && !as_work.is_match(title)
}

/// One name for all the addresses of a page: `/a/`, `/a.html`, `/a/index.md` and `/a.html.md` are all `/a`.
///
/// The host is left out, since a preview deployment's index names the production host.
pub(crate) fn page_key(url: &Url) -> String {
    pattern!(r"(/index)?(\.html?)?(\.mdx?)?/?$").replace(url.path(), "").into_owned()
}

/// Whether the address may be a page, as opposed to an asset or a data file.
pub(crate) fn is_page_address(url: &Url) -> bool {
    !pattern!(
        r"(?x) \.(png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|json|ya?ml|xml|rss|atom|txt|pdf|epub|zip|t?gz|woff2?
                 |ttf|mp[34]|webm|webmanifest|wasm|csv|inv|rst|py|sh|exe|dmg|deb)$ | /\.well-known/ | /cdn-cgi/"
    )
    .is_match(url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("https://api.example.com{path}").parse().unwrap()
    }

    #[test]
    fn the_forms_of_one_page_share_a_key() {
        for path in ["/a", "/a/", "/a.html", "/a.md", "/a/index.md", "/a.html.md", "/a/index.html?x=1"] {
            assert_eq!(page_key(&url(path)), "/a", "{path}");
        }
        assert_eq!(page_key(&url("/index.html")), "");
    }

    #[test]
    fn topics_come_from_the_label_or_the_path_but_not_the_host() {
        assert!(Topic::Quickstart.fits("", &url("/docs/getting-started/index.html")));
        assert!(Topic::Reference.fits("List notes", &url("/reference/notes/list")));
        assert!(!Topic::Reference.fits("Home", &url("/")));
        assert!(!Topic::Auth.fits("Authors", &url("/authors")));
    }

    #[test]
    fn a_page_is_not_known_by_one_word() {
        let examples = "
Reference: [Notes /reference/notes, REST API /x, Notes /api/notes]
Changelog: [Changelog /x, What's new /news, Acme /release-notes]
Errors: [Errors /x, HTTP status codes /x, Acme error handling /x]
ForAgents: [Acme for AI agents /x, MCP server /x, Agents /x]
Other: [FastAPI /guides/fastapi, Track changes /history, Install the agent /x, Deploy an MCP server /x, User agent /x,
  Track error pages /x, Connect MCP servers /x]
";
        crate::lexicon::labelled::score("kinds of page", examples, |text| {
            let (title, path) = text.rsplit_once(' ').unwrap();
            let kinds = [
                (is_reference(title, &url(path)), format_args!("Reference")),
                (is_changelog(title, &url(path)), format_args!("Changelog")),
                (names_error_list(title), format_args!("Errors")),
                (addresses_agents(title), format_args!("ForAgents")),
            ];
            kinds.into_iter().find(|(is_it, _)| *is_it).map_or(format_args!("Other"), |(_, kind)| kind)
        });
    }

    #[test]
    fn a_label_names_its_topic() {
        use strum::IntoEnumIterator;
        let examples = "
Some(Quickstart): [Getting started, Your first API call]
Some(Auth): [API keys, Authenticating requests]
Some(Errors): [Status codes]
Some(Limits): [Rate limits, Quotas]
Some(Export): [Exporting shelves]
Some(Leaving): [Close your account]
Some(Billing): [Invoices and usage]
Some(TestMode): [The sandbox]
Some(Pricing): [Plans]
None: [Authors, Shelves, Keyboard shortcuts, Unlimited loans]
";
        crate::lexicon::labelled::score("topics", examples, |label| {
            Topic::iter().find(|it| it.is_named_by(label))
        });
    }

    #[test]
    fn an_article_is_not_the_page_on_its_topic() {
        let page = Topic::Pricing.certainty("Pricing", &url("/pricing"));
        assert!(page > Topic::Pricing.certainty("See our plans", &url("/buy")));
        assert_eq!(Topic::Pricing.certainty("Read more", &url("/blog/why-we-changed-our-pricing")), 0);
    }

    #[test]
    fn a_page_on_the_vendors_prices_is_told_from_one_on_the_products() {
        let (yes, no) = (["Pricing", "Plans & pricing"], ["Plans", "Tomorrow's prices"]);
        crate::lexicon::labelled::sort("names_only_pricing", names_only_pricing, &yes, &no);
    }
}
