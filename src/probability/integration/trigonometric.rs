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
        let quarters = (self.quarters + turned).rem_euclid(4);
        let wave =
            (&self.frequency * u + &self.phase).apply(if quarters % 2 == 0 { Function::Cos } else { Function::Sin });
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

/// u^k times a product of waves, times e^(cu), e^(−u²/2) or the exponential of a wave.
pub(super) fn integral(range: &Range, mut term: Term) -> Option<Standard> {
    let u = range.point();
    let degree = term.take_count(&u)?;
    let mut waves = vec![Wave { amplitude: Expr::one(), frequency: Expr::zero(), phase: Expr::zero(), quarters: 0 }];
    for (base, power) in &term.powers {
        let wave = Wave::of(range, base)?;
        for _ in 0..count(power)? {
            range.context.budget().spend(200 * waves.len())?;
            waves = waves.iter().flat_map(|own| own.times(&wave)).collect();
        }
    }
    let rate = term.take_rate(&u);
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
            (bessel(range, &waves, &part.coefficient, &Wave::of(range, &part.kernel)?)?, Method::Bessel, vec![])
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
            let polynomial = super::standard::falling(&degree.into(), j) * end.pow(degree - j) * Expr::int(-1).pow(j);
            total = total + polynomial * (&weights.0 * wave.at(end, 0) + &weights.1 * wave.at(end, -1));
        }
        total * (rate * end).exp()
    })
}

/// Over one period of the inner wave, e^(κ cos v) cos kv has the mean Iₖ(κ).
fn bessel(range: &Range, waves: &[Wave], concentration: &Expr, inner: &Wave) -> Option<Expr> {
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
        Some(relative.at(&Expr::zero(), 0) * Expr::call(Function::BesselI, vec![order.into(), concentration.clone()]))
    };
    Some(waves.iter().map(mean).sum::<Option<Expr>>()? * length)
}

/// Powers of a sine and a cosine over a power of 1 + cw, where w is one of the two, for whole periods.
pub(super) fn over_period(range: &Range, mut term: Term) -> Option<Standard> {
    let bracket = term.powers.iter().map(|(base, _)| base.clone()).find(Expr::is_sum)?;
    let (swing, level) = bracket.split_terms(|part| range.varies(part));
    let (call, c) = swing.split_factors(|factor| range.varies(factor));
    let (wave, length) = (Wave::of(range, &call).filter(|_| level.is_one())?, &range.to - &range.from);
    range.settled(&(&length * &wave.frequency / (Expr::pi() * 2))).as_i64()?;
    let partner = call.args()[0].apply(if wave.quarters == 0 { Function::Sin } else { Function::Cos });
    let (depth, own, other) =
        (count(&-term.take_power(&bracket))?, term.take_count(&call)?, term.take_count(&partner)?);
    (term.is_constant() && range.is_positive(&(Expr::one() - c.pow(2)))).then_some(())?;
    if other % 2 == 1 {
        return Some(Standard::new(Expr::zero(), Method::Periodic, []));
    }
    // The numerator is a polynomial in the bracket, and each power of that has a known mean.
    let stand_in = Symbol::dummy("#b");
    let w = (stand_in.expr() - 1) / &c;
    let weights =
        range.context.coefficients(&(w.pow(own) * (Expr::one() - w.pow(2)).pow(other / 2)), &stand_in.expr())?;
    let mean = |power: i64| match power {
        0.. => {
            let choose = |n: i64, k: i64| Expr::call(Function::Binom, vec![n.into(), k.into()]);
            (0..=power / 2).map(|k| choose(power, 2 * k) * choose(2 * k, k) * (&c / 2).pow(2 * k)).sum()
        }
        _ => {
            let reciprocal = (stand_in.expr().pow(2) - c.pow(2)).sqrt().recip();
            (1..-power)
                .fold(reciprocal, |mean, order| -mean.derivative(&stand_in) / order)
                .substitute(&stand_in, &Expr::one())
        }
    };
    let value: Expr = weights.iter().zip(-depth..).map(|(weight, power)| weight * mean(power)).sum();
    Some(Standard::new(value * length, Method::Periodic, []))
}
