//! Any expressions, against one variable.

use super::curve::{Curve, MOST_DOTS, body_of, clipped, sampled, whole_places};
use super::window::{Window, ends_of};
use crate::algebra::Facts;
use crate::derivation::plot::{Marks, Plot, Series};
use crate::derivation::{Form, Report, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::fit::{Data, Formulas};
use crate::numeric::evaluate::Point;
use crate::probability::model::Model;
use crate::text;

/// How much of an endless domain is shown when no range is given.
const USUAL_LENGTH: f64 = 10.0;

pub struct Plotted {
    pub shown: Form,
    pub value: Expr,
    /// Where the value is valid.
    pub condition: Expr,
}

pub fn expressions(
    all: &[Plotted],
    window: &Window,
    model: Option<&Model>,
    data: Option<&Data>,
) -> Result<Report, Text> {
    let free = Facts::default();
    let facts = model.map_or(&free, |model| model.context.facts());
    let mut point = data.map(Data::point).unwrap_or_default();
    window.fix(&mut point, facts)?;
    let sample = model.zip(data.filter(|data| data.has_observations()));
    if let Some(plotted) = all.iter().find(|plotted| plotted.value.has_aggregate() && sample.is_none()) {
        return Err(text!("{} depends on the sample, and there are no data to work it out from", &plotted.shown));
    }
    let variable = variable(all, window, &point, sample.is_some())?;
    let value_at = |plotted: &Plotted, x: f64| match sample.filter(|_| plotted.value.has_aggregate()) {
        None => point.value_with(&plotted.value, &variable, x),
        Some((model, data)) => {
            let parameter = |own: &Symbol| if *own == variable { x } else { point.get(own).unwrap_or(f64::NAN) };
            let parameters: Vec<f64> = model.parameters.iter().map(parameter).collect();
            Formulas::evaluate(model, std::slice::from_ref(&plotted.value), &parameters, data)[0]
        }
    };
    let is_varied = |symbol: &Symbol| !symbol.is_parameter() && (*symbol == variable || window.value(symbol).is_some());
    let statistics = all.iter().filter(|plotted| plotted.value.has_aggregate());
    if let Some(symbol) = statistics.flat_map(|plotted| plotted.value.symbols()).find(is_varied) {
        return Err(text!("a formula in the data takes {} from the data; only parameters can be varied", &symbol));
    }
    let domain = facts.domain(&variable);
    let usual = match ends_of(&domain, &point) {
        [from, to] if from.is_finite() && to.is_finite() => [from, to],
        [from, _] if from.is_finite() => [from, from + USUAL_LENGTH],
        [_, to] if to.is_finite() => [to - USUAL_LENGTH, to],
        _ => [-USUAL_LENGTH / 2.0, USUAL_LENGTH / 2.0],
    };
    let (range, inside) = (window.range_or(&variable, usual), domain.contains(&variable.expr()));
    let curve = |plotted: &Plotted| -> Result<Curve, Text> {
        let height = |x: f64| {
            let fails = |condition: &Expr| point.value_with(condition, &variable, x) == 0.0;
            if fails(&inside) || fails(&plotted.condition) { f64::NAN } else { value_at(plotted, x) }
        };
        let curve = match domain.is_discrete() {
            true => whole_places(range).into_iter().map(|x| (x, height(x))).collect(),
            false => sampled(&height, range),
        };
        match curve.iter().any(|point| point.1.is_finite()) {
            true => Ok(curve),
            false => Err(text!("{} has no finite value in this range of {}", &plotted.shown, &variable)),
        }
    };
    let curves = all.iter().map(curve).collect::<Result<Vec<_>, _>>()?;
    let body = body_of(&curves).filter(|_| !domain.is_discrete());
    let series = all.iter().zip(curves).map(|(plotted, curve)| Series {
        label: if all.len() > 1 { Text::from(&plotted.shown) } else { Text::default() },
        marks: match body {
            Some(body) => Marks::Line(clipped(&curve, body)),
            None if domain.is_discrete() && curve.len() <= MOST_DOTS => Marks::Points(curve),
            None => Marks::Line(curve),
        },
    });
    let y_label = if let [only] = all { Text::from(&only.shown) } else { "value".into() };
    let plot = Plot { title: Text::default(), x_label: Text::from(&variable), y_label, series: series.collect() };
    let mut caption =
        if window.values.is_empty() { Text::default() } else { text!("With {}. ", window.described_values()) };
    if body.is_some() {
        caption = caption.then("A curve that runs off the picture is cut short.");
    }
    let fields =
        [("variable", variable.full_name().as_str().into()), ("from", range[0].into()), ("to", range[1].into())];
    Ok(super::report(vec![(plot, caption)], Value::object(fields)))
}

/// The symbol that was given a range, or else the only one without a value.
fn variable(all: &[Plotted], window: &Window, point: &Point, has_sample: bool) -> Result<Symbol, Text> {
    let mut unset: Vec<Symbol> = all.iter().flat_map(|plotted| plotted.value.symbols()).collect();
    unset.retain(|symbol| {
        !(has_sample && symbol.row_of().is_some() && all.iter().all(|plotted| plotted.value.free_block().is_none()))
    });
    unset
        .retain(|symbol| point.get(symbol).is_none() && window.range(symbol).is_none() && symbol.role() != Role::Dummy);
    unset.sort();
    unset.dedup();
    match (window.ranges.as_slice(), unset.as_slice()) {
        ([(variable, _)], []) | ([], [variable]) => Ok(variable.clone()),
        ([_], [first, ..]) => {
            Err(text!("no value is given for {}; add one, as in `, {} = 2`", Text::listing(&unset), first.full_name()))
        }
        ([], []) => Err("there is no variable to plot against".into()),
        ([], _) => Err(text!("one of {} needs a range, and each other a value", Text::listing(&unset))),
        _ => Err("only one name can have a range; give each other a value".into()),
    }
}
