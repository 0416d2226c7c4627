//! Integrals with sines and cosines, which are first turned from products into sums of single waves.

use super::Method;
use super::standard::{Standard, between_ends};
use super::terms::{Range, Term, count};
use crate::expr::{Expr, Function, Symbol};

/// amplitude × cos(frequency × u + phase + quarters × π/2)
#[derive(Clone)]
struct Wave {
    amplitude: Expr,
    frequency: Expr,
    phase: Expr,
    quarters: i64,
}

impl Wave {
    /// A sine or a cosine of a linear function.
    fn of(range: &Range, call: &Expr) -> Option<Self> {
        let (angle, quarters) =
            call.as_call(Function::Cos).map(|args| (args, 0)).or(call.as_call(Function::Sin).map(|args| (args, -1)))?;
        let [phase, frequency] = <[Expr; 2]>::try_from(range.polynomial(&angle[0])?).ok()?;
        Some(Self { amplitude: Expr::one(), frequency, phase, quarters })
    }

    /// The value, so many quarter turns further on.
    fn at(&self, u: &Expr, turned: i64) -> Expr {
        let (right_angles, angle) = (u.distribute(&self.frequency) + &self.phase)
            .split_terms(|term| (term * 2 / Expr::pi()).as_i64().is_some());
        let quarters = (self.quarters + turned + (right_angles * 2 / Expr::pi()).as_i64().unwrap_or(0)).rem_euclid(4);
        let wave = angle.apply(if quarters % 2 == 0 { Function::Cos } else { Function::Sin });
        wave * &self.amplitude * if matches!(quarters, 1 | 2) { -1 } else { 1 }
    }

    fn times(&self, other: &Self) -> [Self; 2] {
        [1, -1].map(|side| Self {
            amplitude: &self.amplitude * &other.amplitude / 2,
            frequency: &self.frequency + &other.frequency * side,
            phase: &self.phase + &other.phase * side,
            quarters: self.quarters + other.quarters * side,
        })
    }
}

/// u^k times a product of waves, times e^(cu), e^(−u²/2) or the exponential of a wave, or over a power of a bracket.
pub(super) fn integral(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let degree = term.take_count(&u)?;
    let bracket = term.powers.iter().position(|(base, _)| base.is_sum()).map(|at| term.powers.remove(at));
    let mut waves = vec![Wave { amplitude: Expr::one(), frequency: Expr::zero(), phase: Expr::zero(), quarters: 0 }];
    for (base, power) in &term.powers {
        let wave = Wave::of(range, base)?;
        for _ in 0..count(power)? {
            range.context.budget().spend(200 * waves.len())?;
            waves = waves.iter().flat_map(|own| own.times(&wave)).collect();
        }
    }
    let rate = term.take_rate(&u);
    if let Some((bracket, power)) = bracket {
        (degree == 0 && rate.is_zero() && term.exponent.is_empty()).then_some(())?;
        return over_bracket(range, &waves, &bracket, &power)
            .map(|value| Standard::new(value, Method::Periodic, []))
            .or_else(|| Some(Standard::new(over_quadratic(range, &waves, &bracket, &power)?, Method::Fourier, [])));
    }
    let (value, method, margins) = match &term.exponent[..] {
        [] if !term.powers.is_empty() => {
            let tails =
                [(&range.from, rate.clone()), (&range.to, -&rate)].into_iter().filter(|(end, _)| end.is_infinite());
            let value = waves.iter().map(|wave| damped(range, wave, degree, &rate)).sum();
            (value, Method::Waves, tails.map(|(_, margin)| margin).collect())
        }
        [part] if degree == 0 && rate.is_zero() && range.is_whole_line() && part.value() == -u.pow(2) / 2 => {
            let damping = |wave: &Wave| (Expr::pi() * 2).sqrt() * (-wave.frequency.pow(2) / 2).exp();
            (waves.iter().map(|wave| wave.at(&Expr::zero(), 0) * damping(wave)).sum(), Method::Gaussian, vec![])
        }
        [part] if degree == 0 && rate.is_zero() => {
            // Over one period, e^(κ cos v) cos kv has the mean Iₖ(κ).
            let bessel = |order: i64| Expr::call(Function::BesselI, vec![order.into(), part.coefficient.clone()]);
            (by_harmonics(range, &waves, &Wave::of(range, &part.kernel)?, bessel)?, Method::Bessel, vec![])
        }
        _ => return None,
    };
    Some(Standard::new(value, method, margins))
}

/// u^k e^(cu) times one wave, by parts k times.
fn damped(range: &Range, wave: &Wave, degree: i64, rate: &Expr) -> Expr {
    if rate.is_zero() && wave.frequency.is_zero() {
        return between_ends(range, |end| end.pow(degree + 1) / (degree + 1)) * wave.at(&Expr::zero(), 0);
    }
    let norm = rate.pow(2) + wave.frequency.pow(2);
    between_ends(range, |end| {
        // The weights of the wave, and of the wave a quarter turn back, in each repeated antiderivative.
        let (mut weights, mut total) = ((Expr::one(), Expr::zero()), Expr::zero());
        for j in 0..=degree {
            let (own, lagging) = &weights;
            weights =
                ((own * rate - lagging * &wave.frequency) / &norm, (own * &wave.frequency + lagging * rate) / &norm);
            let polynomial = super::gammas::falling(&degree.into(), j) * end.pow(degree - j) * Expr::int(-1).pow(j);
            total = total + polynomial * (&weights.0 * wave.at(end, 0) + &weights.1 * wave.at(end, -1));
        }
        total * (rate * end).exp()
    })
}

/// Over one period, cos kv/(a + c cos v) has the mean ρᵏ/√(a² − c²), where ρ = (√(a² − c²) − a)/c.
/// Higher powers of the bracket follow by differentiating in a.
fn over_bracket(range: &Range, waves: &[Wave], bracket: &Expr, power: &Expr) -> Option<Expr> {
    let (swing, level) = bracket.split_terms(|part| range.varies(part));
    let (call, c) = swing.split_factors(|factor| range.varies(factor));
    let (inner, depth, a) = (Wave::of(range, &call)?, count(&-power)?, Symbol::dummy("#a"));
    (level.is_one() && range.is_positive(&(Expr::one() - c.pow(2)))).then_some(())?;
    let root = (a.expr().pow(2) - c.pow(2)).sqrt();
    by_harmonics(range, waves, &inner, |order| {
        let first = ((&root - &a) / &c).pow(order.abs()) / &root;
        (1..depth).fold(first, |mean, lower| -mean.derivative(&a) / lower).substitute(&a, &level)
    })
}

/// Over the whole line, cos ωu/(a² + u²) integrates to π e^(−a|ω|)/a. Higher powers follow by differentiating in a.
fn over_quadratic(range: &Range, waves: &[Wave], bracket: &Expr, power: &Expr) -> Option<Expr> {
    let [level, linear, square] = <[Expr; 3]>::try_from(range.polynomial(bracket)?).ok()?;
    let (depth, a) = (count(&-power)?, Symbol::dummy("#a"));
    let is_even = linear.is_zero() && range.is_positive(&level) && range.is_positive(&square);
    (is_even && range.is_whole_line() && waves.iter().any(|wave| !wave.frequency.is_zero())).then_some(())?;
    let damping = |wave: &Wave| {
        let first = Expr::pi() * (-wave.frequency.abs() * &a).exp() / &a;
        (1..depth)
            .fold(first, |whole, lower| -whole.derivative(&a) / (a.expr() * 2 * lower))
            .substitute(&a, &(&level / &square).sqrt())
    };
    Some(waves.iter().map(|wave| wave.at(&Expr::zero(), 0) * damping(wave)).sum::<Expr>() / square.pow(depth))
}

/// The waves times an even function of the inner wave's angle v, over whole periods, from its mean with each cos kv.
fn by_harmonics(range: &Range, waves: &[Wave], inner: &Wave, harmonic: impl Fn(i64) -> Expr) -> Option<Expr> {
    let length = range.settled(&(&range.to - &range.from));
    let turns = range.settled(&(&length * &inner.frequency / (Expr::pi() * 2)));
    let is_half_turn = turns.abs() == Expr::ratio(1, 2) && inner.at(&range.from, 1).is_zero();
    (turns.as_i64().is_some() || is_half_turn).then_some(())?;
    let mean = |wave: &Wave| {
        let order = range.settled(&(&wave.frequency / &inner.frequency)).as_i64()?;
        let relative = Wave {
            phase: &wave.phase - &inner.phase * order,
            quarters: wave.quarters - inner.quarters * order,
            ..wave.clone()
        };
        // Over half a turn only what is even about its ends has this mean.
        (!is_half_turn || order == 0 || relative.at(&Expr::zero(), 1).is_zero()).then_some(())?;
        Some(relative.at(&Expr::zero(), 0) * harmonic(order))
    };
    Some(waves.iter().map(mean).sum::<Option<Expr>>()? * length)
}
