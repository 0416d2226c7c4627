//! Notation, and the formats of output.

use crate::support::run;
use loglik::derivation::{Form, Report, Status, Step, Text, Value};
use loglik::expr::Symbol;
use loglik::render::{self, Content, Entry, Format, Options, Steps};
use loglik::session::{NoFiles, Session};

const REGRESSION: &str = "X ~ Normal(b t, sigma^2) given t > 0";
const SHEET: &str = "### A sheet\n## Counts of\n## rare events.\nX ~ Poisson(lambda)\nscore\nmle";

pub fn rendered(script: &str, format: Format) -> String {
    render::render(&run(script).entries, &Options { format, ..Options::default() })
}

/// An expression in a model, as the engine lays it out and a format spells it.
fn spelt(model: &str, expression: &str, format: Format) -> String {
    let mut session = Session::new(NoFiles);
    let mut entry = session.run(&format!("{model}\n1")).last().unwrap();
    let value = session.expression(expression).unwrap_or_else(|fault| panic!("{}", render::plain(&fault.message)));
    entry.content = Content::Report(Report::new("", vec![Step::show("", value)], Value::Null));
    render::render(&[entry], &Options { format, fragment: true, ..Options::default() }).trim().into()
}

fn step_as_text(step: Step, options: &Options) -> String {
    let content = Content::Report(Report::new("", vec![step], Value::Null));
    render::render(
        &[Entry { command: String::new(), line: 1, source: String::new(), declared: vec![], content }],
        options,
    )
}

#[test]
fn brackets_show_how_far_a_sum_a_log_or_a_slash_reaches() {
    let cases = [
        ("sum(x) log(b)", "(Σxᵢ) log b"),
        ("sum(x)/b", "Σxᵢ/b"),
        ("sum(x/t)", "Σ(xᵢ/tᵢ)"),
        ("sum(x)/sum(t)", "Σxᵢ/Σtᵢ"),
        ("sum(x^2)", "Σxᵢ²"),
        ("sum(x)^2", "(Σxᵢ)²"),
        ("sum(log(t))/b", "(Σ log tᵢ)/b"),
        ("prod(t)/b", "(Πtᵢ)/b"),
        ("b/(sum(x) sum(t))", "b/((Σtᵢ) Σxᵢ)"),
        ("n/sum(log(t/min(t)))", "n/Σ log(tᵢ/t₍₁₎)"),
        ("sum((x - mean(x))^2)/(2 sigma^2)", "Σ(xᵢ − x̄)²/(2σ²)"),
        ("sum((x - sum(t x))^2)", "Σ(xᵢ − Σtⱼxⱼ)²"),
        ("n log(sigma^2 + 1)/2", "(n/2) log(σ² + 1)"),
        ("log(1 - b)^2", "(log(1 − b))²"),
        ("log(n!)", "log(n!)"),
        ("exp(-n b)", "e^(−nb)"),
        ("b^(n - 1)", "bⁿ⁻¹"),
        ("2 3^b", "2·3^b"),
        ("exp(-b sum(x))", "exp(−b Σxᵢ)"),
        ("max(x) + max(abs(x))", "x₍ₙ₎ + maxᵢ|xᵢ|"),
    ];
    for (expression, expected) in cases {
        assert_eq!(spelt(REGRESSION, expression, Format::Text), expected);
    }
}

#[test]
fn a_name_of_the_model_is_kept_apart_from_a_constant_or_a_function() {
    let model = "X ~ Bernoulli(pi) known e, gamma, psi";
    assert_eq!(spelt(model, "exp(e)", Format::Text), "exp(e)");
    assert_eq!(spelt(model, "gamma euler", Format::Text), "γ_E γ");
    assert_eq!(spelt(model, "digamma(psi)", Format::Text), "digamma(ψ)");
    let mut done = run(&format!("{model}\npi Gamma(1/2)^2"));
    done.assert_formula("/formula", "3.14159265358979/4", &[("pi", &[0.25])]);
}

#[test]
fn a_count_is_named_and_explained_unless_the_name_is_taken() {
    let count = "sum(ind(x = 0)) + 2 sum(ind(x = 3))";
    let text = spelt("X ~ Poisson(lambda)", count, Format::Text);
    assert_eq!(text, "n₀ + 2n₃\n  Here nₖ is the number of observations with xᵢ = k.");
    assert_eq!(spelt("X ~ Poisson(lambda) known n_0", count, Format::Text), "Σ 𝟙{xᵢ = 0} + 2Σ 𝟙{xᵢ = 3}");
}

#[test]
fn lines_of_prose_are_filled_as_paragraphs() {
    let text =
        rendered("### Sheet\n## One\n## (or so) two.\n## (a) Three\n##\n## Four\n######\n\n## Five", Format::Text);
    assert_eq!(text, "Sheet\n═════\n\nOne (or so) two.\n\n(a) Three\n\nFour\n\nFive\n");
}

#[test]
fn formulas_read_back_to_the_same_expression() {
    let expressions = [
        "-(b - 1)^2/(2 sigma^2)",
        "(sigma^2)^(n/3) + sigma^3 - 1/sigma",
        "(-2)^n + 2^(-n) + (b^n)^b + b^(n^b)",
        "(n - 1)!/(2 n!) binom(n, 2)",
        "exp(1) + exp(-b/2) + sqrt(2 pi) - euler",
        "digamma(b) trigamma(b) polygamma(2, b) zeta(b)",
        "LambertW(b) - LambertW(b, -1)",
        "mean((x - mean(x))^2) + order(x, 2) median(x) + min(b, max(x/t)) + X_1 X_2",
        "cases(b if b < 0 or b > 1 and n != 2, 1/2 otherwise) ind(0 < b <= 1)",
        "integral(exp(-u^4 b), u, 0, inf) + series(b^k/k^k, k, 1, inf)",
    ];
    let mut session = Session::new(NoFiles);
    session.run(REGRESSION).for_each(drop);
    for expression in expressions {
        let value = session.expression(expression).unwrap();
        let formula = render::formula(&Form::from(&value), &session.names());
        assert_eq!(session.expression(&formula).unwrap(), value, "{formula}");
    }
}

#[test]
fn a_long_chain_is_aligned_and_less_working_keeps_its_ends() {
    let long = |name: &str| Form::words(&name.repeat(24));
    let mut step =
        Step::show("Because.", Form::label("L")).equals(long("a")).equals(long("b")).equals(long("c")).answer();
    let text = |step: &Step, steps| step_as_text(step.clone(), &Options { steps, ..Options::default() });
    let [a, b, c] = ["a", "b", "c"].map(|name| name.repeat(24));
    assert_eq!(text(&step, Steps::Full), format!("  Because.\n    L = {a}\n      = {b}\n      = {c}\n"));
    assert_eq!(text(&step, Steps::Brief), format!("  Because.\n    L = {c}\n"));
    assert_eq!(text(&step.clone().detail(), Steps::Brief), "");
    step.status = Status::Unchecked;
    assert_eq!(text(&step, Steps::None), format!("    L = {c}    (not checked numerically)\n"));
}

#[test]
fn text_keeps_to_its_width_and_ascii_to_ascii() {
    let entries = run("X ~ Gamma(alpha, beta); derive; data x = [1, 2, 5]; fit; plot loglik for 1 < alpha < 2").entries;
    for format in [Format::Text, Format::Ascii] {
        let text = render::render(&entries, &Options { format, width: 50, ..Options::default() });
        assert_eq!(text.is_ascii(), format == Format::Ascii, "{text}");
        let is_combining = |character: &char| ('\u{300}'..'\u{370}').contains(character);
        assert_eq!(text.lines().find(|line| line.chars().filter(|c| !is_combining(c)).count() > 50), None);
    }
}

#[test]
fn a_wide_matrix_keeps_its_shape_and_a_line_breaks_at_the_loosest_place() {
    let sum = |name: &str| Form::Sum(vec![Form::label(&name.repeat(18)); 3]);
    let matrix = Form::Matrix(vec![vec![sum("a"), sum("b")], vec![sum("b"), Form::from(0)]]);
    let text = step_as_text(Step::show("", matrix), &Options::default());
    assert_eq!(text.lines().map(|line| line.trim().chars().next().unwrap()).collect::<String>(), "⎡⎢⎢⎢⎣", "{text}");

    let product = |name: &str| Form::Product(vec![Form::label(&name.repeat(12)); 2]);
    let quotient = Form::Exp(Box::new(product("a"))).divided_by(product("b"));
    let text = step_as_text(Step::show("", quotient), &Options { width: 50, ..Options::default() });
    assert!(text.lines().nth(1).unwrap().trim().starts_with("/(b"), "{text}");

    let terms = Form::Sum(vec![product("a"); 3]);
    let slope = Form::Derivative { of: Box::new(terms), by: vec![Symbol::dummy("t")], partial: false };
    let text = step_as_text(Step::show("", slope), &Options { width: 50, ..Options::default() });
    assert!(text.lines().count() > 1 && !text.contains('×'), "only a break between factors is a product: {text}");
}

#[test]
fn a_long_formula_is_broken_in_latex() {
    let terms: Vec<String> = (1..=40).map(|power| format!("b^{power}")).collect();
    let latex = spelt(REGRESSION, &format!("exp({})/(1 + b)", terms.join(" + ")), Format::Latex);
    assert!(latex.matches(r"\\").count() >= 2 && !latex.contains(r"\left") && !latex.contains(r"\frac"), "{latex}");
}

#[test]
fn deep_nesting_is_laid_out_once() {
    let nested = (0..40).fold("b".to_string(), |inner, _| format!("exp(1 + {inner})/2"));
    for format in [Format::Text, Format::Latex, Format::Html] {
        assert!(spelt(REGRESSION, &nested, format).matches("exp").count() >= 39);
    }
}

#[test]
fn a_fraction_is_not_stacked_within_another() {
    let latex = spelt(REGRESSION, "exp(-b^2/(2 sigma^2))/n", Format::Latex);
    assert!(latex.contains(r"\frac{1}{n} \exp\biggl(-\frac{b^{2}}{2\sigma^{2}}\biggr)"), "{latex}");
    assert!(spelt(REGRESSION, "n/(1 + 1/b)", Format::Latex).contains(r"\frac{n}{1 + 1/b}"));
}

#[test]
fn markdown_keeps_to_commands_that_github_and_pandoc_share() {
    let cases = rendered("floor(cases(1/2 if a > 1, 0 otherwise))", Format::Markdown);
    assert_eq!(cases.matches('&').count(), cases.matches(r"& \text").count(), "{cases}");
    let markdown = rendered("X ~ Gamma(shape, rate); derive", Format::Markdown);
    assert!([r"\,", r"\{", r"\thinspace", r"\operatorname"].iter().all(|command| !markdown.contains(command)));
}

#[test]
fn documents_hold_headings_prose_and_mathematics() {
    for (format, parts) in [
        (Format::Latex, [r"\section*{\boldmath A sheet}", r"\hat{\lambda} &= \bar{x}", r"\end{document}"]),
        (Format::Markdown, ["# A sheet\n", r"\hat{\lambda} = \bar{x}", "$$\n"]),
        (Format::Html, ["<title>A sheet</title>", "<mfrac>", "<details open>"]),
    ] {
        let text = rendered(SHEET, format);
        for part in parts.into_iter().chain(["Counts of rare events."]) {
            assert!(text.contains(part), "no {part} in {text}");
        }
    }
}

#[test]
fn a_users_text_stays_text() {
    let words = r"<script>alert(1)</script> \input{secret} 50% a_b $x$ & [link](url) *bold* 数";
    let script = format!("### {words}\n## {words}\n## `r Sys.time()`\nlog_dose^2\n{words}");
    let html = rendered(&script, Format::Html);
    assert!(!html.contains("<script") && html.contains("&lt;script&gt;"), "{html}");
    let latex = rendered(&script, Format::Latex);
    assert!(
        !latex.contains(r"\input") && !latex.contains("50%") && !latex.contains('$') && latex.is_ascii(),
        "{latex}"
    );
    assert!(latex.contains(r"\mathit{log\_dose}"), "{latex}");
    let markdown = rendered(&script, Format::Markdown);
    let prose = markdown.split("```").next().unwrap();
    assert!(["<script", "[link]", " *bold", " $x", "`r "].iter().all(|markup| !prose.contains(markup)), "{prose}");
    assert!(!step_as_text(Step::say(Text::from("a\x1b[2Jb")), &Options::default()).contains('\x1b'));
}
