//! The course in `examples/`, held against its snapshots.

use crate::support::run_with_files;
use std::fs;

#[test]
fn example() {
    let files = [("lifetimes.csv", include_bytes!("../../examples/fitting/lifetimes.csv").as_slice())];
    insta::with_settings!({ snapshot_path => "../../snapshots/examples", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::glob!("../../examples", "*/*.lik", |path| {
            let done = run_with_files(&fs::read_to_string(path).unwrap(), &files);
            assert_eq!(done.errors(), Vec::<String>::new(), "{}", path.display());
            insta::assert_snapshot!(done.text());
        });
    });
}
