//! Showing symbols under other names, with the layout kept.

use super::Form;
use crate::expr::{Expr, Symbol};

impl Form {
    /// The expression with a hat on each of these symbols, as where one estimate is written in the others.
    pub fn with_hats(e: &Expr, symbols: &[Symbol]) -> Self {
        Self::of(e).renamed(&|symbol| symbols.contains(symbol).then(|| Self::hat(symbol)))
    }

    /// Each symbol for which the rule gives a form is shown as that form.
    pub fn renamed(&self, rule: &dyn Fn(&Symbol) -> Option<Self>) -> Self {
        let all = |forms: &[Self]| forms.iter().map(|form| form.renamed(rule)).collect();
        let boxed = |form: &Self| Box::new(form.renamed(rule));
        match self {
            Self::Value(value) => Self::of(value).renamed(rule),
            Self::Symbol(symbol) => rule(symbol).unwrap_or_else(|| self.clone()),
            // The root of a squared parameter.
            Self::Means(_, value) if value.exponent() == Expr::ratio(1, 2) => {
                match value.base().as_symbol().and_then(rule) {
                    Some(Self::Power(root, _)) => *root,
                    Some(square) => Self::Root(Box::new(square)),
                    None => self.clone(),
                }
            }
            Self::Sum(terms) => Self::Sum(all(terms)),
            Self::Product(factors) => Self::Product(all(factors)),
            Self::Negative(inner) => Self::Negative(boxed(inner)),
            Self::Quotient(above, below) => Self::Quotient(boxed(above), boxed(below)),
            Self::Power(base, exponent) => Self::Power(boxed(base), boxed(exponent)),
            Self::Root(inner) => Self::Root(boxed(inner)),
            Self::Exp(inner) => Self::Exp(boxed(inner)),
            Self::Call(function, args) => Self::Call(*function, all(args)),
            Self::Over(aggregate, sample, args) => Self::Over(*aggregate, sample.clone(), all(args)),
            Self::And(parts) => Self::And(all(parts)),
            Self::Or(parts) => Self::Or(all(parts)),
            Self::Relation(first, links) => {
                Self::Relation(boxed(first), links.iter().map(|(link, form)| (*link, form.renamed(rule))).collect())
            }
            Self::Cases(branches) => Self::Cases(
                branches
                    .iter()
                    .map(|(value, condition)| (value.renamed(rule), condition.as_ref().map(|form| form.renamed(rule))))
                    .collect(),
            ),
            _ => self.clone(),
        }
    }
}
