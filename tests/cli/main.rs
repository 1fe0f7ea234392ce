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
mod instructions;
mod kfd_wrap;
mod layers;
mod layouts;
mod machine_messages;
mod makefiles;
mod name_table;
mod overrides;
mod port;
mod prompt;
mod pruning;
mod reference;
mod rules;
mod saved_text;
mod script_errors;
mod scripts;
mod spm_decode;
mod spm_drivers;
mod spm_layout;
mod spm_metrics;
mod spm_rocprof;
mod stdlib;
mod wrap;
mod writes;
