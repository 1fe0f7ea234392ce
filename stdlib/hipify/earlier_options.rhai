//! The options that a tree was converted with in place. It has no record, but its support files show them.
import "hipify/support" as support;
import "rewrite/additions" as additions;

// The command at the top of the header for both vendors, and the GPUs in the stand-in for nvcc or in `hip.cmake`.
const COMMAND = text::regex(`(?m)^// +rhoc hipify \. (.*) --inplace`);
const OPTION = text::regex(`-\S+( [^-\s]\S*)?`);
const GPUS = text::regex(`(?:port_gpus=|set\(hip_gpus )"(gfx[^"]*)"`);

/// Throws if the folder `top` was converted with an option that is not among those `given`, each as it is typed.
fn check(top, given) {
    let folder = top.join(support::FOLDER);
    let names = given.map(|option| option.words[0]);
    let dropped = read(folder).filter(|option| option.words[0] !in names);
    if dropped.is_empty() { return; }
    throw error("dropped-option", `nothing was changed, because this tree was converted with ${dropped.join(" ")}, which this run lacks`)
        .at(folder.relative_to(fs::resolve(".")) ?? folder).help("add that to the command; to do without it from now on, run once with `--inplace --force`");
}

private fn read(folder) {
    let command = captured(folder.join("cuda_to_hip.h"), global::COMMAND);
    if command != () { return global::OPTION.find_all(command); }
    let gpus = captured(folder.join("nvcc"), global::GPUS) ?? captured(folder.join("hip.cmake"), global::GPUS);
    if gpus == () { [] } else { [`--gpu ${gpus.words.join(",")}`] }
}

/// A file with edits is never replaced, so it loses nothing.
private fn captured(path, pattern) {
    if fs::status(path)?.kind == "file" && additions::is_unedited(path) { pattern.captures(fs::read_text(path))?.get(1) }
}
