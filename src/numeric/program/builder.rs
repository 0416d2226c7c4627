//! Instructions as they are gathered: each is made once, and those that no output needs are dropped at the end.

use super::blocks::Schedule;
use super::{Instruction, Operation, Program};
use crate::expr::{Expr, Function, Relation, Symbol};
use rustc_hash::FxHashMap;

/// A formula, and the symbol that stands in it for each operand of an instruction.
pub type Template = (Expr, Vec<Symbol>);

#[derive(Default)]
pub struct Builder {
    pub instructions: Vec<Instruction>,
    pub varies: Vec<bool>,
    /// For each integral or series, the program for its body and the formula for the whole.
    pub bodies: Vec<(Program, Template)>,
    emitted: FxHashMap<Instruction, usize>,
}

impl Builder {
    pub fn emit(&mut self, operation: Operation, operands: &[usize]) -> usize {
        let mut instruction = Instruction { operation, operands: operands.into() };
        if operation.commutes() {
            instruction.operands.sort_by_key(|&at| (self.varies[at], at));
        }
        *self.emitted.entry(instruction).or_insert_with_key(|instruction| {
            let varies = matches!(operation, Operation::Column(_)) || operands.iter().any(|&at| self.varies[at]);
            self.instructions.push(instruction.clone());
            self.varies.push(varies);
            self.varies.len() - 1
        })
    }

    pub fn number(&mut self, value: f64) -> usize {
        self.emit(Operation::Number(value.to_bits()), &[])
    }

    fn is(&self, at: usize, value: f64) -> bool {
        self.instructions[at].operation == Operation::Number(value.to_bits())
    }

    /// A product's factor that is the same for every row, and its other factor.
    fn scaled(&self, at: usize) -> Option<(usize, usize)> {
        let Instruction { operation, operands } = &self.instructions[at];
        (*operation == Operation::Multiply && !self.varies[operands[0]]).then(|| (operands[0], operands[1]))
    }

    fn negated(&self, at: usize) -> Option<usize> {
        self.scaled(at).filter(|&(scale, _)| self.varies[at] && self.is(scale, -1.0)).map(|(_, rest)| rest)
    }

    pub fn negative(&mut self, a: usize) -> usize {
        self.scale(-1.0, a)
    }

    pub fn is_below(&mut self, a: usize, b: usize) -> usize {
        self.emit(Operation::Compare(Relation::Less), &[a, b])
    }

    pub fn is_equal_to(&mut self, a: usize, value: f64) -> usize {
        let value = self.number(value);
        self.emit(Operation::Compare(Relation::Equal), &[a, value])
    }

    pub fn select(&mut self, condition: usize, value: usize, otherwise: usize) -> usize {
        self.emit(Operation::Select, &[condition, value, otherwise])
    }

    pub fn scale(&mut self, factor: f64, a: usize) -> usize {
        let factor = self.number(factor);
        self.times(factor, a)
    }

    pub fn weigh(&mut self, a: usize, b: usize) -> usize {
        self.product(Operation::Weigh, a, b)
    }

    pub fn plus(&mut self, a: usize, b: usize) -> usize {
        match (self.negated(a), self.negated(b)) {
            (_, Some(b)) => self.emit(Operation::Subtract, &[a, b]),
            (Some(a), _) => self.emit(Operation::Subtract, &[b, a]),
            _ => self.emit(Operation::Add, &[a, b]),
        }
    }

    pub fn times(&mut self, a: usize, b: usize) -> usize {
        self.product(Operation::Multiply, a, b)
    }

    /// By `Multiply` or `Weigh`. Signs move outwards and scales merge, which spares operations on the rows.
    pub fn product(&mut self, operation: Operation, a: usize, b: usize) -> usize {
        let rank = |at: usize| (self.varies[at], !matches!(self.instructions[at].operation, Operation::Number(_)));
        let (a, b) = if rank(a) <= rank(b) { (a, b) } else { (b, a) };
        let operation = if self.is(a, -1.0) { Operation::Multiply } else { operation };
        match (self.instructions[a].operation, self.instructions[b].operation, self.scaled(b)) {
            _ if self.is(a, 1.0) => b,
            (Operation::Number(a), Operation::Number(b), _) if operation == Operation::Multiply => {
                self.number(f64::from_bits(a) * f64::from_bits(b))
            }
            (_, _, Some((scale, rest))) if !self.varies[a] && self.varies[b] => {
                let scale = self.product(operation, a, scale);
                self.product(operation, scale, rest)
            }
            _ => match self.negated(a).map(|a| (a, b)).or(self.negated(b).map(|b| (a, b))) {
                Some((a, b)) => {
                    let unsigned = self.product(operation, a, b);
                    self.negative(unsigned)
                }
                None => self.emit(operation, &[a, b]),
            },
        }
    }

    pub fn finish(self, mut outputs: Vec<usize>) -> Program {
        let mut is_needed = vec![false; self.instructions.len()];
        outputs.iter().for_each(|&output| is_needed[output] = true);
        for (at, instruction) in self.instructions.iter().enumerate().rev() {
            if is_needed[at] {
                instruction.operands.iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        let (mut places, mut instructions, mut varies) = (vec![0; is_needed.len()], Vec::new(), Vec::new());
        for (at, mut instruction) in self.instructions.into_iter().enumerate().filter(|(at, _)| is_needed[*at]) {
            instruction.operands.iter_mut().for_each(|operand| *operand = places[*operand]);
            places[at] = instructions.len();
            instructions.push(instruction);
            varies.push(self.varies[at]);
        }
        outputs.iter_mut().for_each(|output| *output = places[*output]);
        let schedule = Schedule::new(&instructions, &varies, &outputs);
        let bodies: Vec<Program> = self.bodies.into_iter().map(|(body, _)| body).collect();
        Program { cost: cost(&instructions, &varies, &bodies), instructions, varies, outputs, bodies, schedule }
    }
}

fn cost(instructions: &[Instruction], varies: &[bool], bodies: &[Program]) -> usize {
    let has_rows = varies.contains(&true);
    let cost = |instruction: &Instruction| match instruction.operation {
        Operation::Integral(body) | Operation::Series(body) => 2000 * bodies[body].cost(),
        Operation::Call(Function::Abs | Function::Sign) => 1,
        Operation::Call(_) | Operation::LogGamma | Operation::LogBeta | Operation::ScaledBessel => 200,
        Operation::LogGammaTail(_) => 1000,
        Operation::ScaledErfc => 20,
        Operation::Exp | Operation::ExpMinusOne | Operation::Log | Operation::LogOnePlus | Operation::Power => 10,
        _ => 1,
    };
    let counted = instructions.iter().zip(varies).filter(|(_, varies)| **varies == has_rows);
    counted.map(|(instruction, _)| cost(instruction)).sum()
}
