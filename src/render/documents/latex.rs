//! A LaTeX handout that needs pdflatex and amsmath alone.

use super::latex_lines::{PAGE, Row, rows};
use super::latex_math::{Size, latex};
use super::{Inline, SECTION_LEVEL, inlines, latex_text, measure};
use crate::derivation::{Report, Table, Text};
use crate::render::names::Names;
use crate::render::prose::Prose;
use crate::render::view::{BodyView, StepView, sections};
use crate::render::{Steps, columns, picture};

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

/// What goes before and after the body.
pub fn page(has_body: bool) -> [String; 2] {
    // With nothing on its page, a document gives no PDF.
    let filler = if has_body { "" } else { r"\mbox{}" };
    [PREAMBLE.into(), format!("{filler}\n\\end{{document}}\n")]
}

/// The author's words are slanted, to set a question apart from its solution, and stay with what follows.
pub fn prose(prose: &Prose) -> String {
    let (words, names) = (prose.words.as_str().into(), Names::default());
    match prose.level {
        0 => format!("\\addvspace{{2ex}}{{\\slshape {}\\par}}\\nopagebreak[3]\n", sentence(&words, &names)),
        level => heading(level.min(SECTION_LEVEL), &words, &names) + "\n",
    }
}

pub fn report(report: &Report, names: &Names, steps: Steps) -> String {
    let mut blocks = Vec::new();
    for section in sections(report, steps) {
        let mut text = match section.title.is_empty() {
            true => r"\addvspace{1ex}".to_string(),
            false => heading(SECTION_LEVEL, section.title, names),
        };
        for (index, view) in section.steps.iter().enumerate() {
            // A blank line next to a display would add to the space around it.
            let starts_with_display = view.reason.is_none() && matches!(view.body, BodyView::Chains(_));
            let runs_on = index == 0 || starts_with_display || text.ends_with(r"\end{align*}");
            text.extend([if runs_on { "\n" } else { "\n\n" }, &step(view, names)]);
        }
        blocks.push(text + "\n");
    }
    blocks.join("\n")
}

fn heading(level: usize, words: &Text, names: &Names) -> String {
    format!(r"\{}section*{{\boldmath {}}}", "sub".repeat(level - 1), sentence(words, names))
}

fn sentence(text: &Text, names: &Names) -> String {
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
    let mut remark = Some(&*view.remark).filter(|remark| !remark.is_empty());
    let body = match &view.body {
        BodyView::Empty => None,
        BodyView::Chains(chains) => {
            let rows: Vec<String> = rows(chains, &mut remark, names).iter().map(Row::aligned).collect();
            (!rows.is_empty()).then(|| format!("\\begin{{align*}}\n{}\n\\end{{align*}}", rows.join(" \\\\\n{}")))
        }
        BodyView::Table(contents) => Some(table(contents, names)),
        BodyView::Plot(plot) => {
            let caption = remark.take().map_or(String::new(), |caption| format!("\\\\*\n{}", sentence(caption, names)));
            let picture = picture::latex::picture(plot, &|text| sentence(text, names));
            Some(format!("\\begin{{center}}\\footnotesize{picture}{caption}\n\\end{{center}}"))
        }
        BodyView::Code(lines) => Some(code(lines)),
    };
    let [reason, remark] = [view.reason, remark].map(|text| text.map(|text| sentence(text, names)));
    let explanation = Some(sentence(&names.explanation(), names)).filter(|words| !words.is_empty());
    [reason, body, remark, explanation]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\\\\\n{}&", "\\\\\n&")
}

pub fn code(lines: &str) -> String {
    let lines: Vec<String> = lines.lines().map(|line| format!(r"\mbox{{}}{}", latex_text::code(line))).collect();
    format!("\\begin{{flushleft}}\\small\n{}\n\\end{{flushleft}}", lines.join("\\\\\n"))
}

fn table(table: &Table, names: &Names) -> String {
    let columns = columns::of(table);
    let all_rows = || [&table.header].into_iter().chain(&table.rows);
    let widest = |column| {
        all_rows().filter_map(|row| row.get(column)).map(|cell| sentence_width(cell, names)).fold(0.0, f32::max)
    };
    let widths: Vec<f32> = (0..columns.len()).map(widest).collect();
    // Columns wider than their fair share of what the narrow ones leave are wrapped.
    let room = PAGE - 1.2 * widths.len() as f32;
    let share = room / widths.len() as f32;
    let (narrow, wide): (Vec<f32>, Vec<f32>) = widths.iter().partition(|&&width| width <= share);
    let scale = (room - narrow.iter().sum::<f32>()) / wide.iter().sum::<f32>();
    let layout = widths.iter().zip(&columns).map(|(&width, column)| match column.is_numeric {
        _ if width > share && scale < 1.0 => format!("p{{{:.1}em}}", width * scale),
        true => "r".into(),
        false if table.rows.len() > ROWS_IN_A_TABLE => format!("p{{{:.1}em}}", width + 0.5),
        false => "l".into(),
    });
    let layout: String = layout.collect();
    let cell = |(cell, column): (&Text, &columns::Column)| match column.padding(cell) {
        padding if padding.is_empty() => sentence(cell, names),
        padding => format!(r"{}\hphantom{{{padding}}}", sentence(cell, names)),
    };
    let row = |cells: &Vec<Text>| cells.iter().zip(&columns).map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let header = if table.header.is_empty() { String::new() } else { row(&table.header) + "\\hline\n" };
    let pieces = table.rows.chunks(ROWS_IN_A_TABLE).map(|rows| {
        let rows: String = rows.iter().map(row).collect();
        format!(
            "\\begin{{center}}\\renewcommand{{\\arraystretch}}{{1.25}}\n\\begin{{tabular}}{{{layout}}}\n\\hline\n\
             {header}{rows}\\hline\n\\end{{tabular}}\n\\end{{center}}"
        )
    });
    pieces.collect::<Vec<_>>().join("\n")
}
