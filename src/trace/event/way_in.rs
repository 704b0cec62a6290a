//! Getting in and leaving. These events point at the calls that matter; graders check the calls themselves.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Cause, EntryId, Exchange, McpCall, Purpose, Stop, Thing};
use crate::formats::answer::api_error::ApiError;
use crate::formats::answer::challenge::{self, Challenge};
use crate::formats::text::pattern::pattern;
use crate::lexicon::asks::Hurdle;
use crate::lexicon::key_candidates;
use crate::trace::{Seq, Trace};

/// A way in, the best for an agent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Way {
    #[strum(to_string = "calling without a key")]
    Keyless,
    #[strum(to_string = "a key from one call")]
    InstantKey,
    #[strum(to_string = "paying per call")]
    PayPerCall,
    #[strum(to_string = "auth.md registration")]
    AgentIdentity,
    #[strum(to_string = "client credentials")]
    ClientCredentials,
    #[strum(to_string = "sign-up by API")]
    ApiSignUp,
    #[strum(to_string = "a magic link")]
    MagicLink,
    #[strum(to_string = "the sign-up form")]
    FormSignUp,
    #[strum(to_string = "OAuth sign-in")]
    AuthorizationCode,
    #[strum(to_string = "the device flow")]
    DeviceFlow,
    #[strum(to_string = "back-channel approval")]
    Backchannel,
    #[strum(to_string = "single sign-on")]
    SingleSignOn,
    /// A person's help, and so no way in.
    #[strum(to_string = "the auditor's credential")]
    Given,
}

impl Way {
    pub fn is_agent_native(self) -> bool {
        self <= Self::ClientCredentials
    }

    pub fn makes_account(self) -> bool {
        matches!(
            self,
            Self::InstantKey | Self::AgentIdentity | Self::ApiSignUp | Self::MagicLink | Self::FormSignUp
        )
    }
}

/// One way in that the drive found, and how far it led.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WayIn {
    pub way: Way,
    /// The event that shows it on offer. 0 for what the auditor gave.
    pub offered: Seq,
    /// The calls and pages that it took, up to the first working call.
    pub steps: Vec<Seq>,
    /// The names of the fields that sign-up had filled in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asked: Vec<String>,
    /// The answer that made the account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed_up: Option<Seq>,
    /// The answer that took a mailed link or code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<Seq>,
    /// It used an account that was come by in another way.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub with_account: bool,
    /// A model or an agent took it, so the time between its calls is not the product's.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub driven: bool,
    /// The first call that worked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Seq>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halt: Option<Halt>,
}

impl WayIn {
    pub fn new(way: Way, offered: Seq) -> Self {
        let (steps, asked, signed_up, confirmed, with_account, driven, proof, halt) = Default::default();
        Self { way, offered, steps, asked, signed_up, confirmed, with_account, driven, proof, halt }
    }
}

/// Why a way did not lead in.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub(crate) enum Halt {
    Person {
        #[serde(rename = "gate")]
        hurdle: Hurdle,
        evidence: Seq,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        screenshot: Option<Seq>,
    },
    /// Bot management answered in the product's place.
    Challenge {
        evidence: Seq,
    },
    /// It is for those who have an account or a client already.
    NeedsAccount,
    /// The product did not do what it offered.
    Fault {
        reason: String,
        evidence: Seq,
    },
    Drive(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Drive(stop)
    }
}

impl Halt {
    /// For a part of the drive that only needs to say why it did not go on.
    pub fn into_stop(self) -> Stop {
        match self {
            Self::Drive(stop) => stop,
            Self::Challenge { .. } => Stop::new(Cause::Blocked, "The drive met a bot challenge."),
            other => Stop::stuck(format!("The drive could not go on: {}.", other.reason())),
        }
    }

    /// What happened, as a clause.
    pub fn reason(&self) -> String {
        match self {
            Self::Person { hurdle, .. } => format!("it takes {hurdle}"),
            Self::Challenge { .. } => "it met a bot challenge".to_owned(),
            Self::NeedsAccount => "it needs an account or a client first".to_owned(),
            Self::Fault { reason, .. } | Self::Drive(Stop { reason, .. }) => {
                reason.trim_end_matches('.').to_owned()
            }
        }
    }
}

/// A mail to one of the drive's addresses, with its links and codes scrubbed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MailReceived {
    pub to: String,
    pub subject: String,
    pub text: String,
    /// A person read it, and pasted its link or code at the terminal.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub pasted: bool,
}

/// The trail from a refusal to the authorization server, as far as it led.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OauthTrail {
    /// The anonymous call that was refused.
    pub refusal: Option<Seq>,
    /// The answer with the resource's metadata.
    pub resource: Option<Seq>,
    /// The issuer whose metadata was looked for.
    pub issuer: String,
    /// The answer with the server's metadata.
    pub server: Option<Seq>,
    /// The spec, where only its security schemes tell of the server.
    pub declared: Option<Seq>,
}

/// What a product offers to the person behind an account that the drive made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// The answer with the claim link or token.
    pub offered: Seq,
    /// The link's page, or the answer that started the ceremony.
    pub answer: Seq,
    /// The answer that ended the ceremony.
    pub finished: Option<Seq>,
}

/// The removal of a key, a grant or an account, with the calls around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Departure {
    pub thing: Thing,
    pub entry: EntryId,
    pub removal: Seq,
    pub rechecks: Vec<Recheck>,
    /// Later reads of what an account held.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remains: Vec<Seq>,
}

/// One credential, tried before a removal and then until it failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recheck {
    pub credential: String,
    pub before: Seq,
    pub after: Vec<Seq>,
}

/// What a key was asked to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum KeyKind {
    Full,
    /// With one reading scope.
    Narrow,
    /// With a lifetime of days.
    Expiring,
    /// With a lifetime of a second.
    Fleeting,
}

impl KeyKind {
    pub fn lifetime(self) -> Option<SignedDuration> {
        match self {
            Self::Full | Self::Narrow => None,
            Self::Expiring => Some(SignedDuration::from_hours(7 * 24)),
            Self::Fleeting => Some(SignedDuration::from_secs(1)),
        }
    }
}

/// A call that tests a credential, over HTTP or MCP.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub seq: Seq,
    pub label: String,
    pub url: Url,
    pub worked: bool,
    pub refused: bool,
    pub control: Option<Seq>,
    pub exchange: Option<Exchange>,
}

impl From<Exchange> for Trial {
    fn from(answer: Exchange) -> Self {
        // A redirect to a login page ends in a 200 too.
        let is_page = answer.media_type().is_some_and(|kind| kind == "text/html");
        let is_hidden = matches!(answer.why.purpose, Purpose::Anonymous | Purpose::AfterRemoval)
            && answer.hides_graphql_query();
        Self {
            seq: answer.seq,
            label: answer.label(),
            url: answer.asked_url().clone(),
            worked: answer.worked() && !is_page && answer.bot_challenge().is_none(),
            refused: answer.refuses_credential() || is_hidden,
            control: answer.why.control,
            exchange: Some(answer),
        }
    }
}

impl From<McpCall> for Trial {
    fn from(call: McpCall) -> Self {
        Self {
            seq: call.seq,
            label: format!("MCP {}", call.tool().unwrap_or(&call.method)),
            url: call.endpoint.clone(),
            worked: call.worked(),
            refused: call.refuses_credential(),
            control: call.why.control,
            exchange: call.exchange,
        }
    }
}

impl Trial {
    pub fn status(&self) -> Option<u16> {
        self.exchange.as_ref()?.status()
    }

    pub fn inconclusive(&self) -> Option<Stop> {
        self.exchange.as_ref()?.inconclusive()
    }
}

impl Trace {
    pub fn trial(&self, seq: Seq) -> Option<Trial> {
        match &self.event(seq)?.kind {
            super::Kind::Http(exchange) => Some(Exchange::clone(exchange).into()),
            super::Kind::Mcp(call) => Some(McpCall::clone(call).into()),
            _ => None,
        }
    }
}

impl Exchange {
    /// Whether it is what a site answers where it has no API: a 404 or a 405, or a page that is no log-in.
    pub fn finds_no_route(&self) -> bool {
        let is_page = self.succeeded() && self.media_type().is_some_and(|kind| kind == "text/html");
        matches!(self.status(), Some(404 | 405)) || is_page && !self.refuses_credential()
    }

    /// What may be a credential in its body or headers, the likeliest first.
    pub fn tokens(&self) -> Vec<String> {
        let is_one_word = |text: &str| !text.trim().contains([' ', '<', '\n']);
        let in_body = match self.json() {
            Some(json) => key_candidates::in_json(json),
            // Some frameworks call any string HTML.
            None if self.media_type().is_some_and(|kind| kind == "text/plain")
                || is_one_word(&self.text()) =>
            {
                key_candidates::in_text(&self.text())
            }
            None => Vec::new(),
        };
        let headers = self.response.iter().flat_map(|response| &response.headers);
        let in_headers = headers
            .filter(|(name, _)| {
                pattern!("authorization|^(x-)?token$|(auth|access|session|api)-(token|key)")
                    .is_match(name.as_str())
            })
            .filter_map(|(_, value)| Some(value.to_str().ok()?.rsplit(' ').next()?.to_owned()));
        in_body.into_iter().map(|candidate| candidate.value).take(2).chain(in_headers).collect()
    }

    /// The cookies that it sets, as a `Cookie` header would return them.
    pub fn cookies(&self) -> Option<String> {
        let pairs: Vec<_> =
            self.headers("set-cookie").filter_map(|cookie| cookie.split(';').next()).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }

    pub fn bot_challenge(&self) -> Option<Challenge> {
        let response = self.response.as_ref()?;
        challenge::detect(response.status, &response.headers, &self.text())
    }

    /// Whether the answer turns the caller away for want of a good credential, whatever its status.
    pub fn refuses_credential(&self) -> bool {
        let says_so = |status| {
            let error = ApiError::read(status, &self.text());
            pattern!(
                r"unauthori[sz]ed|unauthenticated|not.(authed|authenticated|logged.in)|authentication.(is.)?(required|failed)|(invalid|missing|expired|revoked|no).(api.?key|auth|credential|(access.)?token)|(api.?key|token) (is )?(required|missing|invalid)"
            )
            .is_match(&format!("{} {}", error.code.unwrap_or_default(), error.message))
        };
        let at_login =
            || self.asked.is_some() && pattern!("/(log|sign)[-_]?in").is_match(self.request.url.path());
        match self.status() {
            Some(403) if pattern!(r"\b(plan|upgrade|subscription)\b").is_match(&self.text()) => says_so(403),
            Some(401 | 403) => self.bot_challenge().is_none(),
            Some(status @ (200..300 | 400 | 422)) if !self.worked() => {
                says_so(status) || self.wants_graphql_sign_in()
            }
            Some(200..300) => self.json().is_none() && at_login(),
            _ => false,
        }
    }
}
