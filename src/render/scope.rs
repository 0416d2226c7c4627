//! What surrounds a piece of mathematics: the names in force, and the sums that it stands in.

use super::letters::capitalised;
use super::names::Names;
use crate::expr::{Role, Sample, Symbol};
use compact_str::{CompactString, ToCompactString};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    names: &'a Names<'a>,
    /// Whether observed variables are shown in capitals.
    is_random: bool,
    /// How many sums lie around this place.
    depth: usize,
    /// Whether a row variable carries an index.
    is_indexed: bool,
    /// For the first few blocks, the depth of the innermost sum that runs over it.
    depths: [u8; 4],
}

impl<'a> Scope<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, is_random: false, depth: 0, is_indexed: false, depths: [0; 4] }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.declares(name)
    }

    pub fn random(self) -> Self {
        Self { is_random: true, ..self }
    }

    pub fn in_row(self) -> Self {
        Self { is_indexed: true, ..self }
    }

    /// Whether a free row variable may stand here.
    pub fn is_indexed(&self) -> bool {
        self.is_indexed
    }

    /// The scope of a sum's body, and the index that the sum runs over.
    pub fn inside_sum(mut self, block: u8) -> (Self, &'static str) {
        let own = self.depth;
        if let Some(depth) = self.depths.get_mut(usize::from(block)) {
            *depth = own as u8;
        }
        (Self { depth: own + 1, is_indexed: true, ..self }, self.index_at(own))
    }

    fn index_at(&self, depth: usize) -> &'static str {
        ["i", "j", "k", "l", "h", "s"].into_iter().filter(|index| !self.declares(index)).nth(depth).unwrap_or("i")
    }

    /// The index that a row variable carries here.
    fn index_of(&self, symbol: &Symbol) -> Option<&'static str> {
        let block = symbol.row_of().filter(|_| self.is_indexed)?;
        let depth = self.depths.get(usize::from(block)).map_or(self.depth.saturating_sub(1), |&depth| depth.into());
        Some(self.index_at(depth))
    }

    /// The letter for counts of this variable, in capitals where it is random.
    pub fn count_letter(&self, sample: &Sample, variable: &Symbol) -> Option<String> {
        self.names.count_letter(sample, variable, self.is_random)
    }

    pub fn name_of(&self, symbol: &Symbol) -> CompactString {
        if self.is_random && symbol.is_data() { capitalised(symbol.name()).into() } else { symbol.name().into() }
    }

    /// The subscript that picks a row: i in xᵢ, 1 in X₁.
    pub fn row_mark(&self, symbol: &Symbol) -> Option<CompactString> {
        match symbol.role() {
            Role::Single { row, .. } => Some(row.to_compact_string()),
            _ => self.index_of(symbol).map(CompactString::const_new),
        }
    }
}
