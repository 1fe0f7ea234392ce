//! How many waves of a kernel fit on a SIMD, and what stops more. The figures are clang 22's.
//! > import "rocm/gpu" as gpu;
//! > let usage = #{ target: "gfx900", vgprs: 64, sgprs: 16, lds: 0, wavefront: 64, workgroup: 256, required_size: () };
//! > let usage = usage + #{ granulated_workitem_vgpr_count: 15, wgp_mode: 0 };
//! Public.

import "rocm/gpu" as gpu;

/// Adds `occupancy` and `limit` to a table of kernels. Both are empty for an unknown GPU.
/// Each limit depends on a few columns only, so it is worked out for few distinct rows.
/// > occupancy::add_to(table::of(usage.keys(), [usage]))[0].limit // => "vgprs"
fn add_to(kernels) {
    add_to(kernels, table::memo())
}

/// As above, for one of many tables that share a `memo`.
fn add_to(kernels, memo) {
    let gpus = #{};
    for row in kernels.group("target", []) { gpus[row.target] = gpu::named(row.target); }
    kernels
        .with_column("by_vgprs", ["target", "vgprs", "wavefront"], memo, |id, vgprs, lanes| by_vgprs(gpus[id], vgprs, lanes))
        .with_column("by_blocks", ["target", "granulated_workitem_vgpr_count", "wavefront"], memo,
            |id, blocks, lanes| by_blocks(gpus[id], blocks, lanes))
        .with_column("by_sgprs", ["target", "sgprs"], memo, |id, sgprs| by_sgprs(gpus[id], sgprs))
        .with_column("exact_size", "required_size", memo, |size| size != () && size != "[0,0,0]")
        .with_column("by_lds", ["target", "lds", "workgroup", "exact_size", "wavefront", "wgp_mode"], memo,
            |id, lds, size, exact, lanes, wgp| by_groups(gpus[id], lds, size, exact, lanes, wgp))
        .with_column("by_size", ["target", "workgroup", "exact_size", "wavefront", "wgp_mode"], memo,
            |id, size, exact, lanes, wgp| by_groups(gpus[id], 0, size, exact, lanes, wgp))
        .with_column("occupancy", ["by_vgprs", "by_blocks", "by_sgprs", "by_lds"], memo,
            |vgprs, blocks, sgprs, lds| fewest([vgprs, blocks, sgprs, lds]))
        .with_column("limit", ["target", "occupancy", "by_vgprs", "by_sgprs", "by_lds", "by_size"], memo,
            |id, waves, vgprs, sgprs, lds, size| limit(waves, gpus[id]?.waves, vgprs, sgprs, lds, size))
}

/// The waves that fit when each of `lanes` lanes uses `count` VGPRs.
/// > occupancy::by_vgprs(gpu::named("gfx900"), 64, 64) // => 4
fn by_vgprs(gpu, count, lanes) {
    if gpu == () || count == () { return; }
    let scale = if lanes == 32 { 2 } else { 1 };
    let steps = max(1, div_ceil(count, gpu.step * scale));
    (gpu.vgprs / gpu.step / steps).max(1).min(gpu.waves)
}

/// The descriptor may reserve more VGPRs than the code uses: `amdgpu_waves_per_eu` works that way.
private fn by_blocks(gpu, blocks, lanes) {
    if gpu == () || blocks == () { return; }
    by_vgprs(gpu, (blocks + 1) * gpu.block * if lanes == 32 { 2 } else { 1 }, lanes)
}

/// The waves that fit when each uses `count` SGPRs. From gfx10 on, each wave has its own.
/// > occupancy::by_sgprs(gpu::named("gfx900"), 100) // => 8
fn by_sgprs(gpu, count) {
    if gpu == () || count == () { return; }
    // Each threshold passed costs one of ten waves.
    let thresholds = switch gpu.generation {
        6 | 7 => [48, 56, 64, 72, 80],
        8 | 9 => [80, 88, 100],
        _ => return gpu.waves,
    };
    let waves = 10;
    for threshold in thresholds {
        if count > threshold { waves -= 1; }
    }
    min(waves, gpu.waves)
}

/// The waves that fit when workgroups of up to `size` work-items, or of `exact`ly that many, each
/// take `lds` bytes. Like clang, this assumes the best size that the kernel allows.
/// > occupancy::by_groups(gpu::named("gfx900"), 32768, 256, true, 64, 0) // => 2
fn by_groups(gpu, lds, size, exact, lanes, wgp_mode) {
    if gpu == () || lds == () { return; }
    let paired = gpu.wgp && wgp_mode != 0;
    let simds = if gpu.wgp && !paired { 2 } else { 4 };
    let slots = simds * gpu.waves;
    let fit_in_lds = gpu.lds * if paired { 2048 } else { 1024 } / max(lds, 1);
    if fit_in_lds == 0 { return 1; }

    // Sizes are in waves from here on. A group of several waves also needs one of the barriers.
    let barriers = if paired { 32 } else { 16 };
    let largest = div_ceil(size ?? 1024, max(lanes ?? 64, 1)).max(1).min(slots);
    let smallest = if exact { largest } else { 1 };
    let small_groups = min(fit_in_lds, if smallest == 1 { slots } else { min(slots / smallest, barriers) });
    let large_groups = min(fit_in_lds, if largest == 1 { slots } else { min(slots / largest, barriers) });
    let waves = largest * large_groups;
    if waves < smallest * small_groups {
        // Keep the number of small groups, and grow them into the slots that are left.
        waves = small_groups * min(slots / small_groups, largest);
    }
    div_ceil(waves, simds).min(gpu.waves)
}

private fn fewest(limits) {
    limits.retain(|waves| waves != ());
    limits.reduce(|least, waves| min(least ?? waves, waves))
}

/// Names each resource that allows no more than `waves`.
private fn limit(waves, most, vgprs, sgprs, lds, size) {
    if waves == () { return; }
    if waves == most { return "none"; }
    let causes = "";
    if vgprs == waves { causes += "+vgprs"; }
    if sgprs == waves { causes += "+sgprs"; }
    if lds == waves { causes += if size == waves { "+workgroup" } else { "+lds" }; }
    if causes == "" { "reserved vgprs" } else { causes.sub_string(1) }
}

private fn div_ceil(value, step) {
    value / step + if value % step > 0 { 1 } else { 0 }
}
