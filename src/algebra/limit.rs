//! Limits, from the leading term as a variable w grows without bound.

use super::{Context, Sign};
use crate::expr::{Aggregate, Bound, Constant, Domain, Expr, Function, Head, Symbol};
use std::cmp::Ordering;

/// The side from which a value is approached.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Side {
    Below,
    Above,
}

/// coefficient · exp(rate) · w^power · (log w)^log. The rate is 0, or outgrows log w.
#[derive(Clone)]
pub struct Leading {
    pub coefficient: Expr,
    pub rate: Expr,
    pub power: Expr,
    pub log: Expr,
}

impl Leading {
    fn constant(coefficient: Expr) -> Self {
        Self { coefficient, rate: Expr::zero(), power: Expr::zero(), log: Expr::zero() }
    }

    fn raised(&self, exponent: &Expr) -> Self {
        let coefficient = self.coefficient.pow(exponent);
        Self { coefficient, rate: &self.rate * exponent, power: &self.power * exponent, log: &self.log * exponent }
    }
}

struct Growth<'a> {
    context: &'a Context,
    w: Symbol,
}

impl Context {
    /// The limit as the symbol approaches the value (which may be infinite) from one side. It may be infinite.
    pub fn limit(&self, e: &Expr, symbol: &Symbol, to: &Expr, side: Side) -> Option<Expr> {
        if !e.has(symbol) {
            return Some(e.clone());
        }
        if !to.is_infinite() && self.is_regular_at(e, symbol, to) {
            return Some(e.substitute(symbol, to));
        }
        self.along_path(e, symbol, to, side, |growth, e| growth.limit(e))
    }

    /// The leading term in w, where the symbol is `to` ± 1/w, or ±w at infinity. Its rate is the rate's own leading coefficient.
    pub fn leading_term(&self, e: &Expr, symbol: &Symbol, to: &Expr, side: Side) -> Option<Leading> {
        self.along_path(e, symbol, to, side, |growth, e| {
            let leading = growth.leading(e)?;
            Some(Leading { rate: growth.leading(&leading.rate)?.coefficient, ..leading })
        })
    }

    fn along_path<T>(
        &self,
        e: &Expr,
        symbol: &Symbol,
        to: &Expr,
        side: Side,
        find: impl Fn(&Growth, &Expr) -> Option<T>,
    ) -> Option<T> {
        let w = Symbol::dummy("#w");
        let step = w.expr().recip() * if side == Side::Above { 1 } else { -1 };
        let path = if to.is_infinite() { w.expr() * if to.looks_negative() { -1 } else { 1 } } else { to + step };
        let context = self.declaring(&w, Domain::interval(Bound::open(1), None));
        self.budget().deeper(|| find(&Growth { context: &context, w }, &e.substitute(symbol, &path)))
    }

    /// Whether putting the value in meets no pole, jump or log of 0.
    fn is_regular_at(&self, e: &Expr, symbol: &Symbol, value: &Expr) -> bool {
        use Function::*;
        let sign_there = |part: &Expr| self.sign(&part.substitute(symbol, value));
        !e.any(&|part| {
            part.has(symbol)
                && match (part.head(), part.args()) {
                    (Head::Pow, [base, exponent]) => {
                        !exponent.as_number().is_some_and(|power| power.is_positive()) && !sign_there(base).is_nonzero()
                    }
                    (Head::Call(Log | Gamma | Polygamma | Beta), args) => {
                        args.iter().any(|z| z.has(symbol) && !sign_there(z).is_positive())
                    }
                    (Head::Call(function), [shapes @ .., _])
                        if has_shapes(*function)
                            && shapes.iter().any(|shape| shape.has(symbol) && !sign_there(shape).is_positive()) =>
                    {
                        true
                    }
                    (Head::Call(PhiInverse | GammaPInverse), [.., p]) => {
                        !sign_there(&(p * (Expr::one() - p))).is_positive()
                    }
                    (Head::Call(LambertW), [z, branch]) => !branch.is_zero() && !sign_there(z).is_nonzero(),
                    (
                        Head::Cases
                        | Head::Integral
                        | Head::Series
                        | Head::Call(Ind | Sign | Floor | Ceil | Tan | Zeta | Factorial | Binom),
                        _,
                    ) => true,
                    _ => false,
                }
        })
    }
}

impl Growth<'_> {
    fn limit(&self, e: &Expr) -> Option<Expr> {
        let leading = self.leading(e)?;
        match self.trend(&leading)? {
            Ordering::Less => Some(Expr::zero()),
            Ordering::Equal => Some(leading.coefficient),
            Ordering::Greater => Some(Expr::infinity() * signum(self.context.sign(&leading.coefficient))?),
        }
    }

    /// Whether the term tends to 0, to its coefficient, or to infinity.
    fn trend(&self, leading: &Leading) -> Option<Ordering> {
        if leading.coefficient.is_zero() {
            return Some(Ordering::Less);
        }
        let rate = if leading.rate.is_zero() { Expr::zero() } else { self.leading(&leading.rate)?.coefficient };
        let signs = [&rate, &leading.power, &leading.log].into_iter().map(|order| self.context.sign(order));
        signs.into_iter().find(|sign| !sign.is_zero()).map_or(Some(Ordering::Equal), |sign| Some(signum(sign)?.cmp(&0)))
    }

    fn times(&self, a: &Leading, b: &Leading) -> Option<Leading> {
        let mut product = Leading {
            coefficient: &a.coefficient * &b.coefficient,
            rate: &a.rate + &b.rate,
            power: &a.power + &b.power,
            log: &a.log + &b.log,
        };
        if !a.rate.is_zero() && !b.rate.is_zero() {
            // The rates may cancel, in part or whole.
            let rest = self.exponential(&self.context.expand(&std::mem::replace(&mut product.rate, Expr::zero())))?;
            product = self.times(&product, &rest)?;
        }
        Some(product)
    }

    fn leading(&self, e: &Expr) -> Option<Leading> {
        if !e.has(&self.w) {
            return (!e.is_fault() && !e.is_infinite()).then(|| Leading::constant(e.clone()));
        }
        self.context.budget().spend(10)?;
        match (e.head(), e.args()) {
            (Head::Symbol(_), _) => Some(Leading { power: Expr::one(), ..Leading::constant(Expr::one()) }),
            (Head::Mul, factors) => factors.iter().try_fold(Leading::constant(Expr::one()), |product, factor| {
                self.times(&product, &self.leading(factor)?)
            }),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => self.exponential(exponent),
            (Head::Pow, [base, exponent]) if exponent.has(&self.w) => self.exponential(&(exponent * base.log())),
            (Head::Pow, [base, exponent]) => {
                Some(self.leading(base)?.raised(exponent)).filter(|power| !power.coefficient.is_fault())
            }
            (Head::Add, terms) => self.of_sum(e, terms),
            (Head::Call(Function::Log), [inner]) => self.of_log(inner),
            (Head::Call(function), args) => self.of_call(e, *function, args),
            (Head::Over(Aggregate::Sum | Aggregate::Mean, block), [body, size]) if !size.has(&self.w) => {
                let row = self
                    .leading(body)
                    .filter(|row| [&row.rate, &row.power, &row.log].iter().all(|order| !order.has_row_of(*block)))?;
                Some(Leading { coefficient: Expr::build(e.head(), vec![row.coefficient.clone(), size.clone()]), ..row })
            }
            (Head::Cases, args) => {
                for pair in args.chunks_exact(2) {
                    if self.holds_eventually(&pair[1])? {
                        return self.leading(&pair[0]);
                    }
                }
                Some(Leading::constant(Expr::zero()))
            }
            _ => None,
        }
    }

    fn holds_eventually(&self, condition: &Expr) -> Option<bool> {
        let eventually = |part: &Expr| {
            let (left, relation, right) = part.as_relation()?;
            let gap = left - right;
            let first = self.leading(&gap)?.coefficient;
            // Where the leading term vanishes, the next one decides.
            (first.is_zero() || !gap.has(&self.w) || self.context.sign(&first).is_nonzero()).then_some(())?;
            self.context.decide(&first.related(relation, 0)).map(Expr::boolean)
        };
        condition.rewrite(&eventually).truth()
    }

    fn exponential(&self, exponent: &Expr) -> Option<Leading> {
        let leading = self.leading(exponent)?;
        let one = Leading::constant(Expr::one());
        match self.trend(&leading)? {
            Ordering::Less => Some(one),
            Ordering::Equal => Some(Leading::constant(leading.coefficient.exp())),
            Ordering::Greater
                if !leading.rate.is_zero()
                    || !self.context.is_zero(&leading.power)
                    || leading.log.as_i64().is_some_and(|log| log > 1) =>
            {
                Some(Leading { rate: exponent.clone(), ..one })
            }
            Ordering::Greater if leading.log.is_one() => {
                let rest = self
                    .context
                    .budget()
                    .deeper(|| self.exponential(&(exponent - &leading.coefficient * self.w.expr().log())))?;
                self.times(&Leading { power: leading.coefficient, ..one }, &rest)
            }
            Ordering::Greater => None,
        }
    }

    fn of_sum(&self, sum: &Expr, terms: &[Expr]) -> Option<Leading> {
        let mut top: Option<Leading> = None;
        for next in terms.iter().map(|term| self.leading(term)) {
            let next = next?;
            let Some(best) = top.as_mut().filter(|_| !next.coefficient.is_zero()) else {
                top = top.or((!next.coefficient.is_zero()).then_some(next));
                continue;
            };
            let ratio =
                self.times(&next, &Leading { coefficient: Expr::one(), ..best.clone() }.raised(&Expr::int(-1)))?;
            match self.trend(&ratio)? {
                Ordering::Less => {}
                Ordering::Equal => best.coefficient = &best.coefficient + ratio.coefficient,
                Ordering::Greater => *best = next,
            }
        }
        let Some(top) = top else { return Some(Leading::constant(Expr::zero())) };
        if !self.context.is_zero(&top.coefficient) {
            return Some(top);
        }
        // Derivatives of a sum over the sample go on cancelling against the rest.
        (!sum.any(&|part| part.as_aggregate().is_some() && part.has(&self.w))).then_some(())?;
        let factored = self.context.factor(sum);
        if !factored.is_sum()
            && factored
                .factors()
                .iter()
                .all(|factor| factor.base().terms().len() < terms.len() || factor.size() < sum.size())
            && let Some(leading) = self.context.budget().deeper(|| self.leading(&factored))
        {
            return Some(leading);
        }
        (self.trend(&Leading { coefficient: Expr::one(), ..top })? != Ordering::Greater).then(|| self.vanishing(sum))?
    }

    /// For what tends to 0: the integral of its derivative's leading term.
    fn vanishing(&self, e: &Expr) -> Option<Leading> {
        let slope = self.context.budget().deeper(|| self.leading(&self.context.factor(&e.derivative(&self.w))))?;
        if slope.coefficient.is_zero() {
            return Some(slope);
        }
        if !slope.rate.is_zero() {
            return self.times(&slope, &self.leading(&slope.rate.derivative(&self.w))?.raised(&Expr::int(-1)));
        }
        let power = Some(&slope.power + 1).filter(|power| self.context.sign(power).is_negative())?;
        Some(Leading { coefficient: &slope.coefficient / &power, power, ..slope })
    }

    fn of_log(&self, inner: &Expr) -> Option<Leading> {
        let leading = self.leading(inner).filter(|leading| !leading.coefficient.is_zero())?;
        if !leading.rate.is_zero() {
            self.leading(&leading.rate)
        } else if !self.context.is_zero(&leading.power) {
            Some(Leading { log: Expr::one(), ..Leading::constant(leading.power) })
        } else if !self.context.is_zero(&leading.log) {
            None
        } else if self.context.is_zero(&(&leading.coefficient - 1)) {
            self.context.budget().deeper(|| self.leading(&(inner - 1)))
        } else {
            Some(Leading::constant(leading.coefficient.log()))
        }
    }

    fn of_call(&self, call: &Expr, function: Function, args: &[Expr]) -> Option<Leading> {
        use Function::*;
        let rewritten = match (function, args) {
            (Ind, [condition]) => Expr::int(self.holds_eventually(condition)?.into()),
            (Abs, [z]) => z * signum(self.context.sign(&self.leading(z)?.coefficient))?,
            (Sign, [z]) => self.leading(z)?.coefficient.apply(Sign),
            (Min | Max, [first, rest @ ..]) => {
                let other = Expr::call(function, rest.to_vec());
                if self.holds_eventually(&first.above(&other))? == (function == Max) { first.clone() } else { other }
            }
            (Factorial | Binom | Beta | Sinh | Cosh | Tan, _) => self.context.factor(call),
            (Floor | Ceil, [z]) => self.limit(z)?.is_infinite().then(|| z.clone())?,
            _ => {
                let limits = args.iter().map(|arg| self.limit(arg)).collect::<Option<Vec<_>>>()?;
                let (z, at) = (args.last()?, limits.last()?);
                let order = || Some(args[0].apply(Factorial) * Expr::int(-1).pow(&args[0] + 1));
                match (function, at.is_zero(), at.is(Constant::Infinity)) {
                    (Gamma, true, _) => z.recip(),
                    (Gamma, _, true) => (Expr::pi() * 2 / z).sqrt() * (z * z.log() - z).exp(),
                    (Polygamma, true, _) => order()? * z.pow(-&args[0] - 1),
                    (Polygamma, _, true) if args[0].is_zero() => z.log(),
                    (Polygamma, _, true) => order()? / &args[0] * z.pow(-&args[0]),
                    (BesselI, _, true) => z.exp() / (Expr::pi() * 2 * z).sqrt(),
                    (Zeta, _, true) if args[0].is_zero() => Expr::one(),
                    _ => {
                        let value = Expr::call(function, limits.clone());
                        let has_vanished = |(shape, limit): (&Expr, &Expr)| {
                            shape.has(&self.w) && (limit.is_infinite() || !self.context.sign(limit).is_positive())
                        };
                        let is_pole = function == Zeta && at.is_one()
                            || has_shapes(function) && args.iter().zip(&limits).rev().skip(1).any(has_vanished);
                        (!value.is_fault() && !is_pole && !value.any(&Expr::is_infinite)).then_some(())?;
                        return if self.context.is_zero(&value) {
                            self.vanishing(call)
                        } else {
                            Some(Leading::constant(value))
                        };
                    }
                }
            }
        };
        self.context.budget().deeper(|| self.leading(&rewritten))
    }
}

/// Whether the arguments before the last are shapes, at whose value 0 the function has no limit.
fn has_shapes(function: Function) -> bool {
    use Function::*;
    matches!(function, GammaP | GammaQ | GammaPInverse | BetaI | BetaIInverse | BesselI)
}

fn signum(sign: Sign) -> Option<i64> {
    (sign.is_positive() || sign.is_negative()).then(|| if sign.is_positive() { 1 } else { -1 })
}
