//! Times whole `rhoc` commands beside the tools that they replace, and prints the ratios.
//!
//! `cargo bench --bench peers -- NAME=PATH…` gives the paths of peers and inputs. A race runs if
//! it has all of its paths, and otherwise says which it lacks.

mod comgr;
mod race;

mod binaries;
mod building;
mod cmake;
mod hipify;
mod instructions;
mod prompt;
mod pruning;
mod spm;
mod start_up;
mod tracing;

use race::Paths;

fn main() {
    let paths = Paths::from_arguments();
    println!("| Job | rhoc | Peer | Its time | Its time / rhoc's |\n|---|---|---|---|---|");
    hipify::races(&paths);
    cmake::races(&paths);
    binaries::races(&paths);
    building::races(&paths);
    instructions::races(&paths);
    prompt::races(&paths);
    pruning::races(&paths);
    spm::races(&paths);
    tracing::races(&paths);
    start_up::races();
}
