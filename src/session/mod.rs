//! Names, state, and running one statement.

mod dispatch;
mod failure;
mod handlers;
mod host;
mod model;
mod request;
mod resolve;

pub use host::{DataSource, Host, NoFiles};

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::algebra::Budget;
use crate::derivation::Report;
use crate::expr::Expr;
use crate::render::{Content, Entry, Fault};
use crate::stack;
use crate::syntax::ast::Statement;
use crate::syntax::{self, Parsed, Place};
use failure::{Failure, Outcome};
use request::{Request, State};

/// Runs statements, and remembers the model, its data and the quantities that were named.
pub struct Session {
    host: Box<dyn Host>,
    interrupt: Arc<AtomicBool>,
    budget: Budget,
    state: State,
    is_interactive: bool,
}

impl Session {
    /// A session for a script. After a statement fails, those that need it are refused.
    pub fn new(host: impl Host + 'static) -> Self {
        let interrupt = Arc::<AtomicBool>::default();
        let budget = Budget::new(interrupt.clone());
        Self { host: Box::new(host), interrupt, budget, state: State::default(), is_interactive: false }
    }

    /// A session for someone who sees each error at once. A statement that fails changes nothing.
    pub fn interactive(host: impl Host + 'static) -> Self {
        Self { is_interactive: true, ..Self::new(host) }
    }

    /// Setting this stops the statement that is running, and drops the rest of its text.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.interrupt.clone()
    }

    /// The names that the model and the named quantities have declared.
    pub fn names(&self) -> Vec<String> {
        self.state.scope.names().map(String::from).collect()
    }

    /// The names of functions and distributions, which are always there.
    pub fn built_in_names() -> Vec<&'static str> {
        resolve::built_in_names().chain(crate::probability::model::catalogue::family_names()).collect()
    }

    /// Runs the statements of a text, each when its entry is asked for.
    pub fn run<'a>(&'a mut self, source: &'a str) -> impl Iterator<Item = Entry> + 'a {
        self.interrupt.store(false, Ordering::Relaxed);
        let mut statements = syntax::parse_program(source);
        std::iter::from_fn(move || {
            stack::with_room(|| {
                let parsed = statements.next().filter(|_| !self.budget.is_interrupted())?;
                Some(self.run_statement(source, parsed))
            })
        })
    }

    /// The value of a formula, read with the names that are in force.
    #[doc(hidden)]
    pub fn expression(&mut self, source: &str) -> Result<Expr, Box<Fault>> {
        self.budget.refill();
        let span = syntax::Span::new(0, source.len());
        let request = Request { state: &mut self.state, host: &*self.host, budget: &self.budget, source, span };
        let resolved = syntax::parse_expression(source).map_err(Failure::from).and_then(|node| request.resolve(&node));
        resolved
            .map(|resolved| resolved.value)
            .map_err(|failure| Box::new(failure.into_fault(source, span, Place::START)))
    }

    fn run_statement(&mut self, source: &str, parsed: Parsed) -> Entry {
        // A statement can be interrupted, or fail its check, after it has changed the state.
        let before = self.is_interactive.then(|| self.state.clone());
        // A last net: a panic costs one statement, and not the session.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.content(source, &parsed))).unwrap_or_else(|_| {
            Err(Failure::new(parsed.span, "internal error: the statement could not be finished")
                .with_help("this is a fault in loglik"))
        });
        let content = match outcome {
            Ok(content) => content,
            Err(failure) => {
                match before {
                    Some(state) => self.state = state,
                    None => self.state.record_failure(&parsed),
                }
                match failure.is_not_found {
                    true => Content::Report(Report::not_found("", Vec::new(), failure.message)),
                    false => Content::Fault(failure.into_fault(source, parsed.span, parsed.start)),
                }
            }
        };
        let (command, source) = (parsed.command.to_string(), parsed.span.text(source).to_string());
        Entry { command, line: parsed.start.line, source, declared: self.names(), content }
    }

    fn content(&mut self, source: &str, parsed: &Parsed) -> Outcome<Content> {
        let statement = parsed.statement.as_ref().map_err(Clone::clone)?;
        if let Statement::Prose(prose) = statement {
            return Ok(Content::Prose(prose.clone()));
        }
        self.budget.refill();
        let (host, budget, span) = (&*self.host, &self.budget, parsed.span);
        let mut request = Request { state: &mut self.state, host, budget, source, span };
        let report = dispatch::dispatch(&mut request, statement);
        if budget.is_interrupted() {
            return Err(Failure::new(span, "interrupted"));
        }
        let mut report = report?;
        if let Some(problem) = &self.state.problem {
            report.check(problem.context().points()).map_err(|failed| Failure::failed_check(span, &failed))?;
            if let [block] = &problem.model.blocks[..] {
                report.abbreviate(&block.density, &self.names());
            }
        }
        Ok(Content::Report(report))
    }
}
