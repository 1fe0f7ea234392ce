//! Keeps only the code that some GPUs would load, in a file or in a whole folder.

import "rocm/faults" as faults;
import "rocm/prune/actions" as actions;
import "rocm/prune/needed" as needed;
import "rocm/repack" as repack;
import "rocm/survey" as survey;

/// For each of the `paths`, what `rocm/survey` finds there, with the `action` that leaves only the GPUs `typed`.
fn plans(paths, typed) {
    let devices = needed::from_user(typed);
    let surveys = paths.map(|path| surveyed(path));
    actions::check_served(joined(surveys), typed, paths[0]);
    surveys.map(|files| actions::decided(files, devices))
}

/// The files of several `plans` as one plan.
fn joined(plans) {
    let files = [];
    for plan in plans { files += plan; }
    files
}

private fn surveyed(path) {
    let files = survey::of(path);
    if files.len == 1 && files[0].named && files[0].is_package {
        throw error("not-understood", "a package cannot be pruned").at(path).help("unpack or install it, and give that folder");
    }
    for file in files {
        if file.fault != () { leave(file, file.fault); }
    }
    warn_of_all(files.filter(|file| file.is_package && is_package_name(file.path)), "not-pruned", "a package is left as it is");
    files
}

/// A compressed manual page is a package to the reader, but not worth a word.
private fn is_package_name(path) {
    path.extension in ["whl", "zip", "deb", "conda", "tar", "tgz"] || ".tar." in path.name
}

/// One warning for all the `files`, of which a system has hundreds.
private fn warn_of_all(files, code, message) {
    if files.is_empty { return; }
    report(warning(code, `${message}${if files.len > 1 { `; this is the first of ${files.len}` }}`).at(files[0].path));
}

/// A file in a folder that is not understood stays as it is. For one that was named, that is an error.
private fn leave(file, fault) {
    if file.named || fault.code in ["read-back", "unwritable", "write-denied"] { throw fault.at(fault.path ?? file.path); }
    report(warning("not-pruned", `this file is left as it is: ${fault.message}`).at(file.path));
}

/// The `files` of a plan with the size that each would have `after`. Nothing is written.
fn measured(files, compress) {
    files.par_map(|file| carried_out(file, compress, ()))
}

/// Throws if carrying out the plan in place would change or remove a read-only file.
fn check_writable(files) {
    let locked = files.filter(|file| file.action != "keep" && file.kind == "file" && fs::is_read_only(file.path));
    if locked.is_empty { return; }
    throw error("read-only", `nothing was changed, because this file is read-only${if locked.len > 1 { `; it is the first of ${locked.len}` }}`)
        .at(locked[0].path).help("make it writable, as `chmod -R u+w` does, or use --out-dir");
}

/// Carries out the plan where the files are.
fn in_place(files, compress) {
    let done = files.par_map(|file| carried_out(file, compress, file.path));
    for file in done {
        if file.action != "remove" { continue; }
        fs::remove(file.path);
        remove_empty_folders(file.path, file.relative);
    }
    done
}

/// Writes the one file of a plan to `path`.
fn to_file(files, compress, path) {
    let file = carried_out(files[0], compress, path);
    if file.action == "keep" { fs::write(path, fs::read(file.path), file.path); }
    [file]
}

/// Writes all that stays of a folder to the `folder`.
fn to_folder(files, compress, source, folder) {
    fs::copy(fs::resolve(source), folder);
    for file in files {
        if file.kind == "folder" { fs::copy(file.path, folder.join(file.relative)); }
    }
    warn_of_all(files.filter(|file| file.kind == "special"), "not-copied", "a pipe, a socket or a device is not copied");
    let done = files.par_map(|file| {
        let path = folder.join(file.relative);
        let result = carried_out(file, compress, path);
        if result.action == "keep" && file.kind in ["file", "link"] { attempt(|| copy(file, source, path)); }
        result
    });
    for file in done {
        if file.action == "remove" { remove_empty_folders(folder.join(file.relative), file.relative); }
    }
    done
}

/// An absolute link into the `source` becomes a relative one, so that it leads to the pruned copy.
private fn copy(file, source, path) {
    let is_absolute = file.kind == "link" && fs::status(file.path).target.escaped.starts_with("/");
    let inside = if is_absolute { fs::resolve(file.path).relative_to(fs::resolve(source)) };
    if inside == () { return fs::copy(file.path, path); }
    let up = fs::path(if inside == "" { "." } else { "" });
    for _folder in 1..file.relative.escaped.split("/").len { up = up.join(".."); }
    fs::link(path, up.join(inside))
}

/// Removes the folders above `path` that are empty, as far as they are part of `relative`.
private fn remove_empty_folders(path, relative) {
    while relative.parent.name != "" && fs::remove(path.parent) {
        path = path.parent;
        relative = relative.parent;
    }
}

/// Prunes a file that is to be pruned, to `path` unless that is (). Its action becomes "keep" if
/// there is nothing to change, or if it cannot be changed.
private fn carried_out(file, compress, path) {
    if file.action != "prune" { return file + #{ after: if file.action == "keep" { file.size } else { 0 } }; }
    try {
        let how = #{ file: fs::read(file.path), keep: file.keep, compress: compress, swaps: #{} };
        let has_spare = file.code.keys().some(|id| needed::is_specific(id) && !needed::is_loaded(id, how.keep));
        let contents = if has_spare || repack::can_change(how.file) { repack::rewritten(how) };
        if contents != () {
            if path != () { repack::write(path, contents, file.path, how); }
            return file + #{ after: contents.len };
        }
    } catch (fault) {
        if !faults::is_in_input(fault) { throw; }
        leave(file, fault);
    }
    file + #{ action: "keep", after: file.size }
}

/// A row per `file` that is pruned or removed: that `action`, and its bytes `before` and `after`.
fn changes(files) {
    let rows = [];
    for file in files {
        if file.action != "keep" { rows.push([file.path, file.action, file.size, file.after]); }
    }
    table::of(["file", "action", "before", "after"], rows)
}

/// The targets of which the `files` would lose all that they have.
fn lost_targets(files) {
    let lost = #{};
    for file in files {
        if file.action == "keep" { continue; }
        for id in file.code.keys() {
            if needed::is_specific(id) && !needed::is_loaded(id, file.keep) { lost[id] = true; }
        }
    }
    lost.keys()
}
