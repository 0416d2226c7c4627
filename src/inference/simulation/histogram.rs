//! The histogram of simulated values, on the scale of a density.

use crate::derivation::Text;
use crate::derivation::plot::{Marks, Plot, Series};

const BARS: f64 = 36.0;

/// `normal` is a curve's label, mean and variance. There must be a value.
pub fn histogram(name: Text, mut values: Vec<f64>, normal: Option<(&str, f64, f64)>, target: Option<f64>) -> Plot {
    values.sort_by(f64::total_cmp);
    let quantile = |fraction: f64| values[(fraction * (values.len() - 1) as f64).round() as usize];
    let reach = 5.0 * (quantile(0.9) - quantile(0.1)) / 2.0;
    let (low, high) = (quantile(0.0005).max(quantile(0.1) - reach), quantile(0.9995).min(quantile(0.9) + reach));
    let (low, high) = if low < high { (low, high) } else { (quantile(0.0), quantile(1.0)) };
    let shown = &values[values.partition_point(|&value| value < low)..values.partition_point(|&value| value <= high)];
    let mut distinct = shown.to_vec();
    distinct.dedup_by(|a, b| *a - *b < 1e-9 * (high - low) || a == b);
    let bars = (values.len() as f64).sqrt().clamp(5.0, BARS).round();
    // Where values repeat, as on a lattice, each bar holds equally many of them, and its edges lie between them.
    let edges: Vec<f64> = if let [only] = distinct[..] {
        vec![only - 0.5, only + 0.5]
    } else if distinct.len() * 10 < shown.len() {
        let (count, gap) = (distinct.len(), |at: usize| (distinct[at + 1] - distinct[at]) / 2.0);
        let inner = (0..count - 1).skip(count.div_ceil(bars as usize) - 1).step_by(count.div_ceil(bars as usize));
        [low - gap(0)]
            .into_iter()
            .chain(inner.map(|at| distinct[at] + gap(at)))
            .chain([high + gap(count - 2)])
            .collect()
    } else {
        (0..=bars as usize).map(|edge| low + (high.next_up() - low) * edge as f64 / bars).collect()
    };
    let below = |edge: f64| values.partition_point(|&value| value < edge) as f64 / values.len() as f64;
    let bars = edges.windows(2).map(|pair| (pair[0], pair[1], (below(pair[1]) - below(pair[0])) / (pair[1] - pair[0])));
    let mut series = vec![Series { label: "simulated".into(), marks: Marks::Bars(bars.collect()) }];
    series.extend(normal.map(|(label, mean, variance)| {
        let (from, to) =
            (edges[0].min(mean - 3.0 * variance.sqrt()), edges[edges.len() - 1].max(mean + 3.0 * variance.sqrt()));
        let density =
            |x: f64| (-(x - mean).powi(2) / (2.0 * variance)).exp() / (std::f64::consts::TAU * variance).sqrt();
        let curve = (0..=160).map(|step| from + (to - from) * f64::from(step) / 160.0).map(|x| (x, density(x)));
        Series { label: label.into(), marks: Marks::Line(curve.collect()) }
    }));
    series.extend(target.map(|target| Series { label: "true value".into(), marks: Marks::Rules(vec![target]) }));
    Plot {
        title: crate::text!("The sampling distribution of {}", &name),
        x_label: name,
        y_label: "density".into(),
        series,
    }
}
