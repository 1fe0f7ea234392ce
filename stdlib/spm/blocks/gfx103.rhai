//! The blocks of gfx103x chips.
//! Public.

/// As for gfx9. The instances of a shader array's block are numbered on through the engine's `arrays`.
/// > gfx103::blocks(#{ arrays: 2 }).find(|block| block.name == "GL1A").instances // => 2
fn blocks(chip) {
    [
        #{ name: "CPC",  segment: "global", bits: 16, limit: 4,  instances: 1 },
        #{ name: "CPF",  segment: "global", bits: 16, limit: 4,  instances: 1 },
        #{ name: "GDS",  segment: "global", bits: 16, limit: 16, instances: 1 },
        #{ name: "GL2A", segment: "global", bits: 16, limit: 8,  instances: 4 },
        #{ name: "GL2C", segment: "global", bits: 16, limit: 8,  instances: 16 },
        #{ name: "SPI",  segment: "engine", bits: 16, limit: 16, instances: 1 },
        #{ name: "SQ",   segment: "engine", bits: 32, limit: 16, instances: 1 },
        #{ name: "SX",   segment: "engine", bits: 16, limit: 8,  instances: chip.arrays },
        #{ name: "TA",   segment: "engine", bits: 16, limit: 4,  instances: chip.arrays * 10 },
        #{ name: "TCP",  segment: "engine", bits: 16, limit: 8,  instances: chip.arrays * 10 },
        #{ name: "TD",   segment: "engine", bits: 16, limit: 4,  instances: chip.arrays * 10 },
        #{ name: "GL1A", segment: "engine", bits: 16, limit: 4,  instances: chip.arrays },
        #{ name: "GL1C", segment: "engine", bits: 16, limit: 4,  instances: chip.arrays * 4 },
    ]
}
