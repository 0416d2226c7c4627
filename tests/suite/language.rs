//! The language: its grammar, its names, its models and its errors.

mod catalogue;
mod fuzz;
mod grammar;
mod models;
mod names;
mod round_trip;

use crate::support::{run, snapshot};

#[test]
fn bad_inputs_are_explained() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bad")).unwrap() {
        let path = entry.unwrap().path();
        let output = run(&std::fs::read_to_string(&path).unwrap());
        assert!(!output.text().contains("internal error"), "{}", output.text());
        snapshot(&format!("bad_{}", path.file_stem().unwrap().display()), &output.text());
    }
}

#[test]
fn every_command_has_help_whose_example_runs() {
    for word in loglik::syntax::COMMAND_WORDS.iter().chain(loglik::syntax::CLAUSE_WORDS) {
        let result = run(&format!("help {word}")).result();
        assert!(result["example"].as_str().unwrap().contains(word), "the example for {word} does not use it");
    }
    for topic in run("help").result()["topics"].as_array().unwrap() {
        let result = run(&format!("help {}", topic.as_str().unwrap())).result();
        let example = run(result["example"].as_str().unwrap());
        assert!(example.errors().is_empty(), "{}", example.text());
    }
}
