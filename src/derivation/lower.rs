//! The canonical expression that a display tree stands for.

use super::{Form, Link};
use crate::expr::{Aggregate, Expr};

impl Form {
    /// `None` if it holds a label, an operator or anything else that has no value of its own.
    pub fn lower(&self) -> Option<Expr> {
        let all = |forms: &[Self]| forms.iter().map(Self::lower).collect::<Option<Vec<_>>>();
        Some(match self {
            Self::Value(value) | Self::Means(_, value) => value.clone(),
            Self::Number(number) | Self::Decimal(_, number) => Expr::number(number.clone()),
            Self::Constant(constant) => Expr::constant(*constant),
            Self::Symbol(symbol) => symbol.expr(),
            Self::Random(inner) | Self::Row(inner) => inner.lower()?,
            Self::Sum(terms) => Expr::add_all(all(terms)?),
            Self::Negative(inner) => -inner.lower()?,
            Self::Product(factors) | Self::Times(factors) => Expr::mul_all(all(factors)?),
            Self::Quotient(above, below) => above.lower()? / below.lower()?,
            Self::Power(base, exponent) => base.lower()?.pow(exponent.lower()?),
            Self::Root(inner) => inner.lower()?.sqrt(),
            Self::Exp(inner) => inner.lower()?.exp(),
            Self::Call(function, args) => Expr::call(*function, all(args)?),
            Self::Over(aggregate, sample, args) => match (aggregate, all(args)?.as_slice()) {
                (Aggregate::Order, [body, rank]) => sample.order(body, rank),
                (_, [body]) => sample.aggregate(*aggregate, body),
                _ => return None,
            },
            Self::Cases(branches) => {
                let condition =
                    |condition: &Option<Self>| condition.as_ref().map_or(Some(Expr::boolean(true)), Self::lower);
                let branches = branches.iter().map(|(value, holds)| Some((value.lower()?, condition(holds)?)));
                Expr::cases(branches.collect::<Option<Vec<_>>>()?)
            }
            Self::Integral(parts) | Self::Series(parts) => {
                let build = if matches!(self, Self::Integral(_)) { Expr::integral } else { Expr::series };
                let parts = all(parts.as_slice())?;
                build(&parts[0], parts[1].as_symbol()?, &parts[2], &parts[3])
            }
            Self::Relation(first, links) => {
                let (mut left, mut parts) = (first.lower()?, Vec::new());
                for (link, right) in links {
                    let (Link::Is(relation), right) = (link, right.lower()?) else { return None };
                    parts.push(left.related(*relation, &right));
                    left = right;
                }
                Expr::and(parts)
            }
            Self::And(parts) => Expr::and(all(parts)?),
            Self::Or(parts) => Expr::or(all(parts)?),
            Self::Not(inner) => inner.lower()?.complement(),
            Self::Derivative { of, by, .. } => by.iter().fold(of.lower()?, |e, symbol| e.derivative(symbol)),
            _ => return None,
        })
    }
}
