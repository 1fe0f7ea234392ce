//! The files that a command line means, and where each belongs in an output folder.

/// One job for each of `paths` and for everything in those that are folders. A job is an `Entry`:
///   `path`:     where it is;
///   `kind`:     "named" for a file on the command line, else "file", "folder", "link" or "special";
///   `relative`: its path within the deepest folder that holds all the inputs.
fn jobs(paths, out_dir) {
    let roots = paths.map(|path| root(path));
    let base = common_folder(roots);
    let outputs = if out_dir == () { [] } else { [out_dir] };
    let jobs = [];
    for root in roots {
        let top = root.real.relative_to(base);
        if root.is_folder {
            jobs.push(fs::entry(root.real, "folder", top));
            jobs += fs::walk(root.path, #{ skip_names: [".git"], skip_paths: outputs, under: top });
        } else {
            jobs.push(fs::entry(root.path, "named", top));
        }
    }
    if out_dir != () {
        check_apart(roots, jobs, out_dir);
        if fs::is_folder(out_dir) { check_is_output(jobs, fs::path(out_dir)); }
    }
    if roots.len() > 1 { distinct(jobs) } else { jobs }
}

/// The jobs, with the kind "excluded" for each file that is one of `paths` or lies in one.
fn without(jobs, paths) {
    if paths.is_empty() { return jobs; }
    let excluded = paths.map(|path| fs::resolve(path));
    jobs.map(|job| {
        let real = fs::resolve(job.path);
        let is_excluded = job.kind in ["named", "file"] && excluded.some(|path| real.relative_to(path) != ());
        if is_excluded { fs::entry(job.path, "excluded", job.relative) } else { job }
    })
}

private fn root(text) {
    let path = fs::path(text);
    let is_folder = text != "-" && fs::is_folder(path);
    // A link to a file keeps its own name in the output folder.
    let real = if is_folder { fs::resolve(path) } else { fs::resolve(path.parent).join(path.name) };
    #{ path: path, real: real, is_folder: is_folder }
}

private fn common_folder(roots) {
    let base = if roots[0].is_folder { roots[0].real } else { roots[0].real.parent };
    for root in roots {
        while root.real.relative_to(base) == () && base != base.parent { base = base.parent; }
    }
    base
}

/// Refuses to write `path` if it is one of the files `inputs`.
fn check_not_input(inputs, path) {
    if path == () || !fs::exists(path) { return; }
    let real = fs::resolve(path);
    for input in inputs {
        if fs::resolve(input) == real { throw error("output-is-input", "an output would overwrite this input").at(input); }
    }
}

/// Inputs may overlap. A file that is named keeps that standing.
private fn distinct(jobs) {
    let kept = [];
    let places = #{};
    for job in jobs {
        let key = job.relative.to_debug();
        if !places.contains(key) {
            places[key] = kept.len();
            kept.push(job);
        } else if job.kind == "named" {
            kept[places[key]] = job;
        }
    }
    kept
}

/// An output folder keeps no backup, so nothing in it may land on an input.
private fn check_apart(roots, jobs, out_dir) {
    let out = fs::resolve(out_dir);
    let at_risk = #{};
    let inputs = roots;
    for job in jobs { if job.kind == "link" { inputs.push(job); } }
    for input in inputs {
        let inside = fs::resolve(input.path).relative_to(out);
        if inside != () { at_risk[inside.to_debug()] = input.path; }
    }
    if at_risk.is_empty() { return; }
    for job in jobs {
        let input = at_risk.get(job.relative.to_debug());
        if input != () {
            throw error("output-is-input", `writing to ${out_dir} would overwrite this input`)
                .at(input)
                .help("choose another folder, or use `--inplace`, which keeps the originals");
        }
    }
}

/// Only earlier output may be replaced. That has most of the inputs' sources or, after a run that
/// was cut short, nothing else. Any other folder is someone's work, with a few names in common.
private fn check_is_output(jobs, out) {
    import "rewrite/run" as run;
    let lead = 0;
    for job in jobs {
        if job.kind == "file" && run::is_source(job) { lead += if fs::exists(out.join(job.relative)) { 1 } else { -1 }; }
        // A hundred more found than missing is no coincidence.
        if lead > 100 { break; }
    }
    if lead > 0 { return; }
    let clash = for job in jobs {
        let copy = out.join(job.relative);
        if job.kind == "file" && fs::exists(copy) && fs::read(copy) != fs::read(job.path) { break job; }
    };
    if clash == () { return; }
    let ours = #{};
    for job in jobs { ours[job.relative.to_debug()] = true; }
    for entry in fs::walk(out) {
        // A killed run can leave the file that it was staging.
        if ours.contains(entry.relative.to_debug()) || entry.path.name.starts_with(".rhoc-") { continue; }
        throw error("not-output", `this file would be replaced, but ${out} does not hold an earlier copy of the inputs`)
            .at(out.join(clash.relative))
            .help("choose a new folder, or move this file away");
    }
}
