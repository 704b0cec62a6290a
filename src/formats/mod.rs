//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

pub(crate) mod oauth;
pub(crate) mod www_authenticate;

pub(crate) mod a2a;
pub(crate) mod agent_auth;
pub(crate) mod asks;
pub(crate) mod form;
pub(crate) mod key_candidates;
pub(crate) mod mail;
pub(crate) mod mcp;
pub(crate) mod skills;
pub(crate) mod sse;
pub(crate) mod terms;
pub(crate) mod words;
