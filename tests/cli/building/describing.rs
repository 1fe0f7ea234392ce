//! What a description leads to.

use std::fs;

use super::{Object, one_kernel};
use crate::binaries::fixture;
use crate::mutate::damaged_texts;
use crate::support::{Sandbox, project};

const REGISTERS: &str = "vgprs: 4, sgprs: 8";

fn arguments(object: &Object) -> Vec<String> {
    let metadata = object.metadata();
    let args = metadata["amdhsa.kernels"][0][".args"].as_array().unwrap().iter();
    let show = |arg: &rmpv::Value| {
        format!("{} {} {}", arg[".offset"], arg[".size"], arg[".value_kind"].as_str().unwrap())
    };
    args.map(show).collect()
}

#[test]
fn arguments_are_laid_out_as_in_c() {
    let args = "args: [u8, pointer, f16, {size: 12, align: 4}, {size: 16, align: 16}, u8]";
    let object =
        Object::build(&Sandbox::new(), &one_kernel("gfx900", &format!("{REGISTERS}, {args}")));
    let expected =
        "0 1 by_value,8 8 global_buffer,16 2 by_value,20 12 by_value,32 16 by_value,48 1 by_value";
    assert_eq!(arguments(&object).join(","), expected);
    let kernel = &object.metadata()["amdhsa.kernels"][0];
    assert_eq!(kernel[".kernarg_segment_size"].as_u64(), Some(52));
    assert_eq!(kernel[".kernarg_segment_align"].as_u64(), Some(16));
    assert_eq!(object.contents("k.kd")[8..12], 52u32.to_le_bytes());
}

#[test]
fn hidden_arguments_are_where_clang_puts_them() {
    let theirs = Object::fixture("v5-gfx90a.hsaco").metadata();
    let mut kernels = theirs["amdhsa.kernels"].as_array().unwrap().iter();
    let theirs = kernels.find(|kernel| kernel[".name"].as_str() == Some("prints")).unwrap();
    let keys = format!("{REGISTERS}, args: [u32, f32], hidden: [printf_buffer]");
    let ours = Object::build(&Sandbox::new(), &one_kernel("gfx90a", &keys)).metadata();
    let hidden = |kernel: &rmpv::Value| {
        let mut args = kernel[".args"].as_array().unwrap().clone();
        args.retain(|arg| arg[".value_kind"].as_str().unwrap().starts_with("hidden_"));
        (args, kernel[".kernarg_segment_size"].clone())
    };
    assert_eq!(hidden(&ours["amdhsa.kernels"][0]), hidden(theirs));
}

#[test]
fn each_version_has_its_header_and_notes() {
    // The ABI version and e_flags, from the tables of LLVM's AMDGPU guide.
    for (target, keys, abi, flags) in [
        ("gfx900:xnack+", "version: 2", 0, 0x12c),
        ("gfx900:xnack-", "version: 2\nmetadata: false", 0, 0x2c),
        ("gfx906:sramecc+:xnack-", "version: 3", 1, 0x22f),
        ("gfx90a:sramecc+", "version: 4", 2, 0xd3f),
        ("GFX1100", "", 3, 0x41),
        ("gfx9-4-generic", "", 4, 0x100055f),
        ("gfx1999", "flags: 0x7e", 3, 0x7e),
    ] {
        let object = Object::build(&Sandbox::new(), &(one_kernel(target, REGISTERS) + keys));
        let header = object.elf().header;
        assert_eq!((header.e_ident[8], header.e_flags), (abi, flags), "{target}");
        assert_eq!(object.note(32).is_some(), abi > 0);
        assert_eq!(object.note(10).is_some(), keys == "version: 2");
    }
}

#[test]
fn the_descriptor_marks_a_dynamic_stack_from_v5_on() {
    for (version, bit) in [(4, 0), (5, 1)] {
        let kernel = one_kernel("gfx900", &format!("{REGISTERS}, dynamic_stack: true"));
        let object = Object::build(&Sandbox::new(), &format!("{kernel}version: {version}"));
        assert_eq!(object.contents("k.kd")[459 / 8] >> (459 % 8) & 1, bit);
    }
}

#[test]
fn v2_has_the_notes_and_the_header_that_clang_writes() {
    let theirs = Object::fixture("v2-gfx900.hsaco");
    let keys = "vgprs: 0, sgprs: 0, reserved_sgprs: 0, hidden: true, descriptor: \
                {enable_sgpr_private_segment_buffer: 1, enable_sgpr_kernarg_segment_ptr: 0, \
                float_denorm_mode_32: 3}";
    let ours = Object::build(&Sandbox::new(), &(one_kernel("gfx900", keys) + "version: 2"));
    for kind in [1, 3, 11] {
        assert_eq!(ours.note(kind), theirs.note(kind));
    }
    assert_eq!(ours.symbol("k").st_type(), 10);
    // Apart from the register counts.
    for range in [0..48, 49..56, 60..84, 86..260] {
        assert_eq!(ours.contents("k")[range.clone()], theirs.contents("empty")[range]);
    }
}

const LINKED: &str = "
format: 1
target: gfx90a
comment: by hand
code: [0xbf810000, 0, 0, 0]
data: {text: 'table!'}
kernels: [{name: k, offset: 0, size: 4, vgprs: 1, sgprs: 1}]
sections:
  - {name: .data, contents: {hex: '01 02 03 04'}}
  - {name: .mine, contents: {text: kept}}
symbols:
  - {name: table, type: object, offset: 0, size: 6}
  - {name: helper, type: function, offset: 4, size: 12}
  - {name: secret, type: object, bind: local, section: .data, offset: 0, size: 4}
  - {name: imported, undefined: true}
got: [imported, secret]
relocations:
  - {offset: 4, type: rel32_lo, symbol: table, addend: 4}
  - {offset: 8, type: R_AMDGPU_REL32_HI, symbol: table}
  - {within: helper, offset: 8, type: gotpcrel32_lo, symbol: secret}
";

#[test]
fn code_reaches_its_data_and_the_got() {
    let object = Object::build(&Sandbox::new(), LINKED);
    assert_eq!(object.contents("table"), b"table!");
    assert_eq!(object.0[object.section(".mine").file_range().unwrap()], *b"kept");
    assert_eq!(object.0[object.section(".comment").file_range().unwrap()], *b"by hand\0");

    let [table, helper, secret] = ["table", "helper", "secret"].map(|s| object.symbol(s).st_value);
    let got = object.section(".got").sh_addr;
    let distances = [(table + 4).wrapping_sub(helper), u64::MAX, got + 8 - (helper + 8)];
    assert_eq!(object.contents("helper"), distances.map(|d| (d as u32).to_le_bytes()).concat());

    let elf = object.elf();
    let name = |index| &elf.dynstrtab[elf.dynsyms.get(index).unwrap().st_name];
    let relocations =
        elf.dynrelas.iter().map(|r| (r.r_offset, r.r_type, name(r.r_sym), r.r_addend));
    let expected = [(got, 3, "imported", Some(0)), (got + 8, 13, "", Some(secret as i64))];
    assert_eq!(relocations.collect::<Vec<_>>(), expected);
}

#[test]
fn json_and_windows_line_ends_give_the_same_bytes() {
    let sandbox = Sandbox::new();
    let object = Object::build(&sandbox, LINKED);
    let json = yaml_serde::from_str::<serde_json::Value>(LINKED).unwrap();
    assert!(Object::build(&sandbox, &format!("{json:#}").replace("  ", "\t")) == object);
    assert!(
        Object::build(&sandbox, &format!("\u{feff}{}", LINKED.replace('\n', "\r\n"))) == object
    );
}

#[test]
fn latin_1_is_harmless_in_a_comment_and_refused_in_a_name() {
    let sandbox = Sandbox::new();
    let plain = one_kernel("gfx900", REGISTERS);
    let object = Object::build(&sandbox, &plain);
    let build = |last_line: &[u8]| {
        sandbox.write("latin.yaml", [plain.as_bytes(), last_line].concat());
        sandbox.rhoc(&["build", "latin.yaml", "-o", "out"])
    };
    build(b"# caf\xe9").exits(0);
    assert!(Object::read(&sandbox, "out") == object);
    build(b"comment: caf\xe9").exits(2).says("save the file as UTF-8");
}

#[test]
fn kernels_can_share_keys_through_an_anchor() {
    let description = "format: 1\ntarget: gfx900\nkernels:\n\
                       - &first {name: a, code: [1], vgprs: 9, sgprs: 1}\n- {<<: *first, name: b}";
    let metadata = Object::build(&Sandbox::new(), description).metadata();
    assert_eq!(metadata["amdhsa.kernels"][1][".vgpr_count"].as_u64(), Some(9));
}

#[test]
fn a_wrong_description_names_the_key_and_the_remedy_and_writes_nothing() {
    let kernel = |keys: &str| one_kernel("gfx900", &format!("{REGISTERS}, {keys}"));
    let linked = |old, new| LINKED.replace(old, new);
    for (description, cause, remedy) in [
        (kernel("vgrps: 1"), "kernels[0].vgrps: there is no such key", "did you mean vgprs?"),
        (kernel("lds: 64K"), "kernels[0].lds: expected a whole number", "write a whole number"),
        (kernel("lds: -1"), "kernels[0].lds: expected a whole number from 0", "write a"),
        (kernel("lds: 65537"), "kernels[0].lds: 65537 is more than", "at most 65536"),
        (kernel("agprs: 1"), "kernels[0].agprs: 1 is more than the 0", "a GPU that has more"),
        (kernel("wavefront: 32"), "kernels[0].wavefront", "write 64"),
        (kernel("args: [{size: 16}]"), "kernels[0].args[0].align is missing", "alignof"),
        (kernel("args: [piointer]"), "kernels[0].args[0].type", "did you mean pointer?"),
        (kernel("hidden: [print_buffer]"), "kernels[0].hidden", "did you mean printf_buffer?"),
        (kernel("descriptor: {priorty: 1}"), "descriptor.priorty", "did you mean priority?"),
        (kernel("descriptor: {priority: 4}"), "4 does not fit the 2 bits", "give a value"),
        (kernel("descriptor: {group_segment_fixed_size: 4}"), "[lds-mismatch]", "--allow CODE"),
        (kernel("args: [u64], kernarg: 4"), "[bad-argument]", "raise the kernarg size"),
        (one_kernel("gfx900", "vgprs: 257, sgprs: 1"), "kernels[0].vgprs: 257", "at most 256"),
        (one_kernel("gfx900", "vgprs: 1, sgprs: 103"), "kernels[0].sgprs: 103", "at most 102"),
        (one_kernel("gfx900", "vgprs: 1"), "kernels[0].sgprs is missing", "highest s register"),
        (one_kernel("gfx1030:xnack+", REGISTERS), "target: gfx1030 has no xnack", "leave xnack"),
        (one_kernel("gxf942", REGISTERS), "target: gxf942 is not a GPU", "such as gfx942"),
        (linked("format: 1", "format: 2\nnew: 1"), "of format 1, not 2", "upgrade rhoc"),
        (linked("format: 1", ""), "format is missing", "format: 1"),
        (kernel("section: .hash") + "sections: [{name: .hash}]", "no section .hash", "its flags"),
        (
            linked("{text: 'table!'}", "gone.bin"),
            "data: gone.bin: cannot read",
            "a file that exists",
        ),
        (linked("size: 12", "size: 13"), "symbols[1].offset: 13 bytes at offset 4", "correct the"),
        (linked("size: 4, v", "size: 20, v"), "kernels[0].offset: 20 bytes", "correct the"),
        (linked("got: [imported", "got: [imprted"), "got[0]: there is no symbol", "mean imported?"),
        (linked("HI, symbol: table", "HI, symbol: imported"), "relocations[1].symbol", "the GOT"),
        (
            linked(
                "rel32_lo, symbol: table, addend: 4",
                "rel32, symbol: table, addend: 0x100000000",
            ),
            "does not fit 32 bits",
            "_lo and _hi",
        ),
        ("- a list".into(), "the description: expected keys with values", "write keys"),
    ] {
        let sandbox = Sandbox::with(&[("object.yaml", &description), ("out", "old")]);
        let run = sandbox.rhoc(&["build", "object.yaml", "-o", "out"]);
        run.exits(2).says(cause).says(remedy).says("object.yaml");
        assert_eq!(sandbox.read("out"), "old");
    }
}

#[test]
fn a_damaged_description_is_bad_input_and_never_a_fault_in_a_script() {
    let sandbox = Sandbox::new();
    let keys = "args: [u8, {size: 3, align: 1}], hidden: [printf_buffer], descriptor: {priv: 0}, \
                metadata: {.x: 1}, code_symbol: {bind: weak}";
    let kernel = one_kernel("gfx900", &format!("{REGISTERS}, {keys}"));
    let words =
        ["[]", "{}", "null", "-1", "0", "4294967295", "1.5", "''", "true", "&a ", "*a", ", "];
    let originals = [LINKED.into(), format!("{kernel}version: 2"), kernel];
    let mut arguments = ["build", "-o", "out"].map(String::from).to_vec();
    for text in originals.iter().flat_map(|text| damaged_texts(text.as_bytes(), &words, 300)) {
        arguments.push(format!("{}.yaml", arguments.len()));
        sandbox.write(arguments.last().unwrap(), text);
    }
    sandbox.rhoc(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).survives().exits(2);
}

#[test]
fn the_output_never_replaces_the_description() {
    let sandbox = Sandbox::with(&[("object.yaml", LINKED)]);
    sandbox.rhoc(&["build", "object.yaml", "-o", "./object.yaml"]).exits(2).says("output-is-input");
    assert_eq!(sandbox.read("object.yaml"), LINKED);
}

#[test]
#[cfg(unix)]
fn a_description_reads_nothing_outside_its_root() {
    let sandbox = Sandbox::with(&[("private", "secret"), ("theirs/keep", "")]);
    std::os::unix::fs::symlink("../private", sandbox.path("theirs/link")).unwrap();
    for name in ["../private", "link", sandbox.path("private").to_str().unwrap()] {
        sandbox.write("theirs/object.yaml", format!("{{format: 1, target: gfx900, data: {name}}}"));
        sandbox.rhoc(&["build", "theirs", "-o", "out"]).exits(2).says("[outside-root]");
        sandbox.rhoc(&["build", "theirs", "-o", "out", "--root", "."]).exits(0);
        let object = Object::read(&sandbox, "out");
        assert_eq!(object.0[object.section(".rodata").file_range().unwrap()], *b"secret");
    }
}

#[test]
fn a_bundle_gives_back_its_objects() {
    let sandbox = Sandbox::new();
    let (first, second) = (Object::build(&sandbox, LINKED), fixture("got.hsaco"));
    for flag in ["--bundle", "--compress"] {
        sandbox.rhoc(&["build", "object.yaml", &second, flag, "-o", "b"]).exits(0);
        assert_eq!(Object::read(&sandbox, "b").0.starts_with(b"CCOB"), flag == "--compress");
        sandbox.rhoc(&["extract", "b", "-o", flag.trim_matches('-')]).exits(0);
        let part = |name| Object::read(&sandbox, &format!("{}/b.1.{name}.hsaco", &flag[2..]));
        assert!(part("gfx90a") == first && part("gfx900").0 == fs::read(&second).unwrap());
    }
    sandbox.rhoc(&["build", &second, &second, "-o", "b"]).exits(2).says("both for gfx900");
}

#[test]
fn the_examples_build() {
    let sandbox = Sandbox::new();
    let example = |name: &str| project("examples/kernel").join(name).display().to_string();
    sandbox.rhoc(&["build", &example("fill.yaml"), "-o", "a"]).exits(0);
    sandbox.rhoc(&["run", &example("generate.rhai"), "-o", "b"]).exits(0);
    let summary = sandbox.rhoc(&["verify", "a", "b"]).exits(0).stdout;
    assert_eq!(summary, "10 kernels in 4 code objects: no problems\n");
}

#[test]
fn a_changed_default_reaches_the_descriptor_and_its_count_of_user_sgprs() {
    let sandbox = Sandbox::with(&[("object.yaml", &one_kernel("gfx900", REGISTERS))]);
    sandbox.rhoc(&["eject", "rocm/build/defaults", "--to", "lib"]).exits(0);
    let defaults = "lib/rocm/build/defaults.rhai";
    let start = "DESCRIPTOR = #{";
    let changed = format!("{start} enable_sgpr_dispatch_ptr: true,");
    sandbox.write(defaults, sandbox.read(defaults).replace(start, &changed));
    sandbox.rhoc(&["--lib", "lib", "build", "object.yaml", "-o", "out"]).exits(0);

    // LLVM's guide has the flag in bit 1 of byte 56, and the count in bits 1 to 5 of byte 52.
    let object = Object::read(&sandbox, "out");
    let descriptor = object.contents("k.kd");
    assert_eq!((descriptor[56], (descriptor[52] >> 1) & 31), (0b10, 2));
}
