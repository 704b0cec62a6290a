//! Acts on a product and records it. Nothing here decides a verdict.

mod actions;
pub(crate) mod changes;
pub(crate) mod file;
pub(crate) mod input;
mod plan;
mod runner;
pub(crate) mod scenario;
mod session;
mod setup;
mod steps;

// Acting
mod act;
mod facts;
mod search;
mod surface;

// Reading the site
mod discover;

// Getting in and leaving
mod auth;
pub(crate) mod cleanup;
mod goals;
mod persona;

// The API
mod api;

// MCP and the browser
mod browser;
mod mcp;
mod protocols;
mod tools;
mod webmcp;

// Paying and running code
mod code;
mod pay;

// Drivers and the panel
pub(crate) mod catalog;
mod driver;
mod panel;
pub(crate) mod remote;

pub(crate) use file::DriveFile;
pub(crate) use plan::Plan;
pub(crate) use runner::Progress;
pub(crate) use session::Session;
pub(crate) use setup::{SetupError, run};
