//! Whether a program keeps CUDA's 32 lanes, or its warp code stays as it is. It is all or nothing:
//! a program in which only some code says 32 is worse than either.
//!
//! The files whose warp code stays get the mark "native-warps", which the other topics read.
import "hipify/warps/cub" as cub;
import "hipify/warps/functions" as functions;
import "hipify/warps/programs" as programs;
import "hipify/warps/size" as size;
import "hipify/warps/wavefronts" as wavefronts;

// Words that only a conversion to 32 lanes leaves.
const CONVERTED = ["warp32", "warp32_device_get_attribute", "cooperative_groups32"];

// Words that make a file part of the choice, beside the other topics' own.
const GROUPS = ["tiled_partition", "coalesced_threads"];

fn rules(set) {
    programs::rules(set);
    set.watch(warp_words() + wavefronts::WORDS.words);
    set.survey(|project| decide(project, project.rules.options));
    set.finish("two-sided-warps", |source| wavefronts::keep_own_side(source));
}

private fn warp_words() {
    functions::names() + size::WORDS + cub::names() + global::GROUPS + global::CONVERTED
}

private fn decide(project, options) {
    if options.warps == "native" { programs::mark(project.files, "native-warps"); }
    let files = project.using(warp_words());
    programs::mark(files, "warp-code");
    if options.warps != "" || files.is_empty() { return; }

    // An earlier run's choice comes first, and then the code's own.
    let kept = project.using(global::CONVERTED);
    let left = [];
    let likely_kept = [];
    for (choice, index) in files.par_map(|file| earlier_choice(file, options.port)) {
        let file = files[index];
        switch choice {
            "32" => kept.push(file),
            "native" => left.push(file),
            "likely 32" => likely_kept.push(file),
        }
    }
    let converted = programs::around(project, kept, files);
    let is_decided = programs::flags(project, converted);
    // An earlier run that left AMD's side alone did so on purpose.
    for file in converted {
        if file.has_mark("warp-code") && file.path.parent.name != "hip_support" && wavefronts::is_aware(file.open()) {
            programs::mark(programs::around(project, [file], files), "two-sided-warps");
        }
    }
    left = left.filter(|file| !is_decided[file.id]);
    programs::mark(left, "was-native");
    programs::mark(is_decided.settle(programs::around(project, left, files)), "native-warps");
    is_decided.settle(programs::around(project, likely_kept, files));

    for file in programs::flags(project, []).settle(wavefronts::candidates(project, files)) {
        if is_decided[file.id] || !wavefronts::is_aware(file.open()) { continue; }
        let program = is_decided.settle(programs::around(project, [file], files));
        let shares_code = program.some(|file| file.has_mark("warp-code") && wavefronts::has_shared_code(file.open()));
        programs::mark(program, if shares_code { "native-warps" } else { "two-sided-warps" });
        if shares_code { file.mark("handles-64"); }
    }
    if !options.has_folder { check_lone_file(project, files.filter(|file| !is_decided[file.id])); }
}

/// Those of the `files` that were not decided yet. `this` has a flag for each file that is.
private fn settle(files) {
    let fresh = [];
    for file in files {
        if !this[file.id] { fresh.push(file); }
        this[file.id] = true;
    }
    fresh
}

/// What a file that is HIP already, or its counterpart in the `port`, tells of an earlier choice.
/// Widths of 32 make that only likely, since native code can have them too.
private fn earlier_choice(file, port) {
    if is_hip(file) {
        let source = file.open();
        return if spans_wavefront(source) { "native" } else if functions::has_width_of_32(source) { "likely 32" };
    }
    if port == () || !file.is_input { return; }
    let path = port.folder.join(fs::resolve(file.path).relative_to(port.base));
    if !fs::exists(path) { return; }
    let ported = source::open(path);
    if global::CONVERTED.some(|word| !ported.uses_of(word).is_empty()) { return "32"; }
    if spans_wavefront(ported) { "native" } else if spans_wavefront(file.open()) { "32" }
}

/// A header that is included only for AMD does not make its program HIP.
private fn is_hip(file) {
    if !file.includes.some(|include| !include.is_conditional && include.name.split("/")[0] in ["hip", "hipcub"]) { return false; }
    for includer in file.includers {
        for include in includer.includes { if include.is_conditional && include.file?.id == file.id { return false; } }
    }
    true
}

/// Whether a source has warp code that a conversion to 32 lanes would not have left.
private fn spans_wavefront(source) {
    functions::spans_wavefront(source) || size::is_used(source) || cub::spans_wavefront(source)
        || global::GROUPS.some(|word| !source.uses_of(word).is_empty())
}

/// A header that cannot be read may be the one that gives AMD its own warp size.
private fn check_lone_file(project, undecided) {
    let inputs = project.files.filter(|file| file.is_input);
    if inputs.len() != 1 || inputs[0] !in undecided { return; }
    let lacking = project.files.find(|file| !file.missing.is_empty());
    if lacking == () || !spans_wavefront(inputs[0].open()) { return; }
    let header = lacking.missing[0];
    throw error("warps", `this file has warp code, and without "${header}" there is no telling whether its program handles 64 lanes`)
        .at(inputs[0].path)
        .help("convert the whole project or name its headers' folder with `-I`; or choose with `--warps 32` or `--warps native`");
}

/// The summary's lines on what was chosen, and why.
fn describe(project, options) {
    let kept = 0;
    let left = 0;
    for file in project.marked("warp-code") {
        if file.is_input { if file.has_mark("native-warps") { left += 1; } else { kept += 1; } }
    }
    let by_hand = `as --warps ${options.warps} asks`;
    let lines = [];
    if kept > 0 {
        let ending = if options.warps != "" { `, ${by_hand}.` } else { ". That needs no action." };
        lines.push(`Warp code in ${files(kept)} was converted to keep CUDA's 32 lanes, even on GPUs with 64${ending}`);
    }
    if left > 0 {
        let reasons = [];
        let aware = project.marked("handles-64");
        let earlier = project.marked("was-native");
        if !aware.is_empty() { reasons.push(`${some_of(aware)} already provides for 64 lanes`); }
        if !earlier.is_empty() { reasons.push(`${some_of(earlier)} has been ported with whole wavefronts`); }
        lines.push(`Warp code is left as it is in ${files(left)}, ${if reasons.is_empty() { by_hand } else { "since " + reasons.join(", and ") }}.`);
    }
    lines
}

private fn files(count) {
    `${count} file${if count == 1 { "" } else { "s" }}`
}

private fn some_of(files) {
    `${files[0].path}`.printable() + if files.len() > 1 { ` (like ${files.len() - 1} more)` } else { "" }
}
