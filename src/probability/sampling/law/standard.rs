//! The laws that statistics turn out to have, with the facts that a first course proves about each.

use crate::algebra::Context;
use crate::derivation::{Form, Link};
use crate::expr::{Bound, Domain, Expr, Function};

#[derive(Clone, Debug, PartialEq)]
pub enum Standard {
    Normal {
        mean: Expr,
        variance: Expr,
    },
    Gamma {
        shape: Expr,
        rate: Expr,
    },
    Beta {
        a: Expr,
        b: Expr,
    },
    InverseGaussian {
        mean: Expr,
        shape: Expr,
    },
    Cauchy {
        location: Expr,
        scale: Expr,
    },
    Student {
        freedom: Expr,
    },
    Fisher {
        above: Expr,
        below: Expr,
    },
    Poisson {
        mean: Expr,
    },
    Binomial {
        trials: Expr,
        chance: Expr,
    },
    /// The number of failures before the last success.
    Failures {
        successes: Expr,
        chance: Expr,
    },
}

/// The law of `shift + scale Z`, where Z has the standard law.
#[derive(Clone, Debug)]
pub struct Scaled {
    pub standard: Standard,
    pub shift: Expr,
    pub scale: Expr,
}

use Standard::*;

pub(super) fn rest(share: &Expr) -> Expr {
    Expr::one() - share
}

impl Standard {
    pub fn unit_normal() -> Self {
        Normal { mean: Expr::zero(), variance: Expr::one() }
    }

    pub fn map(&self, change: impl Fn(&Expr) -> Expr) -> Self {
        match self {
            Normal { mean, variance } => Normal { mean: change(mean), variance: change(variance) },
            Gamma { shape, rate } => Gamma { shape: change(shape), rate: change(rate) },
            Beta { a, b } => Beta { a: change(a), b: change(b) },
            InverseGaussian { mean, shape } => InverseGaussian { mean: change(mean), shape: change(shape) },
            Cauchy { location, scale } => Cauchy { location: change(location), scale: change(scale) },
            Student { freedom } => Student { freedom: change(freedom) },
            Fisher { above, below } => Fisher { above: change(above), below: change(below) },
            Poisson { mean } => Poisson { mean: change(mean) },
            Binomial { trials, chance } => Binomial { trials: change(trials), chance: change(chance) },
            Failures { successes, chance } => Failures { successes: change(successes), chance: change(chance) },
        }
    }

    pub fn domain(&self) -> Domain {
        match self {
            Normal { .. } | Cauchy { .. } | Student { .. } => Domain::default(),
            Gamma { .. } | InverseGaussian { .. } | Fisher { .. } => Domain::positive(),
            Beta { .. } => Domain::interval(Bound::open(0), Bound::open(1)),
            Poisson { .. } | Failures { .. } => Domain::whole_numbers(0, Expr::infinity()),
            Binomial { trials, .. } => Domain::whole_numbers(0, trials),
        }
    }

    pub fn density(&self, z: &Expr) -> Expr {
        let binom = |top: Expr, bottom: &Expr| Expr::call(Function::Binom, vec![top, bottom.clone()]);
        let beta = |a: &Expr, b: &Expr| a.gamma() * b.gamma() / (a + b).gamma();
        match self {
            Normal { mean, variance } => {
                (-(z - mean).pow(2) / (variance * 2)).exp() / (Expr::pi() * 2 * variance).sqrt()
            }
            Gamma { shape, rate } => rate.pow(shape) * z.pow(shape - 1) * (-rate * z).exp() / shape.gamma(),
            Beta { a, b } if b.is_one() => a * z.pow(a - 1),
            Beta { a, b } if a.is_one() => b * rest(z).pow(b - 1),
            Beta { a, b } => z.pow(a - 1) * rest(z).pow(b - 1) / beta(a, b),
            InverseGaussian { mean, shape } => {
                (shape / (Expr::pi() * 2)).sqrt()
                    * z.pow(Expr::ratio(-3, 2))
                    * (-shape * (z - mean).pow(2) / (mean.pow(2) * 2 * z)).exp()
            }
            Cauchy { location, scale } => scale / (Expr::pi() * (scale.pow(2) + (z - location).pow(2))),
            Student { freedom } => {
                ((freedom + 1) / 2).gamma() / ((freedom / 2).gamma() * (freedom * Expr::pi()).sqrt())
                    * (z.pow(2) / freedom + 1).pow(-(freedom + 1) / 2)
            }
            Fisher { above, below } => {
                let (a, b, ratio) = (above / 2, below / 2, above / below);
                ratio.pow(&a) * z.pow(&a - 1) * (&ratio * z + 1).pow(-(&a + &b)) / beta(&a, &b)
            }
            Poisson { mean } => (-mean).exp() * mean.pow(z) / z.apply(Function::Factorial),
            Binomial { trials, chance } => binom(trials.clone(), z) * chance.pow(z) * rest(chance).pow(trials - z),
            Failures { successes, chance } => binom(z + successes - 1, z) * chance.pow(successes) * rest(chance).pow(z),
        }
    }

    /// P(Z ≤ z), for z in the domain.
    pub fn cdf(&self, z: &Expr) -> Expr {
        let beta = |a: Expr, b: Expr, z: Expr| Expr::call(Function::BetaI, vec![a, b, z]);
        match self {
            Normal { mean, variance } => ((z - mean) / variance.sqrt()).apply(Function::Phi),
            Gamma { shape, rate } if shape.is_one() => rest(&(-rate * z).exp()),
            Gamma { shape, rate } => Expr::call(Function::GammaP, vec![shape.clone(), rate * z]),
            Beta { a, b } if b.is_one() => z.pow(a),
            Beta { a, b } if a.is_one() => rest(&rest(z).pow(b)),
            Beta { a, b } => beta(a.clone(), b.clone(), z.clone()),
            InverseGaussian { mean, shape } => {
                let phi = |e: Expr| ((shape / z).sqrt() * e).apply(Function::Phi);
                phi(z / mean - 1) + (shape * 2 / mean).exp() * phi(-(z / mean + 1))
            }
            Cauchy { location, scale } => {
                ((z - location) / scale).apply(Function::Atan) / Expr::pi() + Expr::ratio(1, 2)
            }
            Student { freedom } => beta(freedom / 2, freedom / 2, (z / (z.pow(2) + freedom).sqrt() + 1) / 2),
            Fisher { above, below } => beta(above / 2, below / 2, above * z / (above * z + below)),
            Poisson { mean } => Expr::call(Function::GammaQ, vec![z + 1, mean.clone()]),
            Binomial { trials, chance } if trials.is_one() => rest(&(chance * rest(z))),
            Binomial { trials, chance } => rest(&beta(z + 1, trials - z, chance.clone())),
            Failures { successes, chance } if successes.is_one() => rest(&rest(chance).pow(z + 1)),
            Failures { successes, chance } => beta(successes.clone(), z + 1, chance.clone()),
        }
    }

    pub fn quantile(&self, level: &Expr) -> Option<Expr> {
        let beta = |a: Expr, b: Expr| Expr::call(Function::BetaIInverse, vec![a, b, level.clone()]);
        Some(match self {
            Normal { mean, variance } => mean + variance.sqrt() * level.apply(Function::PhiInverse),
            Gamma { shape, rate } if shape.is_one() => -rest(level).log() / rate,
            Gamma { shape, rate } => Expr::call(Function::GammaPInverse, vec![shape.clone(), level.clone()]) / rate,
            Beta { a, b } if b.is_one() => level.pow(a.recip()),
            Beta { a, b } if a.is_one() => rest(&rest(level).pow(b.recip())),
            Beta { a, b } => beta(a.clone(), b.clone()),
            Cauchy { location, scale } => {
                location + scale * (Expr::pi() * (level - Expr::ratio(1, 2))).apply(Function::Tan)
            }
            Student { freedom } => {
                let share = beta(freedom / 2, freedom / 2);
                freedom.sqrt() * (&share - Expr::ratio(1, 2)) / (&share * rest(&share)).sqrt()
            }
            Fisher { above, below } => {
                let half = |e: &Expr| std::cmp::min_by_key(e / 2, e.distribute(&Expr::ratio(1, 2)), Expr::size);
                let (a, b) = (half(above), half(below));
                let share = Beta { a: a.clone(), b: b.clone() }.quantile(level)?;
                b * &share / (a * rest(&share))
            }
            InverseGaussian { .. } | Poisson { .. } | Binomial { .. } | Failures { .. } => return None,
        })
    }

    /// The arguments that add up over independent terms, and the one that the terms must share.
    fn additive(&self) -> Option<(Vec<Expr>, Expr)> {
        Some(match self.clone() {
            Normal { mean: first, variance: second } | Cauchy { location: first, scale: second } => {
                (vec![first, second], Expr::one())
            }
            Poisson { mean } => (vec![mean], Expr::one()),
            Gamma { shape: adding, rate: shared }
            | Binomial { trials: adding, chance: shared }
            | Failures { successes: adding, chance: shared } => (vec![adding], shared),
            InverseGaussian { mean, shape } => (vec![mean.clone()], shape / mean.pow(2)),
            Beta { .. } | Student { .. } | Fisher { .. } => return None,
        })
    }

    fn with_totals(&self, totals: &[Expr], shared: Expr) -> Self {
        let first = totals[0].clone();
        match self {
            Normal { .. } => Normal { mean: first, variance: totals[1].clone() },
            Cauchy { .. } => Cauchy { location: first, scale: totals[1].clone() },
            Poisson { .. } => Poisson { mean: first },
            Gamma { .. } => Gamma { shape: first, rate: shared },
            Binomial { .. } => Binomial { trials: first, chance: shared },
            Failures { .. } => Failures { successes: first, chance: shared },
            InverseGaussian { .. } => InverseGaussian { shape: shared * first.pow(2), mean: first },
            Beta { .. } | Student { .. } | Fisher { .. } => self.clone(),
        }
    }

    /// Why a sum of independent variables with such laws has another.
    pub fn why_sums_close(&self) -> &'static str {
        match self {
            Normal { .. } => "a sum of independent normal variables is normal",
            Cauchy { .. } => "a sum of independent Cauchy variables is Cauchy",
            Poisson { .. } => "a sum of independent Poisson variables is Poisson",
            Gamma { shape, .. } if shape.is_one() => {
                "a sum of independent exponential variables with one rate is gamma"
            }
            Gamma { .. } => "independent gamma variables with a common rate add their shapes",
            Binomial { trials, .. } if trials.is_one() => "a sum of independent Bernoulli variables is binomial",
            Failures { successes, .. } if successes.is_one() => {
                "a sum of independent geometric variables is negative binomial"
            }
            Binomial { .. } => "a sum of independent binomial counts with one success probability is binomial",
            Failures { .. } => {
                "a sum of independent negative binomial counts with one probability is negative binomial"
            }
            _ => "a sum of independent variables of this kind stays in the family",
        }
    }

    /// The name and the arguments, as the language writes them.
    pub fn name(&self) -> (&'static str, Vec<Expr>) {
        match self.clone() {
            Normal { mean, variance } => ("Normal", vec![mean, variance]),
            Gamma { shape, rate } if shape.is_one() => ("Exponential", vec![rate]),
            Gamma { shape, rate } if rate == Expr::ratio(1, 2) => ("ChiSquared", vec![shape.distribute(&Expr::int(2))]),
            Gamma { shape, rate } => ("Gamma", vec![shape, rate]),
            Beta { a, b } if a.is_one() && b.is_one() => ("Uniform", vec![Expr::zero(), a]),
            Beta { a, b } => ("Beta", vec![a, b]),
            InverseGaussian { mean, shape } => ("InverseGaussian", vec![mean, shape]),
            Cauchy { location, scale } => ("Cauchy", vec![location, scale]),
            Student { freedom } => ("t", vec![freedom]),
            Fisher { above, below } => ("F", vec![above, below]),
            Poisson { mean } => ("Poisson", vec![mean]),
            Binomial { trials, chance } if trials.is_one() => ("Bernoulli", vec![chance]),
            Binomial { trials, chance } => ("Binomial", vec![trials, chance]),
            Failures { successes, chance } if successes.is_one() => ("Geometric", vec![chance]),
            Failures { successes, chance } => ("NegBinomial", vec![successes, chance]),
        }
    }

    pub fn form(&self) -> Form {
        match self.name() {
            ("Normal", arguments) => Form::words("N").at(arguments),
            ("ChiSquared", arguments) => Form::label("chi").raised(2).at(arguments),
            (name @ ("t" | "F"), arguments) => Form::label(name).at(arguments),
            (name, arguments) => Form::words(name).at(arguments),
        }
    }

    /// The variable and the law that a textbook would name: a χ² for half-integer shapes, and trials for failures.
    pub fn customary(&self, context: &Context, variable: &Expr) -> (Expr, Self) {
        let is_whole = |e: &Expr| context.facts().is_whole(&context.expand(e));
        match self {
            Gamma { shape, rate } if !is_whole(shape) && is_whole(&(shape * 2)) => {
                let chi_squared = Gamma { shape: context.expand(shape), rate: Expr::ratio(1, 2) };
                (context.simplify(&(rate * 2)) * variable, chi_squared)
            }
            Failures { successes, .. } => (variable + successes, self.clone()),
            _ => (variable.clone(), self.clone()),
        }
    }

    /// "ΣXᵢ ~ Gamma(n, λ)", for a variable that has this law.
    pub fn statement(&self, context: &Context, variable: &Expr) -> Form {
        let (variable, law) = self.customary(context, variable);
        Form::random(variable).linked(Link::Distributed, law.form())
    }
}

impl From<Standard> for Scaled {
    fn from(standard: Standard) -> Self {
        Self { standard, shift: Expr::zero(), scale: Expr::one() }
    }
}

impl Scaled {
    pub fn is_plain(&self) -> bool {
        self.shift.is_zero() && self.scale.is_one()
    }

    pub fn value(&self, standardised: &Expr) -> Expr {
        &self.shift + &self.scale * standardised
    }

    pub fn standardised(&self, context: &Context, value: &Expr) -> Expr {
        match self.scale.is_one() && (self.shift.is_zero() || self.standard.domain().whole) {
            true => value + self.shift.negated(),
            false => context.simplify(&((value - &self.shift) / &self.scale)),
        }
    }

    /// The law of `offset + slope Y`, with as much as can be taken into the standard law's own arguments.
    pub fn affine(&self, context: &Context, offset: &Expr, slope: &Expr) -> Self {
        if offset.is_zero() && slope.is_one() {
            return self.clone();
        }
        let (shift, scale) =
            (context.simplify(&(offset + slope * &self.shift)), context.simplify(&(slope * &self.scale)));
        let sign = context.sign(&scale);
        let direction = if sign.is_nonnegative() { Some(1) } else { sign.is_nonpositive().then_some(-1) };
        let tidy = |standard: Standard| standard.map(|argument| context.simplify(argument));
        let (standard, scale) = match (&self.standard, direction) {
            (Normal { mean, variance }, _) => {
                return tidy(Normal { mean: shift + &scale * mean, variance: scale.pow(2) * variance }).into();
            }
            (Cauchy { location, scale: width }, _) => {
                return tidy(Cauchy { location: shift + &scale * location, scale: scale.abs() * width }).into();
            }
            (Gamma { shape, rate }, Some(direction)) => {
                (tidy(Gamma { shape: shape.clone(), rate: rate * direction / scale }), Expr::int(direction))
            }
            (InverseGaussian { .. }, Some(direction)) => {
                (tidy(self.standard.map(|argument| argument * &scale * direction)), Expr::int(direction))
            }
            (Beta { a, b }, Some(-1)) => {
                let shift = context.simplify(&(shift + &scale));
                return Self { standard: Beta { a: b.clone(), b: a.clone() }, shift, scale: -scale };
            }
            (Binomial { trials, chance }, Some(-1)) => {
                let standard = tidy(Binomial { trials: trials.clone(), chance: Expr::one() - chance });
                return Self { standard, shift: context.simplify(&(shift + &scale * trials)), scale: -scale };
            }
            (other, _) => (other.clone(), scale),
        };
        Self { standard, shift, scale }
    }

    /// The law of a sum of independent terms with this law, where `total` adds a value over the terms.
    pub fn summed(
        &self,
        varies: impl Fn(&Expr) -> bool,
        total: impl Fn(&Expr) -> Expr,
        context: &Context,
    ) -> Option<Self> {
        let (adding, shared) = self.standard.additive()?;
        let shared = context.simplify(&shared);
        if varies(&shared) || varies(&self.scale) {
            return None;
        }
        let standard = self.standard.with_totals(&adding.iter().map(&total).collect::<Vec<_>>(), shared);
        Some(Self { standard, shift: total(&self.shift), scale: self.scale.clone() })
    }

    /// The law of the sum with an independent variable.
    pub fn plus(&self, other: &Self, context: &Context) -> Option<Self> {
        let ((own, shared), (others, also_shared)) = (self.standard.additive()?, other.standard.additive()?);
        let matches = std::mem::discriminant(&self.standard) == std::mem::discriminant(&other.standard)
            && context.are_equal(&shared, &also_shared)
            && context.are_equal(&self.scale, &other.scale);
        matches.then(|| {
            let totals: Vec<Expr> = own.iter().zip(&others).map(|(a, b)| a + b).collect();
            let standard = self.standard.with_totals(&totals, shared);
            Self { standard, shift: &self.shift + &other.shift, scale: self.scale.clone() }
        })
    }

    pub fn cdf(&self, context: &Context, value: &Expr) -> Option<Expr> {
        let (sign, below) = (context.sign(&self.scale), self.standard.cdf(&self.standardised(context, value)));
        match self.standard.domain().whole {
            true => self.scale.is_one().then_some(below),
            false if sign.is_nonnegative() => Some(below),
            false => sign.is_nonpositive().then(|| Expr::one() - below),
        }
    }

    pub fn quantile(&self, context: &Context, level: &Expr) -> Option<Expr> {
        let sign = context.sign(&self.scale);
        let level =
            if sign.is_nonnegative() { level.clone() } else { sign.is_nonpositive().then(|| Expr::one() - level)? };
        Some(self.value(&self.standard.quantile(&level)?))
    }
}
