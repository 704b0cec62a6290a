//! The outside services that a drive consults.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Address;

/// A local target consults only those that are named here.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Services {
    /// The DNS-over-HTTPS resolver. Cloudflare's by default.
    pub doh_url: Option<Address>,
    /// The MCP registry. The official one by default.
    pub mcp_registry: Option<Address>,
    /// The package registries in which SDKs are looked up.
    pub npm: Option<Address>,
    pub pypi: Option<Address>,
    pub crates_io: Option<Address>,
}
