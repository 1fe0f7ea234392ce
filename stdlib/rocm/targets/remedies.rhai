//! What to do when a GPU would find no code.

import "rocm/target" as target;

export const REPAIR = "Download or build it again. `rhoc verify` explains what is wrong with a code object.";
export const LINK = "Link it into a program or a shared library, and ask about that.";
export const MATCHING_ARCHIVE = "Install the library and its kpack archives from the same release.";

// [GPUs, those whose code they can usually run, the best first]. Each pair shares a generic target
// in LLVM's AMDGPU guide, and the code's instruction set is not the later of the two.
export const STAND_INS = [
    ["gfx902 gfx909 gfx90c",                                    "gfx900"],
    ["gfx1011 gfx1012 gfx1013",                                 "gfx1010"],
    ["gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", "gfx1030 gfx1031 gfx1032"],
    ["gfx1100 gfx1101",                                         "gfx1100 gfx1101 gfx1102"],
    ["gfx1102 gfx1103",                                         "gfx1102 gfx1103 gfx1100 gfx1101"],
    ["gfx1150 gfx1151 gfx1152 gfx1153 gfx1154",                 "gfx1150 gfx1151 gfx1102 gfx1100"],
    ["gfx1200 gfx1201",                                         "gfx1200 gfx1201"],
];

fn rebuild(device) {
    let name = target::parse(device).gpu;
    `Get a build for ${name}, or rebuild with --offload-arch=${name} (in CMake, -DCMAKE_HIP_ARCHITECTURES=${name}).`
}

/// For code that needs a `feature` of the device to be in this `state`.
fn for_setting(device, feature, state) {
    let either = `ebuild with --offload-arch=${target::parse(device).gpu}, which suits either setting.`;
    if feature == "xnack" { `Set HSA_XNACK=${if state == "on" { 1 } else { 0 }}, or r${either}` } else { `R${either}` }
}

fn for_archive(name, is_in_package) {
    `Install the package that has ${name}${if is_in_package { ", and name it here too to have it checked" }}.`
}

/// The GPUs that `device` could pose as.
fn stand_ins(device) {
    let name = target::parse(device).gpu;
    let row = global::STAND_INS.find(|row| name in row[0].words) ?? return [];
    row[1].words.filter(|other| other != name)
}

/// How `device` poses as the GPU `other`, and the risk.
fn override(device, other) {
    let digits = other - "gfx";
    let version = `${digits.sub_string(0, digits.len - 2)}.${digits[-2]}.${parse_int(`${digits[-1]}`, 16)}`;
    `Or set HSA_OVERRIDE_GFX_VERSION=${version} to run the code for ${other}. AMD does not support that:`
        + ` the code was not built for ${target::parse(device).gpu}, and may crash or give wrong results.`
}
