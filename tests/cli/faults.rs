//! No criterion is a check that cannot fail: each is caught by a fault, in a drive of that criterion alone.

use crate::support::{Roadtest, sound};

/// For each section, a fault of the sample product for each criterion, in order.
const FAULTS: &[(&str, &str)] = &[
    ("FIND", "robots-block-agents no-llms-txt no-markdown unlinked-spec no-mcp no-prices"),
    (
        "DOCS",
        "quickstart-no-answer docs-skip-key-lifetime missing-error-code docs-skip-reports stale-example \
         wrong-documented-answer docs-skip-route huge-page undated-changelog agent-guide-no-limits short-llms-txt",
    ),
    (
        "IN",
        "signup-needs-approval no-agent-keys signup-needs-approval challenge-signed-agents signup-needs-phone \
         keys-never-expire no-pkce no-device-flow claim-broken terms-ban-agents agent-keys-dead no-agent-keys",
    ),
    (
        "API",
        "shared-operation-id spec-drift unpaged-list unbounded-limit update-is-lost ignore-idempotency \
         unannounced-changes dead-status-url card-before-work",
    ),
    (
        "MCP",
        "mcp-legacy-only mcp-few-tools mcp-bad-names mcp-vague-descriptions mcp-vague-descriptions \
         mcp-loose-schemas mcp-no-hints mcp-prose-results mcp-huge-results mcp-errors-as-protocol mcp-bloated-list",
    ),
    ("CLI", "cli-no-json cli-browser-login stale-sdks"),
    (
        "ERR",
        "errors-as-200 errors-without-codes vague-errors first-invalid-field-only vague-errors auth-errors-alike \
         no-request-ids",
    ),
    ("LIM", "no-retry-after no-rate-limit-headers vague-plan-gate flaky"),
    ("PAY", "card-before-work no-payment-rail checkout-in-browser no-receipts no-spend-cap sales-call"),
    ("LEAVE", "no-cancel delete-keeps-keys no-export revoke-does-nothing"),
    ("PROTO", "no-agent-card no-webmcp ignore-signatures no-skills"),
];
const NEEDS_BROWSER: &str = "PROTO-02";

fn criteria() -> impl Iterator<Item = (String, &'static str)> {
    FAULTS.iter().flat_map(|(section, faults)| {
        faults
            .split_whitespace()
            .zip(1..)
            .map(move |(fault, number)| (format!("{section}-{number:02}"), fault))
    })
}

#[test]
fn every_criterion_has_a_fault_and_passes_without_it() {
    let mut listed: Vec<_> = criteria().map(|(id, _)| id).collect();
    listed.sort();
    let graded: Vec<_> = sound().results().into_keys().filter(|id| !id.contains('/')).collect();
    assert_eq!(listed, graded);
    listed.iter().for_each(|id| sound().assert_verdict(id, "pass"));
}

fn assert_caught(section: &str) {
    let missed = criteria().filter(|(id, _)| id.starts_with(section)).filter_map(|(id, fault)| {
        let browser = (id != NEEDS_BROWSER).then_some("--no-browser");
        let run = Roadtest::demo(&["--only", &id, "--fault", fault]).args(browser).run();
        let result = run.result(&id);
        let is_caught = result["verdict"] == "fail" || result["verdict"] == "partly";
        (!is_caught).then(|| format!("with {fault}, {id} is {}: {}", result["verdict"], result["summary"]))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

macro_rules! sections {
    ($($test:ident: $section:literal),* $(,)?) => {$(
        #[test]
        fn $test() {
            assert_caught($section);
        }
    )*

        #[test]
        fn every_section_is_driven() {
            assert_eq!(FAULTS.iter().map(|(section, _)| *section).collect::<Vec<_>>(), [$($section),*]);
        }
    };
}

sections! {
    find: "FIND",
    docs: "DOCS",
    get_in: "IN",
    api: "API",
    mcp: "MCP",
    cli: "CLI",
    errors: "ERR",
    limits: "LIM",
    pay: "PAY",
    leave: "LEAVE",
    protocols: "PROTO",
}
