//! The display tree: mathematics as it is written, with nothing evaluated or reordered.

use crate::expr::{Aggregate, Constant, Expr, Function, Rational, Relation, Role, Sample, Symbol};

/// Renderers add whatever brackets the nesting needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A canonical expression, to be laid out by `Form::of` when it is shown.
    Value(Expr),
    /// A whole number that is not negative.
    Number(Rational),
    /// A number that was typed with a point: its text and its exact value.
    Decimal(String, Rational),
    /// A measured number, shown to this many significant digits.
    Float(f64, usize),
    Constant(Constant),
    /// A row variable gets its index (xᵢ) inside `Over` or `Row`. A `Role::Square` symbol is shown as σ².
    Symbol(Symbol),
    /// A name that is no symbol of the model: L, ℓ′, θ̂, T₁.
    Label(Label),
    /// Shown as the first, and checked as the second.
    Means(Box<Form>, Expr),
    /// Inside it, observed variables are random, and shown in capitals.
    Random(Box<Form>),
    /// Inside it, row variables carry their index, though no sum is shown.
    Row(Box<Form>),
    /// A `Negative` term is shown with a minus sign in place of the plus.
    Sum(Vec<Form>),
    Negative(Box<Form>),
    Product(Vec<Form>),
    /// Factors set apart by ×.
    Times(Vec<Form>),
    Quotient(Box<Form>, Box<Form>),
    Power(Box<Form>, Box<Form>),
    Root(Box<Form>),
    Exp(Box<Form>),
    /// With the arguments of `Head::Call`: an order first for `Polygamma` and `Zeta`, a branch last for `LambertW`.
    Call(Function, Vec<Form>),
    /// The body, and for `Aggregate::Order` the rank after it.
    Over(Aggregate, Sample, Vec<Form>),
    /// Each value with its condition, or with none for "otherwise".
    Cases(Vec<(Form, Option<Form>)>),
    /// `[body, variable, from, to]`
    Integral(Box<[Form; 4]>),
    /// `[body, variable, from, to]`
    Series(Box<[Form; 4]>),
    /// 0 < x ≤ θ, or x ∈ {0, 1}.
    Relation(Box<Form>, Vec<(Link, Form)>),
    And(Vec<Form>),
    Or(Vec<Form>),
    Not(Box<Form>),
    /// A name with groups of arguments that are set apart by semicolons: f(x; θ), N(0, 1).
    Apply(Box<Form>, Vec<Vec<Form>>),
    /// Its arguments are random, as in `Random`.
    Operator(Operator, Vec<Form>),
    /// A | B, as an argument of an operator or a density.
    Given(Box<Form>, Box<Form>),
    /// A derivative by each symbol in turn; `partial` chooses ∂ over d.
    Derivative {
        of: Box<Form>,
        by: Vec<Symbol>,
        partial: bool,
    },
    Matrix(Vec<Vec<Form>>),
    Tuple(Vec<Form>),
    Set(Vec<Form>),
    /// Two ends, and whether each is closed.
    Interval(Box<[(Form, bool); 2]>),
    /// Items set apart by commas, with no brackets.
    List(Vec<Form>),
    Ellipsis,
    /// Upright words: the name of a distribution, "for", "otherwise".
    Words(String),
    /// Items side by side, with a space between them.
    Spaced(Vec<Form>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Is(Relation),
    Approximately,
    Proportional,
    In,
    /// ~
    Distributed,
    /// →
    Tends,
    /// → with "d" over it
    TendsInLaw,
    Iff,
    Implies,
}

impl Link {
    pub const EQUALS: Self = Self::Is(Relation::Equal);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Expectation,
    Variance,
    Covariance,
    Probability,
}

#[derive(Clone, Debug, PartialEq, Default)]
pub struct Label {
    /// In ASCII, as a symbol's name is (`theta`, `T1`); `ell` is ℓ, and `nabla` is ∇.
    pub name: String,
    pub accent: Option<Accent>,
    pub subscript: Option<String>,
    pub primes: u8,
    /// For the whole sample, **x**.
    pub bold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accent {
    Hat,
    Tilde,
    Bar,
}

impl Label {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Form {
    pub fn label(name: &str) -> Self {
        Self::Label(Label::new(name))
    }

    pub fn subscripted(name: &str, subscript: impl ToString) -> Self {
        Self::Label(Label { subscript: Some(subscript.to_string()), ..Label::new(name) })
    }

    pub fn primed(name: &str, primes: u8) -> Self {
        Self::Label(Label { primes, ..Label::new(name) })
    }

    /// θ̂, or σ̂² for a squared parameter.
    pub fn accented(symbol: &Symbol, accent: Accent) -> Self {
        let label = Self::Label(Label { accent: Some(accent), ..Label::new(symbol.name()) });
        if symbol.role() == Role::Square { label.raised(Self::from(2)) } else { label }
    }

    pub fn hat(symbol: &Symbol) -> Self {
        Self::accented(symbol, Accent::Hat)
    }

    pub fn words(words: &str) -> Self {
        Self::Words(words.into())
    }

    /// This name applied to arguments: L(θ).
    pub fn at<T: Into<Self>>(self, args: impl IntoIterator<Item = T>) -> Self {
        Self::Apply(Box::new(self), vec![args.into_iter().map(Into::into).collect()])
    }

    pub fn meaning(self, value: &Expr) -> Self {
        Self::Means(Box::new(self), value.clone())
    }

    pub fn random(inner: impl Into<Self>) -> Self {
        Self::Random(Box::new(inner.into()))
    }

    pub fn row(inner: impl Into<Self>) -> Self {
        Self::Row(Box::new(inner.into()))
    }

    pub fn expectation(inner: impl Into<Self>) -> Self {
        Self::Operator(Operator::Expectation, vec![inner.into()])
    }

    pub fn variance(inner: impl Into<Self>) -> Self {
        Self::Operator(Operator::Variance, vec![inner.into()])
    }

    pub fn probability(inner: impl Into<Self>) -> Self {
        Self::Operator(Operator::Probability, vec![inner.into()])
    }

    /// The aggregate written out, with nothing taken outside it.
    pub fn over(aggregate: Aggregate, sample: &Sample, body: impl Into<Self>) -> Self {
        Self::Over(aggregate, sample.clone(), vec![body.into()])
    }

    pub fn negative(self) -> Self {
        Self::Negative(Box::new(self))
    }

    pub fn divided_by(self, divisor: impl Into<Self>) -> Self {
        Self::Quotient(Box::new(self), Box::new(divisor.into()))
    }

    pub fn raised(self, exponent: impl Into<Self>) -> Self {
        Self::Power(Box::new(self), Box::new(exponent.into()))
    }

    pub fn linked(self, link: Link, right: impl Into<Self>) -> Self {
        match self {
            Self::Relation(first, mut links) => {
                links.push((link, right.into()));
                Self::Relation(first, links)
            }
            first => Self::Relation(Box::new(first), vec![(link, right.into())]),
        }
    }

    pub fn equals(self, right: impl Into<Self>) -> Self {
        self.linked(Link::EQUALS, right)
    }

    /// One item alone, or several in brackets.
    pub fn tuple<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::one_or(items, Self::Tuple)
    }

    /// The terms in this order, each laid out by itself; no terms are 0.
    pub fn sum_of<T: Into<Self>>(terms: impl IntoIterator<Item = T>) -> Self {
        let terms = terms.into_iter().map(|term| term.into().laid_out());
        let flat = terms.flat_map(|term| if let Self::Sum(inner) = term { inner } else { vec![term] });
        Self::one_or(flat, |terms| if terms.is_empty() { Self::from(0) } else { Self::Sum(terms) })
    }

    /// The factors in this order; no factors are 1.
    pub fn product_of<T: Into<Self>>(factors: impl IntoIterator<Item = T>) -> Self {
        Self::one_or(factors, |factors| if factors.is_empty() { Self::from(1) } else { Self::Product(factors) })
    }

    pub fn one_or<T: Into<Self>>(items: impl IntoIterator<Item = T>, several: impl Fn(Vec<Self>) -> Self) -> Self {
        let mut items: Vec<Self> = items.into_iter().map(Into::into).collect();
        if items.len() == 1 { items.remove(0) } else { several(items) }
    }

    /// A matrix, or its only entry.
    pub fn matrix(rows: &[Vec<Expr>]) -> Self {
        match rows {
            [row] if row.len() == 1 => Self::from(&row[0]),
            _ => Self::Matrix(rows.iter().map(|row| row.iter().map(Self::from).collect()).collect()),
        }
    }

    /// With a `Value` at the top laid out.
    pub fn laid_out(self) -> Self {
        if let Self::Value(value) = &self { Self::of(value) } else { self }
    }
}

impl From<Expr> for Form {
    fn from(value: Expr) -> Self {
        Self::Value(value)
    }
}

impl From<&Expr> for Form {
    fn from(value: &Expr) -> Self {
        Self::Value(value.clone())
    }
}

impl From<&Symbol> for Form {
    fn from(symbol: &Symbol) -> Self {
        Self::Symbol(symbol.clone())
    }
}

impl From<&Form> for Form {
    fn from(form: &Form) -> Self {
        form.clone()
    }
}

impl From<i64> for Form {
    fn from(value: i64) -> Self {
        Self::of(&Expr::int(value))
    }
}
