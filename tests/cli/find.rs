//! FIND-01 to FIND-06, on the sample product.

use crate::support::{assert_fault, assert_passes};

#[test]
fn the_sound_product_can_be_found() {
    let ids = ["FIND-01", "FIND-02", "FIND-03", "FIND-04", "FIND-05", "FIND-06"];
    assert_passes(&ids);
    ids.iter().for_each(|id| crate::support::sound().assert_verdict(id, "pass/pass"));
}

#[test]
fn a_missing_llms_txt_fails() {
    assert_fault("no-llms-txt", &[("FIND-02", "fail"), ("docs-score/llms-txt", "fail")]);
}

#[test]
fn an_llms_txt_without_a_summary_is_partly() {
    assert_fault("llms-txt-no-summary", &[("FIND-02", "partly")]);
}

#[test]
fn a_spec_that_had_to_be_guessed_is_partly() {
    assert_fault("unlinked-spec", &[("FIND-04", "partly")]);
}
