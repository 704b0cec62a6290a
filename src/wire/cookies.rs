//! The one cookie jar (RFC 6265): for a call's redirects, for an MCP connection and for plain forms.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cookie_store::{CookieDomain, CookieStore};
use url::Url;

use super::browser::Cookie;
use crate::formats::text::public_suffix::registrable;

/// Its clones share their cookies.
#[derive(Clone, Default)]
pub(crate) struct Jar(Arc<Mutex<CookieStore>>);

impl Jar {
    /// A jar with those of a browser's cookies that have not expired.
    pub fn of(cookies: &[Cookie]) -> Self {
        let (jar, now) = (Self::default(), jiff::Timestamp::now().as_second() as f64);
        for cookie in cookies.iter().filter(|cookie| cookie.expires.is_none_or(|end| end < 0.0 || end > now))
        {
            if let Ok(origin) = format!("https://{}/", cookie.domain.trim_start_matches('.')).parse() {
                jar.keep(&origin, &set_cookie(cookie));
            }
        }
        jar
    }

    /// Its cookies as a browser takes them, each for the length of the session.
    pub fn cookies(&self) -> Vec<Cookie> {
        let store = self.store();
        let cookies = store.iter_unexpired().filter_map(|cookie| {
            let domain = match &cookie.domain {
                CookieDomain::HostOnly(host) => host.clone(),
                CookieDomain::Suffix(domain) => format!(".{domain}"),
                CookieDomain::NotPresent | CookieDomain::Empty => return None,
            };
            Some(Cookie {
                name: cookie.name().to_owned(),
                value: cookie.value().to_owned(),
                domain,
                path: Some(String::from(&cookie.path)),
                expires: None,
                http_only: cookie.http_only() == Some(true),
                secure: cookie.secure() == Some(true),
                same_site: cookie.same_site().map(|policy| policy.to_string()),
            })
        });
        cookies.collect()
    }

    /// Takes in one `Set-Cookie` header of an answer from `url`.
    pub fn keep(&self, url: &Url, header: &str) {
        let Ok(cookie) = cookie_store::Cookie::parse(header.to_owned(), url) else { return };
        let is_for_public_suffix = matches!(&cookie.domain, CookieDomain::Suffix(domain)
            if registrable(domain).is_none() && url.host_str() != Some(domain.as_str()));
        if !is_for_public_suffix {
            self.store().insert(cookie, url).ok();
        }
    }

    /// The `Cookie` header for a request to `url`, with longer paths first.
    pub fn header_for(&self, url: &Url) -> Option<String> {
        let store = self.store();
        let mut cookies = store.matches(url);
        cookies.sort_by_key(|cookie| (std::cmp::Reverse(cookie.path.len()), cookie.name().to_owned()));
        let pairs: Vec<_> =
            cookies.iter().map(|cookie| format!("{}={}", cookie.name(), cookie.value())).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }

    /// The same, after the cookies that the call has of its own. Of two with one name, the call's stands.
    pub(super) fn added_to(&self, own: &str, url: &Url) -> Option<String> {
        let name = |pair: &str| pair.split('=').next().unwrap_or_default().trim().to_owned();
        let (kept, taken) = (self.header_for(url)?, own.split(';').map(name).collect::<Vec<_>>());
        let new = kept.split("; ").filter(|pair| !taken.contains(&name(pair)));
        Some([own].into_iter().filter(|own| !own.is_empty()).chain(new).collect::<Vec<_>>().join("; "))
    }

    fn store(&self) -> MutexGuard<'_, CookieStore> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The `Set-Cookie` header that gives a browser's cookie. A leading dot takes in the subdomains.
fn set_cookie(cookie: &Cookie) -> String {
    let mut header =
        format!("{}={}; Path={}", cookie.name, cookie.value, cookie.path.as_deref().unwrap_or("/"));
    let attributes = [
        cookie.domain.strip_prefix('.').map(|domain| format!("Domain={domain}")),
        cookie.same_site.as_ref().map(|policy| format!("SameSite={policy}")),
        cookie.secure.then(|| "Secure".to_owned()),
        cookie.http_only.then(|| "HttpOnly".to_owned()),
    ];
    for attribute in attributes.into_iter().flatten() {
        write!(header, "; {attribute}").ok();
    }
    header
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    fn filled() -> Jar {
        let jar = Jar::default();
        for header in [
            "own=1",
            "wide=2; Domain=example.com",
            "safe=3; Domain=example.com; Secure",
            "deep=4; Path=/app",
            "grab=5; Domain=com",
            "gone=6",
            "gone=x; Max-Age=0",
        ] {
            jar.keep(&url("https://a.example.com/"), header);
        }
        jar
    }

    #[test]
    fn a_cookie_goes_back_only_to_where_it_belongs_also_by_way_of_a_browser() {
        for jar in [filled(), Jar::of(&filled().cookies())] {
            for (address, sent) in [
                ("https://a.example.com/app/keys", Some("deep=4; own=1; safe=3; wide=2")),
                ("https://b.example.com/", Some("safe=3; wide=2")),
                ("http://click.example.com/", Some("wide=2")),
                ("https://other.com/", None),
            ] {
                assert_eq!(jar.header_for(&url(address)).as_deref(), sent, "{address}");
            }
        }
    }

    #[test]
    fn a_calls_own_cookie_is_not_replaced() {
        let sent = filled().added_to("wide=mine", &url("https://b.example.com/"));
        assert_eq!(sent.unwrap(), "wide=mine; safe=3");
    }
}
