//! Models with no estimate: parameters that cannot be told apart, and likelihoods that are unbounded.

use super::matching::weight_of;
use super::profile::Profile;
use super::{Mle, Outcome};
use crate::algebra::Side;
use crate::derivation::{Form, Step, Text};
use crate::expr::{Aggregate, Bound, Domain, Expr, Symbol};
use crate::inference::Problem;
use crate::probability::model::{Block, Measure};
use crate::text;

/// The budget for a test that most models pass at once.
const EFFORT: usize = 40_000;

/// Some direction in the parameters changes no row's density, whatever the row.
pub(super) fn unidentified(problem: &Problem) -> Option<Mle> {
    let (context, model, found) = (problem.context(), &problem.model, problem.likelihood());
    let parameters = &model.parameters;
    let is_smooth = parameters.iter().all(|parameter| !context.facts().domain(parameter).is_discrete());
    (parameters.len() > 1 && is_smooth && model.blocks.iter().all(|block| block.measure != Measure::None))
        .then_some(())?;
    let gaps = model
        .blocks
        .iter()
        .flat_map(Block::moving_support)
        .map(|condition| condition.as_relation().map(|(left, _, right)| left - right));
    let functions: Vec<Expr> = gaps
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .chain(model.blocks.iter().zip(&found.row_logs).flat_map(at_each_value))
        .collect();
    if functions.iter().any(|function| function.any(&|part| part.is_condition() && part.has_parameter()))
        || is_plainly_identified(problem, &functions)
    {
        return None;
    }
    let (reduced, pivots) = context.budget().within(EFFORT, || {
        let matrix: Vec<Vec<Expr>> = functions.iter().flat_map(|function| gradient_rows(problem, function)).collect();
        context.row_reduce(&matrix)
    })?;
    let free = (0..parameters.len()).find(|column| !pivots.contains(column))?;
    let tied: Vec<(&Symbol, &Expr)> = pivots
        .iter()
        .zip(&reduced)
        .map(|(&pivot, row)| (&parameters[pivot], &row[free]))
        .filter(|(_, weight)| !weight.is_zero())
        .collect();
    let partial = |by: &Symbol| crate::inference::likelihood::derivative_label(parameters, &[by]);
    let weighted = |(by, weight): &(&Symbol, &Expr)| {
        if weight.is_one() { partial(by) } else { Form::Product(vec![context.simplify(weight).into(), partial(by)]) }
    };
    let step = Step::show("For every sample, one score is a combination of the others.", partial(&parameters[free]))
        .equals(Form::sum_of(tied.iter().map(weighted)));
    let names = Text::listing(tied.iter().map(|(symbol, _)| *symbol).chain([&parameters[free]]));
    let why = text!(
        "So the likelihood is constant along a curve: {} cannot be told apart, and there is no single maximiser.",
        names
    );
    Some(Mle::without_estimate(vec![step], why, Outcome::None))
}

/// For each function of the data in the gradient, its weight in each entry.
fn gradient_rows(problem: &Problem, function: &Expr) -> Vec<Vec<Expr>> {
    let in_data = |part: &Expr| part.has_data() || part.free_block().is_some();
    let separated = |parameter| problem.context().separate(&function.derivative(parameter), &in_data);
    let entries: Vec<Vec<(Expr, Expr)>> = problem.model.parameters.iter().map(separated).collect();
    let mut inners: Vec<&Expr> = entries.iter().flatten().map(|(_, inner)| inner).collect();
    inners.sort();
    inners.dedup();
    inners.into_iter().map(|inner| entries.iter().map(|parts| weight_of(parts, inner)).collect()).collect()
}

/// A small support is listed, since functions that look unlike may agree on it.
fn at_each_value((block, row_log): (&Block, &Expr)) -> Vec<Expr> {
    match &block.variables[..] {
        [only] if let Some(members) = only.domain.members().filter(|members| members.len() <= 12) => {
            members.iter().map(|member| row_log.substitute(&only.symbol, member)).collect()
        }
        _ => vec![row_log.clone()],
    }
}

/// Whether the gradients at a few rows span the parameters by a wide margin, so that no proof need be tried.
fn is_plainly_identified(problem: &Problem, functions: &[Expr]) -> bool {
    let (parameters, points) = (&problem.model.parameters, problem.context().points());
    let gradients: Vec<Vec<Expr>> =
        functions.iter().map(|function| parameters.iter().map(|by| function.derivative(by)).collect()).collect();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let length = |vector: &[f64]| vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    for (point, gradient) in points.iter().flat_map(|point| gradients.iter().map(move |gradient| (point, gradient))) {
        let mut at = point.clone();
        parameters.iter().for_each(|parameter| at.set(parameter, points[0].get(parameter).unwrap_or(f64::NAN)));
        let mut vector: Vec<f64> = gradient.iter().map(|entry| at.value(entry)).collect();
        let before = length(&vector);
        for unit in &basis {
            let along: f64 = unit.iter().zip(&vector).map(|(a, b)| a * b).sum();
            vector.iter_mut().zip(unit).for_each(|(entry, unit)| *entry -= along * unit);
        }
        let after = length(&vector);
        basis.extend((after > 1e-6 * before).then(|| vector.iter().map(|entry| entry / after).collect()));
        if basis.len() == parameters.len() {
            return true;
        }
    }
    false
}

/// The density has a pole at a moving end of its support, and that end can be brought up to an observation.
pub(super) fn unbounded_at_support(problem: &Problem) -> Option<Mle> {
    let (model, uncoupled) = (&problem.model, problem.uncoupled());
    (!problem.likelihood().support.is_empty()).then_some(())?;
    let continuous =
        model.blocks.iter().filter(|block| block.measure == Measure::Continuous && block.variables.len() == 1);
    let poles: Vec<Pole> = continuous
        .flat_map(|block| [Side::Above, Side::Below].map(|side| pole(problem, block, side)))
        .flatten()
        .collect();
    let is_reached = |pole: &&Pole| {
        let variable = &pole.block.variables[0];
        let can_move = |mover: &Symbol| {
            let domain = uncoupled.facts().domain(mover);
            let Some([reach]) = &uncoupled
                .all_roots(&(&pole.end - &variable.symbol), mover)
                .and_then(|roots| <[_; 1]>::try_from(roots).ok())
            else {
                return false;
            };
            // Ends that close in on 0 from both sides meet an observation on one side or the other.
            let is_symmetric = poles.len() == 2 && poles[0].end == -&poles[1].end && domain == Domain::positive();
            is_symmetric || uncoupled.decide(&domain.between_ends(&reach.value)) == Some(true)
        };
        model.blocks.len() == 1 && model.parameters.iter().any(|mover| pole.end.has(mover) && can_move(mover))
    };
    let reached = poles.iter().find(is_reached);
    let Pole { block, end, setting } = reached.or(poles.first())?;
    let step =
        Step::say(text!("{} density tends to infinity as {} approaches {}.", setting, &block.variables[0].symbol, end));
    Some(match reached {
        Some(_) => {
            let why = "So as an end of the support approaches an observation, one factor of the likelihood grows without bound while the others stay positive: there is no maximum.";
            Mle::without_estimate(vec![step], why.into(), Outcome::None)
        }
        None => {
            let why = "So there is no maximum if that end can reach an observation. Whether it can was not decided.";
            Mle::without_estimate(vec![step], why.into(), Outcome::Unknown)
        }
    })
}

/// A moving end of the support at which the density is infinite.
struct Pole<'a> {
    block: &'a Block,
    end: Expr,
    /// The words that open a sentence about it, with the values of the shapes if it needs any.
    setting: Text,
}

fn pole<'a>(problem: &Problem, block: &'a Block, side: Side) -> Option<Pole<'a>> {
    let (context, model, variable) = (problem.context(), &problem.model, &block.variables[0]);
    let end = Some(if side == Side::Above { variable.domain.from() } else { variable.domain.to() })
        .filter(Expr::has_parameter)?;
    let is_shape = |own: &&Symbol| block.density.has(own) && !variable.domain.ends().any(|end| end.value.has(own));
    let shapes: Vec<&Symbol> = model.parameters.iter().filter(is_shape).collect();
    let has_pole = |values: &[(Symbol, Expr)]| {
        let is_admissible = |condition: &Expr| context.decide(&condition.substitute_all(values)) == Some(true);
        let limit = || context.limit(&block.density.substitute_all(values), &variable.symbol, &end, side);
        (values.is_empty() || model.space.iter().all(is_admissible)) && limit() == Some(Expr::infinity())
    };
    if has_pole(&[]) {
        return Some(Pole { block, end, setting: "The".into() });
    }
    // A pole for some values of the shapes is enough.
    let mut trials = [Expr::ratio(1, 2), Expr::int(-2), Expr::int(2)].into_iter().filter(|_| !shapes.is_empty());
    let value = trials
        .find(|value| has_pole(&shapes.iter().map(|&shape| (shape.clone(), value.clone())).collect::<Vec<_>>()))?;
    let setting = text!("With {}, the", Text::listing(shapes.iter().map(|shape| shape.expr().equals(&value))));
    Some(Pole { block, end, setting })
}

/// One part of a mixture can close in on an observation while another part keeps the rest possible.
pub(super) fn unbounded_spike(problem: &Problem) -> Option<Mle> {
    let (context, model) = (problem.context(), &problem.model);
    let (block, variable) = model
        .iid()
        .filter(|(block, _)| block.measure == Measure::Continuous && problem.likelihood().support.is_empty())?;
    block
        .density
        .factors()
        .iter()
        .any(|factor| factor.is_sum() && factor.has(&variable.symbol) && factor.has_parameter())
        .then_some(())?;
    let facts = context.facts().uncoupled();
    let centres = model.parameters.iter().filter(|parameter| facts.domain(parameter).ends().next().is_none());
    let scales: Vec<&Symbol> = model
        .parameters
        .iter()
        .filter(|parameter| facts.domain(parameter) == Domain::interval(Bound::open(0), None))
        .collect();
    centres.flat_map(|centre| scales.iter().map(move |scale| (centre, *scale))).find_map(|(centre, scale)| {
        let is_gap = |part: &Expr| part.is_sum() && part.has(centre) && part.has(&variable.symbol) && !part.has(scale);
        let [on_top] = &context.all_roots(block.density.find_all(&is_gap).first()?, centre)?[..] else { return None };
        let offset = Symbol::fresh("d", &[&block.density]);
        let apart = context.declaring(&offset, Domain::positive());
        let limit = |side: i64| context.budget().within(EFFORT, || apart.limit(&block.density.substitute(centre, &(&on_top.value + offset.expr() * side)), scale, &Expr::zero(), Side::Above));
        (limit(0)? == Expr::infinity() && apart.sign(&limit(1)?).is_positive() && apart.sign(&limit(-1)?).is_positive()).then_some(())?;
        let step = Step::say(text!("Put {} for one observation, and let {} shrink to 0. That observation's density grows without bound, and every other's tends to a positive limit.", Form::row(centre.expr().equals(&on_top.value)), scale));
        Some(Mle::without_estimate(vec![step], "So the likelihood is unbounded, and has no maximum. A fit can still find a local one.".into(), Outcome::None))
    })
}

/// The profile of a threshold grows without bound as the threshold comes up to an observation.
/// The gap must be far below what rounding allows, so it is written as exp(−t) in a sample of exact numbers.
pub(super) fn unbounded_profile(profile: &Profile) -> Option<Mle> {
    let ([(parameter, _)], (block, variable)) = (&profile.scores[..], profile.problem.model.iid()?) else {
        return None;
    };
    (!profile.is_settled() && profile.is_proved && profile.named.is_empty()).then_some(())?;
    let is_threshold = variable.domain.lower.as_ref()?.value == parameter.expr();
    (is_threshold && profile.uncoupled.facts().domain(parameter).upper.is_none()).then_some(())?;
    let (depth, size) = (Symbol::dummy("#t"), block.sample.size.as_symbol()?);
    let grows = |sample: &[i64]| {
        let on_sample = written_out(&profile.objective, &variable.symbol, sample);
        let near = on_sample.substitute(size, &Expr::int(sample.len() as i64));
        let near = near.rewrite(&|part| {
            let is_gap = part.is_sum() && *part == Expr::int(sample[0]) - parameter;
            is_gap.then(|| (-depth.expr()).exp())
        });
        let near = near.substitute(parameter, &sample[0].into());
        let mut point = profile.context.points().first().cloned().unwrap_or_default();
        let [low, middle, high] = [100.0, 200.0, 400.0].map(|t| {
            point.set(&depth, t);
            point.value(&near)
        });
        middle > low + 10.0 && high - middle > middle - low
    };
    // The growth may turn on where the sample lies, or on its size.
    let is_free_below = profile.uncoupled.facts().domain(parameter).lower.is_none();
    let long: Vec<i64> = (1..=30).collect();
    let samples = [&[1, 2, 4][..], &[2, 3, 5, 9, 10], &[40, 47, 90], &long];
    samples.into_iter().chain(is_free_below.then_some(&[-6, -5, -1][..])).all(grows).then_some(())?;
    let smallest = block.sample.min(&variable.symbol.expr());
    let why = text!(
        "As {} approaches {} it grows without bound (checked numerically), so the likelihood has no maximum. A fit can still find a local one.",
        parameter,
        smallest
    );
    let steps = profile.steps.iter().cloned().chain(profile.substitution().map(Step::say));
    Some(Mle::without_estimate(steps.collect(), why, Outcome::None))
}

/// Each sum and mean, term by term over these values.
fn written_out(e: &Expr, variable: &Symbol, sample: &[i64]) -> Expr {
    e.rewrite(&|part| {
        let (aggregate, _, body) = part.as_aggregate()?;
        let body = written_out(body, variable, sample);
        let total: Expr = sample.iter().map(|&value| body.substitute(variable, &value.into())).sum();
        match aggregate {
            Aggregate::Sum => Some(total),
            Aggregate::Mean => Some(total / sample.len() as i64),
            _ => Some(Expr::undefined()),
        }
    })
}

/// The parameter's reflection in the middle of its range, or its reciprocal, if that gives the same likelihood for every sample.
pub(super) fn mirror_image(problem: &Problem, parameter: &Symbol) -> Option<Expr> {
    let (context, found) = (problem.context(), problem.likelihood());
    let domain = Some(context.facts().domain(parameter)).filter(|domain| domain.listed.is_none())?;
    let image = match domain.ends().count() {
        0 => -parameter.expr(),
        1 if domain == Domain::positive() => parameter.expr().recip(),
        2 => domain.from() + domain.to() - parameter,
        _ => return None,
    };
    let mirrored = found.log.substitute(parameter, &image);
    let is_tied = |condition: &Expr| {
        condition.has(parameter) && condition.symbols().iter().filter(|own| own.is_parameter()).count() > 1
    };
    let is_free = found.support.is_empty() && !problem.model.space.iter().any(is_tied);
    let agrees = || context.points().iter().take(2).all(|point| point.agree(&found.log, &mirrored) != Some(false));
    (is_free && agrees() && context.are_equal(&found.log, &mirrored)).then_some(image)
}

/// Every distribution has two values of some parameter.
pub(super) fn symmetric(problem: &Problem) -> Option<Mle> {
    let (parameter, image) =
        problem.model.parameters.iter().find_map(|own| Some((own, mirror_image(problem, own)?)))?;
    let why = text!(
        "{} and {} give the same likelihood for every sample, so they cannot be told apart. Restrict {} to one half of its range.",
        parameter,
        image,
        parameter
    );
    Some(Mle::without_estimate(Vec::new(), why, Outcome::None))
}
