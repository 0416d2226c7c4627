//! The numbers that a model is fitted to: rows, single values, or only summaries.

use crate::expr::{Expr, Role, Symbol};
use crate::numeric::evaluate::Point;
use crate::numeric::program::{Rows, Values};
use crate::probability::model::{Block, Model};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Data {
    /// Sizes, known constants, and values that are seen once.
    pub scalars: Vec<(Symbol, Expr)>,
    /// Those of the scalars that were not given, but follow from the others.
    pub implied: Vec<Symbol>,
    /// At most one for each block.
    pub samples: Vec<Rc<Observations>>,
    /// Statistics with their values, for blocks that have no rows.
    pub summaries: Vec<(Expr, Expr)>,
}

/// The rows of one block.
#[derive(Clone, Default)]
pub struct Observations {
    pub block: u8,
    /// In their own order.
    pub symbols: Vec<Symbol>,
    pub columns: Vec<Vec<f64>>,
    pub weights: Option<Vec<f64>>,
    /// The columns as they were typed.
    pub exact: Option<Vec<Vec<Expr>>>,
}

/// Data as compiled programs take them.
#[derive(Clone)]
pub struct Numbers<'a> {
    /// The values of `scalar_symbols`, NaN where there is none.
    pub scalars: Values,
    /// For each block; with no columns where there are no rows.
    pub rows: Vec<Rows<'a>>,
}

/// The symbols that have one value for the whole sample.
pub fn scalar_symbols(model: &Model) -> Vec<Symbol> {
    let is_scalar = |symbol: &Symbol| matches!(symbol.role(), Role::Size | Role::Constant | Role::Datum { .. });
    model.context.facts().symbols().into_iter().filter(is_scalar).collect()
}

/// The symbols that have a value in each row, in their own order.
pub fn row_symbols(block: &Block) -> Vec<Symbol> {
    let variables = block.variables.iter().chain(&block.covariates).map(|variable| &variable.symbol);
    let all = variables.chain(block.censoring.iter().map(|censoring| &censoring.indicator));
    let mut symbols: Vec<Symbol> = all.filter(|symbol| symbol.row_of().is_some()).cloned().collect();
    symbols.sort();
    symbols.dedup();
    symbols
}

pub fn number_of(value: &Expr) -> f64 {
    Point::default().value(value)
}

impl Data {
    pub fn scalar(&self, symbol: &Symbol) -> Option<&Expr> {
        self.scalars.iter().find(|(own, _)| own == symbol).map(|(_, value)| value)
    }

    pub fn set_scalar(&mut self, symbol: &Symbol, value: Expr) {
        self.scalars.retain(|(own, _)| own != symbol);
        self.implied.retain(|own| own != symbol);
        self.scalars.push((symbol.clone(), value));
    }

    pub fn sample(&self, block: u8) -> Option<&Observations> {
        self.samples.iter().find(|sample| sample.block == block).map(|sample| &**sample)
    }

    /// Takes away the rows and the summaries of a block.
    pub fn clear_block(&mut self, block: u8) {
        self.samples.retain(|sample| sample.block != block);
        self.summaries.retain(|(statistic, _)| !blocks_of(statistic).contains(&block));
    }

    pub fn column(&self, symbol: &Symbol) -> Option<&[f64]> {
        let sample = self.sample(symbol.row_of()?)?;
        Some(&sample.columns[sample.symbols.iter().position(|own| own == symbol)?])
    }

    /// How many times each row of the block counts, unless each counts once.
    pub fn weights(&self, block: u8) -> Option<&[f64]> {
        self.sample(block)?.weights.as_deref()
    }

    /// A point with the sizes, the constants and the values seen once.
    pub fn point(&self) -> Point {
        let mut point = Point::default();
        self.scalars.iter().for_each(|(symbol, value)| point.set(symbol, number_of(value)));
        point
    }

    /// Whether a column is so large or so small that its powers leave the range of floating point.
    pub fn has_extreme_values(&self) -> bool {
        let largest = |column: &Vec<f64>| column.iter().fold(0.0, |largest, value| value.abs().max(largest));
        self.samples
            .iter()
            .flat_map(|sample| &sample.columns)
            .map(largest)
            .any(|size| size != 0.0 && !(1e-40..1e40).contains(&size))
    }

    /// Whether the observations are equal or far apart, so that a density which is narrower than a millionth of their
    /// size has told them all apart. With covariates or summaries, that cannot be seen.
    pub fn is_coarse(&self) -> bool {
        let is_coarse = |column: &Vec<f64>| {
            let mut values = column.clone();
            values.sort_unstable_by(f64::total_cmp);
            values.windows(2).all(|pair| pair[0] == pair[1] || pair[1] - pair[0] > 1e-4 * pair[1].abs())
        };
        let is_plain =
            |rows: &Observations| rows.symbols.iter().all(Symbol::is_data) && rows.columns.iter().all(is_coarse);
        self.summaries.is_empty() && self.samples.iter().all(|rows| is_plain(rows))
    }

    pub fn is_summarised(&self, block: u8) -> bool {
        self.summaries.iter().any(|(statistic, _)| blocks_of(statistic).contains(&block))
    }

    /// Whether anything observed is there, and not only constants and covariates.
    pub fn has_observations(&self) -> bool {
        let symbols = self.samples.iter().flat_map(|sample| &sample.symbols);
        !self.summaries.is_empty() || symbols.chain(self.scalars.iter().map(|(symbol, _)| symbol)).any(Symbol::is_data)
    }

    /// The symbols of these expressions that are not parameters and have no value.
    pub fn lacking(&self, model: &Model, needed: &[Expr]) -> Vec<Symbol> {
        let scalars = scalar_symbols(model).into_iter().filter(|symbol| needed.iter().any(|e| e.has(symbol)));
        let blocks = model.blocks.iter().filter(|block| !self.is_summarised(block.sample.block));
        let mut lacking: Vec<Symbol> =
            blocks.flat_map(row_symbols).filter(|symbol| self.column(symbol).is_none()).collect();
        let awaits_rows = !lacking.is_empty();
        lacking.extend(
            scalars.filter(|symbol| self.scalar(symbol).is_none() && !(awaits_rows && symbol.role() == Role::Size)),
        );
        lacking
    }

    pub fn numbers(&self, model: &Model) -> Numbers<'_> {
        let scalars =
            scalar_symbols(model).iter().map(|symbol| self.scalar(symbol).map_or(f64::NAN, number_of)).collect();
        let rows = |block: &Block| {
            // Covariates come first, so they serve alone for whatever needs nothing else.
            let usable =
                self.sample(block.sample.block).filter(|sample| row_symbols(block).starts_with(&sample.symbols));
            usable.map_or(Rows { columns: &[], weights: None }, Observations::rows)
        };
        Numbers { scalars, rows: model.blocks.iter().map(rows).collect() }
    }
}

/// The blocks over whose rows a statistic runs.
pub fn blocks_of(statistic: &Expr) -> Vec<u8> {
    statistic.symbols().iter().filter_map(Symbol::row_of).collect()
}

impl Observations {
    pub fn new(block: u8, mut columns: Vec<(Symbol, Vec<f64>)>, weights: Option<Vec<f64>>) -> Self {
        columns.sort_by(|a, b| a.0.cmp(&b.0));
        let (symbols, columns) = columns.into_iter().unzip();
        Self { block, symbols, columns, weights, exact: None }
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows { columns: &self.columns, weights: self.weights.as_deref() }
    }

    /// The number of observations.
    pub fn size(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows().count() as f64, |weights| weights.iter().sum())
    }

    /// Drops the rows of weight zero, and merges equal rows where few are distinct, as with counts.
    pub fn condense(&mut self) {
        if let Some(weights) = &mut self.weights {
            fn keep_counted<T>(column: &mut Vec<T>, weights: &[f64]) {
                let mut weights = weights.iter();
                column.retain(|_| weights.next().is_some_and(|&weight| weight > 0.0));
            }
            self.columns.iter_mut().for_each(|column| keep_counted(column, weights));
            self.exact.iter_mut().flatten().for_each(|column| keep_counted(column, weights));
            weights.retain(|&weight| weight > 0.0);
        }
        if let Some((rows, weights)) = self.distinct_rows().filter(|_| self.exact.is_none()) {
            *self = self.picked(&rows, weights);
        }
    }

    fn distinct_rows(&self) -> Option<(Vec<usize>, Vec<f64>)> {
        let count = Some(self.rows().count()).filter(|&count| count >= 200)?;
        let (mut places, mut rows, mut weights) = (FxHashMap::default(), Vec::new(), Vec::new());
        for row in 0..count {
            let key: smallvec::SmallVec<[u64; 2]> = self.columns.iter().map(|column| column[row].to_bits()).collect();
            let place = *places.entry(key).or_insert(rows.len());
            if place == rows.len() {
                (place < (count / 4).min(4096)).then_some(())?;
                rows.push(row);
                weights.push(0.0);
            }
            weights[place] += self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        }
        Some((rows, weights))
    }

    fn picked(&self, rows: &[usize], weights: Vec<f64>) -> Self {
        let columns = self.columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect();
        Self { block: self.block, symbols: self.symbols.clone(), columns, weights: Some(weights), exact: None }
    }

    /// About this many rows from all over the sample, weighted to stand for the whole. The extremes are among them,
    /// since they decide where a moving support may lie.
    pub fn thinned(&self, wanted: usize) -> Self {
        let count = self.rows().count();
        if count <= wanted {
            return self.clone();
        }
        let stride = count as f64 / wanted as f64;
        let golden_offset = |k: usize| (k as f64 * 0.618_033_988_749_895).fract();
        let mut rows: Vec<usize> =
            (0..wanted).map(|k| (((k as f64 + golden_offset(k)) * stride) as usize).min(count - 1)).collect();
        let mut weights: Vec<f64> =
            rows.iter().map(|&row| stride * self.weights.as_ref().map_or(1.0, |all| all[row])).collect();
        for column in &self.columns {
            let (mut least, mut most) = ((0, column[0]), (0, column[0]));
            for (row, &value) in column.iter().enumerate() {
                if value < least.1 {
                    least = (row, value);
                } else if value > most.1 {
                    most = (row, value);
                }
            }
            rows.extend([least.0, most.0]);
            weights.extend([1.0; 2]);
        }
        let excess = weights.iter().sum::<f64>() / self.size();
        self.picked(&rows, weights.iter().map(|weight| weight / excess).collect())
    }
}
