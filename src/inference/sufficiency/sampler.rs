//! Seeded admissible values, redrawn a few symbols at a time, and round enough to be shown.

use crate::algebra::Context;
use crate::derivation::Form;
use crate::expr::{Domain, Expr, Head, Role, Symbol};
use crate::numeric::evaluate::Point;
use crate::probability::integration::is_closed_form;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The most rows of a sample whose size is a number.
const MAX_ROWS: f64 = 2000.0;
/// A redraw leaves the rows after these as they were.
const VARIED_ROWS: usize = 5;
const ATTEMPTS: usize = 200;

#[derive(Clone, Copy)]
pub enum Grain {
    /// One of this many round values.
    Round(usize),
    /// A value with several decimals, at most about this far from the middle or the end of its range.
    Fine(f64),
}

pub struct Sampler<'a> {
    context: &'a Context,
    symbols: Vec<Symbol>,
    random: Xoshiro256PlusPlus,
}

impl<'a> Sampler<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, symbols: context.facts().symbols(), random: Xoshiro256PlusPlus::seed_from_u64(11) }
    }

    /// A value for every symbol. A block whose size is free gets at least this many rows, and each later one up to three more.
    pub fn point(&mut self, rows: usize, grain: Grain) -> Option<Point> {
        let facts = self.context.facts();
        let sizes: Vec<&Symbol> = (0..).map_while(|block| facts.size(block)).filter_map(Expr::as_symbol).collect();
        let mut start = Point::default();
        for (index, size) in sizes.iter().enumerate().rev() {
            let least = start.value(&facts.domain(size).from());
            let extra = if index == 0 { 0 } else { self.random.random_range(0..4) };
            start.set(size, ((rows + extra) as f64).max(least));
        }
        self.redraw(&start, &|symbol| !sizes.contains(&symbol), grain)
    }

    /// The parameters anew, whether or not the data then lie in the support.
    pub fn parameters(&mut self, point: &Point, grain: Grain) -> Option<Point> {
        self.redraw(point, &Symbol::is_parameter, grain)
    }

    pub fn data(&mut self, point: &Point, grain: Grain) -> Option<Point> {
        self.redraw(point, &Symbol::is_data, grain)
    }

    fn redraw(&mut self, point: &Point, is_chosen: &dyn Fn(&Symbol) -> bool, grain: Grain) -> Option<Point> {
        let chosen: Vec<Symbol> = self.symbols.iter().filter(|symbol| is_chosen(symbol)).cloned().collect();
        let (of_rows, scalars): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|symbol| symbol.row_of().is_some());
        let has_data = scalars.iter().chain(&of_rows).any(Symbol::is_data);
        (0..ATTEMPTS / 10).find_map(|attempt| {
            let grain = match grain {
                Grain::Round(count) => Grain::Round(count + attempt),
                fine => fine,
            };
            let mut point = point.clone();
            let is_scalar = |fact: &Expr| fact.free_block().is_none() && !fact.has_aggregate();
            self.fill(&mut point, &scalars, grain, &|fact| is_scalar(fact) && (has_data || !fact.has_data()))?;
            for block in (0..).take_while(|&block| self.context.facts().size(block).is_some()) {
                let symbols: Vec<Symbol> = of_rows.iter().filter(|s| s.row_of() == Some(block)).cloned().collect();
                if !symbols.is_empty() {
                    self.fill_rows(&mut point, block, &symbols, grain)?;
                }
            }
            let mut of_sample = self.context.facts().conditions().iter().filter(|f| has_data && f.has_aggregate());
            of_sample.all(|fact| point.holds(fact) == Some(true)).then_some(point)
        })
    }

    fn fill_rows(&mut self, point: &mut Point, block: u8, symbols: &[Symbol], grain: Grain) -> Option<()> {
        let rows = Some(point.value(self.context.facts().size(block)?)).filter(|&rows| rows <= MAX_ROWS)? as usize;
        let mut columns: Vec<Vec<f64>> = symbols.iter().map(|s| point.column(s).unwrap_or_default().to_vec()).collect();
        let varied = if columns[0].is_empty() { rows } else { rows.min(VARIED_ROWS) };
        let mut scratch = point.clone();
        for row in 0..varied {
            for held in self.symbols.iter().filter(|symbol| symbol.row_of() == Some(block)) {
                if let Some(column) = point.column(held) {
                    scratch.set(held, column[row]);
                }
            }
            self.fill(&mut scratch, symbols, grain, &|fact| fact.has_row_of(block) && !fact.has_aggregate())?;
            for (symbol, column) in symbols.iter().zip(&mut columns) {
                column.resize(rows, 0.0);
                column[row] = scratch.get(symbol)?;
            }
        }
        symbols.iter().zip(columns).for_each(|(symbol, column)| point.set_column(symbol, column));
        Some(())
    }

    fn fill(
        &mut self,
        point: &mut Point,
        symbols: &[Symbol],
        grain: Grain,
        binds: &dyn Fn(&Expr) -> bool,
    ) -> Option<()> {
        let facts = self.context.facts();
        for _ in 0..ATTEMPTS {
            self.context.budget().spend(symbols.len())?;
            for symbol in symbols {
                let value = self.value(&facts.domain(symbol), point, grain, symbol.role() == Role::Constant)?;
                point.set(symbol, value);
            }
            if facts.conditions().iter().filter(|fact| binds(fact)).all(|fact| point.holds(fact) == Some(true)) {
                return Some(());
            }
        }
        None
    }

    fn value(&mut self, domain: &Domain, point: &Point, grain: Grain, is_constant: bool) -> Option<f64> {
        if let Some(members) = &domain.listed {
            return Some(point.value(&members[self.random.random_range(0..members.len())]));
        }
        let end = |end: &Option<crate::expr::Bound>, far| end.as_ref().map_or(far, |bound| point.value(&bound.value));
        let (from, to) = (end(&domain.lower, f64::NEG_INFINITY), end(&domain.upper, f64::INFINITY));
        let (count, per_unit) = match grain {
            _ if from.is_nan() || to.is_nan() || from > to => return None,
            Grain::Round(count) if domain.whole => (count as f64, 1.0),
            Grain::Fine(reach) if domain.whole => ((3.0 * reach).ceil(), 1.0),
            Grain::Round(count) => {
                let mut grids = (0..12).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10f64.powi(power)));
                (count as f64, grids.find(|per_unit| (to - from) * per_unit > count as f64)?)
            }
            Grain::Fine(reach) => {
                let width = (to - from).min(reach * if from.is_finite() || to.is_finite() { 1.0 } else { 2.0 });
                let per_unit = 10f64.powf((1e4 / width).log10().ceil());
                ((width * per_unit).floor(), per_unit)
            }
        };
        let inward = if domain.whole { -1e-9 } else { 1e-9 };
        let (first, last) = ((from * per_unit + inward).ceil(), (to * per_unit - inward).floor());
        // A count of trials that is 1 hides too much.
        let first = if is_constant && domain.whole && first + 3.0 < last { first + 2.0 } else { first };
        let centred = if from < 0.0 { 1.0 - (count / 2.0).floor() } else { first };
        let start = centred.min(last - count + 1.0).max(first);
        let count = count.min(last - start + 1.0);
        (count >= 1.0 && count.is_finite()).then(|| (start + (self.random.random::<f64>() * count).floor()) / per_unit)
    }
}

/// A round value as it was drawn, and any other to seven digits.
pub fn decimal(value: f64) -> Form {
    let rounded: f64 = format!("{:.6e}", value.abs()).parse().unwrap_or(f64::NAN);
    let exact =
        num_rational::BigRational::from_float(rounded).filter(|_| rounded == 0.0 || (1e-4..1e7).contains(&rounded));
    match exact {
        Some(exact) if value < 0.0 => Form::Decimal(rounded.to_string(), exact.into()).negative(),
        Some(exact) => Form::Decimal(rounded.to_string(), exact.into()),
        None => Form::Float(value, 7),
    }
}

/// The highest i of any Xᵢ in it, or of any rank of an order statistic.
pub fn rows_needed(e: &Expr) -> usize {
    let own = match (e.as_symbol().map(Symbol::role), e.head(), e.args()) {
        (Some(Role::Single { row, .. }), ..) => usize::from(row),
        (_, Head::Over(..), [_, _, rank]) => rank.as_i64().map_or(0, |rank| rank.clamp(0, 1000) as usize),
        _ => 0,
    };
    e.args().iter().map(rows_needed).fold(own, usize::max)
}

/// The budget for one value at a point.
pub fn evaluation_cost(e: &Expr) -> usize {
    e.size() * if is_closed_form(e) { 1 } else { 2000 }
}
