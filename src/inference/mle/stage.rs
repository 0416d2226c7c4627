//! The search over one parameter, with the others held fixed.

use super::region::{Region, interior, is_a_hole};
use super::{angle, candidates, corner, discrete, ends, provisos, stand_in, stationary};
use crate::algebra::{Context, Sign};
use crate::derivation::{Form, Link, Step, Text};
use crate::expr::{Expr, Relation, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::{derivative_label, is_entangled};
use crate::text;

pub(super) struct Stage<'a> {
    pub problem: &'a Problem,
    pub context: &'a Context,
    pub parameter: &'a Symbol,
    /// ℓ, with the parameters that are already removed put in.
    pub objective: &'a Expr,
    /// Its derivative by this parameter.
    pub score: &'a Expr,
    pub region: Region,
    /// The removed parameters that stand for their own estimates.
    pub named: &'a [Symbol],
    /// Whether the estimates of earlier stages have changed the score.
    pub is_profile: bool,
}

pub(super) struct Found {
    pub peak: Peak,
    /// Conditions for the peak to exist, which may hold the other parameters.
    pub provisos: Vec<Expr>,
    /// What the likelihood does for a sample that fails a proviso, if that is known.
    pub otherwise: Option<Text>,
    pub steps: Vec<Step>,
    /// The peak in words, if its formula is too long to read.
    pub in_words: Option<Form>,
    pub is_proved: bool,
    pub has_one_peak: bool,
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

/// Whether it has so many denominators that clearing them would give an equation of high degree.
pub(super) fn is_unwieldy(e: &Expr) -> bool {
    const MAX_DENOMINATORS: usize = 8;
    let is_below =
        |factor: &&Expr| factor.base().is_sum() && factor.has_parameter() && factor.exponent().looks_negative();
    let mut denominators: Vec<&Expr> = e.terms().iter().flat_map(Expr::factors).filter(is_below).collect();
    denominators.sort();
    denominators.dedup();
    denominators.len() > MAX_DENOMINATORS
}

impl Found {
    pub fn proved(peak: Peak, steps: Vec<Step>) -> Self {
        Self {
            peak,
            provisos: Vec::new(),
            otherwise: Some(provisos::NO_MAXIMUM.into()),
            steps,
            in_words: None,
            is_proved: true,
            has_one_peak: true,
        }
    }
}

impl Stage<'_> {
    pub fn search(&self) -> Option<Found> {
        if self.score.is_fault() {
            return ends::by_nested_supports(self);
        }
        if self.region.domain.is_discrete() {
            return discrete::search(self);
        }
        if corner::has_corner(self.objective, self.parameter) {
            return corner::search(self);
        }
        // ℓ is continuous, so the score's sign matters only between the ends.
        let domain = self.context.facts().domain(self.parameter);
        let has_end = domain.ends().any(|end| end.closed);
        let inside = has_end.then(|| self.context.declaring(self.parameter, interior(domain)));
        let inside = Stage { context: inside.as_ref().unwrap_or(self.context), region: self.region.clone(), ..*self };
        let by_score = || stand_in::search(&inside, |stage| stage.with_sums_ready(|| stage.search_by_score()));
        angle::search(self).or_else(by_score).or_else(|| ends::by_nested_supports(self))
    }

    /// Whether the search can be expected to give a value that is free of the other parameters.
    pub fn stands_alone(&self, parameters: &[Symbol]) -> bool {
        let holds_another = |e: &Expr| parameters.iter().any(|other| other != self.parameter && e.has(other));
        !holds_another(self.score)
            || self.region.domain.is_discrete()
            || corner::has_corner(self.objective, self.parameter)
            || !holds_another(&self.with_sums_ready(|| self.sign_pattern(self.score).core))
    }

    pub fn is_entangled(&self, e: &Expr) -> bool {
        is_entangled(self.context, e, &|part| part.has(self.parameter))
    }

    /// Sums are opened only if that frees the parameter from them.
    fn with_sums_ready<T>(&self, work: impl FnOnce() -> T) -> T {
        let is_opened = |part: &Expr| {
            part.as_aggregate().is_some_and(|(_, _, body)| part.has(self.parameter) || body.any(&Expr::is_condition))
        };
        if self.score.any(&is_opened) && !self.is_entangled(self.score) {
            work()
        } else {
            self.context.keeping_sums(work)
        }
    }

    fn search_by_score(&self) -> Option<Found> {
        let pattern = self.sign_pattern(Some(self.score).filter(|score| !is_unwieldy(score))?);
        match pattern.core.as_number() {
            _ if self.may_cross_pole() => candidates::search(self, &pattern.core),
            Some(direction) => {
                ends::monotone(self, direction.signum(), pattern.provisos, self.slope_step(direction.signum()))
            }
            None if self.is_profile && self.is_awkward(&pattern.core) => None,
            None => match stationary::search(self, &pattern) {
                Some(found) if found.is_proved => Some(found),
                local => candidates::search(self, &pattern.core).or(local),
            },
        }
    }

    /// The sign of the score says nothing of how ℓ compares on the two sides of a point that the space leaves out.
    fn may_cross_pole(&self) -> bool {
        let mut space = self.problem.model.space.iter().flat_map(Expr::conjuncts);
        space.any(|condition| is_a_hole(condition) && condition.has(self.parameter))
            && !self.context.is_continuous(self.score, self.parameter)
    }

    /// ℓ is real throughout the space, so whatever it always takes the log of is positive.
    fn sign_of_factor(&self, factor: &Expr) -> Sign {
        let is_logged = |inner: &Expr| {
            let log = inner.log();
            self.objective.terms().iter().any(|term| !term.has_data() && term.factors().contains(&log))
        };
        match self.context.sign(factor) {
            sign if sign.is_one_sided() || !factor.is_sum() => sign,
            _ if is_logged(factor) => Sign::POSITIVE,
            _ if is_logged(&factor.negated()) => Sign::NEGATIVE,
            sign => sign,
        }
    }

    /// A long quadratic that may open either way: no one formula gives its peak, and signs of its roots are costly.
    fn is_awkward(&self, core: &Expr) -> bool {
        const MAX_SIZE: usize = 60;
        let coefficients = (core.size() > MAX_SIZE).then(|| self.context.coefficients(core, &self.parameter.expr()));
        matches!(coefficients.flatten().as_deref(), Some([_, _, leading]) if !self.context.sign(leading).is_one_sided())
    }

    /// The derivative of this order, as it is named in the working.
    pub fn label(&self, order: usize) -> Form {
        let parameters = &self.problem.model.parameters;
        match (self.is_profile, order) {
            (true, _) => Form::Derivative {
                of: Box::new(Form::subscripted("ell", "p")),
                by: vec![self.parameter.clone(); order],
                partial: true,
            },
            _ => derivative_label(parameters, &vec![self.parameter; order]),
        }
    }

    pub fn where_positive(&self) -> &'static str {
        if self.region.of_data.iter().any(Option::is_some) { "as long as the support holds the data, " } else { "" }
    }

    pub fn slope_step(&self, direction: i64) -> Step {
        let (movement, relation) = match direction {
            0 => {
                return Step::say(text!(
                    "The score is zero: {}the likelihood does not depend on {}.",
                    self.where_positive(),
                    self.parameter
                ));
            }
            1.. => ("rises", Relation::Greater),
            _ => ("falls", Relation::Less),
        };
        let score = if self.is_profile { self.context.simplify(self.score) } else { self.score.clone() };
        let line = self.label(1).equals(score).linked(Link::Is(relation), 0);
        Step::lines(
            text!(
                "The score is never zero: {}the likelihood {} as {} grows.",
                self.where_positive(),
                movement,
                self.parameter
            ),
            [line],
        )
    }

    /// Factors that cannot change sign are dropped. One that may be 0 is assumed not to be.
    pub fn sign_pattern(&self, e: &Expr) -> SignPattern {
        if is_unwieldy(e) {
            return SignPattern { core: e.clone(), provisos: Vec::new() };
        }
        let context = self.context;
        let factored = context.factors(e);
        let (mut direction, mut kept, mut provisos) = (factored.coefficient.signum(), Vec::new(), Vec::new());
        for (base, exponent) in factored.factors {
            let sign = self.sign_of_factor(&base);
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
                provisos.push(base.related(Relation::NotEqual, 0));
            }
        }
        let core = Expr::mul_all(kept);
        SignPattern { core: if direction < 0 { core.negated() } else { core * direction }, provisos }
    }
}
