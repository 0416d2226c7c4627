//! What can be proved of a sign. Sampling only ever ends a search early; it never supplies an answer.

mod polynomial;
mod range;
mod sample;
mod set;

pub(super) use range::Range;
pub use set::Sign;

use super::Context;
use super::normal::Atoms;
use crate::expr::{Aggregate, Bound, Domain, Expr, Function, Head, Rational, Symbol};

/// One proof may use this much of the budget.
const EFFORT: usize = 60_000;

impl Context {
    /// What is proved of the sign wherever the facts hold and the expression is defined.
    pub fn sign(&self, e: &Expr) -> Sign {
        if let Some(number) = e.as_number() {
            return Sign::of(number.signum());
        }
        let proved = self.remember(&self.signs, e.clone(), || {
            let mut by_range = self.range(e).sign();
            if !by_range.is_one_sided()
                && let Some(sign) = self.sign_by_own_end(e)
            {
                by_range = by_range.and(sign);
            }
            if by_range.is_exact() || e.is_fault() || e.as_symbol().is_some() && self.facts().conditions().is_empty() {
                return Some(by_range);
            }
            self.budget().spend(2 * e.size())?;
            if let Some(named) = self.named(e) {
                return Some(by_range.and(named.context.sign(&named.short)));
            }
            let seen = self.signs_seen(e);
            if seen.is_some_and(|seen| !seen.is_one_sided() || seen == by_range) {
                return Some(by_range);
            }
            // A search that comes back to this expression finds only what is known so far.
            self.signs.borrow_mut().insert(e.clone(), by_range);
            let search = || self.with_atoms(Atoms::Sums, || Some(self.search_sign(e, by_range, seen)));
            let found = self.budget().within(EFFORT, || self.budget().deeper(search));
            self.signs.borrow_mut().remove(e);
            // A proof that a seeded point refutes is not believed.
            let is_refuted = |proved: Sign| seen.is_some_and(|seen| !seen.is_within(proved.or(Sign::ZERO)));
            found.map(|proved| if is_refuted(proved) { by_range } else { proved })
        });
        proved.unwrap_or_else(|| self.range(e).sign())
    }

    /// 1 − p₁ − … − pₖ is the room that pₖ has below its own end. A search would go through each of the others in turn.
    fn sign_by_own_end(&self, e: &Expr) -> Option<Sign> {
        if let Some([only]) = e.as_symbol().and_then(|symbol| self.facts().domain(symbol).listed).as_deref() {
            return Some(self.sign(only));
        }
        let is_symbol = |term: &&Expr| matches!(term.coefficient_and_factors().1, [only] if only.as_symbol().is_some());
        let linear = e.terms().iter().filter(|_| e.terms().len() > 3).filter(is_symbol);
        let symbols =
            linear.filter_map(|term| Some((term.factors().last()?.as_symbol()?, term.coefficient_and_factors().0)));
        let (symbol, slope) = symbols.max_by_key(|(symbol, _)| self.facts().rank(symbol))?;
        let end = self.facts().domain(symbol).upper.filter(|end| end.value.has_symbol())?;
        let room = if end.closed { Sign::NONNEGATIVE } else { Sign::POSITIVE };
        let at_end = e + (&end.value - symbol) * slope.clone();
        Some(room.times(Sign::of(-slope.signum())).plus(self.range(&at_end).sign()))
    }

    /// Whether a factor reads better turned round. Either way is true, so a long one is judged by the seeded points alone.
    pub(super) fn seems_nonpositive(&self, e: &Expr) -> bool {
        const LONGEST_PROVED: usize = 10;
        let by_range = self.range(e).sign();
        if by_range.is_one_sided() || e.has_integral() {
            return by_range.is_nonpositive();
        }
        if self.budget().spend(e.size() / 4).is_none()
            || self.points().first().is_some_and(|point| point.value(e) > 1e-6)
        {
            return false;
        }
        let seen = (e.size() > LONGEST_PROVED).then(|| self.signs_seen(e)).flatten();
        seen.unwrap_or_else(|| self.sign(e)).is_nonpositive()
    }

    /// The signs at the seeded points, where rounding cannot be their cause.
    fn signs_seen(&self, e: &Expr) -> Option<Sign> {
        if e.has_integral() {
            return None;
        }
        let mut seen: Option<Sign> = None;
        for point in self.points() {
            let value = point.value(e);
            let sign = Sign::of(value.signum() as i64 * i64::from(value != 0.0));
            if value.is_finite()
                && seen.is_none_or(|seen| !sign.is_within(seen))
                && (value == 0.0 || value.abs() > 1e-9 * point.magnitude(e))
            {
                seen = Some(seen.map_or(sign, |seen| seen.or(sign)));
            }
            if seen.is_some_and(|seen| !seen.is_one_sided()) {
                break;
            }
        }
        seen
    }

    fn search_sign(&self, e: &Expr, known: Sign, seen: Option<Sign>) -> Sign {
        let methods: [&dyn Fn() -> Option<Sign>; 3] =
            [&|| Some(self.sign_by_structure(e)), &|| self.sign_by_conditions(e), &|| self.sign_by_factors(e, seen)];
        best_of(known, seen, &methods)
    }

    fn sign_by_structure(&self, e: &Expr) -> Sign {
        let sign = |e: &Expr| self.sign(e);
        let all = |parts: &[Expr], start: Sign, join: fn(Sign, Sign) -> Sign| {
            parts
                .iter()
                .try_fold(start, |so_far, part| {
                    Some(join(so_far, sign(part))).filter(|&joined| joined != Sign::UNKNOWN)
                })
                .unwrap_or(Sign::UNKNOWN)
        };
        match (e.head(), e.args()) {
            (Head::Add, terms) => all(terms, Sign::ZERO, Sign::plus),
            (Head::Mul, factors) => all(factors, Sign::POSITIVE, Sign::times),
            (Head::Pow, [base, exponent]) => match exponent.as_number() {
                Some(number) => sign_of_power(sign(base), number),
                None if sign(base).is_nonnegative() => sign(base).or(Sign::POSITIVE),
                None => Sign::UNKNOWN,
            },
            (Head::Call(function), args) => self.sign_of_call(*function, args),
            (Head::Over(Aggregate::Product, _), [body, _]) => {
                if sign(body).is_nonnegative() {
                    sign(body)
                } else {
                    Sign::UNKNOWN
                }
            }
            (Head::Over(..), [body, ..]) => sign(body).plus(sign(body)),
            (Head::Cases, args) => {
                let fallback = args.last().is_some_and(|last| last.truth().is_none()).then_some(Sign::ZERO);
                args.iter().step_by(2).map(sign).chain(fallback).reduce(Sign::or).unwrap_or(Sign::UNKNOWN)
            }
            (Head::Integral | Head::Series, [body, bound, from, to]) if sign(&(to - from)).is_positive() => {
                let Some(variable) = bound.as_symbol() else { return Sign::UNKNOWN };
                let end = |end: &Expr| Bound::finite(end.clone(), *e.head() == Head::Series);
                let inner = self.declaring(variable, Domain::interval(end(from), end(to))).sign(body);
                inner.plus(inner)
            }
            _ => Sign::UNKNOWN,
        }
    }

    fn sign_of_call(&self, function: Function, args: &[Expr]) -> Sign {
        use Function::{
            Abs, Atan, BesselI, Beta, BetaI, BetaIInverse, Binom, Cos, Erf, Factorial, Gamma, GammaP, GammaPInverse,
            GammaQ, LambertW, Log, Max, Min, PhiInverse, Polygamma, Sin, Sinh, Tanh, Zeta,
        };
        let positive = |parts: &[Expr]| parts.iter().all(|part| self.sign(part).is_positive());
        let alternating =
            |order: &Expr| Sign::of(if order.as_number().is_some_and(Rational::is_even) { 1 } else { -1 });
        match (function, args) {
            (Log, [z]) => self.sign(&(z - 1)),
            (Abs, [z]) => sign_of_power(self.sign(z), &2.into()),
            (Function::Sign | Atan | Sinh | Tanh | Erf, [z]) => self.sign(z),
            (PhiInverse, [p]) => self.sign(&(p - Expr::ratio(1, 2))),
            (Gamma | Beta | GammaP | GammaQ | GammaPInverse | BetaI | BetaIInverse, _)
                if positive(args) && (function != BetaI || positive(&[Expr::one() - &args[2]])) =>
            {
                Sign::POSITIVE
            }
            (Factorial, [z]) if positive(&[z + 1]) => Sign::POSITIVE,
            (Binom, [a, b]) if positive(&[a + 1, b + 1, a - b + 1]) => Sign::POSITIVE,
            (Binom, [a, b]) if self.facts().is_whole(a) && self.facts().is_whole(b) && positive(&[a + 1]) => {
                Sign::NONNEGATIVE
            }
            (Polygamma, [order, z])
                if order.as_i64().is_some_and(|order| order > 0) && positive(std::slice::from_ref(z)) =>
            {
                alternating(order).negated()
            }
            (Zeta, [order, s]) if order.as_i64().is_some() && positive(&[s - 1]) => alternating(order),
            (BesselI, [order, z]) if order.is_zero() || positive(&[order + 1, z.clone()]) => Sign::POSITIVE,
            (LambertW, [z, branch]) => {
                if branch.is_zero() {
                    self.sign(z)
                } else {
                    Sign::NEGATIVE
                }
            }
            (Sin, [z]) if positive(&[z.clone(), Expr::pi() - z]) => Sign::POSITIVE,
            (Cos, [z]) if positive(&[Expr::pi() / 2 + z, Expr::pi() / 2 - z]) => Sign::POSITIVE,
            (Min | Max, _) => {
                let (signs, toward) = (args.iter().map(|arg| self.sign(arg)), if function == Max { 1 } else { -1 });
                let bounds = [Sign::of(toward), Sign::of(toward).or(Sign::ZERO)];
                let forced = bounds.into_iter().find(|&bound| signs.clone().any(|sign| sign.is_within(bound)));
                signs.reduce(Sign::or).unwrap_or(Sign::UNKNOWN).and(forced.unwrap_or(Sign::UNKNOWN))
            }
            _ => Sign::UNKNOWN,
        }
    }

    /// From an assumed g > 0 or g ≥ 0, where e is a multiple of g, or exceeds ±g.
    fn sign_by_conditions(&self, e: &Expr) -> Option<Sign> {
        let symbols = e.symbols();
        let signs = self.facts().conditions().iter().filter_map(|condition| {
            let (left, relation, right) = condition.as_relation()?;
            let (gap, assumed) = (left - right, Sign::satisfying(relation));
            gap.symbols().iter().any(|symbol| symbols.contains(symbol)).then_some(())?;
            let ratio = self.product(&(e / &gap))?;
            let divides_out = self
                .product(&gap)?
                .factors
                .iter()
                .all(|(factor, count)| *count < 0 || ratio.factors.iter().all(|(own, _)| own != factor));
            let plain = |e: &Expr| self.range(e).sign();
            let as_multiple =
                if divides_out { plain(&self.product_expr(&ratio)).times(assumed) } else { Sign::UNKNOWN };
            let beyond = |side: i64| plain(&self.expand(&(e - &gap * side))).plus(assumed.times(Sign::of(side)));
            Some(if as_multiple.is_exact() { as_multiple } else { as_multiple.and(beyond(1)).and(beyond(-1)) })
        });
        signs.reduce(Sign::and)
    }

    fn sign_by_factors(&self, e: &Expr, seen: Option<Sign>) -> Option<Sign> {
        let product = self.product(e)?;
        if let [(only, 1)] = &product.factors[..]
            && self.polynomial_expr(&only.scaled(&product.monomial, &product.number)) == *e
            && product.monomial.is_one()
        {
            return Some(self.sign_of_irreducible(e, seen));
        }
        let kernels =
            product.monomial.powers().iter().map(|&(kernel, exponent)| {
                (self.kernel_expr(kernel), Rational::new(exponent, super::polynomial::UNIT))
            });
        let factors =
            product.factors.iter().map(|(factor, count)| (self.polynomial_expr(factor), Rational::from(*count)));
        let power = |(base, exponent): (Expr, Rational)| sign_of_power(self.sign(&base), &exponent);
        Some(kernels.chain(factors).map(power).fold(Sign::of(product.number.signum()), Sign::times))
    }

    /// `Some(true)` if the expression never falls as the symbol rises over its domain, `Some(false)` if it never rises.
    pub fn monotonicity(&self, e: &Expr, symbol: &Symbol) -> Option<bool> {
        let slope = self.slope_sign(e, symbol);
        slope.is_one_sided().then(|| slope.is_nonnegative())
    }

    /// The sign of the derivative, if the expression is continuous between the ends of the symbol's domain.
    fn slope_sign(&self, e: &Expr, symbol: &Symbol) -> Sign {
        let is_bound_by_conditions = self.facts().conditions().iter().any(|condition| {
            condition.has(symbol)
                && condition.as_relation().is_none_or(|(_, is, _)| !Sign::satisfying(is).is_one_sided())
        });
        if is_bound_by_conditions || !self.is_continuous(e, symbol) {
            return Sign::UNKNOWN;
        }
        self.sign_between_members(&e.derivative(symbol), symbol)
    }

    /// A slope or a curvature must keep its sign between the values of a finite domain, and not only at them.
    fn sign_between_members(&self, e: &Expr, symbol: &Symbol) -> Sign {
        let domain = self.facts().domain(symbol);
        if !e.has(symbol) || domain.members().is_none() || self.range(e).sign().is_exact() {
            return self.sign(e);
        }
        self.declaring(symbol, Domain::interval(domain.lower, domain.upper)).sign(e)
    }

    /// Whether it has no jump or pole in the symbol, as far as signs show.
    pub fn is_continuous(&self, e: &Expr, symbol: &Symbol) -> bool {
        use Function::*;
        !e.any(&|part| {
            part.has(symbol)
                && match (part.head(), part.args()) {
                    (Head::Cases | Head::Call(Ind | Sign | Floor | Ceil | Tan), _) => true,
                    (Head::Pow, [base, exponent]) if base.has(symbol) => {
                        exponent.as_number().is_none_or(Rational::is_negative) && !self.sign(base).is_one_sided()
                            || exponent.looks_negative() && !self.sign(base).is_nonzero()
                    }
                    (Head::Call(Gamma | Polygamma), [.., z]) => !self.sign(z).is_positive(),
                    _ => false,
                }
        })
    }
}

/// Tries each method until the sign is exact, or as narrow as the samples allow.
fn best_of(mut known: Sign, seen: Option<Sign>, methods: &[&dyn Fn() -> Option<Sign>]) -> Sign {
    for method in methods {
        if known.is_exact() || Some(known) == seen {
            break;
        }
        known = known.and(method().unwrap_or(Sign::UNKNOWN));
    }
    known
}

/// The power is taken to be defined, so a base below the line is not 0, and one under a root is not negative.
fn sign_of_power(base: Sign, exponent: &Rational) -> Sign {
    let base = if exponent.is_negative() { base.and(Sign::NONZERO) } else { base };
    match (exponent.is_integer() && !exponent.is_even(), base.is_nonzero()) {
        (true, _) => base,
        (false, true) => Sign::POSITIVE,
        (false, false) if base.is_zero() => Sign::ZERO,
        (false, false) => Sign::NONNEGATIVE,
    }
}
