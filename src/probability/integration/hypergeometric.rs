//! Series whose ratio of successive terms is a rational function of the index.

use super::convergence::{self, Verdict};
use super::found::written;
use super::gammas::falling;
use super::shape::Line;
use super::terms::{count, signum};
use super::{Found, MAX_SHOWN_TERMS, Method};
use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Expr, Function, Symbol};

/// The term `polynomial` × ratio^k × Π Γ(k + a)^(±1) × Π Γ(b − k)^(±1), each gamma function listed by its offset.
#[derive(Clone)]
pub(super) struct Hypergeometric {
    index: Symbol,
    polynomial: Expr,
    ratio: Expr,
    rising_above: Vec<Expr>,
    rising_below: Vec<Expr>,
    falling_above: Vec<Expr>,
    falling_below: Vec<Expr>,
}

/// A sum from k = 0, and what must be positive for it to converge.
struct Closed {
    value: Expr,
    method: Method,
    margin: Expr,
}

impl Hypergeometric {
    pub fn of(context: &Context, core: &Expr, polynomial: &Expr, index: &Symbol) -> Option<Self> {
        let [rising_above, rising_below, falling_above, falling_below] = Default::default();
        let (index, polynomial) = (index.clone(), polynomial.clone());
        let mut term =
            Self { index, polynomial, ratio: Expr::one(), rising_above, rising_below, falling_above, falling_below };
        term.multiply(core, 1)?;
        term.ratio = context.simplify(&term.ratio);
        term.cancel();
        Some(term)
    }

    fn multiply(&mut self, e: &Expr, power: i64) -> Option<()> {
        for factor in e.factors() {
            let (base, exponent) = (factor.base(), factor.exponent() * power);
            if !factor.has(&self.index) {
                self.polynomial = &self.polynomial * factor.pow(power);
            } else if !base.has(&self.index) {
                let Line { slope, level: constant } = Line::of(&exponent, &self.index)?;
                (self.ratio, self.polynomial) = (&self.ratio * base.pow(slope), &self.polynomial * base.pow(constant));
            } else {
                let whole = exponent.as_i64().filter(|whole| whole.abs() <= 4)?;
                (0..whole.abs()).try_for_each(|_| self.multiply_once(base, whole.signum()))?;
            }
        }
        Some(())
    }

    fn multiply_once(&mut self, base: &Expr, power: i64) -> Option<()> {
        use crate::expr::Head::Call;
        let gammas = match (base.head(), base.args()) {
            (Call(Function::Gamma), [z]) => vec![(z.clone(), 1)],
            (Call(Function::Factorial), [z]) => vec![(z + 1, 1)],
            (Call(Function::Beta), [a, b]) => vec![(a.clone(), 1), (b.clone(), 1), (a + b, -1)],
            (Call(Function::Binom), [a, b]) => vec![(a + 1, 1), (b + 1, -1), (a - b + 1, -1)],
            _ => {
                let Line { slope, level: constant } = Line::of(base, &self.index)?;
                let side = if slope.looks_negative() { -1 } else { 1 };
                let monic = (self.index.expr() + constant / &slope).distribute(&side.into());
                self.polynomial = &self.polynomial * (slope * side).pow(power);
                vec![(&monic + 1, 1), (monic, -1)]
            }
        };
        gammas.into_iter().try_for_each(|(z, side)| self.multiply_gamma(&z, side * power))
    }

    fn multiply_gamma(&mut self, z: &Expr, power: i64) -> Option<()> {
        let Line { slope, level: constant } = Line::of(z, &self.index)?;
        match (slope.as_i64()?, power > 0) {
            (0, _) => self.polynomial = &self.polynomial * constant.gamma().pow(power),
            (1, true) => self.rising_above.push(constant),
            (1, false) => self.rising_below.push(constant),
            (-1, true) => self.falling_above.push(constant),
            (-1, false) => self.falling_below.push(constant),
            (2, _) => {
                // Legendre's duplication formula.
                let half = self.index.expr() + constant / 2;
                let product =
                    half.gamma() * (&half + Expr::ratio(1, 2)).gamma() * Expr::int(2).pow(z - 1) / Expr::pi().sqrt();
                self.multiply(&product, power)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Γ(z + m)/Γ(z) is a polynomial.
    fn cancel(&mut self) {
        let lists = [
            (&mut self.rising_above, &mut self.rising_below, 1),
            (&mut self.falling_above, &mut self.falling_below, -1),
        ];
        for (above, below, side) in lists {
            loop {
                let pairs = above.iter().enumerate().flat_map(|(i, top)| {
                    below.iter().enumerate().map(move |(j, bottom)| (count(&(top - bottom)), i, j))
                });
                let Some((Some(gap), i, j)) = pairs.filter(|pair| pair.0.is_some()).min() else { break };
                self.polynomial = &self.polynomial * falling(&(above.remove(i) + self.index.expr() * side - 1), gap);
                below.remove(j);
            }
        }
    }

    /// The same series with its index counted from `origin`.
    fn shifted(&self, origin: &Expr) -> Self {
        let moved = |offsets: &[Expr], side: i64| offsets.iter().map(|offset| offset + origin * side).collect();
        Self {
            index: self.index.clone(),
            polynomial: self.polynomial.substitute(&self.index, &(self.index.expr() + origin)) * self.ratio.pow(origin),
            ratio: self.ratio.clone(),
            rising_above: moved(&self.rising_above, 1),
            rising_below: moved(&self.rising_below, 1),
            falling_above: moved(&self.falling_above, -1),
            falling_below: moved(&self.falling_below, -1),
        }
    }

    fn gammas_at(&self, k: &Expr) -> Expr {
        let product =
            |offsets: &[Expr], side: i64| offsets.iter().map(|offset| (offset + k * side).gamma()).product::<Expr>();
        product(&self.rising_above, 1) * product(&self.falling_above, -1)
            / (product(&self.rising_below, 1) * product(&self.falling_below, -1))
    }

    fn at(&self, k: &Expr) -> Expr {
        self.polynomial.substitute(&self.index, k) * self.ratio.pow(k) * self.gammas_at(k)
    }

    /// The polynomial's weights on 1, k, k(k − 1), ...: its forward differences at 0, each over j!.
    fn falling_weights(&self, context: &Context) -> Option<Vec<Expr>> {
        let (varying, constant) = self.polynomial.split_factors(|factor| factor.has(&self.index));
        let mut powers =
            if varying.is_one() { vec![varying] } else { context.coefficients(&varying, &self.index.expr())? };
        // Dividing by k, k − 1, ... in turn leaves the weights as remainders.
        for root in 1..powers.len() {
            (root..powers.len() - 1).rev().for_each(|at| powers[at] = &powers[at] + &powers[at + 1] * root as i64);
        }
        Some(powers.into_iter().map(|weight| weight * &constant).collect())
    }

    pub fn sum(&self, context: &Context, from: &Expr, to: &Expr) -> Option<Found> {
        let has_gammas = [&self.rising_above, &self.rising_below, &self.falling_above, &self.falling_below]
            .iter()
            .any(|list| !list.is_empty());
        if !has_gammas && !to.is_infinite() {
            return self.finite_geometric(context, from, to);
        }
        // 1/Γ(k + a) vanishes below k = 1 − a, which is where the series starts of itself.
        let natural = self.rising_below.iter().map(|offset| Expr::one() - offset);
        let mut origins: Vec<Expr> = natural.chain([from.clone()]).collect();
        origins.sort_by_key(|origin| (from - origin).as_i64().is_none());
        let skipped = |origin: &Expr| {
            if context.facts().is_whole(&(origin - from)) && context.sign(&(origin - from)).is_nonnegative() {
                Expr::zero()
            } else {
                from - origin
            }
        };
        origins.iter().find_map(|origin| self.shifted(origin).sum_between(context, &skipped(origin), &(to - origin)))
    }

    /// Σ P(k) zᵏ over a finite range, by the antidifference of each falling power.
    fn finite_geometric(&self, context: &Context, from: &Expr, to: &Expr) -> Option<Found> {
        let (weights, z) = (self.falling_weights(context)?, &self.ratio);
        let antidifference = |k: &Expr, degree: i64| match z.is_one() {
            true => falling(k, degree + 1) / (degree + 1),
            false => {
                z.pow(k)
                    * (0..=degree)
                        .map(|j| falling(&degree.into(), j) * falling(k, degree - j) * (-z).pow(j) / (z - 1).pow(j + 1))
                        .sum::<Expr>()
            }
        };
        let change = |(weight, degree): (&Expr, i64)| {
            weight * (antidifference(&(to + 1), degree) - antidifference(from, degree))
        };
        Some(Found::new(
            weights.iter().zip(0..).map(change).sum(),
            if z.is_one() { Method::Powers } else { Method::Geometric },
        ))
    }

    fn sum_between(&self, context: &Context, from: &Expr, to: &Expr) -> Option<Found> {
        let mut series = self.clone();
        // From here on the term is understood to be over k!.
        match series.rising_below.iter().position(Expr::is_one) {
            Some(at) => drop(series.rising_below.remove(at)),
            None if from.is_zero() => series.rising_above.push(Expr::one()),
            None => return None,
        }
        // Falling factors end the series of themselves, at the first of them to vanish.
        let missing = |offset: &Expr| count(&(offset - to - 1)).or(count(&(to - offset)).map(|_| 0));
        let missing_at_end = self.falling_below.iter().filter_map(missing).min();
        let head = count(from).map(|missing| (0..missing).map(|k| self.at(&k.into())).sum::<Expr>());
        let tail = missing_at_end.map(|missing| (1..=missing).map(|k| self.at(&(to + k))).sum::<Expr>());
        let tail = tail.or(to.is_infinite().then(Expr::zero));
        let mut found = Found::of(-head.clone().unwrap_or_else(Expr::zero) - tail.clone().unwrap_or_else(Expr::zero));
        let (mut last, mut sums) = (None, Vec::new());
        let left_out = found.value.clone();
        for (weight, degree) in series.falling_weights(context)?.iter().zip(0..).filter(|(weight, _)| !weight.is_zero())
        {
            // k(k − 1)...(k − j + 1)/k! is 1/(k − j)!.
            let moved = Self { polynomial: Expr::one(), ..series.clone() }.shifted(&Expr::int(degree));
            let closed = moved.whole(context)?;
            let beyond = |start: &Expr| moved.share_from(context, &(start - degree));
            let before = if head.is_some() { Expr::one() } else { beyond(from)? };
            let after = if tail.is_some() { Expr::zero() } else { beyond(&(to + 1))? };
            found.value = &found.value + weight * &moved.polynomial * &closed.value * (before - after);
            found.methods.push(closed.method);
            sums.push((weight * &moved.polynomial, moved.clone(), closed.value));
            last = Some((closed.margin, weight * moved.gammas_at(&Expr::zero())));
        }
        if head.is_some() && tail.is_some() && sums.len() + left_out.terms().len() <= MAX_SHOWN_TERMS {
            if left_out.is_zero() {
                let standard = sums.iter().rev().map(|(weight, series, _)| series.written(context, weight));
                found.lines.extend(standard.collect::<Option<Vec<_>>>().map(Form::sum_of));
                if !found.lines.is_empty() {
                    let is_curved = self.polynomial.derivative(&self.index).has(&self.index);
                    found.methods.extend(is_curved.then_some(Method::Falling).into_iter().chain([Method::Shifted]));
                }
            } else {
                let whole = context.simplify(&sums.iter().map(|(weight, _, value)| weight * value).sum());
                found.lines.push(Form::sum_of([whole].into_iter().chain(left_out.terms().iter().cloned())));
                found.methods.push(Method::Complement);
            }
        }
        let verdict = match last {
            Some((margin, coefficient)) if to.is_infinite() => convergence::by_margin(context, &margin, &coefficient)?,
            _ => Verdict::Converges(Vec::new()),
        };
        Some(found.subject_to(verdict)).filter(|found| !found.value.is_fault())
    }

    /// A multiple of the sum that `whole` finds, if it is one that every student knows.
    fn written(&self, context: &Context, weight: &Expr) -> Option<Form> {
        (self.rising_below.is_empty() && self.falling_above.is_empty()).then_some(())?;
        let index = Symbol::fresh("k", &[weight, &self.ratio, &self.gammas_at(&Expr::zero())]);
        let (k, power) = (index.expr(), Form::of(&self.ratio).raised(&index));
        let choose =
            |top: Expr| Form::Product(vec![Form::Call(Function::Binom, vec![top.into(), (&k).into()]), power.clone()]);
        let (term, last) = match (&self.rising_above[..], &self.falling_below[..]) {
            ([], []) => (power.clone().divided_by(k.apply(Function::Factorial)), Expr::infinity()),
            ([a], []) if a.is_one() => (power.clone(), Expr::infinity()),
            ([a], []) if *a == Expr::int(2) => (Form::Product(vec![(&k + 1).into(), power.clone()]), Expr::infinity()),
            ([a], []) => (choose(&k + a - 1), Expr::infinity()),
            ([], [b]) => (choose(b - 1), b - 1),
            _ => return None,
        };
        let constant = context.simplify(&(weight * self.gammas_at(&Expr::zero())));
        (!constant.is_fault()).then(|| written(&constant, term, &index, [&Expr::zero(), &last], true))
    }

    /// Σ zᵏ/k! times the gamma functions, over all k ≥ 0.
    fn whole(&self, context: &Context) -> Option<Closed> {
        let (z, one) = (&self.ratio, Expr::one());
        let inside_disc = || &one - signum(context, z).map_or_else(|| z.abs(), |sign| z * sign);
        let always = |value: Expr, method| Closed { value, method, margin: Expr::one() };
        // 1/Γ is 0 at a pole of Γ.
        let over = |z: &Expr| if count(&-z).is_some() { Expr::zero() } else { z.gamma().recip() };
        Some(match (&self.rising_above[..], &self.rising_below[..], &self.falling_above[..], &self.falling_below[..]) {
            ([], [], [], []) => always(z.exp(), Method::Exponential),
            ([a], [], [], []) => {
                let method = if a.is_one() { Method::Geometric } else { Method::NegativeBinomial };
                Closed { value: a.gamma() * context.simplify(&(&one - z)).pow(-a), method, margin: inside_disc() }
            }
            ([], [], [], [b]) => always(context.simplify(&(z + 1)).pow(b - 1) * over(b), Method::Binomial),
            ([], [c], [], []) => always(bessel(c, z), Method::BesselSeries),
            ([a, b], [c], [], []) if z.is_one() => {
                let margin = c - a - b;
                let value = if count(&-&margin).is_some() {
                    Expr::zero()
                } else {
                    a.gamma() * b.gamma() * margin.gamma() * over(&(c - a)) * over(&(c - b))
                };
                Closed { value, method: Method::Gauss, margin }
            }
            ([a, b], [c], [], []) => Closed {
                value: logarithmic(context, [a, b], c, z)?,
                method: Method::Logarithmic,
                margin: inside_disc(),
            },
            ([], [c], [], [a, b]) if z.is_one() => always(
                (a + b + c - 2).gamma() * over(a) * over(b) * over(&(a + c - 1)) * over(&(b + c - 1)),
                Method::Vandermonde,
            ),
            ([a], [], [d], [b]) if z.is_one() => always(
                a.gamma() * (d - b + 1).gamma() * (a + d).gamma() * over(b) * over(&(a + d - b + 1)),
                Method::Vandermonde,
            ),
            _ => return None,
        })
    }

    /// The share of the whole that the terms from k = `start` on make up.
    fn share_from(&self, context: &Context, start: &Expr) -> Option<Expr> {
        let z = &self.ratio;
        let is_plain = self.rising_below.is_empty() && self.falling_above.is_empty();
        let is_proper = is_plain && context.sign(start).is_positive() && context.sign(z).is_positive();
        let beta = |b: Expr, at: Expr| Expr::call(Function::BetaI, vec![start.clone(), b, context.simplify(&at)]);
        match (&self.rising_above[..], &self.falling_below[..]) {
            ([a], []) if is_plain && count(a).is_some() && (a.is_one() || context.sign(start).is_nonnegative()) => {
                let ways = |j: i64| {
                    falling(&(start + a - 1), j) / Expr::int(j + 1).gamma()
                        * (Expr::one() - z).pow(j)
                        * z.pow(start + a - 1 - j)
                };
                Some((0..count(a)?).map(ways).sum())
            }
            ([], []) if is_proper => Some(Expr::call(Function::GammaP, vec![start.clone(), z.clone()])),
            ([a], []) if is_proper => Some(beta(a.clone(), z.clone())),
            ([], [b]) if is_proper && context.decide(&b.above(start)) != Some(false) => {
                Some(beta(b - start, z / (z + 1)))
            }
            _ => None,
        }
    }
}

/// Σ zᵏ/(k! Γ(k + c)), which is elementary where c is half an odd number.
fn bessel(c: &Expr, z: &Expr) -> Expr {
    let argument = z.sqrt() * 2;
    match count(&(c - Expr::ratio(1, 2))) {
        Some(0) => argument.apply(Function::Cosh) / Expr::pi().sqrt(),
        Some(1) => argument.apply(Function::Sinh) / (Expr::pi() * z).sqrt(),
        Some(2..=8) => (bessel(&(c - 2), z) - (c - 2) * bessel(&(c - 1), z)) / z,
        _ => z.pow((Expr::one() - c) / 2) * Expr::call(Function::BesselI, vec![c - 1, argument]),
    }
}

/// Σ Γ(k + a) Γ(k + b) zᵏ/(k! Γ(k + c)) for whole a, b and c: partial fractions lead to the series of log(1 − z).
fn logarithmic(context: &Context, [a, b]: [&Expr; 2], c: &Expr, z: &Expr) -> Option<Expr> {
    let (index, [a, b, c]) = (Symbol::dummy("#k"), [count(a)?, count(b)?, count(c)?]);
    let rising = |top: i64| falling(&(index.expr() + top - 1), top - 1);
    let apart = context.partial_fractions(&(rising(a) * rising(b) / rising(c)), &index)?;
    let of_term = |term: &Expr| {
        let (power, weight) = term.split_factors(|factor| factor.has(&index));
        if !power.exponent().looks_negative() {
            return Some(
                Hypergeometric::of(context, &z.pow(&index), term, &index)?
                    .sum(context, &Expr::zero(), &Expr::infinity())?
                    .value,
            );
        }
        let offset = count(&(power.recip() - &index))?;
        let head: Expr = (1..offset).map(|k| z.pow(k) / k).sum();
        Some(weight * (-(Expr::one() - z).log() - head) / z.pow(offset))
    };
    apart.terms().iter().map(of_term).sum()
}
