//! Derivations, with steps, checks and text output, through each interface and on large inputs.

use std::process::{Command, Stdio};

use divan::Bencher;
use expectrl::Expect;
use loglik::{Content, NoFiles, Options, Session, render};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CASES: &str = include_str!("cases.lik");
const BINARY: &str = env!("CARGO_BIN_EXE_loglik");

fn main() {
    divan::main();
}

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.split("\n\n# ").skip(1).filter_map(|case| case.trim_end().split_once('\n'))
}

fn names() -> impl Iterator<Item = &'static str> {
    cases().map(|(name, _)| name)
}

fn script(name: &str) -> &'static str {
    cases().find(|case| case.0 == name).expect("a listed case").1
}

fn in_process(script: &str) -> String {
    let entries: Vec<_> = Session::new(NoFiles).run(script).collect();
    let text = render(&entries, &Options::default());
    assert!(!entries.iter().any(|entry| matches!(entry.content, Content::Fault(_))), "{text}");
    text
}

fn whole_process(arguments: &[&str]) {
    assert!(Command::new(BINARY).args(arguments).stdout(Stdio::null()).status().unwrap().success());
}

fn from_file(bencher: Bencher, script: &str) {
    let file = tempfile::Builder::new().suffix(".lik").tempfile().unwrap();
    std::fs::write(&file, script).unwrap();
    bencher.bench_local(|| whole_process(&[file.path().to_str().unwrap()]));
}

#[divan::bench(args = names(), sample_count = 20)]
fn library(name: &str) -> String {
    in_process(script(name))
}

#[divan::bench(args = names(), sample_count = 20)]
fn argument(name: &str) {
    whole_process(&["-e", script(name)]);
}

#[divan::bench(args = names(), sample_count = 20)]
fn file(bencher: Bencher, name: &str) {
    from_file(bencher, script(name));
}

/// From a pasted line to the next prompt.
#[divan::bench(args = names(), sample_count = 20)]
fn repl(bencher: Bencher, name: &str) {
    let history = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(BINARY);
    command.env("LOGLIK_HISTORY", history.path()).env("TERM", "xterm").env("NO_COLOR", "1");
    let mut terminal = expectrl::Session::spawn(command).unwrap();
    // The editor turns bracketed paste on each time that it waits for input.
    let waiting = "\x1b[?2004h";
    terminal.expect(waiting).unwrap();
    bencher.bench_local(|| {
        terminal.send(format!("\x1b[200~{}\x1b[201~\r", script(name))).unwrap();
        terminal.expect(waiting).unwrap();
    });
}

mod large {
    use super::{Bencher, cases, from_file, in_process};

    fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
        (1..=count).map(item).collect::<Vec<_>>().join(separator)
    }

    /// The law, with `eta` as a predictor in this many covariates.
    fn regression(law: &str, covariates: usize) -> String {
        let predictor = format!("(b0 + {})", joined(covariates, " + ", |j| format!("b{j} t{j}")));
        let names = joined(covariates, ", ", |j| format!("t{j}"));
        in_process(&format!("Y ~ {} given {names}; derive", law.replace("eta", &predictor)))
    }

    #[divan::bench(args = [4, 12], sample_count = 5)]
    fn normal_regression_parameters(count: usize) -> String {
        regression("Normal(eta, sigma^2)", count - 2)
    }

    #[divan::bench(args = [4, 12], sample_count = 5)]
    fn logistic_regression_parameters(count: usize) -> String {
        regression("Bernoulli(1/(1 + exp(-eta)))", count - 1)
    }

    #[divan::bench(args = [4, 12], sample_count = 5)]
    fn probit_regression_parameters(count: usize) -> String {
        regression("Bernoulli(Phi(eta))", count - 1)
    }

    #[divan::bench(args = [10, 100], sample_count = 3)]
    fn free_table_cells(count: usize) -> String {
        let listed = |separator, suffix: &str| joined(count - 1, separator, |j| format!("p{j}{suffix}"));
        let (cells, total) = (joined(count - 1, ", ", |j| format!("p{j} if x = {j}")), listed(" + ", ""));
        let (names, signs) = (listed(", ", ""), listed(", ", " > 0"));
        in_process(&format!(
            "pmf f(x; {names}) = cases({cells}, 1 - ({total}) otherwise) for x in {{1, 2, ..., {count}}} \
             where {signs}, {total} < 1; derive"
        ))
    }

    #[divan::bench(args = [10, 100], sample_count = 5)]
    fn multinomial_cells(count: usize) -> String {
        let chances =
            joined(count, ", ", |j| format!("2 {}/{count}", if j.is_multiple_of(2) { "p" } else { "(1 - p)" }));
        in_process(&format!("({}) ~ Multinomial(n, {chances}) once; derive", joined(count, ", ", |j| format!("A{j}"))))
    }

    #[divan::bench(args = [10, 100], sample_count = 3)]
    fn density_steps(count: usize) -> String {
        let steps = joined(count, ", ", |j| format!("(1 + ({j} - ({count} + 1)/2) t/{count})/{count} if x < {j}"));
        in_process(&format!("pdf f(x; t) = cases({steps}) for 0 < x < {count} where -2 < t < 2; derive"))
    }

    #[divan::bench(args = [10, 100], sample_count = 5)]
    fn table_cells(count: usize) -> String {
        let share = |j: usize| if j.is_multiple_of(2) { "p" } else { "(1 - p)" };
        let total = |j: usize| (1..=count).filter(|k| k % 2 == j % 2).sum::<usize>();
        let cells = joined(count, ", ", |j| format!("{j} {}/{} if x = {j}", share(j), total(j)));
        in_process(&format!("pmf f(x; p) = cases({cells}) for x in {{1, 2, ..., {count}}} where 0 < p < 1; derive"))
    }

    #[divan::bench(args = [2, 5], sample_count = 5)]
    fn mixture_parts(count: usize) -> String {
        let weights = joined(count - 1, " + ", |j| format!("w{j}"));
        let weight = |j: usize| if j < count { format!("w{j}") } else { format!("(1 - ({weights}))") };
        let density = joined(count, " + ", |j| format!("{} r{j} exp(-r{j} x)", weight(j)));
        let names = |suffix: &str| {
            joined(count - 1, ", ", |j| format!("w{j}{suffix}"))
                + ", "
                + &joined(count, ", ", |j| format!("r{j}{suffix}"))
        };
        in_process(&format!(
            "pdf f(x; {}) = {density} for x > 0 where {}, {weights} < 1; derive",
            names(""),
            names(" > 0")
        ))
    }

    #[divan::bench(args = [200, 2000], sample_count = 5)]
    fn expression_terms(count: usize) -> String {
        in_process(&format!("diff({}, x)", joined(count, " + ", |j| format!("{j} x^{} y^{}", j % 50, j / 50))))
    }

    #[divan::bench(args = [100, 1000], sample_count = 3)]
    fn models_in_a_file(bencher: Bencher, count: usize) {
        let scripts: Vec<_> = cases().map(|(_, script)| script).collect();
        from_file(bencher, &joined(count, "\n", |j| scripts[j % scripts.len()].into()));
    }
}
