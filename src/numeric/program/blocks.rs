//! Runs a program over rows: an instruction at a time on a block that stays in the cache.

use super::{Instruction, Operation, Program, Values, kernels};
use crate::expr::{Function, Relation};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

const BLOCK: usize = 256;
const TASK: usize = 32 * BLOCK;
/// Below this cost, starting threads would take longer than the work.
const WORTH_THREADS: usize = 2_000_000;

/// Columns of one length. One that a program uses and that is not there is NaN.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub columns: &'a [Vec<f64>],
    /// How many times each row counts; once if there are none.
    pub weights: Option<&'a [f64]>,
}

impl Rows<'_> {
    pub fn count(&self) -> usize {
        self.columns.first().map_or(0, Vec::len)
    }
}

/// Which register holds each value that the rows need.
#[derive(Debug, Default)]
pub struct Schedule {
    registers: Vec<usize>,
    count: usize,
    /// The uniform values that are copied across a register.
    broadcast: Vec<usize>,
    varying: Vec<usize>,
}

impl Schedule {
    pub fn new(instructions: &[Instruction], varies: &[bool], outputs: &[usize]) -> Self {
        let varying: Vec<usize> = (0..instructions.len()).filter(|&at| varies[at]).collect();
        let mut last_use = vec![None; instructions.len()];
        for &at in &varying {
            instructions[at].operands.iter().for_each(|&operand| last_use[operand] = Some(at));
        }
        outputs.iter().for_each(|&output| last_use[output] = Some(usize::MAX));
        let broadcast: Vec<usize> =
            (0..instructions.len()).filter(|&at| !varies[at] && last_use[at].is_some()).collect();
        let mut registers = vec![0; instructions.len()];
        broadcast.iter().enumerate().for_each(|(register, &at)| registers[at] = register);
        let (mut count, mut free) = (broadcast.len(), Vec::new());
        for &at in &varying {
            registers[at] = free.pop().unwrap_or(count);
            count = count.max(registers[at] + 1);
            for &operand in &instructions[at].operands {
                if varies[operand] && last_use[operand].take_if(|last| *last == at).is_some() {
                    free.push(registers[operand]);
                }
            }
        }
        Self { registers, count, broadcast, varying }
    }
}

/// Sums that keep what rounding takes from them.
struct Totals(smallvec::SmallVec<[(f64, f64); 16]>);

impl Totals {
    fn new(count: usize) -> Self {
        Self(smallvec::SmallVec::from_elem((0.0, 0.0), count))
    }

    #[inline(always)]
    fn add(&mut self, index: usize, term: f64) {
        let (sum, lost) = &mut self.0[index];
        let next = *sum + term;
        *lost += if sum.abs() > term.abs() { (*sum - next) + term } else { (term - next) + *sum };
        *sum = next;
    }

    fn values(&self) -> Values {
        self.0.iter().map(|&(sum, lost)| if sum.is_finite() { sum + lost } else { sum }).collect()
    }
}

impl Program {
    /// Each output's weighted sum over the rows.
    pub fn sums(&self, scalars: &[f64], rows: Rows) -> Values {
        let uniform = self.uniform_values(scalars);
        let task = |index: usize| {
            let mut totals = Totals::new(self.outputs.len());
            let range = index * TASK..rows.count().min((index + 1) * TASK);
            self.run(
                &uniform,
                rows,
                range,
                #[inline(always)]
                |output, values, start| {
                    totals.add(output, block_sum(values, rows.weights.map(|weights| &weights[start..])));
                },
            );
            totals.values()
        };
        let tasks = rows.count().div_ceil(TASK);
        let parts: Vec<Values> = match tasks {
            1 => return task(0),
            _ if rows.count().saturating_mul(self.cost()) < WORTH_THREADS => (0..tasks).map(task).collect(),
            _ => (0..tasks).into_par_iter().map(task).collect(),
        };
        let mut totals = Totals::new(self.outputs.len());
        parts.iter().flat_map(|part| part.iter().enumerate()).for_each(|(output, &sum)| totals.add(output, sum));
        totals.values()
    }

    /// Hands over the values of the first output in order, a block at a time, with the number of its first row.
    pub fn scan(&self, scalars: &[f64], rows: Rows, mut take: impl FnMut(&[f64], usize)) {
        self.run(&self.uniform_values(scalars), rows, 0..rows.count(), |output, values, start| {
            if output == 0 {
                take(values, start);
            }
        });
    }

    /// The first output for each row.
    pub fn column(&self, scalars: &[f64], rows: Rows) -> Vec<f64> {
        let mut all = Vec::with_capacity(rows.count());
        self.scan(scalars, rows, |values, _| all.extend_from_slice(values));
        all
    }

    fn run(&self, uniform: &[f64], rows: Rows, range: Range<usize>, mut take: impl FnMut(usize, &[f64], usize)) {
        let (schedule, stride) = (&self.schedule, range.len().min(BLOCK));
        let mut file = Vec::with_capacity(schedule.count * stride);
        schedule.broadcast.iter().for_each(|&at| file.resize(file.len() + stride, uniform[at]));
        file.resize(schedule.count * stride, 0.0);
        dispatch!(Level::new(), _ => {
            for start in range.clone().step_by(BLOCK) {
                let length = stride.min(range.end - start);
                for &at in &schedule.varying {
                    let (instruction, target) = (&self.instructions[at], schedule.registers[at] * stride);
                    let (before, rest) = file.split_at_mut(target);
                    let (out, after) = rest.split_at_mut(stride);
                    let operand = |index: usize| match schedule.registers[instruction.operands[index]] * stride {
                        offset if offset < target => &before[offset..][..length],
                        offset => &after[offset - target - stride..][..length],
                    };
                    match instruction.operation {
                        Operation::Column(column) => match rows.columns.get(column) {
                            Some(column) => out[..length].copy_from_slice(&column[start..][..length]),
                            None => out.fill(f64::NAN),
                        },
                        _ => self.apply_to_block(instruction, &mut out[..length], operand),
                    }
                }
                for (index, &output) in self.outputs.iter().enumerate() {
                    take(index, &file[schedule.registers[output] * stride..][..length], start);
                }
            }
        });
    }

    #[inline(always)]
    fn apply_to_block<'a>(&self, instruction: &Instruction, out: &mut [f64], operand: impl Fn(usize) -> &'a [f64]) {
        let (a, b) = (operand(0), operand(instruction.operands.len().min(2) - 1));
        macro_rules! each {
            (|$a:ident, $b:pat_param| $value:expr) => {
                for (out, (&$a, &$b)) in out.iter_mut().zip(a.iter().zip(b)) {
                    *out = $value;
                }
            };
        }
        // The rare lanes that a kernel does not cover are done again one by one.
        macro_rules! guarded {
            ($a:expr, $b:expr, |$x:ident, $y:pat_param| $value:expr, $suits:expr) => {{
                let mut all_suit = true;
                for (out, (&$x, &$y)) in out.iter_mut().zip($a.iter().zip($b)) {
                    *out = $value;
                    all_suit &= $suits;
                }
                for lane in 0..if all_suit { 0 } else { out.len() } {
                    let ($x, $y) = ($a[lane], $b[lane]);
                    if !$suits {
                        out[lane] = self.apply(instruction, |index| operand(index)[lane]);
                    }
                }
            }};
        }
        use kernels::{suits_exp, suits_log};
        match instruction.operation {
            Operation::Add => each!(|a, b| a + b),
            Operation::Subtract => each!(|a, b| a - b),
            Operation::Multiply => each!(|a, b| a * b),
            Operation::Weigh => each!(|a, b| kernels::weigh(a, b)),
            Operation::Divide => each!(|a, b| a / b),
            Operation::Root => each!(|a, _| a.sqrt()),
            Operation::Call(Function::Abs) => each!(|a, _| a.abs()),
            Operation::Compare(Relation::Less) => each!(|a, b| f64::from(a < b)),
            Operation::Compare(Relation::LessEqual) => each!(|a, b| f64::from(a <= b)),
            Operation::Exp => guarded!(a, a, |x, _| kernels::exp(x), suits_exp(x)),
            Operation::ExpMinusOne => guarded!(a, a, |x, _| kernels::exp_minus_one(x), suits_exp(x)),
            Operation::Log => guarded!(a, a, |x, _| kernels::log(x), suits_log(x)),
            Operation::LogOnePlus => guarded!(a, a, |x, _| kernels::log_one_plus(x), suits_log(1.0 + x)),
            Operation::Power => {
                let logs = operand(2);
                guarded!(b, logs, |power, log| kernels::exp(power * log), suits_exp(power * log));
            }
            Operation::Select => {
                for (out, ((&holds, &value), &otherwise)) in out.iter_mut().zip(a.iter().zip(b).zip(operand(2))) {
                    *out = if holds == 0.0 { otherwise } else { value };
                }
            }
            _ => {
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = self.apply(instruction, |index| operand(index)[lane]);
                }
            }
        }
    }
}

/// Added in a fixed number of lanes, whatever the width of the vectors.
#[inline(always)]
fn block_sum(values: &[f64], weights: Option<&[f64]>) -> f64 {
    const LANES: usize = 16;
    let mut lanes = [0.0; LANES];
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sum = 0.0;
    if let Some(weights) = weights {
        for (chunk, weights) in chunks.iter().zip(weights.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                lanes[lane] += chunk[lane] * weights[lane];
            }
        }
        sum += rest.iter().zip(&weights[chunks.len() * LANES..]).map(|(value, weight)| value * weight).sum::<f64>();
    } else {
        for chunk in chunks {
            for lane in 0..LANES {
                lanes[lane] += chunk[lane];
            }
        }
        sum += rest.iter().sum::<f64>();
    }
    sum + lanes.iter().sum::<f64>()
}
