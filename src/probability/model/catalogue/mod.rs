//! The named distributions.

pub fn family_names() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}
