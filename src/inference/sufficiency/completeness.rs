//! Completeness: shown by a natural parameter that covers an open set, and refuted only by a witness.

use super::curved::by_few_hypotheses;
use super::listing::ListedLaw;
use super::mapping::express;
use super::pivot::Pivot;
use super::rank::cover_an_open_set;
use super::sampler::{Grain, Sampler};
use super::wording::{Finding, from_size, parameters};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::probability::family::{Cell, Edge, Span, varies_by_row};
use crate::probability::model::{Measure, Model};
use crate::probability::sampling::{self, law::Standard};
use crate::text;

/// Why the statistics of the exponent and of the edges are complete, if they are known to be.
pub fn proof(problem: &Problem, edges: &[Edge]) -> Option<Text> {
    let (model, family) = (&problem.model, problem.family());
    let naturals = family.whole.terms.iter().map(|term| term.natural.clone());
    let is_stepped = |edge: &&Edge| {
        edge.bound.symbols().iter().any(|s| s.is_parameter() && model.context.facts().domain(s).is_discrete())
    };
    let stepped: Vec<&Edge> = edges.iter().filter(is_stepped).collect();
    let smooth = edges.iter().filter(|edge| !is_stepped(edge)).map(|edge| edge.bound.clone());
    let functions: Vec<Expr> = naturals.chain(smooth).collect();
    // Under censoring the law of the censoring times is not given, so neither is that of the statistic.
    let is_known = model.blocks.iter().all(|block| block.censoring.is_none());
    let is_free =
        edges.iter().all(|edge| edge.is_sharp) && cover_an_open_set(model, &functions) && move_freely(model, edges);
    if !is_known || !is_free {
        return None;
    }
    let (t, phi) = (Form::label("T"), Form::label("phi"));
    let zero_mean = Form::expectation(phi.clone().at([t.clone()])).equals(0);
    let bounds = Text::listing(edges.iter().map(|edge| &edge.bound));
    let how = if stepped.is_empty() { "Differentiating" } else { "Taking differences of" };
    Some(match (edges.len(), family.whole.terms.len()) {
        (0, 1) => {
            text!("As {} ranges over an interval, the family has full rank, and {} is complete.", Form::label("eta"), t)
        }
        (0, _) => {
            text!("As the natural parameters cover an open set, the family has full rank, and {} is complete.", t)
        }
        (_, 0) => text!(
            "{} {} with respect to {} leaves {} wherever {} can fall, so {} is complete.",
            how,
            zero_mean,
            bounds,
            phi.equals(0),
            &t,
            &t
        ),
        _ => text!(
            "{} {} with respect to {} leaves, for each value of the extreme, an exponential family of full rank. So {} is complete.",
            how,
            zero_mean,
            bounds,
            t
        ),
    })
}

/// Whether the bounds can be put at the extremes of any possible sample, each without regard to the others.
fn move_freely(model: &Model, edges: &[Edge]) -> bool {
    if edges.len() < 2 {
        return true;
    }
    let context = &model.context;
    let mut solved: Vec<(Symbol, Expr)> = Vec::new();
    for edge in edges {
        let gap = edge.bound.substitute_all(&solved) - &edge.statistic;
        let linear = model.parameters.iter().rev().find_map(|parameter| {
            let slope = gap.derivative(parameter);
            let is_linear = !slope.is_zero() && !slope.has(parameter);
            is_linear.then(|| (parameter.clone(), -gap.substitute(parameter, &Expr::zero()) / slope))
        });
        let Some((parameter, value)) = linear else { return false };
        solved.iter_mut().for_each(|(_, earlier)| *earlier = earlier.substitute(&parameter, &value));
        solved.push((parameter, value));
    }
    let relaxed = |e: &Expr| {
        let (left, relation, right) = e.as_relation()?;
        Some(Expr::or([left.related(relation, right), left.equals(right)]))
    };
    let in_closure = Expr::and(model.space.iter().map(|condition| condition.rewrite(&relaxed))).substitute_all(&solved);
    let mut sampler = Sampler::new(context);
    context.decide(&in_closure) == Some(true)
        || (0..200).all(|index| {
            let point = sampler.point(2, Grain::Fine(0.25 * f64::from(1 + index % 40)));
            point.is_some_and(|point| point.holds(&in_closure) == Some(true))
        })
}

/// A list of the statistic's law, or a function of it that is not zero but has mean zero.
/// `None` for the statistic means the order statistics.
pub fn verdict(model: &Model, name: &Text, statistic: Option<&[Expr]>) -> Option<Finding> {
    let refuted = |steps: Option<Vec<Step>>| steps.map(|steps| Finding::new(false, steps));
    refuted(by_ancillary(model, name, statistic)).or_else(|| match statistic {
        Some(statistic) => by_few_hypotheses(model, name, statistic)
            .or_else(|| ListedLaw::of(model, statistic)?.completeness(model, name))
            .or_else(|| refuted(by_moments(model, name, statistic))),
        None => refuted(by_few_shapes(model, name)),
    })
}

fn by_ancillary(model: &Model, name: &Text, statistic: Option<&[Expr]>) -> Option<Vec<Step>> {
    let pivot = model.iid().and_then(|_| Pivot::of(model))?;
    let is_usable = |(ancillary, least): &(Expr, usize)| {
        model.blocks[0].sample.size.as_i64().is_none_or(|size| size >= *least as i64)
            && statistic.is_none_or(|statistic| express(model, statistic, std::slice::from_ref(ancillary)).is_some())
    };
    let (ancillary, least) = pivot.ancillaries().into_iter().find(is_usable)?;
    let reason = text!(
        "So {}, which depends on the {} alone, is ancillary. It is a function of {}, and is not constant{}, which rules out completeness.",
        Form::random(ancillary),
        pivot.name(),
        name,
        from_size(model, least)
    );
    Some(vec![pivot.step(), Step::say(reason)])
}

/// A linear relation among the means of the components, or of their products in pairs.
fn by_moments(model: &Model, name: &Text, statistic: &[Expr]) -> Option<Vec<Step>> {
    const MOST_COMPONENTS: usize = 8;
    let context = &model.context;
    let first = &statistic[..statistic.len().min(MOST_COMPONENTS)];
    let few = &first[..first.len().min(3)];
    let mixed = (0..few.len()).flat_map(|a| (0..a).map(move |b| &few[a] * &few[b]));
    let candidates = first.iter().cloned().chain(mixed).chain(few.iter().map(|component| component.pow(2)));
    let (mut functions, mut means) = (Vec::new(), Vec::new());
    for function in candidates {
        let mean = context.budget().within(100_000, || sampling::expectation(model, &function));
        let Some(mean) = mean.filter(|mean| mean.conditions.is_empty() && sampling::is_closed(&mean.value)) else {
            continue;
        };
        functions.push(function);
        means.push(mean.value);
        let span = Span::of(context, &means, &Expr::has_parameter, &[Cell::everything()]);
        let last = means.len() - 1;
        if span.basis.contains(&last) {
            continue;
        }
        let relation = &span.combinations[last];
        let used: Vec<(usize, &Expr)> =
            span.basis.iter().copied().zip(&relation.weights).filter(|(_, w)| !w.is_zero()).collect();
        let others = used.iter().map(|&(at, weight)| context.simplify(weight) * &functions[at]).sum::<Expr>();
        let zero = &functions[last] - others - context.simplify(&relation.offset);
        let Some(least) = least_size_where_not_zero(model, &zero) else {
            functions.pop();
            means.pop();
            continue;
        };
        let line = |at: usize| Form::expectation(&functions[at]).equals(&means[at]);
        let lines = used.iter().map(|&(at, _)| line(at)).chain([line(last)]);
        let reason = text!(
            "So {} has mean 0 for every {}. It is a function of {}, and is not itself 0{}, which rules out completeness.",
            Form::random(zero),
            parameters(model),
            name,
            from_size(model, least)
        );
        return Some(vec![Step::lines("Look for an unbiased estimator of zero.", lines), Step::say(reason)]);
    }
    None
}

fn least_size_where_not_zero(model: &Model, function: &Expr) -> Option<usize> {
    let mut sampler = Sampler::new(&model.context);
    (1..=4).find(|&rows| {
        let mut points = (0..20).filter_map(|_| sampler.point(rows, Grain::Fine(3.0)));
        points.any(|point| point.agree(function, &Expr::zero()) == Some(false))
    })
}

/// A density that mixes finitely many fixed shapes cannot tell apart all functions of one observation.
fn by_few_shapes(model: &Model, name: &Text) -> Option<Vec<Step>> {
    let (block, variable) = model.iid().filter(|(block, _)| block.moving_support().is_empty())?;
    let is_infinite = block.measure == Measure::Continuous || variable.domain.upper.is_none();
    let pairs = model.context.separate(&block.density, &varies_by_row);
    if !is_infinite || pairs.is_empty() || pairs.iter().any(|(_, shape)| shape.has_parameter()) {
        return None;
    }
    let phi = || Form::label("phi");
    Some(vec![Step::say(text!(
        "Every density of the model is a combination of {}. So if {} is orthogonal to these, the sum of the {} has mean 0 for every {}. That sum is a function of {}, which rules out completeness.",
        Text::listing(pairs.iter().map(|(_, shape)| shape)),
        phi(),
        phi().at([Form::random(Form::row(&variable.symbol))]),
        parameters(model),
        name
    ))])
}

/// A statistic whose own law is an exponential family in one of the parameters.
pub fn by_own_law(model: &Model, statistic: &[Expr]) -> Option<Finding> {
    let [only] = statistic else { return None };
    let found = sampling::Distribution::of(model, &only.into())?;
    let law = found.law?;
    let standard = law.as_standard()?;
    let (free, held) = match standard {
        Standard::Poisson { mean: free } => (free, None),
        Standard::Normal { mean: free, variance: fixed }
        | Standard::Gamma { rate: free, shape: fixed }
        | Standard::Binomial { chance: free, trials: fixed }
        | Standard::Failures { chance: free, successes: fixed } => (free, Some(fixed)),
        _ => return None,
    };

    // Completeness over part of the space is completeness over all of it, since the support is fixed.
    let is_moved_alone = |parameter: &Symbol| {
        !held.is_some_and(|held| held.has(parameter))
            && !model.context.facts().domain(parameter).is_discrete()
            && !model.context.is_zero(&free.derivative(parameter))
    };
    let is_count_fixed = !law.domain.ends().any(|end| end.value.has_parameter());
    let parameter = model.parameters.iter().find(|parameter| is_count_fixed && is_moved_alone(parameter))?;
    let reason = text!(
        "As {} varies, the laws {} form an exponential family of full rank, which is complete.",
        parameter,
        standard.form()
    );
    Some(Finding::new(true, found.steps.into_iter().chain([Step::say(reason)]).collect()))
}

/// A function of one observation is complete if the sufficient statistic of a sample of one determines it.
pub fn of_single_observation(problem: &Problem, statistic: &[Expr]) -> Option<Finding> {
    let (model, sufficiency) = (&problem.model, problem.sufficiency());
    let (_, variable) = model.iid().filter(|_| sufficiency.complete == Some(true))?;
    let singles = Expr::add_all(statistic.iter().map(Expr::abs)).find_all(&super::atoms::is_single);
    let [single] = singles.as_slice() else { return None };
    let at_single = |e: &Expr| Some(e.as_aggregate()?.2.substitute(&variable.symbol, single));
    let least: Vec<Expr> =
        sufficiency.factorisation.as_ref()?.statistics.iter().map(|e| e.rewrite(&at_single)).collect();
    express(model, &least, statistic)?;
    let reason = text!(
        "The statistic is a function of {}, which is the complete sufficient statistic of a sample of one.",
        Form::random(Form::tuple(&least))
    );
    Some(Finding::because(true, reason))
}
