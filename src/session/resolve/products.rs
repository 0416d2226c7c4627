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
        let mut rest = factors;
        while let [factor, later @ ..] = rest {
            rest = later;
            if let Some(power) = self.power_of_call(factor, rest) {
                rest = &rest[1..];
                fractions.push(factor.join, self.form(&power)?);
            } else if let Some(call) = self.call_without_brackets(factor, &mut rest)? {
                fractions.push(factor.join, self.form(&call)?);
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

    /// `sin^2(x)`. A power of −1 would mean the inverse, so only whole numbers are read so.
    fn power_of_call(&self, factor: &Factor, rest: &[Factor]) -> Option<Node> {
        let NodeKind::Power { base, exponent } = &factor.node.kind else { return None };
        let (NodeKind::Name(word), next) = (&base.kind, rest.first().filter(|next| next.join == Join::Juxtapose)?)
        else {
            return None;
        };
        let is_count = matches!(exponent.unbracketed().kind, NodeKind::Number { is_decimal: false, .. });
        let is_function =
            matches!(word.as_str(), "sin" | "cos" | "tan" | "sinh" | "cosh" | "tanh" | "sech" | "log" | "ln");
        let is_call =
            is_count && is_function && !self.is_declared(word) && matches!(next.node.kind, NodeKind::Group(_));
        is_call.then(|| {
            let (name, span) = (Name { text: word.clone(), span: base.span }, base.span.to(next.node.span));
            let call = Node { kind: NodeKind::Apply { name, arguments: vec![next.node.clone()] }, span };
            Node { kind: NodeKind::Power { base: Box::new(call), exponent: exponent.clone() }, span }
        })
    }

    /// `n log theta` and `Σ x^2`. The argument is taken from `rest`, and runs up to the next `Σ`.
    fn call_without_brackets(&self, function: &Factor, rest: &mut &[Factor]) -> Outcome<Option<Node>> {
        let NodeKind::Name(word) = &function.node.kind else { return Ok(None) };
        let is_followed = rest.first().is_some_and(|next| next.join == Join::Juxtapose);
        if !is_followed || !takes_bare_argument(word) || self.is_declared(word) {
            return Ok(None);
        }
        let is_sum = |factor: &&Factor| matches!(&factor.node.kind, NodeKind::Name(word) if word == "sum");
        let argument;
        (argument, *rest) = rest.split_at(1 + rest[1..].iter().take_while(|factor| !is_sum(factor)).count());
        let (first, last) = (&argument[0].node, &argument[argument.len() - 1].node);
        let (span, extent) = (function.node.span.to(last.span), first.span.to(last.span));
        // A sum is linear, so a later factor may stand inside it or out, unless the sum is itself a divisor.
        let is_one_run = argument.iter().all(|factor| factor.join == Join::Juxtapose);
        let is_linear = word == "sum" && (function.join != Join::Divide || is_one_run);
        let is_nested = matches!(&argument[0].node.kind, NodeKind::Name(inner) if takes_bare_argument(inner));
        let is_one_factor = (argument.len() == 1 && !self.hides_product(first)) || (is_nested && argument.len() == 2);
        if !is_one_factor && !is_linear {
            let (short, long) = (first.span.text(self.source), extent.text(self.source));
            let after = long.strip_prefix(short).unwrap_or_default();
            return Err(Failure::new(span, format!("without brackets it is ambiguous where `{word}` ends"))
                .with_help(format!("write `{word}({short}){after}` or `{word}({long})`")));
        }
        let arguments = vec![Node { kind: NodeKind::Product(argument.to_vec()), span: extent }];
        let name = Name { text: word.clone(), span: function.node.span };
        Ok(Some(Node { kind: NodeKind::Apply { name, arguments }, span }))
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
