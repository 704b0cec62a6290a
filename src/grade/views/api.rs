//! The calls that the drive made to the product's API, and the errors among them.

use std::time::{Duration, SystemTime};

use super::Views;
use crate::formats::answer::api_error::ApiError;
use crate::formats::answer::{challenge, rate_limit};
use crate::formats::openapi::Spec;
use crate::formats::payment;
use crate::grade::Finding;
use crate::trace::{Cause, Exchange, Fault, Purpose, Seq, Sought, Stop, Then, events_of};

/// A call that was broken on purpose, beside a control that worked.
pub(crate) struct Provoked<'t> {
    pub fault: Fault,
    pub fields: &'t [String],
    pub answer: &'t Exchange,
    pub control: Seq,
}

impl<'t> Views<'t> {
    /// Each request that the API itself answered or dropped, in order. Discovery's guesses are not among them.
    pub fn api_calls(&self) -> &[&'t Exchange] {
        self.cache.api_calls.get_or_init(|| {
            let found_at = events_of!(self.trace, ApiBase).last().map_or(0, |(seq, _)| seq);
            let calls =
                self.trace.exchanges().filter(|exchange| exchange.seq > found_at && is_api_call(exchange));
            let calls: Vec<_> = calls.collect();
            // Where no route was ever found, the answers are the site's and say nothing of the API.
            if calls.iter().all(|call| call.finds_no_route()) { Vec::new() } else { calls }
        })
    }

    /// The API's own answers that report an error. A demand for payment is a step of its protocol, and none.
    pub fn api_errors(&self) -> impl Iterator<Item = (&'t Exchange, ApiError)> {
        self.api_calls().iter().filter_map(|answer| {
            let status = answer.status()?;
            let is_error = status >= 400 || (answer.succeeded() && !answer.worked());
            let is_limiters =
                status == 429 || matches!(answer.why.purpose, Purpose::Burst | Purpose::AfterLimit);
            (is_error && !is_limiters && !self.is_stray(answer) && !asks_payment(answer))
                .then(|| (*answer, ApiError::read(status, &answer.text())))
        })
    }

    /// An error if `errors` are too few to judge the API by: a single one, or only refusals of a credential.
    pub fn require_varied<'e>(
        &self,
        id: &str,
        errors: impl IntoIterator<Item = &'e Exchange>,
    ) -> Result<(), Stop> {
        let is_of_signing_in = |error: &Exchange| {
            error.refuses_credential() || matches!(error.why.purpose, Purpose::SignIn | Purpose::Proof)
        };
        let errors: Vec<&Exchange> = errors.into_iter().collect();
        if errors.len() > 1 && !errors.iter().all(|error| is_of_signing_in(error)) {
            return Ok(());
        }
        Err(self.why_no_evidence(
            id,
            "The drive met too few errors to judge the API by, refusals of a credential aside.",
        ))
    }

    pub fn provoked(&self) -> impl Iterator<Item = Provoked<'t>> {
        self.api_calls().iter().filter_map(|answer| {
            let Purpose::Provoke { fault, fields } = &answer.why.purpose else { return None };
            let control = self.trace.exchange(answer.why.control?).filter(|control| control.worked())?.seq;
            let says_something = answer.then.is_none()
                && answer.status().is_some_and(|status| status != 429)
                && !self.is_stray(answer);
            says_something.then_some(Provoked { fault: *fault, fields, answer, control })
        })
    }

    /// The calls with this purpose that cite `control`.
    pub fn following(&self, control: Seq, purpose: Purpose) -> impl Iterator<Item = &'t Exchange> {
        let follows = move |call: &&Exchange| {
            call.why.control == Some(control) && call.why.purpose == purpose && call.then.is_none()
        };
        self.api_calls().iter().copied().filter(follows)
    }

    /// When an answer came, by the drive's own record.
    pub fn time_of(&self, answer: &Exchange) -> SystemTime {
        let start = u64::try_from(self.trace.start().started_at.as_millisecond()).unwrap_or_default();
        SystemTime::UNIX_EPOCH + Duration::from_millis(start.saturating_add(answer.sent_ms))
    }

    pub fn is_rate_limit(&self, answer: &Exchange) -> bool {
        let limited = |it: &crate::trace::Response| {
            rate_limit::is_limited(it.status, &it.headers, &answer.text(), self.time_of(answer))
        };
        answer.response.as_ref().is_some_and(limited)
    }

    /// Grades the spec, given with the event that holds it. Without one the rule does not apply.
    pub fn with_spec(&self, grade: impl FnOnce(&Spec, Seq) -> Finding) -> Finding {
        if let Some(found) = self.site().spec() {
            return grade(&found.spec, found.seq);
        }
        let summary = match self.site().broken_spec() {
            Some(_) => "The OpenAPI document does not parse, as API-01 says.",
            None => "The product publishes no OpenAPI document.",
        };
        let absence = self.site_doubt().map_or_else(|| self.no_spec_found(), Err);
        absence.map(|absence| absence.not_applicable(summary)).into()
    }

    /// Why a part of the spec, which may hold anything, could not be read.
    pub fn spec_gap(&self) -> Option<Stop> {
        let missing = self.site().spec()?.spec.missing_documents();
        missing.iter().find_map(|url| {
            match self.site().documents(Sought::SpecPart).find(|part| part.look.url == *url) {
                Some(part) => part.doubt(),
                None => Some(Stop::new(
                    Cause::OverLimit,
                    format!("The spec refers to {url}, which was not fetched."),
                )),
            }
        })
    }

    /// The finding for `id` when the drive gathered nothing for it: there is no API, or the drive did not get that far.
    pub fn without_evidence(&self, id: &str, nothing_met: &str) -> Finding {
        match self.no_surface() {
            Ok(absence) => absence.not_applicable("The product has neither an API nor an MCP server."),
            Err(_) => Finding::not_measured(self.why_no_evidence(id, nothing_met)),
        }
    }

    /// The earliest reason why the drive gathered too little of the API for `id`.
    pub fn why_no_evidence(&self, id: &str, nothing_met: &str) -> Stop {
        let found_nothing = || {
            let has_nothing_to_call =
                self.api_calls().is_empty() && self.api_outline().is_none() && self.mcp().is_err();
            if has_nothing_to_call { self.no_surface().err() } else { None }
        };
        (found_nothing().or_else(|| self.skipped(id)))
            .or_else(|| self.why_outside())
            .or_else(|| self.api_outage())
            .unwrap_or_else(|| Stop::new(Cause::NotMet, nothing_met))
    }
}

impl Provoked<'_> {
    pub fn label(&self) -> String {
        format!("{} with {}", self.answer.operation_label(), self.fault)
    }
}

fn is_api_call(exchange: &Exchange) -> bool {
    use Purpose::*;
    let is_work = matches!(
        exchange.why.purpose,
        Read | Create
            | ReadBack
            | Update
            | Delete
            | Retry
            | ChangedRetry
            | Provoke { .. }
            | Recover
            | Burst
            | AfterLimit
            | Poll
    );
    let is_walled = || {
        let response = exchange.response.as_ref().filter(|response| response.status >= 400);
        response.is_some_and(|response| {
            challenge::detect(response.status, &response.headers, &exchange.text()).is_some()
        })
    };
    (is_work || exchange.why.operation.as_ref().is_some_and(|name| name.contains(" /")))
        && !matches!(exchange.then, Some(Then::Redirected | Then::Renewed))
        && !is_walled()
}

fn asks_payment(answer: &Exchange) -> bool {
    answer
        .response
        .as_ref()
        .is_some_and(|it| it.status == 402 && !payment::offers(&it.headers, answer.json()).is_empty())
}
