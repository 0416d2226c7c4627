//! A likelihood workbench: from a typed density to a checked, worked solution.
//!
//! A [`Session`] runs statements of the language, and gives an [`Entry`] for each. [`render()`] lays entries out as
//! text, LaTeX, Markdown, HTML or JSON. The library does no I/O: a [`Host`] opens the files that `data` names.
//!
//! ```
//! use loglik::{Format, NoFiles, Options, Session, render};
//!
//! let mut session = Session::new(NoFiles);
//! let entries: Vec<_> = session.run("X ~ Poisson(lambda); mle").collect();
//! assert!(render(&entries, &Options::default()).contains("λ̂ = x̄"));
//!
//! let json = render(&entries[1..], &Options { format: Format::Json, ..Options::default() });
//! assert!(json.contains(r#""estimates":{"lambda":"mean(x)"}"#));
//! ```

#[doc(inline)]
pub use render::{Content, Entry, Fault, Format, Options, Steps, plain};
#[doc(inline)]
pub use session::{DataSource, Host, NoFiles, Session};

mod stack;

/// The whole output for these entries, in the format of the options.
pub fn render(entries: &[Entry], options: &Options) -> String {
    stack::with_room(|| render::render(entries, options))
}

// The layers are public for the binary, the tests and the benchmarks. They are not part of the API.
#[doc(hidden)]
pub mod algebra;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod derivation;
#[doc(hidden)]
pub mod expr;
#[doc(hidden)]
pub mod inference;
#[doc(hidden)]
pub mod numeric;
#[doc(hidden)]
pub mod probability;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod table;
