//! Sums and products: flattened, sorted, with like terms and like bases merged.

use super::node::Args;
use super::{Constant, Expr, Head, Rational};
use smallvec::SmallVec;
use std::ops::{Add, Div, Mul, Neg, Sub};

type Parts = SmallVec<[Expr; 8]>;

impl Expr {
    /// The terms of a sum; anything else is its own only term.
    #[inline]
    pub fn terms(&self) -> &[Self] {
        if self.is_sum() { self.args() } else { std::slice::from_ref(self) }
    }

    /// The factors of a product, its number included; anything else is its own only factor.
    #[inline]
    pub fn factors(&self) -> &[Self] {
        if matches!(self.head(), Head::Mul) { self.args() } else { std::slice::from_ref(self) }
    }

    #[inline]
    pub fn coefficient_and_factors(&self) -> (Rational, &[Self]) {
        let factors = self.factors();
        match factors[0].as_number() {
            Some(number) => (number.clone(), &factors[1..]),
            None => (Rational::ONE, factors),
        }
    }

    /// Whether it is written with a leading minus.
    #[inline]
    pub fn looks_negative(&self) -> bool {
        self.factors()[0].as_number().is_some_and(Rational::is_negative)
    }

    /// The base of a power; anything else is its own base.
    #[inline]
    pub fn base(&self) -> &Self {
        if matches!(self.head(), Head::Pow) { &self.args()[0] } else { self }
    }

    pub fn exponent(&self) -> Self {
        if matches!(self.head(), Head::Pow) { self.args()[1].clone() } else { Self::one() }
    }

    /// The product of the factors that pass the test, and that of the others.
    pub fn split_factors(&self, test: impl Fn(&Self) -> bool) -> (Self, Self) {
        self.split_product(&test)
    }

    fn split_product(&self, test: &dyn Fn(&Self) -> bool) -> (Self, Self) {
        // Some of a product's factors are already sorted and merged.
        let part = |mut factors: Args| match factors.len() {
            0 => Self::one(),
            1 => factors.remove(0),
            count if count == self.factors().len() => self.clone(),
            _ => Self::node(Head::Mul, factors),
        };
        let (mut passed, mut others) = (Args::new(), Args::new());
        self.factors()
            .iter()
            .for_each(|factor| if test(factor) { &mut passed } else { &mut others }.push(factor.clone()));
        (part(passed), part(others))
    }

    /// The sum of the terms that pass the test, and that of the others.
    pub fn split_terms(&self, test: impl Fn(&Self) -> bool) -> (Self, Self) {
        let (passed, others): (Vec<_>, Vec<_>) =
            self.terms().iter().cloned().partition(&test as &dyn Fn(&Self) -> bool);
        (Self::add_all(passed), Self::add_all(others))
    }

    /// Each term multiplied by the factor.
    pub fn distribute(&self, factor: &Self) -> Self {
        if factor.is_one() {
            return self.clone();
        }
        Self::add_all(self.terms().iter().map(|term| term * factor))
    }

    /// The negative, with a sum's terms negated one by one.
    pub fn negated(&self) -> Self {
        self.distribute(&Self::int(-1))
    }

    pub fn add_all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::sum_of(&mut terms.into_iter())
    }

    pub fn mul_all(factors: impl IntoIterator<Item = Self>) -> Self {
        Self::product_of(&mut factors.into_iter())
    }

    /// Not generic, since a copy for each kind of iterator would be a fifth of the binary.
    #[inline(never)]
    fn sum_of(terms: &mut dyn Iterator<Item = Self>) -> Self {
        let (mut number, mut parts) = (Rational::ZERO, Parts::new());
        let mut terms = terms.filter(|term| !term.is_zero());
        let Some(first) = terms.next() else { return Self::zero() };
        let Some(second) = terms.next() else { return first };
        for term in [first, second].into_iter().chain(terms) {
            gather_terms(&term, &mut number, &mut parts);
            if number.is_too_large() {
                return Self::constant(Constant::TooLarge);
            }
        }
        if let Some(swallowing) = swallowing_term(&parts) {
            return swallowing;
        }
        parts.sort_unstable_by(|a, b| without_number(a).cmp(without_number(b)));
        let mut merged = Args::new();
        if !number.is_zero() {
            merged.push(Self::number(number));
        }
        for like in parts.chunk_by(|a, b| without_number(a) == without_number(b)) {
            if let [only] = like {
                merged.push(only.clone());
                continue;
            }
            let total = like.iter().fold(Rational::ZERO, |total, term| &total + &term.coefficient_and_factors().0);
            if !total.is_zero() {
                merged.push(Self::product_node(total, without_number(&like[0])));
            }
        }
        match merged.len() {
            0 => Self::zero(),
            1 => merged.remove(0),
            _ => Self::node(Head::Add, merged),
        }
    }

    #[inline(never)]
    fn product_of(factors: &mut dyn Iterator<Item = Self>) -> Self {
        let (mut number, mut parts) = (Rational::ONE, Parts::new());
        let mut factors = factors.filter(|factor| !factor.is_one());
        let Some(first) = factors.next() else { return Self::one() };
        let Some(second) = factors.next() else { return first };
        let mut has_constant = false;
        let mut gather = |factor: Self| {
            for part in factor.factors() {
                match part.head() {
                    Head::Number(_) if number.is_too_large() => {}
                    Head::Number(coefficient) => number = &number * coefficient,
                    head => {
                        has_constant |= matches!(head, Head::Constant(_));
                        parts.push(part.clone());
                    }
                }
            }
        };
        gather(first);
        gather(second);
        factors.for_each(gather);
        if has_constant && let Some(fault) = parts.iter().find(|part| part.is_fault()) {
            return fault.clone();
        }
        if number.is_too_large() {
            return Self::constant(Constant::TooLarge);
        }
        if has_constant && parts.iter().any(|part| part.is(Constant::Infinity)) {
            if number.is_zero() {
                return Self::undefined();
            }
            number = number.signum().into();
        }
        if number.is_zero() {
            return Self::zero();
        }
        parts.sort_unstable_by(|a, b| a.base().cmp(b.base()));
        if parts.windows(2).all(|pair| pair[0].base() != pair[1].base()) {
            return Self::product_node(number, &parts);
        }
        let (mut merged, mut settled) = (Parts::new(), true);
        for like in parts.chunk_by(|a, b| a.base() == b.base()) {
            if let [only] = like {
                merged.push(only.clone());
                continue;
            }
            let power = like[0].base().pow(Self::add_all(like.iter().map(Self::exponent)));
            settled &= power.base() == like[0].base() && !matches!(power.head(), Head::Number(_) | Head::Mul);
            merged.push(power);
        }
        if settled {
            return Self::product_node(number, &merged);
        }
        merged.push(Self::number(number));
        Self::mul_all(merged)
    }

    fn product_node(number: Rational, factors: &[Self]) -> Self {
        match factors {
            [] => Self::number(number),
            [only] if number.is_one() => only.clone(),
            _ => {
                let mut args = Args::with_capacity(factors.len() + usize::from(!number.is_one()));
                if !number.is_one() {
                    args.push(Self::number(number));
                }
                factors.iter().for_each(|factor| args.push(factor.clone()));
                Self::node(Head::Mul, args)
            }
        }
    }
}

fn without_number(term: &Expr) -> &[Expr] {
    let factors = term.factors();
    &factors[usize::from(factors[0].as_number().is_some())..]
}

/// A number times a sum is opened here, so that x − (x + 1) cancels.
fn gather_terms(term: &Expr, number: &mut Rational, parts: &mut Parts) {
    match (term.head(), term.args()) {
        (Head::Number(value), _) => *number = &*number + value,
        (Head::Add, inner) => inner.iter().for_each(|inner| gather_terms(inner, number, parts)),
        (Head::Mul, [factor, sum]) if factor.as_number().is_some() && sum.is_sum() => {
            sum.args().iter().for_each(|inner| gather_terms(&(factor * inner), number, parts));
        }
        _ => parts.push(term.clone()),
    }
}

fn swallowing_term(parts: &[Expr]) -> Option<Expr> {
    if let Some(fault) = parts.iter().find(|part| part.is_fault()) {
        return Some(fault.clone());
    }
    let mut infinite = parts.iter().filter(|part| part.is_infinite());
    let first = infinite.next()?;
    Some(if infinite.all(|other| other == first) { first.clone() } else { Expr::undefined() })
}

macro_rules! operator {
    ($name:ident, $method:ident, |$left:ident, $right:ident| $result:expr) => {
        impl<T: Into<Expr>> $name<T> for Expr {
            type Output = Expr;

            #[allow(clippy::suspicious_arithmetic_impl)]
            fn $method(self, other: T) -> Expr {
                #[inline(never)]
                fn apply($left: Expr, $right: Expr) -> Expr {
                    $result
                }
                apply(self, other.into())
            }
        }

        impl<T: Into<Expr>> $name<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.clone().$method(other)
            }
        }
    };
}

operator!(Add, add, |left, right| Expr::add_all([left, right]));
operator!(Sub, sub, |left, right| Expr::add_all([left, -right]));
operator!(Mul, mul, |left, right| Expr::mul_all([left, right]));
operator!(Div, div, |left, right| Expr::mul_all([left, right.recip()]));

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        -&self
    }
}

impl Neg for &Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        match self.coefficient_and_factors() {
            _ if self.is_fault() => self.clone(),
            (number, factors) => Expr::product_node(-&number, factors),
        }
    }
}

impl std::iter::Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        Self::add_all(terms)
    }
}

impl std::iter::Product for Expr {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        Self::mul_all(factors)
    }
}
