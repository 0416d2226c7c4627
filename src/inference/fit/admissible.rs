//! Whether data can have come from the model, for any value of its parameters.

use super::data::{Data, Observations, number_of};
use super::summaries::Summaries;
use crate::algebra::{Context, Facts};
use crate::derivation::{Form, Text};
use crate::expr::{Aggregate, Domain, Expr, Relation, Symbol};
use crate::numeric::program::Program;
use crate::probability::model::Model;
use crate::text;

/// A value that the model rules out.
pub struct Violation {
    /// The block and the row, counted from 0.
    pub row: Option<(u8, usize)>,
    pub cause: Text,
}

/// A condition, as it is tested and as it is shown.
type Rule = (Expr, Form);

fn rules(model: &Model, facts: &Facts) -> Vec<Rule> {
    let membership =
        |symbol: &Symbol, domain: &Domain| (domain.contains(&symbol.expr()), Form::membership(&symbol.expr(), domain));
    let mut rules: Vec<Rule> = facts.symbols().iter().map(|symbol| membership(symbol, &facts.domain(symbol))).collect();
    for block in &model.blocks {
        let indicator = block.censoring.iter().map(|censoring| &censoring.indicator);
        rules.extend(indicator.map(|indicator| membership(indicator, &Domain::list(vec![Expr::zero(), Expr::one()]))));
    }
    let constraints = model.blocks.iter().flat_map(|block| &block.constraints);
    rules.extend(facts.conditions().iter().chain(constraints).map(|condition| (condition.clone(), condition.into())));
    rules.retain(|(condition, _)| !condition.has_parameter() && !condition.has_aggregate() && condition.has_symbol());
    rules
}

fn cause(values: Vec<Form>, (condition, shown): &Rule) -> Text {
    let place = if condition.has_data() { "is outside the support" } else { "is not allowed" };
    text!("{} {}: the model needs {}", Form::List(values), place, shown)
}

/// Fills in each constant that the other values fix, as the counts of a multinomial sample fix their total.
pub fn imply_constants(model: &Model, data: &mut Data) {
    let stale = std::mem::take(&mut data.implied);
    data.scalars.retain(|(symbol, _)| !stale.contains(symbol));
    if model.constants.iter().all(|constant| data.scalar(constant).is_some()) {
        return;
    }
    for (condition, _) in rules(model, &model.context.facts().without_moving_support()) {
        let condition = condition.substitute_all(&data.scalars);
        if let (Some((left, Relation::Equal, right)), [constant]) = (condition.as_relation(), &condition.symbols()[..])
            && model.constants.contains(constant)
            && let Some([root]) = model.context.solve(&(left - right), constant).as_deref()
        {
            data.set_scalar(constant, root.value.clone());
            data.implied.push(constant.clone());
        }
    }
}

/// Conditions on a symbol that has no value yet are passed over.
pub fn first_violation(model: &Model, data: &Data) -> Option<Violation> {
    let facts = model.context.facts().without_moving_support();
    let point = data.point();
    let of_rule = |rule: &Rule| {
        let condition = rule.0.substitute_all(&data.scalars);
        let scalars = || data.scalars.iter().filter(|(symbol, _)| rule.0.has(symbol));
        let mut values: Vec<Form> =
            scalars().map(|(symbol, value)| Form::from(symbol).equals(shown_number(value))).collect();
        let Some(block) = condition.free_block() else {
            return (point.holds(&condition) == Some(false))
                .then(|| Violation { row: None, cause: cause(values, rule) });
        };
        let sample =
            data.sample(block).filter(|sample| condition.symbols().iter().all(|own| sample.symbols.contains(own)))?;
        let row = first_failing_row(&condition, sample)?;
        let cells = sample.symbols.iter().zip(&sample.columns).filter(|(symbol, _)| condition.has(symbol));
        values.splice(0..0, cells.rev().map(|(symbol, column)| Form::from(symbol).equals(shown_float(column[row]))));
        Some(Violation { row: Some((block, row)), cause: cause(values, rule) })
    };
    let mut violations: Vec<Violation> = rules(model, &facts).iter().filter_map(of_rule).collect();
    violations.sort_by_key(|violation| violation.row);
    violations
        .into_iter()
        .next()
        .or_else(|| impossible_summary(model, data, facts).map(|cause| Violation { row: None, cause }))
}

fn first_failing_row(condition: &Expr, sample: &Observations) -> Option<usize> {
    let mut first = None;
    let program = Program::compile(std::slice::from_ref(condition), &[], &sample.symbols);
    program.scan(&[], sample.rows(), |holds, start| {
        if first.is_none() && holds.contains(&0.0) {
            let counts = |row: usize| sample.weights.as_ref().is_none_or(|weights| weights[row] > 0.0);
            first = (start..start + holds.len()).find(|&row| holds[row - start] == 0.0 && counts(row));
        }
    });
    first
}

/// A number with the digits that it has, and no padding.
pub fn shown_float(value: f64) -> Form {
    let digits =
        format!("{:e}", value.abs()).bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    if value.fract() == 0.0 && value.abs() < 1e15 { Form::from(value as i64) } else { Form::Float(value, digits) }
}

/// A typed value: a decimal where that is exact and short, else as it is.
pub fn shown_number(value: &Expr) -> Form {
    let places = 13 - number_of(value).abs().log10().clamp(-300.0, 300.0) as i64;
    let is_decimal = value.as_number().is_some() && (value * Expr::int(10).pow(places)).as_i64().is_some();
    if is_decimal { shown_float(number_of(value)) } else { value.into() }
}

fn impossible_summary(model: &Model, data: &Data, facts: Facts) -> Option<Text> {
    if data.summaries.is_empty() {
        return None;
    }
    let context = Context::new(facts, model.context.budget());
    for (statistic, value) in &data.summaries {
        let (sign, number) = (context.sign(statistic), number_of(value));
        let need = match () {
            _ if sign.is_positive() && number <= 0.0 => "positive",
            _ if sign.is_nonnegative() && number < 0.0 => "at least 0",
            _ if sign.is_nonpositive() && number > 0.0 => "at most 0",
            _ if context.facts().is_whole(statistic) && number.fract() != 0.0 => "a whole number",
            _ => continue,
        };
        return Some(text!("{} is impossible: it must be {}", Form::from(statistic).equals(shown_number(value)), need));
    }
    let summaries = match Summaries::new(&model.context, data) {
        Ok(summaries) => summaries,
        Err(statistic) => return Some(text!("the value of {} contradicts the other summaries", statistic)),
    };
    let blocks = model.blocks.iter().filter(|block| data.is_summarised(block.sample.block));
    let mut variables =
        blocks.flat_map(|block| block.variables.iter().map(move |variable| (&block.sample, &variable.symbol)));
    variables.find_map(|(sample, symbol)| {
        let (x, domain) = (symbol.expr(), context.facts().domain(symbol));
        let places = [Aggregate::Min, Aggregate::Mean, Aggregate::Max].map(|aggregate| sample.aggregate(aggregate, &x));
        let inside = places.iter().map(|place| domain.between_ends(place));
        let ordered = [(0, 1), (1, 2), (0, 2)].map(|(low, high)| places[low].at_most(&places[high]));
        let spread = sample.mean(&x.pow(2)).at_least(places[1].pow(2));
        let by_jensen =
            [sample.mean(&x.log()).at_most(places[1].log()), sample.mean(&x.recip()).at_least(places[1].recip())];
        let by_jensen = by_jensen.into_iter().filter(|_| context.sign(&x).is_positive());
        let all = Expr::and(inside.chain(ordered).chain([spread]).chain(by_jensen));
        let fails = |condition: &&Expr| {
            let sides = condition.args().iter().map(|side| summaries.value(side)).collect::<Option<Vec<_>>>();
            sides.is_some_and(|sides| number_of(&Expr::build(condition.head(), sides)) == 0.0)
        };
        Some(text!("these summaries are impossible: every sample has {}", all.conjuncts().iter().find(fails)?))
    })
}
