//! The information, the bound, the limit law and the delta method.

use super::assert_closed;
use crate::support::{run, snapshot};

/// The upper triangle of the matrix that the question gives, row by row.
#[track_caller]
fn assert_matrix(model: &str, question: &str, rows: &[&[&str]]) {
    for (i, row) in rows.iter().enumerate() {
        for (offset, expected) in row.iter().enumerate() {
            assert_closed(&format!("{model}\n{question}"), &format!("/matrix/{i}/{}", i + offset), expected);
        }
    }
}

#[test]
fn location_and_scale_families_have_closed_information() {
    assert_matrix("X ~ Cauchy(mu, s)", "information", &[&["n/(2 s^2)", "0"], &["n/(2 s^2)"]]);
    assert_matrix("X ~ Logistic(mu, s)", "information", &[&["n/(3 s^2)", "0"], &["n (pi^2 + 3)/(9 s^2)"]]);
    assert_matrix(
        "X ~ Gumbel(mu, s)",
        "information",
        &[&["n/s^2", "n (euler - 1)/s^2"], &["n ((1 - euler)^2 + pi^2/6)/s^2"]],
    );
    assert_matrix("X ~ Weibull(a, b)", "crlb", &[&["6 a^2/(n pi^2)", "6 b (1 - euler)/(n pi^2)"]]);
}

#[test]
fn orthogonal_parameters_are_inverted_apart() {
    assert_matrix("X ~ StudentT(a, mu, s)", "crlb", &[&[], &["s^2 (a + 3)/(n (a + 1))", "0"]]);
}

#[test]
fn at_a_kink_the_information_is_the_variance_of_the_score() {
    assert_matrix("X ~ Laplace(mu, s)", "information", &[&["n/s^2", "0"], &["n/s^2"]]);
    let huber = "pdf f(x; mu) propto cases(exp(-(x - mu)^2/2) if |x - mu| <= 1, exp(1/2 - |x - mu|) otherwise)";
    let middle = "sqrt(2 pi) (2 Phi(1) - 1)";
    assert_matrix(huber, "information", &[&[&format!("n {middle}/({middle} + 2 exp(-1/2))")]]);
    let triangle = "pdf f(x; p) = cases(2 x/p if x < p, 2 (1 - x)/(1 - p) otherwise) for 0 < x < 1 where 0 < p < 1";
    assert_matrix(triangle, "information", &[&["n/(p (1 - p))"]]);
}

#[test]
fn designs_add_the_information_of_their_rows() {
    assert_matrix(
        "X ~ Poisson(a) size m also Y ~ Poisson(a b) size n",
        "information",
        &[&["(m + n b)/a", "n"], &["n a/b"]],
    );
    assert_matrix(
        "X ~ Poisson(b) truncated to x >= 1",
        "information",
        &[&["n (1 - (1 + b) exp(-b))/(b (1 - exp(-b))^2)"]],
    );
    let linkage = "(W, X, Y, Z) ~ Multinomial(m, (2 + p)/4, (1 - p)/4, (1 - p)/4, p/4) where 0 < p < 1 known m once";
    assert_matrix(linkage, "information", &[&["m (1 + 2 p)/(2 p (1 - p) (2 + p))"]]);
    let values = &[("sigma", &[2.0][..]), ("t", &[1.0, 2.0, 6.0])];
    run("Y ~ Normal(a + b t, sigma^2) given t; crlb").assert_formula("/matrix/1/1", "2/7", values);
}

#[test]
fn information_with_no_closed_form_is_an_integral_that_evaluates() {
    // At a = 0 the score is x √(2/π), for a standard normal x.
    let mut skewed = run("pdf f(x; a) = 2 exp(-x^2/2) Phi(a x)/sqrt(2 pi); information");
    skewed.assert_formula("/matrix/0/0", "2 n/pi", &[("a", &[0.0]), ("n", &[5.0])]);
}

#[test]
fn a_removable_point_gets_its_limit() {
    let linear = "pdf f(x; t) = (1 + t x)/2 for -1 < x < 1 where -1 < t < 1";
    let at_zero = &[("t", &[0.0][..]), ("n", &[6.0])];
    run(&format!("{linear}; information")).assert_formula("/matrix/0/0", "2", at_zero);
    run(&format!("{linear}; crlb")).assert_formula("/matrix/0/0", "1/2", at_zero);
    let at_one = &[("a", &[1.0][..]), ("b", &[1.0]), ("n", &[1.0])];
    run("X ~ Kumaraswamy(a, b); information").assert_formula("/matrix/0/1", "1 - pi^2/6", at_one);
    run("X ~ Uniform(0, 1) known t; E[exp(t X)]").assert_formula("/formula", "1", &[("t", &[0.0])]);
}

#[test]
fn a_flat_target_has_a_chi_squared_limit_only_inside_the_space() {
    assert!(run("X ~ Normal(mu, 1); estimate w = mu^2").text().contains('χ'));
    assert!(!run("X ~ Normal(mu, 1) where mu >= 0; estimate w = mu^2").text().contains('χ'));
}

#[test]
fn a_model_that_is_not_regular_has_no_bound() {
    let models = [
        "X ~ Uniform(0, b)",
        "Y ~ Normal(ind(t > mu), 1) given t",
        "X ~ Binomial(N, 1/2) where N in {1, 2, ...}",
        "pdf f(x; p) = cases(1/(2 p) if x < p, 1/(2 (1 - p)) otherwise) for 0 < x < 1 where 0 < p < 1",
        "pdf f(x; mu) = exp(-|x - mu|)/(2 sqrt(pi |x - mu|))",
    ];
    for model in models {
        assert_eq!(run(&format!("{model}; information")).result()["regular"], false, "{model}");
        assert!(run(&format!("{model}; crlb")).result()["matrix"].is_null(), "{model}");
    }
}

#[test]
fn a_singular_information_still_bounds_what_the_data_determine() {
    assert!(run("X ~ Normal(a + b, 1); crlb").result()["matrix"].is_null());
    assert!(run("X ~ Normal(a + b, 1); estimate d = a - b").result()["variance"].is_null());
    assert_closed("X ~ Normal(a + b, 1); estimate w = 2 a + 2 b", "/variance", "4/n");
}

#[test]
fn the_delta_method_gives_the_large_sample_variance() {
    assert_closed("X ~ Poisson(b); estimate w = P(X = 0)", "/variance", "b exp(-2 b)/n");
    assert_closed("X ~ Gamma(a, b); estimate w = E[X]", "/variance", "a/(n b^2)");
    assert_closed(
        "X ~ Poisson(a) size m also Y ~ Poisson(b) size n; estimate w = log(a/b)",
        "/variance",
        "1/(m a) + 1/(n b)",
    );
    assert!(run("X ~ Geometric(p); estimate w = quantile(X, 1/2)").result()["variance"].is_null());
}

#[test]
fn the_working_reads_as_a_solution() {
    let script = "X ~ Poisson(lambda); information; crlb; asymptotic; estimate p = P(X = 0)
X ~ Normal(mu, sigma^2); information; crlb; asymptotic; estimate c = sigma/mu
X ~ Weibull(k, lambda); information
X ~ Gamma(alpha, beta); crlb
X ~ Laplace(mu, 1); information
X ~ Bernoulli(p); estimate v = p (1 - p)
X ~ Uniform(0, theta); information; estimate m = E[X]
X ~ Uniform(theta, theta + 1); asymptotic
T ~ Exponential(lambda) censored by d; information; estimate m = 1/lambda";
    snapshot("information", &run(script).text());
}

#[test]
fn many_parameters_are_not_taken_for_a_singular_information() {
    let joined =
        |separator: &str, item: &dyn Fn(usize) -> String| (1..12).map(item).collect::<Vec<_>>().join(separator);
    let (line, names) = (joined(" + ", &|j| format!("b{j} t{j}")), joined(", ", &|j| format!("t{j}")));
    let models = [
        format!("Y ~ Normal(b0 + {line}, 1) given {names}"),
        format!("Y ~ Poisson(exp(b0 + {line})) given {names}"),
        format!("Y ~ Bernoulli(1/(1 + exp(-(b0 + {line})))) given {names}"),
        format!("Y ~ Normal(b0 + {}, 1) given t", joined(" + ", &|j| format!("b{j} t^{j}"))),
        "pdf f(x; u, v, w, a, b, c, d) = u a exp(-a x) + v b exp(-b x) + w c exp(-c x) + (1 - u - v - w) d exp(-d x)
           for x > 0 where u > 0, v > 0, w > 0, u + v + w < 1, a > 0, b > 0, c > 0, d > 0"
            .into(),
        {
            let chances: Vec<String> = (0..40).map(|j| format!("p{j}")).collect();
            format!("X ~ Categorical({}, 1 - {})", chances.join(", "), chances.join(" - "))
        },
    ];
    for model in models {
        let why = run(&format!("{model}\ncrlb")).result()["why"].to_string();
        assert!(why.contains("too large to write out"), "{model}: {why}");
    }
}

#[test]
fn the_information_of_a_mixture_is_left_as_its_definition() {
    let model = "pdf f(x; p, a, b) = p a exp(-a x) + (1 - p) b exp(-b x) for x > 0 where 0 < p < 1, a > 0, b > 0";
    let mut found = run(&format!("{model}\ninformation"));
    assert!(found.text().contains("n ∫₀^∞ sⱼ(x) sₖ(x) f(x) dx"), "{}", found.text());
    let body = "(a exp(-a u) - b exp(-b u)) p (1 - a u) exp(-a u)/(p a exp(-a u) + (1 - p) b exp(-b u))";
    let values: crate::support::Values = &[("p", &[0.3]), ("a", &[3.4]), ("b", &[1.3]), ("n", &[7.0])];
    found.assert_formula("/matrix/0/1", &format!("n integral({body}, u, 0, inf)"), values);
}

#[test]
fn corners_and_jumps_in_the_parameter_alone_are_named() {
    assert!(run("X ~ Normal(abs(t), 1); information").text().contains("except where t = 0"));
    assert_eq!(run("X ~ Normal(cases(t if t < 1, 2 t otherwise), 1); information").result()["regular"], false);
}
