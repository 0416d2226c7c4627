//! The parts of an expression that are questions to the model: `E`, `Var`, `P` and their kind.

use super::conditions::is_condition;
use super::{Binding, Resolver, names_in, root};
use crate::derivation::{Form, Operator};
use crate::expr::{Expr, Relation, Symbol};
use crate::inference::Problem;
use crate::inference::estimators::{self, Named};
use crate::probability::model::Model;
use crate::probability::sampling::{self, Worked};
use crate::session::{Failure, Outcome};
use crate::syntax::Span;
use crate::syntax::ast::{Node, NodeKind};
use crate::text;

pub fn is_operator(shown: &Form) -> bool {
    matches!(shown, Form::Operator(..)) || matches!(shown, Form::Apply(name, _) if **name == Form::words("quantile"))
}

fn worded(name: &str, arguments: Vec<Form>) -> Form {
    Form::words(name).at(arguments.into_iter().map(Form::random))
}

impl<'a> Resolver<'a> {
    pub(super) fn problem(&self, what: &str, span: Span) -> Outcome<&'a Problem> {
        self.problem.ok_or_else(|| match self.has_free_names {
            true => Failure::new(span, format!("`{what}` needs a model, and there is none yet"))
                .with_help("give one first, such as `X ~ Poisson(lambda)`"),
            false => Failure::new(span, format!("`{what}` is a question about a model, so it cannot be part of one")),
        })
    }

    pub(super) fn operator(&mut self, word: &str, arguments: &[Node], span: Span) -> Outcome<Form> {
        let problem = self.problem(word, span)?;
        if matches!(word, "mle" | "hat" | "mom") {
            let target = self.form(&arguments[0])?;
            return self.estimate_of(target, word, span);
        }
        let was_random = self.is_random;
        let values = self.values_beside_variables(&problem.model, arguments);
        let form = match values.is_empty() {
            true => self.moment(problem, word, arguments, span),
            false => self.moment_at_values(problem, &values, word, arguments, span),
        }?;
        self.is_random = was_random || form.lower().is_some_and(|value| value.has_data());
        Ok(form)
    }

    /// The variables that are written both ways, as in `P(X <= x)`, where the small letter is a fixed value.
    fn values_beside_variables(&self, model: &Model, arguments: &[Node]) -> Vec<Symbol> {
        let uses: Vec<_> = arguments.iter().flat_map(names_in).collect();
        let is_written = |symbol: &Symbol, as_random: bool| {
            uses.iter().any(|used| match self.scope.binding(used.text.split('_').next().unwrap_or_default()) {
                Some(Binding::Random(own)) => as_random && own == symbol,
                Some(Binding::Symbol(own)) => !as_random && own == symbol && used.text == own.name(),
                _ => false,
            })
        };
        let variables = model.blocks.iter().flat_map(|block| &block.variables).map(|variable| &variable.symbol);
        let is_free = |symbol: &Symbol| self.locals.iter().all(|(local, _)| local != symbol.name());
        variables
            .filter(|symbol| is_free(symbol) && is_written(symbol, true) && is_written(symbol, false))
            .cloned()
            .collect()
    }

    /// Works in a model with one more constant for each value, which ranges over the support.
    fn moment_at_values(
        &mut self,
        problem: &Problem,
        variables: &[Symbol],
        word: &str,
        arguments: &[Node],
        span: Span,
    ) -> Outcome<Form> {
        let (model, mut facts) = (&problem.model, problem.context().facts().clone());
        let (mut constants, mut back) = (model.constants.clone(), Vec::new());
        for variable in variables {
            let value = Symbol::dummy(variable.name());
            let domain = facts.domain(variable);
            self.conditions.push(domain.between_ends(&variable.expr()));
            facts.declare(&value, domain);
            self.locals.push((variable.name().to_string(), value.clone()));
            constants.push(value.clone());
            back.push((value, variable.expr()));
        }
        self.conditions.retain(|condition| condition.truth().is_none());
        let context = crate::algebra::Context::new(facts, problem.context().budget());
        let (blocks, parameters, space) = (model.blocks.clone(), model.parameters.clone(), model.space.clone());
        let wider = Problem::new(Model::new(blocks, parameters, constants, space, context));
        let first_step = self.steps.len();
        let form = self.moment(&wider, word, arguments, span);
        self.locals.truncate(self.locals.len() - variables.len());
        for step in &mut self.steps[first_step..] {
            step.check(wider.context().points()).map_err(|failed| Failure::failed_check(span, &failed))?;
        }
        Ok(match form? {
            Form::Means(shown, value) => shown.meaning(&value.substitute_all(&back)),
            other => other,
        })
    }

    fn moment(&mut self, problem: &Problem, word: &str, arguments: &[Node], span: Span) -> Outcome<Form> {
        let model = &problem.model;
        self.refuse_sample_variance(word, &arguments[0], span)?;
        let (shown, worked) = match word {
            "bias" | "Bias" | "mse" | "MSE" => {
                let estimator = self.estimator(&arguments[0])?;
                let (name, worked) = match word.eq_ignore_ascii_case("bias") {
                    true => ("bias", estimators::bias(problem, &estimator)),
                    false => ("MSE", estimators::mse(problem, &estimator)),
                };
                (worded(name, vec![estimator.statistic.shown]), worked)
            }
            "quantile" => {
                let ((form, value), (level_form, level)) =
                    (self.form_and_value(&arguments[0])?, self.form_and_value(&arguments[1])?);
                if level.has_data() || model.context.decide(&Expr::and([level.above(0), level.below(1)])) == Some(false)
                {
                    return Err(Failure::new(arguments[1].span, "the level of a quantile lies between 0 and 1"));
                }
                (worded(word, vec![form, level_form]), sampling::quantile(model, &value, &level))
            }
            "Cov" | "cov" | "Corr" => {
                let (first, second) = (self.form_and_value(&arguments[0])?, self.form_and_value(&arguments[1])?);
                let covariance = |a: &(Form, Expr), b: &(Form, Expr)| {
                    sampling::covariance_of(model, &as_named(&a.0, &a.1), &as_named(&b.0, &b.1))
                };
                let shown = Form::Operator(Operator::Covariance, vec![first.0.clone(), second.0.clone()]);
                let both = self.record(shown, covariance(&first, &second), span)?;
                if word != "Corr" {
                    return Ok(both);
                }
                let mut variance = |of: &(Form, Expr)| {
                    self.record(Form::Operator(Operator::Variance, vec![of.0.clone()]), covariance(of, of), span)
                };
                let spreads = Form::product_of([variance(&first)?, variance(&second)?]);
                let value = self.sound_value(&both.divided_by(root(spreads)), span)?;
                return Ok(worded(word, vec![first.0, second.0]).meaning(&value));
            }
            "SD" | "sd" => return self.moment(problem, "Var", arguments, span).map(root),
            _ => self.plain_or_conditional(problem, word, arguments)?,
        };
        self.record(shown, worked, span)
    }

    /// Keeps the working of an operator and what it needs, and gives the operator with its value.
    fn record(&mut self, shown: Form, worked: Option<Worked>, span: Span) -> Outcome<Form> {
        let Worked { value, steps, conditions } =
            worked.ok_or_else(|| Failure::not_found(span, text!("No closed form was found for {}.", &shown)))?;
        self.steps.extend(steps);
        for condition in conditions {
            if !self.conditions.contains(&condition) {
                self.conditions.push(condition);
            }
        }
        Ok(shown.meaning(&value))
    }

    /// `var(x)` is the sample variance in R, and the variance of the distribution in a textbook.
    fn refuse_sample_variance(&self, word: &str, argument: &Node, span: Span) -> Outcome<()> {
        let is_value =
            |name: &str| matches!(self.scope.binding(name), Some(Binding::Symbol(symbol)) if symbol.row_of().is_some());
        if matches!(word, "var" | "sd" | "cov") && names_in(argument).iter().any(|used| is_value(used.text)) {
            return Err(Failure::new(span, format!("`{word}` of the data is ambiguous")).with_help(
                "write `Var[X]` for the distribution's variance, or `sum((x - mean(x))^2)/(n - 1)` for the sample's",
            ));
        }
        Ok(())
    }

    /// `E`, `Var` or `P`, with or without `given`.
    fn plain_or_conditional(
        &mut self,
        problem: &Problem,
        word: &str,
        arguments: &[Node],
    ) -> Outcome<(Form, Option<Worked>)> {
        let (mut subjects, mut givens): (Vec<&Node>, Vec<&Node>) = (arguments.iter().collect(), Vec::new());
        if let Some(Node { kind: NodeKind::Given { subject, conditions }, .. }) = arguments.last() {
            subjects[arguments.len() - 1] = subject;
            for given in conditions {
                givens.extend(if let NodeKind::List(items) = &given.kind {
                    items
                } else {
                    std::slice::from_ref(given)
                });
            }
        }
        let operator = match word {
            "E" => Operator::Expectation,
            "Var" | "var" => Operator::Variance,
            _ => Operator::Probability,
        };
        let form =
            if operator == Operator::Probability { self.conjunction(subjects)? } else { self.form(subjects[0])? };
        let value = self.sound_value(&form, arguments[0].span)?;
        if givens.is_empty() {
            let (model, named) = (&problem.model, as_named(&form, &value));
            let worked = match operator {
                Operator::Expectation => sampling::mean_of(model, &named),
                Operator::Variance => sampling::covariance_of(model, &named, &named),
                _ => sampling::probability(model, &value),
            };
            return Ok((Form::Operator(operator, vec![form]), worked));
        }
        let (mut given_forms, mut given_values) = (Vec::new(), Vec::new());
        for node in givens {
            let (form, value) = self.lowered(node, if is_condition(node) { Self::condition } else { Self::form })?;
            given_forms.push(form);
            given_values.push(value);
        }
        let given = Form::Given(Box::new(form), Box::new(Form::one_or(given_forms, Form::List)));
        let shown = Form::Operator(operator, vec![given]);
        let mean = |of: &Expr| conditional_mean(problem, of, &given_values);
        let worked = match operator {
            Operator::Expectation => mean(&value),
            Operator::Variance => mean(&value.pow(2))
                .zip(mean(&value))
                .map(|(square, first)| combined(&shown, problem, &square.value - first.value.pow(2), [square, first])),
            _ => mean(&value.indicator()),
        };
        Ok((shown, worked))
    }
}

/// A statistic for working to be shown on: under its name if it has one, and else written out.
fn as_named(form: &Form, value: &Expr) -> Named {
    if matches!(form, Form::Means(..)) { Named { shown: form.clone(), value: value.clone() } } else { value.into() }
}

/// The mean given statistics, given values of statistics, or given an event.
fn conditional_mean(problem: &Problem, of: &Expr, givens: &[Expr]) -> Option<Worked> {
    let stated_value = |given: &Expr| match given.as_relation() {
        Some((statistic, Relation::Equal, value)) if !value.has_data() => Some((statistic.clone(), value.clone())),
        _ => (!given.is_condition()).then(|| (given.clone(), given.clone())),
    };
    let is_event = givens.iter().all(Expr::is_condition);
    let by_statistics = givens.iter().map(stated_value).collect::<Option<Vec<_>>>().and_then(|stated| {
        let statistics: Vec<Expr> = stated.iter().map(|(statistic, _)| statistic.clone()).collect();
        let mut worked = estimators::conditional_expectation(problem, of, &statistics)?;
        for part in worked.conditions.iter_mut().chain([&mut worked.value]) {
            stated.iter().for_each(|(statistic, value)| *part = part.replace(statistic, value));
        }
        (!is_event || !worked.value.has_data()).then_some(worked)
    });
    if by_statistics.is_some() || !is_event {
        return by_statistics;
    }
    let event = Expr::and(givens.iter().cloned());
    let chance = sampling::probability(&problem.model, &event).filter(|chance| !chance.value.is_zero())?;
    let joint = match of.as_call(crate::expr::Function::Ind) {
        Some([other]) => sampling::probability(&problem.model, &Expr::and([other.clone(), event.clone()])),
        _ => sampling::expectation(&problem.model, &(of * event.indicator())),
    }?;
    let shown = Form::expectation(Form::Given(Box::new(of.into()), Box::new(event.into())));
    Some(combined(&shown, problem, &joint.value / &chance.value, [joint, chance]))
}

/// The working of two parts, and then of the value that is made from them.
fn combined(shown: &Form, problem: &Problem, value: Expr, parts: [Worked; 2]) -> Worked {
    let simplest = problem.context().simplify(&value);
    let (mut steps, mut conditions) = (Vec::new(), Vec::new());
    for part in parts {
        steps.extend(part.steps);
        conditions.extend(part.conditions);
    }
    steps.push(crate::derivation::Step::show("Put the two together.", shown).equals(value).equals(&simplest));
    Worked { value: simplest, steps, conditions }
}
