//! `sufficient`, `minimal`, `complete` and `ancillary`.

use crate::derivation::Report;
use crate::expr::Expr;
use crate::inference::sufficiency;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Node, Property};

pub fn sufficient(request: &mut Request) -> Outcome<Report> {
    Ok(sufficiency::sufficient(&*request.problem()?))
}

/// `sufficient` on its own, which has to write the likelihood down first.
pub fn with_likelihood(request: &mut Request, mut report: Report) -> Outcome<Report> {
    if let Some(section) = report.sections.first_mut() {
        section.steps.splice(0..0, sufficiency::likelihood_steps(&*request.problem()?));
    }
    Ok(report)
}

pub fn judge(request: &mut Request, property: Property, components: &[Node]) -> Outcome<Report> {
    let problem = request.problem()?;
    let statistic = components.iter().map(|node| component(request, node)).collect::<Outcome<Vec<_>>>()?;
    Ok(sufficiency::judge(&problem, property, &statistic))
}

fn component(request: &Request, node: &Node) -> Outcome<Expr> {
    let value = request.statistic(node)?.value;
    match value.free_block() {
        None => Ok(value),
        Some(_) => Err(Failure::new(
            node.span,
            "this has a value for each observation, and a statistic has one for the sample",
        )
        .with_help("write `sum(...)`, `mean(...)` or `max(...)` over the sample, or `X_1` for a single observation")),
    }
}
