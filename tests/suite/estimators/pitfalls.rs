//! Questions on which a method that usually works would give a false answer.

use super::*;

#[test]
fn a_step_or_a_pole_is_not_lost_in_a_derivative() {
    assert_not_found(POISSON, &["umvue ind(lambda > 100)"]);
    assert_not_found(UNIFORM, &["umvue ind(theta > 100)"]);
    let many_to_one = ["E[X_1 given tan(sum(X))]", "E[X_1 given sum(X) - 1/sum(X)]"];
    assert_not_found(NORMAL, &many_to_one);
    assert_not_found(NORMAL, &["minimise c + 1/c^2 over c"]);
    assert_not_found(&format!("{UNIFORM} known c"), &["E[1/(max(X) - c)]"]);
    assert_eq!(run(&format!("{EXPONENTIAL}\numvue 1/(lambda - 1/100)")).result()["conditions"][0], "lambda > 1/100");
}

#[test]
fn consistency_is_claimed_only_where_continuity_gives_it() {
    assert!(!run("X ~ Normal(0, sigma^2)\nestimator n mean(X)^2 for sigma^2").text().contains("by continuity"));
    let rounded = run("X ~ Normal(N, 1) where N in {1, 2, ...}\nestimator floor(mean(X)) for N").result();
    assert!(rounded["consistent"].is_null());
    assert!(run(&format!("{UNIFORM} known c\nestimator c max(X)")).text().contains("only when c = 1"));
    let mean = run("pdf f(x; a) = a/x^(a + 1) for x > 1 where a > 0\nestimator mean(X) for a/(a - 1)").result();
    assert_eq!(mean["conditions"]["consistent"][0], "a > 1");
    let heavy = run("pdf f(x; a) = a/x^(a + 1) for x > 1 where a > 0\nestimator mom(a)").result();
    assert_eq!(heavy["conditions"]["consistent"][0], "a > 1");
    assert!(!run(&format!("{UNIFORM}\nestimator (max(X) + sqrt(max(X^2)))/2")).text().contains("are independent Exp"));
}

#[test]
fn covariates_and_ranks_need_enough_rows() {
    let least = |script: String| run(&script).result()["conditions"][0].clone();
    assert_eq!(least(format!("{REGRESSION}\nVar[mle(b)]")), "n >= 2");
    assert_eq!(least(format!("{REGRESSION}\nmoments")), "n >= 2");
    assert_eq!(least("Y ~ Normal(a + b x + c z, 1) given x, z\ninterval b".into()), "n >= 3");
    assert_eq!(least(format!("{UNIFORM}\nP(order(X, 2) < max(X))")), "n >= 3");
    assert_eq!(least(format!("{UNIFORM}\nE[order(X, n - 2)]")), "n >= 3");
}

#[test]
fn a_covariance_needs_both_means_and_a_product_is_not_divided_by_zero() {
    assert_not_found("X ~ Cauchy(t, 1) size m also Y ~ Cauchy(t, 1) size n", &["Cov[mean(X), mean(Y)]"]);
    assert!(!run("X ~ Normal(0, sigma^2)\nE[prod(X) sum(X)]").text().contains("does not exist"));
    let counts: Vec<String> = (0..28).map(|value| format!("sum(ind(X = {value}))")).collect();
    assert_not_found(POISSON, &[&format!("E[{}]", counts.join(" "))]);
}

#[test]
fn formulas_for_counts_have_a_value_at_their_ends() {
    assert_answers(BERNOULLI, &[("p", &[0.3]), ("x", &[1.0, 0.0])], &[("P(sum(X) <= 3)", "/formula", "1")]);
    assert_answers(POISSON, &[("x", COUNTS)], &[("umvue lambda^30", "/formula", "0")]);
    let by_symmetry = [("E[median(X)]", "/formula", "10")];
    assert_answers("X ~ Binomial(20, p) size 3", &[("p", &[0.5])], &by_symmetry);
}

#[test]
fn an_interval_stays_in_order_beyond_the_space() {
    let ends = |script: &str| run(script).result();
    let square = ends("X ~ Normal(mu, 1) where mu > 0\ndata x = [1/10]\ninterval mu^2");
    assert_eq!((&square["exact"], square["values"][0].as_f64()), (&true.into(), Some(0.0)));
    assert_eq!(ends("X ~ Normal(1/t, 1) where t > 0\ninterval t")["exact"], false);
}

#[test]
fn two_values_of_a_parameter_leave_room_for_an_unbiased_estimator() {
    assert!(!run(&format!("{BERNOULLI} where p in {{1/3, 2/3}} once\numvue 1/p")).text().contains("estimator exists"));
}
