//! Finds the code objects in a binary that edited ones stand for.

import "rocm/build" as build;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/repack/bundles" as bundles;
import "rocm/target" as target;

// The compiler names this symbol after the source file and its flags. No host looks it up.
const SOURCE_MARK = "__hip_cuid_";

/// Where the code object at `path` belongs in the binary `file`: its `key` for `rocm/repack`, its
/// `bytes`, `target` and `bundle`, and the size that it has `before`. With a `number`, only that
/// bundle is looked at.
fn place_of(path, file, number) {
    let bytes = build::checked(fs::read(path));
    let found = object::parse(bytes);
    let id = object::target(found).id;
    let names = defined(found.elf);
    let numbered = parts::in_file(file).map(|part, index| part + #{ number: index + 1 });
    numbered.retain(|part| part.get("container")?.format?.ends_with("bundle") == true && part.number == (number ?? part.number));
    let candidates = numbered.par_map(|part| compared(part, id, names, file)).filter(|each| each != ());
    if candidates.is_empty {
        throw error("no-such-target", `${if number == () { "no bundle has" } else { `there is no bundle ${number} with` }} code for ${id}`)
            .help("an object replaces one of the same target, with the same settings; `rhoc targets` lists them");
    }

    let most = candidates.reduce(|most, each| max(most, each.common), 0);
    let best = candidates.filter(|each| each.common == most);
    if best.len > 1 {
        let numbers = best.extract(0, 10).map(|each| each.bundle).join(", ");
        throw error("ambiguous", if most == 0 { `no code object for ${id} has any of this one's kernels` } else { `this fits the bundles ${numbers} alike` })
            .help("choose with --bundle N, where N is the number in the name that `rhoc unpack` or `rhoc extract` gave it");
    }
    if !best[0].lost.is_empty {
        throw error("lost-symbol", `this lacks ${best[0].lost.extract(0, 3).join(", ")}, which the object in bundle ${best[0].bundle} has`)
            .help("the host's code looks up kernels and variables by name, so keep them all");
    }
    best[0] + #{ bytes: bytes, target: id }
}

/// The kernels' descriptors and the variables of a code object, as the keys of a map.
private fn defined(file) {
    let names = #{};
    for name in file.declared_symbols().filter(`bind != 0 && section != 0 && type != ${elf::STT_FUNC}`).column("name") { names[name] = true; }
    names
}

/// How the part's object for the target `id` compares with one that has these `names`; () if it has none.
private fn compared(part, id, names, file) {
    let entry = part.container.entries().find(|entry| entry.size > 0 && target::in_entry(entry.id) == id) ?? return;
    let old = part.container.payload(entry.offset + entry.size).slice(entry.offset, entry.size);
    if !elf::is_elf(old) { return; }
    let own = defined(elf::parse(old)).keys();
    part.container.bytes.release();
    let lost = own.filter(|name| !names.contains(name));
    let common = own.len - lost.len;
    let mark = global::SOURCE_MARK;
    lost.retain(|name| !name.starts_with(mark));
    #{ key: bundles::swap_key(part.container, entry.id, file), bundle: part.number, before: entry.size, common: common, lost: lost }
}
