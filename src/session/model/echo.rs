//! The model said back as a textbook would state it: the sample, its density, the support and the space.

use crate::algebra::Facts;
use crate::derivation::{Form, Link, Report, Step, Text, Value};
use crate::expr::{Domain, Expr, Relation, Role, Symbol};
use crate::probability::model::{Assembled, Block, Measure, Model, Variable};
use crate::text;

/// `laws` has `Family(...)` for each block that was named, and `values` each `r = 5`.
pub fn echo(assembled: &Assembled, laws: &[Option<Form>], values: &[Form]) -> Report {
    let model = &assembled.model;
    let mut steps = Vec::new();
    for (index, (block, (before, after))) in model.blocks.iter().zip(&assembled.working).enumerate() {
        let introduction = introduction(block, laws[index].as_ref(), index > 0);
        let noun = match block.measure {
            Measure::Discrete => "probability function",
            Measure::Continuous => "density",
            Measure::None => "",
        };
        let reason = match (block.measure, before.is_empty()) {
            (Measure::None, _) => introduction,
            (_, true) => text!("{}, with {}", introduction, noun),
            (_, false) => {
                steps.push(Step::say(introduction.then(".")));
                steps.extend(before.iter().cloned());
                text!("So the {} is", noun)
            }
        };
        steps.push(density_line(reason, block, &model.parameters).answer());
        steps.extend(after.iter().cloned());
    }
    let sentences = [space_sentence(assembled, laws.contains(&None)), known_sentence(model, values)];
    let sentences = sentences.into_iter().flatten().reduce(|first, second| text!("{} {}", first, second));
    steps.extend(sentences.map(|sentences| Step::say(sentences).answer()));
    Report::new("Model", steps, result(model))
}

fn introduction(block: &Block, law: Option<&Form>, is_further: bool) -> Text {
    let variables = Form::random(Form::tuple(block.variables.iter().map(|variable| &variable.symbol)));
    let subject = law.map_or(variables.clone(), |law| variables.linked(Link::Distributed, law));
    let subject = block.indexed(subject);
    let further = if block.is_once() { "Independently, there is" } else { "Independently, there are" };
    let start = if is_further { further } else { "The data are" };
    let opening = match (block.is_once(), block.covariates.is_empty()) {
        _ if block.measure == Measure::None => return "The likelihood is given directly.".into(),
        (true, _) => text!("{} one observation of {}", start, subject),
        (_, true) => text!("{} {} independent observations of {}", start, &block.sample.size, subject),
        (_, false) => text!("{} {} independent observations {}", start, &block.sample.size, subject),
    };
    match &block.censoring {
        Some(censoring) => text!("{}, censored on the right where {}", opening, censoring.indicator.expr().equals(0)),
        None => opening,
    }
}

/// f(x; θ) = …, for x in the support.
fn density_line(reason: Text, block: &Block, parameters: &[Symbol]) -> Step {
    let variables: Vec<Form> = block.variables.iter().map(|variable| (&variable.symbol).into()).collect();
    let parameters: Vec<Form> = parameters.iter().filter(|symbol| block.depends_on(symbol)).map(Form::from).collect();
    let groups = [variables, parameters].into_iter().filter(|group| !group.is_empty()).collect();

    let step = Step::show(reason, block.indexed(Form::Apply(Box::new(Form::label(&block.name)), groups)))
        .equals(block.indexed(block.written.clone()));
    match support(block) {
        support if support.is_empty() => step,
        support => step.provided(text!("for {}", block.indexed(Form::one_or(support, Form::List)))),
    }
}

fn support(block: &Block) -> Vec<Form> {
    if let Some(total) = fixed_total(block) {
        let counts = block.variables.iter().map(|variable| &variable.symbol);
        let each = Form::membership(&Expr::zero(), &Domain::whole_numbers(0, Expr::infinity()));
        let Form::Relation(_, whole_numbers) = each else { return Vec::new() };
        return vec![
            Form::Relation(Box::new(Form::List(counts.clone().map(Form::from).collect())), whole_numbers),
            Form::sum_of(counts).equals(total),
        ];
    }
    let is_implied = |variable: &&Variable| {
        variable.domain == Domain::default()
            && block.constraints.iter().any(|constraint| constraint.has(&variable.symbol))
    };
    let ranges = block
        .variables
        .iter()
        .filter(|variable| !is_implied(variable))
        .map(|variable| range(&variable.symbol, &variable.domain));
    ranges.chain(block.constraints.iter().map(Form::from)).collect()
}

/// The total of counts that may be shared out in any way.
fn fixed_total(block: &Block) -> Option<Expr> {
    let (last, others) = block.variables.split_last().filter(|(_, others)| !others.is_empty())?;
    let mut left = others[0].domain.to();
    for Variable { symbol, domain } in others {
        (*domain == Domain::whole_numbers(0, &left)).then_some(())?;
        left = left - symbol.expr();
    }
    (last.domain.listed == Some(vec![left]) && block.constraints.is_empty()).then(|| others[0].domain.to())
}

fn range(symbol: &Symbol, domain: &Domain) -> Form {
    match domain.listed.as_deref() {
        Some([only]) => Form::from(symbol).linked(Link::EQUALS, only),
        _ => Form::membership(&symbol.expr(), domain),
    }
}

fn other_conditions(facts: &Facts, test: impl Fn(&Expr) -> bool) -> Vec<Form> {
    facts
        .conditions()
        .iter()
        .filter(|condition| !condition.has_data() && test(condition))
        .map(stated_condition)
        .collect()
}

/// With θ² > 0 as θ ≠ 0, and a covariate with its index.
fn stated_condition(condition: &Expr) -> Form {
    match condition.as_relation() {
        Some((square, Relation::Greater, zero)) if zero.is_zero() && square.exponent() == Expr::int(2) => {
            square.base().related(Relation::NotEqual, zero).into()
        }
        _ => Form::row(condition),
    }
}

fn space_sentence(assembled: &Assembled, is_typed: bool) -> Option<Text> {
    let (model, facts) = (&assembled.model, assembled.model.context.facts());
    let conditions = other_conditions(facts, Expr::has_parameter);
    let is_implied = |symbol: &&Symbol| {
        facts.domain(symbol) == Domain::default()
            && facts.conditions().iter().any(|condition| condition.has(symbol) && !condition.has_data())
    };
    let ranges =
        model.parameters.iter().filter(|symbol| !is_implied(symbol)).map(|symbol| range(symbol, &facts.domain(symbol)));
    let space = Text::listing(ranges.chain(conditions));
    let is_worked_out = is_typed && model.parameters.iter().any(|symbol| assembled.narrowed.contains(symbol));
    let source = if is_worked_out { ", as the formula requires" } else { "" };
    (!model.parameters.is_empty()).then(|| text!("The parameter space is {}{}.", space, source))
}

fn known_sentence(model: &Model, values: &[Form]) -> Option<Text> {
    let facts = model.context.facts();
    // "a and b > 0" would seem to say something of a.
    let is_free = |symbol: &Symbol| facts.domain(symbol) == Domain::default();
    let stated = |symbol: &Symbol, is_alone: bool| match is_alone && is_free(symbol) {
        true => Form::from(symbol),
        false => range(symbol, &facts.domain(symbol)),
    };
    let is_bounded_size = |symbol: &Symbol| {
        symbol.role() == Role::Size && facts.domain(symbol) != Domain::whole_numbers(1, Expr::infinity())
    };
    let sizes: Vec<Symbol> = facts.symbols().into_iter().filter(is_bounded_size).collect();
    let conditions = other_conditions(facts, |condition| !condition.has_parameter());
    let are_bare = model.constants.iter().all(is_free) && sizes.is_empty() && values.is_empty();
    let constants = model.constants.iter().chain(&sizes).map(|symbol| stated(symbol, are_bare));
    let constants: Vec<Form> = constants.chain(values.iter().cloned()).chain(conditions).collect();
    let covariates = || model.blocks.iter().flat_map(|block| &block.covariates).map(|covariate| &covariate.symbol);
    let are_bare = covariates().all(is_free);
    let covariates: Vec<Form> = covariates().map(|symbol| Form::row(stated(symbol, are_bare))).collect();
    match (constants.is_empty(), covariates.is_empty()) {
        (true, true) => None,
        (false, true) => Some(text!("Known: {}.", Text::listing(constants))),
        (true, false) => Some(text!("Known for each observation: {}.", Text::listing(covariates))),
        (false, false) => {
            Some(text!("Known: {}; and for each observation, {}.", Text::listing(constants), Text::listing(covariates)))
        }
    }
}

fn result(model: &Model) -> Value {
    let names = |variables: &[Variable]| {
        Value::names(&variables.iter().map(|variable| variable.symbol.clone()).collect::<Vec<_>>())
    };
    let sample = |block: &Block| {
        let inside = block.variables.iter().map(|variable| variable.domain.contains(&variable.symbol.expr()));
        let support = Expr::and(inside.chain(block.constraints.iter().cloned()));
        Value::object([
            ("variables", names(&block.variables)),
            ("covariates", names(&block.covariates)),
            ("size", (&block.sample.size).into()),
            ("density", (&block.density).into()),
            ("support", support.conjuncts().to_vec().into()),
        ])
    };
    Value::object([
        ("parameters", Value::names(&model.parameters)),
        ("space", model.space.clone().into()),
        ("known", Value::names(&model.constants)),
        ("samples", Value::List(model.blocks.iter().map(sample).collect())),
    ])
}
