//! What is said of a parameter space in which the formula is not everywhere a density.

use super::says;
use crate::support::run;

#[test]
fn a_range_that_trials_do_not_settle_is_asked_for() {
    for model in [
        "pdf f(x; m) propto m/2 + 2 x (1 - m/2) for 0 < x < c known c > 0",
        "pmf f(x; b) propto (x + log(b))! (1/2)^x/x!",
        "pdf f(x; m, t) propto (t + 1 + x^2) (m + 1 - x) for m < x < m + 1",
    ] {
        says(&run(model), "could not be worked out");
    }
}

#[test]
fn a_space_may_not_reach_past_a_zero_of_the_constant() {
    says(&run("pdf f(x; t) = t^2 x exp(-t x) for x > 0 where -1 < t < 5"), "the total mass is not 1");
    assert_eq!(run("pdf f(x; t) = t^2 x exp(-t^2 x^2/2) for x > 0 where t != 0").errors(), [""; 0]);
}

#[test]
fn a_constant_that_is_zero_over_zero_stands_for_its_limit() {
    says(&run("pdf f(x; t) propto exp(t x) for 0 < x < 1"), "At t = 0 the constant is 0/0");
    says(&run("pdf f(x; a) propto 1/((a + x)^2 (1 + x)) for x > 0 where a > 0"), "At a = 1 the constant");
    assert!(!run("pdf f(x; t) propto exp(t x) for 0 < x < 1 where t > 0").text().contains("0/0"));
}

#[test]
fn what_the_typed_conditions_imply_is_not_put_down_to_the_formula() {
    let table = "pmf f(x; p, q) = cases(p if x = 1, q if x = 2, 1 - p - q if x = 3) for x in {1, 2, 3}";
    says(&run(table), "as the formula requires");
    assert!(!run(&format!("{table} where p > 0, q > 0, p + q < 1")).text().contains("as the formula requires"));
}

#[test]
fn a_bound_that_another_condition_tightens_is_no_defect() {
    let model = "X ~ Uniform(0, a) size m also Y ~ Poisson(b) size n where a >= 1, b > 0, a <= b";
    assert_eq!(run(model).errors(), [""; 0]);
}
