//! Decides how much of an answer may be stored. Whatever is not known to be public is masked.

use serde_json::Value;

use super::Account;
use super::own::Reading;
use crate::formats::answer::api_error;
use crate::formats::mcp::{DISCOVER, INITIALIZE};
use crate::formats::openapi::Version;
use crate::formats::text::pattern::pattern;
use crate::trace::{Exchange, Kind, PageOutcome, Purpose, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    /// A document, or a description of an API. Stored whole.
    Published,
    /// Stored whole, but for what looks like a key.
    Error,
    Data,
    Xml,
    /// HTML that was shown to a signed-in visitor.
    Page,
    /// A script, style or picture of such a page. Only its size is stored.
    Asset,
}

impl Exposure {
    /// `None` if the event holds no answer of the product's.
    pub fn of(event: &Kind, account: Account) -> Option<Self> {
        Some(match event {
            Kind::Http(exchange) => Self::of_exchange(exchange, account),
            Kind::Mcp(call) if describes_server(&call.method) => Self::Published,
            Kind::PageTools(_) => Self::Published,
            Kind::PageCall(call) if call.outcome == PageOutcome::Threw => Self::Error,
            Kind::Program(run) if matches!(run.role, Role::Help { .. }) => Self::Published,
            Kind::Program(run) if !run.calls.is_empty() => Self::Data,
            Kind::Mcp(_) | Kind::PageCall(_) | Kind::SocketMessage(_) | Kind::Notification(_) => Self::Data,
            _ => return None,
        })
    }

    fn of_exchange(exchange: &Exchange, account: Account) -> Self {
        let (purpose, request) = (&exchange.why.purpose, &exchange.request);
        let rpc_method = request.body.json().and_then(|message| message["method"].as_str());
        // Asked with a credential, an address that might have held the spec may hold records.
        let may_be_records =
            exchange.why.credential.is_some() && request.method == "GET" && exchange.json().is_some();
        if (asks_for_document(purpose) && !may_be_records)
            || rpc_method.is_some_and(describes_server)
            || exchange.json().is_some_and(describes_api)
        {
            return Self::Published;
        }
        let media_type = exchange.media_type().unwrap_or_default();
        let is_html = media_type.contains("html") && exchange.json().is_none();
        let is_browsing = matches!(purpose, Purpose::Browse | Purpose::FindKey);
        let is_signed_in = exchange.why.credential.is_some()
            || request.headers.contains_key("authorization")
            || (account != Account::None
                && (request.headers.contains_key("cookie") || !request.method.is_safe()));
        // The answer to a form that makes an account says why it was turned down, whatever its status.
        let answers_sign_up = *purpose == Purpose::SignUp && !request.method.is_safe();

        if is_html && (answers_sign_up || exchange.bot_challenge().is_some()) {
            Self::Error
        } else if is_html && is_signed_in && (is_browsing || exchange.succeeded()) {
            Self::Page
        } else if !exchange.succeeded() || exchange.json().is_some_and(api_error::hides_in_success) {
            Self::Error
        } else if is_html || (is_browsing && pattern!("script$|/css$|^image/|wasm$").is_match(&media_type)) {
            if is_signed_in { Self::Asset } else { Self::Published }
        } else if media_type.ends_with("xml") {
            Self::Xml
        } else {
            Self::Data
        }
    }
}

fn asks_for_document(purpose: &Purpose) -> bool {
    use Purpose::*;
    matches!(
        purpose,
        Start | Document | MadeUpPath | OauthMetadata | FindGraphql | PackageEntry { .. } | PackageFiles
    )
}

fn describes_server(method: &str) -> bool {
    [DISCOVER, INITIALIZE, "tools/list"].contains(&method)
}

fn describes_api(answer: &Value) -> bool {
    Version::of(answer).is_some() || answer["data"]["__schema"].is_object()
}

impl Reading {
    pub(super) fn of(event: &Kind, account: Account) -> Self {
        use Purpose::*;
        let purpose = match event {
            Kind::Http(exchange) => Some(&exchange.why.purpose),
            _ => None,
        };
        match purpose {
            Some(ListPlans) => Self::Whole,
            Some(BuyPlan | CancelPlan | SetSpendCap | ReadSpendCap) => Self::Account,
            Some(SignUp | Confirm | RegisterClient | StartApproval | Claim) => Self::Account,
            _ if account == Account::Persons => Self::Shape,
            Some(SignIn | Renew | MakeKey { .. } | Authorize | Token { .. } | Revoke | DeleteAccount) => {
                Self::Account
            }
            _ => Self::OwnObjects,
        }
    }
}
