//! Score equations for parameters that may instead stop at an end of their ranges.

use super::profile::Profile;
use super::provisos::allows_equality;
use super::region::{Region, clamped, is_a_hole};
use crate::algebra::{Context, Side};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Rational, Symbol};
use crate::probability::model::{Block, Measure};
use crate::text;

/// Whether the support moves with a remaining parameter, and L need not be 0 where it meets an observation.
pub(super) fn may_meet_support(profile: &Profile) -> bool {
    let remaining = profile.remaining();
    profile.conditions.iter().any(|condition| condition.has_data() && condition.has_any(&remaining))
        && !at_moving_ends(profile, |height| profile.problem.context().is_zero(height))
}

/// Whether L is bounded at the edges of the support, and each parameter has a range of its own.
pub(super) fn has_plain_edges(profile: &Profile) -> bool {
    let is_finite = |height: &Expr| !height.any(&|part| part.is_infinite() || part.is_fault());
    ranges(profile).is_some() && at_moving_ends(profile, is_finite)
}

/// Whether the density has a limit that passes the test at each end that a remaining parameter moves.
fn at_moving_ends(profile: &Profile, test: impl Fn(&Expr) -> bool) -> bool {
    let (context, remaining) = (profile.problem.context(), profile.remaining());
    let passes = |block: &Block| match &block.variables[..] {
        _ if block.moving_support().is_empty() => true,
        [only] if block.constraints.is_empty() && block.measure == Measure::Continuous => {
            let varying = block.density.split_factors(|factor| factor.has(&only.symbol)).0;
            let ends = [(only.domain.from(), Side::Above), (only.domain.to(), Side::Below)];
            let mut moving = ends.into_iter().filter(|(end, _)| end.has_any(&remaining));
            moving.all(|(end, side)| {
                context.limit(&varying, &only.symbol, &end, side).is_some_and(|height| test(&height))
            })
        }
        _ => false,
    };
    profile.problem.model.blocks.iter().all(passes)
}

/// The range of each remaining parameter, if none depends on another, and no removed one was kept from its own ends.
fn ranges(profile: &Profile) -> Option<Vec<Region>> {
    let remaining = profile.remaining();
    let is_coupled =
        |condition: &Expr| remaining.iter().filter(|own| condition.has(own)).count() > 1 && !is_a_hole(condition);
    (profile.has_own_ends && !profile.conditions.iter().any(is_coupled)).then_some(())?;
    let range = |index: usize| {
        Some(profile.stage(index)?.region).filter(|region| region.domain.ends().all(|end| !end.value.has_parameter()))
    };
    (0..remaining.len()).map(range).collect()
}

/// The ends at which each remaining parameter may stop, each marked true if it is the lower.
pub(super) struct Stops(Vec<(Symbol, Vec<(Expr, bool)>)>);

impl Stops {
    /// `None` if the boundary of the space is not made of such ends.
    pub fn of(profile: &Profile) -> Option<Self> {
        let may_meet_support = may_meet_support(profile);
        let ends = |region: Region| {
            let end = |is_lower: bool| {
                let own = region.own_end(is_lower);
                let is_stated =
                    |(source, side): &(Expr, bool)| *side == is_lower && !source.has_data() && allows_equality(source);
                let can_stop =
                    may_meet_support || own.is_some_and(|own| own.closed) || region.sources.iter().any(is_stated);
                region.end(is_lower).filter(|end| end.closed && can_stop).map(|end| (end.value.clone(), is_lower))
            };
            [true, false].into_iter().filter_map(end).collect()
        };
        Some(Self(profile.remaining().into_iter().zip(ranges(profile)?.into_iter().map(ends)).collect()))
    }

    /// What is 0 where the slope is 0, and also at an end past which the slope points: max(ℓ′, a − θ) for θ ≥ a.
    pub fn equation(&self, index: usize, slope: Expr) -> Expr {
        let (parameter, ends) = &self.0[index];
        ends.iter().fold(slope, |slope, (end, is_lower)| clamped(slope, end - parameter, *is_lower))
    }

    /// Drops each end of the space at which a score divides by 0, since no equation in it holds there. Says if there was one.
    pub fn drop_singular<'a>(&mut self, context: &Context, scores: impl Iterator<Item = &'a Expr>) -> bool {
        let mut has_dropped = false;
        for ((parameter, ends), score) in self.0.iter_mut().zip(scores) {
            let is_singular = |(end, _): &mut (Expr, bool)| {
                let vanishes =
                    |divisor: &Expr| divisor.has(parameter) && context.is_zero(&divisor.substitute(parameter, end));
                !end.has_data()
                    && score.any(&|part| {
                        part.exponent().as_number().is_some_and(Rational::is_negative) && vanishes(part.base())
                    })
            };
            has_dropped |= ends.extract_if(.., is_singular).count() > 0;
        }
        has_dropped
    }

    pub fn has_end(&self, index: usize) -> bool {
        !self.0[index].1.is_empty()
    }

    /// `has_one_peak` says that ℓ is known to rise and then fall.
    pub fn step(&self, has_one_peak: bool) -> Option<Step> {
        let at_ends = |(parameter, ends): &(Symbol, Vec<(Expr, bool)>)| {
            ends.iter().map(|(end, _)| Form::from(parameter).equals(end)).collect::<Vec<_>>()
        };
        let ends: Vec<Form> = self.0.iter().flat_map(at_ends).collect();
        let ends = (!ends.is_empty()).then(|| Form::one_or(ends, Form::Or))?;
        let words: Text = match (&self.0[..], has_one_peak) {
            ([_], true) => text!(
                "If there is no root in the range, the likelihood is monotone there, and may be largest at the end {}.",
                ends
            ),
            ([_], false) => {
                text!("The maximum may instead lie at the end {}, so compare the likelihood there too.", ends)
            }
            _ => text!(
                "The maximum may instead lie where {}, which then takes the place of that parameter's equation.",
                ends
            ),
        };
        Some(Step::say(words).answer())
    }
}

/// The remark for a closed boundary that the equations take no account of.
pub(super) fn caveat(profile: &Profile) -> Option<Step> {
    let (model, facts) = (&profile.problem.model, profile.problem.context().facts());
    let is_closed = model.parameters.iter().any(|parameter| facts.domain(parameter).ends().any(|end| end.closed))
        || model.space.iter().any(|condition| condition.any(&allows_equality));
    let words = "The space includes its boundary, where the maximum may lie. These equations hold only away from it.";
    is_closed.then(|| Step::say(words).answer())
}
