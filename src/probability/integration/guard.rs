//! The numeric check that every closed form passes before it is used.

use super::is_finite;
use crate::derivation::Status;
use crate::expr::{Expr, Head};
use crate::numeric::evaluate::Point;

/// Quadrature is tried at up to this many points.
const TRIALS: usize = 4;

/// Holds a closed form against quadrature. `None` refutes it; a claim of divergence is refuted by a finite value.
pub(super) fn guard(points: &[Point], numeric: &Expr, value: &Expr) -> Option<Status> {
    if points.is_empty() {
        return Some(Status::Unchecked);
    }
    if !is_finite(value) {
        return points.iter().take(2).any(|point| !point.value(numeric).is_finite()).then_some(Status::Checked);
    }
    let mut symbols = value.symbols();
    symbols.retain(|symbol| value.has(symbol));
    // Real values do not agree by chance, so a second point is worth its cost only where it takes another branch
    // of the formula, has another sign, or has other whole numbers.
    let tests = value.find_all(&|e| matches!(e.head(), Head::Relation(_)));
    let kind = |point: &Point| {
        let values = || symbols.iter().filter_map(|symbol| point.get(symbol));
        let parities = values().map(|value| Some(value % 2.0 == 0.0));
        let signs = values().map(|value| Some(value < 0.0));
        tests.iter().map(|test| point.holds(test)).chain(signs).chain(parities).collect::<Vec<_>>()
    };
    let (mut passed, mut tried) = (Vec::new(), 0);
    for point in points {
        let kind = kind(point);
        if passed.contains(&kind) || tried >= TRIALS + tests.len() || passed.len() >= 2 + tests.len() {
            continue;
        }
        tried += 1;
        let is_infinite = point.value(value).is_infinite() && value.any(&Expr::is_infinite);
        match if is_infinite { Some(!point.value(numeric).is_finite()) } else { point.agree(value, numeric) } {
            Some(true) => passed.push(kind),
            Some(false) => return None,
            None => {}
        }
    }
    // A formula that has no value where all its symbols have one is false.
    let is_void =
        |point: &Point| point.value(value).is_nan() && symbols.iter().all(|symbol| point.get(symbol).is_some());
    if passed.is_empty() { (!points.iter().all(is_void)).then_some(Status::Unchecked) } else { Some(Status::Checked) }
}
