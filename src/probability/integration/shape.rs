//! How an expression depends on one variable, as far as its structure shows.

use super::terms::{Range, count};
use crate::algebra::Context;
use crate::expr::{Constant, Domain, Expr, Head, Symbol};

/// `slope` × the variable + `level`.
pub struct Line {
    pub slope: Expr,
    pub level: Expr,
}

impl Line {
    pub fn of(e: &Expr, variable: &Symbol) -> Option<Self> {
        let slope = Some(e.derivative(variable)).filter(|slope| !slope.has(variable))?;
        Some(Self { slope, level: e.substitute(variable, &Expr::zero()) })
    }

    pub fn root(&self) -> Expr {
        -&self.level / &self.slope
    }
}

/// A power that can be multiplied out.
pub(super) fn is_opened(e: &Expr) -> bool {
    *e.head() == Head::Pow && count(&e.exponent()).is_some() && !e.base().is(Constant::E)
}

pub(super) fn is_polynomial(e: &Expr, variable: &Symbol) -> bool {
    let is_built_up = matches!(e.head(), Head::Symbol(_) | Head::Add | Head::Mul) || is_opened(e);
    !e.has(variable) || is_built_up && e.args().iter().all(|arg| is_polynomial(arg, variable))
}

/// Whether the factor is a knot over the domain, as one over the density of a mixture usually is.
pub fn is_knot(context: &Context, factor: &Expr, variable: &Symbol, domain: &Domain) -> bool {
    could_be_knot(factor.base(), &factor.exponent(), variable)
        && Range::new(context, variable, &domain.from(), &domain.to()).is_knot(factor.base(), &factor.exponent())
}

fn could_be_knot(base: &Expr, power: &Expr, variable: &Symbol) -> bool {
    let is_exponential = |factor: &Expr| factor.as_exp().is_some() && factor.has(variable);
    base.is_sum() && count(power).is_none() && base.terms().iter().flat_map(Expr::factors).any(is_exponential)
}

impl Range<'_> {
    /// A bracket that stays closed, with two exponentials whose ratio neither moves one way nor is even about a point.
    /// Only that ratio could serve as a new variable, so no term with such a factor has a standard form.
    pub fn is_knot(&self, base: &Expr, power: &Expr) -> bool {
        if !could_be_knot(base, power, &self.variable) {
            return false;
        }
        let exponent = |term: &Expr| term.factors().iter().find_map(Expr::as_exp).cloned().unwrap_or_else(Expr::zero);
        let is_unsteady = |gap: Expr| {
            self.varies(&gap)
                && self.signum(&gap.derivative(&self.variable)).is_none()
                && !self.is_even_about_a_root(&gap)
        };
        base.terms()[1..].iter().any(|term| is_unsteady(exponent(term) - exponent(&base.terms()[0])))
    }

    /// Whether it is even about the root of the first line in it.
    fn is_even_about_a_root(&self, e: &Expr) -> bool {
        let line =
            |e: &Expr| Line::of(e, &self.variable).filter(|_| self.varies(e) && is_polynomial(e, &self.variable));
        let centre = e.find_all(&|part| line(part).is_some()).first().and_then(|first| Some(line(first)?.root()));
        centre.is_some_and(|centre| {
            self.context.are_equal(e, &e.substitute(&self.variable, &(centre * 2 - &self.variable)))
        })
    }
}
