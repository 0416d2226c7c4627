//! How the columns of a table are aligned.

use super::letters::digits;
use crate::derivation::{Form, Span, Table, Text};

pub struct Column {
    /// Numbers are set flush right.
    pub is_numeric: bool,
    /// The most characters that any cell has from its decimal point on.
    longest_tail: usize,
}

/// At least one.
pub fn of(table: &Table) -> Vec<Column> {
    let count = table.rows.iter().chain([&table.header]).map(Vec::len).fold(1, usize::max);
    let column = |index: usize| {
        let tails = || table.rows.iter().filter_map(|row| row.get(index)).filter_map(number);
        Column { is_numeric: tails().next().is_some(), longest_tail: tails().flatten().max().unwrap_or(0) }
    };
    (0..count).map(column).collect()
}

impl Column {
    /// What must follow the cell, unseen, to bring its decimal point into line.
    pub fn padding(&self, cell: &Text) -> String {
        match number(cell).flatten() {
            Some(0) if self.longest_tail > 0 => format!(".{}", "0".repeat(self.longest_tail - 1)),
            Some(tail) => "0".repeat(self.longest_tail.saturating_sub(tail)),
            None => String::new(),
        }
    }
}

/// For a number, its length from the decimal point on, if it is written as a plain decimal.
fn number(cell: &Text) -> Option<Option<usize>> {
    let tail = |digits: &str| digits.find('.').map_or(0, |point| digits.len() - point);
    let plain = |text: &str| (cell.0.len() == 1 && !text.contains(['e', 'E', '%'])).then(|| tail(text));
    match cell.0.first()? {
        Span::Math(form) => of_form(form, &plain),
        Span::Words(words) => words.trim_end_matches('%').parse::<f64>().ok().map(|_| plain(words)),
    }
}

fn of_form(form: &Form, plain: &dyn Fn(&str) -> Option<usize>) -> Option<Option<usize>> {
    match form {
        Form::Float(value, significant) => {
            let (text, exponent) = digits(*value, *significant);
            Some(plain(&text).filter(|_| exponent.is_none() && value.is_finite()))
        }
        Form::Decimal(text, _) => Some(plain(text)),
        Form::Number(number) => Some(number.is_integer().then_some(0)),
        Form::Negative(inner) | Form::Means(inner, _) => of_form(inner, plain),
        _ => None,
    }
}
