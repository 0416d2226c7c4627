//! Samples that are not one iid column.

use super::{closed, implicit, is_provided, mle, says};
use crate::support::{Values, run};

const LINE: Values = &[("y", &[1.0, 2.5, 2.0, 5.0, 4.5]), ("t", &[1.0, 2.0, 3.0, 4.0, 6.0])];
const FALLING: Values = &[("y", &[4.0, 2.5, 1.0]), ("t", &[1.0, 2.0, 4.0])];
const TWO: Values = &[("x", &[1.0, 3.0, 2.0]), ("y", &[4.0, 2.0, 5.0, 3.0])];
const CROSSED: Values = &[("x", &[4.0, 2.0, 5.0]), ("y", &[1.0, 3.0])];
const LIFETIMES: Values = &[("t", &[0.5, 2.0, 1.5, 3.0]), ("d", &[1.0, 0.0, 1.0, 1.0])];
const SLOPE: &str = "sum((t - mean(t))*y)/sum((t - mean(t))^2)";

#[test]
fn covariates() {
    closed("Y ~ Exponential(mean = b t) where b > 0 given t > 0", &[("b", "mean(y/t)")], &[LINE]);
    closed("Y ~ Uniform(0, b t) where b > 0 given t > 0", &[("b", "max(y/t)")], &[LINE]);
    closed("Y ~ Normal(m, t) given t > 0", &[("m", "sum(y/t)/sum(1/t)")], &[LINE]);
}

#[test]
fn a_straight_line() {
    let variance = format!("mean((y - mean(y) - (t - mean(t))*{SLOPE})^2)");
    let intercept = format!("mean(y) - mean(t)*{SLOPE}");
    closed("Y ~ Normal(a + b t, s^2) given t", &[("a", &intercept), ("b", SLOPE), ("s^2", &variance)], &[LINE]);
    closed("Y ~ Normal(a + b t, 1) where b >= 0 given t", &[("b", &format!("max({SLOPE}, 0)"))], &[LINE, FALLING]);
}

#[test]
fn multiple_regression() {
    let exact: Values = &[("y", &[6.0, 5.0, 13.0, 12.0]), ("t", &[1.0, 2.0, 3.0, 4.0]), ("u", &[1.0, 0.0, 2.0, 1.0])];
    closed("Y ~ Normal(a + b t + c u, 1) given t, u", &[("a", "1"), ("b", "2"), ("c", "3")], &[exact]);
    let names: Vec<String> = (1..=10).map(|j| format!("t{j}")).collect();
    let terms: Vec<String> = names.iter().map(|name| format!("b{name} {name}")).collect();
    let model = format!("Y ~ Normal(a + {}, s^2) given {}", terms.join(" + "), names.join(", "));
    let result = mle(&model, "implicit").result();
    assert_eq!(result["equations"].as_array().map(Vec::len), Some(11));
    assert!(result["estimates"]["s^2"].is_string());
}

#[test]
fn generalised_linear_models() {
    let counts: Values = &[("y", &[1.0, 0.0, 4.0]), ("t", &[1.0, 2.0, 3.0])];
    implicit("Y ~ Poisson(exp(a + b t)) given t", &["sum(t*y)/sum(y) - sum(t*exp(b*t))/sum(exp(b*t))"], counts, "b");
    let logistic = "Y ~ Bernoulli(1/(1 + exp(-a - b t))) given t";
    says(&mle(logistic, "implicit"), "concave");
    let table: Values = &[("y", &[1.0, 0.0, 0.0, 1.0, 1.0, 0.0]), ("t", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0])];
    closed(&format!("{logistic} in {{0, 1}}"), &[("a", "-log(2)"), ("b", "log(4)")], &[table]);
}

#[test]
fn several_samples() {
    let pooled = "X ~ Normal(a, s^2) size m also Y ~ Normal(b, s^2) size n";
    closed(pooled, &[("a", "2"), ("b", "3.5"), ("s^2", "1")], &[TWO]);
    closed("X ~ Poisson(l) size m also Y ~ Poisson(r l) size n", &[("l", "2"), ("r", "1.75")], &[TWO]);
    closed("X ~ Laplace(a, s) size m also Y ~ Laplace(b, s) size n", &[("a", "2"), ("b", "3.5"), ("s", "6/7")], &[TWO]);
}

#[test]
fn a_third_sample_of_the_total() {
    let counts: Values = &[("x", &[1.0, 3.0]), ("y", &[4.0, 2.0]), ("z", &[8.0, 6.0])];
    let model = "X ~ Poisson(a) size n also Y ~ Poisson(b) size n also Z ~ Poisson(a + b) size n";
    closed(model, &[("a", "2.4"), ("b", "3.6")], &[counts]);
}

#[test]
fn ordered_parameters_pool_when_the_samples_disagree() {
    let ordered = "X ~ Normal(a, 1) size m also Y ~ Normal(b, 1) size n where a <= b";
    closed(ordered, &[("a", "2"), ("b", "3.5")], &[TWO]);
    closed(ordered, &[("a", "3"), ("b", "3")], &[CROSSED]);
    let ratio = "X ~ Poisson(l) size m also Y ~ Poisson(r l) size n where l > 0, r >= 1";
    closed(ratio, &[("l", "2"), ("r", "1.75")], &[TWO]);
    closed(ratio, &[("l", "3"), ("r", "1")], &[CROSSED]);
}

#[test]
fn censoring_and_truncation() {
    closed("T ~ Exponential(l) censored by d", &[("l", "3/7")], &[LIFETIMES]);
    closed("T ~ Rayleigh(s) censored by d", &[("s", "sqrt(sum(t^2)/6)")], &[LIFETIMES]);
    closed("T ~ Exponential(l) truncated to t > 1/4 censored by d", &[("l", "1/2")], &[LIFETIMES]);
    closed("X ~ Geometric(p) truncated to x >= 2", &[("p", "3/8")], &[&[("x", &[4.0, 2.0, 5.0])]]);
}

#[test]
fn a_censored_value_may_lie_below_a_threshold() {
    let model = "T ~ ShiftedExponential(m, l) censored by d";
    assert!(is_provided(model, LIFETIMES));
    assert!(!is_provided(model, &[("t", &[0.5, 2.0, 1.5]), ("d", &[0.0, 1.0, 1.0])]));
}

#[test]
fn several_variables() {
    let pairs: Values = &[("x", &[1.0, 2.0, 3.0, 6.0]), ("y", &[1.0, 0.0, 2.0, 5.0])];
    let correlation = "sum((x - mean(x))*y)/sqrt(sum((x - mean(x))^2)*sum((y - mean(y))^2))";
    closed("(X, Y) ~ BivariateNormal(a, b, s^2, t^2, r)", &[("a", "3"), ("s^2", "3.5"), ("r", correlation)], &[pairs]);
    closed("pdf f(x, y; r) = 1/(pi r^2) for x^2 + y^2 <= r^2 where r > 0", &[("r", "sqrt(61)")], &[pairs]);
}

#[test]
fn multinomial_counts_and_a_bare_likelihood() {
    let counts: Values = &[("a", &[3.0]), ("b", &[5.0]), ("c", &[2.0]), ("n", &[10.0])];
    closed("(A, B, C) ~ Multinomial(n, p^2, 2 p (1 - p), (1 - p)^2) known n once", &[("p", "0.55")], &[counts]);
    closed("(A, B, C) ~ Multinomial(n, p, q, 1 - p - q) known n once", &[("p", "0.3"), ("q", "0.5")], &[counts]);
    closed("likelihood L(t) = t^5 (1 - t)^3 (1 + t)^2 where 0 < t < 1", &[("t", "(sqrt(201) - 1)/20")], &[&[]]);
}

#[test]
fn estimates_carry_over_to_functions_and_estimators() {
    let mut slope = run("Y ~ Normal(a + b t, s^2) given t; estimator B = mle(b) for b");
    let values = [LINE, &[("a", &[1.0]), ("b", &[2.0]), ("s", &[3.0])]].concat();
    slope.assert_formula("/variance", "9/sum((t - mean(t))^2)", &values);
    let mut ratio = run("X ~ Poisson(a) size m also Y ~ Poisson(b) size n; estimate r = log(b/a)");
    let values = [TWO, &[("a", &[2.0]), ("b", &[5.0])]].concat();
    ratio.assert_formula("/mle", "log(1.75)", &values);
    ratio.assert_formula("/variance", "1/6 + 1/20", &values);
}

#[test]
fn a_total_that_the_counts_give_is_no_parameter() {
    let mut named = crate::support::run("(A, B, C) ~ Multinomial(n, p^2, 2 p (1 - p), (1 - p)^2) once; mle");
    named.assert_formula("/estimates/p", "7/20", &[("a", &[1.0]), ("b", &[5.0]), ("c", &[4.0]), ("n", &[10.0])]);
    let typed = "pmf f(x, y; m, p) = binom(m, x) p^x (1 - p)^y for x in {0, ..., m}, y = m - x where 0 < p < 1";
    let errors = crate::support::run(typed).errors();
    assert!(errors[0].contains("`known m`"), "{errors:?}");
}
