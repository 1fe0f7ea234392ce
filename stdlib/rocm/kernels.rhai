//! A table of kernels and the resources that they use. Only the columns asked for are worked out.
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! > import "rocm/binary" as binary;
//! Public.

import "rocm/binary" as binary;
import "rocm/code/classes" as classes;
import "rocm/descriptor" as descriptor;
import "rocm/gpu" as gpu;
import "rocm/kernels/fingerprints" as fingerprints;
import "rocm/kernels/reserved" as reserved;
import "rocm/object" as object;
import "rocm/occupancy" as occupancy;

// Every column, with its `key` in the metadata if it is stored there. docs/binaries-reference.md explains them.
export const COLUMNS = table::of(["name", "key"], [
    ["file",          ()],
    ["target",        ()],
    ["name",          ".name: string"],
    ["demangled",     ()],
    ["kernel",        ()],
    ["vgprs",         ".vgpr_count: count"],
    ["agprs",         ".agpr_count: count"],
    ["sgprs",         ".sgpr_count: count"],
    ["lds",           ".group_segment_fixed_size: count"],
    ["scratch",       ".private_segment_fixed_size: count"],
    ["dynamic_stack", ".uses_dynamic_stack"],
    ["vgpr_spills",   ".vgpr_spill_count: count"],
    ["sgpr_spills",   ".sgpr_spill_count: count"],
    ["kernarg",       ".kernarg_segment_size: count"],
    ["wavefront",     ".wavefront_size: count"],
    ["code_size",     ()],
    ["fingerprint",   ()],
    ["occupancy",     ()],
    ["limit",         ()],
    ["workgroup",     ".max_flat_workgroup_size: count"],
    ["required_size", ".reqd_workgroup_size"],
    ["symbol",        ".symbol: string"],
    ["place",         ()],
] + classes::counts().column("column").map(|name| [name, ()]));

// The numbers that every kernel has, though its file may not tell them.
export const FIGURES = ["vgprs", "agprs", "sgprs", "kernarg", "wavefront", "code_size", "occupancy"] + classes::counts().column("column");

// What the columns that are worked out depend on.
const NEEDS = #{
    demangled: ["name"],
    kernel: ["demangled"],
    vgprs: ["agprs"],
    agprs: ["target"],
    fingerprint: ["code_size"],
    code_size: ["name", "symbol"],
    limit: ["occupancy"],
    occupancy: ["target", "name", "symbol", "vgprs", "sgprs", "lds", "wavefront", "workgroup", "required_size"],
};

/// A row per kernel and target, with these `columns`: names from `COLUMNS`, or metadata keys such
/// as ".language" and ".args[0].size". `wanted` has patterns for the targets, or is empty.
/// > kernels::list([library], ["gfx1100"], ["lds"]).sorted("-lds")[0].lds // => 4096 * 8
fn list(paths, wanted, columns) {
    list(paths, wanted, columns, false)
}

/// As above. If this `is_gate`, code that was not read is an error.
fn list(paths, wanted, columns, is_gate) {
    table::concat([table::of(columns, [])] + map_tables(paths, wanted, columns, is_gate, |rows| rows))
}

/// Calls `work(rows)` with a bundle or a few of the rows of `list` at a time, in parallel, and returns
/// the results in order. Memory then holds only what `work` keeps.
/// > kernels::map_tables([library], ["gfx1100"], ["name"], false, |rows| rows.len) // => [5]
fn map_tables(paths, wanted, columns, is_gate, work) {
    let plan = make_plan(columns);
    binary::map_bundles(paths, wanted, is_gate, |found, image| read_object(found, image, plan),
        |tables| work.call(finish(tables, plan).select(columns)))
}

/// As `list`, for one code object and the image that it came from.
/// > binary::map_objects([library], ["gfx1100"], |found, image| kernels::of(found, image, ["name"]).len) // => [5]
fn of(found, image, columns) {
    let plan = make_plan(columns);
    finish([read_object(found, image, plan)], plan).select(columns)
}

/// `rows`, which have the column `demangled`, with the short name `kernel`.
/// > kernels::with_short_names(table::of(["demangled"], [["void fill<int>(int*)"]]))[0].kernel // => "fill<int>"
fn with_short_names(rows) {
    let signature = text::regex(`^void |\((?:[^()]|\([^()]*\))*\)$`);
    rows.with_column("kernel", "demangled", |name| name?.replaced(signature, ""))
}

/// Decides once what to read from each object.
private fn make_plan(columns) {
    let plan = #{ needed: #{}, keys: [], kept: [], origin: [], fields: [], counts: [], memo: table::memo() };
    let countable = classes::counts().column("column");
    let pending = columns;
    while !pending.is_empty {
        let name = pending.pop();
        if name in plan.needed { continue; }
        plan.needed[name] = true;
        pending += global::NEEDS.get(name) ?? [];
        if name in countable {
            plan.counts.push(name);
            pending.push("name");
        }
        if name in ["file", "target", "place"] { plan.origin.push(name); }
        let key = if name.starts_with(".") { name } else { (global::COLUMNS.find("name", name) ?? unknown(name)).key };
        if key == () { continue; }
        plan.keys.push(`${key} as ${name}`);
        if name != "symbol" || name in columns { plan.kept.push(name); }
    }
    // Some key must give the table its rows.
    if plan.keys.is_empty { plan.keys = [".name as name"]; }
    plan.locates = "code_size" in plan.needed || "occupancy" in plan.needed;
    if plan.locates {
        // These fields lie in the same place on every GPU, and in V2's header too.
        plan.layout = descriptor::layout((), 3);
        plan.fields = ["granulated_workitem_vgpr_count", "wgp_mode"];
        plan.kept += plan.fields + ["code_size"];
    }
    plan.figures = plan.kept.filter(|name| name in reserved::COLUMNS);
    if "fingerprint" in plan.needed { plan.kept.push("fingerprint"); }
    plan
}

private fn unknown(name) {
    let names = global::COLUMNS.column("name");
    let near = text::nearest(name, names);
    let advice = if near != () { `did you mean ``${near}``?` }
        else { `text needs quotes; the columns are ${names.join(", ")}` };
    throw error("bad-query", `there is no column ``${name}```).help(advice);
}

private fn read_object(found, image, plan) {
    let rows = object::kernel_table(found, plan.keys);
    if has_gaps(rows, plan.figures, image.target) {
        let complete = reserved::figures(found);
        for name in plan.figures { rows = rows.with_column(name, complete.column(name)); }
    }
    if plan.locates {
        rows = object::locate(found, rows, plan.layout, plan.fields);
        if plan.needed.contains("fingerprint") { rows = rows.with_column("fingerprint", fingerprints::of(found, rows)); }
        rows = rows.select(plan.kept);
    }
    if !plan.counts.is_empty {
        // Importing this looks for a decoder.
        import "rocm/code" as code;
        let counts = code::counted(found, code::routines(found).filter("is_kernel"), plan.counts);
        rows = rows.join(counts.select(["name"] + plan.counts), "name");
    }
    for name in plan.origin { rows = rows.with_column(name, image[name]); }
    rows
}

/// Whether the metadata lacks one of these `figures`, and the descriptors could tell.
private fn has_gaps(rows, figures, target) {
    for name in figures {
        if rows.find(name, ()) != () && (name != "agprs" || gpu::named(target)?.agprs == "unified") { return true; }
    }
    false
}

/// Adds what is better worked out for several objects at once.
private fn finish(tables, plan) {
    let rows = table::concat([table::of(plan.kept + plan.counts + plan.origin, [])] + tables);
    for name in ["vgpr_spills", "sgpr_spills"] {
        if name in plan.needed { rows = rows.with_column(name, name, |count| count ?? 0); }
    }
    if "agprs" in plan.needed {
        // Older compilers do not state the count even where there are AGPRs.
        rows = rows.with_column("agprs", ["target", "agprs"], plan.memo,
            |target, count| count ?? if gpu::named(target)?.agprs == "none" { 0 });
    }
    if "dynamic_stack" in plan.needed { rows = rows.with_column("dynamic_stack", "dynamic_stack", |stated| stated == true); }
    if "demangled" in plan.needed { rows = rows.demangle("demangled", "name"); }
    if "kernel" in plan.needed { rows = with_short_names(rows); }
    if "occupancy" in plan.needed { rows = occupancy::add_to(rows, plan.memo); }
    rows
}
