//! Reading and fitting a file as a whole process, and simulation.

use std::io::{BufWriter, Write};
use std::ops::Range;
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

/// With the linear predictor of ten covariates in place of ETA. The last is not concave, and needs a search.
const REGRESSIONS: [&str; 5] = [
    "Y ~ Normal(ETA, s^2)",
    "Z ~ Bernoulli(1/(1 + exp(-(ETA))))",
    "Z ~ Bernoulli(Phi(ETA))",
    "Z ~ Poisson(exp(ETA))",
    "Y ~ Cauchy(ETA, s)",
];
const CENSORED: [&str; 3] = ["Weibull(k, s)", "LogNormal(m, s^2)", "Gamma(a, b)"];

fn main() {
    divan::main();
}

fn run(script: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loglik"));
    assert!(command.args(["-e", script]).stdout(Stdio::null()).status().unwrap().success());
}

fn joined(range: Range<usize>, between: &str, item: impl FnMut(usize) -> String) -> String {
    range.map(item).collect::<Vec<_>>().join(between)
}

/// Times the model's fit to a file of seeded rows.
fn fit(bencher: Bencher, model: &str, header: &str, rows: usize, row: impl Fn(&mut Xoshiro256PlusPlus) -> String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut out, mut random) = (BufWriter::new(&file), Xoshiro256PlusPlus::seed_from_u64(1));
    writeln!(out, "{header}").unwrap();
    (0..rows).for_each(|_| writeln!(out, "{}", row(&mut random)).unwrap());
    out.flush().unwrap();
    let script = format!("{model}; data \"{}\"; fit", file.path().display());
    bencher.bench_local(|| run(&script));
}

fn lifetime(random: &mut Xoshiro256PlusPlus) -> f64 {
    3.2 * (-random.random::<f64>().ln()).powf(1.0 / 1.8)
}

fn logistic(random: &mut Xoshiro256PlusPlus) -> f64 {
    (random.random::<f64>().recip() - 1.0).ln()
}

/// Every model is fitted to the same kind of data: Weibull lifetimes with ten digits.
#[divan::bench(consts = [1_000, 1_000_000, 10_000_000], args = MODELS, sample_count = 5)]
fn read_and_fit<const ROWS: usize>(bencher: Bencher, model: &str) {
    fit(bencher, &format!("X ~ {model}"), "x", ROWS, |random| format!("{:.9}", lifetime(random)));
}

#[divan::bench(consts = [1_000, 100_000], args = CENSORED, sample_count = 5)]
fn censored<const ROWS: usize>(bencher: Bencher, model: &str) {
    fit(bencher, &format!("X ~ {model} censored by d"), "x,d", ROWS, |random| {
        let (death, exit) = (lifetime(random), 1.5 * lifetime(random));
        format!("{:.9},{}", death.min(exit), u8::from(death < exit))
    });
}

#[divan::bench(consts = [1_000, 100_000, 1_000_000], args = REGRESSIONS, sample_count = 3)]
fn regression<const ROWS: usize>(bencher: Bencher, model: &str) {
    let (names, terms) = (joined(1..11, ",", |k| format!("x{k}")), joined(1..11, " + ", |k| format!("b{k} x{k}")));
    let model = format!("{} given {names}", model.replace("ETA", &format!("b0 + {terms}")));
    fit(bencher, &model, &format!("{names},y,z"), ROWS, |random| {
        let covariates: [f64; 10] = std::array::from_fn(|_| logistic(random));
        let response = covariates.iter().sum::<f64>() / 8.0 + logistic(random);
        format!(
            "{},{response:.5},{}",
            joined(0..10, ",", |k| format!("{:.5}", covariates[k])),
            u8::from(response > 0.0)
        )
    });
}

/// Five exponential parts, whose means are powers of 6.
#[divan::bench(consts = [1_000, 100_000], sample_count = 3)]
fn mixture<const ROWS: usize>(bencher: Bencher) {
    let model = format!(
        "pdf f(x; p1, p2, p3, p4, a1, a2, a3, a4, a5) = {} + (1 - p1 - p2 - p3 - p4) a5 exp(-a5 x) for x > 0 \
         where {}, a5 > 0, p1 + p2 + p3 + p4 < 1",
        joined(1..5, " + ", |k| format!("p{k} a{k} exp(-a{k} x)")),
        joined(1..5, ", ", |k| format!("p{k} > 0, a{k} > 0"))
    );
    fit(bencher, &model, "x", ROWS, |random| {
        format!("{:.9}", -random.random::<f64>().ln() * 6f64.powi(random.random_range(0..5)))
    });
}

/// A multinomial table with a parameter for each cell but the last.
#[divan::bench(args = [10, 100], sample_count = 3)]
fn table(cells: usize) {
    let shares = |between| joined(1..cells, between, |k| format!("p{k}"));
    let counts = joined(0..cells, ", ", |k| format!("A{k}"));
    let data = joined(0..cells, ", ", |k| format!("a{k} = {}", 5 + k * 7 % 45));
    run(&format!(
        "({counts}) ~ Multinomial(n, {}, 1 - {}) known n once; data {data}; fit",
        shares(", "),
        shares(" - ")
    ));
}

#[divan::bench(args = SIMULATIONS, sample_count = 5)]
fn simulate(script: &str) {
    run(&format!("{script}, n = 100, samples = 10000"));
}
