//! Runs the examples in the README and under `docs/`.
//!
//! A `loglik` block must run with no error. A block fenced as `csv NAME` is a file that the page's examples may read.
//! A `text` block straight after an example is its output, in which `...` stands for lines left out.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::run_with_files;

struct Block<'a> {
    fence: &'a str,
    body: &'a str,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced.filter_map(|block| block.split_once('\n')).map(|(fence, body)| Block { fence, body }).collect()
}

fn script<'a>(block: &Block<'a>) -> Option<&'a str> {
    match block.fence {
        "loglik" => Some(block.body),
        "sh" => block.body.split_once(" -e '")?.1.strip_suffix('\''),
        _ => None,
    }
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([root.join("README.md")]).collect()
}

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let mut count = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let blocks = blocks(&page);
        let files: Vec<_> = blocks
            .iter()
            .filter_map(|block| Some((block.fence.strip_prefix("csv ")?, block.body.as_bytes())))
            .collect();
        for (index, block) in blocks.iter().enumerate() {
            let Some(script) = script(block) else { continue };
            let run = run_with_files(script, &files);
            let output = run.text();
            assert!(run.errors().is_empty(), "{}:\n{output}", path.display());
            let shown = blocks.get(index + 1).filter(|next| next.fence == "text");
            for part in shown.iter().flat_map(|shown| shown.body.split("...")) {
                assert!(output.contains(part.trim()), "{} shows\n{part}\nbut it prints\n{output}", path.display());
            }
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn every_link_to_a_file_leads_to_one() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = page.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{} links to {target}", path.display());
        }
    }
}
