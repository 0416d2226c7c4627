//! Conditioning on a statistic: the law of the sample given the sufficient one, and Rao–Blackwell means.

use super::{Named, is_closed, umvue};
use crate::algebra::reading_cost;
use crate::derivation::{Form, Label, Report, Step, Text, Value};
use crate::expr::{Aggregate, Domain, Expr, Function, Symbol};
use crate::inference::Problem;
use crate::inference::sufficiency::{Factorisation, determines};
use crate::probability::integration;
use crate::probability::model::Measure;
use crate::probability::sampling::statistic::{self, aggregates, as_sum, is_function_of};
use crate::probability::sampling::{
    self, Reduction, Worked, append_new, checked, conditional_form, proviso, strongest,
};
use crate::text;
use std::collections::BTreeMap;

const TITLE: &str = "The sample given the sufficient statistic";

pub fn conditional(problem: &Problem) -> Report {
    let sufficiency = problem.sufficiency();
    let found = match &sufficiency.factorisation {
        Some(factorisation) => {
            given_statistics(problem, factorisation).or_else(|| given_counts(problem, factorisation))
        }
        None => given_order(problem),
    };
    found
        .unwrap_or_else(|| Report::not_found(TITLE, vec![], "The exact law of the sufficient statistic was not found."))
}

fn sample_given_statistic(name: &str) -> Form {
    let sample = Form::Label(Label { bold: true, ..Label::new("x") });
    Form::label(name).at([Form::Given(Box::new(sample), Box::new(Form::label("T")))])
}

fn given_statistics(problem: &Problem, factorisation: &Factorisation) -> Option<Report> {
    let reduction = Reduction::of(&problem.model, &factorisation.statistics)?;
    let meanings: Vec<Expr> = reduction.parts.iter().map(|part| part.meaning.clone()).collect();
    if meanings.len() != factorisation.statistics.len() || meanings.iter().any(Expr::has_parameter) {
        return None;
    }
    let context = reduction.context();
    let values: Vec<_> = reduction
        .values
        .iter()
        .enumerate()
        .map(|(index, value)| (Factorisation::stand_in(index), value.clone()))
        .collect();
    let inside_support =
        factorisation.g.rewrite(&|e| e.as_call(Function::Ind).filter(|_| e.has_parameter()).map(|_| Expr::one()));
    let density: Expr = reduction.parts.iter().map(|part| part.law.density.clone()).product();
    let quotient = context.simplify(&(inside_support.substitute_all(&values) / &density));
    let value = problem.context().simplify(&(&factorisation.h * reduction.in_data(&quotient)));

    let is_discrete = problem.model.blocks.iter().all(|block| block.measure == Measure::Discrete);
    let statistic = if meanings.len() == 1 && is_discrete { &factorisation.statistics } else { &meanings };
    let law = Worked {
        value: reduction.in_data(&density),
        steps: reduction.steps.clone(),
        conditions: strongest(problem.context(), reduction.conditions.clone()),
    };
    as_ratio(problem, statistic, law, value)
}

/// A table whose sufficient statistic comes to the counts of some groups of values, which are multinomial.
fn given_counts(problem: &Problem, factorisation: &Factorisation) -> Option<Report> {
    let (context, family) = (problem.context(), problem.family());
    let (block, variable) = problem.model.iid().filter(|(block, _)| block.moving_support().is_empty())?;
    let (x, terms) = (&variable.symbol, &family.rows[0].terms);
    let mut groups = BTreeMap::<Vec<Expr>, Vec<Expr>>::new();
    for member in variable.domain.members().filter(|_| !block.is_once())? {
        let key = terms.iter().map(|term| context.simplify(&term.statistic.substitute(x, &member))).collect();
        groups.entry(key).or_default().push(member);
    }
    (groups.len() == terms.len() + 1).then_some(())?;
    let mut groups: Vec<Vec<Expr>> = groups.into_values().collect();
    groups.sort();
    let orders = block.sample.size.apply(Function::Factorial);
    let (mut density, mut value) = (orders.clone(), orders.recip());
    for members in &groups {
        let count = |member: &Expr| block.sample.sum(&x.expr().equals(member).indicator());
        let mass = |member: &Expr| block.density.substitute(x, member);
        let (total, chance): (Expr, Expr) =
            (members.iter().map(count).sum(), context.simplify(&members.iter().map(mass).sum()));
        let within: Expr =
            members.iter().map(|member| context.simplify(&(mass(member) / &chance)).pow(count(member))).product();
        density = density * chance.pow(&total) / total.apply(Function::Factorial);
        value = value * within * total.apply(Function::Factorial);
    }
    let steps = vec![Step::say(
        "It is equivalent to the counts of the groups of values that it tells apart, which are multinomial.",
    )];
    as_ratio(problem, &factorisation.statistics, Worked { value: density, steps, conditions: Vec::new() }, value)
}

/// The likelihood over the law of the statistic, which comes to `value`.
fn as_ratio(problem: &Problem, statistic: &[Expr], law: Worked, value: Expr) -> Option<Report> {
    (!value.has_parameter()).then_some(())?;
    let mut steps = vec![
        Step::show("Take the sufficient statistic.", Form::label("T")).equals(Form::random(Form::tuple(statistic))),
    ];
    steps.extend(law.steps);
    let (reason, name) = match problem.model.blocks.iter().all(|block| block.measure == Measure::Discrete) {
        true => ("The sample fixes T, so its conditional probability is its own probability over that of T.", "P"),
        false => ("The sample fixes T, so divide its density by that of T.", "f"),
    };
    let ratio = Form::from(&problem.likelihood().product).divided_by(law.value);
    let step = Step::show(reason, sample_given_statistic(name)).equals(ratio).equals(&value).answer();
    steps.push(checked(problem.context(), step, &law.conditions)?);
    steps.push(Step::say("No parameter is left, which is what it means for T to be sufficient.").answer());
    let result =
        [("formula", value.into()), ("statistics", statistic.to_vec().into()), ("conditions", law.conditions.into())];
    Some(Report::new(TITLE, steps, Value::object(result)))
}

fn given_order(problem: &Problem) -> Option<Report> {
    let (block, _) = problem.model.iid().filter(|(block, _)| block.measure == Measure::Continuous)?;
    let value = block.sample.size.apply(Function::Factorial).recip();
    let reason = "Take T to be the order statistics. Every arrangement of the same values has the same density, so given T all are equally likely.";
    let steps = vec![Step::show(reason, sample_given_statistic("P")).equals(&value).answer()];
    Some(Report::new(TITLE, steps, Value::object([("formula", value.into()), ("statistics", "order".into())])))
}

pub fn conditional_expectation(problem: &Problem, statistic: &Expr, given: &[Expr]) -> Option<Worked> {
    let mut found = given_sums(problem, statistic, given)?;
    for each in given {
        if let Some((Aggregate::Mean, sample, body)) = each.as_aggregate() {
            found.value = found.value.replace(&sample.sum(body), &(&sample.size * each));
        } else if as_sum(each).is_some() && is_closed(&found.value) {
            let in_sums = problem.context().factor(&statistic::gathered(problem.context(), &found.value));
            if reading_cost(&in_sums) <= reading_cost(&found.value) {
                found.value = in_sums;
            }
        }
    }
    let last = found.steps.pop()?;
    found.steps.push(last.equals(Form::random(&found.value)));
    Some(found)
}

fn given_sums(problem: &Problem, statistic: &Expr, given: &[Expr]) -> Option<Worked> {
    let (model, context) = (&problem.model, problem.context());
    let given: Vec<Expr> = given.iter().map(|each| underlying(problem, each)).collect();
    let named = Named::from(statistic);
    if given.iter().chain([statistic]).any(|each| statistic::is_censored(model, each)) {
        return None;
    }
    if is_function_of(context, statistic, &given) {
        let step = Step::show("What is given fixes the value.", conditional_form(&named, &given))
            .equals(Form::random(statistic));
        return Some(Worked { value: statistic.clone(), steps: vec![step], conditions: vec![] });
    }
    let direct = match given.as_slice() {
        _ if given.iter().all(|each| matches!(each.as_aggregate(), Some((Aggregate::Min | Aggregate::Max, ..)))) => {
            sampling::given_extremes(model, &named, &given)
        }
        [only] => within_a_row(problem, &named, only).or_else(|| sampling::given_sum(model, &named, only)),
        _ => None,
    };
    direct
        .or_else(|| sampling::mean_given(model, statistic, &given))
        .or_else(|| by_completeness(problem, &named, &given))
}

/// The sum that a mean, a product or another monotone function of it stands for.
fn underlying(problem: &Problem, given: &Expr) -> Expr {
    let context = problem.context();
    let value = statistic::gathered(context, given);
    let Ok([atom]) = <[Expr; 1]>::try_from(aggregates([&value])) else { return given.clone() };
    let stand_in = Symbol::dummy("#s");
    let function = value.replace(&atom, &stand_in.expr());
    let range = if context.sign(&atom).is_nonnegative() { Domain::positive() } else { Domain::default() };
    let context = context.declaring(&stand_in, range);
    let is_one_to_one = !function.has_data()
        && context.sign(&function.derivative(&stand_in)).is_nonzero()
        && context.monotonicity(&function, &stand_in).is_some();
    if is_one_to_one && (as_sum(&atom).is_some() || function != stand_in.expr()) { atom } else { given.clone() }
}

/// The mean over a row's second variable, given its first.
fn within_a_row(problem: &Problem, statistic: &Named, given: &Expr) -> Option<Worked> {
    let block = statistic::one_row_block(&problem.model, &(statistic.value.abs() + given.abs()))?;
    let [first, second] = block.variables.as_slice() else { return None };
    let (held, free) = if *given == first.symbol.expr() { (first, second) } else { (second, first) };
    if *given != held.symbol.expr()
        || held.domain.ends().any(|end| end.value.has(&free.symbol))
        || !block.constraints.is_empty()
    {
        return None;
    }
    let total = |body: &Expr| {
        integration::total(problem.context(), body, &free.symbol, &free.domain).filter(|found| is_closed(&found.value))
    };
    let (above, below) = (total(&(&statistic.value * &block.density))?, total(&block.density)?);
    let value = problem.context().simplify(&(&above.value / &below.value));
    let reason = text!("Hold {} fixed, and divide by its marginal density.", Form::random(given));
    let step = Step::show(reason, conditional_form(statistic, std::slice::from_ref(given)));
    let step = step.equals(Form::random(Form::from(above.value).divided_by(below.value))).equals(Form::random(&value));
    Some(Worked { value, steps: vec![step], conditions: above.conditions })
}

/// Given a complete sufficient statistic, the conditional mean is its only function with the right mean.
fn by_completeness(problem: &Problem, statistic: &Named, given: &[Expr]) -> Option<Worked> {
    let (model, context, sufficiency) = (&problem.model, problem.context(), problem.sufficiency());
    let sufficient = &sufficiency.factorisation.as_ref().filter(|_| sufficiency.complete == Some(true))?.statistics;
    let is_all = determines(model, given, sufficient) && determines(model, sufficient, given);
    let parameter = if is_all { None } else { Some(parameter_served_by(problem, given)?) };
    (!statistic.value.has_parameter()).then_some(())?;
    let mean = sampling::mean_of(model, statistic).filter(|mean| is_closed(&mean.value))?;
    let (found, scope) = match parameter {
        None => (umvue::unbiased_function(problem, &mean.value, sufficient).ok()?, Text::default()),
        Some(parameter) => (
            umvue::function_with_mean(problem, &given[0], parameter, &mean.value)?,
            text!(" for {} when the other parameters are held fixed", parameter),
        ),
    };
    let mut steps = mean.steps;
    let reason =
        "{} is complete and sufficient{}, so the conditional mean is the only function of it that has this mean.";
    steps.push(Step::say(text!(reason, Form::random(Form::tuple(given)), scope)));
    append_new(&mut steps, found.steps);
    let conditions = strongest(context, [mean.conditions, found.conditions].concat());
    steps.push(
        Step::show("", conditional_form(statistic, given))
            .equals(Form::random(&found.value))
            .provided(proviso(&conditions)),
    );
    Some(Worked { value: found.value, steps, conditions })
}

/// The parameter that meets the data in this one sum alone.
fn parameter_served_by<'a>(problem: &'a Problem, given: &[Expr]) -> Option<&'a Symbol> {
    let ([sum], family) = (given, problem.family()) else { return None };
    let is_fixed = problem.model.blocks.iter().all(|block| block.moving_support().is_empty());
    let is_served = |parameter: &&Symbol| {
        let met: Vec<_> = family.whole.terms.iter().filter(|term| term.natural.has(parameter)).collect();
        matches!(met[..], [term] if term.statistic == *sum)
    };
    problem.model.parameters.iter().find(is_served).filter(|_| is_fixed && family.whole.is_exponential())
}
