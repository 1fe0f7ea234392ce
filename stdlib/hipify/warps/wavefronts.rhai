//! Signs that code was written for AMD's wavefronts of 64 lanes. A mere mention of HIP is none.
import "hipify/warps/functions" as functions;
import "hipify/warps/size" as size;

// Words that only such code has a use for.
export const WORDS = `
    __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__ __builtin_amdgcn_wavefrontsize __ballot64
    HIPCUB_DEVICE_WARP_THREADS HIPCUB_HOST_WARP_THREADS ROCPRIM_WAVEFRONT_SIZE C10_WARP_SIZE
`;

// Macros by which code tells that it is built for AMD.
const FOR_AMD = source::assume(#{ "*HIP*": true, "*ROCM*": true, "*AMD*": true, "*GFX*": true, "*gfx*": true });

// The commonest of them, by which the index can find a file.
const SWITCHES = "__HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ __HIPCC__ __HIP__ __AMDGCN__ __GFX9__ USE_ROCM USE_HIP";

// A test of CUDA's that `--both-vendors` has widened, so that both vendors may take its branches.
const WIDENED = text::regex(`(CUDA|NVCC).*(\|\| \(?!?(defined\()?_*HIP_|\|\| !?defined\(__HIPCC|&& !defined\(_*HIP)`);

// Parts of a name that say that a number counts lanes.
const LANE_NAMES = ["warp", "wave", "lane", "subgroup", " ws "];

/// The files that may set a warp size for the `files` with warp code, the likeliest first.
fn candidates(project, files) {
    let found = files + project.reached(project.reaching(files)) + project.using(global::WORDS.words);
    for name in global::SWITCHES.words { found += project.testing(name); }
    found
}

/// Whether a source gives AMD's GPUs a warp size of their own.
fn is_aware(source) {
    let words = source.file.words;
    for word in global::WORDS.words { if word in words { return true; } }
    for conditional in vendor_conditionals(source) {
        let branches = conditional.alternatives;
        if branches.some(|branch| names_size(branch.body)) { return true; }
        let signs = branches.map(|branch| count_signs(branch.body));
        // What every side has alike sets no vendor apart.
        let first = signs[0];
        if first > 0 && signs.len() == 1 || signs.some(|count| count != first) { return true; }
    }
    false
}

/// The conditionals that set AMD apart.
private fn vendor_conditionals(source) {
    source.conditionals_on(global::FOR_AMD).filter(|first| !first.alternatives.some(|branch| global::WIDENED.matches(branch.directive.text)))
}

/// Whether a macro stands for `warpSize`.
private fn names_size(body) {
    body.find("warpSize").some(|m| m.span().previous.previous == "define")
}

private fn count_signs(body) {
    let numbers = (body.find("64") + body.find("64u") + body.find("64U")).filter(|m| counts_lanes(m.span()));
    numbers.len() + if has_wide_masks(body) && size::is_used(body.source) { 1 } else { 0 }
}

private fn counts_lanes(number) {
    // `return 64` is explained by its function's name, which stands before the conditional.
    let context = if number.previous == "return" { number.enclosing.first.text_before(80).split_rev("\n", 3).extract(0, 2).join(" ") }
        else if number.keyword == "define" { number.directive.text }
        else if number.keyword == "" { number.statement.text }
        else { "" };
    let words = context.to_lower().replaced("warps_", "").replaced("warps ", "");
    for name in global::LANE_NAMES { if name in words { return true; } }
    false
}

private fn has_wide_masks(body) {
    let counts_ballots = "__ballot" in body && ("__popcll" in body || "__ffsll" in body);
    counts_ballots || body.mentions("0xffffffffffffffff") > 0 && body.mentions("mask") + body.mentions("_sync") > 0
}

/// Whether a source has warp code that both vendors compile. If a program has none, then each
/// vendor has a whole side of its own, and CUDA's can be converted without touching AMD's.
fn has_shared_code(source) {
    let conditionals = vendor_conditionals(source);
    for word in functions::names() + ["warpSize"] {
        for name in source.uses_of(word) {
            if !conditionals.some(|first| first.alternatives.some(|branch| name in branch.body)) { return true; }
        }
    }
    false
}

/// Undoes the changes to the warp code on AMD's side of a source.
fn keep_own_side(source) {
    let names = [];
    for word in functions::names() + ["warpSize"] { names += source.uses_of(word); }
    for conditional in vendor_conditionals(source) {
        let excluded = conditional.excluded(global::FOR_AMD).map(|branch| branch.directive.offset);
        for branch in conditional.alternatives {
            if branch.directive.offset in excluded { continue; }
            for name in names { if name in branch.body { name.keep(); } }
        }
    }
}
