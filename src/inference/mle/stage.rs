//! The search over one parameter, with the others held fixed.

use super::region::Region;
use super::{corner, discrete, ends, stationary};
use crate::algebra::{Context, Sign};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::derivative_label;
use crate::text;

pub(super) struct Stage<'a> {
    pub problem: &'a Problem,
    pub parameter: &'a Symbol,
    /// ℓ, with the parameters that are already removed put in.
    pub objective: &'a Expr,
    /// Its derivative by this parameter.
    pub score: &'a Expr,
    pub region: Region,
    /// Whether earlier stages have put their estimates in.
    pub is_profile: bool,
}

pub(super) struct Found {
    pub peak: Peak,
    /// Conditions for the peak to exist, which may hold the other parameters.
    pub provisos: Vec<Expr>,
    pub steps: Vec<Step>,
    pub is_proved: bool,
}

pub(super) enum Peak {
    /// Where the score is 0.
    Root(Expr),
    /// At an end or a corner, or wherever else the score need not be 0.
    Point(Expr),
    Flat(Expr, Expr),
    Nowhere(Text),
}

/// An expression as a positive factor times `core`, for all but the samples that `provisos` leave out.
pub(super) struct SignPattern {
    pub core: Expr,
    pub provisos: Vec<Expr>,
}

impl Found {
    pub fn proved(peak: Peak, steps: Vec<Step>) -> Self {
        Self { peak, provisos: Vec::new(), steps, is_proved: true }
    }
}

impl Stage<'_> {
    pub fn context(&self) -> &Context {
        self.problem.context()
    }

    pub fn search(&self) -> Option<Found> {
        if self.region.domain.is_discrete() {
            return discrete::search(self);
        }
        if corner::has_corner(self.objective, self.parameter) {
            return corner::search(self);
        }
        // Sums that do not hold the parameter are solved for as they stand.
        let is_opened = |part: &Expr| {
            part.as_aggregate().is_some_and(|(_, _, body)| part.has(self.parameter) || body.any(&Expr::is_condition))
        };
        let by_score = || self.search_by_score();
        if self.score.any(&is_opened) { by_score() } else { self.context().keeping_sums(by_score) }
    }

    fn search_by_score(&self) -> Option<Found> {
        let pattern = self.sign_pattern(self.score);
        match pattern.core.as_number() {
            Some(direction) => {
                ends::monotone(self, direction.signum(), pattern.provisos, self.slope_step(direction.signum()))
            }
            None => stationary::search(self, &pattern),
        }
    }

    /// The derivative of this order, as it is named in the working.
    pub fn label(&self, order: usize) -> Form {
        let parameters = &self.problem.model.parameters;
        match (self.is_profile, order) {
            (true, 2) => Form::Derivative {
                of: Box::new(Form::subscripted("ell", "p")),
                by: vec![self.parameter.clone(); 2],
                partial: true,
            },
            (true, _) => Form::Derivative {
                of: Box::new(Form::subscripted("ell", "p")),
                by: vec![self.parameter.clone()],
                partial: true,
            },
            _ => derivative_label(parameters, &vec![self.parameter; order]),
        }
    }

    pub fn slope_step(&self, direction: i64) -> Step {
        let (movement, relation) = match direction {
            0 => {
                return Step::say(text!("Where it is positive, the likelihood does not depend on {}.", self.parameter));
            }
            1.. => ("rises", crate::expr::Relation::Greater),
            _ => ("falls", crate::expr::Relation::Less),
        };
        let score = if self.is_profile { self.context().simplify(self.score) } else { self.score.clone() };
        let line = self.label(1).equals(score).linked(crate::derivation::Link::Is(relation), 0);
        Step::lines(
            text!(
                "The score is never zero: where it is positive, the likelihood {} as {} grows.",
                movement,
                self.parameter
            ),
            [line],
        )
    }

    /// Factors that cannot change sign are dropped. One that may be 0 is assumed not to be.
    pub fn sign_pattern(&self, e: &Expr) -> SignPattern {
        let context = self.context();
        let factored = context.factors(e);
        let (mut direction, mut kept, mut provisos) = (factored.coefficient.signum(), Vec::new(), Vec::new());
        for (base, exponent) in factored.factors {
            let sign = context.sign(&base);
            let is_odd = exponent.is_integer() && !exponent.is_even();
            if !sign.is_one_sided() && is_odd {
                kept.push(if exponent.is_positive() { base } else { base.recip() });
                continue;
            }
            direction *= if sign == Sign::ZERO {
                0
            } else if is_odd && sign.is_nonpositive() {
                -1
            } else {
                1
            };
            if !sign.is_nonzero() && !base.has(self.parameter) {
                provisos.push(base.related(crate::expr::Relation::NotEqual, 0));
            }
        }
        let core = Expr::mul_all(kept);
        SignPattern { core: if direction < 0 { core.negated() } else { core * direction }, provisos }
    }
}
