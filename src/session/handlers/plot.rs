//! `plot`.

use crate::algebra::Facts;
use crate::derivation::Report;
use crate::expr::Expr;
use crate::inference::pictures::{self, Plotted, Window};
use crate::numeric::evaluate::Point;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Node, PlotSubject};

const HOW: &str = "write, for example, `plot p (1 - p)/n for 0 < p < 1, n = 10`";

pub fn plot(request: &mut Request, subject: &PlotSubject, ranges: &[Node]) -> Outcome<Report> {
    let mut window = Window::default();
    for node in ranges {
        window.restrict(&request.condition(node)?.value).map_err(|why| Failure::new(node.span, why).with_help(HOW))?;
    }
    match subject {
        PlotSubject::Expressions(nodes) => expressions(request, nodes, &window),
        _ => Ok(Report::not_found("", Vec::new(), "Not found.")),
    }
}

fn expressions(request: &Request, nodes: &[Node], window: &Window) -> Outcome<Report> {
    let plotted = |node: &Node| {
        let resolved = request.resolve(node)?;
        Ok(Plotted { shown: resolved.form, value: resolved.value, condition: Expr::and(resolved.conditions) })
    };
    let all = nodes.iter().map(plotted).collect::<Outcome<Vec<_>>>()?;
    let free = Facts::default();
    let facts = request.state.problem.as_ref().map_or(&free, |problem| problem.context().facts());
    pictures::expressions(&all, window, facts, &Point::default()).map_err(|why| request.failure(why).with_help(HOW))
}
