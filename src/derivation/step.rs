//! One step of a solution: a sentence of reason, then the mathematics.

use super::plot::Plot;
use super::{Claim, Form, Link, Status, Text};

#[derive(Clone, Debug)]
pub struct Step {
    pub weight: Weight,
    /// Comes before the body; may be empty.
    pub reason: Text,
    pub body: Body,
    /// Follows the body's last line, as in "provided Σxᵢ > 0"; may be empty.
    pub condition: Text,
    /// Checked numerically, beside the equalities that the body shows.
    pub claims: Vec<Claim>,
    /// Whether its equals signs are equations to be solved, not identities.
    pub shows_equations: bool,
    pub status: Status,
}

/// Which of `--steps full|brief|none` show a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Only under `full`.
    Detail,
    /// Under `brief` too, where a chain keeps only its ends.
    Working,
    /// Always. Under `none` a chain keeps only its ends, and loses its reason.
    Answer,
}

#[derive(Clone, Debug)]
pub enum Body {
    Empty,
    /// Aligned at the links; with no links, one displayed formula.
    Chain(Form, Vec<(Link, Form)>),
    /// Displayed formulas, one below the other, aligned at their first relation.
    Lines(Vec<Form>),
    Table(Table),
    Plot(Plot),
    /// Statements of the language, shown as typed.
    Code(String),
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub header: Vec<Text>,
    pub rows: Vec<Vec<Text>>,
}

impl Step {
    pub fn new(reason: impl Into<Text>, body: Body) -> Self {
        let (condition, claims) = (Text::default(), Vec::new());
        Self {
            weight: Weight::Working,
            reason: reason.into(),
            body,
            condition,
            claims,
            shows_equations: false,
            status: Status::Pending,
        }
    }

    pub fn say(reason: impl Into<Text>) -> Self {
        Self::new(reason, Body::Empty)
    }

    /// A displayed formula, which `equals` and `link` extend to a chain.
    pub fn show(reason: impl Into<Text>, first: impl Into<Form>) -> Self {
        Self::new(reason, Body::Chain(first.into(), Vec::new()))
    }

    pub fn lines(reason: impl Into<Text>, lines: impl IntoIterator<Item = Form>) -> Self {
        Self::new(reason, Body::Lines(lines.into_iter().collect()))
    }

    /// Adds to the chain, unless the link would only repeat its last line.
    pub fn link(mut self, link: Link, next: impl Into<Form>) -> Self {
        if let Body::Chain(first, links) = &mut self.body {
            let next: Form = next.into();
            let last = links.last().map_or(&*first, |(_, form)| form);
            let is_repeat = matches!(link, Link::EQUALS | Link::Iff) && last.shape() == next.shape();
            if !is_repeat {
                links.push((link, next));
            }
        }
        self
    }

    pub fn equals(self, next: impl Into<Form>) -> Self {
        self.link(Link::EQUALS, next)
    }

    pub fn iff(self, next: impl Into<Form>) -> Self {
        self.link(Link::Iff, next)
    }

    pub fn provided(self, condition: impl Into<Text>) -> Self {
        Self { condition: condition.into(), ..self }
    }

    pub fn claiming(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    pub fn answer(self) -> Self {
        Self { weight: Weight::Answer, ..self }
    }

    pub fn detail(self) -> Self {
        Self { weight: Weight::Detail, ..self }
    }

    /// For a step that shows equations to be solved: its claims are checked, and its equals signs are not.
    pub fn equations(self) -> Self {
        Self { shows_equations: true, ..self }
    }

    /// For a step that defines, supposes or quotes (a student's answer, an equation to solve) and asserts no identity.
    pub fn unasserted(self) -> Self {
        Self { status: Status::NothingToCheck, ..self }
    }
}

impl Form {
    /// The form as it will be shown, as far as is needed to see that two lines are the same.
    fn shape(&self) -> Self {
        match self {
            Self::Value(value) => Self::of(value),
            Self::Random(inner) | Self::Row(inner) => inner.shape(),
            _ => self.map_parts(&Self::shape),
        }
    }
}
