//! Accounts and their credentials: the single operations that getting in and leaving are made of.

pub(super) mod account;
pub(super) mod calls;
pub(super) mod confirm;
mod csrf;
mod declared_logins;
mod driven;
pub(super) mod flow;
pub(super) mod halt;
pub(super) mod key_names;
pub(super) mod keys;
pub(super) mod login;
pub(super) mod oauth;
pub(super) mod pages;
mod placements;
pub(super) mod proof;
pub(super) mod reads;
mod relocate;
pub(super) mod sign_in;
mod signatures;
pub(super) mod survey;
pub(super) mod tools;
pub(super) mod trade;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

pub(super) use self::account::{Account, Proved};
pub(crate) use self::driven::DrivenEntry;
pub(crate) use self::keys::{Limit, spare_key};
pub(crate) use self::signatures::probe_signatures;
use self::survey::Survey;
use super::Session;
use super::persona::Persona;
use super::session::{Knowledge, Slot};
use crate::trace::Way;
use crate::wire::Placement;

/// What the drive knows of a product's ways in, and what they have yielded.
#[derive(Clone, Default)]
pub(crate) struct AuthKnowledge {
    survey: Slot<Rc<Survey>>,
    /// One for each way that was tried. The first is the one that the drive works with, if it is in.
    accounts: RefCell<Vec<Account>>,
    /// Where a token last worked.
    placement: Slot<Placement>,
    tried: RefCell<BTreeSet<Way>>,
    /// What servers have asked for with `insufficient_scope`.
    demanded_scopes: RefCell<BTreeSet<String>>,
    has_looked_again: Cell<bool>,
    named: Cell<u32>,
}

impl Knowledge {
    fn auth(&self) -> &AuthKnowledge {
        self.part()
    }
}

impl Session {
    /// Empty until the product has been surveyed.
    pub(super) fn survey(&self) -> Rc<Survey> {
        self.known.auth().survey.get().unwrap_or_default()
    }

    pub(super) fn accounts(&self) -> Vec<Account> {
        self.known.auth().accounts.borrow().clone()
    }

    pub(super) fn has_tried(&self, way: Way) -> bool {
        self.known.auth().tried.borrow().contains(&way)
    }

    pub(super) fn note_tried(&self, way: Way) {
        self.known.auth().tried.borrow_mut().insert(way);
    }

    /// A name for a credential, such as `key-2`, that no other has.
    fn credential_name(&self, kind: &str) -> String {
        let named = &self.known.auth().named;
        named.set(named.get() + 1);
        format!("{kind}-{}", named.get())
    }
}
