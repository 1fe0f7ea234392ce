//! Functions, types and constants: the tables in `names/`.
import "hipify/calls" as calls;

// Each table, with the name that findings give it. The runtime header declares the `core` ones.
const LIBRARIES = [
    #{ table: "runtime", title: "the CUDA runtime", is_core: true },
    #{ table: "driver",  title: "the CUDA driver",  is_core: true },
    #{ table: "device",  title: "CUDA's device library", is_core: false },
    #{ table: "complex", title: "cuComplex", is_core: false },
    #{ table: "rtc",     title: "NVRTC",     is_core: false },
    #{ table: "blas",    title: "cuBLAS",    is_core: false },
    #{ table: "fft",     title: "cuFFT",     is_core: false },
    #{ table: "rand",    title: "cuRAND",    is_core: false },
    #{ table: "solver",  title: "cuSOLVER",  is_core: false },
    #{ table: "sparse",  title: "cuSPARSE",  is_core: false },
    #{ table: "tensor",  title: "cuTENSOR",  is_core: false },
    #{ table: "dnn",     title: "cuDNN",     is_core: false },
    #{ table: "cub",     title: "CUB",       is_core: false },
    #{ table: "nccl",    title: "NCCL",      is_core: false },
    #{ table: "nvtx",    title: "NVTX",      is_core: false },
];

// Types that people also name variables after.
const ALSO_VARIABLES = "cudaError cudaDataType cublasStatus cufftResult curandStatus";

fn rules(set, roc) {
    for library in global::LIBRARIES {
        // MIOpen is cuDNN's only counterpart.
        let columns = if roc || library.table == "dnn" { ["roc", "hip"] } else { ["hip"] };
        let title = library.title;
        let file = `hipify/names/${library.table}.tsv`;
        let marked = if library.is_core { set.marking("uses-runtime") } else { set };
        marked.written_at(file, 0).rename_all(library::read(file), columns, |name, row| unsupported(name, row, title));
    }
    // `cudaError_t cudaError;` must not become `hipError_t hipError_t;`.
    set.rewrite(global::ALSO_VARIABLES.words, |m| keep_variable(m.span()));
}

/// Keeps a name where it declares a variable, and wherever it is no type after that.
private fn keep_variable(name) {
    let label = "variable " + name.text;
    if name.previous.text.ends_with("_t") || name.previous.text in ["auto", "int"] {
        name.previous.mark(label);
    } else if !name.source.has_mark(label) || name.next.kind == "identifier" || name.next.text in ["*", "&"] {
        return;
    }
    name.keep();
}

private fn unsupported(name, row, title) {
    // A project that supplies a missing intrinsic has made the name its own.
    if row.note == "device" && name.next == "(" && calls::is_declaration(name) { return name.source.keep(name.text); }
    let help = if row.roc != "" {
        "`--roc` converts it, to `" + row.roc + "`"
    } else {
        "write this part another way, or map the name to your own with `--rules`"
    };
    name.warn("unsupported-name", "`" + name.text + "` of " + title + " has no HIP counterpart", help);
}
