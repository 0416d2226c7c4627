//! A statement that is only an expression: its simplest form.

use crate::algebra::Context;
use crate::derivation::{Form, Link, Report, Step, Text, Value};
use crate::expr::Expr;
use crate::numeric::evaluate::Point;
use crate::probability::expectation::{remark_on_gaps, with_limits};
use crate::probability::integration::proviso;
use crate::session::resolve::Resolved;
use crate::session::{Failure, Outcome, Request, failed_check};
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
    report.check(context.points()).map_err(|failed| failed_check(node.span, &failed))?;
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
    let number = decimal_value(&simplest);
    let is_shown = is_one_operator && simplest == value && !steps.is_empty();
    let last = steps.pop_if(|_| is_shown).unwrap_or_else(|| Step::show("", form).equals(shown(&simplest)));
    let mut last = match number {
        Some(number) => last.link(Link::Approximately, Form::Float(number, SIGNIFICANT_DIGITS)),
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
    Report::new(title, steps, Value::object(fields.into_iter().chain(number.map(|number| ("value", number.into())))))
}

/// The value of an expression with no symbols, unless it is a whole number already.
fn decimal_value(value: &Expr) -> Option<f64> {
    let is_free = value.symbols().iter().all(|symbol| !value.has(symbol)) && !value.has_aggregate();
    let is_whole = value.as_number().is_some_and(|number| number.is_integer());
    (is_free && !is_whole).then(|| Point::default().value(value)).filter(|number| number.is_normal())
}
