//! roadtest drives a software product as an AI agent would, and grades it from the trace.
#![allow(dead_code)]

mod demo;
mod formats;
mod wire;
