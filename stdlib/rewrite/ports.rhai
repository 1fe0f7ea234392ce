//! An output folder that follows its upstream, and keeps the edits that people make in it.
import "rewrite/ports/links" as links;
import "rewrite/ports/plan" as plan;
import "rewrite/ports/records" as records;
import "rewrite/ports/removed" as removed;
import "rewrite/ports/snapshot" as snapshot;
import "rewrite/tree" as tree;

/// The port in `folder` for the files and folders `paths`.
fn of(folder, paths, is_forced) {
    let roots = tree::roots(paths, false);
    let base = tree::common_folder(roots);
    let real = fs::resolve(folder);
    let port = #{ folder: folder, real: real, base: base, is_forced: is_forced, inputs: roots.map(|root| root.real) };
    port.origin = versions::digest(links::way(real, base).escaped).sub_string(0, 8);
    port
}

/// What upstream has for one job: its contents, its `job` and its `name` in the record. `text` is
/// the converted text, or `()` for something that is only copied.
fn input(port, job, text) {
    let input = switch job.kind {
        "folder" => snapshot::of_kind("folder"),
        "link" => snapshot::of_link(links::target(port, job)),
        "special" => return report(warning("not-copied", "this is a pipe, a socket or a device, so it is not copied").at(job.path)),
        _ => snapshot::of_file(text ?? fs::read(job.path)),
    };
    // A copy is read again when it is needed, so that a tree of data need not fit in memory.
    input.bytes = text;
    input.job = job;
    input.name = job.relative.escaped;
    input
}

/// Brings the port up to date with the `inputs`, which come from the `jobs`. Returns the number of
/// paths with a clash.
fn update(port, jobs, inputs) {
    port.sources = [];
    for job in jobs { if job.kind != "link" { port.sources.push(job.path); } }
    // The folder comes first, so that it has its permissions before anything is put in it.
    if jobs[0].kind == "folder" && jobs[0].relative == "" { fs::copy(jobs[0].path, port.folder); } else { fs::create_folder(port.folder); }
    fs::in_turn(port.folder, || update_alone(port, jobs, inputs))
}

private fn update_alone(port, jobs, inputs) {
    let record = records::open(port);
    let kinds = #{};
    for job in jobs { kinds[job.relative.escaped] = job.kind; }
    let gone = removed::names(port, record, kinds);
    if !gone.is_empty() {
        record = move_renamed(port, record, removed::renames(port, record, gone, inputs));
        gone = removed::names(port, record, kinds);
    }
    // What all the steps share is copied for each, so it must be small.
    let place = #{ folder: port.folder, real: port.real, origin: port.origin, is_forced: port.is_forced, restores: port.is_forced || is_emptied(port, record) };
    let steps = inputs.par_map(|input| if input.name != "" { plan::for_input(place, record.get(input.name), input) });
    steps.retain(|| this != ());
    gone.reverse();
    let removals = gone.map(|name| plan::for_removed(place, record.get(name), name));
    plan::announce(port, removals + steps);

    let changes = #{};
    let clashes = 0;
    for step in removals + steps {
        if step.change != () { changes[step.name] = step.change; }
        if step.contains("clash") { clashes += 1; }
    }
    let closed = closed_folders(port, jobs);
    records::change(port, record, changes, || {
        for step in removals { if step.action == "remove" { attempt(|| fs::remove(step.path)); } }
        for step in steps { if step.is_folder { carry_out(step, closed); } }
        steps.par_map(|step| if !step.is_folder { carry_out(step, closed) });
    });
    clashes
}

/// Whether the port has been cleared to start again, as `rm -r PORT/*` does, which spares the record.
private fn is_emptied(port, record) {
    for name in record.keys() {
        if !name.starts_with(".") && fs::status(port.folder.join(fs::unescaped(name))) != () { return false; }
    }
    true
}

private fn move_renamed(port, record, renames) {
    if renames.is_empty() { return record; }
    let changes = #{};
    for old in renames.keys() {
        changes[renames[old]] = record[old] + #{ leaves: "anything" };
        changes[old] = records::removal(());
    }
    records::change(port, record, changes, || {
        for old in renames.keys() {
            let moved = port.folder.join(fs::unescaped(renames.get(old)));
            fs::rename(port.folder.join(fs::unescaped(old)), moved);
            report(note("renamed", `upstream has renamed ${fs::unescaped(old)}, so its edits are now in this file`).at(moved));
        }
    })
}

/// The input folders that fewer users can enter than their places in the port, which are there already.
private fn closed_folders(port, jobs) {
    jobs.filter(|job| {
        if job.kind != "folder" { return false; }
        let mode = fs::status(port.real.join(job.relative))?.mode ?? 0;
        (mode & 0o011 | fs::status(job.path).mode) != fs::status(job.path).mode
    })
}

private fn carry_out(step, closed) {
    let job = step.input.job;
    let folders = [];
    for folder in closed { if job.relative.relative_to(folder.relative) != () { folders.push(folder.path); } }
    let like = if folders.is_empty() { job.path } else { folders + [job.path] };
    try {
        if step.action in ["take", "merge"] { write(step, like); } else if step.found == "file" { fs::restrict(step.path, like); }
        // What is like several paths is plain data, and the input may be a program.
        if !folders.is_empty() && step.input.kind == "file" && fs::exists(step.path) { fs::restrict(step.path, job.path); }
    } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
        report(problem);
    }
}

private fn write(step, like) {
    let input = step.input;
    if step.found != () && step.found != input.kind { fs::remove(step.path); }
    switch input.kind {
        "folder" => fs::copy(input.job.path, step.path),
        "link" => fs::link(step.path, input.target),
        _ => fs::replace(step.path, step.old, step.get("text") ?? input.bytes ?? fs::read(input.job.path), like),
    }
}
