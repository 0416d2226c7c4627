//! `plot`.

use super::data::{impossible_data, surface};
use crate::derivation::Report;
use crate::expr::Expr;
use crate::inference::fit::Fit;
use crate::inference::pictures::{self, Landscape, Plotted, Window};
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
        PlotSubject::Loglik => likelihood(request, &window, true),
        PlotSubject::Likelihood => likelihood(request, &window, false),
        PlotSubject::Density => density(request, &window),
    }
}

fn expressions(request: &Request, nodes: &[Node], window: &Window) -> Outcome<Report> {
    let plotted = |node: &Node| {
        let resolved = request.resolve(node)?;
        Ok(Plotted { shown: resolved.form, value: resolved.value, condition: Expr::and(resolved.conditions) })
    };
    let all = nodes.iter().map(plotted).collect::<Outcome<Vec<_>>>()?;
    let model = request.state.problem.as_ref().map(|problem| &problem.model);
    pictures::expressions(&all, window, model, request.state.data.as_ref())
        .map_err(|why| request.failure(why).with_help(HOW))
}

fn likelihood(request: &Request, window: &Window, is_log: bool) -> Outcome<Report> {
    let (problem, no_data) = (request.problem()?, Default::default());
    if problem.model.parameters.is_empty() {
        return Err(request.failure("the model has no unknown parameter to plot against"));
    }
    let data = request.data()?.unwrap_or(&no_data);
    let progress = |task: &str, done, total| request.host.progress(task, done, total);
    let surface = surface(request, &problem, data, &progress)?;
    let fit = Fit::of(&surface, data, &[]).ok_or_else(|| impossible_data(request))?;
    Landscape { surface: &surface, data, fit: &fit, window, is_log }.report().map_err(|why| request.failure(why))
}

fn density(request: &Request, window: &Window) -> Outcome<Report> {
    let (problem, data) = (request.problem()?, request.data()?);
    let needs_fit = problem.model.parameters.iter().any(|parameter| window.value(parameter).is_none());
    let progress = |task: &str, done, total| request.host.progress(task, done, total);
    let fit = match data.filter(|data| needs_fit && data.has_observations()) {
        Some(data) => Some(
            Fit::of(&surface(request, &problem, data, &progress)?, data, &[])
                .ok_or_else(|| impossible_data(request))?,
        ),
        None => None,
    };
    if fit.as_ref().is_some_and(|fit| !fit.kind.is_converged()) {
        let failure = request.failure("the likelihood has no single maximum, so there is no fitted density");
        return Err(failure.with_help("`fit` says why; or give each parameter a value after `for`"));
    }
    pictures::density(&problem.model, data, fit.as_ref(), window).map_err(|why| request.failure(why))
}
