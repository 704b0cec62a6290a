//! A mail from a product: the links and codes in it that may confirm an address or sign someone in.

use mail_parser::{MessageParser, MessagePart, MimeHeaders, PartType};
use percent_encoding::percent_decode_str;
use scraper::Html;
use url::Url;

use crate::formats::form::Form;
use crate::formats::page::parse_html;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::words::Words;

#[derive(Debug, Clone, Default)]
pub(crate) struct Mail {
    pub subject: String,
    pub text: String,
    /// One-time links, the likeliest first. Links that undo or report something are left out.
    pub links: Vec<Url>,
    /// One-time codes, the likeliest first.
    pub codes: Vec<String>,
}

const CONFIRMS: &[&str] = &[
    "verify",
    "verification",
    "confirm",
    "confirmation",
    "activate",
    "activation",
    "validate",
    "magic",
    "sign in",
    "log in",
    "claim",
    "complete",
    "approve",
];
const UNDOES: &[&str] = &[
    "unsubscribe",
    "opt out",
    "report",
    "not me",
    "wasn t me",
    "did not",
    "didn t",
    "cancel",
    "deny",
    "preference",
];

/// The widths at which mailers break lines.
const SHORTEST_FULL_LINE: usize = 70;
const LONGEST_FULL_LINE: usize = 80;

fn link_pattern() -> &'static Pattern {
    pattern!(r#"https?://[^\s<>"\[\]]+"#)
}

impl Mail {
    pub fn read(raw: &[u8]) -> Self {
        let Some(message) = MessageParser::default().parse(raw) else { return Self::default() };
        let subject = message.subject().unwrap_or_default().to_owned();
        let mut text = String::new();
        let mut links = Vec::new();
        for part in &message.parts {
            match &part.body {
                PartType::Text(plain) => {
                    let plain = unwrapped(&unflowed(part, plain));
                    links.extend(plain_links(&plain));
                    text.push_str(&plain);
                }
                PartType::Html(html) => {
                    let page = parse_html(html);
                    let shown = shown_text(&page);
                    links.extend(anchors(&page).chain(plain_links(&shown)));
                    text.push_str(&shown);
                }
                _ => continue,
            }
            text.push('\n');
        }
        let codes = codes_in(&format!("{subject}\n{}", link_pattern().replace_all(&text, " ")));
        Self { subject, text, links: rank(links), codes }
    }

    /// The text with each address cut back to its origin.
    pub fn text_without_links(&self) -> String {
        let origin = |found: &regex::Captures| {
            Url::parse(&found[0]).map(|url| url.origin().ascii_serialization() + "/…")
        };
        link_pattern()
            .replace_all(&self.text, |found: &regex::Captures| origin(found).unwrap_or_default())
            .into_owned()
    }
}

/// The values in a link that are long enough to be its one-time token.
pub(crate) fn tokens_in(link: &Url) -> Vec<String> {
    let query = link.query_pairs().map(|(_, value)| value.into_owned());
    let fragment = link.fragment().unwrap_or_default().split(['/', '=', '&', '?']);
    let path = link
        .path()
        .split('/')
        .chain(fragment)
        .map(|part| percent_decode_str(part).decode_utf8_lossy().into());
    query.chain(path).filter(|value| is_token(value)).collect()
}

/// The same for the page at `url` that a link leads to: in its address, its forms' addresses and their hidden fields.
pub(crate) fn tokens_on_page(url: &Url, forms: &[Form]) -> Vec<String> {
    let actions = forms.iter().filter_map(|form| url.join(&form.action).ok());
    let hidden = forms.iter().flat_map(|form| &form.fields).filter(|field| field.kind == "hidden");
    let values = hidden.map(|field| field.value.clone());
    // A short value is an id, and one with a slash in front is where to go next.
    let values = values.filter(|value| value.len() >= 16 && !value.starts_with('/') && is_token(value));
    actions.chain([url.clone()]).flat_map(|url| tokens_in(&url)).chain(values).collect()
}

fn is_token(value: &str) -> bool {
    let mixed_case = value.chars().skip(1).filter(char::is_ascii_uppercase).count() > 2;
    let random = mixed_case || value.contains(|c: char| c.is_ascii_digit());
    let numeric = value.len() >= 6 && value.bytes().all(|b| b.is_ascii_digit());
    numeric || value.len() >= 12 && random && !value.contains(['@', ' ']) && !value.contains("://")
}

/// Joins the lines that `format=flowed` has folded (RFC 3676).
fn unflowed(part: &MessagePart, text: &str) -> String {
    let says = |name, value: &str| {
        part.content_type()
            .and_then(|kind| kind.attribute(name))
            .is_some_and(|it| it.eq_ignore_ascii_case(value))
    };
    let text = text.replace("\r\n", "\n");
    if !says("format", "flowed") {
        return text;
    }
    text.replace("\n ", "\n").replace(" \n", if says("delsp", "yes") { "" } else { " " })
}

/// Joins an address that is broken over lines: between angle brackets (RFC 3986, appendix C), or at a full line.
fn unwrapped(text: &str) -> String {
    let joined = |found: &regex::Captures| found[0].split_whitespace().collect::<String>();
    let text = pattern!(r"<https?://[^<>]+>").replace_all(text, joined);
    let mut whole = String::new();
    // The length of the line before, if an address runs to its end.
    let mut open = 0;
    for line in text.lines() {
        let is_rest = open >= SHORTEST_FULL_LINE
            && line.len() <= open
            && pattern!(r"^[\w%&=+/.~:#?-]+$").is_match(line)
            && line.contains(|c: char| c.is_ascii_digit() || "%&=_".contains(c))
            && !line.contains("://");
        if !is_rest {
            whole.push('\n');
        }
        whole.push_str(line);
        let ends_in_address = is_rest || pattern!(r"https?://\S+$").is_match(line);
        open = if ends_in_address && line.len() <= LONGEST_FULL_LINE { line.len() } else { 0 };
    }
    whole.trim_start().replace("&amp;", "&")
}

fn shown_text(page: &Html) -> String {
    let shown = page.root_element().descendants().filter(|node| {
        let parent = node.parent().and_then(|parent| parent.value().as_element());
        !parent.is_some_and(|parent| matches!(parent.name(), "style" | "script" | "title"))
    });
    let pieces = shown.filter_map(|node| node.value().as_text()).map(|text| text.trim());
    pieces.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

fn anchors(page: &Html) -> impl Iterator<Item = (Url, String)> {
    page.root_element().descendent_elements().filter(|element| element.value().name() == "a").filter_map(
        |anchor| {
            let url = Url::parse(anchor.attr("href")?).ok().filter(|url| url.scheme().starts_with("http"))?;
            Some((url, anchor.text().collect()))
        },
    )
}

/// Each link with the sentence that leads to it.
fn plain_links(text: &str) -> Vec<(Url, String)> {
    let with_lead = |found: regex::Match| {
        let url = Url::parse(found.as_str().trim_end_matches(['.', ',', ')', ';', '!', '*', '\''])).ok()?;
        let before = text.get(..found.start())?.trim_end().trim_end_matches('.');
        Some((url, before.rsplit(['\n', '.']).next()?.to_owned()))
    };
    link_pattern().find_iter(text).filter_map(with_lead).collect()
}

fn rank(links: Vec<(Url, String)>) -> Vec<Url> {
    let score = |(url, label): &(Url, String)| {
        let (path, label) =
            (Words::of(&format!("{} {}", url.path(), url.fragment().unwrap_or_default())), Words::of(label));
        let wanted = !path.has_any(UNDOES) && !label.has_any(UNDOES) && !tokens_in(url).is_empty();
        wanted.then(|| 2 * u8::from(path.has_any(CONFIRMS)) + u8::from(label.has_any(CONFIRMS)))
    };
    best_first(links.iter().filter_map(|link| Some((score(link)?, link.0.clone()))).collect())
}

/// What the text announces as a code, the likeliest first.
pub(crate) fn codes_in(text: &str) -> Vec<String> {
    let tokens = pattern!(r"[0-9]{3} [0-9]{3}\b|[a-z0-9][a-z0-9_.@-]*[a-z0-9]");
    let scored = tokens.find_iter(text).filter_map(|found| {
        let code = found.as_str().replace(' ', "");
        let digits = code.bytes().filter(u8::is_ascii_digit).count();
        let lead: Vec<&str> = text.get(..found.start())?.split_whitespace().rev().take(14).collect();
        let trail: Vec<&str> = text.get(found.end()..)?.split_whitespace().take(4).collect();
        let names = ["code", "otp", "pin", "passcode", "token", "one time password"];
        let announced = [&lead, &trail].iter().any(|words| Words::of(&words.join(" ")).has_any(&names));
        let set_apart = lead.first().is_some_and(|word| word.ends_with(':') || *word == "is")
            || text.lines().any(|line| line.trim() == found.as_str());
        let capitals =
            !code.contains(|c: char| c.is_lowercase()) && (digits > 0 || set_apart && code.len() >= 6);
        let shaped = (4..=12).contains(&code.len()) && capitals
            || set_apart && (is_token(&code) || digits > 1 && code.len() >= 6);
        let year = digits == 4 && code.len() == 4 && code.starts_with("20") && !set_apart;
        // What stands just before a number says what it is: "code is", or else "Account number:".
        let label = Words::of(&lead[..lead.len().min(3)].join(" "));
        let is_other =
            label.has_any(&["number", "id", "order", "reference", "date", "postal", "zip", "promo"]);
        let is_named = label.has_any(&names) && !is_other;
        let is_usual = digits == code.len() && digits == 6;
        let score =
            4 * u8::from(is_named) + 3 * u8::from(!is_other) + 2 * u8::from(set_apart) + u8::from(is_usual);
        let dotted = code.contains('.') && code.len() < 40;
        (announced && shaped && !year && !dotted && !code.contains('@')).then_some((score, code))
    });
    best_first(scored.collect())
}

fn best_first<T: PartialEq>(mut scored: Vec<(u8, T)>) -> Vec<T> {
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let mut best = Vec::new();
    for (_, item) in scored {
        if !best.contains(&item) {
            best.push(item);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mail(kind: &str, body: &str) -> Mail {
        let head = "Subject: Welcome\r\nContent-Transfer-Encoding: quoted-printable";
        Mail::read(format!("{head}\r\nContent-Type: text/{kind}\r\n\r\n{body}").as_bytes())
    }

    #[test]
    fn finds_a_link_that_is_folded_across_lines() {
        let mail =
            mail("plain", "See https://a.test/docs.\r\nConfirm (https://a.test/v?=\r\nt=3Dabc123def456ghi).");
        assert_eq!(mail.links, [Url::parse("https://a.test/v?t=abc123def456ghi").unwrap()]);
        assert_eq!(tokens_in(&mail.links[0]), ["abc123def456ghi"]);
    }

    #[test]
    fn joins_a_link_that_is_flowed_wrapped_or_in_brackets() {
        let link = format!("https://a.test/confirm/{}", "a1b2c3d4e5".repeat(7));
        let (head, tail) = link.split_at(76);
        for (kind, body) in [
            ("plain; format=flowed; delsp=yes".to_owned(), format!("{head}=20\r\n{tail}")),
            ("plain".into(), format!("Open\r\n{head}\r\n{tail}\r\nThanks")),
            ("plain".into(), format!("Open <{head}\r\n   {tail}>.")),
            ("plain".into(), format!("[{link}]({link})")),
        ] {
            assert_eq!(mail(&kind, &body).links[0].as_str(), link, "{body}");
        }
    }

    #[test]
    fn prefers_the_confirming_link_and_drops_the_undoing_one() {
        let mail = mail(
            "html",
            "<a href=3D'https://t.test/c/1111111111aaaa'>Our blog</a><a href=3D'https://t.test/c/2222222222bbbb'>Unsubscribe</a>\
             <a href=3D'https://t.test/c/3333333333cccc'>Activate account</a>",
        );
        let paths: Vec<_> = mail.links.iter().map(Url::path).collect();
        assert_eq!(paths, ["/c/3333333333cccc", "/c/1111111111aaaa"]);
    }

    #[test]
    fn tells_a_code_from_other_numbers() {
        assert_eq!(mail("plain", "Your code is 482 913. It lasts 10 minutes. (c) 2026").codes, ["482913"]);
        assert_eq!(
            mail("html", "<style>p{color:#112233}</style><p>Enter this code</p><b>WDJB-MJHT</b>").codes,
            ["WDJB-MJHT"]
        );
        let among = "Customer number: 40917723\r\nSince: 20290301\r\nYour code is 118204.";
        assert_eq!(mail("plain", among).codes[0], "118204");
        assert!(mail("plain", "Order 123456 has shipped to 94107.").codes.is_empty());
    }
}
