//! Markdown, Quarto and R Markdown files, whose fenced `loglik` blocks are run.

use super::{Content, Entry};

const OPENING: &str = "<!-- loglik output -->";
const CLOSING: &str = "<!-- end of loglik output -->";

pub struct Notes<'a> {
    lines: Vec<&'a str>,
    blocks: Vec<Block>,
}

pub struct Block {
    pub script: String,
    indent: String,
    /// How many lines come before the script, up to the closing fence, and up to the end of an earlier output.
    start: usize,
    end: usize,
    end_of_output: usize,
}

impl Block {
    /// The entry with its lines counted in the whole file.
    pub fn placed(&self, mut entry: Entry) -> Entry {
        entry.line += self.start;
        if let Content::Fault(fault) = &mut entry.content {
            fault.line += self.start;
            fault.column += self.indent.len();
            fault.offset += self.indent.len();
            fault.source_line.insert_str(0, &self.indent);
        }
        entry
    }
}

/// As in CommonMark, a line ends in LF, CRLF or CR.
fn lines_with_ends(text: &str) -> Vec<&str> {
    let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
    let cuts: Vec<usize> = [0].into_iter().chain(ends.map(|at| at + 1)).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).filter(|line| !line.is_empty()).collect()
}

/// The run of backticks or tildes that starts a line, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some((fence, info.trim()))
}

/// `loglik`, `{loglik}` or `{.loglik}`, perhaps with options after it.
fn names_loglik(info: &str) -> bool {
    info.trim_start_matches(['{', '.', ' ']).split([' ', ',', '}']).next() == Some("loglik")
}

impl<'a> Notes<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = lines_with_ends(text);
        let (mut blocks, mut next) = (Vec::new(), 0);
        while let Some(line) = lines.get(next) {
            next += 1;
            let Some((opening, info)) = fence(line) else { continue };
            let start = next;
            let closes =
                |line: &&str| fence(line).is_some_and(|(fence, info)| fence.starts_with(opening) && info.is_empty());
            // A fence that is never closed runs to the end of the file, and has no place for output.
            let Some(length) = lines[start..].iter().position(closes) else { break };
            let end = start + length + 1;
            next = end;
            if names_loglik(info) {
                let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                let script =
                    lines[start..end - 1].iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
                next += earlier_output(&lines[end..]);
                blocks.push(Block { script, indent: indent.into(), start, end, end_of_output: next });
            }
        }
        Self { lines, blocks }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The file with each block's output after it, in place of what an earlier run put there.
    pub fn filled(&self, outputs: &[String]) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (block, output) in self.blocks.iter().zip(outputs) {
            text.extend(self.lines[done..block.end].iter().copied());
            let opening = self.lines[block.start - 1];
            let newline = &opening[opening.trim_end_matches(['\r', '\n']).len()..];
            if !text.ends_with(['\r', '\n']) {
                text.push_str(newline);
            }
            for line in
                ["", OPENING, ""].into_iter().chain(output.trim_start_matches('\n').lines()).chain(["", CLOSING])
            {
                text.extend([if line.is_empty() { "" } else { &block.indent }, line, newline]);
            }
            done = block.end_of_output;
        }
        text + &self.lines[done..].concat()
    }
}

/// How many of these lines an earlier run wrote. None did, unless its closing mark comes before any other block.
fn earlier_output(lines: &[&str]) -> usize {
    if !matches!(lines, [blank, mark, ..] if blank.trim().is_empty() && mark.trim() == OPENING) {
        return 0;
    }
    let ends = |line: &&str| {
        [OPENING, CLOSING].contains(&line.trim()) || fence(line).is_some_and(|(_, info)| names_loglik(info))
    };
    lines[2..].iter().position(ends).filter(|length| lines[2 + length].trim() == CLOSING).map_or(0, |length| length + 3)
}
