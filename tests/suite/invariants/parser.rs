//! Any text is read or refused, and every place that is pointed at lies in it.

use loglik::syntax::{highlight, is_incomplete, parse_program};

pub fn check(text: &str) {
    is_incomplete(text);
    let mut spans: Vec<_> = highlight(text).into_iter().map(|(span, _)| span).collect();
    for parsed in parse_program(text) {
        spans.push(parsed.span);
        spans.extend(parsed.statement.err().map(|error| error.span));
    }
    for span in spans {
        assert!(text.get(span.start..span.end).is_some(), "{span:?} is not in {text:?}");
    }
}
