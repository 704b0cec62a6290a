//! `mcp_stdio` in a drive file: an MCP server that runs as a local program.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// In `arguments` and `env`, `{{token}}` stands for the drive's key and `{{target}}` for its target.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StdioSettings {
    /// A name on the PATH, or a path. It runs in the sandbox, and only with `exec` consent.
    pub program: PathBuf,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}
