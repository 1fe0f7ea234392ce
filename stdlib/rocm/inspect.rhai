//! Everything in a code object, as a map and as text.

import "rocm/batches" as batches;
import "rocm/inspect/lines" as inspect_lines;
import "rocm/kernels" as kernels;
import "rocm/object" as object;
import "rocm/printf" as printf;

/// All that rhoc knows about a code object. With a `pattern`, only about the kernels of that name
/// or, failing that, whose names contain it; and () if there are none.
fn describe(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    overview(found, image, pattern == ()) + #{ kernels: object::decoded(found, take(chosen)) }
}

/// As `describe`, but as JSON text with a line per kernel. Few kernels are decoded at a time.
fn to_json(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    let lines = par_map(batches::of(take(chosen)), |batch| json_lines(object::decoded(found, batch.items.take())));
    let others = json::compact(overview(found, image, pattern == ()));
    "{\"kernels\":[\n" + lines.join(",\n") + "\n],\n" + others.sub_string(1)
}

private fn json_lines(kernels) {
    let lines = [];
    for kernel in take(kernels) { lines.push(json::compact(take(kernel))); }
    lines.join(",\n")
}

/// As `describe`, but as text for people.
fn to_text(found, image, pattern) {
    let chosen = choose(found, image, pattern) ?? return;
    let bytes = found.elf.bytes;
    let layout = object::descriptor_layout(found);
    let texts = par_map(batches::of(take(chosen)), |batch| inspect_lines::of_kernels(batch.items.take(), bytes, layout));
    inspect_lines::of_object(overview(found, image, pattern == ())) + texts.join("")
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
        if pattern == () || stub.name == pattern || stub.demangled == pattern {
            exact.push(take(stub) + usage[index]);
        } else if pattern in `${stub.name}` || pattern in `${stub.demangled}` {
            partial.push(take(stub) + usage[index]);
        }
    }
    if pattern == () || !exact.is_empty { take(exact) } else if !partial.is_empty { take(partial) }
}
