//! The limit law of an estimator, in words and formulas.

use super::Named;
use super::target_scale::{TargetScale, in_target};
use crate::derivation::{Form, Link, Step, Text};
use crate::expr::Expr;
use crate::inference::Problem;
use crate::probability::model::Block;
use crate::probability::sampling::law::Standard;
use crate::probability::sampling::{LargeSample, Reduction, Shape, proviso, times};
use crate::text;

/// The limit law of an estimate that tends to the centre, with its variance if that law is normal.
pub fn limit_of_estimate(problem: &Problem, estimate: &Named, centre: &Named) -> Option<(Vec<Step>, Option<Expr>)> {
    let large = LargeSample::of(&problem.model, &estimate.value).filter(|large| large.size.is_some())?;
    problem.context().are_equal(&large.centre, &centre.value).then_some(())?;
    let limit = steps(problem, estimate, &centre.shown, &large, None);
    match large.shape {
        Shape::Normal { variance, .. } => Some((limit, Some(variance))),
        Shape::Extreme { .. } => {
            let exact = Reduction::of(&problem.model, std::slice::from_ref(&estimate.value));
            Some((exact.into_iter().flat_map(|reduction| reduction.steps).chain(limit).collect(), None))
        }
        Shape::Unknown => None,
    }
}

pub fn steps(
    problem: &Problem,
    statistic: &Named,
    centre: &Form,
    large: &LargeSample,
    scale: Option<&TargetScale>,
) -> Vec<Step> {
    let error = Form::Sum(vec![statistic.random(), centre.clone().negative()]);
    match (&large.shape, &large.size) {
        (Shape::Normal { variance, working }, size) => {
            let normal = |mean: Form, variance: &Expr| Form::words("N").at([mean, in_target(scale, variance)]);
            let mut steps = Vec::new();
            if !large.is_linear {
                let parts =
                    Text::listing(large.limits.iter().map(|(part, _)| Form::random(problem.context().simplify(part))));
                let reason = text!(
                    "By the delta method, expand {} to first order in {}. This gives an approximate variance.",
                    statistic.random(),
                    parts
                );
                let is_long = matches!(working, Form::Sum(terms) if terms.len() > 2);
                let first = if is_long { variance.into() } else { working.clone() };
                let step = Step::show(reason, Form::variance(&statistic.shown))
                    .link(Link::Approximately, first)
                    .equals(variance);
                steps.push(step.provided(proviso(&large.conditions)).answer());
            }
            let mut lines = vec![statistic.random().linked(Link::Approximately, normal(centre.clone(), variance))];
            if let Some(size) = size {
                let scaled = Form::Product(vec![size.expr().sqrt().into(), error]);
                lines.insert(
                    0,
                    scaled.linked(Link::TendsInLaw, normal(0.into(), &problem.context().simplify(&(variance * size)))),
                );
            }
            // With covariates the theorem needs more of them than the model says.
            let grows = |block: &Block| block.covariates.is_empty() && block.sample.size.has_symbol();
            if size.is_some() || problem.model.blocks.iter().all(grows) {
                let reason = "By the central limit theorem, the law is nearly normal in a large sample.";
                steps.push(Step::lines(reason, lines).provided(proviso(&large.conditions)).answer());
            }
            steps
        }
        (Shape::Extreme { power, offset, weights }, Some(size)) => {
            vec![extreme_step(problem, statistic, centre, &size.expr().pow(power), power, offset, weights)]
        }
        _ => Vec::new(),
    }
}

fn extreme_step(
    problem: &Problem,
    statistic: &Named,
    centre: &Form,
    speed: &Expr,
    power: &Expr,
    offset: &Expr,
    weights: &[Expr],
) -> Step {
    let context = problem.context();
    let scaled =
        |first: Form, second: Form| Form::Product(vec![speed.into(), Form::Sum(vec![first, second.negative()])]);
    let opening = text!(
        "An extreme lies within about {} of its end of the support, so the limit law is not normal.",
        speed.recip()
    );
    if let [weight] = weights
        && offset.is_zero()
        && (context.sign(weight).is_positive() || context.sign(weight).is_negative())
    {
        let (gap, scale) = match context.sign(weight).is_positive() {
            true => (scaled(statistic.random(), centre.clone()), weight.clone()),
            false => (scaled(centre.clone(), statistic.random()), context.simplify(&-weight)),
        };
        let law = match power.is_one() {
            true => Standard::Gamma { shape: Expr::one(), rate: context.simplify(&scale.recip()) }.form(),
            false => Form::words("Weibull").at([context.simplify(&power.recip()), scale.clone()]),
        };
        let remark = if power.is_one() { text!("whose mean is {}", scale) } else { "by shape and scale".into() };
        return Step::show(opening, gap).link(Link::TendsInLaw, law).provided(remark).answer();
    }
    let name = |index: usize| if weights.len() == 1 { Form::label("W") } else { Form::subscripted("W", index + 1) };
    let term = |(index, weight): (usize, &Expr)| {
        times(weight, if power.is_one() { name(index) } else { name(index).raised(power) })
    };
    let limit = Form::sum_of(
        (!offset.is_zero()).then(|| Form::from(offset)).into_iter().chain(weights.iter().enumerate().map(term)),
    );
    let law = Standard::Gamma { shape: Expr::one(), rate: Expr::one() }.form();
    let names = Text::listing((0..weights.len()).map(name));
    let remark = if weights.len() == 1 {
        text!("where {} is {}", names, law)
    } else {
        text!("where {} are independent {}", names, law)
    };
    Step::show(opening, scaled(statistic.random(), centre.clone()))
        .link(Link::TendsInLaw, limit)
        .provided(remark)
        .answer()
}
