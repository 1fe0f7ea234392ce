//! Which of a project's files belong to one program: they include each other, or are built together.
//!
//! Build files are not read for that. Sources count as built together when they lie under one
//! Makefile, CMake project or `main`, but two files with a `main` each are two programs.
import "rewrite/extensions" as extensions;

export const BUILD_FILES = ["Makefile", "makefile", "GNUmakefile", "setup.py", "meson.build", "configure.ac"];

fn rules(set) {
    set.watch(["main"]);
}

/// All the files of the programs that hold `seeds`. Only the files in `relevant` tie two programs
/// together, so a shared header of helpers does not.
fn around(project, seeds, relevant) {
    if seeds.is_empty() { return []; }
    let is_relevant = flags(project, relevant);
    let is_found = flags(project, []);
    let others = ();
    let found = [];
    let next = seeds;
    while !next.is_empty() {
        let units = project.reaching(next);
        next = [];
        for file in project.reached(units) {
            if is_found[file.id] { continue; }
            is_found[file.id] = true;
            found.push(file);
            if is_relevant[file.id] { next.push(file); }
        }
        if !next.is_empty() { continue; }
        // Includes lead no further. What is left can only be linked in.
        others = others ?? placed(project, project.reaching(relevant + seeds), is_found);
        next = linked_in(others, is_found);
    }
    found
}

/// For each of the project's files, whether it is among `files`.
fn flags(project, files) {
    let flags = [];
    flags.pad(project.files.len(), false);
    for file in files { flags[file.id] = true; }
    flags
}

/// Marks those of the `files` that use a watched word. The others have nothing that the mark bears on.
fn mark(files, label) {
    for file in files { if !file.words.is_empty() { file.mark(label); } }
}

/// The sources among `files`, each with its `home`, the nearest folder that has a `main` or a
/// build file, and its `build`, the nearest that has a build file.
private fn placed(project, files, is_found) {
    let is_complete = true;
    for file in files { if !is_found[file.id] && is_unit(file) { is_complete = false; } }
    if is_complete { return []; }
    let units = files.filter(|file| is_unit(file));
    let has_main = #{};
    for file in project.using("main") { has_main[`${file.path.parent}`] = true; }
    has_main = frozen::of(has_main);
    let folders = #{};
    let placed = [];
    for file in units {
        let folder = `${file.path.parent}`;
        if !folders.contains(folder) { folders[folder] = place(file.path.parent, has_main); }
        placed.push(folders[folder] + #{ file: file, is_main: "main" in file.words });
    }
    placed
}

private fn is_unit(file) {
    extensions::kind(file.path) == "source" || file.includers.is_empty()
}

private fn place(folder, has_main) {
    let home = ();
    loop {
        if has_main.contains(`${folder}`) { home = home ?? `${folder}`; }
        if has_build(folder) || folder.name in ["", ".."] { return #{ home: home ?? `${folder}`, build: `${folder}` }; }
        folder = folder.parent;
    }
}

/// A CMakeLists.txt with no `project` is only a part of a build.
private fn has_build(folder) {
    for name in global::BUILD_FILES { if fs::exists(folder.join(name)) { return true; } }
    let lists = folder.join("CMakeLists.txt");
    fs::exists(lists) && source::open_cmake(lists).lines_with("project").some(|line| line.text.trimmed().to_lower().starts_with("project"))
}

/// The units that are not found yet, and are linked with one that is. A unit with no `main` serves
/// all others in its home, and the mains of its build if that is its home.
private fn linked_in(units, is_found) {
    let libraries = #{};
    let mains = #{};
    for unit in units {
        if !is_found[unit.file.id] { continue; }
        if unit.is_main { mains[unit.home] = true; mains[unit.build] = true; } else { libraries[unit.home] = true; }
    }
    let linked = [];
    for unit in units {
        if is_found[unit.file.id] { continue; }
        let by_main = if unit.is_main { libraries.contains(unit.build) } else { mains.contains(unit.home) };
        if by_main || libraries.contains(unit.home) { linked.push(unit.file); }
    }
    linked
}
