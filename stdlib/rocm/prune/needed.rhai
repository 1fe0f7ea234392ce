//! Which code the GPUs that are to be kept would load. `devices` is an array of their target IDs.

import "rocm/gpu" as gpu;
import "rocm/parts" as parts;
import "rocm/target" as target;

// HIP compiles this for a GPU that finds nothing else.
const SPIRV = "amdgcnspirv";
const SETTINGS = [["on", "on"], ["on", "off"], ["off", "on"], ["off", "off"]];

/// The target IDs that the words given to `--keep` stand for.
fn from_user(typed) {
    let known = gpu::all().column("name");
    let found = [];
    for word in typed {
        let id = target::from_user(word);
        let ids = if id.ends_with("*") { known.filter(|name| target::selects(id, name)) } else { [id] };
        // Without its row, there is no telling which generic code a GPU needs.
        if ids.is_empty || gpu::named(ids[0]) == () {
            let near = text::nearest(id.split(":")[0], known);
            throw error("bad-target", `rhoc does not know the GPU "${id}"`)
                .help(`${if near != () { `did you mean ${near}? ` }}A new GPU needs a row in rocm/gpu.rhai`);
        }
        found += ids.filter(|each| each !in found);
    }
    found
}

/// Whether code for the target `id` is for some GPUs only, and rhoc can tell for which.
fn is_specific(id) {
    id.starts_with("gfx") && ("generic" !in id || gpu::named(id) != ())
}

/// Whether one of the `devices` can load code for the target `id`.
fn is_loaded(id, devices) {
    for device in devices {
        if id == global::SPIRV || target::obstacle(device, id) == () { return true; }
    }
    false
}

/// Those of a bundle's entry `ids` that must stay. Whatever is not for an AMD GPU does.
fn entries(ids, devices) {
    // Most entries are plainly another GPU's. Sparing them the loader's rules saves a third of the time.
    let own = devices.map(|device| target::parse(device).gpu);
    let kept = [];
    let native = [];
    for id in ids {
        let code = if id.starts_with(parts::CODE_ID) { id - parts::CODE_ID } else { target::in_entry(id) };
        let is_generic = "generic" in code;
        if is_specific(code) && !((is_generic || code.split(":")[0] in own) && is_loaded(code, devices)) { continue; }
        kept.push(id);
        if id.starts_with(parts::CODE_ID) && !is_generic && code != global::SPIRV { native.push(code); }
    }
    if native.is_empty { return kept; }
    kept.filter(|id| !is_passed_over(target::in_entry(id), native, devices))
}

/// The runtime takes generic code or SPIR-V only for a GPU that has no `native` code of its own.
private fn is_passed_over(code, native, devices) {
    if code != global::SPIRV && !(is_specific(code) && "generic" in code) { return false; }
    for device in devices {
        for setting in global::SETTINGS {
            let real = target::to_id(#{ gpu: target::parse(device).gpu, sramecc: setting[0], xnack: setting[1] });
            let takes_it = is_loaded(device, [real]) && is_loaded(code, [real]);
            if takes_it && !native.some(|own| is_loaded(own, [real])) { return false; }
        }
    }
    true
}
