//! `diff`, `integral` and `series`: the functions that take a variable.

use super::limits::{self, MAX_ORDER};
use super::{Resolver, is_root_of_square};
use crate::derivation::Form;
use crate::expr::{Expr, Role, Symbol};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{Node, NodeKind};
use crate::text;

impl Resolver<'_> {
    pub(super) fn with_bound_variable(&mut self, arguments: &[Node]) -> Outcome<Box<[Form; 4]>> {
        let NodeKind::Name(name) = &arguments[1].kind else {
            return Err(Failure::new(
                arguments[1].span,
                "the second argument names the variable, as in `integral(x^2, x, 0, 1)`",
            ));
        };
        let (from, to) = (self.form(&arguments[2])?, self.form(&arguments[3])?);
        let variable = Symbol::dummy(name);
        self.locals.push((name.clone(), variable.clone()));
        let body = self.form(&arguments[0]);
        self.locals.pop();
        Ok(Box::new([body?, Form::Symbol(variable), from, to]))
    }

    /// `diff(f, x)`, `diff(f, x, 2)` or `diff(f, a, b)`.
    pub(super) fn derivative(&mut self, of: &Node, variables: &[Node]) -> Outcome<Form> {
        let by = self.variables_in_turn(variables)?;
        self.derivative_order += by.len();
        let resolved = self.form_and_value(of);
        self.derivative_order -= by.len();
        let ((form, mut value), mut shown) = (resolved?, Vec::new());
        for variable in &by {
            let Some(symbol) = variable.base().as_symbol() else { continue };
            limits::check_before_derivative(&value, of.span)?;
            if value.any(&|part| runs_over(part, symbol)) {
                return Err(Failure::new(
                    of.span,
                    text!("{} runs over the sample here, so it cannot be varied", symbol),
                ));
            }
            let is_root = variable.as_symbol().is_none();
            value = if is_root { value.derivative(symbol) * variable * 2 } else { value.derivative(symbol) };
            limits::check(&value, of.span)?;
            shown.push(if is_root { Symbol::dummy(symbol.name()) } else { symbol.clone() });
        }
        let partial = shown.iter().any(|symbol| *symbol != shown[0]);
        Ok(Form::Derivative { of: Box::new(form), by: shown, partial }.meaning(&value))
    }

    /// Each variable, as often as the order after it says.
    fn variables_in_turn(&mut self, nodes: &[Node]) -> Outcome<Vec<Expr>> {
        let mut by: Vec<Expr> = Vec::new();
        for node in nodes {
            let written = self.value(node)?;
            let (variable, count) = match (written.as_i64(), by.last()) {
                (Some(order @ 1..), Some(last)) => (last.clone(), order - 1),
                _ if written.as_symbol().is_some() || is_root_of_square(&written) => (written, 1),
                _ => return Err(Failure::new(node.span, "expected a name to differentiate by, or an order after one")),
            };
            if count > MAX_ORDER - (self.derivative_order + by.len()) as i64 {
                let message = format!("this derivative is of too high an order: the limit is {MAX_ORDER}");
                return Err(Failure::new(node.span, message));
            }
            by.extend(std::iter::repeat_n(variable, count as usize));
        }
        Ok(by)
    }
}

/// Whether this is a sum or the like that has the symbol, a row variable or one observation of it, among its terms.
fn runs_over(part: &Expr, symbol: &Symbol) -> bool {
    let block = if let Role::Single { block, .. } = symbol.role() { Some(block) } else { symbol.row_of() };
    let is_its_column = |own: &Symbol| own.row_of() == block && own.name() == symbol.name();
    block.is_some() && part.as_aggregate().is_some() && part.symbols().iter().any(is_its_column)
}
