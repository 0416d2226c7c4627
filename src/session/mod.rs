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
use crate::derivation::{FailedStep, Report};
use crate::expr::Expr;
use crate::render::{Content, Entry, Fault};
use crate::syntax::ast::Statement;
use crate::syntax::{self, Parsed};
use crate::text;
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
        syntax::parse_program(source)
            .into_iter()
            .map_while(move |parsed| (!self.budget.is_interrupted()).then(|| self.run_statement(source, parsed)))
    }

    /// The value of a formula, read with the names that are in force.
    pub fn expression(&mut self, source: &str) -> Result<Expr, Box<Fault>> {
        self.budget.refill();
        let span = syntax::Span::new(0, source.len());
        let request = Request { state: &mut self.state, host: &*self.host, budget: &self.budget, source, span };
        let resolved = syntax::parse_expression(source).map_err(Failure::from).and_then(|node| request.resolve(&node));
        resolved
            .map(|resolved| resolved.value)
            .map_err(|failure| Box::new(Fault::new(source, failure.span, failure.message, failure.help)))
    }

    fn run_statement(&mut self, source: &str, parsed: Parsed) -> Entry {
        // A last net: a panic costs one statement, and not the session.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.content(source, &parsed))).unwrap_or_else(|_| {
            Err(Failure::new(parsed.span, "internal error: the statement could not be finished")
                .with_help("this is a fault in loglik"))
        });
        let content = match outcome {
            Ok(content) => content,
            Err(failure) => {
                if !self.is_interactive {
                    self.state.record_failure(&parsed);
                }
                match failure.is_not_found {
                    true => Content::Report(Report::not_found("", Vec::new(), failure.message)),
                    false => Content::Fault(fault(source, &parsed, failure)),
                }
            }
        };
        let (command, source) = (parsed.command.to_string(), parsed.span.text(source).to_string());
        Entry { command, line: parsed.line, source, declared: self.names(), content }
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
            report.check(problem.context().points()).map_err(|failed| failed_check(span, &failed))?;
            if let [block] = &problem.model.blocks[..] {
                report.abbreviate(&block.density, &self.names());
            }
        }
        Ok(Content::Report(report))
    }
}

/// Lines are counted from the statement's own, so that a long script is not read again for each error.
fn fault(source: &str, parsed: &Parsed, failure: Failure) -> Fault {
    let span = if failure.span.to(parsed.span) == parsed.span { failure.span } else { parsed.span };
    let lines = span.lines(source);
    let inside = syntax::Span::new(span.start - lines.start, span.end - lines.start);
    let further = syntax::Span::new(span.start - parsed.span.start, 0).line_and_column(parsed.span.text(source)).0;
    Fault { line: parsed.line + further - 1, ..Fault::new(lines.text(source), inside, failure.message, failure.help) }
}

fn failed_check(span: syntax::Span, FailedStep(step): &FailedStep) -> Failure {
    use crate::derivation::{Body, Form};
    let shown = match &step.body {
        Body::Chain(first, links) => Form::Relation(Box::new(first.clone()), links.clone()),
        Body::Lines(lines) => Form::List(lines.clone()),
        _ => Form::List(Vec::new()),
    };
    Failure::new(span, "internal error: a step failed its numerical check, so no answer is given").with_help(text!(
        "this is a fault in loglik; the step was: {} {}",
        &step.reason,
        shown
    ))
}
