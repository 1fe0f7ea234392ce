//! The symbols, relocations and dynamic entries of a code object, as a description lists them.

import "rocm/build/symbols" as symbols;
import "rocm/object" as object;
import "rocm/unpack/section_keys" as section_keys;
import "rocm/verify/loading" as loading;

const SHN_ABS = 0xfff1;
// The dynamic entries that locate the other tables, and those whose value is a string.
const DERIVED_TAGS = [0, 4, 5, 6, 7, 8, 9, 10, 11, 0x6ffffef5, 0x6ffffff9];
const TEXT_TAGS = [1, 14, 15, 29];

/// Every symbol, as a description would list it.
fn all_symbols(file) {
    let all = file.sections().rows();
    let dynamic = #{};
    let table = file.sections().find("name", ".dynsym");
    if table != () {
        for name in file.symbols(table.index).column("name") { dynamic[name] = true; }
    }
    let listed = [];
    for row in file.symbols().filter("index > 0") {
        let symbol = #{ name: row.name };
        if row.type != 0 { symbol.type = section_keys::word(row.type, symbols::TYPES); }
        if row.bind != 1 { symbol.bind = section_keys::word(row.bind, symbols::BINDS); }
        if row.other != 0 { symbol.visibility = section_keys::word(row.other, symbols::VISIBILITIES); }
        if row.size != 0 { symbol.size = row.size; }
        if row.bind != 0 && !dynamic.contains(row.name) { symbol.dynamic = false; }
        if row.section == 0 {
            symbol.undefined = true;
        } else if row.section == global::SHN_ABS {
            symbol.value = row.value;
        } else if row.section < all.len && (row.value | all[row.section].address) >= 0 {
            symbol.section = all[row.section].name;
            symbol.offset = row.value - all[row.section].address;
        } else {
            throw error("cannot-unpack", `symbol ${row.name} is in no section of the object`)
                .help("link the object with plain `ld.lld -shared`");
        }
        listed.push(symbol);
    }
    listed
}

/// The description's keys for linking. It lists `symbols`, after those of its kernels, whose names are `first`.
fn of(file, symbols, first) {
    let keys = #{ symbols: symbols, relocations: relocations(file), dynamic: tags(file) };
    let order = order(file);
    let linked = symbols.filter(|symbol| symbol.get("bind") != "local" || "visibility" in symbol).map(|symbol| symbol.name);
    if symbols.len > linked.len || order != first + linked { keys.symbol_order = order; }
    keys
}

/// The order in which the linker met the symbols that were global then, which its names still have.
private fn order(file) {
    let linked = file.symbols().filter("bind != 0 || other != 0").select(["name", "bind"]);
    let names = (file.section(".strtab")?.text ?? "").split("\x00").map(|name| [name]);
    let met = table::of(["name"], names).join(linked, "name").filter("bind != null");
    let is_faithful = met.filter("bind != 0").column("name") == linked.filter("bind != 0").column("name");
    if is_faithful { met.column("name") } else { linked.column("name") }
}

private fn relocations(file) {
    let starts = file.sections().filter(|section| (section.flags & elf::SHF_ALLOC) != 0 && section.address > 0 && section.size > 0)
        .select(["address", "address as start", "size as room", "name as holder"]);
    let rows = file.relocations();
    let places = rows.select("offset as address").join_floor(starts, "address");
    let targets = rows.select("addend as address").join_floor(starts, "address");
    let listed = [];
    for (row, index) in rows {
        let relocation = place(places[index]);
        if relocation == () {
            throw error("cannot-unpack", `the relocation at 0x${row.offset.to_hex()} is in no section`)
                .help("link the object again");
        }
        let name = object::RELOCATION_TYPES.get(row.type);
        relocation.type = if name in loading::RELOCATION_TYPES { name.to_lower() } else { row.type };
        let to = if row.symbol == 0 && name == "RELATIVE64" { place(targets[index]) };
        if to != () || row.symbol != 0 { relocation.symbol = to?.section ?? row.name; }
        if (to?.offset ?? row.addend) != 0 { relocation.addend = to?.offset ?? row.addend; }
        listed.push(relocation);
    }
    listed
}

/// The #{ section, offset } of an `address`, given the last section that starts by it; () if it is past that.
private fn place(row) {
    if row.holder != () && row.address - row.start < row.room { #{ section: row.holder, offset: row.address - row.start } }
}

private fn tags(file) {
    let table = file.section(".dynamic") ?? bytes::of("");
    let names = file.section(".dynstr") ?? bytes::of("");
    let tags = [];
    for at in range(0, table.len / 16 * 16, 16) {
        let tag = table.signed(at, 8);
        let value = table.unsigned(at + 8, 8);
        if tag in global::DERIVED_TAGS { continue; }
        let is_text = tag in global::TEXT_TAGS && value >= 0 && value < names.len;
        let text = if is_text { names.slice(value, names.len - value).until_nul().text };
        tags.push(if is_text { #{ tag: tag, text: text } } else { #{ tag: tag, value: value } });
    }
    tags
}
