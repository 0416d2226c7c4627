//! A search in which each sum that holds only other parameters goes by a name, since opening it would gain nothing.

use super::matching::is_count;
use super::provisos;
use super::region::Region;
use super::stage::{Found, Peak, Stage};
use crate::algebra::{Context, Sign};
use crate::derivation::{Claim, Form};
use crate::expr::{Aggregate, Expr, Role, Symbol};
use crate::inference::likelihood::is_entangled;

/// A total of more counts than this goes by a name too.
const MAX_COUNTS: usize = 6;

pub(super) fn search(stage: &Stage, search: impl FnOnce(&Stage) -> Option<Found>) -> Option<Found> {
    let is_closed = |part: &Expr| {
        let is_many_counts = part.terms().len() > MAX_COUNTS && part.terms().iter().all(is_multiple_of_count);
        is_many_counts
            || part.as_aggregate().is_some()
                && !part.has(stage.parameter)
                && (part.has_any(stage.named) || is_entangled(stage.context, part, &Expr::has_parameter))
    };
    if !stage.score.any(&is_closed) {
        return search(stage);
    }
    let (varying, fixed) = stage.score.split_terms(|term| term.has(stage.parameter));
    let score = varying + under_one_sum(stage.context, &fixed).unwrap_or(fixed);
    let name = |(index, sum): (usize, Expr)| (Symbol::new(&format!("#{index}"), Role::Datum { block: 0 }), sum);
    let sums: Vec<(Symbol, Expr)> = score.find_all(&is_closed).into_iter().enumerate().map(name).collect();
    let mut facts = stage.context.facts().clone();
    for (name, sum) in &sums {
        let sign = if sum.is_sum() { Sign::NONNEGATIVE } else { stage.context.sign(&sum.args()[0]) };
        facts.declare(name, sign.domain());
    }
    let context = Context::new(facts, stage.context.budget());
    let score = score.rewrite(&|part| Some(sums.iter().find(|(_, sum)| sum == part)?.0.expr()));
    let found = search(&Stage { context: &context, score: &score, region: Region::clone(&stage.region), ..*stage })?;
    let provisos = provisos::tidied(&context, &found.provisos);
    Some(restored(Found { provisos, ..found }, &sums))
}

fn is_multiple_of_count(term: &Expr) -> bool {
    matches!(term.coefficient_and_factors(), (multiple, [count]) if multiple.is_positive() && is_count(count))
}

/// n log s − Σ log(x + s) is −Σ log(1 + x/s), whose sign shows row by row.
fn under_one_sum(context: &Context, terms: &Expr) -> Option<Expr> {
    let [sum] = &terms.find_all(&|part| part.as_aggregate().is_some())[..] else { return None };
    let (Aggregate::Sum, sample, body) = sum.as_aggregate()? else { return None };
    let (with, without) = terms.split_terms(|term| term.contains(sum));
    let weight = Some(with / sum).filter(|weight| !weight.has_aggregate() && !without.is_zero())?;
    let row = context.simplify(&(body + without.distribute(&(&weight * &sample.size).recip())));
    (!row.is_sum()).then(|| weight * sample.sum(&row))
}

fn restored(mut found: Found, sums: &[(Symbol, Expr)]) -> Found {
    let restore = |e: &mut Expr| *e = e.substitute_all(sums);
    match &mut found.peak {
        Peak::Root(value) | Peak::Point(value) => restore(value),
        Peak::Flat(..) | Peak::Nowhere(_) => {}
    }
    found.provisos.iter_mut().for_each(restore);
    for step in &mut found.steps {
        step.change_forms(&|form| with_values(form, &|e| e.substitute_all(sums)));
        for claim in &mut step.claims {
            match claim {
                Claim::Equal(a, b) | Claim::Implies(a, b) => [a, b].into_iter().for_each(restore),
                Claim::Derivative { is, .. } => restore(is),
                Claim::Maximum { .. } => {}
            }
        }
    }
    found
}

/// The form with each symbol changed, inside a hidden meaning too.
fn with_values(form: &Form, change: &dyn Fn(&Expr) -> Expr) -> Form {
    match form {
        Form::Means(shown, value) => Form::Means(shown.clone(), change(value)),
        _ => form.renamed(&|symbol| Some(change(&symbol.expr())).filter(|e| e.as_symbol().is_none()).map(Form::from)),
    }
}
