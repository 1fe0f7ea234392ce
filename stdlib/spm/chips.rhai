//! The chips that can stream counters. A new chip is one row of `CHIPS`.
//! Public.

// `engines` is the number of shader engines in a sample, and `family` names the module in
// `spm/blocks/` that lists the chip's blocks. A chip with `xcds` has several dies, each of which
// writes samples of its own.
export const CHIPS = [
    #{ name: "gfx908",  engines: 8, family: "gfx9", cache_channels: 32 },
    #{ name: "gfx90a",  engines: 8, family: "gfx9", cache_channels: 32 },
    #{ name: "gfx942",  engines: 4, family: "gfx9", cache_channels: 16, xcds: true },
    #{ name: "gfx1030", engines: 4, family: "gfx103", arrays: 2 },
];

/// The rows of `CHIPS` by name. Of two with one name, the later counts.
fn chips() {
    let chips = #{};
    for chip in global::CHIPS { chips[chip.name] = chip; }
    chips
}

/// What holds for a chip whose row does not say otherwise.
/// > (chips::defaults() + chips::chips().gfx90a).engines // => 8
fn defaults() {
    #{
        xcds: false,
        // The widths of the fields that give the monitor its sizes.
        segment_lines: 31,
        sample_lines: 255,
        // A counter's name starts with its block's, but for these.
        prefixes: #{ SQC: "SQ" },
    }
}
