//! Γ and ψ in the normal form: arguments that differ by a whole number share one kernel.

use super::Fraction;
use super::functions::MAX_RECURRENCE;
use crate::algebra::Context;
use crate::expr::{Constant, Expr, Function, Rational};

impl Context {
    /// The argument as anchor + shift. The anchor is the lowest that is known to be positive, so no pole is stepped over.
    fn anchored(&self, z: &Expr) -> Option<(Expr, i64)> {
        let z = self.canonical(z)?;
        let whole = z.terms()[0].as_number().map_or(Some(0), |number| number.floor().to_i64());
        let Some(whole) = whole.filter(|whole| whole.abs() < 1 << 30) else { return Some((z, 0)) };
        let lowest = &z - whole;
        let lift = match self.range(&lowest).lower {
            Some((edge, closed)) if !edge.is_positive() => {
                (-&edge).floor().to_i64().map(|lift| lift + i64::from(closed || !edge.is_integer()))
            }
            Some(_) => Some(0),
            None => (0..=2).find(|lift| self.sign(&(&lowest + *lift)).is_positive()),
        };
        // Poles lie at whole numbers, so a continuous argument meets one only at isolated values.
        let lift = lift.unwrap_or(if self.facts().is_whole(&lowest) { whole.max(1) } else { 1 });
        Some(if whole.abs_diff(lift) <= MAX_RECURRENCE as u64 { (lowest + lift, whole - lift) } else { (z, 0) })
    }

    pub(super) fn normal_gamma(&self, z: &Expr) -> Option<Fraction> {
        let (anchor, shift) = self.anchored(z)?;
        let half = Rational::new(1, 2);
        let base = match anchor.as_number() {
            Some(number) if number.is_integer() => self.normal_of(&anchor.gamma())?,
            Some(number) if *number == half => self.normal_of(&Expr::pi().sqrt())?,
            Some(number) if *number > half && *number < Rational::ONE => {
                let sine = (Expr::pi() * &anchor).apply(Function::Sin);
                self.normal_of(&(Expr::pi() / (sine * (Expr::one() - &anchor).gamma())))?
            }
            _ => self.kernel(&anchor.gamma()),
        };
        let steps: Expr = steps(&anchor, shift).map(|step| step.pow(shift.signum())).product();
        self.multiply(&base, &*self.normal(&steps)?)
    }

    pub(super) fn normal_polygamma(&self, order: i64, z: &Expr) -> Option<Fraction> {
        let (anchor, shift) = self.anchored(z)?;
        let scale = Expr::int(order).apply(Function::Factorial) * if order % 2 == 0 { 1 } else { -1 };
        let at_one = || match order {
            0 => -Expr::constant(Constant::Euler),
            _ => -&scale * Expr::call(Function::Zeta, vec![Expr::zero(), Expr::int(order + 1)]),
        };
        let base = match anchor.as_number().and_then(Rational::small) {
            Some((1, 1)) => self.normal_of(&at_one())?,
            Some((1, 2)) if order == 0 => self.normal_of(&(at_one() - Expr::int(2).log() * 2))?,
            Some((1, 2)) => self.normal_of(&(at_one() * (Expr::int(2).pow(order + 1) - 1)))?,
            _ => self.kernel(&anchor.polygamma(order)),
        };
        let steps: Expr = steps(&anchor, shift).map(|step| step.pow(-order - 1) * &scale * shift.signum()).sum();
        self.add(&[base, self.normal_of(&steps)?])
    }
}

/// The arguments at which a recurrence is used, from the anchor to anchor + shift.
fn steps(anchor: &Expr, shift: i64) -> impl Iterator<Item = Expr> {
    (shift.min(0)..shift.max(0)).map(move |step| anchor + step)
}
