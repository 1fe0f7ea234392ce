//! What an output must not replace.
import "rewrite/extensions" as extensions;

/// Refuses to write `path` if it is one of the files `inputs`, or a file in one of those folders.
fn check_not_input(inputs, path) {
    if !fs::exists(path) { return; }
    let real = fs::resolve(path);
    for input in inputs {
        if real.relative_to(fs::resolve(input)) == () { continue; }
        throw error("output-is-input", "an output would overwrite this input").at(if fs::is_folder(input) { path } else { input })
            .help("choose another name for the output");
    }
}

/// Refuses to write a report over a source, or over any other file of an input folder. In
/// `--report a.cu b.cu`, the report's name was forgotten.
fn check_report(inputs, path) {
    check_not_input(inputs.filter(|input| !fs::is_folder(input)), path);
    if path.extension in ["html", "htm", "csv"] { return; }
    let real = fs::resolve(path);
    let is_input = fs::exists(path) && inputs.some(|input| real.relative_to(fs::resolve(input)) != ());
    if is_input || extensions::kind(path) != () || path.name == "CMakeLists.txt" {
        throw error("output-is-input", "a report would overwrite this source file").at(path);
    }
}

/// Refuses an output folder in which the `jobs` would replace one of the `inputs`.
fn check_apart(inputs, jobs, out) {
    let real = fs::resolve(out);
    let at_risk = #{};
    for job in jobs { if job.kind == "link" { inputs.push(job.path); } }
    for input in inputs {
        let inside = fs::resolve(input).relative_to(real);
        if inside != () { at_risk[inside.escaped] = input; }
    }
    if at_risk.is_empty() { return; }
    for job in jobs {
        let input = at_risk.get(job.relative.escaped);
        if input != () {
            throw error("output-is-input", `writing to ${out} would overwrite this input`)
                .at(input)
                .help("choose another folder, or use `--inplace`, which keeps the originals");
        }
    }
}

/// Writes the result for the file `input` to `path`. Earlier output is replaced. A file that
/// `is_original` says has yet to be converted is refused, and any other is kept under a new name.
fn write_result(path, text, input, is_original) {
    let like = input;
    let real = fs::resolve(path);
    if fs::status(real)?.kind == "file" && !fs::is_stamped(real) && !path.escaped.starts_with("/dev/") && fs::read(real) != text {
        if is_original.call(path) {
            throw error("not-output", "the output would replace this source, which has not been converted").at(path)
                .help("check the order of the arguments; `--force` replaces it and keeps a copy");
        }
        let copy = fs::set_aside(path);
        report(note("kept", `this file may have edits, so its old contents are now in ${copy}`).at(path));
        like = [input, copy];
    }
    fs::write(path, text, like);
    fs::stamp(path);
}
