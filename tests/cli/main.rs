//! Runs the real command line against servers on loopback.
#![allow(dead_code, unused_imports)]

mod support;

// The spine
mod drive_files;

// Reading the site
mod find;

// Getting in and leaving

// The API

// MCP and the browser

// Paying and running code
