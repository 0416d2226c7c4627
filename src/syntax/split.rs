//! Where one statement ends and the next begins.

use super::lexer::{Kind, Token};
use super::words::{command_named, is_reserved};

/// The tokens of each statement, without line marks and comments.
pub fn split_statements(tokens: Vec<Token<'_>>) -> Vec<Vec<Token<'_>>> {
    let closed = brackets_that_close(&tokens);
    let joins: Vec<bool> = (0..tokens.len()).map(|index| leads_to_condition(&tokens[index..])).collect();
    let mut splitter = Splitter::default();
    for ((mut token, is_closed), joins) in tokens.into_iter().zip(closed).zip(joins) {
        if joins && splitter.open.is_empty() && splitter.is_in_model() {
            token.kind = Kind::Symbol(",");
        }
        splitter.take(token, is_closed);
    }
    splitter.finish_statement();
    splitter.statements
}

/// Whether these tokens are a `;` and then a condition, as a paper sets the space apart from the support.
fn leads_to_condition(tokens: &[Token]) -> bool {
    let [Token { kind: Kind::Symbol(";"), .. }, first, ..] = tokens else { return false };
    let (mut depth, mut compares) = (0_usize, first.word().is_some_and(is_reserved));
    for token in tokens[1..].iter().take_while(|token| token.spelling() != ";" && !matches!(token.kind, Kind::Line(_)))
    {
        depth = (depth + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
        match token.spelling() {
            "~" | "iid" => return false,
            "<" | "<=" | ">" | ">=" | "in" | "..." | "otherwise" | "elsewhere" => compares |= depth == 0,
            _ => {}
        }
    }
    compares && first.word().and_then(command_named).is_none()
}

/// Whether a statement cannot end with this token.
pub fn wants_more(last: &Token) -> bool {
    match &last.kind {
        Kind::Symbol(symbol) => !matches!(*symbol, ")" | "]" | "}" | "!" | "|" | "%" | "..." | ";"),
        Kind::Word(word) => {
            is_reserved(word) && !matches!(&**word, "once" | "otherwise" | "else" | "elsewhere" | "iid" | "known")
        }
        _ => false,
    }
}

/// Marks each opening bracket that is closed in its paragraph. Only those hold a statement open across
/// lines, so a forgotten bracket spoils one statement and not the rest of the file.
fn brackets_that_close(tokens: &[Token]) -> Vec<bool> {
    let mut closed = vec![false; tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.opens() {
            open.push(index);
        } else if token.closes() {
            if let Some(opening) = open.pop() {
                closed[opening] = true;
            }
        } else if token.kind == Kind::Line(0) && starts_afresh(tokens, index) {
            open.clear();
        }
    }
    closed
}

/// Whether the line that is marked at `index` begins with a command, a named model, or a word after a blank line.
fn starts_afresh(tokens: &[Token], index: usize) -> bool {
    let Some(word) = tokens.get(index + 1).and_then(Token::word) else { return false };
    let follows_blank_line = index > 0 && matches!(tokens[index - 1].kind, Kind::Line(_));
    follows_blank_line
        || command_named(word).is_some()
        || tokens.get(index + 2).is_some_and(|next| next.spelling() == "~")
}

#[derive(Default)]
struct Splitter<'a> {
    statements: Vec<Vec<Token<'a>>>,
    current: Vec<Token<'a>>,
    /// For each open bracket of the current statement, whether it will be closed.
    open: Vec<bool>,
    /// Kept once it is found, since finding it reads the whole of the current statement.
    is_model: bool,
    statement_indent: usize,
    line_indent: usize,
    at_line_start: bool,
    line_is_empty: bool,
    after_blank_line: bool,
}

impl<'a> Splitter<'a> {
    fn is_in_model(&mut self) -> bool {
        self.is_model = self.is_model || super::statement::command_of(&self.current) == "model";
        self.is_model
    }

    fn take(&mut self, token: Token<'a>, is_closed: bool) {
        match token.kind {
            Kind::Line(indent) => {
                self.after_blank_line |= self.line_is_empty;
                (self.line_indent, self.at_line_start, self.line_is_empty) = (indent, true, true);
                return;
            }
            Kind::Comment => {}
            Kind::Prose(_) => {
                self.finish_statement();
                self.current.push(token);
                self.finish_statement();
            }
            _ => self.extend(token, is_closed),
        }
        self.line_is_empty = false;
    }

    fn extend(&mut self, token: Token<'a>, is_closed: bool) {
        if self.at_line_start && !self.continues_with(&token) {
            self.finish_statement();
        }
        (self.at_line_start, self.after_blank_line) = (false, false);
        if token.kind == Kind::Symbol(";") && self.open.is_empty() {
            return self.finish_statement();
        }
        if self.current.is_empty() {
            self.statement_indent = self.line_indent;
        }
        if token.opens() {
            self.open.push(is_closed);
        } else if token.closes() {
            self.open.pop();
        }
        self.current.push(token);
    }

    fn continues_with(&self, first: &Token) -> bool {
        if self.open.last() == Some(&true) {
            return true;
        }
        let starts_clause = first.word().is_some_and(is_reserved);
        let is_new_command = first.word().and_then(command_named).is_some();
        let is_awaited = self.current.last().is_some_and(wants_more) && !is_new_command;
        starts_clause || (!self.after_blank_line && (self.line_indent > self.statement_indent || is_awaited))
    }

    fn finish_statement(&mut self) {
        self.is_model = false;
        self.open.clear();
        if !self.current.is_empty() {
            self.statements.push(std::mem::take(&mut self.current));
        }
    }
}
