//! Everything in a code object, as a map and as text.
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! > import "rocm/binary" as binary;
//! Public.

import "rocm/batches" as batches;
import "rocm/inspect/lines" as lines;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;
import "rocm/object" as object;
import "rocm/printf" as printf;

/// All that rhoc knows about a code object. With a `pattern`, only about the kernels of that name
/// or, failing that, whose names contain it; and () if there are none.
/// > binary::map_objects([library], ["gfx1100"], |found, image| inspect::describe(found, image, "recursive").kernels.len) // => [1]
fn describe(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    overview(found, image, pattern == ()) + #{ kernels: object::decoded(found, chosen) }
}

/// As `describe`, but as JSON text with a line per kernel. Few kernels are decoded at a time.
/// > binary::map_objects([library], ["gfx1100"], |found, image| json::parse(inspect::to_json(found, image, ())).kernels.len) // => [5]
fn to_json(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    let texts = par_map(batches::of(chosen), |batch| json_lines(found, batch));
    let others = json::compact(overview(found, image, pattern == ()));
    "{\"kernels\":[\n" + texts.join(",\n") + "\n],\n" + others.sub_string(1)
}

private fn json_lines(found, stubs) {
    object::decoded(found, stubs).map(|kernel| json::compact(kernel)).join(",\n")
}

/// As `describe`, but as text for people.
/// > binary::map_objects([library], ["gfx1100"], |found, image| "recursive(int*)" in inspect::to_text(found, image, ())) // => [true]
fn to_text(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    let bytes = found.elf.bytes;
    let layout = object::descriptor_layout(found);
    let texts = par_map(batches::of(chosen), |batch| lines::of_kernels(batch, bytes, layout));
    lines::of_object(overview(found, image, pattern == ())) + texts.join("")
}

/// What is known of the object apart from its kernels. The lists are there only if `is_whole`.
private fn overview(found, image, is_whole) {
    let description = #{
        file: image.file,
        place: image.place,
        size: image.bytes.len,
        version: found.version,
        flavour: object::flavour(found),
        target: object::target(found),
        header: found.elf.header,
        comments: object::comments(found),
        metadata: object::metadata(found),
    };
    if !is_whole { return description; }
    description + #{
        sections: found.elf.sections().filter("index > 0"),
        segments: found.elf.segments(),
        notes: table::of(["owner", "type", "size"],
            found.elf.notes().map(|note| [note.owner, note.type, note.data.len])),
        regions: object::regions(found),
        relocations: object::relocations(found),
        got: object::got_symbols(found),
        printf: printf::calls(description.metadata.get("amdhsa.printf") ?? []),
    }
}

/// The stubs of the kernels that `pattern` names, with their occupancy; () if it names none.
private fn choose(found, image, pattern) {
    let exact = [];
    let partial = [];
    let usage = kernels::of(found, image, ["vgprs", "agprs", "occupancy", "limit"]);
    for (stub, index) in object::kernel_stubs(found) {
        let fit = if pattern == () { "whole" } else { kernel_names::fit(pattern, stub.name, stub.demangled) };
        if fit == "whole" {
            exact.push(stub + usage[index]);
        } else if fit == "part" {
            partial.push(stub + usage[index]);
        }
    }
    if pattern == () || !exact.is_empty { exact } else if !partial.is_empty { partial }
}
