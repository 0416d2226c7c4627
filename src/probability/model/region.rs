//! Conditions turned into domains: the support of a block, and the ranges of its symbols.

use super::{Block, Defect, Measure};
use crate::algebra::{Budget, Context, Facts};
use crate::derivation::Form;
use crate::expr::{Domain, Expr, Function, Head, Relation, Symbol};
use crate::text;

/// The symbol in `x = floor(x)`, which is how a condition says that it is a whole number.
pub fn said_to_be_whole(condition: &Expr) -> Option<&Expr> {
    let (left, Relation::Equal, right) = condition.as_relation()? else { return None };
    (right.as_call(Function::Floor)? == std::slice::from_ref(left)).then_some(left)
}

pub fn is_equation(condition: &Expr) -> bool {
    condition.as_relation().is_some_and(|(_, relation, _)| relation == Relation::Equal)
        && said_to_be_whole(condition).is_none()
}

/// The symbol and its values in `x = 0 or x = 1`.
pub fn listed_values(condition: &Expr) -> Option<(&Symbol, Vec<Expr>)> {
    let alternatives = if *condition.head() == Head::Or { condition.args() } else { std::slice::from_ref(condition) };
    let symbol = alternatives.first()?.as_relation()?.0.as_symbol()?;
    let value = |alternative: &Expr| match alternative.as_relation()? {
        (left, Relation::Equal, right) if left.as_symbol() == Some(symbol) && !right.has(symbol) => Some(right.clone()),
        _ => None,
    };
    Some((symbol, alternatives.iter().map(value).collect::<Option<_>>()?))
}

/// Keeps only the whole numbers of the symbol's domain.
pub fn make_whole(facts: &mut Facts, symbol: &Symbol) {
    let domain = facts.domain(symbol);
    if !domain.is_discrete() {
        facts.declare(symbol, Domain { whole: true, ..Domain::default() });
        facts.assume(&domain.between_ends(&symbol.expr()));
    }
}

/// Assumes a condition that may also list a symbol's values, or make it a whole number.
pub fn impose(facts: &mut Facts, condition: &Expr) {
    let parts = condition.conjuncts();
    for symbol in parts.iter().filter_map(|part| said_to_be_whole(part)?.as_symbol()) {
        make_whole(facts, symbol);
    }
    for part in parts.iter().filter(|part| said_to_be_whole(part).is_none()) {
        if let Some((symbol, mut values)) = listed_values(part) {
            let domain = facts.domain(symbol);
            values.retain(|value| domain.contains(value).truth() != Some(false));
            if values.is_empty() {
                facts.assume(&Expr::boolean(false));
                continue;
            }
            if values.iter().all(|value| value.as_number().is_some()) {
                values.sort();
            }
            let whole = values.iter().all(|value| facts.is_whole(value));
            facts.declare(symbol, Domain { whole, ..Domain::list(values) });
        } else {
            facts.assume(&without_end(facts, part).unwrap_or_else(|| part.clone()));
        }
    }
}

/// x ≠ 0, where 0 is the end of x's domain, as x > 0.
fn without_end(facts: &Facts, condition: &Expr) -> Option<Expr> {
    let (left, Relation::NotEqual, right) = condition.as_relation()? else { return None };
    let domain = facts.domain(left.as_symbol()?);
    (domain.from() == *right).then(|| left.above(right)).or_else(|| (domain.to() == *right).then(|| left.below(right)))
}

/// The condition for the domain to have a member.
pub fn is_inhabited(domain: &Domain) -> Expr {
    match (&domain.lower, &domain.upper) {
        _ if domain.listed.is_some() => Expr::boolean(true),
        (Some(lower), Some(upper)) if lower.closed && upper.closed => lower.value.at_most(&upper.value),
        (Some(lower), Some(upper)) => lower.value.below(&upper.value),
        _ => Expr::boolean(true),
    }
}

/// Whether a condition is false whatever its symbols are, as far as can be seen without assumptions.
pub fn is_plainly_false(condition: &Expr) -> bool {
    let gap_fails = || {
        let (left, relation, right) = condition.as_relation()?;
        let gap = left + right.negated();
        let holds = crate::numeric::evaluate::Point::default().holds(&gap.related(relation, 0));
        holds.filter(|_| !gap.has_symbol()).map(|holds| !holds)
    };
    condition.truth() == Some(false) || gap_fails() == Some(true)
}

/// Narrows the block's variables to where the conditions hold. What no domain expresses becomes a constraint.
/// Returns what the other symbols must satisfy for the support to have any points.
pub fn restrict_support(
    block: &mut Block,
    conditions: &[Expr],
    outer: &Facts,
    budget: &Budget,
) -> Result<Vec<Expr>, Defect> {
    let empty = || {
        let typed = Form::one_or(conditions, Form::List);
        match conditions.iter().any(|condition| condition.truth().is_none()) {
            true => Defect::new(text!("the support is empty: no value satisfies {}", typed), "check its ends"),
            false => Defect::new("the support is empty: its condition is never true", ""),
        }
    };
    let mut facts = outer.clone();
    block.variables.iter().for_each(|variable| facts.declare(&variable.symbol, variable.domain.clone()));
    let already = facts.conditions().len();
    block.constraints.iter().chain(conditions).for_each(|condition| impose(&mut facts, condition));
    let mut leftover = facts.conditions()[already..].to_vec();
    let mut solved = outer.clone();
    block.variables.iter().for_each(|variable| solved.declare(&variable.symbol, facts.domain(&variable.symbol)));
    if let Some(index) = leftover.iter().position(is_equation)
        && let Some(bounds) = fix_last_variable(block, &leftover[index], &mut solved)
    {
        leftover.splice(index..=index, bounds.conjuncts().to_vec());
    }
    let mut constraints = Vec::new();
    for condition in leftover {
        if let Some(narrowed) = absorbed(&solved, &condition) {
            solved = narrowed;
            continue;
        }
        let context = Context::new(solved.clone(), budget);
        let innermost =
            block.variables.iter().rev().map(|variable| &variable.symbol).find(|symbol| condition.has(symbol));
        match (context.decide(&condition), innermost) {
            (Some(true), _) => {}
            (Some(false), _) => return Err(empty()),
            (None, symbol) => {
                match symbol.and_then(|symbol| Some((symbol, plain_solution(&context, &condition, symbol)?))) {
                    Some((symbol, domain)) => solved.declare(symbol, domain),
                    None => constraints.push(condition),
                }
            }
        }
    }
    let mut needs = Vec::new();
    for variable in block.variables.iter_mut().rev() {
        variable.domain = solved.domain(&variable.symbol);
        let inhabited = match block.measure {
            Measure::Continuous => variable.domain.from().below(variable.domain.to()),
            _ => is_inhabited(&variable.domain),
        };
        if is_plainly_false(&inhabited) {
            return Err(empty());
        } else if !inhabited.has_data() {
            needs.push(inhabited);
        } else if let Some(narrowed) = absorbed(&solved, &inhabited) {
            // 0 < y < x leaves room for y only where x > 0.
            solved = narrowed;
        }
    }
    block.constraints = constraints;
    Ok(needs)
}

/// Makes a + b + c = n the value of c. Returns what c's own range then asks of the others.
fn fix_last_variable(block: &Block, equation: &Expr, facts: &mut Facts) -> Option<Expr> {
    let (last, (left, _, right)) = (&block.variables.last()?.symbol, equation.as_relation()?);
    let gap = left + right.negated();
    let slope = gap.derivative(last).as_i64().filter(|slope| slope.abs() == 1)?;
    let value = gap.substitute(last, &Expr::zero()).distribute(&Expr::int(-slope));
    let domain =
        Some(facts.domain(last)).filter(|domain| domain.whole && domain.listed.is_none() && facts.is_whole(&value))?;
    facts.declare(last, Domain { whole: true, ..Domain::list(vec![value.clone()]) });
    Some(domain.between_ends(&value))
}

/// The block with its constraints solved for the limits of an iterated integral: a disc as |x| ≤ r, |y| ≤ √(r² − x²).
pub fn with_solved_limits(block: &Block, context: &Context) -> Option<Block> {
    let ([outer, inner], [constraint]) = (block.variables.as_slice(), block.constraints.as_slice()) else {
        return None;
    };
    let unconstrained = Context::new(domains_of(context.facts()), context.budget());
    let mut solved = Block { constraints: Vec::new(), ..block.clone() };
    // The outer limits keep each radicand from being negative, so it need not be held at 0.
    let unclipped = |root: &Expr| match root.base().as_call(Function::Max)? {
        [zero, radicand] if zero.is_zero() && root.exponent() == Expr::ratio(1, 2) => Some(radicand.sqrt()),
        _ => None,
    };
    let limits = unconstrained.solve_condition(constraint, &inner.symbol)?;
    solved.variables[1].domain = limits.map(|end| end.rewrite(&unclipped));
    let is_root = |e: &Expr| e.has_data() && e.exponent() == Expr::ratio(1, 2);
    let roots = solved.variables[1].domain.ends().flat_map(|end| end.value.find_all(&is_root));
    let radicands = Expr::and(roots.map(|root| root.base().at_least(0)));
    solved.variables[0].domain =
        unconstrained.solve_condition(&radicands, &outer.symbol).filter(|_| radicands.truth().is_none())?;
    Some(solved)
}

/// The facts without the conditions that no domain expresses.
pub fn domains_of(facts: &Facts) -> Facts {
    let mut domains = Facts::default();
    facts.symbols().iter().for_each(|symbol| domains.declare(symbol, facts.domain(symbol)));
    domains
}

/// The facts with the condition, if it only narrows domains.
pub fn absorbed(facts: &Facts, condition: &Expr) -> Option<Facts> {
    let mut narrowed = facts.clone();
    impose(&mut narrowed, condition);
    let is_new = |part: &Expr| !facts.conditions().contains(part);
    (narrowed.conditions().len() == facts.conditions().len() && condition.conjuncts().iter().all(is_new))
        .then_some(narrowed)
}

/// The part of the domain where the condition holds, if its ends are no harder to read than the condition.
pub fn plain_solution(context: &Context, condition: &Expr, symbol: &Symbol) -> Option<Domain> {
    let is_extreme = |e: &Expr| matches!(e.head(), Head::Call(Function::Min | Function::Max));
    // A root or a log of an earlier variable would hide a bound on that variable.
    let is_partial = |e: &Expr| {
        e.has_data()
            && (e.as_call(Function::Log).is_some() || (e.as_exp().is_none() && e.exponent().as_i64().is_none()))
    };
    let domain = context.solve_condition(condition, symbol)?;
    let is_plain =
        domain.listed.is_some() || domain.ends().all(|end| !end.value.any(&is_extreme) && !end.value.any(&is_partial));
    is_plain.then_some(domain)
}
