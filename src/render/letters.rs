//! Greek letters, raised and lowered characters, and numbers as digits.

use compact_str::CompactString;

const GREEK: [(&str, char); 39] = [
    ("alpha", 'α'),
    ("beta", 'β'),
    ("gamma", 'γ'),
    ("delta", 'δ'),
    ("epsilon", 'ε'),
    ("zeta", 'ζ'),
    ("eta", 'η'),
    ("theta", 'θ'),
    ("iota", 'ι'),
    ("kappa", 'κ'),
    ("lambda", 'λ'),
    ("mu", 'μ'),
    ("nu", 'ν'),
    ("xi", 'ξ'),
    ("pi", 'π'),
    ("rho", 'ρ'),
    ("sigma", 'σ'),
    ("tau", 'τ'),
    ("upsilon", 'υ'),
    ("phi", 'φ'),
    ("chi", 'χ'),
    ("psi", 'ψ'),
    ("omega", 'ω'),
    ("Gamma", 'Γ'),
    ("Delta", 'Δ'),
    ("Theta", 'Θ'),
    ("Lambda", 'Λ'),
    ("Xi", 'Ξ'),
    ("Pi", 'Π'),
    ("Sigma", 'Σ'),
    ("Upsilon", 'Υ'),
    ("Phi", 'Φ'),
    ("Psi", 'Ψ'),
    ("Omega", 'Ω'),
    ("ell", 'ℓ'),
    ("nabla", '∇'),
    ("varphi", 'ϕ'),
    ("vartheta", 'ϑ'),
    ("varepsilon", 'ϵ'),
];

/// Plain characters, and the same characters lowered or raised.
pub struct Script(&'static [char], &'static [char]);

#[rustfmt::skip]
pub const LOWERED: Script = Script(
    &['i', '1', '2', 'n', '(', ')', '0', '3', '4', '5', '6', '7', '8', '9', '+', '−', '=', ',', 'a', 'e', 'h', 'j', 'k', 'l', 'm', 'o', 'p', 'r', 's', 't', 'u', 'v', 'x'],
    &['ᵢ', '₁', '₂', 'ₙ', '₍', '₎', '₀', '₃', '₄', '₅', '₆', '₇', '₈', '₉', '₊', '₋', '₌', ',', 'ₐ', 'ₑ', 'ₕ', 'ⱼ', 'ₖ', 'ₗ', 'ₘ', 'ₒ', 'ₚ', 'ᵣ', 'ₛ', 'ₜ', 'ᵤ', 'ᵥ', 'ₓ'],
);
/// Only the letters that stay legible when raised.
#[rustfmt::skip]
pub const RAISED: Script = Script(
    &['2', '1', '0', '3', '4', '5', '6', '7', '8', '9', '+', '−', '(', ')', 'n', 'm', 'k', 'r', 'x', 'y', '⊤'],
    &['²', '¹', '⁰', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁺', '⁻', '⁽', '⁾', 'ⁿ', 'ᵐ', 'ᵏ', 'ʳ', 'ˣ', 'ʸ', 'ᵀ'],
);

impl Script {
    /// `None` unless every character has such a form.
    pub fn of(&self, text: &str) -> Option<CompactString> {
        text.chars().map(|plain| translate(plain, self.0, self.1)).collect()
    }

    pub fn plain(&self, character: char) -> Option<char> {
        translate(character, self.1, self.0).filter(|&plain| plain != character)
    }
}

fn translate(character: char, from: &[char], to: &[char]) -> Option<char> {
    from.iter().position(|&known| known == character).map(|index| to[index])
}

/// The letter that a name such as `theta` spells. The name is also its LaTeX command.
pub fn letter(name: &str) -> Option<char> {
    if name.len() == 1 {
        return None;
    }
    GREEK.iter().find(|(spelt, _)| *spelt == name).map(|&(_, letter)| letter)
}

pub fn spelling(letter: char) -> Option<&'static str> {
    GREEK.iter().find(|(_, known)| *known == letter).map(|&(spelt, _)| spelt)
}

pub fn is_one_letter(name: &str) -> bool {
    name.chars().count() == 1 || letter(name).is_some()
}

/// `mu1` and `mu_1` are μ with the subscript 1. A word such as `log_dose` is left whole.
pub fn stem_and_subscript(name: &str) -> (&str, Option<&str>) {
    if name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return (name, None);
    }
    let (stem, subscript) = name
        .split_once('_')
        .unwrap_or_else(|| name.split_at(name.trim_end_matches(|last: char| last.is_ascii_digit()).len()));
    if is_one_letter(stem) && !subscript.is_empty() { (stem, Some(subscript)) } else { (name, None) }
}

pub fn capitalised(name: &str) -> String {
    let mut characters = name.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The size of a finite number to so many significant digits, with a power of ten if it is very large or small.
pub fn digits(value: f64, significant: usize) -> (String, Option<i32>) {
    let significant = significant.clamp(1, 17);
    let scientific = format!("{:.*e}", significant - 1, value.abs());
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_string(),
        false => text.to_string(),
    };
    if (-4..(significant as i32).max(9)).contains(&exponent) {
        let decimals = (significant as i32 - 1 - exponent).max(0) as usize;
        (trimmed(&format!("{:.decimals$}", value.abs())), None)
    } else {
        (trimmed(mantissa), Some(exponent))
    }
}

/// Words with their mathematical signs spelt in ASCII. Letters of other alphabets are kept.
pub fn in_ascii(words: &str) -> String {
    let mut ascii = String::with_capacity(words.len());
    let mut last_mark = None;
    for character in words.chars() {
        if character.is_ascii() {
            ascii.push(character);
            last_mark = None;
            continue;
        }
        let script =
            RAISED.plain(character).map(|plain| ('^', plain)).or(LOWERED.plain(character).map(|plain| ('_', plain)));
        match script {
            Some((mark, plain)) => {
                ascii.extend((last_mark != Some(mark)).then_some(mark));
                match ascii_sign(plain) {
                    Some(spelt) => ascii.push_str(spelt),
                    None => ascii.push(plain),
                }
            }
            None => match ascii_sign(character) {
                Some(spelt) => ascii.push_str(spelt),
                None => ascii.push(character),
            },
        }
        last_mark = script.map(|(mark, _)| mark);
    }
    ascii
}

fn ascii_sign(character: char) -> Option<&'static str> {
    Some(match character {
        '−' | '–' => "-",
        '—' => "--",
        '×' | '·' => "*",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '≈' => "~=",
        '±' => "+/-",
        '→' => "->",
        '∞' => "inf",
        '∈' => "in",
        '√' => "sqrt",
        '…' => "...",
        '′' | '’' | '‘' => "'",
        '″' => "''",
        '“' | '”' => "\"",
        'é' | 'è' => "e",
        'ℓ' => "l",
        '⊤' => "T",
        '\u{302}' => "_hat",
        '\u{303}' => "_tilde",
        '\u{304}' => "bar",
        _ => return spelling(character),
    })
}
