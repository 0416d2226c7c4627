//! Any script is answered or refused with no internal error, and can be laid out in every format.

use loglik::{Content, Format, NoFiles, Options, Session, plain, render};

pub fn check(script: &str) {
    let entries: Vec<_> = Session::new(NoFiles).run(script).collect();
    for entry in &entries {
        if let Content::Fault(fault) = &entry.content {
            assert!(!plain(&fault.message).starts_with("internal error"), "{script}\n{}", plain(&fault.help));
        }
    }
    for format in [Format::Text, Format::Ascii, Format::Latex, Format::Markdown, Format::Html, Format::Json] {
        render(&entries, &Options { format, ..Options::default() });
    }
}
