//! A density examined by numbers, at one value of its parameters.

use super::{Block, Measure, Variable};
use crate::algebra::Facts;
use crate::expr::{Domain, Expr, Symbol};
use crate::numeric::evaluate::Point;
use crate::numeric::quadrature::Stretch;
use crate::probability::integration::{is_closed_form, unevaluated};

/// How far a total may be from 1 through the error of quadrature alone.
pub const MASS_TOLERANCE: f64 = 1e-6;

/// Where an interval is looked at, as positions of a `Stretch`. Several variables use every third.
const POSITIONS: [f64; 15] = [-7.0, -4.1, -2.6, -1.7, -1.1, -0.6, -0.23, 0.07, 0.37, 0.8, 1.3, 1.9, 2.7, 3.9, 6.0];
const STEPS: [f64; 15] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 11.0, 14.0, 19.0, 30.0, 55.0];
const MOST_ROWS: usize = 200;

pub enum Flaw {
    /// With the place, and the value there.
    Negative(Point, f64),
    Undefined(Point),
    /// A pole, or only overflow.
    Infinite,
}

/// Values spread over a domain whose ends are fixed by the point.
pub fn spread_over(domain: &Domain, point: &Point) -> Vec<f64> {
    if let Some(members) = &domain.listed {
        return members.iter().map(|member| point.value(member)).collect();
    }
    let (from, to) = (point.value(&domain.from()), point.value(&domain.to()));
    let values: Vec<f64> = match (domain.whole, from.is_finite(), to.is_finite()) {
        (false, ..) => POSITIONS.iter().map(|&position| Stretch::new(from, to).point(position)).collect(),
        (true, true, _) => STEPS.iter().map(|step| from + step).filter(|&value| value < to).chain([to]).collect(),
        (true, false, true) => STEPS.iter().map(|step| to - step).collect(),
        (true, false, false) => STEPS.iter().map(|step| step - 5.0).collect(),
    };
    values.into_iter().filter(|value| value.is_finite() && from <= *value && *value <= to).collect()
}

/// Points that differ from this one in the block's variables, spread over the support.
pub fn rows(block: &Block, point: &Point) -> Vec<Point> {
    let mut rows = vec![point.clone()];
    for Variable { symbol, domain } in &block.variables {
        let stride = if block.variables.len() > 1 && !domain.is_discrete() { 3 } else { 1 };
        let at = |row: &Point| {
            spread_over(domain, row)
                .into_iter()
                .step_by(stride)
                .map(|value| with(row, symbol, value))
                .collect::<Vec<_>>()
        };
        rows = rows.iter().take(MOST_ROWS / 8).flat_map(at).collect();
    }
    if let [variable] = block.variables.as_slice() {
        let in_pieces = within_pieces(&constrained_density(block), variable, point);
        rows.extend(in_pieces.into_iter().map(|value| with(point, &variable.symbol, value)));
    }
    rows.retain(|row| block.constraints.iter().all(|constraint| row.holds(constraint) == Some(true)));
    rows
}

/// A value in each piece of a density that is given by cases, which an even spread may miss.
fn within_pieces(density: &Expr, variable: &Variable, point: &Point) -> Vec<f64> {
    let own = variable.symbol.expr();
    let comparisons = density.find_all(&|e| e.as_relation().is_some() && e.args().contains(&own));
    let sides = comparisons.iter().flat_map(Expr::args).filter(|side| !side.has(&variable.symbol));
    let mut values: Vec<f64> = sides.map(|side| point.value(side)).collect();
    if !variable.domain.is_discrete() && !values.is_empty() {
        let reach = 2.0 * values.iter().fold(1.0, |reach, value| value.abs().max(reach));
        values.extend([variable.domain.from(), variable.domain.to()].map(|end| point.value(&end).clamp(-reach, reach)));
        values.sort_by(f64::total_cmp);
        values = values.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| pair[0].midpoint(pair[1])).collect();
    }
    let is_inside = variable.domain.contains(&own);
    values.retain(|&value| {
        variable.domain.listed.is_none() && point.value_with(&is_inside, &variable.symbol, value) == 1.0
    });
    values
}

/// Whether the total is 1 when each component of a mixture is taken by itself. Quadrature over the whole can miss a remote one.
pub fn has_unit_mass_by_terms(block: &Block, point: &Point) -> bool {
    let (mixture, factor) = block.density.split_factors(|factor| factor.is_sum() && factor.has_data());
    let part = |term: &Expr| point.value(&nested_total(&(term * &factor), &block.variables));
    let is_mixture = mixture.is_sum() && block.variables.len() == 1 && block.constraints.is_empty();
    is_mixture && (mixture.terms().iter().map(part).sum::<f64>() - 1.0).abs() <= MASS_TOLERANCE
}

pub fn with(point: &Point, symbol: &Symbol, value: f64) -> Point {
    let mut changed = point.clone();
    changed.set(symbol, value);
    changed
}

/// A place where the density is negative, or one of many where it has no real value.
pub fn find_flaw(block: &Block, point: &Point) -> Option<Flaw> {
    let rows = rows(block, point);
    // A factor that is itself an integral is evaluated once, and has no say if quadrature fails on it.
    let (constant, density) = block.density.split_factors(|factor| !factor.has_data() && !is_closed_form(factor));
    let constant = Some(point.value(&constant)).filter(|value| !value.is_nan()).unwrap_or(1.0);
    let values: Vec<(&Point, f64)> = rows.iter().map(|row| (row, constant * row.value(&density))).collect();
    let is_negative = |(row, value): &&(&Point, f64)| {
        *value < 0.0 && -value > 1e-9 * (constant.abs() * row.magnitude(&density)).min(f64::MAX)
    };
    // The place that is named is the one where the value is easiest to check.
    let oddness = |value: f64| value.abs().ln().abs();
    if let Some((row, value)) = values.iter().filter(is_negative).min_by(|a, b| oddness(a.1).total_cmp(&oddness(b.1)))
        && value.is_finite()
        && !has_lost_digits(&block.density, point)
    {
        return Some(Flaw::Negative((*row).clone(), *value));
    }
    // A few may be lost to overflow in the tails.
    let undefined: Vec<_> = values.iter().filter(|(_, value)| value.is_nan()).collect();
    if undefined.len() * 3 > rows.len() {
        return Some(Flaw::Undefined(undefined[undefined.len() / 2].0.clone()));
    }
    (values.iter().filter(|(_, value)| !value.is_finite()).count() * 3 > rows.len()).then_some(Flaw::Infinite)
}

/// Whether a sum in a constant factor cancels to rounding error, as 1 − Φ(z) does far out in the space.
pub fn has_lost_digits(density: &Expr, point: &Point) -> bool {
    let is_lost = |part: &Expr| part.is_sum() && point.value(part).abs() < 1e-11 * point.magnitude(part);
    density.factors().iter().any(|factor| !factor.has_data() && factor.any(&is_lost))
}

/// The density, and 0 where a constraint fails.
pub fn constrained_density(block: &Block) -> Expr {
    Expr::cases([(block.density.clone(), Expr::and(block.constraints.iter().cloned()))])
}

/// The integral or sum of the body over these variables, outermost first, to be evaluated by numbers.
pub fn nested_total(body: &Expr, variables: &[Variable]) -> Expr {
    variables.iter().rev().fold(body.clone(), |inner, variable| {
        let dummy = Symbol::fresh("u", &[&inner]);
        unevaluated(&inner.substitute(&variable.symbol, &dummy.expr()), &dummy, &variable.domain)
    })
}

/// Whether nested quadrature over the block's variables takes a reasonable time.
pub fn has_tractable_total(block: &Block) -> bool {
    let is_short = |variable: &&Variable| variable.domain.is_discrete() && variable.domain.ends().count() == 2;
    let long = block.variables.len() - block.variables.iter().filter(is_short).count();
    // The edge of a constrained region is a jump, which every inner integral would have to hunt for.
    let most = if block.constraints.is_empty() || block.measure == Measure::Discrete { 2 } else { 1 };
    block.measure != Measure::None && long <= most && block.variables.len() <= 4
}

/// Whether the point satisfies all that is assumed of the symbols that are not data.
pub fn is_admissible(facts: &Facts, point: &Point) -> bool {
    let holds = |condition: &Expr| condition.has_data() || point.holds(condition) == Some(true);
    facts.symbols().iter().all(|symbol| symbol.is_data() || holds(&facts.domain(symbol).contains(&symbol.expr())))
        && facts.conditions().iter().all(holds)
}
