//! A formula evaluated straight from its syntax tree. Each of its names is one letter.

use loglik::numeric::special::ln_gamma;
use loglik::syntax::ast::{Join, Node, NodeKind};
use loglik::syntax::parse_expression;
use num_traits::ToPrimitive;

/// A value for each ASCII letter.
#[derive(Clone)]
pub struct Letters([f64; 128]);

impl Letters {
    pub fn new() -> Self {
        Self([f64::NAN; 128])
    }

    pub fn set(&mut self, letter: char, value: f64) {
        self.0[letter as usize] = value;
    }
}

pub enum Formula {
    Number(f64),
    Letter(char),
    Sum(Vec<Formula>),
    Product(Vec<Formula>),
    Power(Box<Formula>, Box<Formula>),
    Exp(Box<Formula>),
    Call(fn(f64) -> f64, Box<Formula>),
}

impl Formula {
    pub fn parse(text: &str) -> Self {
        Self::of(&parse_expression(text).unwrap_or_else(|error| panic!("{text}: {error}")))
    }

    fn of(node: &Node) -> Self {
        let inner = |node: &Node| Box::new(Self::of(node));
        let negative = |node: &Node| Self::Call(|value| -value, inner(node));
        let power = |node: &Node, exponent: f64| Self::Power(inner(node), Box::new(Self::Number(exponent)));
        match &node.kind {
            NodeKind::Number { value, .. } => Self::Number(value.to_f64().unwrap()),
            NodeKind::Name(name) if name == "inf" => Self::Number(f64::INFINITY),
            NodeKind::Name(name) => Self::Letter(name.parse().expect("one letter")),
            NodeKind::Group(node) => Self::of(node),
            NodeKind::Negate(node) => negative(node),
            NodeKind::Sum(terms) => Self::Sum(
                terms
                    .iter()
                    .map(|term| if term.subtracted { negative(&term.node) } else { Self::of(&term.node) })
                    .collect(),
            ),
            NodeKind::Product(factors) => {
                Self::Product(
                    factors
                        .iter()
                        .map(|factor| {
                            if factor.join == Join::Divide { power(&factor.node, -1.0) } else { Self::of(&factor.node) }
                        })
                        .collect(),
                )
            }
            NodeKind::Power { base, exponent } => Self::Power(inner(base), inner(exponent)),
            NodeKind::Abs(node) => Self::Call(f64::abs, inner(node)),
            NodeKind::Factorial(node) => Self::Exp(Box::new(Self::Call(|value| ln_gamma(value + 1.0), inner(node)))),
            NodeKind::Apply { name, arguments } => match name.text.as_str() {
                "exp" => Self::Exp(inner(&arguments[0])),
                "sqrt" => power(&arguments[0], 0.5),
                "log" => Self::Call(f64::ln, inner(&arguments[0])),
                other => panic!("no function {other}"),
            },
            other => panic!("cannot evaluate {other:?}"),
        }
    }

    pub fn value(&self, letters: &Letters) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Letter(letter) => letters.0[*letter as usize],
            Self::Sum(terms) => terms.iter().map(|term| term.value(letters)).sum(),
            Self::Product(factors) => factors.iter().map(|factor| factor.value(letters)).product(),
            Self::Power(base, exponent) => base.value(letters).powf(exponent.value(letters)),
            Self::Exp(exponent) => exponent.value(letters).exp(),
            Self::Call(function, argument) => function(argument.value(letters)),
        }
    }

    /// The log of the value, which may itself be past the range of a float.
    pub fn log(&self, letters: &Letters) -> f64 {
        match self {
            Self::Product(factors) => match factors.iter().map(|factor| factor.log(letters)).sum::<f64>() {
                log if log.is_nan() => self.value(letters).ln(),
                log => log,
            },
            Self::Power(base, exponent) => match base.log(letters) {
                log if log.is_nan() => self.value(letters).ln(),
                log => log * exponent.value(letters),
            },
            Self::Exp(exponent) => exponent.value(letters),
            _ => self.value(letters).ln(),
        }
    }
}
