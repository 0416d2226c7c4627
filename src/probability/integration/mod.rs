//! Integrals and series in closed form, with their working.
#![allow(unused_variables)]

use crate::algebra::Context;
use crate::derivation::Step;
use crate::expr::{Domain, Expr, Symbol};

/// A value, the steps that lead to it, and what it takes to be finite.
#[derive(Clone, Debug)]
pub struct Worked {
    pub value: Expr,
    pub steps: Vec<Step>,
    /// The value holds where all of these do. Elsewhere the integral or series diverges.
    pub conditions: Vec<Expr>,
}

/// The integral over the domain, or the sum if that is discrete, in closed form.
///
/// The value is ±infinity if it diverges, and `undefined` if it does so in both directions. `None` is "not found".
pub fn total(context: &Context, body: &Expr, variable: &Symbol, domain: &Domain) -> Option<Worked> {
    None
}

/// The same total left as an `integral` or a `series`, which evaluates numerically.
pub fn unevaluated(body: &Expr, variable: &Symbol, domain: &Domain) -> Expr {
    match &domain.listed {
        Some(members) => members.iter().map(|member| body.substitute(variable, member)).sum(),
        None if domain.whole => Expr::series(body, variable, &domain.from(), &domain.to()),
        None => Expr::integral(body, variable, &domain.from(), &domain.to()),
    }
}
