//! Lists the bundles in a HIP library with the primitives alone: no script runs.
//!
//! Run it with `cargo run --example primitives -- tests/fixtures/rocm/libmixed.so`.

use std::error::Error;

use rhoc::io::input;
use rhoc::primitives::bundle::Container;
use rhoc::primitives::elf::Elf;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a library")?;
    let elf = Elf::parse(input::read(path.as_ref())?)?;
    let section = elf.section_names()?.iter().position(|name| *name == b".hip_fatbin");
    for container in Container::split(&elf.section_data(section.ok_or("it has no HIP code")?)?)? {
        println!("{} at {:#x}", container.format.name(), container.offset);
        for entry in container.entries()? {
            println!("{:8} bytes  {}", entry.size, entry.id);
        }
    }
    Ok(())
}
