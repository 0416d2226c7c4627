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
        let is_along_axes = directions.iter().all(|direction| direction.len() <= 1);
        Chain { out: &mut out, known }.append_derivatives(&mut outputs, 0, directions.len(), is_along_axes);
        out.finish(outputs)
    }

    /// For `of_definitions`: each output's derivative by each coordinate. Then a weighted sum of the outputs, with its
    /// derivatives as `with_derivatives` has them. The weights are inputs that follow the scalars.
    pub fn derivatives_of_definitions(
        definitions: &[(Symbol, Expr)],
        outputs: &[Symbol],
        scalars: &[Symbol],
        coordinates: &[Symbol],
    ) -> Self {
        let mut out = Builder::default();
        let mut compiler = Compiler::of_inputs(&mut out, scalars, &[]);
        let (values, one) = (compiler.defined(definitions, outputs), compiler.value(&Expr::one()));
        let seed = |(by, coordinate): (usize, &Symbol)| ((compiler.value(&coordinate.expr()), by), Some(one));
        let known = coordinates.iter().enumerate().map(seed).collect();
        let (zero, count) = (out.number(0.0), coordinates.len());
        let (mut chain, mut outputs, mut total) = (Chain { out: &mut out, known }, Vec::new(), zero);
        for (at, &value) in values.iter().enumerate() {
            outputs.extend((0..count).map(|by| chain.rate(value, by).unwrap_or(zero)));
            let weight = chain.out.emit(Operation::Scalar(scalars.len() + at), &[]);
            let term = chain.out.weigh(weight, value);
            total = chain.out.plus(total, term);
        }
        outputs.push(total);
        chain.append_derivatives(&mut outputs, values.len() * count, count, true);
        out.finish(outputs)
    }
}

/// With more directions than this, a gradient costs less when it is taken backwards from the result.
const FEW_DIRECTIONS: usize = 3;

struct Chain<'a> {
    out: &'a mut Builder,
    /// By instruction and direction; `None` for zero.
    known: FxHashMap<(usize, usize), Option<usize>>,
}

impl Chain<'_> {
    /// Adds the gradient of one of the outputs, and the lower triangle of its Hessian.
    fn append_derivatives(&mut self, outputs: &mut Vec<usize>, of: usize, count: usize, is_along_axes: bool) {
        let (zero, of) = (self.out.number(0.0), outputs[of]);
        let sources = (is_along_axes && count > FEW_DIRECTIONS).then(|| self.sensitivities(of));
        let first = |by: usize| match &sources {
            None => self.rate(of, by),
            Some(sources) => {
                let mut part = |&(source, weight)| self.rate(source, by).map(|rate| self.out.weigh(weight, rate));
                let parts: Vec<_> = sources.iter().map(&mut part).collect();
                self.total(parts)
            }
        };
        let gradient: Vec<usize> = (0..count).map(first).map(|rate| rate.unwrap_or(zero)).collect();
        outputs.extend(&gradient);
        for (row, &first) in gradient.iter().enumerate() {
            outputs.extend((0..=row).map(|by| self.rate(first, by).unwrap_or(zero)));
        }
    }

    /// The moving values that a result is made from, each with the result's derivative by it. For a result that
    /// differs from row to row they are the last that do not, and otherwise the scalars themselves.
    fn sensitivities(&mut self, result: usize) -> Vec<(usize, usize)> {
        let mut moves = vec![false; self.out.instructions.len()];
        self.known.iter().for_each(|(&(at, _), rate)| moves[at] |= rate.is_some());
        for (at, instruction) in self.out.instructions.iter().enumerate() {
            moves[at] |= instruction.operands.iter().any(|&operand| moves[operand]);
        }
        let (mut weights, mut sources) = (vec![None; result + 1], Vec::new());
        weights[result] = Some(self.out.number(1.0));
        for at in (0..=result).rev() {
            let (Some(weight), operands) = (weights[at], self.out.instructions[at].operands.clone()) else { continue };
            if operands.is_empty() || self.out.varies[result] && !self.out.varies[at] {
                sources.push((at, weight));
                continue;
            }
            for (k, &operand) in operands.iter().enumerate().filter(|(_, operand)| moves[**operand]) {
                // In a branch that is not taken the weight is zero, and all else may be NaN.
                let part = self.carried(at, k, weight, Operation::Weigh);
                weights[operand] = self.total([weights[operand], part]);
            }
        }
        sources
    }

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
        if operation == Operation::Select {
            let zero = self.out.number(0.0);
            rates[1].or(rates[2])?;
            return Some(self.out.select(operands[0], rates[1].unwrap_or(zero), rates[2].unwrap_or(zero)));
        }
        let parts: Vec<_> = (0..rates.len()).map(|k| self.carried(at, k, rates[k]?, Operation::Multiply)).collect();
        self.total(parts)
    }

    /// A rate times the derivative of an instruction by its operand number `k`, by this kind of product.
    fn carried(&mut self, at: usize, k: usize, rate: usize, product: Operation) -> Option<usize> {
        let Instruction { operation, operands } = self.out.instructions[at].clone();
        Some(match (operation, k) {
            (Operation::Steady | Operation::Compare(_), _)
            | (Operation::Call(Function::Sign | Function::Floor | Function::Ceil), _)
            | (Operation::Select, 0)
            | (Operation::Power, 1..) => return None,
            (Operation::Add, _) | (Operation::Subtract, 0) => rate,
            (Operation::Subtract, _) => self.out.negative(rate),
            (Operation::Multiply, _) => self.out.product(product, rate, operands[1 - k]),
            (Operation::Weigh, _) => self.out.weigh(rate, operands[1 - k]),
            (Operation::Select, _) => {
                let zero = self.out.number(0.0);
                let [taken, otherwise] = if k == 1 { [rate, zero] } else { [zero, rate] };
                self.out.select(operands[0], taken, otherwise)
            }
            (Operation::Exp | Operation::Power, _) => self.out.weigh(at, rate),
            (Operation::Reciprocal, _) => {
                // The relative rate comes first: the reciprocal of a small density overflows when it is squared.
                let relative = self.out.product(product, at, rate);
                let unsigned = self.out.product(product, relative, at);
                self.out.negative(unsigned)
            }
            _ => {
                let partial = self.partial(at, k);
                self.out.product(product, partial, rate)
            }
        })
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
            Operation::ScaledErfc => (z * own - Expr::pi().sqrt().recip()) * 2,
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
            Operation::LogGammaTail(order @ (0 | 1)) if k == 0 => {
                return self.out.emit(Operation::LogGammaTail(order + 1), &operands);
            }
            Operation::LogGammaTail(0) => {
                let a = &args[0];
                -&args[2] * ((a - 1) * z.log() - z - a.gamma().log() - own).exp()
            }
            Operation::LogGammaTail(1) => {
                let tail = self.out.emit(Operation::LogGammaTail(0), &operands);
                let (hazard, rest) = (self.partial(tail, k), z.log() - args[0].polygamma(0) - own);
                operands.push(at);
                let rest = self.in_terms_of((rest, symbols), &operands);
                return self.out.weigh(hazard, rest);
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
