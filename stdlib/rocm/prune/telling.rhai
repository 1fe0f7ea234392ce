//! What `rhoc prune` says and asks.

import "rocm/prune" as prune;

// The cache in Debian's libamd_comgr gives every compressed bundle the same key, clang's own too.
const COMPRESSED = "Compressed bundles need ROCm 6.2 or later.\n"
    + "With Debian's ROCm 6.4, run every program that uses them with AMD_COMGR_CACHE=0, or its cache will load the wrong code.";

/// Prints the changes to `files`. For people, the files removed from one folder share a row.
fn show(files, format) {
    let changes = prune::changes(files);
    if format != "table" { return changes.show(format); }
    if changes.len == 0 { return; }
    let staying = staying_by_folder(files);
    changes.with_column("file", |row| if row.action == "remove" { `${fs::path(row.file).parent}/` } else { row.file })
        .group(["file", "action"], ["count as files", "sum(before) as before", "sum(after) as after"])
        .with_column("before", "before", |size| size.format("size"))
        .with_column("after", "after", |size| size.format("size"))
        .with_column("file", ["file", "action"], |path, action| if action == "remove" { `${path} (${what_stays(path, staying)})` } else { path })
        .select(["action", "files", "before", "after", "file as path"]).show(format);
}

/// How many files stay directly in each folder, by its path with a final slash.
private fn staying_by_folder(files) {
    let counts = #{};
    for file in files {
        if file.action == "remove" || file.kind == "folder" { continue; }
        let folder = `${file.path.parent}/`;
        counts[folder] = (counts.get(folder) ?? 0) + 1;
    }
    counts
}

private fn what_stays(folder, staying) {
    let count = 0;
    for inner in staying.keys() {
        if inner.starts_with(folder) { count += staying[inner]; }
    }
    switch count { 0 => "no file stays", 1 => "1 other file stays", _ => `${count} other files stay` }
}

/// Says what the `files` come to, if that `is_done` or else if it were.
fn sum_up(files, is_done, compress) {
    let before = 0;
    let after = 0;
    for file in files {
        before += file.size;
        after += file.after;
    }
    if files.all(|file| file.action == "keep") { return console::message("There is nothing to prune."); }
    let lost = prune::lost_targets(files);
    if !lost.is_empty { console::message(`${if is_done { "Removed" } else { "To be removed" }}: the code for ${lost.join(", ")}.`); }
    console::message(`In all, ${before.format("size")} ${if is_done { "became" } else { "would become" }} ${after.format("size")}.`);
    if compress { console::message(global::COMPRESSED); }
}

/// Throws unless the user agrees to lose what has been shown.
fn confirm(paths) {
    let path = paths[0];
    let answer = console::ask(`Change ${path}${if paths.len > 1 { ` and ${paths.len - 1} more` }} in place? No copy is kept. [y/N] `);
    if answer == () {
        throw error("not-confirmed", "nothing was changed, because there is no terminal to ask on").at(path)
            .help("add --yes to go ahead without a question");
    }
    if answer.trimmed().to_lower() !in ["y", "yes"] { throw error("not-confirmed", "nothing was changed").at(path); }
}
