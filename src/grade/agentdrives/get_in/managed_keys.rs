//! IN-06: keys can be made, scoped, listed and revoked by API.

use serde_json::Value;

use crate::formats::openapi::Operation;
use crate::formats::paging;
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::words::Words;
use crate::grade::views::Absence;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::lexicon::account::{self, Role};
use crate::lexicon::key_candidates::prefix_of;
use crate::lexicon::{near_misses, signs};
use crate::trace::{Exchange, KeyKind, Placeholder, Purpose, Seq, Stop, Thing};

pub(super) const RULE: Rule = Rule {
    id: "IN-06",
    class: Class::Recommended,
    title: "Keys are managed by API",
    method: "Six clauses, each tried on the drive's own keys: a key is made; one is made with a single scope; the \
        list shows them; one is revoked; keys expire or can be rotated; a key starts with a prefix. Fail \
        if the spec has no operation that makes keys. Not applicable where there are no keys at all.",
    advice: "Add operations to create, list and revoke keys. Take scopes and a lifetime on creation, and start \
        each key with a prefix such as `sk_live_`.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let declared =
        || views.route(Role::MakeKey).or(views.route(Role::InstantKey)).map(|(_, operation)| operation);
    let Some(make) = used_to_make_keys(views).or_else(declared) else {
        if let Some(absence) = views.no_accounts() {
            return Ok(absence.not_applicable("The product needs no account and no key."));
        }
        let absence = views.no_operation("makes a key", near_misses::may_make_key)?;
        return Ok(absence.fail("The API has no operation that makes a key."));
    };
    let keys = Keys { views, make };
    let made = keys.made().next().ok_or_else(|| views.why_not("IN-06", "The drive made no key."))?;
    let clauses = [
        Clause::new("Keys can be made", true, [made.seq]),
        keys.scoped(),
        keys.listed(),
        keys.revoked(),
        keys.expire(),
        keys.prefixed(made),
    ];
    let sound = "Keys were made, scoped, listed and revoked by API; they expire and have a prefix.";
    let finding = Finding::of_shortfalls(sound, "Keys are made by API, but", clauses.into());
    Ok(finding.unless_unseen(|| views.outage(|answer| answer.why.operation == Some(make.label()))))
}

/// The operation that did make a key, whatever it is called.
fn used_to_make_keys<'v>(views: &'v Views<'_>) -> Option<&'v Operation> {
    let made = views
        .trace
        .answers()
        .filter(|answer| matches!(answer.why.purpose, Purpose::MakeKey { .. }) && gives_secret(answer));
    let spec = &views.api_outline()?.spec;
    made.filter_map(|answer| spec.operation(answer.why.operation.as_deref()?)).next()
}

/// A call that only checks a token works too, and gives none.
fn gives_secret(answer: &Exchange) -> bool {
    answer.worked() && (Placeholder::is_in(&answer.text()) || !answer.tokens().is_empty())
}

struct Keys<'v, 't> {
    views: &'v Views<'t>,
    make: &'v Operation,
}

impl Keys<'_, '_> {
    fn made(&self) -> impl Iterator<Item = &Exchange> {
        self.views.trace.answers().filter(|answer| {
            answer.why.operation == Some(self.make.label())
                && gives_secret(answer)
                && answer.why.object.is_some()
        })
    }

    fn last(&self, purpose: &Purpose) -> Option<&Exchange> {
        self.views
            .trace
            .answers()
            .filter(|answer| answer.why.purpose == *purpose && answer.why.operation.is_some())
            .last()
    }

    fn unmet(&self, text: &str, lack: &str, evidence: Seq) -> Clause {
        Clause::new(text, false, [evidence]).detail(lack)
    }

    fn lacking(&self, text: &str, lack: &str, absence: Result<Absence, Stop>) -> Clause {
        let clause = Clause::missing(text, absence);
        if clause.is_unmet() { clause.detail(lack) } else { clause }
    }

    fn unchecked(&self, text: &str, answer: Option<&Exchange>) -> Clause {
        let stop = answer.and_then(Exchange::inconclusive);
        Clause::unchecked(
            text,
            stop.unwrap_or_else(|| self.views.why_not("IN-06", "The drive could not build that call.")),
        )
    }

    fn scoped(&self) -> Clause {
        let text = "Keys can be scoped";
        // A refusal counts only if it is of scopes as such, not of the drive's value or credential.
        let refuses_scopes =
            |answer: &Exchange| answer.refuses_input() && !signs::blames_a_value(&answer.text());
        match self.last(&Purpose::MakeKey { key: KeyKind::Narrow }) {
            None if account::scope_field(self.make).is_none() => {
                self.lacking(text, "they take no scopes", self.views.absent_from_spec())
            }
            Some(answer) if answer.worked() => Clause::new(text, true, [answer.seq]),
            Some(answer) if refuses_scopes(answer) => self.unmet(text, "a scope is refused", answer.seq),
            other => self.unchecked(text, other),
        }
    }

    fn listed(&self) -> Clause {
        let (text, ledger) = ("Keys can be listed", self.views.trace.ledger());
        let keys = ledger.iter().filter(|(_, note)| note.thing == Thing::Key);
        let ids: Vec<_> = keys.flat_map(|(_, note)| &note.ids).collect();
        let names_one = |answer: &Exchange| ids.iter().any(|id| answer.text().contains(*id));
        // A key that was given neither a name nor an id can only be known by there being one.
        let shows_one = |list: &Exchange| {
            let has_any = || list.json().and_then(paging::items).is_some_and(|keys| !keys.is_empty());
            names_one(list) || !self.made().any(names_one) && has_any()
        };
        match self.last(&Purpose::ListKeys) {
            None if self.views.route(Role::ListKeys).is_none() => self.lacking(
                text,
                "nothing lists them",
                self.views.no_operation("lists keys", near_misses::may_list_keys),
            ),
            Some(list) if list.worked() && shows_one(list) => Clause::new(text, true, [list.seq]),
            Some(list) if list.worked() => self.unmet(text, "the list leaves them out", list.seq),
            other => self.unchecked(text, other),
        }
    }

    fn revoked(&self) -> Clause {
        let text = "Keys can be revoked";
        let mut tries = self
            .views
            .trace
            .answers()
            .filter(|answer| answer.why.purpose == Purpose::Revoke && answer.why.operation.is_some());
        match tries.find(|answer| answer.worked()).or(self.last(&Purpose::Revoke)) {
            None if self.views.route(Role::RevokeKey).is_none() => {
                self.lacking(text, "nothing revokes them", self.views.no_revocation("revokes a key"))
            }
            Some(answer) if answer.worked() => Clause::new(text, true, [answer.seq]),
            other => self.unchecked(text, other),
        }
    }

    fn expire(&self) -> Clause {
        let text = "Keys expire or rotate";
        let is_expiry = |(pointer, value): (String, &Value)| {
            Words::of(&last_key(&pointer)).has_any(account::EXPIRY)
                && (value.is_string() || value.is_number())
        };
        let has_expiry = |answer: &&Exchange| {
            answer.why.purpose == Purpose::MakeKey { key: KeyKind::Expiring }
                || answer.json().is_some_and(|json| walk(json).any(is_expiry))
        };
        match self
            .made()
            .find(has_expiry)
            .map(|answer| answer.seq)
            .or(self.views.route(Role::RotateKey).map(|(spec, _)| spec))
        {
            Some(evidence) => Clause::new(text, true, [evidence]),
            None if account::expiry_field(self.make).is_some() => self.unchecked(text, None),
            None => self.lacking(text, "they never expire", self.views.absent_from_spec()),
        }
    }

    /// The trace keeps a secret's prefix. The key is the answer's only secret, or the one that later went into a request.
    fn prefixed(&self, made: &Exchange) -> Clause {
        let text = "A prefix shows what a key is";
        let values = made.json().into_iter().flat_map(walk).filter_map(|(_, value)| value.as_str());
        let secrets: Vec<&str> = values.filter(|text| Placeholder::is_in(text)).collect();
        let was_sent = |secret: &&&str| {
            self.views.trace.answers().filter(|answer| answer.worked()).any(|answer| {
                let mut headers = answer.request.headers.values().filter_map(|value| value.to_str().ok());
                answer.request.url.as_str().contains(**secret)
                    || headers.any(|value| value.contains(**secret))
            })
        };
        let key = if secrets.len() == 1 { secrets.first() } else { secrets.iter().find(was_sent) };
        match key.map(|key| prefix_of(key)) {
            Some(Some(prefix)) => Clause::new(text, true, [made.seq]).detail(prefix),
            Some(None) => self.unmet(text, "they have no prefix", made.seq),
            None => self.unchecked(text, None),
        }
    }
}
