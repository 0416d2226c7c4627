//! Why the maximum need not be a root of the scores, and what can be said of it instead.

use super::profile::Profile;
use super::stage::Stage;
use super::{boundary, corner, discrete, provisos};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::text;

/// The working, and the reason that there is no estimate.
pub(super) fn find(profile: &Profile) -> Option<(Vec<Step>, Text)> {
    let problem = profile.problem;
    let not_found = |why: Text| Some((Vec::new(), why.then(" No formula was found; a fit searches for it.")));
    for (index, (parameter, score)) in profile.scores.iter().enumerate() {
        if problem.context().facts().domain(parameter).is_discrete() {
            let stage = profile.stage(index).filter(|stage| profile.scores.len() == 1 && stage.region.domain.whole);
            return Some(among_whole_numbers(stage.as_ref(), parameter));
        }
        if score.is_fault() {
            return not_found(text!("The derivative by {} was not found.", parameter));
        }
        if corner::has_corner(&problem.likelihood().smooth_log, parameter) {
            let place = profile.stage(index).and_then(|stage| corner::place_of_maximum(&stage));
            return not_found(place.unwrap_or_else(|| {
                text!("The likelihood has corners in {}, and its maximum may lie at one.", parameter)
            }));
        }
        if corner::has_corner(score, parameter) {
            return not_found(text!(
                "The profile changes its formula as {} moves, where another parameter reaches an end.",
                parameter
            ));
        }
        let is_closed = |condition: &Expr| {
            condition.symbols().iter().all(|own| own == parameter || !own.is_parameter() && !own.is_data())
                && condition.any(&provisos::allows_equality)
        };
        if profile.conditions.iter().any(is_closed) && profile.stage(index).is_none() {
            return not_found(text!(
                "The range of {} is no interval, and the maximum may lie at any of its ends.",
                parameter
            ));
        }
    }
    let is_beyond_equations = boundary::may_meet_support(profile) && !boundary::has_plain_edges(profile);
    is_beyond_equations
        .then(|| not_found("The maximum may lie where the edge of the support meets an observation.".into()))?
}

fn among_whole_numbers(stage: Option<&Stage>, parameter: &Symbol) -> (Vec<Step>, Text) {
    let unsolved =
        text!("No formula was found for the best value of {}; a fit compares the values one by one.", parameter);
    let Some(stage) = stage else { return (Vec::new(), unsolved) };
    let ratio = discrete::ratio(stage);
    let reason = text!("{} is a whole number. The likelihood rises while this ratio is above 1.", parameter);
    let steps = vec![Step::show(reason, discrete::ratio_label(parameter)).equals(&ratio)];
    if !discrete::has_falling_ratio(stage) {
        return (steps, unsolved);
    }
    let rule = text!(
        "The ratio never rises as {} grows, so {} is the last value at which it is at least 1, or the smallest that is allowed if there is none. No formula was found for it; a fit finds it.",
        parameter,
        Form::hat(parameter)
    );
    (steps, rule)
}
