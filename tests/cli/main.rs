//! The `rhoc` binary, run as its users run it.

mod support;

mod binaries;
mod data;
mod hipify;
mod host;
mod spm_decode;
mod spm_layout;
mod writes;
