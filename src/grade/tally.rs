//! Items that each meet a requirement or do not, as a count, a clause and a list of those at fault.

use super::{Clause, Finding, Verdict, listed};
use crate::trace::Seq;

/// The most events that one clause cites.
const MOST_CITED: usize = 20;
/// The most items that a clause's detail names.
const MOST_NAMED: usize = 100;

#[derive(Default)]
pub(super) struct Tally {
    met: Vec<Seq>,
    faults: Vec<(Seq, String)>,
}

/// Each item is its event and, if it is at fault, its name with what is wrong.
impl Extend<(Seq, Option<String>)> for Tally {
    fn extend<I: IntoIterator<Item = (Seq, Option<String>)>>(&mut self, items: I) {
        for (seq, fault) in items {
            match fault {
                Some(fault) => self.faults.push((seq, fault)),
                None => self.met.push(seq),
            }
        }
    }
}

impl FromIterator<(Seq, Option<String>)> for Tally {
    fn from_iter<I: IntoIterator<Item = (Seq, Option<String>)>>(items: I) -> Self {
        let mut tally = Self::default();
        tally.extend(items);
        tally
    }
}

impl Tally {
    pub fn met(&self) -> usize {
        self.met.len()
    }

    pub fn total(&self) -> usize {
        self.met.len() + self.faults.len()
    }

    pub fn is_empty(&self) -> bool {
        self.total() == 0
    }

    /// Met if no item is at fault. It cites the faults first.
    pub fn clause(&self, text: &str) -> Clause {
        let evidence = self.faults.iter().map(|(seq, _)| seq).chain(&self.met).take(MOST_CITED);

        let mut detail = format!("{} of {}.", self.met(), self.total());
        let faults = self.distinct_faults();
        if !faults.is_empty() {
            let more = if faults.len() > MOST_NAMED { "; and more" } else { "" };
            detail += &format!(" At fault: {}{more}.", faults[..faults.len().min(MOST_NAMED)].join("; "));
        }
        Clause::new(text, self.faults.is_empty(), evidence.copied()).detail(detail)
    }

    /// "84 of 115 `claim`", with the first few at fault. `rule` turns the counts into the verdict.
    pub fn finding(&self, rule: fn(usize, usize) -> Verdict, claim: &str, clause: &str) -> Finding {
        let mut summary = format!("{} of {} {claim}.", self.met(), self.total());
        if !self.faults.is_empty() {
            summary += &format!(" At fault: {}.", listed(&self.distinct_faults()));
        }
        Finding::new(rule(self.met(), self.total()), summary, []).with([self.clause(clause)])
    }

    fn distinct_faults(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.faults.iter().map(|(_, fault)| fault.as_str()).filter(|fault| seen.insert(*fault)).collect()
    }
}
