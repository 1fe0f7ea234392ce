//! The chips that can stream counters. A new chip is one row of `CHIPS`.
//! Public.

// `engines` is the number of shader engines in a sample, and `family` names the module in
// `spm/blocks/` that lists the chip's blocks. A chip with `xcds` has several dies, each of which
// writes samples of its own.
export const CHIPS = [
    #{ name: "gfx908",  engines: 8, family: "gfx9", cache_channels: 32 },
    #{ name: "gfx90a",  engines: 8, family: "gfx9", cache_channels: 32 },
    #{ name: "gfx942",  engines: 4, family: "gfx9", cache_channels: 16, xcds: true },
    #{ name: "gfx950",  engines: 4, family: "gfx9", cache_channels: 16, xcds: true },
    #{ name: "gfx1030", engines: 4, family: "gfx103", arrays: 2 },
];

// The chips that stream counters, but whose blocks are not known. Their layout comes from a descriptor.
export const UNTABLED = ["gfx1200", "gfx1201", "gfx1250"];

// The counts that each family's module reads from a row: its TCC instances, or the shader arrays of an engine.
export const FAMILY_KEYS = #{ gfx9: ["cache_channels"], gfx103: ["arrays"] };

// The `properties` that all of a family's chips share.
export const FAMILY_PROPERTIES = #{ gfx9: #{ wave_front_size: 64 } };

/// The rows of `CHIPS` by name. Of two with one name, the later counts.
fn chips() {
    let chips = #{};
    for chip in global::CHIPS {
        if type_of(chip.get("name")) != "string" { throw bad_row(chip, "needs a `name`"); }
        chips[chip.name] = chip;
    }
    chips
}

/// Throws unless the row `chip` has all that its family needs.
/// > chips::check(chips::chips().gfx942)
fn check(chip) {
    let families = global::FAMILY_KEYS;
    let family = chip.get("family");
    if type_of(family) != "string" {
        throw bad_row(chip.name, "needs a `family`").help(`the families are ${families.keys().join(", ")}`);
    }
    let counts = ["engines"] + (families.get(family) ?? []);
    for key in counts {
        let count = chip.get(key);
        if type_of(count) == "i64" && count > 0 { continue; }
        throw bad_row(chip.name, `needs ``${key}``, a whole number above 0`)
            .help(`a chip of the family ${family} has name, family, ${counts.join(", ")}`);
    }
}

private fn bad_row(row, fault) {
    error("bad-chip", `the row ${row} in spm/chips.rhai ${fault}`)
}

/// What holds for a chip whose row does not say otherwise.
/// > (chips::defaults() + chips::chips().gfx942).engines // => 4
fn defaults() {
    #{
        xcds: false,
        // The name of the driver's order of counters, and the installed ROCm if that is what gave it.
        order: (),
        release: (),
        // What a derived metric may ask of the GPU, such as `simd_count`.
        properties: #{},
        // The widths of the fields that give the monitor its sizes.
        segment_lines: 31,
        sample_lines: 255,
        // A counter's name starts with its block's, but for these.
        prefixes: #{ SQC: "SQ" },
    }
}
