//! Data typed into the statement: lists, single values and summaries, all exact.

use super::{bad_weight, checked, number, put_rows, total_size};
use crate::derivation::{Form, Report, Step, Text, Value};
use crate::expr::{Expr, Role, Symbol};
use crate::inference::fit::{Data, Observations, blocks_of, number_of, shown_float, shown_number};
use crate::probability::model::Model;
use crate::session::{Failure, Outcome, Request};
use crate::syntax::ast::{Equation, Node, NodeKind};
use crate::text;

/// A list that was typed for a row variable, or for the weights.
struct List<'a> {
    whole: &'a Node,
    nodes: Vec<&'a Node>,
    values: Vec<Expr>,
}

impl<'a> List<'a> {
    fn new(request: &Request, whole: &'a Node) -> Outcome<Self> {
        let nodes = if let NodeKind::List(items) = &whole.kind { items.iter().collect() } else { vec![whole] };
        let values = nodes.iter().map(|node| number(request, node)).collect::<Outcome<_>>()?;
        Ok(Self { whole, nodes, values })
    }

    fn shown(&self, name: Form) -> Form {
        const MOST_SHOWN: usize = 20;
        let mut items: Vec<Form> = self.values.iter().take(MOST_SHOWN).map(shown_number).collect();
        if let [.., last] = &self.values[items.len()..] {
            items.splice(MOST_SHOWN / 2.., [Form::Ellipsis, shown_number(last)]);
        }
        name.equals(Form::tuple(items))
    }

    fn numbers(&self) -> Vec<f64> {
        self.values.iter().map(number_of).collect()
    }
}

#[derive(Default)]
struct Typed<'a> {
    scalars: Vec<(Symbol, Expr)>,
    columns: Vec<(Symbol, List<'a>)>,
    weights: Option<List<'a>>,
    summaries: Vec<(Expr, Expr)>,
}

pub fn data(request: &mut Request, items: &[Equation]) -> Outcome<Report> {
    let problem = request.problem()?;
    let earlier = request.state.data.clone().unwrap_or_default();
    let (data, given) = with_typed(request, &problem.model, earlier, &items.iter().collect::<Vec<_>>())?;
    let result = Value::object([("n", total_size(&problem.model, &data).into())]);
    request.state.data = Some(data);
    Ok(Report::new("Data", vec![given.answer()], result))
}

/// The data with these items in place of what they name, and a step that shows what was given.
pub fn with_typed(request: &Request, model: &Model, mut data: Data, items: &[&Equation]) -> Outcome<(Data, Step)> {
    let mut typed = Typed::default();
    for item in items {
        typed.read(request, item)?;
    }
    let mut blocks: Vec<u8> = typed.columns.iter().filter_map(|(symbol, _)| symbol.row_of()).collect();
    blocks.sort_unstable();
    blocks.dedup();
    if let Some(weights) = typed.weights.as_ref().filter(|_| blocks.len() != 1) {
        return Err(Failure::new(weights.whole.span, "weights go with the lists of one sample, in the same statement"));
    }
    for block in typed.summaries.iter().flat_map(|(statistic, _)| blocks_of(statistic)) {
        if blocks.contains(&block) {
            return Err(request.failure("give either the values of a sample or its summaries, not both"));
        }
        // The size of rows that are being replaced says nothing of the summaries.
        let size = &model.blocks[usize::from(block)].sample.size;
        let had_rows = data.sample(block).is_some();
        data.scalars.retain(|(symbol, _)| !(had_rows && symbol.expr() == *size));
        data.clear_block(block);
    }
    let (mut said, mut shown) = (Vec::new(), Vec::new());
    for &block in &blocks {
        let rows = typed.rows(block, &data)?;
        let lists = typed.columns.iter().filter(|(symbol, _)| symbol.row_of() == Some(block));
        let names = Text::listing(lists.clone().map(|(symbol, _)| symbol));
        let noun = if rows.size() == 1.0 { "value" } else { "values" };
        said.push(text!("{} {} of {}", shown_float(rows.size()), noun, names));
        shown.extend(lists.map(|(symbol, list)| list.shown(symbol.into())));
        put_rows(&mut data, model, rows);
    }
    shown.extend(typed.weights.iter().map(|list| list.shown(Form::words("weight"))));
    typed.scalars.iter().for_each(|(symbol, value)| data.set_scalar(symbol, value.clone()));
    data.summaries.extend(typed.summaries.iter().cloned());
    let equalities = typed
        .scalars
        .iter()
        .map(|(symbol, value)| (symbol.expr(), value.clone()))
        .chain(typed.summaries.iter().cloned());
    said.extend(equalities.map(|(name, value)| Form::from(name).equals(shown_number(&value)).into()));
    let place = |block: u8, row: usize, cause: Text| {
        let list =
            typed.columns.iter().find(|(symbol, _)| symbol.row_of() == Some(block) && cause_names(&cause, symbol));
        let span = list.and_then(|(_, list)| list.nodes.get(row)).map_or(request.span, |node| node.span);
        Failure::new(span, text!("in row {}, {}", (row + 1).to_string(), cause))
    };
    let sentence = text!("The data are {}.", Text::listing(said));
    let step = if shown.is_empty() { Step::say(sentence) } else { Step::lines(sentence, shown).unasserted() };
    Ok((checked(request, model, data, &place)?, step))
}

/// Whether the cause starts with the value of this symbol.
fn cause_names(cause: &Text, symbol: &Symbol) -> bool {
    let Some(crate::derivation::Span::Math(Form::List(values))) = cause.0.first() else { return false };
    matches!(values.first(), Some(Form::Relation(first, _)) if **first == Form::from(symbol))
}

impl<'a> Typed<'a> {
    fn read(&mut self, request: &Request, Equation { left, right }: &'a Equation) -> Outcome<()> {
        let twice = || Failure::new(left.span, "this is given twice");
        if matches!(&left.kind, NodeKind::Name(name) if name == "weight" && request.state.scope.binding(name).is_none())
        {
            return self.weights.replace(List::new(request, right)?).map_or(Ok(()), |_| Err(twice()));
        }
        let resolved = request.resolve(left)?;
        let name = resolved.value;
        if name.has_parameter() {
            let failure = Failure::new(left.span, text!("{} depends on a parameter, so it is not data", resolved.form));
            return Err(failure.with_help("to fix a parameter's value, declare it in the model with `known`"));
        }
        match name.as_symbol() {
            Some(symbol)
                if self.columns.iter().any(|own| own.0 == *symbol)
                    || self.scalars.iter().any(|own| own.0 == *symbol) =>
            {
                return Err(twice());
            }
            Some(symbol) if symbol.row_of().is_some() => {
                self.columns.push((symbol.clone(), List::new(request, right)?))
            }
            Some(symbol) if matches!(symbol.role(), Role::Size | Role::Constant | Role::Datum { .. }) => {
                self.scalars.push((symbol.clone(), single(request, &name, right)?));
            }
            _ if name.has_aggregate() && name.free_block().is_none() => {
                self.summaries.push((name.clone(), single(request, &name, right)?))
            }
            _ if !name.has_symbol() && matches!(left.kind, NodeKind::Name(_)) => {
                if number_of(&single(request, &name, right)?) != number_of(&name) {
                    return Err(Failure::new(left.span, text!("the model has fixed this at {}", shown_number(&name))));
                }
            }
            _ => self.scalars.push(root_of_constant(request, &name, left, right)?),
        }
        Ok(())
    }

    /// The block's new lists, with any earlier typed lists of the same length that they do not replace.
    fn rows(&self, block: u8, earlier: &Data) -> Outcome<Observations> {
        let lists: Vec<&(Symbol, List)> =
            self.columns.iter().filter(|(symbol, _)| symbol.row_of() == Some(block)).collect();
        let length = lists[0].1.values.len();
        if let Some(odd) =
            lists.iter().map(|(_, list)| list).chain(&self.weights).find(|list| list.values.len() != length)
        {
            let counts = [odd.values.len(), length].map(|count| count.to_string());
            return Err(Failure::new(
                odd.whole.span,
                text!("the length of this list is {}, but that of {} is {}", &*counts[0], &lists[0].0, &*counts[1]),
            ));
        }
        let mut weights = self.weights.as_ref().map(List::numbers);
        if let Some(((row, cause), list)) = weights.as_deref().and_then(bad_weight).zip(self.weights.as_ref()) {
            return Err(Failure::new(list.nodes[row].span, cause));
        }
        let mut exact: Vec<(Symbol, Vec<Expr>)> =
            lists.iter().map(|(symbol, list)| (symbol.clone(), list.values.clone())).collect();
        if let Some(old) = earlier.sample(block).filter(|old| old.rows().count() == length) {
            let columns = old.symbols.iter().cloned().zip(old.exact.iter().flatten().cloned());
            exact.extend(columns.filter(|(symbol, _)| !lists.iter().any(|own| own.0 == *symbol)));
            weights = weights.or_else(|| old.weights.clone().filter(|_| exact.len() > lists.len()));
        }
        exact.sort_by(|a, b| a.0.cmp(&b.0));
        let columns =
            exact.iter().map(|(symbol, values)| (symbol.clone(), values.iter().map(number_of).collect())).collect();
        Ok(Observations {
            exact: Some(exact.into_iter().map(|(_, values)| values).collect()),
            ..Observations::new(block, columns, weights)
        })
    }
}

fn single(request: &Request, name: &Expr, node: &Node) -> Outcome<Expr> {
    match &node.kind {
        NodeKind::List(items) if items.len() == 1 => number(request, &items[0]),
        NodeKind::List(_) => Err(Failure::new(node.span, text!("{} takes one value, not a list", name))),
        _ => number(request, node),
    }
}

/// `sigma^2 = 4` for a known σ.
fn root_of_constant(request: &Request, name: &Expr, left: &Node, right: &Node) -> Outcome<(Symbol, Expr)> {
    let constant = name
        .base()
        .as_symbol()
        .filter(|symbol| symbol.role() == Role::Constant && name.exponent().as_number().is_some());
    let is_positive = |symbol: &&Symbol| {
        request.problem().is_ok_and(|problem| problem.context().sign(&symbol.expr()).is_nonnegative())
    };
    let root = constant
        .filter(is_positive)
        .map(|symbol| Ok((symbol.clone(), single(request, name, right)?.pow(name.exponent().recip()))));
    let root = root.transpose().map(|root| root.filter(|(_, value)| number_of(value).is_finite()));
    root.and_then(|root: Option<(Symbol, Expr)>| {
        root.ok_or_else(|| {
            Failure::new(left.span, "give a variable, a known constant, the sample size, or a summary such as `sum(x)`")
        })
    })
}
