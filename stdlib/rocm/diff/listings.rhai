//! How the instructions of kernels changed, as unified diffs. Addresses and distances are left out.

import "rocm/binary" as binary;
import "rocm/code" as code;
import "rocm/code/routines" as routines;
import "rocm/names" as kernel_names;

// What marks the start of a routine in the text of a batch. No cell can hold it.
const MARK = "\x00";
const LABEL = text::regex("[.]L[0-9]+");
const LAST_OPERAND = text::regex(", [^,]*$");

/// Prints a diff for each of the `rows` of `diff::compare` whose code changed. For rows of
/// `diff::across`, `gpus` has its two targets; otherwise it is ().
fn show(rows, gpus) {
    let rows = rows.filter("code_changed");
    if rows.len == 0 { return; }
    let texts = [
        texts_in(rows.select(["old_file as file", "target", "name"]), gpus?[0]),
        texts_in(rows.select(["file", "target", "name"]), gpus?[1]),
    ];
    for row in rows {
        let older = texts[0].get(key(row.old_file, row.target, row.name)) ?? [];
        let newer = texts[1].get(key(row.file, row.target, row.name)) ?? [];
        let lines = changes(one_of(older, newer), one_of(newer, older));
        print("\n" + `${kernel_names::plain(row.demangled)} for ${row.target}:`.printable());
        if lines.is_empty { lines.push("the instructions read the same"); }
        print(if console::has_colour() { coloured(lines) } else { lines.join("\n") });
    }
}

/// Of several `copies` of a kernel, the first that the `other` build lacks stands for all.
private fn one_of(copies, other) {
    copies.find(|text| text !in other) ?? copies.get(0) ?? ""
}

private fn key(file, target, name) {
    `${file} ${target} ${name}`
}

/// The text of each copy of the kernels in `rows`, in one build, by `key`.
private fn texts_in(rows, gpu) {
    let files = rows.group("file", []).column("file");
    let texts = #{};
    let lists = binary::map_objects(files, if gpu == () { [] } else { [gpu] }, |found, image| {
        let target = if gpu == () { image.target } else { rows[0].target };
        let names = rows.filter("file", `${image.file}`).filter("target", target).column("name");
        if names.is_empty { [] } else { texts_of(found, names).map(|it| [key(image.file, target, it.name), it.text]) }
    });
    for list in lists {
        for item in list { texts[item[0]] = (texts.get(item[0]) ?? []) + [item[1]]; }
    }
    texts
}

/// The `name` and `text` of the kernels with these `names`. A text includes the functions that the kernel calls.
private fn texts_of(found, names) {
    let all = code::routines(found);
    let kernels = all.filter("is_kernel").filter("name", names);
    if kernels.len == 0 { return []; }
    let chosen = table::concat([kernels, all.filter("!is_kernel")]);
    let results = code::map_batches(found, chosen, |rows, batch| {
        #{ texts: without_addresses(rows, batch), references: rows.filter("reference != null").select(["routine", "reference"]) }
    });
    let texts = [];
    for result in results { texts += result.texts; }
    let own = all.select(["routine", "name"]).patched(chosen.select("routine").with_column("text", texts), "routine");
    let callees = routines::callees(all, table::concat(results.map(|result| result.references)));
    let described = [];
    for kernel in own.filter("routine", kernels.column("routine")) {
        for number in callees.get(`${kernel.routine}`) ?? [] {
            kernel.text += (own[number].name ?? "").printable() + ":\n" + own[number].text;
        }
        described.push(kernel);
    }
    described
}

/// The text of each routine of a batch.
private fn without_addresses(rows, batch) {
    let last = global::LAST_OPERAND;
    let distances = rows.filter("has_distance").with_column("operands", "operands", |operands| operands.replaced(last, ", …"));
    let unnamed = rows.filter("refers.starts_with('0x')").with_column("refers", "data");
    let firsts = rows.select(["routine", "index"]).group("routine", "first(index) as index").with_column("is_first", true);
    rows.patched(distances.select(["index", "operands"]), "index").patched(unnamed.select(["index", "refers"]), "index")
        .patched(firsts.select(["index", "is_first"]), "index")
        .filled([`{is_first}${global::MARK}`, ".L{label}:\n", "    {mnemonic}", [" .L{to_label}", " {operands}"], "  // {refers}", "\n"])
        .split(global::MARK).extract(1)
}

/// The lines of a diff. One more label would renumber all after it, so the numbers are shown only
/// if nothing else differs.
private fn changes(older, newer) {
    let patch = fs::diff("code", older.replaced(global::LABEL, "label"), newer.replaced(global::LABEL, "label"));
    if patch.len == 0 { patch = fs::diff("code", older, newer); }
    patch.text.lines.extract(2)
}

private fn coloured(lines) {
    let colours = #{ "-": 31, "+": 32, "@": 36 };
    lines.map(|line| `${"\x1b"}[${colours.get(line.sub_string(0, 1)) ?? 0}m${line}${"\x1b"}[0m`).join("\n")
}
