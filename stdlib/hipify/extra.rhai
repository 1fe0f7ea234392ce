//! Your own rules for every run. A file `hipify/extra.rhai` in your library takes the place of this one.

fn rules(set) {
    // set.rename("cudaNewCall", "hipNewCall");
    // set.include("cuda_new.h", "hip/hip_new.h");
    // set.rewrite("cudaOldCall", |m| m.span().warn("old-call", "HIP lacks this", "use `hipNewCall`"));
}
