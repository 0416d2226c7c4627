//! `help` and `distributions`.
//!
//! In `help.txt`, each topic is a paragraph: its name and the other words that lead to it, a description, and an example.

use crate::derivation::{Body, Report, Step, Table, Text, Value};
use crate::probability::model::catalogue::{self, Entry};
use crate::session::resolve::{function_usages, is_function_name};
use crate::session::{Failure, Outcome};
use crate::syntax::ast::Name;
use crate::syntax::{command_named, nearest};

const TOPICS: &str = include_str!("help.txt");

/// How many arguments are shown for a family that takes any number.
const EXAMPLE_ARGUMENTS: usize = 4;

struct Topic {
    /// The first is its title.
    words: Vec<&'static str>,
    description: &'static str,
    example: String,
}

fn topics() -> impl Iterator<Item = Topic> {
    TOPICS.split("\n\n").filter_map(|paragraph| {
        let mut lines = paragraph.lines();
        let words = lines.next()?.split([':', ' ']).filter(|word| !word.is_empty()).collect();
        Some(Topic { words, description: lines.next()?, example: lines.map(str::trim).collect::<Vec<_>>().join("\n") })
    })
}

pub fn help(topic: Option<&Name>) -> Outcome<Report> {
    let Some(name) = topic else { return Ok(overview()) };
    let word = command_named(&name.text).unwrap_or(&name.text);
    let is_about = |topic: &Topic| topic.words.iter().any(|own| *own == word || own.strip_suffix('s') == Some(word));
    if let Some(Topic { words, description, example }) = topics().find(is_about) {
        let result = Value::object([("topic", words[0].into()), ("example", example.as_str().into())]);
        let steps = vec![Step::say(description).answer(), Step::new("For example:", Body::Code(example)).answer()];
        return Ok(Report::new(words[0], steps, result));
    }
    let is_function = is_function_name(word) && word.starts_with(char::is_lowercase);
    match catalogue::family_named(word) {
        _ if is_function || word == "functions" => Ok(functions()),
        Some(family) => Ok(family_help(family)),
        None if is_function_name(word) => Ok(functions()),
        None => {
            let known = topics().flat_map(|topic| topic.words).chain(["functions"]).chain(catalogue::family_names());
            let help = nearest(word, known)
                .map_or("`help` lists the topics".into(), |meant| format!("did you mean `{meant}`?"));
            Err(Failure::new(name.span, "there is no help on this").with_help(help))
        }
    }
}

fn table(header: &[&str], rows: Vec<Vec<Text>>) -> Body {
    Body::Table(Table { header: header.iter().map(|heading| Text::from(*heading)).collect(), rows })
}

fn overview() -> Report {
    let first_sentence = |text: &'static str| text.split_inclusive(". ").next().unwrap_or(text).trim_end();
    let rows = topics().map(|topic| vec![topic.words[0].into(), first_sentence(topic.description).into()]).collect();
    let example = Body::Code("X ~ Poisson(lambda)\nderive\ndata x = [0, 2, 1, 0, 3, 1]\nfit".into());
    let steps = vec![
        Step::new("Give a model, and then ask about it:", example).answer(),
        Step::new("`help` with a topic shows an example of it.", table(&["topic", "about"], rows)).answer(),
    ];
    Report::new(
        "Help",
        steps,
        Value::object([("topics", topics().map(|topic| topic.words[0]).collect::<Vec<_>>().into())]),
    )
}

fn functions() -> Report {
    let usages: Vec<String> = function_usages().collect();
    let steps = vec![
        Step::say(format!("{}, and cases(a if condition, b otherwise).", usages.join(", "))).answer(),
        Step::say("The constants are pi, e, euler and inf. `log` is the natural logarithm.").answer(),
    ];
    Report::new(
        "Functions",
        steps,
        Value::object([("functions", usages.iter().map(String::as_str).collect::<Vec<_>>().into())]),
    )
}

fn family_help(family: &'static str) -> Report {
    let entries = catalogue::entries(family, EXAMPLE_ARGUMENTS);
    let step = |(index, entry): (usize, &Entry)| {
        let reason = if index == 0 {
            format!("`{}` stands for", entry.usage())
        } else {
            format!("By keyword, `{}` stands for", entry.usage_by_keyword())
        };
        Step::new(
            reason,
            Body::Code(
                entry.model.replacen(family, "f", 1).replace(" for ", "\n  for ").replace(" where ", "\n  where "),
            ),
        )
        .answer()
    };
    Report::new(family, entries.iter().enumerate().map(step).collect(), family_value(family))
}

fn family_value(family: &'static str) -> Value {
    let entries = catalogue::entries(family, EXAMPLE_ARGUMENTS);
    let form =
        |entry: &Entry| Value::object([("keywords", entry.keywords().into()), ("model", entry.model.as_str().into())]);
    Value::object([
        ("name", family.into()),
        ("aliases", catalogue::aliases(family).collect::<Vec<_>>().into()),
        ("forms", Value::List(entries.iter().map(form).collect())),
    ])
}

pub fn distributions() -> Outcome<Report> {
    let row = |family: &'static str| {
        let entries = catalogue::entries(family, EXAMPLE_ARGUMENTS);
        let usual = entries[0].keywords();
        let others: Vec<&str> =
            entries[1..].iter().flat_map(Entry::keywords).filter(|keyword| !usual.contains(keyword)).collect();
        let aliases: Vec<&str> = catalogue::aliases(family).collect();
        vec![entries[0].usage().into(), others.join(", ").into(), aliases.join(", ").into()]
    };
    let steps = vec![
        Step::new(
            "",
            table(&["distribution", "or by keyword", "other names"], catalogue::family_names().map(row).collect()),
        )
        .answer(),
        Step::say("`Geometric` and `NegBinomial` count trials. `help Gamma` shows the density that a name stands for.")
            .answer(),
    ];
    let result = Value::object([("distributions", Value::List(catalogue::family_names().map(family_value).collect()))]);
    Ok(Report::new("Distributions", steps, result))
}
