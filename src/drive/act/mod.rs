//! The executor: the only way to send a write. It judges the risk, announces what is made, sends and repairs the
//! call, and settles the ledger on what a read then shows.

pub(super) mod account;
mod channel;
mod create;
mod executor;
mod find;
mod judge;
mod label;
mod leftover;
mod listing;
mod observe;
mod polling;
mod purchase;
mod remove;
mod repair;

pub(super) use self::channel::{Answer, Channel, Http};
pub(super) use self::create::{Creation, Order, Pending, Source, note_stored};
pub(super) use self::executor::Executor;
pub(super) use self::find::Proof;
pub(super) use self::judge::{Account, Judge, forbid, is_harmless_read};
pub(super) use self::label::has_label;
pub(super) use self::leftover::{History, note_gone_with_account, remove_leftover};
pub(super) use self::polling::Polling;
pub(super) use self::purchase::{cancel_plans, purchase};
pub(super) use self::repair::{refusal, repairing, send_repairing};
