//! The best unbiased estimator: the function of a complete sufficient statistic that has the target for its mean.

mod inversion;
mod polynomial;
mod working;

use super::{Named, is_closed};
use crate::algebra::Context;
use crate::derivation::{Claim, Form, Report, Step, Text, Value};
use crate::expr::{Bound, Domain, Expr, Function, Head, Symbol};
use crate::inference::Problem;
use crate::inference::sufficiency::determines;
use crate::probability::integration;
use crate::probability::sampling::law::{Law, Scaled, Standard};
use crate::probability::sampling::statistic::as_sum;
use crate::probability::sampling::{Part, Reduction, Worked, checked, proviso, strongest, with_sizes_that_divide};
use crate::text;

const MOST_CUT_OFF: i64 = 5;

/// Why there is no answer.
pub enum Missing {
    NotFound,
    /// It is proved that no estimator is unbiased.
    Impossible(Text),
}

pub fn umvue(problem: &Problem, target: &Named) -> Report {
    let title = text!("Best unbiased estimator of {}", &target.shown);
    let sufficiency = problem.sufficiency();
    let Some(factorisation) = sufficiency.factorisation.as_ref().filter(|_| sufficiency.complete == Some(true)) else {
        let verdict =
            if sufficiency.complete == Some(false) { "is not complete" } else { "is not known to be complete" };
        return Report::not_found(
            title,
            vec![],
            text!(
                "The sufficient statistic {}, so the Lehmann–Scheffé theorem gives no best unbiased estimator.",
                verdict
            ),
        );
    };
    let reason = "{} is complete and sufficient. By the Lehmann–Scheffé theorem, a function of it that is unbiased has the least variance of all unbiased estimators.";
    let mut steps = vec![Step::say(text!(reason, Form::random(Form::tuple(&factorisation.statistics))))];
    match unbiased_function(problem, &target.value, &factorisation.statistics) {
        Ok(Worked { value, steps: working, conditions }) => {
            steps.extend(working);
            let reason = text!("So the minimum variance unbiased estimator of {} is", &target.shown);
            steps.push(Step::show(reason, Form::random(&value)).provided(proviso(&conditions)).answer());
            Report::new(title, steps, Value::object([("formula", value.into()), ("conditions", conditions.into())]))
        }
        Err(Missing::Impossible(why)) => Report::not_found(title, steps, why),
        Err(Missing::NotFound) => {
            Report::not_found(title, steps, text!("No function of it with mean {} was found.", &target.shown))
        }
    }
}

/// The function of the statistics whose mean is the target.
pub fn unbiased_function(problem: &Problem, target: &Expr, statistics: &[Expr]) -> Result<Worked, Missing> {
    if !target.has_parameter() {
        return Ok(Worked { value: target.clone(), steps: vec![], conditions: vec![] });
    }
    if let Some(found) = through_clipped_extreme(problem, target, statistics) {
        return Ok(found);
    }
    // A normal sum is then taken as its mean, in which the answer reads better.
    let as_mean =
        |statistic: &Expr| as_sum(statistic).map_or_else(|| statistic.clone(), |(sample, body)| sample.mean(body));
    let found = Reduction::of(&problem.model, &statistics.iter().map(as_mean).collect::<Vec<_>>())
        .ok_or(Missing::NotFound)
        .and_then(|reduction| part_by_part(problem, &reduction, target));
    match found {
        Ok(found) if determines(&problem.model, statistics, std::slice::from_ref(&found.value)) => Ok(found),
        Err(Missing::Impossible(why)) => Err(Missing::Impossible(why)),
        _ => polynomial::unbiased_polynomial(problem, target, statistics).ok_or(Missing::NotFound),
    }
}

/// For max(max x, c): beyond c the estimator is the usual one, and within it the target's value where the end is c.
fn through_clipped_extreme(problem: &Problem, target: &Expr, statistics: &[Expr]) -> Option<Worked> {
    let ([statistic], [parameter]) = (statistics, problem.model.parameters.as_slice()) else { return None };
    let is_upper = statistic.as_call(Function::Max).is_some();
    let [a, b] = statistic.as_call(Function::Max).or(statistic.as_call(Function::Min))? else { return None };
    let (extreme, clip) = if a.has_data() { (a, b) } else { (b, a) };
    extreme.as_aggregate().filter(|_| !clip.has_data())?;
    let reduction = Reduction::of(&problem.model, std::slice::from_ref(extreme))?;
    let domain = &reduction.parts.first()?.law.domain;
    let end = if is_upper { domain.to() } else { domain.from() };
    let [root] =
        problem.context().declaring(parameter, Domain::default()).solve(&(end - clip), parameter)?.try_into().ok()?;
    let at_clip = Some(problem.context().simplify(&target.substitute(parameter, &root.value))).filter(is_closed)?;
    let mut found = part_by_part(problem, &reduction, target).ok()?;
    let (beyond, within) = if is_upper {
        (extreme.above(clip), extreme.at_most(clip))
    } else {
        (extreme.below(clip), extreme.at_least(clip))
    };
    let reason = "That is not a function of the complete statistic. Where {}, replace it by its mean there, which is the target at {}.";
    found.steps.push(Step::say(text!(reason, Form::random(within), Form::from(parameter).equals(root.value))));
    Some(Worked { value: Expr::cases([(found.value, beyond), (at_clip, Expr::boolean(true))]), ..found })
}

/// Each variable in turn takes the place of a parameter that only its own law holds.
fn part_by_part(problem: &Problem, reduction: &Reduction, target: &Expr) -> Result<Worked, Missing> {
    let (mut value, mut steps, mut conditions) = (target.clone(), reduction.steps.clone(), Vec::new());
    let (mut left, mut where_finite): (Vec<&Part>, _) = (reduction.parts.iter().collect(), Vec::new());
    while value.has_parameter() {
        let is_own = |index: usize, parameter: &Symbol| {
            left.iter()
                .enumerate()
                .all(|(other, part)| part.law.arguments().any(|symbol| symbol == *parameter) == (other == index))
        };
        let own = |index: usize| {
            problem
                .model
                .parameters
                .iter()
                .find(|parameter| is_own(index, parameter))
                .map(|parameter| (index, parameter))
        };
        let (index, parameter) = (0..left.len()).find_map(own).ok_or(Missing::NotFound)?;
        let part = left.remove(index);
        if !value.has(parameter) {
            continue;
        }
        let context = reduction.context().assuming(&Expr::and(conditions.clone()));
        let is_known = |law: &&Scaled| !law.shift.has_parameter() && !law.scale.has_parameter();
        let found = match part.law.named.as_ref().filter(is_known) {
            Some(law) => through_standard(&context, part, law, parameter, &value, reduction.parts.len() == 1)?,
            None => through_end(&context, &part.law, parameter, &value)
                .or_else(|| through_truncation(&context, part, parameter, &value))
                .ok_or(Missing::NotFound)?,
        };
        conditions.extend(found.conditions);
        where_finite.extend(found.where_finite);
        let all = strongest(problem.context(), [&conditions[..], &where_finite, &reduction.conditions].concat());
        let context = context.assuming(&Expr::and(all.clone()));
        let estimate = in_cases(&context, &found.value);
        let stage = working::Stage { reduction, part, goal: &value, estimate: &estimate, target };
        let mut working = stage.steps(&context, found.reason);
        let mut last = working.pop().ok_or(Missing::NotFound)?;
        if !reduction.is_random(&value) {
            let law = &part.law;
            let total = integration::unevaluated(&(&estimate * &law.density), &law.variable, &law.domain);
            last = last.claiming(Claim::Equal(total, value.clone()));
        }
        steps.extend(working);
        steps.push(checked(problem.context(), last, &all).ok_or(Missing::NotFound)?);
        value = estimate;
    }
    let is_used = |part: &&Part| value.has(&part.law.variable);
    if reduction.parts.iter().filter(is_used).any(|part| part.meaning.has_parameter())
        || conditions.iter().any(|each| each.has_parameter() || reduction.is_random(each))
    {
        return Err(Missing::NotFound);
    }
    let conditions = strongest(problem.context(), [conditions, where_finite, reduction.conditions.clone()].concat());
    let in_data = reduction.in_data(&value);
    let is_plain = reduction.parts.iter().filter(is_used).all(|part| part.meaning.as_aggregate().is_some());
    let value = if is_plain { in_data.clone() } else { problem.context().simplify(&in_data) };
    let valid = problem.context().assuming(&Expr::and(conditions.clone()));
    let is_sound =
        !value.is_fault() && (is_plain || Claim::Equal(in_data, value.clone()).verdict(valid.points()) != Some(false));
    let conditions = with_sizes_that_divide(problem.context(), conditions, &[&value]);
    if is_sound { Ok(Worked { value, steps, conditions }) } else { Err(Missing::NotFound) }
}

/// The simplest form, with terms that hold on one condition gathered under it.
fn in_cases(context: &Context, value: &Expr) -> Expr {
    let pieces = value.find_all(&|e| *e.head() == Head::Cases);
    let conditions: Vec<Expr> =
        pieces.iter().flat_map(|piece| piece.find_all(&|e| e.as_relation().is_some())).collect();
    match conditions.first().filter(|first| pieces.len() > 1 && conditions.iter().all(|other| other == *first)) {
        Some(condition) => {
            let branch = |holds: bool| context.simplify(&value.replace(condition, &Expr::boolean(holds)));
            Expr::cases([(branch(true), condition.clone()), (branch(false), Expr::boolean(true))])
        }
        None => flattened(&context.simplify(value)),
    }
}

/// Cases within cases as one list.
fn flattened(value: &Expr) -> Expr {
    if *value.head() != Head::Cases {
        return value.clone();
    }
    let branches = value.args().chunks(2).flat_map(|outer| {
        let inner = if *outer[0].head() == Head::Cases { outer[0].args() } else { &[] };
        let within = inner.chunks(2).map(|case| (case[0].clone(), Expr::and([outer[1].clone(), case[1].clone()])));
        let rest = if inner.is_empty() { outer[0].clone() } else { Expr::zero() };
        let is_covered = inner.last().is_some_and(|last| last.truth() == Some(true));
        within.chain((!is_covered).then(|| (rest, outer[1].clone())))
    });
    Expr::cases(branches)
}

/// A function of one variable with a wanted mean.
pub struct Inverted {
    value: Expr,
    reason: Text,
    /// What the function needs to exist, which must not depend on the parameters.
    conditions: Vec<Expr>,
    /// Where its mean is finite.
    where_finite: Vec<Expr>,
}

fn through_standard(
    context: &Context,
    part: &Part,
    law: &Scaled,
    parameter: &Symbol,
    target: &Expr,
    is_only_part: bool,
) -> Result<Inverted, Missing> {
    let (standard, variable) = (&law.standard, law.standardised(context, &part.variable()));
    let (argument, fixed, range) = match standard {
        Standard::Normal { mean, variance } => (mean, variance.clone(), Domain::default()),
        Standard::Gamma { shape, rate } => (rate, shape.clone(), Domain::positive()),
        Standard::Poisson { mean } => (mean, Expr::one(), Domain::positive()),
        Standard::Binomial { trials: count, chance } | Standard::Failures { successes: count, chance } => {
            (chance, count.clone(), Domain::interval(Bound::open(0), Bound::open(1)))
        }
        _ => return Err(Missing::NotFound),
    };
    let key = Symbol::dummy("#k");
    let context = context.declaring(&key, range);
    let roots = context.solve(&(argument - key.expr()), parameter).filter(|_| !fixed.has(parameter));
    let Some([root]) = roots.as_deref() else { return Err(Missing::NotFound) };
    let target = context.simplify(&target.substitute(parameter, &root.value));
    let Some(mut found) = inversion::invert(&context, standard, &key, &variable, &target) else {
        // On a few values of the parameter, any function is a polynomial.
        let is_binding = is_only_part && !context.facts().domain(parameter).is_discrete();
        let why = inversion::obstacle(&context, standard, &key, &target).filter(|_| is_binding);
        return Err(
            why.map_or(Missing::NotFound, |why| Missing::Impossible(text!(why, Form::random(&part.meaning), argument)))
        );
    };
    found.where_finite.iter_mut().for_each(|condition| *condition = condition.substitute(&key, argument));
    Ok(found)
}

/// A count whose first few values are cut off: find the function for the whole law that is 0 at those values.
fn through_truncation(context: &Context, part: &Part, parameter: &Symbol, target: &Expr) -> Option<Inverted> {
    let law = Some(&part.law).filter(|law| law.domain.whole)?;
    let first = law.domain.from().as_i64().filter(|first| (1..=MOST_CUT_OFF).contains(first))?;
    let domain = Domain { lower: Bound::closed(0), ..law.domain.clone() };
    let wide = context.declaring(&law.variable, domain.clone());
    let whole = Law::new(&wide, &law.variable, domain, law.density.clone());
    let standard = whole.as_standard()?;
    let kept = wide.simplify(&(standard.density(&part.variable()) / &law.density));
    let goal = Some(wide.expand(&(target * kept))).filter(|goal| !goal.has(&law.variable))?;
    let mut found = through_standard(&wide, part, &standard.clone().into(), parameter, &goal, false).ok()?;
    // What the function takes at a value that is cut off must add nothing to its mean.
    let is_zero_at = |value: i64| wide.is_zero(&found.value.substitute(&law.variable, &value.into()));
    (0..first).all(is_zero_at).then_some(())?;
    found.value = context.simplify(&found.value);
    Some(found)
}

/// The function of one sum that has this mean as one parameter varies. It may hold the other parameters.
pub fn function_with_mean(problem: &Problem, sum: &Expr, parameter: &Symbol, mean: &Expr) -> Option<Worked> {
    let reduction = Reduction::of(&problem.model, std::slice::from_ref(sum))?;
    let ([part], context) = (reduction.parts.as_slice(), reduction.context()) else { return None };
    let found =
        through_standard(&context, part, &part.law.as_standard()?.clone().into(), parameter, mean, false).ok()?;
    let value = problem.context().simplify(&reduction.in_data(&found.value));
    let conditions =
        strongest(problem.context(), [found.conditions, found.where_finite, reduction.conditions.clone()].concat());
    (!value.has(parameter) && is_closed(&value)).then_some(Worked { value, steps: reduction.steps.clone(), conditions })
}

/// Whether the value has no step in the parameter, which a derivative would lose: its cases meet.
fn is_unbroken(context: &Context, value: &Expr, parameter: &Symbol) -> bool {
    use Function::{Ceil, Floor, Sign};
    let meets = |condition: &Expr| {
        let (left, _, right) = condition.as_relation()?;
        let side = |holds: bool| value.replace(condition, &Expr::boolean(holds));
        let step = side(true) - side(false);
        let roots = context.solve(&(left - right), parameter)?;
        roots.iter().all(|root| context.is_zero(&step.substitute(parameter, &root.value))).then_some(())
    };
    !value.any(&|e| matches!(e.head(), Head::Call(Sign | Floor | Ceil)) && e.has(parameter))
        && value.find_all(&|e| e.as_relation().is_some() && e.has(parameter)).iter().all(|each| meets(each).is_some())
}

/// For an extreme, the density is k(t)/K(θ) up to an end that θ moves. Differentiate ∫ h k = g K at that end.
fn through_end(context: &Context, law: &Law, parameter: &Symbol, target: &Expr) -> Option<Inverted> {
    let (end, outward) = match (law.domain.from(), law.domain.to()) {
        (from, to) if to.has(parameter) && !from.has(parameter) => (to, 1),
        (from, to) if from.has(parameter) && !to.has(parameter) => (from, -1),
        _ => return None,
    };
    let t = law.variable.expr();
    let [offset, slope] = context.coefficients(&end, &parameter.expr())?.try_into().ok()?;
    (law.domain.whole || is_unbroken(context, target, parameter)).then_some(())?;
    let at = |e: &Expr, place: &Expr| e.substitute(parameter, &((place - &offset) / &slope));
    let scaled = target / &law.density;
    let (value, reason) = match law.domain.whole {
        true => (
            at(&scaled, &t) - at(&scaled, &(&t - outward)),
            "Clear the factor that involves {} from the sum, and take differences.",
        ),
        false => (
            at(&(scaled.derivative(parameter) / &slope), &t) * outward,
            "Clear the factor that involves {} from the integral, and differentiate both sides.",
        ),
    };
    let value = context.simplify(&value);
    // Differentiating loses a constant, so the mean is worked out again.
    let mean = integration::total(context, &(&value * &law.density), &law.variable, &law.domain)
        .filter(|mean| is_closed(&mean.value));
    if mean.as_ref().is_some_and(|mean| {
        super::are_same(&context.assuming(&Expr::and(mean.conditions.clone())), &mean.value, target) == Some(false)
    }) || value.is_fault()
    {
        return None;
    }
    Some(Inverted {
        value,
        reason: text!(reason, parameter),
        conditions: Vec::new(),
        where_finite: mean.map_or(Vec::new(), |mean| mean.conditions),
    })
}
