//! Named distributions are trusted at run time, so they are checked here.

use loglik::probability::model::catalogue::{aliases, entries, family_named, family_names};

use crate::support::run;

#[test]
fn every_entry_is_a_density_when_it_is_typed() {
    let entries = family_names()
        .filter(|family| !matches!(*family, "Multinomial" | "Categorical"))
        .flat_map(|family| entries(family, 0));
    for entry in entries {
        // Shapes are kept away from 0, where a tail is too heavy to be summed by numbers.
        let typed = run(&entry.model.replace("shape > 0", "shape > 3/2"));
        assert!(typed.errors().is_empty() && !typed.text().contains("could not be checked"), "{}", typed.text());
    }
    assert!(family_names().count() >= 40);
}

#[test]
fn every_entry_can_be_named_with_its_keywords() {
    for entry in family_names()
        .filter(|family| !matches!(*family, "Multinomial" | "Categorical"))
        .flat_map(|family| entries(family, 0))
    {
        let arguments: Vec<String> =
            entry.keywords().iter().rev().map(|keyword| format!("{keyword} = my{keyword}")).collect();
        let variables = if entry.model.contains("(x, y;") { "(X, Y)" } else { "X" };
        let result = run(&format!("{variables} ~ {}({})", entry.family, arguments.join(", "))).result();
        assert_eq!(result["parameters"].as_array().unwrap().len(), arguments.len(), "{}", entry.usage());
    }
}

#[test]
fn each_spelling_names_one_family() {
    for family in family_names() {
        assert!(aliases(family).chain([family]).all(|spelling| family_named(spelling) == Some(family)), "{family}");
    }
}

#[test]
fn arguments_follow_the_stated_conventions() {
    for (law, density) in [
        ("N(a, b)", "exp(-(x - a)^2/(2 b))/sqrt(2 pi b)"),
        ("Normal(sd = b, a)", "exp(-(x - a)^2/(2 b^2))/(b sqrt(2 pi))"),
        ("Exp(a b)", "a b exp(-a b x)"),
        ("Exponential(mean = a b)", "exp(-x/(a b))/(a b)"),
        ("Gamma(a, b)", "b^a x^(a - 1) exp(-b x)/Gamma(a)"),
        ("gamma(scale = b, shape = a)", "x^(a - 1) exp(-x/b)/(Gamma(a) b^a)"),
        ("Weibull(a, b)", "(a/b) (x/b)^(a - 1) exp(-(x/b)^a)"),
        ("Geometric(a b)", "a b (1 - a b)^(x - 1)"),
        ("Negative Binomial(2, a b)", "(x - 1) (a b)^2 (1 - a b)^(x - 2)"),
        ("Categorical(a/2, b/2, 1 - a/2 - b/2)", "1 - a/2 - b/2"),
    ] {
        run(&format!("X ~ {law}")).assert_formula(
            "/samples/0/density",
            density,
            &[("a", &[0.7]), ("b", &[0.4]), ("x", &[3.0])],
        );
    }
}

#[test]
fn a_multinomial_has_the_same_density_for_any_total() {
    for (total, first) in [(10.0, 3.0), (100_000.0, 99_993.0)] {
        let mut model = run(&format!("(A, B, C) ~ Multinomial({total}, 1 - 3 p, p, 2 p) once"));
        let values = [("p", &[1.0 / total][..]), ("a", &[first]), ("b", &[2.0]), ("c", &[5.0])];
        model.assert_formula("/samples/0/density", "binom(a + 7, 7) binom(7, 2) (1 - 3 p)^a p^2 (2 p)^5", &values);
    }
}
