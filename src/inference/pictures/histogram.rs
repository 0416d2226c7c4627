//! Bars for a sample, on the scale of a density.

const FEWEST_BARS: f64 = 5.0;
const MOST_BARS: f64 = 48.0;
/// Values further than this many interquartile ranges from the quartiles would squeeze all others into one bar.
const FENCE: f64 = 8.0;

/// The finite values with their weights, in order.
pub(super) fn sorted(values: &[f64], weights: Option<&[f64]>) -> Vec<(f64, f64)> {
    let weighted = values.iter().enumerate().map(|(row, &value)| (value, weights.map_or(1.0, |weights| weights[row])));
    let mut rows: Vec<_> = weighted.filter(|(value, weight)| value.is_finite() && *weight > 0.0).collect();
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    rows
}

/// Each bar's left edge, right edge and height. The area is the share of the sample that is shown, which is all
/// of it but far outliers. Bars for whole numbers are centred on them.
pub fn histogram(values: &[f64], weights: Option<&[f64]>, is_whole: bool) -> Vec<(f64, f64, f64)> {
    let rows = sorted(values, weights);
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let quantile = |share: f64| {
        let mut below = 0.0;
        let mut reaches = |weight: f64| {
            below += weight;
            below >= share * total
        };
        rows.iter().find(|row| reaches(row.1)).map_or(0.0, |row| row.0)
    };
    let (lower, upper) = (quantile(0.25), quantile(0.75));
    let reach = if upper > lower { FENCE * (upper - lower) } else { f64::INFINITY };
    let shown: Vec<_> = rows.iter().filter(|row| (lower - reach..=upper + reach).contains(&row.0)).collect();
    let (Some(&&(least, _)), Some(&&(greatest, _))) = (shown.first(), shown.last()) else { return Vec::new() };
    let length = if greatest > least { greatest - least } else { least.abs().max(1.0) };
    // The rule of Freedman and Diaconis, to a round width.
    let rough = (2.0 * (upper - lower) / total.cbrt()).clamp(length / MOST_BARS, length / FEWEST_BARS);
    let decade = 10_f64.powf(rough.log10().floor());
    let round = [1.0, 2.0, 2.5, 5.0]
        .map(|step| step * decade)
        .into_iter()
        .find(|width| *width >= 0.7 * rough)
        .unwrap_or(10.0 * decade);
    let (width, start) = match is_whole {
        true => (
            ((greatest - least) / MOST_BARS).ceil().max(if greatest - least > MOST_BARS { round.ceil() } else { 1.0 }),
            least - 0.5,
        ),
        false => (round, (least / round + 1e-9).floor() * round),
    };
    let count = ((greatest - start) / width - 1e-9).ceil().clamp(1.0, 2.0 * MOST_BARS) as usize;
    let edge = |index: usize| start + index as f64 * width;
    let mut bars: Vec<_> = (0..count).map(|index| (edge(index), edge(index + 1), 0.0)).collect();
    for (value, weight) in shown {
        bars[(((value - start) / width + 1e-9) as usize).min(count - 1)].2 += weight / (total * width);
    }
    bars
}
