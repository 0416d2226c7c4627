//! The canonical expression that a display tree stands for.

use super::{Form, Link};
use crate::expr::{Aggregate, Expr};

impl Form {
    /// `None` if it holds a label, an operator or anything else that has no value of its own.
    pub fn lower(&self) -> Option<Expr> {
        self.lower_while(&|_| true)
    }

    /// `proceed` sees the value of each part in turn, and ends the work with false.
    pub fn lower_while(&self, proceed: &impl Fn(&Expr) -> bool) -> Option<Expr> {
        let lower = |form: &Self| form.lower_while(proceed);
        let all = |forms: &[Self]| forms.iter().map(lower).collect::<Option<Vec<_>>>();
        let value = match self {
            Self::Value(value) | Self::Means(_, value) => value.clone(),
            Self::Number(number) | Self::Decimal(_, number) => Expr::number(number.clone()),
            Self::Constant(constant) => Expr::constant(*constant),
            Self::Symbol(symbol) => symbol.expr(),
            Self::Random(inner) | Self::Row(inner) => lower(inner)?,
            Self::Sum(terms) => Expr::add_all(all(terms)?),
            Self::Negative(inner) => -lower(inner)?,
            Self::Product(factors) | Self::Times(factors) => Expr::mul_all(all(factors)?),
            Self::Quotient(above, below) => lower(above)? / lower(below)?,
            Self::Power(base, exponent) => lower(base)?.pow(lower(exponent)?),
            Self::Root(inner) => lower(inner)?.sqrt(),
            Self::Exp(inner) => lower(inner)?.exp(),
            Self::Call(function, args) => Expr::call(*function, all(args)?),
            Self::Over(aggregate, sample, args) => match (aggregate, all(args)?.as_slice()) {
                (Aggregate::Order, [body, rank]) => sample.order(body, rank),
                (_, [body]) => sample.aggregate(*aggregate, body),
                _ => return None,
            },
            Self::Cases(branches) => {
                let condition = |condition: &Option<Self>| condition.as_ref().map_or(Some(Expr::boolean(true)), lower);
                let branches = branches.iter().map(|(value, holds)| Some((lower(value)?, condition(holds)?)));
                Expr::cases(branches.collect::<Option<Vec<_>>>()?)
            }
            Self::Integral(parts) | Self::Series(parts) => {
                let build = if matches!(self, Self::Integral(_)) { Expr::integral } else { Expr::series };
                let parts = all(parts.as_slice())?;
                build(&parts[0], parts[1].as_symbol()?, &parts[2], &parts[3])
            }
            Self::Relation(first, links) => {
                let (mut left, mut parts) = (lower(first)?, Vec::new());
                for (link, right) in links {
                    let (Link::Is(relation), right) = (link, lower(right)?) else { return None };
                    parts.push(left.related(*relation, &right));
                    left = right;
                }
                Expr::and(parts)
            }
            Self::And(parts) => Expr::and(all(parts)?),
            Self::Or(parts) => Expr::or(all(parts)?),
            Self::Not(inner) => lower(inner)?.complement(),
            Self::Derivative { of, by, .. } => by.iter().fold(lower(of)?, |e, symbol| e.derivative(symbol)),
            _ => return None,
        };
        proceed(&value).then_some(value)
    }
}
