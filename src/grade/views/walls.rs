//! What stopped a way in, read from the exchanges themselves. What the drive concluded there counts for nothing.

use url::Url;

use super::Views;
use crate::formats::answer::api_error::{ApiError, Complaint};
use crate::formats::auth::oauth::ServerMetadata;
use crate::formats::auth::www_authenticate;
use crate::formats::form::{self, Form};
use crate::formats::openapi::Operation;
use crate::formats::page::Page;
use crate::lexicon::account::{self, Role};
use crate::lexicon::asks::{Asks, Hurdle};
use crate::lexicon::forms;
use crate::lexicon::signs;
use crate::trace::{Exchange, Placeholder, Purpose, Seq, Way, WayIn, events_of};

/// Something of the product's that ended a way in.
#[derive(Clone, Debug)]
pub(crate) struct Wall {
    pub kind: WallKind,
    /// The exchange that shows it.
    pub evidence: Seq,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WallKind {
    Person(Hurdle),
    /// Bot management answered in the product's place.
    Challenge,
    /// The product did not do what it offered, as this clause says.
    Fault(String),
}

impl Wall {
    /// What happened, as a clause.
    pub fn reason(&self) -> String {
        match &self.kind {
            WallKind::Person(hurdle) => format!("it takes {hurdle}"),
            WallKind::Challenge => "it met a bot challenge".to_owned(),
            WallKind::Fault(reason) => reason.clone(),
        }
    }
}

/// The end of one way in: the exchange that its record cites, and the credentials that were tried after that.
pub(super) struct LastSteps<'v, 't> {
    views: &'v Views<'t>,
    record: &'v WayIn,
    cited: &'t Exchange,
    tries: Vec<&'t Exchange>,
}

impl<'v, 't> LastSteps<'v, 't> {
    /// `recorded` is the event that holds `record`.
    pub fn new(views: &'v Views<'t>, record: &'v WayIn, recorded: Seq, cited: &'t Exchange) -> Self {
        // The page or the spec that offers a way was read long before the way was tried.
        let from = record.steps.first().map_or(recorded, |first| cited.seq.max(*first));
        let is_try = |answer: &&Exchange| {
            (from..recorded).contains(&answer.seq)
                && matches!(answer.why.purpose, Purpose::Proof | Purpose::SignIn)
        };
        // MCP refuses inside an HTTP answer that succeeded.
        let only_carries = |answer: &&Exchange| {
            answer.succeeded() && views.mcp_calls().any(|call| call.http == Some(answer.seq))
        };
        let tries = views.trace.answers().filter(is_try).filter(|answer| !only_carries(answer)).collect();
        Self { views, record, cited, tries }
    }

    pub fn wall(&self) -> Option<Wall> {
        let at_cited = |kind| Wall { kind, evidence: self.cited.seq };
        if self.cited.bot_challenge().is_some() {
            return Some(at_cited(WallKind::Challenge));
        }
        if self.cited.outage().is_some() || self.tries.iter().any(|answer| answer.inconclusive().is_some()) {
            return None;
        }
        if self.views.api_outline().is_some_and(|api| api.seq == self.cited.seq)
            && self.record.steps.is_empty()
        {
            return self.required_by_spec().or_else(|| self.on_page()).map(WallKind::Person).map(at_cited);
        }
        self.demanding_refusal().or_else(|| {
            let hurdle = self.on_page().or_else(|| self.in_notice()).map(WallKind::Person);
            hurdle.or_else(|| self.fault().map(WallKind::Fault)).map(at_cited)
        })
    }

    /// A refusal that says what only a person can supply.
    pub fn demanding_refusal(&self) -> Option<Wall> {
        let refusals = std::iter::once(self.cited).chain(self.tries.iter().copied());
        refusals.filter(|answer| is_refusal(answer) && !is_page(answer)).find_map(|answer| {
            let error = ApiError::read(answer.status()?, &answer.text());
            let mut missing =
                error.problems.iter().filter(|problem| problem.complaint() == Complaint::Missing);
            let hurdle = missing.find_map(|problem| Asks::of(problem.path.last()?).hurdle());
            let hurdle = hurdle.or_else(|| hurdle_in(answer))?;
            Some(Wall { kind: WallKind::Person(hurdle), evidence: answer.seq })
        })
    }

    /// Each operation for this way requires a field that only a person can fill.
    fn required_by_spec(&self) -> Option<Hurdle> {
        let role = match self.record.way {
            Way::ApiSignUp => Role::SignUp,
            Way::MagicLink => Role::MagicLink,
            Way::InstantKey => Role::InstantKey,
            _ => return None,
        };
        let operations = account::named_for(&self.views.api_outline()?.spec, role);
        operations.into_iter().map(required_hurdle).collect::<Option<Vec<_>>>()?.first().copied()
    }

    fn on_page(&self) -> Option<Hurdle> {
        if !is_page(self.cited) {
            return None;
        }
        let rendered =
            events_of!(self.views.trace, Rendered).filter(|(_, page)| page.served == self.cited.seq).last();
        let html = rendered.map_or_else(|| self.cited.text(), |(_, page)| page.html.text());
        let (page, forms) = (Page::from_html(&html, &self.cited.request.url), form::read(&html));
        let is_elsewhere = signs::is_identity_provider(&page.url) && !self.views.is_own_origin(&page.url);
        let is_this_way = self.record.way == Way::SingleSignOn || account_forms(&forms).is_empty();
        if is_elsewhere || (is_this_way && signs::offers_third_party(&page.full_text)) {
            return Some(Hurdle::ThirdParty);
        }
        hurdle_of(&forms).or_else(|| {
            let hurdle = signs::demanded_hurdle(&page.text)?;
            let has_its_field = forms.iter().any(|form| forms::asks_for(form, Asks::Person(hurdle)));
            (hurdle == Hurdle::Approval || has_its_field || self.was_refused_later()).then_some(hurdle)
        })
    }

    /// A notice in an answer that succeeded. It is a wall only if it was borne out, or left nothing to try.
    fn in_notice(&self) -> Option<Hurdle> {
        if is_page(self.cited) || !self.cited.worked() {
            return None;
        }
        let hurdle = hurdle_in(self.cited)?;
        let gave_a_secret =
            Placeholder::is_in(&self.cited.text()) || self.cited.header("set-cookie").is_some();
        (self.was_refused_later() || (hurdle == Hurdle::Approval && !gave_a_secret)).then_some(hurdle)
    }

    fn was_refused_later(&self) -> bool {
        !self.tries.is_empty() && self.tries.iter().all(|answer| is_refusal(answer))
    }

    /// What the product did against a standard or its own offer. A refusal that our request may have earned is none.
    fn fault(&self) -> Option<String> {
        let (answer, status) = (self.cited, self.cited.status()?);
        let lacks = |name: &str| answer.worked() && answer.json().is_none_or(|json| json[name].is_null());
        let is_missing = matches!(status, 404 | 405 | 501);
        let reason = match &answer.why.purpose {
            Purpose::Token { .. } if lacks("access_token") => "the token endpoint gave no token".to_owned(),
            Purpose::StartApproval if lacks("device_code") && lacks("auth_req_id") => {
                format!("{} gave no code to poll with", answer.label())
            }
            Purpose::RegisterClient | Purpose::StartApproval | Purpose::Token { .. } if is_missing => {
                format!("{} is on offer, and answers {status}", answer.label())
            }
            Purpose::Authorize if is_missing && parameter(&answer.request.url, "response_type").is_some() => {
                format!("the authorization page answers {status}")
            }
            Purpose::Authorize => self.faulty_redirect()?.to_owned(),
            Purpose::Confirm if matches!(status, 400 | 410 | 422) && self.is_first_opening() => {
                format!("the link that was just mailed answers {status}")
            }
            Purpose::Pay if !answer.worked() && answer.payment_doubt().is_none() => {
                "it refused a valid payment".to_owned()
            }
            _ => return self.missing_endpoint().or_else(|| self.dead_token()),
        };
        Some(reason)
    }

    fn is_first_opening(&self) -> bool {
        let request = &self.cited.request;
        let mut earlier = self.views.trace.exchanges().take_while(|other| other.seq < self.cited.seq);
        request.method.is_safe() && earlier.all(|other| other.request.url != request.url)
    }

    /// RFC 6749 section 4.1.2 and RFC 9207 say what the redirect back to the client holds.
    fn faulty_redirect(&self) -> Option<&'static str> {
        let back = self.cited.request.url.join(self.cited.header("location")?).ok()?;
        let earlier = self.views.trace.exchanges().take_while(|other| other.seq <= self.cited.seq);
        let asked =
            &earlier.filter(|it| parameter(&it.request.url, "redirect_uri").is_some()).last()?.request.url;
        if !back.as_str().starts_with(&parameter(asked, "redirect_uri")?)
            || parameter(&back, "error").is_some()
        {
            return None;
        }
        let (_, trail) = events_of!(self.views.trace, OauthTrail).next()?;
        let server = self.views.oauth_server(trail)?;
        let is_from_issuer = match parameter(&back, "iss") {
            Some(issuer) => server.issuer().is_none_or(|own| own == issuer),
            None => server.get("authorization_response_iss_parameter_supported") != true,
        };
        if parameter(&back, "code").is_none() {
            Some("the consent page returns to the client without a code")
        } else if parameter(&back, "state") != parameter(asked, "state") {
            Some("the consent page loses the `state`")
        } else {
            (!is_from_issuer).then_some("the redirect's `iss` is not the server's issuer")
        }
    }

    fn missing_endpoint(&self) -> Option<String> {
        let (_, trail) =
            events_of!(self.views.trace, OauthTrail).find(|(_, it)| it.server == Some(self.cited.seq))?;
        let server: ServerMetadata = self.views.oauth_server(trail)?;
        let needed: &[&str] = match self.record.way {
            Way::AuthorizationCode => &["authorization", "token"],
            Way::Backchannel => &["backchannel_authentication", "token"],
            _ => &["token"],
        };
        let missing = needed.iter().find(|name| server.endpoint(name).is_none())?;
        Some(format!("the server's metadata has no `{missing}_endpoint`"))
    }

    /// Only a token that says where it goes can be known to have been put there.
    fn dead_token(&self) -> Option<String> {
        if !self.cited.worked() {
            return None;
        }
        let issued = self.cited.json()?;
        let is_bearer = issued["token_type"].as_str().is_some_and(|kind| kind.eq_ignore_ascii_case("bearer"));
        let sent = format!("Bearer {}", issued["access_token"].as_str()?);
        let refuses_it = |answer: &&Exchange| {
            answer.request.headers.get("authorization").is_some_and(|value| *value == *sent)
                && answer.status() == Some(401)
                && www_authenticate::parse(answer.headers("www-authenticate"))
                    .iter()
                    .any(|it| it.is("bearer"))
        };
        (is_bearer && self.tries.iter().any(refuses_it))
            .then(|| format!("the product refuses the token that {} gave", self.cited.label()))
    }
}

fn is_page(answer: &Exchange) -> bool {
    answer.media_type().is_some_and(|kind| kind == "text/html")
}

fn is_refusal(answer: &Exchange) -> bool {
    !answer.worked() && answer.inconclusive().is_none() && !matches!(answer.status(), Some(300..400))
}

/// The forms that ask for a password or, where none does, for an address or a name to log in with.
fn account_forms(forms: &[Form]) -> Vec<&Form> {
    let asking = |wanted: &[Asks]| -> Vec<&Form> {
        forms.iter().filter(|form| wanted.iter().any(|asks| forms::asks_for(form, *asks))).collect()
    };
    let with_password = asking(&[Asks::Password]);
    if with_password.is_empty() { asking(&[Asks::Email, Asks::Login]) } else { with_password }
}

/// What stands in each form for an account. A captcha on a contact form beside them stops no sign-up.
fn hurdle_of(forms: &[Form]) -> Option<Hurdle> {
    let due = account_forms(forms);
    if due.is_empty() {
        return forms.iter().find_map(forms::hurdle);
    }
    due.into_iter().map(forms::hurdle).collect::<Option<Vec<_>>>()?.first().copied()
}

fn required_hurdle(operation: &Operation) -> Option<Hurdle> {
    let body = operation.request_content()?.schema.as_ref()?.shape();
    let envelopes = body.required().into_iter().filter_map(|name| body.property(name));
    let inner: Vec<&str> = envelopes.flat_map(|envelope| envelope.required()).collect();
    body.required().into_iter().chain(inner).find_map(|name| Asks::of(name).hurdle())
}

fn hurdle_in(answer: &Exchange) -> Option<Hurdle> {
    let said =
        answer.sentences().map_or_else(|| answer.text().into_owned(), |sentences| sentences.join("\n"));
    signs::demanded_hurdle(&said)
}

fn parameter(url: &Url, wanted: &str) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}
