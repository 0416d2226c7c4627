use super::ast::*;
use super::brackets::MAX_NESTING;
use super::*;

/// The tree in prefix form, without its spans or brackets.
fn shape(node: &Node) -> String {
    let all = |nodes: &[Node]| nodes.iter().map(shape).collect::<Vec<_>>().join(" ");
    match &node.kind {
        NodeKind::Number { value, .. } => value.to_string(),
        NodeKind::Name(name) => name.clone(),
        NodeKind::OrderStatistic { variable, rank } => format!("(order {} {})", variable.text, shape(rank)),
        NodeKind::Sum(terms) => {
            let term = |term: &Term| format!(" {}{}", if term.subtracted { "-" } else { "" }, shape(&term.node));
            format!("(+{})", terms.iter().map(term).collect::<String>())
        }
        NodeKind::Product(factors) => {
            let sign = |factor: &Factor| if factor.join == Join::Divide { "/" } else { "" };
            format!("(*{})", factors.iter().map(|f| format!(" {}{}", sign(f), shape(&f.node))).collect::<String>())
        }
        NodeKind::Negate(inner) => format!("(- {})", shape(inner)),
        NodeKind::Power { base, exponent } => format!("(^ {} {})", shape(base), shape(exponent)),
        NodeKind::Factorial(inner) => format!("(! {})", shape(inner)),
        NodeKind::Root(inner) => format!("(root {})", shape(inner)),
        NodeKind::Abs(inner) => format!("(abs {})", shape(inner)),
        NodeKind::Group(inner) => shape(inner),
        NodeKind::List(items) => format!("[{}]", all(items)),
        NodeKind::Apply { name, arguments } => format!("{}[{}]", name.text, all(arguments)),
        NodeKind::Cases(cases) => {
            let case =
                |case: &Case| format!(" {}:{}", case.condition.as_ref().map_or("_".into(), shape), shape(&case.value));
            format!("(cases{})", cases.iter().map(case).collect::<String>())
        }
        NodeKind::Given { subject, conditions } => format!("(given {} {})", shape(subject), all(conditions)),
        NodeKind::Comparison { first, rest } => {
            let links: String = rest.iter().map(|(relation, side)| format!(" {relation:?} {}", shape(side))).collect();
            format!("({}{links})", shape(first))
        }
        NodeKind::Member { element, set } => match &**set {
            Set::Listed(values) => format!("(in {} {{{}}})", shape(element), all(values)),
            Set::Progression { before, after } => {
                format!("(in {} {{{}..{}}})", shape(element), all(before), all(after))
            }
            Set::Interval { lower, lower_closed, upper, upper_closed } => {
                format!("(in {} {lower_closed} {} {} {upper_closed})", shape(element), shape(lower), shape(upper))
            }
            named => format!("(in {} {named:?})", shape(element)),
        },
        NodeKind::And(parts) => format!("(and {})", all(parts)),
        NodeKind::Or(parts) => format!("(or {})", all(parts)),
        NodeKind::Not(inner) => format!("(not {})", shape(inner)),
    }
}

#[track_caller]
fn read(text: &str) -> String {
    shape(&parse_expression(text).unwrap())
}

#[track_caller]
fn only(text: &str) -> Result<Statement, SourceError> {
    let mut program: Vec<_> = parse_program(text).collect();
    assert_eq!(program.len(), 1, "{text}");
    program.remove(0).statement
}

#[track_caller]
fn model_of(text: &str) -> ModelSyntax {
    match only(text).unwrap() {
        Statement::Model(model) => model,
        other => panic!("{other:?}"),
    }
}

fn shapes(nodes: &[Node]) -> String {
    nodes.iter().map(shape).collect::<Vec<_>>().join(", ")
}

#[test]
fn operators_bind_as_on_paper() {
    for (text, expected) in [
        ("1/theta exp(-x/theta)", "(* 1 /theta exp[(- (* x /theta))])"),
        ("-x^2", "(- (^ x 2))"),
        ("a^b^c", "(^ a (^ b c))"),
        ("e^-x y", "(* (^ e (- x)) y)"),
        ("x**(-2) - 2x", "(+ (^ x (- 2)) -(* 2 x))"),
        ("lambda^x / x!", "(* (^ lambda x) /(! x))"),
        ("0.95", "19/20"),
        ("mu1", "mu1"),
        ("x in {..., -1, 0, 1, ...}", "(in x Integers)"),
        ("x!=1", "(x NotEqual 1)"),
        ("2e-3 + 2e^x + .5", "(+ 1/500 (* 2 (^ e x)) 1/2)"),
        ("sigma |mu| + ||a| - |b||", "(+ (* sigma (abs mu)) (abs (+ (abs a) -(abs b))))"),
        ("E[|X| | S]", "E[(given (abs X) S)]"),
        ("exp(2|x| + |y|)", "exp[(+ (* 2 (abs x)) (abs y))]"),
        ("a < 1 and b > 2 or not c = 3", "(or (and (a Less 1) (b Greater 2)) (not (c Equal 3)))"),
        ("cases(p if x = 0, 1, q if x = 2, 0 otherwise)", "(cases (in x {0 1}):p (x Equal 2):q _:0)"),
        ("X_(n) - X_{(1)}", "(+ (order X n) -(order X 1))"),
        ("x in (0, 1]", "(in x false 0 1 true)"),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn pasted_text_reads_as_ascii() {
    for (pasted, ascii) in [
        ("θ²/(1 + θ) · e^(−θx)", "theta^2/(1 + theta) * e^(-theta x)"),
        ("2πσ²", "2 pi sigma^2"),
        ("λˣ x⁻¹", "lambda^x x^(-1)"),
        ("x ∈ {0, 1, …}", "x in {0, 1, ...}"),
        ("β₀ + μ1 + xᵢ + x̄ + X₍ₙ₎", "beta_0 + mu1 + x_i + xbar + X_(n)"),
        ("𝜃𝑥\u{a0}≤ ½", "theta x <= 1/2"),
        (r"\frac{1}{\theta} \cdot e^{-x} \left(1\right)", "(1/theta) e^(-x) (1)"),
    ] {
        assert_eq!(read(pasted), read(ascii));
    }
}

#[test]
fn a_number_joined_to_a_name_is_refused_with_both_readings() {
    for (text, help) in [
        ("x^2/2sigma^2", "write `/(2 sigma^2)` or `/2 * sigma^2`"),
        ("e^2x", "write `^(2 x)` or `^2 * x`"),
        ("e^-2x", "write `^(-2 x)` or `^-2 * x`"),
        ("√2π", "write `√(2 π)` or `√2 * π`"),
    ] {
        assert_eq!(parse_expression(text).unwrap_err().help.unwrap(), help);
    }
}

#[test]
fn statements_split_at_lines_and_semicolons() {
    let text = "\u{feff}## Title\r\npdf f(x; a) = a # note\r\n\tfor x > 0\r\nwhere a > 0; mle\r\n\r\n  exp(x\r\ndata x = [1,\r\n2\r\n]\r\nfit";
    let outline: Vec<_> = parse_program(text).map(|p| (p.start.line, p.command, p.statement.is_ok())).collect();
    let expected = [
        (1, "prose", true),
        (2, "model", true),
        (4, "mle", true),
        (6, "expression", false),
        (7, "data", true),
        (10, "fit", true),
    ];
    assert_eq!(outline, expected);
    assert_eq!(parse_program("  X ~ Exp(a)\n    where a > 0\n  mle").count(), 2);
}

#[test]
fn clauses_take_lists_in_any_order() {
    let model = model_of(
        "pmf f(x | p) = p known r = 5, m, k = 1, 2, ... for x = 0, 1, ..., m, y > 0 and z > 1, where a, b > 0",
    );
    assert_eq!(shapes(&model.known), "(r Equal 5), m, (in k {1 2..})");
    assert_eq!(shapes(&model.samples[0].support), "(in x {0 1..m}), (y Greater 0), (z Greater 1)");
    assert_eq!(shapes(&model.space), "a, (b Greater 0)");
    let model = model_of("pdf f(x; a) = a, 0 < x < 1, 0 otherwise also Y ~ U[0, a] size m censored by d");
    assert_eq!(shapes(&model.samples[0].support), "(0 Less x Less 1)");
    assert_eq!(model.samples[1].censored_by.as_ref().unwrap().text, "d");
}

#[test]
fn a_numbered_sample_gives_its_size() {
    for (text, size) in
        [("X_1, ..., X_m ~ iid N(a, 1)", "m"), ("X1, X2, X3 i.i.d. N(a, 1)", "3"), ("X₁,…,X₁₀ ~ N(a, 1)", "10")]
    {
        let sample = model_of(text).samples.remove(0);
        let (Law::Named(law), Some(SizeSyntax::Size(count))) = (sample.law, sample.size) else { panic!("{text}") };
        assert_eq!((law.variables[0].text.as_str(), shape(&count).as_str()), ("X", size));
    }
}

#[test]
fn data_lists_keep_their_length() {
    let Ok(Statement::Data(items)) = only("data x = [1], y = 1, 2, z = c(3, 4), n = 2") else { panic!() };
    assert_eq!(items.iter().map(|item| shape(&item.right)).collect::<Vec<_>>(), ["[1]", "[1 2]", "[3 4]", "2"]);
    let Ok(Statement::DataFile(file)) = only("data “a#b.csv” with x = Sepal.Länge, weight = \"a, b\"") else {
        panic!()
    };
    assert_eq!([&file.path, &file.bindings[0].column, &file.bindings[1].column], ["a#b.csv", "Sepal.Länge", "a, b"]);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    crate::stack::with_room(check_nesting);
}

fn check_nesting() {
    for (open, close) in
        [("(", ")"), ("exp(", ")"), ("x^", ""), ("|", "|"), ("√", ""), ("not ", ""), ("cases(1 if ", ")")]
    {
        let nested = |depth: usize| format!("{}x{}", open.repeat(depth), close.repeat(depth));
        assert!(parse_expression(&nested(MAX_NESTING)).is_ok(), "{open}");
        assert!(parse_expression(&nested(20_000)).unwrap_err().message.contains("deep"), "{open}");
    }
    assert!(parse_expression("1e999999").unwrap_err().message.contains("digits"));
}

#[test]
fn open_input_is_incomplete() {
    for (text, expected) in
        [("exp(x", true), ("a +", true), ("X ~ Exp(a) where", true), ("exp(x\n", false), ("x!", false)]
    {
        assert_eq!(is_incomplete(text), expected, "{text}");
    }
}
