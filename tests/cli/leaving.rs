//! LEAVE-02 to LEAVE-04, and `roadtest cleanup`, against the sample product.

use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Served, assert_fault_with, served_with_mail, sound};

const ONLY_LEAVING: &[&str] = &["--no-browser", "--only", "LEAVE-02,LEAVE-03,LEAVE-04"];

fn left_behind(run: &Run) -> Vec<&Value> {
    run.report["ledger"].as_array().unwrap().iter().filter(|made| made["state"] != "removed").collect()
}

/// A drive that takes the product's mail, and waits only a second for a revoked key to stop.
fn drive(faults: &[&str], allow: &str) -> (Served, Roadtest) {
    let (product, [.., listen, address]) = served_with_mail(faults);
    let file = format!("target: {}\nallow: [{allow}]\nlimits: {{revocation_seconds: 1}}", product.url);
    let roadtest = Roadtest::drive_file(&file, &[&listen, &address]).args(&ONLY_LEAVING[1..]);
    (product, roadtest)
}

fn cleanup(run: &Run, flags: &[&str]) -> Run {
    Roadtest::new(&["cleanup"])
        .args([run.folder()])
        .args(flags)
        .env("XDG_STATE_HOME", run.path("state"))
        .run()
}

#[test]
fn the_sound_product_is_left_as_it_was_found() {
    ["LEAVE-02", "LEAVE-03", "LEAVE-04"].iter().for_each(|id| sound().assert_verdict(id, "pass/pass"));
    assert_eq!(sound().report["checkpoints"]["delete"], "yes");
    let is_of_access = |made: &&Value| made["thing"] != "object" && made["thing"] != "subscription";
    assert_eq!(
        left_behind(sound()).into_iter().filter(is_of_access).collect::<Vec<_>>(),
        Vec::<&Value>::new()
    );
}

#[test]
fn keys_that_outlive_their_account_are_caught() {
    assert_fault_with(ONLY_LEAVING, "delete-keeps-keys", &[("LEAVE-02", "partly")]);
}

#[test]
fn an_account_that_only_support_deletes_is_reported_as_left_behind() {
    let run = Roadtest::demo(ONLY_LEAVING).args(["--fault", "no-account-deletion"]).run();
    run.assert_verdict("LEAVE-02", "fail");
    run.assert_verdict("LEAVE-04", "pass");
    assert!(left_behind(&run).iter().any(|made| made["thing"] == "account"));
    assert!(run.stdout.contains("Left behind: account"), "{}", run.stdout);
    let cleaned = cleanup(&run, &[]);
    cleaned.assert_exit(1);
    assert!(cleaned.stdout.contains("knows no call that removes it"), "{}", cleaned.stdout);
}

#[test]
fn the_export_must_exist_and_hold_what_the_drive_made() {
    assert_fault_with(ONLY_LEAVING, "no-export", &[("LEAVE-03", "partly")]);
    assert_fault_with(ONLY_LEAVING, "export-omits-notes", &[("LEAVE-03", "pass/partly")]);
}

#[test]
fn a_revocation_is_believed_only_when_the_next_call_fails() {
    for (fault, verdict) in [("revoke-does-nothing", "fail"), ("grants-outlive-revocation", "pass/partly")] {
        let (_product, roadtest) = drive(&["--fault", fault], "signup, write, delete");
        let run = roadtest.run();
        run.assert_verdict("LEAVE-04", verdict);
        run.assert_verdict("LEAVE-02", "pass");
    }
}

#[test]
fn a_key_from_a_settings_page_is_revoked_by_api() {
    Roadtest::demo(ONLY_LEAVING)
        .args(["--variant", "form-signup"])
        .run()
        .assert_verdict("LEAVE-04", "pass/pass");
}

#[test]
fn cleanup_removes_what_a_drive_had_no_consent_to_delete() {
    let (product, roadtest) = drive(&[], "signup");
    let run = roadtest.run();
    run.assert_verdict("LEAVE-02", "partly");
    assert_eq!(run.result("LEAVE-02")["basis"], "declared");
    let ledger =
        std::fs::read_dir(run.path("state/roadtest/ledgers")).unwrap().next().unwrap().unwrap().path();
    let entries = std::fs::read_to_string(ledger).unwrap();
    let mut entries = entries.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let account = entries.find(|entry| entry["thing"] == "account" && entry["removal"].is_object()).unwrap();
    let token = account["removal"]["credential"]["secret"].as_str().unwrap();
    assert_eq!(product.call("GET", "v1/account", token)["verified"], json!(true));

    let listed = cleanup(&run, &["--dry-run"]);
    assert!(listed.stdout.contains("it can be removed"), "{}{}", listed.stdout, listed.stderr);
    assert_eq!(product.call("GET", "v1/account", token)["verified"], json!(true));
    let cleaned = cleanup(&run, &[]);
    cleaned.assert_exit(0);
    assert!(cleaned.stdout.contains("Removed: account"), "{}{}", cleaned.stdout, cleaned.stderr);
    assert_eq!(product.call("GET", "v1/account", token)["status"], 401);
    assert!(!cleanup(&run, &[]).stdout.contains("Removed"));
    assert!(!run.everything_written().contains(token));
}

#[test]
fn cleanup_says_when_the_ledger_is_on_another_machine() {
    let elsewhere = Roadtest::new(&["cleanup"]).args([sound().folder()]).run();
    elsewhere.assert_exit(2);
    assert!(elsewhere.stderr.contains("XDG_STATE_HOME"), "{}", elsewhere.stderr);
}
