//! Which names are a model's parameters, and which of those stand for their squares.

use super::ChosenEntry;
use super::declarations::{Declarations, Declared};
use super::subjects::{plain_name, subjects};
use crate::expr::{Role, Symbol};
use crate::session::resolve::{NameUse, Resolver, names_in};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{Law, ModelSyntax, Node};
use crate::syntax::{Span, is_greek_letter};
use rustc_hash::FxHashSet;

/// The Hessian and the information have an entry for each pair.
const MAX_PARAMETERS: usize = 200;

/// An argument of a named distribution.
struct Argument<'a> {
    node: &'a Node,
    index: usize,
    is_variance: bool,
}

/// The parameters in the order in which they first occur. `names` holds all that is declared otherwise.
pub fn parameters_of(
    syntax: &ModelSyntax,
    entries: &[Option<ChosenEntry>],
    names: &Declarations,
) -> Outcome<Vec<(Symbol, Span)>> {
    let mut arguments = Vec::new();
    for (sample, entry) in syntax.samples.iter().zip(entries) {
        if let (Law::Named(law), Some(entry)) = (&sample.law, entry) {
            let with_role = law.arguments.iter().enumerate();
            arguments.extend(with_role.map(|(index, argument)| Argument {
                node: &argument.value,
                index,
                is_variance: entry.is_variance(index),
            }));
        }
    }
    let uses: Vec<NameUse> = arguments.iter().flat_map(|argument| names_in(argument.node)).collect();
    let finder = Finder {
        names,
        arguments: &arguments,
        in_space: syntax.space.iter().flat_map(subjects).map(|subject| subject.text).collect(),
        standing_alone: uses.iter().filter(|used| used.arguments.is_none()).map(|used| used.text).collect(),
        uses,
    };
    let mut parameters: Vec<(Symbol, Span)> = Vec::new();
    for sample in &syntax.samples {
        let first_new = parameters.len();
        match &sample.law {
            Law::Formula(law) => {
                for listed in law.parameters.iter().filter(|listed| !finder.is_known(&listed.name.text)) {
                    let symbol =
                        Symbol::new(&listed.name.text, if listed.squared { Role::Square } else { Role::Parameter });
                    match parameters[..first_new].iter().find(|(earlier, _)| earlier.name() == symbol.name()) {
                        Some((earlier, _)) if *earlier == symbol => {}
                        Some(_) => {
                            return Err(Failure::new(
                                listed.name.span,
                                "this parameter is squared in one sample and not in another",
                            ));
                        }
                        None => parameters.push((symbol, listed.name.span)),
                    }
                }
            }
            Law::Named(law) => {
                let is_observed = |used: &NameUse| {
                    names.scope.binding(used.text).is_some() || law.variables.iter().any(|own| own.text == used.text)
                };
                let in_truncation = sample.truncation.iter().flat_map(names_in).filter(|used| !is_observed(used));
                let mut taken: FxHashSet<String> =
                    parameters.iter().map(|(earlier, _)| earlier.name().into()).collect();
                for used in law.arguments.iter().flat_map(|argument| names_in(&argument.value)).chain(in_truncation) {
                    if !taken.contains(used.text) && finder.is_parameter(&used)? {
                        taken.insert(used.text.into());
                        parameters.push((Symbol::new(used.text, finder.role(used.text)), used.span));
                    }
                }
            }
        }
    }
    if let Some((_, span)) = parameters.get(MAX_PARAMETERS) {
        return Err(Failure::new(*span, format!("the model has too many parameters: the limit is {MAX_PARAMETERS}")));
    }
    // Across samples, the means come before a shared variance.
    let place = |span: &Span| {
        arguments
            .iter()
            .find(|argument| argument.node.span.to(*span) == argument.node.span)
            .map_or(0, |argument| argument.index)
    };
    parameters.sort_by_key(|(_, span)| place(span));
    Ok(parameters)
}

struct Finder<'a> {
    names: &'a Declarations,
    arguments: &'a [Argument<'a>],
    uses: Vec<NameUse<'a>>,
    /// The names that `where` speaks of.
    in_space: FxHashSet<&'a str>,
    /// The names that are used somewhere with no brackets after them.
    standing_alone: FxHashSet<&'a str>,
}

impl Finder<'_> {
    fn is_known(&self, name: &str) -> bool {
        matches!(self.names.role_of(name), Some(Declared::Constant | Declared::Valued | Declared::Covariate))
    }

    fn is_parameter(&self, used: &NameUse) -> Outcome<bool> {
        let name = used.text;
        if matches!(self.names.role_of(name), Some(Declared::Observed | Declared::Random)) {
            return Err(Failure::new(used.span, format!("`{name}` is an observed value, so it cannot be an argument"))
                .with_help(
                    "give the parameter another name; a known value for each observation is declared with `given`",
                ));
        }
        let resolver = Resolver::new(&self.names.scope, "");
        let is_threshold = resolver.is_single(name) && name.starts_with(char::is_lowercase);
        if self.names.role_of(name).is_some() || resolver.is_derived(name) && !is_threshold {
            return Ok(false);
        }
        if let Some(stem) = crate::syntax::without_index(name) {
            return Err(Failure::new(
                used.span,
                format!("`{name}` has a value for each observation, so it cannot be a parameter"),
            )
            .with_help(format!("if those values are known, add `given {stem}`")));
        }
        let (is_in_space, stands_alone) = (self.in_space.contains(name), self.standing_alone.contains(name));
        Ok(match used.arguments {
            _ if used.is_built_in() && !used.has_function_name() => is_in_space || self.is_only_candidate(name),
            Some(1) if matches!(name, "Gamma" | "Beta") => false,
            Some(1) if is_in_space || stands_alone || matches!(name, "beta" | "phi") => true,
            Some(1) => !used.has_function_name() && is_letter(name),
            Some(_) => false,
            None => is_in_space || !is_bare_function(used),
        })
    }

    /// Whether `pi` is a whole argument in a model that would otherwise have no parameter.
    fn is_only_candidate(&self, name: &str) -> bool {
        name == "pi"
            && self.uses.iter().all(|other| other.is_built_in() || self.names.role_of(other.text).is_some())
            && self.uses.iter().filter(|other| other.text == name).count() == 1
            && self.arguments.iter().any(|argument| plain_name(argument.node).is_some_and(|only| only.text == name))
    }

    /// `Square` for a name whose every use is its square, filling a variance.
    fn role(&self, name: &str) -> Role {
        let is_square = |argument: &&Argument| {
            argument.is_variance && plain_name(argument.node).is_some_and(|only| only.text == name && only.is_squared)
        };
        let squares = self.arguments.iter().filter(is_square).count();
        if squares > 0 && squares == self.uses.iter().filter(|used| used.text == name).count() {
            Role::Square
        } else {
            Role::Parameter
        }
    }
}

/// `a`, `b0` or `theta_1`. A longer word before a bracket is more likely a function that is not known.
fn is_letter(name: &str) -> bool {
    let stem = name.split(|character: char| character == '_' || character.is_ascii_digit()).next().unwrap_or(name);
    is_greek_letter(stem) || stem.len() < 3
}

fn is_bare_function(used: &NameUse) -> bool {
    matches!(used.text, "log" | "ln" | "exp" | "sqrt" | "sin" | "cos" | "tan")
}
