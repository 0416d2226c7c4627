//! The syntax tree. Names are not resolved here, and nothing is evaluated.

use num_rational::BigRational;

use super::Span;

/// A name, with Greek letters and subscripts spelt in ASCII (`θ₁` is `theta_1`).
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// An expression or a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

impl Node {
    /// The node inside any brackets.
    pub fn unbracketed(&self) -> &Node {
        match &self.kind {
            NodeKind::Group(inner) => inner.unbracketed(),
            _ => self,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum NodeKind {
    /// Never negative. `is_decimal` when written with a point or an exponent.
    Number {
        value: BigRational,
        is_decimal: bool,
    },
    Name(String),
    /// `X_(k)`
    OrderStatistic {
        variable: Name,
        rank: Box<Node>,
    },
    /// Two or more terms.
    Sum(Vec<Term>),
    /// Two or more factors, read from left to right.
    Product(Vec<Factor>),
    Negate(Box<Node>),
    Power {
        base: Box<Node>,
        exponent: Box<Node>,
    },
    Factorial(Box<Node>),
    /// `√x`
    Root(Box<Node>),
    /// `|x|`
    Abs(Box<Node>),
    /// One expression in brackets of any shape.
    Group(Box<Node>),
    /// `(a, b)` or `[a, b]`
    List(Vec<Node>),
    /// A name followed by brackets: a call, or a product if the name turns out to be a value.
    Apply {
        name: Name,
        arguments: Vec<Node>,
    },
    Cases(Vec<Case>),
    /// `a given b` or `a | b`, as an argument.
    Given {
        subject: Box<Node>,
        conditions: Vec<Node>,
    },
    /// `a < b <= c`
    Comparison {
        first: Box<Node>,
        rest: Vec<(Relation, Node)>,
    },
    Member {
        element: Box<Node>,
        set: Box<Set>,
    },
    And(Vec<Node>),
    Or(Vec<Node>),
    Not(Box<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub subtracted: bool,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    pub join: Join,
    pub node: Node,
}

/// How a factor is attached to those before it. The first factor has `Times`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Times,
    Divide,
    Juxtapose,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub value: Node,
    /// `None` for `otherwise`, which comes last.
    pub condition: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    Interval {
        lower: Node,
        lower_closed: bool,
        upper: Node,
        upper_closed: bool,
    },
    /// `{0, 1}`
    Listed(Vec<Node>),
    /// `{0, 1, ..., m}`: the values written before and after the dots. One of the two may be empty.
    Progression {
        before: Vec<Node>,
        after: Vec<Node>,
    },
    Reals,
    PositiveReals,
    Integers,
    PositiveIntegers,
    NonNegativeIntegers,
}

/// `left = right`
#[derive(Clone, Debug, PartialEq)]
pub struct Equation {
    pub left: Node,
    pub right: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// The text after `##`.
    Prose(String),
    Model(ModelSyntax),
    Question(Question),
    /// `sufficient mean(x)`, `minimal (min(x), max(x))`
    Judge {
        property: Property,
        statistics: Vec<Node>,
    },
    /// `estimate p = P(X = 0)`, `estimate 1/theta`
    Estimate {
        name: Option<Name>,
        quantity: Node,
    },
    /// `estimator T = max(X) for theta`
    Estimator {
        name: Option<Name>,
        statistic: Node,
        target: Option<Node>,
    },
    Umvue(Node),
    Distribution(Node),
    Solve {
        equation: Equation,
        unknown: Name,
    },
    Minimise {
        objective: Node,
        unknown: Name,
    },
    Interval {
        target: Option<Node>,
        level: Option<Node>,
    },
    Compare(Node, Node),
    /// `check a = b = c`: two or more links. With a `subject` (`check score = a`), one or more.
    Check {
        subject: Option<CheckSubject>,
        links: Vec<Node>,
    },
    /// `data x = [1, 2]`, `data n = 20, sum(x) = 43`. A list of values is a `NodeKind::List`.
    Data(Vec<Equation>),
    DataFile(DataFile),
    /// `fit from a = 1, b = 2`
    Fit {
        start: Vec<Equation>,
    },
    Test(Vec<Equation>),
    /// `simulate n = 30, lambda = 2`; `simulate T with n = 30` names what is drawn.
    Simulate {
        subjects: Vec<Node>,
        settings: Vec<Equation>,
    },
    /// `plot A, B for 0 < p < 1`; `ranges` also holds values such as `n = 10`.
    Plot {
        subject: PlotSubject,
        ranges: Vec<Node>,
    },
    Help(Option<Name>),
    Distributions,
    Expression(Node),
}

/// A question that is one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Derive,
    Likelihood,
    Loglik,
    Sufficient,
    Score,
    Hessian,
    Mle,
    Information,
    Crlb,
    Asymptotic,
    Conditional,
    Moments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Sufficient,
    Minimal,
    Complete,
    Ancillary,
}

/// The left side of `check score = ...`, or of `check score(mu) = ...` with the parameters named.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckSubject {
    /// `Likelihood`, `Loglik`, `Score`, `Hessian`, `Mle`, `Information` or `Crlb`.
    pub question: Question,
    pub parameters: Vec<Node>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlotSubject {
    Loglik,
    Likelihood,
    /// `plot fit` or `plot density`: the density, over the data if there are any.
    Density,
    Expressions(Vec<Node>),
}

/// `data "kicks.csv" with x = "Deaths", weight = count`
#[derive(Clone, Debug, PartialEq)]
pub struct DataFile {
    pub path: String,
    pub path_span: Span,
    pub bindings: Vec<ColumnBinding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnBinding {
    pub name: Name,
    /// A quoted heading, a bare word or a number, exactly as typed.
    pub column: String,
    pub column_span: Span,
}

/// One or more samples joined by `also`. Each list holds conditions and bare names.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSyntax {
    pub samples: Vec<SampleSyntax>,
    pub space: Vec<Node>,
    pub known: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampleSyntax {
    pub law: Law,
    pub span: Span,
    pub support: Vec<Node>,
    pub given: Vec<Node>,
    pub truncation: Vec<Node>,
    pub size: Option<SizeSyntax>,
    pub censored_by: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SizeSyntax {
    Once(Span),
    Size(Node),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Law {
    Formula(FormulaLaw),
    Named(NamedLaw),
}

impl Law {
    pub fn variables(&self) -> &[Name] {
        match self {
            Law::Formula(law) => &law.variables,
            Law::Named(law) => &law.variables,
        }
    }
}

/// `pdf f(x; theta) = ...`
#[derive(Clone, Debug, PartialEq)]
pub struct FormulaLaw {
    pub kind: FormulaKind,
    pub function: Name,
    /// Empty for a `likelihood`.
    pub variables: Vec<Name>,
    pub parameters: Vec<ParameterSyntax>,
    pub proportional: bool,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormulaKind {
    Pdf,
    Pmf,
    Cdf,
    Likelihood,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParameterSyntax {
    pub name: Name,
    /// Written `sigma^2`.
    pub squared: bool,
}

/// `X ~ Gamma(shape = a, scale = b)`, `(A, B) ~ Multinomial(n, p, 1 - p)`
#[derive(Clone, Debug, PartialEq)]
pub struct NamedLaw {
    pub variables: Vec<Name>,
    pub family: Name,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub keyword: Option<Name>,
    pub value: Node,
}
