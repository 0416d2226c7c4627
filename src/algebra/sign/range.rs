//! Interval arithmetic with exact ends.

use super::Sign;
use crate::algebra::Context;
use crate::expr::{Aggregate, Bound, Constant, Expr, Function, Head, Rational};
use crate::numeric::evaluate::{constant_value, function_value};

/// An end, and whether it can be reached; `None` is infinite.
type End = Option<(Rational, bool)>;

#[derive(Clone, Debug, Default)]
pub struct Range {
    pub lower: End,
    pub upper: End,
}

impl Range {
    fn closed(lower: i64, upper: i64) -> Self {
        Self { lower: Some((lower.into(), true)), upper: Some((upper.into(), true)) }
    }

    fn above_zero(closed: bool) -> Self {
        Self { lower: Some((Rational::ZERO, closed)), upper: None }
    }

    pub fn sign(&self) -> Sign {
        let beyond = |end: &End, side: Sign| match end {
            Some((edge, closed)) if edge.is_zero() && *closed => side.or(Sign::ZERO),
            Some((edge, _)) if edge.is_zero() || Sign::of(edge.signum()) == side => side,
            _ => Sign::UNKNOWN,
        };
        beyond(&self.lower, Sign::POSITIVE).and(beyond(&self.upper, Sign::NEGATIVE))
    }

    fn negated(&self) -> Self {
        let flip = |end: &End| end.as_ref().map(|(edge, closed)| (-edge, *closed));
        Self { lower: flip(&self.upper), upper: flip(&self.lower) }
    }

    fn plus(self, other: Self) -> Self {
        let add = |a: End, b: End| a.zip(b).map(|(a, b)| (&a.0 + &b.0, a.1 && b.1));
        Self { lower: add(self.lower, other.lower), upper: add(self.upper, other.upper) }
    }

    fn hull(self, other: Self) -> Self {
        let lower = self.lower.zip(other.lower).map(|(a, b)| if a.0 < b.0 || a.0 == b.0 && a.1 { a } else { b });
        Self { lower, upper: self.upper.zip(other.upper).map(|(a, b)| a.max(b)) }
    }

    /// The part at or above 0, if there is one.
    fn positive_part(&self) -> Option<Self> {
        let lower = self.lower.clone().filter(|(edge, _)| !edge.is_negative()).or(Some((Rational::ZERO, true)));
        (!self.sign().is_nonpositive() || self.sign().is_zero()).then(|| Self { lower, upper: self.upper.clone() })
    }

    fn times(self, other: Self) -> Self {
        let multiply = |a: &End, b: &End| {
            let reaches_zero = |end: &(Rational, bool)| end.1 && end.0.is_zero();
            a.as_ref().zip(b.as_ref()).map(|(a, b)| (&a.0 * &b.0, a.1 && b.1 || reaches_zero(a) || reaches_zero(b)))
        };
        let of_positive_parts =
            |a: &Self, b: &Self| Self { lower: multiply(&a.lower, &b.lower), upper: multiply(&a.upper, &b.upper) };
        if self.sign().is_nonnegative() && other.sign().is_nonnegative() {
            return of_positive_parts(&self, &other);
        }
        let parts = |range: &Self| [(range.positive_part(), false), (range.negated().positive_part(), true)];
        let (left, right) = (parts(&self), parts(&other));
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        let products = pairs.filter_map(|((a, a_flipped), (b, b_flipped))| {
            let product = of_positive_parts(a.as_ref()?, b.as_ref()?);
            Some(if a_flipped == b_flipped { product } else { product.negated() })
        });
        products.reduce(Self::hull).unwrap_or_default()
    }

    fn magnitude(&self) -> Self {
        [self.positive_part(), self.negated().positive_part()]
            .into_iter()
            .flatten()
            .reduce(Self::hull)
            .unwrap_or_default()
    }

    /// For a range that is not negative, where the value is not 0.
    fn reciprocal(&self) -> Self {
        let invert = |end: &End| {
            end.as_ref().filter(|(edge, _)| edge.is_positive()).map(|(edge, closed)| (edge.recip(), *closed))
        };
        Self { lower: invert(&self.upper).or(Some((Rational::ZERO, false))), upper: invert(&self.lower) }
    }

    fn whole_power(&self, count: i64) -> Self {
        if count < 0 {
            let power = self.whole_power(count.saturating_neg());
            return match power.sign() {
                sign if sign.is_nonnegative() => power.reciprocal(),
                sign if sign.is_nonpositive() => power.negated().reciprocal().negated(),
                _ => Self::default(),
            };
        }
        let base = if count % 2 == 0 { self.magnitude() } else { self.clone() };
        let raise = |end: End| {
            end.filter(|(edge, _)| edge.bits().saturating_mul(count as u64) < 2000)
                .and_then(|(edge, closed)| Some((edge.pow(count)?, closed)))
        };
        let floor = base.sign().is_nonnegative().then(|| (Rational::ZERO, !base.sign().is_positive()));
        Self { lower: raise(base.lower).or(floor), upper: raise(base.upper) }
    }

    /// The image under a strictly rising function that takes `exact.0` to `exact.1`, and whose values lie within `bounds`.
    fn image(&self, function: impl Fn(f64) -> f64, exact: (i64, Rational), bounds: Self) -> Self {
        let map = |end: &End, outward: i64| {
            let (edge, closed) = end.as_ref()?;
            if edge.to_i64() == Some(exact.0) {
                return Some((exact.1.clone(), *closed));
            }
            let rounded = rounded_outward(function(edge.to_f64()), outward)?;
            // Rounding must not carry an end across the value that is known exactly.
            let is_across = (edge - &exact.0.into()).signum() == -outward && (&rounded - &exact.1).signum() != -outward;
            Some((if is_across { exact.1.clone() } else { rounded }, false))
        };
        let lower = map(&self.lower, -1).filter(|end| bounds.lower.as_ref().is_none_or(|least| end.0 > least.0));
        let upper = map(&self.upper, 1).filter(|end| bounds.upper.as_ref().is_none_or(|most| end.0 < most.0));
        Self { lower: lower.or(bounds.lower), upper: upper.or(bounds.upper) }
    }

    fn exp(&self) -> Self {
        self.image(f64::exp, (0, Rational::ONE), Self::above_zero(false))
    }

    fn log(&self) -> Self {
        self.image(f64::ln, (1, Rational::ZERO), Self::default())
    }

    fn open(lower: f64, upper: f64) -> Self {
        let end = |value: f64, outward| {
            if value.fract() == 0.0 { Some(Rational::from(value as i64)) } else { rounded_outward(value, outward) }
        };
        Self { lower: end(lower, -1).map(|edge| (edge, false)), upper: end(upper, 1).map(|edge| (edge, false)) }
    }
}

fn rounded_outward(value: f64, outward: i64) -> Option<Rational> {
    const GRID: i64 = 1 << 12;
    (value.abs() < 1e8).then(|| Rational::new((value * GRID as f64).round() as i64 + outward, GRID))
}

impl Context {
    /// Holds every value that the expression takes where it is defined.
    pub(in crate::algebra) fn range(&self, e: &Expr) -> Range {
        if let Some(number) = e.as_number() {
            return Range { lower: Some((number.clone(), true)), upper: Some((number.clone(), true)) };
        }
        if let Some(known) = self.ranges.borrow().get(e) {
            return known.clone();
        }
        // A domain that leads back to its own symbol learns nothing from it.
        if e.as_symbol().is_some() {
            self.ranges.borrow_mut().insert(e.clone(), Range::default());
        }
        let range = self.range_by_structure(e);
        self.ranges.borrow_mut().insert(e.clone(), range.clone());
        range
    }

    fn range_by_structure(&self, e: &Expr) -> Range {
        let range = |e: &Expr| self.range(e);
        match (e.head(), e.args()) {
            (Head::Constant(Constant::Infinity), _) => Range::above_zero(false),
            (Head::Constant(constant), _) => Range::open(constant_value(*constant), constant_value(*constant)),
            (Head::Symbol(symbol), _) => {
                let domain = self.facts().domain(symbol);
                let end = |bound: Option<Bound>, pick: fn(Range) -> End| {
                    let bound = bound.filter(|bound| !bound.value.has(symbol))?;
                    pick(range(&bound.value)).map(|(edge, closed)| (edge, closed && bound.closed))
                };
                Range { lower: end(domain.lower, |range| range.lower), upper: end(domain.upper, |range| range.upper) }
            }
            (Head::Add, terms) => terms.iter().map(range).reduce(Range::plus).unwrap_or_default(),
            (Head::Mul, factors) => factors.iter().map(range).reduce(Range::times).unwrap_or_default(),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => range(exponent).exp(),
            (Head::Pow, [base, exponent]) => match (range(base), exponent.as_i64()) {
                (base, Some(count)) => base.whole_power(count),
                (base, None) if base.sign().is_nonnegative() || exponent.as_number().is_some() => {
                    let (mut power, may_vanish) = (base.log().times(range(exponent)).exp(), !base.sign().is_positive());
                    if may_vanish && !range(exponent).sign().is_negative() {
                        power.lower = Some((Rational::ZERO, true));
                    }
                    power
                }
                _ => Range::default(),
            },
            (Head::Call(function), args) => self.range_of_call(*function, args),
            (Head::Over(Aggregate::Sum, _), [body, size]) => range(body).times(range(size)),
            (Head::Over(Aggregate::Product, _), [body, _]) => match range(body).sign() {
                sign if sign.is_nonnegative() => Range::above_zero(!sign.is_positive()),
                _ => Range::default(),
            },
            (Head::Over(..), [body, ..]) => range(body),
            (Head::Cases, args) => {
                let fallback = args.last().is_some_and(|last| last.truth().is_none()).then(|| Range::closed(0, 0));
                args.iter().step_by(2).map(range).chain(fallback).reduce(Range::hull).unwrap_or_default()
            }
            _ => Range::default(),
        }
    }

    fn range_of_call(&self, function: Function, args: &[Expr]) -> Range {
        use Function::*;
        let first = || self.range(&args[0]);
        let rising =
            |at_zero: Rational, bounds| first().image(|z| function_value(function, &[z]), (0, at_zero), bounds);
        match function {
            Log => first().log(),
            Abs => first().magnitude(),
            Ind | GammaP | GammaQ | BetaI | BetaIInverse => Range::closed(0, 1),
            Sin | Cos | Sign => Range::closed(-1, 1),
            Atan => rising(Rational::ZERO, Range::open(-1.571, 1.571)),
            Tanh | Erf => rising(Rational::ZERO, Range::open(-1.0, 1.0)),
            Sinh => rising(Rational::ZERO, Range::default()),
            Phi => rising(Rational::new(1, 2), Range::open(0.0, 1.0)),
            Erfc => Range::open(0.0, 2.0),
            Cosh => Range { lower: Some((Rational::ONE, true)), upper: None },
            Floor | Ceil => {
                let round =
                    |end: End| end.map(|(edge, _)| (if function == Floor { edge.floor() } else { edge.ceil() }, true));
                Range { lower: round(first().lower), upper: round(first().upper) }
            }
            Min | Max => {
                let ranges =
                    args.iter().map(|arg| if function == Max { self.range(arg) } else { self.range(arg).negated() });
                let greatest = ranges
                    .reduce(|a, b| Range { lower: a.lower.clone().max(b.lower.clone()), upper: a.hull(b).upper })
                    .unwrap_or_default();
                if function == Max { greatest } else { greatest.negated() }
            }
            Zeta if args[0].is_zero() && self.range(&(&args[1] - 1)).sign().is_positive() => {
                Range::open(1.0, f64::INFINITY)
            }
            _ => Range::default(),
        }
    }
}
