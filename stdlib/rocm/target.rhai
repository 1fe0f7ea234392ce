//! Target IDs, such as "gfx90a:sramecc+:xnack-", and which GPUs can load code for one.
//! Public.

import "rocm/gpu" as gpu;

// The settings that code can depend on, in the order that a target ID lists them.
export const FEATURES = ["sramecc", "xnack"];

/// A target ID as #{ gpu, sramecc, xnack }. A setting is "on", "off", or "any" if it is not stated.
/// Other features are ignored.
/// > target::parse("gfx90a:xnack-") // => #{ gpu: "gfx90a", sramecc: "any", xnack: "off" }
fn parse(id) {
    let parts = id.split(":");
    let target = #{ gpu: parts[0] };
    for feature in global::FEATURES {
        target[feature] = if `${feature}+` in parts { "on" } else if `${feature}-` in parts { "off" } else { "any" };
    }
    target
}

/// The ID of a target that `parse` might have returned.
/// > target::to_id(#{ gpu: "gfx90a", sramecc: "on", xnack: "any" }) // => "gfx90a:sramecc+"
fn to_id(target) {
    let id = target.gpu;
    for feature in global::FEATURES {
        id += switch target[feature] { "on" => `:${feature}+`, "off" => `:${feature}-`, _ => "" };
    }
    id
}

/// A target ID that a person typed or pasted, in the form that files use.
/// > target::from_user(" GFX90A ") // => "gfx90a"
fn from_user(typed) {
    let parts = in_entry(typed.trimmed().to_lower()).split(":");
    parts[0] = gpu::primary_name(parts[0]);
    let id = parts.join(":");
    for part in parts.extract(1) {
        if !global::FEATURES.some(|feature| part == `${feature}+` || part == `${feature}-`) {
            throw error("bad-target", `"${part}" in "${typed}" is not a setting of a GPU`)
                .help("write a target like gfx90a, gfx90a:xnack- or gfx942:sramecc+:xnack-");
        }
    }
    for feature in global::FEATURES {
        if id.split(`:${feature}`).len > 2 {
            throw error("bad-target", `"${typed}" sets ${feature} more than once`).help("leave it out to mean either");
        }
    }
    id
}

/// The target ID at the end of a bundle entry's ID, such as "hipv4-amdgcn-amd-amdhsa--gfx90a".
/// > target::in_entry("hipv4-amdgcn-amd-amdhsa--gfx942") // => "gfx942"
fn in_entry(id) {
    let at = id.index_of("--");
    // Before code object V4, the triple had no empty fourth part, and a setting was written "+xnack".
    let id = id.sub_string(if at >= 0 { at + 2 } else { id.index_of("-gfx") + 1 });
    if ":" in id || "+" !in id { return id; }
    let parts = id.split("+");
    let sramecc = if "sramecc" in parts || "sram-ecc" in parts { "on" };
    to_id(#{ gpu: parts[0], sramecc: sramecc, xnack: if "xnack" in parts { "on" } })
}

/// Why the GPU `device` cannot load code for the target `code`; () if it can.
/// A setting that `device` leaves open is taken to suit the code.
/// > target::obstacle("gfx90a:xnack-", "gfx90a:xnack+") // => "xnack"
fn obstacle(device, code) {
    let device = parse(device);
    let code = parse(code);
    if code.gpu != device.gpu && code.gpu != gpu::named(device.gpu)?.generic { return "gpu"; }
    for feature in global::FEATURES {
        if device[feature] != "any" && code[feature] != "any" && device[feature] != code[feature] {
            return feature;
        }
    }
}

/// Whether `pattern` asks for the target `id`: it is a GPU that can load it, or a prefix and `*`.
/// > target::selects("gfx1100", "gfx11-generic") // => true
fn selects(pattern, id) {
    if pattern.ends_with("*") { id.starts_with(pattern - "*") } else { obstacle(pattern, id) == () }
}
