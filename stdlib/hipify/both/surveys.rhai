//! What `--both-vendors` must know of a project before the rules apply, and what they must leave alone.
import "hipify/both/directives" as directives;
import "hipify/features/macros" as macros;
import "hipify/includes/pytorch" as pytorch;
import "hipify/support" as support;

// The mark of a file that only programs in HIP use. They have no NVIDIA side to keep.
export const HIP_ONLY = "hip-only";

// The mark of an include that reads ROCm's headers with no change to its path.
export const ROCM_INCLUDE = "rocm-include";
export const ROCM_FOLDERS = "hip hipcub rocprim rocwmma thrust";

// Marks by which a rule changes a name in only some programs. The change suits the others too,
// and one macro can then serve all.
const SPREADING = ["own-groups", "sees-bfloats", "asks-warp-size"];

/// The steps that come before the other topics' steps.
fn first_rules(set) {
    set.finish(|source| directives::keep_served(source));
}

/// The survey that comes after the other topics' surveys.
fn last_rules(set) {
    for folder in global::ROCM_FOLDERS.words { set.include(folder + "/", |path| path.mark(global::ROCM_INCLUDE)); }
    set.survey(|project| mark_files(project));
}

private fn mark_files(project) {
    let files = project.files;
    let folders = files.par_map(|file| telling_folders(file));
    let torch = [];
    let hip = [];
    let extensions = project.rules.options.pytorch_folders;
    for (found, index) in folders {
        let path = files[index].path;
        if "torch" in found || extensions.some(|folder| path.relative_to(folder) != ()) { torch.push(files[index]); }
        if "hip" in found { hip.push(files[index]); }
    }
    // PyTorch's build knows nothing of our header.
    for file in project.reached(project.reaching(torch)) { file.mark(support::INCLUDED); }
    mark_hip_only(project, hip);

    for label in global::SPREADING {
        if project.marked(label).all(|file| file.has_mark(global::HIP_ONLY)) { continue; }
        for file in files { if !file.has_mark("native-warps") || label == "sees-bfloats" { file.mark(label); } }
    }
    let definers = [];
    for name in macros::COMPILER_MACROS.keys() { definers += project.definitions(name).map(|definition| definition.file); }
    for file in project.reached(project.reaching(definers)) { file.mark(directives::POSES_AS_CUDA); }
}

/// "torch" if the file includes PyTorch, and "hip" if it includes HIP whoever compiles it.
private fn telling_folders(file) {
    let found = [];
    for include in file.includes {
        let name = include.name;
        if "/" !in name { continue; }
        let folder = name.split("/", 2)[0];
        if folder in pytorch::FOLDERS { found.push("torch"); }
        if folder == "hip" && "hip" !in found && is_unconditional(file, include) { found.push("hip"); }
    }
    found
}

/// The index takes a test for AMD's compiler as true, so only the source can tell.
private fn is_unconditional(file, include) {
    !include.is_conditional && file.open().includes.some(|path| path.line == include.line && path.scope == 0)
}

private fn mark_hip_only(project, found) {
    if found.is_empty() { return; }
    let is_hip = #{};
    let hip = [];
    while !found.is_empty() {
        let file = found.pop();
        if is_hip.contains(`${file.id}`) { continue; }
        is_hip[`${file.id}`] = true;
        hip.push(file);
        for includer in file.includers {
            if is_hip.contains(`${includer.id}`) { continue; }
            for include in includer.includes { if include.file?.id == file.id && is_unconditional(includer, include) { found.push(includer); } }
        }
    }
    let has_other_users = #{};
    let other_programs = project.files.filter(|file| file.includers.is_empty() && !is_hip.contains(`${file.id}`));
    for file in project.reached(other_programs) { has_other_users[`${file.id}`] = true; }
    for file in project.reached(hip) { if !has_other_users.contains(`${file.id}`) { file.mark(global::HIP_ONLY); } }
}
