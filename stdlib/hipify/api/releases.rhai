//! Calls and names that differ between releases of CUDA, or of HIP. The result suits ROCm 6.4 and 7.
import "hipify/api/usages" as usages;
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// Spellings that both releases have. The driver's linker returns the driver's errors, which hipRTC's does not.
export const SPELLINGS = #{
    cudaDevAttrPciDomainId: "hipDeviceAttributePciDomainID", CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: "hipDeviceAttributePciDomainID",
    CUlinkState: "hipLinkState_t", cuLinkCreate: "hipLinkCreate", cuLinkAddData: "hipLinkAddData", cuLinkAddFile: "hipLinkAddFile",
    cuLinkComplete: "hipLinkComplete", cuLinkDestroy: "hipLinkDestroy", cuLinkCreate_v2: "hipLinkCreate",
    cuLinkAddData_v2: "hipLinkAddData", cuLinkAddFile_v2: "hipLinkAddFile",
    CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED: "hipDeviceAttributeVirtualMemoryManagementSupported",
    cuuint32_t: "uint32_t", cuuint64_t: "uint64_t",
    // These have the numbers of the flags for registering, and that is where programs pass them.
    cudaGraphicsMapFlagsNone: "hipGraphicsRegisterFlagsNone", cudaGraphicsMapFlagsReadOnly: "hipGraphicsRegisterFlagsReadOnly",
    cudaGraphicsMapFlagsWriteDiscard: "hipGraphicsRegisterFlagsWriteDiscard",
};

// Percentages of the cache to use as shared memory, which ROCm 6.4 has no names for.
export const CARVEOUTS = #{ cudaSharedmemCarveoutDefault: "(-1)", cudaSharedmemCarveoutMaxShared: "100", cudaSharedmemCarveoutMaxL1: "0" };

// Calls to which CUDA 13 has added a pointer that may be null: their count of arguments, and its position from 0.
// Each name stands for the runtime's function and the driver's.
export const ADDED = #{
    CtxCreate: [4, 1], GraphAddDependencies: [5, 3], GraphRemoveDependencies: [5, 3], GraphGetEdges: [5, 3],
    GraphNodeGetDependencies: [4, 2], GraphNodeGetDependentNodes: [4, 2], GraphAddNode: [6, 3],
    StreamUpdateCaptureDependencies: [5, 2], StreamGetCaptureInfo: [7, 5],
};

// The driver's old launch calls, with their names in `support/stepwise_launch.h`.
export const STEPWISE = #{
    cuFuncSetBlockShape: "set_block_shape", cuFuncSetSharedSize: "set_shared_size", cuParamSetSize: "set_size", cuParamSetv: "set_bytes",
    cuParamSeti: "set_integer", cuParamSetf: "set_float", cuLaunch: "launch", cuLaunchGrid: "launch", cuLaunchGridAsync: "launch",
};

// Hints for managed memory, which take a location in CUDA 13.
export const LOCATED = ["cudaMemPrefetchAsync", "cudaMemAdvise", "cuMemPrefetchAsync", "cuMemAdvise"];

// Since CUDA 12 these give their results in one struct, which `support/graph_update.h` supplies.
export const UPDATES = ["cudaGraphExecUpdate", "cuGraphExecUpdate", "cuGraphExecUpdate_v2"];
export const UPDATE_RESULTS = ["cudaGraphExecUpdateResultInfo", "CUgraphExecUpdateResultInfo"];

// CUDA takes the destination first, and HIP the source.
export const SWAPPED = ["cudaGraphKernelNodeCopyAttributes", "cuGraphKernelNodeCopyAttributes"];

// CUDA 13 has each of these also with its alignment in its name, as `double4_16a`.
export const ALIGNED_VECTORS = "long4 ulong4 longlong4 ulonglong4 double4";

fn rules(set) {
    let runtime = set.marking("uses-runtime");
    for name in global::SPELLINGS.keys() { runtime.rename(name, global::SPELLINGS[name]); }
    for type in global::ALIGNED_VECTORS.words {
        for name in [type, "make_" + type] { runtime.rewrite([name + "_16a", name + "_32a"], name); }
    }
    set.rewrite(global::CARVEOUTS.keys(), |m| percentage(m.span()));
    set.rewrite(with_added(), |m| drop_added(m.span()));
    set.rewrite("CUctxCreateParams $name = {};", |m| drop_defaults(m));
    set.rewrite(global::LOCATED, |m| take_location(m.span()));
    set.rewrite(["cudaMemLocationTypeHost", "CU_MEM_LOCATION_TYPE_HOST"], |m| name_host(m.span()));
    set.rewrite(global::UPDATES, |m| if arguments(m.span()).len() == 3 { take_results(m.span()) });
    set.rewrite(global::UPDATE_RESULTS, |m| name_results(m.span()));
    set.rewrite(global::SWAPPED, |m| flag_swap(m.span()));
    runtime.rewrite(global::SWAPPED.map(|name| name + "($to, $from)"), "hipGraphKernelNodeCopyAttributes($from, $to)");
    set.rewrite([". requestedHandleTypes", "-> requestedHandleTypes"], |m| m.span().last.replace("requestedHandleType"));
    set.rewrite("cudaMallocHost", |m| add_flags(m.span()));
    set.rewrite(["CU_JIT_INPUT_PTX", "CU_JIT_INPUT_CUBIN", "CU_JIT_INPUT_FATBINARY"], |m| m.span().caution(
        "refused-call", "HIP's linker cannot read code for NVIDIA's GPUs", "compile this input for AMD's, with hipRTC or hipcc",
    ));
    runtime.rewrite(global::STEPWISE.keys(), |m| stepwise(m.span()));
}

/// The functions whose calls are adapted here, or else get a finding.
fn adapted() {
    with_added() + global::LOCATED + global::UPDATES + global::SWAPPED + ["cudaMallocHost"]
}

private fn with_added() {
    let stems = global::ADDED.keys();
    stems.map(|stem| "cuda" + stem) + stems.map(|stem| "cu" + stem)
}

/// The arguments of a call, or none if the name is not called.
private fn arguments(name) {
    if name.next != "(" || syntax::is_declaration(name) { [] } else { name.next.inside.arguments }
}

private fn drop_added(name) {
    let stem = name.text.sub_string(if name.text.starts_with("cuda") { 4 } else { 2 });
    let entry = global::ADDED[stem];
    let args = arguments(name);
    let added = args.get(entry[1]);
    // The flags of this one may be left out.
    let is_short = stem == "StreamUpdateCaptureDependencies" && args.len() == 4 && added.text in ["NULL", "nullptr"];
    if args.len() == entry[0] || is_short {
        if added.text in ["0", "NULL", "nullptr", "{}"] || added.first == "&" && is_only_default(added.last) {
            added.previous.to(added).replace("");
        } else {
            added.warn("unsupported-argument", "HIP's function lacks this argument, which CUDA 13 added", "drop it, if it holds only defaults");
        }
    }
    // CUDA 12 gave the longer form the plain name.
    if stem == "StreamGetCaptureInfo" && args.len() !in [0, 3] { name.mark("uses-runtime"); "hipStreamGetCaptureInfo_v2" }
}

/// Whether a variable is an empty `CUctxCreateParams` that is only ever passed to `cuCtxCreate`.
private fn is_only_default(name) {
    let everywhere = name.source.uses_of(name.text);
    let declared = everywhere.filter(|other| other.offset <= name.offset && other.previous == "CUctxCreateParams").pop();
    if declared == () || declared.next != "=" || declared.next.next != "{" || declared.next.next.next != "}" { return false; }
    usages::uses(declared).extract(1).all(|passed| passed.previous == "&" && passed.enclosing.previous == "cuCtxCreate")
}

private fn drop_defaults(m) {
    if !is_only_default(m.name) { return; }
    m.head().silence();
    m.span().remove();
}

/// ROCm 6.4 has no name for the host as a location, and the support header needs only its number.
private fn name_host(name) {
    let has_hints = syntax::once(name, "hints", || global::LOCATED.some(|hint| hint in name.source.span));
    if has_hints && name.previous != "case" && name.source.path.extension != "c" { "hipMemLocationType(2 /* the host */)" }
}

private fn take_results(name) {
    if name.source.path.extension == "c" {
        name.warn("other-arguments", "HIP's function gives its results in two arguments", "pass pointers to a node and to a `hipGraphExecUpdateResult`");
    } else {
        support::need(name, "graph_update.h");
    }
}

private fn name_results(name) {
    if name.source.path.extension == "c" { return; }
    support::need(name, "graph_update.h");
    "hip_support::GraphUpdateResults"
}

private fn flag_swap(name) {
    name.caution("other-arguments", "HIP's function takes the source first, and CUDA's the destination", "swap the two where this is called");
}

/// An overload picks the form by the argument's type, so it does no harm where the call has the old one.
private fn take_location(name) {
    let args = arguments(name);
    if args.len() < 4 { return; }
    let source = name.source;
    let has_locations = syntax::once(name, "locations", || "cudaMemLocation" in source.span || "CUmemLocation" in source.span);
    if args.len() == 4 && !has_locations && !args.some(|value| value.first == "{") { return; }
    if source.path.extension == "c" {
        name.warn("unsupported-argument", "HIP's function takes a device's number, and no location", "pass the location's `id`, and no flags");
    } else {
        support::need(name, "memory_location.h");
    }
}

/// Only C++ can leave out the flags of `hipHostMalloc`.
private fn add_flags(name) {
    let args = arguments(name);
    if args.len() == 2 && name.source.path.extension in ["c", "h"] { args[1].insert_after(", 0"); }
}

/// The support header is C++, so in C the name table reports these.
private fn stepwise(name) {
    if name.source.path.extension == "c" || name.next != "(" || syntax::is_declaration(name) { return; }
    support::need(name, "stepwise_launch.h");
    "stepwise::" + global::STEPWISE[name.text]
}

private fn percentage(name) {
    global::CARVEOUTS[name.text]
}
