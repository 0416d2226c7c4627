//! A likelihood that is monotone or flat in a parameter is largest at an end of its range, or all along it.

use super::region::clamped;
use super::stage::{Found, Peak, Stage};
use crate::derivation::{Form, Step};
use crate::expr::Expr;
use crate::probability::model::Measure;
use crate::text;

/// If a parameter only moves the support, the smallest support that holds the data has the most mass to spare.
pub(super) fn by_nested_supports(stage: &Stage) -> Option<Found> {
    let (block, variable) = stage.problem.model.iid().filter(|(block, _)| block.measure != Measure::None)?;
    let is_apart = |term: &Expr| !term.has(stage.parameter) || !term.has(&variable.symbol);
    let is_own = |(source, _): &(Expr, bool)| !source.has_data() || stage.problem.likelihood().support.contains(source);
    let row_log = stage.context.log_of(&block.density);
    let is_plain = row_log.terms().iter().all(is_apart) && stage.region.sources.iter().all(is_own);
    (is_plain && !stage.is_profile).then_some(())?;
    let (direction, movement) = match stage.region.of_data {
        [Some(_), None] => (-1, "grows, so the constant falls"),
        [None, Some(_)] => (1, "shrinks, so the constant rises"),
        _ => return None,
    };
    let reason = text!(
        "Inside the support, {} enters the density only through the normalising constant. As it grows the support {}.",
        stage.parameter,
        movement
    );
    monotone(stage, direction, Vec::new(), Step::say(reason))
}

/// `direction` is the sign of the slope, and `reason` the step that shows it.
pub(super) fn monotone(stage: &Stage, direction: i64, provisos: Vec<Expr>, reason: Step) -> Option<Found> {
    let (parameter, region) = (stage.parameter, &stage.region);
    let range = Form::membership(&parameter.expr(), &region.domain);
    if direction == 0 {
        let all = Step::show(text!("So every value that the data allow is a maximiser."), range);
        let ends = [region.domain.from(), region.domain.to()].map(|end| stage.context.simplify(&end));
        return Some(Found::proved(Peak::Flat(ends[0].clone(), ends[1].clone()), vec![reason, all.unasserted()]));
    }
    let is_lower = direction < 0;
    let extreme = if is_lower { "smallest" } else { "largest" };
    let Some(end) = region.end(is_lower).filter(|end| end.closed) else {
        let why = text!("There is no {} value with {}, so the likelihood has no maximum.", extreme, range);
        return Some(Found::proved(Peak::Nowhere(why), vec![reason]));
    };
    let mut found = Found { provisos, ..Found::proved(Peak::Point(end.value.clone()), vec![reason]) };
    let mut conclusion = text!("So take the {} value of {} that is allowed", extreme, parameter);
    match &region.of_data[usize::from(!is_lower)] {
        Some(bound) => {
            let side =
                if is_lower { parameter.expr().at_least(&bound.value) } else { parameter.expr().at_most(&bound.value) };
            conclusion = conclusion.then(text!(": the likelihood is 0 unless {}.", side));
            if !bound.closed {
                conclusion = conclusion.then(" The support is open there, but the density's value at one point is a convention, so the end counts.");
            }
        }
        None => conclusion = conclusion.then("."),
    }
    // An open end of the space is not reached, even where it is tighter than the others.
    let mut bounds = region.bounds(is_lower);
    if let Some(open) = region.own_end(is_lower).filter(|own| !own.closed && bounds.contains(&own.value)) {
        bounds.retain(|bound| *bound != open.value);
        let is_inside = |value: &Expr| if is_lower { value.above(&open.value) } else { value.below(&open.value) };
        let is_sure = bounds.iter().any(|bound| stage.context.decide(&is_inside(bound)) == Some(true));
        let value = bounds.into_iter().reduce(|value, bound| clamped(value, bound, is_lower))?;
        found.provisos.extend((!is_sure).then(|| is_inside(&value)));
        found.peak = Peak::Point(value);
    }
    found.steps.push(Step::say(conclusion));
    Some(found)
}
