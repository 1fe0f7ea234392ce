//! `build`, `unpack` and `verify`. goblin and rmpv read what is built.

mod describing;
mod llvm;
mod overwriting;
mod unpacking;
mod verifying;

use std::fs;

use goblin::elf::{Elf, Sym};

use crate::binaries::fixture;
use crate::support::Sandbox;

/// A description with one kernel, `k`, that has these further keys.
fn one_kernel(target: &str, keys: &str) -> String {
    format!("format: 1\ntarget: {target}\nkernels:\n  - {{name: k, code: [0xbf810000], {keys}}}\n")
}

/// A code object.
#[derive(Clone, PartialEq)]
struct Object(Vec<u8>);

impl Object {
    fn fixture(name: &str) -> Self {
        Self(fs::read(fixture(name)).unwrap())
    }

    fn read(sandbox: &Sandbox, name: &str) -> Self {
        Self(fs::read(sandbox.path(name)).unwrap())
    }

    #[track_caller]
    fn build(sandbox: &Sandbox, description: &str) -> Self {
        sandbox.write("object.yaml", description);
        sandbox.rhoc(&["build", "object.yaml", "-o", "built.hsaco"]).exits(0);
        Self::read(sandbox, "built.hsaco")
    }

    fn elf(&self) -> Elf<'_> {
        Elf::parse(&self.0).unwrap()
    }

    fn section(&self, name: &str) -> goblin::elf::SectionHeader {
        let elf = self.elf();
        elf.section_headers.iter().find(|s| &elf.shdr_strtab[s.sh_name] == name).unwrap().clone()
    }

    fn symbol(&self, name: &str) -> Sym {
        let elf = self.elf();
        elf.syms.iter().find(|symbol| &elf.strtab[symbol.st_name] == name).unwrap()
    }

    /// Where the segments have `address` in the file.
    fn offset(&self, address: u64) -> usize {
        let mut loads = self.elf().program_headers.into_iter().filter(|s| s.p_type == 1);
        let load = loads.find(|load| load.vm_range().contains(&(address as usize))).unwrap();
        (address - load.p_vaddr + load.p_offset) as usize
    }

    fn loaded(&self, address: u64, size: usize) -> &[u8] {
        &self.0[self.offset(address)..][..size]
    }

    fn contents(&self, symbol: &str) -> &[u8] {
        let symbol = self.symbol(symbol);
        self.loaded(symbol.st_value, symbol.st_size as usize)
    }

    fn note(&self, kind: u32) -> Option<&[u8]> {
        let mut notes = self.elf().iter_note_headers(&self.0)?.map(Result::unwrap);
        notes.find(|note| note.n_type == kind).map(|note| note.desc)
    }

    fn metadata(&self) -> rmpv::Value {
        rmpv::decode::read_value(&mut self.note(32).unwrap()).unwrap()
    }

    fn patched(&self, offset: usize, bytes: &[u8]) -> Self {
        let mut copy = self.clone();
        copy.0[offset..][..bytes.len()].copy_from_slice(bytes);
        copy
    }
}
