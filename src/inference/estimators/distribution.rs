//! The report on the exact law of a statistic.

use super::{Named, limit_law};
use crate::derivation::{Body, Form, Link, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::inference::Problem;
use crate::probability::sampling::law::Standard;
use crate::probability::sampling::{Distribution, LargeSample, density_name, proviso, without_repeat};
use crate::text;

pub fn distribution(problem: &Problem, statistic: &Named) -> Report {
    let (context, title) = (problem.context(), text!("The law of {}", statistic.random()));
    let Some(Distribution { variable, density, is_discrete, support, named, mut steps, conditions, .. }) =
        Distribution::of(&problem.model, statistic)
    else {
        let large = LargeSample::of(&problem.model, &statistic.value);
        let steps = large
            .map_or(Vec::new(), |large| limit_law::steps(problem, statistic, &(&large.centre).into(), &large, None));
        return Report::not_found(title, steps, "No exact law was found.");
    };
    let statement =
        named.as_ref().map(|named| named.standard.statement(context, &named.standardised(context, &statistic.value)));
    if let Some(statement) = &statement {
        let step = without_repeat(&mut steps, statement).unwrap_or_else(|| {
            Step::lines(
                if steps.is_empty() { "This is a standard law." } else { "This gives a standard law." },
                [statement.clone()],
            )
        });
        steps.push(step.provided(proviso(&conditions)).answer());
    }
    let (reason, name) = match is_discrete {
        true => (
            text!("The pmf of {} is", statistic.random()),
            Form::probability(statistic.shown.clone().equals(&variable)),
        ),
        false => {
            (text!("The density of {} is", statistic.random()), density_name(&problem.model).at([variable.expr()]))
        }
    };
    let line = (Link::EQUALS, Form::from(&density));
    let derived = steps
        .iter_mut()
        .rfind(|step| matches!(&step.body, Body::Chain(first, links) if *first == name && links.last() == Some(&line)));
    let range = text!("for {}", &support);
    match derived {
        Some(step) => *step = step.clone().provided(range).answer(),
        None => steps.push(Step::show(reason, name).equals(&density).provided(range).answer()),
    }
    let own_name = named.filter(|named| match &named.standard {
        Standard::Failures { successes, .. } => named.scale.is_one() && context.are_equal(&named.shift, successes),
        _ => named.is_plain(),
    });
    let (name, arguments): (Option<&str>, Option<Vec<Expr>>) = own_name.map(|named| named.standard.name()).unzip();
    let result = Value::object([
        ("variable", variable.name().into()),
        ("density", density.into()),
        ("support", support.into()),
        ("name", name.into()),
        ("arguments", arguments.into()),
        ("law", statement.map(Text::from).into()),
        ("conditions", conditions.into()),
    ]);
    Report::new(title, steps, result)
}
