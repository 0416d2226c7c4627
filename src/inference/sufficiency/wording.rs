//! Names and phrases that the sufficiency arguments share.

use super::sampler::decimal;
use crate::derivation::{Form, Label, Step, Text};
use crate::expr::Symbol;
use crate::numeric::evaluate::Point;
use crate::probability::model::Model;
use crate::text;

/// A verdict, where there is one, with the steps that justify it.
#[derive(Clone, Default)]
pub struct Finding {
    pub holds: Option<bool>,
    pub steps: Vec<Step>,
}

impl Finding {
    pub fn new(holds: bool, steps: Vec<Step>) -> Self {
        Self { holds: Some(holds), steps }
    }

    pub fn because(holds: bool, reason: Text) -> Self {
        Self::new(holds, vec![Step::say(reason)])
    }
}

/// θ, or (μ, σ²).
pub fn parameters(model: &Model) -> Form {
    Form::tuple(&model.parameters)
}

/// Each observed variable: in bold where it is a whole sample.
pub fn data(model: &Model) -> Vec<Form> {
    let name = |symbol: Symbol| Form::Label(Label { bold: symbol.row_of().is_some(), ..Label::new(symbol.name()) });
    model.blocks.iter().flat_map(|block| block.observed()).map(name).collect()
}

/// The letter alone for a lone component, else with the component's number.
pub fn statistic_label(letter: &str, index: usize, count: usize) -> Form {
    if count == 1 { Form::label(letter) } else { Form::subscripted(letter, index + 1) }
}

/// "θ = 2, x = (1, 3)", for those of the symbols that have a value.
pub fn values_at(point: &Point, symbols: &[Symbol]) -> Form {
    const MOST_SHOWN: usize = 12;
    let value = |symbol: &Symbol| match point.column(symbol) {
        Some(column) => {
            let shown = column.iter().take(MOST_SHOWN).map(|&value| decimal(value));
            let rest = (column.len() > MOST_SHOWN).then_some(Form::Ellipsis);
            Some(Form::label(symbol.name()).equals(Form::tuple(shown.chain(rest))))
        }
        None => Some(Form::from(symbol).equals(decimal(point.get(symbol)?))),
    };
    Form::List(symbols.iter().filter_map(value).collect())
}

/// " when n ≥ 2", or nothing where the sizes are numbers.
pub fn from_size(model: &Model, least: usize) -> Text {
    let sizes = model.blocks.iter().map(|block| &block.sample.size).filter(|size| size.has_symbol() && least > 1);
    let conditions = crate::expr::Expr::and(sizes.map(|size| size.at_least(least as i64)));
    if conditions.truth().is_some() { Text::default() } else { text!(" when {}", conditions) }
}
