#![no_main]

#[path = "../../tests/suite/invariants/statements.rs"]
mod invariant;

libfuzzer_sys::fuzz_target!(|script: &str| invariant::check(script));
