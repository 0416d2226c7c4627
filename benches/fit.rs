//! Reading and fitting a file as a whole process, and simulation.

use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use divan::Bencher;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const MODELS: [&str; 4] = ["Gamma(a, b)", "Weibull(k, s)", "Lindley(theta)", "Cauchy(m, s)"];
/// The first two have a closed form, and the others need Newton's method.
const SIMULATIONS: [&str; 4] = [
    "X ~ Poisson(lambda); simulate lambda = 3",
    "X ~ Normal(mu, sigma^2); simulate mu = 1, sigma = 2",
    "X ~ Weibull(k, s); simulate k = 2, s = 3",
    "X ~ Cauchy(m, s); simulate m = 1, s = 2",
];

fn main() {
    divan::main();
}

fn run(script: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loglik"));
    assert!(command.args(["-e", script]).stdout(Stdio::null()).status().unwrap().success());
}

/// Every model is fitted to the same kind of data: Weibull lifetimes with ten digits.
#[divan::bench(consts = [1_000, 1_000_000, 10_000_000], args = MODELS, sample_count = 5)]
fn read_and_fit<const ROWS: usize>(bencher: Bencher, model: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut out, mut random) = (BufWriter::new(&file), Xoshiro256PlusPlus::seed_from_u64(1));
    writeln!(out, "x").unwrap();
    for _ in 0..ROWS {
        writeln!(out, "{:.9}", 3.2 * (-random.random::<f64>().ln()).powf(1.0 / 1.8)).unwrap();
    }
    out.flush().unwrap();
    let script = format!("X ~ {model}; data \"{}\"; fit", file.path().display());
    bencher.bench_local(|| run(&script));
}

#[divan::bench(args = SIMULATIONS, sample_count = 5)]
fn simulate(script: &str) {
    run(&format!("{script}, n = 100, samples = 10000"));
}
