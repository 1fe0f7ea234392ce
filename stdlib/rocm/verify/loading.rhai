//! What AMD's loader requires of a code object as a whole.

import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/target" as target;
import "rocm/v2" as v2;

export const RELOCATION_TYPES = ["ABS32", "ABS32_LO", "ABS32_HI", "ABS64", "RELATIVE64"];

// V2 has an ISA version for these, and for every GPU before gfx9.
const V2_GFX9 = ["gfx900", "gfx902", "gfx904", "gfx906", "gfx90c"];

/// The problems that leave nothing else to check.
fn obstacles(found) {
    let header = found.elf.header;
    let problem = if header.bits != 64 || header.big_endian {
        warning("elf-class", "the ELF header is not 64-bit and little-endian").help("build for the triple amdgcn-amd-amdhsa")
    } else if header.os_abi != object::ELFOSABI_AMDGPU_HSA {
        warning("os-abi", `the ELF header's OS ABI is ${header.os_abi}, not HSA's ${object::ELFOSABI_AMDGPU_HSA}`)
            .help("build for the triple amdgcn-amd-amdhsa")
    } else if found.version > 6 {
        warning("abi-version", `the ELF header's ABI version is ${header.abi_version}, and the loader knows 0 to 4`)
            .help("build code object V6 or earlier")
    } else if header.type == elf::ET_REL {
        warning("file-type", "the ELF header says that this object has not been linked")
            .help("link it with `ld.lld -shared`")
    } else if found.elf.sections().len == 0 {
        warning("no-sections", "there are no section headers, which the loader reads").help("do not strip a code object")
    };
    if problem == () { [] } else { [problem] }
}

/// The problems for which the loader, which reads no metadata, refuses an object or finds no kernel in it.
fn refusals(found) {
    let first = obstacles(found);
    if !first.is_empty { return first; }
    // It takes an executable as well as a shared object.
    problems(found, object::target(found), found.elf.declared_symbols(), [], ())
        .filter(|problem| problem.code != "file-type")
}

/// All the other problems. `symbols` are the declared ones, and `common` the metadata's documents.
fn problems(found, stated, symbols, common, label) {
    let file = found.elf;
    let sections = file.sections();
    let loads = file.segments().filter("type", elf::PT_LOAD);
    let problems = target_problems(found, stated, common, label) + segment_problems(loads, sections, file.bytes.len)
        + relocation_problems(file, sections, loads, symbols);
    if file.header.type != elf::ET_DYN {
        problems.push(warning("file-type", `the ELF header's type is ${file.header.type}, not that of a shared object`)
            .help("link with `ld.lld -shared`"));
    }
    if sections.find("type", elf::SHT_SYMTAB) == () {
        problems.push(warning("stripped", "there is no .symtab, so the loader finds no kernels")
            .help("do not strip a code object"));
    }
    for repeated in symbols.select(["name", "bind", "section"]).filter("bind != 0 && section != 0").group("name", "count").filter("count > 1") {
        problems.push(warning("duplicate-symbol", `symbol ${repeated.name} is defined ${repeated.count} times`)
            .help("give each its own name"));
    }
    if found.version == 2 {
        for needed in [[v2::NT_AMD_HSA_CODE_OBJECT_VERSION, "code object version"], [v2::NT_AMD_HSA_ISA_VERSION, "ISA version"]] {
            if v2::notes(file, needed[0]).is_empty {
                problems.push(warning("missing-note", `V2 needs the ${needed[1]} note`)
                    .help("add the note, or set the ABI version of the later format"));
            }
        }
    }
    problems
}

private fn target_problems(found, stated, common, label) {
    let problems = [];
    let number = found.elf.header.flags & 0xff;
    let known = if found.version == 2 { gpu::named(stated.gpu) } else { gpu::numbered(number) };
    if known == () {
        let cause = `the GPU number 0x${number.to_hex()} in e_flags`;
        // Only a name that we do not know either suggests a GPU that is newer than our table.
        problems.push(if number != 0 && found.version >= 4 && stated.gpu.starts_with("gfx") && gpu::named(stated.gpu) == () {
            note("unknown-gpu", `rhoc does not know ${stated.gpu}, so its registers were not checked`)
                .help("add it to rocm/gpu.rhai")
        } else {
            warning("unknown-gpu", `${cause} names no GPU`)
                .help("set the low byte of e_flags to the GPU's EF_AMDGPU_MACH value")
        });
    } else {
        for feature in target::FEATURES {
            if !known[feature] && stated[feature] in ["on", "off"] {
                let cause = `e_flags turns ${feature} ${stated[feature]}, but ${known.name} has no such setting`;
                problems.push(warning("bad-setting", cause)
                    .help(`build for ${known.name} without ${feature}`));
            }
        }
        if known.name.ends_with("-generic") && stated.generic_version == 0 {
            problems.push(warning("generic-version", `${known.name} needs code object V6 and a generic version in e_flags`)
                .help("build V6, with a version of 1 or more in bits 24 to 31"));
        } else if !known.name.ends_with("-generic") && stated.generic_version != 0 {
            problems.push(warning("generic-version", `e_flags has a generic version, but ${known.name} is one GPU`)
                .help("clear bits 24 to 31"));
        }
        if found.version == 2 && known.generation >= 9 && known.name !in global::V2_GFX9 {
            problems.push(note("unknown-gpu", `LLVM's guide does not list ${known.name} for V2, so a loader may refuse it`)
                .help("build V4 or later"));
        }
    }

    let claims = if label == () { [] } else { [["its bundle entry", label]] };
    for document in common {
        let name = document.get("amdhsa.target");
        if name != () { claims.push(["amdhsa.target", target::in_entry(`${name}`)]); }
    }
    for claim in claims {
        let id = target::to_id(target::parse(claim[1]));
        // Before V4, a name with no settings said nothing about them.
        if id != stated.id && (found.version >= 4 || target::parse(id).gpu != stated.gpu) {
            problems.push(warning("target-mismatch", `e_flags says ${stated.id}, but ${claim[0]} says ${claim[1]}`)
                .help("make both name the target that the code was built for"));
        }
    }
    problems
}

private fn segment_problems(loads, sections, file_size) {
    let remedy = "link the object again";
    if loads.len == 0 { return [warning("bad-segment", "no segment is loaded").help(remedy)]; }
    let problems = [];
    let end = 0;
    for load in loads {
        let place = `the segment at 0x${load.address.to_hex()}`;
        // Any of these past 2^48 is far outside the file or the GPU's memory.
        if (load.address | load.memory_size | load.offset | load.file_size) >> 48 != 0
            || load.offset + load.file_size > file_size || load.file_size > load.memory_size {
            return [warning("bad-segment", `${place} is larger than the file or the memory that it has`).help(remedy)];
        }
        if load.address < end {
            problems.push(warning("segment-order", `${place} starts before the end of the one listed before it`)
                .help("list the PT_LOAD segments by rising address"));
        }
        end = load.address + load.memory_size;
    }
    // Descriptors are checked where their section says they are, so the GPU must get those same bytes.
    let loaded = beside_segments(sections.filter(`flags & ${elf::SHF_ALLOC} != 0 && size != 0`), loads)
        .filter(`!(size > 0 && address - start + size <= memory_size && (type == ${elf::SHT_NOBITS}
            || offset - file_offset == address - start && address - start + size <= file_size))`);
    for name in loaded.column("name") {
        problems.push(warning("bad-segment", `no segment loads section ${name} at its address`).help(remedy));
    }
    problems
}

/// `rows`, each with the last of the `loads` whose `start` is not past its `address`.
private fn beside_segments(rows, loads) {
    let columns = ["address", "address as start", "offset as file_offset", "file_size", "memory_size"];
    rows.join_floor(loads.filter("memory_size > 0").select(columns), "address")
}

private fn relocation_problems(file, sections, loads, symbols) {
    let problems = [];
    // The loader skips the tables that --emit-relocs leaves. They name their section, and are not loaded.
    let tables = sections.filter("type", [elf::SHT_REL, elf::SHT_RELA]).filter(`info == 0 || flags & ${elf::SHF_ALLOC} != 0`);
    for section in tables {
        if section.type == elf::SHT_REL || section.info != 0 {
            problems.push(warning("bad-relocation", `section ${section.name} is not a table of dynamic relocations with addends`)
                .help("link with `ld.lld -shared`"));
        }
    }
    if !problems.is_empty { return problems; }
    let relocations = file.relocations().filter("section", tables.column("index"));
    problems += undefined_symbols(symbols, relocations);
    if relocations.len == 0 { return problems; }

    for row in relocations.group("type", "first(offset) as offset") {
        if object::RELOCATION_TYPES.get(row.type) !in global::RELOCATION_TYPES {
            let cause = `the relocation at 0x${row.offset.to_hex()} has type ${row.type}, which the loader does not apply`;
            problems.push(warning("bad-relocation", cause)
                .help(`use ${global::RELOCATION_TYPES.join(", ")}`));
        }
    }
    let placed = beside_segments(relocations.select("offset as address"), loads);
    for offset in placed.filter("!(address - start + 4 <= memory_size)").column("address") {
        problems.push(warning("bad-relocation", `the relocation at 0x${offset.to_hex()} is outside every segment`)
            .help("link the object again"));
    }
    problems
}

/// The loader looks up every undefined variable, and any other symbol only if a relocation uses it.
private fn undefined_symbols(symbols, relocations) {
    let undefined = symbols.filter("section == 0 && bind != 0");
    let problems = [];
    if undefined.len == 0 { return problems; }
    let needed = undefined.join(relocations.select(["name", "symbol as used"]), "name")
        .filter(`type == ${elf::STT_OBJECT} || used != null`);
    for name in needed.column("name") {
        problems.push(warning("undefined-symbol", `symbol ${name} is not defined, which stops the load`)
            .help("link in its definition, or allow this if the program defines it through HSA"));
    }
    problems
}
