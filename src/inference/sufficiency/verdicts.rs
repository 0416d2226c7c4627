//! Whether a statistic that the user proposes is sufficient, minimal, complete or ancillary.

use super::atoms::{is_single, rows_written_out};
use super::mapping::{Mapping, express, stand_in};
use super::sampler::decimal;
use super::witness::{Pair, Search, least_rows, unequal_ratios, unordered_rows, values_of};
use super::wording::{Finding, parameters, values_at};
use super::{Factorisation, ancillarity, completeness};
use crate::algebra::reading_cost;
use crate::derivation::{Body, Form, Report, Step, Table, Text, Value};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::numeric::evaluate::Point;
use crate::probability::model::Model;
use crate::syntax::ast::Property;
use crate::text;

/// Whether the statistic, given by its components, has the property.
pub fn judge(problem: &Problem, property: Property, statistic: &[Expr]) -> Report {
    let adjective = match property {
        Property::Sufficient => "sufficient",
        Property::Minimal => "minimal sufficient",
        Property::Complete => "complete",
        Property::Ancillary => "ancillary",
    };
    let title = text!("Is {} {}?", Form::random(Form::tuple(statistic)), adjective);
    if let Some(why) = super::why_no_statistic(&problem.model) {
        return Report::not_found(title, Vec::new(), why);
    }
    let Finding { holds, mut steps } = match property {
        Property::Sufficient => sufficient(problem, statistic),
        Property::Minimal => minimal(problem, statistic),
        Property::Complete => complete(problem, statistic),
        Property::Ancillary => ancillarity::ancillary(problem, statistic),
    };
    let (name, theta) = (Form::random(definition(statistic)), parameters(&problem.model));
    let (verdict, conclusion) = match holds {
        Some(true) => ("yes", text!("Yes: {} is {} for {}.", name, adjective, theta)),
        Some(false) => ("no", text!("No: {} is not {} for {}.", name, adjective, theta)),
        None => (
            "undecided",
            text!("Not decided: neither a proof that {} is {} nor a counterexample was found.", name, adjective),
        ),
    };
    steps.push(Step::say(conclusion).answer());
    Report::new(title, steps, Value::object([("verdict", verdict.into())]))
}

fn definition(statistic: &[Expr]) -> Form {
    Form::label("S").equals(Form::tuple(statistic))
}

fn least_values<'a>(model: &'a Model, least: Option<&'a Factorisation>) -> impl Fn(&Point) -> Vec<f64> {
    move |point| least.map_or_else(|| unordered_rows(model, point), |least| values_of(&least.statistics)(point))
}

fn sufficient(problem: &Problem, statistic: &[Expr]) -> Finding {
    let (model, sufficiency) = (&problem.model, problem.sufficiency());
    let least = sufficiency.factorisation.as_ref();
    let every_row = || {
        let columns =
            model.blocks.iter().flat_map(|block| block.observed().into_iter().map(move |symbol| (block, symbol)));
        Some(
            columns
                .map(|(block, symbol)| rows_written_out(block, &symbol.expr()))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    };
    let wanted = least.map(|least| least.statistics.clone()).or_else(every_row);
    if let Some((mapping, wanted)) = wanted.and_then(|wanted| Some((express(model, statistic, &wanted)?, wanted))) {
        return Finding::new(true, factorised_through(problem, statistic, &wanted, &mapping));
    }
    let search = Search {
        model,
        same: &values_of(statistic),
        different: &least_values(model, least),
        least_rows: least_rows(statistic),
    };
    if search.is_settled_by_listing() {
        let reason = "Listing every possible sample shows that those with the same {} have proportional likelihoods.";
        return Finding::because(true, text!(reason, definition(statistic)));
    }
    let Some((pair, ratios)) = search.find(&|pair| unequal_ratios(model, pair)) else { return Finding::default() };
    let ratio = || Form::subscripted("L", "A").divided_by(Form::subscripted("L", "B"));
    let row = |(point, log): &(Point, f64)| {
        let value = match log.exp() {
            value if log.is_finite() => decimal(value),
            value if value > 0.0 => Form::from(Expr::infinity()),
            _ => Form::from(0),
        };
        vec![values_at(point, &model.parameters).into(), value.into()]
    };
    let table = Table { header: vec!["at".into(), ratio().into()], rows: ratios.iter().map(row).collect() };
    let reason = text!(
        "If {} were sufficient, the ratio of their likelihoods would not change with {}. But it does:",
        Form::label("S"),
        parameters(model)
    );
    let same = text!("These two samples have the same value of {}", definition(statistic));
    Finding::new(
        false,
        vec![two_samples(model, same, &pair, &[("S", statistic)]), Step::new(reason, Body::Table(table))],
    )
}

/// The factorisation, with g written in the proposed statistic where the map to the least one is a formula.
fn factorised_through(problem: &Problem, statistic: &[Expr], wanted: &[Expr], mapping: &Mapping) -> Vec<Step> {
    let sufficiency = problem.sufficiency();
    let Some(least) = &sufficiency.factorisation else {
        let lead = text!("The whole sample can be recovered from {}", definition(statistic));
        return recovery(lead, statistic, wanted, mapping);
    };
    let mut steps = super::likelihood_steps(problem);
    let criterion = Step::say("That is what the factorisation criterion asks.");
    if !mapping.monotone.is_empty() {
        steps.extend(least.own_working(problem));
        let lead = text!("And {} can be recovered from {}", Form::label("T"), definition(statistic));
        return [steps, recovery(lead, statistic, wanted, mapping), vec![criterion]].concat();
    }
    let names: Vec<Symbol> = (0..statistic.len()).map(|at| stand_in(at, statistic.len())).collect();
    let formulas =
        mapping.formulas.iter().enumerate().map(|(at, formula)| (Factorisation::stand_in(at), formula.clone()));
    let g = least.g.substitute_all(&formulas.collect::<Vec<_>>());
    // A mean or an extreme is as short as a name.
    let is_short = statistic.iter().all(|component| reading_cost(component) <= 20);
    let values: Vec<(Symbol, Expr)> = names.iter().cloned().zip(statistic.iter().cloned()).collect();
    let (arguments, g) = match is_short {
        true => (statistic.iter().map(Form::from).collect(), g.substitute_all(&values)),
        false => (names.iter().map(Form::from).collect(), g),
    };
    let mut working = least.working(problem, definition(statistic), arguments, g.into());
    if !is_short && !wanted.iter().all(|component| statistic.contains(component)) {
        let lead = text!("Write what is needed of the data in terms of {}", definition(statistic));
        working.splice(working.len() - 1..working.len() - 1, recovery(lead, statistic, wanted, mapping));
    }
    [steps, working, vec![criterion]].concat()
}

/// The map from the given components to the wanted ones.
fn recovery(lead: Text, given: &[Expr], wanted: &[Expr], mapping: &Mapping) -> Vec<Step> {
    let values: Vec<(Symbol, Expr)> =
        given.iter().enumerate().map(|(at, e)| (stand_in(at, given.len()), e.clone())).collect();
    let inverted = mapping.monotone.iter().map(|(at, part)| {
        Step::say(text!("{} is a strictly monotone function of {}, and so determines it.", &given[*at], part))
    });
    let lines: Vec<Form> = (wanted.iter().zip(&mapping.formulas))
        .filter(|(value, formula)| value != formula)
        .map(|(value, formula)| Form::from(value).equals(Form::from(formula).meaning(&formula.substitute_all(&values))))
        .collect();
    let last =
        if lines.is_empty() { Step::say(lead.then(".")) } else { Step::lines(lead.then(":"), lines).unasserted() };
    inverted.chain([last]).collect()
}

fn two_samples(model: &Model, lead: Text, pair: &Pair, shown: &[(&str, &[Expr])]) -> Step {
    let observed: Vec<Symbol> = model.blocks.iter().flat_map(|block| block.observed()).collect();
    let covariates = model.blocks.iter().flat_map(|block| &block.covariates).map(|covariate| covariate.symbol.clone());
    let fixed: Vec<Symbol> = model.constants.iter().cloned().chain(covariates).collect();
    let lead = if fixed.is_empty() { lead } else { text!("{}, where {}", lead, values_at(&pair[0], &fixed)) };
    let row = |(name, point): (&str, &Point)| {
        let values =
            shown.iter().map(|(_, statistic)| Form::tuple(values_of(statistic)(point).into_iter().map(decimal)));
        [Form::label(name), values_at(point, &observed)].into_iter().chain(values).map(Text::from).collect()
    };
    let header =
        ["sample".into(), "data".into()].into_iter().chain(shown.iter().map(|(name, _)| Form::label(name).into()));
    Step::new(
        lead.then(":"),
        Body::Table(Table { header: header.collect(), rows: ["A", "B"].into_iter().zip(pair).map(row).collect() }),
    )
}

fn minimal(problem: &Problem, statistic: &[Expr]) -> Finding {
    let mut finding = sufficient(problem, statistic);
    if finding.holds == Some(false) {
        return finding;
    }
    let coarseness = is_function_of_least(problem, statistic);
    let sufficiency = problem.sufficiency();
    match (finding.holds, coarseness.holds, sufficiency.minimal) {
        (_, Some(false), _) => return coarseness,
        (Some(true), Some(true), Some(true)) => {
            let least =
                sufficiency.factorisation.iter().map(|least| Step::say(text!("Now take {}.", least.definition())));
            finding.steps.extend(least.chain(sufficiency.form.iter().chain(&sufficiency.minimality).cloned()));
        }
        _ => return Finding { holds: None, ..finding },
    }
    finding.steps.extend(coarseness.steps);
    finding
}

/// Whether the model's own sufficient statistic determines this one.
fn is_function_of_least(problem: &Problem, statistic: &[Expr]) -> Finding {
    let (model, sufficiency) = (&problem.model, problem.sufficiency());
    let least = sufficiency.factorisation.as_ref();
    let name = least.map_or_else(|| "the order statistics".into(), |least| Text::from(least.definition()));
    let search = Search {
        model,
        same: &least_values(model, least),
        different: &values_of(statistic),
        least_rows: least_rows(statistic),
    };
    let is_function = match least {
        Some(least) => express(model, &least.statistics, statistic).is_some(),
        None => !statistic.iter().any(|component| component.any(&is_single)),
    };
    if is_function || search.is_settled_by_listing() {
        return Finding::because(true, text!("{} is a function of {}.", definition(statistic), name));
    }
    let Some((pair, ())) = search.find(&|_| Some(())) else { return Finding::default() };
    let lead = text!(
        "A minimal statistic is a function of every sufficient one. But {} separates these two samples, which share {}",
        definition(statistic),
        name
    );
    let shown: Vec<(&str, &[Expr])> =
        least.iter().map(|least| ("T", &least.statistics[..])).chain([("S", statistic)]).collect();
    Finding::new(false, vec![two_samples(model, lead, &pair, &shown)])
}

fn complete(problem: &Problem, statistic: &[Expr]) -> Finding {
    let (model, sufficiency) = (&problem.model, problem.sufficiency());
    let coarseness = is_function_of_least(problem, statistic);
    if let (Some(least), Some(true), Some(true)) = (&sufficiency.factorisation, sufficiency.complete, coarseness.holds)
    {
        let mut steps = vec![Step::say(text!("The minimal sufficient statistic is {}.", least.definition()))];
        steps.extend(sufficiency.form.iter().chain(&sufficiency.completeness).cloned());
        if statistic != least.statistics {
            steps.push(Step::say(text!(
                "{} is a function of {}, and a function of a complete statistic is complete.",
                definition(statistic),
                Form::label("T")
            )));
        }
        return Finding::new(true, steps);
    }
    if let Some(finding) = completeness::of_single_observation(problem, statistic) {
        return finding;
    }
    if let Some(finding) = completeness::by_own_law(model, statistic)
        .or_else(|| completeness::verdict(model, &Form::label("S").into(), Some(statistic)))
    {
        return finding;
    }
    if let Some(finding) = by_ancillary_part(problem, statistic) {
        return finding;
    }
    let mut finding = sufficient(problem, statistic);
    match (finding.holds, coarseness.holds, sufficiency.complete) {
        (Some(true), Some(false), _) => {
            finding.steps.extend(coarseness.steps);
            finding.steps.push(Step::say(
                "A sufficient statistic that is complete is minimal (Bahadur's theorem), and this one is not minimal.",
            ));
        }
        (Some(true), _, Some(false)) => finding.steps.extend(sufficiency.completeness.iter().cloned()),
        _ => return Finding::default(),
    }
    Finding::new(false, finding.steps)
}

/// A component, or the difference or the ratio of two, that varies and is ancillary.
fn by_ancillary_part(problem: &Problem, statistic: &[Expr]) -> Option<Finding> {
    let pairs = statistic.windows(2).flat_map(|pair| [&pair[0] - &pair[1], &pair[0] / &pair[1]]);
    let mut parts = statistic.iter().cloned().chain(pairs).filter(|part| ancillarity::varies(&problem.model, part));
    parts.find_map(|part| {
        let found = ancillarity::by_invariance(&problem.model, std::slice::from_ref(&part));
        let mut steps = found.filter(|found| found.holds == Some(true))?.steps;
        let reason = "{} depends on these alone (checked numerically), so it is ancillary. It is a function of {}, and is not constant, which rules out completeness.";
        steps.pop();
        steps.push(Step::say(text!(reason, Form::random(part), Form::label("S"))));
        Some(Finding::new(false, steps))
    })
}
