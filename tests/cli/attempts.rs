//! Repeated journeys, and the reliability figures from them.

use serde_json::Value;

use crate::support::{Roadtest, Run};

fn accounts(run: &Run) -> usize {
    run.report["ledger"].as_array().unwrap().iter().filter(|made| made["thing"] == "account").count()
}

#[test]
fn one_failure_in_five_gives_a_rate_whose_interval_holds_the_true_one() {
    let flags =
        ["--no-browser", "--fault", "flaky", "--only", "LIM-04", "--attempts", "10", "--reuse-identity"];
    let run = Roadtest::demo(&flags).args(["--min-pass-rate", "0.95"]).run();
    run.assert_exit(1);
    run.assert_verdict("LIM-04", "partly");

    let reliability = &run.report["reliability"];
    let task = &reliability["tasks"][0];
    let [low, high]: [f64; 2] = serde_json::from_value(task["interval"].clone()).unwrap();
    assert!(low < 0.8 && 0.8 < high && high < 0.97, "{task:#}");
    assert!(task["pass_k"]["3"].as_f64() < task["pass_rate"].as_f64() && task["latency_ms"]["p90"].is_u64());
    let commonest = &reliability["failures"][0];
    assert!(
        commonest["ours"] == false && commonest["cause"].as_str().unwrap().contains("500"),
        "{commonest:#}"
    );
    assert!(run.everything_written().contains("Reliability over 10 attempts"));
}

#[test]
fn pages_are_read_once_each_attempt_gets_in_afresh_and_the_burst_comes_last() {
    let drive = |flags: &[&str]| {
        Roadtest::demo(&["--no-browser", "--only", "FIND-02,IN-01,LIM-01"]).args(flags).run()
    };
    let (once, thrice) = (drive(&[]), drive(&["--attempts", "3"]));
    thrice.assert_exit(0);
    thrice.assert_verdict("LIM-01", "pass");
    assert_eq!(accounts(&thrice), 3 * accounts(&once));
    assert_eq!(accounts(&drive(&["--attempts", "3", "--reuse-identity"])), accounts(&once));

    let requests = thrice.events("http");
    let is_llms_txt = |request: &&Value| request["request"]["url"].as_str().unwrap().ends_with("/llms.txt");
    assert!(requests.iter().filter(is_llms_txt).all(|request| request["attempt"] == 0));
    let burst: Vec<_> = requests.iter().filter(|request| request["purpose"]["kind"] == "burst").collect();
    assert!(!burst.is_empty() && burst.iter().all(|request| request["attempt"] == 3));
    let checkpoints = thrice.report["reliability"]["checkpoints"].as_array().unwrap();
    assert!(
        checkpoints.iter().any(|rate| rate["name"] == "first_call" && rate["passed"] == 3),
        "{checkpoints:#?}"
    );
}
