//! Whether a statistic's distribution is free of the parameters.

use super::listing::ListedLaw;
use super::mapping::express;
use super::pivot::{Pivot, is_close};
use super::sampler::{Grain, Sampler};
use super::witness::least_rows;
use super::wording::{Finding, parameters};
use crate::derivation::{Form, Step};
use crate::expr::{Expr, Function, Head};
use crate::inference::Problem;
use crate::numeric::evaluate::Point;
use crate::probability::model::{Block, Model};
use crate::probability::sampling;
use crate::probability::sampling::statistic::{aggregates, at_row, single_rows};
use crate::text;

/// A term that is always a smaller share of its sum than this, or a finer digit of a number, is lost to the numeric check.
const LEAST_SEEN: f64 = 1e-5;

pub fn ancillary(problem: &Problem, statistic: &[Expr]) -> Finding {
    let model = &problem.model;
    by_fixed_margin(model, statistic)
        .or_else(|| by_listing(model, statistic))
        .or_else(|| by_invariance(model, statistic))
        .or_else(|| by_moments(model, statistic))
        .or_else(|| by_completeness(problem, statistic))
        .unwrap_or_default()
}

/// It uses only samples whose distribution holds no parameter.
fn by_fixed_margin(model: &Model, statistic: &[Expr]) -> Option<Finding> {
    let symbols: Vec<_> = statistic.iter().flat_map(Expr::symbols).filter(|symbol| symbol.is_data()).collect();
    let is_used =
        |block: &&Block| block.observed().iter().any(|own| symbols.iter().any(|symbol| symbol.name() == own.name()));
    let is_fixed = |block: &Block| !block.density.has_parameter() && block.moving_support().is_empty();
    let has_fixed_margins = |block: &Block| {
        is_fixed(block)
            || sampling::margins(model, block, statistic).is_some_and(|margins| margins.iter().all(is_fixed))
    };
    model.blocks.iter().filter(is_used).all(has_fixed_margins).then(|| {
        Finding::because(true, text!("It uses only variables whose distribution is free of {}.", parameters(model)))
    })
}

/// The law of the statistic, or of the terms that it gathers from each row, is listed and holds no parameter.
fn by_listing(model: &Model, statistic: &[Expr]) -> Option<Finding> {
    let of_terms = || {
        let (block, _) = model.iid().filter(|_| single_rows(statistic).is_empty())?;
        let term =
            |atom: &Expr| Some(at_row(block, atom.as_aggregate().filter(|found| !found.2.has_aggregate())?.2, 1));
        let terms: Vec<Expr> = aggregates(statistic).iter().map(term).collect::<Option<_>>()?;
        ListedLaw::of(model, &terms)?.if_fixed(&Form::random(Form::tuple(&terms)).into())
    };
    let table =
        ListedLaw::of(model, statistic).and_then(|law| law.if_fixed(&Form::label("S").into())).or_else(of_terms)?;
    let reason = text!("These probabilities are free of {}, and they fix the law of the statistic.", parameters(model));
    Some(Finding::new(true, vec![table, Step::say(reason)]))
}

/// In a location or scale family, a sample carried to other parameters keeps the value, or shifts and stretches it.
pub fn by_invariance(model: &Model, statistic: &[Expr]) -> Option<Finding> {
    let pivot = Pivot::of(model)?;
    let mut sampler = Sampler::new(&model.context);
    let (mut is_invariant, mut is_equivariant) = (vec![true; statistic.len()], vec![true; statistic.len()]);
    let mut switches: Vec<Switch> = statistic.iter().flat_map(Switch::all_in).collect();
    let mut has_moved = false;
    let mut unseen: Vec<(Expr, Expr)> = statistic.iter().flat_map(terms_of_sums).collect();
    for round in 0..12 {
        let grain = Grain::Fine(0.5 + round as f64);
        let from = sampler.point(least_rows(statistic) + 1 + round % 4, grain)?;
        let to = sampler.parameters(&from, grain)?;
        let samples: Vec<Point> = (0..8).map(|_| sampler.data(&from, grain)).collect::<Option<_>>()?;
        let carried: Vec<Point> = samples.iter().map(|sample| pivot.carry(sample, &to)).collect();
        let pairs_of = |e: &Expr| -> Vec<(f64, f64)> {
            samples.iter().zip(&carried).map(|(before, after)| (before.value(e), after.value(e))).collect()
        };
        unseen.retain(|(term, sum)| {
            samples.iter().all(|sample| sample.value(term).abs() < LEAST_SEEN * sample.magnitude(sum))
        });
        switches.iter_mut().for_each(|switch| switch.watch(&pairs_of(&switch.gap)));
        for (at, component) in statistic.iter().enumerate() {
            let pairs = pairs_of(component);
            has_moved |= pairs.iter().any(|pair| !is_close(pair.0, pairs[0].0));
            is_invariant[at] &= pairs.iter().all(|&(before, after)| is_close(before, after));
            is_equivariant[at] &= lie_on_a_rising_line(&pairs);
        }
    }
    let is_fine = |part: &Expr| part.as_number().is_some_and(|number| number.denominator().to_f64() * LEAST_SEEN > 1.0);
    let has_unseen_part = !unseen.is_empty() || statistic.iter().any(|component| component.any(&is_fine));
    let (z, theta) = (pivot.name(), parameters(model));
    let moved = (0..statistic.len()).find(|&at| !is_invariant[at] && is_equivariant[at]);
    let reason = match moved {
        Some(at) => text!(
            "With the {} held fixed, a change in {} shifts or stretches {} (checked numerically), and so changes its distribution.",
            z,
            theta,
            Form::random(&statistic[at])
        ),
        None if is_invariant.contains(&false)
            || has_unseen_part
            || !switches.iter().all(|switch| switch.is_covered(model)) =>
        {
            return None;
        }
        // A value that never moved may only be far out on a flat tail.
        None if !has_moved && switches.is_empty() => return None,
        None => text!(
            "The statistic is a function of the {} alone (checked numerically), so its distribution is free of {} too.",
            z,
            theta
        ),
    };
    Some(Finding::new(moved.is_none(), vec![pivot.step(), Step::say(reason)]))
}

/// Each term that holds data, with its sum.
fn terms_of_sums(e: &Expr) -> Vec<(Expr, Expr)> {
    let own = e.args().iter().filter(|term| e.is_sum() && term.has_data()).map(|term| (term.clone(), e.clone()));
    own.chain(e.args().iter().flat_map(terms_of_sums)).collect()
}

/// A place where the formula of a statistic changes, which the samples tried may never reach.
struct Switch {
    /// The formula changes with the sign of this.
    gap: Expr,
    is_only_stretched: bool,
    keeps_sign: bool,
    signs_seen: [bool; 2],
}

impl Switch {
    fn all_in(e: &Expr) -> Vec<Self> {
        let gaps: Vec<Expr> = match (e.head(), e.args()) {
            _ if !e.has_data() => return Vec::new(),
            (Head::Relation(_) | Head::Call(Function::Min | Function::Max), sides) => {
                (0..sides.len()).flat_map(|a| (0..a).map(move |b| &sides[a] - &sides[b])).collect()
            }
            (Head::Call(Function::Abs | Function::Sign), [z]) => vec![z.clone()],
            (Head::Call(Function::Floor | Function::Ceil), [z]) => vec![(z * Expr::pi() * 2).apply(Function::Sin)],
            _ => Vec::new(),
        };
        let own =
            gaps.into_iter().map(|gap| Self { gap, is_only_stretched: true, keeps_sign: true, signs_seen: [false; 2] });
        own.chain(e.args().iter().flat_map(Self::all_in)).collect()
    }

    /// Takes in the gap before and after one change of the parameters.
    fn watch(&mut self, pairs: &[(f64, f64)]) {
        let stretch = pairs.iter().find(|pair| pair.0.abs() > 1e-6).map_or(1.0, |pair| pair.1 / pair.0);
        for &(before, after) in pairs {
            self.is_only_stretched &= stretch > 0.0 && is_close(before * stretch, after);
            self.keeps_sign &= (before > 0.0) == (after > 0.0);
            self.signs_seen[usize::from(before > 0.0)] = true;
        }
    }

    /// Whether what was seen speaks for both of its sides.
    fn is_covered(&self, model: &Model) -> bool {
        self.is_only_stretched
            || self.keeps_sign && self.signs_seen == [true; 2]
            || model.context.sign(&self.gap).is_one_sided()
    }
}

fn lie_on_a_rising_line(pairs: &[(f64, f64)]) -> bool {
    let (x, y) = pairs[0];
    let mut slopes = pairs.iter().filter(|pair| !is_close(pair.0, x)).map(|pair| (pair.1 - y) / (pair.0 - x));
    slopes.next().is_some_and(|first| first > 0.0 && slopes.all(|slope| (slope / first - 1.0).abs() < 1e-6))
}

fn by_moments(model: &Model, statistic: &[Expr]) -> Option<Finding> {
    let powers = [1, 2].into_iter().flat_map(|power| statistic.iter().map(move |component| component.pow(power)));
    powers.into_iter().find_map(|function| {
        let mean = sampling::expectation(model, &function)?.value;
        let mut sampler = Sampler::new(&model.context);
        let varies = (0..8).any(|_| {
            let Some(point) = sampler.point(least_rows(statistic) + 4, Grain::Fine(4.0)) else { return false };
            let other = sampler.parameters(&point, Grain::Fine(4.0)).map_or(f64::NAN, |other| other.value(&mean));
            (other - point.value(&mean)).abs() > 1e-5 * other.abs().max(1e-2)
                && (other - point.value(&mean)).is_finite()
        });
        let reason = text!("This moment changes with {}, so the distribution does too.", parameters(model));
        varies.then(|| Finding::new(false, vec![Step::show(reason, Form::expectation(function)).equals(mean)]))
    })
}

/// Only constants are ancillary among the functions of a complete statistic, and no sufficient statistic is ancillary.
fn by_completeness(problem: &Problem, statistic: &[Expr]) -> Option<Finding> {
    let (model, sufficiency) = (&problem.model, problem.sufficiency());
    let least = sufficiency.factorisation.as_ref()?;
    if express(model, statistic, &least.statistics).is_some() && sufficiency.minimal == Some(true) {
        let reason = text!(
            "It determines the sufficient statistic {}, so its distribution changes with {}.",
            least.definition(),
            parameters(model)
        );
        return Some(Finding::because(false, reason));
    }
    let mut varying =
        statistic.iter().filter(|component| sufficiency.complete == Some(true) && varies(model, component));
    let component =
        varying.find(|component| express(model, &least.statistics, std::slice::from_ref(component)).is_some())?;
    let reason = text!(
        "{} is a function of the complete statistic {}, and the only such functions that are ancillary are constants.",
        Form::random(component),
        least.definition()
    );
    Some(Finding::because(false, reason))
}

/// Whether it takes different values on samples from one distribution.
pub fn varies(model: &Model, statistic: &Expr) -> bool {
    let mut sampler = Sampler::new(&model.context);
    let Some(start) = sampler.point(least_rows(std::slice::from_ref(statistic)) + 1, Grain::Fine(3.0)) else {
        return false;
    };
    let first = start.value(statistic);
    let mut values = (0..30).filter_map(|_| Some(sampler.data(&start, Grain::Fine(3.0))?.value(statistic)));
    values.any(|value| (value - first).is_finite() && !is_close(value, first))
}
