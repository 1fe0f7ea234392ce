//! Where instructions lead: to a place in their routine, to a function, or to data.

// A branch counts words from the next instruction, in its low 16 bits.
const BRANCH_TARGET = "address + 4 + 4 * (((word & 0xffff) ^ 0x8000) - 0x8000)";

// What goes further adds a distance to the result of s_getpc_b64, within this many instructions.
const WINDOW = 16;
const ADDS = ["s_add_u32", "s_add_co_u32", "s_add_nc_u64", "s_sub_u32", "s_sub_co_u32"];
const CARRIES = ["s_addc_u32", "s_add_co_ci_u32"];
const LEAPS = ["s_setpc_b64", "s_set_pc_i64", "s_swappc_b64", "s_swap_pc_i64"];

/// `rows` with these columns. `special` are the rows that have a role.
///   jump                an address that control can go on at
///   reference, refers   the address of a function or of data, and its name
///   has_distance        whether the last operand is part of the distance to one of those
fn add_to(rows, special, found, routines) {
    let rows = rows.with_column("reference", ()).with_column("refers", ()).with_column("has_distance", ())
        .patched(special.filter("role", ["branch", "call"]).computed("jump", global::BRANCH_TARGET).select(["index", "jump"]), "index");
    let starts = special.filter("role", "getpc")
        .join(routines.select(["routine", "address as start", "offset", "size as length"]), "routine");
    if starts.len == 0 { return rows; }
    if found.elf.header.type == elf::ET_REL { return rows.patched(relocated(rows, found.elf, routines), "index"); }

    let uses = [];
    let brief = rows.select(["index", "routine", "address", "size", "mnemonic", "operands"]);
    for getpc in starts { uses += follow(brief, getpc, found.elf.bytes); }
    let uses = with_names(table::of(["index", "jump", "address", "has_distance"], uses), found.elf);
    rows.patched(uses.select(["index", "jump", "address as reference", "refers", "has_distance"]), "index")
}

/// A map for each row that makes or uses the address which starts with the row `getpc`.
private fn follow(rows, getpc, bytes) {
    let pair = getpc.operands;
    let low = pair.replaced("[", "").split(":")[0];
    let literals = #{};
    let target = ();
    let sums = [];
    let leaps = [];
    // Only a damaged object has an address that a sum could not hold.
    if getpc.address >> 48 != 0 { return []; }
    for index in getpc.index + 1..min(getpc.index + global::WINDOW, rows.len) {
        let row = rows[index];
        if row.routine != getpc.routine || (row.mnemonic == getpc.mnemonic && row.operands == pair) { break; }
        if !row.mnemonic.starts_with("s_") { continue; }
        let operands = row.operands.split(", ");
        let literal = if row.size > 4 { bytes.signed(getpc.offset + (row.address - getpc.start) + 4, 4) };
        if target != () {
            if operands[-1] == pair && row.mnemonic in global::LEAPS { leaps.push(index); }
            if sums.len == 1 && literal != () && row.mnemonic in global::CARRIES { sums.push(index); }
        } else if row.mnemonic in global::ADDS && operands[0] in [low, pair] && operands[0] == operands.get(1) {
            // Older compilers go back by subtracting a literal.
            let distance = if literal != () && row.mnemonic.starts_with("s_sub") { -literal } else { literal };
            target = getpc.address + 4 + (distance ?? literals.get(operands[-1]) ?? break);
            sums.push(index);
        } else if row.mnemonic in ["s_add_i32", "s_add_co_i32"] && literal != () && operands[-1] == "4" {
            // Tensile works the distance out in a register, and subtracts its size to go back.
            literals[operands[0]] = literal + 4;
        }
    }
    if target == () { return []; }
    // The routine's own start is a function like any other.
    let is_inside = target > getpc.start && target - getpc.start < getpc.length;
    let goal = if is_inside { #{ jump: target } } else { #{ address: target } };
    let uses = sums.map(|index| #{ index: index, has_distance: true });
    // Code whose address is only taken here can be reached all the same.
    if !is_inside || leaps.is_empty { uses[0] += goal; }
    uses + leaps.map(|index| goal + #{ index: index })
}

/// `uses` with the name that each `address` `refers` to.
private fn with_names(uses, file) {
    let symbols = file.declared_symbols().filter("section != 0").filter("type", [elf::STT_FUNC, elf::STT_OBJECT]).demangle("name", "name");
    // An entry of the global offset table goes by the symbol that the loader puts there.
    let entries = file.relocations().filter("name != ''").demangle("name", "name").with_column("name", "name", |name| `${name}@got`);
    let places = table::concat([
        entries.with_column("size", 8).select(["offset as value", "size", "name"]), symbols.select(["value", "size", "name"]),
    ]);
    uses.join_floor(places.select(["value as address", "value", "size", "name"]), "address")
        .with_column("refers", ["address", "value", "size", "name"], |address, start, size, name| {
            if address == () { return; }
            if start == address { return name; }
            if start >= 0 && address - start < size { `${name}+${address - start}` } else { `0x${address.to_hex()}` }
        })
}

/// Before linking, a relocation says what the literal of an instruction `refers` to.
private fn relocated(rows, file, routines) {
    let sections = file.sections();
    let relocations = file.relocations().join(sections.select(["index as section", "info"]), "section")
        .join(sections.select(["index as info", "offset as base"]), "info").computed("at", "base + offset").demangle("refers", "name");
    rows.select(["index", "routine", "address", "size"]).filter("size > 4").join(routines.select(["routine", "shift"]), "routine")
        .computed("at", "address - shift + 4").join(relocations.select(["at", "refers"]), "at").select(["index", "refers"])
}
