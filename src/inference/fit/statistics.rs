//! Compiled formulas in the data: each aggregate over a sample is worked out once, innermost first.

use super::data::{Data, Numbers, number_of, row_symbols, scalar_symbols};
use super::summaries::Summaries;
use crate::expr::{Aggregate, Expr, Head, Role, Symbol};
use crate::numeric::program::{Program, Rows, Values};
use crate::probability::model::Model;

/// Gives each aggregate a symbol. Programs take the parameters, then the scalars of the data, then those symbols.
pub struct Statistics {
    pub symbols: Vec<Symbol>,
    columns: Vec<Vec<Symbol>>,
    stages: Vec<Stage>,
}

struct Stage {
    statistic: Expr,
    block: u8,
    body: Program,
    reduction: Reduction,
}

enum Reduction {
    /// With the size and, for an order statistic, the rank.
    Over(Aggregate, Program),
    Row(usize),
}

impl Statistics {
    pub fn new(model: &Model) -> Self {
        let symbols = model.parameters.iter().cloned().chain(scalar_symbols(model)).collect();
        Self { symbols, columns: model.blocks.iter().map(row_symbols).collect(), stages: Vec::new() }
    }

    pub fn columns(&self, block: u8) -> &[Symbol] {
        &self.columns[usize::from(block)]
    }

    /// The expression with a symbol in place of each aggregate.
    pub fn absorb(&mut self, e: &Expr) -> Expr {
        if let Some(known) = self.stages.iter().position(|stage| stage.statistic == *e) {
            return self.symbols[self.symbols.len() - self.stages.len() + known].expr();
        }
        let (block, body, reduction) = match (e.head(), e.args()) {
            (Head::Over(aggregate, block), [body, rest @ ..]) => {
                let rest: Vec<Expr> = rest.iter().map(|arg| self.absorb(arg)).collect();
                (*block, self.absorb(body), Reduction::Over(*aggregate, Program::compile(&rest, &self.symbols, &[])))
            }
            (Head::Symbol(symbol), _) => {
                let Role::Single { block, row } = symbol.role() else { return e.clone() };
                (
                    block,
                    Symbol::new(symbol.name(), Role::Observed { block }).expr(),
                    Reduction::Row(usize::from(row) - 1),
                )
            }
            _ => return e.map_args(|arg| self.absorb(arg)),
        };
        let body = Program::compile(&[body], &self.symbols, self.columns(block));
        let symbol = Symbol::new(&format!("#{}", self.stages.len()), Role::Constant);
        self.stages.push(Stage { statistic: e.clone(), block, body, reduction });
        self.symbols.push(symbol.clone());
        symbol.expr()
    }

    /// The values of all the symbols. A statistic of a block with no rows is NaN.
    pub fn values(&self, parameters: &[f64], numbers: &Numbers) -> Values {
        self.values_or(parameters, numbers, &|_| f64::NAN)
    }

    /// As `values`, but a block with no rows has what its summaries determine.
    pub fn values_in(&self, model: &Model, parameters: &[f64], data: &Data) -> Values {
        let summaries = Summaries::new(&model.context, data).ok();
        let summarised = |statistic: &Expr| summaries.as_ref()?.value(statistic).as_ref().map(number_of);
        self.values_or(parameters, &data.numbers(model), &|statistic| summarised(statistic).unwrap_or(f64::NAN))
    }

    fn values_or(&self, parameters: &[f64], numbers: &Numbers, without_rows: &dyn Fn(&Expr) -> f64) -> Values {
        let mut values: Values = parameters.iter().chain(&numbers.scalars).copied().collect();
        for stage in &self.stages {
            let rows = numbers.rows[usize::from(stage.block)];
            values.push(if rows.count() == 0 { without_rows(&stage.statistic) } else { stage.value(&values, rows) });
        }
        values
    }

    /// The statistics that came out as NaN, of those that the expressions use.
    pub fn undetermined(&self, values: &[f64], used_by: &[Expr]) -> Vec<Expr> {
        let first = self.symbols.len() - self.stages.len();
        let is_lacking = |at: &usize| values[*at].is_nan() && used_by.iter().any(|e| e.has(&self.symbols[*at]));
        (first..self.symbols.len()).filter(is_lacking).map(|at| self.stages[at - first].statistic.clone()).collect()
    }
}

impl Stage {
    fn value(&self, scalars: &[f64], rows: Rows) -> f64 {
        let (aggregate, arguments) = match &self.reduction {
            Reduction::Over(aggregate, arguments) => (*aggregate, arguments.values(scalars)),
            Reduction::Row(row) => return self.body.column(scalars, rows).get(*row).copied().unwrap_or(f64::NAN),
        };
        let fold = |start: f64, combine: fn(f64, f64) -> f64| {
            let mut result = start;
            self.body.scan(scalars, rows, |values, _| result = values.iter().copied().fold(result, combine));
            result
        };
        let weight = |row: usize| rows.weights.map_or(1.0, |weights| weights[row]);
        let middle = (arguments[0] + 1.0) / 2.0;
        let ranks = match aggregate {
            Aggregate::Sum => return self.body.sums(scalars, rows)[0],
            Aggregate::Mean => return self.body.sums(scalars, rows)[0] / arguments[0],
            Aggregate::Min => return fold(f64::INFINITY, f64::min),
            Aggregate::Max => return fold(f64::NEG_INFINITY, f64::max),
            Aggregate::Product => {
                return self
                    .body
                    .column(scalars, rows)
                    .iter()
                    .enumerate()
                    .map(|(row, value)| value.powf(weight(row)))
                    .product();
            }
            Aggregate::Median => [middle.floor(), middle.ceil()],
            Aggregate::Order => [arguments[1]; 2],
        };
        let mut column = self.body.column(scalars, rows);
        let [low, high] = ranks.map(|rank| match rows.weights {
            _ if !(1.0..=arguments[0]).contains(&rank) => f64::NAN,
            None => *column.select_nth_unstable_by(rank as usize - 1, f64::total_cmp).1,
            Some(weights) => weighted_order(&column, weights, rank),
        });
        low.midpoint(high)
    }
}

fn weighted_order(column: &[f64], weights: &[f64], rank: f64) -> f64 {
    let mut order: Vec<usize> = (0..column.len()).collect();
    order.sort_unstable_by(|&a, &b| column[a].total_cmp(&column[b]));
    let mut passed = 0.0;
    let reaches = |&&row: &&usize| {
        passed += weights[row];
        passed >= rank - 0.5
    };
    order.iter().find(reaches).map_or(f64::NAN, |&row| column[row])
}

/// A condition on a row, as one on the whole sample.
pub fn in_every_row(model: &Model, condition: &Expr) -> Expr {
    let Some(block) = condition.free_block() else { return condition.clone() };
    model.blocks[usize::from(block)].sample.aggregate(Aggregate::Min, &condition.indicator()).above(0)
}

/// Expressions in the parameters and the data, compiled for use on many samples.
pub struct Formulas {
    statistics: Statistics,
    program: Program,
}

impl Formulas {
    pub fn new(model: &Model, formulas: &[Expr]) -> Self {
        let mut statistics = Statistics::new(model);
        let outputs: Vec<Expr> = formulas.iter().map(|formula| statistics.absorb(formula)).collect();
        Self { program: Program::compile(&outputs, &statistics.symbols, &[]), statistics }
    }

    pub fn values(&self, parameters: &[f64], numbers: &Numbers) -> Values {
        self.program.values(&self.statistics.values(parameters, numbers))
    }

    /// The values for one set of data, which may be summaries.
    pub fn evaluate(model: &Model, formulas: &[Expr], parameters: &[f64], data: &Data) -> Values {
        let compiled = Self::new(model, formulas);
        compiled.program.values(&compiled.statistics.values_in(model, parameters, data))
    }
}
