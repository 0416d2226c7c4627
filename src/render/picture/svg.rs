//! Plots as SVG.

use super::sheet::{Anchor, Colour, Mark, Sheet, WIDTH};
use crate::derivation::plot::Plot;
use crate::derivation::{Body, Report};
use crate::render::Options;
use crate::render::documents::html::escaped;
use crate::render::names::Names;
use crate::render::terminal::Terminal;

pub fn picture(plot: &Plot, names: &Names) -> String {
    let mut stack = Stack::default();
    stack.add(plot, names);
    stack.file()
}

/// Plots, one below another.
#[derive(Default)]
pub struct Stack {
    body: String,
    height: f64,
}

impl Stack {
    pub fn add_all(&mut self, report: &Report, names: &Names) {
        for step in report.sections.iter().flat_map(|section| &section.steps) {
            if let Body::Plot(plot) = &step.body {
                self.add(plot, names);
            }
        }
    }

    fn add(&mut self, plot: &Plot, names: &Names) {
        let options = Options::default();
        let (sheet, words) = (Sheet::of(plot), Terminal::new(&options, names));
        let marks: String = sheet.marks.iter().map(|mark| element(mark, &words) + "\n").collect();
        let title = escaped(&words.sentence(&plot.title));
        self.body += &format!("<g transform=\"translate(0 {})\">\n<title>{title}</title>\n{marks}</g>\n", self.height);
        self.height += sheet.height;
    }

    /// Empty if there is no plot.
    pub fn file(&self) -> String {
        let Self { body, height } = self;
        if body.is_empty() {
            return String::new();
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"system-ui, sans-serif\" font-size=\"13\" \
             stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn element(mark: &Mark, words: &Terminal) -> String {
    match mark {
        Mark::Stroke { paths, colour, weight, dash } => {
            let points = paths.iter().flat_map(|path| path.iter().enumerate());
            let data: String =
                points.map(|(index, (x, y))| format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' })).collect();
            let dash = dash.map_or(String::new(), |(on, off)| format!(r#" stroke-dasharray="{on} {off}""#));
            format!(r#"<path d="{data}" fill="none" stroke="{}" stroke-width="{weight}"{dash}/>"#, hex(*colour))
        }
        Mark::Fill { corners: [(x, y), (right, bottom)], colour } => {
            let (width, height) = ((right - x).max(0.0), bottom - y);
            format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{}"/>"#, hex(*colour))
        }
        Mark::Label { at: (x, y), anchor, text } => {
            let (side, turn) = match anchor {
                Anchor::Start => ("start", String::new()),
                Anchor::Middle => ("middle", String::new()),
                Anchor::End => ("end", String::new()),
                Anchor::Upwards => ("middle", format!(r#" transform="rotate(-90 {x:.1} {y:.1})""#)),
            };
            let text = escaped(&words.sentence(text));
            format!(
                r##"<text x="{x:.1}" y="{y:.1}" dy="0.35em" text-anchor="{side}" fill="#1c1c1c"{turn}>{text}</text>"##
            )
        }
    }
}
