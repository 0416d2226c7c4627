//! Probabilities, distribution functions and quantiles.

use super::{average, explained, headed, left_open, restricted_density};
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Function, Head, Relation, Symbol};
use crate::probability::integration::{self, Worked};
use crate::probability::model::{Block, Measure, Model, Variable};
use crate::text;

pub fn probability(model: &Model, block: &Block, event: &Expr) -> Option<Worked> {
    let is_censoring = block.censoring.as_ref().is_some_and(|censoring| event.has(&censoring.indicator));
    (block.measure != Measure::None && !is_censoring).then_some(())?;
    let name = Form::probability(event);
    Some(at_a_point(model, block, event, &name).unwrap_or_else(|| average(model, block, &event.indicator(), &name)))
}

/// P(X = k) is the mass function at k.
fn at_a_point(model: &Model, block: &Block, event: &Expr, name: &Form) -> Option<Worked> {
    let ([Variable { symbol, domain }], (left, Relation::Equal, point)) = (&block.variables[..], event.as_relation()?) else { return None };
    (left.as_symbol() == Some(symbol) && !point.has(symbol)).then_some(())?;
    let context = &model.context;
    let is_whole = domain.listed.is_none() && context.facts().is_whole(point);
    let is_member = context.decide(&if is_whole { domain.between_ends(point) } else { domain.contains(point) });
    let (value, step) = match is_member {
        _ if block.measure == Measure::Continuous => (Expr::zero(), Step::show("A continuous variable gives no single value any probability.", name)),
        Some(false) => (Expr::zero(), Step::show(text!("{} is outside the support.", point), name)),
        Some(true) => {
            let value = restricted_density(block).substitute(symbol, point);
            let step = Step::show(text!("Put {} in the mass function.", Form::from(symbol).equals(point)), name);
            let is_table = block.density.any(&|e| *e.head() == Head::Cases) || !block.constraints.is_empty();
            let written = block.written.renamed(&|own| (own == symbol).then(|| Form::of(point)));
let written = if is_table || written.lower().is_none_or(|e| e.has(symbol)) { Form::from(&value) } else { written };
            (context.simplify(&value), step.equals(written))
        }
        None => return None,
    };
    Some(Worked { steps: vec![step.equals(&value)], value, conditions: Vec::new() })
}

/// P(X ≤ `at`) for a block of one variable, where `at` is taken to lie in the support. It may be the variable itself.
pub fn cdf(model: &Model, block: &Block, at: &Expr) -> Option<Worked> {
    tail(model, block, at, Relation::LessEqual)
}

/// P(X > `at`), on the same terms as `cdf`.
pub fn survival(model: &Model, block: &Block, at: &Expr) -> Option<Worked> {
    tail(model, block, at, Relation::Greater)
}

fn tail(model: &Model, block: &Block, at: &Expr, relation: Relation) -> Option<Worked> {
    let [Variable { symbol, domain }] = &block.variables[..] else { return None };
    let assumed = (at.as_symbol() != Some(symbol)).then(|| model.context.assuming(&domain.between_ends(at)));
    Some(tail_under(assumed.as_ref().unwrap_or(&model.context), block, &block.variables[0], at, relation))
}

fn tail_under(context: &Context, block: &Block, Variable { symbol, domain }: &Variable, at: &Expr, relation: Relation) -> Worked {
    let name = Form::Apply(Box::new(Form::label(if relation == Relation::Greater { "S" } else { "F" })), vec![vec![at.into()]]);
    let inner = Symbol::fresh("t", &[&block.density, at, &domain.from(), &domain.to()]);
    let mut body = restricted_density(block).substitute(symbol, &inner.expr());
    let last = if domain.whole && !context.facts().is_whole(at) { at.apply(Function::Floor) } else { at.clone() };
    let part = match relation {
        _ if domain.listed.is_some() => {
            body = body * inner.expr().related(relation, at).indicator();
            domain.clone()
        }
        Relation::Greater => Domain { lower: Bound::closed(last + i64::from(domain.whole)), ..domain.clone() },
        _ => Domain { upper: Bound::closed(last), ..domain.clone() },
    };
    match integration::total(context, &body, &inner, &part) {
        Some(found) => Worked { steps: found.steps.into_iter().map(|step| headed(step, &name)).collect(), ..found },
        None => {
            let value = integration::unevaluated(&body, &inner, &part);
            Worked { steps: vec![left_open(&name, &value)], value, conditions: Vec::new() }
        }
    }
}

/// The least x with P(X ≤ x) ≥ `level`. `None` also where no formula is found.
pub fn quantile(model: &Model, block: &Block, level: &Expr) -> Option<Worked> {
    let [variable] = &block.variables[..] else { return None };
    let proper = Expr::and([level.above(0), level.below(1)].into_iter().filter(|test| model.context.decide(test).is_none()));
    let mut worked = {
        let assumed = proper.truth().is_none().then(|| model.context.assuming(&proper));
        let context = assumed.as_ref().unwrap_or(&model.context);
        (context.decide(&Expr::and([level.above(0), level.below(1)])) != Some(false)).then_some(())?;
        let mut worked = match variable.domain.members() {
            Some(members) => from_running_totals(context, block, variable, &members, level),
            None => by_inversion(context, block, variable, level).or_else(|| by_symmetry(context, block, variable, level)),
        }?;
        worked.steps.iter_mut().try_for_each(|step| step.check(context.points())).ok()?;
        worked
    };
    worked.conditions.extend(proper.conjuncts().iter().cloned());
    Some(worked)
}

fn quantile_name(level: &Expr) -> Form {
    Form::label("Q").at([level])
}

fn from_running_totals(context: &Context, block: &Block, variable: &Variable, members: &[Expr], level: &Expr) -> Option<Worked> {
    let mut members = members.to_vec();
    members.iter().all(|member| member.as_number().is_some()).then(|| members.sort())?;
    let (density, mut reached) = (restricted_density(block), Expr::zero());
    let mut case = |member: &Expr| {
        reached = context.simplify(&(&reached + density.substitute(&variable.symbol, member)));
        let test = reached.at_least(level);
        (member.clone(), context.decide(&test).map_or(test, Expr::boolean))
    };
    let value = Expr::cases(members.iter().map(&mut case).collect::<Vec<_>>());
    let step = Step::show(text!("Take the first value at which the running total of the probabilities reaches {}.", level), quantile_name(level));
    Some(Worked { steps: vec![step.equals(&value)], value, conditions: Vec::new() })
}

fn by_inversion(context: &Context, block: &Block, variable: &Variable, level: &Expr) -> Option<Worked> {
    let (symbol, is_whole) = (&variable.symbol, variable.domain.whole);
    let Worked { value: function, mut steps, conditions } = tail_under(context, block, variable, &symbol.expr(), Relation::LessEqual);
    // For a count, the formula is solved as if it held between the whole numbers too.
    let real = Domain::interval(Bound::open(variable.domain.from() - i64::from(is_whole)), variable.domain.upper.clone());
    let solver = context.declaring(symbol, real.clone());
    let branches = if *function.head() == Head::Cases { function.exclusive_branches() } else { vec![(function.clone(), Expr::boolean(true))] };
    let mut cases = Vec::new();
    for (formula, condition) in branches.iter().filter(|(formula, _)| formula.has(symbol)) {
        let formula = formula.rewrite(&|e| by_distribution_functions(e));
        for root in solver.solve(&(formula - level), symbol)? {
            let tests = [real.between_ends(&root.value), condition.substitute(symbol, &root.value)];
            let test = Expr::and(root.conditions.into_iter().chain(tests));
            let open = test.conjuncts().iter().map(|part| context.decide(part).map_or_else(|| part.clone(), Expr::boolean));
            cases.push((root.value, Expr::and(open)));
        }
    }
    cases.retain(|(_, test)| test.truth() != Some(false) && (test.truth().is_some() || branches.len() > 1 || context.points().iter().any(|point| point.holds(test) == Some(true))));
    // A continuous, rising function reaches every level, so the last root needs no test.
    cases.last_mut()?.1 = Expr::boolean(true);
    let root = Expr::cases(cases);
    let claim = Claim::Equal(function.substitute(symbol, &root), level.clone());
    let (value, reason) = match is_whole {
        true => (root.apply(Function::Ceil), "Solve {}, and round up."),
        false => (root, "Solve {}."),
    };
    let equation = Form::label("F").at([symbol]).linked(Link::EQUALS, level);
    steps = steps.into_iter().map(|step| explained("First find the distribution function.", step)).collect();
    steps.push(Step::show(text!(reason, equation), quantile_name(level)).equals(&value).claiming(claim));
    Some(Worked { value, steps, conditions })
}

/// The error functions and the upper gamma tail, by the functions that have named inverses.
fn by_distribution_functions(e: &Expr) -> Option<Expr> {
    let normal = |z: &Expr| (z * Expr::int(2).sqrt()).apply(Function::Phi) * 2;
    match (e.head(), e.args()) {
        (Head::Call(Function::Erf), [z]) => Some(normal(z) - 1),
        (Head::Call(Function::Erfc), [z]) => Some(Expr::int(2) - normal(z)),
        (Head::Call(Function::GammaQ), args) => Some(Expr::one() - Expr::call(Function::GammaP, args.to_vec())),
        _ => None,
    }
}

/// The median of a density that is even about a point.
fn by_symmetry(context: &Context, block: &Block, Variable { symbol, domain }: &Variable, level: &Expr) -> Option<Worked> {
    (*level == Expr::ratio(1, 2) && block.measure == Measure::Continuous).then_some(())?;
    let is_line = |e: &Expr| e.has(symbol) && !e.is_condition() && !e.derivative(symbol).has(symbol) && !e.derivative(symbol).is_zero();
    let root = |line: &Expr| context.simplify(&(-line.substitute(symbol, &Expr::zero()) / line.derivative(symbol)));
    let centres: Vec<Expr> = match domain.ends().count() {
        0 => block.density.find_all(&is_line).iter().map(root).collect(),
        1 => Vec::new(),
        _ => vec![context.simplify(&((domain.from() + domain.to()) / 2))],
    };
    let density = restricted_density(block);
    let value = centres.into_iter().find(|centre| context.are_equal(&density, &density.substitute(symbol, &(centre * 2 - symbol))))?;
    let step = Step::show(text!("The density is symmetric about {}.", &value), quantile_name(level)).equals(&value);
    Some(Worked { value, steps: vec![step], conditions: Vec::new() })
}
