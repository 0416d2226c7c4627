//! Powers, roots and exponentials.

use super::{Constant, Expr, Function, Head, Rational, Role};
use smallvec::smallvec;

impl Expr {
    pub fn pow(&self, exponent: impl Into<Self>) -> Self {
        self.raised(exponent.into())
    }

    #[inline(never)]
    fn raised(&self, exponent: Self) -> Self {
        if self.is_fault() || exponent.is_one() {
            return self.clone();
        }
        if exponent.is_fault() {
            return exponent;
        }
        if exponent.is_zero() || self.is_one() {
            return Self::one();
        }
        self.rewritten_power(&exponent).unwrap_or_else(|| Self::node(Head::Pow, smallvec![self.clone(), exponent]))
    }

    pub fn recip(&self) -> Self {
        self.pow(-1)
    }

    pub fn sqrt(&self) -> Self {
        self.pow(Self::ratio(1, 2))
    }

    pub fn exp(&self) -> Self {
        Self::constant(Constant::E).pow(self)
    }

    fn rewritten_power(&self, exponent: &Self) -> Option<Self> {
        let number = exponent.as_number();
        let is_whole = number.is_some_and(Rational::is_integer);
        match (self.head(), self.args()) {
            (Head::Number(base), _) => power_of_number(base, number?),
            (Head::Constant(Constant::Infinity), _) => {
                number.map(|number| if number.is_positive() { self.clone() } else { Self::zero() })
            }
            (Head::Constant(Constant::E), _) if exponent.is_infinite() => {
                Some(if exponent.looks_negative() { Self::zero() } else { exponent.clone() })
            }
            (Head::Constant(Constant::E), _) => match exponent.coefficient_and_factors() {
                (multiple, [only]) => only.as_call(Function::Log).map(|inner| inner[0].pow(multiple)),
                _ => None,
            },
            (Head::Pow, [base, inner]) => {
                // A fractional power is real only where its base is not negative.
                let is_root = inner.as_number().is_some_and(|inner| !inner.is_integer());
                (is_whole || is_root || base.is_plainly_positive()).then(|| base.pow(inner * exponent))
            }
            (Head::Mul, factors) if is_whole => Some(factors.iter().map(|factor| factor.pow(exponent)).product()),
            (Head::Call(Function::Abs), [inner]) if number.is_some_and(Rational::is_even) => Some(inner.pow(exponent)),
            (Head::Call(Function::Ind), _) if number.is_some_and(Rational::is_positive) => Some(self.clone()),
            _ => None,
        }
    }

    /// Positive whatever is assumed.
    pub fn is_plainly_positive(&self) -> bool {
        match self.head() {
            Head::Number(number) => number.is_positive(),
            Head::Constant(_) => !self.is_fault(),
            Head::Symbol(symbol) => matches!(symbol.role(), Role::Square | Role::Size),
            Head::Add | Head::Mul => self.args().iter().all(Self::is_plainly_positive),
            Head::Pow => self.base().is_plainly_positive(),
            _ => false,
        }
    }
}

/// √8 = 2√2, and (1/2)^(1/2) = 2^(−1/2).
fn power_of_number(base: &Rational, exponent: &Rational) -> Option<Expr> {
    if base.is_zero() {
        return Some(if exponent.is_positive() { Expr::zero() } else { Expr::undefined() });
    }
    if exponent.is_integer() {
        if base.abs().is_one() {
            return Some(Expr::int(if exponent.is_even() { 1 } else { -1 }));
        }
        let exact = exponent.to_i64().and_then(|exponent| base.pow(exponent));
        return Some(exact.map_or_else(|| Expr::constant(Constant::TooLarge), Expr::number));
    }
    let (top, degree) = exponent.small().filter(|&(_, degree)| degree <= 1000)?;
    if base.is_negative() {
        return Some(Expr::undefined());
    }
    if !base.is_integer() {
        let part = |whole: Rational, exponent: Rational| Expr::number(whole).pow(exponent);
        return Some(part(base.numerator(), exponent.clone()) * part(base.denominator(), -exponent));
    }
    if let Some(root) = base.root(degree as u32) {
        return Some(Expr::number(root).pow(top));
    }
    let mut outside = Rational::ONE;
    for (prime, count) in base.prime_powers() {
        outside = &outside * &prime.pow(count / degree)?;
    }
    if outside.is_one() && top.abs() < degree {
        return None;
    }
    let inside = Expr::number(base / &outside.pow(degree)?);
    Some(Expr::number(outside).pow(top) * inside.pow(top / degree) * inside.pow(Expr::ratio(top % degree, degree)))
}
