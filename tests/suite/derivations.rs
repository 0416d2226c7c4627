//! The likelihood, its derivatives and the maximum likelihood estimate: a value for each way of finding it.

mod boundaries;
mod designs;
mod spaces;
mod working;

use crate::support::{Run, Values, run};

const POSITIVE: Values = &[("x", &[0.7, 2.9, 1.4, 0.3, 2.2])];
const MIXED: Values = &[("x", &[-1.7, 0.9, 1.4, -0.3, 0.2])];
const NEGATIVE: Values = &[("x", &[-1.7, -0.9, -0.4])];
const SHARES: Values = &[("x", &[0.7, 0.15, 0.4, 0.35, 0.9])];
const COUNTS: Values = &[("x", &[0.0, 3.0, 1.0, 0.0, 4.0, 2.0, 0.0])];
const CELLS: Values = &[("x", &[1.0, 1.0, 2.0, 4.0, 1.0, 3.0, 1.0])];

#[track_caller]
fn mle(model: &str, kind: &str) -> Run {
    let found = run(&format!("{model}\nmle"));
    assert_eq!(found.result()["kind"], kind, "{}", found.text());
    found
}

/// The estimate is in closed form, and has these values for each of the samples.
#[track_caller]
fn closed(model: &str, estimates: &[(&str, &str)], samples: &[Values]) {
    let mut found = mle(model, "closed");
    for (parameter, expected) in estimates {
        samples.iter().for_each(|sample| found.assert_formula(&format!("/estimates/{parameter}"), expected, sample));
    }
}

/// There is one equation for each of these expressions, and it is a multiple of the expression.
#[track_caller]
fn implicit(model: &str, equations: &[&str], sample: Values, parameter: &str) -> Run {
    let mut found = mle(model, "implicit");
    let result = found.result();
    assert_eq!(result["equations"].as_array().map(Vec::len), Some(equations.len()), "{result}");
    for (index, expected) in equations.iter().enumerate() {
        let formula = result["equations"][index].as_str().expect("a formula");
        let [first, second] = [[0.3], [0.8]].map(|value| {
            let values = [sample, &[(parameter, &value[..])]].concat();
            found.evaluate(formula, &values) / found.evaluate(expected, &values)
        });
        assert!(first != 0.0 && (first / second - 1.0).abs() < 1e-9, "{formula} is no multiple of {expected}");
    }
    found
}

/// Whether the stated proviso holds for the sample.
#[track_caller]
fn is_provided(model: &str, sample: Values) -> bool {
    let mut found = run(&format!("{model}\nmle"));
    let result = found.result();
    result["provided"].as_str().is_none_or(|proviso| found.evaluate(&format!("ind({proviso})"), sample) == 1.0)
}

#[track_caller]
fn says(found: &Run, words: &str) {
    let text = found.text().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains(words), "no \"{words}\" in\n{}", found.text());
}

#[test]
fn likelihood_and_derivatives_keep_their_constants() {
    let values: Values = &[("x", &[0.7, 2.9, 1.4]), ("a", &[1.5]), ("b", &[0.8])];
    let loglik = "n*a*log(b) - n*log(Gamma(a)) + (a - 1)*sum(log(x)) - b*sum(x)";
    for (question, pointer, expected) in [
        ("likelihood", "/formula", &format!("exp({loglik})")[..]),
        ("loglik", "/formula", loglik),
        ("score", "/vector/0", "n*log(b) - n*digamma(a) + sum(log(x))"),
        ("score", "/vector/1", "n*a/b - sum(x)"),
        ("hessian", "/matrix/0/0", "-n*trigamma(a)"),
        ("hessian", "/matrix/1/0", "n/b"),
    ] {
        run(&format!("X ~ Gamma(a, b); {question}")).assert_formula(pointer, expected, values);
    }
}

#[test]
fn likelihood_is_zero_where_the_sample_is_impossible() {
    let mut found = run("X ~ Uniform(0, t); likelihood");
    found.assert_formula("/formula", "0", &[("x", &[1.0, 3.0]), ("t", &[2.0])]);
    found.assert_formula("/formula", "1/16", &[("x", &[1.0, 3.0]), ("t", &[4.0])]);
    let mut found = run("Y ~ Poisson(b ind(t > 1)) where b > 0 given t > 0; likelihood");
    found.assert_formula("/formula", "0", &[("y", &[1.0, 3.0]), ("t", &[0.5, 2.0]), ("b", &[1.0])]);
}

#[test]
fn a_root_of_the_score() {
    closed("X ~ Poisson(l)", &[("l", "mean(x)")], &[COUNTS]);
    closed("X ~ Poisson(exp(b))", &[("b", "log(mean(x))")], &[COUNTS]);
    closed("X ~ Normal(1/t, 1) where t > 0", &[("t", "1/mean(x)")], &[POSITIVE]);
    closed("pdf f(x; t) = sqrt(t) x^(sqrt(t) - 1) for 0 < x < 1 where t > 0", &[("t", "1/mean(log(x))^2")], &[SHARES]);
    let secant = "pdf f(x; t) = cos(t) exp(t x)/(2 cosh(pi x/2)) where -pi/2 < t < pi/2";
    closed(secant, &[("t", "atan(mean(x))")], &[MIXED]);
    closed("X ~ Cauchy(0, s) once", &[("s", "abs(x)")], &[&[("x", &[-2.0])], &[("x", &[3.0])]]);
}

#[test]
fn the_admissible_root_of_a_quadratic() {
    let model = "X ~ Normal(t, t^2) where t > 0";
    closed(model, &[("t", "(sqrt(mean(x)^2 + 4*mean(x^2)) - mean(x))/2")], &[MIXED, NEGATIVE]);
    says(&mle(model, "closed"), "lies outside the space");
}

#[test]
fn lambert_w() {
    let mut found = mle("X ~ Poisson(l) truncated to x >= 1", "closed");
    let estimate = found.result()["estimates"]["l"].as_str().expect("a formula").to_string();
    let gap = found.evaluate(&format!("({estimate})/(1 - exp(-({estimate}))) - mean(x)"), CELLS);
    assert!(gap.abs() < 1e-9, "{estimate}");
}

#[test]
fn several_parameters_one_at_a_time() {
    closed("X ~ Normal(m, s^2)", &[("m", "mean(x)"), ("s^2", "mean((x - mean(x))^2)")], &[MIXED]);
    closed("X ~ InverseGaussian(m, l)", &[("m", "mean(x)"), ("l", "1/(mean(1/x) - 1/mean(x))")], &[POSITIVE]);
    closed("X ~ Pareto(a, k)", &[("k", "min(x)"), ("a", "n/sum(log(x/min(x)))")], &[POSITIVE]);
}

#[test]
fn statistics_set_equal_to_their_expectations() {
    let two_piece = "pdf f(x; a, b) = cases(exp(-x/a) if x >= 0, exp(x/b) otherwise)/(a + b) where a > 0, b > 0";
    closed(two_piece, &[("a", "(2.5 + sqrt(5))/5"), ("b", "(2 + sqrt(5))/5")], &[MIXED]);
    closed("X ~ Categorical(p, q, r, 1 - p - q - r)", &[("p", "4/7"), ("r", "1/7")], &[CELLS]);
}

#[test]
fn a_few_values_are_counted() {
    let signs: Values = &[("x", &[1.0, -1.0, 1.0, 1.0])];
    closed("pmf f(x; t) = (1 + t x)/2 for x in {-1, 1} where -1 < t < 1", &[("t", "mean(x)")], &[signs]);
    let table = "pmf f(x; t) = cases(2 t/3 if x = 1, t/3 if x = 2, 2 (1 - t)/3 if x = 3, (1 - t)/3 if x = 4)
        for x in {1, 2, 3, 4} where 0 <= t <= 1";
    closed(table, &[("t", "5/7")], &[CELLS]);
}

#[test]
fn an_angle() {
    let around_three: Values = &[("x", &[2.9, 3.1])];
    closed("X ~ VonMises(m, 2)", &[("m", "3")], &[around_three]);
    closed("X ~ VonMises(m, 2)", &[("m", "-2")], &[&[("x", &[-2.5, -1.5])]]);
}

#[test]
fn a_monotone_likelihood() {
    closed("X ~ Uniform(-t, t)", &[("t", "max(abs(x))")], &[MIXED]);
    closed("X ~ Uniform(t, 2 t) where t > 0", &[("t", "max(x)/2")], &[&[("x", &[1.2, 1.9])]]);
    closed("X ~ Uniform(a, a b) where a > 0, b > 1", &[("a", "min(x)"), ("b", "max(x)/min(x)")], &[POSITIVE]);
    closed("pdf f(x; t) propto 1/(x^2 (1 + x)) for x > t where t > 0", &[("t", "min(x)")], &[POSITIVE]);
    closed("pdf f(x; b) propto 1 for 1/b < x < 2/b where b > 0", &[("b", "2/max(x)")], &[&[("x", &[1.2, 1.9])]]);
}

#[test]
fn a_bound_through_a_root_holds_for_samples_of_either_sign() {
    let model = "pdf f(x; b) propto x^2 for -b^2 < x < 2 b^2 where b > 0";
    closed(model, &[("b", "sqrt(max(max(x)/2, -min(x)))")], &[POSITIVE, MIXED, NEGATIVE]);
    let model = "pdf f(x; b) propto x^2 for -sqrt(b) < x < 3 where b >= 1/100";
    closed(model, &[("b", "max(min(min(x), 0)^2, 1/100)")], &[POSITIVE, MIXED]);
}

#[test]
fn a_closed_end_beyond_which_there_is_no_model() {
    let model = "X ~ Poisson(a) size m also Y ~ Poisson(a + d) size n where a > 0, d >= 0";
    closed(model, &[("a", "2"), ("d", "1")], &[&[("x", &[1.0, 3.0]), ("y", &[3.0])]]);
    closed(model, &[("a", "3"), ("d", "0")], &[&[("x", &[3.0, 5.0]), ("y", &[1.0])]]);
}

#[test]
fn no_single_peak_is_claimed_across_a_pole() {
    let model = "X ~ Normal(1/t, 1) where t != 0";
    closed(model, &[("t", "1/mean(x)")], &[POSITIVE, NEGATIVE]);
    says(&mle(model, "closed"), "the only point that can be a maximum");
}

#[test]
fn a_density_that_vanishes_at_a_moving_end_has_an_inner_root() {
    let model = "pdf f(x; m) propto (m^2 - x)^2 for 0 < x < m^2 where m > 0";
    implicit(model, &["2*m*mean(1/(m^2 - x)) - 3/m"], &[("x", &[0.01, 0.05])], "m");
}

#[test]
fn a_flat_likelihood() {
    let mut found = mle("X ~ Uniform(t, t + 1)", "interval");
    found.assert_formula("/estimates/t/from", "max(x) - 1", SHARES);
    found.assert_formula("/estimates/t/to", "min(x)", SHARES);
}

#[test]
fn corners() {
    closed("X ~ Laplace(m, b)", &[("m", "0.2"), ("b", "mean(abs(x - 0.2))")], &[MIXED]);
    closed("pdf f(x; m) = (3/16) exp(-(x - m) (1/4 - ind(x < m)))", &[("m", "-0.3")], &[MIXED]);
    closed("X ~ Uniform(m - d, m + d) where d > 0", &[("m", "-0.15"), ("d", "1.55")], &[MIXED]);
    let triangular = "pdf f(x; c) = cases(2 x/c if x <= c, 2 (1 - x)/(1 - c) otherwise) for 0 < x < 1 where 0 < c < 1";
    says(&mle(triangular, "unknown"), "largest at one of the values xᵢ");
}

#[test]
fn restricted_spaces() {
    closed("X ~ Normal(m, 1) where m >= 0", &[("m", "max(mean(x), 0)")], &[POSITIVE, NEGATIVE]);
    closed("X ~ Normal(t^2, 1) where t >= 0", &[("t", "sqrt(max(mean(x), 0))")], &[POSITIVE, NEGATIVE]);
    closed("X ~ Exponential(l) where 1 <= l <= 3/2", &[("l", "min(max(1/mean(x), 1), 3/2)")], &[POSITIVE, SHARES]);
    let at_most_one = "pdf f(x; t) = t/x^2 for x > t where 0 < t <= 1";
    closed(at_most_one, &[("t", "min(min(x), 1)")], &[POSITIVE, CELLS, &[("x", &[2.0, 3.0])]]);
}

#[test]
fn several_turning_points_are_compared() {
    closed("likelihood L(t) = exp(t^3 - 3 t) where -2 <= t <= 3", &[("t", "3")], &[&[]]);
    closed("likelihood L(t) = exp(t^3 - 3 t) where -2 <= t <= 3/2", &[("t", "-1")], &[&[]]);
    let root = "(sign(mean(x))*sqrt(mean(x)^2 + 4*mean(x^2)) - mean(x))/2";
    closed("X ~ Normal(t, t^2) where t != 0", &[("t", root)], &[POSITIVE, NEGATIVE]);
    let linear = "pdf f(x; t) = 2 t x + 1 - t for 0 < x < 1 where -1 <= t <= 1 once";
    closed(linear, &[("t", "sign(2*x - 1)")], &[&[("x", &[0.2])], &[("x", &[0.7])]]);
}

#[test]
fn whole_numbers() {
    closed("X ~ DiscreteUniform(a, b)", &[("a", "1"), ("b", "4")], &[CELLS]);
    let recapture = "X ~ Hypergeometric(N, 50, 40) where N in {50, 51, ...} once";
    closed(recapture, &[("N", "285")], &[&[("x", &[7.0])]]);
    closed("X ~ Bernoulli(p) where p in {1/3, 2/3}", &[("p", "2/3")], &[&[("x", &[1.0, 0.0, 1.0])]]);
    // The likelihoods at 1 and 2 are equal when the mean is 1/log 2, which is 1.44.
    let poisson = "X ~ Poisson(l) where l in {1, 2, ...}";
    closed(poisson, &[("l", "1")], &[COUNTS, &[("x", &[0.0, 0.0])]]);
    closed(poisson, &[("l", "2")], &[&[("x", &[1.0, 2.0])]]);
    closed(
        "pmf f(x; k) propto (1/3)^x/(x + 1) for x in {k, k + 1, ...} where k in {0, 1, ...}",
        &[("k", "1")],
        &[CELLS],
    );
}

#[test]
fn no_maximiser() {
    for (model, reason) in [
        ("likelihood L(t) = exp(t) where t > 0", "no largest value"),
        ("likelihood L(t) = exp(t^3 - 3 t)", "without bound"),
        ("X ~ Uniform(a, b) once", "outside the space"),
        ("pdf f(x; t) = 1/(pi sqrt(t^2 - x^2)) for -t < x < t where t > 0", "tends to infinity"),
        ("pdf f(x; a, t) = (x - t)^(a - 1) exp(t - x)/Gamma(a) for x > t where a > 0", "With a = 1/2"),
        ("pdf f(x; m, s) = (exp(-x^2/2) + exp(-(x - m)^2/(2 s^2))/s)/(2 sqrt(2 pi)) where s > 0", "unbounded"),
        (
            "pdf f(x; g, m, s) = exp(-(log(x - g) - m)^2/(2 s^2))/((x - g) s sqrt(2 pi)) for x > g where s > 0",
            "checked numerically",
        ),
    ] {
        says(&mle(model, "none"), reason);
    }
}

#[test]
fn parameters_that_cannot_be_told_apart() {
    for model in ["X ~ Normal(a + b, 1)", "X ~ Normal(t^2, 1)", "X ~ Bernoulli(4 t (1 - t)) where 0 < t < 1"] {
        says(&mle(model, "none"), "cannot be told apart");
    }
}

#[test]
fn the_smallest_equation() {
    let mut gamma = implicit("X ~ Gamma(a, b)", &["log(a) - digamma(a) - log(mean(x)) + mean(log(x))"], POSITIVE, "a");
    gamma.assert_formula("/estimates/b", "a/mean(x)", &[("x", &[1.0, 4.0]), ("a", &[0.7])]);
    says(&gamma, "a root of the score is the maximum");
    let weibull = implicit("X ~ Weibull(k, s)", &["1/k + mean(log(x)) - sum(x^k*log(x))/sum(x^k)"], POSITIVE, "k");
    says(&weibull, "a root of the score is the maximum");
    let cauchy = implicit("X ~ Cauchy(m, 1)", &["sum((x - m)/(1 + (x - m)^2))"], MIXED, "m");
    says(&cauchy, "was not decided");
    // A formula in a result has no normal quantile.
    says(&mle("X ~ Bernoulli(Phi(m))", "implicit"), "Φ⁻¹");
}

#[test]
fn a_combination_of_scores_removes_a_parameter() {
    let model = "pmf f(x; l, t) = l (l + t x)^(x - 1) exp(-l - t x)/x! where l > 0, 0 < t < 1";
    let mut found = implicit(model, &["sum(x*(x - 1)/(mean(x) + t*(x - mean(x)))) - sum(x)"], COUNTS, "t");
    found.assert_formula("/estimates/l", "mean(x)*(1 - t)", &[("x", &[1.0, 4.0]), ("t", &[0.3])]);
}

#[test]
fn a_branch_that_fills_in_a_limit_is_no_corner() {
    let model = "pdf f(x; t) = cases(1 if t = 0, t exp(t x)/(exp(t) - 1) otherwise) for 0 < x < 1";
    implicit(model, &["mean(x) + 1/t - exp(t)/(exp(t) - 1)"], SHARES, "t");
}

#[test]
fn provisos_name_just_the_samples_that_fail() {
    assert!(is_provided("X ~ Poisson(l)", COUNTS));
    assert!(!is_provided("X ~ Poisson(l)", &[("x", &[0.0, 0.0])]));
    assert!(is_provided("X ~ Poisson(l) where l >= 0", &[("x", &[0.0, 0.0])]));
    assert!(!is_provided("X ~ Exponential(t/(1 + t)) where t > 0", SHARES));
    assert!(!is_provided("X ~ Uniform(a, b)", &[("x", &[2.0, 2.0])]));
    let truncated = "X ~ Exponential(l) truncated to x < 1";
    assert!(is_provided(truncated, &[("x", &[0.1, 0.8])]) && !is_provided(truncated, &[("x", &[0.3, 0.8])]));
    // With the last cell empty there is still a root inside if the first is full enough.
    let linkage = "pmf f(x; t) = cases((2 + t)/4 if x = 1, (1 - t)/4 if x = 2, (1 - t)/4 if x = 3, t/4 if x = 4)
        for x in {1, 2, 3, 4} where 0 < t < 1";
    assert!(is_provided(linkage, &[("x", &[1.0, 1.0, 1.0, 3.0])]));
    assert!(!is_provided(linkage, &[("x", &[1.0, 2.0, 3.0])]));
}

#[test]
fn a_table_with_a_hundred_cells() {
    let cells: Vec<String> = (1..=100).map(|x| format!("(1 + ({}) t)/100 if x = {x}", x % 2 * 2 - 1)).collect();
    let model = format!("pmf f(x; t) = cases({}) for x in {{1, 2, ..., 100}} where -1 < t < 1", cells.join(", "));
    closed(&model, &[("t", "3/7")], &[CELLS]);
}

#[test]
fn a_root_with_no_real_value_is_passed_over() {
    let model = "pmf f(x; a) propto (a^2)^x for x in {1, 2, 3} where a > 0";
    closed(model, &[("a", "sqrt((sqrt(33) - 1)/8)")], &[&[("x", &[3.0, 2.0, 1.0, 1.0, 1.0, 2.0])]]);
}

#[test]
fn a_closed_end_is_not_taken_where_the_likelihood_rises_to_an_open_one() {
    let model = "pdf f(x; b, a) propto exp(-(x - 2)^2/(2 a) - b x^2) where b > 0, a >= 1";
    assert!(is_provided(model, &[("x", &[0.0, 0.5, 1.0])]));
    assert!(!is_provided(model, &[("x", &[0.0, 5.0, 10.0])]));
}

#[test]
fn a_bound_past_a_pole_does_not_bind() {
    let samples: [Values; 3] = [&[("x", &[0.5, 1.5])], &[("x", &[-2.0, -1.0])], &[("x", &[-1.0, 3.0])]];
    closed("X ~ Uniform(-1/a, 2/a) where a > 0", &[("a", "1/max(max(x)/2, -min(x))")], &samples);
    closed("X ~ Uniform(1/a, 2/a) where a > 0", &[("a", "2/max(x)")], &[&[("x", &[1.0, 1.5])]]);
}

#[test]
fn a_long_choice_among_candidates_is_put_in_words() {
    let model = "pdf f(x; t) = t exp(-t (x - t)) for x > t where t > 0";
    says(&mle(model, "closed"), "whichever of t₁, t₂ has the largest likelihood");
    closed(model, &[("t", "min(x)")], &[POSITIVE]);
    closed(model, &[("t", "(mean(x) - sqrt(mean(x)^2 - 8))/4")], &[&[("x", &[1.0, 7.0, 10.0])]]);
    // The one root is a minimum.
    closed("pdf f(x; t) propto exp(-x^2/2) for t < x < t + 1", &[("t", "min(x)")], &[SHARES]);
}

#[test]
fn a_rule_is_given_where_there_is_no_formula() {
    says(&mle("Y ~ Laplace(b t, 1) given t > 0", "unknown"), "at each value yᵢ/tᵢ by a multiple of tᵢ");
    says(&mle("X ~ Binomial(N, 1/2) where N in {1, 2, ...}", "unknown"), "the last value at which it is at least 1");
}

#[test]
fn candidates_are_compared_only_if_the_likelihood_vanishes_at_the_open_ends() {
    let model = "pmf f(x; t) propto (2 t)^(2 x) for x in {1, 2, 3} where t > 0";
    assert!(is_provided(model, &[("x", &[1.0, 3.0])]) && !is_provided(model, &[("x", &[3.0, 3.0])]));
}

#[test]
fn a_whole_end_of_the_support_leaves_the_other_scores_alone() {
    let mut found =
        mle("pmf f(x; k, a) propto x^(-a) for x in {k, k + 1, ...} where k in {1, 2, ...}, a > 1", "implicit");
    found.assert_formula("/estimates/k", "1", CELLS);
}

#[test]
fn counts_may_turn_a_quadratic_score_into_a_line() {
    let model = "pmf f(x; t) propto (1 - t)^x t^(3 - x) for x in {1, 2, 3} where 0 < t < 1";
    closed(model, &[("t", "1/2")], &[&[("x", &[1.0, 2.0, 3.0])]]);
    // With no zeros, the score has the sign of 5n − 9n₁ − t(21n₁ − 5n).
    let model = "pmf f(x; t) propto (x + 1)(1/t + x^2) for x in {0, 1, 2} where t > 0";
    closed(model, &[("t", "1")], &[&[("x", &[1.0, 2.0, 2.0])]]);
}

#[test]
fn a_profile_that_is_unbounded_for_some_samples_only_is_not_called_so() {
    // It is unbounded only if min(x) > log(n - 1).
    let model = "pdf f(x; a, b) propto (x - a)^(-exp(-a) - 1) exp(-b/(x - a)) for x > a where b > 0, -inf < a < inf";
    assert_ne!(crate::support::run(&format!("{model}; mle")).result()["kind"], "none");
}

#[test]
fn an_estimate_that_can_be_infinite_says_when_it_is_not() {
    let model = "pdf f(x; b) propto 1/(1 + x) for exp(b)/(1 + exp(b)) < x < 5/2 where -inf < b < inf";
    assert_eq!(mle(model, "closed").result()["provided"], "min(x) < 1");
}

#[test]
fn a_space_that_fails_in_a_far_corner_is_asked_for() {
    let errors = crate::support::run("pdf f(x; b, a) propto 1 + a x for b/2 < x < 5/2").errors();
    assert!(errors[0].contains("where"), "{errors:?}");
}

#[test]
fn a_constant_whose_sign_is_lost_to_rounding_is_no_fault_of_the_density() {
    let total = "t + exp(-3 t)/3 - exp(-2 t)/2 + exp(-t) - log(1 + exp(t))";
    let run =
        crate::support::run(&format!("pdf f(x; t) = 1/(x^4 (1 + x) ({total})) for x > exp(t) where -inf < t < inf"));
    assert!(run.errors().is_empty(), "{}", run.text());
}
