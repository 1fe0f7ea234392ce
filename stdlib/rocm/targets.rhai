//! Which GPUs a file has code for, and whether a given one would find any.

import "rocm/binary" as binary;
import "rocm/parts" as parts;
import "rocm/target" as target;

/// A row per image: `file`, `target`, `kind`, `size`, and the number of its `bundle` if it is in one.
private fn survey(paths) {
    let tables = binary::map_parts(paths, |part| {
        let is_bundle = "container" in part && part.container.format.ends_with("bundle");
        parts::summary(part).with_column("file", part.file).with_column("bundle", if is_bundle { part.number })
    });
    table::concat([table::of(["id", "kind", "size", "file", "bundle"], [])] + tables)
        .derive("target", "id", |id| target::in_entry(id))
}

/// A row per file, target and kind of code, with the number of `objects` and their `size` in bytes.
fn list(paths) {
    survey(paths).group(["file", "target", "kind"], ["count as objects", "sum(size) as size"])
}

/// A row per file: whether the GPU `device` would find code in it (`loads`), and the `reason`.
fn answer(paths, device) {
    let device = target::from_user(device);
    if !device.starts_with("gfx") || "*" in device {
        throw error("bad-target", `"${device}" is not the target ID of a GPU`)
            .help("give the name that `rocminfo` prints, such as gfx90a:sramecc+:xnack-");
    }
    let images = survey(paths).derive("obstacle", "target", |id| target::obstacle(device, id));
    let by_file = #{};
    for image in images.rows() {
        if by_file.contains(image.file) { by_file[image.file].push(image); } else { by_file[image.file] = [image]; }
    }
    let rows = [];
    for file in images.group("file", []).column("file") {
        rows.push([file, device] + verdict(table::of(images.names, by_file.remove(file)), device));
    }
    table::of(["file", "gpu", "loads", "reason"], rows)
}

/// "yes", "partly", "no" or "unknown", and why.
private fn verdict(images, device) {
    if images.filter("kind == 'external' || kind == 'kpack'").len > 0 {
        return ["unknown", "its code is in a kpack archive"];
    }
    // The runtime compiles SPIR-V for whichever GPU it finds.
    let usable = images.filter("(kind == 'code' && obstacle == null) || kind == 'spir-v'");
    if usable.len == 0 { return ["no", refusal(images, device)]; }

    // The runtime picks from each bundle on its own, so one without this GPU fails at its first launch.
    let served = usable.group("bundle", []).len;
    let bundles = images.group("bundle", []).len;
    if served < bundles {
        return ["partly", `${bundles - served} of its ${bundles} bundles have no code for ${device}`];
    }

    let reason = `it has code for ${targets(usable)}`;
    let open = target::parse(device);
    for feature in target::FEATURES {
        let states = usable.derive("state", "target", |id| target::parse(id)[feature]).group("state", []);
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
