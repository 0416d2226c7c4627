//! Solving an equation in one unknown: factor, then solve each factor in one kernel.

mod inequality;
mod lambert;

use super::Context;
use crate::expr::{Constant, Expr, Function, Head, Rational, Relation, Symbol};

/// Past this, a root stands in the form in which it was found.
const SIMPLIFYING_EFFORT: usize = 40_000;
/// A quadratic formula in several counts reads best as it stands.
const MAX_SIMPLIFIED_SURD: usize = 45;

/// A root, and the conditions under which it is real and defined.
#[derive(Clone, Debug)]
pub struct Solution {
    pub value: Expr,
    pub conditions: Vec<Expr>,
}

impl Solution {
    fn new(value: Expr, conditions: impl IntoIterator<Item = Expr>) -> Self {
        Self { value, conditions: conditions.into_iter().collect() }
    }
}

impl Context {
    /// All real roots of e = 0, less those proved to be outside the symbol's domain; `None` if they were not all found.
    pub fn solve(&self, e: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        let domain = self.facts().domain(unknown);
        let mut roots = self.all_roots(e, unknown)?;
        roots.retain(|root| self.decide(&domain.between_ends(&root.value)) != Some(false));
        Some(roots)
    }

    /// The same, with the roots of each polynomial factor kept wherever they lie.
    pub fn all_roots(&self, e: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        let mut roots = Vec::<Solution>::new();
        for mut root in self.roots(e, unknown)? {
            root.conditions.retain(|condition| self.decide(condition) != Some(true));
            let is_possible =
                !root.value.is_fault() && root.conditions.iter().all(|condition| self.decide(condition).is_none());
            let is_long_surd = root.value.size() > MAX_SIMPLIFIED_SURD
                && root.value.any(&|part| {
                    part.base().is_sum() && part.exponent() == Expr::ratio(1, 2) && part.any(&Expr::is_condition)
                });
            if is_possible && !is_long_surd {
                root.value = self.budget().within(SIMPLIFYING_EFFORT, || self.simplify(&root.value));
            }
            if is_possible && roots.iter().all(|other| other.value != root.value) {
                roots.push(root);
            }
        }
        self.budget().spend(0).map(|()| roots)
    }

    fn roots(&self, e: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        self.budget().deeper(|| {
            let (number, pieces) = self.pieces(&*self.product(e)?);
            let mut roots = (!number.is_zero()).then(Vec::new)?;
            for (piece, _) in pieces.iter().filter(|(piece, exponent)| exponent.is_positive() && piece.has(unknown)) {
                if !self.sign(piece).is_nonzero() {
                    roots.extend(self.roots_of_factor(piece, unknown)?);
                }
            }
            Some(roots)
        })
    }

    fn roots_of_factor(&self, factor: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        let parts = self.separate(factor, &|part| part.has(unknown));
        let varying: Vec<&(Expr, Expr)> = parts.iter().filter(|(_, inner)| !inner.is_one()).collect();
        let constant = parts.iter().find(|(_, inner)| inner.is_one()).map_or_else(Expr::zero, |part| part.0.clone());
        let nonzero = |e: &Expr| e.related(Relation::NotEqual, 0);
        let of_values =
            |inner: &Expr, values: Vec<Solution>| self.chained(values, |value| self.invert(inner, value, unknown));
        let by_structure = match varying[..] {
            [(slope, inner)] => of_values(inner, vec![Solution::new(-&constant / slope, [nonzero(slope)])]),
            [(first, u), (second, v)] if constant.is_zero() => {
                of_values(&(u / v), vec![Solution::new(-second / first, [nonzero(first)])])
            }
            [(a, square), (b, inner)] | [(b, inner), (a, square)] if self.are_equal(square, &inner.pow(2)) => {
                let turn = if self.sign(a).is_nonpositive() { -1 } else { 1 };
                let [a, b, c] = &[a, b, &constant].map(|weight| self.simplify(&(weight * turn)));
                let discriminant = b.pow(2) - a * c * 4;
                let root = |side: i64| {
                    Solution::new(
                        (discriminant.sqrt() * side + b.negated()) / (a * 2),
                        [nonzero(a), discriminant.at_least(0)],
                    )
                };
                if self.sign(&discriminant).is_negative() {
                    Some(Vec::new())
                } else {
                    of_values(inner, vec![root(-1), root(1)])
                }
            }
            _ => None,
        };
        by_structure
            .or_else(|| self.roots_of_logs(&varying, &constant, unknown))
            .or_else(|| self.lambert_roots(factor, &varying, unknown))
            .or_else(|| self.roots_with_radical(factor, unknown))
    }

    /// The roots for each value in turn, with that value's conditions added.
    fn chained(&self, values: Vec<Solution>, solve: impl Fn(&Expr) -> Option<Vec<Solution>>) -> Option<Vec<Solution>> {
        let mut roots = Vec::new();
        for outer in values {
            let inner = solve(&outer.value)?.into_iter();
            roots.extend(
                inner.map(|root| Solution::new(root.value, outer.conditions.iter().cloned().chain(root.conditions))),
            );
        }
        Some(roots)
    }

    /// Solves inner = value, where the value is free of the unknown.
    fn invert(&self, inner: &Expr, value: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        use Function::*;
        let then = |argument: &Expr, values: Vec<Solution>| {
            let values = values.into_iter().filter(|next| {
                !next.value.is_fault()
                    && !next.value.is_infinite()
                    && self.decide(&Expr::and(next.conditions.clone())) != Some(false)
            });
            self.chained(values.collect(), |value| match argument.as_symbol() {
                Some(_) => Some(vec![Solution::new(value.clone(), [])]),
                None => self.roots(&(argument - value), unknown),
            })
        };
        let only =
            |argument: &Expr, value: Expr, condition: Expr| then(argument, vec![Solution::new(value, [condition])]);
        let between = |low: Expr, high: Expr| Expr::and([value.above(low), value.below(high)]);
        let always = Expr::boolean(true);
        match (inner.head(), inner.args()) {
            (Head::Symbol(_), _) => only(inner, value.clone(), always),
            (Head::Pow, [base, exponent]) if !exponent.has(unknown) => match exponent.as_i64() {
                Some(-1) => only(base, value.recip(), value.related(Relation::NotEqual, 0)),
                Some(count) if count % 2 != 0 && !self.sign(base).is_nonnegative() => {
                    only(base, value.apply(Sign) * value.abs().pow(exponent.recip()), always)
                }
                None if self.facts().is_whole(exponent) && !self.sign(base).is_nonnegative() => None,
                count => {
                    let root = |side: i64| Solution::new(value.pow(exponent.recip()) * side, [value.at_least(0)]);
                    then(
                        base,
                        if count.is_some_and(|count| count % 2 == 0) { vec![root(-1), root(1)] } else { vec![root(1)] },
                    )
                }
            },
            (Head::Pow, [base, exponent]) if !base.has(unknown) => {
                let condition = if base.is(Constant::E) { always } else { base.related(Relation::NotEqual, 1) };
                then(exponent, vec![Solution::new(value.log() / base.log(), [value.above(0), condition])])
            }
            (Head::Mul, _)
                if let Some((angle, power)) =
                    as_tangent(inner).filter(|(angle, _)| self.is_where_monotone(Sin, angle)) =>
            {
                only(angle, value.pow(power).apply(Atan), always)
            }
            (Head::Mul | Head::Pow, _) if self.sign(inner).is_positive() => {
                only(&self.log_of(inner), value.log(), value.above(0))
            }
            (Head::Call(function), [fixed @ .., argument]) if !fixed.iter().any(|arg| arg.has(unknown)) => {
                let inverse = |function| Expr::call(function, fixed.iter().chain([value]).cloned().collect());
                match function {
                    Log => only(argument, value.exp(), always),
                    Abs => then(
                        argument,
                        [-value, value.clone()].map(|root| Solution::new(root, [value.at_least(0)])).into(),
                    ),
                    Atan => only(argument, inverse(Tan), between(-Expr::pi() / 2, Expr::pi() / 2)),
                    Sin | Cos if self.is_where_monotone(*function, argument) => {
                        let arcsine = (value / (Expr::one() - value.pow(2)).sqrt()).apply(Atan);
                        only(
                            argument,
                            if *function == Sin { arcsine } else { Expr::pi() / 2 - arcsine },
                            between((-1).into(), 1.into()),
                        )
                    }
                    Tan if self.is_where_monotone(Sin, argument) => only(argument, inverse(Atan), always),
                    Tanh => {
                        only(argument, ((value + 1) / (Expr::one() - value)).log() / 2, between((-1).into(), 1.into()))
                    }
                    Phi => only(argument, inverse(PhiInverse), between(0.into(), 1.into())),
                    PhiInverse => only(argument, inverse(Phi), always),
                    GammaP => only(argument, inverse(GammaPInverse), between(0.into(), 1.into())),
                    BetaI => only(argument, inverse(BetaIInverse), between(0.into(), 1.into())),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Between ±π/2 for the sine, and between 0 and π for the cosine.
    fn is_where_monotone(&self, function: Function, angle: &Expr) -> bool {
        let from = if function == Function::Sin { -Expr::pi() / 2 } else { Expr::zero() };
        self.decide(&Expr::and([angle.at_least(&from), angle.at_most(&from + Expr::pi())])) == Some(true)
    }

    /// a log u + b log v = c, with a/b rational, is an algebraic equation.
    fn roots_of_logs(&self, varying: &[&(Expr, Expr)], constant: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        let scale = &varying.first().filter(|_| varying.len() > 1)?.0;
        let power = |(weight, log): &&(Expr, Expr)| {
            let count: Rational = self.factor(&(weight / scale)).as_number()?.clone();
            Some(log.as_call(Function::Log)?[0].pow(count))
        };
        let product: Expr = varying.iter().map(power).product::<Option<Expr>>()?;
        let roots = self.roots(&(product - (-constant / scale).exp()), unknown)?;
        let defined = |root: Solution| {
            let positive = varying.iter().map(|(_, log)| log.args()[0].substitute(unknown, &root.value).above(0));
            Solution::new(root.value.clone(), root.conditions.iter().cloned().chain(positive))
        };
        Some(roots.into_iter().map(defined).collect())
    }

    /// a + b√d = 0 is a² = b²d, where a and b do not share a sign.
    fn roots_with_radical(&self, factor: &Expr, unknown: &Symbol) -> Option<Vec<Solution>> {
        let is_radical = |part: &&Expr| {
            part.has(unknown)
                && (part.base().is_sum() && part.exponent() == Expr::ratio(1, 2)
                    || part.as_call(Function::Abs).is_some())
        };
        let radical = factor.terms().iter().flat_map(Expr::factors).find(is_radical)?;
        let (with, plain) = factor.split_terms(|term| term.factors().contains(radical));
        let opposed = (with.distribute(&radical.recip()) * &plain).at_most(0);
        let checked = |root: Solution| {
            Solution::new(
                root.value.clone(),
                root.conditions.into_iter().chain([opposed.substitute(unknown, &root.value)]),
            )
        };
        Some(self.roots(&(with.pow(2) - plain.pow(2)), unknown)?.into_iter().map(checked).collect())
    }
}

/// sin z/cos z as (z, 1), and its reciprocal as (z, −1).
fn as_tangent(e: &Expr) -> Option<(&Expr, i64)> {
    let angle = e.factors().iter().find_map(|factor| factor.base().as_call(Function::Sin))?.first()?;
    let tangent = angle.apply(Function::Sin) / angle.apply(Function::Cos);
    [1, -1].into_iter().find(|&power| tangent.pow(power) == *e).map(|power| (angle, power))
}
