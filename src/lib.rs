//! roadtest drives a software product as an AI agent would, and grades it from the trace.
#![allow(dead_code, unused_imports)]

mod cli;
mod demo;
mod drive;
mod formats;
mod grade;
mod report;
mod trace;
mod wire;

#[doc(hidden)]
pub use cli::main;
