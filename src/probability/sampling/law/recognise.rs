//! Which standard law a density is, read from the slope of its log or the ratio of neighbouring masses.

use super::{Scaled, Standard, padded_coefficients};
use crate::algebra::Context;
use crate::expr::{Domain, Expr, Function, Head, Symbol};

/// The density is known to have mass 1, so its kernel and its domain settle the law.
pub fn recognise(context: &Context, variable: &Symbol, domain: &Domain, density: &Expr) -> Option<Scaled> {
    let found = match domain.members() {
        Some(members) => {
            let is_formula = members.len() > 2 && domain.listed.is_none() && !has_jump(density, variable);
            let by_ratio = is_formula.then(|| counting(context, variable, domain, density)).flatten();
            by_ratio.or_else(|| finite(context, &members, |member| density.substitute(variable, member)))
        }
        None if has_jump(density, variable) => None,
        None if domain.whole => counting(context, variable, domain, density),
        None => continuous(context, variable, domain, density),
    }?;
    Some(Scaled { standard: found.standard.map(|argument| context.simplify(argument)), ..found })
}

pub(super) fn has_jump(e: &Expr, variable: &Symbol) -> bool {
    use Function::{Ceil, Floor, Ind, Max, Min, Sign};
    e.any(&|e| matches!(e.head(), Head::Cases | Head::Call(Ind | Sign | Floor | Ceil | Min | Max)) && e.has(variable))
}

fn continuous(context: &Context, variable: &Symbol, domain: &Domain, density: &Expr) -> Option<Scaled> {
    let slope = context.log_of(density).derivative(variable);
    let (shift, scale) = match (&domain.lower, &domain.upper) {
        (None, None) => return on_the_line(context, variable, density, &slope).map(Scaled::from),
        (Some(lower), None) => (lower.value.clone(), Expr::one()),
        (None, Some(upper)) => (upper.value.clone(), Expr::int(-1)),
        (Some(lower), Some(upper)) => (lower.value.clone(), context.simplify(&(&upper.value - &lower.value))),
    };
    let symbol = Symbol::dummy("#z");
    let z = symbol.expr();
    let slope = &scale * slope.substitute(variable, &(&shift + &scale * &z));
    let standard = if domain.ends().count() == 2 {
        let [constant, linear] = padded_coefficients(context, &(slope * &z * (Expr::one() - &z)), &symbol)?;
        Standard::Beta { b: Expr::one() - &constant - linear, a: constant + 1 }
    } else {
        match padded_coefficients(context, &(slope * z.pow(2)), &symbol)? {
            [constant, linear, square] if constant.is_zero() => Standard::Gamma { shape: linear + 1, rate: -square },
            [constant, linear, square] if linear == Expr::ratio(-3, 2) && !square.is_zero() => {
                Standard::InverseGaussian { mean: (-&constant / square).sqrt(), shape: constant * 2 }
            }
            _ => return None,
        }
    };
    Some(Scaled { standard, shift, scale })
}

fn on_the_line(context: &Context, variable: &Symbol, density: &Expr, slope: &Expr) -> Option<Standard> {
    if let Some([constant, linear]) = padded_coefficients(context, slope, variable) {
        return Some(Standard::Normal { mean: -constant / &linear, variance: -linear.recip() });
    }
    let [_, linear, square] = padded_coefficients(context, &density.recip(), variable)?;
    Some(Standard::Cauchy { location: -linear / (&square * 2), scale: Expr::pi() / square })
}

/// (z + 1) f(z + 1)/f(z) is linear in z for the Poisson, binomial and negative binomial laws alone.
fn counting(context: &Context, variable: &Symbol, domain: &Domain, density: &Expr) -> Option<Scaled> {
    let shift = domain.lower.as_ref()?.value.clone();
    let next = density.substitute(variable, &(variable.expr() + 1));
    let [constant, slope] = padded_coefficients(context, &((variable.expr() - &shift + 1) * next / density), variable)?;
    let start = constant + &slope * &shift;
    let standard = match &domain.upper {
        None if slope.is_zero() => Standard::Poisson { mean: start },
        None => Standard::Failures { successes: start / &slope, chance: Expr::one() - slope },
        Some(upper) => {
            let trials = &upper.value - &shift;
            context.is_zero(&(start + &slope * &trials)).then_some(())?;
            Standard::Binomial { trials, chance: &slope / (&slope - 1) }
        }
    };
    Some(Scaled { standard, shift, scale: Expr::one() })
}

/// Equally spaced values whose masses are binomial. Any two values are.
fn finite(context: &Context, members: &[Expr], mass: impl Fn(&Expr) -> Expr) -> Option<Scaled> {
    let mut members = members.to_vec();
    members.sort();
    let [first, second, ..] = members.as_slice() else { return None };
    let (trials, scale) = (members.len() as i64 - 1, second - first);
    let chance = if trials == 1 {
        mass(second)
    } else {
        context.simplify(&(mass(second) / (mass(second) + mass(first) * trials)))
    };
    let fits = |(count, pair): (i64, &[Expr])| {
        let (rise, fall) =
            (mass(&pair[1]) * (count + 1) * (Expr::one() - &chance), mass(&pair[0]) * (trials - count) * &chance);
        pair[1] == first + &scale * (count + 1) && context.are_equal(&rise, &fall)
    };
    let is_binomial = trials == 1 || (0..).zip(members.windows(2)).all(fits);
    is_binomial.then(|| Scaled {
        standard: Standard::Binomial { trials: trials.into(), chance },
        shift: first.clone(),
        scale,
    })
}
