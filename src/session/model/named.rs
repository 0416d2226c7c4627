//! A named distribution, expanded to the density that the catalogue gives it.

use super::declarations::Declarations;
use super::formula::measure_of;
use super::subjects::plain_name;
use super::tidy::tidy;
use crate::derivation::{Form, Text};
use crate::expr::{Constant, Expr};
use crate::probability::integration::is_closed_form;
use crate::probability::model::catalogue::{self, Entry};
use crate::probability::model::{DraftBlock, Origin, is_plainly_false};
use crate::session::resolve::{Binding, Resolver, Scope, names_in};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::{FormulaLaw, Law, ModelSyntax, NamedLaw, Node, Statement};
use crate::syntax::{Span, nearest, parse_expression, parse_program};
use crate::text;

/// The most arguments of a family that takes any number.
const MAX_ARGUMENTS: usize = 200;
/// The largest number whose factorial is written out in a density.
const LARGEST_FACTORIAL: i64 = 12;

/// The parametrisation that a call means.
pub struct ChosenEntry {
    entry: Entry,
    /// For each argument as it was typed, its place among the entry's keywords.
    places: Vec<usize>,
}

fn unknown_family(law: &NamedLaw) -> Failure {
    let name = &law.family;
    let spellings = catalogue::family_names().flat_map(|family| [family].into_iter().chain(catalogue::aliases(family)));
    let families = catalogue::family_names().filter(|family| {
        family.starts_with(&name.text) && catalogue::entries(family, 0)[0].keywords().len() == law.arguments.len()
    });
    let abbreviated: Vec<String> = families.take(2).map(|family| format!("`{family}`")).collect();
    let help = match nearest(&name.text, spellings).and_then(catalogue::family_named) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if !abbreviated.is_empty() => format!("did you mean {}?", abbreviated.join(" or ")),
        None => "`distributions` lists them; any other can be typed as `pdf f(x; theta) = ...`".to_string(),
    };
    Failure::new(name.span, format!("unknown distribution `{}`", name.text)).with_help(help)
}

impl ChosenEntry {
    /// Whether the argument is a multinomial's total, which the counts themselves give.
    pub fn is_total(&self, argument: usize) -> bool {
        self.entry.family == catalogue::MULTINOMIAL && self.places[argument] == 0
    }

    pub fn of(law: &NamedLaw, span: Span) -> Outcome<Self> {
        let family = catalogue::family_named(&law.family.text).ok_or_else(|| unknown_family(law))?;
        if law.arguments.len() > MAX_ARGUMENTS {
            return Err(Failure::new(span, format!("too many arguments: the limit is {MAX_ARGUMENTS}")));
        }
        let entries = catalogue::entries(family, law.arguments.len());
        let chosen = entries.iter().find_map(|entry| Some(Self { places: places(entry, law)?, entry: entry.clone() }));
        let chosen = chosen.ok_or_else(|| wrong_arguments(law, &entries, span))?;
        chosen.refuse_spread_as_variance(law)?;
        Ok(chosen)
    }

    /// The entry with its own keywords as its arguments.
    fn parsed(entry: &Entry) -> Outcome<(FormulaLaw, ModelSyntax)> {
        if let Some(Statement::Model(model)) =
            parse_program(&entry.model).next().map(|parsed| parsed.statement).transpose()?
            && let Law::Formula(law) = &model.samples[0].law
        {
            return Ok((law.clone(), model));
        }
        Err(Failure::new(Span::default(), format!("the catalogue's entry for {} is not a model", entry.family)))
    }

    pub fn is_variance(&self, argument: usize) -> bool {
        self.entry.keywords()[self.places[argument]].starts_with("variance")
    }

    /// Refuses `Normal(mu, sigma)`, since books differ on what that means.
    fn refuse_spread_as_variance(&self, law: &NamedLaw) -> Outcome<()> {
        let names_a_spread = |name: &str| {
            let is_variance = ["sigma2", "sigmasq", "sigma_sq"].iter().any(|variance| name.starts_with(variance));
            matches!(name, "sd" | "std") || (name.starts_with("sigma") && !is_variance)
        };
        for (index, argument) in law.arguments.iter().enumerate() {
            if let Some(only) = plain_name(&argument.value).filter(|only| !only.is_squared && names_a_spread(only.text))
                && argument.keyword.is_none()
                && self.is_variance(index)
            {
                let (name, variance) = (only.text, self.entry.keywords()[self.places[index]]);
                let by_keyword = if law.arguments.len() == 2 { format!(" or `sd = {name}`") } else { String::new() };
                let message = format!("`{name}` is ambiguous here: is it the variance or the standard deviation?");
                let help = format!(
                    "for the standard deviation, write `{name}^2`{by_keyword}; for the variance, `{variance} = {name}`"
                );
                return Err(Failure::new(only.span, message).with_help(help));
            }
        }
        Ok(())
    }

    /// The block, and `Family(arguments)` as it is shown.
    pub fn expand(
        &self,
        law: &NamedLaw,
        names: &Declarations,
        index: usize,
        source: &str,
    ) -> Outcome<(DraftBlock, Form)> {
        let (formula, model) = Self::parsed(&self.entry)?;
        let (family, variables) = (self.entry.family, &names.samples[index].variables);
        if variables.len() != formula.variables.len() {
            let message = format!(
                "`{family}` with these arguments is the law of {}, not {}",
                counted(formula.variables.len(), "variable"),
                variables.len()
            );
            let help = if formula.variables.len() == 1 {
                "join independent samples with `also`"
            } else {
                "name each, as in `(A, B, C) ~ ...`"
            };
            return Err(Failure::new(law.family.span, message).with_help(help));
        }
        let mut scope = Scope::default();
        formula
            .variables
            .iter()
            .zip(variables)
            .for_each(|(own, symbol)| scope.bind(&own.text, Binding::Symbol(symbol.clone())));
        let (keywords, mut shown) = (self.entry.keywords(), Vec::new());
        for (argument, &place) in law.arguments.iter().zip(&self.places) {
            let (form, value) = Resolver::new(&names.scope, source).form_and_value(&argument.value)?;
            if value.any(&|part| part.is(Constant::Infinity)) && is_closed_form(&value) {
                return Err(Failure::new(argument.value.span, "an argument of a distribution must be finite"));
            }
            let form = names.with_values_folded(form);
            scope.bind(keywords[place], Binding::Fixed(form.clone()));
            shown.push(if argument.keyword.is_some() { Form::words(keywords[place]).equals(form) } else { form });
        }
        let whole_call = law.arguments.iter().fold(law.family.span, |span, argument| span.to(argument.value.span));
        let in_call = |failure: Failure| Failure { span: whole_call, ..failure };
        let resolver = || Resolver::new(&scope, &self.entry.model);
        let conditions = |nodes: &[Node]| {
            nodes.iter().map(|node| Ok(resolver().resolve_condition(node)?.value)).collect::<Outcome<Vec<Expr>>>()
        };
        let needs = conditions(&model.space).map_err(in_call)?;
        if let Some(broken) =
            needs.iter().position(|need| need.conjuncts().iter().any(is_plainly_false) || is_plainly_false(need))
        {
            return Err(self.broken_need(law, &model.space[broken], &scope).unwrap_or_else(in_call));
        }
        let (written, density) = self.density(&formula, &scope).map_err(in_call)?;
        let support = conditions(&model.samples[0].support).map_err(in_call)?;
        let is_renaming = shown
            .iter()
            .enumerate()
            .all(|(index, form)| matches!(form, Form::Symbol(_)) && !shown[..index].contains(form));
        let block = names.block(
            index,
            "f",
            measure_of(formula.kind, &support),
            if is_renaming { written } else { tidy(written) },
            density,
        );
        let censored_by = names.samples[index].censored_by.clone();
        let drawn = Form::words(family).at(shown);
        Ok((
            DraftBlock { block, origin: Origin::Catalogue(needs), support, truncation: Vec::new(), censored_by },
            drawn,
        ))
    }

    fn density(&self, formula: &FormulaLaw, scope: &Scope) -> Outcome<(Form, Expr)> {
        let is_large =
            |form: &Form| form.lower().and_then(|total| total.as_i64()).is_some_and(|total| total > LARGEST_FACTORIAL);
        if self.entry.family == catalogue::MULTINOMIAL
            && matches!(scope.binding("trials"), Some(Binding::Fixed(total)) if is_large(total))
        {
            let by_stages = catalogue::multinomial_by_stages(formula.variables.len());
            return Resolver::new(scope, &by_stages).form_and_value(&parse_expression(&by_stages)?);
        }
        Resolver::new(scope, &self.entry.model).form_and_value(&formula.body)
    }

    fn broken_need(&self, law: &NamedLaw, need: &Node, scope: &Scope) -> Outcome<Failure> {
        let (keywords, used) = (self.entry.keywords(), names_in(need));
        let involved = law
            .arguments
            .iter()
            .zip(&self.places)
            .filter(|(_, place)| used.iter().any(|used| used.text == keywords[**place]));
        let (mut span, mut settings) = (None, Vec::new());
        for (argument, &place) in involved {
            span = Some(argument.value.span.to(span.unwrap_or(argument.value.span)));
            if let Some(Binding::Fixed(form)) = scope.binding(keywords[place]) {
                settings.push(text!("{} is {}", keywords[place], form));
            }
        }
        let message = format!("`{}` needs `{}`", self.entry.usage(), need.span.text(&self.entry.model));
        let failure =
            Failure::new(span.unwrap_or(law.family.span), text!("{}, but {}", message, Text::listing(settings)));
        let has_pi =
            law.arguments.iter().any(|argument| plain_name(&argument.value).is_some_and(|only| only.text == "pi"));
        Ok(if has_pi {
            failure.with_help("to make `pi` a parameter, give its range: `where 0 < pi < 1`")
        } else {
            failure
        })
    }
}

/// Where each argument goes: by its keyword, or else into the first place that is left.
fn places(entry: &Entry, law: &NamedLaw) -> Option<Vec<usize>> {
    let count = entry.keywords().len();
    let by_keyword = law.arguments.iter().map(|argument| match &argument.keyword {
        Some(keyword) => entry.position_of(&keyword.text).map(Some),
        None => Some(None),
    });
    let by_keyword = by_keyword.collect::<Option<Vec<Option<usize>>>>().filter(|places| places.len() == count)?;
    let mut left = (0..count).filter(|place| !by_keyword.contains(&Some(*place)));
    let places = by_keyword.iter().map(|place| place.or_else(|| left.next())).collect::<Option<Vec<usize>>>()?;
    left.next().is_none().then_some(places)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn wrong_arguments(law: &NamedLaw, entries: &[Entry], span: Span) -> Failure {
    let (family, count) = (entries[0].family, entries[0].keywords().len());
    let mut keywords = law.arguments.iter().filter_map(|argument| argument.keyword.as_ref());
    let failure = match keywords.find(|keyword| entries.iter().all(|entry| entry.position_of(&keyword.text).is_none()))
    {
        Some(unknown) => Failure::new(unknown.span, format!("`{family}` takes no argument called `{}`", unknown.text)),
        None if entries.iter().all(|entry| entry.keywords().len() != law.arguments.len()) => Failure::new(
            law.family.span.to(Span::new(span.end, span.end)),
            format!("`{family}` takes {}, not {}", counted(count, "argument"), law.arguments.len()),
        ),
        None => Failure::new(span, format!("`{family}` takes these arguments only apart, or each only once")),
    };
    let usage = |(index, entry): (usize, &Entry)| match index {
        0 => format!("`{}`", entry.usage()),
        _ => format!("`{}`", entry.usage_by_keyword()),
    };
    failure.with_help(format!("write {}", entries.iter().enumerate().map(usage).collect::<Vec<_>>().join(" or ")))
}
