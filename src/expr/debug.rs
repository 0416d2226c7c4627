//! A plain view of an expression's structure, for assertions and debugging.

use super::{Expr, Head};
use std::fmt::{Debug, Formatter, Result};

impl Debug for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let joined =
            |separator: &str| self.args().iter().map(|arg| format!("{arg:?}")).collect::<Vec<_>>().join(separator);
        match self.head() {
            Head::Number(number) if number.is_integer() => write!(out, "{number}"),
            Head::Number(number) => write!(out, "({number})"),
            Head::Constant(constant) => write!(out, "{constant:?}"),
            Head::Symbol(symbol) => write!(out, "{symbol:?}"),
            Head::Add => write!(out, "({})", joined(" + ")),
            Head::Mul => write!(out, "({})", joined("*")),
            Head::Pow => write!(out, "{}", joined("^")),
            Head::Call(function) => write!(out, "{function:?}({})", joined(", ")),
            Head::Over(aggregate, _) => write!(out, "{aggregate:?}[{:?}]", self.args()[0]),
            Head::Relation(relation) => write!(out, "{relation:?}({})", joined(", ")),
            head => write!(out, "{head:?}({})", joined(", ")),
        }
    }
}
