//! YAML, read within limits and written for people to edit.

mod reader;
mod writer;

pub use reader::{Error, Node, parse};
pub use writer::Style;
