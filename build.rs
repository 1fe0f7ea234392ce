//! The embedded scripts are part of the binary, so a new or changed one needs a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=stdlib");
}
