//! What changed in the kernels of two builds.
//! > let changes = diff::compare("tests/fixtures/rocm/earlier.hsaco", "tests/fixtures/rocm/later.hsaco", []);
//! Public.

import "rocm/diff/pairing" as pairing;
import "rocm/kernels" as kernels;
import "rocm/names" as kernel_names;

// The resources that are compared. `worse` is the sign of a change that is a regression; where it
// is 0, a change matters only through its effect on the others.
export const RESOURCES = [
    #{ name: "vgpr_spills",   worse: 1 },
    #{ name: "sgpr_spills",   worse: 1 },
    #{ name: "scratch",       worse: 1 },
    #{ name: "occupancy",     worse: -1 },
    #{ name: "vgprs",         worse: 0 },
    #{ name: "agprs",         worse: 0 },
    #{ name: "sgprs",         worse: 0 },
    #{ name: "lds",           worse: 0 },
    #{ name: "kernarg",       worse: 0 },
    #{ name: "wavefront",     worse: 0 },
    #{ name: "dynamic_stack", worse: 1 },
];

// The kinds of change, in the order in which they are listed.
export const CHANGES = ["regressed", "removed", "added", "improved", "changed", "same"];

/// A row per kernel and target in either build: `change`, `target`, `name`, `demangled`, then each
/// resource and the code size as `old_NAME` and `new_NAME`, `code_changed`, and the kernel's `file`
/// in the later build that has it, and its `old_file`. Regressions come first. One `is_mixed` if the
/// kernel also got better in some way.
/// > diff::compare("tests/fixtures/rocm/earlier.hsaco", "tests/fixtures/rocm/later.hsaco", [])[0].change // => "regressed"
fn compare(before, after, wanted) {
    compare(before, after, wanted, false)
}

/// As above. If this `is_gate`, code that was not read is an error.
fn compare(before, after, wanted, is_gate) {
    compared(listed(before, wanted, is_gate), listed(after, wanted, is_gate))
}

/// As `compare`, between the code for two GPUs. Each row's `target` is like "gfx90a -> gfx942".
/// > let library = "tests/fixtures/rocm/libmixed.so"; diff::across(library, "gfx90a", library, "gfx1100", false)[0].target // => "gfx90a -> gfx1100"
fn across(before, old_target, after, new_target, is_gate) {
    let both = `${old_target} -> ${new_target}`;
    let older = listed(before, [old_target], is_gate).with_column("target", both);
    compared(older, listed(after, [new_target], is_gate).with_column("target", both))
}

private fn compared(before, after) {
    let sides = pairing::of(before, after);
    let keys = pairing::KEYS;
    let older = worst(sides[0], sides[1], "old");
    let newer = worst(sides[1], sides[0], "new");
    let rows = table::concat([older.select(keys), newer.select(keys)]).group(keys, [])
        .join(older, keys).join(newer, keys)
        .with_column("code_changed", ["old_code", "new_code"], |was, now| was != () && now != () && was != now)
        .with_column("file", ["old_file", "new_file"], |was, now| now ?? was)
        .with_column("change", ["old_copies", "new_copies", "code_changed"], |was, now, code| code_change(was, now, code))
        .with_column("has_gain", false);

    let columns = [];
    for resource in global::RESOURCES {
        let figures = [`old_${resource.name}`, `new_${resource.name}`];
        rows = rows.with_column("change", ["change"] + figures,
            |so_far, was, now| graver(so_far, resource_change(resource, was, now)))
            .with_column("has_gain", ["has_gain"] + figures, |so_far, was, now| so_far || resource_change(resource, was, now) == "improved");
        columns += figures;
    }
    rows.with_column("rank", "change", |change| rank(change))
        .with_column("is_mixed", ["change", "has_gain"], |change, has_gain| change == "regressed" && has_gain)
        .with_column("more_spills", ["old_vgpr_spills", "new_vgpr_spills"], |was, now| growth(was, now))
        .with_column("more_waves", ["old_occupancy", "new_occupancy"], |was, now| growth(was, now))
        .sorted(["rank", "is_mixed", "-more_spills", "more_waves"])
        .demangle("demangled", "name")
        .select(["change", "target", "name", "demangled"] + columns
            + ["old_code_size", "new_code_size", "code_changed", "file", "old_file", "is_mixed"])
}

private fn code_change(old_copies, new_copies, code_changed) {
    if old_copies == () { return "added"; }
    if new_copies == () { return "removed"; }
    if code_changed { "changed" } else { "same" }
}

private fn resource_change(resource, was, now) {
    let growth = growth(was, now);
    if growth == 0 { return "same"; }
    if resource.worse == 0 { return "changed"; }
    if growth * resource.worse > 0 { "regressed" } else { "improved" }
}

private fn growth(was, now) {
    if was == () || now == () { 0 } else { now - was }
}

private fn graver(one, other) {
    if rank(one) < rank(other) { one } else { other }
}

private fn rank(change) {
    global::CHANGES.index_of(change)
}

/// One build's kernels, each with its file's `path` within the build.
private fn listed(build, wanted, is_gate) {
    let columns = ["file", "target", "name", "code_size", "fingerprint"] + global::RESOURCES.map(|it| it.name);
    let rows = kernels::list([build], wanted, columns, is_gate);
    if rows.len == 0 { throw error("no-kernels", "there are no kernels here to compare").at(build); }
    rows.with_column("path", "file", |file| `${fs::path(file).relative_to(build)}`)
        .with_column("dynamic_stack", "dynamic_stack", |has_one| if has_one { 1 } else { 0 })
}

/// A row per kernel of one build. Of several copies, it has the worst among those that the `other`
/// build does not have too, so that a bad copy which stays as it was cannot hide another's change.
private fn worst(rows, other, prefix) {
    let keys = pairing::KEYS;
    let resources = global::RESOURCES + [#{ name: "code_size", worse: 0 }];
    let figures = keys + global::RESOURCES.map(|it| it.name);
    let own = rows.group(figures, ["count", "max(code_size) as code_size", "first(file) as file"]);
    let theirs = other.group(figures, "count as matched");
    let unmatched = own.join(theirs, figures).filter("count > matched ?? 0");
    let answered = theirs.join(own, figures).filter("matched > count ?? 0").group(keys, "count as answers");

    let summaries = resources.map(|it| `${if it.worse < 0 { "min" } else { "max" }}(${it.name}) as ${prefix}_${it.name}`)
        + [`first(file) as ${prefix}_file`];
    let changed = unmatched.join(answered, keys).filter("answers > 0").group(keys, summaries);
    let code = rows.group(keys + ["fingerprint"], []).group(keys, [`sum(fingerprint) as ${prefix}_code`, `count as ${prefix}_copies`]);
    // A join takes the first row that fits.
    code.join(table::concat([changed, own.group(keys, summaries)]), keys)
}

/// Some `rows` of `all`, for people: each change in words, and a target that came or went as one row.
/// > diff::describe(changes.filter("change", "regressed"), changes)
fn describe(rows, all) {
    let whole = all.group("target", ["distinct(change) as kinds", "first(change) as change", "count"])
        .join(rows.group("target", "count as listed"), "target")
        .filter("kinds == 1 && listed == count && (change == 'added' || change == 'removed')");
    let files = if all.filter("change != 'removed'").group("file", []).len > 1 { ["file"] } else { [] };
    in_words(rows).join(whole.select(["target", "count"]), "target")
        .with_column("kernel", ["count", "demangled"], |count, name| if count == () { kernel_names::plain(name) } else { `all ${count} kernels` })
        .with_column("file", ["count", "file"], |count, file| if count == () { file })
        .group(["change"] + files + ["target", "resources", "kernel"], [])
}

/// `rows` with what changed in each as the column `resources`, such as "scratch 0 -> 256".
/// Where a row `is_mixed`, its `change` becomes "mixed".
/// > diff::in_words(changes).find("name", "slimmer").resources // => "occupancy 4 -> 10, vgprs 49 -> 5"
fn in_words(rows) {
    rows = with_mixed(rows).with_column("resources", "");
    for resource in global::RESOURCES {
        let name = resource.name;
        rows = rows.with_column("resources", ["resources", `old_${name}`, `new_${name}`], |so_far, was, now| {
            if was == now || was == () || now == () { return so_far; }
            `${so_far}${if so_far != "" { ", " }}${name} ${was} -> ${now}`
        });
    }
    rows.with_column("resources", ["resources", "code_changed"], |so_far, code| if so_far == "" && code { "code only" } else { so_far })
}

/// One line with the number of kernels of each kind of change.
/// > diff::summary(changes)
fn summary(rows) {
    let counts = with_mixed(rows).group("change", "count");
    let kinds = global::CHANGES;
    if counts.find("change", "mixed") != () { kinds.insert(1, "mixed"); }
    kinds.map(|change| `${counts.find("change", change)?.count ?? 0} ${change}`).join(", ")
}

/// Only people read "mixed". For a condition or a program it stays "regressed", so that no check lets it by.
private fn with_mixed(rows) {
    rows.with_column("change", ["change", "is_mixed"], |change, is_mixed| if is_mixed { "mixed" } else { change })
}
