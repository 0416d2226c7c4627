//! The command line's arguments.

use crate::render::{Format, Steps};
use clap::{Parser, ValueEnum, ValueHint};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  loglik                                     start the REPL
  loglik -e 'X ~ Poisson(lambda); derive'    print a worked solution
  loglik sheet.lik -o sheet.tex              write a handout (.tex, .md or .html)
  loglik notes.qmd -o solutions.qmd          fill each fenced loglik block
  loglik -e help                             list the statements

Exit status: 0 if all ran, 1 if a statement failed or a check was wrong, 2 for a wrong call.";

/// A likelihood workbench: from a typed density to a checked, worked solution, and a fit to data
#[derive(Parser)]
#[command(name = "loglik", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// Scripts (.lik) or notes (.md, .qmd, .Rmd), each run in a fresh state; - is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,

    /// Run this text; several are run as the lines of one script
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "files")]
    pub eval: Vec<String>,

    /// The output's format [default: by the extension of --output, else text]
    #[arg(short, long)]
    pub format: Option<Format>,

    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,

    /// How much working is shown
    #[arg(long, default_value = "full")]
    pub steps: Steps,

    /// Break text to this many columns [default: the terminal's, at most 100]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(30..))]
    pub width: Option<u16>,

    /// Leave out the preamble of LaTeX or the page around HTML
    #[arg(long)]
    pub fragment: bool,

    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
}

const FORMATS: [(Format, &str, &[&str]); 7] = [
    (Format::Text, "text", &["txt", "out"]),
    (Format::Ascii, "ascii", &[]),
    (Format::Latex, "latex", &["tex"]),
    (Format::Markdown, "markdown", &["md", "markdown", "qmd", "rmd"]),
    (Format::Html, "html", &["html", "htm"]),
    (Format::Json, "json", &["json", "jsonl"]),
    (Format::Svg, "svg", &["svg"]),
];

pub fn format_by_extension(path: &Path) -> Option<Format> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    FORMATS.iter().find(|(_, _, extensions)| extensions.contains(&extension.as_str())).map(|(format, ..)| *format)
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Text, Self::Ascii, Self::Latex, Self::Markdown, Self::Html, Self::Json, Self::Svg]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        FORMATS.iter().find(|(format, ..)| format == self).map(|(_, name, _)| (*name).into())
    }
}

impl ValueEnum for Steps {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Full, Self::Brief, Self::None]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(match self {
            Self::Full => "full".into(),
            Self::Brief => "brief".into(),
            Self::None => "none".into(),
        })
    }
}
