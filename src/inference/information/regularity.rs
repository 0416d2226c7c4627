//! The conditions under which the information means what it should.

use super::expected::Expected;
use super::parameter_tuple;
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step, Text};
use crate::expr::{Expr, Function, Head, Relation, Symbol};
use crate::inference::Problem;
use crate::probability::expectation::expectation;
use crate::probability::integration::{is_closed_form, with_cases};
use crate::probability::model::{Block, Measure};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Smoothness {
    Smooth,
    /// Continuous in the parameters, with a corner at a place that depends on the data.
    Kinked,
}

pub(super) struct Irregular {
    pub why: Text,
    pub steps: Vec<Step>,
}

pub(super) fn smoothness(problem: &Problem) -> Result<Smoothness, Irregular> {
    let (model, context) = (&problem.model, problem.context());
    let because = |why: Text| Irregular { why, steps: Vec::new() };
    if let Some(block) = model.blocks.iter().find(|block| !block.moving_support().is_empty()) {
        return Err(moving_support(problem, block));
    }
    if let Some(counted) = model.parameters.iter().find(|parameter| context.facts().domain(parameter).is_discrete()) {
        return Err(because(text!("{} takes separate values, so there is no derivative by it", counted)));
    }
    if let Some(place) = model.blocks.iter().find_map(|block| jump(context, block)) {
        return Err(because(text!("the density jumps at a place that moves with the parameters, where {}", place)));
    }
    let is_corner = |e: &Expr| {
        use Function::{Abs, Max, Min, Sign};
        is_moving(e)
            && match (e.head(), e.args()) {
                (Head::Call(Abs | Sign), [inner]) => !context.sign(inner).is_nonzero(),
                (Head::Call(Min | Max) | Head::Relation(_), _) => true,
                (Head::Pow, [base, power]) => {
                    power.as_i64().is_none()
                        && is_moving(base)
                        && base.any(&|e| e.is_sum() && e.exponent().is_one())
                        && is_square_like(base)
                }
                _ => false,
            }
    };
    Ok(if model.blocks.iter().any(|block| block.row_likelihood().any(&is_corner)) {
        Smoothness::Kinked
    } else {
        Smoothness::Smooth
    })
}

fn is_moving(e: &Expr) -> bool {
    e.has_data() && e.has_parameter()
}

/// ((x − θ)²)^k is |x − θ|^(2k) in disguise.
fn is_square_like(base: &Expr) -> bool {
    base.factors()
        .iter()
        .any(|factor| is_moving(factor.base()) && factor.exponent().as_number().is_some_and(|power| power.is_even()))
}

/// Shows what goes wrong where it can: the score's mean is not zero.
fn moving_support(problem: &Problem, block: &Block) -> Irregular {
    let (model, support) = (&problem.model, Expr::and(block.moving_support()));
    let moving: Vec<&Symbol> = model.parameters.iter().filter(|parameter| support.has(parameter)).collect();
    let why = text!("its support depends on {}", Text::listing(moving.iter().copied()));
    let reason = text!(
        "The density is positive only where {}, so a derivative by {} cannot be taken under the integral sign.",
        &support,
        moving[0]
    );
    let witness = || {
        (block.measure == Measure::Continuous).then_some(())?;
        let score = problem.likelihood().row_logs[usize::from(block.sample.block)].derivative(moving[0]);
        let mean = expectation(model, block, &score).filter(|mean| mean.conditions.is_empty())?.value;
        (is_closed_form(&mean) && !mean.is_fault() && model.context.sign(&mean).is_nonzero()).then_some(())?;
        let log = Form::Call(
            Function::Log,
            vec![Form::label(&block.name).at(block.variables.iter().map(|variable| &variable.symbol))],
        );
        let slope = Form::Derivative { of: Box::new(log), by: vec![moving[0].clone()], partial: true };
        let step =
            Step::show(reason.clone().then(" Indeed the score does not have mean zero."), Form::expectation(slope));
        let step = if score.has_data() { step.equals(Form::expectation(&score)) } else { step };
        Some(step.equals(&mean).link(Link::Is(Relation::NotEqual), 0))
    };
    let step = witness().unwrap_or_else(|| Step::say(&reason));
    Irregular { why, steps: vec![step] }
}

/// Where the density is not continuous in the parameters.
fn jump(context: &Context, block: &Block) -> Option<Form> {
    let rounded = block
        .density
        .find_all(&|e| matches!(e.head(), Head::Call(Function::Floor | Function::Ceil)) && e.has_parameter());
    if let Some(rounded) = rounded.first() {
        return Some(Form::from(&rounded.args()[0]).linked(Link::In, Form::words("the whole numbers")));
    }
    let is_switch = |e: &Expr| matches!(e.head(), Head::Relation(_) | Head::Call(Function::Sign)) && is_moving(e);
    block.density.any(&is_switch).then_some(())?;
    let density =
        block.variables.iter().fold(block.density.clone(), |density, variable| with_cases(&density, &variable.symbol));
    let breaks = |test: &Expr| {
        let (left, _, right) = test.as_relation()?;
        let variable = &block.variables.iter().rev().find(|variable| test.has(&variable.symbol))?.symbol;
        let Some(roots) = context.solve(&(left - right), variable) else { return Some(Form::from(left).equals(right)) };
        let root = roots.into_iter().find(|root| jumps_at(context, &density, variable, &root.value))?;
        Some(Form::from(variable).equals(root.value))
    };
    density.find_all(&is_switch).iter().find_map(breaks)
}

fn jumps_at(context: &Context, density: &Expr, variable: &Symbol, place: &Expr) -> bool {
    context.points().iter().any(|point| {
        let centre = point.value(place);
        let gap = |step: f64| {
            let [below, above] = [-step, step]
                .map(|offset| point.value_with(density, variable, centre + offset * centre.abs().max(1.0)));
            ((above - below) / (above + below)).abs()
        };
        // A continuous density's two sides come together as the step shrinks, unless both vanish there.
        let is_seen = point.value_with(density, variable, centre + 1e-11)
            + point.value_with(density, variable, centre - 1e-11)
            > 1e-5;
        is_seen && gap(1e-11) > 1e-6 && gap(1e-11) > 0.9 * gap(1e-7)
    })
}

pub(super) fn conditions_met(problem: &Problem, smoothness: Smoothness, found: &Expected) -> Step {
    let finite = match &found.conditions[..] {
        [] if found.matrix.iter().flatten().all(is_closed_form) => "the information is finite".into(),
        [] => "the information is finite where the integrals below converge".into(),
        conditions => text!("the information is finite provided {}", Text::listing(conditions)),
    };
    let smooth = match smoothness {
        Smoothness::Smooth => "the log-density is twice differentiable in {}",
        Smoothness::Kinked => "the density is continuous and piecewise smooth in {}",
    };
    let parameters = parameter_tuple(problem);
    Step::say(text!(
        "The model is regular: the support does not depend on {}, {}, and {}.",
        &parameters,
        text!(smooth, &parameters),
        finite
    ))
}
