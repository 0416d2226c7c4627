//! From what was typed to a checked model.

use super::region::{absorbed, impose, is_equation, plain_solution, restrict_support};
use super::space::Space;
use super::{Block, Defect, Measure, Model, reshape, scan, validity};
use crate::algebra::{Budget, Context, Facts};
use crate::derivation::Step;
use crate::expr::{Domain, Expr, Role, Symbol};
use crate::text;

pub struct Draft {
    pub blocks: Vec<DraftBlock>,
    pub parameters: Vec<Symbol>,
    pub constants: Vec<Symbol>,
    /// What was said of parameters, constants, covariates and sizes.
    pub assumptions: Vec<Expr>,
    /// The symbols that were given a range, if only the whole line.
    pub ranged: Vec<Symbol>,
}

pub struct DraftBlock {
    /// Its density is the formula as given, and its variables have their widest domains.
    pub block: Block,
    pub origin: Origin,
    pub support: Vec<Expr>,
    pub truncation: Vec<Expr>,
    pub censored_by: Option<Symbol>,
}

/// What the formula of a draft is.
pub enum Origin {
    /// A density that is known to be one wherever its arguments meet these conditions.
    Catalogue(Vec<Expr>),
    Density,
    /// A density up to a constant, or a likelihood.
    Proportional,
    Cdf,
}

pub struct Assembled {
    pub model: Model,
    /// For each block, the working that leads to its density, and the remarks that follow it.
    pub working: Vec<(Vec<Step>, Vec<Step>)>,
    /// The symbols whose ranges were worked out, in whole or in part.
    pub narrowed: Vec<Symbol>,
}

/// A defect, with the number of the block that has it. With none, it is in the conditions.
pub type Refusal = (Option<usize>, Defect);

pub fn assemble(mut draft: Draft, budget: &Budget) -> Result<Assembled, Refusal> {
    let mut space = stated_space(&draft, budget).map_err(|defect| (None, defect))?;
    let written: Vec<Block> = draft.blocks.iter().map(|draft| draft.block.clone()).collect();
    let (mut working, mut scanned) = (Vec::new(), Vec::new());
    for (index, block) in draft.blocks.iter_mut().enumerate() {
        let steps = find_ranges(block, &mut space, &written, &mut scanned).map_err(|defect| (Some(index), defect))?;
        working.push((steps, Vec::new()));
    }
    space.check_inhabited().map_err(|defect| (None, defect))?;
    let mut context = context_of(&space.facts, &draft.blocks, budget);
    for (index, (before, after)) in working.iter_mut().enumerate() {
        let block = &mut draft.blocks[index];
        let in_block = |defect| (Some(index), defect);
        verify(block, &context, &scanned, before, after).map_err(in_block)?;
        if !block.truncation.is_empty() {
            let whole = block.block.clone();
            let needs =
                restrict_support(&mut block.block, &block.truncation, &space.facts, budget).map_err(in_block)?;
            space.require(&needs, &written).map_err(in_block)?;
            context = context_of(&space.facts, &draft.blocks, budget);
            before.extend(
                reshape::renormalise_truncated(&mut draft.blocks[index].block, &whole, &context).map_err(in_block)?,
            );
            draft.blocks[index].block.cdf = None;
        }
        let block = &mut draft.blocks[index];
        if let Some(indicator) = block.censored_by.clone() {
            after.push(reshape::censor(&mut block.block, indicator, &context));
        }
    }
    for (index, DraftBlock { block, .. }) in draft.blocks.iter().enumerate() {
        refuse_fixed_parameter(block).map_err(|defect| (Some(index), defect))?;
    }
    let narrowed = space.facts.symbols().into_iter().filter(|symbol| space.was_narrowed(symbol)).collect();
    let blocks = draft.blocks.into_iter().map(|draft| draft.block).collect();
    let model = Model::new(blocks, draft.parameters, draft.constants, space.conditions(), context);
    Ok(Assembled { model, working, narrowed })
}

/// In a + b + c = m, every observation gives m exactly, so that m is no unknown.
fn refuse_fixed_parameter(block: &Block) -> Result<(), Defect> {
    for variable in &block.variables {
        if let Some([only]) = variable.domain.listed.as_deref()
            && let Some(parameter) = only.symbols().into_iter().find(Symbol::is_parameter)
        {
            return Err(Defect::new(
                text!(
                    "every observation has {}, which gives {} exactly",
                    variable.symbol.expr().equals(only),
                    &parameter
                ),
                format!("declare it with `known {}`", parameter.name()),
            ));
        }
    }
    Ok(())
}

fn stated_space<'a>(draft: &Draft, budget: &'a Budget) -> Result<Space<'a>, Defect> {
    let mut facts = Facts::default();
    for DraftBlock { block, .. } in &draft.blocks {
        for size in block.sample.size.symbols().iter().filter(|symbol| symbol.role() == Role::Size) {
            facts.declare(size, Domain::whole_numbers(1, Expr::infinity()));
        }
        facts.add_block(&block.sample.size);
    }
    let covariates = draft.blocks.iter().flat_map(|draft| &draft.block.covariates).map(|covariate| &covariate.symbol);
    for symbol in draft.constants.iter().chain(&draft.parameters).chain(covariates) {
        facts.declare(symbol, Domain::default());
    }
    let sizes = draft.blocks.iter().map(|draft| draft.block.sample.size.at_least(1));
    let all = Expr::and(draft.assumptions.iter().cloned().chain(sizes));
    let (plain, others): (Vec<&Expr>, Vec<&Expr>) =
        all.conjuncts().iter().partition(|part| absorbed(&facts, part).is_some());
    impose(&mut facts, &Expr::and(plain.into_iter().cloned()));
    for condition in others {
        // |μ| ≤ 2 becomes a range.
        let solved = match condition.symbols().as_slice() {
            [only] => plain_solution(&Context::new(facts.clone(), budget), condition, only)
                .map(|domain| (only.clone(), domain)),
            _ => None,
        };
        match solved {
            Some((symbol, domain)) => facts.declare(&symbol, domain),
            None => impose(&mut facts, condition),
        }
    }
    Space::new(
        facts,
        draft.assumptions.iter().flat_map(Expr::symbols).chain(draft.ranged.iter().cloned()).collect(),
        budget,
    )
}

/// Fixes the block's support, and narrows the space to where its density is one.
fn find_ranges(
    draft: &mut DraftBlock,
    space: &mut Space,
    written: &[Block],
    scanned: &mut Vec<Symbol>,
) -> Result<Vec<Step>, Defect> {
    let block = &mut draft.block;
    let mut steps = Vec::new();
    if let Origin::Catalogue(needs) = &draft.origin {
        let (equations, needs): (Vec<Expr>, Vec<Expr>) =
            needs.iter().flat_map(Expr::conjuncts).cloned().partition(is_equation);
        space.require(&needs, written)?;
        check_equations(&equations, &space.context())?;
    }
    let widest = block.variables.clone();
    if block.measure == Measure::Discrete && !matches!(draft.origin, Origin::Catalogue(_)) {
        space.make_ends_whole(&draft.support);
    }
    let mut needs = restrict_support(block, &draft.support, &space.facts, space.budget)?;
    match draft.origin {
        Origin::Catalogue(_) => return Ok(steps),
        Origin::Cdf => steps.push(reshape::differentiate_cdf(block, &space.context())),
        _ => {}
    }
    needs.extend(space.plain_needs(block));
    space.require(&needs, written)?;
    space.check_inhabited()?;
    scanned.extend(scan::narrow_open_symbols(space, block, !matches!(draft.origin, Origin::Proportional))?);
    if !block.constraints.is_empty() {
        // With the signs of the parameters known, more of the support can be solved for the variables.
        (block.variables, block.constraints) = (widest, Vec::new());
        restrict_support(block, &draft.support, &space.facts, space.budget)?;
    }
    Ok(steps)
}

/// The probabilities of a table must add up to 1 whatever the parameters are.
fn check_equations(equations: &[Expr], context: &Context) -> Result<(), Defect> {
    for (left, _, right) in equations.iter().filter_map(Expr::as_relation) {
        if context.points().iter().any(|point| point.agree(left, right) == Some(false)) {
            return Err(Defect::new(
                text!("the probabilities sum to {}, not {}", context.simplify(left), right),
                "write the last one as 1 minus the others",
            ));
        }
    }
    Ok(())
}

fn context_of(space: &Facts, blocks: &[DraftBlock], budget: &Budget) -> Context {
    let mut facts = space.clone();
    for DraftBlock { block, censored_by, .. } in blocks {
        block.variables.iter().for_each(|variable| facts.declare(&variable.symbol, variable.domain.clone()));
        block.constraints.iter().for_each(|constraint| facts.assume(constraint));
        if let Some(indicator) = censored_by {
            facts.declare(indicator, Domain::list(vec![Expr::zero(), Expr::one()]));
        }
    }
    Context::new(facts, budget)
}

fn verify(
    draft: &mut DraftBlock,
    context: &Context,
    scanned: &[Symbol],
    before: &mut Vec<Step>,
    after: &mut Vec<Step>,
) -> Result<(), Defect> {
    let block = &mut draft.block;
    for covariate in &mut block.covariates {
        covariate.domain = context.facts().domain(&covariate.symbol);
    }
    if matches!(draft.origin, Origin::Catalogue(_)) {
        return Ok(());
    }
    let is_sure = !matches!(draft.origin, Origin::Proportional) && validity::is_evidently_nonnegative(block, context);
    let mass = is_sure.then(|| validity::check_mass(block, context));
    if !matches!(mass, Some(Ok(true))) {
        validity::check_sign(block, context).map_err(|flaw| scan::blame_range(flaw, scanned))?;
    }
    match draft.origin {
        _ if block.measure == Measure::None => {}
        Origin::Proportional => reshape::normalise(block, context, before, after)?,
        _ if mass.unwrap_or_else(|| validity::check_mass(block, context))? => {}
        _ => after.push(Step::say("That its total is 1 could not be checked; what follows assumes it.").answer()),
    }
    if !is_sure && !matches!(draft.origin, Origin::Proportional) {
        validity::check_mass_past_zeros(block, context).map_err(|flaw| scan::blame_range(flaw, scanned))?;
    }
    block.cdf.as_ref().map_or(Ok(()), |cdf| validity::check_cdf_start(block, cdf, context))
}
