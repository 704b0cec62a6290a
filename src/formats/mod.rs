//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

pub(crate) mod a2a;
pub(crate) mod agent_auth;
pub(crate) mod api_catalog;
pub(crate) mod api_error;
pub(crate) mod ard;
pub(crate) mod asks;
pub(crate) mod assistant;
pub(crate) mod billing;
pub(crate) mod challenge;
pub(crate) mod cli_help;
pub(crate) mod data;
pub(crate) mod decode;
pub(crate) mod dns;
pub(crate) mod example;
pub(crate) mod form;
pub(crate) mod graphql;
pub(crate) mod intent;
pub(crate) mod job;
pub(crate) mod key_candidates;
pub(crate) mod link_header;
pub(crate) mod llms;
pub(crate) mod mail;
pub(crate) mod mcp;
pub(crate) mod oauth;
pub(crate) mod openapi;
pub(crate) mod packages;
pub(crate) mod page;
pub(crate) mod paging;
pub(crate) mod pattern;
pub(crate) mod payment;
pub(crate) mod plumbing;
pub(crate) mod prices;
pub(crate) mod prose;
pub(crate) mod rate_limit;
pub(crate) mod record;
pub(crate) mod robots;
pub(crate) mod schema;
pub(crate) mod server_card;
pub(crate) mod sitemap;
pub(crate) mod sketch;
pub(crate) mod skills;
pub(crate) mod snippet;
pub(crate) mod sse;
pub(crate) mod terms;
pub(crate) mod topic;
pub(crate) mod viewer;
pub(crate) mod words;
pub(crate) mod www_authenticate;

#[cfg(any(test, fuzzing))]
pub(crate) mod exercise;
#[cfg(test)]
mod properties;
