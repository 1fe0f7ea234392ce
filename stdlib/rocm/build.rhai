//! Makes a code object from a description, whose format docs/building-reference.md defines.
//!
//! > import "rocm/object" as object;
//! > let nothing = #{ name: "nothing", code: [0xbf810000], vgprs: 1, sgprs: 1 };
//! > let built = build::object(#{ format: 1, target: "gfx90a", kernels: [nothing] });
//! Public.

import "rocm/build/chip" as chip;
import "rocm/build/kernel" as kernel;
import "rocm/build/keys" as keys;
import "rocm/build/notes" as notes;
import "rocm/build/placement" as placement;
import "rocm/build/relocations" as relocations;
import "rocm/build/sections" as sections;
import "rocm/build/symbols" as symbols;
import "rocm/object" as object;
import "rocm/target" as target;
import "rocm/verify" as verify;

const KEYS = schema::of(#{
    format: "count", target: "string", version: "count", flags: "count", entry: "i64", comment: "any",
    code: "any", data: "any", kernels: "array", metadata: "any", raw_metadata: "any",
    isa: "array", isa_name: "string", notes: "array",
    sections: "array", symbols: "array", symbol_order: "array", got: "array", relocations: "array", dynamic: "array",
});

/// The description in the `contents` of a YAML or JSON file.
/// > build::parse(bytes::of("target: gfx90a")) // => #{ target: "gfx90a" }
fn parse(contents) {
    let description = yaml::parse(contents);
    // A comment may be in any encoding, but a name must not change on its way into the object.
    if !contents.is_utf8 {
        let value = text::regex(`"[^"]*${"\uFFFD"}[^"]*"`).captures(json::compact(description))?[0];
        if value != () { throw error("bad-yaml", `${value} has a letter that is not UTF-8`).help("save the file as UTF-8"); }
    }
    description
}

/// The names of the files that a `description` reads, as it gives them.
/// > build::files_in(#{ kernels: [#{ code: "k.bin" }] }) // => ["k.bin"]
fn files_in(description) {
    let names = [];
    if type_of(description) != "map" { return names; }
    let sources = [description.get("code"), description.get("data"), description.get("raw_metadata")];
    for list in [["kernels", "code"], ["sections", "contents"], ["notes", "contents"]] {
        let items = description.remove(list[0]);
        if type_of(items) != "array" { continue; }
        for item in items {
            if type_of(item) == "map" { sources.push(item.remove(list[1])); }
        }
    }
    for source in sources {
        let name = if type_of(source) == "map" { source.get("file") } else { source };
        if type_of(name) == "string" { names.push(name); }
    }
    names
}

/// The bytes of the code object that `description`, a map, describes. It has passed `rhoc verify`.
/// The files that it names must be in the current folder.
/// > build::object(#{ format: 1, target: "gfx90a", kernels: [nothing] }) == built // => true
fn object(description) {
    object(take(description), ".", ".")
}

/// As above, but files are found from `folder`, and must be inside `root`.
/// > build::object(#{ format: 1, target: "gfx90a", kernels: [nothing] }, "examples", ".") == built // => true
fn object(description, folder, root) {
    checked(unchecked(take(description), folder, root))
}

/// `bytes`, if they are a code object that passes `rhoc verify`. Otherwise reports why not, and throws.
/// > object::kernels(object::parse(build::checked(built)))[0].name // => "nothing"
fn checked(bytes) {
    if !verify::passes(object::parse(bytes)) {
        throw error("not-built", "the code object would not pass `rhoc verify`")
            .help("correct what is reported above, or accept a problem with --allow CODE");
    }
    bytes
}

/// As `object`, without the checks of `rhoc verify`.
/// > build::unchecked(#{ format: 1, target: "gfx90a" }, ".", ".").starts_with("\x7fELF") // => true
fn unchecked(description, folder, root) {
    // Passing an array copies it. Handing the kernels on with `take` halves the memory for 10,000.
    description.check_top_level();
    let kernels = description.remove("kernels") ?? [];
    let top = description;
    let origin = #{ folder: fs::path(folder), root: fs::resolve(root) };
    let chip = chip::of(top.target, top.get("version"), top.get("flags"));
    let listed = sections::listed(top, origin);
    let placed = placement::place(encoded(take(kernels), chip, origin), listed, chip.version);
    let all_symbols = symbols::collect(placed.symbols.take(), top.remove("symbols"), top.remove("symbol_order"), placed.sections);
    let noted = sections::with_notes(placed.sections, notes::of(top, chip, placed.entries.take(), origin), chip, top.get("metadata"));
    let links = relocations::of(top, all_symbols, noted);
    let ordered = sections::in_order(links.sections, !links.dynamic.is_empty);
    let plan = elf_writer::plan(#{
        header: chip::header(chip, top.get("entry")),
        page_size: 4096,
        sections: ordered,
        symbols: take(all_symbols),
        relocations: links.dynamic,
        tags: tags(top.get("dynamic") ?? []),
    });

    let parts = ordered.map(|section| #{ section: section.name, bytes: section.get("bytes") })
        + placement::parts(take(placed), chip, plan.addresses) + relocations::parts(links.relative, plan.addresses);
    let contents = parts.map(|part| part.bytes);
    plan.write(take(parts), contents)
}

private fn check_top_level() {
    // A later format's keys would look misspelt, so the format is checked first.
    let format = if this.type_of() == "map" { this.get("format") };
    if type_of(format) == "i64" && (format < 1 || format > keys::FORMAT) {
        throw keys::wrong("format", `this rhoc reads descriptions of format ${keys::FORMAT}, not ${format}`,
            "upgrade rhoc; for the version of the code object, the key is `version`");
    }
    if !this.conform(global::KEYS) { throw keys::misfit(this, global::KEYS, ""); }
    if format == () { throw keys::missing("", "format", `start the description with "format: ${keys::FORMAT}"`); }
    if !this.contains("target") { throw keys::missing("", "target", "name the GPU, as in \"target: gfx90a\""); }
}

private fn encoded(kernels, chip, origin) {
    let numbered = [];
    for (listed, number) in take(kernels) { numbered.push(#{ listed: take(listed), path: `kernels[${number}]` }); }
    par_map(take(numbered), |each| kernel::encoded(each.listed.take(), chip, origin, each.path))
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
/// > build::bundle([built], false).starts_with("__CLANG_OFFLOAD_BUNDLE__") // => true
fn bundle(objects, compress) {
    // clang's bundler refuses a bundle that has no entry for the host.
    let entries = [["host-x86_64-unknown-linux-gnu-", ""]];
    let ids = [];
    for (bytes, index) in objects {
        let found = object::parse(bytes);
        let id = object::target(found).id;
        for (other, earlier) in ids { check_distinct(other, id, `inputs ${earlier + 1} and ${index + 1}`); }
        ids.push(id);
        entries.push([`${if found.version >= 4 { "hipv4" } else { "hip" }}-${chip::full_name(id)}`, bytes]);
    }
    let plain = bundle::of(entries, 4096);
    if compress { bundle::compress(plain) } else { plain }
}

/// Two entries for one GPU must state the same settings, and differ in one.
private fn check_distinct(first, second, inputs) {
    if first == second {
        throw error("duplicate-target", `${inputs} are both for ${first}`)
            .help("a bundle holds one code object per target: describe all of a target's kernels together");
    }
    let a = target::parse(first);
    let b = target::parse(second);
    for feature in target::FEATURES {
        if a.gpu == b.gpu && (a[feature] == "any") != (b[feature] == "any") {
            throw error("duplicate-target", `${inputs} are for ${first} and ${second}, and only one states ${feature}`)
                .help(`give both ${feature}+ or ${feature}-`);
        }
    }
}
