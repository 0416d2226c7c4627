//! Answers that stand in an expression by name: `mle(theta)`, `loglik`, `score`, and the density's own `f(2)`.

use super::Resolver;
use crate::derivation::{Accent, Form, Label, Text};
use crate::expr::{Expr, Symbol};
use crate::inference::estimators::{self, Estimator, Named};
use crate::inference::{Problem, QuantityKind};
use crate::session::{Failure, Outcome};
use crate::syntax::Span;
use crate::syntax::ast::{Name, Node, NodeKind};
use crate::text;

impl<'a> Resolver<'a> {
    /// A statistic with what it estimates.
    pub fn estimator(&mut self, node: &Node) -> Outcome<Estimator> {
        let node = node.unbracketed();
        if let NodeKind::Apply { name, arguments } = &node.kind
            && let ("mle" | "mom" | "hat", [target], false) =
                (name.text.as_str(), arguments.as_slice(), self.is_value(&name.text))
        {
            let (shown, value) = self.form_and_value(target)?;
            let estimate = self.estimate_of(shown.clone(), &name.text, node.span)?;
            let statistic = Named { value: self.sound_value(&estimate, node.span)?, shown: estimate };
            return Ok(Estimator { statistic, target: Named { shown, value } });
        }
        let (shown, value) = self.form_and_value(node)?;
        let target = match &node.kind {
            NodeKind::Name(name) => match self.scope.quantity(name).map(|quantity| &quantity.kind) {
                Some(QuantityKind::Estimator { target, target_value }) => Some((target.clone(), target_value.clone())),
                Some(QuantityKind::Target) => None,
                None => self.target_of_estimate(name, node.span)?,
            },
            _ => None,
        };
        let (target_shown, target_value) = target.ok_or_else(|| {
            Failure::new(node.span, "it is not said what this estimates")
                .with_help("name it first with `estimator T = ... for theta`, or write `mle(theta)`")
        })?;
        Ok(Estimator { statistic: Named { shown, value }, target: Named { shown: target_shown, value: target_value } })
    }

    /// What `mle` or `thetahat` estimates.
    fn target_of_estimate(&mut self, name: &str, span: Span) -> Outcome<Option<(Form, Expr)>> {
        let form = match name.strip_suffix("hat") {
            Some(stem) if !self.is_declared(name) => self.name(stem.trim_end_matches('_'), span)?,
            _ if matches!(name, "mle" | "mom") => self.only_parameter(name, span)?.into(),
            _ => return Ok(None),
        };
        Ok(form.lower().map(|value| (form, value)))
    }

    fn only_parameter(&self, word: &str, span: Span) -> Outcome<&'a Symbol> {
        match self.problem(word, span)?.model.parameters.as_slice() {
            [only] => Ok(only),
            several => Err(Failure::new(span, format!("`{word}` is one value only when there is one parameter"))
                .with_help(text!(
                    "the model has {}; write `mle(...)` or `diff(loglik, ...)` with one of them",
                    Text::listing(several)
                ))),
        }
    }

    /// The target with each parameter replaced by its estimate.
    pub(super) fn estimate_of(&mut self, target: Form, word: &str, span: Span) -> Outcome<Form> {
        let problem = self.problem(word, span)?;
        let value = self.sound_value(&target, span)?;
        if value.has_data() || !value.has_parameter() {
            return Err(Failure::new(span, format!("`{word}` takes a function of the parameters")));
        }
        let (accent, estimates) = match word {
            "mom" => (Accent::Tilde, estimators::moment_estimates(problem)),
            _ => (Accent::Hat, closed_estimates(problem)),
        };
        let estimate =
            estimates.map(|estimates| value.substitute_all(&estimates)).filter(|value| !value.has_parameter());
        let estimate = estimate.ok_or_else(|| {
            Failure::not_found(span, text!("The estimate of {} has no closed form that was found.", &target))
        })?;
        let shown = match &target {
            Form::Symbol(symbol) => Form::accented(symbol, accent),
            Form::Means(named, _) if matches!(**named, Form::Label(_)) => {
                let Form::Label(label) = &**named else { return Ok(estimate.into()) };
                Form::Label(Label { accent: Some(accent), ..label.clone() })
            }
            _ => Form::words(word).at([target]),
        };
        Ok(shown.meaning(&estimate))
    }

    /// `loglik`, `score` and the other answers that can stand in an expression by name.
    pub(super) fn answer_named(&mut self, word: &str, span: Span) -> Option<Outcome<Form>> {
        if !matches!(word, "likelihood" | "loglik" | "score" | "hessian" | "mle" | "mom") {
            return None;
        }
        Some(self.problem(word, span).and_then(|problem| {
            let (label, value) = match word {
                "likelihood" => {
                    let likelihood = problem.likelihood();
                    (Form::label("L"), &likelihood.product * Expr::and(likelihood.support.clone()).indicator())
                }
                "loglik" => (Form::label("ell"), problem.likelihood().log.clone()),
                "score" => self
                    .only_parameter(word, span)
                    .map(|_| (Form::primed("ell", 1), problem.likelihood().score[0].clone()))?,
                "hessian" => self
                    .only_parameter(word, span)
                    .map(|_| (Form::primed("ell", 2), problem.hessian().0[0][0].clone()))?,
                _ => return self.estimate_of(self.only_parameter(word, span)?.into(), word, span),
            };
            Ok(label.at(&problem.model.parameters).meaning(&value))
        }))
    }

    /// `f(2)` or `loglik(1/2)`: the density at values of its variables, or an answer at values of the parameters.
    pub(super) fn density_at(&mut self, name: &Name, arguments: &[Node], span: Span) -> Option<Outcome<Form>> {
        let model = &self.problem?.model;
        let (function, mut symbols): (Expr, Vec<Symbol>) = match self.answer_named(&name.text, span) {
            Some(Ok(answer)) => (answer.lower()?, Vec::new()),
            Some(failure) => return Some(failure),
            None => {
                let block = model.blocks.iter().find(|block| block.name == name.text)?;
                let inside = block.variables.iter().map(|variable| variable.domain.contains(&variable.symbol.expr()));
                let inside = Expr::and(inside.chain(block.constraints.iter().cloned()));
                let symbols = block.variables.iter().map(|variable| variable.symbol.clone()).collect();
                (Expr::cases([(block.density.clone(), inside)]), symbols)
            }
        };
        if arguments.len() != symbols.len() {
            symbols.extend(model.parameters.iter().cloned());
        }
        (arguments.len() == symbols.len()).then(|| {
            let pairs = arguments.iter().map(|node| self.form_and_value(node)).collect::<Outcome<Vec<_>>>()?;
            let (forms, values): (Vec<Form>, Vec<Expr>) = pairs.into_iter().unzip();
            if let Some(row) = values.iter().position(|value| function.has_aggregate() && value.free_block().is_some())
            {
                return Err(Failure::new(
                    arguments[row].span,
                    "this has a value for each observation, so it cannot stand for a parameter",
                ));
            }
            let value = function.substitute_all(&symbols.into_iter().zip(values).collect::<Vec<_>>());
            self.bounded(Form::words(&name.text).at(forms).meaning(&value), span)
        })
    }
}

fn closed_estimates(problem: &Problem) -> Option<Vec<(Symbol, Expr)>> {
    use crate::inference::mle::Outcome;
    match &problem.mle().outcome {
        Outcome::Closed(estimates) | Outcome::Implicit { estimates, .. } => Some(estimates.clone()),
        _ => None,
    }
}
