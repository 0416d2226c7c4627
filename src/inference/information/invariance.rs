//! The estimate of a function of the parameters, by invariance.

use super::evaluable;
use crate::derivation::{Accent, Claim, Form, Report, Step, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::Problem;
use crate::inference::mle::Outcome;
use crate::probability::integration::{Worked, proviso};
use crate::text;

pub(super) struct Target<'a> {
    pub problem: &'a Problem,
    /// The name that it was given, as a symbol of its own.
    pub symbol: Symbol,
    pub value: &'a Expr,
    /// What it needs to exist, such as α > 1 for a mean.
    pub conditions: &'a [Expr],
    /// The name of the function: g, unless the model has one.
    pub function: &'static str,
}

/// Invariance and the delta method for the target called `name`. The steps of `worked` lead from what was typed to its value.
pub fn estimate(problem: &Problem, name: &str, worked: Worked) -> Report {
    let (value, conditions) = (&worked.value, &worked.conditions[..]);
    let declared = problem.context().facts().symbols();
    let is_free = |letter: &&str| *letter != name && declared.iter().all(|symbol| symbol.name() != *letter);
    let function = ["g", "h", "G"].into_iter().find(is_free).unwrap_or("g");
    let target = Target { problem, symbol: Symbol::new(name, Role::Constant), value, conditions, function };
    let (mut steps, mut fields) =
        (worked.steps, vec![("formula", Value::from(value)), ("conditions", conditions.to_vec().into())]);
    let (estimate, variance) = if value.has_parameter() {
        let estimate = target.by_invariance(&mut steps);
        let variance = target.by_delta_method(estimate.as_ref().ok(), &mut steps);
        (estimate, variance)
    } else {
        steps.push(
            Step::show("This does not depend on the parameters, so there is nothing to estimate.", &target.symbol)
                .equals(value)
                .unasserted()
                .answer(),
        );
        (Ok(value.clone()), Ok(Expr::zero()))
    };
    let why = estimate.as_ref().err().or(variance.as_ref().err()).cloned();
    fields.extend([
        ("mle", estimate.ok().into()),
        (
            "variance",
            variance.ok().and_then(|variance| evaluable(problem, &vec![vec![variance]]).concat().pop()).into(),
        ),
    ]);
    fields.extend(why.map(|why| ("why", why.into())));
    Report::new(text!("Estimating {}", &target.symbol), steps, Value::object(fields))
}

impl Target<'_> {
    pub fn used(&self) -> Vec<Symbol> {
        self.problem.model.parameters.iter().filter(|parameter| self.value.has(parameter)).cloned().collect()
    }

    pub fn hat(&self) -> Form {
        Form::accented(&self.symbol, Accent::Hat)
    }

    fn by_invariance(&self, steps: &mut Vec<Step>) -> Result<Expr, Text> {
        let (mle, context, used) = (self.problem.mle(), self.problem.context(), self.used());
        let definition = Form::label(self.function).at(&used).equals(self.value);
        let estimates: Vec<(Symbol, Expr)> = match &mle.outcome {
            Outcome::Closed(estimates) | Outcome::Implicit { estimates, .. } => estimates.clone(),
            Outcome::Interval(ranges) => ranges
                .iter()
                .filter(|(_, from, to)| from == to)
                .map(|(parameter, at, _)| (parameter.clone(), at.clone()))
                .collect(),
            Outcome::None(why) | Outcome::Unknown(why) => {
                let lack = if matches!(mle.outcome, Outcome::None(_)) {
                    "The parameters have no single estimate to put into {}."
                } else {
                    "No estimate of the parameters was found to put into {}."
                };
                steps.push(Step::say(text!(lack, definition)).answer());
                return Err(why.clone());
            }
        };
        // One estimate may be written in terms of another.
        let raw = estimates.iter().fold(self.value.clone(), |value, _| {
            if value.has_parameter() { value.substitute_all(&estimates) } else { value }
        });
        // Where each estimate is a mean or the like, the function keeps the form that it was given in.
        let is_bare = estimates
            .iter()
            .all(|(parameter, estimate)| !used.contains(parameter) || estimate.as_aggregate().is_some());
        let (estimate, hats) =
            (if is_bare { raw.clone() } else { context.simplify(&raw) }, &self.problem.model.parameters);
        let known = estimates.iter().filter(|(parameter, _)| used.contains(parameter));
        let known = Text::listing(
            known.map(|(parameter, estimate)| Form::hat(parameter).equals(Form::with_hats(estimate, hats))),
        );
        let reason =
            text!("Write {}. By invariance, the estimate of a function is that function of the estimate", definition);
        let reason = if known.is_empty() { reason.then(".") } else { reason.then(text!(", with {}.", known)) };
        let step = Step::show(reason, self.hat()).equals(Form::with_hats(self.value, hats));
        let needs = self.conditions.iter().map(|condition| Form::with_hats(condition, hats));
        let provisos = Text::listing(
            (!mle.provisos.is_empty()).then(|| proviso(&mle.provisos)).into_iter().chain(needs.map(Text::from)),
        );
        if estimate.has_parameter() || estimate.is_fault() {
            let step = if estimate.size() <= self.value.size() + 4 {
                step.equals(Form::with_hats(&estimate, hats))
            } else {
                step
            };
            steps.push(step.unasserted().answer());
            return Err(match mle.outcome {
                Outcome::Interval(_) => "the maximiser is not unique".into(),
                _ => "the estimate has no closed form; `fit` gives its value".into(),
            });
        }
        // A power of a parameter stays a power: (5/x̄)⁵.
        let is_power =
            self.value.base().as_symbol().is_some() && self.value.exponent().as_i64().is_some_and(|power| power > 1);
        let shown = match is_power {
            true => Form::of(&self.value.base().substitute_all(&estimates)).raised(self.value.exponent()),
            false => Form::from(&estimate),
        };
        steps.push(step.equals(shown).claiming(Claim::Equal(raw, estimate.clone())).provided(provisos).answer());
        Ok(estimate)
    }
}
