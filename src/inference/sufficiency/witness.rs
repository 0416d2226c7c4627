//! The search for two samples that a statistic cannot tell apart, though they differ in what matters.

use super::listing::every_sample;
use super::pivot::is_close;
use super::sampler::{Grain, Sampler, evaluation_cost, rows_needed};
use crate::expr::{Expr, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::model::{Measure, Model};
use nalgebra::{DMatrix, DVector};
use rustc_hash::FxHashMap;

const DRAWS: usize = 500;

/// Two points that differ only in their data.
pub type Pair = [Point; 2];

/// What must be the same for both samples, and what must not.
pub struct Search<'a> {
    pub model: &'a Model,
    pub same: &'a dyn Fn(&Point) -> Vec<f64>,
    pub different: &'a dyn Fn(&Point) -> Vec<f64>,
    /// The fewest rows for which both have a value.
    pub least_rows: usize,
}

pub fn values_of(statistic: &[Expr]) -> impl Fn(&Point) -> Vec<f64> {
    move |point| statistic.iter().map(|component| point.value(component)).collect()
}

pub fn least_rows(statistic: &[Expr]) -> usize {
    statistic.iter().map(rows_needed).max().unwrap_or(0).max(2)
}

/// Each block's rows, covariates included, in increasing order.
pub fn unordered_rows(model: &Model, point: &Point) -> Vec<f64> {
    let sorted = |block: &crate::probability::model::Block| {
        let symbols = block.observed().into_iter().chain(block.covariates.iter().map(|c| c.symbol.clone()));
        let columns: Vec<Vec<f64>> = symbols.map(|symbol| column(point, &symbol)).collect();
        let size = columns.first().map_or(0, Vec::len);
        let mut rows: Vec<Vec<f64>> = (0..size).map(|row| columns.iter().map(|column| column[row]).collect()).collect();
        rows.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        rows.concat()
    };
    model.blocks.iter().flat_map(sorted).collect()
}

pub fn set_values(point: &mut Point, symbol: &Symbol, values: &[f64]) {
    match symbol.row_of() {
        Some(_) => point.set_column(symbol, values.to_vec()),
        None => point.set(symbol, values[0]),
    }
}

pub fn column(point: &Point, symbol: &Symbol) -> Vec<f64> {
    point.column(symbol).map_or_else(|| point.get(symbol).into_iter().collect(), <[f64]>::to_vec)
}

impl Search<'_> {
    /// The first pair that is accepted: among round samples, and then by solving for the second sample.
    pub fn find<T>(&self, accept: &dyn Fn(&Pair) -> Option<T>) -> Option<(Pair, T)> {
        let mut sampler = Sampler::new(&self.model.context);
        if let Some(samples) = every_sample(self.model, None) {
            return self.collide(samples.into_iter(), accept);
        }
        for (extra, count) in [(0, 3), (0, 6), (1, 4), (1, 8), (0, 12), (2, 5), (1, 14), (3, 3), (2, 10)] {
            let Some(start) = self.start(&mut sampler, self.least_rows + extra) else { continue };
            let draws = (0..DRAWS.min(count * count * 8)).map_while(|_| sampler.data(&start, Grain::Round(count)));
            if let Some(found) = self.collide(draws, accept) {
                return Some(found);
            }
        }
        // A statistic with steps can merge samples that round values keep apart.
        let start = self.start(&mut sampler, self.least_rows)?;
        if let Some(found) = self.collide((0..DRAWS).map_while(|_| sampler.data(&start, Grain::Fine(4.0))), accept) {
            return Some(found);
        }
        (0..48).find_map(|attempt| {
            let start = self.start(&mut sampler, self.least_rows + attempt / 8)?;
            // A second sample that is far off can lie on another branch of the statistic.
            let (count, reach, share) = [(9, 4.0, 0.3), (3, 0.1, 1.0), (9, 4.0, 0.3), (3, 20.0, 1.0)][attempt % 4];
            let first = sampler.data(&start, Grain::Round(count))?;
            let pair = [first.clone(), self.solved(&first, &sampler.data(&start, Grain::Fine(reach))?, share)?];
            let found = self.differ(&pair[0], &pair[1], 1e-4).then(|| accept(&pair)).flatten()?;
            Some((pair, found))
        })
    }

    /// Round parameters and constants, with covariates that are not all alike.
    fn start(&self, sampler: &mut Sampler, rows: usize) -> Option<Point> {
        let covariates = || self.model.blocks.iter().flat_map(|block| &block.covariates);
        let is_varied = |point: &Point| {
            covariates().all(|c| column(point, &c.symbol).windows(2).take(1).all(|pair| pair[0] != pair[1]))
        };
        (0..20).filter_map(|_| sampler.point(rows, Grain::Round(4))).find(is_varied)
    }

    /// Whether every possible sample was listed, and none that agree in the one respect differ in the other.
    pub fn is_settled_by_listing(&self) -> bool {
        every_sample(self.model, None).is_some_and(|samples| {
            samples
                .iter()
                .all(|sample| [self.same, self.different].iter().flat_map(|values| values(sample)).all(f64::is_finite))
                && self.collide(samples.into_iter(), &|_| Some(())).is_none()
        })
    }

    fn differ(&self, a: &Point, b: &Point, tolerance: f64) -> bool {
        let is_apart = |(a, b): (f64, f64)| (a - b).abs() > tolerance * a.abs().max(b.abs()).max(1e-2);
        (self.different)(a).into_iter().zip((self.different)(b)).any(is_apart)
    }

    fn collide<T>(
        &self,
        samples: impl Iterator<Item = Point>,
        accept: &dyn Fn(&Pair) -> Option<T>,
    ) -> Option<(Pair, T)> {
        let (mut seen, mut refused) = (FxHashMap::<Vec<u64>, Point>::default(), 0);
        for sample in samples {
            let values = (self.same)(&sample);
            if !values.iter().all(|value| value.is_finite()) {
                continue;
            }
            // The last bits are rounded away, since equal values may be reached by different sums.
            let key = values.iter().map(|value| ((value + 0.0).to_bits() + (1 << 7)) >> 8).collect();
            let earlier = seen.entry(key).or_insert_with(|| sample.clone());
            if self.differ(earlier, &sample, 1e-7) {
                let pair = [earlier.clone(), sample];
                match accept(&pair) {
                    Some(found) => return Some((pair, found)),
                    None if refused > 20 => return None,
                    None => refused += 1,
                }
            }
        }
        None
    }

    /// A sample with the same value as the first, by Gauss–Newton from partway towards another.
    fn solved(&self, first: &Point, towards: &Point, share: f64) -> Option<Point> {
        let blocks = self.model.blocks.iter().filter(|block| block.measure == Measure::Continuous);
        let symbols: Vec<Symbol> = blocks.flat_map(|block| &block.variables).map(|v| v.symbol.clone()).collect();
        let flat = |point: &Point| symbols.iter().flat_map(|symbol| column(point, symbol)).collect::<Vec<f64>>();
        let placed = |values: &DVector<f64>| {
            let (mut point, mut rest) = (first.clone(), values.as_slice());
            for symbol in &symbols {
                let own;
                (own, rest) = rest.split_at(column(first, symbol).len());
                set_values(&mut point, symbol, own);
            }
            point
        };
        let goal = DVector::from_vec((self.same)(first));
        let miss = |values: &DVector<f64>| DVector::from_vec((self.same)(&placed(values))) - &goal;
        let mut values = DVector::from_vec(flat(first)) * (1.0 - share) + DVector::from_vec(flat(towards)) * share;
        for _ in 0..if (1..=40).contains(&values.len()) { 30 } else { 0 } {
            self.model.context.budget().spend(10 * values.len())?;
            let residual = miss(&values);
            if residual.iter().zip(&goal).all(|(miss, goal)| miss.abs() <= 1e-13 * goal.abs().max(1e-2)) {
                return Some(placed(&values)).filter(|point| is_possible(self.model, point));
            }
            let slope = |at: usize| {
                let mut moved = values.clone();
                moved[at] += 1e-7;
                (miss(&moved) - &residual) / 1e-7
            };
            let jacobian = DMatrix::from_columns(&(0..values.len()).map(slope).collect::<Vec<_>>());
            if !jacobian.iter().all(|entry| entry.is_finite()) {
                return None;
            }
            values -= jacobian.try_svd(true, true, 1e-14, 200)?.solve(&residual, 1e-9).ok()?;
        }
        None
    }
}

/// Whether every row lies in the support.
fn is_possible(model: &Model, point: &Point) -> bool {
    model.blocks.iter().all(|block| {
        let domains = block.variables.iter().map(|variable| variable.domain.contains(&variable.symbol.expr()));
        let inside = Expr::and(domains.chain(block.constraints.iter().cloned()));
        point.value(&block.sample.min(&inside.indicator())) == 1.0
    })
}

/// Two values of the parameters at which the ratio of the two samples' likelihoods differs, each with the log of that ratio.
pub fn unequal_ratios(model: &Model, pair: &Pair) -> Option<[(Point, f64); 2]> {
    let log: Expr = model.blocks.iter().map(|block| block.sample.sum(&block.row_likelihood().log())).sum();
    let cost = evaluation_cost(&log);
    let log_ratio = |at: &Point| {
        if model.context.budget().spend(cost).is_none() {
            return f64::NAN;
        }
        let [first, second] = pair.clone().map(|mut sample| {
            model.parameters.iter().for_each(|parameter| sample.set(parameter, at.get(parameter).unwrap_or(f64::NAN)));
            if is_possible(model, &sample) { sample.value(&log) } else { f64::NEG_INFINITY }
        });
        first - second
    };
    let base = Some(log_ratio(&pair[0])).filter(|ratio| ratio.is_finite())?;
    let mut sampler = Sampler::new(&model.context);
    let round = [3, 5, 9, 19, 49].into_iter().flat_map(|count| std::iter::repeat_n(Grain::Round(count), 12));
    let grains = round.chain(std::iter::repeat_n(Grain::Fine(4.0), 200));
    grains.filter_map(|grain| sampler.parameters(&pair[0], grain)).find_map(|other| {
        let ratio = log_ratio(&other);
        let is_apart = !ratio.is_nan() && !is_close(ratio, base) && (ratio - base).abs() > 1e-4;
        is_apart.then(|| [(pair[0].clone(), base), (other, ratio)])
    })
}
