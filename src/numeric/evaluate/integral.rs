//! The value of an integral or a series.

use super::{Point, Scope};
use crate::expr::{Expr, Function, Head, Symbol};
use crate::numeric::quadrature::{Stretch, integrate, sum_series};
use crate::numeric::roots::find_root;

/// Enough for a double integral, but not for a triple one.
const MAX_TERMS: u32 = 400_000;
/// Short sums may lie deeper than integrals can.
const MAX_NESTING: usize = 12;
/// Of the arguments of one `min` or `max`.
const MAX_PAIRS: usize = 45;

impl Point {
    pub(super) fn total(&self, e: &Expr, scope: &Scope) -> Option<f64> {
        let [body, bound, from, to] = e.args() else { return None };
        let (variable, from, to) = (bound.as_symbol()?, self.walk(from, scope), self.walk(to, scope));
        let is_outermost = self.terms_left.get().is_none();
        if is_outermost && nesting(e) > MAX_NESTING {
            return None;
        }
        self.terms_left.set(Some(self.terms_left.get().unwrap_or(MAX_TERMS)));
        let is_spent = || self.terms_left.get() == Some(0);
        let term = |at: f64| {
            self.terms_left.update(|left| left.map(|left| left.saturating_sub(1)));
            if is_spent() { f64::NAN } else { self.walk(body, &Scope::Value(variable, at, scope)) }
        };
        let total = match e.head() {
            Head::Integral => {
                integrate(term, from, to, &self.kinks(body, variable, Stretch::new(from.min(to), from.max(to)), scope))
            }
            _ => sum_series(term, from, to),
        };
        let value = total.filter(|_| !is_spent()).map(|estimate| estimate.value);
        self.terms_left.update(|left| left.filter(|_| !is_outermost));
        value
    }

    /// Where a condition flips, an argument of |·| changes sign, or a least or greatest value changes hands.
    fn kinks(&self, body: &Expr, variable: &Symbol, range: Stretch, scope: &Scope) -> Vec<f64> {
        let mut pairs = Vec::new();
        compared_sides(body, variable, &mut pairs);
        pairs.sort_by_cached_key(|sides| (sides[0].size() + sides[1].size(), sides.clone()));
        pairs.dedup();
        let mut kinks = Vec::new();
        for sides in pairs {
            let gap = |at: f64| {
                let [left, right] = sides.each_ref().map(|side| self.walk(side, &Scope::Value(variable, at, scope)));
                left - right
            };
            if sides.iter().all(|side| is_linear(side, variable)) {
                kinks.push(1.0 - gap(1.0) / (gap(2.0) - gap(1.0)));
                continue;
            }
            // The grid is set off from the round numbers, where poles lie.
            let grid = (-96..=96).map(|step| range.point(f64::from(step) / 8.0 + 0.01));
            // A narrow event lies about a kink of its own condition.
            let places = grid.chain(kinks.iter().copied().filter(|&at| range.contains(at)));
            let mut signs: Vec<(f64, f64)> = places.map(|at| (at, gap(at))).filter(|(_, gap)| !gap.is_nan()).collect();
            signs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let flips = signs.windows(2).filter(|pair| (pair[0].1 > 0.0) != (pair[1].1 > 0.0));
            kinks.extend(flips.filter_map(|pair| find_root(gap, pair[0].0, pair[1].0)));
        }
        kinks
    }
}

fn nesting(e: &Expr) -> usize {
    let inside = e.args().iter().filter(|part| part.has_integral()).map(nesting).max();
    inside.unwrap_or(0) + usize::from(matches!(e.head(), Head::Integral | Head::Series))
}

fn compared_sides(e: &Expr, variable: &Symbol, pairs: &mut Vec<[Expr; 2]>) {
    if !e.has(variable) {
        return;
    }
    match (e.head(), e.args()) {
        (Head::Call(Function::Abs | Function::Sign), [inner]) => pairs.push([inner.clone(), Expr::zero()]),
        (Head::Relation(_) | Head::Call(Function::Min | Function::Max), sides) => {
            let later = |at: usize| sides[at + 1..].iter().map(move |other| [sides[at].clone(), other.clone()]);
            pairs.extend((0..sides.len()).flat_map(later).take(MAX_PAIRS));
        }
        _ => {}
    }
    e.args().iter().for_each(|arg| compared_sides(arg, variable, pairs));
}

fn is_linear(e: &Expr, variable: &Symbol) -> bool {
    let mut varying = e.args().iter().filter(|part| part.has(variable));
    match e.head() {
        Head::Add => varying.all(|term| is_linear(term, variable)),
        Head::Mul => varying.next().is_none_or(|factor| is_linear(factor, variable)) && varying.next().is_none(),
        _ => varying.next().is_none(),
    }
}
