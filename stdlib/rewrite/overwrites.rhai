//! What an output must not replace. Only `--inplace` keeps a backup.
import "rewrite/extensions" as extensions;

// How `fs::write` names the file that it is staging, which a killed run can leave behind.
const STAGED = ".rhoc-";

/// Refuses to write `path` if it is one of the files `inputs`.
fn check_not_input(inputs, path) {
    if !fs::exists(path) { return; }
    let real = fs::resolve(path);
    for input in inputs {
        if fs::resolve(input) == real { throw error("output-is-input", "an output would overwrite this input").at(input); }
    }
}

/// Refuses to write a report over a source, or over any other file of an input folder. In
/// `--report a.cu b.cu`, the report's name was forgotten.
fn check_report(inputs, path) {
    check_not_input(inputs, path);
    if !fs::exists(path) || path.extension in ["html", "htm", "csv"] { return; }
    let real = fs::resolve(path);
    let is_input = inputs.some(|input| real.relative_to(fs::resolve(input)) != ());
    if is_input || extensions::kind(path) != () || path.name == "CMakeLists.txt" {
        throw error("output-is-input", "a report would overwrite this source file").at(path);
    }
}

/// Refuses an existing output folder in which the `jobs` would replace an input, or someone's work.
fn check_folder(inputs, jobs, out) {
    check_apart(inputs, jobs, out);
    check_is_output(jobs, out);
}

private fn check_apart(inputs, jobs, out) {
    let real = fs::resolve(out);
    let at_risk = #{};
    for job in jobs { if job.kind == "link" { inputs.push(job.path); } }
    for input in inputs {
        let inside = fs::resolve(input).relative_to(real);
        if inside != () { at_risk[inside.to_debug()] = input; }
    }
    if at_risk.is_empty() { return; }
    for job in jobs {
        let input = at_risk.get(job.relative.to_debug());
        if input != () {
            throw error("output-is-input", `writing to ${out} would overwrite this input`)
                .at(input)
                .help("choose another folder, or use `--inplace`, which keeps the originals");
        }
    }
}

/// Only earlier output may be replaced. That has most of the inputs' sources or, after a run that
/// was cut short, nothing else. Any other folder is someone's work, with a few names in common.
private fn check_is_output(jobs, out) {
    let lead = 0;
    for job in jobs {
        if extensions::is_source(job) { lead += if fs::exists(out.join(job.relative)) { 1 } else { -1 }; }
        // A hundred more found than missing is no coincidence.
        if lead > 100 { break; }
    }
    if lead > 0 { return; }
    let clash = for job in jobs { if would_lose(job, out.join(job.relative)) { break job; } };
    if clash == () { return; }
    let ours = #{};
    for job in jobs { ours[job.relative.to_debug()] = true; }
    for entry in fs::walk(out) {
        if ours.contains(entry.relative.to_debug()) || entry.path.name.starts_with(global::STAGED) { continue; }
        throw error("not-output", `this file would be replaced, but ${out} does not hold an earlier copy of the inputs`)
            .at(out.join(clash.relative))
            .help("choose a new folder, or move this file away");
    }
}

/// Whether `copy` is a plain file with contents of its own.
private fn would_lose(job, copy) {
    if !fs::exists(copy) || fs::is_folder(copy) { return false; }
    switch job.kind {
        "file" | "named" => fs::exists(job.path) && fs::read(copy) != fs::read(job.path),
        "link" => fs::resolve(copy) == fs::resolve(copy.parent).join(copy.name),
        _ => false,
    }
}
