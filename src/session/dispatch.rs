//! Sends each kind of statement to its handler.

use super::handlers::{check, data, estimators, expression, help, information, plot, sufficiency};
use super::{Outcome, Request, model};
use crate::derivation::{Report, Value};
use crate::inference::{likelihood, mle};
use crate::syntax::ast::{Question, Statement};

pub fn dispatch(request: &mut Request, statement: &Statement) -> Outcome<Report> {
    match statement {
        Statement::Prose(_) => Ok(Report::default()),
        Statement::Model(syntax) => model::declare(request, syntax),
        Statement::Question(Question::Sufficient) => {
            answer(request, Question::Sufficient).and_then(|report| sufficiency::with_likelihood(request, report))
        }
        Statement::Question(question) => answer(request, *question),
        Statement::Judge { property, statistics } => sufficiency::judge(request, *property, statistics),
        Statement::Estimate { name, quantity } => information::estimate(request, name.as_ref(), quantity),
        Statement::Estimator { name, statistic, target } => {
            estimators::estimator(request, name.as_ref(), statistic, target.as_ref())
        }
        Statement::Umvue(target) => estimators::umvue(request, target),
        Statement::Distribution(statistic) => estimators::distribution(request, statistic),
        Statement::Solve { equation, unknown } => estimators::solve(request, equation, unknown),
        Statement::Minimise { objective, unknown } => estimators::minimise(request, objective, unknown),
        Statement::Interval { target, level } => estimators::interval(request, target.as_ref(), level.as_ref()),
        Statement::Compare(first, second) => estimators::compare(request, first, second),
        Statement::Check { subject, links } => check::check(request, subject.as_ref(), links),
        Statement::Data(items) => data::data(request, items),
        Statement::DataFile(file) => data::data_file(request, file),
        Statement::Fit { start } => data::fit(request, start),
        Statement::Test(restrictions) => data::test(request, restrictions),
        Statement::Simulate { subjects, settings } => data::simulate(request, subjects, settings),
        Statement::Plot { subject, ranges } => plot::plot(request, subject, ranges),
        Statement::Help(topic) => help::help(topic.as_ref()),
        Statement::Distributions => help::distributions(),
        Statement::Expression(node) => expression::expression(request, node),
    }
}

fn answer(request: &mut Request, question: Question) -> Outcome<Report> {
    let problem = request.problem()?;
    if problem.model.parameters.is_empty() {
        return Err(request
            .failure("the model has no unknown parameter, so there is nothing to infer")
            .with_help("`E`, `Var`, `P` and `quantile` still work on it"));
    }
    match question {
        Question::Derive => derive(request),
        Question::Likelihood => Ok(likelihood::likelihood(&problem)),
        Question::Loglik => Ok(likelihood::loglik(&problem)),
        Question::Score => Ok(likelihood::score(&problem)),
        Question::Hessian => Ok(likelihood::hessian(&problem)),
        Question::Mle => Ok(mle::mle(&problem)),
        Question::Sufficient => sufficiency::sufficient(request),
        Question::Information => information::information(request),
        Question::Crlb => information::crlb(request),
        Question::Asymptotic => information::asymptotic(request),
        Question::Conditional => estimators::conditional(request),
        Question::Moments => estimators::moments(request),
    }
}

const DERIVATION: [(&str, Question); 9] = [
    ("likelihood", Question::Likelihood),
    ("loglik", Question::Loglik),
    ("sufficient", Question::Sufficient),
    ("score", Question::Score),
    ("hessian", Question::Hessian),
    ("mle", Question::Mle),
    ("information", Question::Information),
    ("crlb", Question::Crlb),
    ("asymptotic", Question::Asymptotic),
];

fn derive(request: &mut Request) -> Outcome<Report> {
    let (mut results, mut sections) = (Vec::new(), Vec::new());
    for (name, question) in DERIVATION {
        // A hard part must not use up the work that the later ones need.
        request.budget.refill();
        let part = answer(request, question)?;
        results.push((name, part.result));
        sections.extend(part.sections);
    }
    Ok(Report { result: Value::object(results), sections, why: None })
}
