//! One JSON object for each statement.

use super::markup::Node;
use super::names::Names;
use super::terminal::{Terminal, line::flat};
use super::view::{self, BodyView, Chain, StepView};
use super::{Content, Entry, Format, Options, Steps, formula};
use crate::derivation::plot::{Marks, Plot};
use crate::derivation::{Status, Text, Value, Weight};
use serde_json::{Value as Json, json};

/// The object for a statement, with all its steps.
pub fn entry(entry: &Entry) -> Json {
    with_steps(entry, Steps::Full)
}

pub(super) fn with_steps(entry: &Entry, steps: Steps) -> Json {
    let options = Options { format: Format::Ascii, ..Options::default() };
    let names = Names::new(&entry.declared);
    let writer = Writer { terminal: Terminal::new(&options, &names), declared: &entry.declared };
    let mut object = json!({"command": entry.command, "line": entry.line});
    match &entry.content {
        Content::Prose(prose) => object["text"] = prose.as_str().into(),
        Content::Fault(fault) => {
            let (message, help) = (writer.text(&fault.message), writer.text(&fault.help));
            object["error"] = json!({"message": message, "line": fault.line, "column": fault.column, "help": help});
        }
        Content::Report(report) => {
            object["result"] = writer.value(&report.result);
            if let Some(why) = &report.why {
                object["why"] = writer.text(why);
            }
            let mut all = Vec::new();
            for section in view::sections(report, steps) {
                let title = writer.text(section.title);
                all.extend(section.steps.iter().map(|step| writer.step(&title, step)));
            }
            object["steps"] = all.into();
        }
    }
    object
}

struct Writer<'a> {
    terminal: Terminal<'a>,
    declared: &'a [String],
}

impl Writer<'_> {
    fn text(&self, text: &Text) -> Json {
        if text.is_empty() { Json::Null } else { self.terminal.sentence(text).into() }
    }

    fn value(&self, value: &Value) -> Json {
        match value {
            Value::Null => Json::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::Text(text) => self.terminal.sentence(text).into(),
            Value::Formula(form) => formula(form, self.declared).into(),
            Value::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), self.value(value))).collect(),
        }
    }

    fn step(&self, section: &Json, view: &StepView) -> Json {
        let weight = match view.step.weight {
            Weight::Detail => "detail",
            Weight::Working => "working",
            Weight::Answer => "answer",
        };
        let checked = match view.step.status {
            Status::Checked => Some(true),
            Status::Unchecked => Some(false),
            Status::Pending | Status::NothingToCheck => None,
        };
        let row = |cells: &Vec<Text>| cells.iter().map(|cell| self.terminal.sentence(cell)).collect::<Json>();
        let body = match &view.body {
            BodyView::Empty => ("formulas", Json::Null),
            BodyView::Chains(chains) => ("formulas", chains.iter().map(|chain| self.chain(chain)).collect()),
            BodyView::Table(table) => {
                ("table", json!({"header": row(&table.header), "rows": table.rows.iter().map(row).collect::<Json>()}))
            }
            BodyView::Plot(plot) => ("plot", self.plot(plot)),
            BodyView::Code(code) => ("code", (*code).into()),
        };
        let fields = [
            ("section", section.clone()),
            ("weight", weight.into()),
            ("reason", view.reason.map_or(Json::Null, |reason| self.text(reason))),
            body,
            ("condition", self.text(&view.step.condition)),
            ("checked", checked.into()),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    fn chain(&self, chain: &Chain) -> String {
        let links = chain.links.iter().map(|(link, form)| (self.terminal.sign(*link), self.terminal.node(form)));
        flat(&Node::chain(self.terminal.node(chain.first), links))
    }

    fn plot(&self, plot: &Plot) -> Json {
        let series = plot.series.iter().map(|series| {
            let (kind, data) = match &series.marks {
                Marks::Line(points) => ("line", json!(points)),
                Marks::Dashed(points) => ("dashed", json!(points)),
                Marks::Points(points) => ("points", json!(points)),
                Marks::Bars(bars) => ("bars", json!(bars)),
                Marks::Rules(places) => ("rules", json!(places)),
            };
            json!({"label": self.text(&series.label), "kind": kind, "data": data})
        });
        let (title, x, y) = (self.text(&plot.title), self.text(&plot.x_label), self.text(&plot.y_label));
        json!({"title": title, "x": x, "y": y, "series": series.collect::<Json>()})
    }
}
