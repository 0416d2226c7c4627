//! Mathematics with its notation and brackets decided, which each format only has to spell.

use compact_str::{CompactString, ToCompactString};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// An italic name, spelt in ASCII.
    Name(CompactString),
    Number(CompactString),
    /// The upright name of a function, such as log.
    Operator(&'static str),
    Words(CompactString),
    Sign(&'static Glyph),
    /// A sign with a space on each side; a line may break before it.
    Infix(&'static Glyph),
    /// A comma or a semicolon; a line may break after it.
    Separator(char),
    /// A space that only a fixed-width font needs.
    Gap,
    /// A small space in every format.
    Space,
    /// The same, where a break must not be marked as a product: before dx, or after d/dx.
    Pause,
    /// Σ, Π or ∫.
    Large(&'static Glyph),
    Row(Vec<Node>),
    Fenced(Fence, Box<Node>),
    Accented(crate::derivation::Accent, Box<Node>),
    Bold(Box<Node>),
    Scripts {
        base: Box<Node>,
        below: Option<Box<Node>>,
        above: Option<Box<Node>>,
    },
    Fraction(Box<Node>, Box<Node>),
    Binomial(Box<[Node; 2]>),
    Root(Box<Node>),
    /// Each value beside its condition. As an operand, it has a closing brace too.
    Cases {
        rows: Vec<[Node; 2]>,
        is_closed: bool,
    },
    Matrix(Vec<Vec<Node>>),
}

#[derive(Debug, PartialEq)]
pub struct Glyph {
    pub unicode: &'static str,
    pub latex: &'static str,
}

/// An opening and a closing bracket.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fence(pub char, pub char);

pub const ROUND: Fence = Fence('(', ')');
pub const SQUARE: Fence = Fence('[', ']');
pub const CURLY: Fence = Fence('{', '}');

macro_rules! glyphs {
    ($($name:ident $unicode:literal $latex:literal,)*) => {
        $(pub const $name: &Glyph = &Glyph { unicode: $unicode, latex: $latex };)*
        pub const ALL: &[&Glyph] = &[$($name),*];
    };
}

pub mod glyph {
    use super::Glyph;

    glyphs! {
        PLUS "+" "+", MINUS "−" "-", TIMES "×" r"\times", DOT "·" r"\cdot", SLASH "/" "/", BANG "!" "!", COMMA "," ",",
        EQUAL "=" "=", UNEQUAL "≠" r"\ne", LESS "<" "<", AT_MOST "≤" r"\le", GREATER ">" ">", AT_LEAST "≥" r"\ge",
        ABOUT "≈" r"\approx", PROPORTIONAL "∝" r"\propto", IN "∈" r"\in", DISTRIBUTED "~" r"\sim", TENDS "→" r"\to",
        TENDS_IN_LAW "→ᵈ" r"\xrightarrow{d}", IFF " ⇔ " r"\iff", IMPLIES " ⇒ " r"\implies", GIVEN "|" r"\mid",
        AND "and" r"\text{ and }", OR "or" r"\text{ or }",
        SUM "Σ" r"\sum", PRODUCT "Π" r"\prod", INTEGRAL "∫" r"\int", PARTIAL "∂" r"\partial",
        INFINITY "∞" r"\infty", ELLIPSIS "…" r"\ldots", INDICATOR "𝟙" r"\mathbf{1}",
        TRANSPOSE "⊤" r"\top", PRIME "′" "'", DOUBLE_PRIME "″" "''",
        ASCII_MINUS "-" "-", ASCII_TIMES "*" "*", ASCII_UNEQUAL "!=" "", ASCII_AT_MOST "<=" "", ASCII_AT_LEAST ">=" "",
        ASCII_ABOUT "~=" "", ASCII_PROPORTIONAL "propto" "", ASCII_IN "in" "", ASCII_TENDS "->" "",
        ASCII_TENDS_IN_LAW "-d->" "", ASCII_IFF " <=> " "", ASCII_IMPLIES " => " "", ASCII_GIVEN "given" "",
    }
}

impl Node {
    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn number(digits: impl ToCompactString) -> Self {
        Self::Number(digits.to_compact_string())
    }

    pub fn words(words: &str) -> Self {
        Self::Words(words.into())
    }

    pub fn fenced(self, fence: Fence) -> Self {
        Self::Fenced(fence, Box::new(self))
    }

    /// The items with a mark between each two.
    pub fn joined(items: impl IntoIterator<Item = Self>, between: &Self) -> Self {
        let mut items = items.into_iter();
        let Some(first) = items.next() else { return Self::Row(Vec::new()) };
        let Some(second) = items.next() else { return first };
        let mut row = Vec::with_capacity(3 + 2 * items.size_hint().0);
        row.extend([first, between.clone(), second]);
        items.for_each(|item| row.extend([between.clone(), item]));
        Self::Row(row)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(items, &Self::Separator(','))
    }

    pub fn with_subscript(self, subscript: Self) -> Self {
        Self::Scripts { base: Box::new(self), below: Some(Box::new(subscript)), above: None }
    }

    pub fn with_superscript(self, superscript: Self) -> Self {
        match self {
            Self::Scripts { base, below, above: None } => {
                Self::Scripts { base, below, above: Some(Box::new(superscript)) }
            }
            base => Self::Scripts { base: Box::new(base), below: None, above: Some(Box::new(superscript)) },
        }
    }

    /// Whether this or any part of it passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Row(items) => items.iter().any(|item| item.any(test)),
                Self::Fenced(_, inner) | Self::Accented(_, inner) | Self::Bold(inner) | Self::Root(inner) => {
                    inner.any(test)
                }
                Self::Scripts { base, .. } => base.any(test),
                Self::Fraction(above, below) => above.any(test) || below.any(test),
                Self::Cases { rows, .. } => rows.iter().flatten().any(|item| item.any(test)),
                Self::Matrix(rows) => rows.iter().flatten().any(|item| item.any(test)),
                _ => false,
            }
    }

    /// For cases that have more after them on their line.
    fn close_cases(&mut self) {
        match self {
            Self::Cases { is_closed, .. } => *is_closed = true,
            Self::Row(items) => items.last_mut().into_iter().for_each(Self::close_cases),
            _ => {}
        }
    }

    /// The sides of a chain on one line, with the sign that comes before each.
    pub fn chain(first: Self, links: impl IntoIterator<Item = (&'static Glyph, Self)>) -> Self {
        let links = links.into_iter();
        let mut row = Vec::with_capacity(1 + 2 * links.size_hint().0);
        row.push(first);
        for (sign, next) in links {
            row.last_mut().into_iter().for_each(Self::close_cases);
            row.extend([Self::Infix(sign), next]);
        }
        Self::Row(row)
    }

    /// Takes apart what `chain` made, so that each side can have a line of its own.
    pub fn into_sides(self) -> (Self, Vec<(&'static Glyph, Self)>) {
        let Self::Row(row) = self else { return (self, Vec::new()) };
        let mut items = row.into_iter();
        let (first, mut links) = (items.next().unwrap_or(Self::Gap), Vec::new());
        while let (Some(Self::Infix(sign)), Some(side)) = (items.next(), items.next()) {
            links.push((sign, side));
        }
        (first, links)
    }

    /// Whether it is an equation or an inequality.
    pub fn is_relation(&self) -> bool {
        use glyph::*;
        let is_sign = |item: &Self| matches!(item, Self::Infix(EQUAL | ABOUT | LESS | AT_MOST | GREATER | AT_LEAST));
        matches!(self, Self::Row(items) if items.iter().any(is_sign))
    }

    /// What is read first.
    pub fn first(&self) -> &Self {
        match self {
            Self::Row(items) => items.first().map_or(self, Self::first),
            Self::Scripts { base: inner, .. } | Self::Accented(_, inner) | Self::Bold(inner) => inner.first(),
            _ => self,
        }
    }

    /// Whether it reads as one symbol, and so needs no brackets after √ or ^.
    pub fn is_single(&self) -> bool {
        match self {
            Self::Name(_) | Self::Number(_) | Self::Operator(_) | Self::Sign(_) | Self::Fenced(..) => true,
            Self::Accented(_, inner) | Self::Bold(inner) | Self::Scripts { base: inner, above: None, .. } => {
                inner.is_single()
            }
            _ => false,
        }
    }
}

/// How tightly a piece of mathematics holds together, from loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    List,
    Or,
    And,
    Relation,
    Sum,
    /// A row that starts with a minus sign.
    Signed,
    /// a/b, written on one line.
    Slash,
    Product,
    Power,
    Atom,
}

/// How far something at the right end of a piece would seem to reach over what follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Closed,
    /// Σxᵢ: a divisor may follow, since both readings agree.
    Linear,
    /// log x, Πxᵢ: nothing may follow.
    Open,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub node: Node,
    pub level: Level,
    pub reach: Reach,
}

impl Piece {
    pub fn new(node: Node, level: Level) -> Self {
        Self { node, level, reach: Reach::Closed }
    }

    pub fn atom(node: Node) -> Self {
        Self::new(node, Level::Atom)
    }

    pub fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub fn bracketed(self) -> Self {
        Self::atom(match self.node {
            Node::Cases { rows, .. } => Node::Cases { rows, is_closed: true },
            node => node.fenced(ROUND),
        })
    }

    /// In brackets, unless it holds together at this level.
    pub fn at_least(self, level: Level) -> Self {
        if self.level < level { self.bracketed() } else { self }
    }

    /// In brackets, unless it reaches no further than this.
    pub fn within(self, reach: Reach) -> Self {
        if self.reach > reach { self.bracketed() } else { self }
    }

    pub fn negated(self, minus: &'static Glyph) -> Self {
        let magnitude = self.at_least(Level::Slash);
        Self::new(Node::Row(vec![Node::Sign(minus), magnitude.node]), Level::Signed).reaching(magnitude.reach)
    }

    /// Whether it had a leading minus, and what is left.
    pub fn without_sign(self) -> (bool, Node) {
        match self.node {
            Node::Row(mut row) if self.level == Level::Signed => (true, row.remove(1)),
            node => (false, node),
        }
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>, minus: &'static Glyph) -> Self {
        let terms = terms.into_iter();
        let mut row = Vec::with_capacity(2 * terms.size_hint().0);
        for term in terms {
            if row.is_empty() {
                row.push(term.at_least(Level::Sum).node);
            } else {
                let (is_negative, magnitude) = term.at_least(Level::Signed).without_sign();
                row.extend([Node::Infix(if is_negative { minus } else { glyph::PLUS }), magnitude]);
            }
        }
        Self::new(Node::Row(row), Level::Sum)
    }

    /// Operands that hold together at `operand`, with a sign between each two.
    pub fn infix(parts: impl IntoIterator<Item = Self>, sign: &'static Glyph, operand: Level, level: Level) -> Self {
        Self::new(Node::joined(parts.into_iter().map(|part| part.at_least(operand).node), &Node::Infix(sign)), level)
    }
}
