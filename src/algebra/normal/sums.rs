//! Aggregates over the sample in the normal form: Σ(x − μ)² = Σx² − 2μΣx + nμ².

use super::Fraction;
use crate::algebra::Context;
use crate::algebra::polynomial::{KernelId, Monomial, Polynomial};
use crate::expr::{Aggregate, Expr, Function, Head, Rational, Relation, Sample};

/// Which kernels stand for the sums. Deciding uses `Sums`; the others give forms to read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Atoms {
    Sums,
    Means,
    /// Means, with Σuv written through Σ(u − ū)(v − v̄).
    Centred,
    /// Sums, with the count of this member of a finite support written through the others, in place of the last one's.
    CountsWithout(u8),
    /// Each aggregate as it is written.
    AsWritten,
}

impl Context {
    /// Within this, sums over the sample are not opened, except to decide a sign or to simplify.
    pub fn keeping_sums<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_atoms(Atoms::AsWritten, work)
    }

    pub(super) fn normal_aggregate(&self, e: &Expr) -> Option<Fraction> {
        let (aggregate, sample, body) = e.as_aggregate()?;
        match aggregate {
            _ if self.atoms.get() == Atoms::AsWritten => Some(self.kernel(e)),
            Aggregate::Sum => self.normal_sum(&sample, body),
            Aggregate::Mean => self.normal_of(&(sample.sum(body) / &sample.size)),
            Aggregate::Product => self.normal_product(&sample, body),
            _ => self.normal_extreme(e, aggregate, &sample, body),
        }
    }

    fn normal_sum(&self, sample: &Sample, body: &Expr) -> Option<Fraction> {
        if body.is_sum() {
            return self
                .add(&body.terms().iter().map(|term| self.normal(&sample.sum(term))).collect::<Option<Vec<_>>>()?);
        }
        let in_row = |e: &Expr| e.has_row_of(sample.block);
        let summand = self.normal(body)?;
        let mut parts = Vec::new();
        for fraction in self.row_fractions(&summand, sample.block).unwrap_or_else(|| vec![(*summand).clone()]) {
            for (outside, inside) in self.separated(&fraction, &in_row)? {
                parts.push(self.multiply(&outside, &self.sum_of_atom(sample, &inside)?)?);
            }
        }
        self.add(&parts)
    }

    /// Partial fractions in the row, where they bring in no new divisor that may be 0.
    fn row_fractions(&self, summand: &Fraction, block: u8) -> Option<Vec<Fraction>> {
        let in_row = |kernel: &KernelId| self.kernel_expr(*kernel).has_row_of(block);
        let mut kernels: Vec<KernelId> =
            summand.denominator.iter().flat_map(|(factor, _)| factor.kernels()).filter(in_row).collect();
        kernels.dedup();
        let [kernel] = kernels[..] else { return None };
        let parts = self.apart(summand, kernel)?;
        let is_safe = |part: &Fraction| {
            let below = part
                .numerator
                .content()
                .0
                .powers()
                .iter()
                .filter(|power| power.1 < 0 && !in_row(&power.0))
                .map(|power| self.kernel_expr(power.0))
                .collect::<Vec<_>>();
            let new =
                part.denominator.iter().filter(|(factor, _)| summand.denominator.iter().all(|(own, _)| own != factor));
            below
                .into_iter()
                .chain(new.map(|(factor, _)| self.polynomial_expr(factor)))
                .all(|divisor| self.sign(&divisor).is_nonzero())
        };
        parts.iter().all(is_safe).then_some(parts)
    }

    /// The fraction as Σ aⱼ·bⱼ, where each bⱼ is a distinct product of the kernels and denominators that pass the test.
    pub(in crate::algebra) fn separated(
        &self,
        fraction: &Fraction,
        inside: &dyn Fn(&Expr) -> bool,
    ) -> Option<Vec<(Fraction, Expr)>> {
        let inner: Vec<KernelId> =
            fraction.kernels().into_iter().filter(|&kernel| inside(&self.kernel_expr(kernel))).collect();
        let is_inner = |kernel| inner.binary_search(&kernel).is_ok();
        let (below_inside, below): (Vec<_>, Vec<_>) = fraction
            .denominator
            .iter()
            .cloned()
            .partition(|(factor, _)| factor.powers().any(|power| is_inner(power.0)));
        let reciprocal = self.reciprocal_expr(&below_inside);
        let (sign, reciprocal) = if reciprocal.looks_negative() { (-1, -reciprocal) } else { (1, reciprocal) };
        let split = |(monomial, number): &(Monomial, Rational)| {
            let outside = monomial.filtered(|kernel| !is_inner(kernel));
            (monomial.filtered(is_inner), (outside, number * &sign.into()))
        };
        let mut terms: Vec<_> = fraction.numerator.terms().iter().map(split).collect();
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        let below = Fraction { numerator: Polynomial::one(), denominator: below };
        let pair = |like: &[(Monomial, _)]| {
            let outside = Polynomial::from_terms(like.iter().map(|(_, term)| Clone::clone(term)).collect());
            Some((self.multiply(&outside.into(), &below)?, self.term_expr(&like[0].0, &Rational::ONE) * &reciprocal))
        };
        terms.chunk_by(|a, b| a.0 == b.0).map(pair).collect()
    }

    fn sum_of_atom(&self, sample: &Sample, body: &Expr) -> Option<Fraction> {
        if !body.has_row_of(sample.block) {
            return self.normal_of(&sample.sum(body));
        }
        if let Some(simpler) =
            pinned_by_indicator(body).or_else(|| self.on_two_values(body)).or_else(|| self.last_count(body))
        {
            return self.normal_of(&sample.sum(&simpler));
        }
        let mean = |body: &Expr| sample.mean(body);
        match (self.atoms.get(), pair_of_factors(body)) {
            (Atoms::Sums | Atoms::CountsWithout(_), _) => Some(self.kernel(&sample.sum(body))),
            (Atoms::Centred, Some([u, v])) => {
                let centred = self.kernel(&sample.sum(&((&u - mean(&u)) * (&v - mean(&v)))));
                self.add(&[centred, self.normal_of(&(&sample.size * mean(&u) * mean(&v)))?])
            }
            _ => self.multiply(&self.kernel(&mean(body)), &*self.normal(&sample.size)?),
        }
    }

    /// On {0, 1}, x² and ind(x = 1) are x, and ind(x = 0) is 1 − x.
    fn on_two_values(&self, body: &Expr) -> Option<Expr> {
        body.factors().iter().find_map(|factor| {
            let symbol = match factor.as_call(Function::Ind) {
                Some([condition]) => {
                    condition.as_relation().filter(|(_, _, right)| right.as_number().is_some())?.0.as_symbol()?
                }
                _ => factor.base().as_symbol().filter(|_| factor.exponent().as_i64().is_some_and(|power| power > 1))?,
            };
            let domain = self.facts().domain(symbol);
            (domain.whole && domain.from().is_zero() && domain.to().is_one()).then_some(())?;
            let [low, high] = [0, 1].map(|value| factor.substitute(symbol, &value.into()));
            Some(body / factor * (&low + (high - &low) * symbol))
        })
    }

    /// The counts of a finite support add up to n, so the last is written through the others.
    fn last_count(&self, body: &Expr) -> Option<Expr> {
        let condition = &body.as_call(Function::Ind)?[0];
        let (left, relation, right) = condition.as_relation()?;
        if relation != Relation::Equal {
            let is_above = matches!(relation, Relation::Greater | Relation::GreaterEqual);
            return (is_above != (self.atoms.get() == Atoms::CountsWithout(0)))
                .then(|| Expr::one() - condition.complement().indicator());
        }
        let mut members = self
            .facts()
            .domain(left.as_symbol()?)
            .members()
            .filter(|members| members.iter().all(|member| member.as_number().is_some()))?;
        let index = if let Atoms::CountsWithout(index) = self.atoms.get() {
            usize::from(index)
        } else {
            members.len().checked_sub(1)?
        };
        (members.get(index)? == right).then(|| members.remove(index))?;
        Some(Expr::one() - members.iter().map(|member| left.equals(member).indicator()).sum::<Expr>())
    }

    fn normal_product(&self, sample: &Sample, body: &Expr) -> Option<Fraction> {
        if self.product(body)?.number.is_zero() {
            return Some(Fraction::default());
        }
        let signed = self.signed(body)?;
        let (mut exponent, mut rest) = (Vec::new(), vec![signed.rest()]);
        for (base, power) in signed.nonnegative {
            if self.sign(&base).is_positive() { exponent.push(base.log() * power) } else { rest.push(base.pow(power)) }
        }
        let (inside, outside) = Expr::mul_all(rest).split_factors(|factor| factor.has_row_of(sample.block));
        let opened = self.normal(&(sample.sum(&Expr::add_all(exponent)).exp() * outside.pow(&sample.size)))?;
        if inside.is_one() {
            Some((*opened).clone())
        } else {
            self.multiply(&opened, &self.kernel(&sample.product(&inside)))
        }
    }

    /// A monotone function comes outside: min(log x) = log min(x), and max(1/x) = 1/min(x).
    fn normal_extreme(&self, e: &Expr, aggregate: Aggregate, sample: &Sample, body: &Expr) -> Option<Fraction> {
        let body = self.canonical(body)?;
        let in_row = |e: &Expr| e.has_row_of(sample.block);
        let rebuilt = |rises: bool, inner: &Expr| match (aggregate, rises) {
            (Aggregate::Min, false) => sample.max(inner),
            (Aggregate::Max, false) => sample.min(inner),
            (Aggregate::Order, true) => sample.order(inner, &e.args()[2]),
            (Aggregate::Order, false) => sample.order(inner, &(&sample.size + 1 - &e.args()[2])),
            _ => sample.aggregate(aggregate, inner),
        };
        let (varying, fixed) = body.split_terms(in_row);
        let (inner, slope) = varying.split_factors(in_row);
        let slope_sign = self.sign(&slope);
        if inner != body && (slope_sign.is_nonnegative() || slope_sign.is_nonpositive()) {
            return self.normal_of(&(fixed + slope * rebuilt(slope_sign.is_nonnegative(), &inner)));
        }
        let rows: Vec<_> = body
            .symbols()
            .into_iter()
            .filter(|symbol| symbol.row_of() == Some(sample.block) && body.has(symbol))
            .collect();
        if let [row] = &rows[..]
            && body.as_symbol().is_none()
            && aggregate != Aggregate::Median
            && let Some(rises) = self.monotonicity(&body, row)
        {
            return self.normal_of(&body.substitute(row, &rebuilt(rises, &row.expr())));
        }
        match rebuilt(true, &body) {
            kept if matches!(kept.head(), Head::Over(..)) => Some(self.kernel(&kept)),
            plain => self.normal_of(&plain),
        }
    }
}

/// x·ind(x = 3) is 3·ind(x = 3).
fn pinned_by_indicator(body: &Expr) -> Option<Expr> {
    body.factors().iter().find_map(|factor| {
        let (left, Relation::Equal, right) = factor.as_call(Function::Ind)?[0].as_relation()? else { return None };
        let (symbol, rest) = (left.as_symbol().filter(|_| right.free_block().is_none())?, body / factor);
        rest.has(symbol).then(|| rest.substitute(symbol, right) * factor).filter(|pinned| !pinned.is_fault())
    })
}

/// The body as u·v, where that is a square or two plain factors.
fn pair_of_factors(body: &Expr) -> Option<[Expr; 2]> {
    match body.factors() {
        [square] if square.exponent().as_i64() == Some(2) => Some([square.base().clone(), square.base().clone()]),
        [u, v]
            if u.base() == u
                && v.base() == v
                && !body.any(&|part| part.as_call(Function::Ind).is_some() || part.has_parameter()) =>
        {
            Some([u.clone(), v.clone()])
        }
        _ => None,
    }
}
