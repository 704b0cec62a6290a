//! Bot management and captchas, recognised by each vendor's markers.

use std::collections::HashSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use http::HeaderMap;
use scraper::ElementRef;

use crate::formats::page::{self, Page};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::word_count;

/// A page with more words than this is content that mentions a challenge, not a challenge.
const MOST_WORDS: usize = 150;

/// An answer that bot management gave in the product's place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Challenge {
    pub vendor: &'static str,
    /// Whether the vendor honours a Web Bot Auth signature only from agents registered with it.
    pub requires_registration: bool,
}

struct Vendor {
    name: &'static str,
    requires_registration: bool,
    /// Headers, with a part of their value, that are sent only with a challenge.
    headers: &'static [(&'static str, &'static str)],
    /// Lower-case text of a challenge page. Scripts that the vendor adds to ordinary pages are not markers.
    markers: &'static [&'static str],
}

const VENDORS: &[Vendor] = &[
    Vendor {
        name: "Cloudflare",
        requires_registration: true,
        headers: &[("cf-mitigated", "challenge")],
        markers: &["_cf_chl_opt", "cf-browser-verification", "attention required! | cloudflare"],
    },
    Vendor {
        name: "AWS WAF",
        requires_registration: true,
        headers: &[("x-amzn-waf-action", "challenge"), ("x-amzn-waf-action", "captcha")],
        markers: &["window.gokuprops"],
    },
    Vendor {
        name: "Vercel",
        requires_registration: true,
        headers: &[
            ("x-vercel-mitigated", "challenge"),
            ("x-vercel-mitigated", "deny"),
            ("x-vercel-challenge-token", ""),
        ],
        markers: &["vercel security checkpoint"],
    },
    Vendor {
        name: "Akamai",
        requires_registration: true,
        headers: &[],
        markers: &["sec-if-cpt-container", "/_sec/cp_challenge/", "errors&#46;edgesuite&#46;net"],
    },
    Vendor {
        name: "DataDome",
        requires_registration: true,
        headers: &[],
        markers: &["captcha-delivery.com"],
    },
    Vendor { name: "HUMAN", requires_registration: true, headers: &[], markers: &["px-captcha"] },
    Vendor {
        name: "Imperva",
        requires_registration: false,
        headers: &[],
        markers: &["incapsula incident id"],
    },
    Vendor {
        name: "Fastly",
        requires_registration: false,
        headers: &[],
        markers: &["<title>client challenge"],
    },
    Vendor { name: "Sucuri", requires_registration: false, headers: &[], markers: &["sucuri_cloudproxy_js"] },
    Vendor { name: "Anubis", requires_registration: false, headers: &[], markers: &["anubis_challenge"] },
];

/// Captcha vendors, with the class, element or frame address that embeds each.
const CAPTCHAS: &[(&str, &[&str])] = &[
    ("Turnstile", &["cf-turnstile", "challenges.cloudflare.com/"]),
    ("hCaptcha", &["h-captcha", "hcaptcha.com/"]),
    ("reCAPTCHA", &["g-recaptcha", "/recaptcha/"]),
    ("Arkose", &["arkoselabs.com", "funcaptcha"]),
    ("Friendly Captcha", &["frc-captcha"]),
    ("GeeTest", &["geetest"]),
    ("ALTCHA", &["altcha-widget"]),
    ("a captcha", &["captcha"]),
];

/// Whether this answer is a challenge or a bot block instead of the resource asked for.
pub(crate) fn detect(status: u16, headers: &HeaderMap, body: &str) -> Option<Challenge> {
    let challenge = |v: &Vendor| Challenge { vendor: v.name, requires_registration: v.requires_registration };
    let sent = |(name, part): &(&str, &str)| {
        let mut values = headers.get_all(*name).into_iter().filter_map(|value| value.to_str().ok());
        values.any(|value| value.to_ascii_lowercase().contains(part))
    };
    if let Some(vendor) = VENDORS.iter().find(|vendor| vendor.headers.iter().any(sent)) {
        return Some(challenge(vendor));
    }
    if let Some(name) = blocker(status, headers, body) {
        let requires_registration = VENDORS.iter().any(|it| it.name == name && it.requires_registration);
        return Some(Challenge { vendor: name, requires_registration });
    }
    let refused = matches!(status, 401 | 403 | 405 | 406 | 429 | 503);
    if !refused && !page::is_html(body) {
        return None;
    }
    let vendor = marked_by(body);
    let wording = pattern!(
        "checking your browser|verify(ing)? (that )?you are (a )?human|are you a (robot|human)|not a (ro)?bot\\b\
         |enable javascript and cookies|unusual traffic|bots? (are not allowed|detected)|automated (access|traffic)"
    );
    if vendor.is_none() && !wording.is_match(body) {
        return None;
    }
    let page = Page::from_html(body, &"about:blank".parse().ok()?);
    // A form with an "I am not a robot" box is still the page asked for, unless its title says otherwise.
    let worded = if refused {
        wording.is_match(&page.title) || wording.is_match(&page.full_text)
    } else {
        // A policy may be titled "Automated traffic".
        wording.is_match(&page.title) && !pattern!("^automated").is_match(&page.title)
    };
    let unnamed = worded.then_some(Challenge { vendor: "bot management", requires_registration: false });
    if word_count(&page.full_text) <= MOST_WORDS { vendor.map(challenge).or(unnamed) } else { None }
}

/// Every page is searched, so all markers are sought in one pass.
fn marked_by(body: &str) -> Option<&'static Vendor> {
    static MARKERS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let markers = VENDORS.iter().flat_map(|vendor| vendor.markers);
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(markers)
            .expect("the markers are few and short")
    });
    let first = MARKERS.find_iter(body).map(|found| found.pattern().as_usize()).min()?;
    VENDORS.iter().flat_map(|vendor| vendor.markers.iter().map(move |_| vendor)).nth(first)
}

/// The CDN or firewall whose plain block this is. Such an answer offers nothing to solve.
fn blocker(status: u16, headers: &HeaderMap, body: &str) -> Option<&'static str> {
    if status != 403 {
        return None;
    }
    let is_from_load_balancer = headers.get("server").is_some_and(|it| it.as_bytes().starts_with(b"awselb/"));
    if pattern!(r#""cloudflare_error"\s*:\s*true|^\s*error code: 10[0-9][0-9]\s*$"#).is_match(body) {
        Some("Cloudflare")
    } else if is_from_load_balancer
        || (body.contains("Generated by cloudfront") && body.contains("Request blocked"))
    {
        Some("AWS WAF")
    } else if headers.contains_key("x-azure-ref") && body.contains("The request is blocked") {
        Some("Azure Front Door")
    } else {
        None
    }
}

/// The captcha that guards the page's form: a widget in it, or bound to it. A script for the whole site, a payment
/// script's hidden frame, another form's widget and prose that mentions one do not count.
pub(crate) fn captcha(html: &str) -> Option<&'static str> {
    let document = page::parse_html(html);
    let elements = || document.root_element().descendent_elements();
    let passwords: Vec<_> = elements().filter(|it| it.attr("type") == Some("password")).collect();
    let mut forms: Vec<_> =
        passwords.iter().filter_map(|field| lineage(*field).find(|it| it.value().name() == "form")).collect();
    if passwords.is_empty() {
        forms = elements().filter(|it| it.value().name() == "form").collect();
    }
    let nodes: HashSet<_> = forms.iter().map(|form| form.id()).collect();
    let ids: HashSet<_> = forms.iter().filter_map(|form| form.attr("id")).collect();
    let guards_form = |element: ElementRef<'_>| {
        // A page that sends its fields by script has no form to be in.
        if nodes.is_empty() {
            return !lineage(element).any(is_hidden);
        }
        let is_hidden_frame = element.value().name() == "iframe" && lineage(element).any(is_hidden);
        let is_bound = element.attr("form").is_some_and(|id| ids.contains(id));
        !is_hidden_frame && (is_bound || lineage(element).any(|it| nodes.contains(&it.id())))
    };
    let widgets = elements().filter_map(|element| {
        let marks = embedding_marks(element)?;
        let vendor = CAPTCHAS.iter().position(|(_, markers)| markers.iter().any(|it| marks.contains(it)))?;
        (!marks.contains("js.stripe.com/") && guards_form(element)).then_some(vendor)
    });
    widgets.min().map(|vendor| CAPTCHAS[vendor].0)
}

/// The element, and those around it.
fn lineage(element: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    std::iter::once(element).chain(element.ancestors().filter_map(ElementRef::wrap))
}

/// The badge of an invisible reCAPTCHA stands on every page that loads its script.
fn is_hidden(element: ElementRef<'_>) -> bool {
    element.attr("hidden").is_some()
        || element.attr("aria-hidden") == Some("true")
        || element.attr("class").is_some_and(|class| class.contains("grecaptcha-badge"))
        || element
            .attr("style")
            .is_some_and(|it| pattern!(r"display:\s*none|visibility:\s*hidden").is_match(it))
}

fn embedding_marks(element: ElementRef<'_>) -> Option<String> {
    let name = element.value().name();
    let attributes: &[&str] = match name {
        "iframe" | "img" => &["src"],
        "input" | "textarea" => &["name"],
        "div" | "button" | "span" => &["class", "id"],
        _ if name.contains('-') => &[],
        _ => return None,
    };
    let values = attributes.iter().filter_map(|attribute| element.attr(attribute));
    Some(values.chain([name]).collect::<Vec<_>>().join(" ").to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vendor(status: u16, body: &str) -> Option<&'static str> {
        detect(status, &HeaderMap::new(), body).map(|challenge| challenge.vendor)
    }

    #[test]
    fn a_header_marks_a_challenge_at_any_status() {
        let mut headers = HeaderMap::new();
        headers.insert("x-amzn-waf-action", "Challenge".parse().unwrap());
        assert_eq!(detect(202, &headers, "").unwrap().vendor, "AWS WAF");
    }

    #[test]
    fn recognises_challenge_pages() {
        assert_eq!(vendor(403, "<html><script>window._cf_chl_opt={}</script>"), Some("Cloudflare"));
        assert_eq!(vendor(403, r#"{"url":"https://geo.captcha-delivery.com/c"}"#), Some("DataDome"));
        assert_eq!(vendor(200, "<html><title>Checking your browser</title>"), Some("bot management"));
        assert_eq!(vendor(503, "<p>Verify you are human</p>"), Some("bot management"));
    }

    #[test]
    fn ordinary_answers_are_not_challenges() {
        let article = format!("<html><p>Look for _cf_chl_opt. {}</p>", "word ".repeat(200));
        assert_eq!(vendor(200, &article), None);
        assert_eq!(vendor(200, "<html><title>Sign up</title><label>I am not a robot</label>"), None);
        assert_eq!(vendor(403, r#"{"error":"forbidden"}"#), None);
        assert_eq!(vendor(503, "<html><h1>Back soon</h1>"), None);
    }

    #[test]
    fn a_plain_block_is_the_cdns_and_its_errors_are_no_blocks() {
        assert_eq!(vendor(403, r#"{"error_code": 1020, "cloudflare_error": true}"#), Some("Cloudflare"));
        assert_eq!(vendor(403, "error code: 1010\n"), Some("Cloudflare"));
        assert_eq!(vendor(403, "<p>Request blocked.<pre>Generated by cloudfront</pre>"), Some("AWS WAF"));
        assert_eq!(vendor(522, r#"{"error_code": 522, "cloudflare_error": true}"#), None);
        assert_eq!(vendor(429, "error code: 1015"), None);
        assert_eq!(vendor(403, r#"{"message": "Request blocked, error code: 1010"}"#), None);
    }

    #[test]
    fn only_a_captcha_that_guards_the_form_counts() {
        let widget = r#"<div class="cf-turnstile"></div>"#;
        let form = |inside: &str| format!(r#"<form id="join"><input type="password">{inside}</form>"#);
        for (html, found) in [
            (form(widget), Some("Turnstile")),
            (form("") + r#"<button form="join" class="g-recaptcha">Join</button>"#, Some("reCAPTCHA")),
            (format!(r#"<input type="password">{widget}"#), Some("Turnstile")),
            (r#"<input name="captcha_id">"#.into(), Some("a captcha")),
            (form("") + &format!(r#"<form><input type="email">{widget}</form>"#), None),
            (form(r#"<script src="https://www.google.com/recaptcha/api.js"></script>"#), None),
            (form(r#"<iframe style="visibility: hidden" src="/hcaptcha-invisible.html"></iframe>"#), None),
            (r#"<div class="grecaptcha-badge"><iframe src="/recaptcha/anchor"></iframe></div>"#.into(), None),
            (r#"<h2 id="captcha">No captcha</h2><code>g-recaptcha</code>"#.into(), None),
        ] {
            assert_eq!(captcha(&html), found, "{html}");
        }
    }
}
