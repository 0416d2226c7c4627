//! A statement that is only an expression: its simplest form.

use crate::algebra::Context;
use crate::derivation::{Form, Link, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::inference::marking::precise::{Precision, to_f64};
use crate::numeric::evaluate::Point;
use crate::probability::expectation::{remark_on_gaps, with_limits};
use crate::probability::integration::proviso;
use crate::session::resolve::Resolved;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Node, NodeKind, Relation};
use crate::syntax::{COMMAND_WORDS, nearest};
use crate::text;

const SIGNIFICANT_DIGITS: usize = 10;

pub fn expression(request: &mut Request, node: &Node) -> Outcome<Report> {
    refuse_misspelt_command(request, node)?;
    refuse_equation(request, node)?;
    let resolved = request.resolve_answer(node)?;
    if let Some(problem) = &request.state.problem {
        return Ok(simplest_form(problem.context(), resolved));
    }
    let context = request.free_context(&[&resolved.value]);
    let mut report = simplest_form(&context, resolved);
    report.check(context.points()).map_err(|failed| Failure::failed_check(node.span, &failed))?;
    Ok(report)
}

/// A statement that starts with a near miss of a command word is that command, and no product of free names.
fn refuse_misspelt_command(request: &Request, node: &Node) -> Outcome<()> {
    let mut first = node;
    let word = loop {
        first = match &first.kind {
            NodeKind::Name(word) => break word,
            NodeKind::Product(factors) => &factors[0].node,
            NodeKind::Comparison { first, .. } => first,
            _ => return Ok(()),
        };
    };
    let is_declared = request.state.scope.names().any(|name| name == word);
    match nearest(word, COMMAND_WORDS.iter().copied()) {
        Some(meant) if meant != word && !is_declared && !crate::syntax::is_greek_letter(word) => {
            Err(Failure::new(first.span, format!("unknown command `{word}`"))
                .with_help(format!("did you mean `{meant}`?")))
        }
        _ => Ok(()),
    }
}

fn refuse_equation(request: &Request, node: &Node) -> Outcome<()> {
    let NodeKind::Comparison { first, rest } = &node.kind else { return Ok(()) };
    let typed = node.span.text(request.source);
    let help = match (&first.kind, rest.as_slice()) {
        (NodeKind::Name(_), [(Relation::Equal, Node { kind: NodeKind::List(_), .. })]) => {
            "to give values, begin with `data`".to_string()
        }
        (NodeKind::Name(name), [(Relation::Equal, _)]) if request.state.scope.binding(name).is_some() => {
            format!("to fix its value, add `known {typed}` to the model; to test it, write `test {typed}`")
        }
        (NodeKind::Name(_), [(Relation::Equal, _)]) => {
            format!("to name a quantity, write `estimate {typed}`, or `estimator {typed} for ...` if it is a statistic")
        }
        (NodeKind::Apply { .. }, [(Relation::Equal, _)]) => {
            "to give a model, begin with `pdf` or `pmf`; to test an identity, begin with `check`".to_string()
        }
        (_, [(Relation::Equal, _), ..]) => format!("to test it, write `check {typed}`"),
        _ => return Ok(()),
    };
    Err(Failure::new(node.span, "an equation is not a statement by itself").with_help(help))
}

fn simplest_form(context: &Context, resolved: Resolved) -> Report {
    let Resolved { form, value, mut steps, conditions, is_random, is_one_operator } = resolved;
    let title = if steps.is_empty() { Text::default() } else { text!("Finding {}", &form) };
    if value.is_fault() {
        let why = text!("{} does not exist.", &form);
        steps.push(Step::say(&why).answer());
        return Report::new(title, steps, Value::object([("formula", Value::Null), ("why", why.into())]));
    }
    let simplest = context.simplify(&value);

    let shown = |value: &Expr| if is_random { Form::random(value) } else { Form::from(value) };
    let number = decimal_value(context, &simplest);
    let is_shown = is_one_operator && simplest == value && !steps.is_empty();
    let last = steps.pop_if(|_| is_shown).unwrap_or_else(|| Step::show("", form).equals(shown(&simplest)));
    let mut last = match number {
        Some((number, digits)) => last.link(Link::Approximately, Form::Float(number, digits)),
        None => last,
    };
    let assumed = (!conditions.is_empty()).then(|| context.assuming(&Expr::and(conditions.clone())));
    let context = assumed.as_ref().unwrap_or(context);
    // A mean or a probability is continuous in the parameters, as a formula that was merely typed need not be.
    let gaps = is_one_operator.then(|| remark_on_gaps(context, &simplest)).flatten();
    if last.condition.is_empty() {
        last = last.provided(proviso(&conditions));
    }
    let formula = if gaps.is_some() { with_limits(context, &simplest, &[]) } else { simplest };
    if let Some(gaps) = gaps {
        last.condition = if last.condition.is_empty() { gaps } else { last.condition.then("; ").then(gaps) };
    }
    steps.push(last.answer());
    let fields = [("formula", Value::from(formula)), ("conditions", conditions.into())];
    Report::new(
        title,
        steps,
        Value::object(fields.into_iter().chain(number.map(|(number, _)| ("value", number.into())))),
    )
}

/// The value of an expression with no symbols, unless it is a whole number already, and how many of its digits are sure.
fn decimal_value(context: &Context, value: &Expr) -> Option<(f64, usize)> {
    if value.symbols().iter().any(|symbol| value.has(symbol)) || value.has_aggregate() {
        return None;
    }
    let (number, digits) = match value.as_number() {
        Some(number) if number.is_integer() => return None,
        Some(number) => (number.to_f64(), SIGNIFICANT_DIGITS),
        None => {
            settled_value(context, value).map_or_else(|| rounded_value(value), |number| (number, SIGNIFICANT_DIGITS))
        }
    };
    (number.is_normal() && digits > 0).then_some((number, digits))
}

/// The value on which two precisions agree. A small tail such as 1 − Φ(8) has no digits left in an `f64`.
fn settled_value(context: &Context, value: &Expr) -> Option<f64> {
    let at = |bits| Precision::new(bits, context.budget()).value(value, &Point::default()).map(|real| to_f64(&real));
    let mut coarse = at(96)?;
    for bits in [192, 384, 768, 1536] {
        let fine = at(bits)?;
        if (fine - coarse).abs() < 1e-12 * fine.abs() {
            return Some(fine);
        }
        coarse = fine;
    }
    None
}

/// The value in double precision, with the digits that cancellation leaves.
fn rounded_value(value: &Expr) -> (f64, usize) {
    let point = Point::default();
    let number = point.value(value);
    let lost = if value.any(&Expr::is_sum) { (point.magnitude(value) / number.abs()).log10() } else { 0.0 };
    (number, ((f64::from(f64::DIGITS) - 2.0 - lost) as usize).min(SIGNIFICANT_DIGITS))
}
