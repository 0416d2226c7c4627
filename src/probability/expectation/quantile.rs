//! Quantiles, from running totals, from the distribution function, or by symmetry.

use super::average::followed;
use super::distribution::distribution_function;
use super::restricted_density;
use crate::algebra::{Context, Solution};
use crate::derivation::{Claim, Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::integration::{Line, Worked, has_switch};
use crate::probability::model::{Block, Measure, Model, Variable};
use crate::text;

/// How many probabilities may be added up in search of a level.
const MAX_COUNTED: i64 = 100_000;

/// The least x with P(X ≤ x) ≥ `level`. `None` also where no formula is found.
pub fn quantile(model: &Model, block: &Block, level: &Expr) -> Option<Worked> {
    let [variable] = &block.variables[..] else { return None };
    let proper =
        Expr::and([level.above(0), level.below(1)].into_iter().filter(|test| model.context.decide(test).is_none()));
    let mut worked = {
        let assumed = proper.truth().is_none().then(|| model.context.assuming(&proper));
        let context = assumed.as_ref().unwrap_or(&model.context);
        (context.decide(&Expr::and([level.above(0), level.below(1)])) != Some(false)).then_some(())?;
        let mut worked = match variable.domain.members() {
            Some(members) => from_running_totals(context, block, variable, &members, level),
            None => by_symmetry(context, block, variable, level)
                .or_else(|| by_counting(block, variable, level))
                .or_else(|| by_inversion(context, block, variable, level)),
        }?;
        worked.steps.iter_mut().try_for_each(|step| step.check(context.points())).ok()?;
        worked
    };
    worked.conditions.extend(proper.conjuncts().iter().cloned());
    Some(worked)
}

fn quantile_name(symbol: &Symbol, level: &Expr) -> Form {
    Form::words("quantile").at([Form::random(symbol), level.into()])
}

fn from_running_totals(
    context: &Context,
    block: &Block,
    variable: &Variable,
    members: &[Expr],
    level: &Expr,
) -> Option<Worked> {
    let mut members = members.to_vec();
    members.iter().all(|member| member.as_number().is_some()).then(|| members.sort())?;
    let (density, mut reached) = (restricted_density(block), Expr::zero());
    let mut case = |member: &Expr| {
        reached = context.simplify(&(&reached + density.substitute(&variable.symbol, member)));
        let test = reached.at_least(level);
        (member.clone(), context.decided(&test))
    };
    let value = Expr::cases(members.iter().map(&mut case).collect::<Vec<_>>());
    let step = Step::show(
        text!("Take the first value at which the running total of the probabilities reaches {}.", level),
        quantile_name(&variable.symbol, level),
    );
    Some(Worked { steps: vec![step.equals(&value)], value, conditions: Vec::new() })
}

/// For a count whose probabilities are all numbers.
fn by_counting(block: &Block, Variable { symbol, domain }: &Variable, level: &Expr) -> Option<Worked> {
    let (density, point, first) = (restricted_density(block), Point::default(), domain.from().as_i64()?);
    let (wanted, mut reached) = (point.value(level), 0.0);
    (domain.whole && wanted.is_finite() && density.symbols().iter().all(|own| own == symbol)).then_some(())?;
    let (last, totals) = (first..first + MAX_COUNTED).find_map(|member| {
        let before = reached;
        reached += point.value_with(&density, symbol, member as f64);
        (reached >= wanted).then_some((member, [before, reached]))
    })?;
    // A total that meets the level exactly cannot be told from one that just misses it.
    totals.iter().all(|total| (total - wanted).abs() > 1e-9).then_some(())?;
    let total =
        |at: usize| Form::label("F").at([last - 1 + at as i64]).linked(Link::Approximately, Form::Float(totals[at], 4));
    let reason = text!("Add up the probabilities until they reach {}: {} and {}.", level, total(0), total(1));
    let step = Step::show(reason, quantile_name(symbol, level)).equals(last);
    Some(Worked { value: last.into(), steps: vec![step], conditions: Vec::new() })
}

fn by_inversion(context: &Context, block: &Block, variable: &Variable, level: &Expr) -> Option<Worked> {
    let (symbol, is_whole) = (&variable.symbol, variable.domain.whole);
    let Worked { value: function, mut steps, conditions } = distribution_function(context, block, variable);
    // For a count, the formula is solved as if it held between the whole numbers too.
    let real =
        Domain::interval(Bound::open(variable.domain.from() - i64::from(is_whole)), variable.domain.upper.clone());
    let solver = context.declaring(symbol, real.clone());
    let branches = if *function.head() == Head::Cases {
        function.exclusive_branches()
    } else {
        vec![(function.clone(), Expr::boolean(true))]
    };
    let mut cases = Vec::new();
    for (formula, condition) in branches.iter().filter(|(formula, _)| formula.has(symbol)) {
        let formula = formula.rewrite(&|e| by_distribution_functions(e));
        let roots =
            solver.solve(&(&formula - level), symbol).or_else(|| through_root(&solver, &formula, symbol, level))?;
        for root in roots.iter().cloned() {
            let tests = match condition
                .conjuncts()
                .iter()
                .map(|test| as_level(context, &formula, symbol, test, level))
                .collect::<Option<Vec<_>>>()
            {
                Some(tests) if !tests.is_empty() && roots.len() == 1 => tests,
                _ => vec![real.between_ends(&root.value), condition.substitute(symbol, &root.value)],
            };
            let test = Expr::and(root.conditions.into_iter().chain(tests));
            let open = test.conjuncts().iter().map(|part| context.decided(part));
            cases.push((root.value, Expr::and(open)));
        }
    }
    cases.retain(|(_, test)| {
        test.truth() != Some(false)
            && (test.truth().is_some()
                || branches.len() > 1
                || context.points().iter().any(|point| point.holds(test) == Some(true)))
    });
    // A continuous, rising function reaches every level, so the last root needs no test.
    cases.last_mut()?.1 = Expr::boolean(true);
    let root = Expr::cases(cases.into_iter().map(|(root, test)| (context.simplify(&root), test)));
    let claim = Claim::Equal(function.substitute(symbol, &root), level.clone());
    let (value, reason) = match is_whole {
        true => (root.apply(Function::Ceil), "Solve {}, and round up."),
        false => (root, "Solve {}."),
    };
    let equation = Form::label("F").at([symbol]).linked(Link::EQUALS, level);
    for step in &mut steps {
        step.reason = followed("First find the distribution function.", std::mem::take(&mut step.reason));
    }
    steps.push(Step::show(text!(reason, equation), quantile_name(symbol, level)).equals(&value).claiming(claim));
    Some(Worked { value, steps, conditions })
}

/// Solves G(x)^p = level, where the power has been spread over the factors of G.
fn through_root(solver: &Context, formula: &Expr, symbol: &Symbol, level: &Expr) -> Option<Vec<Solution>> {
    let product = solver.factor(formula);
    let power = product.factors().iter().find(|factor| factor.base().is_sum() && factor.has(symbol))?.exponent();
    let root: Expr = product.factors().iter().map(|factor| factor.base().pow(factor.exponent() / &power)).product();
    solver.solve(&(root - level.pow(power.recip())), symbol)
}

/// x ≤ c on one branch of a distribution function, as the same test of the level against F(c).
fn as_level(context: &Context, formula: &Expr, symbol: &Symbol, test: &Expr, level: &Expr) -> Option<Expr> {
    let (left, relation, right) = test.as_relation()?;
    (left.as_symbol() == Some(symbol) && !right.has(symbol))
        .then(|| level.related(relation, context.simplify(&formula.substitute(symbol, right))))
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
fn by_symmetry(
    context: &Context,
    block: &Block,
    Variable { symbol, domain }: &Variable,
    level: &Expr,
) -> Option<Worked> {
    (*level == Expr::ratio(1, 2) && block.measure == Measure::Continuous).then_some(())?;
    let line = |e: &Expr| Line::of(e, symbol).filter(|line| !e.is_condition() && !line.slope.is_zero());
    let centres: Vec<Expr> = match domain.ends().count() {
        0 => block
            .density
            .find_all(&|e| line(e).is_some())
            .iter()
            .filter_map(|e| Some(context.simplify(&line(e)?.root())))
            .collect(),
        1 => Vec::new(),
        _ => vec![context.simplify(&((domain.from() + domain.to()) / 2))],
    };
    let density = restricted_density(block);
    let value = centres
        .into_iter()
        .find(|centre| context.are_equal(&density, &density.substitute(symbol, &(centre * 2 - symbol))))?;
    // With a gap in the support around the centre, the level is reached sooner.
    let is_bare = |point: &Point| point.value_with(&density, symbol, point.value(&value) - 1e-7) == 0.0;
    if has_switch(&density, symbol) && context.points().iter().any(is_bare) {
        return None;
    }
    let step =
        Step::show(text!("The density is symmetric about {}.", &value), quantile_name(symbol, level)).equals(&value);
    Some(Worked { value, steps: vec![step], conditions: Vec::new() })
}
