//! Naming the slip that turns the right formula into a wrong one.

use super::comparison::look_equal;
use crate::algebra::Context;
use crate::derivation::{Form, Text};
use crate::expr::{Aggregate, Expr, Function, Role};
use crate::numeric::evaluate::Point;
use crate::text;

/// A factor or a difference larger than this explains nothing.
const LARGEST_NAMED: usize = 14;
const MOST_TERMS: usize = 12;

pub struct Slips<'a> {
    pub context: &'a Context,
    pub points: &'a [Point],
    pub right: &'a Expr,
    pub given: &'a Expr,
}

impl Slips<'_> {
    pub fn name(&self) -> Option<Text> {
        self.context.budget().within(400_000, || {
            self.of_the_whole().or_else(|| self.of_a_sum()).or_else(|| self.of_one_term()).or_else(|| self.left_over())
        })
    }

    fn is_right(&self, mended: &Expr) -> bool {
        look_equal(self.right, mended, self.points)
    }

    /// The ratio in its simplest form, if that is short and free of the data.
    fn factor(&self, above: &Expr, below: &Expr) -> Option<Expr> {
        let ratio = self.context.factor(&(above / below));
        let is_plain =
            !ratio.any(&|e| e.as_call(Function::Abs).is_some() || e.as_number().is_some_and(|n| n.bits() > 40));
        (is_plain && !ratio.has_data() && !ratio.is_fault() && ratio.size() <= LARGEST_NAMED).then_some(ratio)
    }

    fn of_the_whole(&self) -> Option<Text> {
        if self.is_right(&-self.given) {
            return Some("The sign is wrong.".into());
        }
        if self.is_right(&self.given.recip()) {
            return Some("It is upside down: this is the reciprocal of the right value.".into());
        }
        let is_size = |e: &Expr| e.as_symbol().is_some_and(|symbol| symbol.role() == Role::Size);
        let one_row = self.right.rewrite(&|e| match e.as_aggregate() {
            Some((Aggregate::Sum | Aggregate::Mean | Aggregate::Product, _, body)) if !body.has_aggregate() => {
                Some(body.clone())
            }
            _ => is_size(e).then(Expr::one),
        });
        if one_row != *self.right && look_equal(&one_row, self.given, self.points) {
            return Some("This is the value for one observation, not for the whole sample.".into());
        }
        let factor = self.factor(self.right, self.given).filter(|factor| !factor.has_parameter())?;
        Some(by_factor("It".into(), &factor))
    }

    /// f(Σx) for Σf(x), or the other way round.
    fn of_a_sum(&self) -> Option<Text> {
        let confused = |e: &Expr| {
            e.find_all(&|e| matches!(e.as_aggregate(), Some((Aggregate::Sum | Aggregate::Mean, _, body)) if body.as_symbol().is_none()))
                .into_iter()
                .filter_map(|total| {
                    let (kind, sample, body) = total.as_aggregate()?;
                    let outside = body.rewrite(&|e| e.as_symbol()?.row_of().map(|_| sample.aggregate(kind, e)));
                    Some((total.clone(), outside))
                })
                .collect::<Vec<_>>()
        };
        let mut of_right = confused(self.right).into_iter();
        let found = of_right
            .find(|(inside, outside)| look_equal(&self.right.replace(inside, outside), self.given, self.points));
        let of_given = || {
            confused(self.given)
                .into_iter()
                .find(|(inside, outside)| self.is_right(&self.given.replace(inside, outside)))
        };
        let (needed, used) = found.or_else(|| of_given().map(|(inside, outside)| (outside, inside)))?;
        Some(text!("It has {} where {} belongs, and these are not the same.", used, needed))
    }

    fn of_one_term(&self) -> Option<Text> {
        let gap = self.right - self.given;
        let terms = |e: &Expr| {
            let mut terms: Vec<Expr> = e.terms().to_vec();
            terms.extend(self.context.expand(e).terms().iter().filter(|term| !e.terms().contains(term)).cloned());
            terms.retain(|term| term != e);
            terms.truncate(MOST_TERMS);
            terms
        };
        let (needed, written) = (terms(self.right), terms(self.given));
        if let Some(term) = written.iter().find(|term| self.is_right(&(self.given - *term * 2))) {
            return Some(text!("The term {} has the wrong sign.", term));
        }
        if let Some(term) = needed.iter().find(|term| self.is_right(&(self.given + *term))) {
            return Some(text!("The term {} is missing.", term));
        }
        if let Some(term) = written.iter().find(|term| self.is_right(&(self.given - *term))) {
            return Some(text!("The term {} should not be there.", term));
        }
        let whole = self.factor(self.right, self.given).map(|factor| ("It".into(), factor));
        let of_terms =
            written.iter().filter_map(|term| Some((text!("The term {}", term), self.factor(&(&gap + term), term)?)));
        let (subject, factor) =
            whole.into_iter().chain(of_terms).min_by_key(|(_, factor)| (factor.has_parameter(), factor.size()))?;
        (factor.size() <= LARGEST_NAMED / 2).then(|| by_factor(subject, &factor))
    }

    fn left_over(&self) -> Option<Text> {
        let gap = self.context.simplify(&(self.given - self.right));
        let is_telling = gap.size() <= LARGEST_NAMED && gap.size() < self.right.size().min(self.given.size());
        is_telling.then(|| text!("It is out by {}.", gap))
    }
}

/// The subject would be right if it were multiplied by the factor.
fn by_factor(subject: Text, factor: &Expr) -> Text {
    let is_negative = factor.looks_negative();
    let size = if is_negative { -factor } else { factor.clone() };
    let is_whole = |e: &Expr| {
        e.factors().iter().all(|part| !part.exponent().looks_negative()) && e.coefficient_and_factors().0.is_integer()
    };
    let sign = if is_negative { ", and has the wrong sign" } else { "" };
    match (is_whole(&size), is_whole(&size.recip())) {
        (true, _) => text!("{} has lost a factor {}{}.", subject, size, sign),
        (_, true) => text!("{} has a factor {} too many{}.", subject, size.recip(), sign),
        _ => text!("{} is out by a factor: it is {} times the right value.", subject, Form::from(factor.recip())),
    }
}
