//! Exact intervals, from a function of the data and the target whose law is free of the parameters.

use super::quantiles::Cuts;
use super::{Interval, Named, Symmetric};
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Link, Step};
use crate::expr::{Bound, Domain, Expr, Function, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::probability::sampling::law::{Law, Standard};
use crate::probability::sampling::{Distribution, Part, Reduction, fresh_in, is_finite, strongest, without_repeat};
use crate::text;

struct Pivot {
    value: Expr,
    law: Standard,
}

/// Quantities that may depend on one variable alone: the estimate, its ratio to the target, and its error in units of a scale's estimate.
pub fn candidates(problem: &Problem, target: &Expr, estimate: &Expr, estimates: &[(Symbol, Expr)]) -> Vec<Expr> {
    let mut errors = vec![estimate - target];
    errors.extend(
        estimates
            .iter()
            .filter(|(parameter, _)| target.has(parameter) && *target != parameter.expr())
            .map(|(parameter, value)| value - parameter),
    );
    errors.extend(problem.context().sign(target).is_positive().then(|| estimate.log() - target.log()));
    let scales = estimates
        .iter()
        .filter(|(parameter, _)| problem.context().sign(&parameter.expr()).is_positive())
        .flat_map(|(parameter, value)| match parameter.role() {
            Role::Square => vec![value.sqrt()],
            _ => vec![value.clone(), value.recip(), value.sqrt()],
        });
    let studentised: Vec<Expr> = scales.flat_map(|scale| errors.iter().map(move |error| error / &scale)).collect();
    [vec![estimate.clone(), estimate / target], errors, studentised].concat()
}

impl Pivot {
    fn of(context: &Context, part: &Part) -> Option<Self> {
        let law: &Law = Some(&part.law).filter(|law| !law.domain.is_discrete())?;
        let uniform = || {
            let value = law.cdf(context)?.substitute(&law.variable, &part.meaning);
            Some(Self { value, law: Standard::Beta { a: Expr::one(), b: Expr::one() } })
        };
        let Some(named) = &law.named else { return uniform() };
        let value = named.standardised(context, &part.meaning);
        let (value, standard) = match &named.standard {
            Standard::Normal { mean, variance } => {
                ((value - mean) / context.simplify(&variance.sqrt()), Standard::unit_normal())
            }
            Standard::Gamma { shape, rate } => (
                context.simplify(&(rate * 2)) * value,
                Standard::Gamma { shape: context.expand(shape), rate: Expr::ratio(1, 2) },
            ),
            other => (value, other.clone()),
        };
        if standard.name().1.iter().any(Expr::has_parameter) { uniform() } else { Some(Self { value, law: standard }) }
    }
}

/// The interval for a normal estimate of the target, whose variance is known or has an independent χ² estimate.
pub fn from_normal_estimate(
    problem: &Problem,
    target: &Named,
    estimate: &Expr,
    estimates: &[(Symbol, Expr)],
    tail: &Expr,
) -> Option<Interval> {
    let (model, context) = (&problem.model, problem.context());
    let alone = Reduction::of(model, std::slice::from_ref(estimate))?;
    let (mean, variance) = alone.as_normal()?;
    context.are_equal(&mean, &target.value).then_some(())?;
    let mut parameters = variance.symbols().into_iter().filter(Symbol::is_parameter);
    let Some(scale) = parameters.next() else {
        let (error, law) = (context.simplify(&variance.sqrt()), Standard::unit_normal());
        let found = Symmetric { estimate, shown_error: (&error).into(), error, law, is_exact: true };
        return found.interval(context, target, tail, alone.steps, strongest(context, alone.conditions));
    };
    let of_scale = &estimates.iter().find(|(own, _)| *own == scale)?.1;
    let both = Reduction::of(model, &[estimate.clone(), of_scale.clone()]).filter(Reduction::are_independent)?;
    let mut spreads = both.parts.iter().filter(|part| both.values[1].has(&part.law.variable));
    let spread = spreads.next().filter(|part| spreads.next().is_none() && !both.values[0].has(&part.law.variable))?;
    let Standard::Gamma { shape, rate } = spread.law.as_standard()? else { return None };
    let conditions = strongest(context, both.conditions.clone());
    let (freedom, share) = (context.expand(&(shape * 2)), context.simplify(&(&variance * rate * 2)));
    (!share.has_parameter() && !spread.meaning.has_parameter()).then_some(())?;
    let s = fresh_in(context, "s", &[]).expr();
    let mean_square = &spread.meaning / &freedom;
    let mut steps = both.steps.clone();
    let reason = text!(
        "Estimate {} without bias. A standard normal variable with this estimate in place of the variance has Student's law.",
        context.simplify(&(rate * 2).recip())
    );
    steps.push(Step::show(reason, s.pow(2)).equals(Form::random(&mean_square)).unasserted());
    let shown_error = match share.exponent().looks_negative() {
        true => Form::from(&s).divided_by(Form::Root(Box::new(share.recip().into()))),
        false => Form::Product(vec![(&s).into(), Form::Root(Box::new((&share).into()))]),
    };
    let (error, law) = ((mean_square * share).sqrt(), Standard::Student { freedom });
    Symmetric { estimate, shown_error, error, law, is_exact: true }.interval(context, target, tail, steps, conditions)
}

/// The values of the parameter at which the pivot meets its quantiles. For some samples they may lie outside the space,
/// so the pivot must be monotone out to them. If the target is not, they are cut back to the space.
fn usable_roots(
    [of_roots, of_pivot]: [&Context; 2],
    pivot: &Expr,
    target: &Expr,
    parameter: &Symbol,
    roots: [Expr; 2],
) -> Option<[Expr; 2]> {
    let holds_roots = |domain: &Domain| {
        let closure = Domain::interval(Bound::finite(domain.from(), true), Bound::finite(domain.to(), true));
        roots.iter().all(|root| of_roots.decide(&closure.between_ends(root)) == Some(true))
    };
    let space = of_roots.facts().domain(parameter);
    if holds_roots(&space) {
        return Some(roots);
    }
    let is_positive = of_roots.sign(&parameter.expr()).is_nonnegative() && holds_roots(&Domain::positive());
    let wider = of_pivot.declaring(parameter, if is_positive { Domain::positive() } else { Domain::default() });
    let is_monotone = |e: &Expr| {
        let needs_sign = |part: &Expr| match part.as_call(Function::Log) {
            Some([inner]) => Some(inner.clone()),
            _ => (!wider.facts().is_whole(&part.exponent())).then(|| part.base().clone()),
        };
        let is_partial = |part: &Expr| {
            needs_sign(part).is_some_and(|inner| inner.has(parameter) && !wider.sign(&inner).is_nonnegative())
        };
        wider.monotonicity(e, parameter).is_some() && !e.any(&is_partial)
    };
    is_monotone(pivot).then_some(())?;
    if is_monotone(target) {
        return Some(roots);
    }
    let cut_back = |root: Expr| {
        let mut ends = [(&space.lower, Function::Max), (&space.upper, Function::Min)].into_iter();
        ends.try_fold(root, |root, (end, function)| match end {
            Some(end) => is_finite(&target.substitute(parameter, &end.value))
                .then(|| Expr::call(function, vec![root, end.value.clone()])),
            None => Some(root),
        })
    };
    let [from, to] = roots.map(cut_back);
    Some([from?, to?])
}

pub fn from_pivot(problem: &Problem, target: &Named, candidate: &Expr, tail: &Expr) -> Option<Interval> {
    let mut reduction = Reduction::of(&problem.model, std::slice::from_ref(candidate))?;
    reduction.merge_ratios();
    let (part, mut steps, conditions) = match reduction.parts.as_slice() {
        [part] => (part.clone(), reduction.steps.clone(), reduction.conditions.clone()),
        _ if reduction.are_independent() || candidate.has_parameter() => return None,
        _ => {
            let found = Distribution::of(&problem.model, &candidate.into())?;
            (Part { meaning: candidate.clone(), law: found.law? }, found.steps, found.conditions)
        }
    };
    let context = problem.context().assuming(&Expr::and(conditions.clone()));
    // A statistic is handled by its variable, whose sign is known from its law.
    let stand_in = (!part.meaning.has_parameter()).then(|| (part.law.variable.clone(), part.meaning.clone()));
    let stand_in = stand_in.as_slice();
    let held =
        Part { meaning: stand_in.first().map_or_else(|| part.meaning.clone(), |pair| pair.0.expr()), ..part.clone() };
    let signs = context.declaring(&part.law.variable, part.law.domain.clone());
    let pivot = Pivot::of(&context, &held)?;
    let quantiles = Cuts::of(&context, &pivot.law, tail)?;
    let cuts = quantiles.ends.clone();
    let range = if quantiles.symbols().count() == 1 { Domain::positive() } else { pivot.law.domain() };
    let mut facts = context.facts().without_moving_support();
    let is_positive = signs.sign(&part.variable()).is_nonnegative();
    facts.declare(&part.law.variable, if is_positive { Domain::positive() } else { Domain::default() });
    quantiles.symbols().for_each(|symbol| facts.declare(symbol, range.clone()));
    let context = Context::new(facts, context.budget());
    let (parameter, rises) =
        problem.model.parameters.iter().filter(|parameter| target.value.has(parameter)).find_map(|parameter| {
            let sign = signs.sign(&(pivot.value.derivative(parameter) * target.value.derivative(parameter)));
            let is_monotone = problem.context().monotonicity(&target.value, parameter).is_some();
            (is_monotone && sign.is_nonnegative() != sign.is_nonpositive())
                .then_some((parameter, sign.is_nonnegative()))
        })?;
    let root = |cut: &Expr| match context.solve(&(&pivot.value - cut), parameter)?.as_slice() {
        [root] => Some(root.value.clone()),
        _ => None,
    };
    let roots =
        usable_roots([&context, &signs], &pivot.value, &target.value, parameter, [root(&cuts[0])?, root(&cuts[1])?])?;
    let ends = roots.map(|root| context.simplify(&target.value.substitute(parameter, &root)));
    (!ends.iter().any(Expr::has_parameter)).then_some(())?;
    let mut ends = ends.map(|end| end.substitute_all(stand_in));
    let pivot = Pivot { value: pivot.value.substitute_all(stand_in), law: pivot.law.clone() };
    let gives_back = |(end, cut): (&Expr, &Expr)| {
        let at_cut = end.substitute_all(
            &cut.symbols()
                .into_iter()
                .map(|symbol| (symbol.clone(), &pivot.value * symbol.expr() / cut))
                .collect::<Vec<_>>(),
        );
        Claim::Equal(at_cut, target.value.clone()).verdict(problem.context().points()) != Some(false)
    };
    // With the pivot's own value for its quantile, each end must be the target.
    ends.iter().zip(&cuts).all(gives_back).then_some(())?;
    if !rises {
        ends.reverse();
    }
    let between = |[from, to]: &[Expr; 2], middle: Form| {
        Form::from(from).linked(Link::Is(Relation::LessEqual), middle).linked(Link::Is(Relation::LessEqual), to)
    };
    let statement = Form::random(&pivot.value).linked(Link::Distributed, pivot.law.form());
    match without_repeat(&mut steps, &statement) {
        Some(stated) => steps.push(stated.provided("which is a pivot: its law is free of the parameters")),
        None => steps.push(Step::lines("This is a pivot: its law is free of the parameters.", [statement])),
    }
    steps.push(quantiles.definition());
    let reason = text!("It lies between these with the stated probability. Solve for {}.", &target.shown);
    let step = Step::show(reason, Form::random(between(&cuts, (&pivot.value).into())));
    steps.push(step.iff(Form::random(between(&ends, target.shown.clone()))).unasserted());
    Some(Interval {
        shown: ends.clone().map(Form::from),
        ends,
        quantiles,
        steps,
        conditions: strongest(problem.context(), conditions),
        is_exact: true,
    })
}
