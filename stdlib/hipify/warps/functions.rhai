//! Shuffles, votes, matches and reductions, kept within 32 lanes.
import "hipify/support" as support;
import "hipify/syntax" as syntax;
import "hipify/warps/distances" as distances;
import "hipify/warps/programs" as programs;

// CUDA's warp functions, by the support header that has them: `__name` becomes `warp32::name`.
export const HEADERS = #{
    "warp_shuffle.h": "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __shfl __shfl_up __shfl_down __shfl_xor",
    "warp_vote.h": "__ballot_sync __any_sync __all_sync __uni_sync __activemask __ballot __any __all",
    "warp_match.h": "__match_any_sync __match_all_sync",
    "warp_reduce.h": "__reduce_add_sync __reduce_min_sync __reduce_max_sync __reduce_and_sync __reduce_or_sync __reduce_xor_sync",
    "warp_sync.h": "__syncwarp",
};

// Types that CUDA shuffles, and that HIP's own `__shfl` does not take.
const BFLOATS = ["__nv_bfloat16", "__nv_bfloat162", "nv_bfloat16", "nv_bfloat162"];

fn rules(set) {
    for header in global::HEADERS.keys() {
        let needed = header;
        set.rewrite(global::HEADERS[header].words, |m| convert(m.span(), needed));
    }
    set.watch(names() + global::BFLOATS);
    set.survey(|project| mark_bfloats(project));
}

fn names() {
    global::HEADERS.values().join(" ").words
}

/// Whether a source uses a warp function that takes in the whole wavefront.
fn spans_wavefront(source) {
    for word in names() {
        for name in source.uses_of(word) {
            if is_use(name) && !(is_unmasked_shuffle(name) && arguments(name).len() == 3) { return true; }
        }
    }
    false
}

/// Whether a source has a shuffle in the form that these rules write.
fn has_width_of_32(source) {
    for word in global::HEADERS["warp_shuffle.h"].words {
        if !source.find(word + "($value, $lane, 32)").is_empty() { return true; }
    }
    false
}

private fn mark_bfloats(project) {
    let files = project.using(global::HEADERS["warp_shuffle.h"].words).filter(|file| !file.has_mark("native-warps"));
    if files.is_empty() { return; }
    let has_bfloats = programs::flags(project, project.reached(project.reaching(project.using(global::BFLOATS))));
    for file in files { if has_bfloats[file.id] { file.mark("may-shuffle-bfloats"); } }
}

private fn convert(name, header) {
    if name.source.has_mark("native-warps") || !is_use(name) { return; }
    // A macro can stand for the support header's function, whatever the arguments are.
    let is_plain = header == "warp_shuffle.h" && !name.source.rules.options.both_vendors;
    if is_plain && write_with_width(name) { return name.text.replaced("_sync", ""); }
    support::need(name, header);
    "warp32::" + name.text.sub_string(2)
}

/// Whether the name is used, rather than defined or tested for.
private fn is_use(name) {
    let is_tested = name.keyword in ["if", "elif", "ifdef", "ifndef", "undef"];
    !is_tested && name.previous.text !in [".", "->"] && !syntax::is_qualified(name) && !is_declared(name)
}

/// The word before a statement such as `__syncwarp();` can be a macro, so it takes parameters or a body too.
private fn is_declared(name) {
    if name.previous == "define" { return true; }
    let list = name.next.inside;
    let has_types = list.first.text in ["unsigned", "int", "const"] && list.first.next != "("
        || list.first.kind == "identifier" && list.first.next.kind == "identifier";
    syntax::is_declaration(name) && (has_types || list.next.next == "{")
}

private fn is_unmasked_shuffle(name) {
    name.text.starts_with("__shfl") && !name.text.ends_with("_sync")
}

/// The arguments of a call, or none if they cannot be counted.
private fn arguments(name) {
    if name.next != "(" || "__VA_ARGS__" in name.next.inside { [] } else { name.next.inside.arguments }
}

/// Gives a shuffle the arguments of HIP's own with a width of 32, if that says the same.
private fn write_with_width(name) {
    let arguments = arguments(name);
    let mask = if !is_unmasked_shuffle(name) && !arguments.is_empty() { arguments.shift() };
    if arguments.len() !in [2, 3] { return false; }
    if is_redefined(name) || may_leave_warp(name, arguments) { return false; }
    if mask != () && (!is_full(mask) || name.source.has_mark("may-shuffle-bfloats")) { return false; }
    if mask != () { mask.to(mask.next).remove_word(); }
    if arguments.len() == 2 { arguments[1].insert_after(", 32"); }
    true
}

/// A variable does not count, since it would be left unused.
private fn is_full(mask) {
    mask.value in [0xffffffff, -1] && (mask.len > 1 || mask.kind == "number" || mask.definitions.all(|found| found.kind == "macro"))
}

/// Projects define these for other types and for other versions of CUDA, often one by the other.
private fn is_redefined(name) {
    let unmasked = name.text.replaced("_sync", "");
    let project = name.source.file.project;
    !project.definitions(unmasked).is_empty() || !project.definitions(unmasked + "_sync").is_empty()
}

/// CUDA reads five bits of a distance, and HIP all of it. A shuffle that was written for HIP means what HIP does.
private fn may_leave_warp(name, arguments) {
    if name.text in ["__shfl", "__shfl_sync"] || distances::is_short(arguments[1]) { return false; }
    let may_be_hip = is_unmasked_shuffle(name) && arguments.len() == 3;
    !may_be_hip || (arguments[2].value ?? 32) <= 32 && !syntax::is_built_with_hip(name)
}
