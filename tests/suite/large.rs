//! Models with many parameters or cells.

use crate::support::run;

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

/// The law, with `eta` as a predictor in this many covariates.
fn regression(law: &str, count: usize) -> String {
    let predictor = format!("(b0 + {})", joined(count, " + ", |j| format!("b{j} t{j}")));
    format!("Y ~ {} given {}", law.replace("eta", &predictor), joined(count, ", ", |j| format!("t{j}")))
}

#[test]
fn a_long_predictor_is_named_once_and_leaves_the_short_formulas() {
    let text = run(&format!("{}; derive", regression("Bernoulli(1/(1 + exp(-eta)))", 11))).text();
    assert_eq!(text.matches("For short, write").count(), 1, "{text}");
    assert!(text.contains("vᵢ = b₀ + b₁t₁ᵢ + b₂t₂ᵢ + b₃t₃ᵢ"), "{text}");
    assert!(text.contains("∂²ℓ/∂b₂∂b₁₁ = −Σ[t₂ᵢt₁₁ᵢ e^vᵢ/(1 + e^vᵢ)²]"), "{text}");
}

#[test]
fn a_result_holds_the_predictor_in_full() {
    let mut run = run(&format!("{}; score", regression("Poisson(exp(eta))", 3)));
    let values: &[(&str, &[f64])] = &[
        ("y", &[1.0, 4.0]),
        ("t1", &[0.5, 0.2]),
        ("t2", &[1.5, -0.7]),
        ("t3", &[0.1, 0.9]),
        ("b0", &[0.3]),
        ("b1", &[-0.4]),
        ("b2", &[0.6]),
        ("b3", &[0.8]),
    ];
    run.assert_formula("/vector/2", "sum(t2 (y - exp(b0 + b1 t1 + b2 t2 + b3 t3)))", values);
}

#[test]
fn a_regression_with_many_parameters_is_not_called_singular() {
    for law in ["Normal(eta, sigma^2)", "Poisson(exp(eta))", "Bernoulli(1/(1 + exp(-eta)))"] {
        let text = run(&format!("{}; crlb", regression(law, 11))).text();
        assert!(!text.contains("singular"), "{text}");
    }
}

#[test]
fn the_steps_of_a_density_are_shown_as_intervals() {
    let steps = "cases((1 - t)/3 if x < 1, 1/3 if x < 2, (1 + t)/3 if x < 3, 0 otherwise)";
    let text = run(&format!("pdf f(x; t) = {steps} for 0 < x < 4 where -1 < t < 1; loglik")).text();
    assert!(text.contains("𝟙{2 ≤ xᵢ < 3}") && text.contains("n log 3"), "{text}");
}

#[test]
fn the_shares_of_a_long_multinomial_are_its_estimates() {
    let (counts, shares) =
        (joined(30, ", ", |j| format!("A{j}")), |separator| joined(29, separator, |j| format!("p{j}")));
    let found =
        run(&format!("({counts}) ~ Multinomial(n, {}, 1 - ({})) once; mle", shares(", "), shares(" + "))).result();
    assert_eq!(found["estimates"]["p17"], "a17/n");
}

#[test]
fn a_multinomial_of_many_cells_has_its_information() {
    let chances = joined(40, ", ", |j| if j % 2 == 0 { "p/20" } else { "(1 - p)/20" }.into());
    let mut run =
        run(&format!("({}) ~ Multinomial(n, {chances}) once; information", joined(40, ", ", |j| format!("A{j}"))));
    run.assert_formula("/matrix/0/0", "n/(p (1 - p))", &[("n", &[50.0]), ("p", &[0.3])]);
}

#[test]
fn a_predictor_at_the_estimates_keeps_its_hats() {
    let text = run(&format!("{}; mle", regression("Normal(eta, sigma^2)", 3))).text();
    assert!(text.contains("Σ(yᵢ − vᵢ) = 0") && text.contains("σ² = Σ(yᵢ − b̂₀ − b̂₁t₁ᵢ"), "{text}");
}
