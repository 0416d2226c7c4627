//! Seeded samples from any model: each variable is drawn in turn from its density given those before it.

use crate::derivation::Text;
use crate::expr::{Expr, Symbol};
use crate::inference::fit::{Data, Numbers, Observations, degree, number_of, row_symbols, scalar_symbols};
use crate::numeric::inversion::Inversion;
use crate::numeric::program::{Program, Values};
use crate::numeric::special::normal_quantile;
use crate::probability::integration::total;
use crate::probability::model::{Block, Measure, Model};
use crate::text;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const LARGEST_SAMPLE: f64 = 1e7;
/// Tables are kept for reuse up to this many cells in all.
const MOST_CELLS: usize = 1 << 21;

/// The law of one variable. Its programs take the parameters, the data's scalars, and then the block's row.
struct Conditional {
    symbol: Symbol,
    /// Its place among those inputs.
    place: usize,
    density: Program,
    /// The two ends, then the members if they are listed.
    range: Program,
    /// The mean and standard deviation, where the log-density is a quadratic on the whole line and needs no table.
    gaussian: Option<Program>,
    is_discrete: bool,
    /// Whether the density must come to 1.
    is_normalised: bool,
    /// The places of the covariates and earlier variables that it depends on.
    given: Vec<usize>,
    tables: FxHashMap<SmallVec<[u64; 2]>, Inversion>,
    cells: usize,
    clipped: usize,
}

pub struct Sampler {
    random: Xoshiro256PlusPlus,
    parameters: usize,
    /// The parameters, then the data's scalars.
    scalars: Values,
    blocks: Vec<(Vec<Conditional>, Observations)>,
    /// The cells of all the tables made so far, as a measure of the work done.
    pub work: usize,
}

fn conditionals(model: &Model, block: &Block, inputs: &[Symbol]) -> Result<Vec<Conditional>, Text> {
    if block.measure == Measure::None {
        return Err("a likelihood alone does not say how the data vary, so nothing can be drawn from it".into());
    } else if block.censoring.is_some() {
        return Err("the model does not say how the censoring arises, so samples cannot be drawn from it".into());
    }
    let (context, mut laws) = (&model.context, Vec::new());
    let (mut joint, mut unworked) = (block.density.clone(), 0);
    let mut constraint = Expr::and(block.constraints.clone());
    for (at, variable) in block.variables.iter().enumerate().rev() {
        let (symbol, domain) = (&variable.symbol, &variable.domain);
        let earlier: Vec<Symbol> = block.variables[..at].iter().map(|variable| variable.symbol.clone()).collect();
        let log = context.log_of(&joint);
        // Without the factors that hold only earlier variables, one table may serve for all their values.
        let own_terms =
            |log: &Expr| log.split_terms(|term| domain.is_discrete() || term.has(symbol) || !term.has_any(&earlier)).0;
        let own = Some(own_terms(&log)).filter(|own| own.has_any(&earlier)).map(|own| own_terms(&context.expand(&own)));
        let own = own.filter(|own| !own.has_any(&earlier)).unwrap_or_else(|| own_terms(&log));
        let density = Expr::cases([(own.exp(), constraint.clone())]);
        let range: Vec<Expr> =
            [domain.from(), domain.to()].into_iter().chain(domain.listed.iter().flatten().cloned()).collect();
        let is_given = |input: &Symbol| {
            (input.row_of().is_some() || earlier.contains(input))
                && input != symbol
                && range.iter().chain([&density]).any(|e| e.has(input))
        };
        let (slope, is_whole_line) =
            (own.derivative(symbol), range.iter().all(Expr::is_infinite) && !domain.is_discrete());
        let precision = -slope.derivative(symbol);
        let is_gaussian = is_whole_line && constraint.truth() == Some(true) && degree(&own, symbol) == Some(2);
        let moments = || [slope.substitute(symbol, &Expr::zero()) / &precision, precision.sqrt().recip()];
        laws.push(Conditional {
            gaussian: is_gaussian.then(|| Program::compile(&moments(), inputs, &[])),
            symbol: symbol.clone(),
            place: inputs.iter().position(|input| input == symbol).unwrap_or_default(),
            density: Program::compile(std::slice::from_ref(&density), inputs, &[]),
            range: Program::compile(&range, inputs, &[]),
            is_discrete: domain.is_discrete(),
            is_normalised: at == 0,
            given: (0..inputs.len()).filter(|&place| is_given(&inputs[place])).collect(),
            tables: FxHashMap::default(),
            cells: 0,
            clipped: 0,
        });
        if at > 0 {
            let (body, bound) = (&joint * constraint.indicator(), Symbol::dummy(&format!("#{at}")));
            joint = match (&domain.listed, || {
                total(context, &body, symbol, domain).filter(|worked| worked.conditions.is_empty())
            }) {
                (Some(members), _) => members.iter().map(|member| body.substitute(symbol, member)).sum(),
                (None, worked) => worked().map(|worked| worked.value).unwrap_or_else(|| {
                    unworked += if domain.is_discrete() { 1 } else { 2 };
                    let body = Expr::cases([(log.exp(), constraint.clone())]).substitute(symbol, &bound.expr());
                    (if domain.is_discrete() { Expr::series } else { Expr::integral })(
                        &body, &bound, &range[0], &range[1],
                    )
                }),
            };
            constraint = Expr::boolean(true);
        }
    }
    laws.reverse();
    if unworked > 2 {
        Err("the marginal densities were not found, so samples cannot be drawn".into())
    } else {
        Ok(laws)
    }
}

impl Conditional {
    fn draw(&mut self, inputs: &[f64], fraction: f64, work: &mut usize) -> Result<f64, Text> {
        if let Some(moments) = self.gaussian.as_ref().map(|moments| moments.values(inputs)) {
            return Ok(moments[0] + moments[1] * normal_quantile(fraction));
        }
        let table = self.table(inputs, work)?;
        let value = table.quantile(fraction);
        self.clipped += usize::from(table.is_clipped(value));
        Ok(value)
    }

    fn tabulate(&self, inputs: &[f64]) -> Option<Inversion> {
        let range = self.range.values(inputs);
        let density = |value: f64| {
            let mut inputs = Values::from(inputs);
            inputs[self.place] = value;
            self.density.values(&inputs)[0]
        };
        let table = match self.is_discrete {
            _ if range.len() == 3 => return Inversion::listed(&|_| 1.0, &range[2..]),
            _ if range.len() > 3 => Inversion::listed(&density, &range[2..]),
            true => Inversion::whole(&density, range[0], range[1]),
            false => Inversion::continuous(&density, range[0], range[1]),
        };
        table.filter(|table| !self.is_normalised || (table.mass() - 1.0).abs() < 1e-4)
    }

    fn table(&mut self, inputs: &[f64], work: &mut usize) -> Result<&Inversion, Text> {
        let key: SmallVec<[u64; 2]> = self.given.iter().map(|&place| inputs[place].to_bits()).collect();
        if !self.tables.contains_key(&key) {
            let failure = || text!("the density of {} could not be tabulated accurately at these values", &self.symbol);
            let table = self.tabulate(inputs).ok_or_else(failure)?;
            if self.cells > MOST_CELLS {
                (self.tables, self.cells) = Default::default();
            }
            self.cells += table.size();
            *work += table.size();
            self.tables.insert(key.clone(), table);
        }
        Ok(&self.tables[&key])
    }
}

/// Strictly between 0 and 1.
fn uniform(random: &mut Xoshiro256PlusPlus) -> f64 {
    ((random.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

impl Sampler {
    /// The design has the sizes, the constants and the covariates.
    pub fn new(model: &Model, parameters: &[f64], design: &Data, seed: u64) -> Result<Self, Text> {
        let symbols = [model.parameters.clone(), scalar_symbols(model)].concat();
        let mut blocks = Vec::new();
        for block in &model.blocks {
            let size = number_of(&block.sample.size.substitute_all(&design.scalars));
            if !(1.0..=LARGEST_SAMPLE).contains(&size) {
                return Err("a simulated sample can have from 1 to 10,000,000 observations".into());
            }
            let column = |symbol: Symbol| {
                let values =
                    design.column(&symbol).filter(|_| !symbol.is_data()).map_or(vec![0.0; size as usize], |values| {
                        let copies =
                            |row: usize| design.weights(block.sample.block).map_or(1, |weights| weights[row] as usize);
                        values
                            .iter()
                            .enumerate()
                            .flat_map(|(row, &value)| std::iter::repeat_n(value, copies(row)))
                            .collect()
                    });
                (symbol, values)
            };
            let rows =
                Observations::new(block.sample.block, row_symbols(block).into_iter().map(column).collect(), None);
            blocks.push((conditionals(model, block, &[&symbols[..], &rows.symbols].concat())?, rows));
        }
        let scalars = parameters.iter().chain(&design.numbers(model).scalars).copied().collect();
        Ok(Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            parameters: parameters.len(),
            scalars,
            blocks,
            work: 0,
        })
    }

    /// How many of the values drawn so far lay closer to an end of the support than floating point can tell.
    pub fn clipped(&self) -> usize {
        self.blocks.iter().flat_map(|(laws, _)| laws).map(|law| law.clipped).sum()
    }

    /// The next sample. `proceed` is asked after each table that had to be made, and stops the work with false.
    pub fn draw(&mut self, proceed: &dyn Fn() -> bool) -> Result<Numbers<'_>, Text> {
        let first_of_row = self.scalars.len();
        for (laws, rows) in &mut self.blocks {
            if let ([law], [column]) = (&mut laws[..], &mut rows.columns[..])
                && law.place == first_of_row
            {
                let table = law.table(&[&self.scalars[..], &[0.0]].concat(), &mut self.work)?;
                column.fill_with(|| table.quantile(uniform(&mut self.random)));
                law.clipped += column.iter().filter(|&&value| table.is_clipped(value)).count();
                continue;
            }
            for row in 0..rows.rows().count().max(1) {
                let mut inputs: Values =
                    self.scalars.iter().copied().chain(rows.columns.iter().map(|column| column[row])).collect();
                for law in laws.iter_mut() {
                    let (place, work_before) = (law.place, self.work);
                    inputs[place] = law.draw(&inputs, uniform(&mut self.random), &mut self.work)?;
                    match place.checked_sub(first_of_row) {
                        Some(column) => rows.columns[column][row] = inputs[place],
                        None => self.scalars[place] = inputs[place],
                    }
                    if self.work > work_before && !proceed() {
                        return Err("interrupted".into());
                    }
                }
            }
        }
        Ok(Numbers {
            scalars: self.scalars[self.parameters..].into(),
            rows: self.blocks.iter().map(|(_, rows)| rows.rows()).collect(),
        })
    }
}
