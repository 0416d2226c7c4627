//! Input that is past a limit is refused by name, and large honest input is not.

use loglik::{Content, NoFiles, Session};

use crate::invariants::statements;
use crate::support::run;

fn nested(opening: &str, middle: &str, closing: &str, depth: usize) -> String {
    format!("{}{middle}{}", opening.repeat(depth), closing.repeat(depth))
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn past_a_limit_a_statement_is_refused_and_the_model_is_kept() {
    let doubling = joined(40, ", ", |i| format!("a{} = a{i} + log(a{i})", i + 1));
    for statement in [
        nested("(", "t", ")", 201),
        "1".repeat(1001),
        format!("data x = [{}1]", "1,".repeat(500_000)),
        "9^9^9".into(),
        joined(2000, " * ", |_| "9^30000".into()),
        joined(500, " + ", |_| "9000!".into()),
        "a".repeat(201),
        format!("cases({})", joined(501, ", ", |i| format!("{i} if t < {i}"))),
        format!("X ~ Normal({}, 1)", joined(201, " + ", |i| format!("b{i}"))),
        nested("atanh(", "t", ")", 40),
        nested("diff(", "t", ", t)", 21),
        "diff(exp(t^2), t, 20, t)".into(),
        format!("X ~ Exp(t) known a0, {}", joined(900, ", ", |i| format!("a{} = sin(a{i})", i + 1))),
        format!("X ~ Normal({}, 1)", joined(20_000, " + ", |i| format!("b{i}"))),
        format!("X ~ Normal({}, 1)", nested("exp(", "m", ")", 50)),
        nested("logit(", "t", ")", 30),
        nested("f(", "t", ")", 30),
        nested("ind(0 < ", "t", " < 1)", 25),
        nested("ind(", "t", " in {1, 2, 3})", 25),
        nested("sum(x + ", "x", ")", 6),
        nested("integral(u + ", "t", ", u, 0, t)", 4),
        format!("diff({}, t, 20)", nested("exp(", "t", ")", 20)),
        format!("X ~ Exp(b a40) known a0 = 2, {doubling}"),
        format!("X ~ Exp(b) known {}", joined(1001, ", ", |i| format!("c{i}"))),
        joined(33, " also ", |i| format!("X{i} ~ Exp(b)")),
    ] {
        let mut session = Session::interactive(NoFiles);
        let script = format!("X ~ Exp(t)\n{statement}\nmle(t)");
        let entries: Vec<_> = session.run(&script).collect();
        let Content::Fault(fault) = &entries[1].content else { panic!("{statement} was accepted") };
        assert!(loglik::render::plain(&fault.message).contains("the limit is"), "{statement:.200}");
        assert!(matches!(entries[2].content, Content::Report(_)), "{statement}");
    }
}

/// A test's thread has the 2 MB of stack that any spawned thread has.
#[test]
fn the_deepest_formulas_run_on_a_small_stack() {
    for formula in [
        nested("(", "t", ")", 200),
        nested("sin(", "t", ")", 199),
        nested("E[X + ", "X", "]", 199),
        "t^".repeat(199) + "t",
    ] {
        let script = format!("X ~ Exp(t)\n{formula}");
        statements::check(&script);
        assert_eq!(
            Session::new(NoFiles).run(&script).filter(|entry| matches!(entry.content, Content::Report(_))).count(),
            2
        );
    }
}

#[test]
fn depth_that_is_built_through_names_is_limited() {
    let deeper = format!("estimator T = {} for t\n", nested("floor(", "T", ")", 120));
    let errors =
        run(&format!("X ~ Exp(t)\nestimator T = X_1 for t\n{deeper}{}", nested("floor(", "T", ")", 120))).errors();
    assert!(matches!(&errors[..], [only] if only.contains("the limit is 200 levels")), "{errors:?}");
}

#[test]
fn values_that_are_stated_in_each_other_are_not_written_out() {
    let squares = joined(60, ", ", |i| format!("a{} = a{i} a{i}", i + 1));
    assert_eq!(run(&format!("X ~ Exp(t) known a0 = 1, {squares}\na60 + 1")).result()["formula"], "2");
}

#[test]
fn each_error_on_a_long_line_keeps_its_column_and_only_the_text_around_it() {
    let entries: Vec<_> = Session::new(NoFiles).run(&"θ @;".repeat(5000)).collect();
    let Content::Fault(fault) = &entries[4000].content else { panic!() };
    assert_eq!((fault.line, fault.column, fault.source_line.chars().nth(fault.offset)), (1, 16_003, Some('@')));
    assert!(fault.source_line.len() < 1000);
}

#[test]
fn a_sum_of_two_thousand_terms_is_simplified() {
    let terms = joined(2000, " + ", |i| format!("{i} t^{}", i % 2));
    run(&format!("X ~ Exp(t)\n{terms}")).assert_formula("/formula", "1000000 t + 999000", &[("t", &[0.3])]);
}

#[test]
fn large_models_are_read() {
    let cells = joined(100, ", ", |i| format!("{}/50 if x = {i}", ["p", "(1 - p)"][i % 2]));
    let (slopes, covariates) = (joined(10, " + ", |i| format!("b{i} t{i}")), joined(10, ", ", |i| format!("t{i}")));
    let weight = |i: usize| if i < 4 { format!("p{i}") } else { "(1 - p0 - p1 - p2 - p3)".into() };
    let parts = joined(5, " + ", |i| format!("{} * phi((x - m{i})/s{i})/s{i}", weight(i)));
    for (model, parameters) in [
        (format!("pmf f(x; p) = cases({cells})"), 1),
        (format!("Y ~ Normal(a + {slopes}, s^2) given {covariates}"), 12),
        (format!("pdf f(x; p0, p1, p2, p3, {}) = {parts}", joined(5, ", ", |i| format!("m{i}, s{i}"))), 14),
    ] {
        assert_eq!(run(&model).result()["parameters"].as_array().unwrap().len(), parameters);
    }
}

#[test]
fn a_long_typed_list_is_read_whole() {
    let values = joined(100_000, ", ", |i| (i % 7).to_string());
    assert_eq!(run(&format!("X ~ Poisson(t)\ndata x = [{values}]")).result()["n"], 100_000);
}
