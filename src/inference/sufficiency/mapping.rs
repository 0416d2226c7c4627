//! Writing one statistic as a function of another.

use super::atoms::normalised;
use super::pivot::is_close;
use super::sampler::{Grain, Sampler, rows_needed};
use crate::algebra::{Context, Sign};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::probability::model::{Measure, Model};
use crate::probability::sampling::statistic::is_function_of;

/// How each wanted component comes from the given ones.
pub struct Mapping {
    /// In `stand_in(0)`, `stand_in(1)`, ... and the parts under `monotone`.
    pub formulas: Vec<Expr>,
    /// A part of the data that a given component determines, by being strictly monotone in it, with no formula for the inverse.
    pub monotone: Vec<(usize, Expr)>,
}

/// S for a lone component, else S₁, S₂, ...
pub fn stand_in(index: usize, count: usize) -> Symbol {
    Symbol::dummy(&if count == 1 { "S".to_string() } else { format!("S{}", index + 1) })
}

/// Whether the wanted statistics were shown to be functions of the given ones.
pub fn determines(model: &Model, given: &[Expr], wanted: &[Expr]) -> bool {
    wanted.iter().all(|each| is_function_of(&model.context, each, given)) || express(model, given, wanted).is_some()
}

/// `None` if no map was found, which does not show that there is none.
pub fn express(model: &Model, given: &[Expr], wanted: &[Expr]) -> Option<Mapping> {
    let listed = |e: &Expr| given.iter().position(|own| own == e).map(|at| stand_in(at, given.len()).expr());
    let formulas: Vec<Expr> = wanted.iter().map(|e| e.rewrite(&listed)).collect();
    if !formulas.iter().any(Expr::has_data) {
        return Some(Mapping { formulas, monotone: Vec::new() });
    }
    let all = normalised(model, &[given, wanted].concat());
    let is_plain_atom =
        |e: &Expr| e.has_data() && (e.as_aggregate().is_some() || e.as_symbol().is_some() && e.free_block().is_none());
    let is_opaque = |e: &Expr| {
        use Function::*;
        is_plain_atom(e) || e.has_data() && matches!(e.head(), Head::Call(Min | Max | Abs | Floor | Ceil))
    };
    let tests: [&dyn Fn(&Expr) -> bool; 2] = [&is_opaque, &is_plain_atom];
    tests.into_iter().find_map(|is_atom| {
        let mapping = eliminate(&model.context, &all, given.len(), is_atom)?;
        holds_on_samples(model, given, wanted, &mapping).then_some(mapping)
    })
}

fn eliminate(context: &Context, all: &[Expr], count: usize, is_atom: &dyn Fn(&Expr) -> bool) -> Option<Mapping> {
    let mut atoms: Vec<(Expr, Symbol)> = Vec::new();
    for atom in all.iter().flat_map(|e| e.find_all(&is_atom)) {
        if !atoms.iter().any(|(own, _)| *own == atom) {
            atoms.push((atom, Symbol::dummy(&format!("#{}", atoms.len()))));
        }
    }
    let mut facts = context.facts().clone();
    let named = all[..count].iter().enumerate().map(|(at, value)| (value.clone(), stand_in(at, count)));
    for (value, symbol) in atoms.iter().cloned().chain(named) {
        facts.declare(&symbol, range_by_sign(context, &value));
    }
    let context = Context::new(facts, context.budget());
    let name = |e: &Expr| atoms.iter().find(|(own, _)| own == e).map(|(_, symbol)| symbol.expr());
    let of_even_power = |e: &Expr| {
        e.exponent().as_number().filter(|exponent| exponent.is_even())?;
        Some(name(&e.base().abs())?.pow(e.exponent()))
    };
    let named = |e: &Expr| e.rewrite(&|e| name(e).or_else(|| of_even_power(e)));
    let mut equations: Vec<(usize, Expr)> = all[..count].iter().map(named).enumerate().collect();
    let mut formulas: Vec<Expr> = all[count..].iter().map(named).collect();
    let mut unknowns: Vec<Symbol> = atoms.iter().map(|(_, symbol)| symbol.clone()).collect();
    let mut monotone = Vec::new();
    while formulas.iter().any(|formula| formula.has_any(&unknowns)) {
        equations.sort_by_cached_key(|(_, e)| (unknowns.iter().filter(|unknown| e.has(unknown)).count(), e.size()));
        let (position, unknown, value) = equations.iter().enumerate().find_map(|(position, (at, value))| {
            let mut held: Vec<&Symbol> = unknowns.iter().filter(|unknown| value.has(unknown)).collect();
            held.sort_by_key(|unknown| value.derivative(unknown).has(unknown));
            let solved = held.iter().find_map(|&unknown| {
                Some((position, unknown.clone(), Some(only_root(&context, &(value - &stand_in(*at, count)), unknown)?)))
            });
            solved.or_else(|| match held[..] {
                [unknown] if is_strictly_monotone(&context, value, unknown) => Some((position, unknown.clone(), None)),
                _ => None,
            })
        })?;
        let (at, _) = equations.remove(position);
        unknowns.retain(|own| *own != unknown);
        let Some(value) = value else {
            monotone.push((at, atoms.iter().find(|(_, symbol)| *symbol == unknown)?.0.clone()));
            continue;
        };
        for e in equations.iter_mut().map(|(_, e)| e).chain(&mut formulas).filter(|e| e.has(&unknown)) {
            *e = context.simplify(&e.substitute(&unknown, &value));
        }
    }
    let restored: Vec<(Symbol, Expr)> = atoms.into_iter().map(|(atom, symbol)| (symbol, atom)).collect();
    Some(Mapping { formulas: formulas.iter().map(|formula| formula.substitute_all(&restored)).collect(), monotone })
}

fn range_by_sign(context: &Context, value: &Expr) -> Domain {
    // max(max x, −min x) is at least half their sum.
    let is_spread = |ends: &[Expr]| context.sign(&ends.iter().cloned().sum()).is_nonnegative();
    let sign =
        if value.as_call(Function::Max).is_some_and(is_spread) { Sign::NONNEGATIVE } else { context.sign(value) };
    let end = |is_bounded: bool| is_bounded.then(|| Bound { value: Expr::zero(), closed: !sign.is_nonzero() });
    Domain::interval(end(sign.is_nonnegative()), end(sign.is_nonpositive()))
}

fn only_root(context: &Context, gap: &Expr, unknown: &Symbol) -> Option<Expr> {
    let mut roots = context.solve(gap, unknown)?;
    let sign = context.sign(&unknown.expr());
    if let [a, b] = roots.as_slice()
        && sign.is_nonnegative() != sign.is_nonpositive()
        && context.is_zero(&(&a.value + &b.value))
    {
        // Of ±√s only one has the sign of the unknown, or both are 0.
        roots.retain(|root| {
            let own = context.sign(&root.value);
            if sign.is_nonnegative() { !own.is_nonpositive() } else { !own.is_nonnegative() }
        });
    }
    (roots.len() == 1).then(|| roots.remove(0).value)
}

fn is_strictly_monotone(context: &Context, value: &Expr, unknown: &Symbol) -> bool {
    let may_be_flat = value.any(&|e| matches!(e.head(), Head::Call(Function::Abs | Function::Min | Function::Max)));
    !may_be_flat && context.monotonicity(value, unknown).is_some() && !context.is_zero(&value.derivative(unknown))
}

/// Guards against a division by what is 0 for samples of positive probability.
fn holds_on_samples(model: &Model, given: &[Expr], wanted: &[Expr], mapping: &Mapping) -> bool {
    let is_discrete = model.blocks.iter().any(|block| block.measure == Measure::Discrete || block.censoring.is_some());
    let rows = given.iter().chain(wanted).map(rows_needed).max().unwrap_or(0).max(3);
    let grains = std::iter::repeat_n(Grain::Round(2), if is_discrete { 60 } else { 0 }).chain([Grain::Fine(2.0); 6]);
    let mut sampler = Sampler::new(&model.context);
    let mut agreed = 0;
    for mut point in grains.filter_map(|grain| sampler.point(rows, grain)) {
        let values: Vec<f64> = given.iter().map(|component| point.value(component)).collect();
        if values.iter().all(|value| value.is_finite()) {
            values.iter().enumerate().for_each(|(at, &value)| point.set(&stand_in(at, given.len()), value));
            let agrees = |(formula, value): (&Expr, &Expr)| {
                let (found, value) = (point.value(formula), point.value(value));
                !value.is_finite() || is_close(found, value) || (found - value).abs() < 1e-6 * value.abs().max(1.0)
            };
            if !mapping.formulas.iter().zip(wanted).all(agrees) {
                return false;
            }
            agreed += 1;
        }
    }
    agreed > 0
}
