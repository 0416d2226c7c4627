//! What is left of the problem once some parameters are at their best values.

use super::region::Region;
use super::stage::{Found, Peak, Stage};
use super::{notation, provisos};
use crate::algebra::{Context, reading_cost};
use crate::derivation::{Form, Step, Text};
use crate::expr::{Expr, Function, Symbol};
use crate::inference::Problem;
use crate::text;

const MAX_LISTED: usize = 3;

pub(super) struct Profile<'a> {
    pub problem: &'a Problem,
    pub context: &'a Context,
    /// Assumes neither the moving support nor what ties the parameters to each other.
    pub uncoupled: &'a Context,
    pub objective: Expr,
    /// Each remaining parameter, with the derivative of the objective by it.
    pub scores: Vec<(Symbol, Expr)>,
    /// What the support and the space ask beyond each parameter's own domain.
    pub conditions: Vec<Expr>,
    /// Each removed parameter's best value, as it was found.
    pub removed: Vec<(Symbol, Expr)>,
    /// The first few of `removed`, in the data alone. No later step changes them.
    settled: Vec<(Symbol, Expr)>,
    /// Removed parameters that stand for their own estimates in the objective.
    pub named: Vec<Symbol>,
    /// Each is 0 at the estimates of the named parameters that have no value.
    pub equations: Vec<Expr>,
    /// What the working has given a short name.
    pub abbreviations: Vec<(Expr, Form)>,
    /// The estimates that are stated in words.
    pub in_words: Vec<(Symbol, Form)>,
    pub provisos: Vec<Expr>,
    /// What the likelihood does for a sample that fails a proviso, if that is known.
    pub otherwise: Option<Text>,
    pub steps: Vec<Step>,
    pub is_proved: bool,
    /// Whether every search found that ℓ rises to its peak and falls after it.
    pub has_one_peak: bool,
    /// Whether every removed parameter is at a root of its own score.
    pub is_at_roots: bool,
    /// Whether the searches know of every closed end of the space.
    pub has_own_ends: bool,
}

impl<'a> Profile<'a> {
    pub fn new(problem: &'a Problem, context: &'a Context, uncoupled: &'a Context) -> Self {
        let found = problem.likelihood();
        let space =
            problem.model.space.iter().flat_map(Expr::conjuncts).filter(|condition| !is_a_domain(uncoupled, condition));
        Self {
            problem,
            context,
            uncoupled,
            objective: found.smooth_log.clone(),
            scores: problem.model.parameters.iter().cloned().zip(found.score.iter().cloned()).collect(),
            conditions: found.support.iter().chain(space).cloned().collect(),
            removed: Vec::new(),
            settled: Vec::new(),
            named: Vec::new(),
            equations: Vec::new(),
            abbreviations: Vec::new(),
            in_words: Vec::new(),
            provisos: Vec::new(),
            otherwise: Some(provisos::NO_MAXIMUM.into()),
            steps: Vec::new(),
            is_proved: true,
            has_one_peak: true,
            is_at_roots: true,
            has_own_ends: true,
        }
    }

    /// The expression in the estimates, with the sums that have names under those names.
    pub fn shown(&self, e: &Expr) -> Form {
        notation::abbreviated(e, &self.abbreviations, &self.problem.model.parameters)
    }

    pub fn remaining(&self) -> Vec<Symbol> {
        self.scores.iter().map(|(parameter, _)| parameter.clone()).collect()
    }

    /// Whether no removed parameter's value moves with those that remain.
    pub fn is_settled(&self) -> bool {
        self.settled.len() == self.removed.len()
    }

    /// Whether some removed value stops at an end of its range for some values of the others.
    pub fn is_clipped(&self) -> bool {
        let has_corner = |value: &Expr| self.scores.iter().any(|(other, _)| super::corner::has_corner(value, other));
        self.removed.iter().any(|(_, value)| has_corner(value))
    }

    pub fn stage(&self, index: usize) -> Option<Stage<'_>> {
        let (parameter, score) = &self.scores[index];
        let region = Region::of(self.context, self.uncoupled, parameter, &self.conditions)?;
        Some(Stage {
            problem: self.problem,
            context: self.context,
            parameter,
            objective: &self.objective,
            score,
            region,
            named: &self.named,
            is_profile: self.is_changed(parameter, score),
        })
    }

    fn is_changed(&self, parameter: &Symbol, score: &Expr) -> bool {
        *score != self.problem.score_by(parameter) || score.has_any(&self.named)
    }

    /// Takes in a search's working, under a sentence that says what was searched.
    pub fn record(&mut self, parameter: &Symbol, found: &mut Found) {
        let mut steps: Vec<Step> = found.steps.drain(..).map(|step| notation::hatted(step, &self.named)).collect();
        if let (Some(heading), Some(first)) = (self.heading(parameter), steps.first_mut()) {
            first.reason = heading.then(if first.reason.is_empty() { "" } else { " " }).then(&first.reason);
            first.weight = first.weight.max(crate::derivation::Weight::Working);
        }
        self.steps.extend(steps);
        if let (Peak::Point(value), Some(words)) = (&found.peak, found.in_words.take()) {
            self.abbreviations.push((value.clone(), Form::hat(parameter)));
            self.in_words.push((parameter.clone(), words));
        }
        self.provisos.append(&mut found.provisos);
        self.is_proved &= found.is_proved;
        self.has_one_peak &= found.has_one_peak;
        if found.otherwise.is_none() || self.problem.model.parameters.len() == 1 {
            self.otherwise = found.otherwise.take();
        }
    }

    fn heading(&self, parameter: &Symbol) -> Option<Text> {
        let score = &self.scores.iter().find(|(own, _)| own == parameter)?.1;
        let others: Vec<Symbol> =
            self.remaining().into_iter().filter(|other| other != parameter && score.has(other)).collect();
        let holding = match others.len() {
            0 => Text::default(),
            1..=MAX_LISTED => text!(" with {} held fixed", Text::listing(&others)),
            _ => " with the others held fixed".into(),
        };
        match self.substitution() {
            _ if self.problem.model.parameters.len() == 1 => None,
            None => Some(text!("First maximise over {}{}.", parameter, holding)),
            Some(substitution) if self.is_changed(parameter, score) => {
                Some(substitution.then(text!(" Maximise it over {}{}.", parameter, holding)))
            }
            Some(_) => Some(text!("Next maximise over {}{}.", parameter, holding)),
        }
    }

    pub fn substitution(&self) -> Option<Text> {
        (!self.removed.is_empty() || !self.named.is_empty()).then_some(())?;
        let is_short = self.named.is_empty()
            && self.removed.len() <= MAX_LISTED
            && self.removed.iter().all(|(_, value)| reading_cost(value) < 150);
        let values = match is_short {
            true => Text::listing(self.removed.iter().map(|(parameter, value)| Form::from(parameter).equals(value))),
            false => if self.removed.len() == 1 { "this value" } else { "these values" }.into(),
        };
        Some(text!("Substituting {} gives the profile log-likelihood {}.", values, Form::subscripted("ell", "p")))
    }

    pub fn remove(&mut self, parameter: &Symbol, value: Expr, is_root: bool) {
        let Some(index) = self.scores.iter().position(|(own, _)| own == parameter) else { return };
        let region = self.stage(index).map(|stage| stage.region);
        let (_, own_score) = self.scores.remove(index);
        let (remaining, put) = (self.remaining(), |e: &Expr| with_logs_undone(&e.substitute(parameter, &value)));
        // A bound that holds for some values of the others only leaves the profile in doubt for the rest.
        let is_doubtful =
            |proviso: &Expr| proviso.has_any(&remaining) && !provisos::holds_almost_always(self.context, proviso);
        self.is_proved &= !self.provisos.iter().any(is_doubtful);
        let is_met = |condition: &Expr| {
            let is_at_its_end = || region.iter().any(|region| region.is_met_at(condition, &value));
            let is_left = |after: Expr| after.has_any(&remaining) && self.uncoupled.decide(&after) != Some(true);
            condition.has(parameter) && (is_root || is_at_its_end() || !is_left(put(condition)))
        };
        self.conditions = self.conditions.iter().filter(|condition| !is_met(condition)).map(put).collect();
        let room = region.iter().flat_map(|region| region.room_for(&value));
        self.conditions
            .extend(room.filter(|room| room.has_any(&remaining) && self.uncoupled.decide(room) != Some(true)));
        self.is_at_roots &= is_root;
        self.removed.push((parameter.clone(), value.clone()));
        if self.settle() && !self.named.is_empty() {
            return self.restart();
        }
        // At a root the parameter's own movement adds nothing to the other scores.
        for (other, score) in &mut self.scores {
            *score = put(&if is_root || !value.has(other) {
                score.clone()
            } else {
                &*score + &own_score * value.derivative(other)
            });
        }
        self.objective = put(&self.objective);
        self.provisos = self.provisos.iter().map(put).collect();
    }

    /// Removes parameters whose best values are free of those that remain. Each value may hold the later ones.
    pub fn remove_together(&mut self, values: Vec<(Symbol, Expr)>) {
        let parameters: Vec<Symbol> = values.iter().map(|(parameter, _)| parameter.clone()).collect();
        self.scores.retain(|(own, _)| !parameters.contains(own));
        self.conditions.retain(|condition| !condition.has_any(&parameters));
        self.removed.extend(values);
        self.settle();
        self.restart();
    }

    /// Leaves these parameters to equations that hold none of the others.
    pub fn defer(&mut self, parameters: &[Symbol], equations: Vec<Expr>) {
        self.scores.retain(|(own, _)| !parameters.contains(own));
        self.named.extend_from_slice(parameters);
        self.equations.extend(equations);
    }

    /// Settles the removed values, if none of them holds a remaining parameter.
    fn settle(&mut self) -> bool {
        let remaining = self.remaining();
        if self.removed[self.settled.len()..].iter().any(|(_, value)| value.has_any(&remaining)) {
            return false;
        }
        let values = self.unsettled();
        let is_in_a_sum = |parameter: &Symbol| {
            let is_summed = |part: &Expr| part.as_aggregate().is_some() && part.has(parameter);
            remaining.iter().any(|other| self.problem.score_by(other).any(&is_summed))
        };
        let is_named = |(own, value): &&(Symbol, Expr)| is_long(value) || value.size() > 4 && is_in_a_sum(own);
        let long: Vec<_> = values.iter().filter(is_named).collect();
        self.named.extend(long.into_iter().map(|(parameter, _)| parameter.clone()));
        self.settled.extend(values);
        true
    }

    /// Goes back to ℓ itself, with only the short estimates put in.
    fn restart(&mut self) {
        let short: Vec<_> = self.settled.iter().filter(|(own, _)| !self.named.contains(own)).cloned().collect();
        self.objective = self.problem.likelihood().smooth_log.substitute_all(&short);
        for (parameter, score) in &mut self.scores {
            *score = self.problem.score_by(parameter).substitute_all(&short);
        }
        self.provisos = self.provisos.iter().map(|proviso| proviso.substitute_all(&short)).collect();
    }

    fn unsettled(&self) -> Vec<(Symbol, Expr)> {
        let mut known = self.settled.clone();
        for (parameter, value) in self.removed[self.settled.len()..].iter().rev() {
            let used = || known.iter().filter(|(own, _)| value.has(own));
            let full = value.substitute_all(&used().cloned().collect::<Vec<_>>());
            let is_kept = full == *value || value.has_any(&self.named) || used().any(|(_, own)| is_long(own));
            known.push((parameter.clone(), if is_kept { full } else { self.context.simplify(&full) }));
        }
        known.split_off(self.settled.len())
    }

    /// Each removed parameter, in the data and the parameters that have no value.
    pub fn estimates(&self) -> Vec<(Symbol, Expr)> {
        let mut known = [self.settled.clone(), self.unsettled()].concat();
        let parameters = &self.problem.model.parameters;
        known.sort_by_cached_key(|(parameter, _)| parameters.iter().position(|own| own == parameter));
        known
    }
}

/// A longer estimate goes by its name in later working: σ̂² = Σ(y − α̂ − β̂t)²/n.
fn is_long(value: &Expr) -> bool {
    reading_cost(value) > 70
}

/// Whether the condition says no more than some parameter's own domain does.
fn is_a_domain(uncoupled: &Context, condition: &Expr) -> bool {
    let domain = |symbol: &Symbol| uncoupled.facts().domain(symbol);
    let Some((left, _, right)) = condition.as_relation() else {
        return matches!(&condition.symbols()[..], [only] if domain(only).listed.is_some());
    };
    let is_end = |side: &Expr, end: &Expr| {
        side.as_symbol().is_some_and(|symbol| domain(symbol).ends().any(|own| own.value == *end))
    };
    is_end(left, right) || is_end(right, left) || uncoupled.decide(condition) == Some(true)
}

/// exp(log u + v) is u·exp(v), so that u can come outside a sum.
fn with_logs_undone(e: &Expr) -> Expr {
    e.rewrite(&|part| {
        let (logs, rest) = part.as_exp()?.split_terms(|term| term.as_call(Function::Log).is_some());
        let undone = |log: &Expr| Some(log.as_call(Function::Log)?[0].clone());
        Some(logs.terms().iter().map(undone).product::<Option<Expr>>()? * rest.exp())
    })
}
