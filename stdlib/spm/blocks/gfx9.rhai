//! The blocks of gfx9 chips.
//! Public.

/// The blocks in the order in which a segment holds them. `instances` is the number in one
/// segment, and `limit` the number of counters that one instance can stream at once.
/// > gfx9::blocks(#{ cache_channels: 16 }).find(|block| block.name == "TCC").instances // => 16
fn blocks(chip) {
    [
        #{ name: "CPC", segment: "global", bits: 16, limit: 2, instances: 1 },
        #{ name: "CPF", segment: "global", bits: 16, limit: 2, instances: 1 },
        #{ name: "GDS", segment: "global", bits: 16, limit: 4, instances: 1 },
        #{ name: "TCA", segment: "global", bits: 16, limit: 4, instances: 2 },
        #{ name: "TCC", segment: "global", bits: 16, limit: 4, instances: chip.cache_channels },
        #{ name: "SPI", segment: "engine", bits: 16, limit: 6, instances: 1 },
        #{ name: "SQ",  segment: "engine", bits: 32, limit: 8, instances: 1 },
        #{ name: "SX",  segment: "engine", bits: 16, limit: 4, instances: 1 },
        #{ name: "TA",  segment: "engine", bits: 16, limit: 2, instances: 16 },
        #{ name: "TCP", segment: "engine", bits: 16, limit: 4, instances: 16 },
        #{ name: "TD",  segment: "engine", bits: 16, limit: 2, instances: 16 },
    ]
}
