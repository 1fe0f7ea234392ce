//! Where rewritten text goes: standard output, a file, a folder, the inputs themselves or a patch.

export const BACKUP = ".prehip";

/// Adds the output options to a command line that has its `paths`.
fn options(command) {
    command
        .option("output", "FILE", "Write the one input's result here").short("o").writes()
        .option("out-dir", "DIR", "Make DIR a rewritten copy of the inputs").alias("o-dir").writes()
            .conflicts_with("output")
        .flag("inplace", `Change the inputs, and keep each first original as FILE${global::BACKUP}`)
            .rewrites("paths", global::BACKUP).conflicts_with(["output", "out-dir"])
        .flag("no-backup", "With --inplace, keep no originals")
        .flag("diff", "Print the changes as a patch, and write nothing")
            .conflicts_with(["output", "out-dir", "inplace"])
        .flag("check", "List the files that would change, and exit with status 1 if there are any")
            .conflicts_with(["output", "out-dir", "inplace"])
        .flag("no-output", "Write nothing, and only report")
}

/// What the options ask for, as a map with a `mode` and perhaps a `file` or a `folder`. `is_report` says that
/// the run is worth making without any output.
fn destination(args, is_report) {
    let has_folder = args.paths.some(|path| path != "-" && fs::is_folder(path));
    if "-" in args.paths && (args.inplace || args.out_dir != ()) {
        throw error("usage", "standard input has no file to write to").help("use `-o FILE`");
    }
    if args.output != () && (has_folder || args.paths.len() > 1) {
        throw error("usage", "`-o` takes the result of one file").help("for several, use `--out-dir DIR`");
    }
    if args.output != () && !args.rules.is_empty() {
        import "rewrite/overwrites" as overwrites;
        overwrites::check_not_input(args.rules, args.output);
    }
    if args.no_output { return #{ mode: "nothing" }; }
    if args.diff { return #{ mode: "diff", current: fs::resolve(".") }; }
    if args.check { return #{ mode: "list" }; }
    if args.inplace { return #{ mode: "inplace", keeps_backup: !args.no_backup }; }
    if args.out_dir != () { return #{ mode: "folder", folder: fs::path(args.out_dir) }; }
    if args.output != () && args.output != "-" { return #{ mode: "file", file: args.output }; }
    if !has_folder { return #{ mode: "stdout" }; }
    if is_report { return #{ mode: "nothing" }; }
    throw error("usage", "a folder needs an option that says where its result goes")
        .help("choose `--out-dir DIR`, `--inplace`, `--diff` or `--check`");
}

/// Delivers one file's new `text`. In the mode "beside", `to.place` gives each job's path.
fn deliver(to, job, source, text, is_changed) {
    switch to.mode {
        "folder" => fs::write(to.folder.join(job.relative), text, job.path),
        "stdout" => console::write(text),
        "file" => fs::write(to.file, text, job.path),
        "beside" => fs::write(call(to.place, job), text, job.path),
        "inplace" if is_changed => replace(job.path, source.bytes, text, to.keeps_backup),
        "diff" if is_changed => console::write(fs::diff(patch_name(job, to.current), source.bytes, text)),
        "list" if is_changed => print(source.path.to_string().printable()),
    }
}

/// Puts something that is not rewritten in the output folder.
fn copy(to, job) {
    if job.kind == "special" {
        report(warning("not-copied", "this is a pipe, a socket or a device, so it is not copied").at(job.path));
    } else {
        fs::copy(job.path, to.folder.join(job.relative));
    }
}

/// The backup is written first and never again, so a later run cannot replace the first original.
private fn replace(path, original, text, keeps_backup) {
    let backup = path.with_suffix(global::BACKUP);
    if keeps_backup && !fs::exists(backup) { fs::write(backup, original, path); }
    fs::write(path, text);
}

/// A patch applies from the current folder or, for inputs outside it, from the folder that holds them.
private fn patch_name(job, current) {
    fs::resolve(job.path).relative_to(current) ?? job.relative
}
