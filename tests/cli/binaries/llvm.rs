//! What rhoc reads, against what LLVM prints for the same code.

use std::fs;

use serde_json::Value;

use super::{fixture, json};
use crate::support::Sandbox;

/// Assembler directives whose field has another name in the guide. A field that is empty here is
/// derived from several directives, or is a group of fields.
const RENAMED: &[(&str, &str)] = &[
    ("amd_code_version_m", "amd_kernel_code_version_m"),
    ("dx10_clamp", "enable_dx10_clamp"),
    ("enable_exception", ""),
    ("enable_fwd_progress", "fwd_progress"),
    ("enable_mem_ordered", "mem_ordered"),
    ("enable_sgpr_private_segment_wave_byte_offset", "enable_private_segment"),
    ("enable_wgp_mode", "wgp_mode"),
    ("exception_fp_denorm_src", "enable_exception_fp_denormal_source"),
    ("exception_fp_ieee_div_zero", "enable_exception_ieee_754_fp_division_by_zero"),
    ("exception_fp_ieee_invalid_op", "enable_exception_ieee_754_fp_invalid_operation"),
    ("exception_fp_ieee_", "enable_exception_ieee_754_fp_"),
    ("exception_int_div_zero", "enable_exception_int_divide_by_zero"),
    ("float_mode", ""),
    ("forward_progress", "fwd_progress"),
    ("fp16_overflow", "fp16_ovfl"),
    ("ieee_mode", "enable_ieee_mode"),
    ("memory_ordered", "mem_ordered"),
    ("named_barrier_count", "named_bar_cnt"),
    ("next_free_", ""),
    ("reserve_", ""),
    ("round_robin_scheduling", "wg_rr_en"),
    ("system_sgpr_private_segment_wavefront_offset", "enable_private_segment"),
    ("system_", "enable_"),
    ("user_sgpr_count", "user_sgpr_count"),
    ("user_sgpr_kernarg_preload_", "kernarg_preload_spec_"),
    ("user_sgpr_", "enable_sgpr_"),
    ("wavefront_size32", "enable_wavefront_size32"),
    ("workgroup_processor_mode", "wgp_mode"),
];

fn field_name(directive: &str) -> Option<String> {
    match RENAMED.iter().find(|(start, _)| directive.starts_with(start)) {
        Some((_, "")) => None,
        Some((start, new)) => Some(directive.replacen(start, new, 1)),
        None => Some(directive.into()),
    }
}

/// Checks each kernel's descriptor and, if asked, its occupancy against `clang -S`.
fn assert_matches_assembly(object: &Value, assembly: &str, with_occupancy: bool) {
    let mut kernels = object["kernels"].as_array().unwrap().iter();
    let (mut kernel, mut checked) = (&Value::Null, 0);
    for line in assembly.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let (directive, value) = match words[..] {
            [".amdhsa_kernel" | ".amdgpu_hsa_kernel", name] => {
                kernel = kernels.next().unwrap();
                assert_eq!(kernel["name"], name);
                continue;
            }
            [";", "Occupancy:", waves] if with_occupancy => {
                let (target, name) = (&object["target"]["id"], &kernel["name"]);
                assert_eq!(kernel["occupancy"].to_string(), waves, "{name} on {target}");
                continue;
            }
            [directive, "=", value] => (directive, value),
            [directive, value] if directive.starts_with(".amdhsa_") => (&directive[8..], value),
            _ => continue,
        };
        if let Some(field) = field_name(directive).filter(|name| name != "code_object_version") {
            let value: i64 = value.parse().unwrap();
            let expected = if field == "accum_offset" { value / 4 - 1 } else { value };
            assert_eq!(kernel["descriptor"][&field], expected, "{field} of {}", kernel["name"]);
            checked += 1;
        }
    }
    assert!(kernels.next().is_none() && checked > 20);
}

fn inspect(name: &str) -> (Value, Value) {
    let object = json(&Sandbox::new(), &["inspect", &fixture(&format!("{name}.hsaco"))]).remove(0);
    let read = |extension| fs::read_to_string(fixture(&format!("{name}.{extension}"))).unwrap();
    // The older fixtures are clang 13's, which works occupancy out in another way.
    assert_matches_assembly(&object, &read("s"), object["version"].as_i64() > Some(3));
    (object, yaml_serde::from_str(&read("yaml")).unwrap())
}

#[test]
fn metadata_and_descriptors_are_llvms() {
    for (name, target) in [
        ("v3-gfx908", "gfx908:sramecc+:xnack+"),
        ("v5-gfx90a", "gfx90a"),
        ("v6-gfx12-generic", "gfx12-generic"),
    ] {
        let (object, notes) = inspect(name);
        let ours = object["kernels"].as_array().unwrap().iter().map(|kernel| &kernel["metadata"]);
        assert_eq!(Value::from_iter(ours.cloned()), notes["amdhsa.kernels"]);
        assert_eq!(object["version"].to_string(), name[1..2]);
        assert_eq!(object["target"]["id"], target);
    }
}

#[test]
fn v2_appears_as_later_versions_do() {
    let ((old, notes), (new, _)) = (inspect("v2-gfx900"), inspect("v5-gfx90a"));
    assert_eq!(old["target"]["id"], "gfx900:xnack+");
    for (index, expected) in notes["Kernels"].as_array().unwrap().iter().enumerate() {
        let [ours, later] = [&old, &new].map(|object| &object["kernels"][index]["metadata"]);
        let count = |key| expected["CodeProps"][key].as_i64().unwrap_or(0);
        assert_eq!(ours[".vgpr_count"], count("NumVGPRs"));
        assert_eq!(ours[".sgpr_count"], count("NumSGPRs"));
        assert_eq!(ours[".vgpr_spill_count"], count("NumSpilledVGPRs"));
        assert_eq!(ours[".group_segment_fixed_size"], count("GroupSegmentFixedSize"));
        // V2 states no offsets, but the same source must have those that V5 states.
        let declared = later[".args"].as_array().into_iter().flatten();
        for (at, argument) in declared.filter(|argument| argument[".name"].is_string()).enumerate()
        {
            for key in [".name", ".offset", ".size", ".value_kind", ".type_name"] {
                assert_eq!(ours[".args"][at][key], argument[key], "{key} of {argument}");
            }
        }
    }
    for object in [old, new] {
        assert_eq!(object["printf"][0]["format"], "i=%d f=%f: %s\n");
        assert_eq!(object["printf"][0]["sizes"].as_array().unwrap()[..2], [4, 4]);
    }
}

/// Kernels that between them meet every limit on occupancy.
fn demanding_kernels() -> String {
    let sizes = [64, 96, 256, 320, 1024];
    let lds = [4, 1640, 3120, 6192, 21848];
    let mut source = String::new();
    let mut kernel = |attribute: &str, body: &str| {
        let name = format!("k{}", source.len());
        source += &format!("__attribute__(({attribute})) kernel void {name}(int i) {{ {body} }}\n");
    };
    for size in sizes {
        for bytes in lds {
            let body = format!("local volatile char tile[{bytes}]; tile[i] = 1;");
            kernel(&format!("amdgpu_flat_work_group_size(1, {size})"), &body);
            kernel(&format!("reqd_work_group_size({size}, 1, 1)"), &body);
        }
    }
    let vgprs = (0..256).step_by(17).map(|index| format!("v{index}"));
    for register in vgprs.chain((40..96).step_by(5).map(|index| format!("s{index}"))) {
        kernel("used", &format!("__asm volatile(\"\" ::: \"{register}\");"));
    }
    (1..=8).for_each(|waves| kernel(&format!("amdgpu_waves_per_eu(1, {waves})"), ""));
    source
}

#[test]
#[ignore = "needs clang-22"]
fn occupancy_is_clangs_on_every_design() {
    let sandbox = Sandbox::with(&[("k.cl", &demanding_kernels())]);
    let gpus = "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 \
                gfx1102 gfx1201 gfx1250 gfx9-4-generic";
    let modes =
        ["gfx1010 -mcumode", "gfx1030 -mwavefrontsize64", "gfx1100 -mwavefrontsize64 -mcumode"];
    for options in gpus.split(' ').chain(modes) {
        for step in ["-S -o k.s", "-c -o k.o"] {
            let line =
                format!("-target amdgcn-amd-amdhsa -nogpulib -O1 -w k.cl -mcpu={options} {step}");
            sandbox.tool("clang-22", &line.split(' ').collect::<Vec<_>>());
        }
        assert_matches_assembly(
            &json(&sandbox, &["inspect", "k.o"])[0],
            &sandbox.read("k.s"),
            true,
        );
    }
}
