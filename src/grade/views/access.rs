//! The ways in that the drive tried, each checked against the calls that it names, and the ways out.

use super::Views;
use crate::formats::challenge::Challenge;
use crate::formats::oauth::ServerMetadata;
use crate::formats::openapi::Operation;
use crate::formats::pattern::pattern;
use crate::formats::plumbing::{self, Role};
use crate::grade::{Finding, Verdict, listed};
use crate::trace::{
    Cause, Departure, Document, Exchange, Halt, OauthTrail, Purpose, Seq, Sought, SpecFound, Stop, Thing,
    Trial, Way, WayIn, events_of,
};

pub(crate) struct Tried {
    pub record: WayIn,
    pub end: End,
}

pub(crate) enum End {
    /// With the call that proves it.
    In(Box<Trial>),
    /// The product stopped the drive, for this reason.
    Stopped(String),
    NeedsAccount,
    /// The drive stopped for a reason of its own.
    Unknown(Stop),
}

impl Tried {
    pub fn way(&self) -> Way {
        self.record.way
    }

    /// Whether it rests on no person's help and no earlier account.
    pub fn stands_alone(&self) -> bool {
        self.way() != Way::Given && !self.record.with_account
    }

    pub fn evidence(&self) -> Vec<Seq> {
        match (&self.end, &self.record.halt) {
            (End::In(proof), _) => {
                self.record.signed_up.into_iter().chain(proof.control).chain([proof.seq]).collect()
            }
            (_, Some(Halt::Person { evidence, screenshot, .. })) => {
                screenshot.iter().copied().chain([*evidence]).collect()
            }
            (_, Some(Halt::Challenge { evidence } | Halt::Fault { evidence, .. })) => vec![*evidence],
            _ => vec![self.record.offered],
        }
    }

    /// Why nothing that lies behind this way was seen.
    pub fn stop(&self) -> Stop {
        match (&self.end, &self.record.halt) {
            (End::Unknown(stop), _) => stop.clone(),
            (_, halt) => {
                let why = halt.as_ref().map(Halt::reason).unwrap_or_default();
                Stop::new(Cause::NoCredential, format!("The drive did not finish {}: {why}.", self.way()))
            }
        }
    }
}

impl Views<'_> {
    /// The best for an agent first.
    pub fn ways(&self) -> &[Tried] {
        self.cache.ways.get_or_init(|| {
            let recorded = events_of!(self.trace, WayIn).map(|(_, record)| WayIn::clone(record));
            let mut ways: Vec<_> =
                recorded.map(|record| Tried { end: self.end_of(&record), record }).collect();
            // An API may offer a sign-up, and yet do its work for anybody.
            let is_open_create = |answer: &Exchange| {
                answer.why.purpose == Purpose::Create && answer.why.credential.is_none() && answer.worked()
            };
            let is_unsettled = ways.iter().all(|tried| matches!(tried.end, End::Unknown(_)))
                && self.trace.answers().any(is_open_create);
            if (ways.is_empty() || is_unsettled) && self.refusals().next().is_none() {
                ways.extend(self.keyless_work());
            }
            ways.sort_by_key(Tried::way);
            ways
        })
    }

    pub fn way(&self, way: Way) -> Option<&Tried> {
        self.ways().iter().find(|tried| tried.way() == way)
    }

    /// The ways that let the drive in on its own, each with its first working call.
    pub fn ways_taken(&self) -> impl Iterator<Item = (&Tried, &Trial)> {
        self.ways().iter().filter(|tried| tried.stands_alone()).filter_map(|tried| match &tried.end {
            End::In(proof) => Some((tried, &**proof)),
            _ => None,
        })
    }

    pub fn is_keyless(&self) -> bool {
        let was_refused_work =
            |answer: &Exchange| answer.why.purpose == Purpose::Create && answer.refuses_credential();
        self.way(Way::Keyless).is_some() && !self.trace.answers().any(was_refused_work)
    }

    /// An error if one of these ways was left unfinished for a reason of the drive's own.
    pub fn settled(&self, matters: impl Fn(Way) -> bool) -> Result<(), Stop> {
        let mut ways = self.ways().iter().filter(|tried| tried.stands_alone() && matters(tried.way()));
        ways.find(|tried| matches!(tried.end, End::Unknown(_))).map_or(Ok(()), |tried| Err(tried.stop()))
    }

    /// The finding for a drive that no way let in.
    pub fn kept_out(&self) -> Result<Finding, Stop> {
        self.settled(|_| true)?;
        let stopped: Vec<_> = self
            .ways()
            .iter()
            .filter(|tried| tried.stands_alone() && matches!(tried.end, End::Stopped(_)))
            .collect();
        if !stopped.is_empty() {
            let reasons = stopped.iter().filter_map(|tried| {
                Some(format!("for {}, {}", tried.way(), tried.record.halt.as_ref()?.reason()))
            });
            let summary = format!("No way lets an agent in alone: {}.", listed(&reasons.collect::<Vec<_>>()));
            return Ok(Finding::fail(summary, stopped.iter().flat_map(|tried| tried.evidence())));
        }
        // Docs that went unread may well name an API, or a way into it.
        let searched = self.searched_docs().and(self.searched())?;
        let was_knocked = |refusal: &Trial| {
            self.oauth_trail("IN-01").is_ok_and(|(_, trail)| trail.refusal == Some(refusal.seq))
        };
        match self.refusals().find(was_knocked) {
            Some(refusal) => {
                let summary = format!(
                    "{} wants a credential, and the drive found no way for an agent to get one.",
                    refusal.label
                );
                Ok(Finding::fail(summary, searched.into_iter().chain([refusal.seq])))
            }
            None if self.has_surface() => {
                Err(self.why_not("IN-01", "The drive found no call that it could safely try."))
            }
            None => Ok(Finding::fail("The drive found no API or MCP server to get into.", searched)),
        }
    }

    /// Whether the product has an API, an MCP server or a CLI, or its docs speak of one.
    pub fn has_surface(&self) -> bool {
        let speaks =
            pattern!(r"\b((rest|http|graphql|our|the) api|api (key|token|reference)s?|sdk|cli|mcp server)\b");
        self.api_outline().is_some()
            || events_of!(self.trace, McpServer).next().is_some()
            || self
                .trace
                .answers()
                .any(|answer| answer.why.purpose == Purpose::FindGraphql && answer.shows_graphql())
            || events_of!(self.trace, Program).next().is_some()
            || self.site().docs_text().any(|(_, page)| speaks.is_match(&page.text))
    }

    /// The events of a search for ways in, unless it was too hampered to prove that there is none.
    pub fn searched(&self) -> Result<Vec<Seq>, Stop> {
        self.oauth_trail("IN-01")?;
        let named =
            [Sought::SignUp, Sought::Spec].into_iter().flat_map(|sought| self.site().documents(sought));
        let doubt = named.filter(|document| document.look.is_named()).find_map(Document::doubt);
        let unsure = self.skipped("IN-01").filter(|stop| stop.cause != Cause::NoCredential);
        let start = self.site().documents(Sought::Start).map(Document::seq);
        let evidence = start.chain(self.api_outline().map(|api| api.seq)).collect();
        let blind =
            self.site_doubt().filter(|_| self.api_outline().is_none() && self.ways_taken().next().is_none());
        unsure.or(doubt.filter(|_| self.ways_taken().next().is_none())).or(blind).map_or(Ok(evidence), Err)
    }

    /// The events of a search through the spec and the docs. Unread docs leave it open, unless there is a spec.
    pub fn searched_docs(&self) -> Result<Vec<Seq>, Stop> {
        let spec = self.site().spec().map(|spec| spec.seq);
        let missing = self.with_docs(|docs| docs.missing(""));
        match missing.stop.clone().filter(|_| spec.is_none() && missing.verdict == Verdict::NotMeasured) {
            Some(stop) => Err(stop),
            None => Ok(missing.all_evidence().into_iter().chain(spec).collect()),
        }
    }

    /// The spec, or a sketch of the API from its docs.
    pub fn api_outline(&self) -> Option<&SpecFound> {
        self.cache.api.get_or_init(|| self.site().api()).as_ref()
    }

    /// The operation with this role, and the event that declares it.
    pub fn route(&self, role: Role) -> Option<(Seq, &Operation)> {
        let api = self.api_outline()?;
        Some((api.seq, *plumbing::operations(&api.spec, role).first()?))
    }

    /// Deleting a user by id is the caller's own way out only where callers make their own accounts by API.
    pub fn account_deletion(&self) -> Option<(Seq, &Operation)> {
        self.route(Role::DeleteSelf).or(self.route(Role::SignUp).and(self.route(Role::DeleteUser)))
    }

    /// The finding for an API without an operation that `does` something to keys or accounts.
    pub fn lacks_route(&self, does: &str) -> Result<Finding, Stop> {
        let has_accounts =
            [Sought::SignUp, Sought::LogIn].into_iter().any(|sought| self.site().first(sought).is_some());
        if self.is_keyless() {
            return Ok(Finding::not_applicable("The product needs no account and no key."));
        }
        let searched = self.searched_docs()?;
        if self.refusals().next().is_none() && self.ways().is_empty() && !has_accounts {
            self.searched()?;
            return match self.has_surface() {
                true => Err(Stop::new(
                    Cause::NotMet,
                    "The drive could not tell whether the product has accounts or keys.",
                )),
                false => Ok(Finding::not_applicable("The product shows no accounts and no keys.")),
            };
        }
        let lack = match self.has_surface() {
            true => format!("The API has no operation that {does}."),
            false => format!("No API was found, and so no operation that {does}."),
        };
        Ok(Finding::fail(lack, searched))
    }

    /// How far the search for an authorization server led. An error if it did not run, or was hampered.
    pub fn oauth_trail(&self, id: &str) -> Result<(Seq, &OauthTrail), Stop> {
        let found = events_of!(self.trace, OauthTrail).next();
        let (seq, trail) = found.ok_or_else(|| self.why_not(id, "The drive did not look for ways in."))?;
        let is_open = matches!(id, "IN-07" | "IN-08") && trail.server.is_none();
        self.skipped(id).filter(|_| is_open).map_or(Ok((seq, trail)), Err)
    }

    pub fn oauth_server(&self, trail: &OauthTrail) -> Option<ServerMetadata> {
        ServerMetadata::read(self.trace.exchange(trail.server?)?.json()?.clone())
    }

    /// Why the product could not have known the drive for a signed agent.
    pub fn signature_doubt(&self, wall: Option<Challenge>) -> Option<Stop> {
        let start = self.trace.start();
        let is_registered = |vendor: &str| {
            start.local || start.registered_with.iter().any(|named| named.eq_ignore_ascii_case(vendor))
        };
        let (reason, remedy) = match wall
            .filter(|wall| wall.requires_registration && !is_registered(wall.vendor))
        {
            _ if start.signature_agent.is_none() => (
                "The drive's key directory is not published, so the product could not verify its signatures."
                    .to_owned(),
                "Host what `roadtest keys publish` writes, and pass --signature-agent.",
            ),
            Some(wall) => (
                format!("{} honours only the signatures of agents that are registered with it.", wall.vendor),
                "Register the key directory there, and name the vendor in signature.registered_with.",
            ),
            None => return None,
        };
        Some(Stop::new(Cause::Blocked, reason).with_remedy(remedy))
    }

    pub fn departures(&self, thing: Thing) -> impl Iterator<Item = &Departure> {
        events_of!(self.trace, Departure)
            .map(|(_, departure)| departure)
            .filter(move |departure| departure.thing == thing)
    }

    /// The answer to a removal, unless it says more about the drive's request than about the product.
    pub fn removal(&self, departure: &Departure) -> Result<&Exchange, Stop> {
        let answer =
            self.trace.exchange(departure.removal).ok_or_else(|| Stop::internal("a removal is missing"))?;
        match answer.status() {
            Some(403 | 405 | 501) => Ok(answer),
            _ if answer.worked() => Ok(answer),
            status => Err(answer.inconclusive().unwrap_or_else(|| {
                Stop::stuck(format!(
                    "{} answered {}, and the drive could not mend it.",
                    answer.label(),
                    status.unwrap_or_default()
                ))
            })),
        }
    }

    /// Why a call that neither worked nor was refused shows nothing about its credential.
    pub fn no_refusal(&self, trial: &Trial) -> Stop {
        trial.inconclusive().unwrap_or_else(|| {
            Stop::stuck(format!(
                "{} answered {}, which is no refusal of the credential.",
                trial.label,
                trial.status().unwrap_or_default()
            ))
        })
    }

    fn end_of(&self, record: &WayIn) -> End {
        let is_shut_without = |proof: &Trial| {
            let control = proof.control.and_then(|seq| self.trace.trial(seq));
            record.way == Way::Keyless
                || control.is_some_and(|control| control.refused || control.status() == Some(402))
        };
        let proof = record
            .proof
            .and_then(|seq| self.trace.trial(seq))
            .filter(|proof| proof.worked && is_shut_without(proof));
        match (proof, &record.halt) {
            (Some(proof), _) => End::In(Box::new(proof)),
            (None, None) => {
                End::Unknown(Stop::stuck("No call shows that the credential is what opens the product."))
            }
            (None, Some(Halt::Drive(stop))) => End::Unknown(stop.clone()),
            (None, Some(Halt::NeedsAccount)) => End::NeedsAccount,
            (None, Some(halt @ Halt::Challenge { evidence })) => {
                let doubt =
                    self.signature_doubt(self.trace.exchange(*evidence).and_then(Exchange::bot_challenge));
                doubt.map_or(End::Stopped(halt.reason()), End::Unknown)
            }
            (None, Some(halt)) => End::Stopped(halt.reason()),
        }
    }

    /// The calls to the API or the MCP server that went without a credential.
    fn anonymous_calls(&self) -> impl Iterator<Item = Trial> {
        let counts = |why: &crate::trace::Why| {
            why.credential.is_none()
                && matches!(why.purpose, Purpose::Anonymous | Purpose::Read | Purpose::Create)
        };
        let over_mcp =
            events_of!(self.trace, Mcp).filter(move |(_, call)| counts(&call.why)).map(|(seq, _)| seq);
        let over_http =
            self.trace.answers().filter(move |answer| counts(&answer.why)).map(|answer| answer.seq);
        over_mcp.chain(over_http).filter_map(|seq| self.trace.trial(seq))
    }

    fn refusals(&self) -> impl Iterator<Item = Trial> {
        self.anonymous_calls().filter(|trial| trial.refused)
    }

    /// Work that needed no credential, where getting in had found no call of its own to try.
    fn keyless_work(&self) -> Option<Tried> {
        let proof = self.anonymous_calls().find(|trial| trial.worked)?;
        Some(Tried {
            record: WayIn { proof: Some(proof.seq), ..WayIn::new(Way::Keyless, proof.seq) },
            end: End::In(Box::new(proof)),
        })
    }
}
