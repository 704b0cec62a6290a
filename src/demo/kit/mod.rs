//! What developers install: the command line, the SDKs, and examples in Python and JavaScript.

pub(super) mod cli;
mod sdks;
mod switches;

use super::Area;
use super::site::Page;

pub(super) const AREA: Area = Area {
    routes: sdks::routes,
    pages: &[
        Page {
            path: "/docs/cli",
            summary: "The quillbox command, for scripts and agents",
            text: |app| app.render(include_str!("cli.md")),
        },
        Page {
            path: "/docs/sdks",
            summary: "The official SDKs, and examples in Python and JavaScript",
            text: |app| app.render(include_str!("sdks.md")),
        },
    ],
    spec: None,
    errors: &[],
    faults: switches::FAULTS,
    variants: &[],
};
