//! The constant that solves an equation, or that makes an expression least.

use super::Named;
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Link, Report, Step, Text, Value};
use crate::expr::{Expr, Relation, Symbol};
use crate::probability::sampling::{proviso, undecided};
use crate::text;

pub fn solve(context: &Context, left: &Named, right: &Named, unknown: &Symbol) -> Report {
    let title = text!("Solving for {}", unknown);
    let equation =
        Step::show("", left.shown.clone().equals(&right.shown)).iff(Form::from(&left.value).equals(&right.value));
    let start = equation.clone().unasserted();
    let gap = context.simplify(&(&left.value - &right.value));
    if gap.is_zero() {
        return Report::not_found(title, vec![start], text!("The equation holds for every {}.", unknown));
    }
    let Some(roots) = context.solve(&gap, unknown) else {
        return Report::not_found(title, vec![start], "No closed form was found for the solution.");
    };
    if roots.is_empty() {
        return Report::not_found(title, vec![start], text!("No admissible {} solves the equation.", unknown));
    }
    let values: Vec<Expr> = roots.iter().map(|root| context.simplify(&root.value)).collect();
    let conditions: Vec<Expr> = roots
        .iter()
        .flat_map(|root| root.conditions.clone())
        .filter(|condition| context.decide(condition) != Some(true))
        .collect();
    let solved = Form::one_or(values.iter().map(|value| Form::from(unknown).equals(value)), Form::Or);
    let claim =
        |value: &Expr| Claim::Equal(left.value.substitute(unknown, value), right.value.substitute(unknown, value));
    let step = equation.iff(solved);
    let mut steps = vec![values.iter().map(claim).fold(step, Step::claiming).provided(proviso(&conditions)).answer()];
    steps.extend(unusable(unknown, &values));
    let only = (values.len() == 1).then(|| values[0].clone());
    Report::new(
        title,
        steps,
        Value::object([("formula", only.into()), ("solutions", values.into()), ("conditions", conditions.into())]),
    )
}

pub fn minimise(context: &Context, objective: &Named, unknown: &Symbol) -> Report {
    let title = text!("Minimising over {}", unknown);
    let derivative = |order: usize| Form::Derivative {
        of: Box::new(objective.shown.clone().meaning(&objective.value)),
        by: vec![unknown.clone(); order],
        partial: false,
    };
    let slope = context.simplify(&objective.value.derivative(unknown));
    let mut steps = vec![
        Step::show("The function to be made least is", &objective.shown).equals(&objective.value),
        Step::show("Differentiate.", derivative(1)).equals(&slope),
    ];
    let domain = context.facts().domain(unknown);
    if domain.is_discrete() || slope.is_zero() {
        let why = if slope.is_zero() {
            text!("The value does not depend on {}.", unknown)
        } else {
            text!("{} takes separate values, so a derivative cannot find the least.", unknown)
        };
        return Report::not_found(title, vec![], why);
    }
    if !context.is_continuous(&objective.value, unknown) {
        let why = text!("The value may have a jump or a pole in {}, so a derivative cannot find the least.", unknown);
        return Report::not_found(title, vec![], why);
    }
    let mut conditions = Vec::new();
    let best = match (context.sign(&slope), context.solve(&slope, unknown).as_deref()) {
        (sign, _) if sign.is_nonnegative() || sign.is_nonpositive() => {
            let (end, word) = if sign.is_nonnegative() { (&domain.lower, "falls") } else { (&domain.upper, "rises") };
            let Some(end) = end.as_ref().filter(|end| end.closed) else {
                return Report::not_found(
                    title,
                    steps,
                    text!("The value keeps falling as {} {}, so there is no least value.", unknown, word),
                );
            };
            steps.push(Step::say(text!(
                "The value falls as {} {}, so it is least at the end of the range.",
                unknown,
                word
            )));
            end.value.clone()
        }
        (_, Some([root])) => {
            let best = context.simplify(&root.value);
            conditions.clone_from(&root.conditions);
            steps.push(
                Step::show("Set the derivative to zero.", Form::from(&slope).equals(0))
                    .iff(Form::from(unknown).equals(&best)),
            );
            let curvature = context.simplify(&slope.derivative(unknown));
            let bend = context.sign(&curvature);
            if bend.is_nonnegative() && context.is_continuous(&objective.value.derivative(unknown), unknown) {
                let step = Step::show("The function is convex, so this is its minimum.", derivative(2));
                let relation = if bend.is_positive() { Relation::Greater } else { Relation::GreaterEqual };
                steps.push(step.equals(&curvature).link(Link::Is(relation), 0));
            } else if context.sign(&(&slope * (unknown.expr() - &best))).is_nonnegative() {
                steps.push(Step::say(
                    "The derivative is negative below this point and positive above it, so this is the minimum.",
                ));
            } else {
                return Report::not_found(title, steps, "This stationary point was not shown to be a minimum.");
            }
            best
        }
        _ => return Report::not_found(title, steps, "No single stationary point was found."),
    };
    let least = context.simplify(&objective.value.substitute(unknown, &best));
    let lines = [Form::from(unknown).equals(&best), objective.shown.clone().equals(&least)];
    let inside = undecided(context, &Expr::and(conditions.into_iter().chain([domain.between_ends(&best)])));
    steps.push(Step::lines("At the minimum:", lines).provided(proviso(&inside)).unasserted().answer());
    steps.extend(unusable(unknown, std::slice::from_ref(&best)));
    Report::new(
        title,
        steps,
        Value::object([("formula", best.into()), ("minimum", least.into()), ("conditions", inside.into())]),
    )
}

/// A constant that needs the parameters cannot be used in an estimator.
fn unusable(unknown: &Symbol, values: &[Expr]) -> Option<Step> {
    let parameters: Vec<Symbol> = values.first()?.symbols().into_iter().filter(Symbol::is_parameter).collect();
    (!unknown.is_parameter() && !parameters.is_empty()).then(|| {
        Step::say(text!(
            "This depends on {}, so no one value of {} serves for all.",
            Text::listing(&parameters),
            unknown
        ))
        .answer()
    })
}
