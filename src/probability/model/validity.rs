//! The checks that make a formula a density: it is never negative, and its total is 1.

use super::probe::{
    Flaw, MASS_TOLERANCE, constrained_density, find_flaw, has_lost_digits, has_tractable_total, has_unit_mass_by_terms,
    is_admissible, nested_total, rows, spread_over, with,
};
use super::region::with_solved_limits;
use super::{Block, Defect, Measure, Variable};
use crate::algebra::Context;
use crate::derivation::{Form, Text};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::integration::total;
use crate::text;

/// A formula that is smooth in its parameters has its mass evaluated at one point of the space, and any other at this many.
const MASS_POINTS: usize = 3;
/// A total that cannot be evaluated is still wrong if more than all of it lies within this distance of 0.
const WINDOW: i64 = 40;
const MASS_HELP: &str =
    "check the formula and its support (`for`), or write `propto` in place of `=` to have the constant found";
const SIGN_EFFORT: usize = 2000;
const SHOWN_DIGITS: usize = 4;

/// Whether the signs of its factors show that the density is never negative.
pub fn is_evidently_nonnegative(block: &Block, context: &Context) -> bool {
    let is_sure = |factor: &Expr| context.sign(factor.base()).is_nonnegative();
    context.budget().within(SIGN_EFFORT, || block.density.factors().iter().all(is_sure))
}

/// Refuses a density that is negative or has no real value, in the middle of the space or towards its ends.
pub fn check_sign(block: &Block, context: &Context) -> Result<(), Defect> {
    let what = match block.measure {
        Measure::None => "likelihood",
        _ if block.cdf.is_some() => "slope of the distribution function",
        Measure::Discrete => "probability",
        Measure::Continuous => "density",
    };
    let central = context.points().iter().take(MASS_POINTS).filter_map(|point| find_flaw(block, point));
    let remote = remote_points(block, context).into_iter().filter_map(|point| find_flaw(block, &point));
    match central
        .filter(|flaw| !matches!(flaw, Flaw::Infinite))
        .chain(remote.filter(|flaw| matches!(flaw, Flaw::Negative(..))))
        .next()
    {
        Some(Flaw::Negative(point, value)) => Err(Defect::new(
            text!(
                "the {} is negative: it comes to {} at {}",
                what,
                Form::Float(value, SHOWN_DIGITS),
                place(&block.density, &point)
            ),
            "check its signs, its support (`for`) and the parameter space (`where`)",
        )),
        Some(Flaw::Undefined(point)) => Err(Defect::new(
            text!("the {} is undefined: it has no real value at {}", what, place(&block.density, &point)),
            "look for a division by zero, or give the support with `for` and the parameter space with `where`",
        )),
        _ => Ok(()),
    }
}

/// The first seeded point, with one parameter at a time moved towards each end of its range.
fn remote_points(block: &Block, context: &Context) -> Vec<Point> {
    let Some(first) = context.points().first() else { return Vec::new() };
    let moved = |symbol: Symbol| {
        let values = spread_over(&context.facts().domain(&symbol), first);
        let ends = [values.get(1), values.len().checked_sub(2).and_then(|index| values.get(index))];
        ends.into_iter().flatten().map(|&value| with(first, &symbol, value)).collect::<Vec<_>>()
    };
    let is_sure = block.density.is_plainly_positive();
    let parameters = block.density.symbols().into_iter().filter(|symbol| symbol.is_parameter() && !is_sure);
    parameters.flat_map(moved).filter(|point| is_admissible(context.facts(), point)).collect()
}

fn place(of: &Expr, point: &Point) -> Text {
    let mut symbols = of.symbols();
    symbols.retain(|symbol| of.has(symbol));
    symbols.sort_by_key(|symbol| !symbol.is_data());
    let setting = |symbol: &Symbol| Some(Form::from(symbol).equals(Form::Float(point.get(symbol)?, SHOWN_DIGITS)));
    match symbols.is_empty() {
        true => "every point".into(),
        false => Form::List(symbols.iter().filter_map(setting).collect()).into(),
    }
}

/// The total of the density with as many of its inner variables as possible taken in closed form, and the variables left.
pub fn partial_total<'a>(block: &'a Block, context: &Context) -> (Expr, &'a [Variable]) {
    let (mut body, mut left) = (constrained_density(block), block.variables.as_slice());
    while let [outer @ .., inner] = left
        && let Some(worked) = total(context, &body, &inner.symbol, &inner.domain)
        && worked.conditions.is_empty()
    {
        (body, left) = (worked.value, outer);
    }
    (body, left)
}

/// Refuses a density whose total is not 1. Returns whether the total could be found at all.
pub fn check_mass(block: &Block, context: &Context) -> Result<bool, Defect> {
    let solved = with_solved_limits(block, context);
    let (stated, block) = (block, solved.as_ref().unwrap_or(block));
    let is_single = block.variables.len() == 1;
    let (body, left) =
        if is_single { (constrained_density(block), &block.variables[..]) } else { partial_total(block, context) };
    let mass = nested_total(&body, left);
    let count = match left.len() {
        0 | 1 if is_smooth(block, context) => 1,
        0 | 1 => MASS_POINTS,
        _ => usize::from(has_tractable_total(block)),
    };
    let values: Vec<(&Point, f64)> =
        context.points().iter().take(count).map(|point| (point, point.value(&mass))).collect();
    let wrong = values
        .iter()
        .find(|(point, value)| (value - 1.0).abs() > MASS_TOLERANCE && !has_unit_mass_by_terms(block, point));
    if wrong.is_none() && values.iter().any(|(_, value)| !value.is_nan()) {
        return Ok(true);
    }
    let (exact, left) = partial_total(block, context);
    let exact = left.is_empty().then(|| context.simplify(&exact));
    let comes_to = match (exact, wrong) {
        (Some(exact), _) if exact.is_one() => return Ok(true),
        (Some(exact), _) if exact.is_infinite() || exact.is_fault() => "infinity".into(),
        (Some(exact), _) if context.points().iter().all(|point| point.agree(&exact, &Expr::one()) != Some(false)) => {
            return Ok(!context.points().is_empty());
        }
        (Some(exact), _)
            if !exact.has_symbol() && exact.any(&|e| e.as_number().is_some_and(|number| number.bits() > 8)) =>
        {
            Form::Float(Point::default().value(&exact), SHOWN_DIGITS + 3).into()
        }
        (Some(exact), _) => Text::from(exact),
        (None, _) if let Some(proviso) = total_with_proviso(block, context) => proviso,
        (None, Some((point, value))) if mass.symbols().iter().any(|symbol| mass.has(symbol)) => {
            text!("{} at {}", Form::Float(*value, SHOWN_DIGITS + 3), place(&mass, point))
        }
        (None, Some((_, value))) => Form::Float(*value, SHOWN_DIGITS + 3).into(),
        (None, None) if context.points().first().is_some_and(|point| exceeds_one_nearby(block, point)) => {
            "more than 1, and perhaps to infinity".into()
        }
        (None, None) => return Ok(false),
    };
    let (verb, help) = match block.measure {
        _ if block.cdf.is_some() => ("the distribution function rises by", "check the formula and its support (`for`)"),
        Measure::Discrete => ("the probabilities sum to", MASS_HELP),
        _ => ("the density integrates to", MASS_HELP),
    };
    let ranges = stated.variables.iter().map(|variable| Form::membership(&variable.symbol.expr(), &variable.domain));
    let support = ranges.chain(stated.constraints.iter().map(Form::from));
    Err(Defect::new(
        text!("the total mass is not 1: over {}, {} {}", Form::one_or(support, Form::List), verb, comes_to),
        help,
    ))
}

/// "1/θ where θ > 0", for a total that is not 1 even where it is finite.
fn total_with_proviso(block: &Block, context: &Context) -> Option<Text> {
    let [variable] = block.variables.as_slice() else { return None };
    let worked = total(context, &constrained_density(block), &variable.symbol, &variable.domain)?;
    let inside = context.assuming(&Expr::and(worked.conditions.iter().cloned()));
    let differs = inside.points().iter().any(|point| point.agree(&worked.value, &Expr::one()) == Some(false));
    differs.then(|| text!("{} where {}", &worked.value, Text::listing(&worked.conditions)))
}

/// Whether a total of 1 at one seeded point, which is no special value, speaks for all the others.
fn is_smooth(block: &Block, context: &Context) -> bool {
    use Function::{Abs, Ceil, Floor, Ind, Max, Min, Sign};
    let has_jump = |e: &Expr| match e.head() {
        Head::Symbol(symbol) => !symbol.is_data() && context.facts().domain(symbol).is_discrete(),
        head => matches!(head, Head::Cases | Head::Call(Abs | Sign | Floor | Ceil | Min | Max | Ind)),
    };
    let mut ends = block.variables.iter().flat_map(|variable| variable.domain.ends());
    block.constraints.is_empty() && !block.density.any(&has_jump) && !ends.any(|end| end.value.any(&has_jump))
}

/// Refuses a space that reaches past a zero of the density's constant, as θ > −1 does for θ²x exp(−θx).
/// A total of 1 on one side of that zero says nothing of the other.
pub fn check_mass_past_zeros(block: &Block, context: &Context) -> Result<(), Defect> {
    let Some(first) = context.points().first().filter(|_| block.measure != Measure::None) else { return Ok(()) };
    let constant = block.density.split_factors(|factor| !factor.has_data() && !factor.has_integral()).0;
    let is_past = |point: &&Point| {
        constant.factors().iter().any(|factor| point.value(factor.base()) * first.value(factor.base()) < 0.0)
            && !has_lost_digits(&constant, point)
    };
    let points = [context.points(), &remote_points(block, context)].concat();
    match points.iter().find(is_past).filter(|point| exceeds_one_nearby(block, point)) {
        Some(point) => Err(Defect::new(
            text!("the total mass is not 1: it is larger, and perhaps infinite, at {}", place(&constant, point)),
            "check the parameter space (`where`)",
        )),
        None => Ok(()),
    }
}

fn exceeds_one_nearby(block: &Block, point: &Point) -> bool {
    let [variable] = block.variables.as_slice() else { return false };
    let margin = if variable.domain.whole { Expr::zero() } else { Expr::ratio(1, 1_000_000_000) };
    let clipped = |function, end: Expr, limit: i64| Bound::closed(Expr::call(function, vec![end, limit.into()]));
    let lower = clipped(Function::Max, variable.domain.from() + &margin, -WINDOW);
    let domain = Domain {
        lower,
        upper: clipped(Function::Min, variable.domain.to() - margin, WINDOW),
        ..variable.domain.clone()
    };
    let window = Variable { domain, ..variable.clone() };
    point.value(&nested_total(&constrained_density(block), &[window])) > 1.001
}

/// Refuses a distribution function that does not start from 0, which its derivative cannot show.
pub fn check_cdf_start(block: &Block, cdf: &Expr, context: &Context) -> Result<(), Defect> {
    let ([variable], Some(point)) = (block.variables.as_slice(), context.points().first()) else { return Ok(()) };
    let rows = rows(block, point);
    let Some(row) = rows.get(rows.len() / 2).filter(|_| block.measure == Measure::Continuous) else { return Ok(()) };
    let below = Variable {
        domain: Domain { upper: Bound::closed(&variable.symbol), ..variable.domain.clone() },
        ..variable.clone()
    };
    let start = row.value(cdf) - row.value(&nested_total(&constrained_density(block), &[below]));
    if start.abs() > 10.0 * MASS_TOLERANCE {
        let message = text!(
            "the distribution function starts from {}, not 0, at the lower end of its support",
            Form::Float(start, SHOWN_DIGITS)
        );
        return Err(Defect::new(
            message,
            "it must rise from 0 to a total of 1, with no jump: check the formula and its support (`for`)",
        ));
    }
    Ok(())
}
