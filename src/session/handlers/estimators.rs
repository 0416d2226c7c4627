//! The statements about estimators and their exact theory.

use crate::algebra::Context;
use crate::derivation::{Form, Report, Step};
use crate::expr::{Expr, Symbol};
use crate::inference::estimators::{self, Estimator, Named, Rival};
use crate::inference::{Problem, QuantityKind, mle};
use crate::probability::model::Measure;
use crate::probability::sampling::{append_new, proviso};
use crate::session::resolve::Resolved;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Equation, Name, Node, NodeKind};
use crate::text;
use std::rc::Rc;

const DEFAULT_LEVEL: (i64, i64) = (19, 20);

pub fn estimator(request: &mut Request, name: Option<&Name>, node: &Node, target: Option<&Node>) -> Outcome<Report> {
    let problem = with_sampling_law(request)?;
    if let Some(implicit) = implicit_mle(request, &problem, node)?
        && target.map(|target| request.target(target)).transpose()?.is_none_or(|own| own.value == implicit.target.value)
    {
        return Ok(estimators::implicit_estimator(&problem, &implicit));
    }
    let statistic = request.statistic(node)?;
    refuse_unnamed_row(&statistic, node)?;
    let (target, mut steps) = match target {
        Some(target) => request.target(target).map(|target| (target.named(), target.steps))?,
        None => match request.estimator(node) {
            Ok(known) => (known.target, Vec::new()),
            Err(_) => (
                only_parameter(
                    request,
                    &problem,
                    "end with `for` and the target, as in `estimator T = mean(X) for {}`",
                )?,
                Vec::new(),
            ),
        },
    };
    let shown = name.map_or_else(|| statistic.form.clone(), |name| Form::label(&name.text));
    let definition = Step::show(text!("To estimate {}, take", &target.shown), Form::random(&shown))
        .equals(Form::random(&statistic.form));
    let is_computed =
        statistic.form.lower().is_none() || !statistic.steps.is_empty() || matches!(statistic.form, Form::Means(..));
    steps.extend(statistic.steps.clone());
    steps.push(if is_computed { definition.equals(Form::random(&statistic.value)) } else { definition });
    if let Some(name) = name {
        let kind = QuantityKind::Estimator { target: target.shown.clone(), target_value: target.value.clone() };
        request.define(name, statistic.value.clone(), kind)?;
    }
    let title = if matches!(shown, Form::Label(_) | Form::Means(..)) {
        text!("The estimator {}", Form::random(&shown))
    } else {
        text!("An estimator of {}", &target.shown)
    };
    let mut report =
        estimators::estimator(&problem, &Estimator { statistic: Named { shown, value: statistic.value }, target });
    report.sections.insert(0, crate::derivation::Section { title, steps });
    Ok(report)
}

/// `mle(...)` of a target whose estimate is known only as the root of an equation.
fn implicit_mle(request: &Request, problem: &Problem, node: &Node) -> Outcome<Option<Estimator>> {
    let NodeKind::Apply { name, arguments } = &node.kind else { return Ok(None) };
    let ("mle", [argument]) = (name.text.as_str(), arguments.as_slice()) else { return Ok(None) };
    let mle::Outcome::Implicit { estimates, .. } = &problem.mle().outcome else { return Ok(None) };
    let target = request.target(argument)?.named();
    let value = target.value.substitute_all(estimates);
    let shown = target.value.as_symbol().map_or_else(|| Form::words("mle").at([&target.shown]), Form::hat);
    Ok(value.has_parameter().then_some(Estimator { statistic: Named { shown, value }, target }))
}

/// The problem, if its model says how the data that are recorded vary from sample to sample.
fn with_sampling_law(request: &Request) -> Outcome<Rc<Problem>> {
    let problem = request.problem()?;
    let blocks = &problem.model.blocks;
    let why = match blocks.iter().any(|block| block.measure == Measure::None) {
        true => "a likelihood alone does not say how the data vary from sample to sample",
        false if blocks.iter().all(|block| block.censoring.is_some()) => {
            "the distribution of the censoring times is not given, so neither is that of a statistic"
        }
        false => return Ok(problem),
    };
    Err(request.failure(why).with_help("`interval` and `fit` work from the observed information"))
}

fn refuse_unnamed_row(statistic: &Resolved, node: &Node) -> Outcome<()> {
    match statistic.value.free_block() {
        Some(_) => Err(Failure::new(node.span, "this does not say which observations it uses")
            .with_help("use the whole sample, as in `mean(X)`, or one observation, as in `X_1`")),
        None => Ok(()),
    }
}

fn only_parameter(request: &Request, problem: &Problem, help: &str) -> Outcome<Named> {
    match problem.model.parameters.as_slice() {
        [only] => Ok(Named::from(&only.expr())),
        others => {
            let example = others.first().map_or("theta".into(), Symbol::full_name);
            Err(request
                .failure("the model has several parameters, so say which quantity is meant")
                .with_help(help.replace("{}", &example)))
        }
    }
}

/// The report, after the working that led from what was typed to what it is about.
fn after(working: Vec<Step>, mut report: Report) -> Report {
    if let Some(section) = report.sections.first_mut() {
        let own = std::mem::replace(&mut section.steps, working);
        append_new(&mut section.steps, own);
    }
    report
}

pub fn umvue(request: &mut Request, node: &Node) -> Outcome<Report> {
    let target = request.target(node)?;
    let report = estimators::umvue(&*with_sampling_law(request)?, &target.named());
    Ok(after(target.steps, report))
}

pub fn distribution(request: &mut Request, node: &Node) -> Outcome<Report> {
    let problem = request.problem()?;
    let statistic = request.resolve(node)?;
    if !statistic.value.has_data() {
        return Err(Failure::new(node.span, "this does not depend on the data, so it has no distribution")
            .with_help("give a statistic, as in `distribution sum(X)` or `distribution mle(theta)`"));
    }
    let report = estimators::distribution(&problem, &statistic.named());
    Ok(after(statistic.steps, report))
}

pub fn solve(request: &mut Request, equation: &Equation, unknown: &Name) -> Outcome<Report> {
    let (left, right) = (request.resolve(&equation.left)?, request.resolve(&equation.right)?);
    for_unknown(request, &[&left, &right], unknown, |context, unknown| {
        estimators::solve(context, &left.named(), &right.named(), unknown)
    })
}

pub fn minimise(request: &mut Request, objective: &Node, unknown: &Name) -> Outcome<Report> {
    let objective = request.resolve(objective)?;
    for_unknown(request, &[&objective], unknown, |context, unknown| {
        estimators::minimise(context, &objective.named(), unknown)
    })
}

/// Asks about one unknown, under the conditions that the expressions came with.
fn for_unknown(
    request: &Request,
    parts: &[&Resolved],
    name: &Name,
    ask: impl Fn(&Context, &Symbol) -> Report,
) -> Outcome<Report> {
    let unknown = request.symbol(name)?;
    let values: Vec<&Expr> = parts.iter().map(|part| &part.value).collect();
    if !values.iter().any(|value| value.has(&unknown)) {
        return Err(Failure::new(name.span, text!("nothing here depends on {}", &unknown)));
    }
    let conditions: Vec<Expr> = parts.iter().flat_map(|part| part.conditions.clone()).collect();
    let context = match &request.state.problem {
        Some(problem) => problem.context().assuming(&Expr::and(conditions.clone())),
        None => request.free_context(&values),
    };
    let mut report = ask(&context, &unknown);
    report.check(context.points()).map_err(|failed| Failure::failed_check(request.span, &failed))?;
    let answer = report
        .sections
        .iter_mut()
        .flat_map(|section| &mut section.steps)
        .find(|step| step.weight == crate::derivation::Weight::Answer);
    if let Some(answer) = answer.filter(|answer| answer.condition.is_empty()) {
        answer.condition = proviso(&conditions);
    }
    Ok(after(parts.iter().flat_map(|part| part.steps.clone()).collect(), report))
}

pub fn interval(request: &mut Request, target: Option<&Node>, level: Option<&Node>) -> Outcome<Report> {
    let problem = request.problem()?;
    let (target, working) = match target {
        Some(node) => request.target(node).map(|target| (target.named(), target.steps))?,
        None => (only_parameter(request, &problem, "name it, as in `interval {}`")?, Vec::new()),
    };
    if !target.value.has_parameter() {
        return Err(request.failure(text!("{} is known, so it needs no interval", target.shown)));
    }
    let level = match level {
        Some(node) => {
            let level = request.target(node)?.value;
            if level.has_parameter()
                || problem.context().decide(&Expr::and([level.above(0), level.below(1)])) != Some(true)
            {
                return Err(Failure::new(node.span, "the level must lie between 0 and 1")
                    .with_help("for 95%, write `level 0.95`"));
            }
            level
        }
        None => Expr::ratio(DEFAULT_LEVEL.0, DEFAULT_LEVEL.1),
    };
    Ok(after(working, estimators::interval(&problem, &target, &level, request.data()?)))
}

pub fn compare(request: &mut Request, first: &Node, second: &Node) -> Outcome<Report> {
    let problem = with_sampling_law(request)?;
    let rival = |node: &Node| match implicit_mle(request, &problem, node)? {
        Some(estimator) => Ok(Rival { estimator, is_implicit: true }),
        None => request.estimator(node).map(|estimator| Rival { estimator, is_implicit: false }),
    };
    let rivals = [&rival(first)?, &rival(second)?];
    let [first, second] = rivals.map(|rival| &rival.estimator);
    if estimators::are_same(problem.context(), &first.target.value, &second.target.value) == Some(false) {
        let message = text!(
            "the first estimates {} and the second {}, so they cannot be compared",
            &first.target.shown,
            &second.target.shown
        );
        return Err(request.failure(message).with_help("name both with `estimator ... for` and the same target"));
    }
    Ok(estimators::compare(&problem, rivals))
}

pub fn conditional(request: &mut Request) -> Outcome<Report> {
    Ok(estimators::conditional(&*with_sampling_law(request)?))
}

pub fn moments(request: &mut Request) -> Outcome<Report> {
    Ok(estimators::moments(&*with_sampling_law(request)?))
}
