//! Whether GPUs would find their code in some files.

import "rocm/gpu" as gpu;
import "rocm/target" as target;
import "rocm/targets/groups" as groups;
import "rocm/targets/remedies" as remedies;
import "rocm/targets/inventory" as inventory;

/// The rows of `targets::answer`.
fn of(paths, devices, by) {
    let ids = device_ids(devices);
    let images = inventory::of(paths, ids);
    for id in ids { check_known(target::parse(id).gpu, images); }

    let units = groups::of(images, by);
    let packed = images.filter("kind == 'code' && library != null");
    let verdicts = ids.map(|device| with_override(units, device, packed));
    let rows = [];
    for (unit, index) in units {
        for (device, turn) in ids { rows.push(#{ file: unit.file, gpu: device } + verdicts[turn][index]); }
    }
    table::of(["file", "gpu", "loads", "reason", "remedy"], rows)
}

private fn device_ids(devices) {
    let ids = [];
    for typed in if type_of(devices) == "array" { devices } else { [devices] } {
        let id = target::from_user(typed);
        if !id.starts_with("gfx") || "*" in id {
            throw error("bad-target", `"${id}" is not the target ID of a GPU`)
                .help("give the name that `rocminfo` prints, such as gfx90a:sramecc+:xnack-");
        }
        if id !in ids { ids.push(id); }
    }
    ids
}

/// A GPU that is newer than our table is real if a file has code for it. Any other may be misspelt.
private fn check_known(name, images) {
    if gpu::named(name) != () || images.find(|image| target::parse(image.target).gpu == name) != () { return; }
    let near = text::nearest(name, gpu::all().column("name"));
    throw error("bad-target", `rhoc does not know the GPU ${name}, and no file has code for it`)
        .help(`${if near != () { `did you mean ${near}? ` }}A new GPU needs a row in rocm/gpu.rhai`);
}

/// The verdict on each unit. Where the device could pose as another GPU, the remedy says so.
private fn with_override(units, device, packed) {
    let verdicts = units.par_map(|unit| groups::verdict(unit, device, packed));
    if verdicts.all(|verdict| verdict.loads == "yes") { return verdicts; }
    let best = #{ gained: [] };
    for other in remedies::stand_ins(device) {
        let gained = gains(units, verdicts, other, packed);
        if gained.len > best.gained.len { best = #{ gpu: other, gained: gained }; }
    }
    for index in best.gained { verdicts[index].remedy += ` ${remedies::override(device, best.gpu)}`; }
    verdicts
}

/// Which units the device would gain as the GPU `other`. An override holds for a whole process, so
/// one that loses any unit gains none.
private fn gains(units, verdicts, other, packed) {
    let gained = [];
    for (verdict, index) in units.par_map(|unit| groups::verdict(unit, other, packed)) {
        let loaded = verdicts[index].loads == "yes";
        if loaded && verdict.loads != "yes" { return []; }
        if !loaded && verdict.loads == "yes" && !units[index].is_windows { gained.push(index); }
    }
    gained
}
