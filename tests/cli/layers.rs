//! The import rules of docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const LAYERS: [&str; 9] = ["cli", "report", "grade", "drive", "wire", "trace", "lexicon", "formats", "demo"];
/// Compiled for tests alone, and read files.
const TEST_ONLY: [&str; 1] = ["formats/text/pattern/tests.rs"];

fn assert_free_of(folder: &Path, forbidden: &[String]) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_free_of(&path, forbidden);
        } else if path.extension().is_some_and(|ending| ending == "rs")
            && !TEST_ONLY.iter().any(|file| path.ends_with(file))
        {
            let code = fs::read_to_string(&path).unwrap();
            let found = forbidden.iter().find(|text| code.contains(*text));
            assert!(found.is_none(), "{} uses {}", path.display(), found.unwrap());
        }
    }
}

#[test]
fn each_layer_imports_only_those_below_it() {
    for (depth, layer) in LAYERS.into_iter().enumerate() {
        let mut forbidden = LAYERS[..depth].to_vec();
        match layer {
            "cli" => {}
            "report" | "grade" => forbidden.extend(["drive", "wire", "demo"]),
            _ => forbidden.extend(["demo"].into_iter().filter(|demo| *demo != layer)),
        }
        let mut forbidden: Vec<_> = forbidden.iter().map(|other| format!("crate::{other}")).collect();
        if matches!(layer, "grade" | "lexicon" | "formats") {
            forbidden.extend(["::now()", "std::fs", "std::env", "tokio::"].map(String::from));
        }
        assert_free_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer), &forbidden);
    }
}

#[test]
fn the_drive_takes_its_words_from_the_lexicon() {
    let own_words = [".has(\"", ".has_any(&[", ".is_any(&["].map(String::from);
    assert_free_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/drive"), &own_words);
}

#[test]
fn only_the_executor_settles_the_ledger() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let children = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let parents = [source.join("drive"), source.join("wire")];
    let parts = children(&source)
        .filter(|path| !parents.contains(path))
        .chain(parents.iter().flat_map(|it| children(it)));
    let writes = |path: &PathBuf| code_under(path).contains("LedgerWriter");
    let mut writers: Vec<_> = parts.filter(writes).collect();
    writers.sort();
    assert_eq!(writers, [source.join("drive/act"), source.join("wire/ledger")]);

    // Nor does the executor lend its pen: what it offers to others takes evidence, and no state.
    let offered = Regex::new(r"pub(?:\(crate\))? (?:async )?fn (\w+)(?:<[^(]*>)?\(([^{]*)\{").unwrap();
    let code = code_under(&source.join("drive/act"));
    let functions: Vec<_> = offered.captures_iter(&code).collect();
    assert!(functions.iter().any(|it| &it[1] == "settle" && it[2].contains("Evidence")));
    for function in functions {
        let names_a_state = ["made", "not_made", "unknown", "removed"].contains(&&function[1]);
        let passes_one =
            ["LedgerWriter", "EntryState", "Conclusion"].iter().any(|it| function[2].contains(it));
        assert!(!names_a_state && !passes_one, "{}", &function[0]);
    }
}

fn code_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

#[test]
fn the_parts_of_drive_and_of_formats_import_each_other_one_way() {
    for layer in ["drive", "formats"] {
        let mut imports = imports_between_parts(layer);
        assert!(imports.values().filter(|used| !used.is_empty()).count() > 3, "{imports:?}");
        // Whatever is in no cycle falls away, from the parts that use nothing upwards.
        while let Some(leaf) = imports.iter().find(|(_, used)| used.is_empty()).map(|(part, _)| part.clone())
        {
            imports.remove(&leaf);
            for used in imports.values_mut() {
                used.remove(&leaf);
            }
        }
        assert!(imports.is_empty(), "a cycle in src/{layer} runs through some of {imports:#?}");
    }
}

/// For each file or folder directly in `layer`, the others that it uses.
fn imports_between_parts(layer: &str) -> BTreeMap<String, BTreeSet<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer);
    let index = fs::read_to_string(root.join("mod.rs")).unwrap();
    // A name that the layer's own file passes on stands for the part that it is from.
    let passed_on: BTreeMap<_, _> =
        paths_in(&index).into_iter().map(|path| (path[path.len() - 1].clone(), path[0].clone())).collect();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            pending.extend(entries.map(|entry| entry.unwrap().path()));
            continue;
        }
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let module: Vec<_> =
            relative.iter().map(|name| name.to_str().unwrap()).filter(|it| *it != "mod").collect();
        let Some(part) = module.first().filter(|_| module.last() != Some(&"tests")) else { continue };
        let code = code_under(&path);
        let used = imports.entry((*part).to_owned()).or_default();
        for path in paths_in(code.split("\nmod tests {").next().unwrap()) {
            let ups = path.iter().take_while(|name| *name == "super").count();
            let name = match &path[..] {
                [top, inner, name, ..] if top == "crate" && inner == layer => name,
                _ if ups == module.len() => &path[ups],
                _ => continue,
            };
            used.insert(passed_on.get(name).unwrap_or(name).clone());
        }
        used.remove(*part);
    }
    imports
}

/// The paths that `code` imports or spells out, each as its names.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let path = Regex::new(r"\b(?:crate|super|use \w+)(?:::\w+)*::(?:\{[^{}]*\}|\w+)").unwrap();
    let mut paths = Vec::new();
    for found in path.find_iter(code).map(|found| found.as_str().trim_start_matches("use ")) {
        let (stem, leaves) = found.split_once('{').unwrap_or(("", found));
        let leaves = leaves.split([',', '}']).filter_map(|leaf| leaf.split_whitespace().next());
        paths.extend(leaves.map(|leaf| format!("{stem}{leaf}").split("::").map(str::to_owned).collect()));
    }
    paths
}
