//! The large-sample law of the maximum likelihood estimator.

use super::bound::DOUBT;
use super::inverse::Inverse;
use super::observed::observed_name;
use super::{Matrix, common_size, information_name, inverse_of, is_short, parameter_tuple};
use crate::derivation::{Form, Link, Report, Step, Text};
use crate::expr::{Expr, Head, Relation, Symbol};
use crate::inference::Problem;
use crate::inference::estimators::{Named, limit_of_estimate};
use crate::inference::mle::Outcome;
use crate::probability::integration::{is_closed_form, proviso};
use crate::probability::sampling::append_new;
use crate::text;

pub(super) fn normal(mean: impl Into<Form>, variance: impl Into<Form>) -> Form {
    Form::words("N").at([mean.into(), variance.into()])
}

pub fn asymptotic(problem: &Problem) -> Report {
    let (information, inverse) = (problem.information(), problem.inverse_information());
    let estimate = Form::tuple(problem.model.parameters.iter().map(Form::hat));
    let steps = match &*inverse {
        Inverse::Found(inverse) => normal_limit(problem, &estimate, inverse),
        Inverse::Doubtful => vec![Step::say(text!("No normal limit is given: {}.", DOUBT)).answer()],
        Inverse::Singular(_) => {
            let sentence = "With a singular information the estimates do not settle on one point, so there is no normal limit for them all.";
            vec![Step::say(sentence).answer()]
        }
        Inverse::Missing(_) if information.is_regular => {
            let (reason, name) = match information.expected {
                Ok(_) => ("In a large sample, approximately,", information_name(problem)),
                Err(_) => (
                    "The observed information stands in for the expected. When it is large, approximately,",
                    observed_name(problem),
                ),
            };
            let law = normal(parameter_tuple(problem), inverse_of(problem, name));
            let step = Step::show(reason, estimate).link(Link::Distributed, law).answer();
            match problem.observed_covariance().filter(|_| information.expected.is_err()) {
                Some(inverse) if inverse.len() == 1 => {
                    vec![step.equals(normal(parameter_tuple(problem), &inverse[0][0]))]
                }
                covariance => {
                    [step].into_iter().chain(covariance.and_then(|inverse| one_by_one(problem, &inverse))).collect()
                }
            }
        }
        Inverse::Missing(_) => {
            let unknown = || {
                vec![Step::say("The usual normal limit needs a regular model, so it does not apply. The true limit was not found.").answer()]
            };
            non_regular_limit(problem).unwrap_or_else(unknown)
        }
    };
    Report::new("Large-sample distribution", steps, problem.inverse_result())
}

/// The true limit of each estimate, or of each end of its range, from its own formula.
fn non_regular_limit(problem: &Problem) -> Option<Vec<Step>> {
    let named =
        |parameter: &Symbol, value: &Expr, shown: Form| (parameter.clone(), Named { shown, value: value.clone() });
    let (mut steps, mut missing) = (Vec::new(), Vec::new());
    let estimates: Vec<(Symbol, Named)> = match &problem.mle().outcome {
        Outcome::Closed(estimates) => {
            estimates.iter().map(|(parameter, value)| named(parameter, value, Form::hat(parameter))).collect()
        }
        Outcome::Interval(ranges) => {
            steps.push(Step::say("The maximiser is not unique, so take each end of its range."));
            ranges
                .iter()
                .flat_map(|(parameter, from, to)| [from, to].map(|end| named(parameter, end, end.into())))
                .collect()
        }
        _ => return None,
    };
    for (parameter, estimate) in &estimates {
        match limit_of_estimate(problem, estimate, &Named::from(&parameter.expr())) {
            Some((found, _)) => append_new(&mut steps, found),
            None => missing.push(estimate.random()),
        }
    }
    (missing.len() < estimates.len()).then_some(())?;
    steps.extend(
        (!missing.is_empty())
            .then(|| Step::say(text!("The limit of {} was not found.", Text::listing(missing))).answer()),
    );
    Some(steps)
}

/// What must grow for a large-sample law to hold, as the start of a sentence.
pub(super) fn when_large(problem: &Problem) -> Text {
    let blocks = &problem.model.blocks;
    let mut sizes: Vec<&Expr> = blocks.iter().map(|block| &block.sample.size).collect();
    sizes.dedup();
    if blocks.iter().any(|block| !block.covariates.is_empty()) {
        "When the information is large and no one observation dominates it".into()
    } else if sizes.iter().all(|size| size.has_symbol()) {
        text!("For large {}", Text::listing(sizes))
    } else {
        "When the information is large".into()
    }
}

fn normal_limit(problem: &Problem, estimate: &Form, inverse: &Matrix) -> Vec<Step> {
    let (parameters, mut steps) = (parameter_tuple(problem), Vec::new());
    if let Some(size) = common_size(problem).filter(|size| size.as_symbol().is_some()) {
        let gap = Form::Sum(vec![estimate.clone(), parameters.clone().negative()]);
        let scaled = Form::Product(vec![Form::Root(Box::new(size.into())), gap]);
        let single = inverse_of(problem, Form::subscripted("I", 1).at(&problem.model.parameters));
        let reason =
            "The model is regular, so as {} the estimate is normal in the limit, with the bound for its variance.";
        let reason = text!(reason, Form::from(size).linked(Link::Tends, Expr::infinity()));
        let step = Step::show(reason, scaled).link(Link::TendsInLaw, normal(0, single));
        steps.push(match &inverse[..] {
            [only] if is_short(inverse) => step.equals(normal(0, only[0].distribute(size))),
            _ => step,
        });
    }
    let law = normal(&parameters, inverse_of(problem, information_name(problem)));
    let step = Step::show(when_large(problem).then(", approximately,"), estimate).link(Link::Distributed, law);
    let step =
        if inverse.len() == 1 && is_short(inverse) { step.equals(normal(parameters, &inverse[0][0])) } else { step };
    steps.push(step.provided(proviso(&problem.information().conditions)).answer());
    steps.extend(one_by_one(problem, inverse));
    steps.extend(exceptions(problem).into_iter().map(|remark| Step::say(remark).answer()));
    steps
}

/// The law of each of several estimates by itself.
fn one_by_one(problem: &Problem, inverse: &Matrix) -> Option<Step> {
    let variances: Vec<Expr> = inverse.iter().enumerate().map(|(at, row)| row[at].clone()).collect();
    (inverse.len() > 1 && is_short(std::slice::from_ref(&variances))).then_some(())?;
    let law = |(parameter, variance): (&Symbol, Expr)| {
        Form::hat(parameter).linked(Link::Distributed, normal(parameter, variance))
    };
    Some(
        Step::lines(
            "The diagonal of the inverse gives each one's variance.",
            problem.model.parameters.iter().zip(variances).map(law),
        )
        .answer(),
    )
}

/// Where the normal limit fails, although the model is regular.
pub(super) fn exceptions(problem: &Problem) -> Vec<Text> {
    let (model, context) = (&problem.model, problem.context());
    let closed_ends = |parameter: &Symbol| {
        let domain = context.facts().domain(parameter);
        domain.ends().filter(|end| end.closed).map(|end| parameter.expr().equals(&end.value)).collect::<Vec<_>>()
    };
    let is_closed = |condition: &&Expr| {
        !condition.has_data()
            && condition.has_parameter()
            && matches!(condition.as_relation(), Some((_, Relation::LessEqual | Relation::GreaterEqual, _)))
    };
    let edges = context
        .facts()
        .conditions()
        .iter()
        .filter(is_closed)
        .map(|condition| condition.args()[0].equals(&condition.args()[1]));
    let ends: Vec<Expr> = model.parameters.iter().flat_map(closed_ends).chain(edges).collect();
    let mut remarks = Vec::new();
    if !ends.is_empty() {
        let remark = "This needs a true value inside the parameter space. At {}, on its edge, the estimate cannot fall on both sides, and its limit is not normal.";
        remarks.push(text!(remark, Form::one_or(&ends, Form::Or)));
    }
    if let (Ok(matrix), [parameter]) = (&problem.information().expected, &model.parameters[..])
        && let Some(places) =
            zeros(problem, &matrix[0][0].split_factors(is_elementary).0, parameter).filter(|places| !places.is_empty())
    {
        remarks.push(text!("At {} the information is zero, and this limit fails.", Form::one_or(&places, Form::Or)));
    }
    if matches!(problem.mle().outcome, Outcome::None(_)) && problem.covariance_bound().is_some() {
        remarks.push(
            "The likelihood has no single maximiser, so this is the law of the root of the score near the true value."
                .into(),
        );
    }
    remarks
}

/// Whether its zeros are within reach. Those of a sum of special functions are not.
fn is_elementary(factor: &Expr) -> bool {
    is_closed_form(factor)
        && !(factor.base().is_sum()
            && factor.any(&|e| matches!(e.head(), Head::Call(_) | Head::Over(..)) || e.as_exp().is_some()))
}

/// Whether this factor of a product may be 0 somewhere in the parameter space.
pub(super) fn may_vanish(problem: &Problem, factor: &Expr) -> bool {
    factor.has_parameter() && !factor.exponent().looks_negative() && !problem.context().sign(factor).is_nonzero()
}

/// Where, in the parameter space, a function of one parameter is 0; `None` if that was not found.
pub(super) fn zeros(problem: &Problem, value: &Expr, parameter: &Symbol) -> Option<Vec<Expr>> {
    let context = problem.context();
    let vanishing = value.split_factors(|factor| factor.has(parameter) && may_vanish(problem, factor)).0;
    if vanishing.is_one() {
        return Some(Vec::new());
    }
    let is_true_zero = |root: &Expr| {
        !value.substitute(parameter, root).is_fault() && context.decide(&parameter.expr().equals(root)) != Some(false)
    };
    let roots = context.budget().within(50_000, || context.solve(&vanishing, parameter))?;
    Some(
        roots
            .into_iter()
            .filter(|root| is_true_zero(&root.value))
            .map(|root| parameter.expr().equals(root.value))
            .collect(),
    )
}
