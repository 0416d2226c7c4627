//! Equations that come to u·eᵘ = z, whose roots are values of Lambert's W.

use super::Solution;
use crate::algebra::Context;
use crate::expr::{Expr, Function, Symbol};

impl Context {
    /// Solves (a + bt)·exp(kt) + c + dt = 0, with b or c and d zero, where t is the unknown or the log of a function of it.
    pub(super) fn lambert_roots(
        &self,
        factor: &Expr,
        varying: &[&(Expr, Expr)],
        unknown: &Symbol,
    ) -> Option<Vec<Solution>> {
        let factors = || varying.iter().flat_map(|(_, inner)| inner.factors());
        let t = Symbol::fresh("t", &[factor]);
        let (inner, equation) = match factors().find(|factor| factor.as_call(Function::Log).is_some()) {
            Some(log) => {
                let [intercept, slope] = &self.coefficients(&log.args()[0], &unknown.expr())?[..] else { return None };
                (
                    log.clone(),
                    factor.replace(log, &t.expr()).substitute(unknown, &((t.expr().exp() - intercept) / slope)),
                )
            }
            None => (unknown.expr(), factor.substitute(unknown, &t.expr())),
        };
        let equation = self.expand(&equation);
        let growing = equation
            .terms()
            .iter()
            .flat_map(Expr::factors)
            .find(|factor| factor.exponent().has(&t) && !factor.base().has(&t))?;
        let rate = self.log_of(growing).derivative(&t);
        let (with, without) =
            equation.split_terms(|term| term.factors().iter().any(|factor| factor.exponent().has(&t)));
        let with = self.coefficients(&(with / (&rate * &t).exp()), &t.expr()).filter(|_| !rate.has(&t))?;
        let (a, b, c, rate) = match (&with[..], &self.coefficients(&without, &t.expr())?[..]) {
            ([a, b], [c]) => (a.clone(), b.clone(), c.clone(), rate),
            ([c], [a, b]) => (a.clone(), b.clone(), c.clone(), -rate),
            _ => return None,
        };
        // Now (a + bt)·exp(rate·t) = −c, and u = rate·(t + a/b).
        let shift = &a / &b;
        let z = self.simplify(&(-&c * &rate / &b * (&rate * &shift).exp()));
        let branch = |branch: i64, conditions: Vec<Expr>| {
            Solution::new(Expr::call(Function::LambertW, vec![z.clone(), branch.into()]) / &rate - &shift, conditions)
        };
        let is_real = z.at_least(-Expr::int(-1).exp());
        let branches = match self.root_at_an_end(factor, unknown, &(&rate * (&inner + &shift))) {
            _ if self.sign(&z).is_nonnegative() => vec![branch(0, vec![])],
            Some((u, true)) => vec![branch(0, vec![u.below(-1)])],
            Some((u, false)) => vec![branch(-1, vec![u.above(-1), u.below(0)])],
            None => vec![branch(0, vec![is_real.clone()]), branch(-1, vec![is_real, z.below(0)])],
        };
        self.chained(branches, |value| self.invert(&inner, value, unknown))
    }

    /// The two roots lie either side of u = −1. If one is an open end of the domain, this gives u there, and whether u rises inwards.
    fn root_at_an_end(&self, factor: &Expr, unknown: &Symbol, u: &Expr) -> Option<(Expr, bool)> {
        let domain = self.facts().domain(unknown);
        let rises = self.monotonicity(u, unknown)?;
        [(domain.lower, rises), (domain.upper, !rises)].into_iter().find_map(|(end, rises_inwards)| {
            let end = end.filter(|end| !end.closed && self.is_zero(&factor.substitute(unknown, &end.value)))?;
            Some((self.simplify(&u.substitute(unknown, &end.value)), rises_inwards))
        })
    }
}
