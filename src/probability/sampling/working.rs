//! What every piece of working about a statistic needs: its name, its provisos and its check.

use crate::algebra::Context;
use crate::derivation::{Body, Form, Step, Text};
use crate::expr::{Expr, Head, Relation, Role, Symbol};
use crate::probability::integration;
use crate::probability::model::Model;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

const SMALL_SIZES: i64 = 5;
const ROUNDING: f64 = 1e-13;

/// A statistic or a function of the parameters, with what the text calls it.
#[derive(Clone, Debug)]
pub struct Named {
    pub shown: Form,
    pub value: Expr,
}

impl From<&Expr> for Named {
    fn from(value: &Expr) -> Self {
        Self { shown: value.into(), value: value.clone() }
    }
}

impl Named {
    /// As it is shown outside an operator, with data in capitals.
    pub fn random(&self) -> Form {
        Form::random(&self.shown)
    }
}

pub fn is_finite(value: &Expr) -> bool {
    !value.is_infinite() && !value.is_fault()
}

/// Finite, with no integral or series left in it.
pub fn is_closed(value: &Expr) -> bool {
    is_finite(value) && integration::is_closed_form(value)
}

/// The name of a statistic's density, which is not the model's.
pub fn density_name(model: &Model) -> Form {
    Form::label(if model.blocks.iter().any(|block| block.name == "g") { "f" } else { "g" })
}

/// Adds the steps that do not repeat an earlier one.
pub fn append_new(steps: &mut Vec<Step>, more: impl IntoIterator<Item = Step>) {
    let repeats = |a: &Step, b: &Step| {
        a.reason == b.reason
            && match (&a.body, &b.body) {
                (Body::Chain(first, links), Body::Chain(other, others)) => first == other && links == others,
                (Body::Lines(lines), Body::Lines(others)) => lines == others,
                (Body::Empty, Body::Empty) => true,
                _ => false,
            }
    };
    for step in more {
        if !steps.iter().any(|earlier| repeats(earlier, &step)) {
            steps.push(step);
        }
    }
}

/// The conditions less those that the context or the others imply.
pub fn strongest(context: &Context, conditions: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
    let open = undecided(context, &Expr::and(conditions));
    integration::strongest(context, open.iter().map(|part| solved(context, part)).collect())
}

/// n/2 − 3/2 > 0 as n > 3.
fn solved(context: &Context, condition: &Expr) -> Expr {
    let Some((left, relation, right)) = condition.as_relation().filter(|parts| parts.1 != Relation::NotEqual) else {
        return condition.clone();
    };
    let gap = context.expand(&(left - right));
    let gap = if gap.symbols().len() > 1 { context.expand(&context.without_signed_factors(&gap)) } else { gap };
    let (number, rest) = gap.split_terms(|term| !term.has_symbol());
    if let [symbol] = rest.symbols().as_slice()
        && (rest.derivative(symbol).has(symbol) || relation == Relation::Greater && symbol.role() == Role::Size)
        && let Some(range) = context.solve_condition(condition, symbol)
    {
        return Expr::and(undecided(context, &range.between_ends(&symbol.expr())));
    }
    let Some(first) =
        rest.terms().first().map(|term| term.coefficient_and_factors().0).filter(|first| !first.is_zero())
    else {
        return condition.clone();
    };
    if rest.terms().len() > 1 && relation != Relation::Equal {
        let is_turned = matches!(relation, Relation::Less | Relation::LessEqual);
        let (gap, relation) =
            if is_turned { ((rest + number).negated(), relation.flipped()) } else { (rest + number, relation) };
        let is_whole = relation == Relation::Greater && context.facts().is_whole(&gap);
        let (gap, relation) = if is_whole { (gap - 1, Relation::GreaterEqual) } else { (gap, relation) };
        let (left, right) = gap.split_terms(|term| term.has_symbol() && !term.looks_negative());
        return left.related(relation, right.negated());
    }
    let unit = Expr::number(first.recip());
    rest.distribute(&unit).related(if first.is_negative() { relation.flipped() } else { relation }, -number * unit)
}

/// The conditions, with the sizes below which one of the values divides by zero: n ≥ 2 for 1/(n − 1) and 1/Σ(x − x̄)².
pub fn with_sizes_that_divide(context: &Context, conditions: Vec<Expr>, values: &[&Expr]) -> Vec<Expr> {
    let (mut needed, mut seen) = (Vec::new(), FxHashSet::default());
    let mut parts: Vec<&Expr> = values.to_vec();
    while let Some(part) = parts.pop() {
        parts.extend(part.args().iter().filter(|arg| !arg.args().is_empty() && seen.insert(*arg)));
        let (Head::Pow, [base, exponent]) = (part.head(), part.args()) else { continue };
        if !base.is_sum() && !base.has_aggregate() || base.has_data() || base.has_parameter() {
            continue;
        }
        for size in base.symbols().iter().filter(|symbol| symbol.role() == Role::Size) {
            let may_divide = |small: i64| !context.sign(&exponent.substitute(size, &small.into())).is_nonnegative();
            let last = (1..=SMALL_SIZES).rfind(|&small| may_divide(small) && vanishes_at(context, base, size, small));
            needed.extend(last.map(|small| size.expr().at_least(small + 1)));
        }
    }
    if needed.is_empty() { conditions } else { strongest(context, [needed, conditions].concat()) }
}

/// Whether the value is 0 at this size, even for covariates in general position.
fn vanishes_at(context: &Context, value: &Expr, size: &Symbol, small: i64) -> bool {
    if !value.has_aggregate() {
        return value.substitute(size, &small.into()).is_zero();
    }
    let Some(mut point) = context.points().first().cloned() else { return false };
    point.set(size, small as f64);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for column in context.facts().symbols() {
        if column.row_of().is_some_and(|block| context.facts().size(block) == Some(&size.expr())) {
            point.set_column(&column, (0..small).map(|_| random.random()).collect());
        }
    }
    point.value(value).abs() <= ROUNDING * point.magnitude(value)
}

/// "for n > 2", or nothing.
pub fn proviso(conditions: &[Expr]) -> Text {
    if conditions.is_empty() { Text::default() } else { Text::from("for ").then(Text::listing(conditions)) }
}

/// The step with its conditions, if it passes the numeric check where they hold.
pub fn checked(context: &Context, step: Step, conditions: &[Expr]) -> Option<Step> {
    let mut step = if conditions.is_empty() { step } else { step.provided(proviso(conditions)) };
    let all = Expr::and(conditions.to_vec());
    if context.points().iter().all(|point| point.holds(&all) == Some(true)) {
        step.check(context.points()).ok()?;
    } else {
        step.check(context.assuming(&all).points()).ok()?;
    }
    Some(step)
}

/// A coefficient before a form, with its sign in front.
pub fn times(coefficient: &Expr, form: Form) -> Form {
    match coefficient {
        _ if coefficient.is_one() => form,
        _ if coefficient.looks_negative() => times(&-coefficient, form).negative(),
        _ => Form::Product(vec![coefficient.into(), form]),
    }
}

/// A dummy whose name is neither declared in the context nor in the other expressions.
pub fn fresh_in(context: &Context, preferred: &str, others: &[Expr]) -> Symbol {
    let declared: Vec<Expr> = context.facts().symbols().iter().map(Symbol::expr).collect();
    Symbol::fresh(preferred, &declared.iter().chain(others).collect::<Vec<_>>())
}

/// The parts of the condition that the context does not already make sure of.
pub fn undecided(context: &Context, condition: &Expr) -> Vec<Expr> {
    condition.conjuncts().iter().filter(|part| context.decide(part) != Some(true)).cloned().collect()
}

/// Takes off the last step, if it states this and nothing else.
pub fn without_repeat(steps: &mut Vec<Step>, statement: &Form) -> Option<Step> {
    steps.pop_if(|step| matches!(&step.body, Body::Lines(lines) if lines == std::slice::from_ref(statement)))
}

/// Two laws that are stated one after the other for one reason share it.
pub fn join_same_reason(steps: &mut Vec<Step>) {
    steps.dedup_by(|later, earlier| match (&mut earlier.body, &mut later.body) {
        (Body::Lines(lines), Body::Lines(more)) if earlier.reason == later.reason => {
            lines.append(more);
            true
        }
        _ => false,
    });
}
