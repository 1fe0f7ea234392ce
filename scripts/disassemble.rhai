//! Show the instructions of kernels, with their labels, loops and spills.
//!
//! This needs LLVM's decoder, in ROCm's libamd_comgr or in libLLVM. RHOC_DECODER can name the library.
//!
//! Group: Examine binaries and installs
//! Example: rhoc disassemble libfoo.so --target gfx90a --kernel gemm
import "prompt/page" as page;
import "rocm/binary" as binary;
import "rocm/code" as code;
import "rocm/code/listing" as listing;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("kernel", "NAME", "Only the kernels and functions with this name, or with this in their name")
        .flag("source", "Show the file and line of each instruction, for code that was compiled with -g")
        .option("format", "FORMAT", "A listing that assembles, or a row per instruction")
        .choices(["text", "table", "tsv", "csv", "json"]).defaults_to("text")
}

fn main(args) {
    if args.format in ["tsv", "csv"] { table::of(columns(args), []).show(args.format); }
    if args.format == "json" { console::write("["); }
    let shown = binary::map_objects(args.files, args.target, |found, image| show(found, image, args)).filter(|it| it != ());
    if args.format == "json" { print("\n]"); }

    if args.kernel != () && shown.is_empty {
        throw error("no-such-kernel", `no kernel has "${args.kernel}" in its name`).help("`rhoc kernels` lists them");
    }
    if args.source && !shown.is_empty && !shown.some(|it| it.has_lines) {
        report(warning("no-source-lines", "this code has no line table").help("compile it with -g or -gline-tables-only, and link it"));
    }
}

private fn columns(args) {
    let lines = if args.source { ["source", "line"] } else { [] };
    if args.format == "table" { return ["target"] + code::COLUMNS + lines + ["kernel"]; }
    ["file", "target", "kernel", "name"] + code::COLUMNS + lines
}

/// Prints what was asked for of one code object. If there is any, says whether it `has_lines`.
private fn show(found, image, args) {
    let chosen = if args.kernel == () { code::routines(found) } else { code::named(found, args.kernel) ?? return };
    let lines = if args.source { code::source_lines(found) };
    if args.format == "text" { print(`// ${image.target} in ${image.file}${if image.place != "" { `, ${image.place}` }}`.printable()); }
    let tables = code::map_batches(found, chosen, |rows, batch| {
        let rows = if lines == () { rows } else { rows.join_floor(lines, "address") };
        if args.format == "text" { return listing::show(rows, batch, found.elf.bytes); }
        let names = kernels::with_short_names(batch.demangle("demangled", "name")).select(["routine", "kernel", "name"]);
        rows = rows.join(names, "routine").with_column("file", image.file).with_column("target", image.target).select(columns(args));
        if args.format == "table" { rows } else { rows.show_rows(args.format) }
    });
    if args.format == "table" { page::in_full(kernel_names::for_people(table::concat(tables))); }
    #{ has_lines: lines?.len > 0 }
}
