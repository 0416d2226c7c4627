//! The report on one estimator: its moments, its efficiency and its limit.

use super::exact::{Exact, worded};
use super::target_scale::{TargetScale, continued};
use super::{Estimator, are_same, is_closed, is_finite, limit_law};
use crate::algebra::{Context, Side};
use crate::derivation::{Form, Link, Report, Section, Step, Text, Value};
use crate::expr::{Expr, Function, Relation, Role, Symbol};
use crate::inference::Problem;
use crate::inference::sufficiency::determines;
use crate::probability::sampling::law::Standard;
use crate::probability::sampling::{Distribution, LargeSample, Reduction, Shape, Worked, append_new, proviso};
use crate::text;

/// For each of the bound and the large-sample theory.
const EFFORT: usize = 1_000_000;
/// A law that is the same at every size is a simple one, and soon found.
const LAW_EFFORT: usize = 20_000;

/// The report as it grows, with no step shown twice.
struct Study<'a> {
    problem: &'a Problem,
    estimator: &'a Estimator,
    scale: Option<TargetScale>,
    steps: Vec<Step>,
    /// Each section's title, and the index of its first step.
    headings: Vec<(&'static str, usize)>,
    /// Where the verdict on consistency holds.
    consistent_for: Vec<Expr>,
}

pub fn estimator(problem: &Problem, estimator: &Estimator) -> Report {
    let context = problem.context();
    // The exact moments come last, since a search for them may spend all that is left of the budget.
    let bound = context.budget().within(EFFORT, || problem.bound_for(&estimator.target.value));
    let large = context.budget().within(EFFORT, || LargeSample::of(&problem.model, &estimator.statistic.value));
    let exact = Exact::of(problem, estimator);
    let cure = exact.bias.as_ref().and_then(|bias| constant_that_cures(problem, estimator, &bias.value));
    let is_unbiased = exact.bias.as_ref().filter(|_| cure.is_none());
    let is_unbiased = is_unbiased.and_then(|bias| are_same(context, &bias.value, &Expr::zero()));
    let scale = TargetScale::of(problem, &estimator.target);
    let mut study =
        Study { problem, estimator, scale, steps: Vec::new(), headings: Vec::new(), consistent_for: Vec::new() };
    let unbiased_version = study.mean_and_bias(&exact, is_unbiased, cure);
    study.spread(&exact);
    let is_efficient = study.efficiency(&exact, is_unbiased, bound.as_ref());
    let is_consistent = study.large_samples(&exact, large.as_ref(), bound.as_ref());

    let value =
        |part: &Option<Worked>| Value::from(part.as_ref().map(|part| &part.value).filter(|value| !value.is_fault()));
    let conditions =
        |part: &Option<Worked>| Value::from(part.as_ref().map_or(Vec::new(), |part| part.conditions.clone()));
    let approximate = large.as_ref().map(|large| {
        let variance = if let Shape::Normal { variance, .. } = &large.shape { Some(variance) } else { None };
        Value::object([("bias", first_order_bias(context, estimator, large).into()), ("variance", variance.into())])
    });
    let result = Value::object([
        ("mean", value(&exact.mean)),
        ("bias", value(&exact.bias)),
        ("variance", value(&exact.variance)),
        ("mse", value(&exact.mse)),
        ("crlb", bound.into()),
        ("efficient", is_efficient.into()),
        ("consistent", is_consistent.into()),
        ("unbiased_version", unbiased_version.into()),
        (
            "conditions",
            Value::object([
                ("mean", conditions(&exact.mean)),
                ("variance", conditions(&exact.mse)),
                ("consistent", study.consistent_for.clone().into()),
            ]),
        ),
        ("first_order", approximate.into()),
    ]);
    Report { result, sections: study.into_sections(), why: None }
}

/// The value of a known constant in the estimator that leaves it without this bias.
fn constant_that_cures(problem: &Problem, estimator: &Estimator, bias: &Expr) -> Option<Form> {
    let (Estimator { statistic, target }, context) = (estimator, problem.context());
    let is_free = |constant: &&Symbol| {
        let is_of_model = problem.model.blocks.iter().any(|block| block.density.has(constant));
        statistic.value.has(constant) && bias.has(constant) && !target.value.has(constant) && !is_of_model
    };
    problem.model.constants.iter().filter(is_free).find_map(|constant| {
        let [root] = context.solve(bias, constant)?.try_into().ok()?;
        let value = context.simplify(&root.value);
        (!value.has_parameter()).then(|| Form::from(constant).equals(value))
    })
}

fn first_order_bias(context: &Context, estimator: &Estimator, large: &LargeSample) -> Option<Expr> {
    Some(context.simplify(&(large.drift.as_ref()? + &large.centre - &estimator.target.value)))
}

impl Study<'_> {
    fn heading(&mut self, title: &'static str) {
        self.headings.push((title, self.steps.len()));
    }

    fn into_sections(mut self) -> Vec<Section> {
        let mut sections: Vec<Section> = self
            .headings
            .iter()
            .rev()
            .map(|&(title, start)| Section { title: title.into(), steps: self.steps.split_off(start) })
            .collect();
        sections.retain(|section| !section.steps.is_empty());
        sections.reverse();
        sections
    }

    fn conclude(&mut self, sentence: Text) {
        self.steps.push(Step::say(sentence).answer());
    }

    /// The working, whose last step is an answer.
    fn show(&mut self, found: &Worked) {
        let mut steps = found.steps.clone();
        let last = steps.pop();
        append_new(&mut self.steps, steps);
        let scale = self.scale.as_ref().filter(|_| is_closed(&found.value));
        self.steps.extend(
            last.map(|last| if scale.is_some() { continued(scale, last, &found.value) } else { last }.answer()),
        );
    }

    /// Gives the unbiased estimator that is linear in this one, if there is one.
    fn mean_and_bias(&mut self, exact: &Exact, is_unbiased: Option<bool>, cure: Option<Form>) -> Option<Expr> {
        let (Estimator { statistic, target }, context) = (self.estimator, self.problem.context());
        self.heading("Mean and bias");
        let Some(mean) = &exact.mean else {
            self.conclude(text!("No exact mean of {} was found.", statistic.random()));
            return None;
        };
        self.show(mean);
        if !is_finite(&mean.value) {
            self.conclude(text!("So {} has no finite bias, variance or mean squared error.", statistic.random()));
        }
        if is_unbiased == Some(true) {
            self.conclude(text!("So {} is unbiased for {}.", statistic.random(), &target.shown));
            return None;
        }
        self.show(exact.bias.as_ref()?);
        if let Some(cure) = cure {
            self.conclude(text!("So {} is unbiased only when {}.", statistic.random(), cure));
            return None;
        }
        let parameter = self.problem.model.parameters.iter().find(|parameter| target.value.has(parameter))?;
        let slope = Some(context.simplify(&(mean.value.derivative(parameter) / target.value.derivative(parameter))));
        let slope = slope
            .filter(|slope| is_closed(&mean.value) && is_closed(slope) && !slope.has_parameter() && !slope.is_zero())?;
        let offset =
            Some(context.simplify(&(&mean.value - &slope * &target.value))).filter(|offset| !offset.has_parameter())?;
        let unbiased = context.simplify(&((&statistic.value - offset) / slope));
        let reason = text!("The mean is linear in {}, so undoing that gives an unbiased estimator.", &target.shown);
        self.steps.push(
            Step::show(reason, Form::expectation(&unbiased)).equals(&target.shown).provided(proviso(&mean.conditions)),
        );
        Some(unbiased)
    }

    fn spread(&mut self, exact: &Exact) {
        self.heading("Variance and mean squared error");
        match &exact.variance {
            Some(variance) => self.show(variance),
            None if exact.bias.is_some() => self.conclude("No exact variance was found.".into()),
            None => {}
        }
        if let Some(mse) = &exact.mse {
            self.show(mse);
        }
    }

    fn efficiency(&mut self, exact: &Exact, is_unbiased: Option<bool>, bound: Option<&Expr>) -> Option<bool> {
        let (Estimator { statistic, target }, context) = (self.estimator, self.problem.context());
        self.heading("Efficiency");
        let Some(bound) = bound else {
            let information = self.problem.information();
            self.conclude(match (information.is_regular, &information.expected) {
                (false, Err(_)) if self.problem.model.blocks.iter().any(|block| !block.moving_support().is_empty()) => {
                    let parameters = Form::tuple(&self.problem.model.parameters);
                    text!("The support depends on {}, so the Cramér–Rao bound does not apply.", parameters)
                }
                _ => "The model gives no Cramér–Rao bound to compare with.".into(),
            });
            self.lehmann_scheffe(is_unbiased, "It is unbiased and");
            return None;
        };
        let step = self.bound_step(bound);
        self.steps.push(continued(self.scale.as_ref(), step, bound).answer());
        if is_unbiased == Some(false) {
            self.conclude(text!(
                "{} is biased, so it is not efficient, and the bound does not apply to it.",
                statistic.random()
            ));
            return Some(false);
        }
        if is_unbiased.is_none() {
            self.conclude(text!("This applies to {} only if it is unbiased.", statistic.random()));
            return None;
        }
        let variance = &exact.variance.as_ref()?.value;
        if is_finite(variance) && are_same(context, variance, bound)? {
            self.conclude(text!(
                "{} is unbiased and attains the bound, so it is the minimum variance unbiased estimator of {}.",
                statistic.random(),
                &target.shown
            ));
            return Some(true);
        }
        if is_closed(variance) {
            let ratio = context.simplify(&(bound / variance));
            let step =
                Step::show("The variance is above the bound. Their ratio is the efficiency.", worded("eff", statistic));
            self.steps.push(step.equals(Form::from(bound).divided_by(variance)).equals(ratio).answer());
        }
        self.lehmann_scheffe(is_unbiased, "It misses the bound, but it is unbiased and");
        Some(false)
    }

    fn bound_step(&self, bound: &Expr) -> Step {
        let target = &self.estimator.target;
        let rival = Form::label(if self.estimator.statistic.shown == Form::label("U") { "W" } else { "U" });
        let reason =
            text!("By the Cramér–Rao inequality, every unbiased estimator {} of {} has", &rival, &target.shown);
        let at_least =
            |form: Form| Step::show(&reason, Form::variance(&rival)).link(Link::Is(Relation::GreaterEqual), form);
        let information = self.problem.information();
        let (Ok(matrix), [parameter]) = (&information.expected, self.problem.model.parameters.as_slice()) else {
            return at_least(bound.into());
        };
        let slope = self.problem.context().simplify(&target.value.derivative(parameter));
        let above = || if slope.is_one() { Form::from(1) } else { Form::from(&slope).raised(2) };
        let derivative =
            Form::Derivative { of: Box::new(target.shown.clone()), by: vec![parameter.clone()], partial: false };
        let symbolic = if slope.is_one() { above() } else { derivative.raised(2) };
        at_least(symbolic.divided_by(Form::label("I").at([parameter])))
            .equals(above().divided_by(&matrix[0][0]))
            .equals(bound)
    }

    fn lehmann_scheffe(&mut self, is_unbiased: Option<bool>, opening: &str) {
        if is_unbiased != Some(true) {
            return;
        }
        let sufficiency = self.problem.sufficiency();
        if let Some(factorisation) = sufficiency.factorisation.as_ref().filter(|_| sufficiency.complete == Some(true))
            && determines(
                &self.problem.model,
                &factorisation.statistics,
                std::slice::from_ref(&self.estimator.statistic.value),
            )
        {
            let sentence = "{} a function of the complete sufficient statistic {}, so by the Lehmann–Scheffé theorem no unbiased estimator has a smaller variance.";
            self.conclude(text!(sentence, opening, Form::random(Form::tuple(&factorisation.statistics))));
        }
    }

    /// Gives whether the estimator is consistent.
    fn large_samples(&mut self, exact: &Exact, large: Option<&LargeSample>, bound: Option<&Expr>) -> Option<bool> {
        let (Estimator { statistic, .. }, context) = (self.estimator, self.problem.context());
        self.heading("Consistency and distribution");
        let is_consistent = self.consistency(exact, large);
        let large = large?;
        let has_closed = |part: &Option<Worked>| part.as_ref().is_some_and(|part| is_closed(&part.value));
        let reduction =
            large.is_linear.then(|| Reduction::of(&self.problem.model, std::slice::from_ref(&statistic.value)));
        if let Some(reduction) = reduction.flatten() {
            if let Some((mean, variance)) = reduction.as_normal() {
                let reason = "A linear function of independent normal variables is normal, in a sample of any size.";
                let law = Standard::Normal { mean, variance }.form();
                self.steps.push(Step::show(reason, statistic.random()).link(Link::Distributed, law).answer());
                return is_consistent;
            }
            // A proportion is approached through its count.
            if statistic.value.any(&|e| e.as_call(Function::Ind).is_some()) {
                append_new(&mut self.steps, reduction.steps);
            }
        }
        let centre = if large.centre == self.estimator.target.value || is_consistent == Some(true) {
            self.estimator.target.shown.clone()
        } else {
            (&large.centre).into()
        };
        self.steps.extend(limit_law::steps(self.problem, statistic, &centre, large, self.scale.as_ref()));
        if let Some(bias) = first_order_bias(context, self.estimator, large).filter(|_| !has_closed(&exact.bias)) {
            let reason =
                "The second-order term of the same expansion gives the bias to first order. This is an approximation.";
            let step = Step::show(reason, worded("bias", statistic)).link(Link::Approximately, bias);
            self.steps.push(step.provided(proviso(&large.conditions)).answer());
        }
        if let (Shape::Normal { variance, .. }, Some(bound), Some(true)) = (&large.shape, bound, is_consistent)
            && !large.is_linear
        {
            let ratio = context.simplify(&(bound / variance));
            self.conclude(match ratio.is_one() {
                true => "This variance is the Cramér–Rao bound, so the estimator is asymptotically efficient.".into(),
                false => text!("Against the Cramér–Rao bound, its asymptotic efficiency is {}.", ratio),
            });
        }
        is_consistent
    }

    /// " for a > 1", or nothing. A least size does not matter in the limit.
    fn consistency_scope<'e>(&mut self, conditions: impl IntoIterator<Item = &'e Expr>) -> Text {
        let is_lasting = |condition: &&Expr| condition.symbols().iter().all(|symbol| symbol.role() != Role::Size);
        self.consistent_for = conditions.into_iter().filter(is_lasting).cloned().collect();
        if self.consistent_for.is_empty() { Text::default() } else { text!(" {}", proviso(&self.consistent_for)) }
    }

    fn consistency(&mut self, exact: &Exact, large: Option<&LargeSample>) -> Option<bool> {
        let (Estimator { statistic, target }, context) = (self.estimator, self.problem.context());
        let size = match self.problem.model.blocks.as_slice() {
            [block] if !block.is_once() => block.sample.size.as_symbol()?,
            _ => large?.size.as_ref()?,
        };
        let growing = Form::from(size).linked(Link::Tends, Expr::infinity());
        let mse = exact.mse.as_ref().map(|mse| &mse.value).filter(|mse| is_closed(mse) && !mse.has_aggregate());
        let limit = mse.and_then(|mse| context.limit(mse, size, &Expr::infinity(), Side::Below));
        // The law of large numbers may need less of the parameters than a variance does.
        let needs_less = large.is_some_and(|large| large.size.is_some() && large.converges_for != large.conditions)
            && exact.mse.iter().flat_map(|mse| &mse.conditions).any(Expr::has_parameter);
        if limit.as_ref().is_some_and(Expr::is_zero) && !needs_less {
            let scope = self.consistency_scope(exact.mse.iter().flat_map(|mse| &mse.conditions));
            let sentence = "The mean squared error tends to 0 as {}, so {} is consistent{}.";
            self.conclude(text!(sentence, growing, statistic.random(), scope));
            return Some(true);
        }
        if let Some(large) = large.filter(|large| large.size.is_some()) {
            let is_consistent = are_same(context, &large.centre, &target.value)?;
            let tends = |(part, limit): &(Expr, Expr)| Form::random(context.simplify(part)).linked(Link::Tends, limit);
            let cure =
                constant_that_cures(self.problem, self.estimator, &context.simplify(&(&large.centre - &target.value)));
            let verdict = if let Some(cure) = &cure {
                text!("It is consistent only when {}.", cure)
            } else if is_consistent {
                Text::from(if large.converges_for.is_empty() { "It is consistent." } else { "It is consistent there." })
            } else {
                text!("That is not {}, so it is not consistent.", &target.shown)
            };
            let sentence = "As {}, {} in probability{}, so by continuity {}. {}";
            let scope = self.consistency_scope(&large.converges_for);
            self.conclude(text!(
                sentence,
                growing,
                Text::listing(large.limits.iter().map(tends)),
                scope,
                statistic.random().linked(Link::Tends, &large.centre),
                verdict
            ));
            return cure.is_none().then_some(is_consistent);
        }
        if !statistic.value.has_aggregate() && !statistic.value.has(size) && statistic.value.has_data() {
            self.conclude(text!(
                "{} does not change as the sample grows, so it is not consistent.",
                statistic.random()
            ));
            return Some(false);
        }
        let law = context.budget().within(LAW_EFFORT, || Distribution::of(&self.problem.model, statistic)?.law);
        if law.is_some_and(|law| !law.density.has(size) && !law.domain.ends().any(|end| end.value.has(size))) {
            let sentence = "The law of {} is the same for every {}, so it is not consistent.";
            self.conclude(text!(sentence, statistic.random(), size));
            return Some(false);
        }
        if limit.is_some_and(|limit| limit.is_infinite() || context.sign(&limit).is_positive()) {
            self.conclude(text!("The mean squared error does not tend to 0 as {}.", growing));
        }
        None
    }
}
