//! What the numerics make of one answer.

pub enum Verdict {
    Right,
    /// The numerics could not tell, for this reason.
    Unverified(&'static str),
    Declined(String),
    /// An internal error or a panic.
    Failed(String),
    Wrong(String),
}

use Verdict::*;

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Right => "right",
            Unverified(_) => "unverified",
            Declined(_) => "declined",
            Failed(_) => "FAILED",
            Wrong(_) => "WRONG",
        }
    }

    pub fn detail(&self) -> Option<&str> {
        match self {
            Right => None,
            Unverified(reason) => Some(reason),
            Declined(detail) | Failed(detail) | Wrong(detail) => Some(detail),
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Failed(_) | Wrong(_))
    }
}

/// `Ok` is right.
pub type Check<T = ()> = Result<T, Verdict>;

pub fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(Wrong(complaint())) }
}

pub fn text(formula: &serde_json::Value) -> Check<&str> {
    formula.as_str().ok_or_else(|| Declined("no formula".into()))
}
