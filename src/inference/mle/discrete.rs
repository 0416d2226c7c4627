//! A parameter with isolated values: compare each value with its neighbour, or a few values with each other.

use super::ends;
use super::provisos::balanced;
use super::region::{Region, clamped};
use super::stage::{Found, Peak, Stage};
use crate::derivation::{Form, Link, Step};
use crate::expr::{Domain, Expr, Function, Relation, Symbol};
use crate::probability::model::Block;
use crate::text;

const MAX_COMPARED: usize = 24;

pub(super) fn search(stage: &Stage) -> Option<Found> {
    let compared = || by_comparing(stage, &stage.context.facts().domain(stage.parameter).members()?);
    if stage.region.domain.listed.is_some() {
        return compared();
    }
    by_slope(stage)
        .or_else(|| ends::by_nested_supports(stage))
        .or_else(|| by_ratio(stage))
        .or_else(|| by_rounding(stage))
        .or_else(compared)
}

fn by_comparing(stage: &Stage, members: &[Expr]) -> Option<Found> {
    let (context, likelihood) = (stage.context, stage.problem.likelihood());
    (stage.problem.model.parameters.len() == 1 && members.len() <= MAX_COMPARED).then_some(())?;
    let is_smooth = likelihood.support.is_empty()
        && members.iter().all(|member| {
            !likelihood.log.substitute(stage.parameter, member).any(&|part| part.is_fault() || part.is_infinite())
        });
    let compared = if is_smooth { likelihood.log.clone() } else { likelihood.with_indicator() };
    let values: Vec<Expr> = members.iter().map(|member| compared.substitute(stage.parameter, member)).collect();
    let beats = |i: usize, j: usize| {
        if is_smooth {
            balanced(context, &(&values[i] - &values[j]).at_least(0))
        } else {
            values[i].at_least(&values[j])
        }
    };
    let wins = |i: usize| (members[i].clone(), Expr::and((i + 1..members.len()).map(|j| beats(i, j))));
    let best = Some(Expr::cases((0..members.len()).map(wins))).filter(|best| !best.is_fault())?;
    let step = Step::say(text!(
        "{} has only {} values, so compare the likelihood at each; a tie goes to the earlier.",
        stage.parameter,
        members.len().to_string()
    ));
    Some(Found::proved(Peak::Point(best), vec![step]))
}

/// The formula may be monotone even between the whole numbers.
fn by_slope(stage: &Stage) -> Option<Found> {
    let is_plain = !super::corner::has_corner(stage.objective, stage.parameter)
        && !stage.score.any(&|part| part.as_call(Function::Polygamma).is_some());
    let pattern = Some(stage).filter(|_| is_plain)?.sign_pattern(stage.score);
    let direction = pattern.core.as_i64()?;
    let movement = ["falls as {} grows", "does not depend on {}", "rises as {} grows"][(direction + 1) as usize];
    ends::monotone(
        stage,
        direction,
        pattern.provisos,
        Step::say(text!(
            "{} is a whole number, and {}the likelihood {}.",
            stage.parameter,
            stage.where_positive(),
            text!(movement, stage.parameter)
        )),
    )
}

fn by_ratio(stage: &Stage) -> Option<Found> {
    let (context, parameter) = (stage.context, stage.parameter);
    let (ratio, label) = (ratio(stage), ratio_label(parameter));
    let shown =
        Step::show(text!("{} is a whole number, so compare the likelihood at neighbouring values.", parameter), &label)
            .equals(&ratio);
    let pattern = stage.sign_pattern(&(&ratio - 1));
    if let Some(direction) = pattern.core.as_i64() {
        return ends::monotone(
            stage,
            direction,
            pattern.provisos,
            shown.provided(text!("which is {} 1", ["never above", "always", "never below"][(direction + 1) as usize])),
        );
    }
    let [root] = &context.all_roots(&pattern.core, parameter)?[..] else { return None };
    (context.monotonicity(&pattern.core, parameter) == Some(false)).then_some(())?;
    let rising = Step::show(
        "The likelihood rises while this ratio is at least 1, and falls after that.",
        label.linked(Link::Is(Relation::GreaterEqual), 1),
    )
    .iff(parameter.expr().at_most(&root.value));
    let tie = Step::say(text!(
        "So the maximum is at the last whole number up to {}. If that is itself whole, the number before it does equally well.",
        &root.value
    ));
    let mut value = root.value.apply(Function::Floor);
    for is_lower in [true, false] {
        let may_be_passed = |end: &Expr| {
            context.decide(&if is_lower { root.value.at_least(end) } else { root.value.at_most(end) }) != Some(true)
        };
        let ends = stage.region.bounds(is_lower).into_iter().filter(may_be_passed);
        value = ends.fold(value, |value, end| clamped(value, end, is_lower));
    }
    Some(Found { provisos: root.conditions.clone(), ..Found::proved(Peak::Point(value), vec![shown, rising, tie]) })
}

/// Where ℓ has a single peak between the whole numbers, the best of them is next to it.
fn by_rounding(stage: &Stage) -> Option<Found> {
    let parameter = stage.parameter;
    let relaxed = |domain: &Domain| Domain { whole: false, listed: None, ..domain.clone() };
    let context = stage.context.declaring(parameter, relaxed(&stage.context.facts().domain(parameter)));
    let region = Region { domain: relaxed(&stage.region.domain), ..stage.region.clone() };
    let is_smooth = !super::corner::has_corner(stage.objective, parameter);
    let mut found = Some(Stage { context: &context, region, ..*stage }).filter(|_| is_smooth)?.search()?;
    let (Peak::Root(peak) | Peak::Point(peak)) = &found.peak else { return None };
    let [below, above] = [Function::Floor, Function::Ceil].map(|function| peak.apply(function));
    let varying = stage.objective.split_terms(|term| term.has(parameter)).0;
    let is_lower = varying.substitute(parameter, &below).at_least(varying.substitute(parameter, &above));
    found.steps.insert(0, Step::say(text!("{} is a whole number. First let it take every value between.", parameter)));
    found.steps.push(Step::say("The likelihood has this one peak, so the best whole number is the one just below it or just above it, whichever has the larger likelihood."));
    found.peak = Peak::Point(Expr::cases([(below, is_lower), (above, Expr::boolean(true))]));
    (found.is_proved && found.has_one_peak).then_some(found)
}

pub(super) fn ratio_label(parameter: &Symbol) -> Form {
    Form::label("L").at([parameter]).divided_by(Form::label("L").at([parameter.expr() - 1]))
}

/// Whether each row's own ratio never rises, so that the product of them does not.
pub(super) fn has_falling_ratio(stage: &Stage) -> bool {
    let falls = |block: &Block| {
        let ratio = row_ratio(stage, block);
        // Both values must allow the row, so the parameter is one past the least that does.
        let shifted = ratio.substitute(stage.parameter, &(stage.parameter.expr() + 1));
        stage.context.monotonicity(&shifted, stage.parameter) == Some(false)
    };
    !stage.is_profile && stage.problem.model.blocks.iter().all(falls)
}

fn row_ratio(stage: &Stage, block: &Block) -> Expr {
    let row = block.row_likelihood();
    stage.context.simplify(&(&row / row.substitute(stage.parameter, &(stage.parameter.expr() - 1))))
}

/// L(N)/L(N − 1), formed row by row so that the factorials cancel.
pub(super) fn ratio(stage: &Stage) -> Expr {
    let (context, parameter) = (stage.context, stage.parameter);
    let step_down = |log: &Expr| (log - log.substitute(parameter, &(parameter.expr() - 1))).exp();
    if stage.is_profile {
        return context.simplify(&step_down(stage.objective));
    }
    let of_block = |block: &Block| {
        let (inside, outside) = row_ratio(stage, block).split_factors(|factor| factor.free_block().is_some());
        outside.pow(&block.sample.size)
            * inside
                .as_exp()
                .map_or_else(|| block.sample.product(&inside), |exponent| block.sample.sum_of_terms(exponent).exp())
    };
    stage.problem.model.blocks.iter().map(of_block).product()
}
