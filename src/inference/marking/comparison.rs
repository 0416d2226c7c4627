//! Whether two expressions are equal wherever both have a value: proved, agreeing numerically, or refuted at a point.

use super::precise::{Precision, Real, to_f64};
use crate::algebra::Context;
use crate::expr::{Expr, Function, Symbol};
use crate::inference::sufficiency::sampler::{Grain, Sampler, rows_needed};
use crate::numeric::evaluate::Point;
use crate::probability::integration::is_closed_form;
use dashu_float::ops::Abs;

/// About 60 and 120 digits. A gap that is rounding error shrinks from one to the other, and a real one stays.
const BITS: [usize; 2] = [200, 400];
const PRECISE_POINTS: usize = 12;
const PROOF_EFFORT: usize = 400_000;
const MOST_THRESHOLDS: usize = 4;
const MOST_ROWS: f64 = 300.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Proof,
    HighPrecision,
    /// Integrals, series and quantiles are evaluated in double precision only.
    DoublePrecision,
}

pub enum Comparison {
    Equal(Evidence),
    Different(Counterexample),
    Undecided,
}

pub struct Counterexample {
    pub point: Point,
    /// NaN for a side that has no real value.
    pub values: [f64; 2],
    /// The second less the first, which may be too small to show in the values.
    pub gap: f64,
}

/// Admissible points at which `given` holds: round ones first, so that a counterexample is easy to work by hand.
pub fn points(context: &Context, expressions: &[&Expr], given: &Expr) -> Vec<Point> {
    let rows = expressions.iter().map(|e| rows_needed(e)).fold(2, usize::max);
    // Round values often tie, and where a continuous value ties with a parameter a formula is a matter of convention.
    let is_continuous = |symbol: &Symbol| symbol.is_data() && !context.facts().domain(symbol).is_discrete();
    let may_tie = |e: &Expr| {
        (e.as_relation().is_some() || e.as_call(Function::Sign).is_some())
            && e.has_parameter()
            && e.symbols().iter().any(is_continuous)
    };
    let grain = if expressions.iter().any(|e| e.any(&may_tie)) { |_| Grain::Fine(3.0) } else { Grain::Round };
    let round = [3, 4, 4, 5, 6, 9].into_iter().cycle().take(18).map(grain);
    let fine = [2.0, 0.5, 4.0, 1.0, 12.0, 2.0, 0.1, 150.0].into_iter().cycle().take(48).map(Grain::Fine);
    let mut sampler = Sampler::new(context);
    let usual = round.chain(fine).enumerate().map(|(index, grain)| (rows + (index + 1) % 4, grain));
    let beyond = thresholds(expressions).into_iter().flat_map(|threshold| {
        let many = |count: f64| (if count < MOST_ROWS { rows.max(count as usize + 1) } else { rows }, Grain::Fine(2.0));
        let reaches = [4.0 * threshold; 6].into_iter().chain([0.25 / threshold; 2]);
        [many(threshold), many(4.0 * threshold)].into_iter().chain(reaches.map(|reach| (rows, Grain::Fine(reach))))
    });
    let mut plans: Vec<_> = usual.collect();
    // The last points stay the usual ones, which are those that are tried at high precision.
    let middle = plans.len() / 2;
    plans.splice(middle..middle, beyond);
    let drawn = plans.into_iter().filter_map(|(rows, grain)| sampler.point(rows, grain));
    drawn.filter(|point| point.holds(given) == Some(true)).collect()
}

/// The sizes of the large numbers, and of the reciprocals of the small ones, at which a condition or a corner may change a formula.
fn thresholds(expressions: &[&Expr]) -> Vec<f64> {
    let corners = [Function::Abs, Function::Sign, Function::Min, Function::Max];
    let turns = |e: &Expr| e.is_condition() || corners.iter().any(|corner| e.as_call(*corner).is_some());
    let numbers = expressions
        .iter()
        .flat_map(|e| e.find_all(&turns))
        .flat_map(|turn| turn.find_all(&|e| e.as_number().is_some()));
    let sizes =
        numbers.filter_map(|number| Some(number.as_number()?.to_f64().abs())).map(|size| size.max(size.recip()));
    let mut sizes: Vec<f64> = sizes.filter(|size| (3.0..1e12).contains(size)).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    sizes.truncate(MOST_THRESHOLDS);
    sizes
}

pub fn compare(context: &Context, left: &Expr, right: &Expr, points: &[Point]) -> Comparison {
    if left == right {
        return Comparison::Equal(Evidence::Proof);
    }
    let precisions = BITS.map(|bits| Precision::new(bits, context.budget()));
    let gap = right - left;
    let example = |point: &Point, gap| Counterexample {
        point: point.clone(),
        values: [point.value(left), point.value(right)],
        gap,
    };
    let (defined, undefined): (Vec<&Point>, Vec<&Point>) =
        points.iter().partition(|point| point.value(left).is_finite() && point.value(right).is_finite());
    let suspects: Vec<&Point> =
        defined.iter().copied().filter(|point| point.agree(left, right) == Some(false)).collect();
    let mut unexplained = Vec::new();
    for point in suspects.iter().take(PRECISE_POINTS) {
        match precise_gap(&precisions, &gap, point) {
            Some(0.0) => {}
            Some(gap) => return Comparison::Different(example(point, gap)),
            None => unexplained.push(point),
        }
    }
    if defined.is_empty() {
        let is_one_sided = |point: &&&Point| point.value(left).is_finite() != point.value(right).is_finite();
        let is_real = |point: &&&Point| [left, right].iter().any(|side| precisions[0].value(side, point).is_none());
        if let Some(point) = undefined.iter().filter(is_one_sided).find(is_real) {
            return Comparison::Different(example(point, f64::NAN));
        }
    }
    if unexplained.is_empty() && context.budget().within(PROOF_EFFORT, || context.is_zero(&gap)) {
        return Comparison::Equal(Evidence::Proof);
    }
    let mut agreed = 0;
    let far_first = defined.iter().rev().chain(undefined.iter().filter(|_| defined.is_empty()));
    for point in far_first.take(if gap.has_symbol() { PRECISE_POINTS } else { 1 }) {
        match precise_gap(&precisions, &gap, point) {
            Some(0.0) => agreed += if gap.has_symbol() { 1 } else { PRECISE_POINTS },
            Some(gap) => return Comparison::Different(example(point, gap)),
            None => {}
        }
    }
    match unexplained.as_slice() {
        // With no integral in it, a suspect that has no precise value is a pole, such as 1/x at 0.
        rest if agreed >= PRECISE_POINTS / 2 && (rest.is_empty() || is_closed_form(&gap)) => {
            Comparison::Equal(Evidence::HighPrecision)
        }
        [] if defined.len() >= PRECISE_POINTS / 2 && !context.budget().is_spent() => {
            Comparison::Equal(Evidence::DoublePrecision)
        }
        [first, ..] if agreed == 0 && 2 * suspects.len() > defined.len() => {
            Comparison::Different(example(first, first.value(right) - first.value(left)))
        }
        _ => Comparison::Undecided,
    }
}

/// Exactly 0 where the gap is rounding error, and `None` where that cannot be told.
fn precise_gap([low, high]: &[Precision; 2], gap: &Expr, point: &Point) -> Option<f64> {
    let (coarse, fine) = (low.value(gap, point)?, high.value(gap, point)?);
    let size = |value: &Real| value.clone().abs();
    if size(&fine) << (BITS[0] / 2) as isize <= size(&coarse) {
        return Some(0.0);
    }
    let is_steady = coarse == Real::ZERO && fine != Real::ZERO && to_f64(&fine).abs() > 1e-90
        || size(&(&fine - coarse)) << 20 < size(&fine);
    is_steady.then(|| to_f64(&fine)).map(|gap| if gap == 0.0 { f64::MIN_POSITIVE } else { gap })
}

/// Equal in double precision at the first few points that are not round: enough to name a slip, not to give a verdict.
pub fn look_equal(left: &Expr, right: &Expr, points: &[Point]) -> bool {
    let mut verdicts = points.iter().rev().skip(1).filter_map(|point| point.agree(left, right)).take(6).peekable();
    verdicts.peek().is_some() && verdicts.all(|agrees| agrees)
}
