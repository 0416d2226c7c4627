//! A linear predictor, b₀ + b₁t₁ + b₂t₂ + ..., taken as one variable, so that its length costs a rewriting nothing.

use super::Context;
use crate::expr::{Expr, Head, Role, Symbol};
use std::rc::Rc;

const LEAST_TERMS: usize = 3;

/// An expression with its predictor as one covariate.
pub(super) struct Named {
    pub context: Rc<Context>,
    pub short: Expr,
    name: Expr,
    predictor: Expr,
}

impl Context {
    /// Rewrites the expression with its predictor as one covariate, if it has one.
    pub fn with_predictor_named(&self, e: &Expr, rewrite: impl FnOnce(&Self, &Expr) -> Expr) -> Expr {
        match self.named(e) {
            Some(Named { context, short, name, predictor }) => {
                context.with_atoms(self.atoms.get(), || rewrite(&context, &short)).replace(&name, &predictor)
            }
            None => rewrite(self, e),
        }
    }

    /// `None` unless there is a predictor, whose parameters stand nowhere else.
    pub(super) fn named(&self, e: &Expr) -> Option<Named> {
        let predictor = self.facts().has_covariates().then(|| predictor_in(e))??;
        let name = Symbol::new("#u", Role::Covariate { block: predictor.free_block()? });
        // The name stands for one predictor at a time.
        (!e.contains(&name.expr())).then_some(())?;
        let short = with_name(e, &predictor, &name)?;
        let context = self.remember(&self.predictors, predictor.clone(), || Some(self.naming(&predictor, &name)))?;
        Some(Named { context, short, name: name.expr(), predictor })
    }

    /// A context in which the name has what is known of the predictor.
    fn naming(&self, predictor: &Expr, name: &Symbol) -> Rc<Self> {
        let mut facts = self.facts().clone();
        facts.declare(name, self.sign(predictor).domain());
        for condition in self.facts().conditions() {
            let named = with_name(condition, predictor, name).filter(|named| named != condition);
            named.inspect(|named| facts.assume(named));
        }
        Rc::new(Self::new(facts, self.budget()))
    }
}

fn with_name(e: &Expr, predictor: &Expr, name: &Symbol) -> Option<Expr> {
    let parameters: Vec<Symbol> = predictor.symbols().into_iter().filter(Symbol::is_parameter).collect();
    Some(e.replace_sum(predictor, &name.expr())).filter(|short| !short.has_any(&parameters))
}

/// The first predictor that stands in a function, an exponent or a divisor. A polynomial in one is better multiplied out.
fn predictor_in(e: &Expr) -> Option<Expr> {
    if e.size() < 3 * LEAST_TERMS || !e.has_parameter() {
        return None;
    }
    let places = match (e.head(), e.args()) {
        (Head::Pow, [_, exponent]) if exponent.as_i64().is_some_and(|power| power > 0) => &[],
        (Head::Pow | Head::Call(_), args) => args,
        _ => &[],
    };
    let sums = places.iter().flat_map(Expr::factors);
    sums.filter_map(linear_part).next().or_else(|| e.args().iter().find_map(predictor_in))
}

/// The terms that are one parameter times known values, scaled so that the first has no number.
fn linear_part(sum: &Expr) -> Option<Expr> {
    let is_linear = |term: &Expr| {
        let mut unknown = term.factors().iter().filter(|factor| factor.has_parameter());
        unknown.next().is_some_and(|factor| factor.as_symbol().is_some())
            && unknown.next().is_none()
            && !term.has_data()
            && !term.has_aggregate()
    };
    let linear = Some(sum).filter(|sum| sum.terms().len() >= LEAST_TERMS)?.split_terms(is_linear).0;
    let scale = linear.terms()[0].coefficient_and_factors().0;
    (linear.terms().len() >= LEAST_TERMS && linear.free_block().is_some())
        .then(|| linear.distribute(&scale.recip().into()))
}
