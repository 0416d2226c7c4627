//! Functions in the normal form: each is written through a few, with a canonical argument.

use super::Fraction;
use super::kernels::{Reduction, upright};
use crate::algebra::Context;
use crate::algebra::polynomial::UNIT;
use crate::expr::{Expr, Function, Head, Rational, Relation};

/// Whole orders up to this are written out through recurrences.
pub(super) const MAX_RECURRENCE: i64 = 24;

impl Context {
    pub(super) fn normal_call(&self, function: Function, args: &[Expr]) -> Option<Fraction> {
        use Function::*;
        let rewritten = match (function, args) {
            (Log, [argument]) => return self.normal_log(argument),
            (Abs, [argument]) => return self.normal_abs(argument),
            (Ind, [condition]) => return self.normal_indicator(condition),
            (Gamma, [z]) => return self.normal_gamma(z),
            (Polygamma, [order, z]) if order.as_i64().is_some_and(|order| (0..MAX_RECURRENCE).contains(&order)) => {
                return self.normal_polygamma(order.as_i64()?, z);
            }
            (Factorial, [z]) => (z + 1).gamma(),
            (Beta, [a, b]) => a.gamma() * b.gamma() / (a + b).gamma(),
            (Binom, [top, bottom]) => match [bottom.clone(), top - bottom]
                .iter()
                .find_map(|count| count.as_i64().filter(|count| (0..=8).contains(count)))
            {
                Some(count) => (0..count).map(|index| (top - index) / (index + 1)).product(),
                None => (top + 1).gamma() / ((bottom + 1).gamma() * (top - bottom + 1).gamma()),
            },
            (Sinh, [z]) => (z.exp() - (-z).exp()) / 2,
            (Cosh, [z]) => (z.exp() + (-z).exp()) / 2,
            (Tanh, [z]) => ((z * 2).exp() - 1) / ((z * 2).exp() + 1),
            (Tan, [z]) => z.apply(Sin) / z.apply(Cos),
            (Erf, [z]) => (z * Expr::int(2).sqrt()).apply(Phi) * 2 - 1,
            (Erfc, [z]) => Expr::one() - z.apply(Erf),
            (GammaQ, _) => Expr::one() - Expr::call(GammaP, args.to_vec()),
            (Floor | Ceil, [z]) if self.facts().is_whole(z) => z.clone(),
            (Sign, [z]) if self.sign(z).is_positive() => Expr::one(),
            (Sign, [z]) if self.sign(z).is_negative() => Expr::int(-1),
            _ => {
                return self
                    .normal_of_canonical(function, args.iter().map(|arg| self.canonical(arg)).collect::<Option<_>>()?);
            }
        };
        self.normal_of(&rewritten)
    }

    pub(super) fn canonical(&self, e: &Expr) -> Option<Expr> {
        if e.is_infinite() { Some(e.clone()) } else { Some(self.fraction_expr(&*self.normal(e)?)) }
    }

    fn normal_of_canonical(&self, function: Function, args: Vec<Expr>) -> Option<Fraction> {
        use Function::*;
        let small = |order: &Expr| order.as_i64().filter(|order| (1..=MAX_RECURRENCE).contains(order));
        let call = Expr::call(function, args.clone());
        let rewritten = match (function, args.as_slice()) {
            _ if call.as_call(function).is_none() => call,
            (Phi, [z]) if upright(z).1 => Expr::one() - z.negated().apply(Phi),
            (Cos, [z]) if upright(z).1 => z.negated().apply(Cos),
            (Sin | Atan | Sign, [z]) if upright(z).1 => -z.negated().apply(function),
            (Phi, [z]) if z.as_call(PhiInverse).is_some() => z.args()[0].clone(),
            (PhiInverse, [p]) if p.as_call(Phi).is_some() => p.args()[0].clone(),
            (Sin, [z]) => {
                let square = self.normal(&(Expr::one() - z.apply(Cos).pow(2)))?;
                return Some(Fraction::power(self.kernel_id(&call, Some(Reduction::Period(2 * UNIT, square))), UNIT));
            }
            (GammaP, [shape, z]) if small(shape).is_some() => {
                let terms = (0..small(shape)?).map(|power| z.pow(power) / Expr::int(power).apply(Factorial));
                Expr::one() - (-z).exp() * terms.sum::<Expr>()
            }
            (GammaP, [shape, z]) if *shape == Expr::ratio(1, 2) => z.sqrt().apply(Erf),
            (BetaI, [a, b, z]) if b.is_one() => z.pow(a),
            (BetaI, [a, b, z]) if a.is_one() => Expr::one() - (Expr::one() - z).pow(b),
            (BesselI, [order, z]) if small(order).is_some_and(|order| order > 1) => {
                let lower = |by: i64| Expr::call(BesselI, vec![order - by, z.clone()]);
                lower(2) - (order - 1) * 2 / z * lower(1)
            }
            (Zeta, [order, s]) if order.is_zero() && matches!(s.as_i64(), Some(2 | 4 | 6 | 8)) => {
                Expr::pi().pow(s) / [6, 90, 945, 9450][s.as_i64()? as usize / 2 - 1]
            }
            (Min | Max, _) => match self.without_dominated(function, call.args()) {
                fewer if fewer != call => fewer,
                _ => return Some(self.kernel(&call)),
            },
            _ => return Some(self.kernel(&call)),
        };
        self.normal_of(&rewritten)
    }

    /// The least or greatest of the values, without those that cannot be it.
    pub(in crate::algebra) fn without_dominated(&self, function: Function, values: &[Expr]) -> Expr {
        const MAX_COMPARED: usize = 24;
        let beats =
            |a: &Expr, b: &Expr| self.sign(&if function == Function::Max { a - b } else { b - a }).is_nonnegative();
        let mut kept: Vec<Expr> = Vec::new();
        for value in values {
            if kept.len() > MAX_COMPARED {
                kept.push(value.clone());
            } else if !kept.iter().any(|other| beats(other, value)) {
                kept.retain(|other| !beats(value, other));
                kept.push(value.clone());
            }
        }
        Expr::call(function, kept)
    }

    fn normal_abs(&self, argument: &Expr) -> Option<Fraction> {
        if self.product(argument)?.number.is_zero() {
            return Some(Fraction::default());
        }
        let signed = self.signed(argument)?;
        let mut product = Fraction::constant(Rational::ONE);
        for (base, exponent) in &signed.nonnegative {
            product = self.multiply(&product, &*self.normal(&base.pow(exponent.clone()))?)?;
        }
        for (base, exponent) in &signed.unsigned {
            let kernel = self.kernel_id(&base.abs(), Some(Reduction::Period(2 * UNIT, self.normal(&base.pow(2))?)));
            product = self.multiply(&product, &Fraction::power(kernel, exponent.to_i64()?.checked_mul(UNIT)?))?;
        }
        Some(product)
    }

    fn normal_indicator(&self, condition: &Expr) -> Option<Fraction> {
        let condition = self.simplify_condition(condition);
        let value_of = |part: &Expr, wanted: Relation| {
            let (left, relation, right) = part.as_relation()?;
            (relation == wanted && right.as_number().is_some()).then(|| left.clone())
        };
        let all_of_one = |parts: &[Expr], wanted| {
            parts.iter().all(|part| value_of(part, wanted).is_some_and(|e| Some(e) == value_of(&parts[0], wanted)))
        };
        let rewritten = match (condition.head(), condition.args()) {
            _ if condition.truth().is_some() => condition.indicator(),
            (Head::Relation(Relation::NotEqual), _) => Expr::one() - condition.complement().indicator(),
            (Head::And, parts) if all_of_one(parts, Relation::NotEqual) => {
                Expr::one() - condition.complement().indicator()
            }
            (Head::Or, parts) if all_of_one(parts, Relation::Equal) => parts.iter().map(Expr::indicator).sum(),
            _ => {
                let reduction = Reduction::Idempotent(value_of(&condition, Relation::Equal));
                return Some(Fraction::power(self.kernel_id(&condition.indicator(), Some(reduction)), UNIT));
            }
        };
        self.normal_of(&rewritten)
    }

    pub(super) fn normal_cases(&self, e: &Expr) -> Option<Fraction> {
        let branch = |pair: &[Expr]| {
            (self.canonical(&pair[0]).unwrap_or_else(|| pair[0].clone()), self.simplify_condition(&pair[1]))
        };
        let cases = Expr::cases(e.args().chunks_exact(2).map(branch));
        self.budget().spend(1)?;
        if *cases.head() == Head::Cases { Some(self.kernel(&cases)) } else { self.normal_of(&cases) }
    }
}
