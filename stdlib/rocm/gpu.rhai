//! What rhoc knows about each GPU. A new GPU is one row of `GPUS`.
//! Public.

// GPUs of one design share their registers and limits.
//   generation   the ISA, which decides the descriptor's fields
//   waves        the most waves that a SIMD can hold
//   vgprs        a SIMD's VGPRs, and the step in which they are allocated, for 64-lane waves
//   block        the VGPRs of a 64-lane wave that the descriptor counts as one block
//   agprs        "none"; "apart", in a file of their own; or "unified" with the VGPRs
//   lds          KiB of LDS in a compute unit
//   wgp          whether two compute units can work as one workgroup processor
//   architected  whether the hardware sets up flat scratch, with no SGPRs for it
const DESIGN_COLUMNS = ["design", "generation", "waves", "vgprs", "step", "block", "agprs", "lds", "wgp", "architected"];
export const DESIGNS = [
    ["gcn1",       6,    10, 256, 4,  4, "none",    32,  false, false],
    ["gcn2",       7,    10, 256, 4,  4, "none",    64,  false, false],
    ["gcn3",       8,    10, 256, 4,  4, "none",    64,  false, false],
    ["gcn5",       9,    10, 256, 4,  4, "none",    64,  false, false],
    ["cdna1",      9,    10, 256, 4,  4, "apart",   64,  false, false],
    ["cdna2",      9,    8,  512, 8,  8, "unified", 64,  false, false],
    ["cdna3",      9,    8,  512, 8,  8, "unified", 64,  false, true],
    ["cdna4",      9,    8,  512, 8,  8, "unified", 160, false, true],
    ["rdna1",      10,   20, 512, 4,  4, "none",    64,  true,  false],
    ["rdna2",      10,   16, 512, 8,  4, "none",    64,  true,  false],
    ["rdna3",      11,   16, 512, 8,  4, "none",    64,  true,  true],
    ["rdna3-wide", 11,   16, 768, 12, 4, "none",    64,  true,  true],
    ["rdna4",      12,   16, 768, 12, 4, "none",    64,  true,  true],
    ["gfx12.5",    12.5, 16, 512, 8,  8, "none",    320, false, true],
];

// A row is an array in the order of the columns, or a map. Of two for one GPU, the later counts.
//   number       its EF_AMDGPU_MACH value in the ELF header
//   xnack        whether it has this setting, and likewise sramecc
//   generic      the generic target whose code it can also run
const GPU_COLUMNS = ["name", "number", "design", "xnack", "sramecc", "generic"];
export const GPUS = [
    ["gfx600",  0x20, "gcn1",       false, false, ()],
    ["gfx601",  0x21, "gcn1",       false, false, ()],
    ["gfx602",  0x3a, "gcn1",       false, false, ()],
    ["gfx700",  0x22, "gcn2",       false, false, ()],
    ["gfx701",  0x23, "gcn2",       false, false, ()],
    ["gfx702",  0x24, "gcn2",       false, false, ()],
    ["gfx703",  0x25, "gcn2",       false, false, ()],
    ["gfx704",  0x26, "gcn2",       false, false, ()],
    ["gfx705",  0x3b, "gcn2",       false, false, ()],
    ["gfx801",  0x28, "gcn3",       true,  false, ()],
    ["gfx802",  0x29, "gcn3",       false, false, ()],
    ["gfx803",  0x2a, "gcn3",       false, false, ()],
    ["gfx805",  0x3c, "gcn3",       false, false, ()],
    ["gfx810",  0x2b, "gcn3",       true,  false, ()],
    ["gfx900",  0x2c, "gcn5",       true,  false, "gfx9-generic"],
    ["gfx902",  0x2d, "gcn5",       true,  false, "gfx9-generic"],
    ["gfx904",  0x2e, "gcn5",       true,  false, "gfx9-generic"],
    ["gfx906",  0x2f, "gcn5",       true,  true,  "gfx9-generic"],
    ["gfx908",  0x30, "cdna1",      true,  true,  ()],
    ["gfx909",  0x31, "gcn5",       true,  false, "gfx9-generic"],
    ["gfx90a",  0x3f, "cdna2",      true,  true,  ()],
    ["gfx90c",  0x32, "gcn5",       true,  false, "gfx9-generic"],
    ["gfx940",  0x40, "cdna3",      true,  true,  ()],
    ["gfx941",  0x4b, "cdna3",      true,  true,  ()],
    ["gfx942",  0x4c, "cdna3",      true,  true,  "gfx9-4-generic"],
    ["gfx950",  0x4f, "cdna4",      true,  true,  "gfx9-4-generic"],
    ["gfx1010", 0x33, "rdna1",      true,  false, "gfx10-1-generic"],
    ["gfx1011", 0x34, "rdna1",      true,  false, "gfx10-1-generic"],
    ["gfx1012", 0x35, "rdna1",      true,  false, "gfx10-1-generic"],
    ["gfx1013", 0x42, "rdna1",      true,  false, "gfx10-1-generic"],
    ["gfx1030", 0x36, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1031", 0x37, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1032", 0x38, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1033", 0x39, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1034", 0x3e, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1035", 0x3d, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1036", 0x45, "rdna2",      false, false, "gfx10-3-generic"],
    ["gfx1100", 0x41, "rdna3-wide", false, false, "gfx11-generic"],
    ["gfx1101", 0x46, "rdna3-wide", false, false, "gfx11-generic"],
    ["gfx1102", 0x47, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1103", 0x44, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1150", 0x43, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1151", 0x4a, "rdna3-wide", false, false, "gfx11-generic"],
    ["gfx1152", 0x55, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1153", 0x58, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1154", 0x57, "rdna3",      false, false, "gfx11-generic"],
    ["gfx1170", 0x5d, "rdna3",      false, false, "gfx11-7-generic"],
    ["gfx1171", 0x5e, "rdna3",      false, false, "gfx11-7-generic"],
    ["gfx1172", 0x5c, "rdna3",      false, false, "gfx11-7-generic"],
    ["gfx1200", 0x48, "rdna4",      false, false, "gfx12-generic"],
    ["gfx1201", 0x4e, "rdna4",      false, false, "gfx12-generic"],
    ["gfx1250", 0x49, "gfx12.5",    true,  true,  "gfx12-5-generic"],
    ["gfx1251", 0x5a, "gfx12.5",    true,  true,  "gfx12-5-generic"],
    ["gfx1310", 0x50, "rdna4",      false, false, "gfx13-generic"],

    ["gfx9-generic",    0x51, "gcn5",       true,  false, ()],
    ["gfx9-4-generic",  0x5f, "cdna3",      true,  true,  ()],
    ["gfx10-1-generic", 0x52, "rdna1",      true,  false, ()],
    ["gfx10-3-generic", 0x53, "rdna2",      false, false, ()],
    ["gfx11-generic",   0x54, "rdna3",      false, false, ()],
    ["gfx11-7-generic", 0x62, "rdna3",      false, false, ()],
    ["gfx12-generic",   0x59, "rdna4",      false, false, ()],
    ["gfx12-5-generic", 0x5b, "gfx12.5",    true,  true,  ()],
    ["gfx13-generic",   0x63, "rdna4",      false, false, ()],
];

const KNOWN = checked(GPUS, checked_designs(DESIGNS));

/// The gfx name of a GPU that LLVM also knows by its code name; any other name as it is.
/// > gpu::primary_name("fiji") // => "gfx803"
fn primary_name(name) {
    #{
        tahiti: "gfx600", pitcairn: "gfx601", verde: "gfx601", hainan: "gfx602", oland: "gfx602", kaveri: "gfx700",
        hawaii: "gfx701", kabini: "gfx703", mullins: "gfx703", bonaire: "gfx704", carrizo: "gfx801", iceland: "gfx802",
        tonga: "gfx802", fiji: "gfx803", polaris10: "gfx803", polaris11: "gfx803", tongapro: "gfx805", stoney: "gfx810",
    }.get(name) ?? name
}

/// A table of every GPU, with the columns of its design.
/// > gpu::all().filter("generic", "gfx12-generic").column("name") // => ["gfx1200", "gfx1201"]
fn all() {
    global::KNOWN
}

/// The GPU of a name or a target ID, such as "gfx90a:xnack-"; () if it is not in the table.
/// > gpu::named("gfx90a:xnack-").number // => 0x3f
fn named(target) {
    last(all().filter("name", target.split(":")[0]))
}

/// The GPU with this number in the ELF header; () if it is not in the table.
/// > gpu::numbered(0x4c).name // => "gfx942"
fn numbered(number) {
    last(all().filter("number", number))
}

private fn last(rows) {
    if rows.len > 0 { rows[-1] }
}

/// The `rows` as a table, if each has every column.
private fn checked_designs(rows) {
    let designs = table::of(global::DESIGN_COLUMNS, rows);
    for column in global::DESIGN_COLUMNS {
        for row in designs.filter(column, [()]) {
            throw error("bad-gpu", `the design ${row.design} in rocm/gpu.rhai has no ``${column}```)
                .help(`a design needs ${global::DESIGN_COLUMNS.join(", ")}`);
        }
    }
    designs
}

/// The `rows` as a table, joined to their `designs`.
private fn checked(rows, designs) {
    for row in rows {
        if type_of(row) != "map" { continue; }
        let key = row.keys().find(|key| key !in global::GPU_COLUMNS) ?? continue;
        throw bad_row(row, `has the unknown key ``${key}```).help(`the keys are ${global::GPU_COLUMNS.join(", ")}`);
    }
    let gpus = table::of(global::GPU_COLUMNS, rows).join(designs, "design");
    for gpu in gpus.filter("generation", [()]) {
        throw bad_row(gpu, `has the unknown design ``${gpu.design}```)
            .help(`add a row to DESIGNS, or choose from ${designs.column("design").join(", ")}`);
    }
    for gpu in gpus.filter("!(number > 0 && number < 256)") { throw bad_row(gpu, "needs a `number` from 1 to 255"); }
    gpus.with_column("xnack", "xnack", |stated| stated == true).with_column("sramecc", "sramecc", |stated| stated == true)
}

private fn bad_row(gpu, fault) {
    error("bad-gpu", `the row of ${gpu.get("name")} in rocm/gpu.rhai ${fault}`)
}
