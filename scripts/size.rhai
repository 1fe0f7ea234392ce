//! Show where the bytes of binaries and folders are, by GPU and by file.
//!
//! `stored` is what is on the disk, and `unpacked` what it is once decompressed. `prune_saves` is about
//! what `rhoc prune` would save by keeping that target alone.
//!
//! Group: Examine binaries and installs
//! Example: rhoc size /opt/rocm
import "rocm/sizes" as sizes;

const LARGEST = 10;

fn cli() {
    command()
        .positional("paths", "PATH", "Libraries, programs, archives, bundles, packages or folders").many()
        .option("by", "WHAT", "Show one whole table: a row per target, per file, or per file and target").choices(["target", "file", "both"])
        .table_format()
}

fn main(args) {
    let found = sizes::of(args.paths);
    let rows = switch args.by {
        "file" => sizes::by_file(found),
        "both" => found.select(["file", "target", "stored", "unpacked"]),
        _ => sizes::by_target(found),
    };
    if args.format != "table" { return rows.show(args.format); }
    sizes::readable(rows).show("table");
    if args.by != () { return; }

    let files = sizes::by_file(found);
    let count = files.len - 1;
    if count < 2 { return; }
    print("");
    sizes::readable(files.take(min(count, global::LARGEST))).show("table");
    if count > global::LARGEST { console::message(`These are the largest of ${count} files; --by file lists them all.`); }
}
