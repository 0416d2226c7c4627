//! Moments and laws of statistics, and the statements about estimators.

mod pitfalls;
mod simulated;

use crate::support::{Values, run, snapshot};

const NORMAL: &str = "X ~ Normal(mu, sigma^2) known c";
const POISSON: &str = "X ~ Poisson(lambda)";
const EXPONENTIAL: &str = "X ~ Exponential(lambda)";
const UNIFORM: &str = "X ~ Uniform(0, theta)";
const BERNOULLI: &str = "X ~ Bernoulli(p)";
const SHIFTED: &str = "pdf f(x; mu, lambda) = lambda exp(-lambda (x - mu)) for x >= mu where lambda > 0";
const REGRESSION: &str = "Y ~ Normal(a + b x, sigma^2) given x";
const TWO_SAMPLES: &str = "X ~ Normal(mu, sigma^2) size m also Y ~ Normal(nu, sigma^2) size n";

const REALS: &[f64] = &[1.3, 0.7, 2.1, 0.9, 1.6, 2.4, 1.1];
const OTHER_REALS: &[f64] = &[0.2, 1.9, 2.5, 0.4, 3.3, 2.0, 1.5];
const COUNTS: &[f64] = &[1.0, 0.0, 3.0, 2.0, 0.0, 4.0];

/// Each question, with a JSON pointer into its result and the formula that belongs there.
#[track_caller]
fn assert_answers(model: &str, values: Values, answers: &[(&str, &str, &str)]) {
    for (question, pointer, expected) in answers {
        run(&format!("{model}\n{question}")).assert_formula(pointer, expected, values);
    }
}

#[track_caller]
fn assert_not_found(model: &str, questions: &[&str]) {
    for question in questions {
        let result = run(&format!("{model}\n{question}")).result();
        assert!(result["formula"].is_null(), "{question}: {result}");
    }
}

#[test]
fn polynomials_need_only_the_moments_of_one_observation() {
    assert_answers(
        POISSON,
        &[("lambda", &[1.7]), ("x", COUNTS)],
        &[
            ("E[mean(X)^2]", "/formula", "lambda^2 + lambda/n"),
            ("Var[sum((X - mean(X))^2)/(n - 1)]", "/formula", "lambda/n + 2 lambda^2/(n - 1)"),
            ("Cov[X_1, mean(X)]", "/formula", "lambda/n"),
            ("E[X_1 X_2]", "/formula", "lambda^2"),
            ("E[exp(-mean(X))]", "/formula", "exp(n lambda (exp(-1/n) - 1))"),
            ("E[sum(X) 2^sum(X)]", "/formula", "2 n lambda exp(n lambda)"),
        ],
    );
}

#[test]
fn terms_that_share_the_sample_mean_are_not_taken_as_independent() {
    let script = format!("{NORMAL}\nestimator D = mean(|X - mean(X)|) for sigma");
    let mut found = run(&script);
    found.assert_formula("/mean", "sigma sqrt(2 (n - 1)/(pi n))", &[("sigma", &[1.4]), ("mu", &[0.3]), ("x", REALS)]);
    assert!(found.result()["variance"].is_null());
}

#[test]
fn functions_of_a_sum_go_through_its_law() {
    assert_answers(
        EXPONENTIAL,
        &[("lambda", &[0.8]), ("x", REALS)],
        &[
            ("estimator R = 1/mean(X) for lambda", "/mse", "(n + 2) lambda^2/((n - 1)(n - 2))"),
            ("estimator R = 1/mean(X) for lambda", "/unbiased_version", "(n - 1)/sum(x)"),
            ("E[X_1/sum(X)]", "/formula", "1/n"),
            ("P(X_1 > 2 X_2)", "/formula", "1/3"),
            ("P(mean(X) > 1)", "/formula", "GammaQ(n, n lambda)"),
        ],
    );
    let result = run(&format!("{EXPONENTIAL}\nestimator R = 1/mean(X) for lambda")).result();
    assert_eq!(result["conditions"]["variance"][0], "n >= 3");
}

#[test]
fn a_statistic_that_may_be_undefined_gets_only_approximations() {
    let mut found = run(&format!("{POISSON}\nestimator T = 1/mean(X) for 1/lambda"));
    assert!(["mean", "bias", "variance", "mse"].iter().all(|field| found.result()[field].is_null()));
    let values: Values = &[("lambda", &[1.7]), ("x", COUNTS)];
    found.assert_formula("/first_order/variance", "1/(n lambda^3)", values);
    found.assert_formula("/first_order/bias", "1/(n lambda^2)", values);
}

#[test]
fn extremes_alone_together_and_beside_sums() {
    assert_answers(
        UNIFORM,
        &[("theta", &[2.5]), ("x", REALS)],
        &[
            ("estimator T = max(X) for theta", "/mse", "2 theta^2/((n + 1)(n + 2))"),
            ("Cov[min(X), max(X)]", "/formula", "theta^2/((n + 1)^2 (n + 2))"),
            ("Cov[mean(X), max(X)]", "/formula", "theta^2/(2 (n + 1)(n + 2))"),
            ("E[2 mean(X) given max(X)]", "/formula", "(n + 1) max(x)/n"),
            ("E[order(X, 2)]", "/formula", "2 theta/(n + 1)"),
        ],
    );
    let values: Values = &[("mu", &[0.5]), ("lambda", &[0.8]), ("x", REALS)];
    assert_answers(SHIFTED, values, &[("estimator T = mle(lambda) for lambda", "/mean", "n lambda/(n - 2)")]);
}

#[test]
fn designs_use_the_same_theory() {
    let values: Values = &[("a", &[1.0]), ("b", &[0.4]), ("sigma", &[1.3]), ("x", REALS), ("y", OTHER_REALS)];
    assert_answers(
        REGRESSION,
        values,
        &[
            ("estimator B = mle(b) for b", "/variance", "sigma^2/sum((x - mean(x))^2)"),
            ("Cov[mle(a), mle(b)]", "/formula", "-sigma^2 mean(x)/sum((x - mean(x))^2)"),
            ("estimator V = mle(sigma^2) for sigma^2", "/variance", "2 (n - 2) sigma^4/n^2"),
        ],
    );
    let values: Values = &[("mu", &[1.0]), ("nu", &[0.4]), ("sigma", &[1.3]), ("x", REALS), ("y", COUNTS)];
    let pooled = "(sum((x - mean(x))^2) + sum((y - mean(y))^2))/(m + n - 2)";
    assert_answers(
        TWO_SAMPLES,
        values,
        &[("umvue sigma^2", "/formula", pooled), (&format!("Var[{pooled}]"), "/formula", "2 sigma^4/(m + n - 2)")],
    );
}

#[test]
fn best_unbiased_estimators() {
    assert_answers(
        POISSON,
        &[("x", COUNTS)],
        &[
            ("umvue exp(-lambda)", "/formula", "(1 - 1/n)^sum(x)"),
            ("E[ind(X_1 = 1) given sum(X)]", "/formula", "mean(x) (1 - 1/n)^(sum(x) - 1)"),
            ("E[sum((X - mean(X))^2)/(n - 1) given sum(X)]", "/formula", "mean(x)"),
            ("E[X_1 given X_1 + X_2] - (X_1 + X_2)/2", "/formula", "0"),
            ("E[sum(X) given X_1] - X_1 - (n - 1) lambda", "/formula", "0"),
            ("conditional", "/formula", "sum(x)!/(n^sum(x) prod(x!))"),
        ],
    );
    assert_answers(
        NORMAL,
        &[("x", REALS)],
        &[("umvue mu^2", "/formula", "mean(x)^2 - sum((x - mean(x))^2)/(n (n - 1))")],
    );
    assert_answers(SHIFTED, &[("x", REALS)], &[("umvue mu", "/formula", "min(x) - (mean(x) - min(x))/(n - 1)")]);
    assert_answers(
        "X ~ Uniform(a, b)",
        &[("x", REALS)],
        &[("umvue b - a", "/formula", "(n + 1)(max(x) - min(x))/(n - 1)")],
    );
    assert!(run(&format!("{BERNOULLI}\numvue p/(1 - p)")).text().contains("No unbiased estimator exists"));
}

#[test]
fn efficiency_means_unbiased_and_at_the_bound() {
    let efficient = |question: &str| run(&format!("{POISSON}\n{question}")).result()["efficient"].as_bool();
    assert_eq!(efficient("estimator mean(X) for lambda"), Some(true));
    assert_eq!(efficient("estimator mean(ind(X = 0)) for exp(-lambda)"), Some(false));
    assert_eq!(efficient("estimator sum(X)/(n + 1) for lambda"), Some(false));
    assert!(run(&format!("{UNIFORM}\nestimator 2 mean(X) for theta")).result()["efficient"].is_null());
}

#[test]
fn constants_and_moment_estimates() {
    assert_answers(
        NORMAL,
        &[("x", REALS)],
        &[
            ("estimator T = c sum((X - mean(X))^2) for sigma^2; minimise mse(T) over c", "/formula", "1/(n + 1)"),
            ("estimator T = c sum((X - mean(X))^2) for sigma^2; solve bias(T) = 0 for c", "/formula", "1/(n - 1)"),
        ],
    );
    let spread = "mean((x - mean(x))^2)";
    assert_answers("X ~ Gamma(a, b)", &[("x", REALS)], &[("moments", "/estimates/a", &format!("mean(x)^2/{spread}"))]);
    assert_answers(
        "X ~ Uniform(a, b)",
        &[("x", REALS)],
        &[("moments", "/estimates/b", &format!("mean(x) + sqrt(3 {spread})"))],
    );
}

#[test]
fn laws_are_named_from_the_density() {
    let name = |script: &str| run(script).result()["name"].as_str().map(String::from).unwrap_or_default();
    assert_eq!(name("pdf f(x; a) = a x^(a - 1) for 0 < x < 1 where a > 0\ndistribution -sum(log(X))"), "Gamma");
    assert_eq!(
        name("pmf f(x; p) = p (1 - p)^(x - 1) for x in {1, 2, ...} where 0 < p < 1\ndistribution sum(X)"),
        "NegBinomial"
    );
    assert_eq!(name(&format!("{POISSON}\ndistribution sum(ind(X = 0))")), "Binomial");
    assert_eq!(name(&format!("{NORMAL}\ndistribution sum((X - mean(X))^2)/sigma^2")), "ChiSquared");
    assert_eq!(name(&format!("{NORMAL}\ndistribution (mean(X) - mu)/sqrt(mle(sigma^2)/(n - 1))")), "t");
}

#[test]
fn misuse_is_explained() {
    let error = |question: &str| run(&format!("{NORMAL}\n{question}")).errors().join("\n");
    assert!(error("estimator T = mean(X)").contains("several parameters"));
    assert!(error("estimator T = X for mu").contains("which observations"));
    assert!(error("interval mu level 95").contains("between 0 and 1"));
    assert!(error("compare mle(mu), mle(sigma^2)").contains("cannot be compared"));
    assert!(error("distribution mu").contains("does not depend on the data"));
}

#[test]
fn a_mean_that_cancels_on_paper_is_not_claimed() {
    let is_refused = |script: &str| {
        let found = run(script);
        !found.errors().is_empty() || found.result()["formula"].as_str().is_none_or(|formula| formula == "undefined")
    };
    for question in ["E[X_1 - X_2]", "E[X_1 given max(X)]"] {
        assert!(is_refused(&format!("X ~ Cauchy(theta, 1)\n{question}")), "{question}");
    }
    assert!(is_refused(&format!("{TWO_SAMPLES}\nE[(X_1 - mu)/Y_1]")));
    assert!(is_refused("X ~ Poisson(a) size m also Y ~ Poisson(b) size n\nE[sum(X)/(sum(X) + sum(Y))]"));
    let studentised = run(&format!("{NORMAL}\nE[(mean(X) - mu)/sqrt(mle(sigma^2))]")).result();
    assert_eq!((&studentised["formula"], &studentised["conditions"][0]), (&"0".into(), &"n >= 3".into()));
}

#[test]
fn formulas_name_the_sizes_that_they_need() {
    let result = |question: &str| run(&format!("{POISSON}\n{question}")).result();
    assert_eq!(result("umvue lambda exp(-lambda)")["conditions"][0], "n >= 2");
    assert_eq!(result("estimator sum((X - mean(X))^2)/(n - 1)")["conditions"]["mean"][0], "n >= 2");
    assert!(result("umvue exp(-lambda)")["conditions"][0].is_null());
}

#[test]
fn conditioning_on_an_extreme_and_clipping_it() {
    let values: Values = &[("theta", &[2.5]), ("x", REALS)];
    assert_answers(UNIFORM, values, &[("E[X_1 given max(X)]", "/formula", "(n + 1) max(x)/(2 n)")]);
    for (sample, expected) in [(REALS, "(n + 1) max(x)/n"), (&[0.2, 0.7][..], "1")] {
        assert_answers(
            &format!("{UNIFORM} where theta >= 1"),
            &[("x", sample)],
            &[("umvue theta", "/formula", expected)],
        );
    }
}

#[test]
fn extremes_of_counts_have_all_their_mass() {
    let values: Values = &[("p", &[0.3]), ("x", &[1.0, 0.0, 1.0])];
    assert_answers(
        BERNOULLI,
        values,
        &[("E[(2 - min(X))^2]", "/formula", "4 - 3 p^n"), ("E[1/(1 + max(X))]", "/formula", "(1 + (1 - p)^n)/2")],
    );
    assert_answers(&format!("{BERNOULLI} size 3"), values, &[("E[median(X)]", "/formula", "3 p^2 - 2 p^3")]);
    assert_answers(POISSON, &[("lambda", &[1.7]), ("x", COUNTS)], &[("P(max(X) = 0)", "/formula", "exp(-n lambda)")]);
}

#[test]
fn two_extremes_combine() {
    let values: Values = &[("theta", &[2.5]), ("x", REALS)];
    assert_answers(
        UNIFORM,
        values,
        &[
            ("P(max(X) - min(X) > theta/2)", "/formula", "1 - (n + 1)/2^n"),
            ("E[min(X) given max(X)]", "/formula", "max(x)/n"),
        ],
    );
    let result =
        run("X ~ Exponential(a) size m also Y ~ Exponential(b) size n\ndistribution min(min(X), min(Y))").result();
    assert_eq!(result["name"], "Exponential");
}

#[test]
fn a_table_is_conditioned_on_its_counts() {
    let table = "pmf f(x; p, q) = cases(p if x = 1, q/3 if x = 2, 2 q/3 if x = 3, 1 - p - q if x = 4)
        for x in {1, 2, 3, 4} where p > 0, q > 0, p + q < 1";
    // The groups {1}, {2, 3} and {4} have 2, 2 and 1 values, in 30 orders, and the second splits as 1/3 and 2/3.
    assert_answers(table, &[("x", &[1.0, 1.0, 2.0, 3.0, 4.0])], &[("conditional", "/formula", "(2/9)/30")]);
    assert_eq!(run(&format!("{table}\numvue p q")).result()["conditions"][0], "n >= 2");
}

#[test]
fn a_sum_that_serves_one_parameter_of_several_gives_conditional_means() {
    let values: Values = &[("mu", &[0.3]), ("sigma", &[1.4]), ("x", REALS)];
    assert_answers(NORMAL, values, &[("E[X_1 X_2 given mean(X)]", "/formula", "mean(x)^2 - sigma^2/n")]);
}

#[test]
fn a_truncated_count_has_its_best_estimator() {
    let model = format!("{POISSON} truncated to x >= 1 once");
    for (count, expected) in [(&[2.0], "2"), (&[3.0], "0")] {
        assert_answers(&model, &[("x", count)], &[("umvue 1 - exp(-lambda)", "/formula", expected)]);
    }
}

#[test]
fn recorded_times_are_not_taken_for_lifetimes() {
    let censored = format!("{EXPONENTIAL} censored by d");
    for question in ["moments", "estimator mean(X)", "umvue lambda"] {
        assert!(run(&format!("{censored}\n{question}")).errors()[0].contains("censoring times"), "{question}");
    }
    assert!(run(&format!("{censored}\nE[mean(X)]")).result().is_null());
    assert_answers(&censored, &[("lambda", &[0.8])], &[("E[X]", "/formula", "1/lambda")]);
    assert!(run("likelihood L(t) = t^3 (1 - t)^2 where 0 < t < 1\nestimator mle(t)").errors()[0].contains("alone"));
}

#[test]
fn a_regression_too_wide_for_formulas_is_declined() {
    let model = "Y ~ Normal(a s + b t + c u + d v + f w + g z, 1) given s, t, u, v, w, z";
    assert!(run(&format!("{model}\nconditional")).result().is_null());
}

#[test]
fn a_normal_limit_is_not_claimed_at_a_kink() {
    assert!(run(&format!("{NORMAL}\nestimator |mean(X)| for |mu|")).text().contains("for μ ≠ 0"));
}

#[test]
fn rows_with_covariates_or_several_variables_have_exact_laws() {
    let values: Values = &[("b", &[0.4]), ("x", REALS), ("y", OTHER_REALS)];
    assert_answers(
        "Y ~ Uniform(0, b x) where b > 0 given x > 0",
        values,
        &[("umvue b", "/formula", "(n + 1) max(y/x)/n")],
    );
    assert_answers(
        "Y ~ Exponential(b x) where b > 0 given x > 0",
        values,
        &[("E[min(Y)]", "/formula", "1/(b sum(x))")],
    );
    let pair = "pdf f(x, y; b) = exp(-b x - y/b) for x > 0, y > 0 where b > 0";
    assert_answers(pair, values, &[("E[sum(Y)/sum(X)]", "/formula", "n b^2/(n - 1)")]);
    let slope = "sum((x - mean(x)) y)/sum((x - mean(x))^2)";
    assert_answers(REGRESSION, &[("x", REALS), ("y", OTHER_REALS)], &[("moments", "/estimates/b", slope)]);
    let wald = "pdf f(x; m, l) = sqrt(l/(2 pi x^3)) exp(-l (x - m)^2/(2 m^2 x)) for x > 0 where m > 0, l > 0";
    assert_answers(wald, &[("x", REALS)], &[("umvue 1/l", "/formula", "sum(1/x - 1/mean(x))/(n - 1)")]);
}

#[test]
fn an_estimate_with_no_formula_has_its_large_sample_theory() {
    let (values, gap): (Values, _) = (&[("a", &[2.5]), ("b", &[1.5]), ("x", REALS)], "(a trigamma(a) - 1)");
    assert_answers(
        "X ~ Gamma(a, b)",
        values,
        &[
            ("estimator mle(a)", "/first_order/bias", &format!("({gap} - a^2 polygamma(2, a) - 1)/(2 n {gap}^2)")),
            ("compare mle(a), mom(a)", "/ratio", &format!("1/(2 (a + 1) {gap})")),
        ],
    );
}

#[test]
fn intervals_in_designs_are_exact_and_take_data() {
    for script in [format!("{TWO_SAMPLES}\ninterval mu - nu"), format!("{REGRESSION}\ninterval sigma^2")] {
        assert_eq!(run(&script).result()["exact"], true, "{script}");
    }
    // The mean is 2, its standard error is 1, and Student's law with one degree of freedom has the quartile 1.
    let ends = run(&format!("{NORMAL}\ndata x = [1, 3]\ninterval mu level 1/2")).result()["values"].clone();
    assert!([1.0, 3.0].iter().enumerate().all(|(at, end)| (ends[at].as_f64().unwrap() - end).abs() < 1e-9), "{ends}");
}

#[test]
fn best_estimators_of_probabilities() {
    // Given the totals 3 and 5 of two values each, X₁ and Y₁ are uniform.
    let (pairs, less): (Values, _) = (&[("x", &[1.0, 2.0]), ("y", &[2.0, 3.0])], "umvue P(X < Y)");
    assert_answers("X ~ Exponential(a) size m also Y ~ Exponential(b) size n", pairs, &[(less, "/formula", "7/10")]);
    assert_answers("X ~ Geometric(a) size m also Y ~ Geometric(b) size n", pairs, &[(less, "/formula", "5/8")]);
    let at_most = [("umvue P(X <= k)", "/formula", "1 - BetaI(3, 8, 1/6)")];
    assert_answers(&format!("{POISSON} known k in {{1, 2, ...}}"), &[("k", &[2.0]), ("x", COUNTS)], &at_most);
    let beyond = [("umvue P(X > 1)", "/formula", "(1 - 1/n)(1 - (1 - min(x))/sum(x - min(x)))^(n - 2)")];
    assert_answers(SHIFTED, &[("x", REALS)], &beyond);
    assert_answers("X ~ Geometric(p) once", &[("x", &[2.0])], &[("umvue p (1 - p)", "/formula", "1")]);
    let log = [("umvue log(p)", "/formula", "digamma(n) - digamma(sum(x))")];
    assert_answers("X ~ Geometric(p)", &[("x", &[2.0, 1.0, 4.0])], &log);
}

#[test]
fn an_ancillary_ratio_has_the_ratio_of_the_means() {
    let values: Values = &[("x", REALS)];
    let shares =
        [("E[sum(X^2)/sum(X)^2]", "/formula", "2/(n + 1)"), ("E[X_1 X_2/sum(X)^2]", "/formula", "1/(n (n + 1))")];
    assert_answers(EXPONENTIAL, values, &shares);
    let kurtosis = "E[mean((X - mean(X))^4)/mean((X - mean(X))^2)^2]";
    assert_answers(NORMAL, values, &[(kurtosis, "/formula", "3 (n - 1)/(n + 1)")]);
    assert_not_found(NORMAL, &["E[mean(X^4)/mean(X^2)^2]"]);
    let ends = [("E[min(X)/max(X)]", "/formula", "Gamma(4/3) Gamma(n)/Gamma(n + 1/3)")];
    assert_answers("pdf f(x; t) = 3 x^2/t^3 for 0 < x < t where t > 0", values, &ends);
}

#[test]
fn paired_differences_have_a_law() {
    let pairs = "pdf f(x, y; r) = exp(-(x^2 - 2 r x y + y^2)/(2 (1 - r^2)))/(2 pi sqrt(1 - r^2)) where -1 < r < 1";
    let answers = [
        ("P(mean(X) - mean(Y) > 1)", "/formula", "1 - Phi(sqrt(n/(2 (1 - r))))"),
        ("distribution X - Y", "/arguments/1", "2 (1 - r)"),
    ];
    assert_answers(pairs, &[("r", &[0.4]), ("x", REALS), ("y", OTHER_REALS)], &answers);
}

#[test]
fn quoted_moments_agree_with_those_that_are_integrated_or_summed() {
    let values: Values = &[("a", &[0.4]), ("x", REALS)];
    for law in [
        "Normal(a, 2)",
        "Gamma(3, a)",
        "Uniform(a, 2)",
        "Beta(a, 2)",
        "Poisson(a)",
        "Binomial(7, a)",
        "NegBinomial(2, a)",
    ] {
        assert_answers(
            &format!("X ~ {law} where 0 < a < 1"),
            values,
            &[("E[X_1^5 X_2^2]/(E[X^5] E[X^2])", "/formula", "1")],
        );
    }
}

#[test]
fn quantile_functions_read_back() {
    let values: Values = &[("mu", &[0.3]), ("sigma", &[1.4]), ("lambda", &[0.8]), ("x", REALS)];
    for (model, statistic, cdf) in [
        (NORMAL, "mean(X)", "Phi((Q - mu) sqrt(n)/sigma)"),
        (EXPONENTIAL, "sum(X)", "GammaP(n, lambda Q)"),
        (EXPONENTIAL, "(X_1 + X_2)/sum(X)", "BetaI(2, n - 2, Q)"),
    ] {
        let mut found = run(&format!("{model}\nquantile({statistic}, 9/10)"));
        let formula = format!("({})", found.result()["formula"].as_str().unwrap());
        assert!(formula.contains("Inverse"), "{formula}");
        let own: Vec<_> = values.iter().copied().filter(|value| value.0 == "x" || model.contains(value.0)).collect();
        assert!((found.evaluate(&cdf.replace('Q', &formula), &own) - 0.9).abs() < 1e-9, "{formula}");
    }
}

#[test]
fn worked_solutions() {
    let zeros = "estimate p = P(X = 0); estimator T = mean(ind(X = 0)) for p; compare mle(p), T; umvue p";
    snapshot("estimators_poisson", &run(&format!("{POISSON}\nestimator mean(X) for lambda\n{zeros}")).text());
    snapshot(
        "estimators_uniform",
        &run(&format!(
            "{UNIFORM}\nestimator T = max(X) for theta; umvue theta; E[2 X_1 given max(X)]; moments; interval theta"
        ))
        .text(),
    );
    let counts = "X ~ Binomial(n, p) known n in {1, 2, ...} once\nestimator B = (X + 1)/(n + 2) for p";
    let exposures = "Y ~ Poisson(b t) where b > 0 given t > 0\nestimator T = mean(Y/t) for b";
    snapshot("estimators_counts", &run(&format!("{counts}\n{exposures}")).text());
    let rate = "estimator mle(lambda); umvue P(X > 1); E[ind(X_1 > 1) given sum(X)]; interval lambda";
    snapshot("estimators_exponential", &run(&format!("{EXPONENTIAL}\n{rate}")).text());
    let designs = format!("{REGRESSION}\nestimator B = mle(b); interval b\n{TWO_SAMPLES}\ninterval mu - nu");
    snapshot("estimators_designs", &run(&designs).text());
    snapshot(
        "estimators_normal",
        &run(&format!("{NORMAL}\nestimator V = mle(sigma^2) for sigma^2; umvue mu^2; interval mu; moments")).text(),
    );
}
