//! A number for each kernel's code, which changes with its instructions and those of the functions
//! that it calls, but not with where the linker put them.
//!
//! Code finds a function or data by adding a distance to the result of `s_getpc_b64`. That sequence
//! is easy to recognise without a decoder, and its distance is left out.

import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/object/extents" as extents;

// s_getpc_b64 into any register is this word plus its opcode times 256.
const GETPC = 0xbe800000;
const GETPC_MASK = 0xff80ff00;
// Adding a literal to a register, with the masks' zeros for the registers. The literal follows.
const ADD_MASK = 0xff80ff00;
const ADD_LOW = 0x8000ff00;   // s_add_u32
const ADD_HIGH = 0x8200ff00;  // s_addc_u32
const ADD_WIDE = 0xa980fe00;  // s_add_nc_u64, with a literal of two words
// The scheduler may put a few waits, and a sign extension, between those.
const MOST_WORDS = 12;

/// The fingerprint of each row of `kernels`, a table from `object::locate`; () if its code is not there.
fn of(found, kernels) {
    let file = found.elf;
    let getpc = global::GETPC + 256 * getpc_opcode(gpu::named(object::target(found).gpu)?.generation ?? 12);
    let functions = file.declared_symbols().filter("type", elf::STT_FUNC).filter("offset != null")
        .select(["value as address", "offset as code_offset", "size as code_size"]);
    if functions.find("code_size", 0) != () { functions = extents::with_sizes(functions, file); }
    let reader = #{ bytes: file.bytes, getpc: getpc, functions: functions, by_address: (), read: #{} };

    let sizes = kernels.column("code_size");
    let addresses = kernels.select("code_offset").join(functions, "code_offset").column("address");
    let prints = [];
    for (offset, index) in kernels.column("code_offset") {
        if offset == () || sizes[index] == () {
            prints.push(());
            continue;
        }
        let own = scan(reader.bytes.slice(offset, sizes[index]), addresses[index] ?? 0, getpc);
        prints.push(if own.targets.is_empty { own.digest } else { reader.with_callees(own) });
    }
    prints
}

private fn getpc_opcode(generation) {
    if generation >= 11 { 0x47 } else if generation == 8 || generation == 9 { 0x1c } else { 0x1f }
}

/// The `digest` of the `code` at `address` without its distances, and the `targets` that those lead to.
private fn scan(code, address, getpc) {
    let holes = [];
    let targets = [];
    for start in words::find(code, global::GETPC_MASK, getpc) {
        let distance = distance_after(code, start + 4) ?? continue;
        holes += distance.holes;
        // Only a damaged object has an address that the sum could not hold.
        if address >> 48 == 0 { targets.push(address + start + 4 + distance.value); }
    }
    #{ digest: words::digest(code, holes), targets: targets }
}

/// The `value` of the distance that the instructions from `start` on add, and its words as `holes`; or ().
private fn distance_after(code, start) {
    let low = ();
    let at = start;
    while at + 8 <= code.len && at < start + 4 * global::MOST_WORDS {
        let operation = code.unsigned(at, 4) & global::ADD_MASK;
        at += 4;
        if operation == global::ADD_WIDE { return #{ value: code.signed(at, 4), holes: [at, at + 4] }; }
        if operation == global::ADD_HIGH && low != () { return #{ value: code.signed(low, 4), holes: [low, at] }; }
        if operation == global::ADD_LOW && low == () {
            low = at;
            at += 4;
        }
    }
    if low != () { #{ value: code.signed(low, 4), holes: [low] } }
}

/// One number for a kernel's `own` scan and each function that it reaches, in the order of the calls.
private fn with_callees(own) {
    let digests = [own.digest];
    let turns = #{};
    let pending = own.targets;
    while !pending.is_empty {
        let address = pending.pop();
        let callee = this.function_at(address) ?? continue;
        // A second call adds the callee's turn, so that it matters which function is called where.
        if turns.contains(`${address}`) {
            digests.push(turns[`${address}`]);
            continue;
        }
        turns[`${address}`] = digests.len;
        digests.push(callee.digest);
        pending += callee.targets;
    }
    words::digest(bytes::integers(8, digests), [])
}

/// The scan of the function that starts at `address`, or ().
private fn function_at(address) {
    if this.by_address == () {
        this.by_address = #{};
        for row in this.functions.filter("code_size > 0") { this.by_address[`${row.address}`] = row; }
    }
    let key = `${address}`;
    let row = this.by_address.get(key) ?? return;
    if !this.read.contains(key) { this.read[key] = scan(this.bytes.slice(row.code_offset, row.code_size), address, this.getpc); }
    this.read[key]
}
