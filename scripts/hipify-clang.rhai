//! Stand in for hipify-clang.
//!
//! This is `rhoc hipify-perl`, except that FILE goes to FILE.hip.
//!
//! Group: Convert CUDA, and rewrite C++
//! Example: rhoc hipify-clang kernel.cu -o-dir=converted
import "hipify/command" as command;
import "rewrite/run" as run;

fn cli() {
    command::options(run::inputs().also_writes("paths", "{path}.hip"))
}

fn main(args) {
    // Build scripts call this link on code that was written for it, and so minds its own warps.
    args.warps = args.warps ?? "native";
    let to = command::destination(args);
    if to.mode == "stdout" && args.output == () && "-" !in args.paths {
        to = #{ mode: "files", is_forced: args.force, place: |job| job.path.with_suffix(".hip") };
    } else if to.mode == "port" && !args.paths.some(|path| fs::is_folder(path)) {
        let folder = to.port.folder;
        // Files of one name from different folders must not land on each other.
        let names = args.paths.map(|path| path.name);
        names.sort();
        names.dedup();
        let is_flat = names.len() == args.paths.len();
        to = #{ mode: "files", is_forced: args.force, place: |job| folder.join(if is_flat { job.path.name } else { job.relative }).with_suffix(".hip") };
    }
    command::run(args, to, "clang")
}
