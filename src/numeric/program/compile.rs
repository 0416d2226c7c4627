//! From expressions to instructions.

use super::builder::Builder;
use super::{Operation, Program};
use crate::expr::{Constant, Expr, Function, Head, Relation, Symbol};
use crate::numeric::evaluate::constant_value;
use rustc_hash::FxHashMap;

impl Program {
    /// Any other symbol, and any aggregate over a sample, is NaN.
    pub fn compile(outputs: &[Expr], scalars: &[Symbol], columns: &[Symbol]) -> Self {
        let mut builder = Builder::default();
        let outputs = Compiler::of_inputs(&mut builder, scalars, columns).values(outputs);
        builder.finish(outputs)
    }

    /// The values of some symbols, each defined in terms of the scalars and of those defined before it.
    pub fn of_definitions(definitions: &[(Symbol, Expr)], outputs: &[Symbol], scalars: &[Symbol]) -> Self {
        let mut builder = Builder::default();
        let outputs = Compiler::of_inputs(&mut builder, scalars, &[]).defined(definitions, outputs);
        builder.finish(outputs)
    }
}

pub struct Compiler<'a> {
    pub out: &'a mut Builder,
    /// The symbols that have a value.
    inputs: Vec<Symbol>,
    compiled: FxHashMap<Expr, usize>,
}

impl<'a> Compiler<'a> {
    pub fn new(out: &'a mut Builder, inputs: Vec<Symbol>, values: &[usize]) -> Self {
        Self { out, compiled: inputs.iter().map(Symbol::expr).zip(values.iter().copied()).collect(), inputs }
    }

    pub fn of_inputs(out: &'a mut Builder, scalars: &[Symbol], columns: &[Symbol]) -> Self {
        let inputs = (0..scalars.len()).map(Operation::Scalar).chain((0..columns.len()).map(Operation::Column));
        let values: Vec<usize> = inputs.map(|input| out.emit(input, &[])).collect();
        Self::new(out, [scalars, columns].concat(), &values)
    }

    pub fn defined(&mut self, definitions: &[(Symbol, Expr)], outputs: &[Symbol]) -> Vec<usize> {
        for (symbol, formula) in definitions {
            let value = self.value(formula);
            self.compiled.insert(symbol.expr(), value);
            self.inputs.push(symbol.clone());
        }
        outputs.iter().map(|symbol| self.value(&symbol.expr())).collect()
    }

    pub fn values(&mut self, all: &[Expr]) -> Vec<usize> {
        all.iter().map(|e| self.value(e)).collect()
    }

    pub fn value(&mut self, e: &Expr) -> usize {
        if let Some(&known) = self.compiled.get(e) {
            return known;
        }
        let found = self.translate(e).unwrap_or_else(|| self.out.number(f64::NAN));
        self.compiled.insert(e.clone(), found);
        found
    }

    pub fn call(&mut self, operation: Operation, args: &[Expr]) -> usize {
        let operands = self.values(args);
        self.out.emit(operation, &operands)
    }

    /// The parts that are the same for every row are combined first.
    pub fn fold(&mut self, operation: Operation, mut parts: Vec<usize>) -> usize {
        parts.sort_by_key(|&part| (self.out.varies[part], part));
        let combine = |a: usize, b: usize| match operation {
            Operation::Add => self.out.plus(a, b),
            Operation::Compare(_) => {
                let is_beaten = self.out.emit(operation, &[a, b]);
                self.out.select(is_beaten, b, a)
            }
            _ => self.out.product(operation, a, b),
        };
        let is_product = matches!(operation, Operation::Multiply | Operation::Weigh);
        parts.into_iter().reduce(combine).unwrap_or_else(|| self.out.number(f64::from(is_product)))
    }

    fn translate(&mut self, e: &Expr) -> Option<usize> {
        Some(match (e.head(), e.args()) {
            (Head::Number(number), _) => self.out.number(number.to_f64()),
            (Head::Constant(constant), _) => self.out.number(constant_value(*constant)),
            (Head::Add, terms) => self.sum(terms),
            (Head::Mul, factors) => self.product(factors),
            (Head::Pow, [base, exponent]) => self.power(base, exponent),
            (Head::Call(Function::Log), [inner]) => self.log(inner),
            (Head::Call(Function::GammaP | Function::GammaQ), _) => {
                let log = self.log(e);
                self.out.emit(Operation::Exp, &[log])
            }
            (Head::Call(Function::Ind), [condition]) => self.value(condition),
            (Head::And | Head::Or | Head::Call(Function::Min | Function::Max), parts) => {
                let operation = match e.head() {
                    Head::And => Operation::Multiply,
                    Head::Call(Function::Min) => Operation::Compare(Relation::Greater),
                    _ => Operation::Compare(Relation::Less),
                };
                let parts = self.values(parts);
                self.fold(operation, parts)
            }
            (Head::Call(function), args) => self.call(Operation::Call(*function), args),
            (Head::Cases, args) => args.chunks_exact(2).rev().fold(self.out.number(0.0), |otherwise, branch| {
                let operands = [self.value(&branch[1]), self.value(&branch[0]), otherwise];
                self.out.emit(Operation::Select, &operands)
            }),
            (Head::Integral | Head::Series, [body, variable, from, to]) => {
                let is_input = |symbol: &&Symbol| body.has(symbol) && Some(*symbol) != variable.as_symbol();
                let inputs: Vec<Symbol> = self.inputs.iter().filter(is_input).cloned().collect();
                let args: Vec<Expr> =
                    [from.clone(), to.clone()].into_iter().chain(inputs.iter().map(Symbol::expr)).collect();
                let operands = self.values(&args);
                let number = self.out.bodies.len();
                let ends = ["from", "to"].map(|end| Symbol::dummy(&format!("#{end}{number}")));
                let whole = Expr::build(e.head(), vec![body.clone(), variable.clone(), ends[0].expr(), ends[1].expr()]);
                let scalars = [&[variable.as_symbol()?.clone()], &inputs[..]].concat();
                let body = Program::compile(std::slice::from_ref(body), &scalars, &[]);
                self.out.bodies.push((body, (whole, [&ends, &inputs[..]].concat())));
                let operation = if *e.head() == Head::Integral { Operation::Integral } else { Operation::Series };
                self.out.emit(operation(number), &operands)
            }
            (Head::Relation(relation), sides) => self.call(Operation::Compare(*relation), sides),
            _ => return None,
        })
    }

    fn product(&mut self, factors: &[Expr]) -> usize {
        let is_weight =
            |factor: &&Expr| factor.has_symbol() && !factor.has_parameter() || factor.as_call(Function::Ind).is_some();
        let (weights, others): (Vec<&Expr>, Vec<&Expr>) = factors.iter().partition(is_weight);
        let others = others.into_iter().map(|factor| self.value(factor)).collect();
        let others = self.fold(Operation::Multiply, others);
        let weights = weights.into_iter().map(|factor| self.value(factor)).chain([others]).collect();
        self.fold(Operation::Weigh, weights)
    }

    fn power(&mut self, base: &Expr, exponent: &Expr) -> usize {
        match exponent.as_number().and_then(|number| number.small()) {
            _ if base.is(Constant::E) => self.call(Operation::Exp, std::slice::from_ref(exponent)),
            Some((numerator @ -64..=64, denominator @ (1 | 2))) => {
                let mut unit = self.value(base);
                if denominator == 2 {
                    unit = self.out.emit(Operation::Root, &[unit]);
                }
                if numerator < 0 {
                    unit = self.out.emit(Operation::Reciprocal, &[unit]);
                }
                self.whole_power(unit, numerator.unsigned_abs())
            }
            _ => {
                let (log, base, exponent) = (self.log(base), self.value(base), self.value(exponent));
                let log = self.out.weigh(exponent, log);
                self.out.emit(Operation::Power, &[log, base, exponent])
            }
        }
    }

    fn whole_power(&mut self, base: usize, exponent: u64) -> usize {
        if exponent <= 1 {
            return base;
        }
        let halves = [self.whole_power(base, exponent / 2), self.whole_power(base, exponent - exponent / 2)];
        self.out.times(halves[0], halves[1])
    }
}
