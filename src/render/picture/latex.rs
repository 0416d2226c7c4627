//! Plots in LaTeX's own `picture`, drawn with PDF operators so that no package is needed.

use super::Point;
use super::sheet::{Anchor, Colour, Mark, Sheet, WIDTH};
use crate::derivation::Text;
use crate::derivation::plot::Plot;

/// PDF points for each unit of the sheet.
const SCALE: f64 = 0.68;

pub fn picture(plot: &Plot, sentence: &dyn Fn(&Text) -> String) -> String {
    let sheet = Sheet::of(plot);
    let point = |(x, y): Point| format!("{x:.1} {:.1}", sheet.height - y);
    let shade = |colour: Colour| colour.map(|part| format!("{:.2}", f64::from(part) / 255.0)).join(" ");
    let (mut drawing, mut labels) = (String::new(), String::new());
    for mark in &sheet.marks {
        match mark {
            Mark::Stroke { paths, .. } if paths.is_empty() => {}
            Mark::Stroke { paths, colour, weight, dash } => {
                let dash = dash.map_or(String::new(), |(on, off)| format!("{on} {off}"));
                drawing += &format!("{} RG {weight} w [{dash}] 0 d", shade(*colour));
                for (count, (index, at)) in paths.iter().flat_map(|path| path.iter().enumerate()).enumerate() {
                    let gap = if count % 8 == 7 { '\n' } else { ' ' };
                    drawing += &format!("{gap}{} {}", point(*at), if index == 0 { 'm' } else { 'l' });
                }
                drawing += " S\n";
            }
            Mark::Fill { corners: [(left, top), (right, bottom)], colour } => {
                drawing += &format!(
                    "{} rg {} {:.1} {:.1} re f\n",
                    shade(*colour),
                    point((*left, *bottom)),
                    right - left,
                    bottom - top
                );
            }
            Mark::Label { at: (x, y), anchor, text } => {
                let boxed = |side: &str| format!(r"\makebox(0,0){side}{{\strut {}}}", sentence(text));
                let label = match anchor {
                    Anchor::Start => boxed("[l]"),
                    Anchor::Middle => boxed(""),
                    Anchor::End => boxed("[r]"),
                    Anchor::Upwards => format!(r"\pdfsave\pdfsetmatrix{{0 1 -1 0}}{}\pdfrestore", boxed("")),
                };
                labels += &format!("\\put({x:.1},{:.1}){{{label}}}\n", sheet.height - y);
            }
        }
    }
    format!(
        "\\setlength{{\\unitlength}}{{{SCALE}bp}}\n\\begin{{picture}}({WIDTH},{})\n\
         \\put(0,0){{\\pdfliteral{{q {SCALE} 0 0 {SCALE} 0 0 cm 1 J 1 j\n{drawing}Q}}}}\n{labels}\\end{{picture}}",
        sheet.height
    )
}
