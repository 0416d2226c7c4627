//! A typed density, and the support that its formula or its clauses give it.

use super::declarations::Declarations;
use crate::derivation::Form;
use crate::expr::{Domain, Expr, Function, Relation, Symbol};
use crate::probability::model::{DraftBlock, Measure, Origin, is_equation, listed_values, said_to_be_whole};
use crate::session::resolve::Resolver;
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{FormulaKind, FormulaLaw, Law, SampleSyntax};

pub fn is_discrete(condition: &Expr) -> bool {
    condition
        .conjuncts()
        .iter()
        .any(|part| said_to_be_whole(part).is_some() || listed_values(part).is_some() || is_equation(part))
}

pub fn measure_of(kind: FormulaKind, support: &[Expr]) -> Measure {
    match kind {
        FormulaKind::Likelihood => Measure::None,
        FormulaKind::Pmf => Measure::Discrete,
        FormulaKind::Cdf if support.iter().any(is_discrete) => Measure::Discrete,
        FormulaKind::Pdf | FormulaKind::Cdf => Measure::Continuous,
    }
}

pub fn draft(
    law: &FormulaLaw,
    sample: &SampleSyntax,
    names: &Declarations,
    index: usize,
    source: &str,
) -> Outcome<DraftBlock> {
    let is_cdf = law.kind == FormulaKind::Cdf;
    if is_cdf && (law.proportional || law.variables.len() != 1) {
        return Err(Failure::new(sample.span, "a distribution function has one variable, and is given with `=`")
            .with_help("give the density with `pdf` instead"));
    }
    let typed = Resolver::new(&names.scope, source)
        .form_and_value(&law.body)
        .map_err(|failure| suggest_parameter(failure, law, source))?
        .0;
    let mut support = Vec::new();
    let written = names.with_values_folded(without_support(typed, is_cdf, &mut support));
    let density = written.lower().unwrap_or_else(Expr::undefined);
    let origin = match law.kind {
        FormulaKind::Cdf => Origin::Cdf,
        _ if law.proportional || law.kind == FormulaKind::Likelihood => Origin::Proportional,
        _ => Origin::Density,
    };
    let name = if is_cdf { "f" } else { &law.function.text };
    let block = names.block(index, name, measure_of(law.kind, &[]), written, density);
    Ok(DraftBlock {
        block,
        origin,
        support,
        truncation: Vec::new(),
        censored_by: names.samples[index].censored_by.clone(),
    })
}

/// An unknown name that is no misspelling was probably left out of the parameters.
fn suggest_parameter(failure: Failure, law: &FormulaLaw, source: &str) -> Failure {
    let name = failure.span.text(source);
    let has_only_listing = matches!(failure.help.0.first(), Some(crate::derivation::Span::Words(help)) if help.starts_with("the model has"));
    let place = if law.kind == FormulaKind::Likelihood { "in the brackets" } else { "after the `;`" };
    match has_only_listing {
        true => failure
            .with_help(format!("list it {place} if it is a parameter, or add `known {name}` if it is a constant")),
        false => failure,
    }
}

/// The formula without the indicators and the cases of 0 that state its support, which go into `support`.
fn without_support(form: Form, is_cdf: bool, support: &mut Vec<Expr>) -> Form {
    match form {
        Form::Call(Function::Ind, condition) if condition[0].lower().is_some_and(|condition| is_region(&condition)) => {
            support.extend(condition[0].lower());
            Form::from(1)
        }
        Form::Product(factors) => {
            let factors = factors.into_iter().map(|factor| without_support(factor, false, support));
            Form::product_of(factors.filter(|factor| *factor != Form::from(1)))
        }
        Form::Quotient(above, below) => without_support(*above, false, support).divided_by(*below),
        Form::Cases(branches) => without_empty_cases(branches, is_cdf, support),
        _ => form,
    }
}

/// Whether the condition is about the variables, and can be a support.
fn is_region(condition: &Expr) -> bool {
    let is_simple = |part: &Expr| part.has_data() && (part.as_relation().is_some() || listed_values(part).is_some());
    condition.has_data() && condition.conjuncts().iter().all(is_simple)
}

fn without_empty_cases(branches: Vec<(Form, Option<Form>)>, is_cdf: bool, support: &mut Vec<Expr>) -> Form {
    let is_outside = |value: &Form| value.lower().is_some_and(|value| value.is_zero() || (is_cdf && value.is_one()));
    let condition_of =
        |condition: &Option<Form>| condition.as_ref().and_then(Form::lower).unwrap_or_else(|| Expr::boolean(true));
    let inside: Vec<usize> = (0..branches.len()).filter(|&index| !is_outside(&branches[index].0)).collect();
    let conditions: Vec<Expr> = inside.iter().map(|&index| condition_of(&branches[index].1)).collect();
    if let [only] = inside[..] {
        let earlier = branches[..only].iter().map(|(_, condition)| condition_of(condition).complement());
        let region = Expr::and(earlier.chain(conditions));
        if is_region(&region) {
            support.push(region);
            return without_support(branches[only].0.clone(), is_cdf, support);
        }
    } else if inside.last().is_some_and(|&last| last + 1 == inside.len()) {
        let any = Expr::or(conditions.iter().cloned());
        support.extend(
            if listed_values(&any).is_some() { Some(any) } else { joined_intervals(&conditions) }.filter(is_region),
        );
        return Form::Cases(
            branches
                .into_iter()
                .filter(|(value, condition)| condition.is_some() || value.lower().is_none_or(|value| !value.is_zero()))
                .collect(),
        );
    }
    Form::Cases(branches)
}

/// 0 < x ≤ 1 and 1 < x < 2, as 0 < x < 2.
fn joined_intervals(conditions: &[Expr]) -> Option<Expr> {
    let is_rising = |part: &Expr| {
        part.as_relation().is_some_and(|(_, relation, _)| matches!(relation, Relation::Less | Relation::LessEqual))
    };
    let ends = conditions.iter().map(|condition| match condition.conjuncts() {
        [lower, upper] if is_rising(lower) && is_rising(upper) && lower.args()[1] == upper.args()[0] => {
            Some((lower, upper))
        }
        _ => None,
    });
    let ends = ends.collect::<Option<Vec<_>>>()?;
    let meets = |pair: &[(&Expr, &Expr)]| {
        pair[0].1.args()[1] == pair[1].0.args()[0] && pair[0].1.args()[0] == pair[1].0.args()[1]
    };
    ends.windows(2).all(meets).then(|| Expr::and([ends[0].0.clone(), ends[ends.len() - 1].1.clone()]))
}

/// Once the support's conditions are all in: settles whether the variables are discrete, and fills in what was left out.
pub fn settle_support(draft: &mut DraftBlock, sample: &SampleSyntax) -> Outcome<()> {
    if let Law::Formula(law) = &sample.law {
        draft.block.measure = measure_of(law.kind, &draft.support);
    }
    if draft.block.measure == Measure::Continuous && draft.support.iter().any(is_discrete) {
        let span = sample.support.first().map_or(sample.span, |node| node.span);
        return Err(Failure::new(
            span,
            "a `pdf` is for a continuous variable, but this support is a set of separate values",
        )
        .with_help("write `pmf` for a discrete variable, or give an interval such as `0 < x < 1`"));
    }
    if draft.block.measure != Measure::Discrete {
        return Ok(());
    }
    let says_whole_line = draft.support.iter().any(|condition| condition.truth() == Some(true));
    for variable in &mut draft.block.variables {
        let is_listed =
            |part: &Expr| listed_values(part).is_some_and(|(symbol, _): (&Symbol, _)| *symbol == variable.symbol);
        if draft.support.iter().flat_map(Expr::conjuncts).any(is_listed) {
            continue;
        }
        let is_stated = says_whole_line
            || draft.support.iter().any(|condition| condition.has(&variable.symbol) && !is_equation(condition));
        variable.domain =
            Domain::whole_numbers(if is_stated { -Expr::infinity() } else { Expr::zero() }, Expr::infinity());
    }
    Ok(())
}
