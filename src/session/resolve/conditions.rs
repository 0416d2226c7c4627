//! Conditions, and the sets that they mention.

use super::Resolver;
use crate::derivation::{Form, Link};
use crate::expr::{Bound, Domain, Expr, Function, Rational, Relation};
use crate::session::{Failure, Outcome};
use crate::syntax::Span;
use crate::syntax::ast::{self, Node, NodeKind, Set};

/// The most values that a run with a step other than 1 may have, since they are listed one by one.
const MAX_LISTED: i64 = 1000;

pub fn is_condition(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Comparison { .. } | NodeKind::Member { .. } | NodeKind::And(_) | NodeKind::Or(_) => true,
        NodeKind::Not(_) => true,
        NodeKind::Group(inner) => is_condition(inner),
        _ => false,
    }
}

fn relation(written: ast::Relation) -> Relation {
    match written {
        ast::Relation::Less => Relation::Less,
        ast::Relation::LessOrEqual => Relation::LessEqual,
        ast::Relation::Greater => Relation::Greater,
        ast::Relation::GreaterOrEqual => Relation::GreaterEqual,
        ast::Relation::Equal => Relation::Equal,
        ast::Relation::NotEqual => Relation::NotEqual,
    }
}

impl Resolver<'_> {
    pub(super) fn condition(&mut self, node: &Node) -> Outcome<Form> {
        match &node.kind {
            NodeKind::Group(inner) => self.condition(inner),
            NodeKind::Comparison { first, rest } => {
                let mut links = Vec::new();
                let first = Box::new(self.form(first)?);
                for (written, side) in rest {
                    links.push((Link::Is(relation(*written)), self.form(side)?));
                }
                self.bounded(Form::Relation(first, links), node.span)
            }
            NodeKind::Member { element, set } => {
                let (element, domain) = (self.value(element)?, self.domain(set, node.span)?);
                self.bounded(Form::membership(&element, &domain).meaning(&domain.contains(&element)), node.span)
            }
            NodeKind::And(parts) => self.conditions(parts).map(Form::And),
            NodeKind::Or(parts) => self.conditions(parts).map(Form::Or),
            NodeKind::Not(inner) => self.condition(inner).map(|inner| Form::Not(Box::new(inner))),
            _ => Err(Failure::new(node.span, "expected a condition, found a value")
                .with_help("compare it with something, as in `x > 0` or `x = 1`")),
        }
    }

    fn conditions<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Outcome<Vec<Form>> {
        nodes.into_iter().map(|node| self.condition(node)).collect()
    }

    /// That all of these hold.
    pub(super) fn conjunction<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Outcome<Form> {
        Ok(Form::one_or(self.conditions(nodes)?, Form::And))
    }

    pub(super) fn indicator(&mut self, nodes: &[Node]) -> Outcome<Form> {
        Ok(Form::Call(Function::Ind, vec![self.conjunction(nodes)?]))
    }

    pub fn domain(&mut self, set: &Set, span: Span) -> Outcome<Domain> {
        Ok(match set {
            Set::Reals => Domain::default(),
            Set::PositiveReals => Domain::positive(),
            Set::Integers => Domain { whole: true, ..Domain::default() },
            Set::PositiveIntegers => Domain::whole_numbers(1, Expr::infinity()),
            Set::NonNegativeIntegers => Domain::whole_numbers(0, Expr::infinity()),
            Set::Interval { lower, lower_closed, upper, upper_closed } => {
                let (lower, upper) = (self.value(lower)?, self.value(upper)?);
                if lower == Expr::infinity() || upper == -Expr::infinity() {
                    return Err(Failure::new(span, "this interval is empty").with_help("put its lower end first"));
                }
                Domain::interval(Bound::finite(lower, *lower_closed), Bound::finite(upper, *upper_closed))
            }
            Set::Listed(members) => {
                let mut members = self.values(members)?;
                let mut seen = rustc_hash::FxHashSet::default();
                members.retain(|member| seen.insert(member.clone()));
                Domain::list(members)
            }
            Set::Progression { before, after } => progression(&self.values(before)?, &self.values(after)?, span)?,
        })
    }

    fn values(&mut self, nodes: &[Node]) -> Outcome<Vec<Expr>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }
}

/// The values `before`, continued in equal steps to those `after`.
fn progression(before: &[Expr], after: &[Expr], span: Span) -> Outcome<Domain> {
    let mut steps = before.windows(2).chain(after.windows(2)).map(|pair| &pair[1] + pair[0].negated());
    let step = steps.next().unwrap_or_else(Expr::one);
    let is_even = steps.all(|next| next == step);
    let Some(step) = step.as_number().filter(|step| is_even && !step.is_zero()) else {
        return Err(Failure::new(span, "the values around `...` do not go in equal steps")
            .with_help("write a run such as `{0, 1, ..., m}`, or list every value"));
    };
    let end = |written: Option<&Expr>, sign: i64| written.cloned().unwrap_or_else(|| Expr::infinity() * sign);
    let (first, last) = (end(before.first(), -step.signum()), end(after.last(), step.signum()));
    let is_whole = |end: &Expr| end.terms().iter().all(|term| term.as_number().is_none_or(Rational::is_integer));
    if step.abs().is_one() && is_whole(&first) && is_whole(&last) {
        return Ok(if step.is_positive() {
            Domain::whole_numbers(first, last)
        } else {
            Domain::whole_numbers(last, first)
        });
    }
    let step = Expr::number(step.clone());
    match ((&last + first.negated()) / &step).as_i64().filter(|count| (0..MAX_LISTED).contains(count)) {
        Some(count) => Ok(Domain::list((0..=count).map(|index| &first + &step * index).collect())),
        None => {
            Err(Failure::new(span, format!("a run must count whole numbers by 1, or end within {MAX_LISTED} steps"))
                .with_help("give the model for the number of steps, which takes the values `{0, 1, ...}`"))
        }
    }
}
