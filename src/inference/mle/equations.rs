//! The smallest equations for the parameters that have no closed form.

use super::boundary::{self, Stops};
use super::notation::hatted;
use super::profile::Profile;
use super::stage::{Stage, is_unwieldy};
use super::{Mle, Outcome, answer, obstacle, provisos, stationary};
use crate::algebra::{Context, reading_cost, with_common_factor};
use crate::derivation::{Claim, Form, Step, Text};
use crate::expr::{Expr, Function, Symbol};
use crate::inference::Problem;
use crate::inference::likelihood::{is_entangled, tidy};
use crate::probability::model::Block;
use crate::text;

/// The budget for making one equation shorter, or for showing that its root is unique.
const EFFORT: usize = 40_000;
const MAX_SUBSTITUTED_COST: usize = 300;

pub(super) fn left_over(mut profile: Profile) -> Mle {
    if let Some((steps, why)) = obstacle::find(&profile) {
        profile.steps.extend(steps);
        return Mle::without_estimate(profile.steps, why, Outcome::Unknown);
    }
    let (problem, remaining) = (profile.problem, profile.remaining());
    let context = problem.context();
    let reduced = |keeps_names: bool| -> Vec<Equation> {
        let of_score = |(parameter, score): &(Symbol, Expr)| match keeps_names {
            true => equation(&profile, &problem.score_by(parameter), false),
            false => equation(&profile, score, !profile.is_settled()),
        };
        profile.scores.iter().map(|pair| context.budget().within(EFFORT, || of_score(pair))).collect()
    };
    // An estimate stays under its name if putting it in would only lengthen the equations.
    let can_keep_names = profile.is_at_roots && !profile.is_settled();
    let substituted = (!can_keep_names || !profile.removed.iter().any(|(_, value)| is_knotted(context, value)))
        .then(|| reduced(false))
        .filter(|found| !can_keep_names || found.iter().all(|equation| equation.cost() <= MAX_SUBSTITUTED_COST));
    let keeps_names = substituted.is_none();
    let found = substituted.unwrap_or_else(|| reduced(true));
    if found.iter().any(|equation| !(&equation.left - &equation.right).has_any(&remaining)) {
        return Mle::without_estimate(
            profile.steps,
            "The score is never zero, and the maximum was not found.".into(),
            Outcome::Unknown,
        );
    }
    let estimates = profile.estimates();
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
    let named: Vec<Symbol> = profile.named.iter().chain(estimates.iter().map(|(own, _)| own)).cloned().collect();
    let in_remaining = |e: Expr| if keeps_names { e.substitute_all(&estimates) } else { e };
    let equations: Vec<Expr> = found.iter().map(|equation| in_remaining(&equation.left - &equation.right)).collect();
    let shown = |equation: &Equation| Form::from(&equation.left).equals(&equation.right);
    let mut step = Step::lines(reason, found.iter().map(shown)).equations().answer();
    for (((by, _), equation), gap) in profile.scores.iter().zip(&found).zip(&equations) {
        step.claims.push(Claim::Derivative {
            of: profile.objective.clone(),
            by: by.clone(),
            is: gap * in_remaining(equation.factor.clone()),
        });
    }
    let reason = step.reason.clone();
    let mut steps = vec![Step { reason, ..hatted(step, &named) }];
    let argument = context.budget().within(EFFORT, || uniqueness(&profile, (!keeps_names).then(|| &found[0])));
    let is_proved = argument.is_some() && profile.is_proved;
    let has_one_peak = argument.is_some();
    let needed = argument
        .as_ref()
        .and_then(|_| context.budget().within(EFFORT, || existence(&profile, &equations[0], &found[0].factor)));
    steps.push(hatted(argument.unwrap_or_else(|| Step::say("Whether there is only one root was not decided. If there are several, the estimate is the one with the largest likelihood.")), &profile.named));
    let provisos = needed.unwrap_or_default();
    if provisos.iter().any(|proviso| provisos::is_never_met(context, proviso)) && is_proved {
        let why = "The score keeps one sign, so the likelihood rises towards an end of the space, and has no maximum.";
        return Mle::without_estimate(profile.steps, why.into(), Outcome::None);
    }
    let stated = provisos::worth_stating(problem, &provisos);
    if !stated.is_empty() && stated.iter().all(super::solving::is_short) {
        let conditions = provisos::chained(&stated, &equations.iter().collect::<Vec<_>>(), &|e| profile.shown(e));
        steps.push(Step::say(text!("The score changes sign, so that there is a root, provided {}.", conditions)));
    }
    let stops = Stops::of(&profile);
    steps.extend(match &stops {
        Some(stops) => (!stops.is_empty()).then(|| stops.step(has_one_peak)),
        None => boundary::caveat(&profile),
    });
    let at_root_or_end = |(index, gap): (usize, Expr)| match &stops {
        Some(stops) if stops.has_end(index) => {
            stops.equation(index, with_sign_of(context, &in_remaining(found[index].factor.clone()), gap))
        }
        _ => gap,
    };
    let equations: Vec<Expr> = equations.into_iter().enumerate().map(at_root_or_end).collect();
    if !estimates.is_empty() {
        let lines = estimates.iter().map(|(parameter, value)| answer::estimate_line(&profile, parameter, value));
        steps.push(Step::lines("Then", lines).answer());
    }
    profile.steps.extend(steps);
    let provisos = stated.iter().map(|proviso| proviso.substitute_all(&estimates)).collect();
    let equations = [profile.equations, equations].concat();
    Mle { outcome: Outcome::Implicit { estimates, equations }, provisos, is_proved, steps: profile.steps }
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
fn equation(profile: &Profile, score: &Expr, is_substituted: bool) -> Equation {
    let (context, size) = (profile.context, sample_size(profile.problem));
    let is_tied = is_unwieldy(score) || is_entangled(context, score, &Expr::has_parameter);
    (!is_tied).then(|| separated(context, score, &size)).flatten().unwrap_or_else(|| {
        let stripped = |e: Expr| {
            let (left, factor) = e.split_factors(|factor| {
                factor.has_parameter() && !context.sign(factor).is_nonzero() && !factor.exponent().looks_negative()
            });
            let (minus, plus) = left.split_terms(Expr::looks_negative);
            if plus.is_zero() {
                Equation { left, right: plus, factor }
            } else {
                Equation { left: plus, right: minus.negated(), factor }
            }
        };
        let terms = if is_substituted { tidy(context, score) } else { score.clone() };
        let termwise = stripped(with_common_factor(&terms));

        let shorter = (score.size() < 200 && (!is_tied || is_substituted))
            .then(|| [Expr::one(), size.clone()].map(|scale| stripped(context.simplify(&(score / &scale)) * scale)));
        let is_better = |short: &Equation| 4 * short.cost() < 3 * termwise.cost();
        let best = shorter.into_iter().flatten().filter(is_better).min_by_key(Equation::cost).unwrap_or(termwise);
        let [left, right] = [&best.left, &best.right].map(|side| side.distribute(&size.recip()));
        let per_row = Equation { left, right, factor: &best.factor * &size };
        if per_row.cost() <= best.cost() + 5 && !per_row.right.is_zero() { per_row } else { best }
    })
}

/// Whether it holds a sum of logs of brackets, which no simplifying shortens.
fn is_knotted(context: &Context, value: &Expr) -> bool {
    value.any(&|part| {
        part.as_call(Function::Log).is_some()
            && part.free_block().is_some()
            && is_entangled(context, part, &Expr::has_parameter)
    })
}

pub(super) fn sample_size(problem: &Problem) -> Expr {
    if let [only] = &problem.model.blocks[..] { only.sample.size.clone() } else { Expr::one() }
}

/// The score equation with the parameters on the left and the data on the right.
pub(super) fn separated_form(problem: &Problem, context: &Context, score: &Expr) -> Option<Form> {
    separated(context, score, &sample_size(problem)).map(|equation| Form::from(equation.left).equals(equation.right))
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
