//! Opening a log as a textbook does: over products and powers, with nothing else expanded.

use super::Context;
use crate::expr::{Expr, Function, Head, Relation};

impl Context {
    /// The log of a positive expression: log(exp(−(x − m)²/2) aˣ/x!) = −(x − m)²/2 + x log a − log x!.
    /// `cases` become terms weighted by indicators.
    pub fn log_of(&self, e: &Expr) -> Expr {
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
                    return constant.log() + self.log_of(&(e / &constant));
                }
                for factor in factors {
                    let sign = self.sign(factor);
                    match factor.exponent().as_i64() {
                        _ if sign.is_nonnegative() => terms.push(self.log_of(factor)),
                        Some(count) if sign.is_nonpositive() && count % 2 != 0 => {
                            terms.push(factor.base().negated().log() * count);
                            rest.push(Expr::int(-1));
                        }
                        _ => rest.push(factor.clone()),
                    }
                }
                // What is left is positive, since the whole is.
                let rest = Expr::mul_all(rest);
                terms.push(if rest.factors().len() == 1 { self.log_of(&rest) } else { rest.log() });
                Expr::add_all(terms)
            }
            (Head::Pow, [base, exponent]) => {
                let is_even = exponent.as_number().is_some_and(|number| number.is_even());
                if self.sign(base).is_nonnegative()
                    || !self.facts().is_whole(exponent)
                    || exponent.as_number().is_some() && !is_even
                {
                    let log = self.log_of(base);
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
                product if !product.factors().iter().any(Expr::is_sum) => self.log_of(&product),
                _ => e.log(),
            },
            _ => e.log(),
        }
    }

    fn log_of_cases(&self, e: &Expr) -> Expr {
        let mut terms = Vec::new();
        for (value, condition) in e.exclusive_branches().into_iter().filter(|(value, _)| !value.is_zero()) {
            let condition = self.simplify_condition(&condition);
            if condition.truth() == Some(false) {
                continue;
            }
            let log = match condition.as_relation() {
                Some((left, Relation::Equal, right)) if left.as_symbol().is_some() => {
                    self.log_of(&value.replace(left, right))
                }
                _ => self.log_of(&value),
            };
            let is_defined_elsewhere = |term: &Expr| {
                let is_partial = |part: &Expr| match (part.head(), part.args()) {
                    (Head::Call(Function::Log), [inner]) => !self.sign(inner).is_positive(),
                    (Head::Pow, [base, exponent]) => {
                        exponent.as_i64().is_none_or(|power| power < 0) && !self.sign(base).is_positive()
                    }
                    _ => false,
                };
                !term.any(&is_partial)
            };
            for term in log.terms() {
                let (partial, total) = term.split_factors(|factor| !is_defined_elsewhere(factor));
                terms.push(
                    total
                        * if partial.is_one() {
                            condition.indicator()
                        } else {
                            Expr::cases([(partial, condition.clone())])
                        },
                );
            }
        }
        Expr::add_all(terms)
    }
}

fn has_denominator(term: &Expr) -> bool {
    term.factors().iter().any(|factor| factor.base().is_sum() && factor.exponent().looks_negative())
}
