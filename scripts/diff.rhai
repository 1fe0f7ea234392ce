//! Compare the kernels of two builds, regressions first.
//!
//! A regression is more spills, more scratch, a new dynamic stack or lower occupancy. A kernel that
//! also got better in one of these is shown as mixed, and still fails --check.
//!
//! Group: Examine binaries and installs
//! Example: rhoc diff old/libfoo.so new/libfoo.so
import "rocm/diff" as diff;
import "rocm/diff/lost" as lost;
import "rocm/gate" as gate;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;

fn cli() {
    command()
        .positional("before", "OLD", "The earlier binary or folder")
        .positional("after", "NEW", "The later binary or folder")
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("new-target", "TARGET", "Compare OLD's code for the one --target with NEW's code for this GPU")
        .option("kernel", "NAME", "Only the kernels with this in their name")
        .flag("code", "Also show how each kernel's instructions changed; this needs LLVM's decoder")
        .option("where", "EXPR", "Only the kernels for which this holds, such as 'new_vgprs > old_vgprs + 8'").many()
        .flag("check", "Exit with status 1 if a GPU target is lost, or if a kernel regressed or, with --where, matches")
        .table_format()
}

fn main(args) {
    if args.code && args.format != "table" { throw error("usage", "--code prints text, so it takes no --format"); }
    let all = compared(args);
    let tested = if args.where.is_empty { all } else { kernels::with_short_names(all) };
    let rows = if args.where.is_empty { all.filter("change != 'same'") } else { gate::matching(tested, args.where) };

    if args.format != "table" {
        rows.select(all.names.filter(|name| name != "old_file")).show(args.format);
    } else {
        if rows.len > 0 { print(`${diff::describe(rows, all)}${"\n"}`); }
        print(diff::summary(all));
        if args.code {
            import "rocm/diff/listings" as listings;
            listings::show(rows, if args.new_target != () { [args.target[0], args.new_target] });
        }
    }
    if !args.check { return; }

    let paired = tested.filter("change != 'added' && change != 'removed'");
    if paired.len == 0 && args.where.is_empty {
        throw error("nothing-checked", "no kernel is in both builds for the same target").at(args.after);
    }
    gate::report_undecided(paired, args.where, diff::RESOURCES.map(|it| `old_${it.name}`) + diff::RESOURCES.map(|it| `new_${it.name}`));
    let failures = if args.where.is_empty { rows.filter("change", "regressed") } else { rows };
    gate::report_failures(diff::in_words(failures), "kernel-changed", |row| explain(row));

    let has_failed = failures.len > 0;
    for row in if args.new_target == () { lost::targets(all, args.after) } else { [] } {
        let finding = warning("lost-target", `the earlier build has code for ${row.target}, and this one has none`).at(row.file)
            .help("if that is meant, pass over it with --allow lost-target, or choose GPUs with --target");
        report(finding);
        has_failed = has_failed || !finding.is_allowed;
    }
    if has_failed { 1 }
}

private fn compared(args) {
    if args.new_target != () && args.target.len != 1 { throw error("usage", "--new-target needs one --target, for OLD"); }
    let rows = if args.new_target == () {
        diff::compare(args.before, args.after, args.target, args.check)
    } else {
        diff::across(args.before, args.target[0], args.after, args.new_target, args.check)
    };
    let part = args.kernel ?? return rows;
    let chosen = rows.with_column("fits", ["name", "demangled"], |name, demangled| kernel_names::fit(part, name, demangled) != ())
        .filter("fits");
    if chosen.len == 0 { throw error("no-such-kernel", `no kernel has "${part}" in its name`).help("`rhoc kernels` lists them"); }
    chosen.select(rows.names)
}

private fn explain(row) {
    `kernel ${row.demangled} for ${row.target}: ${row.change}${if row.resources != "" { `, ${row.resources}` }}`
}
