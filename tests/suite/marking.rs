//! `check`: verdicts, their grounds, and the slips that are named.

use crate::support::{run, snapshot};

const POISSON: &str = "X ~ Poisson(lambda)";
const NORMAL: &str = "X ~ Normal(mu, sigma^2) where sigma > 0";

#[track_caller]
fn verdicts(model: &str, right: &[&str], wrong: &[&str]) {
    for (claims, expected) in [(right, "right"), (wrong, "wrong")] {
        for claim in claims {
            assert_eq!(run(&format!("{model}\ncheck {claim}")).result()["verdict"], expected, "{model}: {claim}");
        }
    }
}

#[test]
fn a_proof_is_told_from_numerical_agreement() {
    assert_eq!(run("check (a + b)^2 = a^2 + 2 a b + b^2").result()["proved"], true);
    let numerical = run("check atan(x) + atan(1/x) = sign(x) pi/2");
    assert_eq!(numerical.result()["proved"], false);
    assert!(numerical.text().contains("50 digits"));
}

#[test]
fn near_misses_are_wrong() {
    verdicts(
        "",
        &["0.1 + 0.2 = 0.3"],
        &["exp(pi sqrt(163)) = 640320^3 + 744", "sin(x)^2 + cos(x)^2 = 1 + 1/10^40", "sqrt(x^2) = x"],
    );
}

#[test]
fn only_what_is_free_of_the_parameters_may_be_dropped() {
    verdicts(
        POISSON,
        &["loglik = sum(x) log(lambda) - n lambda", "likelihood = lambda^sum(x) exp(-n lambda)"],
        &["loglik = sum(x) log(lambda)", "likelihood = -lambda^sum(x) exp(-n lambda)", "score = sum(x)/lambda - n + 1"],
    );
}

#[test]
fn a_step_is_no_constant_and_a_far_threshold_is_tried() {
    let wrong = [
        "loglik = sum(x) log(lambda) - n lambda + floor(lambda)",
        "loglik = sum(x) log(lambda) - n lambda + |lambda - 5/2|/(lambda - 5/2)",
        "mle = xbar ind(n < 40)",
    ];
    verdicts(POISSON, &[], &wrong);
    verdicts("", &[], &["|x - 1000| = 1000 - x"]);
}

#[test]
fn a_slip_is_named_only_if_it_explains_the_difference() {
    for claim in ["mle = xbar + 1/10^12", "sum(ind(x > 20)) = 0"] {
        assert!(run(&format!("{POISSON}\ncheck {claim}")).result()["slip"].is_null(), "{claim}");
    }
}

#[test]
fn an_indicator_must_be_the_right_one() {
    verdicts(
        "X ~ Uniform(0, theta)",
        &["likelihood = 1/theta^n", "likelihood = ind(max(x) <= theta)/theta^n"],
        &["likelihood = ind(min(x) <= theta)/theta^n"],
    );
}

#[test]
fn an_answer_may_not_lean_on_the_parameter_or_lose_its_value() {
    verdicts("X ~ Uniform(theta, theta + 1)", &["mle = (min(x) + max(x) - 1)/2"], &["mle = theta"]);
    verdicts("X ~ Gamma(a, b)", &[], &["mle(a) = a"]);
    let with_end = |end: &str| format!("loglik = -n log(theta) + log(ind({end}(x) <= theta))");
    verdicts("X ~ Uniform(0, theta)", &[&with_end("max")], &[&with_end("min")]);
    let model = "X ~ Normal(0, t^2 + 1) also Y ~ Normal(t, 1) size m";
    let squares = "-sum(x^2)/(2 (t^2 + 1)) - sum((y - t)^2)/2";
    let [right, wrong] =
        ["log(t^2 + 1)", "(2 log(t) + log(1 + 1/t^2))"].map(|log| format!("loglik = {squares} - n {log}/2"));
    verdicts(model, &[&right], &[&wrong]);
}

#[test]
fn a_tie_is_a_convention_and_any_maximiser_is_right() {
    verdicts(
        "pdf f(x; t) = exp(-|x - t|)/2",
        &["score = 2 sum(ind(x > t)) - n", "mle = order(x, floor(n/2) + 1)"],
        &["mle = order(x, floor(n/2))", "mle = median(x) + 1/10^12"],
    );
    verdicts("X ~ Uniform(0, theta)", &["likelihood = ind(max(x) < theta)/theta^n"], &[]);
    let serials = "pmf f(x; N) = 1/N for x in {1, 2, ..., N} where N in {1, 2, ...}";
    verdicts(serials, &[], &["likelihood = ind(max(x) < N)/N^n"]);
    verdicts("pdf f(x; t) = t^2 exp(-t^2 x) for x > 0 where t > 0", &[], &["mle = -1/sqrt(xbar)"]);
}

#[test]
fn a_small_bound_and_a_long_run_are_tried() {
    verdicts("X ~ Exponential(l) where l >= 1/1000", &["mle = max(1/xbar, 1/1000)"], &["mle = 1/xbar"]);
    verdicts("X ~ Bernoulli(p)", &[], &["min(sum(x), 7) = sum(x)", "ind(sum(x) > 4) = 0"]);
}

#[test]
fn entries_of_vectors_and_matrices_are_marked() {
    verdicts(
        NORMAL,
        &[
            "mle = (xbar, mean(x^2) - xbar^2)",
            "mle(sigma^2) = mean((x - mu)^2)",
            "hessian(mu, sigma^2) = -sum(x - mu)/sigma^4",
        ],
        &["mle = (xbar, sum((x - xbar)^2)/(n - 1))", "score(mu) = sum(x - mu)"],
    );
    assert!(run(&format!("{NORMAL}\ncheck score = 0")).errors()[0].contains("score(mu)"));
    assert!(run("X ~ Exponential(2); check mle = xbar").errors()[0].contains("no unknown parameter"));
}

#[test]
fn a_derivative_may_be_by_the_root_of_a_variance() {
    let by_sigma = "-n/sigma + sum((x - mu)^2)/sigma^3";
    verdicts(
        NORMAL,
        &[
            &format!("score(sigma) = {by_sigma}"),
            "hessian(sigma) = n/sigma^2 - 3 sum((x - mu)^2)/sigma^4",
            "hessian(mu, sigma) = -2 sum(x - mu)/sigma^3",
            "information(mu, sigma) = [[n/sigma^2, 0], [0, 2 n/sigma^2]]",
            "crlb(sigma) = sigma^2/(2 n)",
        ],
        &["information(sigma) = n/(2 sigma^4)"],
    );
    let slip = run(&format!("{NORMAL}\ncheck score(sigma^2) = {by_sigma}")).result()["slip"].to_string();
    assert!(slip.contains("takes sigma as the parameter"), "{slip}");
}

#[test]
fn estimates_without_one_closed_form_are_marked() {
    verdicts("pdf f(x; t) = exp(-|x - t|)/2", &["mle = median(x)"], &["mle = xbar"]);
    verdicts("pdf f(x; t) = 1/(pi (1 + (x - t)^2))", &[], &["mle = xbar"]);
    verdicts("X ~ Normal(mu, 1) where mu >= 0", &["mle = (xbar + |xbar|)/2"], &["mle = xbar"]);
    verdicts(
        "X ~ Gamma(a, b)",
        &["mle(b) = a/xbar", "mle(a/b) = xbar"],
        &["mle(b) = xbar/a", "mle(a) = xbar^2/mean((x - xbar)^2)"],
    );
}

#[test]
fn slips_are_named() {
    for (claim, slip) in [
        ("score = n - sum(x)/lambda", "sign is wrong"),
        ("score = x/lambda - 1", "one observation"),
        ("score = sum(x)/lambda", "-n is missing"),
        ("loglik = sum(x) log(lambda) - lambda", "lost a factor n"),
        ("hessian = -2 sum(x)/lambda^2", "factor 2 too many"),
        ("mle = 1/xbar", "upside down"),
        ("sum(x^2) = sum(x)^2", "sum(x_i)^2 where sum(x_i^2) belongs"),
        ("mle = xbar^2", "square root is missing"),
        ("score = max(x)/lambda - n", "max(x) where sum(x_i) belongs"),
        ("loglik = sum(x) sqrt(lambda) - n lambda", "where sum(x_i)*log(lambda) belongs"),
        ("crlb = n/lambda", "bound is its inverse"),
    ] {
        let result = run(&format!("{POISSON}\ncheck {claim}")).result();
        assert!(result["slip"].as_str().is_some_and(|named| named.contains(slip)), "{claim}: {result}");
    }
}

#[test]
fn a_chain_names_its_first_bad_link() {
    assert_eq!(run(&format!("{POISSON}\ncheck mle = sum(x)/n = xbar/n = 0")).result()["link"], 2.0);
}

#[test]
fn the_marking_reads_well() {
    let script = "X ~ Exponential(mean = theta)
check loglik = -n (log(theta) + xbar/theta)
check score = -n/theta - sum(x)/theta^2
check hessian = n/theta^2 - 2 sum(x)/theta^3 = (n - 2 sum(x))/theta^3
X ~ Poisson(lambda)
check loglik = sum(x) log(lambda) - n lambda
pdf f(x; theta) = 1/(pi (1 + (x - theta)^2))
check mle = xbar";
    snapshot("marking", &run(script).text());
}
