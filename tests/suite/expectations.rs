//! Expectations, probabilities and quantiles of one observation, the information, and what follows from it.

mod information;
mod quadrature;

use crate::support::{Values, run, snapshot};
use serde_json::{Value, json};

const VALUES: Values = &[
    ("a", &[3.4]),
    ("b", &[1.3]),
    ("mu", &[0.4]),
    ("s", &[1.2]),
    ("p", &[0.3]),
    ("t", &[0.2]),
    ("m", &[6.0]),
    ("n", &[7.0]),
];

/// Asserts that the last statement gives this closed form at a JSON pointer.
#[track_caller]
fn assert_closed(script: &str, pointer: &str, expected: &str) {
    let mut found = run(script);
    let formula = found.result().pointer(pointer).map(Value::to_string).unwrap_or_default();
    assert!(!formula.contains("integral") && !formula.contains("series"), "{script}: {formula}");
    let values: Vec<_> = VALUES.iter().copied().filter(|(name, _)| found.session.expression(name).is_ok()).collect();
    found.assert_formula(pointer, expected, &values);
}

#[track_caller]
fn assert_values(model: &str, answers: &[(&str, &str)]) {
    for (question, expected) in answers {
        assert_closed(&format!("{model}\n{question}"), "/formula", expected);
    }
}

#[test]
fn substitutions_lead_to_the_gamma_integral() {
    assert_values("X ~ Weibull(a, b)", &[("E[X]", "b Gamma(1 + 1/a)"), ("Var[log(X)]", "pi^2/(6 a^2)")]);
    assert_values(
        "X ~ Gumbel(mu, s) known t",
        &[("E[X]", "mu + euler s"), ("E[exp(t X)]", "exp(mu t) Gamma(1 - s t)")],
    );
    assert_values("X ~ InverseGamma(a, b)", &[("E[X]", "b/(a - 1)"), ("P(X < 1)", "GammaQ(a, b)")]);
}

#[test]
fn substitutions_lead_to_the_beta_integral() {
    assert_values("X ~ LogLogistic(a, b)", &[("E[X]", "b (pi/a)/sin(pi/a)")]);
    assert_values("X ~ StudentT(a)", &[("Var[X]", "a/(a - 2)")]);
    assert_values("X ~ Beta(a, b)", &[("Cov[log(X), log(1 - X)]", "-trigamma(a + b)")]);
    assert_values("pdf f(x) = 2 sqrt(1 - x^2)/pi for -1 < x < 1", &[("P(X > 1/2)", "1/3 - sqrt(3)/(4 pi)")]);
}

#[test]
fn substitutions_lead_to_the_gaussian_integral() {
    assert_values(
        "X ~ Normal(mu, sd = s)",
        &[("E[X^4]", "mu^4 + 6 mu^2 s^2 + 3 s^4"), ("E[Phi(X)]", "Phi(mu/sqrt(1 + s^2))")],
    );
    assert_values("X ~ LogNormal(mu, sd = s)", &[("E[X]", "exp(mu + s^2/2)")]);
    assert_values("X ~ InverseGaussian(b, a)", &[("Var[X]", "b^3/a")]);
    assert_values(
        "pdf f(x; mu) = exp(-(log(x/(1 - x)) - mu)^2/2)/(sqrt(2 pi) x (1 - x)) for 0 < x < 1",
        &[("E[X/(1 - X)]", "exp(mu + 1/2)"), ("P(X < 1/2)", "Phi(-mu)")],
    );
}

#[test]
fn rational_and_periodic_integrands_are_closed() {
    assert_values(
        "pdf f(x; t) = (1 + t x)/2 for -1 < x < 1 where -1 < t < 1",
        &[("E[1/(1 + t X)^2]", "log((1 + t)/(1 - t))/(2 t)")],
    );
    assert_values("X ~ Cauchy(mu, s)", &[("E[cos(X)]", "exp(-s) cos(mu)")]);
    assert_values(
        "pdf f(x; p) = (1 - p^2)/(2 pi (1 + p^2 - 2 p cos(x))) for -pi < x < pi where 0 < p < 1",
        &[("E[cos(2 X)]", "p^2")],
    );
    assert_values(
        "pdf f(x; a) = a exp(-x)/(1 - (1 - a) exp(-x))^2 for x > 0 where a > 0",
        &[("E[X]", "a log(a)/(a - 1)")],
    );
}

#[test]
fn series_are_summed_by_their_term_ratio() {
    assert_values(
        "X ~ Poisson(b) known t",
        &[
            ("E[exp(t X)]", "exp(b (exp(t) - 1))"),
            ("E[1/(X + 1)]", "(1 - exp(-b))/b"),
            ("P(X > 1)", "1 - (1 + b) exp(-b)"),
        ],
    );
    assert_values(
        "X ~ Binomial(m, p) known m",
        &[("E[(X - m p)^3]", "m p (1 - p) (1 - 2 p)"), ("E[(m - X) X]", "m (m - 1) p (1 - p)")],
    );
    assert_values("X ~ Geometric(p)", &[("E[1/X]", "-p log(p)/(1 - p)"), ("E[min(X, 2)]", "2 - p")]);
    assert_values("X ~ YuleSimon(a)", &[("E[X]", "a/(a - 1)")]);
}

#[test]
fn the_score_gives_moments_that_no_series_does() {
    assert_values("X ~ Borel(p)", &[("Var[X]", "p/(1 - p)^3")]);
}

#[test]
fn several_variables_are_taken_in_turn() {
    assert_values(
        "pdf f(x, y; b) = exp(-(b x + y/b)) for x > 0, y > 0 where b > 0",
        &[("P(X < Y)", "b^2/(1 + b^2)"), ("E[X Y]", "1")],
    );
    assert_values(
        "(X, Y, Z) ~ Multinomial(m, p^2, 2 p (1 - p), (1 - p)^2) where 0 < p < 1 known m once",
        &[("E[Z]", "m (1 - p)^2"), ("Cov[X, Y]", "-2 m p^3 (1 - p)"), ("E[2^X]", "(1 + p^2)^m")],
    );
}

#[test]
fn a_range_that_depends_on_the_constants_gives_cases_that_exclude_one_another() {
    for (question, expected) in [("P(X > t)", "1 - exp((t - mu)/s)/2"), ("E[|X|]", "mu + s exp(-mu/s)")] {
        let script = format!("X ~ Laplace(mu, s) known t\n{question}");
        assert_closed(&script, "/formula", expected);
        assert_eq!(run(&script).result()["formula"].to_string().matches("cases").count(), 1);
    }
}

#[test]
fn quantiles_invert_the_distribution_function() {
    assert_values("X ~ Weibull(a, b)", &[("quantile(X, 1/2)", "b log(2)^(1/a)")]);
    assert_values("X ~ Laplace(mu, s) known 0 < p < 1", &[("quantile(X, p)", "mu + s log(2 p)")]);
    assert_values("X ~ Geometric(p)", &[("quantile(X, 0.9)", "7")]);
    assert_values(
        "pdf f(x; a, b) = a b x^(a b - 1)/(1 + x^a)^(b + 1) for x > 0 where a > 0, b > 0",
        &[("quantile(X, 1/2)", "(2^(1/b) - 1)^(-1/a)")],
    );
    assert_values("X ~ Poisson(3)", &[("quantile(X, 0.95)", "6")]);
    assert_values("X ~ StudentT(a)", &[("quantile(X, 1/2)", "0")]);
    assert_values(
        "cdf F(x; a) = 1 - (1 + x)^(-a) for x > 0 where a > 0",
        &[("quantile(X, 3/4)", "4^(1/a) - 1"), ("P(1 < X < 2)", "2^(-a) - 3^(-a)")],
    );
}

#[test]
fn a_moment_that_exists_for_some_values_says_which() {
    let cases = [
        ("X ~ Pareto(a, b); Var[X]", json!(["a > 2"])),
        ("X ~ Exponential(b) known t; E[exp(t X)]", json!(["t < b"])),
        ("X ~ Laplace(0, s) known t; E[exp(t X)]", json!(["-1/s < t", "t < 1/s"])),
        ("X ~ Geometric(p) known t; E[exp(t X)]", json!(["t < -log(1 - p)"])),
    ];
    for (script, conditions) in cases {
        assert_eq!(run(script).result()["conditions"], conditions, "{script}");
    }
}

#[test]
fn a_moment_that_diverges_says_so() {
    let infinite = [
        "X ~ Cauchy(mu, 1); E[X^2]",
        "X ~ LogNormal(mu, 1); E[exp(X)]",
        "X ~ Normal(mu, 1); E[1/X^2]",
        "X ~ Exponential(b); E[1/X]",
        "X ~ Zeta(2); E[X]",
        "X ~ Normal(mu, 1); E[exp(X^2/2)]",
        "pdf f(x; s) = exp(-sqrt(x)/s)/(2 s^2) for x > 0 where s > 0; E[exp(X)]",
    ];
    for script in infinite {
        assert_eq!(run(script).result()["formula"], "inf", "{script}");
    }
    for script in [
        "X ~ Cauchy(mu, 1); E[X]",
        "X ~ Normal(mu, 1); E[1/X]",
        "X ~ Normal(mu, 1); E[log(X)]",
        "X ~ Poisson(b); E[1/X]",
    ] {
        let found = run(script);
        assert!(found.result()["formula"].is_null() && found.text().contains("does not exist"), "{script}");
    }
}

#[test]
fn two_heavy_tails_leave_a_generating_function_finite_only_at_zero() {
    let mut found = run("X ~ Cauchy(0, 1) known t; E[exp(t X)]");
    found.assert_formula("/formula", "1", &[("t", &[0.0])]);
    found.assert_formula("/formula", "inf", &[("t", &[-0.5])]);
}

#[test]
fn ranges_are_split_at_whole_numbers_and_by_the_sign_of_a_slope() {
    assert_values("X ~ Exponential(b)", &[("E[floor(X)]", "1/(exp(b) - 1)")]);
    let mut found = run("X ~ Normal(0, 1) known t; P(t X > 1)");
    for (slope, expected) in [(2.0, "Phi(-1/2)"), (-1.0, "Phi(-1)"), (0.0, "0")] {
        found.assert_formula("/formula", expected, &[("t", &[slope])]);
    }
}

#[test]
fn what_has_no_closed_form_still_evaluates() {
    // The Euler–Gompertz constant.
    let result = run("X ~ Exponential(1); E[1/(1 + X)]").result();
    assert!(result["formula"].to_string().contains("integral"));
    assert!((result["value"].as_f64().expect("a number") - 0.596_347_362_323_194).abs() < 1e-9);
}

#[test]
fn the_working_names_each_standard_result() {
    let script = "X ~ Poisson(lambda); Var[X]; P(X > 2); E[1/X]
X ~ Gamma(alpha, beta) known t; E[X^2]; E[log(X)]; E[exp(t X)]
X ~ Normal(mu, sigma^2); E[X^2]; P(X > 1)
X ~ Rayleigh(sigma) known c > 0; P(X > c); quantile(X, 1/2)
X ~ Laplace(mu, b) known t; E[|X - mu|]; P(X > t)
X ~ Cauchy(theta, 1); E[X]";
    snapshot("expectations", &run(script).text());
}

#[test]
fn a_determinant_of_zero_is_seen_through_rounding() {
    for density in ["((1 - l)/t)^x (x + 3)/(2 x)! for x in {2, 3, ...}", "(l t/2)^x/x!^2 for x in {4, 5, ...}"] {
        let found = run(&format!("pmf f(x; t, l) propto {density} where t > 0, 0 < l < 1; crlb"));
        assert!(found.result()["matrix"].is_null() && found.text().contains("singular"), "{density}");
    }
}

#[test]
fn the_delta_method_goes_through_the_inverse_tanh() {
    let mut found = run("pmf f(x; r) = (1 + r x)/2 for x in {-1, 1} where -1 < r < 1; estimate z = atanh(r)");
    found.assert_formula("/variance", "1/(n (1 - r^2))", &[("r", &[0.3]), ("n", &[7.0])]);
}

#[test]
fn an_event_is_solved_across_poles_and_for_either_sign_of_its_level() {
    assert_values(
        "X ~ Normal(mu, 1) known t",
        &[
            ("P(1/X > t)", "Phi(1/t - mu) - Phi(-mu)"),
            ("P(1/X < t)", "1 + Phi(-mu) - Phi(1/t - mu)"),
            ("P(X^2 > t)", "Phi(mu - sqrt(t)) + Phi(-mu - sqrt(t))"),
            ("P(X^2 > -t)", "1"),
            ("P(exp(X) > t)", "Phi(mu - log(t))"),
        ],
    );
}

#[test]
fn generated_families_are_integrated_through_their_inner_function() {
    let sine = "pdf f(x; s) = pi/(2 s) exp(-x/s) sin(pi/2 exp(-x/s)) for x > 0 where s > 0";
    assert_values(sine, &[("P(X > 1)", "1 - cos(pi/2 exp(-1/s))")]);
    let odds = "pdf f(x; a) = a (x/(1 - x))^(1 - a) exp(-((1 - x)/x)^a)/x^2 for 0 < x < 1 where a > 0";
    assert_values(odds, &[("E[(1 - X)/X]", "Gamma(1 + 1/a)")]);
    let parabola = "pdf f(x; a) = 2 a (1 - x) (x (2 - x))^(a - 1) for 0 < x < 1 where a > 0";
    assert_values(parabola, &[("quantile(X, 1/2)", "1 - sqrt(1 - 2^(-1/a))")]);
    assert_values("pdf f(x; b) = b (exp(b x) - 1) exp(b x - exp(b x) + 1) for x > 0 where b > 0", &[("E[X]", "1/b")]);
}

#[test]
fn a_median_in_a_gap_of_the_support_is_the_least_one() {
    assert_values("pdf f(x) = ind(abs(x) > 1)/2 for -2 < x < 2", &[("quantile(X, 1/2)", "-1")]);
}

#[test]
fn a_mean_needs_a_value_everywhere_and_absolute_convergence() {
    for script in ["X ~ Normal(mu, 1); E[log(X - mu)]", "pmf f(x) = 1/(x (x + 1)) for x in {1, 2, ...}; E[(-1)^X X]"] {
        assert!(run(script).text().contains("does not exist"), "{script}");
    }
}
