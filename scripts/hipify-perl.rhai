//! Stand in for hipify-perl.
//!
//! This is `rhoc hipify --warps native`. A link to rhoc that is called hipify-perl runs it too.
//!
//! Group: Convert CUDA, and rewrite C++
//! Example: rhoc hipify-perl -inplace -print-stats kernel.cu
import "hipify" as hipify;

fn cli() {
    hipify::cli()
}

fn main(args) {
    // Build scripts call this link on code that was written for it, and so minds its own warps.
    args.warps = args.warps ?? "native";
    hipify::main(args)
}
