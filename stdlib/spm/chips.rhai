//! The chips, and the blocks whose counters they can stream.

/// `engines` is the number of shader engines in a sample. A chip with `xcds` has several dies,
/// each of which writes samples of its own.
fn chips() {
    #{
        gfx908:  || #{ engines: 8, blocks: gfx9(32) },
        gfx90a:  || #{ engines: 8, blocks: gfx9(32) },
        gfx942:  || #{ engines: 4, blocks: gfx9(16), xcds: true },
        gfx1030: || #{ engines: 4, blocks: gfx103(2) },
    }
}

// Blocks are listed in the order in which a segment holds them. `instances` is the number in one
// segment, and `limit` the number of counters that one instance can stream at once.

fn gfx9(cache_channels) {
    [
        #{ name: "CPC", segment: "global", bits: 16, limit: 2, instances: 1 },
        #{ name: "CPF", segment: "global", bits: 16, limit: 2, instances: 1 },
        #{ name: "GDS", segment: "global", bits: 16, limit: 4, instances: 1 },
        #{ name: "TCA", segment: "global", bits: 16, limit: 4, instances: 2 },
        #{ name: "TCC", segment: "global", bits: 16, limit: 4, instances: cache_channels },
        #{ name: "SPI", segment: "engine", bits: 16, limit: 6, instances: 1 },
        #{ name: "SQ",  segment: "engine", bits: 32, limit: 8, instances: 1 },
        #{ name: "SX",  segment: "engine", bits: 16, limit: 4, instances: 1 },
        #{ name: "TA",  segment: "engine", bits: 16, limit: 2, instances: 16 },
        #{ name: "TCP", segment: "engine", bits: 16, limit: 4, instances: 16 },
        #{ name: "TD",  segment: "engine", bits: 16, limit: 2, instances: 16 },
    ]
}

/// The instances of a shader array's block are numbered on through the engine's `arrays`.
fn gfx103(arrays) {
    [
        #{ name: "CPC",  segment: "global", bits: 16, limit: 4,  instances: 1 },
        #{ name: "CPF",  segment: "global", bits: 16, limit: 4,  instances: 1 },
        #{ name: "GDS",  segment: "global", bits: 16, limit: 16, instances: 1 },
        #{ name: "GL2A", segment: "global", bits: 16, limit: 8,  instances: 4 },
        #{ name: "GL2C", segment: "global", bits: 16, limit: 8,  instances: 16 },
        #{ name: "SPI",  segment: "engine", bits: 16, limit: 16, instances: 1 },
        #{ name: "SQ",   segment: "engine", bits: 32, limit: 16, instances: 1 },
        #{ name: "SX",   segment: "engine", bits: 16, limit: 8,  instances: arrays },
        #{ name: "TA",   segment: "engine", bits: 16, limit: 4,  instances: arrays * 10 },
        #{ name: "TCP",  segment: "engine", bits: 16, limit: 8,  instances: arrays * 10 },
        #{ name: "TD",   segment: "engine", bits: 16, limit: 4,  instances: arrays * 10 },
        #{ name: "GL1A", segment: "engine", bits: 16, limit: 4,  instances: arrays },
        #{ name: "GL1C", segment: "engine", bits: 16, limit: 4,  instances: arrays * 4 },
    ]
}

/// What holds for a chip whose entry does not say otherwise.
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
