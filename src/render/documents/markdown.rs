//! Markdown with mathematics that GitHub, Quarto and R Markdown all render.

use super::latex_lines::rows;
use super::latex_math::{Size, latex};
use super::{Inline, SECTION_LEVEL, html, inlines};
use crate::derivation::plot::Plot;
use crate::derivation::{Report, Table, Text};
use crate::render::names::Names;
use crate::render::prose::Prose;
use crate::render::terminal::Terminal;
use crate::render::view::{BodyView, sections};
use crate::render::{Figures, Options, columns, picture};

pub fn prose(prose: &Prose) -> String {
    let (words, names) = (prose.words.as_str().into(), Names::default());
    let block = if prose.level == 0 {
        paragraph(&words, &names)
    } else {
        heading(prose.level.min(SECTION_LEVEL), &words, &names)
    };
    block + "\n"
}

/// Any pictures are added to `figures`.
pub fn report(report: &Report, names: &Names, options: &Options, figures: &mut Figures) -> String {
    let mut blocks = Vec::new();
    for section in sections(report, options.steps) {
        blocks.extend((!section.title.is_empty()).then(|| heading(SECTION_LEVEL, section.title, names)));
        for view in &section.steps {
            blocks.extend(view.reason.map(|reason| paragraph(reason, names)));
            let mut remark = Some(&*view.remark).filter(|remark| !remark.is_empty());
            blocks.extend(body(&view.body, &mut remark, names, options, figures));
            blocks.extend(remark.map(|remark| paragraph(remark, names)));
            blocks.push(paragraph(&names.explanation(), names));
        }
    }
    blocks.into_iter().filter(|block| !block.is_empty()).map(|block| block + "\n").collect::<Vec<_>>().join("\n")
}

fn heading(level: usize, words: &Text, names: &Names) -> String {
    format!("{} {}", "#".repeat(level), sentence(words, names))
}

fn body(
    body: &BodyView,
    remark: &mut Option<&Text>,
    names: &Names,
    options: &Options,
    figures: &mut Figures,
) -> Option<String> {
    Some(match body {
        BodyView::Empty => return None,
        BodyView::Chains(chains) => match rows(chains, remark, names).as_slice() {
            [] => return None,
            [row] => format!("$$\n{}\n$$", displayed(&row.alone())),
            rows => {
                let rows: Vec<String> = rows.iter().map(|row| displayed(&row.aligned())).collect();
                format!("$$\n\\begin{{aligned}}\n{}\n\\end{{aligned}}\n$$", rows.join(" \\\\\n"))
            }
        },
        BodyView::Table(contents) => table(contents, names),
        BodyView::Plot(plot) => figure(plot, names, options, figures),
        BodyView::Code(lines) => fenced(lines),
    })
}

/// GitHub keeps a `\\` only at the end of a line, and a line that starts with a sign could be taken for a list.
fn displayed(row: &str) -> String {
    let unlisted = |line: &str| {
        if line.starts_with(['-', '+', '>', '[']) { format!(r"\displaystyle {line}") } else { line.into() }
    };
    guarded(row).split(r" \\ ").map(unlisted).collect::<Vec<String>>().join(" \\\\\n")
}

/// GitHub reads Markdown before mathematics, so a formula must hold nothing that Markdown would change.
fn guarded(latex: &str) -> String {
    let replacements = [
        (r"\enspace ", r"\ "),
        // Pandoc lacks this one size of bracket.
        (r"\Bigl", r"\biggl"),
        (r"\Bigr", r"\biggr"),
        ("}_", "} _ "),
        (")_", ") _ "),
        ("]_", "] _ "),
        ("](", "] ("),
        (r" \\[2.2ex] ", r" \\ "),
    ];
    replacements.iter().fold(without_thin_spaces(latex), |text, (from, to)| text.replace(from, to))
}

/// GitHub turns `\,` into a comma, and pandoc knows no other name for it. Only words and differentials need a space.
fn without_thin_spaces(latex: &str) -> String {
    let is_word = |command: &str| command.starts_with("math") || command.starts_with("text");
    let mut text = String::with_capacity(latex.len());
    for (index, run) in latex.split(r"\,").enumerate() {
        let follows_word = text.ends_with('}') && text.rsplit('\\').next().is_some_and(is_word);
        let is_needed = follows_word || run.starts_with('d') || run.strip_prefix('\\').is_some_and(is_word);
        text.extend([
            if index == 0 {
                ""
            } else if is_needed {
                r"\ "
            } else {
                " "
            },
            run,
        ]);
    }
    text
}

fn escaped(words: &str) -> String {
    let mut text = String::with_capacity(words.len());
    for character in words.chars() {
        match character {
            '<' | '>' | '&' => text.push_str(&html::escaped(&character.to_string())),
            '@' => text.push_str("&#64;"),
            // As entities, since pandoc may read a bracket after a backslash as mathematics.
            '[' => text.push_str("&#91;"),
            ']' => text.push_str("&#93;"),
            _ if r"\`*_{}#|$~^".contains(character) => text.extend(['\\', character]),
            _ if character.is_control() => text.push(' '),
            _ => text.push(character),
        }
    }
    text
}

fn sentence(text: &Text, names: &Names) -> String {
    let spelt = inlines(text, names).into_iter().map(|inline| match inline {
        // R Markdown and Quarto would run a span that starts with `r` or a brace.
        Inline::Code(code) if !code.starts_with(['r', '{']) && !code.contains(['|', '\n']) => format!("`{code}`"),
        Inline::Words(words) | Inline::Code(words) => escaped(words),
        Inline::Math(node) => format!("${}$", guarded(&latex(&node, Size::Small)).replace(r" \\ ", r" \cr ").trim()),
    });
    spelt.collect()
}

fn paragraph(text: &Text, names: &Names) -> String {
    let words = sentence(text, names);
    let starts_block = words.starts_with([':', '=', '%']) || words.starts_with("--");
    if starts_block { format!(r"\{words}") } else { words }
}

pub fn fenced(lines: &str) -> String {
    let longest_run = lines.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", lines.trim_end())
}

fn table(table: &Table, names: &Names) -> String {
    let columns = columns::of(table);
    let row = |cell: &dyn Fn(usize) -> String| {
        format!("| {} |", (0..columns.len()).map(cell).collect::<Vec<_>>().join(" | "))
    };
    let cells =
        |cells: &Vec<Text>| row(&|column| cells.get(column).map_or(String::new(), |cell| sentence(cell, names)));
    let rule = row(&|column| if columns[column].is_numeric { "--:" } else { ":--" }.into());
    [cells(&table.header), rule].into_iter().chain(table.rows.iter().map(cells)).collect::<Vec<_>>().join("\n")
}

fn figure(plot: &Plot, names: &Names, options: &Options, figures: &mut Figures) -> String {
    let plain = Options { width: 84, ..Options::default() };
    let terminal = Terminal::new(&plain, names);
    let Some(folder) = &options.figure_folder else { return fenced(&terminal.plot(plot).join("\n")) };
    let path = format!("{folder}/figure-{}.svg", figures.len() + 1);
    let encoded = path.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    });
    let link = format!("![{}]({})", escaped(&terminal.sentence(&plot.title)), encoded.collect::<String>());
    figures.push((path, picture::svg::picture(plot, names)));
    link
}
