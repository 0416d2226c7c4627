//! Linear dependence among functions, a constant function included.

use super::cells::Cell;
use crate::algebra::Context;
use crate::expr::{Expr, Function, Head, Symbol};

/// The earliest independent functions of a list, and every function of the list in terms of them.
pub struct Span {
    /// Positions in the list.
    pub basis: Vec<usize>,
    pub combinations: Vec<Combination>,
}

/// `offset` plus the sum of the weights times the functions of the basis.
pub struct Combination {
    pub offset: Expr,
    pub weights: Vec<Expr>,
}

impl Span {
    /// The functions vary over the cells, in the parts for which `varies` holds; no weight has such a part.
    /// Where the algebra gives up, they are all taken to be independent.
    pub fn of(context: &Context, functions: &[Expr], varies: &dyn Fn(&Expr) -> bool, cells: &[Cell]) -> Self {
        let is_plain = cells.len() == 1 && are_distinct_monomials(functions, varies, &cells[0]);
        let reduced = (!is_plain).then(|| Self::reduced(context, functions, varies, cells)).flatten();
        reduced.unwrap_or_else(|| Self::independent(functions.len()))
    }

    pub fn independent(count: usize) -> Self {
        let unit = |at| (0..count).map(|index| Expr::int((index == at).into())).collect();
        let combinations = (0..count).map(|at| Combination { offset: Expr::zero(), weights: unit(at) }).collect();
        Self { basis: (0..count).collect(), combinations }
    }

    fn reduced(context: &Context, functions: &[Expr], varies: &dyn Fn(&Expr) -> bool, cells: &[Cell]) -> Option<Self> {
        // A function of the covariates alone counts as a constant, so each is measured from its value in the first cell.
        let origin = |function: &Expr| {
            let value = cells[0].restrict(function);
            if value.has_data() || value.has_parameter() { Expr::zero() } else { value }
        };
        let origins: Vec<Expr> = functions.iter().map(origin).collect();
        let mut matrix = Vec::new();
        for cell in cells {
            context.budget().spend(functions.len())?;
            let values = functions.iter().zip(&origins).map(|(function, origin)| cell.restrict(function) - origin);
            let values: Vec<Expr> = std::iter::once(Expr::one()).chain(values).collect();
            if values.iter().any(|value| value.is_fault() || value.is_infinite()) {
                return None;
            }
            matrix.extend(coordinates(context, values, varies)?);
        }
        let (rows, pivots) = context.row_reduce(&matrix)?;
        let combination = |(at, origin): (usize, &Expr)| {
            let weights: Vec<Expr> = rows[1..].iter().map(|row| row[at + 1].clone()).collect();
            let shifts = weights.iter().zip(&pivots[1..]).map(|(weight, pivot)| weight * &origins[pivot - 1]);
            Combination { offset: &rows[0][at + 1] + origin - shifts.sum::<Expr>(), weights }
        };
        (pivots.first() == Some(&0)).then(|| Self {
            basis: pivots[1..].iter().map(|pivot| pivot - 1).collect(),
            combinations: origins.iter().enumerate().map(combination).collect(),
        })
    }

    /// Σ cⱼ fⱼ as the multiplier of each function of the basis, and what is left over.
    pub fn collect(&self, multipliers: &[Expr]) -> (Vec<Expr>, Expr) {
        let total = |part: &dyn Fn(&Combination) -> &Expr| -> Expr {
            let used = self.combinations.iter().zip(multipliers).filter(|(own, _)| !part(own).is_zero());
            used.map(|(own, multiplier)| multiplier * part(own)).sum()
        };
        ((0..self.basis.len()).map(|at| total(&|own| &own.weights[at])).collect(), total(&|own| &own.offset))
    }
}

/// One row for each independent product of kernels, with each value's coefficient of it.
fn coordinates(context: &Context, values: Vec<Expr>, varies: &dyn Fn(&Expr) -> bool) -> Option<Vec<Vec<Expr>>> {
    if !values.iter().any(varies) {
        return Some(vec![values]);
    }
    let markers: Vec<Symbol> = (0..values.len()).map(|index| Symbol::dummy(&format!("#{index}"))).collect();
    let marked: Expr = values.iter().zip(&markers).map(|(value, marker)| value * marker).sum();
    // As one product, the values are put over one denominator, so that the kernels are independent.
    let bracket = Symbol::dummy("#");
    let pairs = context.separate(&(marked * &bracket), varies);
    let is_linear =
        pairs.iter().all(|(coefficient, kernel)| coefficient.has_any(&markers) && !kernel.has_any(&markers));
    let row = |(coefficient, _): &(Expr, Expr)| {
        markers.iter().map(|marker| coefficient.derivative(marker) / &bracket).collect()
    };
    (is_linear && !pairs.is_empty()).then(|| pairs.iter().map(row).collect())
}

/// Different products of powers of x, log x and log(1 + cx), for symbols x, are independent without more ado.
fn are_distinct_monomials(functions: &[Expr], varies: &dyn Fn(&Expr) -> bool, cell: &Cell) -> bool {
    let is_power = |factor: &Expr| {
        let base = factor.base().as_call(Function::Log).map_or(factor.base(), |inner| match inner[0].terms() {
            [one, term] if one.is_one() && term.coefficient_and_factors().1.len() == 1 => {
                &term.coefficient_and_factors().1[0]
            }
            _ => &inner[0],
        });
        matches!(base.head(), Head::Symbol(_)) && factor.exponent().as_number().is_some() && varies(base)
    };
    let is_monomial = |function: &Expr| function.factors().iter().all(is_power) && cell.restrict(function) == *function;
    functions.iter().enumerate().all(|(at, function)| is_monomial(function) && !functions[..at].contains(function))
}
