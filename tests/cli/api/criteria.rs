//! Each criterion on the sample product: it passes, and a fault that breaks it is caught.

use crate::support::{assert_fault, assert_fault_with, sound};

/// Enough of a drive for these criteria, which is much quicker than a whole one.
const NARROW: &[&str] = &["--no-browser", "--only", "API,ERR,LIM"];

#[test]
fn the_sound_product_passes_even_strictly() {
    for (section, count) in [("API", 9), ("ERR", 7), ("LIM", 4)] {
        (1..=count).for_each(|number| sound().assert_verdict(&format!("{section}-0{number}"), "pass/pass"));
    }
}

#[test]
fn the_end_of_a_job_arrives_on_every_channel() {
    let mut channels: Vec<_> =
        sound().events("notification").iter().map(|event| event["channel"].to_string()).collect();
    channels.sort();
    assert_eq!(channels, ["\"sse\"", "\"web_socket\"", "\"webhook\""]);
}

#[test]
fn the_burst_stops_at_the_first_limit() {
    let calls = sound().events("http");
    let burst = calls.iter().filter(|call| call["purpose"]["kind"] == "burst");
    assert!((1..=6).contains(&burst.filter(|call| call["response"]["status"] == 429).count()));
}

#[test]
fn a_spec_that_drifted_is_caught_with_its_pointer() {
    let run = assert_fault("spec-drift", &[("API-02", "partly")]);
    assert!(run.result("API-02")["summary"].as_str().unwrap().contains("created_at"));
}

#[test]
fn a_flaky_create_is_not_hidden_by_the_next_run() {
    assert_fault_with(&["--no-browser", "--only", "LIM-04"], "flaky", &[("LIM-04", "partly")]);
}

macro_rules! faults {
    ($($test:ident: $fault:literal => $($id:literal $verdict:literal),+;)*) => {$(
        #[test]
        fn $test() {
            assert_fault_with(NARROW, $fault, &[$(($id, $verdict)),+]);
        }
    )*};
}

faults! {
    shared_operation_id: "shared-operation-id" => "API-01" "partly";
    unpaged_list: "unpaged-list" => "API-03" "partly";
    pages_overlap: "pages-overlap" => "API-03" "pass/partly";
    unbounded_limit: "unbounded-limit" => "API-04" "fail";
    update_returns_nothing: "update-returns-nothing" => "API-05" "partly";
    update_is_lost: "update-is-lost" => "API-05" "partly";
    ignore_idempotency: "ignore-idempotency" => "API-06" "fail";
    replay_changed_body: "replay-changed-body" => "API-06" "partly";
    silent_deprecation: "silent-deprecation" => "API-07" "pass/partly";
    silent_jobs: "silent-jobs" => "API-08" "pass/partly";
    errors_as_200: "errors-as-200" => "ERR-01" "partly";
    errors_without_codes: "errors-without-codes" => "ERR-02" "fail";
    vague_errors: "vague-errors" => "ERR-03" "partly", "ERR-04" "fail", "ERR-05" "fail";
    first_invalid_field_only: "first-invalid-field-only" => "ERR-04" "fail";
    auth_errors_alike: "auth-errors-alike" => "ERR-06" "fail";
    no_request_ids: "no-request-ids" => "ERR-07" "fail";
    no_retry_after: "no-retry-after" => "LIM-01" "partly";
    limit_as_503: "limit-as-503" => "LIM-01" "fail";
    no_rate_limit_headers: "no-rate-limit-headers" => "LIM-02" "partly";
    vague_plan_gate: "vague-plan-gate" => "LIM-03" "fail";
}
