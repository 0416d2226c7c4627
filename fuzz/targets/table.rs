#![no_main]

#[path = "../../tests/suite/invariants/table.rs"]
mod invariant;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariant::check(bytes));
