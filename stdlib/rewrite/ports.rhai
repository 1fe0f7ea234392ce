//! An output folder that follows its upstream, and keeps the edits that people make in it.
import "rewrite/additions" as additions;
import "rewrite/ports/choices" as choices;
import "rewrite/ports/links" as links;
import "rewrite/ports/plan" as plan;
import "rewrite/ports/records" as records;
import "rewrite/ports/removed" as removed;
import "rewrite/stages" as stages;
import "rewrite/tree" as tree;

/// The port in `folder` for the files and folders `paths`. It is copied for each file, so it is small.
fn of(folder, paths, is_forced) {
    let base = tree::common_folder(tree::roots(paths, false));
    let real = fs::resolve(folder);
    let origin = versions::digest(links::way(real, base).escaped).sub_string(0, 8);
    #{ folder: folder, real: real, base: base, origin: origin, is_forced: is_forced, choices: #{}, founding_choices: [] }
}

/// Whether rhoc has written to the port before.
fn has_record(port) {
    fs::exists(port.folder.join(records::FOLDER))
}

/// Brings the port up to date with the `jobs`. Returns whether it `is_new`, how many files were `written`,
/// `merged` and `removed`, and how many have `clashes`.
/// `texts` has for each job its converted text, `()` to copy it, or `false` to leave it as it was.
/// `files` has the texts for the folder `port.added`, by name.
fn update(port, jobs, texts, files) {
    // The folder comes first, so that it has its permissions before anything is put in it.
    if jobs[0].kind == "folder" && jobs[0].relative == "" { fs::copy(jobs[0].path, port.folder); } else { fs::create_folder(port.folder); }
    fs::in_turn(port.folder, || update_alone(port, jobs, texts, files))
}

private fn update_alone(port, jobs, texts, files) {
    let kinds = #{};
    let sources = [];
    for job in jobs {
        kinds[job.relative.escaped] = job.kind;
        if job.kind != "link" { sources.push(job.path); }
    }
    let inputs = given_inputs(port, jobs, texts, kinds) + kinds.added_inputs(port, files);

    let record = records::open(port);
    if !port.is_forced && !is_emptied(port, record) { choices::check(port, record, kinds, files); }
    let gone = removed::names(port, record, kinds);
    if !gone.is_empty() {
        record = move_renamed(port, record, removed::renames(port, record, gone, inputs), sources);
        gone = removed::without_used(port, record, removed::names(port, record, kinds), inputs);
    }
    port.restores = port.is_forced || is_emptied(port, record);
    gone.reverse();
    let removals = gone.map(|name| plan::for_removed(port, record.get(name), name));
    let steps = inputs.par_map(|input| plan::for_input(port, record.get(input.job.relative.escaped), input.job, input.text));

    let outcome = tally(removals + steps) + #{ is_new: is_emptied(port, record) };
    outcome.clashes = carry_out_all(take(steps), removals, port, record, sources, closed_folders(port, jobs));
    // Runs on single files, as under `make`, may each have options of their own.
    if jobs[0].kind == "folder" { choices::store(port); }
    outcome
}

private fn tally(steps) {
    let counts = #{ written: 0, merged: 0, removed: 0 };
    for step in steps {
        switch step.action {
            "take" if step.kind != "folder" => counts.written += 1,
            "merge" => counts.merged += 1,
            "remove" if !fs::is_folder(step.path) => counts.removed += 1,
        }
    }
    counts
}

/// Each `job` that is to be brought up to date, with its `text`. `kinds` has the kind of every job, by name.
private fn given_inputs(port, jobs, texts, kinds) {
    let inputs = [];
    for (job, index) in jobs {
        let text = texts[index];
        if job.kind == "link" { text = links::target(port, job, |name| kinds.contains(name)); }
        if job.relative != "" && type_of(text) != "bool" { inputs.push(#{ job: job, text: text }); }
    }
    inputs
}

/// The same for the added `files`. `this` has those kinds, and gets theirs.
private fn added_inputs(port, files) {
    let inputs = [];
    for name in files.keys() {
        let job = fs::entry(port.folder, "added", port.added.join(name));
        // The inputs may be a port themselves, with their own copy.
        if this.contains(job.relative.escaped) { continue; }
        this[job.relative.escaped] = job.kind;
        inputs.push(#{ job: job, text: bytes::of(files[name]) });
    }
    inputs
}

/// Announces, takes and records the `removals` and the other `steps`. Returns the number of clashes.
private fn carry_out_all(steps, removals, port, record, sources, closed) {
    let changes = #{};
    let notable = [];
    let folders = [];
    for step in removals + steps {
        if step.change != () { changes[step.name] = step.change; }
        if step.clash != () || step.action in ["refuse", "deleted"] { notable.push(step); }
        if step.kind == "folder" { folders.push(step); }
    }
    let clashes = plan::announce(port, notable);
    stages::begin("writing");
    records::change(port, record, changes, sources, || {
        for step in removals { if step.action == "remove" { attempt(|| fs::remove(step.path)); } }
        for step in removals { if removed::added_name(port, step.name) != () { additions::tidy(step.path.parent, port.folder); } }
        for step in folders { carry_out(step, closed); }
        steps.par_map(|step| if step.kind != "folder" { carry_out(step, closed) });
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

private fn move_renamed(port, record, renames, sources) {
    if renames.is_empty() { return record; }
    let changes = #{};
    for old in renames.keys() {
        changes[renames[old]] = record[old] + #{ leaves: "anything" };
        changes[old] = records::removal(());
    }
    records::change(port, record, changes, sources, || {
        for old in renames.keys() {
            let moved = port.folder.join(fs::unescaped(renames.get(old)));
            fs::rename(port.folder.join(fs::unescaped(old)), moved);
            report(note("renamed", `upstream has renamed ${fs::unescaped(old)}, so its edits are now in this file`).at(moved));
        }
    })
}

/// The input folders that fewer users can enter than their places in the port, which are there already.
private fn closed_folders(port, jobs) {
    let closed = [];
    for job in jobs {
        if job.kind != "folder" { continue; }
        let entering = (fs::status(port.real.join(job.relative))?.mode ?? 0) & 0o011;
        if (fs::status(job.path).mode & entering) != entering { closed.push(job); }
    }
    closed
}

private fn carry_out(step, closed) {
    let job = step.job;
    let folders = [];
    for folder in closed { if job.relative.relative_to(folder.relative) != () { folders.push(folder.path); } }
    let like = if folders.is_empty() { job.path } else { folders + [job.path] };
    if job.kind == "added" {
        like = additions::model(job.path, step.text.text);
        folders = [];
    }
    try {
        if step.action in ["take", "merge"] {
            if step.found != () && step.found != step.kind && !fs::remove(step.path) && step.found == "folder" {
                throw error("in-the-way", `upstream has made this folder a ${step.kind}, but it still holds files of yours`).at(step.path)
                    .help("move them elsewhere, and run again");
            }
            switch step.kind {
                "folder" => fs::copy(job.path, step.path),
                "link" => fs::link(step.path, step.text),
                // A copy is read again, so that a tree of data need not fit in memory.
                _ => fs::replace(step.path, step.old, step.text ?? fs::read(job.path), like),
            }
        } else if step.found == "file" {
            fs::restrict(step.path, like);
        }
        // What is like several paths is plain data, and the input may be a program.
        if !folders.is_empty() && step.kind == "file" && fs::exists(step.path) { fs::restrict(step.path, job.path); }
    } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
        report(problem);
    }
}
