//! Tests against other people's software. They need more than Rust and Chromium: run `make interop`.

mod access;
mod agent_sdks;
mod docs_generators;
mod drivers;
mod launched;
mod settlement;
mod tea;
