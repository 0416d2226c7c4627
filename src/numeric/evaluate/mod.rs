//! An expression's value at one point. Whatever has no real value there is NaN.

mod cancellation;
mod functions;
mod integral;
mod logarithm;
mod rounding;

pub use functions::{constant_value, function_value};

use crate::expr::{Aggregate, Constant, Expr, Function, Head, Role, Symbol};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Values for symbols: one number each, or a column for a row variable. A symbol may have both.
#[derive(Clone, Debug, Default)]
pub struct Point {
    scalars: FxHashMap<Symbol, f64>,
    columns: IndexMap<Symbol, Rc<[f64]>, FxBuildHasher>,
    statistics: Statistics,
    /// While an integral or a series is being evaluated, how many more terms it and those inside it may take.
    terms_left: Cell<Option<u32>>,
}

const LEAST_REMEMBERED_TERMS: usize = 6;

/// The value and the spread of each aggregate, integral or long sum in a row that has been met, until a symbol is set.
#[derive(Debug, Default)]
struct Statistics(RefCell<FxHashMap<(Expr, Measure), f64>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Measure {
    Value,
    Spread,
    /// The value in this row of this block.
    Row(u8, usize),
}

/// A point is copied in order to be changed.
impl Clone for Statistics {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What the enclosing sums and integrals have bound, innermost first.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Top,
    Row(u8, usize, &'a Scope<'a>),
    Value(&'a Symbol, f64, &'a Scope<'a>),
    /// A value is being worked out again, with care for overflow.
    Retry(&'a Scope<'a>),
}

impl Scope<'_> {
    fn binds_in(&self, e: &Expr) -> bool {
        match *self {
            Self::Top => false,
            Self::Row(block, _, outer) => e.has_row_of(block) || outer.binds_in(e),
            Self::Value(symbol, _, outer) => e.has(symbol) || outer.binds_in(e),
            Self::Retry(outer) => outer.binds_in(e),
        }
    }

    /// Retries within retries would double the work at each level of a nested formula, so only three are allowed.
    fn retry(&self) -> Option<Scope<'_>> {
        let outwards = std::iter::successors(Some(self), |scope| match scope {
            Self::Top => None,
            Self::Row(_, _, outer) | Self::Value(_, _, outer) | Self::Retry(outer) => Some(outer),
        });
        (outwards.filter(|scope| matches!(scope, Self::Retry(_))).count() < 3).then_some(Scope::Retry(self))
    }
}

impl Point {
    pub fn set(&mut self, symbol: &Symbol, value: f64) {
        self.statistics.0.get_mut().clear();
        self.scalars.insert(symbol.clone(), value);
    }

    /// Outside every sum, a row variable with no number of its own has its first row's.
    pub fn set_column(&mut self, symbol: &Symbol, values: Vec<f64>) {
        self.statistics.0.get_mut().clear();
        self.columns.insert(symbol.clone(), values.into());
    }

    pub fn get(&self, symbol: &Symbol) -> Option<f64> {
        let scalar = self.scalars.get(symbol).copied();
        scalar.or_else(|| self.column(symbol)?.first().copied()).or_else(|| {
            let Role::Single { block, row } = symbol.role() else { return None };
            let column = self.column(&Symbol::new(symbol.name(), Role::Observed { block }))?;
            column.get(usize::from(row).checked_sub(1)?).copied()
        })
    }

    pub fn column(&self, symbol: &Symbol) -> Option<&[f64]> {
        self.columns.get(symbol).map(|column| &**column)
    }

    /// A condition is 1 or 0.
    pub fn value(&self, e: &Expr) -> f64 {
        self.walk(e, &Scope::Top)
    }

    /// The value with one symbol set otherwise.
    pub fn value_with(&self, e: &Expr, symbol: &Symbol, value: f64) -> f64 {
        self.walk(e, &Scope::Value(symbol, value, &Scope::Top))
    }

    pub fn holds(&self, condition: &Expr) -> Option<bool> {
        Some(self.value(condition)).filter(|value| !value.is_nan()).map(|value| value != 0.0)
    }

    fn statistic(&self, e: &Expr, measure: Measure, scope: &Scope, work: impl FnOnce() -> f64) -> f64 {
        if scope.binds_in(e) {
            return work();
        }
        let key = (e.clone(), measure);
        let known = self.statistics.0.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let value = work();
            self.statistics.0.borrow_mut().insert(key, value);
            value
        })
    }

    fn rows(&self, block: u8) -> Option<usize> {
        self.columns.iter().find(|(symbol, _)| symbol.row_of() == Some(block)).map(|(_, column)| column.len())
    }

    fn look_up(&self, symbol: &Symbol, scope: &Scope) -> Option<f64> {
        match *scope {
            Scope::Top => self.get(symbol),
            Scope::Row(block, row, _) if symbol.row_of() == Some(block) => self.column(symbol)?.get(row).copied(),
            Scope::Value(bound, value, _) if bound == symbol => Some(value),
            Scope::Row(_, _, outer) | Scope::Value(_, _, outer) | Scope::Retry(outer) => self.look_up(symbol, outer),
        }
    }

    #[inline]
    fn walk(&self, e: &Expr, scope: &Scope) -> f64 {
        match e.head() {
            Head::Number(number) => number.to_f64(),
            Head::Symbol(symbol) => self.look_up(symbol, scope).unwrap_or(f64::NAN),
            _ => self.walk_inside(e, scope),
        }
    }

    fn walk_inside(&self, e: &Expr, scope: &Scope) -> f64 {
        let value = |e: &Expr| self.walk(e, scope);
        match (e.head(), e.args()) {
            (Head::Constant(constant), _) => constant_value(*constant),
            (Head::Add, terms) => match *scope {
                // A linear predictor recurs in every entry of a Hessian.
                Scope::Row(block, row, Scope::Top) if terms.len() >= LEAST_REMEMBERED_TERMS => {
                    self.statistic(e, Measure::Row(block, row), &Scope::Top, || self.sum(e, scope))
                }
                _ => self.sum(e, scope),
            },
            (Head::Mul, _) => self.product(e, scope),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => value(exponent).exp(),
            (Head::Pow, [base, exponent]) => {
                match (value(base), exponent.as_number().and_then(|number| number.small())) {
                    (divisor, Some((..0, 1)))
                        if divisor.is_nan() && scope.retry().is_some_and(|scope| self.is_at_pole(base, &scope)) =>
                    {
                        0.0
                    }
                    (base, Some((-1, 1))) => base.recip(),
                    (base, Some((2, 1))) => base * base,
                    (base, Some((whole @ -64..=64, 1))) => base.powi(whole as i32),
                    (base, Some((1, 2))) => base.sqrt(),
                    (base, _) => base.powf(value(exponent)),
                }
            }
            (Head::Call(Function::Log), [inner]) => match self.logarithm(inner, scope) {
                (log, sign) if sign >= 0.0 => log,
                _ => f64::NAN,
            },
            (Head::Call(function), [only]) => function_value(*function, &[value(only)]),
            (Head::Call(function), args) => {
                function_value(*function, &args.iter().map(value).collect::<smallvec::SmallVec<[f64; 4]>>())
            }
            (Head::Over(aggregate, block), args) => self.statistic(e, Measure::Value, scope, || {
                self.aggregate(*aggregate, *block, args, scope).unwrap_or(f64::NAN)
            }),
            (Head::Cases, args) => {
                let chosen =
                    args.chunks_exact(2).map(|pair| (&pair[0], value(&pair[1]))).find(|(_, holds)| *holds != 0.0);
                chosen.map_or(0.0, |(branch, holds)| holds * value(branch))
            }
            (Head::Integral | Head::Series, _) => {
                self.statistic(e, Measure::Value, scope, || self.total(e, scope).unwrap_or(f64::NAN))
            }
            (Head::Relation(relation), [left, right]) => {
                value(left).partial_cmp(&value(right)).map_or(f64::NAN, |order| f64::from(relation.accepts(order)))
            }
            (Head::And, parts) => parts.iter().map(value).find(|&holds| holds != 1.0).unwrap_or(1.0),
            (Head::Or, parts) => parts.iter().map(value).find(|&holds| holds != 0.0).unwrap_or(0.0),
            _ => f64::NAN,
        }
    }

    /// 1/Γ is 0 at the poles of Γ.
    fn is_at_pole(&self, e: &Expr, scope: &Scope) -> bool {
        let shift = match e.head() {
            Head::Call(Function::Gamma) => 0.0,
            Head::Call(Function::Factorial) => 1.0,
            _ => return false,
        };
        let z = self.walk(&e.args()[0], scope) + shift;
        z <= 0.0 && z.fract() == 0.0
    }

    fn aggregate(&self, aggregate: Aggregate, block: u8, args: &[Expr], scope: &Scope) -> Option<f64> {
        let rows = self.rows(block).filter(|&rows| rows > 0)?;
        let column = (0..rows).map(|row| self.walk(&args[0], &Scope::Row(block, row, scope)));
        let rank = match aggregate {
            Aggregate::Sum => return Some(column.sum()),
            Aggregate::Mean => return Some(column.sum::<f64>() / rows as f64),
            Aggregate::Product => return Some(column.product()),
            Aggregate::Min => 1.0,
            Aggregate::Max => rows as f64,
            Aggregate::Median => (rows + 1) as f64 / 2.0,
            Aggregate::Order => Some(self.walk(&args[2], scope)).filter(|rank| rank.fract() == 0.0)?,
        };
        let mut sorted = column.map(|value| (!value.is_nan()).then_some(value)).collect::<Option<Vec<_>>>()?;
        sorted.sort_by(f64::total_cmp);
        let at = |rank: f64| sorted.get((rank as usize).checked_sub(1)?).copied();
        Some(at(rank.floor())?.midpoint(at(rank.ceil())?))
    }
}
