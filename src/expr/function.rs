//! The named functions, and their values at special points.

use super::{Constant, Expr, Head, Rational};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Function {
    Abs,
    Sign,
    Floor,
    Ceil,
    Binom,
    Factorial,
    Gamma,
    Beta,
    Log,
    Sin,
    Cos,
    Tan,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Erfc,
    Phi,
    /// The standard normal quantile.
    PhiInverse,
    /// `[order, s]`: the derivative of that order, with 0 for ζ itself.
    Zeta,
    /// `[order, z]`: digamma has order 0.
    Polygamma,
    GammaP,
    GammaQ,
    /// `[a, p]`: the z with GammaP(a, z) = p.
    GammaPInverse,
    BetaI,
    /// `[a, b, p]`: the z with BetaI(a, b, z) = p.
    BetaIInverse,
    BesselI,
    /// `[z, branch]`
    LambertW,
    /// Of two or more arguments.
    Min,
    /// Of two or more arguments.
    Max,
    /// Of a condition.
    Ind,
}

impl Expr {
    pub fn call(function: Function, args: Vec<Self>) -> Self {
        if matches!(function, Function::Min | Function::Max) {
            return extreme(function, &args);
        }
        special_value(function, &args).unwrap_or_else(|| Self::node(Head::Call(function), args.into()))
    }

    /// A function of one argument, applied to this.
    pub fn apply(&self, function: Function) -> Self {
        Self::call(function, vec![self.clone()])
    }

    pub fn log(&self) -> Self {
        self.apply(Function::Log)
    }

    pub fn abs(&self) -> Self {
        self.apply(Function::Abs)
    }

    pub fn gamma(&self) -> Self {
        self.apply(Function::Gamma)
    }

    /// 1 where this condition holds, else 0.
    pub fn indicator(&self) -> Self {
        self.apply(Function::Ind)
    }

    pub fn polygamma(&self, order: i64) -> Self {
        Self::call(Function::Polygamma, vec![Self::int(order), self.clone()])
    }
}

fn extreme(function: Function, args: &[Expr]) -> Expr {
    let mut all: Vec<Expr> =
        args.iter().flat_map(|arg| arg.as_call(function).unwrap_or(std::slice::from_ref(arg))).cloned().collect();
    let wins = |infinite: &Expr| infinite.looks_negative() == (function == Function::Min);
    if let Some(infinite) = all.iter().find(|arg| arg.is_infinite() && (wins(arg) || all.iter().all(Expr::is_infinite)))
    {
        return all.iter().find(|arg| arg.is_infinite() && wins(arg)).unwrap_or(infinite).clone();
    }
    all.retain(|arg| !arg.is_infinite());
    all.sort();
    all.dedup();
    let numbers = all.iter().take_while(|arg| arg.as_number().is_some()).count();
    if numbers > 1 {
        all.drain(if function == Function::Min { 1..numbers } else { 0..numbers - 1 });
    }
    if all.len() == 1 { all.remove(0) } else { Expr::node(Head::Call(function), all.into()) }
}

fn special_value(function: Function, args: &[Expr]) -> Option<Expr> {
    use Function::*;
    match (function, args) {
        (_, [argument]) if argument.is_infinite() => at_infinity(function, argument),
        (_, [argument]) => match argument.as_number() {
            Some(number) => at_number(function, number),
            None => of_expression(function, argument),
        },
        (Binom, [top, bottom]) => binomial(top, bottom),
        (Beta, [a, b]) if a.as_i64().is_some() && b.as_i64().is_some() => Some(a.gamma() * b.gamma() / (a + b).gamma()),
        (Beta, [one, other] | [other, one]) if one.is_one() => Some(other.recip()),
        (GammaP | GammaQ, [_, z]) if z.is_zero() || z.is(Constant::Infinity) => {
            Some(Expr::int((z.is_zero() == (function == GammaQ)).into()))
        }
        (GammaPInverse, [_, p]) if p.is_zero() => Some(Expr::zero()),
        (GammaPInverse, [_, p]) if p.is_one() => Some(Expr::infinity()),
        (BetaI | BetaIInverse, [_, _, z]) if z.is_zero() || z.is_one() => Some(z.clone()),
        (BesselI, [order, z]) if order.as_i64().is_some_and(|order| order < 0) => {
            Some(Expr::call(BesselI, vec![-order, z.clone()]))
        }
        (BesselI, [order, z]) if z.is_zero() => order.as_i64().map(|order| Expr::int((order == 0).into())),
        (LambertW, [z, branch]) if z.is_zero() => Some(if branch.is_zero() { Expr::zero() } else { -Expr::infinity() }),
        _ => None,
    }
}

fn at_number(function: Function, number: &Rational) -> Option<Expr> {
    use Function::*;
    Some(match function {
        Abs => number.abs().into(),
        Sign => number.signum().into(),
        Floor => number.floor().into(),
        Ceil => number.ceil().into(),
        Factorial if number.is_integer() => factorial(number),
        Gamma if number.is_integer() => factorial(&(number - &Rational::ONE)),
        Log if number.is_one() => Expr::zero(),
        Log if number.is_zero() => -Expr::infinity(),
        Log if number.is_negative() => Expr::undefined(),
        Log if number.numerator().is_one() => -Expr::number(number.recip()).log(),
        Sin | Tan | Atan | Sinh | Tanh | Erf if number.is_zero() => Expr::zero(),
        Cos | Cosh | Erfc if number.is_zero() => Expr::one(),
        Phi if number.is_zero() => Expr::ratio(1, 2),
        PhiInverse if *number == Rational::new(1, 2) => Expr::zero(),
        PhiInverse if number.is_zero() => -Expr::infinity(),
        PhiInverse if number.is_one() => Expr::infinity(),
        Atan if number.abs().is_one() => Expr::pi() * number.clone() / 4,
        _ => return None,
    })
}

fn at_infinity(function: Function, infinite: &Expr) -> Option<Expr> {
    use Function::*;
    let side = if infinite.looks_negative() { -1 } else { 1 };
    Some(match function {
        Abs | Cosh => Expr::infinity(),
        Log | Gamma | Factorial if side > 0 => Expr::infinity(),
        Floor | Ceil | Sinh => infinite.clone(),
        Sign | Tanh | Erf => Expr::int(side),
        Erfc => Expr::int(1 - side),
        Phi => Expr::ratio(1 + side, 2),
        Atan => Expr::pi() * Expr::ratio(side, 2),
        _ => Expr::undefined(),
    })
}

fn of_expression(function: Function, argument: &Expr) -> Option<Expr> {
    use Function::*;
    match function {
        Ind => argument.truth().map(|holds| Expr::int(holds.into())),
        Log if argument.is(Constant::E) => Some(Expr::one()),
        Log => argument.as_exp().cloned(),
        Abs if argument.is_plainly_positive() || argument.as_call(Abs).is_some() => Some(argument.clone()),
        Abs | Cos | Cosh if argument.looks_negative() => Some((-argument).apply(function)),
        Sign | Sin | Tan | Atan | Sinh | Tanh | Erf if argument.looks_negative() => Some(-(-argument).apply(function)),
        Sin | Cos | Tan => match argument.coefficient_and_factors() {
            (multiple, [pi]) if pi.is(Constant::Pi) => {
                let cosine = || sine_of_pi_times(&(&multiple + &Rational::new(1, 2)));
                match function {
                    Sin => sine_of_pi_times(&multiple),
                    Cos => cosine(),
                    _ => Some(sine_of_pi_times(&multiple)? / cosine()?),
                }
            }
            (multiple, [inner]) if function == Tan && multiple.is_one() => Some(inner.as_call(Atan)?[0].clone()),
            _ => None,
        },
        _ => None,
    }
}

fn sine_of_pi_times(multiple: &Rational) -> Option<Expr> {
    let twelfths = (multiple * &12.into()).to_i64()?.rem_euclid(24);
    let square = match (twelfths % 12).min(12 - twelfths % 12) {
        0 => 0,
        2 => 1,
        3 => 2,
        4 => 3,
        6 => 4,
        _ => return None,
    };
    Some(Expr::int(square).sqrt() / if twelfths < 12 { 2 } else { -2 })
}

/// 9000! has a little over `Rational::MAX_BITS`.
const MAX_FACTORIAL: i64 = 9000;

fn factorial(number: &Rational) -> Expr {
    match number.to_i64() {
        _ if number.is_negative() => Expr::undefined(),
        Some(top @ ..=MAX_FACTORIAL) => super::big::product_of_range(1, top).into(),
        _ => Expr::constant(Constant::TooLarge),
    }
}

impl From<num_bigint::BigInt> for Expr {
    fn from(value: num_bigint::BigInt) -> Self {
        Self::number(value.into())
    }
}

fn binomial(top: &Expr, bottom: &Expr) -> Option<Expr> {
    if bottom.is_zero() || top == bottom {
        return Some(Expr::one());
    }
    if bottom.is_one() {
        return Some(top.clone());
    }
    let (top, mut count) = (top.as_number()?, bottom.as_i64()?);
    if let Some(whole) = top.to_i64().filter(|&whole| whole >= 0) {
        count = count.min(whole.saturating_sub(count));
    }
    if count < 0 {
        return Some(Expr::zero());
    }
    if count > MAX_FACTORIAL || top.bits() * count as u64 > 2 * Rational::MAX_BITS {
        return Some(Expr::constant(Constant::TooLarge));
    }
    let falling = match top.to_i64().and_then(|top| Some((top.checked_sub(count - 1)?, top))) {
        Some((from, to)) => super::big::product_of_range(from, to).into(),
        None => (0..count).fold(Rational::ONE, |product, index| &product * &(top - &index.into())),
    };
    Some(Expr::number(falling) / factorial(&count.into()))
}
