//! A proof that ℓ has one hill only, so that one climb is enough.
//!
//! It has if it is concave in the parameters, or in the reciprocal of a scale and the others over that scale. A
//! parameter that appears only through its log may be replaced by that log first.

use crate::algebra::Context;
use crate::expr::{Expr, Function, Head, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::probability::model::{Block, Measure};

pub struct Concavity {
    /// The parameters that are not themselves among the coordinates in which ℓ is concave, nor a plain ratio there.
    curved: Vec<Symbol>,
}

#[derive(Clone, Copy, PartialEq)]
enum Bend {
    Down,
    Up,
}

impl Concavity {
    /// The context must know nothing of the parameters from the support.
    pub fn of(problem: &Problem, context: &Context) -> Option<Self> {
        let (model, likelihood) = (&problem.model, problem.likelihood());
        let is_discrete = model.parameters.iter().any(|parameter| context.facts().domain(parameter).is_discrete());
        (!is_discrete && likelihood.support.is_empty()).then_some(())?;
        let is_positive = |parameter: &&Symbol| context.sign(&parameter.expr()).is_positive();
        let convex_in = |curved: Vec<Symbol>| {
            let candidate = Self { curved };
            model.space.iter().flat_map(Expr::conjuncts).all(|side| candidate.is_half_space(side)).then_some(candidate)
        };
        let is_concave = |(block, log)| is_natural_family(block, log) || bends(context, log, Bend::Down);
        if model.blocks.iter().zip(&likelihood.row_logs).all(is_concave) {
            return convex_in(Vec::new());
        }
        let mut log: Expr = likelihood.row_logs.iter().flat_map(Expr::terms).map(|term| opened(context, term)).sum();
        let (mut logged, mut scales) = (Vec::new(), Vec::new());
        for parameter in model.parameters.iter().filter(is_positive) {
            let own = parameter.expr();
            if log.replace(&own.log(), &Expr::pi()).has(parameter) {
                scales.push(parameter);
            } else {
                log = log.replace(&own.log(), &own);
                logged.push(parameter.clone());
            }
        }

        let [scale] = scales[..] else { return None };
        let orders = if scale.role() == Role::Square { [-2, 2] } else { [-1, 1] };
        orders.into_iter().find(|&order| bends(context, &in_units_of(scale, order, &log), Bend::Down))?;
        logged.push(scale.clone());
        convex_in(logged)
    }

    /// Whether the points where this is zero make a plane in the coordinates in which ℓ is concave.
    pub fn is_flat(&self, e: &Expr) -> bool {
        is_affine(e) && (!e.has_any(&self.curved) || e.symbols().iter().filter(|own| own.is_parameter()).count() == 1)
    }

    fn is_half_space(&self, condition: &Expr) -> bool {
        let is_bound = |(left, relation, right)| relation != Relation::NotEqual && self.is_flat(&(left - right));
        !condition.has_parameter() || condition.as_relation().is_some_and(is_bound)
    }
}

/// Where the data meet the parameters in affine terms alone, the rest is minus a cumulant function, which is convex.
fn is_natural_family(block: &Block, log: &Expr) -> bool {
    block.measure != Measure::None
        && block.censoring.is_none()
        && log.terms().iter().all(|term| !term.has_data() || is_affine(term))
}

/// The factor that has the parameters, if only one has, and the product of the others.
fn varying_factor(e: &Expr) -> Option<(Expr, Expr)> {
    Some(e.split_factors(Expr::has_parameter)).filter(|(varying, _)| varying.factors().len() == 1)
}

fn is_affine(e: &Expr) -> bool {
    match e.head() {
        _ if !e.has_parameter() => true,
        Head::Symbol(_) => true,
        Head::Add => e.args().iter().all(is_affine),
        Head::Mul => varying_factor(e).is_some_and(|(varying, _)| is_affine(&varying)),
        _ => false,
    }
}

/// Whether it is concave, or convex, wherever it has a value.
fn bends(context: &Context, e: &Expr, bend: Bend) -> bool {
    let opposite = if bend == Bend::Up { Bend::Down } else { Bend::Up };
    match (e.head(), e.args()) {
        _ if is_affine(e) => true,
        (Head::Add, terms) => terms.iter().all(|term| bends(context, term, bend)),
        (Head::Mul, _) => varying_factor(e).is_some_and(|(varying, weight)| {
            match context.sign(&with_fixed_values(context, &weight)) {
                sign if sign.is_nonnegative() => bends(context, &varying, bend),
                sign => sign.is_nonpositive() && bends(context, &varying, opposite),
            }
        }),
        (Head::Pow, [_, exponent]) if e.as_exp().is_some() => bend == Bend::Up && bends(context, exponent, bend),
        (Head::Pow, [base, exponent]) => {
            bend == Bend::Up && is_affine(base) && exponent.as_i64().is_some_and(|power| power > 0 && power % 2 == 0)
        }
        (Head::Call(Function::Abs), [inner]) => bend == Bend::Up && is_affine(inner),
        (Head::Call(Function::Log), [inner]) => log_bends(context, inner, bend),
        _ => false,
    }
}

/// The last count of a table is the total less the others, and has its sign only in that form.
fn with_fixed_values(context: &Context, e: &Expr) -> Expr {
    e.rewrite(&|part| context.facts().domain(part.as_symbol()?).listed.filter(|members| members.len() == 1)?.pop())
}

fn log_bends(context: &Context, e: &Expr, bend: Bend) -> bool {
    if bend == Bend::Up {
        let is_log_convex = |term: &Expr| {
            let (varying, weight) = term.split_factors(Expr::has_parameter);
            let is_convex = varying.is_one() || varying.as_exp().is_some_and(|exponent| bends(context, exponent, bend));
            is_convex && context.sign(&weight).is_nonnegative()
        };
        return e.terms().iter().all(is_log_convex);
    }
    let is_normal_tail = |e: &Expr| e.as_call(Function::Phi).is_some_and(|args| is_affine(&args[0]));
    is_normal_tail(e) || is_normal_tail(&(Expr::one() - e)) || bends(context, e, bend)
}

/// A product of brackets multiplied out, or else each power with a parameter in its exponent as an exponential.
fn opened(context: &Context, term: &Expr) -> Expr {
    if term.factors().iter().all(is_affine) {
        return term
            .factors()
            .iter()
            .fold(Expr::one(), |product, factor| product.terms().iter().map(|part| factor.distribute(part)).sum());
    }
    term.rewrite(&|part| {
        let is_opened = part.as_exp().is_none() && part.exponent().has_parameter();
        (is_opened && context.sign(part.base()).is_positive())
            .then(|| (part.exponent() * context.log_of(part.base())).exp())
    })
}

/// The parameter `scale` is the reciprocal of a scale to this order. Its symbol comes to stand for that reciprocal,
/// and each other parameter's for its ratio to the scale.
fn in_units_of(scale: &Symbol, order: i64, e: &Expr) -> Expr {
    let unit = scale.expr();
    let is_location = |e: &Expr| e.has_parameter() && !e.has(scale) && is_affine(e);
    let power = |e: &Expr| (e.base() == &unit && e.exponent().as_number().is_some()).then(|| e.exponent() * order);
    e.rewrite(&|part| match (part.head(), part.args()) {
        _ if is_location(part) => Some(over_scale(part, &unit) / &unit),
        (Head::Call(Function::Abs), [inner]) if is_location(inner) => Some(over_scale(inner, &unit).abs() / &unit),
        (Head::Call(Function::Log), [inner]) => power(inner).map(|power| power * unit.log()),
        _ => power(part).map(|power| unit.pow(power)),
    })
}

/// An affine form over the scale: its parameters are now ratios to the scale, and the rest takes the reciprocal.
fn over_scale(e: &Expr, reciprocal: &Expr) -> Expr {
    match e.head() {
        _ if !e.has_parameter() => e * reciprocal,
        Head::Add => e.map_args(|term| over_scale(term, reciprocal)),
        _ => e.map_args(|factor| if factor.has_parameter() { over_scale(factor, reciprocal) } else { factor.clone() }),
    }
}
