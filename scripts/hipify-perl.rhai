//! The same as hipify with --warps native, for a link that stands in for hipify-perl.
import "hipify" as hipify;

fn cli() {
    hipify::cli()
}

fn main(args) {
    // Build scripts call this link on code that was written for it, and so minds its own warps.
    args.warps = args.warps ?? "native";
    hipify::main(args)
}
