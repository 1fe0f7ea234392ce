use std::fs;

use super::{cells, fixture, json};
use crate::support::Sandbox;

fn rows(arguments: &[&str], columns: &[&str]) -> Vec<String> {
    cells(&json(&Sandbox::new(), arguments), columns)
}

#[test]
fn targets_are_counted_across_bundles_and_kinds() {
    let files = [fixture("libmixed.so"), fixture("libbitcode.a")];
    assert_eq!(
        rows(&["targets", &files[0], &files[1]], &["target", "kind", "objects"]),
        ["gfx1100 code 1", "gfx90a:xnack+ code 2", "gfx942 bitcode 1", "gfx1201 bitcode 1"]
    );
}

#[test]
fn a_gpu_is_told_whether_it_finds_code_and_why_not() {
    for (file, gpu, status, reason) in [
        ("libmixed.so", "GFX90A:sramecc+:xnack+", 0, "it has code for gfx90a:xnack+"),
        ("libmixed.so", "amdgcn-amd-amdhsa--gfx90a", 0, "only with xnack on"),
        ("libmixed.so", "gfx90a:xnack-", 1, "its code for gfx90a:xnack+ needs xnack on"),
        ("libmixed.so", "gfx1100", 1, "1 of its 2 bundles has no code for gfx1100"),
        ("libmixed.so", "gfx1101", 1, "only for gfx1100, gfx90a:xnack+"),
        ("v6-gfx12-generic.hsaco", "gfx1201", 0, "it has code for gfx12-generic"),
        ("libbitcode.a", "gfx942", 1, "is bitcode"),
    ] {
        let run = Sandbox::new().rhoc(&["targets", &fixture(file), "--gpu", gpu]).exits(status);
        assert!(run.stdout.contains(reason), "{}", run.stdout);
    }
    for mistake in ["MI250", "gfx90a:xnack"] {
        Sandbox::new()
            .rhoc(&["targets", &fixture("got.hsaco"), "--gpu", mistake])
            .exits(2)
            .says("bad-target");
    }
}

#[test]
fn kernels_are_filtered_and_sorted_by_columns_that_are_not_shown() {
    let (file, columns) = (fixture("libmixed.so"), ["demangled", "lds", ".wavefront_size"]);
    let query = ["--target", "gfx11*", "--where", "name ~ 'tile'", "--sort", "-vgprs"];
    let listed = rows(
        &[&["kernels", &file, "--columns", &columns.join(",")], &query[..]].concat(),
        &columns,
    );
    assert_eq!(
        listed,
        [
            "void demo::tile<double, 4096>(double*, double const*, demo::Params) 32768 32",
            "void demo::tile<float, 256>(float*, float const*, demo::Params) 1024 32"
        ]
    );
}

#[test]
fn rows_that_are_printed_a_bundle_at_a_time_are_those_of_the_whole_table() {
    let sandbox = Sandbox::new();
    for index in 0..140 {
        let name = ["libmixed.so", "assembled.hsaco", "two-notes.hsaco", "libslow.so"][index % 4];
        sandbox.write(&format!("d/{index:03}"), fs::read(fixture(name)).unwrap());
    }
    for (format, condition) in [("tsv", "vgprs > 3"), ("json", "vgprs > 3"), ("json", "vgprs < 0")]
    {
        let arguments = ["kernels", "d", "--format", format, "--where", condition];
        // Sorting needs every row first, and this order is the one that they have.
        let whole = sandbox.rhoc(&[&arguments[..], &["--sort", "file"]].concat()).exits(0).stdout;
        assert!(whole == "[]\n" || whole.lines().count() > 140);
        assert_eq!(sandbox.rhoc(&arguments).exits(0).stdout, whole);
    }
}

#[test]
fn the_limit_on_occupancy_is_named() {
    let limits =
        |file| rows(&["kernels", &fixture(file), "--where", "limit != 'none'"], &["name", "limit"]);
    assert_eq!(limits("v5-gfx90a.hsaco"), ["lds lds"]);
    assert_eq!(limits("earlier.hsaco"), ["slimmer vgprs", "squeezed vgprs"]);
}

#[test]
fn a_gate_fails_on_a_match_and_never_passes_unchecked() {
    let gate = |file, condition, more: &[&str]| {
        Sandbox::new()
            .rhoc(&[&["kernels", &fixture(file), "--where", condition, "--check"], more].concat())
    };
    gate("earlier.hsaco", "vgpr_spills > 0", &[]).exits(0);
    assert!(gate("later.hsaco", "vgpr_spills > 0", &[]).exits(1).stdout.contains("squeezed"));
    gate("later.hsaco", "vgpr_spill > 0", &[]).exits(2).says("did you mean `vgpr_spills`?");
    gate("later.hsaco", "vgpr_spills > 0", &["--target", "gfx90a"])
        .exits(2)
        .says("no code for gfx90a");
    gate("libbitcode.a", "vgpr_spills > 0", &[]).exits(2).says("LLVM bitcode").says("no kernels");
}

#[test]
fn joined_and_stripped_objects_keep_their_kernels() {
    let kernels = |file| rows(&["kernels", &fixture(file)], &["name", "code_size", "occupancy"]);
    assert_eq!(kernels("no-sections.hsaco"), kernels("earlier.hsaco"));
    assert_eq!(
        kernels("two-notes.hsaco"),
        [kernels("earlier.hsaco"), kernels("got.hsaco")].concat()
    );
}

#[test]
fn inspect_shows_regions_the_got_and_one_kernel_on_request() {
    let sandbox = Sandbox::new();
    let object = json(&sandbox, &["inspect", &fixture("got.hsaco")]).remove(0);
    assert_eq!(object["got"], serde_json::json!(["imported", "exported"]));
    let regions = cells(object["regions"].as_array().unwrap(), &["kind", "name"]);
    assert_eq!(regions[..2], ["descriptor uses_got.kd", "kernel uses_got"]);
    assert!(regions[2].starts_with("function ") && regions[3] == "data exported", "{regions:?}");

    let one = |name| {
        sandbox.rhoc(&["inspect", &fixture("libmixed.so"), "--target", "gfx1100", "--kernel", name])
    };
    let text = one("tile<double").exits(0).stdout;
    assert_eq!(text.matches("\nKernel ").count(), 1);
    assert!(text.contains("32768 bytes of LDS") && text.contains("global_buffer"), "{text}");
    one("absent").exits(2).says("no kernel has \"absent\" in its name");
}

#[test]
fn extracted_objects_hold_the_same_kernels_and_never_collide() {
    let (sandbox, library) = (Sandbox::new(), fixture("libmixed.so"));
    sandbox.write("copy/libmixed.so", fs::read(&library).unwrap());
    let written = json(&sandbox, &["extract", &library, "copy", "--out-dir", "out"]);
    assert_eq!(written[2]["path"], "out/libmixed.so.2.gfx90a_xnack+.hsaco");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 6);
    let kernels = |paths: &[&str]| {
        cells(&json(&sandbox, &[&["kernels"], paths].concat()), &["target", "name", "vgprs"])
    };
    assert_eq!(kernels(&["out"]), kernels(&[&library, "copy"]));
}

#[test]
fn diff_leads_with_regressions() {
    let (earlier, later) = (fixture("earlier.hsaco"), fixture("later.hsaco"));
    assert_eq!(
        rows(&["diff", &earlier, &later], &["change", "name"]),
        ["regressed squeezed", "removed dropped", "added fresh", "improved slimmer"]
    );
    let sandbox = Sandbox::new();
    let text = sandbox.rhoc(&["diff", &earlier, &later, "--check"]).exits(1).stdout;
    assert!(text.lines().nth(1).unwrap().contains("vgpr_spills 0 -> "), "{text}");
    sandbox.rhoc(&["diff", &later, &later, "--check"]).exits(0);
    sandbox.rhoc(&["diff", &earlier, &later, "--check", "--where", "new_lds > old_lds"]).exits(0);
}

#[test]
fn a_script_looks_kernels_and_regions_up_by_name() {
    let script = r#"
        import "rocm/binary" as binary;
        import "rocm/object" as object;
        fn main(args) {
            let found = binary::objects(args.words[0])[0];
            let kernel = object::kernel(found, "globals(float*)");
            let stored = found.elf.bytes.slice(kernel.descriptor_offset, 64);
            print(object::descriptor_layout(found).write(kernel.descriptor) == stored);
            print(object::region(found, "counter").bytes.signed(0, 4));
            print(object::global_data(found).find(object::region(found, "table").bytes, 0) != ());
            print(object::code(found).offset_in(found.elf.bytes) <= kernel.code_offset);
        }"#;
    let run = Sandbox::new().script(script, &[&fixture("libmixed.so")]).exits(0);
    assert_eq!(run.stdout, "true\n7\ntrue\ntrue\n");
}

#[test]
fn the_short_name_and_a_nested_key_are_columns() {
    let library = fixture("libmixed.so");
    let line = "--target gfx1100 --columns kernel,.args[2].size --sort -kernel --where";
    let condition = "kernel ~ 'tile' && .args[0].size == 8";
    let words = ["kernels", &library].into_iter().chain(line.split(' ')).chain([condition]);
    let rows = json(&Sandbox::new(), &words.collect::<Vec<_>>());
    let sizes = cells(&rows, &["kernel", ".args[2].size"]);
    assert_eq!(sizes, ["demo::tile<float, 256> 16", "demo::tile<double, 4096> 16"]);
    let same =
        json(&Sandbox::new(), &["diff", &library, &library, "--where", "kernel == 'matrix'"]);
    assert!(!same.is_empty() && same.iter().all(|row| row["name"].to_string().contains("matrix")));
}

#[test]
fn one_row_of_a_team_adds_a_gpu_to_every_command() {
    let row = r#"import "rocm/gpu" as gpu;
        export const GPUS = gpu::GPUS + [#{ name: "gfx1299", number: 0x7e, design: "rdna4" }];"#;
    let kernel = "{name: k, vgprs: 200, sgprs: 5, code: [0xbfb00000]}";
    let description = format!("{{format: 1, target: gfx1299, kernels: [{kernel}]}}");
    let sandbox = Sandbox::with(&[("k.yaml", &description)]);
    let run = |line: &str| sandbox.rhoc(&line.split(' ').collect::<Vec<_>>());
    run("build k.yaml -o k.hsaco").exits(2);
    sandbox.write("config/rhoc/rocm/gpu.rhai", row);
    run("build k.yaml -o k.hsaco").exits(0);
    // `e_flags` is at byte 48 of the ELF header.
    assert_eq!(fs::read(sandbox.path("k.hsaco")).unwrap()[48], 0x7e);
    for line in ["targets k.hsaco --gpu gfx1299", "inspect k.hsaco", "extract k.hsaco -o out"] {
        assert!(run(line).exits(0).stdout.contains("gfx1299"), "{line}");
    }
    for line in ["verify k.hsaco", "diff k.hsaco k.hsaco --check", "unpack k.hsaco -o parts"] {
        assert_eq!(run(line).exits(0).stderr.matches("warning").count(), 0, "{line}");
    }
    // 1,536 registers for waves of 32, in steps of 24, hold seven times 216.
    let rows = json(&sandbox, &["kernels", "k.hsaco"]);
    assert_eq!(cells(&rows, &["target", "wavefront", "occupancy"]), ["gfx1299 32 7"]);
    for (right, wrong, message) in [
        ("rdna4", "rdna9", "unknown design `rdna9`"),
        ("number", "numbr", "unknown key `numbr`"),
        ("0x7e", "0x17e", "from 1 to 255"),
    ] {
        sandbox.write("config/rhoc/rocm/gpu.rhai", row.replace(right, wrong));
        run("build k.yaml -o k.hsaco").exits(2).says(message);
    }
}

/// A sandbox whose `k.co` has a kernel for each of these sets of keys.
fn with_kernels(kernels: &[&str]) -> Sandbox {
    let kernels: Vec<_> =
        kernels.iter().map(|keys| format!("{{sgprs: 5, code: [0xbf810000], {keys}}}")).collect();
    let text = format!("{{format: 1, target: gfx90a, kernels: [{}]}}", kernels.join(", "));
    let sandbox = Sandbox::with(&[("k.yaml", &text)]);
    sandbox.rhoc(&["build", "k.yaml", "-o", "k.co"]).exits(0);
    sandbox
}

#[test]
fn people_hear_of_launch_bounds_only_where_those_could_cure_a_spill() {
    let spills = "metadata: {.vgpr_spill_count: 9}";
    let sandbox = with_kernels(&[
        &format!("name: unbounded, vgprs: 128, {spills}"),
        &format!("name: bounded, vgprs: 128, workgroup: 256, {spills}"),
        &format!("name: capped, vgprs: 24, {spills}"),
        "name: fits, vgprs: 128",
    ]);
    sandbox.rhoc(&["kernels", "k.co"]).exits(0).says("1 kernel spills and allows blocks of 1,024");
    for more in [["--where", "name != 'unbounded'"], ["--format", "tsv"], ["--format", "json"]] {
        let words = [&["kernels", "k.co", "--sort", "name"], &more[..]].concat();
        assert_eq!(sandbox.rhoc(&words).exits(0).stderr, "");
    }
}

#[test]
fn people_read_and_type_plain_integers_in_names() {
    let sandbox = with_kernels(&["name: _Z1fILm128ELln2EEvv, vgprs: 2"]);
    let full = "f<(unsigned long)128, (long)-2>";
    let list =
        ["kernels", "k.co", "--columns", "kernel", "--where", &format!("kernel == '{full}'")];
    assert_eq!(sandbox.rhoc(&list).exits(0).stdout, "kernel\nf<128, -2>\n");
    assert_eq!(json(&sandbox, &list)[0]["kernel"], full);
    for name in [full, "f<128, -2>"] {
        sandbox.rhoc(&["inspect", "k.co", "--kernel", name]).exits(0);
        sandbox.rhoc(&["diff", "k.co", "k.co", "--kernel", name]).exits(0);
        sandbox.rhoc(&["eval", &format!("file.kernel({name:?}).vgprs"), "k.co"]).exits(0);
    }
}

#[test]
fn a_name_too_long_to_line_up_goes_last() {
    let long = "k".repeat(101);
    let sandbox = with_kernels(&[&format!("name: {long}, vgprs: 2"), "name: short, vgprs: 3"]);
    let text = sandbox.rhoc(&["kernels", "k.co", "--columns", "kernel,vgprs"]).exits(0).stdout;
    assert_eq!(text, format!("vgprs  kernel\n    2  {long}\n    3  short\n"));
}
