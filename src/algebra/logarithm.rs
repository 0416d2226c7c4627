//! Opening a log as a textbook does: over products and powers, with nothing else expanded.

use super::Context;
use crate::expr::{Expr, Function, Head, Relation};

impl Context {
    /// The log of a positive expression: log(exp(−(x − m)²/2) aˣ/x!) = −(x − m)²/2 + x log a − log x!.
    /// `cases` become terms weighted by indicators.
    pub fn log_of(&self, e: &Expr) -> Expr {
        self.with_predictor_named(e, Self::opened_log)
    }

    fn opened_log(&self, e: &Expr) -> Expr {
        match (e.head(), e.args()) {
            (Head::Mul, factors) => {
                let (mut terms, mut rest) = (Vec::new(), Vec::new());
                // 2π stays in one log.
                let constant: Expr = factors
                    .iter()
                    .filter(|factor| !factor.has_symbol() && factor.exponent().is_one())
                    .cloned()
                    .product();
                if constant.factors().len() > 1
                    && constant.is_plainly_positive()
                    && constant.coefficient_and_factors().0.is_integer()
                {
                    return constant.log() + self.opened_log(&(e / &constant));
                }
                for factor in factors {
                    let sign = self.sign(factor);
                    match factor.exponent().as_i64() {
                        _ if sign.is_nonnegative() => terms.push(self.opened_log(factor)),
                        Some(count) if sign.is_nonpositive() && count % 2 != 0 => {
                            terms.push(factor.base().negated().log() * count);
                            rest.push(Expr::int(-1));
                        }
                        _ => rest.push(factor.clone()),
                    }
                }
                // What is left is positive, since the whole is.
                let rest = Expr::mul_all(rest);
                terms.push(if rest.factors().len() == 1 { self.opened_log(&rest) } else { rest.log() });
                Expr::add_all(terms)
            }
            (Head::Pow, [base, exponent]) => {
                let is_even = exponent.as_number().is_some_and(|number| number.is_even());
                if self.sign(base).is_nonnegative()
                    || !self.facts().is_whole(exponent)
                    || exponent.as_number().is_some() && !is_even
                {
                    let log = self.opened_log(base);
                    if log.is_one() { exponent.clone() } else { log.distribute(exponent) }
                } else if is_even {
                    exponent * base.abs().log()
                } else {
                    e.log()
                }
            }
            (Head::Number(number), _) if number.is_positive() && !number.is_integer() => {
                Expr::number(number.numerator()).log() - Expr::number(number.denominator()).log()
            }
            (Head::Call(Function::Ind), _) => Expr::zero(),
            (Head::Cases, _) => self.log_of_cases(e),
            (Head::Add, terms) if terms.iter().any(has_denominator) && e.size() < 40 => match self.factor(e) {
                // 1 − 1/(1 + e^η) opens once it is over one denominator.
                product if !product.factors().iter().any(Expr::is_sum) => self.opened_log(&product),
                _ => e.log(),
            },
            _ => e.log(),
        }
    }

    fn log_of_cases(&self, e: &Expr) -> Expr {
        let branch = |(value, condition): (Expr, Expr)| {
            let condition = Some(self.simplify_condition(&condition)).filter(|it| it.truth() != Some(false))?;
            let log = match condition.as_relation() {
                Some((left, Relation::Equal, right)) if left.as_symbol().is_some() => {
                    self.opened_log(&value.replace(left, right))
                }
                _ => self.opened_log(&value),
            };
            Some((log, condition))
        };
        let positive = e.exclusive_branches().into_iter().filter(|(value, _)| !value.is_zero());
        let branches: Vec<(Expr, Expr)> = positive.filter_map(branch).collect();
        // The value is positive, so one of these branches holds, and a number that they all add needs no indicator.
        let is_shared = |term: &Expr| !term.has_symbol() && branches.iter().all(|(log, _)| log.terms().contains(term));
        let shared = branches.first().map_or_else(Expr::zero, |(log, _)| log.split_terms(is_shared).0);
        let weighted = |term: &Expr, condition: &Expr| {
            let (partial, total) = term.split_factors(|factor| self.may_be_undefined(factor));
            total * if partial.is_one() { condition.indicator() } else { Expr::cases([(partial, condition.clone())]) }
        };
        let terms = branches.iter().flat_map(|(log, condition)| {
            log.terms().iter().filter(|term| !shared.terms().contains(term)).map(|term| weighted(term, condition))
        });
        terms.sum::<Expr>() + &shared
    }

    /// Whether a log or a divisor in it is not known to be positive everywhere.
    fn may_be_undefined(&self, e: &Expr) -> bool {
        e.any(&|part| match (part.head(), part.args()) {
            (Head::Call(Function::Log), [inner]) => !self.sign(inner).is_positive(),
            (Head::Pow, [base, exponent]) => {
                exponent.as_i64().is_none_or(|power| power < 0) && !self.sign(base).is_positive()
            }
            _ => false,
        })
    }
}

fn has_denominator(term: &Expr) -> bool {
    term.factors().iter().any(|factor| factor.base().is_sum() && factor.exponent().looks_negative())
}
