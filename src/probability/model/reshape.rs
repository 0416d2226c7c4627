//! Densities made from others: by normalising, from a distribution function, by truncation and by censoring.

use super::probe::{constrained_density, has_tractable_total, nested_total};
use super::region::with_solved_limits;
use super::validity::partial_total;
use super::{Block, Censoring, Defect, Measure, Variable};
use crate::algebra::Context;
use crate::derivation::{Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Rational, Relation, Symbol};
use crate::probability::integration::{total, unevaluated};
use crate::text;

/// The most values that truncation may remove for their chance to be subtracted term by term.
const FEW_VALUES: usize = 6;
const REMOVABLE_EFFORT: usize = 5_000;

/// The total over the support as it is written, before anything is worked out.
fn written_total(block: &Block, body: Form) -> Form {
    block.variables.iter().rev().fold(body, |inner, Variable { symbol, domain }| {
        let parts = Box::new([inner, symbol.into(), domain.from().into(), domain.to().into()]);
        if domain.is_discrete() { Form::Series(parts) } else { Form::Integral(parts) }
    })
}

pub fn diverges_unless(condition: &Expr, total: &Expr, context: &Context) -> bool {
    context.assuming(&condition.complement()).points().iter().take(2).any(|point| !point.value(total).is_finite())
}

/// Whether the conditions of a closed form hold over the space, but for its edges. It is a defect if the total
/// diverges where one fails.
fn holds_throughout(conditions: &[Expr], numeric: &Expr, context: &Context) -> Result<bool, Defect> {
    if !conditions.is_empty() && context.assuming(&Expr::and(conditions.iter().cloned())).points().is_empty() {
        return Ok(false);
    }
    let mut holds = true;
    for needed in conditions.iter().filter(|condition| context.decide(condition) != Some(true)) {
        if diverges_unless(needed, numeric, context) {
            return Err(Defect::new(
                text!("the total mass is finite only if {}", needed),
                "add that to the `where` clause",
            ));
        }
        holds &= context.assuming(&needed.complement()).points().is_empty();
    }
    Ok(holds)
}

/// The block's total mass, with the steps that find it.
fn mass(block: &Block, context: &Context, reason: &str) -> Result<(Expr, Vec<Step>), Defect> {
    let body = constrained_density(block);
    let (value, mut steps) = match block.variables.as_slice() {
        [only] => {
            let numeric = nested_total(&body, &block.variables);
            match total(context, &body, &only.symbol, &only.domain) {
                Some(worked) if holds_throughout(&worked.conditions, &numeric, context)? => {
                    (worked.value, worked.steps)
                }
                _ => (numeric, Vec::new()),
            }
        }
        _ => {
            let solved = with_solved_limits(block, context);
            let (inner, left) = partial_total(solved.as_ref().unwrap_or(block), context);
            (nested_total(&inner, left), Vec::new())
        }
    };
    let is_open = value.has_integral();
    let never_evaluates = || {
        !context.points().is_empty() && context.points().iter().take(2).all(|point| !point.value(&value).is_finite())
    };
    if value.is_infinite() || value.is_fault() || (is_open && has_tractable_total(block) && never_evaluates()) {
        return Err(Defect::new(
            "the total mass is infinite, so no constant can normalise it",
            "check the support (`for`) and the parameter space (`where`)",
        ));
    }
    let value = context.simplify(&value);
    if value.is_zero() {
        return Err(Defect::new(
            "the total mass is zero: there is no probability on this support",
            "check the support",
        ));
    }
    match steps.first_mut() {
        Some(first) => first.reason = text!("{} {}", reason, &first.reason),
        None if is_open => {}
        None if block.variables.iter().any(|variable| variable.domain.listed.is_some()) => {
            steps.push(Step::show(reason, &value))
        }
        None => steps.push(Step::show(reason, written_total(block, block.written.clone())).equals(&value).unasserted()),
    }
    Ok((value, steps))
}

/// The constant stands before the formula as it was typed, or under it, unless something cancels.
fn divide(block: &mut Block, divisor: &Expr, context: &Context) {
    let written = std::mem::replace(&mut block.written, 1.into());
    let is_fraction =
        |e: &Expr| e.exponent().looks_negative() || e.as_number().is_some_and(|number| !number.is_integer());
    let is_constant_first = divisor.as_number().is_some()
        || divisor.factors().iter().flat_map(|factor| factor.base().factors().iter().chain([factor])).any(is_fraction);
    let factor = if is_constant_first { with_roots_opened(&divisor.recip(), context) } else { divisor.recip() };
    let is_shared = |own: &Expr| block.density.factors().iter().any(|other| other.base() == own.base());
    let has_merged = written == 1.into() || factor.factors().iter().any(is_shared);
    let (varying, constant) = (&block.density * &factor).split_factors(Expr::has_data);
    let may_cancel = constant != factor && !constant.any(&|e| e.as_exp().is_some());
    let simpler = may_cancel.then(|| context.simplify(&constant)).filter(|simpler| simpler.size() < constant.size());
    let is_rewritten = has_merged || simpler.is_some() || is_constant_first && matches!(written, Form::Quotient(..));
    block.density = varying * simpler.unwrap_or(constant);
    block.written = match written {
        _ if is_rewritten => (&block.density).into(),
        _ if is_constant_first => Form::product_of([Form::of(&factor), written]),
        Form::Quotient(above, below) => above.divided_by(Form::product_of([*below, divisor.into()])),
        _ => written.divided_by(divisor),
    };
}

/// 1/√(π/θ³) as θ^(3/2)/√π.
fn with_roots_opened(product: &Expr, context: &Context) -> Expr {
    let opened = |factor: &Expr| match factor.base().factors() {
        parts
            if factor.exponent().looks_negative()
                && parts.iter().any(|part| part.exponent().looks_negative())
                && parts.iter().all(|part| context.sign(part.base()).is_positive()) =>
        {
            parts.iter().map(|part| part.base().pow(part.exponent() * factor.exponent())).product()
        }
        _ => factor.clone(),
    };
    product.factors().iter().map(opened).product()
}

/// Divides the density by its total.
pub fn normalise(
    block: &mut Block,
    context: &Context,
    before: &mut Vec<Step>,
    after: &mut Vec<Step>,
) -> Result<(), Defect> {
    let (constant, steps) = mass(block, context, "The normalising constant is one over the total of the formula.")?;
    divide(block, &constant, context);
    before.extend(steps);
    after.extend(removable_points(&constant, context));
    Ok(())
}

/// A total is finite throughout the space, so where its formula divides by 0 it has a limit, as (e^θ − 1)/θ has.
fn removable_points(total: &Expr, context: &Context) -> Option<Step> {
    let is_at_risk = |factor: &&Expr| {
        factor.exponent().as_number().is_some_and(Rational::is_negative) && !context.sign(factor.base()).is_nonzero()
    };
    let zeros = |factor: &Expr| {
        let symbol = factor.symbols().into_iter().max_by_key(Symbol::is_parameter)?;
        let roots = context.budget().within(REMOVABLE_EFFORT, || context.solve(factor.base(), &symbol))?;
        Some(roots.iter().map(|root| symbol.expr().equals(&root.value)).collect::<Vec<_>>())
    };
    let mut points: Vec<Expr> = total.factors().iter().filter(is_at_risk).filter_map(zeros).flatten().collect();
    points.retain(|point| context.decide(point) != Some(false));
    let words = "At {} the constant is 0/0, and stands for its limit.";
    (!points.is_empty()).then(|| Step::say(text!(words, Form::one_or(&points, Form::Or))).answer())
}

/// Renormalises a block whose support has been cut down from that of `whole`.
pub fn renormalise_truncated(block: &mut Block, whole: &Block, context: &Context) -> Result<Vec<Step>, Defect> {
    const REASON: &str = "Only part of the support is seen, so the density is divided by the probability of that part.";
    let (chance, steps) = match removed_values(block, whole) {
        Some(removed) => {
            let symbol = &block.variables[0].symbol;
            let lost: Expr = removed.iter().map(|value| block.density.substitute(symbol, value)).sum();
            let chance = context.simplify(&(lost.negated() + 1));
            let missed = removed.iter().map(|value| Form::probability(symbol.expr().equals(value)).negative());
            let step = Step::show(REASON, Form::sum_of([1.into()].into_iter().chain(missed))).equals(&chance);
            (chance, if removed.is_empty() { Vec::new() } else { vec![step] })
        }
        None => mass(block, context, REASON)?,
    };
    if !chance.is_one() {
        divide(block, &chance, context);
    }
    Ok(steps)
}

/// The values that were cut from the ends of a run of whole numbers, if they are few.
fn removed_values(block: &Block, whole: &Block) -> Option<Vec<Expr>> {
    let ([kept], [all]) = (block.variables.as_slice(), whole.variables.as_slice()) else { return None };
    if !all.domain.whole || kept.domain.listed.is_some() || block.constraints != whole.constraints {
        return None;
    }
    let gap = |outer: Expr, inner: Expr, is_lower: bool| match (outer == inner, is_lower) {
        (true, _) => Some(Vec::new()),
        (_, true) => Domain::whole_numbers(outer, inner - 1).members(),
        (_, false) => Domain::whole_numbers(inner + 1, outer).members(),
    };
    let removed =
        [gap(all.domain.from(), kept.domain.from(), true)?, gap(all.domain.to(), kept.domain.to(), false)?].concat();
    (removed.len() <= FEW_VALUES).then_some(removed)
}

/// Replaces a distribution function, held as the block's density, by the density that it has.
pub fn differentiate_cdf(block: &mut Block, context: &Context) -> Step {
    let Variable { symbol, domain } = block.variables[0].clone();
    let (cdf, at) = (block.density.clone(), |value: &Expr| block.density.substitute(&symbol, value));
    let (reason, shown, density) = if let Some(members) = &domain.listed {
        let below = [Expr::zero()].into_iter().chain(members.iter().map(at));
        let jumps = members
            .iter()
            .zip(below)
            .map(|(member, below)| (context.simplify(&(at(member) - below)), symbol.expr().equals(member)));
        let density = Expr::cases(jumps);
        ("The probabilities are the jumps of the distribution function.", Form::from(&density), density)
    } else if block.measure == Measure::Discrete {
        let (first, before) = (domain.from(), at(&(symbol.expr() - 1)));
        let jump = context.simplify(&(&cdf - &before));
        let starts_from_zero = first.is_infinite() || context.is_zero(&at(&(&first - 1)));
        let density = match starts_from_zero {
            true => jump,
            false => Expr::cases([(at(&first), symbol.expr().equals(first)), (jump, Expr::boolean(true))]),
        };
        ("The probabilities are the jumps of the distribution function.", Form::from(&density), density)
    } else {
        let shown = Form::Derivative { of: Box::new(block.written.clone()), by: vec![symbol.clone()], partial: false };
        (
            "The density is the derivative of the distribution function.",
            shown,
            context.simplify(&cdf.derivative(&symbol)),
        )
    };
    block.written = (&density).into();
    (block.density, block.cdf) = (density, Some(cdf));
    Step::show(reason, Form::label("f").at([&symbol])).equals(shown).equals(&block.density)
}

/// Adds the survival function, from the distribution function if that was given.
pub fn censor(block: &mut Block, indicator: Symbol, context: &Context) -> Step {
    let Variable { symbol, domain } = &block.variables[0];
    let dummy = Symbol::fresh("u", &[&block.density]);
    let body = constrained_density(block).substitute(symbol, &dummy.expr());
    let (above, body) = match &domain.listed {
        Some(_) => (domain.clone(), Expr::cases([(body, dummy.expr().above(symbol))])),
        None if domain.whole => (Domain { lower: Bound::closed(symbol.expr() + 1), ..domain.clone() }, body),
        None => (Domain { lower: Bound::open(symbol), ..domain.clone() }, body),
    };
    let written = unevaluated(&body, &dummy, &above);
    let closed = || {
        total(context, &body, &dummy, &above).filter(|worked| worked.conditions.is_empty()).map(|worked| worked.value)
    };
    let survival = block
        .cdf
        .as_ref()
        .map(|cdf| cdf.negated() + 1)
        .or_else(closed)
        .map_or_else(|| written.clone(), |value| context.simplify(&value));
    let event = Form::from(symbol).linked(Link::Is(Relation::Greater), Form::label(symbol.name()));
    let reason = text!(
        "A row with {} contributes the density, and one with {} the survival function.",
        indicator.expr().equals(1),
        indicator.expr().equals(0)
    );
    let step = Step::show(reason, block.indexed(Form::label("S").at([symbol])))
        .equals(block.indexed(Form::probability(event)))
        .equals(block.indexed(written.into()))
        .equals(block.indexed((&survival).into()));
    block.censoring = Some(Censoring { indicator, survival });
    step
}
