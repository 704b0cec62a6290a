//! The scenarios in `scenarios/`, embedded in the binary.

use super::Scenario;
use crate::drive::input::Source;

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../scenarios/", $name, ".yaml")))),*]
    };
}

/// Each file's name and text.
type Files = &'static [(&'static str, &'static str)];

const FILES: Files = files! {
    // Reading the site
    "discover",
    "llms-links",
    "markdown-twins",
    "server-cards",
    "readiness-scan",
    "docs-assistant",
    "docs-examples",

    // Getting in and leaving
    "get-in",
    "other-ways-in",
    "manage-keys",
    "signatures",
    "export",
    "revoke",
    "delete-account",

    // The API
    "tasks",
    "api-work",
    "api-jobs",
    "api-errors",
    "find-graphql",
    "burst",
    "remove-objects",

    // MCP and the browser
    "find-browser",
    "find-mcp",
    "mcp-connect",
    "mcp-work",
    "mcp-reads",
    "mcp-errors",
    "mcp-close",
    "webmcp",
    "webmcp-signed-in",
    "a2a",
    "skills",

    // Paying and running code
    "sdks",
    "cli",
    "code-examples",
    "pay-per-call",
    "buy-plan",
    "spending",
    "cancel-plan",
};

const DRIVER_FIRST: Files = files!("optional/driver-gets-in-first", "optional/driver-works-first",);
const DRIVER_WHEN_STUCK: Files =
    files!("optional/driver-gets-in-when-stuck", "optional/driver-works-when-stuck",);
const PANEL: Files = files!("optional/reading-test", "optional/tool-choice",);
const OPINIONS: Files = files!("optional/second-opinions",);

pub(crate) fn builtin() -> Vec<Scenario> {
    parsed(FILES)
}

/// The scenarios that a drive has only with a driver.
pub(crate) fn of_driver(goes_first: bool) -> Vec<Scenario> {
    parsed(if goes_first { DRIVER_FIRST } else { DRIVER_WHEN_STUCK })
}

pub(crate) fn of_panel() -> Vec<Scenario> {
    parsed(PANEL)
}

pub(crate) fn of_any_model() -> Vec<Scenario> {
    parsed(OPINIONS)
}

fn parsed(files: Files) -> Vec<Scenario> {
    let parse = |(name, text): &(&str, &str)| {
        Scenario::parse(&Source::new(&format!("scenarios/{name}.yaml"), text))
            .unwrap_or_else(|error| panic!("a built-in scenario is broken: {error}"))
    };
    files.iter().map(parse).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn every_file_is_embedded_under_its_own_name() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
        let files: BTreeSet<_> = folder
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .filter(|name| name != "optional")
            .collect();
        assert_eq!(
            files,
            super::builtin().iter().map(|scenario| format!("{}.yaml", scenario.name)).collect()
        );
    }
}
