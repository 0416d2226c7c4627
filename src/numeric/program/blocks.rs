//! Runs a program over rows: an instruction at a time on a block that stays in the cache.

use super::{Instruction, Operation, Program, Values, kernels};
use crate::expr::{Function, Relation};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

const BLOCK: usize = 256;
const TASK: usize = 32 * BLOCK;
/// The numbers in a line of the cache. A vector that straddles two lines costs twice as much to load.
const LINE: usize = 8;
/// Of an operation that has a vector form.
const MOST_OPERANDS: usize = 3;
static ABSENT: [f64; BLOCK] = [f64::NAN; BLOCK];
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

/// Where an instruction's value is found.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Register(usize),
    Column(usize),
    /// Among the uniform values, as the first operand of arithmetic may be.
    Uniform,
}

#[derive(Debug)]
pub struct Schedule {
    places: Vec<Place>,
    registers: usize,
    /// The uniform values that are copied across a register, which are the first ones.
    broadcast: Vec<usize>,
    /// The instructions to carry out, each with the outputs that are then ready.
    steps: Vec<(usize, Vec<usize>)>,
}

fn takes_uniform_first(operation: Operation) -> bool {
    operation.commutes() || operation == Operation::Subtract
}

impl Schedule {
    pub fn new(instructions: &[Instruction], varies: &[bool], outputs: &[usize]) -> Self {
        let mut ready = vec![Vec::new(); instructions.len()];
        outputs.iter().enumerate().for_each(|(index, &output)| ready[output].push(index));
        let mut last_use: Vec<Option<usize>> =
            (0..ready.len()).map(|at| (!ready[at].is_empty()).then_some(at)).collect();
        for (at, Instruction { operation, operands }) in instructions.iter().enumerate().filter(|(at, _)| varies[*at]) {
            let skipped = usize::from(takes_uniform_first(*operation) && !varies[operands[0]]);
            operands[skipped..].iter().for_each(|&operand| last_use[operand] = Some(at));
        }
        let broadcast: Vec<usize> =
            (0..instructions.len()).filter(|&at| !varies[at] && last_use[at].is_some()).collect();
        let mut places = vec![Place::Uniform; instructions.len()];
        broadcast.iter().enumerate().for_each(|(register, &at)| places[at] = Place::Register(register));
        let (mut registers, mut free) = (broadcast.len(), Vec::new());
        for (at, instruction) in instructions.iter().enumerate().filter(|(at, _)| varies[*at]) {
            places[at] = match instruction.operation {
                Operation::Column(column) => Place::Column(column),
                _ => {
                    registers += usize::from(free.is_empty());
                    Place::Register(free.pop().unwrap_or(registers - 1))
                }
            };
            for &used in instruction.operands.iter().chain([&at]).filter(|&&used| varies[used]) {
                if let (Place::Register(register), Some(_)) = (places[used], last_use[used].take_if(|last| *last == at))
                {
                    free.push(register);
                }
            }
        }
        let steps = ready.into_iter().enumerate().filter(|(at, ready)| varies[*at] || !ready.is_empty()).collect();
        Self { places, registers, broadcast, steps }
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
        let (schedule, stride) = (&self.schedule, range.len().clamp(1, BLOCK).next_multiple_of(LINE));
        let mut storage = vec![0.0; schedule.registers * stride + LINE];
        let unaligned = storage.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        let file = &mut storage[unaligned..];
        file.chunks_mut(stride).zip(&schedule.broadcast).for_each(|(register, &at)| register.fill(uniform[at]));
        dispatch!(Level::new(), _ => {
            for start in range.clone().step_by(BLOCK) {
                let length = stride.min(range.end - start);
                let column = |column: usize| rows.columns.get(column).map_or(&ABSENT[..length], |all| &all[start..][..length]);
                for (at, ready) in &schedule.steps {
                    let values = match schedule.places[*at] {
                        Place::Register(target) if self.varies[*at] => {
                            let (before, rest) = file.split_at_mut(target * stride);
                            let (out, after) = rest.split_at_mut(stride);
                            let (instruction, mut operands) = (&self.instructions[*at], [&[][..]; MOST_OPERANDS]);
                            let fetch = |operand: usize| match schedule.places[operand] {
                                Place::Register(own) if own < target => &before[own * stride..][..length],
                                Place::Register(own) => &after[(own - target - 1) * stride..][..length],
                                Place::Column(own) => column(own),
                                Place::Uniform => &uniform[operand..=operand],
                            };
                            operands.iter_mut().zip(&instruction.operands).for_each(|(values, &operand)| *values = fetch(operand));
                            if !self.apply_to_block(instruction, &mut out[..length], operands) {
                                self.apply_to_each(instruction, &mut out[..length], &|index| fetch(instruction.operands[index]));
                            }
                            &out[..length]
                        }
                        Place::Register(register) => &file[register * stride..][..length],
                        Place::Column(own) => column(own),
                        Place::Uniform => &[],
                    };
                    for &output in ready {
                        take(output, values, start);
                    }
                }
            }
        });
    }

    fn apply_to_each<'a>(&self, instruction: &Instruction, out: &mut [f64], operand: &dyn Fn(usize) -> &'a [f64]) {
        for (lane, out) in out.iter_mut().enumerate() {
            *out = self.apply(instruction, |index| operand(index)[lane]);
        }
    }

    /// False if the operation has no vector form.
    #[inline(always)]
    fn apply_to_block(&self, instruction: &Instruction, out: &mut [f64], operands: [&[f64]; MOST_OPERANDS]) -> bool {
        let ([a, b, c], length) = (operands, out.len());
        macro_rules! unary {
            (|$a:ident| $value:expr) => {{
                let a = &a[..length];
                for lane in 0..length {
                    let $a = a[lane];
                    out[lane] = $value;
                }
            }};
        }
        macro_rules! binary {
            (|$a:ident, $b:ident| $value:expr) => {{
                let b = &b[..length];
                if let [$a] = *a {
                    for lane in 0..length {
                        let $b = b[lane];
                        out[lane] = $value;
                    }
                } else {
                    let a = &a[..length];
                    for lane in 0..length {
                        let ($a, $b) = (a[lane], b[lane]);
                        out[lane] = $value;
                    }
                }
            }};
        }
        // The rare lanes that a kernel does not cover are done again one by one.
        macro_rules! guarded {
            ($kernel:path, $suits:expr) => {{
                let mut all_suit = true;
                unary!(|x| {
                    all_suit &= $suits(x);
                    $kernel(x)
                });
                for lane in 0..if all_suit { 0 } else { length } {
                    if !$suits(a[lane]) {
                        out[lane] = self.apply(instruction, |index| operands[index][lane]);
                    }
                }
            }};
        }
        match instruction.operation {
            Operation::Add => binary!(|a, b| a + b),
            Operation::Subtract => binary!(|a, b| a - b),
            Operation::Multiply => binary!(|a, b| a * b),
            Operation::Weigh => binary!(|a, b| kernels::weigh(a, b)),
            Operation::Compare(Relation::Less) => binary!(|a, b| f64::from(a < b)),
            Operation::Compare(Relation::LessEqual) => binary!(|a, b| f64::from(a <= b)),
            Operation::Compare(Relation::Greater) => binary!(|a, b| f64::from(a > b)),
            Operation::Compare(Relation::GreaterEqual) => binary!(|a, b| f64::from(a >= b)),
            Operation::Compare(Relation::Equal) => binary!(|a, b| f64::from(a == b)),
            Operation::Steady => unary!(|a| a),
            Operation::Reciprocal => unary!(|a| 1.0 / a),
            Operation::Root => unary!(|a| a.sqrt()),
            Operation::ScaledErfc => unary!(|a| kernels::scaled_erfc(a)),
            Operation::Call(Function::Abs) => unary!(|a| a.abs()),
            Operation::Call(Function::Sign) => unary!(|a| if a == 0.0 { 0.0 } else { a.signum() }),
            Operation::Exp | Operation::Power => guarded!(kernels::exp, kernels::suits_exp),
            Operation::ExpMinusOne => guarded!(kernels::exp_minus_one, kernels::suits_exp),
            Operation::Log => guarded!(kernels::log, kernels::suits_log),
            Operation::LogOnePlus => guarded!(kernels::log_one_plus, kernels::suits_log_one_plus),
            Operation::Select => {
                let (a, b, c) = (&a[..length], &b[..length], &c[..length]);
                for lane in 0..length {
                    out[lane] = if a[lane] == 0.0 { c[lane] } else { b[lane] };
                }
            }
            _ => return false,
        }
        true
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
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
    }
    sum + lanes[0]
}
