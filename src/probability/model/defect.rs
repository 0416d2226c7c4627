//! Why something is not a model.

use crate::derivation::Text;

#[derive(Clone, Debug)]
pub struct Defect {
    pub message: Text,
    pub help: Text,
}

impl Defect {
    pub fn new(message: impl Into<Text>, help: impl Into<Text>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}
