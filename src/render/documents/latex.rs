//! A LaTeX handout that needs pdflatex and amsmath alone.

use super::latex_lines::{PAGE, rows};
use super::latex_math::{Size, latex};
use super::{Inline, Part, SECTION_LEVEL, inlines, latex_text, measure, parts};
use crate::derivation::{Table, Text};
use crate::render::names::Names;
use crate::render::prose::Prose;
use crate::render::view::{BodyView, StepView, is_numeric};
use crate::render::{Entry, Options, picture};

const PREAMBLE: &str = r"\documentclass[11pt,a4paper]{article}
\usepackage{amsmath}
\ifdefined\pdfpagewidth\pdfpagewidth=\paperwidth\pdfpageheight=\paperheight\fi
\setlength{\textwidth}{160mm}
\setlength{\oddsidemargin}{0mm}
\setlength{\textheight}{240mm}
\setlength{\topmargin}{-12mm}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex plus 0.3ex}
\setlength{\emergencystretch}{4em}
\allowdisplaybreaks
\raggedbottom
\begin{document}
\setlength{\abovedisplayskip}{1ex plus 0.3ex}
\setlength{\belowdisplayskip}{1ex plus 0.3ex}

";
/// A table is cut after this many rows, so that a page may break there.
const ROWS_IN_A_TABLE: usize = 12;

pub fn document(entries: &[Entry], options: &Options) -> String {
    let mut blocks = Vec::new();
    for part in parts(entries, options.steps) {
        match part {
            Part::Prose(Prose { level: 0, words, .. }) => blocks.push(sentence(&words.into(), &Names::default())),
            Part::Prose(Prose { level, words, .. }) => {
                blocks.push(heading(level.min(SECTION_LEVEL), &words.into(), &Names::default()))
            }
            Part::Error(lines) => blocks.push(code(&lines)),
            Part::Section(section, names) => {
                let names = &*names;
                blocks.extend((!section.title.is_empty()).then(|| heading(SECTION_LEVEL, section.title, names)));
                // A blank line after a display would add space above the next one.
                let mut text = String::new();
                for view in &section.steps {
                    let follows_display = text.ends_with(r"\end{align*}");
                    text.push_str(if text.is_empty() {
                        ""
                    } else if follows_display {
                        "\n"
                    } else {
                        "\n\n"
                    });
                    text.push_str(&step(view, names));
                }
                blocks.push(text);
            }
        }
    }
    let body = blocks.join("\n\n") + "\n";
    let filler = if blocks.is_empty() { r"\mbox{}" } else { "" };
    if options.fragment { body } else { format!("{PREAMBLE}{filler}{body}\n\\end{{document}}\n") }
}

fn heading(level: usize, words: &Text, names: &Names) -> String {
    format!(r"\{}section*{{\boldmath {}}}", "sub".repeat(level - 1), sentence(words, names))
}

pub fn sentence(text: &Text, names: &Names) -> String {
    let spelt = inlines(text, names).into_iter().map(|inline| match inline {
        Inline::Words(words) => latex_text::words(words),
        Inline::Code(code) => latex_text::code(code),
        Inline::Math(node) => format!(r"\({}\)", latex(&node, Size::Small)),
    });
    spelt.collect()
}

/// Roughly, in ems.
fn sentence_width(text: &Text, names: &Names) -> f32 {
    let widths = inlines(text, names).into_iter().map(|inline| match inline {
        Inline::Words(words) | Inline::Code(words) => words.chars().count() as f32 * 0.5,
        Inline::Math(node) => measure::width(&node),
    });
    widths.sum()
}

fn step(view: &StepView, names: &Names) -> String {
    let mut remark = Some(sentence(&view.remark, names)).filter(|remark| !remark.is_empty());
    let body = match &view.body {
        BodyView::Empty => None,
        BodyView::Chains(chains) => {
            let (rows, last_width) = rows(chains, names);
            let fits = last_width + 2.0 + sentence_width(&view.remark, names) <= PAGE && rows.len() == 1;
            let beside = remark.take_if(|_| fits).map_or(String::new(), |remark| format!(r" \qquad \text{{{remark}}}"));
            Some(format!("\\begin{{align*}}\n{}{beside}\n\\end{{align*}}", rows.join(" \\\\\n{}")))
                .filter(|_| !rows.is_empty())
        }
        BodyView::Table(contents) => Some(table(contents, names)),
        BodyView::Plot(plot) => Some(picture::latex::picture(plot, &|text| sentence(text, names))),
        BodyView::Code(lines) => Some(code(lines)),
    };
    let reason = view.reason.map(|reason| sentence(reason, names));
    let explanation = Some(sentence(&names.explanation(), names)).filter(|words| !words.is_empty());
    [reason, body, remark, explanation]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\\\\\n{}&", "\\\\\n&")
}

fn code(lines: &str) -> String {
    let lines: Vec<String> = lines.lines().map(|line| format!(r"\mbox{{}}{}", latex_text::code(line))).collect();
    format!("\\begin{{flushleft}}\\small\n{}\n\\end{{flushleft}}", lines.join("\\\\\n"))
}

fn table(table: &Table, names: &Names) -> String {
    let all_rows = || [&table.header].into_iter().chain(&table.rows);
    let widest = |column| {
        all_rows().filter_map(|row| row.get(column)).map(|cell| sentence_width(cell, names)).fold(0.0, f32::max)
    };
    let widths: Vec<f32> = (0..all_rows().map(Vec::len).max().unwrap_or(0).max(1)).map(widest).collect();
    // Columns wider than their fair share of what the narrow ones leave are wrapped.
    let room = PAGE - 1.2 * widths.len() as f32;
    let share = room / widths.len() as f32;
    let (narrow, wide): (Vec<f32>, Vec<f32>) = widths.iter().partition(|&&width| width <= share);
    let scale = (room - narrow.iter().sum::<f32>()) / wide.iter().sum::<f32>();
    let columns = widths.iter().enumerate().map(|(column, &width)| match is_numeric(table, column) {
        _ if width > share && scale < 1.0 => format!("p{{{:.1}em}}", width * scale),
        true => "r".into(),
        false if table.rows.len() > ROWS_IN_A_TABLE => format!("p{{{:.1}em}}", width + 0.5),
        false => "l".into(),
    });
    let columns: String = columns.collect();
    let row =
        |cells: &Vec<Text>| cells.iter().map(|cell| sentence(cell, names)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let header = if table.header.is_empty() { String::new() } else { row(&table.header) + "\\hline\n" };
    let pieces = table.rows.chunks(ROWS_IN_A_TABLE).map(|rows| {
        let rows: String = rows.iter().map(row).collect();
        format!(
            "\\begin{{center}}\\renewcommand{{\\arraystretch}}{{1.25}}\n\\begin{{tabular}}{{{columns}}}\n\\hline\n\
             {header}{rows}\\hline\n\\end{{tabular}}\n\\end{{center}}"
        )
    });
    pieces.collect::<Vec<_>>().join("\n")
}
