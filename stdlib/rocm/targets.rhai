//! Which GPUs a file has code for, and whether a given one would find any.
//! > let library = "tests/fixtures/rocm/libmixed.so";
//! Public.

import "rocm/binary" as binary;
import "rocm/faults" as faults;
import "rocm/gpu" as gpu;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/target" as target;
import "rocm/verify/loading" as loading;

/// A row per image: `file`, `target`, `kind`, `size`, and the number of its `bundle` if it is in one.
/// The code objects that one of the `devices` would pick are opened, and say if they are `broken`.
private fn survey(paths, devices) {
    let tables = binary::map_parts(paths, !devices.is_empty, |part| {
        let is_bundle = "container" in part && part.container.format.ends_with("bundle");
        let rows = parts::summary(part).with_column("target", "id", |id| target::in_entry(id));
        if !devices.is_empty { rows = rows.join(opened(part, devices), "target"); }
        rows.with_column("file", part.file).with_column("bundle", if is_bundle { part.number })
    });
    table::concat([table::of(["target", "kind", "size", "file", "bundle", "actual", "broken"], [])] + tables)
}

/// A row per code object that one of the `devices` would pick: its `target`, the `actual` one in
/// its header, and why it is `broken` for any loader, if it is.
private fn opened(part, devices) {
    let rows = [];
    for image in parts::images(part, devices, true) {
        if image.kind == "code" {
            rows.push([image.target] + faults::within(image.place, || examined(image.bytes)));
        } else if image.id?.starts_with(parts::CODE_ID) == true {
            rows.push([image.target, (), "it is not a code object"]);
        }
    }
    part.get("container")?.bytes?.release();
    // Of several objects for a target, the join takes the first.
    table::of(["target", "actual", "broken"], rows).with_column("is_sound", |row| row.broken == ()).sorted("is_sound")
}

private fn examined(bytes) {
    let found = object::parse(bytes);
    let refusal = loading::refusals(found).find(|problem| problem.severity != "note" && !problem.is_allowed);
    [object::target(found).id, refusal?.message]
}

/// A row per file, target and kind of code, with the number of `objects` and their `size` in bytes.
/// > targets::list([library]).find("target", "gfx90a:xnack+").objects // => 2
fn list(paths) {
    survey(paths, []).group(["file", "target", "kind"], ["count as objects", "sum(size) as size"])
}

/// A row per file and GPU: whether that `gpu` would find code in it (`loads`), and the `reason`.
/// `devices` is a target ID, or an array of them.
/// > targets::answer([library], "gfx1100")[0].loads // => "partly"
fn answer(paths, devices) {
    let ids = [];
    for typed in if type_of(devices) == "array" { devices } else { [devices] } {
        let id = target::from_user(typed);
        if !id.starts_with("gfx") || "*" in id {
            throw error("bad-target", `"${id}" is not the target ID of a GPU`)
                .help("give the name that `rocminfo` prints, such as gfx90a:sramecc+:xnack-");
        }
        if id !in ids { ids.push(id); }
    }
    let images = survey(paths, ids);
    for id in ids { check_known(target::parse(id).gpu, images); }

    let by_file = #{};
    for image in images {
        if by_file.contains(image.file) { by_file[image.file].push(image); } else { by_file[image.file] = [image]; }
    }
    let rows = [];
    for file in images.group("file", []).column("file") {
        let own = table::of(images.names, by_file.remove(file));
        for device in ids {
            rows.push([file, device] + verdict(own.with_column("obstacle", "target", |id| target::obstacle(device, id)), device));
        }
    }
    table::of(["file", "gpu", "loads", "reason"], rows)
}

/// A GPU that is newer than our table is real if a file has code for it. Any other may be misspelt.
private fn check_known(name, images) {
    if gpu::named(name) != () || images.find(|image| target::parse(image.target).gpu == name) != () { return; }
    let near = text::nearest(name, gpu::all().column("name"));
    throw error("bad-target", `rhoc does not know the GPU ${name}, and no file has code for it`)
        .help(`${if near != () { `did you mean ${near}? ` }}A new GPU needs a row in rocm/gpu.rhai`);
}

/// "yes", "partly", "no" or "unknown", and why.
private fn verdict(images, device) {
    if images.filter("kind", parts::ELSEWHERE).len > 0 {
        return ["unknown", "its code is in a kpack archive"];
    }
    // HIP compiles SPIR-V for whichever GPU it finds, but only AMD's own flavour.
    let usable = images.filter("(kind == 'code' && obstacle == null) || (kind == 'spir-v' && target == 'amdgcnspirv')");
    if usable.len == 0 { return ["no", refusal(images, device)]; }
    for code in usable.filter("kind", "code").group(["target", "actual", "broken"], []) {
        if code.broken != () { return ["no", `its code for ${code.target} does not load: ${code.broken}`]; }
        if code.actual != () && target::obstacle(device, code.actual) != () {
            return ["no", `what it files under ${code.target} is code for ${code.actual}`];
        }
    }

    // The runtime picks from each bundle on its own, so one without this GPU fails at its first launch.
    let served = usable.group("bundle", []).len;
    let bundles = images.group("bundle", []).len;
    if served < bundles {
        return ["partly", `${bundles - served} of its ${bundles} bundles have no code for ${device}`];
    }

    let reason = `it has code for ${targets(usable)}`;
    let open = target::parse(device);
    for feature in target::FEATURES {
        let states = usable.with_column("state", "target", |id| target::parse(id)[feature]).group("state", []);
        if open[feature] == "any" && states.len == 1 && states[0].state != "any" {
            reason += `; only with ${feature} ${states[0].state}`;
        }
    }
    ["yes", reason]
}

private fn refusal(images, device) {
    let unlinked = images.filter("obstacle == null");
    if unlinked.len > 0 { return `its code for ${targets(unlinked)} is ${unlinked[0].kind}, not a code object`; }
    let near = images.filter("obstacle != 'gpu'");
    if near.len == 0 { return `it has code only for ${targets(images)}`; }
    let feature = near[0].obstacle;
    `its code for ${near[0].target} needs ${feature} ${target::parse(near[0].target)[feature]}`
}

private fn targets(images) {
    images.group("target", []).column("target").join(", ")
}
