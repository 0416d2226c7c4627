//! As many statistics as parameters: the maximum is where each statistic equals its expectation.

use super::profile::Profile;
use super::{corner, provisos};
use crate::algebra::{Context, Solution};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Aggregate, Expr, Function, Symbol};
use crate::inference::likelihood::is_entangled;
use crate::probability::model::Block;
use crate::text;

/// Values for some parameters, and the conditions under which they solve the equations.
type Root = (Vec<(Symbol, Expr)>, Vec<Expr>);

/// Whether several parameters remain, which move smoothly and leave the support alone.
fn is_smooth(profile: &Profile) -> bool {
    let is_free = |(parameter, score): &(Symbol, Expr)| {
        !profile.context.facts().domain(parameter).is_discrete()
            && !score.is_fault()
            && !corner::has_corner(&profile.objective, parameter)
    };
    profile.scores.len() > 1
        && profile.is_settled()
        && profile.problem.likelihood().support.is_empty()
        && profile.scores.iter().all(is_free)
}

/// Among pairs of a weight and what it multiplies.
pub(super) fn weight_of(parts: &[(Expr, Expr)], inner: &Expr) -> Expr {
    parts.iter().find(|(_, own)| own == inner).map_or_else(Expr::zero, |(weight, _)| weight.clone())
}

pub(super) fn is_count(e: &Expr) -> bool {
    matches!(e.as_aggregate(), Some((Aggregate::Sum, _, body)) if body.as_call(Function::Ind).is_some())
}

/// ℓ = Σ wⱼ log uⱼ, where the uⱼ have a fixed total and are otherwise free, as in a table of counts.
pub(super) fn by_shares(profile: &mut Profile) -> Option<()> {
    let (context, terms) = (profile.context, profile.objective.terms());
    let cell = |term: &Expr| {
        let (log, weight) = term.split_factors(Expr::has_parameter);
        let share = Some(log.as_call(Function::Log)?[0].clone()).filter(|share| !share.has_data())?;
        (weight.terms().iter().all(is_count) || context.sign(&weight).is_nonnegative()).then_some((share, weight))
    };
    (terms.iter().filter(|term| term.has_parameter()).count() == profile.scores.len() + 1 && is_smooth(profile))
        .then_some(())?;
    let mut cells = terms.iter().filter(|term| term.has_parameter()).map(cell).collect::<Option<Vec<_>>>()?;

    let whole = context.expand(&cells.iter().map(|(share, _)| share.clone()).sum());
    (!whole.has_parameter()).then_some(())?;
    let count = context.simplify(&cells.iter().map(|(_, weight)| weight.clone()).sum());
    cells.sort_by_key(|(share, _)| share.size());
    let mut sides: Vec<(Expr, Expr)> =
        cells.iter().map(|(share, weight)| (share.clone(), weight * &whole / &count)).collect();
    sides.pop();
    let reason = text!(
        "The log-likelihood is a weighted sum of the logs of shares that add up to {}. By Jensen's inequality it is largest where each share is in proportion to its weight.",
        whole
    );
    conclude(profile, &sides, reason, None)
}

/// In an exponential family of full rank the scores are linear in the statistics, and can be solved for them.
pub(super) fn by_statistics(profile: &mut Profile) -> Option<()> {
    let (context, blocks) = (profile.context, &profile.problem.model.blocks);
    let is_separable = |(_, score): &(Symbol, Expr)| {
        !is_entangled(context, score, &Expr::has_parameter)
            && !score.any(&|part| part.as_call(Function::Polygamma).is_some())
    };
    (is_smooth(profile) && profile.scores.iter().all(is_separable)).then_some(())?;
    blocks.iter().all(Block::is_plain_density).then_some(())?;
    let remaining = profile.remaining();
    let scores: Vec<Expr> = remaining.iter().map(|parameter| profile.problem.score_by(parameter)).collect();
    let parts: Vec<Vec<(Expr, Expr)>> = scores.iter().map(|score| context.separate(score, &Expr::has_data)).collect();
    let mut statistics: Vec<Expr> =
        parts.iter().flatten().map(|(_, inner)| inner.clone()).filter(|inner| !inner.is_one()).collect();
    statistics.sort_by_cached_key(|statistic| (statistic.size(), statistic.clone()));
    statistics.dedup();
    (statistics.len() >= remaining.len() && !statistics.iter().any(Expr::has_parameter)).then_some(())?;
    let row = |parts: &Vec<(Expr, Expr)>| {
        statistics.iter().chain([&Expr::one()]).map(|statistic| weight_of(parts, statistic)).collect()
    };
    let (rows, pivots) = context.row_reduce(&parts.iter().map(row).collect::<Vec<_>>())?;
    (pivots.len() == remaining.len() && !pivots.contains(&statistics.len())).then_some(())?;
    let equation = |row: &Vec<Expr>| {
        let statistic: Expr = row.iter().zip(&statistics).map(|(weight, statistic)| weight * statistic).sum();
        (!statistic.has_any(&remaining)).then(|| (context.simplify(&-&row[statistics.len()]), statistic))
    };
    let sides = rows.iter().map(equation).collect::<Option<Vec<_>>>()?;
    let reason = "The scores are linear in the statistics. Solving for those shows that the scores are all zero just when each statistic equals its expectation.";
    let argument = "In an exponential family the log-likelihood is concave in the natural parameters, so this root is the maximum.";
    conclude(profile, &sides, reason.into(), Some(argument))
}

/// Removes every parameter, if the equations have just one root that lies in the space.
fn conclude(profile: &mut Profile, sides: &[(Expr, Expr)], reason: Text, argument: Option<&str>) -> Option<()> {
    let (context, remaining, known) = (profile.uncoupled, profile.remaining(), profile.estimates());
    let gaps: Vec<Expr> = sides.iter().map(|(left, right)| (left - right).substitute_all(&known)).collect();
    let space: Vec<Expr> = remaining
        .iter()
        .map(|parameter| context.facts().domain(parameter).between_ends(&parameter.expr()))
        .chain(profile.conditions.iter().cloned())
        .flat_map(|condition| condition.conjuncts().to_vec())
        .collect();
    let inside = |(values, mut conditions): Root| {
        conditions.extend(space.iter().map(|condition| condition.substitute_all(&values)));
        let is_never = |condition: &Expr| provisos::is_never_met(context, condition);
        (!conditions.iter().take(provisos::MAX_TIDIED).any(is_never)).then_some((values, conditions))
    };
    let as_solved = |(left, right): &(Expr, Expr)| {
        Some((left.as_symbol()?.clone(), right.clone())).filter(|_| !right.has_parameter())
    };
    let solved = sides.iter().map(as_solved).collect::<Option<Vec<_>>>().map(|values| vec![(values, Vec::new())]);
    let mut roots: Vec<Root> =
        solved.or_else(|| roots_of_system(context, &gaps, &remaining))?.into_iter().filter_map(inside).collect();
    let is_only = roots.len() == 1;
    // Any root in the space is the maximum, so trial samples may pick the one to give.
    let is_seen = |(_, conditions): &Root| {
        context.points().iter().any(|point| point.holds(&Expr::and(conditions.clone())) == Some(true))
    };
    roots.retain(|root| is_only || is_seen(root));
    let (values, conditions) = roots.pop().filter(|_| roots.is_empty())?;
    // Beyond a closed end the maximum moves to that end, which only a search along a line finds.
    let is_closed = |condition: &&Expr| provisos::allows_equality(condition);
    let is_kept = |condition: &Expr| context.decide(&condition.substitute_all(&values)) == Some(true);
    space.iter().filter(is_closed).all(is_kept).then_some(())?;
    let lines = sides.iter().map(|(left, right)| Form::from(left).equals(right));
    profile.steps.push(Step::lines(reason, lines).equations());
    profile.steps.extend(argument.map(Step::say));
    profile.provisos.extend(conditions);
    profile.otherwise = profile.otherwise.take().filter(|_| is_only);
    profile.remove_together(values);
    Some(())
}

/// All the roots, by solving the simplest equation for one unknown and putting that in the others.
fn roots_of_system(context: &Context, gaps: &[Expr], unknowns: &[Symbol]) -> Option<Vec<Root>> {
    if gaps.is_empty() {
        return Some(vec![Root::default()]);
    }
    let held = |gap: &Expr| gap.symbols().into_iter().filter(|symbol| unknowns.contains(symbol)).collect::<Vec<_>>();
    let (index, gap) = gaps.iter().enumerate().min_by_key(|(_, gap)| (held(gap).len(), gap.size()))?;
    let solved = |unknown: Symbol| Some((context.keeping_sums(|| context.solve(gap, &unknown))?, unknown));
    let (solutions, unknown) = held(gap).into_iter().filter_map(solved).min_by_key(|(solutions, _)| {
        (solutions.len(), solutions.iter().map(|root| root.value.size()).sum::<usize>())
    })?;
    let mut roots = Vec::new();
    for Solution { value, conditions } in solutions {
        let others = gaps.iter().enumerate().filter(|(other, _)| *other != index);
        let others: Vec<Expr> = others.map(|(_, gap)| gap.substitute(&unknown, &value)).collect();
        for (mut values, mut later) in roots_of_system(context, &others, unknowns)? {
            later.extend(conditions.iter().map(|condition| condition.substitute_all(&values)));
            let full = if value.has_parameter() || value.any(&Expr::is_condition) {
                context.simplify(&value.substitute_all(&values))
            } else {
                value.clone()
            };
            values.push((unknown.clone(), full));
            roots.push((values, later));
        }
    }
    Some(roots)
}
