//! What names mean, and what a failed statement leaves behind.

use loglik::render::Content;
use loglik::session::{NoFiles, Session};

use crate::support::run;

#[test]
fn spellings_of_one_expression_agree() {
    let mut session = run("X ~ Beta(theta, beta) known p, mu1").session;
    for (typed, plain) in [
        ("theta(1 - theta)^x", "theta * (1 - theta)^x"),
        ("p^x(1 - p)^(1 - x)", "p^x * (1 - p)^(1 - x)"),
        ("log(x)^2", "(log(x)) * (log(x))"),
        ("1/theta(1 - theta)", "(1 - theta)/theta"),
        ("e^-x(1 + x)", "exp(-x) * (1 + x)"),
        ("√x(1 - x)", "sqrt(x) * (1 - x)"),
        ("p(n - x)!", "p * factorial(n - x)"),
        ("beta(1 + x) beta(p, x)", "beta * (1 + x) * Beta(p, x)"),
        ("n log theta - θ Σ xᵢ²/2", "n * log(theta) - theta * sum(x^2)/2"),
        ("Σx/Σx²", "sum(x)/sum(x^2)"),
        ("xbar + X_(n) + μ₁", "mean(x) + max(x) + mu1"),
        ("sum(x_i - x̄)", "sum(x - mean(x))"),
        ("diff(theta^3 x, theta, 2)", "6 theta x"),
        ("1{x > 1/2}", "ind(x > 1/2)"),
    ] {
        assert_eq!(session.expression(typed).unwrap(), session.expression(plain).unwrap(), "{typed}");
    }
}

#[test]
fn a_small_letter_beside_its_capital_is_a_fixed_value() {
    let values = [("t", &[0.7][..]), ("x", &[1.5])];
    run("X ~ Exp(t); P(X <= x)").assert_formula("/formula", "1 - exp(-t x)", &values);
    run("X ~ Exp(t); E[X given X > 2]").assert_formula("/formula", "2 + 1/t", &values);
}

#[test]
fn sigma_is_the_root_of_a_squared_parameter() {
    run("X ~ N(0, sigma^2); diff(sigma^4, sigma) + diff(sigma^4, sigma^2)").assert_formula(
        "/formula",
        "4 sigma^3 + 2 sigma^2",
        &[("sigma", &[1.3])],
    );
}

#[test]
fn a_failure_stops_only_what_needs_it() {
    let script = run(
        "X ~ Poisson(a)\nestimate p = 1/a\nestimate p = 1/b\n2 p\n2 a\nX ~ Poison(a)\nmle\na\n1 + 1\nX ~ Exp(a)\nmle",
    );
    let failed: Vec<usize> = script
        .entries
        .iter()
        .filter(|entry| matches!(entry.content, Content::Fault(_)))
        .map(|entry| entry.line)
        .collect();
    assert_eq!(failed, [3, 4, 6, 7, 8]);
}

#[test]
fn an_error_has_its_place_whatever_ends_the_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let script = run(&["1 + 1", "X ~ Exp(t)", "  where u > 0", "2"].join(end));
        let Content::Fault(fault) = &script.entries[1].content else { panic!("{}", script.text()) };
        assert_eq!((fault.line, fault.column, fault.source_line.as_str()), (3, 9, "  where u > 0"));
    }
}

#[test]
fn an_interactive_session_keeps_its_model_after_an_error() {
    let mut session = Session::interactive(NoFiles);
    let last = session.run("X ~ Poisson(a); X ~ Poison(b); mle").last().unwrap();
    assert!(matches!(last.content, Content::Report(_)) && session.names().contains(&"a".to_string()));
}

#[test]
fn a_decimal_keeps_its_digits_through_cancellation() {
    for (script, expected) in [
        ("sqrt(10^14 + 1) - 10^7", 5e-8),
        ("log(1 + 10^-12)", 1e-12),
        ("X ~ Normal(0, 1); P(X > 7.5)", 3.190_891_672_9e-14),
        ("X ~ Poisson(1); P(X > 14)", 3.000_010_666_5e-13),
    ] {
        let value = run(script).result()["value"].as_f64().unwrap();
        assert!((value / expected - 1.0).abs() < 1e-9, "{script}: {value}");
    }
}

#[test]
fn an_observation_is_not_taken_for_a_constant_of_its_own_sum() {
    for (statement, cause) in [("diff(sum(x), x_1)", "runs over the sample"), ("loglik(x)", "for each observation")] {
        assert!(run(&format!("X ~ Exp(t); {statement}")).errors()[0].contains(cause));
    }
}

#[test]
fn a_one_sided_test_is_refused_with_the_way_to_ask() {
    assert!(run("X ~ Exp(t); test t > 1").errors()[0].contains("give the null value"));
}
