//! From expressions to instructions, in forms that neither overflow nor cancel where that can be helped.

use super::builder::Builder;
use super::{Operation, Program};
use crate::expr::{Constant, Expr, Function, Head, Relation, Symbol};
use crate::numeric::evaluate::constant_value;
use rustc_hash::FxHashMap;
use std::f64::consts::LN_2;

impl Program {
    /// Any other symbol, and any aggregate over a sample, is NaN.
    pub fn compile(outputs: &[Expr], scalars: &[Symbol], columns: &[Symbol]) -> Self {
        let mut builder = Builder::default();
        let outputs = Compiler::of_inputs(&mut builder, scalars, columns).values(outputs);
        builder.finish(outputs)
    }
}

pub struct Compiler<'a> {
    out: &'a mut Builder,
    /// The symbols that have a value.
    inputs: Vec<Symbol>,
    compiled: FxHashMap<Expr, usize>,
}

/// Whether the value can leave the range of floating point long before its log does.
fn is_vast(e: &Expr) -> bool {
    use Function::{BesselI, Beta, Binom, Cosh, Erfc, Factorial, Gamma, Phi};
    matches!(e.base().head(), Head::Call(Gamma | Factorial | Beta | Binom | Phi | Erfc | BesselI | Cosh))
        || e.exponent().as_number().is_none()
}

/// Whether it is a power that is nowhere negative, so that it is the exponential of its log.
fn is_exponential(e: &Expr) -> bool {
    let is_power = |factor: &Expr| factor.base().is(Constant::E) || factor.exponent().has_parameter();
    !e.is_one() && e.factors().iter().all(is_power)
}

/// A vast factor of the kinds that are positive in a density.
fn is_vast_and_positive(e: &Expr) -> bool {
    let (base, exponent) = (e.base(), e.exponent());
    let is_power =
        exponent.has_parameter() || exponent.has_data() && base.as_symbol().is_some_and(Symbol::is_parameter);
    is_power
        || base.is(Constant::E)
        || matches!(base.head(), Head::Call(Function::Gamma | Function::Factorial | Function::Beta))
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

    fn call(&mut self, operation: Operation, args: &[Expr]) -> usize {
        let operands = self.values(args);
        self.out.emit(operation, &operands)
    }

    /// The parts that are the same for every row are combined first.
    fn fold(&mut self, operation: Operation, mut parts: Vec<usize>) -> usize {
        parts.sort_by_key(|&part| (self.out.varies[part], part));
        let combine = |a: usize, b: usize| match operation {
            Operation::Add => self.out.plus(a, b),
            Operation::Compare(_) => {
                let is_beaten = self.out.emit(operation, &[a, b]);
                self.out.emit(Operation::Select, &[is_beaten, b, a])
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

    fn sum(&mut self, terms: &[Expr]) -> usize {
        if let [number, other] = terms
            && let Some(sign @ (1 | -1)) = number.as_i64()
        {
            let taken = other * -sign;
            let excess = match taken.as_call(Function::Phi) {
                Some([z]) => Some(self.value(&-(-z).apply(Function::Phi))),
                _ => is_exponential(&taken)
                    .then(|| self.log(&taken))
                    .map(|log| self.out.emit(Operation::ExpMinusOne, &[log])),
            };
            if let Some(excess) = excess {
                return if sign == 1 { self.out.negative(excess) } else { excess };
            }
        }
        let terms = self.values(terms);
        self.fold(Operation::Add, terms)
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
                let log = self.out.product(Operation::Weigh, exponent, log);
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

    fn log(&mut self, e: &Expr) -> usize {
        let parts = match (e.head(), e.args()) {
            (Head::Call(Function::Gamma), args) => vec![self.call(Operation::LogGamma, args)],
            (Head::Call(Function::Factorial), [z]) => vec![self.call(Operation::LogGamma, &[z + 1])],
            (Head::Call(Function::Beta), args) => vec![self.call(Operation::LogBeta, args)],
            (Head::Call(Function::Binom), [a, b]) => {
                let parts = [self.call(Operation::LogBeta, &[b + 1, a - b + 1]), self.log(&(a + 1))];
                parts.map(|part| self.out.negative(part)).into()
            }
            (Head::Call(Function::Phi), args) => vec![self.call(Operation::LogPhi, args)],
            (Head::Call(Function::Erfc), [z]) => {
                vec![self.call(Operation::LogPhi, &[-z * Expr::int(2).sqrt()]), self.out.number(LN_2)]
            }
            (Head::Call(Function::BesselI), args @ [_, z]) => {
                let scaled = self.call(Operation::ScaledBessel, args);
                vec![self.out.emit(Operation::Log, &[scaled]), self.value(&z.abs())]
            }
            (Head::Call(Function::Cosh), [z]) => {
                vec![self.log(&((z * 2).exp() + 1)), self.value(&-z), self.out.number(-LN_2)]
            }
            (Head::Pow, [base, exponent]) if base.is(Constant::E) => vec![self.value(exponent)],
            (Head::Pow, [base, exponent]) if is_vast(e) => {
                let factors = vec![self.value(exponent), self.log(base)];
                vec![self.fold(Operation::Weigh, factors)]
            }
            (Head::Mul, factors) if factors.iter().any(is_vast) => {
                let (vast, rest) = e.split_factors(is_vast);
                vast.factors()
                    .iter()
                    .chain([&rest])
                    .filter(|factor| !factor.is_one())
                    .map(|factor| self.log(factor))
                    .collect()
            }
            (Head::Add, [one, rest]) if one.is_one() => vec![self.log_one_plus(e, rest)],
            (Head::Add, terms) if terms.iter().any(|term| term.factors().iter().any(is_vast_and_positive)) => {
                self.log_of_sum(terms)
            }
            _ => vec![self.call(Operation::Log, std::slice::from_ref(e))],
        };
        self.fold(Operation::Add, parts)
    }

    /// The two parts of log Σ rᵢ exp(lᵢ) = m + log Σ rᵢ exp(lᵢ − m), with m the largest l, as for a mixture.
    fn log_of_sum(&mut self, terms: &[Expr]) -> Vec<usize> {
        let (vast, rests): (Vec<Expr>, Vec<Expr>) =
            terms.iter().map(|term| term.split_factors(is_vast_and_positive)).unzip();
        let logs: Vec<usize> =
            vast.iter().map(|vast| if vast.is_one() { self.out.number(0.0) } else { self.log(vast) }).collect();
        let largest = self.fold(Operation::Compare(Relation::Less), logs.clone());
        let largest = self.out.emit(Operation::Steady, &[largest]);
        let shift = self.out.negative(largest);
        let term = |(log, rest): (usize, &Expr)| {
            let exponent = self.out.plus(log, shift);
            let (size, rest) = (self.out.emit(Operation::Exp, &[exponent]), self.value(rest));
            self.out.product(Operation::Weigh, rest, size)
        };
        let terms = logs.into_iter().zip(&rests).map(term).collect();
        let sum = self.fold(Operation::Add, terms);
        vec![largest, self.out.emit(Operation::Log, &[sum])]
    }

    /// The log of `whole`, which is 1 + `rest`.
    fn log_one_plus(&mut self, whole: &Expr, rest: &Expr) -> usize {
        let (taken, less) = (-rest, Operation::Compare(Relation::Less));
        if let Some([z]) = taken.as_call(Function::Phi) {
            self.call(Operation::LogPhi, &[-z])
        } else if is_exponential(rest) {
            // log(1 + eᶻ) = z + log(1 + e⁻ᶻ), on whichever side the exponential is small.
            let (zero, z) = (self.out.number(0.0), self.log(rest));
            let (is_large, minus_z) = (self.out.emit(less, &[zero, z]), self.out.negative(z));
            let small = self.out.emit(Operation::Select, &[is_large, minus_z, z]);
            let small = self.out.emit(Operation::Exp, &[small]);
            let parts = [
                self.out.emit(Operation::Select, &[is_large, z, zero]),
                self.out.emit(Operation::LogOnePlus, &[small]),
            ];
            self.out.plus(parts[0], parts[1])
        } else {
            let near_one = self.call(Operation::LogOnePlus, std::slice::from_ref(rest));
            if !is_exponential(&taken) {
                return near_one;
            }
            let is_small = self.call(less, &[taken, Expr::ratio(1, 2)]);
            let near_zero = self.call(Operation::Log, std::slice::from_ref(whole));
            self.out.emit(Operation::Select, &[is_small, near_one, near_zero])
        }
    }
}
