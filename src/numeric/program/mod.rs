//! Expressions compiled to one straight-line program, with common parts shared, that runs over blocks of rows.
//!
//! What is the same for every row is worked out once. Rows are cut into tasks of a fixed length, whose sums are added
//! in order, so a result does not depend on the number of threads.

mod blocks;
mod builder;
mod compile;
mod derivatives;
mod gamma_tail;
mod kernels;
mod logarithms;
mod sums;
#[cfg(test)]
mod tests;

pub use blocks::Rows;
pub use derivatives::Direction;

use super::evaluate::function_value;
use super::quadrature::{integrate, sum_series};
use super::special;
use crate::expr::{Function, Relation};
use smallvec::SmallVec;

pub type Values = SmallVec<[f64; 16]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Operation {
    /// The bits of the value.
    Number(u64),
    Scalar(usize),
    Column(usize),
    Add,
    Subtract,
    Multiply,
    /// A product in which zero wins over infinity and NaN, as in 0 log 0.
    Weigh,
    /// Its operand, which cancels from the result and so need not be differentiated.
    Steady,
    Reciprocal,
    Root,
    Exp,
    ExpMinusOne,
    Log,
    LogOnePlus,
    /// `[log of the power, base, exponent]`
    Power,
    LogGamma,
    LogBeta,
    /// erfc z times exp z², for z ≥ 0.
    ScaledErfc,
    /// `[order, z]`: Bessel's I, over exp |z|.
    ScaledBessel,
    /// `[a, z, side]`: the derivative by a, of this order, of the log of `GammaQ` on side 1, or of `GammaP` on side −1.
    LogGammaTail(usize),
    Compare(Relation),
    /// `[condition, value, value otherwise]`
    Select,
    Call(Function),
    /// `[from, to, scalars of the body...]`, with the number of the body.
    Integral(usize),
    Series(usize),
}

impl Operation {
    fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Multiply | Self::Weigh)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct Instruction {
    operation: Operation,
    /// The numbers of earlier instructions.
    operands: SmallVec<[usize; 3]>,
}

#[derive(Debug)]
pub struct Program {
    instructions: Vec<Instruction>,
    /// Whether each instruction's value differs from row to row.
    varies: Vec<bool>,
    outputs: Vec<usize>,
    bodies: Vec<Program>,
    cost: usize,
    schedule: blocks::Schedule,
}

impl Program {
    /// The outputs, for a program with no columns.
    pub fn values(&self, scalars: &[f64]) -> Values {
        let uniform = self.uniform_values(scalars);
        let mut values = Values::from_elem(0.0, self.outputs.len());
        values.iter_mut().zip(&self.outputs).for_each(|(value, &output)| *value = uniform[output]);
        values
    }

    /// A rough cost of one row, or of the whole if there are no columns, in additions.
    pub fn cost(&self) -> usize {
        self.cost
    }

    fn uniform_values(&self, scalars: &[f64]) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.instructions.len());
        for (instruction, &varies) in self.instructions.iter().zip(&self.varies) {
            let operands = instruction.operands.as_slice();
            values.push(match instruction.operation {
                _ if varies => f64::NAN,
                Operation::Scalar(index) => scalars[index],
                _ => self.apply(instruction, |operand| values[operands[operand]]),
            });
        }
        values
    }

    #[inline(always)]
    fn apply(&self, instruction: &Instruction, operand: impl Fn(usize) -> f64) -> f64 {
        let all_from = |first: usize| (first..instruction.operands.len()).map(&operand).collect::<Values>();
        match instruction.operation {
            Operation::Number(bits) => f64::from_bits(bits),
            Operation::Scalar(_) | Operation::Column(_) => f64::NAN,
            Operation::Add => operand(0) + operand(1),
            Operation::Subtract => operand(0) - operand(1),
            Operation::Multiply => operand(0) * operand(1),
            Operation::Weigh => kernels::weigh(operand(0), operand(1)),
            Operation::Steady => operand(0),
            Operation::Reciprocal => operand(0).recip(),
            Operation::Root => operand(0).sqrt(),
            Operation::Exp => operand(0).exp(),
            Operation::ExpMinusOne => operand(0).exp_m1(),
            Operation::Log => operand(0).ln(),
            Operation::LogOnePlus => operand(0).ln_1p(),
            Operation::Power if operand(0).is_nan() => operand(1).powf(operand(2)),
            Operation::Power => operand(0).exp(),
            Operation::ScaledBessel => special::scaled_bessel_i(operand(0), operand(1)),
            Operation::LogGammaTail(order) => {
                gamma_tail::ln_gamma_tail(order, operand(0), operand(1), operand(2) > 0.0)
            }
            Operation::LogGamma => special::ln_gamma(operand(0)),
            Operation::LogBeta => special::ln_beta(operand(0), operand(1)),
            Operation::ScaledErfc => kernels::scaled_erfc(operand(0)),
            Operation::Compare(relation) => {
                f64::from(operand(0).partial_cmp(&operand(1)).is_some_and(|order| relation.accepts(order)))
            }
            Operation::Select => operand(if operand(0) == 0.0 { 2 } else { 1 }),
            Operation::Call(function) => function_value(function, &all_from(0)),
            Operation::Integral(body) | Operation::Series(body) => {
                let mut scalars = all_from(1);
                let term = |at| {
                    scalars[0] = at;
                    self.bodies[body].values(&scalars)[0]
                };
                let total = match instruction.operation {
                    Operation::Integral(_) => integrate(term, operand(0), operand(1), &[]),
                    _ => sum_series(term, operand(0), operand(1)),
                };
                total.map_or(f64::NAN, |total| total.value)
            }
        }
    }
}
