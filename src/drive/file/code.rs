//! `cli` and `sandbox` in a drive file: the code that a drive may run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::DriveFile;

/// In `env`, `setup` and `commands`, `{{token}}` stands for the drive's key and `{{target}}` for its target.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CliSettings {
    /// A name on the PATH, or a path.
    pub program: PathBuf,
    /// The CLI's environment. If nothing here or below holds `{{token}}`, the help or the docs say where it goes.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Arguments that the program is run with before each command, such as those of a login that takes the token.
    #[serde(default)]
    pub setup: Vec<String>,
    /// The core commands, each as its arguments. By default, the commands in the help that only read.
    #[serde(default)]
    pub commands: Vec<Vec<String>>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SandboxSettings {
    /// How long one program may run.
    pub seconds: u64,
    /// How much memory one process may take.
    pub megabytes: u64,
    /// Files and folders that programs may read, besides the system's own and the program's.
    pub files: Vec<PathBuf>,
    /// What runs Python examples, such as the python of a virtual environment that has the SDK.
    pub python: Option<PathBuf>,
    /// What runs JavaScript examples.
    pub node: Option<PathBuf>,
    /// A `node_modules` folder that JavaScript examples import from.
    pub node_modules: Option<PathBuf>,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { seconds: 20, megabytes: 1024, files: Vec::new(), python: None, node: None, node_modules: None }
    }
}

impl DriveFile {
    /// Makes these settings' paths count from `folder`. A bare program name stays one, to be found on the PATH.
    pub(super) fn anchor_code_paths(&mut self, folder: &Path) {
        let SandboxSettings { files, python, node, node_modules, .. } = &mut self.sandbox;
        let programs = self.cli.iter_mut().map(|cli| &mut cli.program).chain(python).chain(node);
        let programs = programs.chain(self.mcp_stdio.iter_mut().map(|server| &mut server.program));
        for path in programs.filter(|path| path.components().count() > 1).chain(files).chain(node_modules) {
            *path = folder.join(&path);
        }
    }
}
