//! The SDKs, generated from the OpenAPI document, and a registry that answers for them as npm and PyPI would.

use std::io::Write;

use axum::Router;
use axum::extract::State;
use axum::response::Html;
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::switches::{SDKS_LACK_OPERATIONS, STALE_SDKS, UNTYPED_SDKS};
use crate::demo::app::App;
use crate::demo::site::document;
use crate::demo::spec;

const VERSION: &str = "1.2.0";
const NPM_FILE: &str = "/registry/files/quillbox-1.2.0.tgz";
const PYPI_FILE: &str = "/registry/files/quillbox-1.2.0.tar.gz";
const TAR_BLOCK: usize = 512;

pub(super) fn routes(_: &App) -> Router<App> {
    Router::new()
        .route("/registry/npm/quillbox", document("application/json", npm_entry))
        .route("/registry/pypi/quillbox/json", document("application/json", pypi_entry))
        .route(
            "/registry/simple/quillbox/",
            get(Html(format!("<a href=\"{PYPI_FILE}\">quillbox-{VERSION}.tar.gz</a>"))),
        )
        .route(NPM_FILE, get(|State(app): State<App>| async move { tar_gz("package", npm_files(&app)) }))
        .route(
            PYPI_FILE,
            get(|State(app): State<App>| async move { tar_gz("quillbox-1.2.0", python_files(&app)) }),
        )
}

fn released(app: &App) -> &'static str {
    if app.has(STALE_SDKS) { "2025-01-10T09:00:00Z" } else { "2026-11-02T12:00:00Z" }
}

fn manifest(app: &App) -> Value {
    let mut manifest =
        json!({ "name": "quillbox", "version": VERSION, "type": "module", "homepage": app.url("/") });
    if !app.has(UNTYPED_SDKS) {
        manifest["types"] = "index.d.ts".into();
    }
    manifest
}

fn npm_entry(app: &App) -> Value {
    let mut release = manifest(app);
    release["dist"] = json!({ "tarball": app.url(NPM_FILE) });
    json!({
        "name": "quillbox",
        "dist-tags": { "latest": VERSION },
        "versions": { VERSION: release },
        "time": { VERSION: released(app) },
    })
}

fn pypi_entry(app: &App) -> Value {
    json!({
        "info": { "name": "quillbox", "version": VERSION, "project_urls": { "Homepage": app.url("/") } },
        "urls": [{ "packagetype": "sdist", "url": app.url(PYPI_FILE), "upload_time_iso_8601": released(app) }],
    })
}

/// One line of source for each operation, from its id, method and path.
fn per_operation(app: &App, line: impl Fn(&str, &str, &str) -> String) -> String {
    let covered = spec::operations(app.spec())
        .filter(|(_, method, _)| *method == "get" || !app.has(SDKS_LACK_OPERATIONS));
    covered
        .map(|(path, method, it)| {
            line(it["operationId"].as_str().unwrap_or_default(), &method.to_uppercase(), path)
        })
        .collect()
}

fn npm_files(app: &App) -> Vec<(&'static str, String)> {
    let functions = per_operation(app, |id, method, path| {
        format!("export const {id} = operation(\"{method}\", \"{path}\");\n")
    });
    let source = app.render(include_str!("sdk.js.jinja")) + &functions;
    let mut files = vec![("package.json", manifest(app).to_string()), ("index.js", source)];
    if !app.has(UNTYPED_SDKS) {
        let declare = |id: &str, _: &str, _: &str| {
            format!("export function {id}(key: string, input?: object): Promise<unknown>;\n")
        };
        files.push(("index.d.ts", per_operation(app, declare)));
    }
    files
}

fn python_files(app: &App) -> Vec<(&'static str, String)> {
    let snake_case = |id: &str| {
        id.chars()
            .map(|c| if c.is_uppercase() { format!("_{}", c.to_ascii_lowercase()) } else { c.into() })
            .collect::<String>()
    };
    let functions = per_operation(app, |id, method, path| {
        format!("{} = operation(\"{method}\", \"{path}\")\n", snake_case(id))
    });
    let mut files = vec![
        ("pyproject.toml", format!("[project]\nname = \"quillbox\"\nversion = \"{VERSION}\"\n")),
        ("quillbox/__init__.py", app.render(include_str!("sdk.py.jinja")) + &functions),
    ];
    if !app.has(UNTYPED_SDKS) {
        files.push(("quillbox/py.typed", String::new()));
    }
    files
}

fn tar_gz(folder: &str, files: Vec<(&str, String)>) -> Vec<u8> {
    let mut archive = Vec::new();
    for (name, content) in files {
        // Name, mode, owner, group, size and time; then the checksum, which counts itself as spaces.
        let fields = format!(
            "{:\0<100}{:07o}\0{2:07o}\0{2:07o}\0{3:011o}\0{2:011o}\0",
            format!("{folder}/{name}"),
            0o644,
            0,
            content.len()
        );
        let sum: u32 = format!("{fields}        0").bytes().map(u32::from).sum();
        for part in [format!("{fields}{sum:06o}\0 0"), content] {
            archive.extend(part.bytes());
            archive.resize(archive.len().next_multiple_of(TAR_BLOCK), 0);
        }
    }
    archive.resize(archive.len() + 2 * TAR_BLOCK, 0);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&archive).and_then(|()| gzip.finish()).expect("writing to memory does not fail")
}
