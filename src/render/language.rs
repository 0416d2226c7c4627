//! Mathematics written in the language itself, for JSON and for ASCII text.

use super::letters::{capitalised, digits, in_ascii};
use super::markup::glyph::*;
use super::markup::{CURLY, Fence, Glyph, Level, Node, Piece, ROUND, SQUARE};
use super::names::Names;
use super::notation::level_of;
use super::scope::Scope;
use super::terminal::line::flat;
use crate::derivation::{Accent, Form, Label, Link, Operator};
use crate::expr::{Aggregate, Constant, Function, Relation, Role, Symbol};
use compact_str::CompactString;

/// The formula as a string that reads back to the same expression where these names are declared.
pub fn formula(form: &Form, declared: &[String]) -> String {
    flat(&Language { scope: Scope::new(&Names::new(declared)), is_for_reading: false }.piece(form).node)
}

#[derive(Clone, Copy)]
pub struct Language<'a> {
    scope: Scope<'a>,
    /// A reader gets x_i, xbar and X; a program gets the one spelling of each thing.
    is_for_reading: bool,
}

fn word(text: impl Into<CompactString>) -> Piece {
    Piece::atom(Node::Words(text.into()))
}

fn applied(name: &str, arguments: Node) -> Piece {
    Piece::atom(Node::Row(vec![Node::words(name), arguments.fenced(ROUND)]))
}

pub fn link_sign(link: Link) -> &'static Glyph {
    match link {
        Link::Is(Relation::NotEqual) => ASCII_UNEQUAL,
        Link::Is(Relation::LessEqual) => ASCII_AT_MOST,
        Link::Is(Relation::GreaterEqual) => ASCII_AT_LEAST,
        Link::Approximately => ASCII_ABOUT,
        Link::Proportional => ASCII_PROPORTIONAL,
        Link::In => ASCII_IN,
        Link::Tends => ASCII_TENDS,
        Link::TendsInLaw => ASCII_TENDS_IN_LAW,
        Link::Iff => ASCII_IFF,
        Link::Implies => ASCII_IMPLIES,
        Link::Is(_) | Link::Distributed => super::notation::link_sign(link),
    }
}

impl<'a> Language<'a> {
    pub fn for_reading(names: &'a Names) -> Self {
        Self { scope: Scope::new(names), is_for_reading: true }
    }

    fn within(self, scope: Scope<'a>) -> Self {
        Self { scope, ..self }
    }

    fn list<'f>(self, forms: impl IntoIterator<Item = &'f Form>) -> Node {
        Node::list(forms.into_iter().map(|form| self.piece(form).node))
    }

    pub fn piece(self, form: &Form) -> Piece {
        let all = |forms: &[Form]| forms.iter().map(|form| self.piece(form)).collect::<Vec<_>>();
        match form {
            Form::Value(value) => self.piece(&Form::of(value)),
            Form::Number(number) if number.is_integer() && !number.is_negative() => word(number.to_string()),
            Form::Number(number) => self.piece(&Form::of(&crate::expr::Expr::number(number.clone()))),
            Form::Decimal(text, _) => word(text.as_str()),
            Form::Float(value, significant) => float(*value, *significant),
            Form::Constant(constant) => self.constant(*constant),
            Form::Symbol(symbol) => self.symbol(symbol),
            Form::Label(label) => word(label_name(label)),
            Form::Means(shown, _) => self.piece(shown),
            Form::Random(inner) if self.is_for_reading => self.within(self.scope.random()).piece(inner),
            Form::Random(inner) => self.piece(inner),
            Form::Row(inner) => self.within(self.scope.in_row()).piece(inner),
            Form::Sum(terms) => Piece::sum(all(terms), ASCII_MINUS),
            Form::Negative(inner) => self.piece(inner).negated(ASCII_MINUS),
            Form::Product(factors) if matches!(&factors[..], [first, _] if is_nabla(first)) => {
                Piece::atom(Node::Row(vec![self.piece(&factors[0]).node, self.piece(&factors[1]).bracketed().node]))
            }
            Form::Product(factors) => {
                let factors = all(factors).into_iter().map(|factor| factor.at_least(Level::Product).node);
                Piece::new(Node::joined(factors, &Node::Sign(ASCII_TIMES)), Level::Product)
            }
            Form::Times(factors) => Piece::infix(all(factors), ASCII_TIMES, Level::Product, Level::Slash),
            Form::Quotient(above, below) => {
                let (above, below) =
                    (self.piece(above).at_least(Level::Product), self.piece(below).at_least(Level::Power));
                Piece::new(Node::Row(vec![above.node, Node::Sign(SLASH), below.node]), Level::Slash)
            }
            Form::Power(base, exponent) => power(self.piece(base), self.piece(exponent)),
            Form::Root(inner) => applied("sqrt", self.piece(inner).node),
            Form::Exp(inner) => applied("exp", self.piece(inner).node),
            Form::Call(function, arguments) => self.call(*function, arguments),
            Form::Over(aggregate, sample, arguments) => self.over(*aggregate, sample.block, arguments),
            Form::Cases(branches) => {
                let branches = branches.iter().map(|(value, condition)| {
                    let mut row = vec![self.piece(value).node, Node::Pause];
                    match condition {
                        Some(condition) => row.extend([Node::words("if "), self.piece(condition).node]),
                        None => row.push(Node::words("otherwise")),
                    }
                    Node::Row(row)
                });
                applied("cases", Node::list(branches))
            }
            Form::Integral(parts) => applied("integral", self.list(parts.iter())),
            Form::Series(parts) => applied("series", self.list(parts.iter())),
            Form::Relation(first, links) => {
                let rest = links.iter().map(|(link, next)| (link_sign(*link), self.piece(next).node));
                Piece::new(Node::chain(self.piece(first).node, rest), level_of(links))
            }
            Form::And(parts) => Piece::infix(all(parts), AND, Level::And, Level::And),
            Form::Or(parts) => Piece::infix(all(parts), OR, Level::Relation, Level::Or),
            Form::Not(inner) => {
                Piece::new(Node::Row(vec![Node::words("not "), self.piece(inner).bracketed().node]), Level::And)
            }
            Form::Apply(name, groups) => {
                let groups = Node::joined(groups.iter().map(|group| self.list(group)), &Node::Separator(';'));
                Piece::atom(Node::Row(vec![self.piece(name).at_least(Level::Power).node, groups.fenced(ROUND)]))
            }
            Form::Operator(operator, arguments) => {
                let (name, fence) = operator_name(*operator);
                let arguments = self.within(self.scope.random()).list(arguments);
                Piece::atom(Node::Row(vec![Node::words(name), arguments.fenced(fence)]))
            }
            Form::Given(subject, condition) => {
                Piece::infix([self.piece(subject), self.piece(condition)], ASCII_GIVEN, Level::List, Level::List)
            }
            Form::Derivative { of, by, .. } => by.iter().fold(self.piece(of), |inner, symbol| {
                applied("diff", Node::list([inner.node, self.symbol(symbol).node]))
            }),
            Form::Matrix(rows) => {
                Piece::atom(Node::list(rows.iter().map(|row| self.list(row).fenced(SQUARE))).fenced(SQUARE))
            }
            Form::Tuple(items) => Piece::atom(self.list(items).fenced(ROUND)),
            Form::Set(items) => Piece::atom(self.list(items).fenced(CURLY)),
            Form::Interval(ends) => Piece::atom(self.list([&ends[0].0, &ends[1].0]).fenced(interval_fence(ends))),
            Form::List(items) => Piece::new(self.list(items), Level::List),
            Form::Ellipsis => word("..."),
            Form::Words(words) => word(in_ascii(words)),
            Form::Spaced(items) => {
                Piece::new(Node::joined(all(items).into_iter().map(|item| item.node), &Node::Pause), Level::Sum)
            }
        }
    }

    fn constant(self, constant: Constant) -> Piece {
        match constant {
            Constant::Pi if self.scope.declares("pi") => word("(4*atan(1))"),
            Constant::Pi => word("pi"),
            Constant::Euler if self.scope.declares("euler") => word("(-digamma(1))"),
            Constant::Euler => word("euler"),
            Constant::E => word("exp(1)"),
            Constant::Infinity => word("inf"),
            Constant::Undefined => word("undefined"),
            Constant::TooLarge => word("too_large"),
        }
    }

    fn symbol(self, symbol: &Symbol) -> Piece {
        let name = self.scope.name_of(symbol);
        match (symbol.role(), self.scope.row_mark(symbol)) {
            (Role::Square, _) => Piece::new(Node::words(&symbol.full_name()), Level::Power),
            (Role::Single { row, .. }, _) if !self.is_for_reading => word(format!("{}_{row}", capitalised(&name))),
            (_, Some(mark)) if self.is_for_reading => word(format!("{name}_{mark}")),
            _ => word(name),
        }
    }

    fn over(self, aggregate: Aggregate, block: u8, arguments: &[Form]) -> Piece {
        let name = match aggregate {
            Aggregate::Mean => "mean",
            Aggregate::Sum => "sum",
            Aggregate::Product => "prod",
            Aggregate::Min => "min",
            Aggregate::Max => "max",
            Aggregate::Median => "median",
            Aggregate::Order => "order",
        };
        if let Some(Form::Symbol(symbol)) = arguments.first().map(shown).as_deref()
            && !matches!(aggregate, Aggregate::Sum | Aggregate::Product)
        {
            let rank = arguments[1..].iter().map(|rank| self.piece(rank).node);
            return applied(name, Node::list([word(self.scope.name_of(symbol)).node].into_iter().chain(rank)));
        }
        applied(name, self.within(self.scope.inside_sum(block).0).list(arguments))
    }

    fn call(self, function: Function, arguments: &[Form]) -> Piece {
        let whole = |index: usize| arguments.get(index).and_then(whole_number);
        let (name, arguments) = match (function, whole(0)) {
            (Function::Polygamma, Some(0)) => ("digamma", &arguments[1..]),
            (Function::Polygamma, Some(1)) => ("trigamma", &arguments[1..]),
            (Function::Zeta, Some(0)) if !self.scope.declares("zeta") => ("zeta", &arguments[1..]),
            (Function::Zeta, _) if arguments.len() == 2 => return self.zeta_series(&arguments[0], &arguments[1]),
            (Function::LambertW, _) if whole(1) == Some(0) => ("LambertW", &arguments[..1]),
            _ => (function_name(function), arguments),
        };
        applied(name, self.list(arguments))
    }

    /// The language has no name for a derivative of ζ, so it is written as its series.
    fn zeta_series(self, order: &Form, argument: &Form) -> Piece {
        let argument_value = argument.lower();
        let index = Form::Symbol(Symbol::fresh("j", &argument_value.iter().collect::<Vec<_>>()));
        let logarithm = Form::Call(Function::Log, vec![index.clone()]).negative();
        let above = match whole_number(order) {
            Some(0) => Form::from(1),
            Some(1) => logarithm,
            _ => logarithm.raised(order),
        };
        let term = above.divided_by(index.clone().raised(argument));
        self.piece(&Form::Series(Box::new([term, index, Form::from(1), Form::Constant(Constant::Infinity)])))
    }
}

/// The form as it is shown, with a `Value` laid out and a meaning dropped.
pub fn shown(form: &Form) -> std::borrow::Cow<'_, Form> {
    match form {
        Form::Value(value) => std::borrow::Cow::Owned(Form::of(value)),
        Form::Means(inner, _) => shown(inner),
        _ => std::borrow::Cow::Borrowed(form),
    }
}

pub fn whole_number(form: &Form) -> Option<i64> {
    match form {
        Form::Number(number) => number.to_i64(),
        Form::Value(value) => value.as_i64(),
        Form::Negative(inner) => whole_number(inner)?.checked_neg(),
        _ => None,
    }
}

pub fn interval_fence([(_, from_closed), (_, to_closed)]: &[(Form, bool); 2]) -> Fence {
    Fence(if *from_closed { '[' } else { '(' }, if *to_closed { ']' } else { ')' })
}

pub fn operator_name(operator: Operator) -> (&'static str, Fence) {
    match operator {
        Operator::Expectation => ("E", SQUARE),
        Operator::Variance => ("Var", SQUARE),
        Operator::Covariance => ("Cov", SQUARE),
        Operator::Probability => ("P", ROUND),
    }
}

fn is_nabla(form: &Form) -> bool {
    match form {
        Form::Power(base, _) => is_nabla(base),
        _ => matches!(form, Form::Label(label) if label.name == "nabla"),
    }
}

fn power(base: Piece, exponent: Piece) -> Piece {
    let (base, exponent) = (base.at_least(Level::Atom), exponent.at_least(Level::Atom));
    Piece::new(Node::Row(vec![base.node, Node::words("^"), exponent.node]), Level::Power)
}

fn float(value: f64, significant: usize) -> Piece {
    let size = match digits(value, significant) {
        _ if value.is_nan() => return word("undefined"),
        _ if value.is_infinite() => word("inf"),
        (mantissa, Some(exponent)) => word(format!("{mantissa}e{exponent}")),
        (plain, None) => word(plain),
    };
    if value < 0.0 { size.negated(ASCII_MINUS) } else { size }
}

fn label_name(label: &Label) -> String {
    let mut name = match label.name.as_str() {
        "ell" => "l".to_string(),
        "nabla" => "grad".to_string(),
        name => in_ascii(name),
    };
    name.push_str(match label.accent {
        Some(Accent::Hat) => "_hat",
        Some(Accent::Tilde) => "_tilde",
        Some(Accent::Bar) => "bar",
        None => "",
    });
    if let Some(subscript) = &label.subscript {
        let is_numbered = label.accent.is_none() && subscript.bytes().all(|byte| byte.is_ascii_digit());
        name.push_str(if is_numbered { "" } else { "_" });
        name.push_str(&in_ascii(subscript));
    }
    name + &"'".repeat(label.primes.into())
}

pub fn function_name(function: Function) -> &'static str {
    use Function::*;
    match function {
        Abs => "abs",
        Sign => "sign",
        Floor => "floor",
        Ceil => "ceil",
        Binom => "binom",
        Factorial => "factorial",
        Gamma => "Gamma",
        Beta => "Beta",
        Log => "log",
        Sin => "sin",
        Cos => "cos",
        Tan => "tan",
        Atan => "atan",
        Sinh => "sinh",
        Cosh => "cosh",
        Tanh => "tanh",
        Erf => "erf",
        Erfc => "erfc",
        Phi => "Phi",
        PhiInverse => "PhiInverse",
        Zeta => "zeta",
        Polygamma => "polygamma",
        GammaP => "GammaP",
        GammaQ => "GammaQ",
        GammaPInverse => "GammaPInverse",
        BetaI => "BetaI",
        BetaIInverse => "BetaIInverse",
        BesselI => "BesselI",
        LambertW => "LambertW",
        Min => "min",
        Max => "max",
        Ind => "ind",
    }
}
