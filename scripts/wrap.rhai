//! Generate a tracer for the library behind a C header.
//!
//! `make -C DIR` builds it, and `LD_PRELOAD=DIR/libtrace.so PROGRAM` prints each call. It reads:
//!
//!   RHOC_TRACE_FILTER   which functions, such as 'sqlite3_*,-*_mutex_*'
//!   RHOC_TRACE_FORMAT   lines, summary or perfetto
//!   RHOC_TRACE_OUTPUT   a file to add to, in place of standard error
//!   RHOC_TRACE_STRINGS  how many bytes of a string to show, in place of 64
//!
//! Group: Trace and profile
//! Example: rhoc wrap /usr/include/zlib.h --out-dir ztrace

import "rewrite/generated" as generated;
import "trace/header" as header;
import "trace/tracer" as tracer;

fn cli() {
    let line = command()
        .positional("header", "HEADER", "The header whose functions are traced")
        .option("out-dir", "DIR", "The folder for the tracer's sources").short("o").required().writes()
        .flag("link-time", "Trace a static library, with the linker's --wrap");
    header::with_options(generated::with_force(line))
}

fn main(args) {
    let source = header::locate(fs::path(args.header), args);
    tracer::write(source, fs::path(args.out_dir), args.link_time, args.force);
}
