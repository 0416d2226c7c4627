//! One statement being run: the state that it may read and change, and its names resolved.

use std::rc::Rc;

use super::handlers::data::LoadedData;
use super::resolve::{Resolved, Resolver, Scope};
use super::{Failure, Host, Outcome};
use crate::algebra::{Budget, Context, Facts};
use crate::expr::{Domain, Expr, Symbol};
use crate::inference::estimators::{Estimator, Named};
use crate::inference::{Problem, Quantity};
use crate::syntax::ast::{Name, Node, NodeKind};
use crate::syntax::{Parsed, Span};
use crate::text;

/// All of it goes when a new model comes.
#[derive(Clone, Default)]
pub struct State {
    pub problem: Option<Rc<Problem>>,
    pub scope: Scope,
    pub data: Option<LoadedData>,
    /// The line of the `data` statement that failed, if that was the last one.
    pub failed_data: Option<usize>,
    failed_model: Option<usize>,
}

impl State {
    pub fn new(problem: Problem, scope: Scope) -> Self {
        Self { problem: Some(Rc::new(problem)), scope, ..Self::default() }
    }

    /// Takes away what the statement would have replaced, so that nothing is answered from stale state.
    pub fn record_failure(&mut self, parsed: &Parsed) {
        match (parsed.command, &parsed.defines) {
            ("model", _) => *self = Self { failed_model: Some(parsed.start.line), ..Self::default() },
            ("data", _) => (self.data, self.failed_data) = (None, Some(parsed.start.line)),
            (_, Some(name)) => self.scope.withdraw(name, parsed.start.line),
            _ => {}
        }
    }
}

pub struct Request<'a> {
    pub state: &'a mut State,
    pub host: &'a dyn Host,
    pub budget: &'a Budget,
    pub source: &'a str,
    /// The whole statement.
    pub span: Span,
}

impl Request<'_> {
    /// An error that points at the whole statement.
    pub fn failure(&self, message: impl Into<crate::derivation::Text>) -> Failure {
        Failure::new(self.span, message)
    }

    pub fn problem(&self) -> Outcome<Rc<Problem>> {
        self.refuse_failed_model()?;
        self.state.problem.clone().ok_or_else(|| {
            self.failure("there is no model yet")
                .with_help("give one first, such as `X ~ Poisson(lambda)` or `pdf f(x; theta) = ... for x > 0`")
        })
    }

    fn refuse_failed_model(&self) -> Outcome<()> {
        match self.state.failed_model {
            Some(line) => Err(self.failure(format!("not run: it needs the model on line {line}, which failed"))),
            None => Ok(()),
        }
    }

    /// The data, if there are any. It is an error if the statement that should have given them failed.
    pub fn data(&self) -> Outcome<Option<&LoadedData>> {
        match (&self.state.data, self.state.failed_data) {
            (None, Some(line)) => Err(self.failure(format!("not run: it needs the data on line {line}, which failed"))),
            (data, _) => Ok(data.as_ref()),
        }
    }

    /// An expression, with `E`, `P`, `mle` and the like worked out. With no model, its names are free.
    pub fn resolve(&self, node: &Node) -> Outcome<Resolved> {
        self.resolver(node)?.resolve(node)
    }

    /// As `resolve`, but a lone moment that does not exist has the value `Constant::Undefined`, with its working.
    pub fn resolve_answer(&self, node: &Node) -> Outcome<Resolved> {
        self.resolver(node)?.resolve_answer(node)
    }

    /// A condition, such as `0 < p < 1`.
    pub fn condition(&self, node: &Node) -> Outcome<Resolved> {
        self.resolver(node)?.resolve_condition(node)
    }

    fn resolver(&self, node: &Node) -> Outcome<Resolver<'_>> {
        if self.state.failed_model.is_some() && super::resolve::names_in(node).iter().any(|used| !used.is_built_in()) {
            self.refuse_failed_model()?;
        }
        Ok(Resolver::new(&self.state.scope, self.source).asking(self.state.problem.as_deref()))
    }

    /// With no model, the context in which the symbols of these values are free real numbers.
    pub fn free_context(&self, values: &[&Expr]) -> Context {
        let mut facts = Facts::default();
        values.iter().flat_map(|value| value.symbols()).for_each(|symbol| facts.declare(&symbol, Domain::default()));
        Context::new(facts, self.budget)
    }

    /// A function of the parameters and constants.
    pub fn target(&self, node: &Node) -> Outcome<Resolved> {
        self.problem()?;
        let target = self.resolve(node)?;
        if target.value.has_data() {
            return Err(Failure::new(
                node.span,
                text!("{} depends on the data, so it cannot be estimated", &target.form),
            )
            .with_help(match &node.kind {
                NodeKind::Apply { name, .. } if name.text == "median" => {
                    "`median(X)` is the sample's median; for the distribution's, write `quantile(X, 1/2)`"
                }
                NodeKind::Apply { name, .. } if name.text == "mean" => {
                    "`mean(X)` is the sample's mean; for the distribution's, write `E[X]`"
                }
                _ => "give a function of the parameters, such as `E[X]`; a statistic is studied with `estimator`",
            }));
        }
        Ok(target)
    }

    /// A function of the data and constants.
    pub fn statistic(&self, node: &Node) -> Outcome<Resolved> {
        self.problem()?;
        let statistic = self.resolve(node)?;
        match statistic.value.symbols().iter().find(|symbol| symbol.is_parameter()) {
            Some(parameter) => {
                Err(Failure::new(node.span, text!("a statistic cannot depend on the parameter {}", parameter))
                    .with_help("use only the data and `known` constants"))
            }
            None => Ok(statistic),
        }
    }

    /// A statistic with what it estimates: a name that `estimator` gave, or `mle(...)` or `mom(...)`.
    pub fn estimator(&self, node: &Node) -> Outcome<Estimator> {
        self.problem()?;
        self.resolver(node)?.estimator(node)
    }

    /// The parameter that is written here: `theta`, or `sigma^2`.
    pub fn parameter(&self, node: &Node) -> Outcome<Symbol> {
        let parameters = &self.problem()?.model.parameters;
        self.resolve(node)?.value.as_symbol().filter(|symbol| symbol.is_parameter()).cloned().ok_or_else(|| {
            Failure::new(node.span, "this is not a parameter of the model")
                .with_help(text!("the model has {}", crate::derivation::Text::listing(parameters)))
        })
    }

    /// The symbol of this name. For `sigma`, where the parameter is `sigma^2`, it is that parameter.
    pub fn symbol(&self, name: &Name) -> Outcome<Symbol> {
        let value = self.resolve(&Node { kind: NodeKind::Name(name.text.clone()), span: name.span })?.value;
        let symbol = value.base().as_symbol().filter(|symbol| symbol.name().eq_ignore_ascii_case(&name.text));
        symbol.cloned().ok_or_else(|| Failure::new(name.span, format!("`{}` has a fixed value here", name.text)))
    }

    /// Gives a name to a target or an estimator, in place of any earlier quantity of that name.
    pub fn define(&mut self, name: &Name, value: Expr, kind: crate::inference::QuantityKind) -> Outcome<()> {
        self.state.scope.define(Quantity { name: name.text.clone(), value, kind }, name.span)
    }

    /// What `estimate` and `estimator` have named, oldest first.
    pub fn quantities(&self) -> &[Quantity] {
        self.state.scope.quantities()
    }
}

impl Resolved {
    pub fn named(&self) -> Named {
        Named { shown: self.form.clone(), value: self.value.clone() }
    }
}
