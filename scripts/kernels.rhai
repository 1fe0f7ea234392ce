//! List each kernel with its registers, memory, spills and occupancy.
//!
//! Group: Examine binaries and installs
//! Example: rhoc kernels libfoo.so --target gfx942 --sort -vgprs
//! Example: rhoc kernels libfoo.so --where 'vgpr_spills > 0' --check
import "rocm/gate" as gate;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;

const FOR_PEOPLE = [
    "target", "vgprs", "agprs", "sgprs", "lds", "scratch", "vgpr_spills", "sgpr_spills", "occupancy",
    "limit", "demangled",
];
const FOR_PROGRAMS = [
    "file", "target", "name", "demangled", "vgprs", "agprs", "sgprs", "lds", "scratch", "vgpr_spills",
    "sgpr_spills", "kernarg", "wavefront", "code_size", "occupancy", "limit",
];
// Without launch bounds, the compiler plans for a workgroup of 1,024. That leaves 64 VGPRs or more on
// any GPU, so a kernel that spills with far fewer is held back by something else.
const UNBOUNDED = "vgpr_spills > 0 && workgroup == 1024 && vgprs > 56";

fn cli() {
    let names = kernels::COLUMNS.column("name").join(", ");
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("columns", "NAMES", `The columns to show, of: ${names}; or metadata keys, such as .language or .args[0].size`).list()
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
    let needed = shown;
    for key in args.sort { needed += table::columns_in(key); }
    let tested = [];
    for condition in args.where { tested += table::columns_in(condition).filter(|name| name !in tested); }
    if args.check { needed += ["file", "target"] + if console::is_for_people() { [] } else { ["demangled"] }; }

    if args.format != "table" && args.sort.is_empty && !args.check { return stream(args, shown, tested); }
    let may_hint = args.format == "table" && console::is_for_people() && (needed + tested).some(|name| name.ends_with("spills"));
    if may_hint { needed += table::columns_in(global::UNBOUNDED); }
    let all = kernels::list(args.files, args.target, needed + tested, args.check);
    if args.check && all.len == 0 { throw error("no-kernels", "there are no kernels to check").at(args.files[0]); }
    let rows = gate::matching(all, args.where);
    if !args.sort.is_empty { rows = rows.sorted(args.sort); }
    let listed = rows.select(shown);
    (if args.format == "table" { kernel_names::for_people(listed) } else { listed }).show(args.format);
    if may_hint { hint_at_bounds(rows.filter(global::UNBOUNDED).len); }
    if !args.check { return; }

    gate::report_undecided(all, args.where, kernels::FIGURES);
    let condition = args.where.join(" and ");
    gate::report_failures(rows, "kernel-matches", |row| explain(row, condition, tested));
    if rows.len > 0 { 1 }
}

/// Prints each bundle's rows as they come, since those of a whole install would fill much memory.
private fn stream(args, shown, tested) {
    let header = kernels::list([], [], shown + tested).select(shown);
    if args.format == "json" { console::write("["); } else { header.show(args.format); }
    let counts = kernels::map_tables(args.files, args.target, shown + tested, false, |all| {
        let rows = gate::matching(all, args.where);
        rows.select(shown).show_rows(args.format);
        rows.len
    });
    if args.format == "json" { print(if counts.all(|count| count == 0) { "]" } else { "\n]" }); }
}

private fn hint_at_bounds(count) {
    if count == 0 { return; }
    let subject = if count == 1 { "1 kernel spills and allows" } else { `${count} kernels spill and allow` };
    console::message(`${subject} blocks of 1,024 threads, the default. A smaller __launch_bounds__ frees registers, but may cost occupancy.`);
}

private fn explain(row, condition, tested) {
    let cells = tested.map(|name| `${name} is ${row[name] ?? "empty"}`).join(", ");
    `kernel ${row.demangled} for ${row.target} meets ``${condition}``: ${cells}`
}

private fn default_columns(args) {
    if args.format != "table" { return global::FOR_PROGRAMS; }
    let several_files = args.files.len > 1 || fs::is_folder(args.files[0]);
    if several_files { ["file"] + global::FOR_PEOPLE } else { global::FOR_PEOPLE }
}
