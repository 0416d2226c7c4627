//! A formula that is printed and read back is the same expression.

use loglik::derivation::Form;
use loglik::render::formula;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::run;

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "x", "t", "mu", "sigma", "sigma^2", "n", "c", "X_2", "pi", "e", "euler", "1", "2", "3", "1/2", "-2/3", "0.25", "mean(x)",
];

#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "@ + @", "@ - @", "@ * @", "@ / @", "@ ^ @", "@ + @", "@ * @", "-@", "@!", "@^-1", "exp(@)", "log(@)", "sqrt(@)",
    "abs(@)", "Gamma(@)", "digamma(@)", "polygamma(3, @)", "Beta(@, @)", "binom(@, @)", "Phi(@)", "zeta(@)", "floor(@)",
    "LambertW(@, -1)", "BesselI(1, @)", "GammaQ(@, @)", "min(@, @)", "sum(@)", "prod(@)", "mean(@)", "max(@)",
    "median(@)", "order(@, 2)", "ind(@ < @)", "ind(0 < @ <= 1 or not @ = 2)", "cases(@ if @ >= c, 1 otherwise)",
    "integral(u @, u, 0, @)", "series(@/k^2, k, 1, inf)",
];

fn typed_formula() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(String::from).prop_recursive(4, 24, 2, |inner| {
        (select(SHAPES), inner.clone(), inner).prop_map(|(shape, first, second)| {
            shape.replacen('@', &format!("({first})"), 1).replace('@', &format!("({second})"))
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn printing_then_parsing_gives_the_same_expression(typed in typed_formula()) {
        let mut session = run("X ~ Normal(mu t, sigma^2) given t known c").session;
        let value = session.expression(&typed);
        prop_assume!(value.is_ok());
        let value = value.unwrap();
        let printed = formula(&Form::from(&value), &session.names());
        prop_assert_eq!(session.expression(&printed).ok(), Some(value), "printed as {}", printed);
    }
}
