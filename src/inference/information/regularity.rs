//! The conditions under which the information means what it should.

use super::expected::Expected;
use super::parameter_tuple;
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step, Text};
use crate::expr::{Expr, Function, Head, Relation, Symbol};
use crate::inference::Problem;
use crate::numeric::evaluate::Point;
use crate::numeric::quadrature::Stretch;
use crate::numeric::roots::find_root;
use crate::probability::expectation::expectation;
use crate::probability::family::varies_by_row;
use crate::probability::integration::is_closed_form;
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
        return Err(because(text!("the density is not continuous in the parameters: it jumps where {}", place)));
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
    varies_by_row(e) && e.has_parameter()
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
    let mut switches = Vec::new();
    gather_switches(&block.density, &mut switches);
    let jumps = |(left, right): &(Expr, Expr)| {
        let gap = left - right;
        let parameter = gap.symbols().into_iter().find(Symbol::is_parameter);
        parameter.is_some_and(|parameter| {
            context.points().iter().any(|point| jumps_across(context, point, &block.density, &gap, &parameter))
        })
    };
    switches.into_iter().find(jumps).map(|(left, right)| Form::from(left).equals(right))
}

/// The two sides of each test whose outcome turns on the parameters.
fn gather_switches(e: &Expr, switches: &mut Vec<(Expr, Expr)>) {
    if !e.has_parameter() {
        return;
    }
    match (e.head(), e.args()) {
        // A case for one value of a parameter fills in a limit.
        (Head::Relation(Relation::Equal | Relation::NotEqual), _) if !varies_by_row(e) => {}
        (Head::Relation(_), [left, right]) => switches.push((left.clone(), right.clone())),
        (Head::Call(Function::Sign), [z]) => switches.push((z.clone(), Expr::zero())),
        _ => {}
    }
    e.args().iter().for_each(|part| gather_switches(part, switches));
}

/// Moves the parameter, with the row held fixed, to each place where the gap changes sign, and compares the two sides.
fn jumps_across(context: &Context, point: &Point, density: &Expr, gap: &Expr, parameter: &Symbol) -> bool {
    let domain = context.facts().domain(parameter);
    let stretch = Stretch::new(point.value(&domain.from()), point.value(&domain.to()));
    let side = |at: f64| point.value_with(gap, parameter, at) > 0.0;
    let grid: Vec<f64> = (-24..=24).map(|step| stretch.point(f64::from(step) / 6.0)).collect();
    let jumps = |cell: &[f64]| {
        let Some(place) = find_root(|at| point.value_with(gap, parameter, at), cell[0], cell[1]) else { return false };
        let sides = |step: f64| {
            [-step, step].map(|offset| point.value_with(density, parameter, place + offset * place.abs().max(1.0)))
        };
        let ([below, above], [far_below, far_above]) = (sides(1e-11), sides(1e-7));
        // A continuous density's two sides come together as the step shrinks.
        (above - below).abs() > 1e-6 * (above + below) && (above - below).abs() > 0.9 * (far_above - far_below).abs()
    };
    grid.windows(2).filter(|cell| side(cell[0]) != side(cell[1])).any(jumps)
}

/// Where the formula changes with the parameters alone: θ = 0 for |θ|.
fn corners(problem: &Problem) -> Vec<Form> {
    let (mut switches, mut places) = (Vec::new(), Vec::new());
    for block in &problem.model.blocks {
        gather_switches(&block.density, &mut switches);
        let is_bend = |e: &Expr| {
            matches!(e.head(), Head::Call(Function::Abs | Function::Min | Function::Max)) && !varies_by_row(e)
        };
        let sides = |bend: &Expr| (bend.args()[0].clone(), bend.args().get(1).cloned().unwrap_or_else(Expr::zero));
        switches.extend(block.density.find_all(&is_bend).iter().map(sides));
    }
    for (left, right) in switches {
        let place = if left.has_parameter() { left.equals(right) } else { right.equals(left) };
        let is_new = place.has_parameter() && !varies_by_row(&place) && !places.contains(&place);
        places.extend((is_new && problem.context().decide(&place) != Some(false)).then_some(place));
    }
    places.into_iter().map(Form::from).collect()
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
    let (parameters, corners) = (parameter_tuple(problem), corners(problem));
    let exception =
        if corners.is_empty() { Text::default() } else { text!(" except where {}", Form::one_or(corners, Form::Or)) };
    Step::say(text!(
        "The model is regular: the support does not depend on {}, {}, and {}.",
        &parameters,
        text!(smooth, &parameters).then(exception),
        finite
    ))
}
