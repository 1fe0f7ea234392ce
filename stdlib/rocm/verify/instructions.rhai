//! Checks of the instructions themselves. Only code that a routine can reach is judged, since
//! assembled kernels may keep data after theirs.

import "rocm/code" as code;
import "rocm/code/decoders" as decoders;
import "rocm/code/routines" as routines;
import "rocm/gpu" as gpu;
import "rocm/object" as object;

// The files of registers: the letter in an operand, and the field of the descriptor that reserves them.
const FILES = [
    #{ letter: 'v', name: "VGPRs", field: "granulated_workitem_vgpr_count (or accum_offset)" },
    #{ letter: 'a', name: "AGPRs", field: "granulated_workitem_vgpr_count" },
    #{ letter: 's', name: "SGPRs", field: "granulated_wavefront_sgpr_count" },
];

/// The problems in the code of an object from `object::parse`.
fn problems(found) {
    let all = code::routines(found);
    let results = code::map_batches(found, all, |rows, batch| examine(rows, all));
    let problems = [];
    for result in results { problems += result.problems; }
    if problems.some(|it| it.code == "invalid-instruction") && is_decoder_behind(found) {
        problems.retain(|it| it.code != "invalid-instruction");
        problems.push(note("old-decoder", "some instructions were not checked, since they may be newer than the decoder")
            .help("install a newer libLLVM, or name one in RHOC_DECODER"));
    }
    if results.is_empty { return problems; }
    let peaks = table::concat(results.map(|result| result.peaks));
    let callees = routines::callees(all, table::concat(results.map(|result| result.references)));
    problems + register_problems(found, all.join(peaks, "routine"), callees)
}

/// LLVM is still learning the instructions of gfx11 and later, so a newer compiler may know more.
private fn is_decoder_behind(found) {
    let name = object::target(found).gpu;
    if gpu::named(name)?.generation < 11 { return false; }
    let library = decoders::open(name, ());
    let compiler = text::regex("clang version ([0-9]{1,4})").captures(object::comments(found).join(" "));
    library.is_partial || (compiler != () && parse_int(compiler[1]) > library.llvm)
}

/// The `problems` in some `rows`; and for each routine, its highest registers and its `references`.
private fn examine(rows, all) {
    let peaks = with_registers(rows.select(["index", "routine", "mnemonic", "operands", "reached"]))
        .filter("reached && !operands.contains('/*')")
        .group("routine", ["max(v) as v", "max(a) as a", "max(s) as s"]);
    let problems = [];
    // LLVM marks an operand that cannot be, with a comment.
    let invalid = rows.filter("reached && (class == 'data' || operands.contains('/*'))");
    for row in first_of_each(invalid) {
        problems.push(problem("invalid-instruction", all[row.routine], row, "is no instruction of this GPU")
            .help("assemble the code for the object's target"));
    }
    let lost = rows.filter("jump != null && to_label == null && reached")
        .join_floor(all.select(["address as jump", "address as start", "size as length", "routine as holder"]), "jump")
        .filter("holder == routine || !(jump - start < length)");
    for row in first_of_each(lost) {
        let is_inside = row.holder == row.routine && row.jump - row.start < row.length;
        let place = if is_inside { "inside an instruction" } else { "outside the code" };
        problems.push(problem("bad-branch", all[row.routine], row, `goes to ${row.jump.format("#x")}, ${place}`)
            .help("correct its distance, which counts words from the next instruction"));
    }
    #{ problems: problems, peaks: peaks, references: rows.filter("reference != null").select(["routine", "reference"]) }
}

/// One fault often leads to many, so each routine reports its first.
private fn first_of_each(rows) {
    rows.group("routine", []).join(rows, "routine")
}

private fn with_registers(rows) {
    for file in global::FILES { rows = decoder::registers(rows, `${file.letter}`, file.letter); }
    // Their modifier `a16` is no register.
    rows.patched(rows.filter("a == 16 && mnemonic.starts_with('image_')").select("index").with_column("a", ()), "index")
}

private fn problem(code, routine, row, fault) {
    let text = `${row.mnemonic} ${row.operands}`.trimmed();
    let kind = if routine.is_kernel { "kernel" } else { "function" };
    warning(code, `${kind} ${routine.name}: ``${text}`` at ${row.address.format("#x")} ${fault}`)
}

/// A kernel's descriptor must also reserve what the functions that it calls use.
private fn register_problems(found, all, callees) {
    let chip = gpu::named(object::target(found).gpu) ?? return [];
    let problems = [];
    for kernel in all.filter("is_kernel && vgpr_blocks != null && enable_dynamic_vgpr == 0") {
        let limits = reserved(kernel, chip);
        let users = [kernel] + (callees.get(`${kernel.routine}`) ?? []).map(|number| all[number]);
        for file in global::FILES {
            let letter = `${file.letter}`;
            let limit = limits[letter] ?? continue;
            let user = users.find(|user| user[letter] >= limit) ?? continue;
            let row = code::map_batches(found, all.filter("routine", user.routine), |rows, batch| with_registers(rows))[0]
                .filter("reached && !operands.contains('/*')").find(letter, user[letter]);
            let through = if user.routine != kernel.routine { `in ${user.name} ` };
            let fault = `${through}uses ${letter}${user[letter]}, but the descriptor reserves ${limit} ${file.name}`;
            problems.push(problem("register-beyond-descriptor", kernel, row, fault)
                .help(`raise ${file.field}, or the count in the description that you give to ``rhoc build```));
        }
    }
    problems
}

/// How many registers of each file a kernel may use; () if there is no limit to check.
private fn reserved(kernel, chip) {
    let vector = (kernel.vgpr_blocks + 1) * (kernel.is_narrow + 1) * chip.block;
    let first_agpr = 4 * (kernel.accum_offset + 1);
    // From gfx8 on, SGPRs are counted in eights but allocated in sixteens. From gfx10 on, all are there.
    let scalar = if chip.generation < 10 { 16 * (kernel.sgpr_blocks / 2 + 1) };
    switch chip.agprs {
        "unified" => #{ v: min(vector, first_agpr), a: max(vector - first_agpr, 0), s: scalar },
        "apart" => #{ v: vector, a: vector, s: scalar },
        _ => #{ v: vector + 8 * kernel.shared_vgpr_count, a: (), s: scalar },
    }
}
