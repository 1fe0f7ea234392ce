//! The `rhoc` binary, run as its users run it.

mod mutate;
mod support;

mod binaries;
mod building;
mod cmake;
mod data;
mod declarations;
mod embedding;
mod guides;
mod hipify;
mod host;
mod kfd_wrap;
mod machine_messages;
mod name_table;
mod port;
mod prompt;
mod reference;
mod rules;
mod saved_text;
mod scripts;
mod spm_decode;
mod spm_layout;
mod wrap;
mod writes;
