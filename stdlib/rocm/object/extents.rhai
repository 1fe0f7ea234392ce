//! Where the code of an assembled kernel lies. Its symbol seldom states a size, and may have no type.

// What assemblers and linkers pad code with: zeros, s_nop 0 and s_code_end.
const PADDING = [0, 0xbf800000, 0xbf9f0000];

/// `rows` with a `code_size` for each `code_offset` in the ELF `file` that has none above zero: up to
/// the next function, kernel or data, or the end of the section, less the padding.
fn with_sizes(rows, file) {
    let bytes = file.bytes;
    let ends = table::concat([
        rows.select("code_offset as end"),
        file.symbols().filter("type != 0").select("offset as end"),
        file.sections().filter(`type != ${elf::SHT_NOBITS}`).compute("end", "offset + size").select("end"),
        file.segments().having("type", elf::PT_LOAD).compute("end", "offset + file_size").select("end"),
    ]).filter(`end > 0 && end <= ${bytes.len}`);
    // Of the negated ends, the greatest below a start is the nearest after it.
    rows.compute("negated", "-code_offset - 1").join_floor(ends.compute("negated", "-end"), "negated")
        .derive("code_size", ["code_offset", "code_size", "end"],
            |start, size, end| if size > 0 { size } else if end != () && start >= 0 { unpadded(bytes, start, end) })
        .select(rows.names)
}

private fn unpadded(bytes, start, end) {
    let padding = global::PADDING;
    while end - 4 > start && bytes.unsigned(end - 4, 4) in padding { end -= 4; }
    end - start
}

/// `rows` with a `code_offset` for each `entry`, an address, that has none.
fn with_offsets(rows, file) {
    let loads = file.segments().having("type", elf::PT_LOAD).filter("file_size > 0")
        .select(["address as entry", "address as start", "offset as stored", "file_size"]);
    let length = file.bytes.len;
    rows.join_floor(loads, "entry").compute("within", "entry - start").compute("stored", "stored + within")
        .derive("code_offset", ["code_offset", "within", "file_size", "stored"],
            |known, within, size, stored| known ?? if within < size && stored in 0..length { stored })
        .select(rows.names)
}
