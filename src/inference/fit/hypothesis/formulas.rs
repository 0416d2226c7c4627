//! The three test statistics as formulas in the data.

use super::Hypothesis;
use crate::algebra::{Context, Facts};
use crate::derivation::{Accent, Form, Step};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::probability::model::{Block, Model};
use crate::text;

type Estimates = Vec<(Symbol, Expr)>;

/// Past this size a formula tells a reader less than its definition does.
const LARGEST_SHOWN: usize = 150;

/// The working, and the likelihood-ratio, Wald and score statistics where they have a closed form.
pub fn derive(problem: &Problem, hypothesis: &Hypothesis, is_regular: bool) -> (Vec<Step>, [Option<Expr>; 3]) {
    let (parameters, context) = (&problem.model.parameters, problem.context());
    let (mle, likelihood) = (problem.mle(), problem.likelihood());
    let (full, restricted) = (mle.closed(), restricted_estimates(problem, hypothesis));
    let mut steps = Vec::new();
    let lines = |estimates: &[(Symbol, Expr)], accent| {
        estimates.iter().map(|(symbol, value)| Form::accented(symbol, accent).equals(value)).collect::<Vec<_>>()
    };
    steps.extend(full.map(|full| Step::lines("The likelihood is highest at", lines(full, Accent::Hat)).unasserted()));
    let is_simple = hypothesis.ties.len() == parameters.len();
    steps.extend((!is_simple).then(|| match &restricted {
        Some(estimates) => {
            Step::lines("Under the hypothesis it is highest at", lines(estimates, Accent::Tilde)).unasserted()
        }
        None => Step::say("A tilde marks the maximum under the hypothesis, for which no closed form was found."),
    }));
    let hats: Vec<Form> = parameters.iter().map(Form::hat).collect();
    let nulls: Vec<Form> = match &restricted {
        Some(values) if is_simple => values.iter().map(|(_, value)| value.into()).collect(),
        _ => parameters.iter().map(|symbol| Form::accented(symbol, Accent::Tilde)).collect(),
    };
    let at = |name: &str, point: &[Form]| Form::label(name).at(point);
    let mut conclude = |reason: crate::derivation::Text, name: &str, definition: Form, value: Option<Expr>| {
        let simple = value.as_ref().map(|value| context.simplify(value)).filter(|simple| !simple.any(&Expr::is_fault));
        let step = Step::show(reason, Form::label(name));
        steps.push(match (&value, &simple) {
            (Some(value), Some(simple)) if simple.size() <= LARGEST_SHOWN => {
                step.equals(definition.meaning(value)).equals(simple)
            }
            _ => step.equals(definition),
        });
        simple
    };
    let fall = Form::product_of([2.into(), Form::Sum(vec![at("ell", &hats), at("ell", &nulls).negative()])]);
    let ratio = full.zip(restricted.as_ref()).map(|(full, restricted)| {
        (likelihood.log.substitute_all(full) - likelihood.log.substitute_all(restricted)) * 2
    });
    let support =
        restricted.as_ref().map(|restricted| Expr::and(likelihood.support.clone()).substitute_all(restricted));
    let ratio = ratio
        .zip(support)
        .map(|(ratio, support)| Expr::cases([(ratio, support), (Expr::infinity(), Expr::boolean(true))]));
    let ratio =
        conclude("The likelihood-ratio statistic is twice the fall in the log-likelihood.".into(), "LR", fall, ratio);
    if !is_regular {
        return (steps, [ratio, None, None]);
    }
    let transposed = |form: Form| form.raised(Form::words("T"));
    let inverted = |form: Form| form.raised(Form::from(-1));
    let (reason, definition) = if let ([only], [(tied, value)]) = (&hats[..], &hypothesis.ties[..])
        && hypothesis.restrictions[0].derivative(tied).as_i64().is_some_and(|slope| slope.abs() == 1)
    {
        let distance =
            if value.is_zero() { only.clone() } else { Form::Sum(vec![only.clone(), Form::from(value).negative()]) };
        let reason = text!(
            "Wald's statistic weighs the squared distance from the hypothesis by the observed information {}.",
            Form::label("J")
        );
        (reason, Form::product_of([distance.raised(2), at("J", &hats)]))
    } else {
        let [h, derivative, j] = ["h", "H", "J"].map(Form::label);
        let reason = text!(
            "Wald's statistic weighs {} by the inverse of its estimated variance. Here {} is the derivative of {} and {} is the observed information, all at the maximum.",
            h.clone().equals(Form::tuple(&hypothesis.restrictions)),
            &derivative,
            &h,
            &j
        );
        let variance = Form::Product(vec![derivative.clone(), inverted(j), transposed(derivative)]);
        let definition = match hypothesis.restrictions.len() {
            1 => h.raised(2).divided_by(variance),
            _ => Form::Product(vec![transposed(h.clone()), inverted(variance), h]),
        };
        (reason, definition)
    };
    let wald = conclude(reason, "W", definition, full.and_then(|full| wald(problem, hypothesis, full)));
    let information = problem.information();
    let (name, kind, matrix) = match &information.expected {
        Ok(expected) => ("I", "expected", expected.clone()),
        Err(_) => ("J", "observed", observed_information(problem)),
    };
    let slope = if parameters.len() == 1 { Form::primed("ell", 1).at(&nulls) } else { at("U", &nulls) };
    let definition = match parameters.len() {
        1 => slope.raised(2).divided_by(at(name, &nulls)),
        _ => Form::Product(vec![transposed(slope.clone()), inverted(at(name, &nulls)), slope]),
    };
    let score = restricted.and_then(|restricted| {
        let gradient: Vec<Expr> =
            likelihood.score.iter().map(|first| context.simplify(&first.substitute_all(&restricted))).collect();
        Some(bilinear(&gradient, &context.inverse(&substituted(context, &matrix, &restricted))?, &gradient))
    });
    let reason = text!(
        "The score statistic weighs the score under the hypothesis by the inverse of the {} information there.",
        kind
    );
    let score = conclude(reason, "S", definition, score);
    (steps, [ratio, wald, score])
}

fn observed_information(problem: &Problem) -> Vec<Vec<Expr>> {
    problem.hessian().0.iter().map(|row| row.iter().map(Expr::negated).collect()).collect()
}

fn substituted(context: &Context, matrix: &[Vec<Expr>], values: &[(Symbol, Expr)]) -> Vec<Vec<Expr>> {
    matrix.iter().map(|row| row.iter().map(|entry| context.simplify(&entry.substitute_all(values))).collect()).collect()
}

fn bilinear(left: &[Expr], matrix: &[Vec<Expr>], right: &[Expr]) -> Expr {
    left.iter().zip(matrix).flat_map(|(a, row)| row.iter().zip(right).map(move |(entry, b)| a * entry * b)).sum()
}

fn wald(problem: &Problem, hypothesis: &Hypothesis, full: &[(Symbol, Expr)]) -> Option<Expr> {
    let context = problem.context();
    let covariance = context.inverse(&substituted(context, &observed_information(problem), full))?;
    let jacobian = substituted(context, &hypothesis.jacobian(&problem.model.parameters), full);
    let variance: Vec<Vec<Expr>> =
        jacobian.iter().map(|a| jacobian.iter().map(|b| bilinear(a, &covariance, b)).collect()).collect();
    let differences: Vec<Expr> =
        hypothesis.restrictions.iter().map(|restriction| restriction.substitute_all(full)).collect();
    Some(bilinear(&differences, &context.inverse(&variance)?, &differences))
}

/// Every parameter's value at the maximum under the hypothesis.
fn restricted_estimates(problem: &Problem, hypothesis: &Hypothesis) -> Option<Estimates> {
    let parameters = &problem.model.parameters;
    let is_simple = hypothesis.ties.len() == parameters.len();
    let free = if is_simple {
        Vec::new()
    } else {
        Problem::new(restricted_model(&problem.model, &hypothesis.ties)).mle().closed()?.to_vec()
    };
    Some(
        parameters
            .iter()
            .map(|symbol| (symbol.clone(), symbol.expr().substitute_all(&hypothesis.ties).substitute_all(&free)))
            .collect(),
    )
}

fn restricted_model(model: &Model, ties: &[(Symbol, Expr)]) -> Model {
    let tied = |e: &Expr| e.substitute_all(ties);
    let is_free = |symbol: &Symbol| !ties.iter().any(|tie| tie.0 == *symbol);
    let (old, mut facts) = (model.context.facts(), Facts::default());
    model.blocks.iter().for_each(|block| facts.add_block(&block.sample.size));
    for symbol in old.symbols().into_iter().filter(is_free) {
        let is_coupled = |end: &Expr| symbol.is_parameter() && end.has_parameter();
        facts.declare(
            &symbol,
            old.domain(&symbol).map(|end| if is_coupled(end) { Expr::infinity() } else { tied(end) }),
        );
    }
    let space: Vec<Expr> = model.space.iter().map(tied).filter(|condition| condition.truth() != Some(true)).collect();
    space.iter().cloned().chain(old.conditions().iter().map(tied)).for_each(|condition| facts.assume(&condition));
    let restricted_block = |block: &Block| {
        let mut block = Block { density: tied(&block.density), written: tied(&block.density).into(), ..block.clone() };
        block.variables.iter_mut().for_each(|variable| variable.domain = variable.domain.map(tied));
        block.constraints.iter_mut().for_each(|constraint| *constraint = tied(constraint));
        block.censoring.iter_mut().for_each(|censoring| censoring.survival = tied(&censoring.survival));
        block
    };
    let parameters = model.parameters.iter().filter(|symbol| is_free(symbol)).cloned().collect();
    let context = Context::new(facts, model.context.budget());
    Model::new(model.blocks.iter().map(restricted_block).collect(), parameters, model.constants.clone(), space, context)
}
