//! Signs of statistics: one row at a time, by Jensen's inequality, or between a statistic's own bounds.

use super::{Sign, best_of};
use crate::algebra::Context;
use crate::expr::{Aggregate, Bound, Expr, Function, Rational, Sample};

impl Context {
    pub(super) fn sign_over_sample(&self, e: &Expr) -> Option<Sign> {
        let statistics = e.find_all(&|part| part.as_aggregate().is_some());
        let (_, sample, _) = statistics.last()?.as_aggregate()?;
        if e.has_row_of(sample.block) {
            return None;
        }
        let of_kind = |kind| {
            statistics
                .iter()
                .filter(|statistic| {
                    statistic.as_aggregate().is_some_and(|(own, over, _)| own == kind && over == sample)
                })
                .cloned()
                .collect::<Vec<_>>()
        };
        let sums = of_kind(Aggregate::Sum);
        let by_rows = || {
            let row = self.sign(&self.summand(e, &sample, &sums)?);
            Some(row.plus(row))
        };
        let by_jensen = || sums.iter().find_map(|centre| self.sign_by_jensen(e, &sample, &sums, centre));
        let by_cauchy_schwarz = || self.sign_by_cauchy_schwarz(e, &sample, &sums);
        // Each statistic that is tried starts this search again on the others.
        let tries = match statistics.len() {
            0..=4 => 3,
            5..=8 => 1,
            _ => 0,
        };
        let by_bounds = || {
            statistics.iter().rev().take(tries).find_map(|statistic| self.sign_within_bounds(e, statistic, &statistics))
        };
        // An extreme is one of the rows.
        let as_one_row = || match &[of_kind(Aggregate::Min), of_kind(Aggregate::Max)].concat()[..] {
            [.., extreme] if sums.is_empty() => Some(self.sign(&e.replace(extreme, &extreme.args()[0]))),
            _ => None,
        };
        Some(best_of(Sign::UNKNOWN, None, &[&by_rows, &as_one_row, &by_cauchy_schwarz, &by_jensen, &by_bounds]))
    }

    /// The s for which e = Σs, if e is linear in these sums: Σx − nr = Σ(x − r).
    pub(in crate::algebra) fn summand(&self, e: &Expr, sample: &Sample, sums: &[Expr]) -> Option<Expr> {
        let share = |term: &Expr| match term.split_factors(|factor| sums.iter().any(|sum| factor.contains(sum))) {
            (one, rest) if one.is_one() => Some(rest / &sample.size),
            (sum, rest) => sums.contains(&sum).then(|| rest * &sum.args()[0]),
        };
        e.terms().iter().map(share).sum::<Option<Expr>>().filter(|_| !sums.is_empty() && !e.has_row_of(sample.block))
    }

    /// Σs(u) ≥ n·s(ū) for a convex s.
    fn sign_by_jensen(&self, e: &Expr, sample: &Sample, sums: &[Expr], centre: &Expr) -> Option<Sign> {
        let others: Vec<Expr> = sums.iter().filter(|sum| *sum != centre).cloned().collect();
        let (summand, inner) = (self.summand(e, sample, &others)?, &centre.args()[0]);
        let [row] = &inner.symbols().into_iter().filter(|symbol| symbol.row_of().is_some()).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let at_mean = summand.rewrite(&|part| {
            if part == inner { Some(centre / &sample.size) } else { part.as_aggregate().map(|_| part.clone()) }
        });
        // A second variable in the summand may cancel at the mean, and still weight the rows.
        let has_another =
            summand.symbols().iter().any(|other| other != row && other.row_of().is_some() && summand.has(other));
        if has_another || at_mean.has_row_of(sample.block) || !self.is_continuous(&summand, row) {
            return None;
        }
        let by_inner = |e: &Expr| e.derivative(row) / inner.derivative(row);
        let is_smooth = !summand.any(&|part| part.has(row) && part.as_call(Function::Abs).is_some());
        let curvature = Some(self.sign_between_members(&by_inner(&by_inner(&summand)), row))
            .filter(|sign| is_smooth && sign.is_one_sided())?;
        Some(self.sign(&at_mean).plus(curvature.or(Sign::ZERO))).filter(|sign| sign.is_one_sided())
    }

    /// Σa·Σb ≥ (Σc)² where a and b are not negative and ab = c²; n is the sum of 1.
    fn sign_by_cauchy_schwarz(&self, e: &Expr, sample: &Sample, sums: &[Expr]) -> Option<Sign> {
        let (minus, plus): (Vec<&Expr>, Vec<&Expr>) =
            Some(e).filter(|e| e.terms().len() <= 6)?.terms().iter().partition(|term| term.looks_negative());
        plus.iter().flat_map(|plus| minus.iter().map(move |minus| (*plus, *minus))).find_map(|(plus, minus)| {
            let common: Expr =
                plus.factors().iter().filter(|factor| (-minus).factors().contains(factor)).cloned().product();
            let pair = self.sign_of_pair(&(plus / &common), &(minus / &common), sample, sums)?;
            Some(pair.times(self.sign(&common)).plus(self.sign(&(e - plus - minus)))).filter(|sign| sign.is_one_sided())
        })
    }

    fn sign_of_pair(&self, plus: &Expr, minus: &Expr, sample: &Sample, sums: &[Expr]) -> Option<Sign> {
        let bodies = |term: &Expr| {
            let body = |base: &Expr| {
                if *base == sample.size {
                    Some(Expr::one())
                } else {
                    sums.contains(base).then(|| base.args()[0].clone())
                }
            };
            match term.factors() {
                [square] if square.exponent().as_i64() == Some(2) => Some([body(square.base())?, body(square.base())?]),
                [a, b] => Some([body(a)?, body(b)?]),
                _ => None,
            }
        };
        let (plus, minus) = (bodies(plus)?, bodies(&-minus)?);
        let dominates = |[a, b]: &[Expr; 2], [c, d]: &[Expr; 2]| {
            c == d
                && self.sign(a).is_nonnegative()
                && self.sign(b).is_nonnegative()
                && self.are_equal(&(a * b), &c.pow(2))
        };
        dominates(&plus, &minus)
            .then_some(Sign::NONNEGATIVE)
            .or_else(|| dominates(&minus, &plus).then_some(Sign::NONPOSITIVE))
    }

    /// The sign as a polynomial in one statistic, between the ends of that statistic's range.
    fn sign_within_bounds(&self, e: &Expr, statistic: &Expr, all: &[Expr]) -> Option<Sign> {
        let (aggregate, sample, body) =
            statistic.as_aggregate().filter(|(aggregate, ..)| *aggregate != Aggregate::Product)?;
        let coefficients = self
            .coefficients(e, statistic)
            .filter(|parts| parts.len() > 1 && parts.iter().all(|part| !part.contains(statistic)))?;
        let (range, domain) =
            (self.range(body), body.as_symbol().map(|symbol| self.facts().domain(symbol)).unwrap_or_default());
        let end = |extreme: Expr, declared: Option<Bound>, numeric: Option<(Rational, bool)>| {
            let bound = Bound::closed(&extreme).filter(|_| extreme != *statistic && all.contains(&extreme));
            let bound = bound
                .or(declared.filter(|bound| bound.value.free_block().is_none()))
                .or(numeric.and_then(|(edge, closed)| Bound::finite(edge.into(), closed)))?;
            Some(if aggregate == Aggregate::Sum { Bound { value: bound.value * &sample.size, ..bound } } else { bound })
        };
        let (lower, upper) =
            (end(sample.min(body), domain.lower, range.lower), end(sample.max(body), domain.upper, range.upper));
        self.sign_between(&coefficients, &lower, &upper).filter(|sign| sign.is_one_sided())
    }
}
