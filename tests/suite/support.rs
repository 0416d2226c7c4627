//! Runs scripts in process, and reads their results.

use std::io::{self, Cursor};

use loglik::numeric::evaluate::Point;
use loglik::render::{self, Content, Entry, Options};
use loglik::session::{DataSource, Host, Session};
use serde_json::Value;

/// A number for each scalar, and several for each column: `&[("theta", &[0.5]), ("x", &[1.0, 2.0])]`.
pub type Values<'a> = &'a [(&'a str, &'a [f64])];

/// A script that has been run.
pub struct Run {
    pub session: Session,
    pub entries: Vec<Entry>,
}

struct Files(Vec<(String, Vec<u8>)>);

impl Host for Files {
    fn open(&self, path: &str) -> io::Result<Box<dyn DataSource>> {
        let (_, bytes) = self.0.iter().find(|(name, _)| name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }
}

pub fn run(script: &str) -> Run {
    run_with_files(script, &[])
}

pub fn run_with_files(script: &str, files: &[(&str, &[u8])]) -> Run {
    let mut session =
        Session::new(Files(files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect()));
    let entries = session.run(script).collect();
    Run { session, entries }
}

/// Holds the text against `snapshots/NAME.snap`.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

impl Run {
    /// The whole output, as the terminal shows it.
    pub fn text(&self) -> String {
        render::render(&self.entries, &Options::default())
    }

    /// The message and help of each statement that failed.
    pub fn errors(&self) -> Vec<String> {
        let error = |entry: &Entry| match &entry.content {
            Content::Fault(fault) => Some(format!("{}; {}", render::plain(&fault.message), render::plain(&fault.help))),
            _ => None,
        };
        self.entries.iter().filter_map(error).collect()
    }

    /// The JSON `result` of the last statement. No statement may have failed.
    #[track_caller]
    pub fn result(&self) -> Value {
        assert!(self.errors().is_empty(), "{}", self.text());
        render::json::entry(self.entries.last().expect("a statement"))["result"].clone()
    }

    /// A formula's value, with the model's names. `sigma` is σ even where the parameter is σ², and a
    /// sample size that is left out is the length of its column.
    #[track_caller]
    pub fn evaluate(&mut self, formula: &str, values: Values) -> f64 {
        let mut point = Point::default();
        for (name, numbers) in values {
            let named =
                self.session.expression(name).unwrap_or_else(|fault| panic!("{}", render::plain(&fault.message)));
            let Some(symbol) = named.base().as_symbol() else { continue };
            if symbol.row_of().is_none() {
                point.set(symbol, if named.as_symbol().is_some() { numbers[0] } else { numbers[0].powi(2) });
                continue;
            }
            point.set_column(symbol, numbers.to_vec());
            let total = self.session.expression(&format!("sum({name})")).expect("a sum over a column");
            let size = total.as_aggregate().map(|(_, sample, _)| sample.size);
            if let Some(size) = size.as_ref().and_then(|size| size.as_symbol()).filter(|size| point.get(size).is_none())
            {
                point.set(size, numbers.len() as f64);
            }
        }
        let value = self.session.expression(formula);
        point.value(&value.unwrap_or_else(|fault| panic!("{formula}: {}", render::plain(&fault.message))))
    }

    /// Asserts that the formula at a JSON pointer of the last result, such as `/estimates/theta`, has the expected value.
    #[track_caller]
    pub fn assert_formula(&mut self, pointer: &str, expected: &str, values: Values) {
        let result = self.result();
        let found =
            result.pointer(pointer).and_then(Value::as_str).unwrap_or_else(|| panic!("no {pointer} in {result}"));
        let (actual, wanted) = (self.evaluate(found, values), self.evaluate(expected, values));
        let agrees = actual == wanted || (actual - wanted).abs() <= 1e-8 * wanted.abs().max(1e-4);
        assert!(agrees, "{found} is {actual}, but {expected} is {wanted}");
    }
}
