//! Products, including those that only the names reveal: `theta(1 - theta)^x`, against `log(x)^2`.

use super::functions::takes_bare_argument;
use super::{Resolver, factorial, raise, root};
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
        let mut fractions = Fractions::default();
        fractions.extend(Join::Times, self.detached(node)?);
        Ok(fractions.finish())
    }

    /// The factors that this one falls into: `p^x(1 - p)^y` gives `p^x` and `(1 - p)^y`.
    fn detached(&mut self, node: &Node) -> Outcome<Vec<Form>> {
        let wrap = |mut parts: Vec<Form>, index: usize, outer: fn(Form) -> Form| {
            let inner = parts.remove(index);
            parts.insert(index, outer(inner));
            parts
        };
        Ok(match &node.kind {
            _ if !self.hides_product(node) => vec![self.form(node)?],
            NodeKind::Apply { name, arguments } => {
                vec![self.name(&name.text, name.span)?, self.bracketed(&arguments[0])?]
            }
            NodeKind::Negate(inner) => wrap(self.detached(inner)?, 0, Form::negative),
            NodeKind::Root(inner) => wrap(self.detached(inner)?, 0, root),
            NodeKind::Factorial(inner) => wrap(self.detached(inner)?, 1, factorial),
            NodeKind::Power { base, exponent } => {
                let (mut parts, mut exponents) = (self.detached(base)?, self.detached(exponent)?.into_iter());
                let power = parts.pop().zip(exponents.next()).map(|(base, exponent)| raise(base, exponent));
                parts.into_iter().chain(power).chain(exponents).collect()
            }
            _ => vec![self.form(node)?],
        })
    }

    pub(super) fn product(&mut self, factors: &[Factor]) -> Outcome<Form> {
        let mut fractions = Fractions::default();
        let mut rest = factors;
        while let [factor, later @ ..] = rest {
            rest = later;
            if let Some(power) = self.power_of_call(factor, &mut rest)? {
                fractions.push(factor.join, power);
            } else if let Some(call) = self.call_without_brackets(factor, &mut rest)? {
                fractions.push(factor.join, call);
            } else {
                fractions.extend(factor.join, self.detached(&factor.node)?);
            }
        }
        Ok(fractions.finish())
    }

    /// `sin^2(x)`, with the argument taken from `rest`. A power of −1 would mean the inverse, so only whole numbers are read so.
    fn power_of_call(&mut self, factor: &Factor, rest: &mut &[Factor]) -> Outcome<Option<Form>> {
        if let NodeKind::Power { base, exponent } = &factor.node.kind
            && let NodeKind::Name(word) = &base.kind
            && matches!(word.as_str(), "sin" | "cos" | "tan" | "sinh" | "cosh" | "tanh" | "sech" | "log" | "ln")
            && !self.is_declared(word)
            && matches!(exponent.unbracketed().kind, NodeKind::Number { is_decimal: false, .. })
            && let [Factor { join: Join::Juxtapose, node: argument }, later @ ..] = *rest
            && matches!(argument.kind, NodeKind::Group(_))
        {
            *rest = later;
            let name = Name { text: word.clone(), span: base.span };
            let call = self.call(&name, std::slice::from_ref(argument), base.span.to(argument.span))?;
            return Ok(Some(raise(call, self.form(exponent)?)));
        }
        Ok(None)
    }

    /// `n log theta` and `Σ x^2`. The argument is taken from `rest`, and runs up to the next `Σ`.
    fn call_without_brackets(&mut self, function: &Factor, rest: &mut &[Factor]) -> Outcome<Option<Form>> {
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
        let argument = self.product(argument)?;
        self.call_on_form(word, argument, span).map(Some)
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

    /// Factors that stand side by side, the first of them joined in this way.
    fn extend(&mut self, mut join: Join, forms: Vec<Form>) {
        for form in forms {
            self.push(std::mem::replace(&mut join, Join::Juxtapose), form);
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
