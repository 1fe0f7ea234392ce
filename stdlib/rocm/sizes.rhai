//! Where the bytes of binaries and folders are, by GPU and by file.

import "rocm/prune/needed" as needed;
import "rocm/survey" as survey;

// The rows for bytes that are no GPU's.
const REST = "host code and other files";
const PACKAGES = "packages";
const COLUMNS = ["file", "target", "stored", "unpacked", "group"];

/// A row per `file` and `target`, with its `stored` and `unpacked` bytes. An index counts for the GPU
/// in its name. `group` is what `rhoc prune` decides on as one: a family of files, or the file.
fn of(paths) {
    let rows = [];
    for path in paths {
        for file in survey::of(path) {
            if file.kind != "file" { continue; }
            if file.fault != () {
                let cause = file.fault.message;
                report(if file.named { file.fault } else { warning("unread-file", `this file is counted as no GPU's: ${cause}`) }.at(file.path));
            }
            rows += rows_of(file, if file.sibling == () { `${file.path}` } else { `${path}/${file.sibling.family}/` });
        }
    }
    table::of(global::COLUMNS, rows)
}

private fn rows_of(file, group) {
    if file.sibling?.kind == "index" { return [[file.path, file.sibling.target, file.size, file.size, group]]; }
    let code = if file.is_package { survey::in_package(file.path) } else { file.code };
    let rest = file.size;
    let rows = [];
    for id in code.keys() {
        rows.push([file.path, id, code[id].stored, code[id].unpacked, if !file.is_package { group }]);
        rest -= code[id].stored;
    }
    if code.len() > 0 && file.is_package { rows.push([file.path, global::PACKAGES, rest, 0, ()]); }
    else if rest > 0 { rows.push([file.path, global::REST, rest, rest, ()]); }
    rows
}

/// A row per target, then a total. `prune_saves` is about what keeping only that target would save.
fn by_target(sizes) {
    let sums = ["distinct(file) as files", "sum(stored) as stored", "sum(unpacked) as unpacked"];
    let others = [global::REST, global::PACKAGES];
    let grouped = sizes.filter("group != null").group(["group", "target"], ["sum(stored) as stored"]);
    let targets = sizes.group("target", sums).with_column("prune_saves", "target", |id| saved(grouped, id));
    let in_order = targets.with_column("is_other", "target", |id| id in others).sorted(["is_other", "target"]);
    table::concat([in_order, total(sizes, "target", sums)]).select(["target", "files", "stored", "unpacked", "prune_saves"])
}

/// A row per file, largest first, then a total. `gpu_code` is how much of it is some GPU's.
fn by_file(sizes) {
    let others = [global::REST, global::PACKAGES];
    let marked = sizes.with_column("gpu_code", ["target", "stored"], |id, stored| if id in others { 0 } else { stored });
    let sums = ["sum(stored) as stored", "sum(unpacked) as unpacked", "sum(gpu_code) as gpu_code"];
    table::concat([marked.group("file", sums).sorted("-stored"), total(marked, "file", sums)])
}

private fn total(sizes, key, sums) {
    sizes.with_column(key, "total").group(key, sums)
}

/// Where there is no code for a GPU, pruning leaves everything.
private fn saved(grouped, device) {
    if !needed::is_specific(device) || grouped.len == 0 { return; }
    let marked = grouped.with_column("is_loaded", "target", |id| needed::is_loaded(id, [device]))
        .with_column("is_spare", ["target", "is_loaded"], |id, is_loaded| !is_loaded && needed::is_specific(id));
    let served = marked.filter("is_loaded", true).column("group");
    marked.filter("is_spare", true).filter("group", served).column("stored").reduce(|sum, size| sum + size, 0)
}

/// The table with its numbers of bytes as people write them, and paths, which can be long, last.
fn readable(rows) {
    for name in rows.names {
        if name in ["file", "files", "target"] { continue; }
        rows = rows.with_column(name, name, |size| size?.format(">10size"));
    }
    if "file" in rows.names { rows.select(rows.names.extract(1) + ["file"]) } else { rows }
}
