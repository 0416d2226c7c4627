//! The normal form handed back as expressions: expanded, factored, or collected.

use super::Context;
use super::normal::Product;
use crate::expr::{Expr, Rational};

/// Among more brackets than this, no pair is looked for.
const MAX_REJOINED: usize = 12;

/// A number times powers of factors that could not be split further.
pub struct Factored {
    pub coefficient: Rational,
    pub factors: Vec<(Expr, Rational)>,
}

impl Context {
    /// A sum of terms, each a product of powers of kernels over the common, factored denominator.
    pub fn expand(&self, e: &Expr) -> Expr {
        self.normal(e).map_or_else(|| e.clone(), |fraction| self.fraction_expr(&fraction))
    }

    /// One product of powers, gathered for each base: x^(a − 1) exp(−bx + c) (1 + x)² b^a.
    pub fn factor(&self, e: &Expr) -> Expr {
        self.product(e).map_or_else(|| e.clone(), |product| self.product_expr(&product))
    }

    /// The factors apart, each symbolic power by itself. A polynomial whose sign is known is turned to be positive.
    pub fn factors(&self, e: &Expr) -> Factored {
        let whole = || (Rational::ONE, vec![(e.clone(), Rational::ONE)]);
        let (coefficient, factors) = self.product(e).map_or_else(whole, |product| self.pieces(&product));
        Factored { coefficient, factors }
    }

    pub(super) fn product_expr(&self, product: &Product) -> Expr {
        let (number, pieces) = self.pieces(product);
        let power = |(base, exponent)| self.power_of(&base, exponent);
        self.rejoined(&pieces.into_iter().map(power).chain([number.into()]).product())
    }

    /// Factors with one exponent that multiply out to two terms are joined again: (1 − ρ)(1 + ρ) is 1 − ρ².
    fn rejoined(&self, product: &Expr) -> Expr {
        let sums: Vec<&Expr> = product.factors().iter().filter(|factor| factor.base().is_sum()).collect();
        for (index, first) in sums.iter().enumerate().filter(|_| sums.len() <= MAX_REJOINED) {
            for second in sums[index + 1..].iter().filter(|second| second.exponent() == first.exponent()) {
                if first.base().symbols().iter().all(|symbol| second.base().symbols().contains(symbol))
                    && let Some(joined) = self.normal(&(first.base() * second.base()))
                    && joined.numerator.len() == 2
                {
                    let others = product.factors().iter().filter(|factor| factor != first && factor != second).cloned();
                    return self.rejoined(&others.chain([self.fraction_expr(&joined).pow(first.exponent())]).product());
                }
            }
        }
        product.clone()
    }

    /// `e` as Σ aⱼ·bⱼ, as pairs (aⱼ, bⱼ), where no aⱼ passes `inside`, and each bⱼ is 1 or a distinct product of the kernels
    /// and denominators that do. A kernel such as log(1 + θx) stays whole, so test the bⱼ if you need a true separation.
    pub fn separate(&self, e: &Expr, inside: &dyn Fn(&Expr) -> bool) -> Vec<(Expr, Expr)> {
        // Terms go one at a time, so that a denominator in one does not hide the others' statistics.
        let mut groups: std::collections::BTreeMap<Expr, Vec<_>> = Default::default();
        let separated = e.terms().iter().try_for_each(|term| {
            let pairs = self.separated(&*self.normal(term)?, inside)?;
            pairs.into_iter().for_each(|(outside, inner)| groups.entry(inner).or_default().push(outside));
            Some(())
        });
        let pair =
            |(inner, parts): (Expr, Vec<_>)| Some((self.product_expr(&self.factorise(&self.add(&parts)?)?), inner));
        match separated.and_then(|()| groups.into_iter().map(pair).collect::<Option<Vec<_>>>()) {
            Some(pairs) => pairs.into_iter().filter(|(outside, _)| !outside.is_zero()).collect(),
            None if inside(e) => vec![(Expr::one(), e.clone())],
            None => vec![(e.clone(), Expr::one())],
        }
    }

    /// The coefficients of 1, k, k², ... if `e` is a polynomial in the kernel (a symbol, or a part such as log x).
    /// For a symbol, none of them holds it. The list is never empty.
    pub fn coefficients(&self, e: &Expr, kernel: &Expr) -> Option<Vec<Expr>> {
        const MAX_DEGREE: i64 = 200;
        let kernel = self.expand(kernel);
        let inside = |part: &Expr| match kernel.as_symbol() {
            Some(symbol) => part.has(symbol),
            None => kernel.factors().iter().any(|factor| {
                factor.base() == part.base() && (part.exponent() / factor.exponent()).as_number().is_some()
            }),
        };
        let mut coefficients = vec![Expr::zero()];
        for (outside, inner) in self.separated(&*self.normal(e)?, &inside)? {
            let (number, rest) = kernel.coefficient_and_factors();
            let degree = match inner.factors().iter().find(|factor| Some(factor.base()) == rest.first().map(Expr::base))
            {
                Some(factor) => self.expand(&(factor.exponent() / rest[0].exponent())).as_i64()?,
                None => 0,
            };
            let scale = Expr::number(number).pow(degree);
            if !(0..=MAX_DEGREE).contains(&degree) || !self.are_equal(&(&inner * &scale), &kernel.pow(degree)) {
                return None;
            }
            coefficients.resize(coefficients.len().max(degree as usize + 1), Expr::zero());
            coefficients[degree as usize] = self.product_expr(&self.factorise(&outside)?) / scale;
        }
        Some(coefficients)
    }
}
