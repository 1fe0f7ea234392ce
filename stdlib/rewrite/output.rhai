//! Where rewritten text goes: standard output, a file, a folder, the inputs themselves or a patch.
import "rewrite/additions" as additions;
import "rewrite/extensions" as extensions;
import "rewrite/overwrites" as overwrites;
import "rewrite/ports" as ports;
import "rewrite/tree" as tree;

export const BACKUP = ".prehip";

/// Adds the output options to a command line that has its `paths`.
fn options(command) {
    command
        .option("output", "FILE", "Write the one input's result here").short("o").writes()
        .option("out-dir", "DIR", "Make DIR a rewritten copy of the inputs, and keep the edits that it has").alias("o-dir").writes()
            .conflicts_with("output")
        .flag("force", "Replace files that rhoc did not write, and bring back deleted ones")
        .flag("inplace", `Change the inputs, and keep each first original as FILE${global::BACKUP}`)
            .rewrites("paths", global::BACKUP).conflicts_with(["output", "out-dir"])
        .flag("no-backup", "With --inplace, keep no originals")
        .flag("diff", "Print the changes as a patch, and write nothing")
            .conflicts_with(["output", "out-dir", "inplace"])
        .flag("check", "List the files that would change, and exit with status 1 if there are any")
            .conflicts_with(["output", "out-dir", "inplace"])
        .flag("no-output", "Write nothing, and only report")
        .flag("no-ignore", "Do not skip the files that git ignores")
}

/// What the options ask for, as a map with a `mode` and what that needs. `is_report` says
/// that the run is worth making without any output.
fn destination(args, is_report) {
    let has_folder = args.paths.some(|path| path != "-" && fs::is_folder(path));
    if "-" in args.paths && (args.inplace || args.out_dir != ()) {
        throw error("usage", "standard input has no file to write to").help("use `-o FILE`");
    }
    if args.output != () && (has_folder || args.paths.len() > 1) {
        throw error("usage", "`-o` takes the result of one file").help("for several, use `--out-dir DIR`");
    }
    if args.output != () { overwrites::check_not_input(args.rules, args.output); }
    if args.no_output { return #{ mode: "nothing" }; }
    if args.diff { return #{ mode: "diff", current: fs::resolve("."), base: tree::common_folder(tree::roots(args.paths, true)) }; }
    if args.check { return #{ mode: "list" }; }
    if args.inplace { return #{ mode: "inplace", keeps_backup: !args.no_backup }; }
    if args.out_dir != () { return #{ mode: "port", port: ports::of(fs::path(args.out_dir), args.paths, args.force) }; }
    if args.output != () && args.output != "-" { return #{ mode: "files", place: |job| fs::path(args.output), is_forced: args.force }; }
    if !has_folder { return #{ mode: "stdout" }; }
    if is_report { return #{ mode: "nothing" }; }
    throw error("usage", "a folder needs an option that says where its result goes")
        .help("choose `--out-dir DIR`, `--inplace`, `--diff` or `--check`");
}

/// Delivers one file's new `text`, except to a port, which takes all of them at once. In the mode
/// "files", `to.place` gives each job's path, and `rewrite` tells a source from earlier output.
fn deliver(to, job, source, text, rewrite) {
    let is_changed = text != source.bytes;
    switch to.mode {
        "stdout" => console::write(text),
        "files" => write(to, job, source, text, rewrite),
        "inplace" if is_changed => replace(job.path, source.bytes, text, to.keeps_backup),
        "diff" if is_changed => console::write(fs::diff(patch_name(job, to.current), source.bytes, text)),
        "list" if is_changed => list(source),
    }
}

/// Delivers the `changes` to the files that are added to the input folder `top`.
fn deliver_added(to, top, changes) {
    for change in changes {
        let name = change.path.relative_to(fs::resolve("."));
        switch to.mode {
            "inplace" if change.text == () => { fs::remove(change.path); additions::tidy(change.path.parent, top); }
            "inplace" => fs::replace(change.path, change.old, change.text, additions::model(top, change.text)),
            "diff" => console::write(fs::diff(name ?? change.path.relative_to(to.base), change.old, change.text)),
            "list" => {
                print((name ?? change.path).to_string().printable());
                if !console::is_for_people() { report(warning("would-change", "the rules would change this file").at(name ?? change.path)); }
            }
        }
    }
}

private fn write(to, job, source, text, rewrite) {
    let path = call(to.place, job);
    if job.path != "-" && fs::resolve(path) == fs::resolve(job.path) { return replace(path, source.bytes, text, false); }
    let like = if job.path == "-" { "/dev/stdin" } else { job.path };
    overwrites::write_result(path, text, like, |path| !to.is_forced && is_alike(path, job.path) && would_change(path, rewrite));
}

private fn is_alike(path, input) {
    extensions::kind(path) != () || path.name == input.name
}

private fn would_change(path, rewrite) {
    if fs::read(path).find("\x00", 0) != () { return false; }
    let source = call(rewrite, fs::entry(path, "named", path.name));
    source != () && source.rewritten() != source.bytes
}

/// The backup is written first and never again, so a later run cannot replace the first original.
private fn replace(path, original, text, keeps_backup) {
    if fs::is_read_only(path) {
        throw error("read-only", "this file is read-only, so it is left as it is").at(path).help("make it writable, or use `--out-dir`");
    }
    let backup = path.with_suffix(global::BACKUP);
    if keeps_backup && !fs::exists(backup) { fs::write(backup, original, path); }
    fs::replace(path, original, text, []);
}

/// Editors and code scanners see only findings, so for them a file that fails the check is one.
private fn list(source) {
    print(source.path.to_string().printable());
    if !console::is_for_people() { report(warning("would-change", "the rules would change this file").at(source.edits[0].span)); }
}

/// A patch applies from the current folder or, for inputs outside it, from the folder that holds them.
private fn patch_name(job, current) {
    fs::resolve(job.path).relative_to(current) ?? job.relative
}
