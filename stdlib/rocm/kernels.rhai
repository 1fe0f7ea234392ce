//! A table of kernels and the resources that they use. Only the columns asked for are worked out.

import "rocm/binary" as binary;
import "rocm/descriptor" as descriptor;
import "rocm/kernels/fingerprints" as fingerprints;
import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/occupancy" as occupancy;
import "rocm/kernels/reserved" as reserved;

// Every column: its `key` in the metadata if it is stored there, and what an `absent` key means.
export const COLUMNS = table::of(["name", "key", "absent", "meaning"], [
    ["file",          (),                                   (), "The file"],
    ["target",        (),                                   (), "The GPU and its settings"],
    ["name",          ".name: string",                      (), "The name as it is stored"],
    ["demangled",     (),                                   (), "The name as it was written"],
    ["vgprs",         ".vgpr_count: count",                 (), "Vector registers; from gfx90a on, the AGPRs included"],
    ["agprs",         ".agpr_count: count",                 (), "Accumulation registers"],
    ["sgprs",         ".sgpr_count: count",                 (), "Scalar registers"],
    ["lds",           ".group_segment_fixed_size: count",   0,  "Bytes of static LDS for a workgroup"],
    ["scratch",       ".private_segment_fixed_size: count", 0,  "Bytes of scratch for a work-item"],
    ["dynamic_stack", ".uses_dynamic_stack",                (), "Whether it needs more scratch, of unknown size"],
    ["vgpr_spills",   ".vgpr_spill_count: count",           0,  "Spills of vector registers"],
    ["sgpr_spills",   ".sgpr_spill_count: count",           0,  "Spills of scalar registers"],
    ["kernarg",       ".kernarg_segment_size: count",       (), "Bytes of arguments"],
    ["wavefront",     ".wavefront_size: count",             (), "Lanes in a wave"],
    ["code_size",     (),                                   (), "Bytes of code, without the functions that it calls"],
    ["fingerprint",   (),                                   (), "A number that changes with its code"],
    ["occupancy",     (),                                   (), "Waves that fit on a SIMD"],
    ["limit",         (),                                   (), "What stops more waves from fitting"],
    ["workgroup",     ".max_flat_workgroup_size: count",    (), "The most work-items in a workgroup"],
    ["required_size", ".reqd_workgroup_size",               (), "The workgroup size that it requires"],
    ["symbol",        ".symbol: string",                    (), "The descriptor's symbol"],
    ["place",         (),                                   (), "Where the code object is in the file"],
]);

// The numbers that every kernel has, though its file may not tell them.
export const FIGURES = ["vgprs", "agprs", "sgprs", "kernarg", "wavefront", "code_size", "occupancy"];

// What the columns that are worked out depend on.
const NEEDS = #{
    demangled: ["name"],
    vgprs: ["agprs"],
    agprs: ["target"],
    fingerprint: ["code_size"],
    code_size: ["name", "symbol"],
    limit: ["occupancy"],
    occupancy: ["target", "name", "symbol", "vgprs", "sgprs", "lds", "wavefront", "workgroup", "required_size"],
};

/// A row per kernel and target, with these `columns`: names from `COLUMNS`, or metadata keys such
/// as ".language". `wanted` has patterns for the targets, or is empty.
fn list(paths, wanted, columns) {
    list(paths, wanted, columns, false)
}

/// As above. If this `is_gate`, code that was not read is an error.
fn list(paths, wanted, columns, is_gate) {
    let plan = make_plan(columns);
    let tables = binary::map_objects(paths, wanted, is_gate, |found, image| read_object(found, image, plan));
    finish(tables, plan).select(columns)
}

/// As `list`, for one code object and the image that it came from.
fn of(found, image, columns) {
    let plan = make_plan(columns);
    finish([read_object(found, image, plan)], plan).select(columns)
}

/// Decides once what to read from each object.
private fn make_plan(columns) {
    let known = global::COLUMNS;
    let plan = #{ needed: #{}, keys: [], kept: [], origin: [], fields: [] };
    let pending = columns;
    while !pending.is_empty {
        let name = pending.pop();
        if name in plan.needed { continue; }
        plan.needed[name] = true;
        pending += global::NEEDS.get(name) ?? [];
        if name in ["file", "target", "place"] { plan.origin.push(name); }
        let key = if name.starts_with(".") { name } else { (known.find("name", name) ?? unknown(name)).key };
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
    plan.figures = reserved::COLUMNS;
    let needed = plan.needed;
    plan.figures.retain(|name| name in needed);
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

/// Adds what is better worked out for all objects at once.
private fn finish(tables, plan) {
    let rows = table::concat([table::of(plan.kept + plan.origin, [])] + tables);
    for column in global::COLUMNS.filter("absent != null").rows() {
        if column.name in plan.needed { rows = rows.compute(column.name, `${column.name} ?? ${column.absent}`); }
    }
    if "agprs" in plan.needed {
        // Older compilers do not state the count even where there are AGPRs.
        rows = rows.derive("agprs", ["target", "agprs"],
            |target, count| count ?? if gpu::named(target)?.agprs == "none" { 0 });
    }
    if "dynamic_stack" in plan.needed { rows = rows.derive("dynamic_stack", "dynamic_stack", |stated| stated == true); }
    if "demangled" in plan.needed { rows = rows.demangle("demangled", "name"); }
    if "occupancy" in plan.needed {
        rows = occupancy::add_to(rows);
    }
    rows
}
