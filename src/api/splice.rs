use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use rhai::plugin::*;
use rhai::{Array, FnPtr};

use super::convert::{cast, to_array, to_bytes, to_path};
use super::{ScriptResult, session};
use crate::io::input;
use crate::io::output::Access;
use crate::primitives::bundle::writer;
use crate::primitives::elf::Elf;
use crate::primitives::splice::{self, archive, elf};
use crate::quirks::callback;

pub fn to_rope(value: Dynamic) -> ScriptResult<splice::Rope> {
    match value.try_cast_result::<Arc<splice::Rope>>() {
        Ok(rope) => Ok(Arc::unwrap_or_clone(rope)),
        Err(value) => to_bytes(value).map(splice::Rope::of),
    }
}

/// Each `[key, contents]`.
fn to_keyed<K: 'static>(pairs: Array, key: &str) -> ScriptResult<Vec<(K, splice::Rope)>> {
    let pair = |pair: Dynamic| match pair.into_array().as_deref() {
        Ok([first, contents]) => Ok((cast(first.clone(), key)?, to_rope(contents.clone())?)),
        _ => Err(format!("each item is an array of {key} and its contents").into()),
    };
    pairs.into_iter().map(pair).collect()
}

fn by_offset(pairs: Array) -> ScriptResult<BTreeMap<u64, splice::Rope>> {
    let pairs = to_keyed::<i64>(pairs, "an offset")?;
    Ok(pairs.into_iter().map(|(offset, rope)| (offset as u64, rope)).collect())
}

fn to_addresses(words: Array) -> ScriptResult<Vec<u64>> {
    words.into_iter().map(|word| Ok(cast::<i64>(word, "an address")? as u64)).collect()
}

/// New files that are mostly pieces of old ones. A `Rope` only lists its pieces, so nothing large
/// is copied until it is written. Wherever contents are wanted, a rope, bytes or a string will do.
/// > let file = elf::parse(fs::read("tests/fixtures/rocm/libmixed.so"));
/// > let index = file.sections().find("name", ".hip_fatbin").index;
/// > let offsets = splice::pointed_at(file, index, []);
#[export_module(manifest)]
pub mod module {
    pub type Rope = Arc<splice::Rope>;

    /// Contents, one after the other.
    /// > [splice::of(["a", "bc"]).len, splice::of(["a", "bc"]).joined().text] // => [3, "abc"]
    #[rhai_fn(return_raw)]
    pub fn of(parts: Array) -> ScriptResult<Rope> {
        let mut rope = splice::Rope::default();
        for part in parts {
            rope.append(&to_rope(part)?);
        }
        Ok(Arc::new(rope))
    }

    /// The number of bytes.
    #[rhai_fn(get = "len", pure)]
    pub fn len(rope: &mut Rope) -> i64 {
        rope.len() as i64
    }

    /// A copy of all the bytes in one run.
    #[rhai_fn(global, pure)]
    pub fn joined(rope: &mut Rope) -> Bytes {
        rope.joined().into()
    }

    /// As `bundle::of`, without a copy.
    /// > splice::bundle([["host", "text"]], 4096).len // => 4100
    #[rhai_fn(return_raw)]
    pub fn bundle(entries: Array, align: i64) -> ScriptResult<Rope> {
        if !(1..=1 << 20).contains(&align) {
            return Err("a bundle's alignment is from 1 byte to 1 MiB".into());
        }
        Ok(Arc::new(writer::rope(&to_keyed::<String>(entries, "an ID")?, align as u64)))
    }

    /// A static archive with other `members`, each `[offset of the old contents, new contents]`.
    /// They must define the symbols that the old ones did.
    /// > splice::archive(bytes::of("!<arch>\n"), []).len // => 8
    #[rhai_fn(return_raw)]
    pub fn archive(old: Bytes, members: Array) -> ScriptResult<Rope> {
        Ok(Arc::new(archive::with_members(&old, &by_offset(members)?)?))
    }

    /// The offsets in the section `index` that pointers lead to, in the order of the file. Pointers
    /// are found by their relocations. `words` has the addresses of any that may have none.
    /// > offsets[0] // => 0
    #[rhai_fn(return_raw)]
    pub fn pointed_at(file: Arc<Elf>, index: i64, words: Array) -> ScriptResult<Array> {
        let offsets = elf::pointed_at(&file, index as usize, &to_addresses(words)?)?;
        Ok(to_array(offsets.into_iter().map(|offset| offset as i64)))
    }

    /// An ELF file with `parts` as the contents of the section `index`. Each is `[old offset, new
    /// contents]`, and symbols and pointers that led to the one lead to the other. Any that leads
    /// elsewhere in the section is an error. Code and data keep their addresses. With no parts,
    /// the section goes.
    /// > splice::section(file, index, offsets.map(|offset| [offset, "less"]), []).len < file.bytes.len // => true
    #[rhai_fn(return_raw)]
    pub fn section(file: Arc<Elf>, index: i64, parts: Array, words: Array) -> ScriptResult<Rope> {
        let (parts, words) = (by_offset(parts)?, to_addresses(words)?);
        Ok(Arc::new(elf::with_section(&file, index as usize, &parts, &words)?))
    }

    /// As `fs::write`, a piece at a time, and with the permissions of the file `like`. `check` gets
    /// the bytes as they are read back from the disk. If it throws, what was at `path` stays.
    /// > splice::write("target/demo/joined", splice::of(["a", "b"]), "LICENSE", |written| if written != "ab" { throw "lost"; })
    #[rhai_fn(return_raw, volatile)]
    pub fn write(
        context: NativeCallContext,
        path: Dynamic,
        contents: Dynamic,
        like: Dynamic,
        check: FnPtr,
    ) -> ScriptResult<bool> {
        let (rope, like) = (to_rope(contents)?, Access::of(&to_path(&like)?));
        let pieces: Vec<&[u8]> = rope.pieces().iter().map(|piece| &piece[..]).collect();
        let read_back = |staged: &std::path::Path| {
            callback::call(&check, &context, [Dynamic::from(input::read(staged)?)]).map(drop)
        };
        session(&context).output.write_checked(&to_path(&path)?, &pieces, like.as_ref(), read_back)
    }

    /// The size.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(rope: &mut Rope) -> String {
        format!("<{} bytes in {} pieces>", rope.len(), rope.pieces().len())
    }
}
