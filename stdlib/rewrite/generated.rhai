//! Writing files that a command generates whole, and knows again by a mark in their first line.
import "rewrite/overwrites" as overwrites;

/// The command line `line`, with the option that `check` speaks of.
fn with_force(line) {
    line.flag("force", "Replace files that rhoc did not generate")
}

/// Whether the first line of the file at `path` has one of the texts `marks`.
fn is_marked(path, marks) {
    if !fs::exists(path) || fs::is_folder(path) { return false; }
    let first = fs::read_text(path).split("\n", 2)[0];
    marks.some(|mark| first.contains(mark))
}

/// Refuses the `files`, maps of `path` and `text`, if one would replace any of the `inputs` or,
/// without `force`, a file with none of the `marks`. A file that has no room for a comment names
/// another as its `witness`.
fn check(files, inputs, marks, force) {
    for file in files {
        overwrites::check_not_input(inputs, file.path);
        if force || !fs::exists(file.path) || is_marked(file.get("witness") ?? file.path, marks) { continue; }
        if fs::read(file.path) != bytes::of(file.text) {
            throw error("would-overwrite", "this file would be replaced, but rhoc did not generate it").at(file.path)
                .help("choose another folder, or give `--force`");
        }
    }
}
