//! Two estimators of one target, by their mean squared errors.

use super::exact::{Exact, worded};
use super::risk_curves::Curves;
use super::target_scale::TargetScale;
use super::{Estimator, Named, are_same, is_closed};
use crate::algebra::{Context, Side, reading_cost};
use crate::derivation::{Body, Form, Link, Report, Section, Step, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::Problem;
use crate::probability::sampling::{LargeSample, Shape, checked, proviso, strongest, undecided};
use crate::text;

/// Past this, a proof of which is better gives way to a numerical check.
const EFFORT: usize = 150_000;
/// The same for a long ratio with the size in an exponent, whose sign is seldom proved.
const BRIEF_EFFORT: usize = 3_000;

/// The two estimators' mean squared errors, exact or to first order.
struct Risks {
    values: [Expr; 2],
    ratio: Expr,
    /// Whether anything cancels in the ratio. If not, it is the plain quotient.
    is_ratio_short: bool,
    conditions: Vec<Expr>,
    is_exact: bool,
}

pub struct Rival {
    pub estimator: Estimator,
    /// A maximum likelihood estimator with no formula, whose statistic has only a name.
    pub is_implicit: bool,
}

pub fn compare(problem: &Problem, rivals: [&Rival; 2]) -> Report {
    let [first, second] = rivals.map(|rival| &rival.estimator);
    let context = problem.context();
    let names = [&first.statistic, &second.statistic];
    let risks = |found: [Option<(Expr, Vec<Expr>)>; 2], is_exact| {
        let [Some(first), Some(second)] = found else { return None };
        Some(Risks::new(context, [first.0, second.0], strongest(context, [first.1, second.1].concat()), is_exact))
    };
    let exact = rivals.map(|rival| {
        let mse = (!rival.is_implicit).then(|| Exact::of(problem, &rival.estimator).mse)??;
        is_closed(&mse.value).then_some((mse.value, mse.conditions))
    });
    let exact = risks(exact, true);
    // An exact ratio that is free of the parameters says all that there is to say.
    let is_settled = exact.as_ref().is_some_and(|exact| !exact.ratio.has_parameter());
    let first_order = |rival: &Rival| match rival.is_implicit {
        true => Some((problem.bound_for(&rival.estimator.target.value)?, Vec::new())),
        false => first_order_risk(problem, &rival.estimator),
    };
    let large = (!is_settled).then(|| risks(rivals.map(first_order), false)).flatten();
    let large =
        large.filter(|large| exact.as_ref().is_none_or(|exact| exact.ratio != large.ratio && !large.ratio.is_one()));
    let Some(main) = exact.as_ref().or(large.as_ref()) else {
        return Report::not_found(
            "Comparison",
            vec![],
            "Neither exact nor large-sample mean squared errors were found for both estimators.",
        );
    };
    let scale = TargetScale::of(problem, &first.target);
    let mut sections = Vec::new();
    for risks in exact.iter().chain(&large) {
        let title = if risks.is_exact { "Exact comparison" } else { "Large-sample comparison" };
        sections.push(Section { title: title.into(), steps: risks.steps(problem, names, scale.as_ref()) });
    }
    // Where the large-sample curves differ in shape they hold for every size, so they make the better picture.
    let drawn = large.as_ref().filter(|large| large.ratio.has_parameter()).unwrap_or(main);
    let plot = Curves::of(problem, &drawn.values, &drawn.conditions, scale.as_ref(), drawn.is_exact)
        .map(|curves| curves.plot(names));
    if let Some((section, plot)) = sections.last_mut().zip(plot) {
        section.steps.push(Step::new("", Body::Plot(plot)).answer());
    }
    let result = Value::object([
        ("ratio", (&main.ratio).into()),
        ("exact", main.is_exact.into()),
        ("mse", main.values.to_vec().into()),
        ("conditions", main.conditions.clone().into()),
        ("asymptotic_ratio", large.as_ref().map(|large| &large.ratio).into()),
    ]);
    Report { result, sections, why: None }
}

/// The leading term of the mean squared error of a consistent estimator.
fn first_order_risk(problem: &Problem, estimator: &Estimator) -> Option<(Expr, Vec<Expr>)> {
    let large = LargeSample::of(&problem.model, &estimator.statistic.value)?;
    are_same(problem.context(), &large.centre, &estimator.target.value).filter(|&same| same)?;
    let risk = match large.shape {
        Shape::Normal { variance, .. } => variance,
        Shape::Extreme { power, offset, weights } => {
            let (mean, second) = ((&power + 1).gamma(), (&power * 2 + 1).gamma());
            let bias = offset + weights.iter().cloned().sum::<Expr>() * &mean;
            let variance = weights.iter().map(|weight| weight.pow(2)).sum::<Expr>() * (second - mean.pow(2));
            problem.context().simplify(&((variance + bias.pow(2)) / large.size?.expr().pow(power * 2)))
        }
        Shape::Unknown => return None,
    };
    Some((risk, large.conditions))
}

impl Risks {
    fn new(context: &Context, values: [Expr; 2], conditions: Vec<Expr>, is_exact: bool) -> Self {
        let quotient = &values[0] / &values[1];
        let simplest = context.simplify(&quotient);
        let apart: usize = values.iter().map(reading_cost).sum();
        let is_ratio_short = !simplest.has_parameter() || 4 * reading_cost(&simplest) <= 3 * apart;
        Self { values, ratio: if is_ratio_short { simplest } else { quotient }, is_ratio_short, conditions, is_exact }
    }

    fn steps(&self, problem: &Problem, names: [&Named; 2], scale: Option<&TargetScale>) -> Vec<Step> {
        let ratio = &self.ratio;
        let (link, reason) = match self.is_exact {
            true => (Link::EQUALS, "Each mean squared error is the variance plus the square of the bias."),
            false => (
                Link::Approximately,
                "Both estimators are consistent. To first order, their mean squared errors are those of their limit laws.",
            ),
        };
        let cost = |values: &[Expr; 2]| values.iter().map(reading_cost).sum::<usize>();
        let rewritten = scale.map(|scale| self.values.each_ref().map(|value| scale.rewritten(value)));
        let rewritten = rewritten.filter(|new| *new != self.values && cost(new) <= cost(&self.values));
        let own_scale = scale.filter(|_| rewritten.is_some());
        let line = |index: usize| {
            let shown = Form::from(&rewritten.as_ref().unwrap_or(&self.values)[index]);
            worded("MSE", names[index]).linked(link, shown.meaning(&self.values[index]))
        };
        let mut steps = vec![Step::lines(reason, [line(0), line(1)]).provided(proviso(&self.conditions))];
        let (reason, opening) = match self.is_exact {
            true => ("Take their ratio.", ""),
            false => ("Take their ratio, which is asymptotic and not exact.", "In a large sample, "),
        };
        let quotient = worded("MSE", names[0]).divided_by(worded("MSE", names[1]));
        if self.is_ratio_short {
            let step = Step::show(reason, quotient).link(link, ratio);
            let step = match own_scale.and_then(|scale| scale.plainly(ratio)) {
                Some(rewritten) => step.equals(Form::from(rewritten).meaning(ratio)),
                None => step,
            };
            steps.extend(checked(problem.context(), step.answer(), &self.conditions));
        }
        let context = problem.context().assuming(&Expr::and(self.conditions.clone()));
        let has_size_in_power = ratio.any(&|e| e.has_parameter() && e.exponent().symbols().iter().any(is_size));
        let effort = if has_size_in_power && !self.is_ratio_short { BRIEF_EFFORT } else { EFFORT };
        let proved = context
            .budget()
            .within(effort, || proved_verdict(&context, names, ratio, self.is_exact))
            .map(|verdict| Text::from(opening).then(verdict));
        let scanned = || Curves::of(problem, &self.values, &self.conditions, scale, self.is_exact)?.verdict(names);
        let unknown = || text!("{} is better where its mean squared error is the smaller.", names[0].random());
        steps.push(Step::say(proved.or_else(scanned).unwrap_or_else(unknown)).answer());
        steps
    }
}

fn is_size(symbol: &Symbol) -> bool {
    symbol.role() == Role::Size
}

/// Which estimator wins where, from the sign of the ratio less 1.
fn proved_verdict(context: &Context, names: [&Named; 2], ratio: &Expr, is_exact: bool) -> Option<Text> {
    let excess = &context.simplify(&(ratio - 1));
    if excess.is_zero() {
        return Some(text!("{} and {} are equally good.", names[0].random(), names[1].random()));
    }
    let [first, second] = names.map(Named::random);
    let winner = |context: &Context| {
        let sign = context.sign(excess);
        (sign.is_negative() || sign.is_positive()).then(|| if sign.is_negative() { &first } else { &second })
    };
    if let Some(winner) = winner(context) {
        let side = if *winner == first { "below" } else { "above" };
        return Some(text!(
            "{} is better everywhere, since the ratio of the first to the second is always {} 1.",
            winner,
            side
        ));
    }
    let sizes: Vec<Symbol> = excess.symbols().into_iter().filter(is_size).collect();
    if let ([size], false) = (sizes.as_slice(), is_exact) {
        let limit = context.limit(ratio, size, &Expr::infinity(), Side::Below)?;
        let winner = if limit.is_zero() { &first } else { limit.is_infinite().then_some(&second)? };
        return Some(text!("{} is better, since the ratio tends to {}.", winner, limit));
    }
    if let [size] = sizes.as_slice() {
        let least = context.facts().domain(size).from().as_i64()?;
        if let Some((from, winner)) = (least + 1..least + 4)
            .find_map(|from| Some((from, winner(&context.assuming(&size.expr().at_least(from)))?)))
        {
            return Some(text!("{} is better whenever {}.", winner, size.expr().at_least(from)));
        }
    }
    let unknowns = excess
        .symbols()
        .into_iter()
        .filter(Symbol::is_parameter)
        .chain(sizes.into_iter().filter(|_| !excess.has_parameter()));
    for unknown in unknowns {
        for (condition, inside, outside) in [(excess.below(0), &first, &second), (excess.above(0), &second, &first)] {
            if let Some(range) = context.solve_condition(&condition, &unknown) {
                let sides = range.map(|end| context.simplify(end)).between_ends(&unknown.expr());
                let sides = Expr::and(undecided(context, &sides));
                if sides.truth().is_none() {
                    return Some(text!(
                        "{} is better where {}, and {} is at least as good elsewhere.",
                        inside,
                        sides,
                        outside
                    ));
                }
            }
        }
    }
    None
}
