//! Products, including those that only the names reveal: `theta(1 - theta)^x`, against `log(x)^2`.

use super::Resolver;
use super::functions::takes_bare_argument;
use crate::derivation::Form;
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{Factor, Join, Name, Node, NodeKind};

impl Resolver<'_> {
    /// Whether a value followed by brackets stands at the top of this factor.
    pub(super) fn hides_product(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Apply { name, arguments } => arguments.len() == 1 && self.is_value(&name.text),
            NodeKind::Power { base, exponent } => self.hides_product(base) || self.hides_product(exponent),
            NodeKind::Factorial(inner) | NodeKind::Root(inner) | NodeKind::Negate(inner) => self.hides_product(inner),
            _ => false,
        }
    }

    pub(super) fn hidden_product(&mut self, node: &Node) -> Outcome<Form> {
        if let NodeKind::Negate(inner) = &node.kind {
            return self.form(inner).map(Form::negative);
        }
        self.product(&[Factor { join: Join::Times, node: node.clone() }])
    }

    /// The factors that this one falls into: `p^x(1 - p)^y` gives `p^x` and `(1 - p)^y`.
    fn detach(&self, node: Node) -> Vec<Node> {
        let span = node.span;
        let wrap = |mut parts: Vec<Node>, index: usize, outer: &dyn Fn(Box<Node>) -> NodeKind| {
            let inner = parts.remove(index);
            parts.insert(index, Node { span, kind: outer(Box::new(inner)) });
            parts
        };
        match node.kind {
            _ if !self.hides_product(&node) => vec![node],
            NodeKind::Apply { name, mut arguments } => {
                let bracket = Node { span, kind: NodeKind::Group(Box::new(arguments.remove(0))) };
                vec![Node { kind: NodeKind::Name(name.text), span: name.span }, bracket]
            }
            NodeKind::Negate(inner) => wrap(self.detach(*inner), 0, &NodeKind::Negate),
            NodeKind::Root(inner) => wrap(self.detach(*inner), 0, &NodeKind::Root),
            NodeKind::Factorial(inner) => wrap(self.detach(*inner), 1, &NodeKind::Factorial),
            NodeKind::Power { base, exponent } => {
                let (mut parts, mut exponents) = (self.detach(*base), self.detach(*exponent).into_iter());
                if let (Some(base), Some(exponent)) = (parts.pop(), exponents.next()) {
                    let span = base.span.to(exponent.span);
                    parts.push(Node {
                        span,
                        kind: NodeKind::Power { base: Box::new(base), exponent: Box::new(exponent) },
                    });
                }
                parts.extend(exponents);
                parts
            }
            kind => vec![Node { kind, span }],
        }
    }

    pub(super) fn product(&mut self, factors: &[Factor]) -> Outcome<Form> {
        let mut fractions = Fractions::default();
        for (index, factor) in factors.iter().enumerate() {
            if let Some(call) = self.call_without_brackets(&factor.node, &factors[index + 1..])? {
                fractions.push(factor.join, self.form(&call)?);
                break;
            } else if self.hides_product(&factor.node) {
                for (position, part) in self.detach(factor.node.clone()).iter().enumerate() {
                    fractions.push(if position == 0 { factor.join } else { Join::Juxtapose }, self.form(part)?);
                }
            } else {
                fractions.push(factor.join, self.form(&factor.node)?);
            }
        }
        Ok(fractions.finish())
    }

    /// `n log theta` and `Σ x^2`, where the rest of the product is the argument.
    fn call_without_brackets(&self, node: &Node, rest: &[Factor]) -> Outcome<Option<Node>> {
        let (NodeKind::Name(word), [first, .., last] | [first @ last]) = (&node.kind, rest) else { return Ok(None) };
        if first.join != Join::Juxtapose || !takes_bare_argument(word) || self.is_declared(word) {
            return Ok(None);
        }
        let (span, extent) = (node.span.to(last.node.span), first.node.span.to(last.node.span));
        // A sum is linear, so a later factor that is the same for every row may stand inside it or out.
        let is_linear = word == "sum" && rest.iter().all(|factor| !self.mentions_sum(&factor.node));
        let is_one_factor = rest.len() == 1 && !self.hides_product(&first.node);
        if !is_one_factor && !is_linear {
            let (short, long) = (first.node.span.text(self.source), extent.text(self.source));
            return Err(Failure::new(span, format!("without brackets it is ambiguous where `{word}` ends")).with_help(
                format!("write `{word}({short}){}` or `{word}({long})`", &long[short.len().min(long.len())..]),
            ));
        }
        let argument = Node { kind: NodeKind::Product(rest.to_vec()), span: extent };
        let name = Name { text: word.clone(), span: node.span };
        Ok(Some(Node { kind: NodeKind::Apply { name, arguments: vec![argument] }, span }))
    }

    fn mentions_sum(&self, node: &Node) -> bool {
        matches!(&node.kind, NodeKind::Name(word) if word == "sum")
    }
}

/// Gathers factors into a row of fractions, as they would be written by hand: `a b/c d` is (ab/c) d.
#[derive(Default)]
struct Fractions {
    done: Vec<Form>,
    above: Vec<Form>,
    below: Vec<Form>,
}

impl Fractions {
    fn push(&mut self, join: Join, form: Form) {
        if join == Join::Divide {
            return self.below.push(form);
        }
        if !self.below.is_empty() {
            self.close();
        }
        match form {
            Form::Product(factors) => self.above.extend(factors),
            _ => self.above.push(form),
        }
    }

    fn close(&mut self) {
        let (above, below) = (std::mem::take(&mut self.above), std::mem::take(&mut self.below));
        if below.is_empty() {
            self.done.extend(above);
        } else {
            self.done.push(Form::product_of(above).divided_by(Form::product_of(below)));
        }
    }

    fn finish(mut self) -> Form {
        self.close();
        Form::product_of(self.done)
    }
}
