//! One HTML file that needs no network and no script.

use super::mathml::breakable;
use super::{Inline, Part, SECTION_LEVEL, inlines, lines, parts};
use crate::derivation::{Table, Text};
use crate::render::names::Names;
use crate::render::prose::Prose;
use crate::render::view::{BodyView, Chain, StepView, is_numeric};
use crate::render::{Entry, Options, picture};

const STYLE: &str = include_str!("page.css");
/// The width of the text on a large screen, in ems.
const PAGE: f32 = 38.0;

/// Safe within an element or a quoted attribute, in HTML and in XML.
pub fn escaped(words: &str) -> String {
    let mut text = String::with_capacity(words.len());
    for character in words.chars() {
        match character {
            '<' => text.push_str("&lt;"),
            '>' => text.push_str("&gt;"),
            '&' => text.push_str("&amp;"),
            '"' => text.push_str("&quot;"),
            _ if character.is_control() && character != '\n' => text.push(' '),
            _ => text.push(character),
        }
    }
    text
}

pub fn document(entries: &[Entry], options: &Options) -> String {
    let heading =
        |level: usize, words: &Text, names: &Names| format!("<h{level}>{}</h{level}>\n", sentence(words, names));
    let (mut body, mut title) = (String::new(), None);
    for part in parts(entries, options.steps) {
        match part {
            Part::Prose(Prose { level: 0, words, .. }) => body += &paragraph(&words.into(), &Names::default()),
            Part::Prose(Prose { level, words, .. }) => {
                title.get_or_insert_with(|| escaped(&words));
                body += &heading(level.min(SECTION_LEVEL), &words.into(), &Names::default());
            }
            Part::Error(lines) => body += &format!("<pre class=\"error\">{}</pre>\n", escaped(&lines)),
            Part::Section(section, names) => {
                let names = &*names;
                body += "<section>\n";
                body.extend((!section.title.is_empty()).then(|| heading(SECTION_LEVEL, section.title, names)));
                let has_answer = section.steps.iter().any(StepView::is_answer);
                for run in section.steps.chunk_by(|a, b| a.is_answer() == b.is_answer()) {
                    let steps: String = run.iter().map(|view| step(view, names)).collect();
                    let folds = has_answer && !run[0].is_answer();
                    body += &if folds {
                        format!("<details open><summary>working</summary>\n{steps}</details>\n")
                    } else {
                        steps
                    };
                }
                body += "</section>\n";
            }
        }
    }
    if options.fragment {
        return body;
    }
    let title = title.unwrap_or_else(|| "Worked solution".into());
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n{body}</body>\n</html>\n"
    )
}

fn sentence(text: &Text, names: &Names) -> String {
    let spelt = inlines(text, names).into_iter().map(|inline| match inline {
        Inline::Words(words) => escaped(words),
        Inline::Code(code) => format!("<code>{}</code>", escaped(code)),
        Inline::Math(node) => breakable(&node, false),
    });
    spelt.collect()
}

fn paragraph(text: &Text, names: &Names) -> String {
    if text.is_empty() { String::new() } else { format!("<p>{}</p>\n", sentence(text, names)) }
}

fn step(view: &StepView, names: &Names) -> String {
    let reason = view.reason.map_or(String::new(), |reason| paragraph(reason, names));
    let remark = paragraph(&view.remark, names);
    let body = match &view.body {
        BodyView::Empty => remark,
        BodyView::Chains(chains) => aligned(chains, &view.remark, names),
        BodyView::Table(contents) => table(contents, names) + &remark,
        BodyView::Plot(plot) => format!("<figure>{}</figure>\n{remark}", picture::svg::picture(plot, names)),
        BodyView::Code(code) => format!("<pre>{}</pre>\n{remark}", escaped(code)),
    };
    let explanation = paragraph(&names.explanation(), names);
    format!(
        "<div class=\"step{}\">\n{reason}{body}{explanation}</div>\n",
        if view.is_answer() { " answer" } else { "" }
    )
}

fn aligned(chains: &[Chain], remark: &Text, names: &Names) -> String {
    let lines = lines(chains, names, PAGE);
    let cells = lines.iter().enumerate().map(|(index, line)| {
        let mut right = breakable(&line.right, true);
        if index + 1 == lines.len() && !remark.is_empty() {
            right += &format!(" <span class=\"remark\">{}</span>", sentence(remark, names));
        }
        format!("<div>{}</div><div>{right}</div>\n", breakable(&line.left, true))
    });
    format!("<div class=\"lines\">\n{}</div>\n", cells.collect::<String>())
}

fn table(table: &Table, names: &Names) -> String {
    let row = |tag: &str, cells: &[Text]| {
        let cells = cells.iter().enumerate().map(|(column, cell)| {
            let class = if is_numeric(table, column) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", sentence(cell, names))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let header =
        if table.header.is_empty() { String::new() } else { format!("<thead>{}</thead>", row("th", &table.header)) };
    let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"wide\"><table>{header}\n{rows}</table></div>\n")
}
