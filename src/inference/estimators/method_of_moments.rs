//! The method of moments: the lowest moments that depend on the parameters, matched with the sample's.

use super::is_closed;
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Accent, Form, Operator, Report, Step, Text, Value};
use crate::expr::{Bound, Domain, Expr, Symbol};
use crate::inference::Problem;
use crate::probability::model::{Block, Model};
use crate::probability::sampling::{self, Worked, append_new, fresh_in, proviso, strongest, with_sizes_that_divide};
use crate::text;

const HIGHEST_MOMENT: i64 = 4;
/// The solution for more parameters in one equation is too long to be of use.
const MOST_COUPLED: usize = 5;
const LONGEST_UNNAMED: usize = 80;

/// A moment of the model, and the sample's, which the algebra holds as `stand_in`.
struct Match {
    shown: Form,
    model: Expr,
    sample: Expr,
    stand_in: Symbol,
}

struct Estimates {
    values: Option<Vec<(Symbol, Expr)>>,
    matches: Vec<Match>,
    steps: Vec<Step>,
    conditions: Vec<Expr>,
    is_too_coupled: bool,
}

pub fn moment_estimates(problem: &Problem) -> Option<Vec<(Symbol, Expr)>> {
    problem.remembered(Estimates::of).values.clone()
}

pub fn moments(problem: &Problem) -> Report {
    let (found, title) = (problem.remembered(Estimates::of), "Method of moments");
    let mut steps = found.steps.clone();
    if found.is_too_coupled {
        let why = format!("A moment holds more than {MOST_COUPLED} parameters, so no formula was sought.");
        return Report::not_found(title, steps, why);
    }
    if found.matches.len() < problem.model.parameters.len() {
        return Report::not_found(
            title,
            steps,
            "Too few moments were found that are finite and tell the parameters apart.",
        );
    }
    // The sample's variance goes by a name, so that the estimates stay short.
    let spread = found.matches.iter().find(|each| matches!(each.shown, Form::Operator(Operator::Variance, _)));
    let is_long = found.values.iter().flatten().any(|(_, value)| reading_cost(value) > LONGEST_UNNAMED);
    let spread = spread.filter(|_| is_long).map(|each| (&each.sample, fresh_in(problem.context(), "v", &[]).expr()));
    let equation = |each: &Match| {
        let line = Form::from(&each.model).equals(&each.sample);
        spread.iter().filter(|(sample, _)| **sample == each.sample).fold(line, |line, (_, name)| line.equals(name))
    };
    steps.push(
        Step::lines("Set each moment equal to the sample's.", found.matches.iter().map(equation)).unasserted().answer(),
    );
    let shortened = |value: &Expr| {
        spread.iter().fold(value.clone(), |value, (sample, name)| {
            let (total, scale) = sample.split_factors(Expr::has_data);
            value.replace(&total, &(name / scale))
        })
    };
    let Some(values) = &found.values else {
        return Report::not_found(title, steps, "No closed form was found for the solution of these equations.");
    };
    let lines =
        values.iter().map(|(parameter, value)| Form::accented(parameter, Accent::Tilde).equals(shortened(value)));
    steps.push(
        Step::lines(text!("Solve for {}.", Text::listing(&problem.model.parameters)), lines)
            .provided(proviso(&found.conditions))
            .answer(),
    );
    let estimates = Value::by_symbol(values.iter().map(|(parameter, value)| (parameter, value)));
    Report::new(
        title,
        steps,
        Value::object([("estimates", estimates), ("conditions", found.conditions.clone().into())]),
    )
}

impl Estimates {
    fn of(problem: &Problem) -> Self {
        let (model, context) = (&problem.model, problem.context());
        let mut found = Self {
            values: None,
            matches: Vec::new(),
            steps: Vec::new(),
            conditions: Vec::new(),
            is_too_coupled: false,
        };
        for (block, function) in (1..=HIGHEST_MOMENT).flat_map(|order| functions_of_order(model, order)) {
            if found.matches.len() < model.parameters.len() && block.censoring.is_none() && !found.is_too_coupled {
                found.try_moment(problem, block, &function);
            }
        }
        found.conditions = strongest(context, found.conditions);
        if found.matches.len() == model.parameters.len() {
            found.values = found.solved(problem);
            let values: Vec<&Expr> = found.values.iter().flatten().map(|pair| &pair.1).collect();
            found.conditions = with_sizes_that_divide(context, found.conditions, &values);
        }
        found
    }

    /// Takes the moment if it says something of the parameters that the earlier ones do not.
    fn try_moment(&mut self, problem: &Problem, block: &Block, function: &Expr) -> Option<()> {
        let (model, context) = (&problem.model, problem.context());
        let (x, is_plain) = (function.base(), block.covariates.is_empty());
        let mean = block.sample.mean(x);
        let is_central = *function == x.pow(2)
            && is_plain
            && !block.is_once()
            && self.matches.iter().any(|each| each.sample == mean);
        let (shown, sample, found): (_, _, Option<Worked>) = if is_central {
            let variance = sampling::row_covariance(model, block, x, x);
            (Form::variance(x), block.sample.sum(&(x - mean).pow(2)) / &block.sample.size, variance)
        } else if is_plain {
            (Form::expectation(function), block.sample.mean(function), sampling::row_mean(model, block, function))
        } else {
            let sample = block.sample.mean(function);
            (Form::expectation(&sample), sample.clone(), sampling::expectation(model, &sample))
        };
        let found = found.filter(|found| is_closed(&found.value))?;
        self.is_too_coupled =
            model.parameters.iter().filter(|parameter| found.value.has(parameter)).count() > MOST_COUPLED;
        (!self.is_too_coupled).then_some(())?;
        let gradient =
            |moment: &Expr| model.parameters.iter().map(|parameter| moment.derivative(parameter)).collect::<Vec<_>>();
        let jacobian: Vec<Vec<Expr>> =
            self.matches.iter().map(|each| &each.model).chain([&found.value]).map(gradient).collect();
        if !found.value.has_parameter() {
            append_new(&mut self.steps, found.steps);
            self.steps.push(Step::say("This moment says nothing of the parameters, so go on to the next."));
            return None;
        }
        (jacobian.len() == 1 || context.row_reduce(&jacobian)?.1.len() == jacobian.len()).then_some(())?;
        append_new(&mut self.steps, found.steps);
        self.conditions.extend(found.conditions);
        self.matches.push(Match {
            shown,
            model: found.value,
            sample,
            stand_in: Symbol::dummy(&format!("#m{}", self.matches.len())),
        });
        Some(())
    }

    fn solved(&self, problem: &Problem) -> Option<Vec<(Symbol, Expr)>> {
        let model_context = problem.context().assuming(&Expr::and(self.conditions.clone()));
        let mut facts = model_context.facts().clone();
        for each in &self.matches {
            let lower = model_context.sign(&each.model).is_positive().then(|| Bound::open(0)).flatten();
            facts.declare(&each.stand_in, Domain::interval(lower, None));
        }
        for parameter in &problem.model.parameters {
            facts.declare(parameter, Domain { whole: false, ..facts.domain(parameter) });
        }
        let context = Context::new(facts, model_context.budget());
        let truths: Vec<_> = self.matches.iter().map(|each| (each.stand_in.clone(), each.model.clone())).collect();
        // Of several roots, the estimate is the one that gives the parameter back from the model's own moments.
        let gives_back = |parameter: &Symbol, root: &Expr| {
            let (value, points) = (root.substitute_all(&truths), model_context.points());
            let verdicts: Vec<_> = points.iter().map(|point| point.agree(&value, &parameter.expr())).collect();
            verdicts.contains(&Some(true)) && !verdicts.contains(&Some(false))
        };
        let equations: Vec<Expr> = self.matches.iter().map(|each| &each.model - each.stand_in.expr()).collect();
        let solution = eliminate(&context, &equations, &gives_back)?;
        let samples: Vec<_> = self.matches.iter().map(|each| (each.stand_in.clone(), each.sample.clone())).collect();
        let estimate = |parameter: &Symbol| {
            let value = &solution.iter().find(|found| found.0 == *parameter)?.1;
            let value = context.simplify(value);
            let in_data = value.substitute_all(&samples);
            let has_covariates = problem.model.blocks.iter().any(|block| !block.covariates.is_empty());
            Some((parameter.clone(), if has_covariates { problem.context().simplify(&in_data) } else { in_data }))
        };
        problem.model.parameters.iter().map(estimate).collect()
    }
}

/// Each variable to this power. The first order adds its products with covariates, and the second those with other variables.
fn functions_of_order(model: &Model, order: i64) -> Vec<(&Block, Expr)> {
    let mut functions = Vec::new();
    for block in &model.blocks {
        for (index, variable) in block.variables.iter().enumerate() {
            let partners = match order {
                1 => &block.covariates[..],
                2 => &block.variables[..index],
                _ => &[],
            };
            let x = variable.symbol.expr();
            functions.push((block, x.pow(order)));
            functions.extend(partners.iter().map(|partner| (block, partner.symbol.expr() * &x)));
        }
    }
    functions
}

/// Solves the equations for one parameter at a time.
fn eliminate(
    context: &Context,
    equations: &[Expr],
    is_right: &dyn Fn(&Symbol, &Expr) -> bool,
) -> Option<Vec<(Symbol, Expr)>> {
    let Some((first, others)) = equations.split_first() else { return Some(Vec::new()) };
    first.symbols().into_iter().filter(Symbol::is_parameter).find_map(|parameter| {
        let root = context
            .solve(first, &parameter)?
            .into_iter()
            .map(|root| root.value)
            .find(|root| is_right(&parameter, root))?;
        let others: Vec<Expr> =
            others.iter().map(|other| context.simplify(&other.substitute(&parameter, &root))).collect();
        let mut solution = eliminate(context, &others, is_right)?;
        solution.push((parameter, root.substitute_all(&solution)));
        Some(solution)
    })
}
