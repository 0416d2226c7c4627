//! The smallest equations for the parameters that have no closed form.

use super::elimination::Profile;
use super::{Mle, Outcome, corner, discrete, stationary};
use crate::algebra::{Context, Side, reading_cost, with_common_factor};
use crate::derivation::{Claim, Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::likelihood::tidy;
use crate::probability::model::Measure;
use crate::text;

/// The budget for making one equation shorter, or for showing that its root is unique.
const EFFORT: usize = 120_000;

pub(super) fn left_over(mut profile: Profile) -> Mle {
    if let Some((steps, why)) = obstacle(&profile) {
        profile.steps.extend(steps);
        return Mle::without_estimate(profile.steps, why, Outcome::Unknown);
    }
    let (problem, remaining) = (profile.problem, profile.remaining());
    let context = problem.context();
    let found: Vec<Equation> =
        profile.scores.iter().map(|(_, score)| context.budget().within(EFFORT, || equation(&profile, score))).collect();
    let estimates = profile.back_substituted();
    let opening = profile.substitution().map(|text| text.then(" ")).unwrap_or_default();
    let reason = match &remaining[..] {
        [only] => text!(
            "{}No closed form was found for the root of {} score, so {} is found numerically from",
            opening,
            if estimates.is_empty() { "the" } else { "its" },
            Form::hat(only)
        ),
        _ => text!(
            "{}No closed form was found for the root of the scores, so {} are found numerically from",
            opening,
            Text::listing(remaining.iter().map(Form::hat))
        ),
    };
    let equations: Vec<Expr> = found.iter().map(|equation| &equation.left - &equation.right).collect();
    let shown = |equation: &Equation| Form::from(&equation.left).equals(&equation.right);
    let mut step = Step::lines(reason, found.iter().map(shown)).equations().answer();
    for (((by, _), equation), gap) in profile.scores.iter().zip(&found).zip(&equations) {
        step.claims.push(Claim::Derivative {
            of: profile.objective.clone(),
            by: by.clone(),
            is: gap * &equation.factor,
        });
    }
    let mut steps = vec![step];
    let argument = context.budget().within(EFFORT, || uniqueness(&profile));
    let is_proved = argument.is_some() && profile.is_proved;
    steps.push(argument.unwrap_or_else(|| Step::say("Whether there is only one root was not decided. If there are several, the estimate is the one with the largest likelihood.")));
    if remaining.iter().any(|parameter| context.facts().domain(parameter).ends().any(|end| end.closed)) {
        steps.push(Step::say(
            "The space includes its boundary, where the maximum may lie without the score being zero.",
        ));
    }
    if !estimates.is_empty() {
        steps.push(
            Step::lines(
                "Then",
                estimates
                    .iter()
                    .map(|(parameter, value)| Form::hat(parameter).equals(Form::with_hats(value, &remaining))),
            )
            .answer(),
        );
    }
    profile.steps.extend(steps);
    Mle { outcome: Outcome::Implicit { estimates, equations }, provisos: Vec::new(), is_proved, steps: profile.steps }
}

/// Why the maximum need not be a root of the scores.
fn obstacle(profile: &Profile) -> Option<(Vec<Step>, Text)> {
    let (problem, remaining) = (profile.problem, profile.remaining());
    let not_found = |why: Text| Some((Vec::new(), why.then(" No formula was found; a fit searches for it.")));
    for (index, (parameter, score)) in profile.scores.iter().enumerate() {
        if problem.context().facts().domain(parameter).is_discrete() {
            let stage = profile.stage(index).filter(|stage| remaining.len() == 1 && stage.region.domain.whole);
            let label = Form::label("L").at([parameter]).divided_by(Form::label("L").at([parameter.expr() - 1]));
            let ratio = stage.map(|stage| {
                Step::show(
                    text!("{} is a whole number. The likelihood rises while this ratio is above 1.", parameter),
                    label,
                )
                .equals(discrete::ratio(&stage))
            });
            return Some((
                ratio.into_iter().collect(),
                text!("No formula was found for the best of the isolated values of {}.", parameter),
            ));
        }
        if score.is_fault() {
            return not_found(text!("The derivative by {} was not found.", parameter));
        }
        if corner::has_corner(&problem.likelihood().log, parameter) || corner::has_corner(score, parameter) {
            return not_found(text!("The likelihood has corners in {}, and its maximum may lie at one.", parameter));
        }
    }
    let is_moving = profile.conditions.iter().any(|condition| condition.has_data() && condition.has_any(&remaining));
    (is_moving && !vanishes_at_moving_ends(profile))
        .then(|| not_found("The maximum may lie where the edge of the support meets an observation.".into()))?
}

fn vanishes_at_moving_ends(profile: &Profile) -> bool {
    let context = profile.problem.context();
    profile.problem.model.blocks.iter().all(|block| match &block.variables[..] {
        _ if block.moving_support().is_empty() => true,
        [only] if block.constraints.is_empty() && block.measure == Measure::Continuous => {
            [(&only.domain.lower, Side::Above), (&only.domain.upper, Side::Below)].into_iter().all(|(end, side)| {
                let end = end.as_ref().filter(|end| end.value.has_any(&profile.remaining()));
                end.is_none_or(|end| {
                    context
                        .limit(&block.density, &only.symbol, &end.value, side)
                        .is_some_and(|limit| context.is_zero(&limit))
                })
            })
        }
        _ => false,
    })
}

/// The a(θ) for which the score is a(θ)·T + b(θ), with T free of the parameters.
pub(super) fn weight_of_statistic(context: &Context, score: &Expr) -> Option<Expr> {
    let mut parts = context.separate(score, &Expr::has_data);
    parts.retain(|(_, inner)| !inner.is_one());
    let weight = parts.first()?.0.split_factors(Expr::has_parameter).0;
    parts
        .iter()
        .all(|(own, inner)| !inner.has_parameter() && !context.factor(&(own / &weight)).has_parameter())
        .then_some(weight)
}

/// score = factor·(left − right), with a factor that is not 0.
struct Equation {
    left: Expr,
    right: Expr,
    factor: Expr,
}

impl Equation {
    fn cost(&self) -> usize {
        reading_cost(&self.left) + reading_cost(&self.right)
    }
}

/// The parameters on the left and the data on the right, where they come apart.
fn equation(profile: &Profile, score: &Expr) -> Equation {
    let (context, blocks) = (profile.problem.context(), &profile.problem.model.blocks);
    let size = if blocks.len() == 1 { blocks[0].sample.size.clone() } else { Expr::one() };
    separated(context, score, &size).unwrap_or_else(|| {
        let stripped = |e: Expr| {
            let (left, factor) =
                e.split_factors(|factor| !context.sign(factor).is_nonzero() && !factor.exponent().looks_negative());
            let (minus, plus) = left.split_terms(Expr::looks_negative);
            if plus.is_zero() {
                Equation { left, right: plus, factor }
            } else {
                Equation { left: plus, right: minus.negated(), factor }
            }
        };
        let termwise = stripped(with_common_factor(&tidy(context, score)));
        let shorter = (score.size() < 200)
            .then(|| [Expr::one(), size].map(|scale| stripped(context.simplify(&(score / &scale)) * scale)));
        let is_better = |short: &Equation| 4 * short.cost() < 3 * termwise.cost();
        shorter.into_iter().flatten().filter(is_better).min_by_key(Equation::cost).unwrap_or(termwise)
    })
}

fn separated(context: &Context, score: &Expr, size: &Expr) -> Option<Equation> {
    let factor =
        Some(weight_of_statistic(context, score)? * size).filter(|factor| context.sign(factor).is_nonzero())?;
    let scaled = |term: &Expr| context.expand(&(term / &factor));
    let parts = context.separate(score, &Expr::has_data);
    let (data, rest): (Vec<_>, Vec<_>) = parts.iter().partition(|(_, inner)| !inner.is_one());
    let (left, constant) = rest.iter().map(|(own, _)| scaled(own)).sum::<Expr>().split_terms(Expr::has_parameter);
    let right = data.iter().map(|(own, inner)| scaled(own) * inner).sum::<Expr>() + constant;
    let way = |side: i64| Equation {
        left: context.simplify(&left.distribute(&side.into())),
        right: context.simplify(&right.distribute(&(-side).into())),
        factor: &factor * side,
    };
    let cost = |way: &Equation| (way.cost(), way.left.looks_negative());
    [way(1), way(-1)]
        .into_iter()
        .min_by_key(cost)
        .filter(|best| best.left.has_parameter() && !best.left.has_aggregate())
}

fn uniqueness(profile: &Profile) -> Option<Step> {
    let model = &profile.problem.model;
    let by_line = || {
        Some(profile)
            .filter(|profile| profile.scores.len() == 1)?
            .stage(0)
            .and_then(|stage| stationary::single_peak(&stage))
    };
    let by_information = || {
        let is_regular = profile.problem.likelihood().support.is_empty()
            && model.blocks.iter().all(|block| block.measure != Measure::None && block.censoring.is_none());
        let is_convex_space = model.space.iter().all(|condition| {
            model.parameters.iter().all(|by: &Symbol| {
                condition.conjuncts().iter().flat_map(Expr::args).all(|side| !side.derivative(by).has_parameter())
            })
        });
        let is_free_of_data = profile
            .problem
            .hessian()
            .0
            .iter()
            .flatten()
            .all(|entry| !entry.has_data() || !profile.problem.context().expand(entry).has_data());
        (is_regular && is_convex_space && is_free_of_data).then(|| Step::say("The second derivatives hold no observed value, so they are minus the information. The log-likelihood is therefore concave, and a root of the scores is its maximum."))
    };
    by_line().or_else(by_information)
}
