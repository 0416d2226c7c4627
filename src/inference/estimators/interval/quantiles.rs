//! The quantiles that cut off equal tails of a law, which an interval's ends hold as symbols.

use crate::algebra::Context;
use crate::derivation::{Form, Link, Step};
use crate::expr::{Expr, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::sampling::fresh_in;
use crate::probability::sampling::law::Standard;

pub const DIGITS: usize = 4;

pub struct Cuts {
    /// −z and z for a symmetric law, and else q₁ and q₂.
    pub ends: [Expr; 2],
    law: Standard,
    quantiles: Vec<Quantile>,
}

struct Quantile {
    symbol: Symbol,
    level: Expr,
    value: Expr,
}

impl Cuts {
    pub fn of(context: &Context, law: &Standard, tail: &Expr) -> Option<Self> {
        let quantile = |name: &str, level: Expr| {
            let value = law.map(|argument| context.simplify(argument)).quantile(&level)?;
            Some(Quantile { symbol: fresh_in(context, name, &[]), level, value })
        };
        let upper = Expr::one() - tail;
        let quantiles = match law {
            Standard::Normal { .. } => vec![quantile("z", upper)?],
            Standard::Student { .. } => vec![quantile("q", upper)?],
            _ => vec![quantile("q1", tail.clone())?, quantile("q2", upper)?],
        };
        let last = quantiles.last()?.symbol.expr();
        let first = if quantiles.len() == 1 { -&last } else { quantiles[0].symbol.expr() };
        Some(Self { ends: [first, last], law: law.clone(), quantiles })
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.quantiles.iter().map(|quantile| &quantile.symbol)
    }

    pub fn put_into(&self, e: &Expr) -> Expr {
        e.substitute_all(
            &self.quantiles.iter().map(|each| (each.symbol.clone(), each.value.clone())).collect::<Vec<_>>(),
        )
    }

    pub fn definition(&self) -> Step {
        let line = |Quantile { symbol, level, value }: &Quantile| {
            let line = Form::from(symbol).equals(Form::words("quantile").at([self.law.form(), decimal(level)]));
            let is_elementary = !value.any(&|e| e.args().contains(level) && e.base() == e);
            match Point::default().value(value) {
                number if number.is_finite() => line.linked(Link::Approximately, Form::Float(number, DIGITS)),
                _ if is_elementary => line.equals(value),
                _ => line,
            }
        };
        Step::lines("Cut off equal tails of this law.", self.quantiles.iter().map(line)).unasserted().answer()
    }
}

pub fn decimal(value: &Expr) -> Form {
    value.as_number().map_or_else(|| value.into(), |number| Form::Float(number.to_f64(), 2 * DIGITS))
}
