//! The ranges and fixed values that follow `for` in a `plot` statement.

use crate::algebra::Facts;
use crate::derivation::{Form, Text};
use crate::expr::{Domain, Expr, Relation, Symbol};
use crate::numeric::evaluate::Point;
use crate::text;

#[derive(Default)]
pub struct Window {
    /// An end that was not given is infinite.
    pub ranges: Vec<(Symbol, [f64; 2])>,
    pub values: Vec<(Symbol, f64)>,
}

impl Window {
    /// Takes in a condition such as 0 < p < 1 or n = 10.
    pub fn restrict(&mut self, condition: &Expr) -> Result<(), Text> {
        let unreadable = || Text::from("this is neither a range with numbers at its ends nor a name with a value");
        if condition.truth().is_some() {
            return Err(unreadable());
        }
        for part in condition.conjuncts() {
            let (symbol, relation, value) = bound(part).ok_or_else(unreadable)?;
            if self.value(&symbol).is_some() || relation == Relation::Equal && self.range(&symbol).is_some() {
                return Err(text!("{} is given twice", &symbol));
            }
            let mut range = self.range(&symbol).unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            match relation {
                Relation::Equal => {
                    self.values.push((symbol, value));
                    continue;
                }
                Relation::Greater | Relation::GreaterEqual => range[0] = range[0].max(value),
                Relation::Less | Relation::LessEqual => range[1] = range[1].min(value),
                Relation::NotEqual => return Err(unreadable()),
            }
            if range[0] >= range[1] {
                return Err(text!("the range of {} is empty", &symbol));
            }
            match self.ranges.iter_mut().find(|(own, _)| *own == symbol) {
                Some(entry) => entry.1 = range,
                None => self.ranges.push((symbol, range)),
            }
        }
        Ok(())
    }

    /// Sets the given values, which must be ones that the model allows.
    pub fn fix(&self, point: &mut Point, facts: &Facts) -> Result<(), Text> {
        self.values.iter().for_each(|(symbol, value)| point.set(symbol, *value));
        for (symbol, _) in &self.values {
            let (value, domain) = (symbol.expr(), facts.domain(symbol));
            if point.holds(&domain.contains(&value)) == Some(false) {
                return Err(text!("the model needs {}", Form::membership(&value, &domain)));
            }
        }
        Ok(())
    }

    pub fn value(&self, symbol: &Symbol) -> Option<f64> {
        self.values.iter().find(|(own, _)| own == symbol).map(|entry| entry.1)
    }

    pub fn range(&self, symbol: &Symbol) -> Option<[f64; 2]> {
        self.ranges.iter().find(|(own, _)| own == symbol).map(|entry| entry.1)
    }

    /// The range that was asked for, with `usual` for an end that was not given.
    pub fn range_or(&self, symbol: &Symbol, usual: [f64; 2]) -> [f64; 2] {
        let length = usual[1] - usual[0];
        match self.range(symbol).map(|range| range.map(|end| Some(end).filter(|end| end.is_finite()))) {
            Some([Some(from), Some(to)]) => [from, to],
            Some([Some(from), None]) => [from, if usual[1] > from { usual[1] } else { from + length }],
            Some([None, Some(to)]) => [if usual[0] < to { usual[0] } else { to - length }, to],
            _ => usual,
        }
    }

    /// "n = 10 and θ = 2".
    pub fn described_values(&self) -> Text {
        let described = |(symbol, value): &(Symbol, f64)| Form::from(symbol).equals(super::rounded(*value));
        Text::listing(self.values.iter().map(described))
    }
}

/// The symbol, and how it stands to a number. σ < 3 is σ² < 9 where the parameter is σ².
fn bound(condition: &Expr) -> Option<(Symbol, Relation, f64)> {
    let (left, relation, right) = condition.as_relation()?;
    let (named, relation, number) =
        if right.has_symbol() { (right, relation.flipped(), left) } else { (left, relation, right) };
    let (symbol, value) = (named.base().as_symbol()?, Point::default().value(number));
    let is_root = named.exponent() == Expr::ratio(1, 2) && value >= 0.0;
    let value = if is_root { Some(value * value) } else { named.exponent().is_one().then_some(value) }?;
    (value.abs() < 1e150 || value.is_infinite() && relation != Relation::Equal)
        .then(|| (symbol.clone(), relation, value))
}

/// The ends of a domain at a point; infinite where it has none, or they cannot be evaluated.
pub fn ends_of(domain: &Domain, point: &Point) -> [f64; 2] {
    let end = |end: Expr, otherwise: f64| Some(point.value(&end)).filter(|end| !end.is_nan()).unwrap_or(otherwise);
    [end(domain.from(), f64::NEG_INFINITY), end(domain.to(), f64::INFINITY)]
}
