//! CUDA's functions, types and constants: the tables in `hipify/names/`.
import "hipify/syntax" as syntax;

// The name tables, with what findings call each.
export const LIBRARIES = #{
    runtime: "the CUDA runtime", driver: "the CUDA driver", device: "CUDA's device library", complex: "cuComplex",
    rtc: "NVRTC", blas: "cuBLAS", fft: "cuFFT", rand: "cuRAND", solver: "cuSOLVER", sparse: "cuSPARSE",
    tensor: "cuTENSOR", dnn: "cuDNN", cub: "CUB", nccl: "NCCL", nvtx: "NVTX",
};

// Types that people also name variables after.
export const ALSO_VARIABLES = "cudaError cudaDataType cublasStatus cufftResult curandStatus";

// Words of CUDA that the name table lacks, each with what to do instead.
export const UNLISTED = #{
    __cluster_dims__: "AMD GPUs have no clusters: exchange the data through global memory",
    __maxnreg__: "use `__attribute__((amdgpu_num_vgpr(N)))`",
};

// Types whose HIP names are typedefs, which cannot follow `struct` or `enum`, by what their tags add to those names.
export const TAGS = #{
    "_%": "cudaGraphicsResource CUgraphicsResource_st",
    "%_t": "cudaLaunchParams",
    "%_enum": "cudaExternalMemoryHandleType cudaExternalSemaphoreHandleType",
    "%_st": `cudaExternalMemoryBufferDesc cudaExternalMemoryHandleDesc cudaExternalMemoryMipmappedArrayDesc
        cudaExternalSemaphoreHandleDesc cudaExternalSemaphoreSignalParams cudaExternalSemaphoreWaitParams`,
};

fn rules(set) {
    for table in global::LIBRARIES.keys() {
        let title = global::LIBRARIES[table];
        // MIOpen is cuDNN's only counterpart.
        let columns = if set.options.roc || table == "dnn" { ["roc", "hip"] } else { ["hip"] };
        let file = `hipify/names/${table}.tsv`;
        let marked = if table in ["runtime", "driver"] { set.marking("uses-runtime") } else { set };
        marked.written_at(file, 0).rename_all(library::read(file), columns, |name, row| flag_missing(title, name, row));
    }
    set.rewrite(global::ALSO_VARIABLES.words, |m| keep_variable(m.span()));
    for form in global::TAGS.keys() {
        let tag = form;
        set.rewrite(global::TAGS[form].words, |m| name_tag(m.span(), tag));
    }
    set.rewrite(global::UNLISTED.keys(), |m| flag_unlisted(m.span()));
}

/// Keeps a name where it declares a variable, and wherever it is no type after that.
/// `cudaError_t cudaError;` must not become `hipError_t hipError_t;`.
private fn keep_variable(name) {
    let label = "variable " + name.text;
    if name.previous.text.ends_with("_t") || name.previous.text in ["auto", "int"] {
        name.previous.mark(label);
    } else if !name.source.has_mark(label) || name.next.kind == "identifier" || name.next.text in ["*", "&"] {
        return;
    }
    name.keep();
}

private fn name_tag(name, form) {
    let renamed = name.source.rules.renamed(name.text) ?? "";
    if name.previous.text !in ["struct", "enum"] || !renamed.starts_with("hip") { return; }
    name.mark("uses-runtime");
    form.replaced("%", renamed)
}

/// Reports a name whose `row` in the table of the library `title` has no counterpart.
private fn flag_missing(title, name, row) {
    // A project that supplies a missing intrinsic has made the name its own.
    if row.note == "device" && name.next == "(" && syntax::is_declaration(name) { return name.source.keep(name.text); }
    // HIP never gives this value, so only the label has to go, unless `[[fallthrough]];` needs it.
    if name.previous == "case" && name.next == ":" && row.roc == "" && name.next.next != "}" && name.previous.previous.previous != "]" {
        name.previous.to(name.next).replace(`/* HIP has no ${name.text}: */`);
        return;
    }
    let help = if row.roc != "" {
        "`--roc` converts it, to `" + row.roc + "`"
    } else {
        "write this part another way, or map the name to your own with `--rules`"
    };
    let message = "`" + name.text + "` of " + title + " has no HIP counterpart";
    if name.keyword in ["if", "elif", "ifdef", "ifndef"] {
        name.caution("unsupported-name", message + ", so this test takes it as undefined", "choose the branch that AMD needs");
    } else {
        name.warn("unsupported-name", message, help);
    }
}

private fn flag_unlisted(word) {
    word.warn("unsupported-name", "`" + word.text + "` has no HIP counterpart", global::UNLISTED[word.text]);
}
