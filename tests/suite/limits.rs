//! Input that is past a limit is refused by name, and large honest input is not.

use loglik::render::Content;
use loglik::session::{NoFiles, Session};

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
