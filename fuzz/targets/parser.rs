#![no_main]

#[path = "../../tests/suite/invariants/parser.rs"]
mod invariant;

libfuzzer_sys::fuzz_target!(|text: &str| invariant::check(text));
