//! Words in LaTeX, where no character of a user's text may act as a command.

use crate::render::letters::{LOWERED, RAISED, spelling};
use crate::render::markup::glyph;

/// Latin letters that the standard fonts cannot build.
const MISSING_LETTERS: &str = "ÐðÞþĄąĘęĮįŲųĐđĦħĸĿŀŉŊŋŦŧſ×÷";

pub fn words(text: &str) -> String {
    let mut latex = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    let mut last = ' ';
    while let Some(character) = characters.next() {
        let accent = characters.next_if(|next| matches!(next, '\u{302}'..='\u{304}'));
        match (character, accent) {
            (_, Some(accent)) => {
                let command = ["hat", "tilde", "bar"][accent as usize - 0x302];
                let base =
                    mathematical(character).or_else(|| character.is_ascii_alphabetic().then(|| character.into()));
                latex += &format!(r"\ensuremath{{\{command}{{{}}}}}", base.unwrap_or_default());
            }
            ('"', _) => latex.push_str(if last.is_whitespace() || last == '(' { "``" } else { "''" }),
            ('-', _) if last == '-' => latex.push_str("{}-"),
            _ => push(character, &mut latex),
        }
        last = character;
    }
    latex
}

fn push(character: char, latex: &mut String) {
    let replacement = match character {
        '#' | '%' | '&' | '_' | '{' | '}' => return latex.extend(['\\', character]),
        '[' | ']' | '*' | '`' => return latex.extend(['{', character, '}']),
        '$' => r"{\char36}",
        '\\' => r"\textbackslash{}",
        '^' => r"\textasciicircum{}",
        '~' => r"\textasciitilde{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '–' => "--",
        '—' => "---",
        '‘' => "`",
        '’' => "'",
        '“' => "``",
        '”' => "''",
        '…' => r"\ldots{}",
        'é' => r"\'e",
        _ if character.is_whitespace() || character.is_control() => " ",
        _ if character.is_ascii() || ('À'..='ž').contains(&character) && !MISSING_LETTERS.contains(character) => {
            return latex.push(character);
        }
        _ => &match mathematical(character) {
            Some(command) => format!(r"\ensuremath{{{command}}}"),
            None => format!("{{[}}U+{:04X}{{]}}", u32::from(character)),
        },
    };
    latex.push_str(replacement);
}

fn mathematical(character: char) -> Option<String> {
    let script = |mark: char, plain: char| format!("{{}}{mark}{{{}}}", if plain == '−' { '-' } else { plain });
    let sign = match character {
        '±' => Some(r"\pm"),
        '÷' => Some(r"\div"),
        '∑' => Some(r"\sum"),
        '∏' => Some(r"\prod"),
        '∼' => Some(r"\sim"),
        'ℝ' => Some(r"\mathbf{R}"),
        'ℕ' => Some(r"\mathbf{N}"),
        'ℤ' => Some(r"\mathbf{Z}"),
        '€' => Some(r"\text{EUR}\,"),
        '√' => Some(r"\surd"),
        '°' => Some(r"{}^\circ"),
        '£' => Some(r"\mathsterling"),
        '§' => Some(r"\mathsection"),
        '•' => Some(r"\bullet"),
        'µ' => Some(r"\mu"),
        '½' => Some(r"\tfrac12"),
        _ => glyph::ALL.iter().find(|glyph| glyph.unicode.trim().chars().eq([character])).map(|glyph| glyph.latex),
    };
    (spelling(character).map(|name| format!(r"\{name}")))
        .or_else(|| sign.filter(|_| !character.is_ascii()).map(String::from))
        .or_else(|| RAISED.plain(character).map(|plain| script('^', plain)))
        .or_else(|| LOWERED.plain(character).map(|plain| script('_', plain)))
}

/// In the typewriter font, which has every ASCII character.
pub fn code(text: &str) -> String {
    let mut latex = String::from(r"\texttt{");
    for character in text.chars() {
        match character {
            ' ' => latex.push_str(r"\ "),
            _ if r"#$%&\^_{}~`".contains(character) => latex += &format!(r"{{\char{}}}", u32::from(character)),
            _ if character.is_ascii_graphic() => latex.push(character),
            _ => latex += &format!(r"\textrm{{{}}}", words(&character.to_string())),
        }
    }
    latex + "}"
}
