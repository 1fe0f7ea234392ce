//! The `rhoc` binary, run as its users run it.

mod support;

mod host;
mod writes;
