//! Judging an answer that someone worked by hand.
