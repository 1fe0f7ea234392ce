//! Compares a file that `rocm/repack` wrote with the one that it was made from.

import "rocm/repack/bundles" as bundles;
import "rocm/repack/hosts" as hosts;

// The types of section that hold addresses, which may change: symbols, relocations and dynamic tags.
const ADDRESS_TABLES = [2, 4, 6, 11];
// The types that make way for program headers: strings, hashes, notes, dynamic symbols and versions.
const MOVABLE = [3, 5, 7, 11, 0x6ffffff6, 0x6ffffffd, 0x6ffffffe, 0x6fffffff];
const SHF_WRITE = 1;
const CHUNK = 8 << 20;

/// Throws unless `written` differs from `old` only as `how` says.
fn check(old, written, how) {
    if elf::is_elf(old) { return check_host(elf::parse(old), elf::parse(written), how); }
    if !bundle::is_container(old) { return expect(is_same(old, written), "a member has changed"); }
    let before = bundle::split(old);
    let after = bundle::split(written);
    if before[0].format != "archive" { return check_containers(before, after, how); }

    let members = [before[0].entries(), after[0].entries()];
    expect(members[0].column("id") == members[1].column("id"), "the members have changed");
    par_map(members[0].rows().zip(members[1].rows(), |was, now| [was, now]), |pair| {
        check(old.slice(pair[0].offset, pair[0].size), written.slice(pair[1].offset, pair[1].size), how)
    });
}

private fn expect(holds, fault) {
    if !holds {
        throw error("read-back", `the result was not kept, because ${fault}`).help("this is a fault in rhoc or in the disk; please report it");
    }
}

private fn check_host(old, written, how) {
    let code = hosts::code_sections(old).column("index");
    let spare = hosts::spare_sections(old, how.keep);
    let sections = written.sections();
    expect(sections.len == old.sections().len, "the number of sections has changed");
    for section in old.sections() {
        if section.index in spare { continue; }
        if section.index in code {
            check_code(old, written, section.index, how);
            continue;
        }
        let now = sections[section.index];
        let may_move = section.type in global::MOVABLE || section.name == ".interp";
        expect(now.name == section.name && now.size == section.size && (may_move || now.address == section.address), `${section.name} has moved`);
        let has_pointers = section.type in global::ADDRESS_TABLES || (section.flags & global::SHF_WRITE) != 0
            || section.name == hosts::WRAPPER_SECTION;
        expect(has_pointers || is_same(old.section(section.index), written.section(section.index)), `${section.name} has changed`);
    }
}

private fn check_code(old, written, index, how) {
    let before = bundle::split(old.section(index));
    let after = bundle::split(written.section(index));
    check_containers(before, after, how);
    if before.len == after.len {
        expect(reached(old, index, before) == reached(written, index, after), "a pointer leads to the wrong bundle");
    }
}

/// The number of the container that each pointer leads to.
private fn reached(file, index, containers) {
    let numbers = #{};
    for (container, number) in containers { numbers[`${container.offset}`] = number; }
    splice::pointed_at(file, index, hosts::pointers(file)).map(|offset| numbers.get(`${offset}`))
}

private fn check_containers(before, after, how) {
    let kept = before.filter(|container| !bundles::is_dropped(container, how));
    expect(kept.len == after.len, "the number of bundles has changed");
    let as_it_is = how + #{ keep: [], swaps: #{} };
    par_map(kept.zip(after, |was, now| [was, now]), |pair| {
        let wanted = bundles::contents(pair[0], if pair[0].format == "offload binary" { as_it_is } else { how });
        let found = bundles::contents(pair[1], as_it_is);
        expect(wanted.len == found.len, "a bundle has the wrong entries");
        for (entry, index) in wanted {
            expect(entry[0] == found[index][0] && is_same(entry[1], found[index][1]), `the code for ${entry[0]} has changed`);
        }
        for container in pair { container.bytes.release(); }
    });
}

/// Compares a little at a time, so that large files do not stay in memory.
private fn is_same(old, written) {
    if old.len != written.len { return false; }
    for at in range(0, old.len, global::CHUNK) {
        let size = min(global::CHUNK, old.len - at);
        let pair = [old.slice(at, size), written.slice(at, size)];
        if pair[0] != pair[1] { return false; }
        for chunk in pair { chunk.release(); }
    }
    true
}
