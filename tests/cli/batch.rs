//! Many products: jobs, shards, resuming, and the league table.

use axum::Router;
use axum::routing::get;
use serde_json::Value;

use crate::support::{Roadtest, Run, Server};

const LLMS_TXT: &str = "# Shop\n\n> It sells things.\n\n## Docs\n\n- [Start](/start.md): where to begin\n";

/// Five sites; the first two have an llms.txt.
fn sites() -> Vec<Server> {
    let documented = Router::new()
        .route("/llms.txt", get(async || LLMS_TXT))
        .route("/start.md", get(async || "# Start\n"));
    (0..5).map(|index| Server::start(if index < 2 { documented.clone() } else { Router::new() })).collect()
}

fn batch(sites: &[Server], flags: &[&str]) -> Roadtest {
    let mut command = Roadtest::new(&["drive", "--no-browser", "--only", "FIND-02"]).args(flags);
    for (index, site) in sites.iter().enumerate() {
        let file = format!("{index}.yaml");
        command =
            command.file(&file, format!("name: '=shop <b>{index}'\ntarget: {}", site.origin)).args([file]);
    }
    command
}

fn table(runs: &[&Run], format: &str) -> String {
    let run = Roadtest::new(&["table", "--format", format]).args(runs.iter().map(|run| run.arg())).run();
    run.assert_exit(0);
    run.stdout
}

fn timeless(runs: &[&Run]) -> Value {
    let mut table: Value = serde_json::from_str(&table(runs, "json")).unwrap();
    table["products"].as_array_mut().unwrap().iter_mut().for_each(|line| drop(line["started_at"].take()));
    table
}

#[test]
fn three_shards_join_to_the_table_of_the_whole_batch() {
    let sites = sites();
    let whole = batch(&sites, &["--out", "run", "--jobs", "3"]).run();
    whole.assert_exit(0);
    let shards = ["1/3", "2/3", "3/3"].map(|shard| batch(&sites, &["--out", "run", "--shard", shard]).run());
    let joined = timeless(&shards.each_ref());
    assert_eq!(joined, timeless(&[&whole]));
    assert_eq!(joined["products"].as_array().unwrap().len(), 5);
    assert!(
        joined["criteria"][1]["pass"] == 2 && joined["criteria"][1]["fail"] == 3,
        "{:#}",
        joined["criteria"][1]
    );

    let history = timeless(&[&whole, &shards[0]])["history"].clone();
    assert!(history.as_object().unwrap().len() == 2 && history["=shop <b>0"].as_array().unwrap().len() == 2);
    assert!(table(&[&whole], "csv").contains("\n'=shop <b>0,"));
    let page = table(&[&whole, &shards[0]], "html");
    assert!(page.contains("History of =shop &lt;b&gt;0") && !page.contains("shop <b>"));
}

#[test]
fn one_failure_costs_one_run_and_a_second_batch_does_only_the_rest() {
    let mut sites = sites();
    let https = sites[4].origin.replace("http:", "https:");
    let plain = std::mem::replace(&mut sites[4].origin, https);
    let first = batch(&sites, &["--out", "run", "--jobs", "2"]).run();
    first.assert_exit(3);

    sites[4].origin = plain;
    let asked = sites[0].request_lines().len();
    batch(&sites, &["--out", &first.arg()]).run().assert_exit(0);
    assert_eq!(sites[0].request_lines().len(), asked);
    assert_eq!(timeless(&[&first])["criteria"][1]["fail"], 3);
}
