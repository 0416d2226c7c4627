//! The model beside the data: a density over a histogram, a survival curve, or a mean against a covariate.

use super::curve::{Curve, MOST_DOTS, body_of, clipped, sampled, whole_places};
use super::histogram::{histogram, sorted};
use super::window::{Window, ends_of};
use crate::derivation::plot::{Marks, Plot, Series};
use crate::derivation::{Form, Report, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::fit::{Data, Fit};
use crate::numeric::evaluate::Point;
use crate::numeric::inversion::Inversion;
use crate::probability::expectation::expectation;
use crate::probability::model::{Block, Censoring, Measure, Model, Variable};
use crate::text;

/// The most rows that a scatter plot, or steps that a survival curve, shows.
const MOST_ROWS: usize = 1000;

/// One block of the model, at the parameters' values.
struct View<'a> {
    model: &'a Model,
    block: &'a Block,
    variable: &'a Variable,
    support: Expr,
    log_density: Expr,
    data: Option<&'a Data>,
    point: &'a Point,
    window: &'a Window,
    /// "fitted" or "model".
    kind: &'a str,
}

/// Each parameter has its value from the window, or else from the fit.
pub fn density(model: &Model, data: Option<&Data>, fit: Option<&Fit>, window: &Window) -> Result<Report, Text> {
    let mut point = data.map(Data::point).unwrap_or_default();
    let estimates = || model.parameters.iter().zip(fit.into_iter().flat_map(|fit| fit.estimates.iter().copied()));
    estimates().for_each(|(parameter, estimate)| point.set(parameter, estimate));
    window.fix(&mut point, model.context.facts())?;
    let mut figures = Vec::new();
    for block in &model.blocks {
        let [variable] = block.variables.as_slice() else {
            return Err("only a density of one variable can be drawn".into());
        };
        let inside = variable.domain.contains(&variable.symbol.expr());
        let support = Expr::and(block.constraints.iter().cloned().chain([inside]));
        let (log_density, kind) =
            (model.context.log_of(&block.density), if fit.is_some() { "fitted" } else { "model" });
        let view = View { model, block, variable, support, log_density, data, point: &point, window, kind };
        let (title, y_label, against, series) = view.drawing()?;
        figures.push((Plot { title: title.into(), x_label: against.into(), y_label, series }, Text::default()));
    }
    let fitted = super::estimates_of(estimates().filter(|(parameter, _)| window.value(parameter).is_none()));
    let values = Text::listing([fitted, window.described_values()].into_iter().filter(|part| !part.is_empty()));
    if let Some((_, caption)) = figures.last_mut().filter(|_| !values.is_empty()) {
        *caption = text!("With {}.", values);
    }
    let values = model.parameters.iter().map(|parameter| (parameter, point.get(parameter)));
    Ok(super::report(figures, Value::object([("parameters", Value::by_symbol(values))])))
}

fn series(label: impl Into<Text>, marks: Marks) -> Series {
    Series { label: label.into(), marks }
}

impl View<'_> {
    fn column(&self, symbol: &Symbol) -> Option<&[f64]> {
        self.data?.column(symbol).filter(|column| !column.is_empty())
    }

    fn weights(&self) -> Option<&[f64]> {
        self.data?.weights(self.block.sample.block)
    }

    /// The title, the label of the heights, the horizontal variable and the series.
    fn drawing(&self) -> Result<(&'static str, Text, &Symbol, Vec<Series>), Text> {
        let own = &self.variable.symbol;
        let mut unset = self.block.density.symbols();
        unset.extend(self.variable.domain.ends().flat_map(|end| end.value.symbols()));
        unset.retain(|symbol| symbol != own && self.point.get(symbol).is_none() && symbol.role() != Role::Dummy);
        unset.sort();
        unset.dedup();
        let covariate =
            self.block.covariates.iter().map(|known| &known.symbol).find(|symbol| unset == [(*symbol).clone()]);
        if let (Some(covariate), Some(values), None) = (covariate, self.column(own), &self.block.censoring) {
            return Ok(("", own.into(), covariate, self.regression(values, covariate)?));
        }
        match (unset.as_slice(), self.column(own), &self.block.censoring) {
            ([], Some(times), Some(censoring)) if self.block.covariates.is_empty() => {
                Ok(("Survival", "probability of a larger value".into(), own, self.survival(times, censoring)))
            }
            ([], ..) if self.block.measure == Measure::Discrete => {
                Ok(("", "probability".into(), own, self.over_histogram()?))
            }
            ([], ..) => Ok(("", "density".into(), own, self.over_histogram()?)),
            ([first, ..], ..) => Err(text!(
                "no value is given for {}; add one, as in `for {} = 2`",
                Text::listing(&unset),
                first.full_name()
            )),
        }
    }

    fn height(&self, x: f64) -> f64 {
        let at = |e: &Expr| self.point.value_with(e, &self.variable.symbol, x);
        match at(&self.block.density) {
            _ if at(&self.support) == 0.0 => f64::NAN,
            // The parts of a density may overflow where the whole does not.
            height if !height.is_finite() => at(&self.log_density).exp(),
            height => height,
        }
    }

    /// Where nearly all the mass lies, with no more of a heavy tail than leaves the body visible.
    fn usual_range(&self) -> Option<[f64; 2]> {
        let ([from, to], height) = (ends_of(&self.variable.domain, self.point), |x| self.height(x).max(0.0));
        let table = match self.block.measure {
            _ if self.variable.domain.listed.is_some() => return Some([from, to]),
            Measure::Discrete => Inversion::whole(&height, from, to),
            _ => Inversion::continuous(&height, from, to),
        }?;
        let [low, lower, upper, high] = [0.002, 0.25, 0.75, 0.998].map(|share| table.quantile(share));
        let reach = 4.0 * (upper - lower).max(f64::from(self.block.measure == Measure::Discrete));
        let (low, high) = (low.max(lower - reach), high.min(upper + reach));
        let near = |end: f64, inner: f64| if (end - inner).abs() <= (high - low) / 4.0 { end } else { inner };
        Some([near(from, low), near(to, high)])
    }

    fn over_histogram(&self) -> Result<Vec<Series>, Text> {
        let (own, is_discrete) = (&self.variable.symbol, self.block.measure == Measure::Discrete);
        // Rows with other covariates, or cut off by censoring, do not have this density.
        let is_comparable = self.block.covariates.is_empty() && self.block.censoring.is_none();
        let values = self.column(own).filter(|_| is_comparable);
        let members: Option<Vec<f64>> = self
            .variable
            .domain
            .listed
            .as_ref()
            .map(|listed| listed.iter().map(|member| self.point.value(member)).collect());
        let mut bars = match (values, &members) {
            (Some(values), Some(members)) => shares(values, self.weights(), members),
            (Some(values), None) => histogram(values, self.weights(), is_discrete),
            (None, _) => Vec::new(),
        };
        let seen = self.point.get(own).filter(|_| self.block.is_once());
        let of_bars = bars.first().zip(bars.last()).map(|(first, last)| [first.0, last.1]);
        let spans = of_bars.into_iter().chain(self.usual_range()).chain(seen.map(|seen| [seen; 2]));
        let usual = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).or(self.window.range(own));
        let usual = usual.ok_or_else(|| text!("give a range, as in `for 0 < {} < 10`", own.name()))?;
        let range = self.window.range_or(own, usual);
        let shown: f64 = bars
            .iter()
            .map(|(left, right, height)| if members.is_some() { *height } else { (right - left) * height })
            .sum();
        bars.retain(|(left, right, _)| *right > range[0] && *left < range[1]);
        let curve: Curve = match is_discrete {
            true => members.unwrap_or_else(|| whole_places(range)).into_iter().map(|x| (x, self.height(x))).collect(),
            false => sampled(&|x| self.height(x), range),
        };
        let marks = match body_of([&curve]) {
            _ if is_discrete && curve.len() <= MOST_DOTS => Marks::Points(curve),
            Some([_, top]) => {
                Marks::Line(clipped(&curve, [0.0, bars.iter().map(|bar| 1.2 * bar.2).fold(top, f64::max)]))
            }
            None => Marks::Line(curve),
        };
        let mut all =
            vec![series(format!("{} {}", self.kind, if is_discrete { "probability" } else { "density" }), marks)];
        // With no data, bars of no height still bring zero onto the axis.
        let label = if values.is_none() {
            ""
        } else if shown < 1.0 - 1e-9 {
            "data, less far outliers"
        } else {
            "data"
        };
        all.push(series(label, Marks::Bars(if bars.is_empty() { vec![(range[0], range[1], 0.0)] } else { bars })));
        all.extend(seen.map(|seen| series("observed", Marks::Rules(vec![seen]))));
        Ok(all)
    }

    /// The Kaplan–Meier estimate beside the model's survival function.
    fn survival(&self, times: &[f64], censoring: &Censoring) -> Vec<Series> {
        let (own, seen) = (&self.variable.symbol, self.column(&censoring.indicator).unwrap_or_default());
        let weight = |row: usize| self.weights().map_or(1.0, |weights| weights[row]);
        let events: Vec<f64> = (0..times.len()).map(|row| weight(row) * seen.get(row).unwrap_or(&1.0)).collect();
        let rows = sorted(times, self.weights());
        let (first, last) = (rows.first().map_or(0.0, |row| row.0), rows.last().map_or(1.0, |row| row.0));
        let start =
            Some(ends_of(&self.variable.domain, self.point)[0]).filter(|start| start.is_finite()).unwrap_or(first);
        let (mut at_risk, mut left, mut surviving) =
            (rows.iter().map(|row| row.1).sum::<f64>(), rows.iter().peekable(), 1.0);
        let mut steps = vec![(start, 1.0)];
        for tied in sorted(times, Some(&events)).chunk_by(|a, b| a.0 == b.0) {
            while let Some(gone) = left.next_if(|row| row.0 < tied[0].0) {
                at_risk -= gone.1;
            }
            surviving *= 1.0 - tied.iter().map(|row| row.1).sum::<f64>() / at_risk;
            let drawn = steps[steps.len() - 1].1;
            if drawn - surviving >= 1.0 / MOST_ROWS as f64 {
                steps.extend([(tied[0].0, drawn), (tied[0].0, surviving)]);
            }
        }
        steps.push((last, steps[steps.len() - 1].1));
        let place = |x: f64| if self.block.measure == Measure::Discrete { x.floor() } else { x };
        let curve = sampled(
            &|x| self.point.value_with(&censoring.survival, own, place(x)),
            self.window.range_or(own, [start, last]),
        );
        vec![
            series(format!("{} survival", self.kind), Marks::Line(curve)),
            series("Kaplan–Meier estimate", Marks::Line(steps)),
        ]
    }

    fn regression(&self, values: &[f64], covariate: &Symbol) -> Result<Vec<Series>, Text> {
        let own = &self.variable.symbol;
        let mean = expectation(self.model, self.block, &own.expr());
        let mean =
            mean.ok_or_else(|| text!("{} was not found, so there is no mean to draw", Form::expectation(own)))?.value;
        let places = self.column(covariate).unwrap_or_default();
        let usual = places.iter().fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
        let curve = sampled(&|x| self.point.value_with(&mean, covariate, x), self.window.range_or(covariate, usual));
        let stride = values.len().div_ceil(MOST_ROWS);
        let dots = places.iter().copied().zip(values.iter().copied()).step_by(stride).collect();
        let label = if stride > 1 { format!("data, one row in {stride}") } else { "data".into() };
        Ok(vec![series(format!("{} mean", self.kind), Marks::Line(curve)), series(label, Marks::Points(dots))])
    }
}

/// A bar for each member of a listed support, as high as its share of the sample.
fn shares(values: &[f64], weights: Option<&[f64]>, members: &[f64]) -> Vec<(f64, f64, f64)> {
    let (rows, members) = (sorted(values, weights), sorted(members, None));
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let half_width = members.windows(2).map(|pair| (pair[1].0 - pair[0].0) / 2.0).reduce(f64::min).unwrap_or(0.5);
    let bar = |&(member, _): &(f64, f64)| {
        let count: f64 = rows.iter().filter(|row| (row.0 - member).abs() < half_width).map(|row| row.1).sum();
        (member - half_width, member + half_width, count / total)
    };
    members.iter().map(bar).collect()
}
