//! Docs as three real generators build them. The sources name a production origin, which is mapped to loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{Roadtest, Run, Site};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/docs-generators");

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a generator in a copy of the sources, and adds what it writes to `out` to `site`, under `prefix`.
fn build(site: Site, prefix: &str, program: &str, arguments: &[&str]) -> Site {
    let tools = PathBuf::from(output_of(&mut Command::new(format!("{SOURCES}/install"))).trim());
    // Beside the tools, where Node finds their packages.
    let scratch = tempfile::tempdir_in(&tools).unwrap();
    output_of(Command::new("cp").arg("-r").arg(format!("{SOURCES}/.")).arg(scratch.path()));
    output_of(Command::new(tools.join(program)).args(arguments).current_dir(scratch.path()));
    add_folder(site, prefix, &scratch.path().join("out"))
}

fn add_folder(mut site: Site, prefix: &str, folder: &Path) -> Site {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            site = add_folder(site, &format!("{prefix}{name}/"), &entry.path());
            continue;
        }
        let media_type = match name.rsplit('.').next().unwrap() {
            "html" => "text/html",
            "js" => "text/javascript",
            "css" => "text/css",
            _ => "text/plain",
        };
        let body = fs::read(entry.path()).unwrap();
        site = site.file(&format!("{prefix}{}", name.replace("index.html", "")), media_type, body.clone());
        site = site.file(&format!("{prefix}{name}"), media_type, body);
    }
    site
}

fn drive(site: Site) -> Run {
    let ok = json!({"responses": {"200": {"description": "Done"}}});
    let paths = json!({"/v1/bookmarks": {"get": ok, "post": ok}, "/v1/bookmarks/{id}": {"get": ok}});
    let spec = json!({"openapi": "3.1.0", "info": {"title": "Shelfmark", "version": "1"}, "paths": paths});
    let server = site
        .json("/openapi.json", spec)
        .json("/v1/bookmarks", json!({"data": [], "has_more": false}))
        .serve();
    let mappings = ["https", "http"]
        .map(|scheme| format!("--map-origin={scheme}://shelfmark.example={}", server.origin));
    Roadtest::new(&["drive", &server.origin, "--out", "run", "--only", "FIND,DOCS,docs-score"])
        .args(mappings)
        .run()
}

#[track_caller]
fn assert_verdicts(run: &Run, wanted: &[(&str, &str)]) {
    for (verdict, ids) in wanted {
        ids.split(' ').for_each(|id| run.assert_verdict(id, verdict));
    }
}

#[test]
#[ignore = "needs MkDocs Material: run make interop"]
fn mkdocs_material_at_the_root() {
    let run = drive(build(Site::default(), "/", "venv/bin/mkdocs", &["build", "--site-dir", "out"]));
    let passed = "FIND-01 FIND-02 FIND-03 FIND-04 DOCS-03 DOCS-04 DOCS-05 DOCS-06 DOCS-07 DOCS-09 DOCS-11";
    assert_verdicts(
        &run,
        &[("pass", passed), ("pass/pass", "DOCS-01 DOCS-08 DOCS-10"), ("fail", "FIND-05 docs-score/docs-ai")],
    );
}

#[test]
#[ignore = "needs VitePress: run make interop"]
fn vitepress_under_a_folder_of_its_own() {
    let home = Site::with_home("<h1>Shelfmark</h1><a href=/handbook/getting-started.html>Documentation</a>");
    let run = drive(build(
        home,
        "/handbook/",
        "node_modules/.bin/vitepress",
        &["build", "markdown", "--outDir", "out"],
    ));
    let passed = "FIND-01 FIND-04 DOCS-03 DOCS-04 DOCS-05 DOCS-06 DOCS-07 DOCS-09 DOCS-11";
    assert_verdicts(
        &run,
        &[("pass", passed), ("pass/pass", "DOCS-01 DOCS-08 DOCS-10"), ("fail", "FIND-02 FIND-03")],
    );
}

/// These docs lack an index, fixes for their errors, a page for agents and one operation, and show a wrong field.
#[test]
#[ignore = "needs Sphinx: run make interop"]
fn sphinx_with_flaws_behind_a_redirect() {
    let home = Site::with_home("<a href=/docs/>Docs</a>").answer(
        "/docs/",
        302,
        &[("location", "/docs/en/latest/")],
        "",
    );
    let run = drive(build(home, "/docs/en/latest/", "venv/bin/sphinx-build", &["-C", "-q", "sphinx", "out"]));
    let partly = "FIND-04 DOCS-03 DOCS-06 DOCS-07 DOCS-11";
    let passed = "FIND-01 DOCS-01 DOCS-04 DOCS-05 DOCS-08 DOCS-09";
    assert_verdicts(&run, &[("pass", passed), ("partly", partly), ("fail", "FIND-02 FIND-03 DOCS-10")]);
}
