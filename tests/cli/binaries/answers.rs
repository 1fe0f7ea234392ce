//! Will it run on my GPU: one verdict, its remedy, `--deps`, and kernels that a GPU lacks.

use bstr::ByteSlice;
use serde_json::Value;

use super::damage::read;
use super::packages::{kpack, split_library, tar_of};
use super::{cells, fixture};
use crate::support::{Run, Sandbox};

/// The `columns` of what `targets` answers to these arguments, which must exit with `status`.
#[track_caller]
fn answer(sandbox: &Sandbox, arguments: &str, status: i32, columns: &[&str]) -> Vec<String> {
    let line = format!("targets {arguments} --format json");
    let run = sandbox.rhoc(&line.split(' ').collect::<Vec<_>>()).exits(status);
    cells(&serde_json::from_str::<Vec<Value>>(&run.stdout).unwrap(), columns)
}

fn with_files(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, name)| sandbox.write(path, read(name)));
    sandbox
}

const VERDICT: &[&str] = &["file", "loads"];

#[test]
fn a_folder_with_a_file_for_each_gpu_gets_one_answer() {
    let sandbox = with_files(&[
        ("d/lib/Kernels.so-000-gfx900.hsaco", "earlier.hsaco"),
        ("d/lib/Kernels.so-000-gfx90a.hsaco", "v5-gfx90a.hsaco"),
        ("d/lib/TensileLibrary_CU104_gfx90a.co", "v5-gfx90a.hsaco"),
    ]);
    assert_eq!(answer(&sandbox, "d --gpu gfx900,gfx90a", 0, VERDICT), ["d/lib/* yes"; 2]);
    assert_eq!(answer(&sandbox, "d --gpu gfx1201", 1, VERDICT), ["d/lib/* no"]);
    assert_eq!(answer(&sandbox, "d --gpu gfx900 --by file", 1, &["loads"]), ["yes", "no", "no"]);

    sandbox.write("d/lib/attention_gfx90a.hsaco", read("v5-gfx90a.hsaco"));
    let lacking = answer(&sandbox, "d --gpu gfx900", 1, &["loads", "reason"]);
    assert_eq!(lacking, ["partly it has no attention_*.hsaco for gfx900"]);
    sandbox.write("d/lib/attention_gfx900.hsaco", read("v3-gfx908.hsaco"));
    assert!(answer(&sandbox, "d --gpu gfx900", 1, &["reason"])[0].contains("only for gfx908"));
}

#[test]
fn a_package_gets_one_answer_from_all_its_libraries() {
    let sandbox = with_files(&[("a.whl", "demo-1.0.whl")]);
    assert_eq!(answer(&sandbox, "a.whl --gpu gfx900", 1, VERDICT), ["a.whl partly"]);
    assert_eq!(answer(&sandbox, "a.whl --gpu gfx942", 1, VERDICT), ["a.whl no"]);
    let each = answer(&sandbox, "a.whl --gpu gfx900 --by library", 1, VERDICT);
    assert_eq!(each, ["a.whl/demo/_ops.so no", "a.whl/demo/kernels.hsaco yes"]);

    // Another vendor's kernels do not count.
    let files: [(&str, &[u8]); 3] = [
        ("k_gfx900.co", &read("earlier.hsaco")),
        ("k_gfx908.co", &read("v3-gfx908.hsaco")),
        ("other.spv", b"\x03\x02\x23\x07"),
    ];
    sandbox.write("b.tar", tar_of(&files));
    assert_eq!(answer(&sandbox, "b.tar --gpu gfx908", 0, VERDICT), ["b.tar yes"]);
}

#[test]
fn each_no_has_its_remedy() {
    let sandbox = with_files(&[
        ("old", "earlier.hsaco"),
        ("mixed", "libmixed.so"),
        ("rdc.a", "libbitcode.a"),
        ("bare", "no-sections.hsaco"),
    ]);
    for (arguments, remedy) in [
        ("old --gpu gfx942:xnack-", "--offload-arch=gfx942 "),
        ("old --gpu gfx90c", "HSA_OVERRIDE_GFX_VERSION=9.0.0 "),
        ("old --gpu gfx90c", "may crash or give wrong results"),
        ("mixed --gpu gfx90a:xnack-", "HSA_XNACK=1"),
        ("rdc.a --gpu gfx942", "Link it"),
        ("bare --gpu gfx900", "build it again"),
    ] {
        let given = answer(&sandbox, arguments, 1, &["remedy"]).remove(0);
        assert!(given.contains(remedy), "{arguments}: {given}");
    }
}

#[test]
fn no_override_is_offered_that_would_not_work() {
    let sandbox = with_files(&[("old", "earlier.hsaco"), ("k.dll", "windows.obj")]);
    sandbox.write("k.obj.copy", read("windows.obj"));
    let offers = |arguments| answer(&sandbox, arguments, 1, &["remedy"]).concat().contains("HSA_");
    assert!(offers("k.obj.copy --gpu gfx1101"));
    assert!(!offers("k.dll --gpu gfx1101") && !offers("old --gpu gfx908"));
    // An override holds for the whole process, and the second file has code only for the real GPU.
    let kernel = "{name: k, vgprs: 2, sgprs: 5, code: [0xbf810000]}";
    sandbox.write("k.yaml", format!("{{format: 1, target: gfx90c, kernels: [{kernel}]}}"));
    sandbox.rhoc(&["build", "k.yaml", "-o", "own"]).exits(0);
    assert!(offers("old --gpu gfx90c") && !offers("old own --gpu gfx90c"));
}

#[test]
fn a_split_library_is_as_good_as_the_archive_that_the_runtime_would_find() {
    let sandbox = Sandbox::new();
    let library = split_library("lib/libdemo.so", "../.kpack/demo_@GFXARCH@.kpack");
    let archive = |name| kpack(name, "gfx900", &read("earlier.hsaco"), true);
    sandbox.write("lib/libdemo.so", &library);
    sandbox.write(".kpack/demo_gfx900.kpack", archive("lib/libdemo.so"));
    assert_eq!(answer(&sandbox, "lib --gpu gfx900:xnack-", 0, &["loads"]), ["yes"]);
    let missing = answer(&sandbox, "lib --gpu gfx942", 1, &["loads", "remedy"]);
    assert_eq!(missing, ["no Install the package that has demo_gfx942.kpack."]);
    sandbox.write(".kpack/demo_gfx900.kpack", archive("lib/libother.so"));
    assert!(answer(&sandbox, "lib --gpu gfx900", 1, &["reason"])[0].contains("no code for lib/"));

    sandbox.write("host.tar", tar_of(&[("lib/libdemo.so", &library)]));
    sandbox.write("gpu.tar", tar_of(&[(".kpack/demo_gfx900.kpack", &archive("lib/libdemo.so"))]));
    assert_eq!(answer(&sandbox, "host.tar --gpu gfx900", 1, &["loads"]), ["no"]);
    assert_eq!(answer(&sandbox, "host.tar gpu.tar --gpu gfx900", 0, &["loads"]), ["yes"; 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn deps_are_found_as_the_loader_finds_them() {
    let sandbox = with_files(&[
        ("rpath.so", "libtop-rpath.so"),
        ("runpath.so", "libtop-runpath.so"),
        ("lib/libmiddle.so", "libmiddle.so"),
        ("lib/libmixed.so", "libmixed.so"),
        ("other/libmixed.so", "libmixed.so"),
    ]);
    let run = |file, path| {
        let mut command = sandbox.command(&["targets", "--deps", file, "--gpu", "gfx90a"]);
        Run::of(command.env("LD_LIBRARY_PATH", path), b"")
    };
    // By ld.so(8), an RPATH comes before LD_LIBRARY_PATH and is handed down. A RUNPATH is neither.
    assert!(run("rpath.so", "other").exits(0).stdout.contains("lib/libmixed.so  gfx90a  yes"));
    assert!(run("runpath.so", "other").exits(0).stdout.contains("other/libmixed.so"));
    run("runpath.so", "").exits(2).says("it needs libmixed.so, which was not found");
    run("lib", "").exits(2).says("follows only ELF");
}

#[test]
fn a_kernel_that_the_host_registers_and_a_gpu_lacks_fails_verify() {
    let sandbox = Sandbox::new();
    let run = sandbox.rhoc(&["verify", &fixture("libuneven.so")]).exits(1);
    let run = (run.says("registers not_on_gfx1100, which the code for gfx1100 lacks"))
        .says("registers v2::on_no_gpu(int*), which the code for gfx1100, gfx90a lacks");
    assert!(!run.stderr.contains("unregistered"));

    // Without stubs, the other GPU's code still tells of a kernel.
    let stripped = read("libuneven.so").replace("device_stub", "hidden_stub");
    sandbox.write("p.tar", tar_of(&[("libk.so", &stripped)]));
    sandbox.rhoc(&["verify", "p.tar"]).exits(1).says("registers not_on_gfx1100, which");
    sandbox.rhoc(&["verify", "p.tar", "--allow", "missing-kernel"]).exits(0);

    // A library may leave out kernels on purpose, as long as it asks which GPU it has.
    let asking =
        read("libuneven.so").replace("__hipPopCallConfiguration", "hipGetDevicePropertiesR06");
    sandbox.write("asking.so", asking);
    sandbox.rhoc(&["verify", "asking.so"]).exits(0).says("note[missing-kernel]");
}

#[test]
fn the_newest_gpus_load_their_generic_targets() {
    let sandbox = Sandbox::new();
    for (gpu, number) in [("gfx1154", 0x54), ("gfx1171", 0x62), ("gfx1310", 0x63)] {
        let mut object = read("v6-gfx12-generic.hsaco");
        // The low byte of `e_flags`.
        object[48] = number;
        sandbox.write("k", object);
        sandbox.rhoc(&["kernels", "k", "--target", gpu]).exits(0);
        sandbox.rhoc(&["kernels", "k", "--target", "gfx1200"]).exits(2);
    }
}
