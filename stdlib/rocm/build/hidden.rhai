//! The arguments that the runtime passes after a kernel's own.

import "rocm/build/keys" as keys;

const FROM_V5 = [
    ["block_count_x",   0,  4, true], ["block_count_y",   4,  4, true], ["block_count_z",   8,  4, true],
    ["group_size_x",    12, 2, true], ["group_size_y",    14, 2, true], ["group_size_z",    16, 2, true],
    ["remainder_x",     18, 2, true], ["remainder_y",     20, 2, true], ["remainder_z",     22, 2, true],
    ["global_offset_x", 40, 8, true], ["global_offset_y", 48, 8, true], ["global_offset_z", 56, 8, true],
    ["grid_dims",       64, 2, true],
    ["printf_buffer",    72,  8, false], ["hostcall_buffer", 80,  8, false], ["multigrid_sync_arg", 88,  8, false],
    ["heap_v1",          96,  8, false], ["default_queue",   104, 8, false], ["completion_action",  112, 8, false],
    ["dynamic_lds_size", 120, 4, false], ["private_base",    192, 4, false], ["shared_base",        196, 4, false],
    ["queue_ptr",        200, 8, false],
];
const BEFORE_V5 = [
    ["global_offset_x", 0,  8, true],  ["global_offset_y",   8,  8, true],  ["global_offset_z",    16, 8, true],
    ["printf_buffer",   24, 8, false], ["hostcall_buffer",   24, 8, false],
    ["default_queue",   32, 8, false], ["completion_action", 40, 8, false], ["multigrid_sync_arg", 48, 8, false],
];

/// The hidden arguments of a version, as [kind, offset, size, whether it is always there].
fn slots(version) {
    if version >= 5 { global::FROM_V5 } else { global::BEFORE_V5 }
}

/// The metadata of the usual hidden arguments and the `wanted` kinds, from the offset `start`.
fn entries(wanted, start, version, path) {
    if type_of(wanted) != "array" {
        throw keys::wrong(path, `${wanted} names no hidden arguments`, "write true, or a list such as [printf_buffer]");
    }
    let slots = slots(version);
    for (kind, index) in wanted {
        let kind = `${kind}` - "hidden_";
        wanted[index] = kind;
        let kinds = slots.map(|slot| slot[0]);
        if kind !in kinds {
            throw keys::wrong(path, `V${version} has no hidden argument ${kind}`, keys::suggestion(kind, kinds));
        }
    }
    let entries = [];
    for slot in slots {
        let offset = start + slot[1];
        let kind = if slot[3] || slot[0] in wanted { slot[0] } else if version >= 5 { continue } else { "none" };
        if version < 5 && !entries.is_empty && entries[-1][".offset"] == offset {
            if kind == "none" { continue; }
            if entries.pop()[".value_kind"] != "hidden_none" {
                throw keys::wrong(path, `in V${version}, printf_buffer and hostcall_buffer share one place`,
                    "ask for one of them, or build V5");
            }
        }
        entries.push(#{ ".offset": offset, ".size": slot[2], ".value_kind": "hidden_" + kind });
        if version == 2 { entries[-1][".align"] = slot[2]; }
    }
    entries
}
