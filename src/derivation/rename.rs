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
            // L(θ) and ∂ℓ/∂θ name functions, whatever their arguments are then set to.
            Self::Apply(..) | Self::Derivative { .. } => self.clone(),
            _ => self.map_parts(&|part| part.renamed(rule)),
        }
    }
}
