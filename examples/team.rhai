fn rules(set) {
    set.rename("CHECK", "ACME_HIP_CHECK");
    set.rewrite("cudaMalloc($pointer, $size)", "acme_alloc($pointer, $size)");
    set.rewrite("std::printf($args...)", |m| m.head().warn("no-printf", "we log instead", "use acme_log"));
    set.include("check.h", "acme/check.h");
    set.keep("cudaGetLastError");
    set.disable("strings");
}
