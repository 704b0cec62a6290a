//! Pages and forms over plain HTTP, with a cookie jar that belongs to one visitor.

use http::Method;
use url::Url;

use crate::drive::Session;
use crate::trace::{Cause, Exchange, Stop};
use crate::wire::browser::BrowserState;
use crate::wire::identity::client::REDIRECT_URI;
use crate::wire::{Call, Effect, Jar, Reach};

/// Sends `call` and follows its redirects with the cookies in `state`. The OAuth redirect is handed back instead.
pub(super) async fn load(
    session: &Session,
    state: &mut BrowserState,
    mut call: Call,
) -> Result<(Exchange, Option<Url>), Stop> {
    let (asked, jar) = (call.url.clone(), Jar::of(&state.cookies));
    for _ in 0..=session.gate.limits().redirects {
        let hop = call.clone().accept("text/html,*/*;q=0.8").reach(Reach::Linked).no_redirects();
        let mut answer = session.gate.send(hop.cookies(&jar)).await?;
        state.cookies = jar.cookies();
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

pub(super) fn cookies_for(state: &BrowserState, url: &Url) -> Option<String> {
    Jar::of(&state.cookies).header_for(url)
}
