//! The same as hipify, for a link that stands in for hipify-perl.
import "hipify" as hipify;

fn cli() {
    hipify::cli()
}

fn main(args) {
    hipify::main(args)
}
