//! The steps from the density to L and ℓ.

use super::{Likelihood, likelihood_label, loglik_label, support};
use crate::derivation::{Claim, Form, Label, Report, Step, Text, Value};
use crate::expr::{Aggregate, Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::probability::model::{Block, Measure};
use crate::text;

pub const SMALLEST_IS_SEEN: &str =
    "This holds provided the smallest value is not a censored one, which could lie below the support.";

pub fn likelihood(problem: &Problem) -> Report {
    let (model, found) = (&problem.model, problem.likelihood());
    let over_rows = |block: &Block, row: Form| {
        if block.is_once() { row } else { Form::over(Aggregate::Product, &block.sample, row) }
    };
    let for_blocks = |row: &dyn Fn(&Block) -> Form| {
        Form::one_or(model.blocks.iter().map(|block| over_rows(block, row(block))), Form::Times)
    };
    let mut step = Step::show(opening(problem), likelihood_label(&model.parameters));
    if model.blocks.iter().all(|block| block.measure != Measure::None) {
        step = step.equals(for_blocks(&|block| named_row(problem, block)));
    }
    step = step.equals(for_blocks(&|block| written_row(problem, block)));
    let gathered = found.with_indicator();
    let is_gathered = |block: &Block| {
        let count = |e: &Expr| e.factors().iter().filter(|factor| factor.has_parameter()).count();
        block.is_once() && *block.density.head() != Head::Cases && count(&block.density) <= count(&found.product)
    };
    if !matches!(&model.blocks[..], [block] if is_gathered(block)) {
        step = step.equals(gathered_form(&found));
    }
    let steps = [step].into_iter().chain(found.proviso.iter().map(|_| Step::say(SMALLEST_IS_SEEN)));
    Report::new("Likelihood", steps.map(Step::answer).collect(), Value::object([("formula", gathered.into())]))
}

fn gathered_form(found: &Likelihood) -> Form {
    let indicator = (!found.support.is_empty()).then(|| Expr::and(found.support.clone()).indicator().into());
    let product = (!found.product.is_one() || indicator.is_none()).then(|| with_data_last(Form::of(&found.product)));
    Form::product_of(product.into_iter().chain(indicator))
}

/// An exponential with no data stands before the factors that have some, as its term does in ℓ: e^(−nλ) λ^Σx.
fn with_data_last(product: Form) -> Form {
    match product {
        Form::Quotient(above, below) => with_data_last(*above).divided_by(*below),
        Form::Product(mut factors) => {
            let has_data = |factor: &Form| factor.lower().is_some_and(|value| value.has_data());
            let plain = factors.iter().position(|factor| matches!(factor, Form::Exp(_)) && !has_data(factor));
            if let Some(plain) = plain
                && let Some(first) = factors[..plain].iter().position(has_data)
            {
                factors[first..=plain].rotate_right(1);
            }
            Form::Product(factors)
        }
        other => other,
    }
}

fn opening(problem: &Problem) -> Text {
    let blocks = &problem.model.blocks;
    let opening = match &blocks[..] {
        [block] if block.measure == Measure::None => "The likelihood is given.",
        [block] if block.is_once() => {
            "There is one observation, so the likelihood is its density, read as a function of the parameters."
        }
        [_] => "The observations are independent, so their densities multiply.",
        _ => "The samples are independent, and so are the observations in each, so the densities multiply.",
    };
    let mut text = Text::from(if problem.model.parameters.len() == 1 {
        opening.replace("parameters", "parameter")
    } else {
        opening.into()
    });
    if blocks.iter().any(|block| block.censoring.is_some()) {
        text = text.then(text!(" A censored one gives only the chance {} of exceeding its value.", Form::label("S")));
    }
    let support = &problem.likelihood().support;
    if !support.is_empty() {
        let moves = |parameter: &&Symbol| support.iter().any(|condition| condition.has(parameter));
        let movers = Text::listing(problem.model.parameters.iter().filter(moves));
        text = text.then(text!(" The support depends on {}, so its indicator stays in.", movers));
    }
    text
}

/// f(xᵢ; θ), or f(xᵢ; θ)^dᵢ S(xᵢ; θ)^(1 − dᵢ).
fn named_row(problem: &Problem, block: &Block) -> Form {
    let variables = block.variables.iter().map(|variable| Form::from(&variable.symbol)).collect();
    let parameters = problem.model.parameters.iter().filter(|parameter| block.depends_on(parameter));
    let groups: Vec<Vec<Form>> = [variables, parameters.map(Form::from).collect()]
        .into_iter()
        .filter(|group: &Vec<Form>| !group.is_empty())
        .collect();
    let applied = |name: &str| Form::Apply(Box::new(Form::Label(Label::new(name))), groups.clone());
    censored(block, applied(&block.name), |_| applied("S"))
}

fn written_row(problem: &Problem, block: &Block) -> Form {
    let row = censored(block, block.written.clone(), |survival| survival.into());
    let shown = block
        .density
        .factors()
        .iter()
        .filter_map(|factor| factor.as_call(Function::Ind))
        .flat_map(|condition| condition[0].conjuncts());
    let mut conditions = support::for_one_row(problem.context(), block);
    conditions.retain(|condition| !shown.clone().any(|own| own == condition));
    match conditions.is_empty() {
        true => row,
        false => Form::product_of(
            (!block.density.is_one()).then_some(row).into_iter().chain([Expr::and(conditions).indicator().into()]),
        ),
    }
}

fn censored(block: &Block, density: Form, survival: impl Fn(&Expr) -> Form) -> Form {
    let Some(censoring) = &block.censoring else { return density };
    Form::Product(vec![
        density.raised(&censoring.indicator),
        survival(&censoring.survival).raised(Expr::one() - &censoring.indicator),
    ])
}

pub fn loglik(problem: &Problem) -> Report {
    problem.shown.loglik.set(true);
    let formula = Form::sum_of(&problem.likelihood().terms);
    Report::new("Log-likelihood", vec![loglik_step(problem).answer()], Value::object([("formula", formula.into())]))
}

pub(super) fn loglik_step(problem: &Problem) -> Step {
    let (model, found) = (&problem.model, problem.likelihood());
    let reason = match found.support.is_empty() {
        true => "Take logs, which turns the product into a sum.".into(),
        false => {
            text!("Take logs where the likelihood is positive, that is, where {}.", Expr::and(found.support.clone()))
        }
    };
    let directly = model.blocks.iter().map(|block| block.sample.sum(&block.row_likelihood().log())).sum();
    Step::show(reason, loglik_label(&model.parameters))
        .equals(Form::Call(Function::Log, vec![likelihood_label(&model.parameters)]))
        .equals(Form::sum_of(&found.terms))
        .claiming(Claim::Equal(directly, found.log.clone()))
}
