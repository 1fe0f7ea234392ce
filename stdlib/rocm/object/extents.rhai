//! Where the code of an assembled kernel lies. Its symbol seldom states a size, and may have no type.

// What assemblers and linkers pad code with: zeros, s_nop 0 and s_code_end.
const PADDING = [0, 0xbf800000, 0xbf9f0000];

/// `rows` with a `code_size` for each `code_offset` in the ELF `file` that has none above zero: up to
/// the next function, kernel or data, or the end of the section, less the padding.
fn with_sizes(rows, file) {
    let bytes = file.bytes;
    let ends = rows.column("code_offset") + file.declared_symbols().filter("type != 0").column("offset");
    for section in file.sections() {
        if section.type != elf::SHT_NOBITS { ends.push(end_of(section.offset, section.size, bytes)); }
    }
    for segment in file.segments().filter("type", elf::PT_LOAD) { ends.push(end_of(segment.offset, segment.file_size, bytes)); }
    let ends = table::of([], []).with_column("end", ends).filter(`end >= 0 && end <= ${bytes.len}`).group("end", []).sorted("end").column("end");

    let stretches = table::of([], []).with_column("code_offset", ends).with_column("length", words::unpadded_lens(bytes, ends, global::PADDING));
    rows.with_column("code_size", "code_size", |size| if size > 0 { size })
        .join(stretches, "code_offset").computed("code_size", "code_size ?? length").select(rows.names)
}

private fn end_of(offset, size, bytes) {
    if offset in 0..=bytes.len && size in 0..=bytes.len { offset + size }
}

/// `rows` with a `code_offset` for each `entry`, an address, that has none.
fn with_offsets(rows, file) {
    let loads = file.segments().filter("type", elf::PT_LOAD).filter("file_size > 0 && address >= 0 && offset >= 0")
        .select(["address as entry", "address as start", "offset", "file_size"]);
    let length = file.bytes.len;
    rows.join_floor(loads, "entry")
        .with_column("code_offset", |row| row.code_offset ?? in_segment(row, length))
        .select(rows.names)
}

private fn in_segment(row, length) {
    if row.start == () { return; }
    let within = row.entry - row.start;
    if within < min(row.file_size, length - row.offset) { row.offset + within }
}
