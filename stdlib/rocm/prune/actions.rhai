//! Decides what becomes of each file that `rocm/survey` found.

import "rocm/prune/needed" as needed;
import "rocm/siblings" as siblings;
import "rocm/target" as target;

/// The `files`, each with an `action`: "keep" it as it is, "prune" it to the GPUs to `keep`, or
/// "remove" it. What has nothing for a named GPU is reported.
fn decided(files, devices) {
    let families = family_devices(files, devices);
    let removed = #{};
    for index in 0..files.len {
        let file = files[index];
        let keep = if file.sibling == () { devices } else { families.get(file.sibling.family) ?? [] };
        if file.sibling == () { warn_of_missing(file.code.keys(), devices, file.path, "file"); }
        files[index] += #{ keep: keep, action: action(file, keep) };
        if files[index].action == "remove" { removed[fs::resolve(file.path).escaped] = index; }
    }
    follow_links(follow_folder_links(files, removed, devices), removed)
}

/// Throws if there is nothing at all for one of the words `typed`. It may be a slip, or a GPU that
/// runs another's code.
fn check_served(files, typed, path) {
    let ids = #{};
    for file in files { ids += file.code; }
    let ids = ids.keys();
    for word in typed {
        let devices = needed::from_user([word]);
        if ids.some(|id| needed::is_loaded(id, devices)) { continue; }
        throw error("no-code-for-gpu", `there is no code for ${word} here, so nothing was pruned`).at(path)
            .help(if ids.is_empty { "give a library, a program, an object, a static archive, a bundle or a folder" } else {
                `there is code for ${ids.join(", ")}. If you set HSA_OVERRIDE_GFX_VERSION, name the GPU that it stands for`
            });
    }
}

private fn action(file, keep) {
    if file.kind != "file" || file.fault != () || keep.is_empty { return "keep"; }
    let ids = file.code.keys();
    if ids.some(|id| needed::is_loaded(id, keep)) { return "prune"; }
    if file.sibling == () || needed::is_loaded(file.sibling.target, keep) || !needed::is_specific(file.sibling.target) { return "keep"; }
    let is_understood = file.sibling.kind == "index" || (!ids.is_empty && ids.all(|id| needed::is_specific(id)));
    if is_understood { "remove" } else { "keep" }
}

/// The GPUs to keep in each family that has code for one of the `devices`. Any other stays whole.
private fn family_devices(files, devices) {
    let families = #{};
    for file in files {
        let name = file.sibling?.family ?? continue;
        if !families.contains(name) { families[name] = #{ folder: file.path.parent, ids: #{}, indexes: [] }; }
        families[name].ids += file.code;
        if file.sibling.kind == "index" && needed::is_loaded(file.sibling.target, devices) { families[name].indexes.push(file.path); }
    }
    let kept = #{};
    for name in families.keys() {
        let family = families[name];
        let ids = family.ids.keys();
        let keep = devices + borrowed(family.indexes, ids.filter(|id| !needed::is_loaded(id, devices)), devices);
        if keep.len == devices.len { warn_of_missing(ids, devices, family.folder, "folder"); }
        if ids.some(|id| needed::is_loaded(id, keep)) { kept[name] = keep; }
    }
    kept
}

/// The GPUs among `others` whose files the `indexes` name. To run rocBLAS on a GPU that it was not
/// built for, people copy or link another GPU's index.
private fn borrowed(indexes, others, devices) {
    let names = [];
    for id in others {
        let name = target::parse(id).gpu;
        if name !in names && !devices.some(|device| target::parse(device).gpu == name) { names.push(name); }
    }
    let found = [];
    for path in indexes {
        if !fs::exists(path) { continue; }
        let bytes = fs::read(path);
        found += names.filter(|name| name !in found && bytes.find(`_${name}`, 0) != ());
    }
    found
}

private fn warn_of_missing(ids, devices, path, what) {
    if !ids.some(|id| needed::is_specific(id)) { return; }
    let missing = devices.filter(|device| !ids.some(|id| needed::is_loaded(id, [device])));
    if missing.is_empty { return; }
    let outcome = if missing.len == devices.len { ", and is left as it is" };
    report(warning("no-code-for-gpu", `this ${what} has no code for ${missing.join(", ")}${outcome}`).at(path));
}

/// A link that is named for another GPU goes with its file. Any other link keeps its file.
/// `removed` has the index of each file that is to go, by its real path.
private fn follow_links(files, removed) {
    let spare = [];
    for index in 0..files.len {
        if files[index].kind != "link" { continue; }
        let link = files[index];
        let real = removed.get(fs::resolve(link.path).escaped) ?? continue;
        let is_spare = link.sibling != () && !link.keep.is_empty && !needed::is_loaded(link.sibling.target, link.keep);
        if is_spare { spare.push([index, real]); } else { files[real].action = "keep"; }
    }
    for pair in spare { files[pair[0]].action = files[pair[1]].action; }
    files
}

/// The same for links to a GPU's own folder, as `gfx1031 -> gfx1030`. A link to any other folder, as
/// `lib64 -> lib`, says nothing about the files that are needed.
private fn follow_folder_links(files, removed, devices) {
    let own = #{};
    for file in files {
        if file.kind == "folder" && folder_target(file) != () { own[fs::resolve(file.path).escaped] = true; }
    }
    if own.is_empty() { return files; }
    let spare = [];
    for index in 0..files.len {
        if files[index].kind != "link" { continue; }
        let real = fs::resolve(files[index].path).escaped;
        if !own.contains(real) { continue; }
        let id = folder_target(files[index]);
        if id != () && !needed::is_loaded(id, devices) { spare.push([index, real]); continue; }
        for path in removed.keys() {
            if path.starts_with(`${real}/`) { files[removed[path]].action = "keep"; }
        }
    }
    for pair in spare {
        let inside = files.filter(|file| file.kind != "folder" && fs::resolve(file.path).escaped.starts_with(`${pair[1]}/`));
        if !inside.is_empty && inside.all(|file| file.action == "remove") { files[pair[0]].action = "remove"; }
    }
    files
}

/// The target that a folder, or one above it, is named for.
private fn folder_target(folder) {
    siblings::of(folder.relative.join("any.co"))?.target
}
