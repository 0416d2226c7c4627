//! Derivatives. At a kink or a jump this is the derivative on either side of it.

use super::{Aggregate, Expr, Function, Head, Symbol};

/// A product with more varying factors is taken in halves, since a term for each would square its size.
const MAX_VARIED: usize = 8;

impl Expr {
    pub fn derivative(&self, by: &Symbol) -> Self {
        if !self.has(by) {
            return Self::zero();
        }
        let derivative = |e: &Self| e.derivative(by);
        match (self.head(), self.args()) {
            (Head::Symbol(_), _) => Self::one(),
            (Head::Add, terms) => terms.iter().map(derivative).sum(),
            (Head::Mul, factors) if factors.iter().filter(|factor| factor.has(by)).count() > MAX_VARIED => {
                let (first, second) = factors.split_at(factors.len() / 2);
                let [first, second] = [first, second].map(|half| half.iter().cloned().product::<Self>());
                derivative(&first) * &second + first * derivative(&second)
            }
            (Head::Mul, factors) => {
                let varied = |at: usize| {
                    let others = factors.iter().enumerate().filter(|(index, _)| *index != at);
                    others.map(|(_, factor)| factor.clone()).chain([derivative(&factors[at])]).product::<Self>()
                };
                (0..factors.len()).filter(|&at| factors[at].has(by)).map(varied).sum()
            }
            (Head::Pow, [base, exponent]) => {
                let by_base = base.has(by).then(|| match base.factors() {
                    // (x/λ)^k stays whole, where lowering its exponent would hide it.
                    [_, _, ..] if exponent.as_number().is_none() => exponent * self * (derivative(base) / base),
                    _ => exponent * base.pow(exponent - 1) * derivative(base),
                });
                let by_exponent = exponent.has(by).then(|| self * base.log() * derivative(exponent));
                by_base.into_iter().chain(by_exponent).sum()
            }
            (Head::Call(function), args) => call_derivative(self, *function, args, by),
            (Head::Over(..), [body, size, ..]) if !size.has(by) => match self.as_aggregate() {
                Some((kind @ (Aggregate::Sum | Aggregate::Mean), sample, _)) => {
                    sample.aggregate(kind, &derivative(body))
                }
                Some((Aggregate::Product, sample, _)) => self * sample.sum(&(derivative(body) / body)),
                _ => Self::undefined(),
            },
            (Head::Cases, args) => {
                Self::cases(args.chunks_exact(2).map(|pair| (derivative(&pair[0]), pair[1].clone())))
            }
            (Head::Integral | Head::Series, [body, bound, from, to]) => {
                let Some(variable) = bound.as_symbol() else { return Self::undefined() };
                let inner = if variable == by { Self::zero() } else { derivative(body) };
                let inner = Self::build(self.head(), vec![inner, bound.clone(), from.clone(), to.clone()]);
                let at_end = |end: &Self| match self.head() {
                    _ if !end.has(by) => Self::zero(),
                    Head::Integral => body.substitute(variable, end) * derivative(end),
                    _ => Self::undefined(),
                };
                let is_moved = *self.head() == Head::Integral && variable != by;
                let jumps = if is_moved { moving_jumps(body, variable, [from, to], by) } else { Some(Self::zero()) };
                inner + at_end(to) - at_end(from) + jumps.unwrap_or_else(Self::undefined)
            }
            _ => Self::undefined(),
        }
    }
}

/// What an integral gains as `by` moves the jumps of its body; `None` where their places are not known.
fn moving_jumps(body: &Expr, variable: &Symbol, [from, to]: [&Expr; 2], by: &Symbol) -> Option<Expr> {
    let is_switch = |part: &Expr| {
        matches!(part.head(), Head::Relation(_) | Head::Call(Function::Sign | Function::Floor | Function::Ceil))
            && part.has(variable)
            && part.has(by)
    };
    // Each switch, the place where it flips, and whether its argument rises there.
    let locate = |switch: Expr| {
        let gap = match switch.as_relation() {
            Some((left, _, right)) => left - right,
            None => switch.as_call(Function::Sign)?[0].clone(),
        };
        let slope =
            gap.derivative(variable).as_number().filter(|slope| !slope.is_zero() && !gap.any(&is_switch))?.clone();
        let place = gap.substitute(variable, &Expr::zero()).distribute(&Expr::number(-&slope.recip()));
        Some((place, switch, slope.signum()))
    };
    let mut switches = body.find_all(&is_switch).into_iter().map(locate).collect::<Option<Vec<_>>>()?;
    switches.sort();
    let jump = |together: &[(Expr, Expr, i64)]| {
        let place = &together[0].0;
        let beside = |side: i64| {
            let flipped = together.iter().fold(body.clone(), |body, (_, switch, slope)| {
                let gap = Expr::int(side * slope);
                let value = switch.as_relation().map_or(gap.clone(), |(_, is, _)| gap.related(is, 0));
                body.replace(switch, &value)
            });
            flipped.substitute(variable, place)
        };
        let is_inside = [(from, place), (place, to)].map(|(low, high)| low.below(high));
        (beside(-1) - beside(1)) * place.derivative(by) * Expr::and(is_inside).indicator()
    };
    Some(switches.chunk_by(|a, b| a.0 == b.0).map(jump).sum())
}

fn call_derivative(call: &Expr, function: Function, args: &[Expr], by: &Symbol) -> Expr {
    use Function::*;
    match (function, args) {
        (Sign | Floor | Ceil | Ind, _) => Expr::zero(),
        (Min | Max, _) => Expr::cases(args.iter().map(|arg| (arg.derivative(by), arg.equals(call)))),
        (Log, [inner]) => log_derivative(inner, by),
        (Gamma | Factorial | Beta | Binom, _) => call * log_derivative(call, by),
        _ => {
            let varied = args.iter().enumerate().filter(|(_, arg)| arg.has(by));
            varied.map(|(at, arg)| partial(call, function, args, at) * arg.derivative(by)).sum()
        }
    }
}

/// The derivative of log |e|, without forming e′/e where the log opens.
fn log_derivative(e: &Expr, by: &Symbol) -> Expr {
    let of_gamma = |z: Expr| if z.has(by) { z.polygamma(0) * z.derivative(by) } else { Expr::zero() };
    match (e.head(), e.args()) {
        _ if !e.has(by) => Expr::zero(),
        (Head::Mul, factors) => factors.iter().map(|factor| log_derivative(factor, by)).sum(),
        (Head::Pow, [base, exponent]) if !exponent.has(by) => exponent * log_derivative(base, by),
        (Head::Call(Function::Gamma), [z]) => of_gamma(z.clone()),
        (Head::Call(Function::Factorial), [z]) => of_gamma(z + 1),
        (Head::Call(Function::Beta), [a, b]) => of_gamma(a.clone()) + of_gamma(b.clone()) - of_gamma(a + b),
        (Head::Call(Function::Binom), [a, b]) => of_gamma(a + 1) - of_gamma(b + 1) - of_gamma(a - b + 1),
        (Head::Call(Function::Abs), [inner]) => log_derivative(inner, by),
        _ => e.derivative(by) / e,
    }
}

/// The derivative of a call by its argument number `at`.
fn partial(call: &Expr, function: Function, args: &[Expr], at: usize) -> Expr {
    use Function::*;
    let normal_density = |z: &Expr| (-z.pow(2) / 2).exp() / (Expr::pi() * 2).sqrt();
    let gamma_density = |a: &Expr, z: &Expr| z.pow(a - 1) * (-z).exp() / a.gamma();
    let beta_density = |a: &Expr, b: &Expr, z: &Expr| {
        z.pow(a - 1) * (Expr::one() - z).pow(b - 1) / Expr::call(Beta, vec![a.clone(), b.clone()])
    };
    let dummy = || Symbol::fresh("t", &[call]);
    match (function, args, at) {
        (Abs, [z], _) => z.apply(Sign),
        (Sin, [z], _) => z.apply(Cos),
        (Cos, [z], _) => -z.apply(Sin),
        (Tan, _, _) => call.pow(2) + 1,
        (Atan, [z], _) => (z.pow(2) + 1).recip(),
        (Sinh, [z], _) => z.apply(Cosh),
        (Cosh, [z], _) => z.apply(Sinh),
        (Tanh, _, _) => Expr::one() - call.pow(2),
        (Erf | Erfc, [z], _) => (-z.pow(2)).exp() / Expr::pi().sqrt() * if function == Erf { 2 } else { -2 },
        (Phi, [z], _) => normal_density(z),
        (PhiInverse, _, _) => normal_density(call).recip(),
        (Zeta | Polygamma, [order, z], 1) => Expr::call(function, vec![order + 1, z.clone()]),
        (GammaQ, _, _) => -partial(call, GammaP, args, at),
        (GammaP, [a, z], 1) => gamma_density(a, z),
        (GammaP, [a, z], _) => {
            let t = dummy();
            let body = (t.expr().log() - a.polygamma(0)) * gamma_density(a, &t.expr());
            Expr::integral(&body, &t, &Expr::zero(), z)
        }
        (BetaI, [a, b, z], 2) => beta_density(a, b, z),
        (BetaI, [a, b, z], _) => {
            let t = dummy();
            let logged = if at == 0 { t.expr() } else { Expr::one() - &t };
            let body = (logged.log() - args[at].polygamma(0) + (a + b).polygamma(0)) * beta_density(a, b, &t.expr());
            Expr::integral(&body, &t, &Expr::zero(), z)
        }
        (GammaPInverse | BetaIInverse, [shapes @ .., _], _) => {
            let forward = if function == GammaPInverse { GammaP } else { BetaI };
            let inner: Vec<Expr> = shapes.iter().chain([call]).cloned().collect();
            let slope = |at| partial(call, forward, &inner, at);
            let rise = if at == shapes.len() { Expr::one() } else { -slope(at) };
            rise / slope(shapes.len())
        }
        (BesselI, [order, z], 1) => Expr::call(BesselI, vec![order + 1, z.clone()]) + order * call / z,
        (BesselI, [order, z], _) => {
            let k = dummy();
            let shifted = order + &k + 1;
            let term = (z / 2).pow(k.expr() * 2 + order) / (k.expr().apply(Factorial) * shifted.gamma());
            call * (z / 2).log() - Expr::series(&(term * shifted.polygamma(0)), &k, &Expr::zero(), &Expr::infinity())
        }
        (LambertW, [z, _], 0) => call / (z * (call + 1)),
        _ => Expr::undefined(),
    }
}
