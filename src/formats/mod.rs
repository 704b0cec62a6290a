//! Pure, tolerant readers for what products publish and answer. Nothing here does I/O.

pub(crate) mod oauth;
pub(crate) mod www_authenticate;

pub(crate) mod a2a;
pub(crate) mod mcp;
pub(crate) mod skills;
pub(crate) mod sse;
