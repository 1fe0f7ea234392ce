//! Cooperative groups. A program that only waits for its block or grid keeps HIP's. Any other gets
//! those of the support headers, whose namespace is `cooperative_groups32`.
import "hipify/support" as support;
import "hipify/warps/programs" as programs;

// What HIP's groups lack or let span 64 lanes, by the support header that has it.
export const HEADERS = #{
    "groups.h": "invoke_one invoke_one_broadcast thread_group",
    "groups_tile.h": "thread_block_tile tiled_partition",
    "groups_coalesced.h": "coalesced_group coalesced_threads binary_partition labeled_partition",
    "groups_wide_tile.h": "block_tile_memory",
};

// Members of a block or a grid that HIP lacks, or that mean something else there.
export const MEMBERS = `
    num_threads dim_threads num_blocks dim_blocks block_rank block_index group_dim barrier_arrive
`;

// CUDA's headers that HIP lacks, with ours.
export const INCLUDES = #{
    "cooperative_groups/reduce.h": "groups_reduce.h",
    "cooperative_groups/scan.h": "groups_reduce.h",
    "cooperative_groups/memcpy_async.h": "groups_copy.h",
};

// What the support headers lack too.
export const UNSUPPORTED = #{
    this_cluster: "AMD GPUs have no clusters: exchange the data through global memory",
    reduce_update_async: "call `reduce`, and let the first thread update the atomic",
    inclusive_scan_update: "call `inclusive_scan`, and let the last thread update the atomic",
    exclusive_scan_update: "call `exclusive_scan`, and let the last thread update the atomic",
};

fn rules(set) {
    set.watch(own_words() + global::MEMBERS.words + ["cooperative_groups", "this_thread"]);
    set.survey(|project| decide(project));
    set.rewrite("cooperative_groups", |m| convert_namespace(m.span()));
    for header in global::HEADERS.keys() {
        let needed = header;
        set.rewrite(global::HEADERS[header].words, |m| need(m.span(), needed));
    }
    set.rewrite(["tiled_partition<$size>", "thread_block_tile<$size>"], |m| if may_be_wide(m.size) { need(m.head(), "groups_wide_tile.h") });
    set.rewrite("this_thread()", |m| need(m.head(), "groups_tile.h"));
    for name in global::INCLUDES.keys() { set.include(name, |path| convert_include(path)); }
    set.rewrite(global::UNSUPPORTED.keys(), |m| flag(m.span()));
}

private fn own_words() {
    global::HEADERS.values().join(" ").words
}

/// Groups are passed between a program's files, so all of those get the same kind.
private fn decide(project) {
    let files = project.using("cooperative_groups").filter(|file| !file.has_mark("native-warps"));
    let seeds = project.reached(project.reaching(files)).filter(|file| !file.has_mark("native-warps") && needs_more(file));
    for file in programs::around(project, seeds, files) {
        if !file.has_mark("native-warps") { file.mark("own-groups"); }
    }
}

private fn needs_more(file) {
    if file.includes.some(|include| include.name.starts_with("cooperative_groups/")) { return true; }
    for word in file.words {
        if word in own_words() || word in global::MEMBERS.words && !file.open().find(`.${word}()`).is_empty() { return true; }
    }
    false
}

private fn convert_namespace(name) {
    if !name.source.has_mark("own-groups") || name.keyword == "include" { return; }
    support::need(name, "groups.h");
    "cooperative_groups32"
}

private fn need(name, header) {
    if name.source.has_mark("own-groups") { support::need(name, header); }
}

/// A size that a template supplies can be any.
private fn may_be_wide(size) {
    size != "warpSize" && (size.value ?? 64) > 32
}

/// A file may include such a header and use nothing of it.
private fn convert_include(path) {
    if path.source.has_mark("native-warps") { return; }
    support::need(path, global::INCLUDES[path.text]);
    path.directive.remove();
    // A result keeps the table of headers from reporting it.
    path.text
}

private fn flag(name) {
    if name.next == "(" { name.warn("unsupported-name", "`" + name.text + "` has no HIP counterpart", global::UNSUPPORTED[name.text]); }
}
