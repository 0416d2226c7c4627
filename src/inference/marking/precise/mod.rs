//! An expression's value to many digits, for telling a true identity from a near miss.

mod special;

use crate::algebra::Budget;
use crate::expr::{Aggregate, Constant, Expr, Function, Head, Rational, Symbol};
use crate::numeric::evaluate::Point;
use dashu_float::ops::Abs;
use dashu_float::round::mode::HalfEven;
use dashu_float::{DBig, FBig};
use std::cell::OnceCell;
use std::cmp::Ordering;

pub type Real = FBig<HalfEven, 2>;

/// Past this, an exponential or an angle is not worked out.
const LARGEST_ARGUMENT: f64 = 1e7;

/// Every method gives `None` where there is no real value, or none that it can find.
pub struct Precision<'a> {
    bits: usize,
    budget: &'a Budget,
    bernoulli: OnceCell<Vec<Real>>,
    pi: OnceCell<Real>,
}

/// The row of each block that an enclosing sum has reached, innermost last.
type Rows<'a> = &'a [(u8, usize)];

pub fn to_f64(value: &Real) -> f64 {
    value.to_f64().value()
}

impl<'a> Precision<'a> {
    pub fn new(bits: usize, budget: &'a Budget) -> Self {
        Self { bits, budget, bernoulli: OnceCell::new(), pi: OnceCell::new() }
    }

    /// Each number of the point is read as the short decimal that it prints as.
    pub fn value(&self, e: &Expr, point: &Point) -> Option<Real> {
        self.walk(e, point, &[])
    }

    fn int(&self, value: i64) -> Real {
        Real::from(value).with_precision(self.bits).value()
    }

    fn decimal(&self, text: &str) -> Option<Real> {
        let exact = text.parse::<DBig>().ok()?.with_rounding::<HalfEven>();
        Some(exact.with_base_and_precision::<2>(self.bits).value())
    }

    fn float(&self, value: f64) -> Option<Real> {
        value.is_finite().then(|| self.decimal(&value.to_string())).flatten()
    }

    fn rational(&self, value: &Rational) -> Option<Real> {
        match value.small() {
            Some((above, below)) => Some(self.int(above) / self.int(below)),
            None => {
                Some(self.decimal(&value.numerator().to_string())? / self.decimal(&value.denominator().to_string())?)
            }
        }
    }

    fn pi(&self) -> Real {
        self.pi.get_or_init(|| Real::pi(self.bits)).clone()
    }

    /// Whether the part would be lost in the rounding of the whole.
    fn is_negligible(&self, part: &Real, whole: &Real) -> bool {
        part.clone().abs() << self.bits as isize <= whole.clone().abs()
    }

    /// Values that differ by rounding alone are equal, so that 0.1 + 0.2 = 0.3 holds.
    fn order(&self, a: &Real, b: &Real) -> Ordering {
        if self.is_negligible(&((a - b) >> 24), a) { Ordering::Equal } else { a.cmp(b) }
    }

    fn whole(&self, value: &Real) -> Option<i64> {
        let nearest = to_f64(value).round();
        (nearest.abs() < 1e15 && self.order(value, &self.int(nearest as i64)).is_eq()).then_some(nearest as i64)
    }

    fn moderate<'r>(&self, value: &'r Real) -> Option<&'r Real> {
        (to_f64(value).abs() < LARGEST_ARGUMENT).then_some(value)
    }

    fn exp(&self, value: &Real) -> Option<Real> {
        self.budget.spend(20)?;
        Some(self.moderate(value)?.exp())
    }

    fn ln(&self, value: &Real) -> Option<Real> {
        self.budget.spend(20)?;
        (*value > Real::ZERO).then(|| value.ln())
    }

    fn power(&self, base: &Real, exponent: &Real) -> Option<Real> {
        match self.whole(exponent) {
            Some(0) => Some(self.int(1)),
            _ if *base == Real::ZERO => (*exponent > Real::ZERO).then(|| self.int(0)),
            Some(whole @ -1000..=1000) if base.repr().exponent().abs() < 1 << 24 => Some(base.powi(whole.into())),
            Some(whole) if whole % 2 != 0 && *base < Real::ZERO => Some(-self.exp(&(self.ln(&-base)? * exponent))?),
            Some(_) => self.exp(&(self.ln(&base.clone().abs())? * exponent)),
            None => self.exp(&(self.ln(base)? * exponent)),
        }
    }

    fn walk(&self, e: &Expr, point: &Point, rows: Rows) -> Option<Real> {
        self.budget.spend(1)?;
        let value = |e: &Expr| self.walk(e, point, rows);
        let holds = |e: &Expr| Some(value(e)? != Real::ZERO);
        let found = match (e.head(), e.args()) {
            (Head::Number(number), _) => self.rational(number)?,
            (Head::Constant(Constant::Pi), _) => self.pi(),
            (Head::Constant(Constant::E), _) => self.int(1).exp(),
            (Head::Constant(Constant::Euler), _) => -self.polygamma(0, &self.int(1))?,
            (Head::Symbol(symbol), _) => self.float(look_up(symbol, point, rows)?)?,
            (Head::Add, terms) => self.total(terms.iter().map(value).collect::<Option<_>>()?),
            (Head::Mul, factors) => {
                let is_off = |factor: &Expr| factor.as_call(Function::Ind).is_some() && holds(factor) == Some(false);
                let start = self.int((!factors.iter().any(is_off)).into());
                factors
                    .iter()
                    .filter(|_| start != Real::ZERO)
                    .try_fold(start.clone(), |all, factor| Some(all * value(factor)?))?
            }
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => self.exp(&value(exponent)?)?,
            (Head::Pow, [base, exponent]) => self.power(&value(base)?, &value(exponent)?)?,
            (Head::Call(function), args) => {
                self.call(*function, &args.iter().map(value).collect::<Option<Vec<_>>>()?)?
            }
            (Head::Over(aggregate, block), args) => self.aggregate(*aggregate, *block, args, point, rows)?,
            (Head::Cases, args) => {
                let mut chosen = args.chunks_exact(2).skip_while(|pair| holds(&pair[1]) == Some(false));
                chosen.next().map_or(Some(self.int(0)), |pair| holds(&pair[1]).and_then(|_| value(&pair[0])))?
            }
            (Head::Relation(relation), [a, b]) => self.int(relation.accepts(self.order(&value(a)?, &value(b)?)).into()),
            (Head::And, parts) => self.int(parts.iter().try_fold(true, |all, part| Some(all && holds(part)?))?.into()),
            (Head::Or, parts) => self.int(parts.iter().try_fold(false, |any, part| Some(any || holds(part)?))?.into()),
            _ => return None,
        };
        Some(found.with_precision(self.bits).value())
    }

    /// A sum that cancels down to its rounding error is 0, and so is no divisor.
    fn total(&self, terms: Vec<Real>) -> Real {
        let total = terms.iter().fold(self.int(0), |total, term| total + term);
        let noise = total.clone() >> 24;
        if terms.iter().any(|term| self.is_negligible(&noise, term)) { self.int(0) } else { total }
    }

    fn aggregate(&self, aggregate: Aggregate, block: u8, args: &[Expr], point: &Point, rows: Rows) -> Option<Real> {
        let size = Some(point.value(&args[1])).filter(|&size| size >= 1.0)? as usize;
        let at_row = |row| self.walk(&args[0], point, &[rows, &[(block, row)]].concat());
        let mut column = (0..size).map(at_row).collect::<Option<Vec<_>>>()?;
        column.sort();
        Some(match aggregate {
            Aggregate::Sum => self.total(column),
            Aggregate::Mean => self.total(column) / self.int(size as i64),
            Aggregate::Product => column.iter().fold(self.int(1), |all, factor| all * factor),
            Aggregate::Min => column[0].clone(),
            Aggregate::Max => column[size - 1].clone(),
            Aggregate::Median => (&column[(size - 1) / 2] + &column[size / 2]) >> 1,
            Aggregate::Order => {
                let rank = self.whole(&self.walk(&args[2], point, rows)?)?;
                column.get(usize::try_from(rank - 1).ok()?)?.clone()
            }
        })
    }

    fn call(&self, function: Function, args: &[Real]) -> Option<Real> {
        use Function::*;
        let one = self.int(1);
        Some(match (function, args) {
            (Abs, [z]) => z.clone().abs(),
            (Sign, [z]) => self.int(z.cmp(&self.int(0)) as i64),
            (Floor, [z]) => self.whole(self.moderate(z)?).map_or_else(|| z.floor(), |whole| self.int(whole)),
            (Ceil, [z]) => self.whole(self.moderate(z)?).map_or_else(|| z.ceil(), |whole| self.int(whole)),
            (Ind, [holds]) => holds.clone(),
            (Min, _) => args.iter().min()?.clone(),
            (Max, _) => args.iter().max()?.clone(),
            (Log, [z]) => self.ln(z)?,
            (Sin, [z]) => self.moderate(z)?.sin(),
            (Cos, [z]) => self.moderate(z)?.cos(),
            (Tan, [z]) => self.moderate(z)?.tan(),
            (Atan, [z]) => z.atan(),
            (Sinh, [z]) => self.moderate(z)?.sinh(),
            (Cosh, [z]) => self.moderate(z)?.cosh(),
            (Tanh, [z]) => self.moderate(z)?.tanh(),
            (Gamma, [z]) => self.gamma(z)?,
            (Factorial, [z]) => self.gamma(&(z + one))?,
            (Beta, [a, b]) => self.gamma(a)? * self.gamma(b)? / self.gamma(&(a + b))?,
            (Binom, [top, bottom]) => self.binomial(top, bottom)?,
            (Polygamma, [order, z]) => self.polygamma(self.whole(order)?, z)?,
            (Zeta, [order, s]) if *order == Real::ZERO => self.hurwitz_zeta(s, &one)?,
            (Erf, [z]) => self.erf(z)?,
            (Erfc, [z]) => one - self.erf(z)?,
            (Phi, [z]) => (one + self.erf(&(z / self.int(2).sqrt()))?) >> 1,
            (GammaP, [a, z]) => self.gamma_p(a, z)?,
            (GammaQ, [a, z]) => one - self.gamma_p(a, z)?,
            (BetaI, [a, b, z]) => self.beta_i(a, b, z)?,
            (BesselI, [order, z]) => self.bessel_i(order, z)?,
            (LambertW, [z, branch]) => self.lambert_w(z, branch)?,
            _ => return None,
        })
    }
}

fn look_up(symbol: &Symbol, point: &Point, rows: Rows) -> Option<f64> {
    match rows.iter().rfind(|(block, _)| symbol.row_of() == Some(*block)) {
        Some(&(_, row)) => point.column(symbol)?.get(row).copied(),
        None => point.get(symbol),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_functions_agree_with_double_precision() {
        use Function::*;
        let (budget, point) = (Budget::default(), Point::default());
        let precision = Precision::new(200, &budget);
        let calls: [(Function, &[(i64, i64)]); 14] = [
            (Gamma, &[(37, 10)]),
            (Gamma, &[(-5, 2)]),
            (Binom, &[(15, 2), (7, 3)]),
            (Polygamma, &[(0, 1), (3, 10)]),
            (Polygamma, &[(2, 1), (17, 10)]),
            (Zeta, &[(0, 1), (5, 2)]),
            (Erf, &[(-7, 10)]),
            (Phi, &[(9, 4)]),
            (GammaQ, &[(5, 2), (31, 10)]),
            (BetaI, &[(5, 2), (3, 2), (1, 5)]),
            (BetaI, &[(5, 2), (3, 2), (9, 10)]),
            (BesselI, &[(1, 1), (13, 5)]),
            (LambertW, &[(3, 1), (0, 1)]),
            (LambertW, &[(-1, 5), (-1, 1)]),
        ];
        for (function, args) in calls {
            let call = Expr::call(function, args.iter().map(|&(above, below)| Expr::ratio(above, below)).collect());
            let found = to_f64(&precision.value(&call, &point).expect("a value"));
            assert!((found / point.value(&call) - 1.0).abs() < 1e-12, "{call:?} is {found}");
        }
    }

    #[test]
    fn known_values_hold_to_fifty_digits() {
        let (budget, point) = (Budget::default(), Point::default());
        let precision = Precision::new(200, &budget);
        let (half, pi) = (Expr::ratio(1, 2), Expr::pi());
        let pairs = [
            (half.gamma(), pi.sqrt()),
            (half.polygamma(1), pi.pow(2) / 2),
            (half.polygamma(0), -Expr::constant(Constant::Euler) - Expr::int(4).log()),
        ];
        for (left, right) in pairs {
            let [a, b] = [&left, &right].map(|side| precision.value(side, &point).expect("a value"));
            assert!(to_f64(&(a - b)).abs() < 1e-50, "{left:?}");
        }
    }
}
