//! Names, each with the part that it plays in a model.

use super::Expr;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

/// Ordered so that a symbol's range may depend on the symbols of earlier roles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Role {
    /// A sample size.
    Size,
    /// A `known` constant, or a free name where there is no model.
    Constant,
    Parameter,
    /// A parameter that is the square of its name: the symbol `sigma` stands for σ², and σ is its root.
    Square,
    /// One known value for each row of a block.
    Covariate {
        block: u8,
    },
    /// One observed value for each row of a block.
    Observed {
        block: u8,
    },
    /// The observed value of a block that is seen `once`.
    Datum {
        block: u8,
    },
    /// One row's value, such as X₁; `row` counts from 1.
    Single {
        block: u8,
        row: u16,
    },
    /// The variable of an integral or a series, or a stand-in such as T₁.
    Dummy,
}

#[derive(Clone)]
pub struct Symbol(Rc<Data>);

struct Data {
    role: Role,
    name: Box<str>,
    /// Where the digits that end the name begin.
    stem: usize,
    hash: u64,
}

impl Symbol {
    /// The name is in ASCII (`theta`, `mu1`), and in lower case for data.
    pub fn new(name: &str, role: Role) -> Self {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
        Self(Rc::new(Data { role, name: name.into(), stem, hash: FxBuildHasher.hash_one((name, role)) }))
    }

    pub fn dummy(name: &str) -> Self {
        Self::new(name, Role::Dummy)
    }

    /// A dummy whose name occurs in none of the expressions: `preferred`, if that is free.
    pub fn fresh(preferred: &str, taken: &[&Expr]) -> Self {
        let is_free = |name: &str| !taken.iter().any(|e| e.any(&|e| e.as_symbol().is_some_and(|s| s.name() == name)));
        let letters = [preferred, "t", "u", "w", "s", "z"].map(String::from);
        let numbered = (1..).map(|index| format!("{preferred}{index}"));
        Self::dummy(&letters.into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default())
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name in the language: `sigma^2` for a squared parameter.
    pub fn full_name(&self) -> String {
        if self.role() == Role::Square { format!("{}^2", self.name()) } else { self.name().into() }
    }

    #[inline]
    pub fn role(&self) -> Role {
        self.0.role
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self.role(), Role::Parameter | Role::Square)
    }

    /// Whether it is observed, and so random.
    pub fn is_data(&self) -> bool {
        matches!(self.role(), Role::Observed { .. } | Role::Datum { .. } | Role::Single { .. })
    }

    /// The block over whose rows it runs.
    #[inline]
    pub fn row_of(&self) -> Option<u8> {
        match self.role() {
            Role::Covariate { block } | Role::Observed { block } => Some(block),
            _ => None,
        }
    }

    pub fn expr(&self) -> Expr {
        Expr::symbol(self)
    }

    /// This symbol's bit in the filter that each node keeps of the symbols below it.
    #[inline]
    pub(super) fn bit(&self) -> u64 {
        1 << (self.0.hash >> 20 & 63)
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.hash == other.0.hash && self.role() == other.role() && self.name() == other.name()
    }
}

impl Eq for Symbol {}

/// b₂ comes before b₁₀.
impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        fn key(Data { role, name, stem, .. }: &Data) -> (Role, &[u8], usize, &[u8]) {
            let (stem, number) = name.as_bytes().split_at(*stem);
            (*role, stem, number.len(), number)
        }
        if Rc::ptr_eq(&self.0, &other.0) { std::cmp::Ordering::Equal } else { key(&self.0).cmp(&key(&other.0)) }
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl std::fmt::Debug for Symbol {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.role() {
            Role::Square => write!(out, "[{}]", self.full_name()),
            Role::Single { row, .. } => write!(out, "{}_{row}", self.name()),
            _ => out.write_str(self.name()),
        }
    }
}
