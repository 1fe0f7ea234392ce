//! A layout as structs for C11 and C++11, which check their own offsets.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/layout" as layout;
import "spm/sample" as sample;

/// > c::show([placed], "c")
fn show(samples, format) {
    let chip = samples[0].chip;
    print(`/* An SPM sample of ${chip.name}, from rhoc spm-layout. Values are little-endian.`);
    print(" * A 32-bit counter is (uint32_t)NAME_high << 16 | NAME_low. */");
    for header in ["assert.h", "stddef.h", "stdint.h"] { print(`#include <${header}>`); }
    for sample in samples { declare_sample(sample); }
}

private fn declare_sample(sample) {
    let prefix = if sample.pass == () { "spm" } else { `spm_pass${sample.pass}` };
    let global_lines = sample::lines(sample, "global");
    let engine_lines = sample::lines(sample, "engine");
    let members = members(global_lines);
    if !engine_lines.is_empty() {
        declare(`${prefix}_engine`, members(engine_lines), engine_lines.len() * layout::LINE_BYTES);
        let offset = global_lines.len() * layout::LINE_BYTES;
        members.push(#{ type: `struct ${prefix}_engine`, name: "engine", count: sample.chip.engines, offset: offset });
    }
    declare(`${prefix}_sample`, members, sample.layout.sample_size);
}

private fn declare(name, members, size) {
    print("");
    print(`struct ${name} {`);
    for member in members {
        print(`    ${member.type} ${member.name}${if member.count != () { `[${member.count}]` }};`);
    }
    print("};");
    print(`static_assert(sizeof(struct ${name}) == ${size}, "size of ${name}");`);
    for member in members {
        print(`static_assert(offsetof(struct ${name}, ${member.name}) == ${member.offset}, "${member.name}");`);
    }
}

private fn members(lines) {
    let members = [];
    let taken = #{};
    for (line, index) in lines {
        let start = index * layout::LINE_BYTES;
        for run in line.runs {
            let name = identifier(run);
            // A duplicate, or TCC_HIT_3 beside TCC_HIT[3], must not give two members one name.
            if name in taken { name += `_At${start + 2 * run.slot}`; }
            taken[name] = true;
            let type = `uint${run.slots * layout::SLOT_BITS}_t`;
            members.push(#{ type: type, name: name, count: (), offset: start + 2 * run.slot });
        }
        if line.free > 0 {
            let offset = start + layout::LINE_BYTES - 2 * line.free;
            members.push(#{ type: "uint16_t", name: `unused${index}`, count: line.free, offset: offset });
        }
    }
    members
}

/// In lower case, since programs often have the counters' own names as macros.
private fn identifier(run) {
    if run.request == layout::TIMESTAMP { return "timestamp"; }
    let name = run.field.label.to_lower().replaced("[", "_").replaced("]", "").replaced(".", "_");
    if run.half == () { name } else { `${name}_${run.half}` }
}
