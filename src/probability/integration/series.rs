//! Sums over whole numbers, by the ratio of successive terms.

use super::convergence::{self, Verdict};
use super::hypergeometric::Hypergeometric;
use super::shape::is_polynomial;
use super::terms::{Range, count};
use super::{Found, Method, Total};
use crate::algebra::{Context, Side};
use crate::expr::{Expr, Function, Symbol};

pub(super) fn sum(context: &Context, total: &Total) -> Option<Found> {
    let Total { body, variable, from, to, .. } = total;
    if from.is_infinite() {
        let cut = if to.is_infinite() { Expr::int(-1) } else { to.clone() };
        let mirrored = Total {
            body: body.substitute(variable, &-variable.expr()),
            from: -&cut,
            to: Expr::infinity(),
            ..total.clone()
        };
        let rest = to.is_infinite().then(|| Total { from: Expr::zero(), ..total.clone() });
        let halves = std::iter::once(mirrored).chain(rest).map(|half| sum(context, &half));
        return Some(Found::sum(halves.collect::<Option<_>>()?).without_lines());
    }
    // Only for signs and leading terms, so the range may start a little early.
    let range = Range::new(context, variable, &(from - Expr::ratio(1, 2)), &(to + Expr::ratio(1, 2)));
    let groups = groups(context, body, variable)?;
    let of_group = |(core, polynomial): &(Expr, Expr)| {
        let hypergeometric = || Hypergeometric::of(context, core, polynomial, variable)?.sum(context, from, to);
        let found = zeta(context, total, core, polynomial).or_else(hypergeometric);
        found.or_else(|| rational(&range, total, &(core * polynomial)))
    };
    let by_groups = groups.iter().map(of_group).collect::<Option<Vec<_>>>().map(Found::sum);
    let found = by_groups.filter(|found| !found.value.is_fault()).or_else(|| rational(&range, total, body));
    found.or_else(|| telescoping(context, total)).or_else(|| match tail_verdict(&range, body)? {
        Verdict::Diverges(value) => Some(Found::new(value, Method::Divergent)),
        Verdict::Converges(_) => None,
    })
}

fn tail_verdict(range: &Range, body: &Expr) -> Option<Verdict> {
    range.to.is_infinite().then(|| convergence::of_body(range, body, &range.to, Side::Below))?
}

/// The body as Σ core × polynomial, with different cores.
fn groups(context: &Context, body: &Expr, variable: &Symbol) -> Option<Vec<(Expr, Expr)>> {
    let (mut groups, mut waiting): (Vec<(Expr, Expr)>, _) = (Vec::new(), body.terms().to_vec());
    while let Some(term) = waiting.pop() {
        context.budget().spend(50)?;
        let (polynomial, core) = term.split_factors(|factor| is_polynomial(factor, variable));
        if let Some(bracket) =
            core.factors().iter().find(|factor| factor.base().is_sum() && count(&factor.exponent()).is_some())
        {
            let rest = &term / bracket.base();
            waiting.extend(bracket.base().terms().iter().map(|part| part * &rest));
        } else if let Some(group) = groups.iter_mut().find(|(own, _)| *own == core) {
            group.1 = &group.1 + polynomial;
        } else {
            groups.push((core, polynomial));
        }
    }
    Some(groups)
}

/// (x + c)^(−s) log^k (x + c), where x + c starts at a whole number.
fn zeta(context: &Context, total: &Total, core: &Expr, polynomial: &Expr) -> Option<Found> {
    let variable = &total.variable;
    let (logs, power) = core.split_factors(|factor| factor.base().as_call(Function::Log).is_some());
    let order =
        if logs.is_one() { 0 } else { count(&logs.exponent()).filter(|_| *logs.base() == power.base().log())? };
    let offset = power.base() - variable;
    (total.to.is_infinite() && !offset.has(variable) && !power.exponent().has(variable)).then_some(())?;
    let start = count(&(&total.from + &offset)).filter(|&start| start > 0)?;
    let weights =
        context.coefficients(&polynomial.substitute(variable, &(variable.expr() - offset)), &variable.expr())?;
    let from_start = |(degree, weight): (usize, &Expr)| {
        let s = -power.exponent() - degree as i64;
        let head: Expr = (1..start).map(|k| Expr::int(k).pow(-&s) * Expr::int(k).log().pow(order)).sum();
        (Expr::call(Function::Zeta, vec![order.into(), s]) * Expr::int(-1).pow(order) - head) * weight
    };
    let value = weights.iter().enumerate().filter(|(_, weight)| !weight.is_zero()).map(from_start).sum();
    let margin = -power.exponent() - weights.len() as i64;
    Some(Found::new(value, Method::Zeta).subject_to(convergence::by_margin(context, &margin, weights.last()?)?))
}

/// By partial fractions, each of which sums to a polygamma function.
fn rational(range: &Range, total: &Total, body: &Expr) -> Option<Found> {
    let is_rational = !body.any(&|e| {
        range.varies(e)
            && !e.args().is_empty()
            && !e.is_sum()
            && e.factors().len() == 1
            && (e.base() == e || e.exponent().as_i64().is_none())
    });
    let apart = is_rational.then(|| range.context.partial_fractions(body, &range.variable))??;
    let verdict = if total.to.is_infinite() { tail_verdict(range, body)? } else { Verdict::Converges(Vec::new()) };
    if let Verdict::Diverges(value) = verdict {
        return Some(Found::new(value, Method::Divergent));
    }
    let (fractions, polynomial) = apart.split_terms(|term| {
        term.factors().iter().any(|factor| range.varies(factor) && factor.exponent().looks_negative())
    });
    let of_fraction = |term: &Expr| {
        let (power, weight) = term.split_factors(|factor| range.varies(factor));
        let (depth, line) = (count(&-power.exponent())?, range.polynomial(power.base())?);
        let [constant, slope] = &line[..] else { return None };
        let tail = |start: &Expr| {
            if start.is_infinite() { Expr::zero() } else { (start + constant / slope).polygamma(depth - 1) }
        };
        Some((tail(&total.from) - tail(&(&total.to + 1))) * weight / ((-slope).pow(depth) * Expr::int(depth).gamma()))
    };
    let mut value = fractions.terms().iter().filter(|term| !term.is_zero()).map(of_fraction).sum::<Option<Expr>>()?;
    if !polynomial.is_zero() {
        value = value
            + Hypergeometric::of(&range.context, &Expr::one(), &polynomial, &range.variable)?
                .sum(&range.context, &total.from, &total.to)?
                .value;
    }
    Some(Found::new(value, Method::PartialFractions).subject_to(verdict))
}

/// a(x) − a(x + 1)
fn telescoping(context: &Context, total: &Total) -> Option<Found> {
    let variable = &total.variable;
    let bracket = total.body.factors().iter().find(|factor| factor.terms().len() == 2 && factor.has(variable))?;
    let parts = bracket.terms().iter().map(|term| term * (&total.body / bracket));
    let is_step =
        |part: &Expr| context.are_equal(&(part - part.substitute(variable, &(variable.expr() + 1))), &total.body);
    let level = parts.into_iter().find(is_step)?;
    let last = context.limit(&level, variable, &(&total.to + 1), Side::Below)?;
    Some(Found::new(context.limit(&level, variable, &total.from, Side::Above)? - last, Method::Telescoping))
}
