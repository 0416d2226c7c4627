//! A likelihood with several turning points: compare it at each of them, and at the closed ends of the range.

use super::answer::MAX_CASES_COST;
use super::region::interior;
use super::stage::{Found, Peak, Stage};
use super::{degenerate, provisos, quadratic, solving};
use crate::algebra::{Side, Solution, reading_cost};
use crate::derivation::{Form, Link, Step};
use crate::expr::{Expr, Function, Head};
use crate::text;

const MAX_CANDIDATES: usize = 4;

/// A value, and the condition for it to be real and in the range.
type Candidate = (Expr, Expr);

/// `core` has the sign of the score.
pub(super) fn search(stage: &Stage, core: &Expr) -> Option<Found> {
    let (context, parameter, domain) = (stage.context, stage.parameter, &stage.region.domain);
    let is_alone = core.symbols().iter().all(|symbol| !symbol.is_parameter() || symbol == parameter);
    (is_alone && !stage.is_entangled(core) && degenerate::mirror_image(stage.problem, parameter).is_none())
        .then_some(())?;
    let varying = stage.objective.split_terms(|term| term.has(parameter)).0;
    let (mut ends, mut open) = (Vec::new(), singular_points(stage, &varying)?);
    for (is_lower, end, side) in [(true, domain.from(), Side::Above), (false, domain.to(), Side::Below)] {
        if stage.region.end(is_lower).is_some_and(|end| end.closed) { ends.push(end) } else { open.push((end, side)) }
    }
    let growths: Vec<Option<Expr>> = open.iter().map(|(point, side)| growth(stage, &varying, point, *side)).collect();
    if let Some(index) = growths.iter().position(|own| own.as_ref().is_some_and(|own| context.sign(own).is_positive()))
    {
        let towards = Form::from(parameter).linked(Link::Tends, &open[index].0);
        let why = text!("The likelihood grows without bound as {}, so it has no maximum.", towards);
        return Some(Found::proved(Peak::Nowhere(why), Vec::new()));
    }
    let falls = |growth: Option<Expr>| {
        growth.filter(|own| context.sign(own).is_nonpositive() && !context.is_zero(own)).map(|own| own.below(0))
    };
    let provisos = growths.into_iter().map(falls).collect::<Option<Vec<_>>>();
    // Without a known fall at each open end, only a lone root beside a pole is worth giving.
    (provisos.is_some() || ends.is_empty() && open.len() > 2).then_some(())?;
    let (roots, mut steps) = possible_peaks(stage, core, &open)?;
    let Some(provisos) = provisos else {
        let [(root, is_valid)] = roots.try_into().ok()?;
        return Some(Found { provisos: vec![is_valid], is_proved: false, ..Found::proved(Peak::Root(root), steps) });
    };
    let places = [(!roots.is_empty(), "a root of the score"), (!ends.is_empty(), "an end of the range")];
    let places: Vec<&str> = places.iter().filter(|place| place.0).map(|place| place.1).collect();
    let always = |end: &Expr| (end.clone(), Expr::boolean(true));
    let candidates: Vec<Candidate> = ends.iter().map(always).chain(roots).collect();
    let mut best = highest(stage, &varying, &candidates)?;
    if !core.has(parameter)
        && open.is_empty()
        && let [lower, upper] = &ends[..]
    {
        steps.push(Step::say(text!("The score has the sign of {} for every {}.", core, parameter)));
        best = Expr::cases([(lower.clone(), provisos::balanced(context, &core.at_most(0))), always(upper)]);
    }
    let vanishes = if open.is_empty() { "" } else { "The likelihood tends to 0 at the open ends of its range. " };
    steps.push(Step::say(text!(
        "{}So its maximum is at {}: take one where it is largest.",
        vanishes,
        places.join(" or ")
    )));
    let is_long = candidates.len() > 1 && reading_cost(&best) > MAX_CASES_COST;
    let in_words = is_long.then(|| in_words(stage, &candidates, &mut steps));
    Some(Found { in_words, provisos, otherwise: None, has_one_peak: false, ..Found::proved(Peak::Point(best), steps) })
}

/// The roots that may be maxima, and the working that finds them.
fn possible_peaks(stage: &Stage, core: &Expr, open: &[(Expr, Side)]) -> Option<(Vec<Candidate>, Vec<Step>)> {
    let (context, parameter) = (stage.context, stage.parameter);
    let candidate = |root: &Solution| {
        let all = Expr::and(root.conditions.iter().cloned().chain([stage.region.domain.between_ends(&root.value)]));
        let is_valid = Expr::and(all.conjuncts().iter().map(|part| context.decided(part)));
        let is_singular = open.iter().any(|(point, _)| *point == root.value);
        (is_valid.truth() != Some(false) && !is_singular).then(|| (root.value.clone(), is_valid))
    };
    let roots = if core.has(parameter) { context.all_roots(core, parameter)? } else { Vec::new() };
    let shown: Vec<&Solution> = roots.iter().filter(|root| candidate(root).is_some()).collect();
    let mut steps = if shown.is_empty() { Vec::new() } else { solving::steps(stage, core, &shown) };
    if shown.len() == 2
        && shown[0].value.any(&is_surd)
        && let Some(root) = quadratic::falling_root(stage, core)
    {
        steps.push(quadratic::choice(stage, &root, shown.len()));
        return Some((candidate(&root).into_iter().collect(), steps));
    }
    let slope = core.derivative(parameter);
    let is_trough = |root: &&Solution| context.sign(&slope.substitute(parameter, &root.value)).is_positive();
    let (troughs, peaks): (Vec<&Solution>, Vec<&Solution>) = shown.into_iter().partition(is_trough);
    steps.extend(troughs.into_iter().map(solving::no_maximum_at));
    let others = roots_at_lower_degree(stage, core, &roots)?;
    Some((peaks.into_iter().chain(&others).filter_map(candidate).collect(), steps))
}

/// The first of the candidates at which `height` is largest.
fn highest(stage: &Stage, height: &Expr, candidates: &[Candidate]) -> Option<Expr> {
    let heights: Vec<Expr> = candidates.iter().map(|(value, _)| height.substitute(stage.parameter, value)).collect();
    let is_defined = |height: &Expr| !height.any(&|part| part.is_fault() || part.is_infinite());
    ((1..=MAX_CANDIDATES).contains(&candidates.len()) && heights.iter().all(is_defined)).then_some(())?;
    let wins = |i: usize| {
        let beats = |j: usize| {
            Expr::or([candidates[j].1.complement(), stage.context.decided(&heights[i].at_least(&heights[j]))])
        };
        // Its own conditions come first, since its height has no value where they fail.
        let own = (i + 1 < candidates.len()).then(|| candidates[i].1.clone());
        (candidates[i].0.clone(), Expr::and(own.into_iter().chain((i + 1..candidates.len()).map(beats))))
    };
    Some(Expr::cases((0..candidates.len()).map(wins)))
}

/// Names the candidates in a step, and gives the choice among them.
fn in_words(stage: &Stage, candidates: &[Candidate], steps: &mut Vec<Step>) -> Form {
    let name = |index: usize| Form::subscripted(stage.parameter.name(), index + 1);
    let lines = candidates.iter().enumerate().map(|(index, (value, _))| name(index).equals(value));
    let is_sure = candidates.iter().all(|(_, is_valid)| is_valid.truth().is_some());
    let reason =
        if is_sure { "The candidates are" } else { "The candidates, where they are real and in the range, are" };
    steps.push(Step::lines(reason, lines).answer());
    let names = Form::List((0..candidates.len()).map(name).collect());
    Form::Spaced(vec![Form::words("whichever of"), names, Form::words("has the largest likelihood")])
}

fn is_surd(part: &Expr) -> bool {
    part.exponent() == Expr::ratio(1, 2) && part.base().has_symbol()
}

/// Counts can make a quadratic's first coefficient 0, and its formula then misses the one root that is left.
fn roots_at_lower_degree(stage: &Stage, core: &Expr, roots: &[Solution]) -> Option<Vec<Solution>> {
    let (context, parameter) = (stage.context, stage.parameter);
    if !quadratic::may_lose_degree(context, roots) {
        return Some(Vec::new());
    }
    let mut coefficients = context.coefficients(core, &parameter.expr())?;
    let vanishes = coefficients.pop()?.equals(0);
    let rest: Expr = (0..).zip(coefficients).map(|(power, weight)| weight * parameter.expr().pow(power)).sum();
    let mut others = if rest.has(parameter) { context.all_roots(&rest, parameter)? } else { Vec::new() };
    others.iter_mut().for_each(|root| root.conditions.insert(0, vanishes.clone()));
    Some(others)
}

/// Where ℓ is not defined inside the range, from each side.
fn singular_points(stage: &Stage, varying: &Expr) -> Option<Vec<(Expr, Side)>> {
    let (context, parameter) = (stage.context, stage.parameter);
    let must_not_vanish = |part: &Expr| match (part.head(), part.args()) {
        (Head::Call(Function::Log), [inner]) => {
            Some(inner.as_call(Function::Abs).map_or(inner, |args| &args[0]).clone())
        }
        (Head::Pow, [base, exponent]) if exponent.as_i64().is_none_or(|power| power < 0) => Some(base.clone()),
        _ => None,
    };
    let is_risky = |e: &Expr| e.has(parameter) && !context.sign(e).is_nonzero();
    let is_smooth = !varying.any(&|part| {
        part.has(parameter) && matches!(part.head(), Head::Call(Function::Tan | Function::Gamma) | Head::Cases)
    });
    let mut points = is_smooth.then(Vec::new)?;
    for part in varying.find_all(&|part| must_not_vanish(part).is_some_and(|e| is_risky(&e))) {
        for root in context.solve(&must_not_vanish(&part).filter(|e| !e.has_data())?, parameter)? {
            // The data may keep the parameter away from it.
            if context.decide(&interior(stage.region.domain.clone()).between_ends(&root.value))? {
                points.extend([(root.value.clone(), Side::Above), (root.value, Side::Below)]);
            }
        }
    }
    Some(points)
}

/// The coefficient with which ℓ tends to infinity there. A degenerate sample may make it 0.
fn growth(stage: &Stage, varying: &Expr, point: &Expr, side: Side) -> Option<Expr> {
    let context = stage.context;
    let leading = context.leading_term(varying, stage.parameter, point, side)?;
    let mut orders = [&leading.rate, &leading.power, &leading.log].into_iter().map(|order| context.sign(order));
    orders.find(|sign| !sign.is_zero()).filter(|sign| sign.is_positive())?;
    Some(leading.coefficient)
}
