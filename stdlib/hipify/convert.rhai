//! CUDA source to HIP: every bundled rule.
//!
//! This file says what to look for. Where a match needs judgement, its rule names a function of
//! another module, which is compiled only when a file sets that rule off.
import "hipify/words" as words;

/// The choices that `rules` takes, with their defaults.
fn defaults() {
    #{
        // Prefer the roc* libraries to the hip* ones.
        roc: false,
        // Turn `k<<<g, b>>>(x)` into a call of `hipLaunchKernelGGL`.
        launch_macro: false,
        // Turn `extern __shared__ T a[]` into `HIP_DYNAMIC_SHARED(T, a)`.
        shared_macro: false,
        // The project's own headers that have the name of a CUDA one.
        own_headers: [],
    }
}

/// The bundled rules. Where two start at the same token, the later one comes first.
fn rules(choices) {
    let options = defaults() + choices;
    let set = rewrite::rules();
    shared_code(set);
    names(set.named("names"), options.roc);
    strings(set.named("strings"));
    includes(set.named("includes"), options.roc, options.own_headers);
    runtime_include(set.named("runtime-include"));
    launches(set, options.launch_macro, options.shared_macro);
    compiler_macros(set.named("compiler-macros"));
    scopes(set.named("scopes"));
    calls(set.named("calls"));
    lanes(set.named("lanes"));
    capabilities(set.named("capabilities"));
    hazards(set);
    set
}

/// Converts a `Source` with a rule set. Its `rewritten()` and `findings` are then the result.
fn source(set, source) {
    set.apply(source);
    source
}

// These steps come first, so that code which stays as it is counts as no need for a header.
private fn shared_code(set) {
    set.finish(library::lazy("rewrite/markers").protect);
    set.finish(library::lazy("hipify/vendors").keep_shared_code.curry(set));
}

private fn names(set, roc) {
    let names = library::lazy("hipify/names");
    let titles = words::LIBRARIES;
    for table in titles.keys() {
        // MIOpen is cuDNN's only counterpart.
        let columns = if roc || table == "dnn" { ["roc", "hip"] } else { ["hip"] };
        let file = `hipify/names/${table}.tsv`;
        let marked = if table == "runtime" || table == "driver" { set.marking("uses-runtime") } else { set };
        marked.written_at(file, 0).rename_all(library::read(file), columns, names.flag_missing.curry(titles[table]));
    }
    set.rewrite(words::ALSO_VARIABLES.words, names.keep_variable);
    let remedies = words::UNLISTED;
    for word in remedies.keys() { set.rewrite(word, names.flag_unlisted.curry(remedies[word])); }
}

private fn strings(set) {
    let strings = library::lazy("hipify/strings");
    set.in_strings(strings.convert);
    set.strings_with(words::LIBRARY_SIGNS, strings.flag_library);
    set.mark(words::LOADERS.words, "loads-symbols");
    set.finish("loads-symbols", strings.flag_loaded_names);
}

private fn includes(set, roc, own_headers) {
    let convert = library::lazy("hipify/includes").convert;
    set.include_all(library::read("hipify/headers.tsv"), convert.curry(roc, own_headers));
}

private fn runtime_include(set) {
    let runtime = library::lazy("hipify/runtime");
    set.mark(words::DEVICE.words, "uses-device");
    set.mark(words::VECTOR_TYPES.words, "uses-vectors");
    set.mark("dim3", "uses-runtime");
    set.finish(["uses-device", "uses-vectors", "uses-runtime", "runtime-include"], runtime.place_include);
    let needs = words::IMPLICIT;
    for header in needs.keys() {
        set.mark(needs[header].words, "needs-" + header);
        set.finish("needs-" + header, runtime.add_implicit.curry(header));
    }
}

private fn launches(set, as_macro, shared_as_macro) {
    let launches = library::lazy("hipify/launches");
    set.named("launches").marking("uses-device").rewrite(
        ["$kernel<<<$config...>>>($args...)", "$kernel<< <$config...>>>($args...)"],
        launches.convert.curry(as_macro),
    );
    if shared_as_macro { set.named("shared-memory").rewrite("extern __shared__ $type... []", launches.shared_memory); }
}

private fn compiler_macros(set) {
    let renamed = words::COMPILER_MACROS;
    for name in renamed.keys() {
        // nvcc has included the runtime's headers before it reads the first line.
        let marked = if renamed[name].starts_with("HIP_INCLUDE") { set.marking("uses-device") } else { set };
        marked.rename(name, renamed[name]);
    }
    let macros = library::lazy("hipify/macros");
    set.rewrite(words::NEEDLESS.words, |m| m.span().remove_word());
    set.rewrite("__CUDA_ARCH__", macros.architecture);
    set.rewrite(["CUDART_VERSION", "CUDA_VERSION"], macros.version);
    set.rewrite(words::COMPILER_VERSIONS.words, macros.compiler_version);
}

private fn scopes(set) {
    let scopes = library::lazy("hipify/scopes");
    set.rewrite("cub", scopes.cub);
    set.rewrite(["thrust::cuda", "thrust::system::cuda"], |m| m.span().last.replace("hip"));
    set.rewrite("thrust::cuda_cub", |m| m.span().last.replace("hip_rocprim"));
    set.rewrite("nvcuda", scopes.flag_nvcuda);
    set.rewrite("$start ##", scopes.pasted.curry(set));
}

private fn calls(set) {
    let adapt = library::lazy("hipify/calls").adapt;
    for row in csv::parse(library::read("hipify/calls.tsv").text, '\t').extract(1) {
        let cells = row.cells;
        set.written_at("hipify/calls.tsv", row.line).rewrite(cells[0] + "($args...)", adapt.curry(cells));
    }
}

private fn lanes(set) {
    let lanes = library::lazy("hipify/lanes");
    let warps = set.marking("uses-warps");
    warps.rewrite(words::UNMASKED.words, lanes.check_shuffle);
    for name in words::MASKED.words { warps.rewrite(name + "($mask, $rest...)", lanes.check_mask); }
    warps.rewrite(words::BALLOTS.words, lanes.check_ballot);
    for name in words::WARP_SIZES.words { set.rewrite(["define " + name, name + " =", name + "{$value}"], lanes.check_size); }
    set.mark(words::LANE_ARITHMETIC, "lane-arithmetic");
    set.finish("lane-arithmetic", lanes.flag_arithmetic);
}

private fn capabilities(set) {
    let capabilities = library::lazy("hipify/capabilities");
    set.mark("major", "major");
    set.finish("major", capabilities.flag_major);
    set.rewrite(words::CAPABILITIES.words, capabilities.flag_attribute);
    for name in words::VERSION_QUERIES.words { set.rewrite(name + "(&$version)", capabilities.check_version); }
}

private fn hazards(set) {
    let hazards = library::lazy("hipify/hazards");
    set.named("ptx").rewrite(["asm", "__asm", "__asm__"], hazards.check_assembly);
    set.named("register").rewrite("register", hazards.drop_register);
    let operator = "operator $sign($left, $right) { $body... }";
    set.named("vector-operators").rewrite(operator, library::lazy("hipify/vectors").check_operator);
    let merged = set.named("merged-types");
    merged.mark(words::MERGED_TYPES.keys(), "driver-type");
    merged.finish("driver-type", hazards.flag_merged_types);
}
