//! Generate roctracer's wrappers for the KFD library, from hsakmt.h.
//!
//! Writes ROOT/inc/kfd_prof_str.h and ROOT/src/kfd/kfd_wrapper.cpp. If the first exists already,
//! its API IDs are kept and new functions are numbered after them.

import "trace/header" as header;
import "trace/kfd" as kfd;

fn cli() {
    let line = command()
        .positional("root", "ROOT", "roctracer's source folder").writes()
        .positional("folder", "INCLUDE_DIR", "The folder that holds hsakmt.h");
    header::with_options(line)
}

fn main(args) {
    // The macro is empty on Linux. With it defined, hsakmt.h can be read even on its own.
    args.define.insert(0, "HSAKMTAPI=");
    args.include_dir.push(args.folder);
    let source = header::locate(fs::path(args.folder).join("hsakmt.h"), args);
    for file in kfd::files(source, args.root) {
        print(`Generating "${file.path}"`);
        fs::write(file.path, file.text);
    }
}
