//! What Tab offers at the prompt, beyond the functions of a type.
import "prompt/file";
import "prompt/kernel";
import "prompt/open" as open;

// Tab calls these methods to see what comes before a dot, so each must change nothing on any type.
const READERS = `
    captures(…) column(…) decode() entries() filter(…) find(…) get(…) group(…) instructions() loops() mix()
    kernel(…) kernel_names() kernels() kernels(…) keys() notes() objects() relocations() rows() section(…)
    sections() segments() select(…) slice(…) sorted(…) symbols() take(…) targets() to_table(…) values()`;

// Below this size, the kernels of a file are listed in no noticeable time.
const LARGE = 16 << 20;

/// What Tab would be slow to learn about the file at `path`. This runs while the user types.
fn prepare(path) {
    let twin = if fs::read(path).len >= global::LARGE { open::open(path) };
    if !is_binary(twin) { return; }
    twin.kernel_names();
    twin
}

/// Gives `file` what `prepare` has learnt, if that is about the same file.
fn adopt(file, prepared) {
    if is_binary(file) && prepared?.path == file.path { file._tables(prepared._tables(#{})); }
}

/// The methods that only read, each with "(…)" if that holds when it has arguments, or else "()".
fn readers() { global::READERS.words }

/// The modules that define methods for `value`.
fn method_modules(value) {
    if is_binary(value) { ["prompt/file"] } else if type_of(value) == "map" && "_object" in value { ["prompt/kernel"] } else { [] }
}

/// The methods that find a part of `value` by its name.
fn finders(value) {
    if is_binary(value) { ["section", "kernel"] } else if type_of(value) == "Elf" { ["section"] } else { [] }
}

/// The names that a string can hold in a call of `method` on `value`, or in its index if `method`
/// is "[". With `()`, Tab offers paths.
fn of(value, method) {
    switch [if is_binary(value) { "binary" } else { type_of(value) }, method] {
        ["binary", "kernel"] => value.kernel_names(),
        ["binary", "kernels"] | ["binary", "counts"] => value.targets().column("target"),
        ["binary", "section"] | ["Elf", "section"] => value.sections().filter("name != ''").column("name"),
        ["binary", "["] | ["map", "["] | ["map", "get"] => value.keys(),
        ["Msgpack", "["] => if value.kind == "map" { value.keys().map(|key| `${key.decode()}`) },
        ["Table", "show"] | ["Table", "render"] => ["table", "tsv", "csv", "json"],
        _ => if type_of(value) == "Table" && method != "[" { value.names },
    }
}

private fn is_binary(value) {
    type_of(value) == "map" && "_tables" in value
}
