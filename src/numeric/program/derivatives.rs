//! Exact derivatives of a program, by the chain rule on its instructions.
//!
//! They share the function's own intermediate values, so they cost little, and keep its safety from overflow.

use super::builder::{Builder, Template};
use super::compile::Compiler;
use super::{Instruction, Operation, Program};
use crate::expr::{Expr, Function, Symbol};
use rustc_hash::FxHashMap;

/// The rate at which each of some scalars moves, in terms of scalars that do not.
pub type Direction = Vec<(Symbol, Expr)>;

impl Program {
    /// The outputs, then the first one's derivative along each direction, then the lower triangle of its second ones.
    pub fn with_derivatives(
        outputs: &[Expr],
        directions: &[Direction],
        scalars: &[Symbol],
        columns: &[Symbol],
    ) -> Self {
        let mut out = Builder::default();
        let mut compiler = Compiler::of_inputs(&mut out, scalars, columns);
        let (mut outputs, mut known) = (compiler.values(outputs), FxHashMap::default());
        for (by, direction) in directions.iter().enumerate() {
            for (symbol, rate) in direction {
                known.insert((compiler.value(&symbol.expr()), by), Some(compiler.value(rate)));
            }
        }
        let zero = out.number(0.0);
        let mut chain = Chain { out: &mut out, known };
        let gradient: Vec<usize> = (0..directions.len()).map(|by| chain.rate(outputs[0], by).unwrap_or(zero)).collect();
        outputs.extend(&gradient);
        for (row, &first) in gradient.iter().enumerate() {
            outputs.extend((0..=row).map(|by| chain.rate(first, by).unwrap_or(zero)));
        }
        out.finish(outputs)
    }
}

struct Chain<'a> {
    out: &'a mut Builder,
    /// By instruction and direction; `None` for zero.
    known: FxHashMap<(usize, usize), Option<usize>>,
}

impl Chain<'_> {
    fn rate(&mut self, at: usize, by: usize) -> Option<usize> {
        // A long sum is a chain of instructions, too deep to follow by recursion.
        let mut pending = vec![at];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            if !self.known.contains_key(&(next, by)) {
                let operands = self.out.instructions[next].operands.iter();
                pending.extend(operands.filter(|&&operand| !self.known.contains_key(&(operand, by))));
                if pending.len() > waiting {
                    continue;
                }
                let rate = self.rule(next, by);
                self.known.insert((next, by), rate);
            }
            pending.pop();
        }
        self.known[&(at, by)]
    }

    fn total(&mut self, parts: impl IntoIterator<Item = Option<usize>>) -> Option<usize> {
        parts.into_iter().flatten().reduce(|a, b| self.out.plus(a, b))
    }

    /// The derivative of one instruction, from those of its operands.
    fn rule(&mut self, at: usize, by: usize) -> Option<usize> {
        let Instruction { operation, operands } = self.out.instructions[at].clone();
        let rates: Vec<Option<usize>> = operands.iter().map(|&operand| self.known[&(operand, by)]).collect();
        rates.iter().find(|rate| rate.is_some())?;
        match operation {
            Operation::Steady
            | Operation::Compare(_)
            | Operation::Call(Function::Sign | Function::Floor | Function::Ceil) => None,
            Operation::Add => self.total(rates),
            Operation::Subtract => {
                let taken = rates[1].map(|rate| self.out.negative(rate));
                self.total([rates[0], taken])
            }
            Operation::Multiply | Operation::Weigh => {
                let parts = [0, 1].map(|k| Some(self.out.product(operation, rates[k]?, operands[1 - k])));
                self.total(parts)
            }
            Operation::Select => {
                let zero = self.out.number(0.0);
                rates[1].or(rates[2])?;
                Some(self.out.emit(operation, &[operands[0], rates[1].unwrap_or(zero), rates[2].unwrap_or(zero)]))
            }
            Operation::Exp | Operation::Power => Some(self.out.product(Operation::Weigh, at, rates[0]?)),
            Operation::Reciprocal => {
                // The relative rate comes first: the reciprocal of a small density overflows when it is squared.
                let relative = self.out.times(at, rates[0]?);
                let unsigned = self.out.times(relative, at);
                Some(self.out.negative(unsigned))
            }
            _ => {
                let mut part = |k: usize| {
                    let (rate, partial) = (rates[k]?, self.partial(at, k));
                    Some(self.out.times(partial, rate))
                };
                let parts: Vec<Option<usize>> = (0..rates.len()).map(&mut part).collect();
                self.total(parts)
            }
        }
    }

    /// The derivative of an instruction by its operand number `k`.
    fn partial(&mut self, at: usize, k: usize) -> usize {
        let Instruction { operation, mut operands } = self.out.instructions[at].clone();
        let mut symbols: Vec<Symbol> = (0..=operands.len()).map(|k| Symbol::dummy(&format!("#a{k}"))).collect();
        let args: Vec<Expr> = symbols[..operands.len()].iter().map(Symbol::expr).collect();
        let (own, z) = (symbols[operands.len()].expr(), &args[k]);
        let formula = match operation {
            Operation::Root => own.recip() / 2,
            Operation::ExpMinusOne => z.exp(),
            Operation::Log => z.recip(),
            Operation::LogOnePlus => (z + 1).recip(),
            Operation::LogGamma => z.polygamma(0),
            Operation::LogBeta => z.polygamma(0) - (&args[0] + &args[1]).polygamma(0),
            Operation::LogPhi => (-z.pow(2) / 2 - own).exp() / (Expr::pi() * 2).sqrt(),
            Operation::ScaledBessel if k == 1 => {
                let one = self.out.number(1.0);
                let order = self.out.plus(operands[0], one);
                let higher = self.out.emit(operation, &[order, operands[1]]);
                let rest = self.in_terms_of(
                    (own * (&args[0] / z - z.apply(Function::Sign)), symbols),
                    &[operands[0], operands[1], at],
                );
                return self.out.plus(higher, rest);
            }
            Operation::ScaledBessel => {
                (Expr::call(Function::BesselI, args.clone()) * (-args[1].abs()).exp()).derivative(&symbols[k])
            }
            Operation::Call(function @ (Function::GammaP | Function::GammaQ)) if k == 0 => {
                let rate = self.out.emit(Operation::GammaTailRate(1), &operands);
                return if function == Function::GammaP { self.out.negative(rate) } else { rate };
            }
            Operation::GammaTailRate(1) if k == 0 => return self.out.emit(Operation::GammaTailRate(2), &operands),
            Operation::GammaTailRate(1) => {
                Expr::call(Function::GammaQ, args.clone()).derivative(&symbols[1]).derivative(&symbols[0])
            }
            Operation::Call(function) => Expr::call(function, args.clone()).derivative(&symbols[k]),
            Operation::Integral(body) | Operation::Series(body) => {
                let whole;
                (whole, symbols) = self.out.bodies[body].1.clone();
                whole.derivative(&symbols[k])
            }
            _ => Expr::undefined(),
        };
        operands.push(at);
        self.in_terms_of((formula, symbols), &operands)
    }

    fn in_terms_of(&mut self, (formula, symbols): Template, values: &[usize]) -> usize {
        Compiler::new(self.out, symbols, values).value(&formula)
    }
}
