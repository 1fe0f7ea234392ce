//! Compare the kernels of two builds, regressions first.
//!
//! A regression is more spills, more scratch or lower occupancy.
import "rocm/diff" as diff;

fn cli() {
    command()
        .positional("before", "OLD", "The earlier binary or folder")
        .positional("after", "NEW", "The later binary or folder")
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("where", "EXPR", "Only the kernels for which this holds, such as 'new_vgprs > old_vgprs + 8'").many()
        .flag("check", "Exit with status 1 if a kernel regressed or, with --where, if any matches")
        .table_format()
}

fn main(args) {
    let all = diff::compare(args.before, args.after, args.target);
    let rows = if args.where.is_empty { all.filter("change != 'same'") } else { all };
    for condition in args.where { rows = rows.filter(condition); }

    if args.format != "table" {
        rows.show(args.format);
    } else {
        if rows.len > 0 { print(`${diff::describe(rows, all)}${"\n"}`); }
        print(diff::summary(all));
    }
    let failures = if args.where.is_empty { rows.having("change", "regressed") } else { rows };
    if args.check && failures.len > 0 { 1 }
}
