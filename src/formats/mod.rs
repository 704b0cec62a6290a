//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

pub(crate) mod answer;
pub(crate) mod auth;
pub(crate) mod discovery;
pub(crate) mod docs;
pub(crate) mod form;
pub(crate) mod graphql;
pub(crate) mod mail;
pub(crate) mod mcp;
pub(crate) mod openapi;
pub(crate) mod page;
pub(crate) mod paging;
pub(crate) mod payment;
pub(crate) mod record;
pub(crate) mod schema;
pub(crate) mod sse;
pub(crate) mod text;
