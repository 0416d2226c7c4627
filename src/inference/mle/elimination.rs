//! Removing the parameters one at a time, each at its best value for the others.

use super::region::Region;
use super::stage::{Found, Peak, Stage};
use super::{Mle, Outcome, answer, degenerate, equations, linear};
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::text;

/// The budget for one parameter's search.
const EFFORT: usize = 250_000;
/// A longer estimate is of no use to a reader, and the equation is left to stand.
const MAX_ESTIMATE_COST: usize = 1500;

const MAX_SIMPLIFIED_SIZE: usize = 150;

/// What is left of the problem once some parameters are removed.
pub(super) struct Profile<'a> {
    pub problem: &'a Problem,
    uncoupled: Context,
    pub objective: Expr,
    /// Each remaining parameter, with the derivative of the objective by it.
    pub scores: Vec<(Symbol, Expr)>,
    /// What the support and the space ask beyond each parameter's own domain.
    pub conditions: Vec<Expr>,
    /// Each removed parameter's best value, in the parameters that remained at the time.
    pub removed: Vec<(Symbol, Expr)>,
    /// Parameters that are left to their equations.
    pub held: Vec<Symbol>,
    pub provisos: Vec<Expr>,
    pub steps: Vec<Step>,
    pub is_proved: bool,
}

pub(super) fn maximise(problem: &Problem) -> Mle {
    let mut profile = Profile::new(problem);
    linear::solve_together(&mut profile);
    while !profile.scores.is_empty() {
        let Some((parameter, found)) = profile.next_search() else {
            return degenerate::unbounded_spike(problem)
                .or_else(|| degenerate::symmetric(problem))
                .unwrap_or_else(|| equations::left_over(profile));
        };
        profile.steps.extend(profile.heading(&parameter));
        profile.steps.extend(found.steps);
        profile.provisos.extend(found.provisos);
        profile.is_proved &= found.is_proved;
        match found.peak {
            Peak::Root(value) => profile.remove(&parameter, value, true),
            Peak::Point(value) => profile.remove(&parameter, value, false),
            _ if !profile.is_proved => {
                return Mle::without_estimate(profile.steps, "The maximum was not found.".into(), Outcome::Unknown);
            }
            Peak::Flat(from, to) => return answer::interval(profile, &parameter, from, to),
            Peak::Nowhere(why) => return Mle::without_estimate(profile.steps, why, Outcome::None),
        }
    }
    answer::closed(profile)
}

impl<'a> Profile<'a> {
    fn new(problem: &'a Problem) -> Self {
        let (context, found) = (problem.context(), problem.likelihood());
        let uncoupled = Context::new(context.facts().uncoupled(), context.budget());
        let is_a_domain = |condition: &&Expr| {
            condition.as_relation().is_some_and(|(left, _, right)| {
                let is_end = |symbol: &Expr, end: &Expr| {
                    symbol
                        .as_symbol()
                        .is_some_and(|symbol| uncoupled.facts().domain(symbol).ends().any(|own| own.value == *end))
                };
                is_end(left, right) || is_end(right, left) || uncoupled.decide(condition) == Some(true)
            })
        };
        let space = problem.model.space.iter().flat_map(Expr::conjuncts).filter(|condition| !is_a_domain(condition));
        Self {
            problem,
            objective: found.log.clone(),
            scores: problem.model.parameters.iter().cloned().zip(found.score.iter().cloned()).collect(),
            conditions: found.support.iter().chain(space).cloned().collect(),
            uncoupled,
            removed: Vec::new(),
            held: Vec::new(),
            provisos: Vec::new(),
            steps: Vec::new(),
            is_proved: true,
        }
    }

    pub fn remaining(&self) -> Vec<Symbol> {
        self.scores.iter().map(|(parameter, _)| parameter.clone()).collect()
    }

    pub fn stage(&self, index: usize) -> Option<Stage<'_>> {
        let (parameter, score) = &self.scores[index];
        let region = Region::of(self.problem.context(), &self.uncoupled, parameter, &self.conditions)
            .filter(|_| !score.is_fault())?;
        Some(Stage {
            problem: self.problem,
            parameter,
            objective: &self.objective,
            score,
            region,
            is_profile: !self.removed.is_empty(),
        })
    }

    /// The first parameter whose best value is free of the others; failing that, the one with the simplest value.
    fn next_search(&self) -> Option<(Symbol, Found)> {
        let mut best: Option<(usize, Symbol, Found)> = None;
        for index in (0..self.scores.len()).filter(|&index| !self.held.contains(&self.scores[index].0)) {
            let search = || self.stage(index)?.search();
            let Some(found) = self.problem.context().budget().within(EFFORT, search) else { continue };
            let is_alone = self.scores.len() == 1;
            let cost = match &found.peak {
                Peak::Root(value) | Peak::Point(value) if reading_cost(value) > MAX_ESTIMATE_COST => continue,
                Peak::Root(value) | Peak::Point(value) if !value.has_parameter() => 0,
                // A piecewise value would hide the other parameters' scores.
                Peak::Point(value) if *value.head() == crate::expr::Head::Cases => continue,
                Peak::Root(value) | Peak::Point(value) => {
                    reading_cost(value) + if found.is_proved { 0 } else { MAX_ESTIMATE_COST }
                }
                Peak::Flat(..) if !is_alone => continue,
                Peak::Flat(..) | Peak::Nowhere(_) => 0,
            };
            if best.as_ref().is_none_or(|best| cost < best.0) {
                best = Some((cost, self.scores[index].0.clone(), found));
            }
            if cost == 0 {
                break;
            }
        }
        best.map(|(_, parameter, found)| (parameter, found))
    }

    /// The sentence that opens a stage.
    pub fn heading(&self, parameter: &Symbol) -> Option<Step> {
        let others: Vec<Symbol> = self.remaining().into_iter().filter(|other| other != parameter).collect();
        let holding =
            if others.is_empty() { Text::default() } else { text!(" with {} held fixed", Text::listing(&others)) };
        match self.substitution() {
            None if others.is_empty() => None,
            None => Some(Step::say(text!("First maximise over {}{}.", parameter, holding))),
            Some(substitution) => {
                Some(Step::say(substitution.then(text!(" Maximise it over {}{}.", parameter, holding))))
            }
        }
    }

    pub fn substitution(&self) -> Option<Text> {
        let (parameter, value) = self.removed.last()?;
        let profile = Form::subscripted("ell", "p");
        let value = if reading_cost(value) < 150 {
            Text::from(Form::from(parameter).equals(value))
        } else {
            text!("this value of {}", parameter)
        };
        Some(if self.removed.len() == 1 {
            text!("Substituting {} gives the profile log-likelihood {}.", value, profile)
        } else {
            text!("Substituting {} as well gives the next profile.", value)
        })
    }

    pub fn remove(&mut self, parameter: &Symbol, value: Expr, is_root: bool) {
        let context = self.problem.context();
        let Some(index) = self.scores.iter().position(|(own, _)| own == parameter) else { return };
        let ends = self.stage(index).map(|stage| stage.region);
        let (_, own_score) = self.scores.remove(index);
        let put = |e: &Expr| e.substitute(parameter, &value);
        // At a root the parameter's own movement adds nothing to the other scores.
        for (other, score) in &mut self.scores {
            *score = put(&if is_root { score.clone() } else { &*score + &own_score * value.derivative(other) });
        }
        self.objective = put(&self.objective);
        // A bound that holds for some values of the others only leaves the profile in doubt for the rest.
        let is_doubtful =
            |proviso: &Expr| proviso.has_parameter() && !super::provisos::holds_almost_always(context, proviso);
        self.is_proved &= !self.provisos.iter().any(is_doubtful);
        let remaining = self.remaining();
        let is_at_its_end = |condition: &Expr| {
            ends.iter().any(|region| {
                region.sources.iter().any(|(source, is_lower)| {
                    source == condition && region.end(*is_lower).is_some_and(|end| end.value == value)
                })
            })
        };
        let is_met = |condition: &Expr| {
            condition.has(parameter) && (is_root || !condition.has_any(&remaining) || is_at_its_end(condition))
        };
        self.conditions = self.conditions.iter().filter(|condition| !is_met(condition)).map(put).collect();
        self.provisos = self.provisos.iter().map(put).collect();
        self.removed.push((parameter.clone(), value));
    }

    /// Each removed parameter, in the data and the parameters that remain.
    pub fn back_substituted(&self) -> Vec<(Symbol, Expr)> {
        let mut known: Vec<(Symbol, Expr)> = Vec::new();
        for (parameter, value) in self.removed.iter().rev() {
            let full = value.substitute_all(&known);
            known.push((
                parameter.clone(),
                if full == *value || full.size() > MAX_SIMPLIFIED_SIZE {
                    full
                } else {
                    self.problem.context().simplify(&full)
                },
            ));
        }
        known.sort_by_key(|(parameter, _)| self.problem.model.parameters.iter().position(|own| own == parameter));
        known
    }
}
