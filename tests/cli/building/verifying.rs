//! Each fault, made by changing bytes of an object that LLVM linked.

use bstr::ByteSlice;

use super::Object;
use crate::binaries::fixture;
use crate::support::{Sandbox, project};

#[test]
fn what_llvm_linked_passes() {
    let names = ["v2-gfx900.hsaco", "v3-gfx908.hsaco", "emit-relocs.hsaco", "libmixed.so"];
    let paths = names.map(fixture);
    let arguments: Vec<_> =
        ["verify"].into_iter().chain(paths.iter().map(String::as_str)).collect();
    let run = Sandbox::new().rhoc(&arguments).exits(0);
    assert!(run.stdout.ends_with("in 6 code objects: no problems\n") && run.stderr.is_empty());
}

fn faults() -> Vec<(&'static str, Object)> {
    let good = Object::fixture("got.hsaco");
    let elf = good.elf();
    let text = |old: &[u8], new: &[u8]| good.patched(good.0.find(old).unwrap(), new);
    let value = |key: &str, new: &[u8]| good.patched(good.0.find(key).unwrap() + key.len(), new);

    let address = good.symbol("uses_got.kd").st_value;
    let descriptor = |at: usize, new: &[u8]| good.patched(good.offset(address) + at, new);
    let entry = |by: i64| {
        let distance = (good.symbol("uses_got").st_value - address) as i64;
        descriptor(16, &(distance + by).to_le_bytes())
    };
    let symbol = |name: &str| {
        let index = elf.syms.iter().position(|s| &elf.strtab[s.st_name] == name).unwrap();
        good.section(".symtab").sh_offset as usize + 24 * index
    };
    let header = |name: &str| {
        let index = elf.section_headers.iter().position(|s| *s == good.section(name)).unwrap();
        elf.header.e_shoff as usize + 64 * index
    };
    let relocation = good.section(".rela.dyn").sh_offset as usize;
    let loads = 64 + 56;
    let swapped = [&good.0[loads + 56..][..56], &good.0[loads..][..56]].concat();
    let name_of = |name| (good.symbol(name).st_name as u32).to_le_bytes();
    let v2 = Object::fixture("v2-gfx900.hsaco");
    let generic = Object::fixture("v6-gfx12-generic.hsaco");
    let two = Object::fixture("earlier.hsaco");
    let first = two.metadata()["amdhsa.kernels"][0][".symbol"].as_str().unwrap().to_owned();
    let first = two.offset(two.symbol(&first).st_value) + 16;
    let further = u64::from_le_bytes(two.0[first..][..8].try_into().unwrap()) + 256;
    let unified = Object::fixture("v5-gfx90a.hsaco");
    let accum_offset = unified.offset(unified.symbol("empty.kd").st_value) + 44;
    vec![
        ("os-abi", good.patched(7, &[65])),
        ("abi-version", good.patched(8, &[5])),
        ("file-type", good.patched(16, &[2])),
        ("file-type", good.patched(16, &[1])),
        ("unknown-gpu", good.patched(48, &[0xfe])),
        ("target-mismatch", good.patched(48, &[0x2d])),
        ("target-mismatch", good.patched(49, &[3])),
        ("bad-setting", good.patched(49, &[0xd])),
        ("generic-version", generic.patched(51, &[0])),
        ("generic-version", generic.patched(48, &[0x48])),
        ("missing-note", v2.patched(v2.section(".note").sh_offset as usize + 8, &[99])),
        ("no-sections", Object::fixture("no-sections.hsaco")),
        ("stripped", good.patched(header(".symtab") + 4, &[1])),
        ("segment-order", good.patched(loads, &swapped)),
        ("bad-segment", good.patched(loads + 56 + 9, &[0])),
        ("bad-segment", good.patched(loads + 35, &[1])),
        ("bad-relocation", good.patched(relocation + 8, &[4])),
        ("bad-relocation", good.patched(relocation + 3, &[1])),
        ("bad-relocation", good.patched(header(".rela.dyn") + 44, &[7])),
        ("undefined-symbol", good.clone()),
        ("duplicate-symbol", good.patched(symbol("exported"), &name_of("uses_got"))),
        ("bad-symbol", good.patched(symbol("uses_got.kd") + 4, &[0x01])),
        ("bad-symbol", good.patched(symbol("uses_got.kd") + 4, &[0x12])),
        ("dangling-symbol", text(b"uses_got.kd", b"X")),
        ("undescribed-kernel", text(b"uses_got.kd", b"X")),
        (
            "misaligned-descriptor",
            good.patched(symbol("uses_got.kd") + 8, &(address + 8).to_le_bytes()),
        ),
        ("misaligned-entry", entry(4)),
        ("entry-out-of-range", entry(1 << 20)),
        ("entry-out-of-range", entry(-(1 << 40))),
        ("entry-mismatch", two.patched(first, &further.to_le_bytes())),
        ("lds-mismatch", descriptor(0, &[4])),
        ("scratch-mismatch", descriptor(4, &[4])),
        ("kernarg-mismatch", descriptor(8, &[200])),
        ("wavefront-mismatch", value(".wavefront_size", &[32])),
        ("over-limit", descriptor(2, &[2])),
        ("user-sgprs", descriptor(52, &[0x80])),
        ("too-few-registers", value(".vgpr_count", &[100])),
        ("too-few-registers", value(".sgpr_count", &[100])),
        ("bad-argument", value(".offset", &[100])),
        ("bad-argument", text(b".value_kind", b"_")),
        ("bad-argument", descriptor(58, &[1, 0x7f])),
        ("too-few-registers", unified.patched(accum_offset, &[63])),
        ("missing-metadata", text(b".vgpr_count", b"_")),
        ("no-metadata", text(b"AMDGPU\0", b"X")),
        ("malformed", value(".wavefront_size", &[0xa0])),
        ("malformed", value("amdhsa.kernels", &[0xc1])),
    ]
}

#[test]
fn each_fault_has_a_code_a_place_and_a_remedy() {
    let sandbox = Sandbox::new();
    let manual = sandbox.rhoc(&["doc", "findings"]).exits(0).stdout;
    for (code, object) in faults() {
        sandbox.write("bad.hsaco", object.0);
        let run = sandbox.rhoc(&["verify", "bad.hsaco"]).exits(1);
        run.says(&format!("[{code}]")).says("bad.hsaco").says("help:");
        assert!(manual.contains(&format!(" {code} ")), "the manual lacks {code}");
    }
}

#[test]
fn a_problem_can_be_accepted_by_its_code() {
    let sandbox = Sandbox::new();
    sandbox.write("exec.hsaco", Object::fixture("earlier.hsaco").patched(16, &[2]).0);
    sandbox.rhoc(&["verify", "exec.hsaco", "--allow", "file-type"]).exits(0);
}

#[test]
fn a_bundle_must_file_an_object_under_its_own_target() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["build", &fixture("got.hsaco"), "--bundle", "-o", "b"]).exits(0);
    let bundle = Object::read(&sandbox, "b");
    sandbox.write("b", bundle.patched(bundle.0.find("gfx900").unwrap(), b"gfx906").0);
    sandbox
        .rhoc(&["verify", "b"])
        .exits(1)
        .says("its bundle entry says gfx906")
        .says("bundle at 0x0");
}

#[test]
fn a_fault_in_an_edited_rule_is_not_blamed_on_the_object() {
    let sandbox = Sandbox::new();
    sandbox.rhoc(&["eject", "rocm/verify/kernel_rules", "--to", "lib"]).exits(0);
    let rules = "lib/rocm/verify/kernel_rules.rhai";
    sandbox.write(rules, sandbox.read(rules).replace("own_lds != lds", "own_dls != lds"));
    let run = sandbox.rhoc(&["--lib", "lib", "verify", &fixture("earlier.hsaco")]);
    let run = run.exits(2).says("a rule in rocm/verify is at fault").says("own_dls");
    assert!(!run.stderr.contains("damaged") && !run.stderr.contains("malformed"));
}

#[test]
fn the_guides_new_check_is_run() {
    let guide = std::fs::read_to_string(project("docs/changing.md")).unwrap();
    let rule = guide.split("```rhai").find(|code| code.contains("const RULES")).unwrap();
    let rule = rule.split("```").next().unwrap();
    let sandbox = Sandbox::with(&[("lib/rocm/verify/kernel_rules.rhai", rule)]);
    Object::build(&sandbox, &super::one_kernel("gfx900", "vgprs: 1, sgprs: 1, scratch: 24"));
    let run = sandbox.rhoc(&["--lib", "lib", "verify", "built.hsaco"]);
    run.exits(1).says("[uses-scratch]").says("kernel k: it uses 24 bytes of scratch");
}

#[test]
fn a_file_with_nothing_to_check_does_not_pass() {
    Sandbox::new().rhoc(&["verify", &fixture("libbitcode.a")]).exits(2).says("nothing-checked");
}
