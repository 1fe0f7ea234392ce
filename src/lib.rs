//! Scriptable tools for AMD's ROCm.

pub mod io;
pub mod primitives;
