//! Naming the slip that turns the right formula into a wrong one.

use super::comparison::look_equal;
use crate::algebra::Context;
use crate::derivation::{Form, Text};
use crate::expr::{Aggregate, Expr, Function, Head, Role};
use crate::numeric::evaluate::Point;
use crate::text;

/// A factor or a difference larger than this explains nothing.
const LARGEST_NAMED: usize = 14;
const MOST_TERMS: usize = 12;
const EFFORT: usize = 60_000;

pub struct Slips<'a> {
    pub context: &'a Context,
    pub points: &'a [Point],
    /// Where the two are known to differ. They may agree at all the other points.
    pub witness: &'a Point,
    pub right: &'a Expr,
    pub given: &'a Expr,
}

impl Slips<'_> {
    pub fn name(&self) -> Option<Text> {
        // Any story would fit a difference that is too small to see.
        if self.is_right(self.given) {
            return None;
        }
        self.context.budget().within(EFFORT, || {
            self.of_the_whole()
                .or_else(|| self.of_a_sum())
                .or_else(|| self.of_one_term())
                .or_else(|| self.of_one_part())
                .or_else(|| self.left_over())
        })
    }

    fn are_same(&self, left: &Expr, right: &Expr) -> bool {
        look_equal(left, right, self.points) && self.witness.agree(left, right) != Some(false)
    }

    fn is_right(&self, mended: &Expr) -> bool {
        self.are_same(self.right, mended)
    }

    /// The ratio in its simplest form, if that is short and free of the data.
    fn factor(&self, above: &Expr, below: &Expr) -> Option<Expr> {
        let ratio = self.context.factor(&(above / below));
        let is_plain =
            !ratio.any(&|e| e.as_call(Function::Abs).is_some() || e.as_number().is_some_and(|n| n.bits() > 40));
        (is_plain && !ratio.is_one() && !ratio.has_data() && !ratio.is_fault() && ratio.size() <= LARGEST_NAMED)
            .then_some(ratio)
    }

    fn of_the_whole(&self) -> Option<Text> {
        if self.is_right(&-self.given) {
            return Some("The sign is wrong.".into());
        }
        if self.is_right(&self.given.recip()) {
            return Some("It is upside down: this is the reciprocal of the right value.".into());
        }
        if self.are_same(&(self.right * self.right), self.given) {
            return Some("This is the square of the right value: a square root is missing.".into());
        }
        if self.is_right(&(self.given * self.given)) {
            return Some("This is the square root of the right value.".into());
        }
        let one_row = self.right.rewrite(&|e| match e.as_aggregate() {
            Some((Aggregate::Sum | Aggregate::Mean | Aggregate::Product, _, body)) if !body.has_aggregate() => {
                Some(body.clone())
            }
            _ => is_size(e).then(Expr::one),
        });
        if one_row != *self.right && self.are_same(&one_row, self.given) {
            return Some("This is the value for one observation, not for the whole sample.".into());
        }
        let factor =
            self.factor(self.right, self.given).filter(|factor| !factor.has_parameter() && !factor.has_aggregate())?;
        Some(by_factor("It".into(), &factor))
    }

    /// f(Σx) for Σf(x), or the other way round.
    fn of_a_sum(&self) -> Option<Text> {
        if !self.given.has_aggregate() {
            return None;
        }
        let confused = |e: &Expr| {
            e.find_all(&|e| matches!(e.as_aggregate(), Some((Aggregate::Sum | Aggregate::Mean, _, body)) if body.as_symbol().is_none()))
                .into_iter()
                .flat_map(|total| {
                    let outside = |kind: Aggregate| {
                        let (own, sample, body) = total.as_aggregate()?;
                        let outside = body.rewrite(&|e| e.as_symbol()?.row_of().map(|_| sample.aggregate(kind, e)));
                        let scaled = match (own, kind) {
                            (Aggregate::Sum, Aggregate::Mean) => outside * &sample.size,
                            (Aggregate::Mean, Aggregate::Sum) => outside / &sample.size,
                            _ => outside,
                        };
                        (!scaled.is_zero()).then(|| (total.clone(), scaled))
                    };
                    [Aggregate::Sum, Aggregate::Mean].map(outside).into_iter().flatten()
                })
                .collect::<Vec<_>>()
        };
        let mut of_right = confused(self.right).into_iter();
        let found = of_right.find(|(inside, outside)| self.are_same(&self.right.replace(inside, outside), self.given));
        let of_given = || {
            confused(self.given)
                .into_iter()
                .find(|(inside, outside)| self.is_right(&self.given.replace(inside, outside)))
        };
        let (needed, used) = found.or_else(|| of_given().map(|(inside, outside)| (outside, inside)))?;
        Some(in_place_of(&used, &needed))
    }

    fn of_one_term(&self) -> Option<Text> {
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
        let gap = self.right - self.given;
        let whole = self.factor(self.right, self.given).map(|factor| ("It".into(), factor));
        let of_terms =
            written.iter().filter_map(|term| Some((text!("The term {}", term), self.factor(&(&gap + term), term)?)));
        let plain = whole.into_iter().chain(of_terms).filter(|(_, factor)| is_monomial(factor));
        let (subject, factor) = plain.min_by_key(|(_, factor)| (factor.has_parameter(), factor.size()))?;
        Some(by_factor(subject, &factor))
    }

    /// One statistic, size, function or term written for another.
    fn of_one_part(&self) -> Option<Text> {
        let parts = |e: &Expr| {
            let mut parts = e.find_all(&|part| {
                is_size(part) || part.as_aggregate().is_some() || matches!(part.head(), Head::Call(_))
            });
            parts.retain(|part| part.free_block().is_none());
            parts.truncate(MOST_TERMS);
            parts.extend(terms(e));
            parts
        };
        let (needed, written) = (parts(self.right), parts(self.given));
        let pairs = needed.iter().flat_map(|needed| written.iter().map(move |written| (needed, written)));
        let explains = |(needed, written): &(&Expr, &Expr)| {
            needed != written
                && (self.is_right(&self.given.replace(written, needed))
                    || self.are_same(&self.right.replace(needed, written), self.given))
        };
        let is_part = |(needed, written): &(&Expr, &Expr)| {
            *needed != self.right
                || *written != self.given
                || needed.as_aggregate().and(written.as_aggregate()).is_some()
        };
        let (needed, written) = pairs.filter(is_part).filter(explains).min_by_key(|(a, b)| a.size() + b.size())?;
        Some(in_place_of(written, needed))
    }

    fn left_over(&self) -> Option<Text> {
        if let Some(factor) = self.factor(self.right, self.given).filter(|factor| factor.size() <= LARGEST_NAMED / 2) {
            return Some(by_factor("It".into(), &factor));
        }
        let gap = self.context.simplify(&(self.given - self.right));
        let is_telling = gap.size() <= LARGEST_NAMED && gap.size() < self.right.size().min(self.given.size());
        is_telling.then(|| text!("It is out by {}.", gap))
    }
}

fn is_size(e: &Expr) -> bool {
    e.as_symbol().is_some_and(|symbol| symbol.role() == Role::Size)
}

/// A number times powers of names, such as 2n/θ².
fn is_monomial(e: &Expr) -> bool {
    e.coefficient_and_factors().1.iter().all(|factor| factor.base().as_symbol().is_some())
}

/// The terms as they stand, and then with one bracket multiplied out.
fn terms(e: &Expr) -> Vec<Expr> {
    let mut terms = e.terms().to_vec();
    for term in e.terms() {
        for bracket in term.factors().iter().filter(|factor| factor.is_sum() && *factor != term) {
            terms.extend(bracket.terms().iter().map(|inner| inner * (term / bracket)));
        }
    }
    terms.retain(|term| term != e);
    terms.truncate(MOST_TERMS);
    terms
}

fn in_place_of(written: &Expr, needed: &Expr) -> Text {
    text!("It has {} where {} belongs.", written, needed)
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
