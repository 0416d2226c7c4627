//! What a formula may grow to. Each limit is far above real use, and keeps every later step quick.

use crate::expr::{Constant, Expr, Head, Rational};
use crate::session::{Failure, Outcome};
use crate::syntax::Span;

/// How many more parts a formula may have, written out, than its text could hold.
const MAX_GROWTH: usize = 50_000;
const PARTS_PER_BYTE: usize = 4;
/// Each level multiplies the cost of a numerical check by the size of a sample, or by the nodes of a quadrature.
const MAX_NESTED_SUMS: usize = 5;
const MAX_NESTED_INTEGRALS: usize = 3;

/// A density is differentiated twice, and each derivative multiplies its size by its depth.
const MAX_DENSITY_DEPTH: usize = 50;

fn check_growth(parts: usize, span: Span) -> Outcome<()> {
    if parts > MAX_GROWTH + PARTS_PER_BYTE * (span.end - span.start) {
        let message = format!("this is too large to write out: the limit is {MAX_GROWTH} more parts than were typed");
        return Err(Failure::new(span, message));
    }
    Ok(())
}

/// The deepest run of parts that pass the test, one inside another.
fn nesting(value: &Expr, test: fn(&Head) -> bool) -> usize {
    usize::from(test(value.head())) + value.args().iter().map(|part| nesting(part, test)).max().unwrap_or(0)
}

pub fn check(value: &Expr, span: Span) -> Outcome<()> {
    check_growth(value.size(), span)?;
    let message = if value.any(&|part| part.is(Constant::TooLarge)) {
        let digits = (Rational::MAX_BITS as f64 * std::f64::consts::LOG10_2) as u64;
        format!("this number is too large: the limit is about {} digits", digits / 1000 * 1000)
    } else if value.has_aggregate() && nesting(value, |head| matches!(head, Head::Over(..))) > MAX_NESTED_SUMS {
        format!("sums over the sample are nested too deeply: the limit is {MAX_NESTED_SUMS} levels")
    } else if nesting(value, |head| matches!(head, Head::Integral | Head::Series)) > MAX_NESTED_INTEGRALS {
        format!("integrals and series are nested too deeply: the limit is {MAX_NESTED_INTEGRALS} levels")
    } else {
        return Ok(());
    };
    Err(Failure::new(span, message))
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
