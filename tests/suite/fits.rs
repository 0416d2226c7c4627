//! `data`, `fit`, `test` and `simulate`. Values with no closed form are from Newton's method at 30 digits.

use serde_json::Value;

use crate::support::{run, run_with_files, snapshot};

const TIMES: [f64; 10] = [1.2, 2.5, 3.1, 3.3, 4.4, 5.8, 0.7, 2.9, 8.1, 3.6];
const SEEN: &str = "d = [1, 1, 0, 1, 1, 0, 1, 1, 1, 0]";
const LOGISTIC: &str = "Y ~ Bernoulli(1/(1 + exp(-a - b t))) given t";
const MIXTURE: &str =
    "pdf f(x; p, a, s, b, t) = (p exp(-(x - a)^2/(2 s^2))/s + (1 - p) exp(-(x - b)^2/(2 t^2))/t)/sqrt(2 pi)
  where 0 < p < 1, s > 0, t > 0, a < b";

fn fit(model: &str, data: &str) -> Value {
    run(&format!("{model}\ndata {data}\nfit")).result()
}

#[track_caller]
fn assert_near(result: &Value, pointer: &str, expected: f64, tolerance: f64) {
    let found = result.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN);
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{pointer} is not {expected} in {result}");
}

/// Each parameter's estimate and standard error, and the log-likelihood.
#[track_caller]
fn assert_fit(result: &Value, parameters: &[(&str, f64, f64)], loglik: f64) {
    for (name, estimate, error) in parameters {
        assert_near(result, &format!("/estimates/{name}"), *estimate, 1e-8);
        assert_near(result, &format!("/standard_errors/{name}"), *error, 1e-8);
    }
    assert_near(result, "/loglik", loglik, 1e-10);
}

#[test]
fn newton_reaches_eight_digits() {
    let x = format!("x = {TIMES:?}");
    let weibull = fit("X ~ Weibull(k, s)", &x);
    assert_fit(&weibull, &[("k", 1.8136150264, 0.44516329051), ("s", 4.0102932333, 0.7371203383)], -20.4937623109);
    assert_near(&weibull, "/profile_intervals/k/0", 1.0463234, 1e-6);
    assert_near(&weibull, "/profile_intervals/k/1", 2.78728581, 1e-6);
    let censored = fit("X ~ Gamma(a, b) censored by d", &format!("{x}, {SEEN}"));
    assert_fit(&censored, &[("a", 1.9935016747, 0.95357325486), ("b", 0.44551523464, 0.26928119574)], -17.5044776537);
    let extreme = fit("X ~ GEV(m, s, c)", &x);
    assert_fit(&extreme, &[("m", 2.6324585126, 0.59362012575), ("c", -0.017051709384, 0.2615696315)], -20.6707210239);
    let truncated = fit("X ~ Normal(m, sd = s) truncated to x > 0", &x);
    assert_fit(&truncated, &[("m", 3.0685315593, 1.1496036544), ("s", 2.4376274631, 0.85363795097)], -20.7319546741);
    let counts = fit("Y ~ Poisson(exp(a + b x)) given x", &format!("{x}, y = [2, 3, 6, 7, 8, 9, 10, 12, 15, 13]"));
    assert_fit(&counts, &[("a", 1.6840718149, 0.22730152194), ("b", 0.11919147202, 0.048636517296)], -26.7829647634);
}

#[test]
fn far_tails_keep_their_digits() {
    let cases = [
        (
            "X ~ Normal(a, 1) censored by d",
            "x = [0.1, -0.3, 0.5, 1.2, -1, 0.4, 60], d = [1, 1, 1, 1, 1, 1, 0]",
            [8.7027827780e+00, 3.7797470982e-01, -1.5469306130e+03],
        ),
        (
            "Y ~ Bernoulli((1 + erf(a + u))/2) given u",
            "u = [60, -61, 0, 1], y = [0, 1, 1, 0]",
            [7.0426267372e-02, 3.7983232409e-01, -7.3349552030e+03],
        ),
        (
            "Y ~ Bernoulli((1 + tanh((a + u)/2))/2) given u",
            "u = [1000, -1001, 0, 1, 2], y = [0, 1, 1, 0, 1]",
            [-1.9706561888e-01, 1.3099815827e+00, -2.0031222146e+03],
        ),
        (
            "Y ~ Bernoulli(1 - exp(-exp(a + u))) given u",
            "u = [-1000, 0, 1, 2], y = [1, 1, 0, 1]",
            [-4.3870429660e-01, 6.7995589820e-01, -1.0029440783e+03],
        ),
        (
            "X ~ Normal(a, 1) truncated to 60 < x < 61",
            "x = [60 + 0.2/60, 60 + 0.9/60, 60 + 1.1/60, 60 + 2/60]",
            [2.8921321548e+00, 2.8580169216e+01, 1.2182600738e+01],
        ),
        (
            "X ~ Gamma(a, 1) censored by d",
            "x = [1, 2, 0.5, 3, 1, 2, 1000], d = [1, 1, 1, 1, 1, 1, 0]",
            [3.9538419865e+00, 7.0482684187e-01, -9.9593863554e+02],
        ),
        (
            "X ~ Gamma(a, 1) truncated to x < 1",
            "x = [0.9998, 0.9991, 0.9989, 0.998]",
            [9.5269151373e+02, 4.7584732970e+02, 2.3437176999e+01],
        ),
        (
            "X ~ Cauchy(a, 1) censored by d",
            "x = [0.1, -0.3, 0.5, 1.2, -1, 0.4, 1e15], d = [1, 1, 1, 1, 1, 1, 0]",
            [1.9231176018e-01, 4.0656933974e-01, -4.4495344207e+01],
        ),
        (
            "X ~ InverseGaussian(1, a) censored by d",
            "x = [1, 1.1, 0.9, 1.05, 0.97, 1.02, 5], d = [1, 1, 1, 1, 1, 1, 0], weight = [30, 30, 30, 30, 30, 30, 1]",
            [4.5704317561e+01, 4.8303570155e+00, 8.3286323982e+01],
        ),
        (
            "X ~ Beta(2.5, a) censored by d",
            "x = [0.002, 0.004, 0.006, 0.9], d = [1, 1, 1, 0], weight = [60, 60, 60, 1]",
            [1.4854308237e+02, 7.0259317745e+00, 2.4328638611e+02],
        ),
        (
            "pdf f(x; a) = a exp(a x)/(2 sinh(a)) for -1 < x < 1 where a > 0",
            "x = [0.9998, 0.9991, 0.9989, 0.998]",
            [9.5238095238e+02, 4.7619047619e+02, 2.3435860459e+01],
        ),
    ];
    for (model, data, values) in cases {
        let result = fit(model, data);
        for (pointer, value) in ["/estimates/a", "/standard_errors/a", "/loglik"].into_iter().zip(values) {
            assert_near(&result, pointer, value, 1e-6);
        }
    }
}

#[test]
fn a_space_that_depends_on_covariates_holds_row_by_row() {
    // With two values of the covariate, the line passes through both means.
    let line = fit("Y ~ Poisson(a + b t) given t", "y = [1, 3, 4, 10], t = [0, 0, 2, 2]");
    assert_near(&line, "/estimates/b", 2.5, 1e-9);
    assert_near(&fit("Y ~ Exponential(a + t) given t", "y = [1, 3], t = [2, 2]"), "/estimates/a", -1.5, 1e-9);
    let simulated = run("Y ~ Poisson(b t) given t; simulate t = [5, 9], b = 3, samples = 50").result();
    assert_eq!(simulated["without_mle"], 0);
    let errors = run("Y ~ Poisson(a + b t) given t; simulate a = 1, b = -1, t = [0, 2]").errors();
    assert!(errors[0].contains("outside the parameter space"), "{errors:?}");
}

#[test]
fn one_hill_is_claimed_only_where_it_is_proved() {
    let data = format!("x = {TIMES:?}, t = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]");
    let cases = [
        ("X ~ Gamma(a, b t) where a > 0, b > 0 given t > 0", true),
        ("X ~ Weibull(k, exp(a + b t)) given t", true),
        ("X ~ Exponential(exp(a + b t)) given t", true),
        ("X ~ Cauchy(a + b t, 1) given t", false),
        ("X ~ Normal(sin(a t), 1) where 0 < a < 3 given t", false),
        ("X ~ Normal(a t, s^2 + t) where s > 0 given t > 0", false),
    ];
    for (model, is_proved) in cases {
        let text = run(&format!("{model}\ndata {data}\nfit")).text();
        assert_eq!(text.contains("only one peak"), is_proved, "{text}");
    }
}

#[test]
fn a_table_of_many_cells_is_fitted() {
    let each = |item: &dyn Fn(usize) -> String, gap: &str| (1..25).map(item).collect::<Vec<_>>().join(gap);
    let (counts, share) = (each(&|k| format!("A{k}"), ", "), |k| format!("p{k}"));
    let model =
        format!("({counts}, B) ~ Multinomial(n, {}, 1 - {}) known n once", each(&share, ", "), each(&share, " - "));
    let result = fit(&model, &format!("{}, b = 100", each(&|k| format!("a{k} = {k}"), ", ")));
    assert_near(&result, "/estimates/p20", 0.05, 1e-9);
    assert_near(&result, "/standard_errors/p20", (0.05f64 * 0.95 / 400.0).sqrt(), 1e-8);
}

#[test]
fn rows_weights_summaries_and_files_agree() {
    let expected = fit("X ~ Poisson(lambda)", "x = [0, 0, 0, 1, 1, 4]");
    assert_fit(&expected, &[("lambda", 1.0, 6f64.sqrt().recip())], -6.0 - 24f64.ln());
    assert_eq!(fit("X ~ Poisson(lambda)", "x = [0, 1, 4, 9], weight = [3, 2, 1, 0]"), expected);
    assert_eq!(fit("X ~ Poisson(lambda)", "n = 6, sum(x) = 6")["standard_errors"], expected["standard_errors"]);
    let script = "X ~ Poisson(lambda)\ndata \"t.csv\" with x = value, weight = count\nfit";
    assert_eq!(run_with_files(script, &[("t.csv", b"Value;Count\n0;3\n1;2\nNA;7\n4;1\n")]).result(), expected);
}

#[test]
fn what_the_data_imply_need_not_be_given() {
    let model = "(A, B, C) ~ Multinomial(n, p^2, 2 p (1 - p), (1 - p)^2) known n once";
    let again = fit(&format!("{model}\ndata a = 1, b = 1, c = 1"), "a = 10, b = 20, c = 30");
    assert_near(&again, "/estimates/p", 1.0 / 3.0, 1e-12);
    let bare = run("likelihood L(t) = t^3 (1 - t)^7 where 0 < t < 1; fit").result();
    assert_near(&bare, "/standard_errors/t", 0.021f64.sqrt(), 1e-10);
}

#[test]
fn units_change_nothing_else() {
    let clusters: Vec<f64> = TIMES.iter().flat_map(|time| [*time, 20.0 + time * time / 9.0]).collect();
    let gammas =
        "pdf f(x; p, a, b, c, d) = p b^a x^(a - 1) exp(-b x)/Gamma(a) + (1 - p) d^c x^(c - 1) exp(-d x)/Gamma(c)
  for x > 0 where 0 < p < 1, a > 0, b > 0, c > 0, d > 0";
    for (model, values) in [("X ~ StudentT(v, m, s)", &TIMES[..]), ("X ~ GEV(m, s, c)", &TIMES), (gammas, &clusters)] {
        let [plain, large, small] = [1.0, 1e9, 1e-9].map(|unit: f64| {
            let result = fit(model, &format!("x = {:?}", values.iter().map(|value| value * unit).collect::<Vec<_>>()));
            result["loglik"].as_f64().unwrap_or_else(|| panic!("{model}: {result}")) + values.len() as f64 * unit.ln()
        });
        assert!((large - plain).abs().max((small - plain).abs()) < 1e-8, "{model}: {plain}, {large}, {small}");
    }
}

#[test]
fn a_covariate_far_from_zero_is_no_ridge() {
    let result =
        fit("Y ~ Normal(a + b t, s^2) given t", "y = [1, 2.2, 2.9, 4.4], t = [1e9, 1e9 + 1, 1e9 + 2, 1e9 + 3]");
    assert_near(&result, "/estimates/b", 1.09, 1e-6);
    assert_near(&result, "/standard_errors/b", (0.02675f64 / 5.0).sqrt(), 1e-5);
}

#[test]
fn where_there_is_no_maximum_the_verdict_says_why() {
    let cases = [
        (LOGISTIC, "y = [0, 0, 0, 1, 1, 1], t = [1, 2, 3, 4, 5, 6]", "limit"),
        (LOGISTIC, "y = [0, 0, 0, 1, 1, 1], t = [1, 2, 3, 3, 5, 6]", "limit"),
        (LOGISTIC, "y = [1, 0, 1], t = [2, 2, 2]", "ridge"),
        ("X ~ Poisson(lambda)", "x = [0, 0]", "limit"),
        ("Y ~ Poisson(a + b t) given t", "y = [0, 0, 4, 9], t = [0, 1, 2, 3]", "limit"),
        ("X ~ Lomax(a, s)", "x = [1, 2, 3, 4, 5, 6, 7, 8]", "limit"),
        ("X ~ StudentT(v, m, s)", "x = [1, 2, 3, 4, 5, 6, 7, 8]", "limit"),
        ("X ~ Binomial(N, p) where N in {1, 2, ...}, 0 < p < 1", "x = [1, 9, 0, 14]", "limit"),
        ("X ~ Weibull(k, s) censored by d", "x = [1, 2, 3], d = [0, 0, 0]", "limit"),
        ("X ~ Weibull(k, s) censored by d", "x = [1, 2, 3], d = [0, 0, 1]", "unbounded"),
        ("X ~ Normal(m, s^2)", "x = [2, 2, 2]", "unbounded"),
        ("X ~ Weibull(k, s)", "x = [3]", "unbounded"),
        ("X ~ Gamma(a, b)", "x = [2, 2, 2]", "unbounded"),
        ("X ~ Gamma(a, b)", "x = [2, 2.0000001, 2.0000003]", "undecided"),
        ("X ~ Cauchy(m, s)", "x = [1, 1, 1, 3]", "unbounded"),
        ("X ~ Cauchy(m, s)", "x = [1, 3]", "ridge"),
        ("X ~ Exponential(a b) where a > 0, b > 0", "x = [1, 2, 3]", "ridge"),
        ("X ~ Uniform(t, t + 1)", "x = [2.1, 2.8]", "ridge"),
        ("X ~ Exponential(lambda)", "x = [1e160, 3e160]", "undecided"),
    ];
    for (model, data, verdict) in cases {
        let result = fit(model, data);
        assert!(result["verdict"] == verdict && result["converged"] == false, "{model}, {data}: {result}");
        assert!(result["standard_errors"].is_null() && result["why"].is_string());
    }
}

#[test]
fn an_irregular_maximum_is_found_and_has_no_standard_error() {
    let cases = [
        ("pdf f(x; t) = (1 + t x)/2 for -1 <= x <= 1 where -1 <= t <= 1", "x = [0.5, 0.7, -0.1]", "boundary", 1.0),
        ("X ~ Pareto(a, t)", "x = [2.1, 2.5, 7]", "support edge", 2.1),
        ("X ~ Laplace(t, b)", "x = [1.2, 3.4, 2.2, 0.9, 7]", "kink", 2.2),
        ("X ~ Binomial(t, p) where t in {1, 2, ...}, 0 < p < 1", "x = [16, 18, 22, 25, 27]", "whole number", 99.0),
        ("X ~ Cauchy(t, 1)", "x = [2, 4]", "singular", 3.0),
        // The best line in absolute error passes through two points, and the narrowest band touches three.
        ("Y ~ Laplace(a + t u, s) given u", "u = [0, 1, 2, 3, 5], y = [0, 2, 2.1, 2, 5.5]", "kink", 1.1),
        (
            "Y ~ Uniform(a + t u - h, a + t u + h) where h > 0 given u",
            "u = [0, 1, 2, 4], y = [0, 2, 2.1, 2]",
            "support edge",
            0.5,
        ),
    ];
    for (model, data, verdict, estimate) in cases {
        let result = fit(model, data);
        assert!(result["verdict"] == verdict && result["standard_errors"]["t"].is_null(), "{model}: {result}");
        assert_near(&result, "/estimates/t", estimate, if verdict == "singular" { 1e-4 } else { 1e-7 });
    }
}

#[test]
fn other_maxima_and_spikes_are_reported() {
    let cauchy = fit("X ~ Cauchy(t, 1)", "x = [-5, 5]");
    let (best, other) = (&cauchy["estimates"]["t"], &cauchy["other_maxima"][0]["estimates"]["t"]);
    assert!((best.as_f64().unwrap() * other.as_f64().unwrap() + 24.0).abs() < 1e-8, "{cauchy}");
    let counts = "pmf f(x; p, a, b) = (p exp(-a) a^x + (1 - p) exp(-b) b^x)/x! where 0 < p < 1, a > 0, b > a";
    assert_near(&fit(counts, "x = [990, 1010, 2990, 3010, 3000]"), "/estimates/b", 3000.0, 1e-9);
    let mixture = fit(MIXTURE, "x = [-1, 0, 1, 18, 20, 22, 20]");
    assert_near(&mixture, "/estimates/t", 2f64.sqrt(), 1e-9);
    assert!(mixture["converged"] == true && mixture["unbounded_elsewhere"] == true);
}

#[test]
fn a_large_fit_is_the_same_on_any_number_of_threads() {
    let count = 60_000;
    let quantile =
        |row: u32| (std::f64::consts::PI * ((f64::from(row * 7919 % count) + 0.5) / f64::from(count) - 0.5)).tan();
    let file: String = (0..count).map(|row| format!("{}\n", 3.0 + 2.0 * quantile(row))).collect();
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run_with_files("X ~ Cauchy(m, s); data \"c.txt\"; fit", &[("c.txt", file.as_bytes())]).result())
    });
    assert_eq!(alone, together);
    let error = 2.0 * (2.0 / f64::from(count)).sqrt();
    assert_near(&alone, "/standard_errors/m", error, 1e-7);
    assert_near(&alone, "/profile_intervals/m/1", 3.0 + 1.959964 * error, 1e-6);
}

#[test]
fn tests_have_their_textbook_values() {
    let poisson = run("X ~ Poisson(lambda); data n = 20, sum(x) = 43; test lambda = 2").result();
    assert_near(&poisson, "/likelihood_ratio", 2.0 * (43.0 * 1.075f64.ln() - 3.0), 1e-10);
    assert_near(&poisson, "/wald", 9.0 / 43.0, 1e-10);
    assert_near(&poisson, "/score", 9.0 / 40.0, 1e-10);
    let weibull = run(&format!("X ~ Weibull(k, s); data x = {TIMES:?}; test k = 1")).result();
    assert_near(&weibull, "/likelihood_ratio", 4.407686275, 1e-8);
    // With two restrictions the p-value is exp(−statistic/2).
    let both = run("X ~ Normal(m, s^2); data x = [1, 3]; test m = 0, s^2 = 1").result();
    assert_near(&both, "/p_values/likelihood_ratio", (-4f64).exp(), 1e-10);
    let edge = run("X ~ Normal(m, 1) where m >= 0; data x = [1, 2]; test m = 0").result();
    assert!(edge["p_values"]["likelihood_ratio"].is_null());
    let values: crate::support::Values = &[("x", &[1.0, 4.0, 2.5])];
    run("X ~ Normal(m, 1); test m = 2").assert_formula("/likelihood_ratio", "n (mean(x) - 2)^2", values);
}

#[test]
fn simulations_match_exact_moments_and_count_failures() {
    let cases = [
        ("X ~ Uniform(0, t); simulate n = 4, t = 5", 4.0),
        ("X ~ Exponential(t); simulate n = 6, t = 5", 6.0),
        ("Y ~ Normal(t u, 1) given u; simulate u = [1, 2], t = 5", 5.0),
        ("X ~ Cauchy(t, 1); simulate n = 20, t = 5", 5.0),
    ];
    for (script, expected) in cases {
        let result = run(&format!("{script}, samples = 2000")).result();
        let error = result["estimators"][0]["mean"]["error"].as_f64().unwrap();
        assert_near(&result, "/estimators/0/mean/simulated", expected, 4.0 * error / expected);
    }
    let script = "X ~ Bernoulli(p); simulate n = 10, p = 0.1, samples = 4000";
    assert_near(&run(script).result(), "/without_mle", 4000.0 * 0.9f64.powi(10), 0.09);
    assert_eq!(run(script).result(), run(script).result());
    assert_ne!(run(script).result(), run(&format!("{script}, seed = 2")).result());
}

#[test]
fn mass_that_is_closer_to_an_end_than_floating_point_can_tell_is_drawn_and_counted() {
    let result = run("X ~ Beta(a, b); simulate mean(X) with a = 0.2, b = 0.1, n = 50, samples = 2000").result();
    assert_near(&result, "/estimators/0/mean/simulated", 2.0 / 3.0, 0.008);
    // The mass within ε of 1 is εᵇ/(b B(a, b)).
    assert_near(&result, "/clipped", 1e5 * 1.6e-16f64.powf(0.1) / 1.46, 0.1);
}

#[test]
fn worked_fits() {
    let script = format!(
        "X ~ Poisson(lambda); data n = 20, sum(x) = 43; fit; test lambda = 2; simulate n = 20, lambda = 2, samples = 500
X ~ Weibull(k, s) censored by d; data x = {TIMES:?}, {SEEN}; fit; test k = 1
X ~ Cauchy(theta, 1); data x = [-6, -5.5, 0.2, 7, 7.3]; fit
X ~ Laplace(m, b); data x = [1.2, 3.4, 2.2, 0.9]; fit"
    );
    snapshot("fits", &run(&script).text());
}

#[test]
fn bad_data() {
    let script = "X ~ Gamma(a, b)
data x = [1, -2]
data n = 10, sum(x) = 25, sum(log(x)) = 17
data n = 10, sum(x) = 25
fit
data \"negative.csv\"
data \"word.csv\"
data \"table.csv\"
data \"table.csv\" with x = value";
    let files: [(&str, &[u8]); 3] = [
        ("negative.csv", b"wait\n1.5\n\n-2\n"),
        ("word.csv", b"wait\nabout 2\n3\n4\n"),
        ("table.csv", b"Survey\n\nvalue;count\n1,5;3\nNA;1\n2,5;4\n"),
    ];
    snapshot("bad_data", &run_with_files(script, &files).text());
}
