//! What a formula may grow to. Each limit is far above real use, and keeps every later step quick.

use std::cell::Cell;

use crate::derivation::Form;
use crate::expr::{Constant, Expr, Head, Rational};
use crate::session::{Failure, Outcome};
use crate::syntax::Span;
use crate::syntax::ast::Case;

/// How many more parts a formula may have, written out, than its text could hold.
const MAX_GROWTH: usize = 50_000;
const PARTS_PER_BYTE: usize = 4;
/// Of all the large numbers that one formula holds, or passes through on the way to its value.
const MAX_DIGITS_IN_ALL: u64 = 1_000_000;
/// Named quantities and stated values can nest a formula deeper than its text is.
const MAX_DEPTH: usize = 200;
/// Each level multiplies the cost of a numerical check by the size of a sample, or by the nodes of a quadrature.
const MAX_NESTED_SUMS: usize = 5;
const MAX_NESTED_INTEGRALS: usize = 3;

/// Each case must be set apart from all those before it.
const MAX_CASES: usize = 500;

/// The highest order of derivative that may be asked for.
pub const MAX_ORDER: i64 = 20;

/// A density is differentiated twice, and each derivative multiplies its size by its depth.
const MAX_DENSITY_DEPTH: usize = 50;

fn check_growth(parts: usize, span: Span) -> Outcome<()> {
    if parts > MAX_GROWTH + PARTS_PER_BYTE * span.length() {
        let message = format!("this is too large to write out: the limit is {MAX_GROWTH} more parts than were typed");
        return Err(Failure::new(span, message));
    }
    Ok(())
}

/// The deepest run of parts that pass the test, one inside another.
fn nesting(value: &Expr, test: fn(&Head) -> bool) -> usize {
    usize::from(test(value.head())) + value.args().iter().map(|part| nesting(part, test)).max().unwrap_or(0)
}

fn digits(bits: u64) -> u64 {
    (bits as f64 * std::f64::consts::LOG10_2) as u64
}

/// The value of a form, if that is within the limits.
pub fn lowered(form: &Form, span: Span) -> Outcome<Expr> {
    let spent = Cell::new(0);
    let value = form.lower_while(&|part| {
        let large = part.factors()[0].as_number().filter(|number| number.small().is_none());
        spent.set(spent.get() + large.map_or(0, |number| digits(number.bits())));
        spent.get() <= MAX_DIGITS_IN_ALL
    });
    match value {
        Some(value) => check(&value, span).map(|()| value),
        None if spent.get() <= MAX_DIGITS_IN_ALL => Err(Failure::new(span, "this has no value of its own")),
        None => Err(Failure::new(
            span,
            format!("these numbers are too large: the limit is {MAX_DIGITS_IN_ALL} digits in all"),
        )),
    }
}

pub fn check(value: &Expr, span: Span) -> Outcome<()> {
    check_growth(value.size(), span)?;
    let message = if value.any(&|part| part.is(Constant::TooLarge)) {
        format!("this number is too large: the limit is about {} digits", digits(Rational::MAX_BITS) / 1000 * 1000)
    } else if value.size() > MAX_DEPTH && nesting(value, |_| true) > MAX_DEPTH {
        format!("written out, this is nested too deeply: the limit is {MAX_DEPTH} levels")
    } else if value.has_aggregate() && nesting(value, |head| matches!(head, Head::Over(..))) > MAX_NESTED_SUMS {
        format!("sums over the sample are nested too deeply: the limit is {MAX_NESTED_SUMS} levels")
    } else if value.has_integral()
        && nesting(value, |head| matches!(head, Head::Integral | Head::Series)) > MAX_NESTED_INTEGRALS
    {
        format!("integrals and series are nested too deeply: the limit is {MAX_NESTED_INTEGRALS} levels")
    } else {
        return Ok(());
    };
    Err(Failure::new(span, message))
}

pub fn check_cases(cases: &[Case], span: Span) -> Outcome<()> {
    if cases.iter().filter(|case| case.condition.is_some()).count() > MAX_CASES {
        return Err(Failure::new(span, format!("there are too many cases: the limit is {MAX_CASES}")));
    }
    Ok(())
}

pub fn check_density(density: &Expr, span: Span) -> Outcome<()> {
    if nesting(density, |_| true) > MAX_DENSITY_DEPTH {
        return Err(Failure::new(
            span,
            format!("this density is nested too deeply: the limit is {MAX_DENSITY_DEPTH} levels"),
        ));
    }
    Ok(())
}

/// The product and chain rules copy a node once for each of its parts that varies.
pub fn check_before_derivative(value: &Expr, span: Span) -> Outcome<()> {
    fn bound(value: &Expr) -> usize {
        let varying = || value.args().iter().filter(|part| part.has_symbol());
        let copies = if value.is_sum() { 0 } else { varying().count() };
        varying().map(bound).sum::<usize>() + copies * value.size()
    }
    // Much of that cancels, so only a plain excess is refused in advance.
    check_growth(bound(value) / 20, span)
}
