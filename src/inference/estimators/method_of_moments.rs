//! The method of moments: the lowest moments that depend on the parameters, matched with the sample's.

use super::is_closed;
use crate::algebra::Context;
use crate::derivation::{Accent, Form, Report, Step, Value};
use crate::expr::{Bound, Domain, Expr, Symbol};
use crate::inference::Problem;
use crate::probability::model::Block;
use crate::probability::sampling::{self, Worked, append_new, proviso, strongest};

const HIGHEST_MOMENT: i64 = 4;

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
}

pub fn moment_estimates(problem: &Problem) -> Option<Vec<(Symbol, Expr)>> {
    problem.remembered(Estimates::of).values.clone()
}

pub fn moments(problem: &Problem) -> Report {
    let (found, title) = (problem.remembered(Estimates::of), "Method of moments");
    let mut steps = found.steps.clone();
    if found.matches.len() < problem.model.parameters.len() {
        return Report::not_found(
            title,
            steps,
            "Too few moments were found that are finite and tell the parameters apart.",
        );
    }
    let equation = |each: &Match| each.shown.clone().equals(&each.model).equals(&each.sample);
    steps.push(Step::lines("Set each moment equal to the sample's.", found.matches.iter().map(equation)).unasserted());
    let Some(values) = &found.values else {
        return Report::not_found(title, steps, "No closed form was found for the solution of these equations.");
    };
    let lines = values.iter().map(|(parameter, value)| Form::accented(parameter, Accent::Tilde).equals(value));
    steps.push(Step::lines("Solve for the parameters.", lines).provided(proviso(&found.conditions)).answer());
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
        let mut found = Self { values: None, matches: Vec::new(), steps: Vec::new(), conditions: Vec::new() };
        let variables = || {
            model
                .blocks
                .iter()
                .flat_map(|block| block.variables.iter().map(move |variable| (block, variable.symbol.expr())))
        };
        for (order, (block, x)) in
            (1..=HIGHEST_MOMENT).flat_map(|order| variables().map(move |variable| (order, variable)))
        {
            if found.matches.len() < model.parameters.len() {
                found.try_moment(problem, block, &x, order);
            }
        }
        found.conditions = strongest(context, found.conditions);
        if found.matches.len() == model.parameters.len() {
            found.values = found.solved(problem);
        }
        found
    }

    /// Takes the moment if it says something of the parameters that the earlier ones do not.
    fn try_moment(&mut self, problem: &Problem, block: &Block, x: &Expr, order: i64) -> Option<()> {
        let (model, context) = (&problem.model, problem.context());
        let mean = block.sample.mean(x);
        let is_central = order == 2
            && block.covariates.is_empty()
            && !block.is_once()
            && self.matches.iter().any(|each| each.sample == mean);
        let (shown, sample, found): (_, _, Option<Worked>) = if is_central {
            let variance = sampling::quoted_variance(model, block, x).or_else(|| sampling::variance(model, x));
            (Form::variance(x), block.sample.sum(&(x - mean).pow(2)) / &block.sample.size, variance)
        } else {
            let (power, sample) = (x.pow(order), block.sample.mean(&x.pow(order)));
            let of = if block.covariates.is_empty() { &power } else { &sample };
            let found = if of == x { sampling::row_mean(model, block, x) } else { sampling::expectation(model, of) };
            (Form::expectation(of), sample.clone(), found)
        };
        let found = found.filter(|found| is_closed(&found.value))?;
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
            let verdicts = model_context
                .points()
                .iter()
                .map(|point| point.agree(&root.substitute_all(&truths), &parameter.expr()));
            verdicts.take(4).all(|verdict| verdict == Some(true))
        };
        let equations: Vec<Expr> = self.matches.iter().map(|each| &each.model - each.stand_in.expr()).collect();
        let solution = eliminate(&context, &equations, &gives_back)?;
        let samples: Vec<_> = self.matches.iter().map(|each| (each.stand_in.clone(), each.sample.clone())).collect();
        let estimate = |parameter: &Symbol| {
            let value = &solution.iter().find(|found| found.0 == *parameter)?.1;
            Some((parameter.clone(), context.simplify(value).substitute_all(&samples)))
        };
        problem.model.parameters.iter().map(estimate).collect()
    }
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
