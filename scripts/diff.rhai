//! Compare the kernels of two builds, regressions first.
//!
//! A regression is more spills, more scratch, a new dynamic stack or lower occupancy.
import "rocm/diff" as diff;
import "rocm/diff/lost" as lost;
import "rocm/gate" as gate;
import "rocm/kernels" as kernels;

fn cli() {
    command()
        .positional("before", "OLD", "The earlier binary or folder")
        .positional("after", "NEW", "The later binary or folder")
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("where", "EXPR", "Only the kernels for which this holds, such as 'new_vgprs > old_vgprs + 8'").many()
        .flag("check", "Exit with status 1 if a GPU target is lost, or if a kernel regressed or, with --where, matches")
        .table_format()
}

fn main(args) {
    let all = diff::compare(args.before, args.after, args.target, args.check);
    let rows = all.filter("change != 'same'");
    if !args.where.is_empty { rows = gate::matching(kernels::with_short_names(all), args.where); }

    if args.format != "table" {
        rows.select(all.names.filter(|name| name != "old_file")).show(args.format);
    } else {
        if rows.len > 0 { print(`${diff::describe(rows, all)}${"\n"}`); }
        print(diff::summary(all));
    }
    if !args.check { return; }

    let paired = all.filter("change != 'added' && change != 'removed'");
    if paired.len == 0 && args.where.is_empty {
        throw error("nothing-checked", "no kernel is in both builds for the same target").at(args.after);
    }
    gate::report_undecided(paired, args.where, diff::RESOURCES.map(|it| `old_${it.name}`) + diff::RESOURCES.map(|it| `new_${it.name}`));
    let failures = if args.where.is_empty { rows.filter("change", "regressed") } else { rows };
    gate::report_failures(diff::in_words(failures), "kernel-changed", |row| explain(row));

    let has_failed = failures.len > 0;
    for row in lost::targets(all, args.after) {
        let finding = warning("lost-target", `the earlier build has code for ${row.target}, and this one has none`).at(row.file)
            .help("if that is meant, pass over it with --allow lost-target, or choose GPUs with --target");
        report(finding);
        has_failed = has_failed || !finding.is_allowed;
    }
    if has_failed { 1 }
}

private fn explain(row) {
    `kernel ${row.demangled} for ${row.target}: ${row.change}${if row.resources != "" { `, ${row.resources}` }}`
}
