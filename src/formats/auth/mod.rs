//! How a product asks callers to identify themselves.

pub(crate) mod agent_auth;
pub(crate) mod oauth;
pub(crate) mod www_authenticate;
