//! How hard an expression is to read.

use crate::expr::{Aggregate, Constant, Expr, Function, Head, Rational, Role};

/// About ten for each mark on the page. x̄ is cheaper than Σx/n, and Σ(x − x̄)² is as familiar as a name.
pub fn reading_cost(e: &Expr) -> usize {
    e.remembered_reading_cost(|| cost_by_structure(e))
}

fn cost_by_structure(e: &Expr) -> usize {
    let all = |parts: &[Expr]| parts.iter().map(reading_cost).sum::<usize>();
    match (e.head(), e.args()) {
        (Head::Number(number), _) => {
            5 + digits(&number.numerator()) + if number.is_integer() { 0 } else { 8 + digits(&number.denominator()) }
        }
        (Head::Constant(_) | Head::Symbol(_), _) => 10,
        (Head::Add, terms) => {
            shared_factor_cost(terms)
                + all(terms)
                + 7 * (terms.len() - 1)
                + if terms.iter().all(Expr::looks_negative) { 6 } else { 0 }
        }
        (Head::Mul | Head::Pow, _) => cost_of_product(e),
        (Head::Over(Aggregate::Sum, _), [body, _]) if is_centred(body) => {
            12 + body.find_all(&|part| part.as_aggregate().is_some()).iter().map(reading_cost).sum::<usize>()
        }
        (Head::Over(Aggregate::Mean | Aggregate::Min | Aggregate::Max, _), [body, _]) if body.as_symbol().is_some() => {
            13
        }
        (Head::Over(Aggregate::Sum, _), [body, _]) if body.as_call(Function::Ind).is_some() => 24,
        (Head::Over(Aggregate::Mean, _), [body, _]) => 28 + reading_cost(body),
        (Head::Over(..), [body, _, rank @ ..]) => 9 + reading_cost(body) + all(rank),
        (_, args) => 14 + all(args),
    }
}

/// σ² − σ²/n hides that σ² is a factor, and p − p² that p is.
fn shared_factor_cost(terms: &[Expr]) -> usize {
    let rises = |factor: &Expr| factor.exponent().as_i64().is_some_and(|power| power > 0);
    let is_shared = |factor: &Expr| {
        let divides = |other: &Expr| other == factor || other.base() == factor.base() && rises(other) && rises(factor);
        factor.has_symbol() && terms[1..].iter().all(|term| term.factors().iter().any(divides))
    };
    if terms[0].factors().iter().any(is_shared) { 12 } else { 0 }
}

fn digits(whole: &Rational) -> usize {
    whole.bits() as usize
}

fn cost_of_product(e: &Expr) -> usize {
    let (number, factors) = e.coefficient_and_factors();
    let is_below = |factor: &Expr| factor.exponent().looks_negative() && !factor.base().is(Constant::E);
    let part = |whole: Rational| if whole.is_one() { 0 } else { 5 + digits(&whole) };
    let is_fraction = !number.is_integer() || factors.iter().any(is_below);
    let is_bare_above = number.numerator().abs().is_one() && factors.iter().all(is_below);
    let power = |factor: &Expr| {
        let (base, exponent) = (factor.base(), if is_below(factor) { -factor.exponent() } else { factor.exponent() });
        let has_fraction = |e: &Expr| e.terms().iter().any(|term| term.factors().iter().any(is_below));
        let nesting = if is_fraction && base.is_sum() && exponent.is_one() && has_fraction(base) { 16 } else { 0 }
            + if base.is_sum() { 4 } else { 0 };
        nesting
            + reading_cost(base)
            + match exponent.as_number().and_then(Rational::small) {
                Some((1, 1)) => 0,
                Some((_, 1)) => 4,
                Some((_, 2)) if base.as_symbol().is_some_and(|symbol| symbol.role() == Role::Square) => 0,
                Some((1, 2)) => 12,
                _ => 3 + reading_cost(&exponent),
            }
    };
    let marks = 4 * usize::from(is_fraction) + 5 * usize::from(is_bare_above) + 2 * usize::from(number.is_negative());
    marks + part(number.numerator().abs()) + part(number.denominator()) + factors.iter().map(power).sum::<usize>()
}

/// (u − ū)² or (u − ū)(v − v̄).
fn is_centred(body: &Expr) -> bool {
    let is_deviation = |factor: &Expr| match factor.base().terms() {
        [a, b] => [(a, b), (b, a)].iter().any(|(u, mean)| {
            (-*mean).as_aggregate().is_some_and(|(kind, _, inner)| kind == Aggregate::Mean && inner == *u)
        }),
        _ => false,
    };
    !body.is_sum() && body.factors().iter().all(is_deviation)
}
