//! Sufficiency, minimality, completeness and ancillarity.
