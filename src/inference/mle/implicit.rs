//! The answer for the parameters that have no closed form: their equations, and what is known of the roots.

use super::boundary::{self, Stops};
use super::equation::{Equation, shortest};
use super::notation::hatted;
use super::profile::Profile;
use super::stage::{Stage, is_unwieldy};
use super::{Mle, Outcome, answer, obstacle, provisos, solving, stationary};
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Step, Text};
use crate::expr::{Expr, Function, Symbol};
use crate::inference::likelihood::is_entangled;
use crate::probability::model::Block;
use crate::text;

/// The budget for making one equation shorter, or for showing that its root is unique.
const EFFORT: usize = 40_000;
const MAX_SUBSTITUTED_COST: usize = 300;

const UNDECIDED: &str = "Whether there is only one root was not decided. If there are several, the estimate is the one with the largest likelihood.";

pub(super) fn left_over(mut profile: Profile) -> Mle {
    if let Some((steps, why)) = obstacle::find(&profile) {
        profile.steps.extend(steps);
        return Mle::without_estimate(profile.steps, why, Outcome::Unknown);
    }
    let (problem, context, remaining) = (profile.problem, profile.problem.context(), profile.remaining());
    let (shown, keeps_names) = reduced_scores(&profile);
    if shown.iter().any(|equation| !equation.gap().has_any(&remaining)) {
        let why = "The score equation does not settle the estimate, and the maximum was not found.";
        return Mle::without_estimate(profile.steps, why.into(), Outcome::Unknown);
    }
    let estimates = profile.estimates();
    let in_remaining = |e: Expr| if keeps_names { e.substitute_all(&estimates) } else { e };
    let scores: Vec<Score> =
        shown.iter().map(|own| (in_remaining(own.gap()), in_remaining(own.factor.clone()))).collect();
    let argument = context.budget().within(EFFORT, || uniqueness(&profile, (!keeps_names).then(|| &shown[0])));
    let (has_one_peak, is_proved) = (argument.is_some(), argument.is_some() && profile.is_proved);
    let needed = has_one_peak
        .then(|| context.budget().within(EFFORT, || existence(&profile, &scores[0].0, &shown[0].factor)))
        .flatten()
        .unwrap_or_default();
    if is_proved && needed.iter().any(|proviso| provisos::is_never_met(context, proviso)) {
        let why = "The score keeps one sign, so the likelihood rises towards an end of the space, and has no maximum.";
        return Mle::without_estimate(profile.steps, why.into(), Outcome::None);
    }
    let argument = hatted(argument.unwrap_or_else(|| Step::say(UNDECIDED)), &profile.named);
    let mut steps = vec![statement(&profile, &shown, &scores, &estimates), argument];
    let stated = provisos::worth_stating(problem, &needed);
    if !stated.is_empty() && stated.iter().all(solving::is_short) {
        let conditions = provisos::chained(&stated, &[&scores[0].0], &|e| profile.shown(e));
        steps.push(Step::say(text!("The score changes sign, so that there is a root, provided {}.", conditions)));
    }
    let mut stops = Stops::of(&profile);
    let misses_an_end =
        stops.as_mut().is_none_or(|stops| stops.drop_singular(context, scores.iter().map(|(gap, _)| gap)));
    steps.extend(stops.as_ref().and_then(|stops| stops.step(has_one_peak)));
    steps.extend(boundary::caveat(&profile).filter(|_| misses_an_end));
    if !estimates.is_empty() {
        let lines = estimates.iter().map(|(parameter, value)| answer::estimate_line(&profile, parameter, value));
        steps.push(Step::lines("Then", lines).answer());
    }
    let at_root_or_end = |(index, (gap, factor)): (usize, Score)| match &stops {
        Some(stops) if stops.has_end(index) => stops.equation(index, with_sign_of(context, &factor, gap)),
        _ => gap,
    };
    let equations = profile.equations.into_iter().chain(scores.into_iter().enumerate().map(at_root_or_end)).collect();
    let provisos = stated.iter().map(|proviso| proviso.substitute_all(&estimates)).collect();
    Mle {
        outcome: Outcome::Implicit { estimates, equations },
        provisos,
        is_proved,
        steps: [profile.steps, steps].concat(),
    }
}

/// A score as a gap times a factor that is not 0, in the remaining parameters alone.
type Score = (Expr, Expr);

/// An equation for each remaining parameter, and whether the removed ones stand in them under their own names.
/// They do if putting their values in would only lengthen the equations.
fn reduced_scores(profile: &Profile) -> (Vec<Equation>, bool) {
    let (problem, context) = (profile.problem, profile.context);
    let reduced = |score: &Expr, is_substituted: bool| {
        context.budget().within(EFFORT, || shortest(problem, context, score, is_substituted))
    };
    let can_keep_names = profile.is_at_roots && !profile.is_settled();
    if !can_keep_names || !profile.removed.iter().any(|(_, value)| is_knotted(problem.context(), value)) {
        let substituted: Vec<Equation> =
            profile.scores.iter().map(|(_, score)| reduced(score, !profile.is_settled())).collect();
        if !can_keep_names || substituted.iter().all(|equation| equation.cost() <= MAX_SUBSTITUTED_COST) {
            return (substituted, false);
        }
    }
    (profile.scores.iter().map(|(parameter, _)| reduced(&problem.score_by(parameter), false)).collect(), true)
}

/// Whether it holds a sum of logs of brackets, which no simplifying shortens.
fn is_knotted(context: &Context, value: &Expr) -> bool {
    value.any(&|part| {
        part.as_call(Function::Log).is_some()
            && part.free_block().is_some()
            && is_entangled(context, part, &Expr::has_parameter)
    })
}

/// The step that shows the equations, and claims that each is its parameter's score.
fn statement(profile: &Profile, shown: &[Equation], scores: &[Score], estimates: &[(Symbol, Expr)]) -> Step {
    let (remaining, opening) =
        (profile.remaining(), profile.substitution().map(|text| text.then(" ")).unwrap_or_default());
    let (score, verb) = match (remaining.len(), estimates.is_empty()) {
        (1, true) => ("the score", "is"),
        (1, false) => ("its score", "is"),
        _ => ("the scores", "are"),
    };
    let hats = Text::listing(remaining.iter().map(Form::hat));
    let reason = text!(
        "{}No closed form was found for the root of {}, so {} {} found numerically from",
        opening,
        score,
        hats,
        verb
    );
    let mut step = Step::lines("", shown.iter().map(Equation::form)).equations().answer();
    let claim = |(by, (gap, factor)): (Symbol, &Score)| Claim::Derivative {
        of: profile.objective.clone(),
        by,
        is: gap * factor,
    };
    step.claims.extend(remaining.into_iter().zip(scores).map(claim));
    let named: Vec<Symbol> = profile.named.iter().chain(estimates.iter().map(|(own, _)| own)).cloned().collect();
    Step { reason, ..hatted(step, &named) }
}

/// The gap, with the sign of `factor·gap`.
fn with_sign_of(context: &Context, factor: &Expr, gap: Expr) -> Expr {
    match context.sign(factor) {
        sign if sign.is_positive() => gap,
        sign if sign.is_negative() => gap.negated(),
        _ => gap * factor,
    }
}

/// For one parameter in an open range: the conditions under which its score, which is `factor·gap`, changes sign.
fn existence(profile: &Profile, gap: &Expr, factor: &Expr) -> Option<Vec<Expr>> {
    let stage = profile.stage(0).filter(|stage| profile.scores.len() == 1 && stage.region.is_open())?;
    let sign = Some(profile.context.sign(factor))
        .filter(|sign| sign.is_exact() && !stage.is_entangled(gap) && !is_unwieldy(gap))?;
    let core = if sign.is_negative() { gap.negated() } else { gap.clone() };
    let ends = [true, false].map(|is_lower| stationary::points_inwards(&stage, &core, is_lower));
    Some(provisos::tidied(profile.context, &ends.into_iter().collect::<Option<Vec<_>>>()?))
}

fn uniqueness(profile: &Profile, reduced: Option<&Equation>) -> Option<Step> {
    let model = &profile.problem.model;
    let by_line = || {
        let (stage, reduced) = (profile.stage(0).filter(|_| profile.scores.len() == 1)?, reduced?);
        let short = (&reduced.left + reduced.right.negated()).distribute(&reduced.factor);
        stationary::single_peak(&Stage { score: if stage.is_profile { &short } else { stage.score }, ..stage })
    };
    let by_information = || {
        let is_regular =
            profile.problem.likelihood().support.is_empty() && model.blocks.iter().all(Block::is_plain_density);
        let is_convex_space = model.space.iter().all(|condition| {
            model.parameters.iter().all(|by: &Symbol| {
                condition.conjuncts().iter().flat_map(Expr::args).all(|side| !side.derivative(by).has_parameter())
            })
        });
        let (context, count) = (profile.context, model.parameters.len());
        let is_free = |entry: Expr| !entry.has_data() || entry.size() < 60 && !context.expand(&entry).has_data();
        let is_free_of_data = (0..count).all(|i| (i..count).all(|j| is_free(profile.problem.second_derivative(i, j))));
        (is_regular && is_convex_space && is_free_of_data).then(|| Step::say("The second derivatives hold no observed value, so they are minus the information. The log-likelihood is therefore concave, and a root of the scores is its maximum."))
    };
    by_line().or_else(by_information)
}
