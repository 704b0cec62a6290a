//! Pages and forms over plain HTTP, with a cookie jar that belongs to one visitor.

use http::Method;
use url::Url;

use crate::drive::Session;
use crate::formats::pattern::pattern;
use crate::trace::{Cause, Exchange, Stop};
use crate::wire::browser::{BrowserState, Cookie};
use crate::wire::identity::client::REDIRECT_URI;
use crate::wire::{Call, Effect, Reach};

/// Sends `call` and follows its redirects with the cookies in `state`. The OAuth redirect is handed back instead.
pub(super) async fn load(
    session: &Session,
    state: &mut BrowserState,
    mut call: Call,
) -> Result<(Exchange, Option<Url>), Stop> {
    let asked = call.url.clone();
    for _ in 0..=session.gate.limits().redirects {
        let mut hop = call.clone().accept("text/html,*/*;q=0.8").reach(Reach::Linked).no_redirects();
        if let Some(cookies) = cookies_for(state, &call.url) {
            hop = hop.header("cookie", &cookies);
        }
        let mut answer = session.gate.send(hop).await?;
        answer.headers("set-cookie").for_each(|header| keep(state, &call.url, header));
        let status = answer.status().filter(|status| (300..400).contains(status));
        let next = status.and(answer.header("location")).and_then(|location| call.url.join(location).ok());
        answer.asked = (call.url != asked).then(|| asked.clone());
        match next {
            Some(next) if !next.as_str().starts_with(REDIRECT_URI) => {
                let keeps_body = matches!(status, Some(307 | 308)) && next.origin() == call.url.origin();
                if !keeps_body {
                    call = Call::new(Method::GET, call.url, call.why.purpose, Effect::Read);
                }
                call.url = next;
            }
            caught => return Ok((answer, caught)),
        }
    }
    Err(Stop::new(Cause::OverLimit, format!("{} leads through too many redirects.", asked.path())))
}

/// Paths are not told apart: a later cookie of one name stands for the earlier.
pub(super) fn cookies_for(state: &BrowserState, url: &Url) -> Option<String> {
    let pairs: Vec<_> = state
        .cookies
        .iter()
        .filter(|cookie| covers(&cookie.domain, url))
        .map(|cookie| format!("{}={}", cookie.name, cookie.value))
        .collect();
    (!pairs.is_empty()).then(|| pairs.join("; "))
}

/// A leading dot takes in the subdomains.
fn covers(domain: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == domain.trim_start_matches('.') || domain.starts_with('.') && host.ends_with(domain)
}

fn keep(state: &mut BrowserState, from: &Url, header: &str) {
    let Some((name, value)) = header.split(';').next().and_then(|pair| pair.trim().split_once('=')) else {
        return;
    };
    let wider = pattern!(r"; *domain=\.?([^; ]+)").captures(header).map(|found| format!(".{}", &found[1]));
    let is_allowed =
        |domain: &String| covers(domain, from) && psl::domain_str(domain.trim_start_matches('.')).is_some();
    let domain = wider.filter(is_allowed).unwrap_or_else(|| from.host_str().unwrap_or_default().to_owned());
    state.cookies.retain(|cookie| cookie.name != name || cookie.domain != domain);
    if !value.is_empty() && !pattern!(r"; *(max-age=(0|-\d+)\b|expires=[^;]*1970)").is_match(header) {
        let (name, value, secure) = (name.to_owned(), value.to_owned(), from.scheme() == "https");
        state.cookies.push(Cookie {
            name,
            value,
            domain,
            path: Some("/".into()),
            secure,
            ..Cookie::default()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_back_only_to_where_it_belongs() {
        let [own, sibling, other] = ["a.example.com", "b.example.com", "example.org"]
            .map(|host| Url::parse(&format!("https://{host}")).unwrap());
        let mut state = BrowserState::default();
        for header in
            ["s=1", "wide=2; Domain=example.com", "grab=3; Domain=com", "gone=4", "gone=x; Max-Age=0"]
        {
            keep(&mut state, &own, header);
        }
        assert_eq!(cookies_for(&state, &own).unwrap(), "s=1; wide=2; grab=3");
        assert_eq!(cookies_for(&state, &sibling).unwrap(), "wide=2");
        assert_eq!(cookies_for(&state, &other), None);
    }
}
