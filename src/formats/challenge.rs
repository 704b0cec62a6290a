//! Bot management and captchas, recognised by each vendor's markers.

use http::HeaderMap;
use scraper::ElementRef;

use super::page::{self, Page};
use super::pattern::pattern;
use super::prose::word_count;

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
        headers: &[("x-vercel-mitigated", "challenge"), ("x-vercel-challenge-token", "")],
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

/// Captcha vendors, with the class, element or script address that embeds each.
const CAPTCHAS: &[(&str, &[&str])] = &[
    ("Turnstile", &["cf-turnstile", "challenges.cloudflare.com/turnstile"]),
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
    let refused = matches!(status, 401 | 403 | 405 | 406 | 429 | 503);
    if !refused && !page::is_html(body) {
        return None;
    }
    let lower = body.to_ascii_lowercase();
    let vendor = VENDORS.iter().find(|vendor| vendor.markers.iter().any(|marker| lower.contains(marker)));
    let wording = pattern!(
        "checking your browser|verify(ing)? (that )?you are (a )?human|are you a (robot|human)|not a (ro)?bot\\b\
         |enable javascript and cookies|unusual traffic|bots? (are not allowed|detected)|automated (access|traffic)"
    );
    if vendor.is_none() && !wording.is_match(body) {
        return None;
    }
    let page = Page::from_html(body, &"about:blank".parse().ok()?);
    // A form with an "I am not a robot" box is still the page asked for, unless its title says otherwise.
    let worded = wording.is_match(&page.title) || (refused && wording.is_match(&page.full_text));
    let unnamed = worded.then_some(Challenge { vendor: "bot management", requires_registration: false });
    vendor.map(challenge).or(unnamed).filter(|_| word_count(&page.full_text) <= MOST_WORDS)
}

/// The captcha that a page or a form embeds. Prose that only mentions one does not count.
pub(crate) fn captcha(html: &str) -> Option<&'static str> {
    let document = page::parse_html(html);
    let marks: Vec<String> =
        document.root_element().descendent_elements().filter_map(embedding_marks).collect();
    let embedded =
        |markers: &[&str]| marks.iter().any(|mark| markers.iter().any(|marker| mark.contains(marker)));
    CAPTCHAS.iter().find(|(_, markers)| embedded(markers)).map(|(name, _)| *name)
}

fn embedding_marks(element: ElementRef<'_>) -> Option<String> {
    let name = element.value().name();
    let attributes: &[&str] = match name {
        "script" | "iframe" | "img" => &["src"],
        "input" | "textarea" => &["name"],
        "div" | "button" | "span" => &["class"],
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
    fn finds_embedded_captchas_only() {
        assert_eq!(captcha(r#"<form><div class="cf-turnstile"></div></form>"#), Some("Turnstile"));
        assert_eq!(captcha(r#"<input name="captcha_id">"#), Some("a captcha"));
        assert_eq!(captcha(r#"<h2 id="captcha">No captcha</h2><code>g-recaptcha</code>"#), None);
    }
}
