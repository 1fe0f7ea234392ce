//! What changed in the kernels of two builds.

import "rocm/kernels" as kernels;

// The resources that are compared. `worse` is the sign of a change that is a regression; where it
// is 0, a change matters only through its effect on the others.
export const RESOURCES = [
    #{ name: "vgpr_spills", worse: 1 },
    #{ name: "sgpr_spills", worse: 1 },
    #{ name: "scratch",     worse: 1 },
    #{ name: "occupancy",   worse: -1 },
    #{ name: "vgprs",       worse: 0 },
    #{ name: "agprs",       worse: 0 },
    #{ name: "sgprs",       worse: 0 },
    #{ name: "lds",         worse: 0 },
    #{ name: "kernarg",     worse: 0 },
    #{ name: "wavefront",   worse: 0 },
];

// The kinds of change, in the order in which they are listed.
export const CHANGES = ["regressed", "removed", "added", "improved", "changed", "same"];

/// A row per kernel and target in either build: `change`, `target`, `name`, `demangled`, then each
/// resource and the code size as `old_NAME` and `new_NAME`. Regressions come first.
fn compare(before, after, wanted) {
    let keys = ["target", "name"];
    let older = side(before, wanted, "old");
    let newer = side(after, wanted, "new");
    let rows = table::concat([older.select(keys), newer.select(keys)]).group(keys, [])
        .join(older, keys).join(newer, keys);

    let worse = [];
    let better = [];
    let different = [];
    let columns = [];
    for resource in global::RESOURCES {
        let was = `old_${resource.name}`;
        let now = `new_${resource.name}`;
        worse.push(`(${now} - ${was}) * ${resource.worse} > 0`);
        better.push(`(${now} - ${was}) * ${resource.worse} < 0`);
        different.push(`${now} < ${was} || ${now} > ${was}`);
        columns += [was, now];
    }
    let changes = global::CHANGES;
    rows.compute("worse", worse.join(" || "))
        .compute("better", better.join(" || "))
        .compute("different", different.join(" || "))
        .derive("change", ["old_copies", "new_copies", "worse", "better", "different"],
            |was, now, worse, better, different| classify(was, now, worse, better, different))
        .derive("rank", "change", |kind| changes.index_of(kind))
        .compute("more_spills", "(new_vgpr_spills - old_vgpr_spills) ?? 0")
        .compute("fewer_waves", "(old_occupancy - new_occupancy) ?? 0")
        .sorted(["rank", "-more_spills", "-fewer_waves"])
        .demangle("demangled", "name")
        .select(["change", "target", "name", "demangled"] + columns + ["old_code_size", "new_code_size"])
}

private fn classify(old_copies, new_copies, worse, better, different) {
    if old_copies == () { return "added"; }
    if new_copies == () { return "removed"; }
    if worse { "regressed" } else if better { "improved" } else if different { "changed" } else { "same" }
}

/// One build's kernels. A kernel that several objects hold counts once, at its worst.
private fn side(path, wanted, prefix) {
    let resources = global::RESOURCES + [#{ name: "code_size", worse: 0 }];
    let rows = kernels::list([path], wanted, ["target", "name"] + resources.map(|resource| resource.name));
    if rows.len == 0 { throw error("no-kernels", "there are no kernels here to compare").at(path); }
    let worst = resources.map(|it| `${if it.worse < 0 { "min" } else { "max" }}(${it.name}) as ${prefix}_${it.name}`);
    rows.group(["target", "name"], worst + [`count as ${prefix}_copies`])
}

/// Some `rows` of `all`, for people: each change in words, and a target that came or went as one row.
fn describe(rows, all) {
    let whole = all.group("target", ["distinct(change) as kinds", "first(change) as change", "count"])
        .join(rows.group("target", "count as listed"), "target")
        .filter("kinds == 1 && listed == count && (change == 'added' || change == 'removed')");
    let described = rows.join(whole.select(["target", "count"]), "target")
        .derive("kernel", ["count", "demangled"], |count, name| if count == () { name } else { `all ${count} kernels` })
        .with_column("resources", "");
    for resource in global::RESOURCES {
        let name = resource.name;
        described = described.derive("resources", ["resources", `old_${name}`, `new_${name}`], |so_far, was, now| {
            if was == now || was == () || now == () { return so_far; }
            `${so_far}${if so_far != "" { ", " }}${name} ${was} -> ${now}`
        });
    }
    described.group(["change", "target", "resources", "kernel"], [])
}

/// One line with the number of kernels of each kind of change.
fn summary(rows) {
    let counts = rows.group("change", "count");
    global::CHANGES.map(|change| `${counts.find("change", change)?.count ?? 0} ${change}`).join(", ")
}
