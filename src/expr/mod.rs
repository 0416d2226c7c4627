//! The canonical expression: immutable, shared, cheap to compare and totally ordered.
//!
//! Only constructors build nodes, and they make only the rewrites that need no sign.

mod arithmetic;
mod big;
mod condition;
mod debug;
mod derivative;
mod domain;
mod function;
mod node;
mod power;
mod rational;
mod sample;
mod symbol;
mod traverse;

pub use condition::Relation;
pub use domain::{Bound, Domain};
pub use function::Function;
pub use node::{Constant, Expr, Head};
pub use rational::Rational;
pub use sample::{Aggregate, Sample};
pub use symbol::{Role, Symbol};
