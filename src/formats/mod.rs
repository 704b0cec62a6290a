//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

pub(crate) mod a2a;
pub(crate) mod agent_auth;
pub(crate) mod api_catalog;
pub(crate) mod asks;
pub(crate) mod challenge;
pub(crate) mod decode;
pub(crate) mod example;
pub(crate) mod form;
pub(crate) mod key_candidates;
pub(crate) mod link_header;
pub(crate) mod llms;
pub(crate) mod mail;
pub(crate) mod mcp;
pub(crate) mod oauth;
pub(crate) mod page;
pub(crate) mod prose;
pub(crate) mod robots;
pub(crate) mod sitemap;
pub(crate) mod skills;
pub(crate) mod sse;
pub(crate) mod terms;
pub(crate) mod viewer;
pub(crate) mod words;
pub(crate) mod www_authenticate;
