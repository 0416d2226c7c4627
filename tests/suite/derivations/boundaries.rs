//! Maxima that may lie at an end of the space, at the edge of the support, or beside a point that is left out.

use super::{closed, is_provided, mle, says};

/// The value of the one equation for this sample, at this value of `t`.
fn residual(model: &str, sample: &[f64], t: f64) -> f64 {
    let mut found = mle(model, "implicit");
    let equation = found.result()["equations"][0].as_str().expect("a formula").to_string();
    found.evaluate(&equation, &[("x", sample), ("t", &[t])])
}

#[test]
fn an_equation_holds_at_the_edge_of_the_support_only_if_the_maximum_is_there() {
    let model = "pdf f(x; t) = (x + t)/(2 t^2) for -t < x < t where t > 0";
    says(&mle(model, "implicit"), "may instead lie at the end");
    assert_eq!(residual(model, &[1.0, 2.0], 2.0), 0.0);
    assert!(residual(model, &[1.0, 2.0], 3.0).abs() > 0.1);
    assert!(residual(model, &[-1.0, -1.0], 2.0).abs() < 1e-12);
    assert!(residual(model, &[-1.0, -1.0], 1.01).abs() > 0.1);
}

#[test]
fn an_equation_holds_at_a_closed_end_only_if_the_maximum_is_there() {
    let model = "X ~ Cauchy(t, 1) where 0 <= t <= 5";
    for (centre, estimate, other_end) in [(-3.0, 0.0, 5.0), (2.0, 2.0, 0.0), (7.0, 5.0, 0.0)] {
        let sample = [centre - 0.5, centre + 0.5];
        assert_eq!(residual(model, &sample, estimate), 0.0);
        assert!(residual(model, &sample, other_end).abs() > 0.1);
    }
}

#[test]
fn a_root_is_not_given_for_a_range_that_it_may_miss() {
    says(&mle("X ~ Normal(m, 1) where |m| >= 1", "unknown"), "is no interval");
    mle("X ~ Poisson(l) where l in {1, 2, ...}, l != 2", "unknown");
    let same_sign = "X ~ Normal(a, 1) size m also Y ~ Normal(b, 1) size n where a b >= 0";
    says(&mle(same_sign, "implicit"), "hold only away from it");
}

#[test]
fn a_second_peak_inside_is_not_passed_over_for_the_boundary() {
    let found = crate::support::run("likelihood L(a, b) = exp(a^3 - 3 a - b^2) where -2 <= a <= 2.1, a <= b\nmle");
    assert_ne!(found.result()["kind"], "closed", "{}", found.text());
}

#[test]
fn a_pole_that_the_data_rule_out_leaves_the_likelihood_bounded() {
    let found = crate::support::run("X ~ Uniform(t - |t|, t + |t|) where t != 0\nmle");
    assert_ne!(found.result()["kind"], "none", "{}", found.text());
}

#[test]
fn a_long_test_of_the_free_maximum_is_put_in_words() {
    let model = "pmf f(x; l, p) = cases(p + (1 - p) exp(-l) if x = 0, (1 - p) exp(-l) l^x/x! otherwise) where l > 0, 0 <= p < 1";
    says(&mle(model, "closed"), "(l̃, p̃) is in the space");
    closed(model, &[("l", "mean(x)"), ("p", "0")], &[&[("x", &[1.0, 2.0, 3.0])]]);
}

#[test]
fn a_slope_says_nothing_across_a_pole() {
    says(&mle("likelihood L(t) = exp(1/t) where -1 <= t <= 1, t != 0", "none"), "without bound");
    closed("X ~ Normal(1/t, 1) where -1 <= t <= 1, t != 0", &[("t", "-1")], &[&[("x", &[-0.2, -0.3])]]);
}

#[test]
fn a_distant_end_of_the_last_branch_moves_the_support() {
    let model = "pdf f(x; t) = cases(1/(2 t) if x < t, 1/(198 t) if x < 100 t, 0 otherwise) for x > 0 where t > 0";
    assert_eq!(crate::support::run(&format!("{model}\ninformation")).result()["regular"], false);
}

#[test]
fn an_edge_of_the_support_does_not_displace_a_bound_from_another_parameter() {
    let model = "X ~ ShiftedExponential(a, 1) size m also Y ~ Poisson(b) size n where a > 0, b > 0, a + b <= 3";
    mle(model, "unknown");
}

#[test]
fn a_parameter_at_the_edge_of_the_support_keeps_within_its_own_range() {
    let model = "X ~ Poisson(a) size m also Y ~ Uniform(0, a b) size n where a > 0, 0 < b <= 1";
    closed(model, &[("a", "2"), ("b", "1")], &[&[("x", &[1.0]), ("y", &[2.0])]]);
    closed(model, &[("a", "4"), ("b", "1/2")], &[&[("x", &[4.0]), ("y", &[2.0])]]);
}

#[test]
fn the_boundary_is_taken_where_there_is_no_free_maximum() {
    let model = "X ~ Normal(a, 1) size m also Y ~ Normal(a b, 1) size n where a > 0, 0 < b <= 1";
    closed(model, &[("a", "1"), ("b", "1")], &[&[("x", &[-1.0]), ("y", &[3.0])]]);
}

#[test]
fn a_score_that_starts_from_zero_may_still_point_inwards() {
    let model = "X ~ ShiftedExponential(a, 1) size m also Y ~ Poisson(a^2) size n where a > 0";
    assert!(is_provided(model, &[("x", &[1.0, 2.0]), ("y", &[0.0, 0.0])]));
}

#[test]
fn no_equation_is_claimed_at_an_end_where_the_score_is_zero_over_zero() {
    let model = "pdf f(x; m) propto 1/((x + m) (x + 2 m) (1 + x)) for x > 0 where m >= 1";
    says(&mle(model, "implicit"), "hold only away from it");
}

#[test]
fn a_maximum_in_a_corner_of_the_space_is_not_denied() {
    let model = "X ~ Exponential(a) size m also Y ~ Bernoulli(b/(1 + b)) size n where a > 1, 1/2 <= b <= 2, a <= b";
    closed(model, &[("a", "2"), ("b", "2")], &[&[("x", &[0.1, 0.4]), ("y", &[1.0, 1.0, 1.0, 0.0])]]);
    assert!(!mle(model, "closed").text().contains("For other samples"));
}
