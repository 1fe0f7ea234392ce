//! List each kernel with its registers, memory, spills and occupancy.
//!
//! To fail a build that spills: rhoc kernels libfoo.so --where 'vgpr_spills > 0' --check
import "rocm/kernels" as kernels;

const FOR_PEOPLE = [
    "target", "vgprs", "agprs", "sgprs", "lds", "scratch", "vgpr_spills", "sgpr_spills", "occupancy",
    "limit", "demangled",
];
const FOR_PROGRAMS = [
    "file", "target", "name", "demangled", "vgprs", "agprs", "sgprs", "lds", "scratch", "vgpr_spills",
    "sgpr_spills", "kernarg", "wavefront", "code_size", "occupancy", "limit",
];

fn cli() {
    let names = kernels::COLUMNS.column("name").join(", ");
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("columns", "NAMES", `The columns to show, of: ${names}; or metadata keys, such as .language`).list()
        .option("where", "EXPR", "Only the rows for which this holds, such as 'vgprs > 128 && name ~ \"gemm\"'").many()
        .option("sort", "NAMES", "Sort by these columns; -NAME puts the largest first").list().may_start_with_dash()
        .flag("check", "Exit with status 1 if --where matches a kernel")
        .table_format()
}

fn main(args) {
    if args.check && args.where.is_empty {
        throw error("usage", "--check needs a condition").help("add one, such as --where 'vgpr_spills > 0'");
    }
    let shown = if args.columns.is_empty { default_columns(args) } else { args.columns.map(|name| name.trimmed()) };
    let needed = shown + args.sort.map(|key| table::sort_column(key));
    for condition in args.where { needed += table::columns_in(condition); }

    let rows = kernels::list(args.files, args.target, needed);
    if args.check && rows.len == 0 { throw error("no-kernels", "there are no kernels to check"); }
    for condition in args.where { rows = rows.filter(condition); }
    if !args.sort.is_empty { rows = rows.sorted(args.sort); }
    rows.select(shown).show(args.format);
    if args.check && rows.len > 0 { 1 }
}

private fn default_columns(args) {
    if args.format != "table" { return global::FOR_PROGRAMS; }
    let several_files = args.files.len > 1 || fs::is_folder(args.files[0]);
    if several_files { ["file"] + global::FOR_PEOPLE } else { global::FOR_PEOPLE }
}
