//! One HTML file that needs no network and no script.

use super::mathml::{breakable, is_unbroken};
use super::{Inline, SECTION_LEVEL, inlines, lines};
use crate::derivation::{Report, Table, Text};
use crate::render::names::Names;
use crate::render::prose::Prose;
use crate::render::view::{BodyView, Chain, StepView, sections};
use crate::render::{Steps, columns, picture};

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

/// What goes before and after the body.
pub fn page(title: Option<&str>) -> [String; 2] {
    let title = escaped(title.unwrap_or("Worked solution"));
    let head = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n"
    );
    [head, "</body>\n</html>\n".into()]
}

pub fn prose(prose: &Prose) -> String {
    let (words, names) = (prose.words.as_str().into(), Names::default());
    match prose.level {
        0 => format!("<p class=\"prose\">{}</p>\n", sentence(&words, &names)),
        level => heading(level.min(SECTION_LEVEL), &words, &names),
    }
}

pub fn error(lines: &str) -> String {
    format!("<pre class=\"error\">{}</pre>\n", escaped(lines))
}

pub fn report(report: &Report, names: &Names, steps: Steps) -> String {
    let mut body = String::new();
    for section in sections(report, steps) {
        body += "<section>\n";
        body.extend((!section.title.is_empty()).then(|| heading(SECTION_LEVEL, section.title, names)));
        let has_answer = section.steps.iter().any(StepView::is_answer);
        for run in section.steps.chunk_by(|a, b| a.is_answer() == b.is_answer()) {
            let steps: String = run.iter().map(|view| step(view, names)).collect();
            let is_working = !run[0].is_answer() && run.iter().any(|view| !matches!(view.body, BodyView::Empty));
            body += &match has_answer && is_working {
                true => format!("<details open><summary>working</summary>\n{steps}</details>\n"),
                false => steps,
            };
        }
        body += "</section>\n";
    }
    body
}

fn heading(level: usize, words: &Text, names: &Names) -> String {
    format!("<h{level}>{}</h{level}>\n", sentence(words, names))
}

fn sentence(text: &Text, names: &Names) -> String {
    let (mut html, mut inlines) = (String::new(), inlines(text, names).into_iter().peekable());
    while let Some(inline) = inlines.next() {
        html += &match (inline, inlines.peek_mut()) {
            (Inline::Words(words), _) => escaped(words),
            (Inline::Code(code), _) => format!("<code>{}</code>", escaped(code)),
            // A browser would let the stop after a formula start the next line.
            (Inline::Math(node), Some(Inline::Words(words)))
                if words.starts_with([',', '.', ':', ';']) && is_unbroken(&node) =>
            {
                let stop;
                (stop, *words) = words.split_at(1);
                format!("<span class=\"whole\">{}{stop}</span>", breakable(&node, false))
            }
            (Inline::Math(node), _) => breakable(&node, false),
        };
    }
    html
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
        BodyView::Plot(plot) => format!("<figure>{}{remark}</figure>\n", picture::svg::picture(plot, names)),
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
    let columns = columns::of(table);
    let row = |tag: &str, cells: &[Text]| {
        let cells = cells.iter().zip(&columns).map(|(cell, column)| {
            let class = if column.is_numeric { " class=\"number\"" } else { "" };
            let padding = column.padding(cell);
            let filler = if padding.is_empty() {
                padding
            } else {
                format!("<span style=\"opacity:0;user-select:none\" aria-hidden=\"true\">{padding}</span>")
            };
            format!("<{tag}{class}>{}{filler}</{tag}>", sentence(cell, names))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let header =
        if table.header.is_empty() { String::new() } else { format!("<thead>{}</thead>", row("th", &table.header)) };
    let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"wide\"><table>{header}\n{rows}</table></div>\n")
}
