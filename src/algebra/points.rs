//! Seeded points that satisfy the facts.

use super::Facts;
use crate::expr::{Domain, Expr, Role, Symbol};
use crate::numeric::evaluate::Point;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const POINTS: usize = 8;
const ATTEMPTS: usize = 400;
const ROW_ATTEMPTS: usize = 30;
/// A stated size above this gets no columns, so its sums go unchecked.
const MAX_ROWS: f64 = 2000.0;

struct Draw<'a> {
    facts: &'a Facts,
    random: Xoshiro256PlusPlus,
    /// How far from its ends an unbounded value may fall; varied when the conditions are hard to meet.
    spread: f64,
    /// A design with fewer rows than parameters is singular, and so a special case.
    least_rows: f64,
}

impl Facts {
    pub(super) fn draw_points(&self) -> Vec<Point> {
        let symbols: Vec<(Symbol, Domain)> =
            self.symbols().into_iter().map(|symbol| (symbol.clone(), self.domain(&symbol))).collect();
        let unknowns = symbols.iter().filter(|(symbol, _)| symbol.is_parameter() && self.has_covariates()).count();
        let least_rows = unknowns.max(3) as f64;
        let mut draw = Draw { facts: self, random: Xoshiro256PlusPlus::seed_from_u64(7), spread: 1.0, least_rows };
        let attempt = |attempt: usize| {
            draw.spread = if attempt < 40 { 1.0 } else { [0.2, 4.0, 1.0, 30.0, 0.02, 1000.0][attempt % 6] };
            draw.point(&symbols)
        };
        (0..ATTEMPTS).filter_map(attempt).take(POINTS).collect()
    }
}

impl Draw<'_> {
    fn point(&mut self, symbols: &[(Symbol, Domain)]) -> Option<Point> {
        let mut point = Point::default();
        for (symbol, domain) in symbols {
            match symbol.row_of() {
                Some(block) if point.get(symbol).is_none() => self.rows(block, symbols, &mut point)?,
                Some(_) => {}
                None => {
                    let value = self.value(symbol, domain, &point)?;
                    point.set(symbol, value);
                }
            }
        }
        self.facts.conditions().iter().all(|condition| point.holds(condition) != Some(false)).then_some(point)
    }

    fn rows(&mut self, block: u8, symbols: &[(Symbol, Domain)], point: &mut Point) -> Option<()> {
        let variables: Vec<_> = symbols.iter().filter(|(symbol, _)| symbol.row_of() == Some(block)).collect();
        let is_for_a_row = |condition: &&Expr| condition.has_row_of(block) && !condition.has_aggregate();
        let conditions: Vec<&Expr> = self.facts.conditions().iter().filter(is_for_a_row).collect();
        let size = self.facts.size(block).map(|size| point.value(size)).filter(|&size| size <= MAX_ROWS);
        let mut columns = vec![Vec::new(); variables.len()];
        for _ in 0..size.map_or(1, |size| size as usize) {
            (0..ROW_ATTEMPTS).find_map(|_| {
                for (symbol, domain) in &variables {
                    point.set(symbol, self.value(symbol, domain, point)?);
                }
                conditions.iter().all(|condition| point.holds(condition) != Some(false)).then_some(())
            })?;
            variables.iter().zip(&mut columns).for_each(|((symbol, _), column)| column.extend(point.get(symbol)));
        }
        if size.is_some() {
            variables.iter().zip(columns).for_each(|((symbol, _), column)| point.set_column(symbol, column));
        }
        Some(())
    }

    fn value(&mut self, symbol: &Symbol, domain: &Domain, point: &Point) -> Option<f64> {
        if let Some(members) = domain.listed.as_ref().filter(|members| !members.is_empty()) {
            return Some(point.value(&members[self.random.random_range(0..members.len())]));
        }
        let [from, to] = [&domain.lower, &domain.upper].map(|end| end.as_ref().map(|bound| point.value(&bound.value)));
        let share: f64 = self.random.random();
        let value = if domain.whole {
            // Small sizes and constants are often special cases, so they start a little way in.
            let (skip, count) = match symbol.role() {
                Role::Size => (self.least_rows, 5.0),
                _ if symbol.is_data() => (0.0, 7.0),
                _ => (1.0, 5.0),
            };
            let offset = skip + (share * count * self.spread.clamp(1.0, 30.0)).floor();
            match (from.map(f64::ceil), to.map(f64::floor)) {
                (Some(from), Some(to)) if to < from => return None,
                (Some(from), Some(to)) if to - from < 40.0 => from + (share * (to - from + 1.0)).floor(),
                (Some(from), to) => (from + offset).min(to.unwrap_or(f64::INFINITY)),
                (None, Some(to)) => to - offset,
                (None, None) => offset - 3.0,
            }
        } else {
            let offset = (0.25 + 2.5 * share) * self.spread;
            match (from, to) {
                (Some(from), Some(to)) if to <= from => return None,
                (Some(from), Some(to)) => from + (to - from) * (0.08 + 0.84 * share) * self.spread.min(1.0),
                (Some(from), None) => from + offset,
                (None, Some(to)) => to - offset,
                (None, None) => (3.7 * share - 1.6) * self.spread,
            }
        };
        value.is_finite().then_some(value)
    }
}
