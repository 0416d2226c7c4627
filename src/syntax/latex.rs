//! LaTeX's markup for words, cases and `{n \choose k}`, turned into the language's own tokens.

use super::lexer::{Kind, Token};

/// Commands whose argument in braces is plain words.
const FONTS: [&str; 8] = ["mathbb", "text", "textrm", "mathrm", "mbox", "operatorname", "mathbf", "mathcal"];

/// How many tokens a markup command may reach over.
const REACH: usize = 40;

pub fn without_markup<'a>(tokens: Vec<Token<'a>>, source: &str) -> Vec<Token<'a>> {
    let (mut kept, mut index, mut in_cases): (Vec<Token>, _, _) = (Vec::new(), 0, false);
    let spelling = |index: usize| tokens.get(index).map_or("", Token::spelling);
    while let Some(token) = tokens.get(index) {
        let (written, mut length) = (token.span.text(source), 1);
        let as_kind = |kind| Token { kind, span: token.span };
        match (written, spelling(index + 1), spelling(index + 2), spelling(index + 3)) {
            ("\\begin", "{", "cases", "}") => {
                kept.extend([Kind::Word("cases".into()), Kind::Symbol("(")].map(as_kind));
                (length, in_cases) = (4, true);
            }
            ("\\end", "{", "cases", "}") => {
                kept.pop_if(|last| last.spelling() == "," || last.kind == Kind::Stray('.'));
                kept.push(as_kind(Kind::Symbol(")")));
                (length, in_cases) = (4, false);
            }
            ("&" | "\\\\", ..) if in_cases => {
                kept.pop_if(|last| last.spelling() == ",");
                kept.push(as_kind(if written == "&" { Kind::Word("if".into()) } else { Kind::Symbol(",") }));
            }
            ("\\overset" | "\\stackrel", ..) if let Some(at) = (1..REACH).find(|at| spelling(index + at) == "~") => {
                kept.push(tokens[index + at].clone());
                length = at + 2;
            }
            ("\\choose" | "choose", next, ..)
                if !matches!(next, "(" | "[")
                    && let Some(at) = enclosing_bracket(&kept) =>
            {
                kept.insert(at, Token { kind: token.kind.clone(), span: kept[at].span });
                kept.push(as_kind(Kind::Symbol(",")));
            }
            (_, "{", ..) if written.starts_with('\\') && FONTS.contains(&token.spelling()) => {
                let words = tokens[index + 2..].iter().take_while(|inner| !inner.opens() && !inner.closes());
                length = words.clone().count() + 3;
                words.for_each(|word| push(&mut kept, word, in_cases));
            }
            _ if in_cases && matches!(token.kind, Kind::Line(1..)) => {}
            _ => push(&mut kept, token, in_cases),
        }
        index += length;
    }
    kept
}

/// The place of the bracket that is still open, if something stands in it already.
fn enclosing_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 1;
    let closes_last = |token: &Token| {
        depth += i32::from(token.closes()) - i32::from(token.opens());
        depth == 0
    };
    let back = tokens.iter().rev().take(REACH).position(closes_last).filter(|back| *back > 0)?;
    Some(tokens.len() - 1 - back)
}

/// A word that introduces a case takes the place of the `&` before it.
fn push<'a>(kept: &mut Vec<Token<'a>>, token: &Token<'a>, in_cases: bool) {
    if in_cases && matches!(token.spelling(), "if" | "for" | "otherwise" | "else" | "elsewhere") {
        kept.pop_if(|last| last.spelling() == "if");
    }
    kept.push(token.clone());
}
