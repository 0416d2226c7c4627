//! The pieces of a support on which its own identities become visible: x² = x on {0, 1}, x·ind(x = 0) = 0.

use crate::algebra::Context;
use crate::expr::{Expr, Relation, Symbol};
use rustc_hash::FxHashMap;

const MAX_CELLS: usize = 512;

/// A set on which some symbols have one value and some conditions one truth.
#[derive(Clone)]
pub struct Cell {
    /// A value may hold a symbol that was replaced later.
    replacements: FxHashMap<Expr, Expr>,
    /// What sets it apart from the other cells.
    pub condition: Expr,
}

impl Cell {
    pub fn everything() -> Self {
        Self { replacements: FxHashMap::default(), condition: Expr::boolean(true) }
    }

    /// What the expression comes to here.
    pub fn restrict(&self, e: &Expr) -> Expr {
        if self.replacements.is_empty() || !e.has_symbol() {
            return e.clone();
        }
        let replaced = |e: &Expr| self.replacements.get(e).map(|by| self.restrict(by));
        replaced(e).unwrap_or_else(|| {
            let inner = e.map_args(|part| self.restrict(part));
            replaced(&inner).unwrap_or(inner)
        })
    }

    fn replacing(&self, part: &Expr, by: &Expr) -> Self {
        let mut cell = self.clone();
        cell.replacements.insert(part.clone(), by.clone());
        cell
    }

    fn at(&self, symbol: &Symbol, value: &Expr) -> Self {
        let cell = self.replacing(&symbol.expr(), value);
        let earlier = self.condition.conjuncts().iter().filter(|part| part.substitute(symbol, value).truth().is_none());
        Self { condition: Expr::and(earlier.cloned().chain([symbol.expr().equals(value)])), ..cell }
    }

    fn supposing(&self, context: &Context, condition: &Expr) -> Self {
        let cell = self.deciding(condition, true);
        Self {
            condition: context.without_implied(self.condition.conjuncts().iter().chain([condition]).cloned()),
            ..cell
        }
    }

    fn deciding(&self, condition: &Expr, holds: bool) -> Self {
        self.replacing(condition, &Expr::boolean(holds)).replacing(&condition.complement(), &Expr::boolean(!holds))
    }
}

/// Cells that cover the range of the symbols: one for each value of a symbol with few values, and one for each outcome
/// of the conditions on them that the expressions hold. Past `MAX_CELLS`, one cell that is everything.
pub fn partition(context: &Context, symbols: &[Symbol], expressions: &[Expr]) -> Vec<Cell> {
    let is_condition = |e: &Expr| {
        e.as_relation().is_some()
            && e.has_any(symbols)
            && !e.has_aggregate()
            && e.has_parameter() == symbols.iter().any(Symbol::is_parameter)
            && e.has_data() != e.has_parameter()
    };
    let mut conditions: Vec<Expr> = expressions.iter().flat_map(|e| e.find_all(&is_condition)).collect();
    conditions.dedup();
    let mut cutter = Cutter { symbols, conditions, cells: Vec::new() };
    match cutter.cut(context, tied_by_equations(context, symbols)) {
        Some(()) if !cutter.cells.is_empty() => cutter.cells,
        _ => vec![Cell::everything()],
    }
}

/// The cell in which each linear equation among the symbols, such as a + b + c = n, has removed its last one.
fn tied_by_equations(context: &Context, symbols: &[Symbol]) -> Cell {
    context.facts().conditions().iter().fold(Cell::everything(), |cell, condition| {
        match solved_for_last(&cell.restrict(condition), symbols) {
            Some((symbol, value)) => cell.replacing(&symbol.expr(), &value),
            None => cell,
        }
    })
}

fn solved_for_last<'a>(condition: &Expr, symbols: &'a [Symbol]) -> Option<(&'a Symbol, Expr)> {
    let (left, Relation::Equal, right) = condition.as_relation()? else { return None };
    let gap = left - right;
    let symbol = symbols.iter().rfind(|symbol| gap.has(symbol))?;
    let slope = gap.derivative(symbol);
    let value = (symbol.expr() * &slope - gap).distribute(&slope.recip());
    (slope.as_number().is_some() && !value.is_fault() && !value.has(symbol)).then_some((symbol, value))
}

struct Cutter<'a> {
    symbols: &'a [Symbol],
    conditions: Vec<Expr>,
    cells: Vec<Cell>,
}

impl Cutter<'_> {
    fn cut(&mut self, context: &Context, cell: Cell) -> Option<()> {
        context.budget().spend(1 + self.conditions.len())?;
        let is_open = |symbol: &&Symbol| cell.restrict(&symbol.expr()) == symbol.expr();
        let members = |symbol: &Symbol| context.facts().domain(symbol).map(|end| cell.restrict(end)).members();
        let is_fixed = |members: &Vec<Expr>| members.iter().all(|value| !value.has_parameter());
        if let Some((symbol, members)) =
            self.symbols.iter().filter(is_open).find_map(|symbol| Some((symbol, members(symbol).filter(is_fixed)?)))
        {
            if let [only] = members.as_slice()
                && only.has_symbol()
            {
                return self.cut(context, cell.replacing(&symbol.expr(), only));
            }
            let is_possible = |cell: &Cell| {
                context.facts().conditions().iter().all(|fact| cell.restrict(fact).truth() != Some(false))
            };
            let mut points = members.iter().map(|value| cell.at(symbol, value)).filter(is_possible);
            return points.try_for_each(|point| self.cut(context, point));
        }
        let open = self.conditions.iter().map(|condition| cell.restrict(condition)).find(|c| c.as_relation().is_some());
        let Some(condition) = open else {
            self.cells.push(cell);
            return (self.cells.len() <= MAX_CELLS).then_some(());
        };
        if let Some(holds) = context.decide(&condition) {
            return self.cut(context, cell.deciding(&condition, holds));
        }
        let mut outcomes = [condition.complement(), condition];
        outcomes.sort_by_key(|outcome| solved_for_last(outcome, self.symbols).is_none());
        outcomes.iter().try_for_each(|outcome| match solved_for_last(outcome, self.symbols) {
            Some((symbol, value)) => self.cut(context, cell.at(symbol, &value)),
            None => self.cut(&context.assuming(outcome), cell.supposing(context, outcome)),
        })
    }
}
