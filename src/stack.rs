//! Room for recursion, whatever thread the library is called on.

/// Several times what the deepest formula within the limits needs. An unoptimised build has far larger frames.
const NEEDED_BYTES: usize = if cfg!(debug_assertions) { 32 << 20 } else { 6 << 20 };

/// Runs the work on a new stack if too little is left of this one: a spawned thread has only 2 MB.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(NEEDED_BYTES, 2 * NEEDED_BYTES, work)
}
