//! Scriptable tools for AMD's ROCm.

pub mod primitives;
