//! Integrals of rational functions whose denominators split into linear and quadratic factors.

use super::Method;
use super::standard::{Standard, between_ends};
use super::terms::{Range, Term, count};
use crate::expr::{Expr, Function};

pub(super) fn integral(range: &Range, mut term: Term) -> Option<Standard> {
    let is_simple = |(base, power): &(Expr, Expr)| {
        let has_no_pole = || !power.looks_negative() || range.signum(base).is_some();
        power.as_i64().is_some()
            && range.polynomial(base).is_some_and(|polynomial| polynomial.len() <= 3)
            && has_no_pole()
    };
    (term.exponent.is_empty() && term.powers.iter().all(is_simple)).then_some(())?;
    term.coefficient = Expr::one();
    let (value, method) = match fraction(range, term.clone()) {
        Some(value) => (
            value,
            if term.powers.iter().any(|(base, _)| base.any(&|e| e.exponent() == Expr::int(2) && range.varies(e))) {
                Method::Quadratic
            } else {
                Method::Direct
            },
        ),
        None => (by_partial_fractions(range, &term.value())?, Method::PartialFractions),
    };
    Some(Standard { margins: None, ..Standard::new(value, method, []) })
}

/// The finite part of the integral.
pub(super) fn by_partial_fractions(range: &Range, body: &Expr) -> Option<Expr> {
    let apart = range.context.partial_fractions(body, &range.variable)?;
    range.terms(&apart)?.into_iter().map(|term| Some(term.coefficient.clone() * fraction(range, term)?)).sum()
}

/// A power of the variable or of a linear factor, or 1 or the variable over a power of a quadratic.
fn fraction(range: &Range, mut term: Term) -> Option<Expr> {
    let u = range.point();
    let degree = term.take_power(&u).as_i64()?;
    match &term.powers[..] {
        _ if !term.exponent.is_empty() => None,
        [] => of_linear(range, &u, &Expr::one(), degree),
        [(base, power)] => match (&range.polynomial(base)?[..], degree) {
            ([_, slope], 0) => of_linear(range, base, slope, power.as_i64()?),
            ([c, b, a], 0 | 1) => {
                let quadratic =
                    Quadratic { range, value: base, a, b, gap: range.outer.simplify(&(a * c * 4 - b.pow(2))) };
                let depth = count(&-power).filter(|&depth| depth > 0)?;
                if degree == 0 { quadratic.reciprocal(depth) } else { quadratic.first_moment(depth) }
            }
            _ => None,
        },
        _ => None,
    }
}

/// log |base| at an end, less any multiple of the log of the distance to it: `leading` stands in at a root or at infinity.
fn log_at(range: &Range, base: &Expr, leading: &Expr, end: &Expr) -> Option<Expr> {
    let value = if end.is_infinite() { Expr::zero() } else { range.settled(&base.substitute(&range.variable, end)) };
    Some(if value.is_zero() { (leading * range.signum(leading)?).log() } else { (value * range.signum(base)?).log() })
}

fn change_in_log(range: &Range, base: &Expr, leading: &Expr) -> Option<Expr> {
    Some(log_at(range, base, leading, &range.to)? - log_at(range, base, leading, &range.from)?)
}

fn of_linear(range: &Range, base: &Expr, slope: &Expr, power: i64) -> Option<Expr> {
    if power == -1 {
        return Some(change_in_log(range, base, slope)? / slope);
    }
    (power >= 0 || range.signum(base).is_some()).then_some(())?;
    let antiderivative = |end: &Expr| match range.settled(&base.substitute(&range.variable, end)) {
        value if value.is_zero() => value,
        value => value.pow(power + 1) / (slope * (power + 1)),
    };
    Some(between_ends(range, antiderivative))
}

/// au² + bu + c, with `gap` = 4ac − b².
struct Quadratic<'a> {
    range: &'a Range<'a>,
    value: &'a Expr,
    a: &'a Expr,
    b: &'a Expr,
    gap: Expr,
}

impl Quadratic<'_> {
    fn slope(&self, at: &Expr) -> Expr {
        self.a * at * 2 + self.b
    }

    fn at(&self, end: &Expr) -> Expr {
        self.value.substitute(&self.range.variable, end)
    }

    fn reciprocal(&self, depth: i64) -> Option<Expr> {
        let range = self.range;
        if depth > 1 {
            let ends = between_ends(range, |end| self.slope(end) / self.at(end).pow(depth - 1));
            return Some((ends + self.reciprocal(depth - 1)? * self.a * (4 * depth - 6)) / (&self.gap * (depth - 1)));
        }
        let side = range.signum(&self.gap)?;
        let root = range.outer.simplify(&(&self.gap * side).sqrt());
        if side < 0 {
            let log = |offset: &Expr| change_in_log(range, &(self.slope(&range.point()) + offset), &(self.a * 2));
            return Some((log(&-&root)? - log(&root)?) / root);
        }
        let angle = |end: &Expr| match end.is_infinite() {
            true => Some((end * range.signum(self.a)?).apply(Function::Atan)),
            false => Some(range.settled(&(self.slope(end) / &root)).apply(Function::Atan)),
        };
        Some((angle(&range.to)? - angle(&range.from)?) * 2 / &root)
    }

    fn first_moment(&self, depth: i64) -> Option<Expr> {
        let of_slope = match depth {
            1 => change_in_log(self.range, self.value, self.a)?,
            _ => between_ends(self.range, |end| self.at(end).pow(1 - depth) / (1 - depth)),
        };
        let rest = if self.b.is_zero() { Expr::zero() } else { self.b * self.reciprocal(depth)? };
        Some((of_slope - rest) / (self.a * 2))
    }
}
