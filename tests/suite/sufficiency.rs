//! Sufficient statistics, and verdicts on proposed ones.

use crate::support::{run, snapshot};
use serde_json::{Value, json};

/// The statistics, then whether they are minimal and complete.
#[track_caller]
fn finds(model: &str, statistics: Value, minimal: Option<bool>, complete: Option<bool>) {
    let result = run(&format!("{model}\nsufficient")).result();
    let found = (&result["statistics"], result["minimal"].as_bool(), result["complete"].as_bool());
    assert_eq!(found, (&statistics, minimal, complete), "{model}");
}

#[track_caller]
fn full(model: &str, statistics: &[&str]) {
    finds(model, json!(statistics), Some(true), Some(true));
}

#[track_caller]
fn verdicts(model: &str, yes: &[&str], no: &[&str]) {
    for (statements, expected) in [(yes, "yes"), (no, "no")] {
        for statement in statements {
            assert_eq!(run(&format!("{model}\n{statement}")).result()["verdict"], expected, "{model}: {statement}");
        }
    }
}

#[test]
fn statistics_come_in_textbook_form() {
    full("X ~ Normal(mu, sigma^2) where sigma > 0", &["sum(x)", "sum(x^2)"]);
    full("X ~ Normal(mu, sigma^2) where sigma > 0 known mu", &["sum((x - mu)^2)"]);
    full("X ~ Normal(theta, theta) where theta > 0", &["sum(x^2)"]);
    full("X ~ Beta(a, a)", &["sum(log(x*(1 - x)))"]);
    full("pdf f(x; mu) = exp(-(x - mu) - exp(-(x - mu)))", &["sum(exp(-x))"]);
    full("pmf f(x; q) = q^(x-1) - q^x for x in {1, 2, ...} where 0 < q < 1", &["sum(x)"]);
    full(
        "pdf f(x; mu, k) = exp(k cos(x - mu))/(2 pi BesselI(0, k)) for -pi < x < pi where k > 0, -pi < mu < pi",
        &["sum(sin(x))", "sum(cos(x))"],
    );
}

#[test]
fn the_identities_of_a_support_are_used() {
    full("pmf f(x; t) = (1 + t x)/2 for x in {-1, 1} where -1 < t < 1", &["sum(x)"]);
    full(
        "pmf f(x; t) = cases((1-t)^2 if x = 0, 2t(1-t) if x = 1, t^2 if x = 2) for x in {0, 1, 2} where 0 < t < 1",
        &["sum(x)"],
    );
    full("pmf f(x; p, l) = p ind(x = 0) + (1-p) exp(-l) l^x/x! where 0 < p < 1, l > 0", &["sum(x)", "sum(ind(x = 0))"]);
    full("(A, B, C) ~ Multinomial(n, p^2, 2 p (1-p), (1-p)^2) where 0 < p < 1 known n once", &["2*a + b"]);
}

#[test]
fn moving_bounds_are_merged_and_clipped() {
    full("X ~ Uniform(-t, t) where t > 0", &["max(abs(x))"]);
    full("X ~ Uniform(-t, 2t) where t > 0", &["max(max(x), -2*min(x))"]);
    full("X ~ Uniform(0, t) where t >= 1", &["max(max(x), 1)"]);
    full("X ~ Uniform(0, t) where t in {1, 2, ...}", &["ceil(max(x))"]);
    full("X ~ Uniform(a, b) where a < b", &["min(x)", "max(x)"]);
    full("Y ~ Uniform(0, b t) where b > 0 given t > 0", &["max(y/t)"]);
    finds("X ~ Uniform(t, t + 1)", json!(["min(x)", "max(x)"]), Some(true), Some(false));
}

#[test]
fn two_free_bounds_are_not_called_complete_where_the_space_ties_them() {
    let result = run("X ~ Uniform(a, a + w) where w > 1\nsufficient").result();
    assert_ne!(result["complete"], true);
}

#[test]
fn designs_share_their_statistics() {
    full("X ~ Poisson(l) size m also Y ~ Poisson(3 l) size n", &["sum(x) + sum(y)"]);
    full("Y ~ Poisson(a t^b) where a > 0 given t > 0", &["sum(y)", "sum(y*log(t))"]);
    full("Y ~ Poisson(a + b t) where a > 0, b > 0 given t in {0, 1}", &["sum(y*ind(t = 0))", "sum(y*ind(t = 1))"]);
}

#[test]
fn incompleteness_and_minimal_order_statistics_need_a_reason() {
    finds("X ~ Normal(t, t^2) where t > 0", json!(["sum(x)", "sum(x^2)"]), Some(true), Some(false));
    finds("pdf f(x; t) = 1/(pi (1 + (x - t)^2))", json!("order"), Some(true), Some(false));
    let waiting = "pmf f(x; r, p) = Gamma(x + r)/(Gamma(r) x!) p^r (1 - p)^x where r > 0, 0 < p < 1";
    finds(waiting, json!("order"), Some(true), None);
    let half = "pdf f(x; m, s) = 2 exp(-(x - m)^2/(2 s^2))/(s sqrt(2 pi)) for x > m where s > 0";
    finds(half, json!(["min(x)", "sum(x)", "sum(x^2)"]), Some(true), Some(false));
    finds("X ~ Weibull(k, l)", json!("order"), Some(true), Some(false));
    finds("pdf f(x; s) = s/(pi (s^2 + x^2)) where s > 0", json!("order"), None, Some(false));
    // Curved, and yet complete for one observation: no witness may be claimed.
    let once = run(
        "pmf f(x; t) = cases(t if x = 0, t^2 if x = 1, 1 - t - t^2 if x = 2) for x in {0, 1, 2} where 0 < t < 1/2 once\nsufficient",
    );
    assert_eq!(once.result()["complete"], true);
}

#[test]
fn a_statistic_with_more_room_than_the_parameters_fill_is_not_complete() {
    for model in [
        "X ~ Normal(t, t^3) where t > 0",
        "X ~ Uniform(t, t^2) where t > 1",
        "X ~ Poisson(t) where t in {1, 2}",
        "X ~ Normal(t, 1) where t in {1, 2, ...}",
        "pmf f(x; t) = cases(t^5 if x = 1, t if x = 2, 1 - t - t^5 if x = 3) for x in {1, 2, 3} where 0 < t < 1/2",
    ] {
        assert_eq!(run(&format!("{model}\nsufficient")).result()["complete"], false, "{model}");
    }
    // One observation leaves the curve no room.
    assert_ne!(run("X ~ Normal(t, t^3) where t > 0 once\nsufficient").result()["complete"], false);
    full("X ~ Bernoulli(p) where p in {1/4, 3/4} once", &["x"]);
}

#[test]
fn a_statistic_is_judged_by_its_own_law() {
    let table =
        "pmf f(x; t) = cases((2 + t)/4 if x = 1, (1 - t)/4 if x = 2, 1/4 if x = 3) for x in {1, 2, 3} where 0 < t < 1";
    verdicts(table, &["ancillary sum(ind(x = 3))", "complete ind(X_1 = 1)"], &["complete X_1"]);
    verdicts("X ~ Gamma(a, b)", &["complete sum(x)"], &[]);
    verdicts("X ~ Cauchy(t, 1)", &[], &["complete X_1 - X_2", "complete (X_1, X_2)"]);
    let pair = "pdf f(x, y; r) = exp(-(x^2 - 2 r x y + y^2)/(2 (1 - r^2)))/(2 pi sqrt(1 - r^2)) where -1 < r < 1";
    verdicts(pair, &["ancillary sum(x^2)"], &["ancillary sum(x y)"]);
}

#[test]
fn signs_and_extremes_in_a_density_are_read_as_cases() {
    let count = |model: &str| run(&format!("{model}\nsufficient")).result()["statistics"].as_array().map(Vec::len);
    assert_eq!(count("pdf f(x; t) = (1 + t sign(x)) exp(-|x|)/2 where -1 < t < 1"), Some(1));
    assert_eq!(count("pdf f(x; t) = exp(-max(t x, -x/t))/(t + 1/t) where t > 0"), Some(2));
}

#[test]
fn the_factors_multiply_to_the_likelihood() {
    let mut found = run("pdf f(x; a, k) = a k^a/x^(a + 1) for x >= k where a > 0, k > 0\nsufficient");
    let result = found.result();
    let text = |pointer: &str| result.pointer(pointer).and_then(Value::as_str).expect("a formula").to_string();
    let g = text("/g").replace("T1", &text("/statistics/0")).replace("T2", &text("/statistics/1"));
    let product = format!("({})*({g})", text("/h"));
    let mut at = |k: f64| found.evaluate(&product, &[("a", &[2.0]), ("k", &[k]), ("x", &[2.0, 4.0])]);
    assert!((at(1.0) - 4.0 / 512.0).abs() < 1e-15);
    assert_eq!(at(3.0), 0.0);
}

#[test]
fn proposed_statistics_are_judged() {
    verdicts(
        "X ~ Normal(mu, 1)",
        &["sufficient mean(x)^3", "sufficient exp(mean(x)) + mean(x)", "ancillary max(x) - min(x)", "complete X_1"],
        &["sufficient mean(x)^2", "sufficient median(x)", "ancillary median(x)", "complete (sum(x), sum(x^2))"],
    );
    verdicts(
        "X ~ Gamma(a, b)",
        &["minimal (mean(x), prod(x)^(1/n)/mean(x))"],
        &["sufficient (mean(x), mean(x^2))", "minimal (sum(x), prod(x), X_1)"],
    );
    verdicts(
        "X ~ Bernoulli(p) size 3",
        &["sufficient X_1 + 2 X_2 + 4 X_3", "minimal sum(x^2)"],
        &["sufficient X_1 + 2 X_2 + 3 X_3", "minimal (X_1 + X_2, X_3)"],
    );
    verdicts("X ~ Uniform(0, t) where t >= 1", &["sufficient max(x)"], &["minimal max(x)", "complete max(x)"]);
    verdicts(
        "X ~ Exponential(l)",
        &["ancillary X_1/sum(x)"],
        &["sufficient floor(sum(x))", "sufficient sum(x) + 1/sum(x)"],
    );
    verdicts("Y ~ Normal(b t, 1) given t", &["ancillary sum((y - t sum(t y)/sum(t^2))^2)"], &["sufficient sum(y)"]);
}

#[test]
fn a_map_that_divides_by_a_count_of_zero_is_no_proof() {
    let model = "X ~ Poisson(a) size m also Y ~ Poisson(b) size n";
    verdicts(model, &["sufficient (sum(x), sum(x) + sum(y))"], &["sufficient (sum(x), sum(x) sum(y))"]);
}

#[test]
fn a_statistic_has_one_value_for_the_sample() {
    assert!(run("X ~ Poisson(l)\nsufficient x^2").errors()[0].contains("for each observation"));
}

#[test]
fn the_working_reads_well() {
    let script = "X ~ Normal(theta, 1); sufficient; sufficient mean(x); sufficient sum(x^2)
X ~ Uniform(theta, 2 theta) where theta > 0; sufficient
pdf f(x; theta) = 1/(pi (1 + (x - theta)^2)); sufficient
X ~ Exponential(lambda); minimal (sum(x), max(x)); ancillary X_1/sum(x)";
    snapshot("sufficiency", &run(script).text());
}

#[test]
fn a_switch_that_no_sample_reaches_is_not_taken_for_invariance() {
    let verdict =
        |statistic: &str| run(&format!("X ~ Normal(mu, 1); ancillary {statistic}")).result()["verdict"].clone();
    for statistic in [
        "ind(max(X) > 100)",
        "max(X_1, 100)",
        "X_1 - X_2 + ind(X_1 > 500)",
        "floor(X_1/1000 + 1/2)",
        "Phi(X_1 + 90)",
        "X_1 - X_2 + X_1/10^12",
        "X_1 - X_2 + exp(-40) X_1",
    ] {
        assert_ne!(verdict(statistic), "yes", "{statistic}");
    }
    for statistic in ["ind(X_1 > X_2)", "ind(X_1 - X_2 > 100)", "abs(X_1 - mean(X))"] {
        assert_eq!(verdict(statistic), "yes", "{statistic}");
    }
}

#[test]
fn a_known_power_that_may_be_even_does_not_give_the_data_back() {
    let minimal = |known: &str| {
        run(&format!("pdf f(x; m) propto exp(-abs(x - m)^k) known {known}; sufficient")).result()["minimal"].clone()
    };
    assert!(minimal("k > 0").is_null());
    assert_eq!(minimal("0 < k < 2"), true);
}

#[test]
fn h_takes_the_part_of_an_exponent_that_holds_no_parameter() {
    let mut found = run("pdf f(x; t) = t (1 + x)^(-(t + 1)) for x > 0 where t > 0; sufficient");
    found.assert_formula("/h", "1/prod(1 + x)", &[("x", &[0.5, 2.0]), ("n", &[2.0])]);
}

#[test]
fn the_lesser_of_two_powers_splits_in_pieces() {
    let model = "pdf f(x; a, b) = a b/(a + b) min(x^(b - 1), x^(-a - 1)) for x > 0 where a > 0, b > 0";
    let found = run(&format!("{model}; sufficient")).result().clone();
    assert_eq!(found["statistics"].as_array().map(Vec::len), Some(2), "{found}");
    assert_eq!(found["complete"], true);
}
