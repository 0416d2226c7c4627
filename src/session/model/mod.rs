//! From a model statement to a checked model, its names and its echo.

mod declarations;
mod echo;
mod formula;
mod named;
mod parameters;
mod subjects;
mod tidy;

use super::request::State;
use super::resolve::{Binding, Resolver, Scope};
use super::{Failure, Outcome, Request};
use crate::derivation::Report;
use crate::expr::{Expr, Symbol};
use crate::inference::Problem;
use crate::probability::model::{
    Defect, Draft, DraftBlock, Measure, Model, assemble, is_equation, is_plainly_false, listed_values,
};
use crate::syntax::Span;
use crate::syntax::ast::{Law, ModelSyntax, Node, SampleSyntax};
use crate::text;
use declarations::Declarations;
use named::ChosenEntry;
use subjects::{is_declaration_only, subjects};

pub fn declare(request: &mut Request, syntax: &ModelSyntax) -> Outcome<Report> {
    if syntax.samples.len() > Expr::MAX_BLOCKS {
        return Err(request.failure(format!("too many samples: the limit is {}", Expr::MAX_BLOCKS)));
    }
    let choose = |sample: &SampleSyntax| match &sample.law {
        Law::Named(law) => ChosenEntry::of(law, sample.span).map(Some),
        Law::Formula(_) => Ok(None),
    };
    let entries = syntax.samples.iter().map(choose).collect::<Outcome<Vec<_>>>()?;
    let names = Declarations::of(syntax, &entries, request.source)?;
    let (mut blocks, mut laws) = (Vec::new(), Vec::new());
    for (index, (sample, entry)) in syntax.samples.iter().zip(&entries).enumerate() {
        let (block, law) = match (&sample.law, entry) {
            (Law::Named(law), Some(entry)) => {
                entry.expand(law, &names, index, request.source).map(|(block, law)| (block, Some(law)))?
            }
            (Law::Formula(law), _) => (formula::draft(law, sample, &names, index, request.source)?, None),
            _ => continue,
        };
        blocks.push(block);
        laws.push(law);
    }
    let assumptions = sort_conditions(syntax, &names, &mut blocks, request.source)?;
    for (sample, block) in syntax.samples.iter().zip(&mut blocks) {
        super::resolve::check_density(&block.block.density, sample.span)?;
        formula::settle_support(block, sample)?;
        check_clauses(sample, block)?;
    }
    check_parameters_appear(&names, &blocks)?;
    let parameters = names.parameters.iter().map(|(symbol, _)| symbol.clone()).collect();
    let ranged = ranged_symbols(syntax, &names.scope);
    let draft = Draft { blocks, parameters, constants: names.constants.clone(), assumptions, ranged };
    let conditions_span = syntax.space.iter().chain(&syntax.known).map(|node| node.span).reduce(Span::to);
    let assembled = assemble(draft, request.budget).map_err(|(block, Defect { message, help })| {
        let span = block.map(|index| syntax.samples[index].span).or(conditions_span);
        Failure::new(span.unwrap_or(request.span), message).with_help(help)
    })?;
    check_parameters_survive(&names, &assembled.model)?;
    let mut report = echo::echo(&assembled, &laws, &names.values);
    report.check(assembled.model.context.points()).map_err(|failed| Failure::failed_check(request.span, &failed))?;
    *request.state = State::new(Problem::new(assembled.model), names.scope);
    Ok(report)
}

/// The symbols that `where` gives a range. As a condition, `-inf < mu < inf` would say nothing.
fn ranged_symbols(syntax: &ModelSyntax, scope: &Scope) -> Vec<Symbol> {
    let conditions = syntax.space.iter().filter(|node| !is_declaration_only(node));
    let symbol = |used: super::resolve::NameUse| match scope.binding(used.text)? {
        Binding::Symbol(symbol) if !symbol.is_data() => Some(symbol.clone()),
        _ => None,
    };
    conditions.flat_map(subjects).filter_map(symbol).collect()
}

/// Gives each block the conditions on its variables, in whichever clause they stand, and returns the others.
fn sort_conditions(
    syntax: &ModelSyntax,
    names: &Declarations,
    blocks: &mut [DraftBlock],
    source: &str,
) -> Outcome<Vec<Expr>> {
    let mut assumptions = Vec::new();
    let of_samples = syntax.samples.iter().flat_map(|sample| sample.support.iter().chain(&sample.given));
    for node in syntax.known.iter().chain(&syntax.space).chain(of_samples) {
        if is_declaration_only(node) {
            if Resolver::new(&names.scope, source).value(node)?.has_data() {
                let name = node.span.text(source);
                return Err(Failure::new(
                    node.span,
                    format!("this says nothing of `{name}`: a condition binds only the names in it"),
                )
                .with_help("give each variable its own, as in `for x > 0, y > 0`"));
            }
            continue;
        }
        let condition = condition_of(node, &names.scope, source)?;
        if condition.truth() == Some(true) {
            note_whole_line(node, names, blocks);
        } else if let Some(block) = owner(&condition, blocks, node.span)? {
            check_support_clause(syntax, block, node)?;
            blocks[block].support.push(condition);
        } else if condition.conjuncts().iter().any(is_plainly_false) {
            let what = if is_support(syntax, node) { "support" } else { "parameter space" };
            return Err(Failure::new(node.span, format!("the {what} is empty: this condition never holds")));
        } else {
            refuse_equation(&condition, node.span)?;
            assumptions.push(condition);
        }
    }
    for (sample, block) in syntax.samples.iter().zip(blocks) {
        for node in &sample.truncation {
            let condition = condition_of(node, &names.scope, source)?;
            if !block.block.variables.iter().any(|variable| condition.has(&variable.symbol)) {
                return Err(Failure::new(node.span, "truncation is a condition on the sample's own variable")
                    .with_help("write, for example, `truncated to x >= 1`"));
            }
            block.truncation.push(condition);
        }
    }
    Ok(assumptions)
}

fn is_support(syntax: &ModelSyntax, node: &Node) -> bool {
    syntax.samples.iter().any(|sample| sample.support.iter().any(|own| own.span == node.span))
}

/// `for -inf < x < inf` says nothing as a condition, but does say that the default support is not meant.
fn note_whole_line(node: &Node, names: &Declarations, blocks: &mut [DraftBlock]) {
    let mentioned = super::resolve::names_in(node);
    for (block, sample) in blocks.iter_mut().zip(&names.samples) {
        if sample
            .variables
            .iter()
            .any(|symbol| mentioned.iter().any(|used| used.text.eq_ignore_ascii_case(symbol.name())))
        {
            block.support.push(Expr::boolean(true));
        }
    }
}

fn condition_of(node: &Node, scope: &Scope, source: &str) -> Outcome<Expr> {
    let condition = Resolver::new(scope, source).resolve_condition(node)?.value;
    if condition.has_aggregate() || condition.symbols().iter().any(is_single) {
        return Err(Failure::new(node.span, "a condition of a model is about one observation, not the whole sample"));
    }
    Ok(condition)
}

fn is_single(symbol: &Symbol) -> bool {
    matches!(symbol.role(), crate::expr::Role::Single { .. })
}

/// The block whose variables the condition is about.
fn owner(condition: &Expr, blocks: &[DraftBlock], span: Span) -> Outcome<Option<usize>> {
    let mentions = |draft: &DraftBlock| draft.block.variables.iter().any(|variable| condition.has(&variable.symbol));
    let mut owners = blocks.iter().enumerate().filter(|(_, draft)| mentions(draft)).map(|(index, _)| index);
    match (owners.next(), owners.next()) {
        (Some(_), Some(_)) => {
            Err(Failure::new(span, "this ties two samples together, but samples joined by `also` are independent"))
        }
        (None, _) if condition.has_data() => {
            Err(Failure::new(span, "a censoring indicator is 0 or 1, and takes no condition"))
        }
        (owner, _) => Ok(owner),
    }
}

fn check_support_clause(syntax: &ModelSyntax, block: usize, node: &Node) -> Outcome<()> {
    match &syntax.samples[block].law {
        Law::Named(law) => Err(Failure::new(node.span, format!("`{}` has a support of its own", law.family.text))
            .with_help("leave this out, or give it after `truncated to` if only these values are seen")),
        Law::Formula(_) => Ok(()),
    }
}

/// An equation would leave the space with no interior.
fn refuse_equation(condition: &Expr, span: Span) -> Outcome<()> {
    let is_value = |part: &Expr| listed_values(part).is_some_and(|(symbol, _)| !symbol.is_parameter());
    match condition.conjuncts().iter().find(|part| is_equation(part) && !is_value(part)) {
        Some(equation) => Err(Failure::new(span, text!("{} fixes one name in terms of the others", equation))
            .with_help(
                "solve it for that name and write the model without it; a fixed value is given as `known r = 5`",
            )),
        None => Ok(()),
    }
}

fn check_clauses(sample: &SampleSyntax, draft: &DraftBlock) -> Outcome<()> {
    let block = &draft.block;
    if let Some(indicator) = sample.censored_by.as_ref().filter(|_| block.variables.len() != 1) {
        return Err(Failure::new(indicator.span, "censoring needs an observation that is one variable")
            .with_help("it says that the value is larger than the one recorded"));
    }
    let own = |symbol: &Symbol| {
        block.variables.iter().chain(&block.covariates).any(|variable| variable.symbol == *symbol)
            || (!symbol.is_data() && symbol.row_of().is_none())
    };
    let parts = || [&block.density].into_iter().chain(&draft.support).chain(&draft.truncation);
    if let Some(foreign) = parts().flat_map(Expr::symbols).find(|symbol| !own(symbol)) {
        return Err(Failure::new(sample.span, text!("{} is not part of one observation of this sample", &foreign))
            .with_help(
                "samples joined by `also` are independent; give dependent variables together, as `f(x, y; theta)`",
            ));
    }
    if block.density.has_aggregate() {
        return Err(Failure::new(
            sample.span,
            "a density is for one observation, so nothing in it runs over the sample",
        )
        .with_help("centre a covariate in the data, and give the centred values"));
    }

    if block.measure == Measure::Continuous && draft.truncation.iter().any(formula::is_discrete) {
        return Err(Failure::new(
            sample.truncation[0].span,
            "a continuous variable takes these values with probability 0",
        )
        .with_help("truncate it to an interval"));
    }
    Ok(())
}

fn check_parameters_appear(names: &Declarations, blocks: &[DraftBlock]) -> Outcome<()> {
    let appears = |symbol: &Symbol, draft: &DraftBlock| {
        [&draft.block.density].into_iter().chain(&draft.support).chain(&draft.truncation).any(|part| part.has(symbol))
    };
    match names.parameters.iter().find(|(symbol, _)| !blocks.iter().any(|draft| appears(symbol, draft))) {
        Some((symbol, span)) => {
            Err(Failure::new(*span, text!("the parameter {} does not appear in the density or its support", symbol))
                .with_help("the data could say nothing about it: use it, or take it out"))
        }
        None => Ok(()),
    }
}

/// A factor that holds only parameters cancels in normalising.
fn check_parameters_survive(names: &Declarations, model: &Model) -> Outcome<()> {
    match names.parameters.iter().find(|(symbol, _)| !model.blocks.iter().any(|block| block.depends_on(symbol))) {
        Some((symbol, span)) => Err(Failure::new(
            *span,
            text!("the parameter {} cancels when the density is normalised, so it does not appear in it", symbol),
        )
        .with_help("the data could say nothing about it: take it out")),
        None => Ok(()),
    }
}
