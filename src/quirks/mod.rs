//! Every work-around for how Rhai behaves inside. Each file starts with the behaviour that it
//! answers, and `tests.rs` shows that behaviour in a plain engine.
//!
//! These rest on interfaces that Rhai may change in a minor version, so `Cargo.toml` holds it to one.

// Rhai marks those interfaces as deprecated.
#![expect(deprecated)]

mod arrays;
pub mod callback;
pub mod calls;
pub mod comparison;
pub mod constants;
pub mod methods;
pub mod paths;
#[cfg(test)]
mod tests;

/// What a fallible script function returns.
pub type ScriptResult<T> = Result<T, Box<rhai::EvalAltResult>>;
