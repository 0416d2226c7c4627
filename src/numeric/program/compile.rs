//! From expressions to instructions, in forms that neither overflow nor cancel where that can be helped.

use super::blocks::Schedule;
use super::{Instruction, Operation, Program};
use crate::expr::{Constant, Expr, Function, Head, Symbol};
use crate::numeric::evaluate::constant_value;
use rustc_hash::FxHashMap;

impl Program {
    /// Any other symbol, and any aggregate over a sample, is NaN.
    pub fn compile(outputs: &[Expr], scalars: &[Symbol], columns: &[Symbol]) -> Self {
        let mut compiler = Compiler { scalars, columns, ..Compiler::default() };
        let outputs: Vec<usize> = outputs.iter().map(|output| compiler.value(output)).collect();
        let Compiler { instructions, varies, bodies, .. } = compiler;
        let schedule = Schedule::new(&instructions, &varies, &outputs);
        Self { instructions, varies, outputs, bodies, schedule }
    }
}

#[derive(Default)]
struct Compiler<'a> {
    scalars: &'a [Symbol],
    columns: &'a [Symbol],
    instructions: Vec<Instruction>,
    varies: Vec<bool>,
    bodies: Vec<Program>,
    emitted: FxHashMap<Instruction, usize>,
    compiled: FxHashMap<Expr, usize>,
}

/// Whether the value can leave the range of floating point long before its log does.
fn is_vast(e: &Expr) -> bool {
    use Function::{Beta, Binom, Factorial, Gamma, Phi};
    matches!(e.base().head(), Head::Call(Gamma | Factorial | Beta | Binom | Phi)) || e.exponent().as_number().is_none()
}

impl Compiler<'_> {
    fn emit(&mut self, operation: Operation, operands: &[usize]) -> usize {
        let instruction = Instruction { operation, operands: operands.into() };
        *self.emitted.entry(instruction).or_insert_with_key(|instruction| {
            let varies = matches!(operation, Operation::Column(_)) || operands.iter().any(|&at| self.varies[at]);
            self.instructions.push(instruction.clone());
            self.varies.push(varies);
            self.varies.len() - 1
        })
    }

    fn number(&mut self, value: f64) -> usize {
        self.emit(Operation::Number(value.to_bits()), &[])
    }

    fn values(&mut self, all: &[Expr]) -> Vec<usize> {
        all.iter().map(|e| self.value(e)).collect()
    }

    fn call(&mut self, operation: Operation, args: &[Expr]) -> usize {
        let operands = self.values(args);
        self.emit(operation, &operands)
    }

    /// The parts that are the same for every row are combined first.
    fn fold(&mut self, operation: Operation, mut parts: Vec<usize>) -> Option<usize> {
        parts.sort_by_key(|&part| (self.varies[part], part));
        parts.into_iter().reduce(|left, right| self.emit(operation, &[left, right]))
    }

    fn value(&mut self, e: &Expr) -> usize {
        if let Some(&known) = self.compiled.get(e) {
            return known;
        }
        let found = self.translate(e).unwrap_or_else(|| self.number(f64::NAN));
        self.compiled.insert(e.clone(), found);
        found
    }

    fn translate(&mut self, e: &Expr) -> Option<usize> {
        Some(match (e.head(), e.args()) {
            (Head::Number(number), _) => self.number(number.to_f64()),
            (Head::Constant(constant), _) => self.number(constant_value(*constant)),
            (Head::Symbol(symbol), _) => {
                let place = |symbols: &[Symbol]| symbols.iter().position(|own| own == symbol);
                let input = place(self.columns).map(Operation::Column).or(place(self.scalars).map(Operation::Scalar));
                self.emit(input?, &[])
            }
            (Head::Add, terms) => self.sum(terms)?,
            (Head::Mul, factors) => self.product(factors)?,
            (Head::Pow, [base, exponent]) => self.power(base, exponent),
            (Head::Call(Function::Log), [inner]) => self.log(inner),
            (Head::Call(Function::Ind), [condition]) => self.value(condition),
            (Head::Call(function), args) => self.call(Operation::Call(*function), args),
            (Head::Cases, args) => args.chunks_exact(2).rev().fold(self.number(0.0), |otherwise, branch| {
                let operands = [self.value(&branch[1]), self.value(&branch[0]), otherwise];
                self.emit(Operation::Select, &operands)
            }),
            (Head::Integral | Head::Series, [body, variable, from, to]) => {
                let is_input = |symbol: &&Symbol| body.has(symbol) && Some(*symbol) != variable.as_symbol();
                let inputs = self.columns.iter().chain(self.scalars).filter(is_input);
                let scalars: Vec<Symbol> = variable.as_symbol().into_iter().chain(inputs).cloned().collect();
                self.bodies.push(Program::compile(std::slice::from_ref(body), &scalars, &[]));
                let operation = if *e.head() == Head::Integral { Operation::Integral } else { Operation::Series };
                let args: Vec<Expr> =
                    [from.clone(), to.clone()].into_iter().chain(scalars[1..].iter().map(Symbol::expr)).collect();
                self.call(operation(self.bodies.len() - 1), &args)
            }
            (Head::Relation(relation), sides) => self.call(Operation::Compare(*relation), sides),
            (Head::And | Head::Or, parts) => {
                let (parts, is_and) = (self.values(parts), *e.head() == Head::And);
                let operation = if is_and { Operation::Multiply } else { Operation::Call(Function::Max) };
                self.fold(operation, parts).unwrap_or_else(|| self.number(f64::from(is_and)))
            }
            _ => return None,
        })
    }

    fn sum(&mut self, terms: &[Expr]) -> Option<usize> {
        if let [number, other] = terms
            && let Some(sign @ (1 | -1)) = number.as_i64()
            && let Some(exponent) = (other * -sign).as_exp()
        {
            let operands =
                [self.number(-sign as f64), self.call(Operation::ExpMinusOne, std::slice::from_ref(exponent))];
            return Some(self.emit(Operation::Multiply, &operands));
        }
        let terms = self.values(terms);
        self.fold(Operation::Add, terms)
    }

    fn product(&mut self, factors: &[Expr]) -> Option<usize> {
        let is_weight =
            |factor: &&Expr| factor.has_symbol() && !factor.has_parameter() || factor.as_call(Function::Ind).is_some();
        let (weights, others): (Vec<&Expr>, Vec<&Expr>) = factors.iter().partition(is_weight);
        let others = others.into_iter().map(|factor| self.value(factor)).collect();
        let others = self.fold(Operation::Multiply, others);
        let weights = weights.into_iter().map(|factor| self.value(factor)).chain(others).collect();
        self.fold(Operation::Weigh, weights)
    }

    fn power(&mut self, base: &Expr, exponent: &Expr) -> usize {
        match exponent.as_number().and_then(|number| number.small()) {
            _ if base.is(Constant::E) => self.call(Operation::Exp, std::slice::from_ref(exponent)),
            Some((numerator @ -64..=64, denominator @ (1 | 2))) => {
                let mut unit = self.value(base);
                if denominator == 2 {
                    unit = self.emit(Operation::Root, &[unit]);
                }
                if numerator < 0 {
                    let operands = [self.number(1.0), unit];
                    unit = self.emit(Operation::Divide, &operands);
                }
                self.whole_power(unit, numerator.unsigned_abs())
            }
            _ => {
                let operands = [self.value(base), self.value(exponent), self.log(base)];
                self.emit(Operation::Power, &operands)
            }
        }
    }

    fn whole_power(&mut self, base: usize, exponent: u64) -> usize {
        if exponent <= 1 {
            return base;
        }
        let operands = [self.whole_power(base, exponent / 2), self.whole_power(base, exponent - exponent / 2)];
        self.emit(Operation::Multiply, &operands)
    }

    fn log(&mut self, e: &Expr) -> usize {
        let gammas = |compiler: &mut Self, above: Expr, below: [Expr; 2]| {
            below.into_iter().fold(compiler.call(Operation::LogGamma, &[above]), |left, argument| {
                let right = compiler.call(Operation::LogGamma, &[argument]);
                compiler.emit(Operation::Subtract, &[left, right])
            })
        };
        match (e.head(), e.args()) {
            (Head::Call(Function::Gamma), args) => self.call(Operation::LogGamma, args),
            (Head::Call(Function::Factorial), [z]) => self.call(Operation::LogGamma, &[z + 1]),
            (Head::Call(Function::Beta), args) => self.call(Operation::LogBeta, args),
            (Head::Call(Function::Binom), [a, b]) => gammas(self, a + 1, [b + 1, a - b + 1]),
            (Head::Call(Function::Phi), args) => self.call(Operation::LogPhi, args),
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => self.value(exponent),
            (Head::Pow, [base, exponent]) if is_vast(e) => {
                let operands = [self.value(exponent), self.log(base)];
                self.emit(Operation::Weigh, &operands)
            }
            (Head::Mul, factors) if factors.iter().any(is_vast) => {
                let (vast, rest) = e.split_factors(is_vast);
                let logs = vast.factors().iter().chain([&rest]).map(|factor| self.log(factor)).collect();
                self.fold(Operation::Add, logs).unwrap_or_default()
            }
            (Head::Add, [one, rest]) if one.is_one() => match (-rest).as_call(Function::Phi) {
                Some([z]) => self.call(Operation::LogPhi, &[-z]),
                _ if (-rest).as_exp().is_some() => self.call(Operation::Log, std::slice::from_ref(e)),
                _ => self.call(Operation::LogOnePlus, std::slice::from_ref(rest)),
            },
            _ => self.call(Operation::Log, std::slice::from_ref(e)),
        }
    }
}
