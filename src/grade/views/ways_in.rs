//! The ways in that the drive tried, each checked against the calls that it names, and the ways out.

use super::Views;
use super::walls::{LastSteps, Wall, WallKind};
use crate::formats::answer::challenge::Challenge;
use crate::formats::auth::oauth::ServerMetadata;
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::lexicon::account::{self, Role};
use crate::lexicon::asks::Hurdle;
use crate::lexicon::signs;
use crate::trace::{
    Cause, Departure, Document, Exchange, Halt, OauthTrail, Seq, Sought, SpecFound, Stop, Thing, Trial, Way,
    WayIn, events_of,
};

pub(crate) struct Tried {
    pub record: WayIn,
    pub end: End,
}

pub(crate) enum End {
    /// With the call that proves it.
    In(Box<Trial>),
    /// The product stopped the drive.
    Stopped(Wall),
    NeedsAccount,
    /// The drive stopped for a reason of its own, or nothing shows why it stopped.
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

    pub fn wall(&self) -> Option<&Wall> {
        match &self.end {
            End::Stopped(wall) => Some(wall),
            _ => None,
        }
    }

    /// What it takes a person for, with the exchange that shows that.
    pub fn hurdle(&self) -> Option<(Hurdle, Seq)> {
        match self.wall()? {
            Wall { kind: WallKind::Person(hurdle), evidence } => Some((*hurdle, *evidence)),
            _ => None,
        }
    }

    /// The wall, if it is something that the product did wrong.
    pub fn fault(&self) -> Option<&Wall> {
        self.wall().filter(|wall| matches!(wall.kind, WallKind::Fault(_)))
    }

    pub fn evidence(&self) -> Vec<Seq> {
        match (&self.end, &self.record.halt) {
            (End::In(proof), _) => {
                self.record.signed_up.into_iter().chain(proof.control).chain([proof.seq]).collect()
            }
            (End::Stopped(wall), Some(Halt::Person { screenshot: Some(screenshot), .. })) => {
                vec![*screenshot, wall.evidence]
            }
            (End::Stopped(wall), _) => vec![wall.evidence],
            _ => vec![self.record.offered],
        }
    }

    /// Why nothing that lies behind this way was seen.
    pub fn stop(&self) -> Stop {
        let why = match &self.end {
            End::Unknown(stop) => return stop.clone(),
            End::Stopped(wall) => wall.reason(),
            End::In(_) | End::NeedsAccount => "it needs an account or a client first".to_owned(),
        };
        Stop::new(Cause::NoCredential, format!("The drive did not finish {}: {why}.", self.way()))
            .with_remedy(Stop::GIVING_ACCESS)
    }
}

impl Views<'_> {
    /// The best for an agent first.
    pub fn ways(&self) -> &[Tried] {
        self.cache.ways.get_or_init(|| {
            let recorded = events_of!(self.trace, WayIn).filter(|(_, record)| record.way != Way::Keyless);
            let mut ways: Vec<_> = recorded
                .map(|(seq, record)| Tried { end: self.end_of(seq, record), record: WayIn::clone(record) })
                .collect();
            ways.extend(self.keyless_work().map(|proof| Tried {
                record: WayIn { proof: Some(proof.seq), ..WayIn::new(Way::Keyless, proof.seq) },
                end: End::In(Box::new(proof)),
            }));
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
        self.keyless().is_some()
    }

    /// An error if one of these ways was left unfinished for a reason of the drive's own.
    pub fn settled(&self, matters: impl Fn(Way) -> bool) -> Result<(), Stop> {
        let mut ways = self.ways().iter().filter(|tried| tried.stands_alone() && matters(tried.way()));
        ways.find(|tried| matches!(tried.end, End::Unknown(_))).map_or(Ok(()), |tried| Err(tried.stop()))
    }

    /// The one reason behind all that a drive could not do for want of a credential. `None` if it had one.
    pub fn why_outside(&self) -> Option<Stop> {
        if self.ways().iter().any(|tried| matches!(tried.end, End::In(_))) {
            return None;
        }
        let unfinished = || self.ways().iter().filter(|tried| matches!(tried.end, End::Unknown(_)));
        let given = unfinished().find(|tried| tried.way() == Way::Given);
        let stopped = || self.ways().iter().find(|tried| tried.wall().is_some());
        let found_none = || {
            let reason = format!(
                "{} wants a credential, and the drive found no way to get one.",
                self.refusals().next()?.label
            );
            Some(Stop::new(Cause::NoCredential, reason).with_remedy(Stop::GETTING_IN))
        };
        given.or_else(|| unfinished().next()).or_else(stopped).map(Tried::stop).or_else(found_none)
    }

    /// The answer that made an account, if more than the drive's word shows that it did.
    pub fn account_made(&self, tried: &Tried) -> Option<Seq> {
        let answer = self.trace.exchange(tried.record.signed_up?)?;
        // A form comes back with a 200 whether it was accepted or not.
        let says_so = answer.inconclusive().is_none() && answer.json().is_some();
        let went_on = matches!(tried.end, End::In(_))
            || tried.hurdle().is_some_and(|(hurdle, _)| hurdle == Hurdle::Approval)
            || events_of!(self.trace, Mail).any(|(seq, _)| seq > answer.seq);
        (says_so || went_on).then_some(answer.seq)
    }

    /// The answer that took a mailed link or code, if something shows that it confirmed the address.
    pub fn address_confirmed(&self, tried: &Tried) -> Option<Seq> {
        let answer = self.trace.exchange(tried.record.confirmed?)?;
        // An app answers 200 at any address, so a page that merely opened proves nothing.
        let says_so = answer.worked()
            && (answer.json().is_some()
                || !answer.request.method.is_safe()
                || signs::says_confirmed(&answer.text()));
        (says_so || matches!(tried.end, End::In(_))).then_some(answer.seq)
    }

    /// An error if the search for ways in was too hampered to have found them all.
    pub fn searched_for_ways(&self) -> Result<(), Stop> {
        self.oauth_trail("IN-01")?;
        let mut doubt = self.skipped("IN-01").filter(|stop| stop.cause != Cause::NoCredential);
        if self.ways_taken().next().is_none() {
            let looks =
                [Sought::SignUp, Sought::Spec].into_iter().flat_map(|sought| self.site().documents(sought));
            doubt = doubt
                .or_else(|| looks.filter(|document| document.look.is_named()).find_map(Document::doubt))
                .or_else(|| self.site_doubt());
        }
        doubt.or_else(|| self.lost_look(&[Sought::SignUp, Sought::LogIn, Sought::Spec])).map_or(Ok(()), Err)
    }

    /// The spec, or a sketch of the API from its docs.
    pub fn api_outline(&self) -> Option<&SpecFound> {
        self.cache.api.get_or_init(|| self.site().api()).as_ref()
    }

    /// The operation with this role, and the event that declares it. One that turned out not to exist is none.
    pub fn route(&self, role: Role) -> Option<(Seq, &Operation)> {
        let api = self.api_outline()?;
        let operation = account::named_for(&api.spec, role).into_iter().find(|it| !self.saw_missing(it))?;
        Some((api.seq, operation))
    }

    /// Whether the drive called a declared operation, and each time found no such route.
    pub fn saw_missing(&self, operation: &Operation) -> bool {
        let label = Some(operation.label());
        // Where the path names an object, a 404 may be about that.
        let is_missing = |call: &Exchange| match call.status() {
            Some(404) => !operation.path.contains('{'),
            status => matches!(status, Some(405 | 501)),
        };
        let is_its_call = |call: &&Exchange| {
            call.why.operation == label && call.request.method.as_str() == operation.method
        };
        let mut calls = self.trace.answers().filter(is_its_call).peekable();
        calls.peek().is_some() && calls.all(is_missing)
    }

    /// Deleting a user by id is the caller's own way out only where callers make their own accounts by API.
    pub fn account_deletion(&self) -> Option<(Seq, &Operation)> {
        self.route(Role::DeleteSelf).or(self.route(Role::SignUp).and(self.route(Role::DeleteUser)))
    }

    /// How far the search for an authorization server led. An error if it did not run, or was hampered.
    pub fn oauth_trail(&self, id: &str) -> Result<(Seq, &OauthTrail), Stop> {
        let found = events_of!(self.trace, OauthTrail).next();
        let (seq, trail) = found.ok_or_else(|| self.why_not(id, "The drive did not look for ways in."))?;
        let cited = [trail.refusal, trail.resource, trail.server];
        let is_whole = trail.resource.is_some() && trail.server.is_some();
        let is_on_trail = |answer: &Exchange| {
            let is_metadata = pattern!(r"/\.well-known/(oauth|openid)-").is_match(answer.request.url.path());
            cited.contains(&Some(answer.seq)) || (is_metadata && !is_whole)
        };
        let lost_refusal = || self.trace.trial(trail.refusal?)?.exchange?.outage();
        self.outage(is_on_trail).or_else(lost_refusal).map_or(Ok((seq, trail)), Err)
    }

    /// The same, for a rule about OAuth itself: what kept the drive from the server keeps the rule from a verdict.
    pub fn whole_oauth_trail(&self, id: &str) -> Result<(Seq, &OauthTrail), Stop> {
        let (seq, trail) = self.oauth_trail(id)?;
        match self.skipped(id) {
            Some(stop) if trail.server.is_none() => Err(stop),
            _ => Ok((seq, trail)),
        }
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
            Some(403) if !signs::blames_the_call(&answer.text()) => Ok(answer),
            Some(405 | 501) => Ok(answer),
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

    /// `recorded` is the event that holds `record`.
    fn end_of(&self, recorded: Seq, record: &WayIn) -> End {
        if let Some(proof) = record.proof.and_then(|seq| self.trace.trial(seq)) {
            let control = proof.control.and_then(|seq| self.trace.trial(seq));
            let is_shut_without = control.as_ref().is_some_and(|it| it.refused || it.status() == Some(402));
            if proof.worked && is_shut_without {
                return End::In(Box::new(proof));
            }
            if let Some(stop) = proof.inconclusive().or_else(|| control?.inconclusive()) {
                return End::Unknown(stop);
            }
        }
        let last_steps = |seq: Seq| Some(LastSteps::new(self, record, recorded, self.trace.exchange(seq)?));
        let cited = match &record.halt {
            None => {
                return End::Unknown(unexplained(
                    "No call shows that the credential is what opens the product.",
                ));
            }
            Some(Halt::NeedsAccount) => return End::NeedsAccount,
            Some(Halt::Drive(stop)) if stop.cause == Cause::Stuck => {
                let wall = record.steps.last().and_then(|seq| last_steps(*seq)?.demanding_refusal());
                // Tasks come after getting in, so they cannot help with it.
                let stop =
                    if stop.remedy.contains("`tasks`") { unexplained(&stop.reason) } else { stop.clone() };
                return wall.map_or(End::Unknown(stop), End::Stopped);
            }
            Some(Halt::Drive(stop)) => return End::Unknown(stop.clone()),
            Some(
                Halt::Person { evidence, .. } | Halt::Challenge { evidence } | Halt::Fault { evidence, .. },
            ) => *evidence,
        };
        let answer = self.trace.exchange(cited);
        match last_steps(cited).and_then(|steps| steps.wall()) {
            Some(wall) if wall.kind == WallKind::Challenge => {
                let doubt = self.signature_doubt(answer.and_then(Exchange::bot_challenge));
                doubt.map_or(End::Stopped(wall), End::Unknown)
            }
            Some(wall) => End::Stopped(wall),
            None => End::Unknown(answer.and_then(Exchange::inconclusive).unwrap_or_else(|| {
                let place =
                    answer.map(|answer| format!(" at {}", answer.outcome_label())).unwrap_or_default();
                unexplained(&format!(
                    "The drive gave up {}{place}, and no answer shows that the product stopped it.",
                    record.way
                ))
            })),
        }
    }
}

fn unexplained(reason: &str) -> Stop {
    Stop::stuck(reason).with_remedy(Stop::GETTING_IN)
}
