//! What a product shows of its ways in before the drive takes one: which reads it guards, and its account calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use url::Url;

use super::oauth::AuthServer;
use super::reads::{self, Target, TestRead};
use super::{declared_logins, relocate, tools};
use crate::drive::mcp::Server;
use crate::drive::{Session, surface};
use crate::formats::openapi::{Operation, SecurityScheme};
use crate::lexicon::account::{self, Role, is_always_open, is_guarded};
use crate::trace::{Cause, Document, Kind, Seq, Sought, Stop, Way, WayIn};
use crate::wire::Credential;

#[derive(Clone, Default)]
pub(crate) struct Survey {
    /// The event that describes the API.
    pub described: Seq,
    pub operations: Rc<[Operation]>,
    pub schemes: Vec<SecurityScheme>,
    /// The operations that may have each role, the likeliest first.
    calls: BTreeMap<Role, Vec<Operation>>,
    /// The reads that refused an anonymous caller.
    pub guarded: Vec<TestRead>,
    /// The product's API and MCP server, which alone may see a credential.
    pub audience: Vec<Url>,
    pub server: Option<Rc<AuthServer>>,
    /// Reads are open, but the description says that other calls take a credential.
    guards_writes: bool,
    /// A read of the product's own work was open, and nothing says that other calls are not.
    pub is_keyless: bool,
    /// Why it is unknown whether the product wants a credential.
    pub doubt: Option<Stop>,
}

impl Survey {
    /// The session's survey, which a driver that went first may have made already. It only reads.
    pub async fn of(session: &Session) -> Rc<Self> {
        if session.known.auth().survey.get().is_none() {
            let survey = Self::make(session).await;
            session.known.auth().survey.set(Rc::new(survey));
        }
        session.survey()
    }

    async fn make(session: &Session) -> Self {
        let mut survey = Self::default();
        survey.read_description(session);
        let mut tried = reads::try_anonymously(session, &survey.operations).await;
        if relocate::if_missed(session, &tried).await {
            survey.read_description(session);
            tried = reads::try_anonymously(session, &survey.operations).await;
        }
        if session.known.slot::<Server>().get().is_some() {
            tried.push(TestRead::of(session, Target::Mcp).await);
        }
        let doubt =
            tried.iter().find_map(|read| read.as_ref().map_or_else(|stop| Some(stop.clone()), doubt_about));
        let (guarded, mut open): (Vec<_>, Vec<_>) =
            tried.into_iter().flatten().partition(|read| read.anonymous.refused);
        open.retain(|read| read.anonymous.worked);
        if guarded.is_empty() && open.is_empty() {
            survey.doubt = doubt;
        }
        open.retain(|read| !read.operation().is_some_and(is_always_open));
        survey.server =
            AuthServer::discover(session, &guarded, session.site().api().as_ref()).await.map(Rc::new);
        survey.guards_writes = survey.declares_guards(&open);
        survey.guard(guarded);
        survey.add_tools(session);
        // An open product may keep a few reads for its operator.
        if open.len() > survey.guarded.len() * 2 && !survey.guards_writes && survey.server.is_none() {
            survey.guarded.retain(TestRead::is_mcp);
        }
        if let Some(read) = open.first()
            && !survey.wants_credential()
        {
            survey.is_keyless = true;
            let seq = read.anonymous.seq;
            let way = WayIn { proof: Some(seq), ..WayIn::new(Way::Keyless, seq) };
            session.gate.record(Kind::WayIn(Box::new(way)));
        }
        survey
    }

    /// Reads the API's description again with `credential`, since many are hidden or grow after signing in.
    pub async fn look_again(session: &Session, credential: &Credential) {
        let knows_more = surface::reread_descriptions(session, credential).await.unwrap_or_default();
        let known = surface::spec_of(session).map_or(0, |spec| spec.operations().len());
        if !knows_more && known <= session.survey().operations.len() {
            return;
        }
        let mut survey = Self::clone(&session.survey());
        survey.read_description(session);
        survey.add_tools(session);
        if survey.guarded.iter().all(TestRead::is_mcp) {
            let tried = reads::try_anonymously(session, &survey.operations).await;
            survey.guard(tried.into_iter().flatten().filter(|read| read.anonymous.refused).collect());
        }
        session.known.auth().survey.set(Rc::new(survey));
    }

    fn read_description(&mut self, session: &Session) {
        let site = session.site();
        let outline = site.api();
        let spec = surface::spec_of(session).or(outline.as_ref().map(|api| api.spec.clone()));
        let schema = site.documents(Sought::GraphqlSchema).last().map(Document::seq);
        self.described =
            site.spec().map(|found| found.seq).or(schema).or(outline.map(|api| api.seq)).unwrap_or_default();
        if let Some(spec) = spec {
            (self.operations, self.schemes) = (spec.operations().into(), spec.security_schemes());
        }
        self.calls = account::ranked(&self.operations);
        self.add_declared_logins(session);
        let named = &session.drive.operations;
        let hints = [
            (Role::SignUp, &named.sign_up),
            (Role::SignIn, &named.sign_in),
            (Role::MakeKey, &named.make_key),
            (Role::DeleteSelf, &named.delete_account),
        ];
        for (role, name) in hints.into_iter().filter_map(|(role, name)| Some((role, name.as_ref()?))) {
            let described = self.operations.iter().find(|operation| operation.is_named(name.trim())).cloned();
            let Some(hinted) = described.or_else(|| undescribed(session, name)) else {
                let stop = Stop::new(Cause::NotMet, format!("The API has no operation called {name}."));
                session.skip(&["IN-01"], stop.with_remedy("Name it under `operations` as `METHOD /path`."));
                continue;
            };
            self.calls.values_mut().for_each(|calls| calls.retain(|call| !call.is_named(name.trim())));
            self.calls.insert(account::hinted_role(&hinted, role), vec![hinted]);
        }
        self.audience =
            self.operations.iter().map(|operation| reads::server_for(session, operation)).collect();
        self.audience.extend(self.guarded.iter().map(|read| read.anonymous.url.clone()));
        self.audience.dedup();
    }

    /// One that its name has made a sign-in already keeps its rank.
    fn add_declared_logins(&mut self, session: &Session) {
        let Some(server) = self.operations.first().map(|it| reads::server_for(session, it)) else { return };
        for login in declared_logins::find(&self.operations, &self.schemes, &server) {
            let is_it = |call: &Operation| call.label() == login.label();
            if !self.calls(Role::SignIn).iter().any(is_it) {
                self.calls.values_mut().for_each(|calls| calls.retain(|call| !is_it(call)));
                self.calls.entry(Role::SignIn).or_default().push(login);
            }
        }
    }

    /// Only a server that wants a credential has tools to get one. On any other, a user is a thing like the rest.
    fn add_tools(&mut self, session: &Session) {
        let Some(read) = self.guarded.iter().find(|read| read.is_mcp()) else { return };
        if self.described == Seq::default() {
            self.described = read.anonymous.seq;
        }
        for (role, tools) in account::ranked(&tools::operations(session)) {
            if matches!(
                role,
                Role::SignUp
                    | Role::InstantKey
                    | Role::MagicLink
                    | Role::Confirm
                    | Role::SignIn
                    | Role::MakeKey
            ) {
                self.calls.entry(role).or_default().extend(tools);
            }
        }
    }

    fn guard(&mut self, reads: Vec<TestRead>) {
        self.audience.extend(reads.iter().map(|read| read.anonymous.url.clone()));
        self.guarded.extend(reads);
    }

    /// A guard that is declared on a read which turned out open is taken for boilerplate.
    fn declares_guards(&self, open: &[TestRead]) -> bool {
        let is_boilerplate = open.iter().filter_map(TestRead::operation).any(is_guarded);
        self.call(Role::SignUp).is_some() || (!is_boilerplate && self.operations.iter().any(is_guarded))
    }

    pub fn is_locked(&self) -> bool {
        !self.guarded.is_empty()
    }

    pub fn wants_credential(&self) -> bool {
        self.is_locked() || self.guards_writes
    }

    pub fn calls(&self, role: Role) -> &[Operation] {
        self.calls.get(&role).map_or(&[], Vec::as_slice)
    }

    pub fn call(&self, role: Role) -> Option<&Operation> {
        self.calls(role).first()
    }

    pub fn offers_grant(&self, grant: &str) -> bool {
        self.server.as_ref().is_some_and(|server| server.metadata.offers_grant(grant))
    }
}

/// An operation that only the user knows of, named as `METHOD /path` below the target.
fn undescribed(session: &Session, name: &str) -> Option<Operation> {
    let (method, path) = name.trim().split_once(" /")?;
    Operation::undescribed(session.target().clone(), method, &format!("/{path}"), &serde_json::json!({}))
}

fn doubt_about(read: &TestRead) -> Option<Stop> {
    let wall = read.anonymous.exchange.as_ref()?.bot_challenge();
    let blocked = wall.map(|wall| format!("{} met a challenge by {}.", read.anonymous.label, wall.vendor));
    blocked.map(|reason| Stop::new(Cause::Blocked, reason)).or_else(|| read.anonymous.inconclusive())
}
