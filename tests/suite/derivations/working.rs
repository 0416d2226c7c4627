//! Whole solutions, as a student reads them.

use crate::support::{run, snapshot};

#[track_caller]
fn derivations(name: &str, models: &[&str]) {
    let found = run(&models.iter().map(|model| format!("{model}\nderive\n")).collect::<String>());
    assert_eq!(found.errors(), Vec::<String>::new());
    snapshot(name, &found.text());
}

#[test]
fn one_parameter() {
    derivations(
        "derivations_one_parameter",
        &[
            "X ~ NegBinomial(r, theta) known r in {1, 2, ...}",
            "Y ~ Binomial(n, exp(-theta v)) where theta > 0 known n in {1, 2, ...}, v > 0 once",
            "X ~ Lindley(theta)",
            "X ~ Cauchy(theta, 1)",
        ],
    );
}

#[test]
fn several_parameters() {
    derivations("derivations_several_parameters", &["X ~ Normal(mu, sigma^2)", "X ~ Gamma(alpha, beta)"]);
}

#[test]
fn non_regular() {
    derivations(
        "derivations_non_regular",
        &[
            "X ~ Pareto(alpha, k)",
            "X ~ Uniform(theta, theta + 1)",
            "X ~ Laplace(mu, 1)",
            "X ~ Normal(mu, 1) where mu >= 0",
            "X ~ Binomial(N, p) where N in {1, 2, ...} known 0 < p < 1 once",
        ],
    );
}

#[test]
fn designs() {
    derivations(
        "derivations_designs",
        &[
            "Y ~ Normal(alpha + beta x, sigma^2) given x",
            "X ~ Poisson(lambda) size m also Y ~ Poisson(rho lambda) size n",
            "T ~ Exponential(lambda) censored by d",
            "X ~ Poisson(lambda) truncated to x >= 1",
            "pdf f(x, y; theta) = exp(-(theta x + y/theta)) for x > 0, y > 0 where theta > 0",
            "(A, B, C) ~ Multinomial(n, p^2, 2 p (1 - p), (1 - p)^2) known n once",
            "likelihood L(theta) = theta^a (1 - theta)^b where 0 < theta < 1 known a > 0, b > 0",
        ],
    );
}

#[test]
fn mle_alone_shows_what_it_works_on_once() {
    for script in ["mle", "loglik; mle", "derive"] {
        let text = run(&format!("X ~ Poisson(lambda); {script}")).text();
        assert_eq!(text.matches("Take logs").count(), 1, "{text}");
        assert_eq!(text.matches("Differentiate term by term").count(), 1, "{text}");
    }
}
