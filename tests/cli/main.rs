//! The `rhoc` binary, run as its users run it.

mod support;

mod binaries;
mod data;
mod hipify;
mod declarations;
mod host;
mod kfd_wrap;
mod rules;
mod name_table;
mod spm_decode;
mod spm_layout;
mod wrap;
mod writes;
