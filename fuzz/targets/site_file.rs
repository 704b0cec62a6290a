#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| roadtest_fuzz::site_file(bytes));
