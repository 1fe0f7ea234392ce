//! Put edited code objects back into a library, a program, an object, a static archive or a bundle.
//!
//! Each object takes the place of the one that has its target and its kernels, and may be larger.
//! Nothing is written unless every object passes `rhoc verify`.
//!
//! Group: Make and change binaries
//! Example: rhoc replace libfoo.so edited.hsaco -o libfoo-edited.so
import "rocm/repack" as repack;
import "rocm/replacement" as replacement;

fn cli() {
    command()
        .positional("library", "LIBRARY", "The binary that the code objects came from")
        .positional("objects", "OBJECT", "Code objects, such as `rhoc build` writes").many()
        .option("output", "FILE", "The file to write").short("o").required().writes()
        .option("bundle", "N", "The bundle to put them in, as `rhoc unpack` counts, if several fit").integer()
        .flag("force", "Write over a file that was not made from LIBRARY")
        .table_format()
}

fn main(args) {
    repack::check_output(args.output, [args.library] + args.objects, args.force);
    let how = #{ file: fs::read(args.library), keep: [], compress: false, swaps: #{} };
    if attempt(args.library, || repack::rewritten(how) == ()) == () { return 2; }

    let rows = [];
    for path in args.objects {
        let place = attempt(path, || replacement::place_of(path, how.file, args.bundle)) ?? return 2;
        if place.key in how.swaps { throw error("duplicate-target", "an earlier object replaces the same one as this").at(path); }
        how.swaps[place.key] = place.bytes;
        rows.push([path, place.bundle, place.target, place.before, place.bytes.len]);
    }
    let is_written = attempt(args.library, || {
        let contents = repack::rewritten(how) ?? throw error("not-understood", "these bundles are nested too deep to be changed");
        repack::write(args.output, contents, args.library, how);
        true
    });
    if is_written == () { return 2; }
    table::of(["object", "bundle", "target", "before", "after"], rows).show(args.format);
}
