//! Makes a code object from a description, whose format docs/building.md defines.

import "rocm/build/chip" as chip;
import "rocm/build/kernels" as kernels;
import "rocm/build/keys" as keys;
import "rocm/build/notes" as notes;
import "rocm/build/sections" as sections;
import "rocm/build/symbols" as symbols;
import "rocm/object" as object;
import "rocm/verify" as verify;
// Every build needs these in the end. Named here, they are parsed ahead on another core.
import "rocm/verify/kernels";
import "rocm/verify/loading";

// The newest format of description. A later one must go on reading all the earlier ones.
export const FORMAT = 1;

const KEYS = schema::of(#{
    format: "count", target: "string", version: "count", flags: "count", entry: "i64", comment: "any",
    code: "any", data: "any", kernels: "array", metadata: "any", raw_metadata: "any",
    isa: "array", isa_name: "string", notes: "array",
    sections: "array", symbols: "array", symbol_order: "array", got: "array", relocations: "array", dynamic: "array",
});

/// The bytes of the code object that `description`, a map, describes. It has passed `rhoc verify`.
fn object(description) {
    object(take(description), ".")
}

/// As above, and the files that the description names are found from `folder`.
fn object(description, folder) {
    checked(unchecked(take(description), folder))
}

/// `bytes`, if they are a code object that passes `rhoc verify`. Otherwise reports why not, and throws.
fn checked(bytes) {
    if !verify::report_all(verify::problems(object::open(bytes), ())) {
        throw error("not-built", "the code object would not pass `rhoc verify`")
            .help("correct what is reported above, or accept a problem with --allow CODE");
    }
    bytes
}

/// As `object`, without the checks of `rhoc verify`.
fn unchecked(description, folder) {
    let top = top_level(take(description));
    let folder = fs::path(folder);
    let chip = chip::of(top.target, top.remove("version"), top.remove("flags"));

    let placed = kernels::place(top.remove("kernels") ?? [], chip, sections::listed(top, folder), folder);
    let layout = placed.sections.take();
    let all_symbols = symbols::collect(placed.symbols.take(), top.remove("symbols"), top.remove("symbol_order"), layout);
    layout = sections::with_notes(layout, notes::of(top, chip, placed.metadata.take(), folder), chip, top.get("metadata"));

    let links = #{ dynamic: [], relative: [] };
    if "got" in top || "relocations" in top {
        import "rocm/build/relocations" as relocations;
        links = relocations::of(top, all_symbols, layout);
        layout = links.sections.take();
    }
    let ordered = sections::in_order(layout, !links.dynamic.is_empty);
    let plan = elf_writer::plan(#{
        header: chip::header(chip, top.get("entry")),
        page_size: 4096,
        sections: ordered,
        symbols: take(all_symbols),
        relocations: links.dynamic.take(),
        tags: tags(top.get("dynamic") ?? []),
    });

    let parts = [];
    for section in ordered {
        if "bytes" in section { parts.push(#{ section: section.name, bytes: section.bytes }); }
    }
    parts += placed.code.take();
    parts += kernels::descriptors(placed.launches.take(), chip, plan.addresses);
    if !links.relative.is_empty {
        import "rocm/build/relocations" as relocations;
        parts += relocations::resolved(links.relative, plan.addresses);
    }
    plan.write(take(parts))
}

private fn top_level(description) {
    // A later format's keys would look misspelt, so the format is checked first.
    let format = if description.type_of() == "map" { description.get("format") };
    if type_of(format) == "i64" && (format < 1 || format > global::FORMAT) {
        throw keys::wrong("format", `this rhoc reads descriptions of format ${global::FORMAT}, not ${format}`,
            "upgrade rhoc; for the version of the code object, the key is `version`");
    }
    let top = keys::checked(take(description), global::KEYS, "");
    if "format" !in top { throw keys::missing("", "format", `start the description with "format: ${global::FORMAT}"`); }
    if "target" !in top { throw keys::missing("", "target", "name the GPU, as in \"target: gfx90a\""); }
    take(top)
}

/// The entries of the dynamic table that are not derived.
private fn tags(listed) {
    for (fields, index) in listed {
        listed[index] = keys::checked(fields, schema::of(#{ tag: "i64", value: "i64", text: "string" }),
            `dynamic[${index}]`);
        if "tag" !in listed[index] { throw keys::missing(`dynamic[${index}]`, "tag", "give the tag's number"); }
    }
    listed
}

/// An offload bundle of code objects, each given as bytes, from which HIP picks the one for its GPU.
fn bundle(objects, compress) {
    // clang's bundler refuses a bundle that has no entry for the host.
    let entries = [["host-x86_64-unknown-linux-gnu-", ""]];
    let seen = #{};
    for (bytes, index) in objects {
        let found = object::open(bytes);
        let id = object::target(found).id;
        if id in seen {
            throw error("duplicate-target", `inputs ${seen[id]} and ${index + 1} are both for ${id}`)
                .help("a bundle holds one code object per target: describe all of a target's kernels together");
        }
        seen[id] = index + 1;
        entries.push([`${if found.version >= 4 { "hipv4" } else { "hip" }}-${chip::full_name(id)}`, bytes]);
    }
    let plain = bundle::of(entries, 4096);
    if compress { bundle::compress(plain) } else { plain }
}
