//! Gives each name of a model statement its role, before any formula is read.

use super::ChosenEntry;
use super::parameters::parameters_of;
use super::subjects::{stated_values, subjects};
use crate::derivation::{Form, Label};
use crate::expr::{Domain, Expr, Role, Sample, Symbol};
use crate::probability::model::{Block, Measure, Variable};
use crate::session::resolve::{Binding, MAX_NAMES, NameUse, Resolver, Scope, names_in};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{FormulaKind, Law, ModelSyntax, Name, Node, NodeKind, SampleSyntax, SizeSyntax};
use crate::syntax::{Span, without_index};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Declarations {
    pub scope: Scope,
    pub parameters: Vec<(Symbol, Span)>,
    pub constants: Vec<Symbol>,
    /// `r = 5`, for each constant with a stated value.
    pub values: Vec<Form>,
    pub samples: Vec<SampleNames>,
    roles: FxHashMap<String, Declared>,
}

#[derive(Default)]
pub struct SampleNames {
    pub variables: Vec<Symbol>,
    pub covariates: Vec<Symbol>,
    pub censored_by: Option<Symbol>,
}

/// What a name was declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    Size,
    Parameter,
    Constant,
    Valued,
    Covariate,
    Observed,
    Random,
}

impl Declared {
    fn words(self) -> &'static str {
        match self {
            Self::Size => "the sample size",
            Self::Parameter => "a parameter",
            Self::Constant => "a known constant",
            Self::Valued => "a constant with a value",
            Self::Covariate => "a covariate",
            Self::Observed => "an observed value",
            Self::Random => "an observed variable",
        }
    }
}

const LONGEST_COPIED: usize = 60;
const DEFAULT_SIZE: &str = "n";

fn is_once(sample: &SampleSyntax) -> bool {
    matches!(sample.size, Some(SizeSyntax::Once(_))) || is_likelihood(sample)
}

fn is_likelihood(sample: &SampleSyntax) -> bool {
    matches!(&sample.law, Law::Formula(law) if law.kind == FormulaKind::Likelihood)
}

fn size_node(sample: &SampleSyntax) -> Option<Node> {
    match &sample.size {
        _ if is_once(sample) => None,
        Some(SizeSyntax::Size(size)) => Some(size.clone()),
        _ => Some(Node { kind: NodeKind::Name(DEFAULT_SIZE.into()), span: sample.span }),
    }
}

fn names_in_total<'a>((sample, entry): (&'a SampleSyntax, &Option<ChosenEntry>)) -> Vec<NameUse<'a>> {
    let (Law::Named(law), Some(entry)) = (&sample.law, entry) else { return Vec::new() };
    let totals = law.arguments.iter().enumerate().filter(|(index, _)| entry.is_total(*index));
    totals.flat_map(|(_, argument)| names_in(&argument.value)).collect()
}

impl Declarations {
    pub fn of(syntax: &ModelSyntax, entries: &[Option<ChosenEntry>], source: &str) -> Outcome<Self> {
        let mut names = Self::default();
        let sizes: Vec<Option<Node>> = syntax.samples.iter().map(size_node).collect();
        let size_names: Vec<NameUse> =
            sizes.iter().flatten().flat_map(names_in).filter(|used| !used.is_built_in()).collect();
        for (block, sample) in syntax.samples.iter().enumerate() {
            refuse_clauses_of_likelihood(sample)?;
            refuse_size_in_law(sample, &size_names, source)?;
            names.declare_sample(sample, block as u8)?;
        }
        let valued = stated_values(syntax);
        let with_value: FxHashSet<&str> = valued.iter().map(|(name, _)| name.text).collect();
        let has_value = |name: &str| with_value.contains(name);
        for size in size_names.iter().filter(|size| !has_value(size.text)) {
            if names.role_of(size.text) != Some(Declared::Size) {
                names.bind(
                    size.text,
                    size.span,
                    Declared::Size,
                    Binding::Symbol(Symbol::new(size.text, Role::Size)),
                )?;
            }
        }
        for known in syntax.known.iter().flat_map(subjects).filter(|known| !has_value(known.text)) {
            names.declare_constant(known.text, known.span)?;
        }
        for (name, value) in &valued {
            names.fix(name, value, source)?;
        }
        for total in syntax.samples.iter().zip(entries).flat_map(names_in_total) {
            if names.role_of(total.text).is_none() && !total.is_built_in() {
                names.declare_constant(total.text, total.span)?;
            }
        }
        for (symbol, span) in parameters_of(syntax, entries, &names)? {
            names.bind(symbol.name(), span, Declared::Parameter, Binding::Symbol(symbol.clone()))?;
            names.parameters.push((symbol, span));
        }
        for other in syntax.known.iter().flat_map(names_in).filter(|used| !used.is_built_in()) {
            if names.role_of(other.text).is_none() {
                names.declare_constant(other.text, other.span)?;
            }
        }
        for (block, size) in sizes.iter().enumerate() {
            let size = size.as_ref().map_or(Ok(Expr::one()), |size| names.size(size, source))?;
            names.scope.samples.push(Sample { block: block as u8, size });
        }
        names.add_capitals();
        Ok(names)
    }

    pub fn role_of(&self, name: &str) -> Option<Declared> {
        self.roles.get(name).copied()
    }

    fn bind(&mut self, name: &str, span: Span, role: Declared, binding: Binding) -> Outcome<()> {
        if let Some(earlier) = self.role_of(name) {
            let message = match earlier == role {
                true => format!("`{name}` is declared twice as {}", role.words()),
                false => format!("`{name}` is both {} and {}", earlier.words(), role.words()),
            };
            let is_size = [earlier, role].contains(&Declared::Size);
            let help = if is_size {
                "give the sample size another name with `size m`"
            } else {
                "give one of them another name"
            };
            return Err(Failure::new(span, message).with_help(help));
        }
        if self.roles.len() == MAX_NAMES {
            return Err(Failure::new(span, format!("the model has too many names: the limit is {MAX_NAMES}")));
        }
        self.roles.insert(name.to_string(), role);
        self.scope.bind(name, binding);
        Ok(())
    }

    fn declare_constant(&mut self, name: &str, span: Span) -> Outcome<()> {
        if matches!(self.role_of(name), Some(Declared::Constant | Declared::Size)) {
            return Ok(());
        }
        let symbol = Symbol::new(name, Role::Constant);
        self.constants.push(symbol.clone());
        self.bind(name, span, Declared::Constant, Binding::Symbol(symbol))
    }

    fn fix(&mut self, name: &NameUse, node: &Node, source: &str) -> Outcome<()> {
        let (form, value) = Resolver::new(&self.scope, source).form_and_value(node)?;
        if value.has_data() || value.free_block().is_some() || (name.is_squared && value.looks_negative()) {
            return Err(Failure::new(node.span, format!("this cannot be the value of `{}`", name.span.text(source))));
        }
        let label = Form::Label(Label::new(name.text));
        self.values.push(if name.is_squared { label.raised(2) } else { label }.equals(&form));
        // Each use copies the form, so only a short one that holds no other is kept as it was typed.
        let is_plain = node.span.length() <= LONGEST_COPIED
            && names_in(node).iter().all(|used| self.role_of(used.text) != Some(Declared::Valued));
        let fixed = match (name.is_squared, is_plain) {
            (true, true) => Form::of(&value.sqrt()),
            (true, false) => value.sqrt().into(),
            (false, true) => form,
            (false, false) => value.into(),
        };
        self.bind(name.text, name.span, Declared::Valued, Binding::Fixed(fixed))
    }

    fn declare_sample(&mut self, sample: &SampleSyntax, block: u8) -> Outcome<()> {
        let role = if is_once(sample) { Role::Datum { block } } else { Role::Observed { block } };
        let mut names = SampleNames::default();
        for variable in sample.law.variables() {
            names.variables.push(self.declare_observed(variable, role)?);
        }
        names.censored_by = sample.censored_by.as_ref().map(|name| self.declare_observed(name, role)).transpose()?;
        for given in sample.given.iter().flat_map(subjects) {
            let name = without_index(given.text).unwrap_or(given.text);
            if is_once(sample) {
                self.declare_constant(name, given.span)?;
            } else if names.covariates.iter().all(|earlier| earlier.name() != name) {
                let symbol = Symbol::new(name, Role::Covariate { block });
                self.bind(name, given.span, Declared::Covariate, Binding::Symbol(symbol.clone()))?;
                names.covariates.push(symbol);
            }
        }
        self.samples.push(names);
        Ok(())
    }

    fn declare_observed(&mut self, name: &Name, role: Role) -> Outcome<Symbol> {
        let written = without_index(&name.text).unwrap_or(&name.text);
        let symbol = Symbol::new(&written.to_lowercase(), role);
        self.bind(symbol.name(), name.span, Declared::Observed, Binding::Symbol(symbol.clone()))?;
        if written != symbol.name() {
            self.bind(written, name.span, Declared::Random, Binding::Random(symbol.clone()))?;
        }
        Ok(symbol)
    }

    /// `X` is the random variable of `x`, unless it is the name of something else.
    fn add_capitals(&mut self) {
        for symbol in self.samples.iter().flat_map(|sample| sample.variables.iter().chain(&sample.censored_by)) {
            let mut letters = symbol.name().chars();
            let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
            if self.scope.binding(&capital).is_none() {
                self.scope.bind(&capital, Binding::Random(symbol.clone()));
            }
        }
    }

    fn size(&self, node: &Node, source: &str) -> Outcome<Expr> {
        let size = Resolver::new(&self.scope, source).value(node)?;
        let is_whole = |term: &Expr| {
            let (coefficient, factors) = term.coefficient_and_factors();
            coefficient.is_integer() && factors.iter().all(|factor| factor.as_symbol().is_some())
        };
        if !size.terms().iter().all(is_whole)
            || (size.as_number().is_some() && size.as_i64().is_none_or(|count| count < 1))
        {
            return Err(Failure::new(node.span, "a sample size is a name, or a whole number from 1 up"));
        }
        Ok(size)
    }

    /// The form without the arithmetic that stated values leave in it, such as 5 − 1 for r − 1.
    pub fn with_values_folded(&self, form: Form) -> Form {
        if self.values.is_empty() { form } else { super::tidy::tidy(form) }
    }

    /// The block with this density, before its support is applied.
    pub fn block(&self, index: usize, name: &str, measure: Measure, written: Form, density: Expr) -> Block {
        let unbounded = |symbol: &Symbol| Variable { symbol: symbol.clone(), domain: Domain::default() };
        Block {
            sample: self.scope.samples[index].clone(),
            measure,
            variables: self.samples[index].variables.iter().map(unbounded).collect(),
            covariates: self.samples[index].covariates.iter().map(unbounded).collect(),
            name: name.to_string(),
            density,
            written,
            constraints: Vec::new(),
            cdf: None,
            censoring: None,
        }
    }
}

fn refuse_clauses_of_likelihood(sample: &SampleSyntax) -> Outcome<()> {
    let size = sample.size.as_ref().and_then(|size| if let SizeSyntax::Size(size) = size { Some(size) } else { None });
    let misplaced = sample.given.iter().chain(&sample.truncation).chain(size).map(|node| node.span);
    match misplaced.chain(sample.censored_by.iter().map(|name| name.span)).next() {
        Some(span) if is_likelihood(sample) => {
            Err(Failure::new(span, "a likelihood given directly has no observations for this clause to apply to")
                .with_help("it takes `where` for its parameters, and `known` for the counts in it"))
        }
        _ => Ok(()),
    }
}

/// Refuses `Binomial(n, p)` where `n` is also the number of observations.
fn refuse_size_in_law(sample: &SampleSyntax, sizes: &[NameUse], source: &str) -> Outcome<()> {
    let nodes: Vec<&Node> = match &sample.law {
        Law::Named(law) => law.arguments.iter().map(|argument| &argument.value).collect(),
        Law::Formula(law) => [&law.body].into_iter().chain(&sample.support).collect(),
    };
    let is_size = |used: &NameUse| sizes.iter().any(|size| size.text == used.text);
    let is_variable = |used: &NameUse| matches!(&sample.law, Law::Formula(law) if law.variables.iter().any(|own| own.text == used.text));
    let Some(used) = nodes.into_iter().flat_map(names_in).find(|used| is_size(used) && !is_variable(used)) else {
        return Ok(());
    };
    let (name, other) = (used.span.text(source), if used.text == "m" { "k" } else { "m" });
    Err(Failure::new(used.span, format!("`{name}` is ambiguous: it is also the sample size")).with_help(format!(
        "for one observation, add `known {name} once`; for several, add `known {name} size {other}`, or call this one `{other}` and add `known {other}`"
    )))
}
