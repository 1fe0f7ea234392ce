//! Names of the libraries that AMD's lack, and that another name or a support header can stand in for.
import "hipify/support" as support;

// Each support header, with the names that it defines.
export const HEADERS = #{
    "cub_macros.h": `CubDebugExit CUB_MAX CUB_MIN CUB_QUOTIENT_FLOOR CUB_QUOTIENT_CEILING CUB_ROUND_UP_NEAREST CUB_ROUND_DOWN_NEAREST`,
    "nvtx_names.h": `nvtxNameCudaDeviceA nvtxNameCudaEventA nvtxNameCudaStreamA nvtxNameCuContextA nvtxNameCuDeviceA
        nvtxNameCuEventA nvtxNameCuStreamA nvtxNameCategoryA nvtxNameOsThreadA`,
    "nvtx_events.h": `nvtxEventAttributes_t nvtxMarkEx nvtxRangePushEx nvtxRangeStartEx NVTX_VERSION NVTX_EVENT_ATTRIB_STRUCT_SIZE
        NVTX_COLOR_UNKNOWN NVTX_COLOR_ARGB NVTX_MESSAGE_TYPE_ASCII`,
};

// The calls of NVTX that become calls of ROCTX's library.
export const NVTX_CALLS = `
    nvtxMark nvtxMarkA nvtxMarkEx nvtxRangePush nvtxRangePushA nvtxRangePushEx nvtxRangePop
    nvtxRangeStart nvtxRangeStartA nvtxRangeStartEx nvtxRangeEnd
`;

fn rules(set) {
    let file = "hipify/libraries/counterparts.tsv";
    let columns = if set.options.roc { ["roc", "hip"] } else { ["hip"] };
    set.written_at(file, 0).rename_all(library::read(file), columns, |name, row| ());
    for header in global::HEADERS.keys() {
        let name = header;
        set.rewrite(global::HEADERS[header].words, |m| supply(m.span(), name));
    }
    set.mark(global::NVTX_CALLS.words, "calls-nvtx");
    set.finish("calls-nvtx", |source| spare_library(source));
}

/// NVTX 3 is all in its headers, so a build that uses it links no library for it.
private fn spare_library(source) {
    let project = source.file.project;
    let files = project.reached(project.reaching([source.file]));
    if files.some(|file| file.includes.some(|include| include.name.starts_with("nvtx3/"))) {
        for name in source.marked("calls-nvtx") { support::need(name, "nvtx_unlinked.h"); }
    }
}

/// The name stays, and returning it stops the name table from reporting it.
private fn supply(name, header) {
    support::need(name, header);
    name.text
}
