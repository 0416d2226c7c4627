//! The binary, as a shell and a person at a terminal use it.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_loglik");

struct Finished {
    status: i32,
    output: String,
    errors: String,
}

fn loglik(folder: &Path, arguments: &[&str], input: &str) -> Finished {
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(folder).env_remove("CLICOLOR_FORCE");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Finished { status: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
}

fn call(arguments: &[&str]) -> Finished {
    loglik(&std::env::temp_dir(), arguments, "")
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn a_file_a_pipe_and_eval_print_the_same() {
    let script = "X ~ Poisson(lambda)\nmle\n";
    let folder = folder_with(&[("a.lik", script)]);
    let from_file = loglik(folder.path(), &["a.lik"], "");
    assert_eq!(from_file.status, 0);
    assert!(from_file.output.contains("λ̂ = x̄") && !from_file.output.contains('\x1b'), "{}", from_file.output);
    assert_eq!(loglik(folder.path(), &[], script).output, from_file.output);
    assert_eq!(call(&["-e", "X ~ Poisson(lambda)", "-e", "mle"]).output, from_file.output);
}

#[test]
fn each_file_starts_fresh_and_an_error_names_its_place() {
    let folder = folder_with(&[("a.lik", "X ~ Poisson(lambda)"), ("b.lik", "\nmle\n20 + 22")]);
    let done = loglik(folder.path(), &["a.lik", "b.lik"], "");
    assert_eq!(done.status, 1);
    assert!(done.errors.contains("b.lik:2:1") && done.errors.contains("2 | mle\n   | ^^^"), "{}", done.errors);
    assert!(done.output.contains("42"), "{}", done.output);
}

#[test]
fn a_script_may_be_saved_as_windows_saves_it() {
    let (script, folder) = ("X ~ Poisson(λ)\r\nmle\r\n", folder_with(&[]));
    let marked = format!("\u{feff}{script}");
    let expected = call(&["-e", script]).output;
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(folder.path().join("a.lik"), bytes).unwrap();
        assert_eq!(loglik(folder.path(), &["a.lik"], "").output, expected);
    }
    fs::write(folder.path().join("a.lik"), b"## Cram\xe9r").unwrap();
    assert!(loglik(folder.path(), &["a.lik"], "").errors.contains("a.lik is not UTF-8"));
}

#[test]
fn paths_are_relative_to_the_script() {
    let folder = folder_with(&[("in/a.lik", "X ~ Poisson(lambda); data \"x.csv\""), ("in/x.csv", "x\n1\n2\n3\n")]);
    let done = loglik(folder.path(), &["in/a.lik", "--format", "json"], "");
    assert!(done.output.lines().last().unwrap().contains(r#""n":3"#), "{}", done.output);
}

#[test]
fn a_wrong_check_fails_and_a_wrong_call_is_status_2() {
    assert_eq!(call(&["-e", "check 2 x = x + x"]).status, 0);
    assert_eq!(call(&["-e", "check 2 x = x + 1"]).status, 1);
    for arguments in
        [&["--steps", "some"][..], &["no-such-file.lik"], &["-e", "1", "-o", "sheet.docx"], &["-e", "1", "-f", "svg"]]
    {
        let done = call(arguments);
        assert_eq!((done.status, done.output.as_str()), (2, ""), "{arguments:?}");
        assert!(done.errors.starts_with("error: "), "{}", done.errors);
    }
}

#[test]
fn json_is_one_object_a_line_with_errors_in_their_place() {
    let done = call(&["--format", "json", "-e", "## Words\nx + x\n1 + )"]);
    let objects: Vec<serde_json::Value> = done.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((done.status, objects.len(), done.errors.as_str()), (1, 2, ""));
    assert_eq!((&objects[0]["line"], &objects[0]["result"]["formula"]), (&2.into(), &"2*x".into()));
    assert_eq!(objects[1]["error"]["column"], 5);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let folder = folder_with(&[("long.lik", &"x + x\n".repeat(30_000))]);
    let mut command = Command::new(BINARY);
    let mut child =
        command.arg(folder.path().join("long.lik")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_extension_picks_the_format() {
    let folder = folder_with(&[("out.tex", "old")]);
    let starts = [
        ("out.tex", r"\documentclass"),
        ("out.HTML", "<!DOCTYPE"),
        ("out.md", "!["),
        ("out.json", "{"),
        ("out.svg", "<svg"),
    ];
    for (name, start) in starts {
        let done = loglik(folder.path(), &["-e", "plot x^2 for 0 < x < 1", "-o", name], "");
        assert_eq!((done.status, done.output.as_str()), (0, ""));
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
    assert!(folder.path().join("out_figures/figure-1.svg").is_file());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), starts.len() + 1, "a draft was left behind");
}

#[test]
fn an_input_is_never_overwritten() {
    let files = [
        ("notes.md", "```loglik\n1 + 1\n```\n"),
        ("a.lik", "X ~ Poisson(lambda); data \"x.txt\""),
        ("x.txt", "1\n2\n"),
    ];
    let folder = folder_with(&files);
    for arguments in [["notes.md", "-o", "./notes.md"], ["a.lik", "-o", "x.txt"]] {
        let done = loglik(folder.path(), &arguments, "");
        assert_eq!(done.status, 2);
        assert!(done.errors.contains("is an input"), "{}", done.errors);
    }
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn notes_are_filled_and_otherwise_kept_byte_for_byte() {
    let before = "\u{feff}---\r\ntitle: é  \r\n---\r\n````md\r\n```loglik\r\nquoted\r\n```\r\n````\r\n```loglik\r\nX ~ Poisson(lambda)\r\n```\r\n";
    let between = "\r\n1. Then\t\r\n   ~~~{loglik}\r\n   E[X^2]\r\n   ~~~\r\n";
    let folder = folder_with(&[("notes.qmd", &format!("{before}{between}no newline"))]);
    assert_eq!(loglik(folder.path(), &["notes.qmd", "-o", "filled.qmd"], "").status, 0);
    let filled = fs::read_to_string(folder.path().join("filled.qmd")).unwrap();
    assert!(
        filled.starts_with(before) && filled.contains(between) && filled.ends_with("-->\r\nno newline"),
        "{filled}"
    );
    assert_eq!(filled.matches("<!-- loglik output -->").count(), 2);
    assert!(filled.contains("\r\n   $$\r\n") && filled.contains(r"\mathrm{E}[X^{2}]"), "{filled}");
    assert_eq!(loglik(folder.path(), &["filled.qmd"], "").output, filled, "filling again changes nothing");
}

#[test]
fn notes_keep_their_own_line_ends() {
    let notes = "Words\n\n```loglik\nX ~ Poisson(lambda)\nE[X]\n```\nMore\n";
    let filled = |newline: &str| {
        let folder = folder_with(&[("notes.md", &notes.replace('\n', newline))]);
        loglik(folder.path(), &["notes.md"], "").output
    };
    assert!(filled("\n").contains("loglik output"));
    assert_eq!(filled("\r"), filled("\n").replace('\n', "\r"));
}

#[test]
fn an_error_in_notes_has_the_line_of_the_file() {
    let folder = folder_with(&[("notes.Rmd", "Words\n\n```{loglik}\n1 + 1\n1 + )\n```\n")]);
    let done = loglik(folder.path(), &["notes.Rmd"], "");
    assert_eq!(done.status, 1);
    assert!(done.errors.contains("notes.Rmd:5:5"), "{}", done.errors);
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = call(&["--completions", shell]).output;
        assert!(script.contains("steps") && script.contains("markdown"), "{shell}");
    }
}

#[cfg(unix)]
mod repl {
    use super::{BINARY, Command, Path, fs};
    use expectrl::session::OsSession;
    use expectrl::{Eof, Expect};

    const PROMPT: &str = "loglik> ";

    fn start(history: &Path, no_colour: &str) -> OsSession {
        let mut command = Command::new(BINARY);
        command.env("LOGLIK_HISTORY", history).env("TERM", "xterm").env("NO_COLOR", no_colour).env_remove("CLICOLOR");
        let mut terminal = OsSession::spawn(command).unwrap();
        terminal.set_expect_timeout(Some(std::time::Duration::from_secs(60)));
        terminal.expect("X ~ Poisson(lambda)").unwrap();
        terminal.expect(PROMPT).unwrap();
        terminal
    }

    /// Types the keys, and waits for the words and then for the next prompt. Gives all that was shown.
    #[track_caller]
    fn exchange(terminal: &mut OsSession, keys: &str, words: &str) -> String {
        terminal.send(keys).unwrap();
        let mut shown = terminal.expect(words).unwrap().as_bytes().to_vec();
        shown.extend(terminal.expect(PROMPT).unwrap().as_bytes());
        String::from_utf8_lossy(&shown).into()
    }

    #[test]
    fn completes_continues_and_remembers() {
        let folder = tempfile::tempdir().unwrap();
        let history = folder.path().join("history");
        let mut terminal = start(&history, "1");
        exchange(&mut terminal, "pdf f(x; rate) = rate exp(-rate\r x) for x > 0\r", "Model");
        exchange(&mut terminal, "  where rate > 3\r", "Model");
        exchange(&mut terminal, "pdf f(x; a) = )\r", "error:");
        exchange(&mut terminal, "abandoned\x03", "\n");
        let shown = exchange(&mut terminal, "sco\t\r", "n/rate");
        assert!(!shown.contains("\x1b[1m"), "NO_COLOR is honoured: {shown:?}");
        exchange(&mut terminal, "?crlb\r", "lower bound");
        exchange(&mut terminal, "check inf\t = n/rate^2\r", "Right");
        exchange(&mut terminal, "diff(ra\t^3, rate)\r", "3 rate²");
        exchange(&mut terminal, "\x1b[200~X ~ Poisson(mu)\n  where mu > 0\nmle\x1b[201~\r", "μ̂ = x̄");
        terminal.send("\x04").unwrap();
        terminal.expect(Eof).unwrap();
        assert!(fs::read_to_string(&history).unwrap().contains("where rate > 3"));

        let mut terminal = start(&history, "");
        let shown = exchange(&mut terminal, "\x1b[A\r", "μ̂ = x̄");
        assert!(shown.contains("\x1b[35mwhere"), "clause words are highlighted: {shown:?}");
    }

    #[test]
    fn a_long_statement_shows_progress_and_stops_at_ctrl_c() {
        let folder = tempfile::tempdir().unwrap();
        let mut terminal = start(&folder.path().join("history"), "1");
        exchange(&mut terminal, "X ~ Cauchy(mu, s)\r", "Model");
        terminal.send("simulate n = 20000, mu = 0, s = 1, samples = 100000\r").unwrap();
        terminal.expect("Ctrl-C stops it").unwrap();
        exchange(&mut terminal, "\x03", "interrupted");
        exchange(&mut terminal, "score\r", "Score");
    }

    #[test]
    fn ctrl_c_ends_a_batch_and_clears_its_progress_line() {
        let mut command = Command::new(BINARY);
        command.args(["-e", "X ~ Cauchy(mu, s); simulate n = 20000, mu = 0, s = 1, samples = 100000"]);
        let mut terminal = OsSession::spawn(command).unwrap();
        terminal.set_expect_timeout(Some(std::time::Duration::from_secs(60)));
        terminal.expect("Ctrl-C stops it").unwrap();
        terminal.send("\x03").unwrap();
        terminal.expect(format!("{:30}\r", "").as_str()).unwrap();
        terminal.expect(Eof).unwrap();
    }
}
