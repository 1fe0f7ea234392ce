//! Whether a GPU would find its code in one file.
//!
//! A verdict has `loads`, which is "yes", "partly", "no" or "unknown", its `reason`, and a `remedy` or ().

import "rocm/binary/kpack" as kpack;
import "rocm/target" as target;
import "rocm/targets/remedies" as remedies;
import "rocm/targets/inventory" as inventory;

fn of(loads, reason, remedy) {
    #{ loads: loads, reason: reason, remedy: remedy }
}

/// The verdict on a file, given the rows of its `images`. `packed` is the rows of every kpack archive
/// in the same inventory.
fn on_file(images, device, packed) {
    if images.find("kind", "kpack") != () { return of("unknown", "it is a kpack archive of an unknown version", ()); }
    let reference = images.find("kind", "external");
    if reference == () { on_images(images, device) } else { on_reference(reference, device, packed) }
}

private fn on_images(images, device) {
    let bundles = images.group("bundle", []).len;
    let images = images.filter("kind != 'empty'").with_column("obstacle", "target", |id| target::obstacle(device, id));
    // HIP compiles SPIR-V for whichever GPU it finds, but only AMD's own flavour.
    let usable = images.filter("(kind == 'code' && obstacle == null) || (kind == 'spir-v' && target == 'amdgcnspirv')");
    if usable.len == 0 { return refusal(images, device); }
    for code in usable.filter("kind", "code").group(["target", "actual", "broken"], []) {
        if code.broken != () { return of("no", `its code for ${code.target} does not load: ${code.broken}`, remedies::REPAIR); }
        if code.actual != () && target::obstacle(device, code.actual) != () {
            return of("no", `what it files under ${code.target} is code for ${code.actual}`, remedies::rebuild(device));
        }
    }

    // The runtime picks from each bundle on its own, so one without this GPU fails at its first launch.
    let served = usable.group("bundle", []).len;
    if served < bundles {
        let verb = if bundles - served == 1 { "has" } else { "have" };
        return of("partly", `${bundles - served} of its ${bundles} bundles ${verb} no code for ${device}`, remedies::rebuild(device));
    }

    let reason = `it has code for ${targets(usable)}`;
    let open = target::parse(device);
    for feature in target::FEATURES {
        let states = usable.with_column("state", "target", |id| target::parse(id)[feature]).group("state", []);
        if open[feature] == "any" && states.len == 1 && states[0].state != "any" {
            reason += `; only with ${feature} ${states[0].state}`;
        }
    }
    of("yes", reason, ())
}

private fn refusal(images, device) {
    if images.len == 0 { return of("no", "its bundles have no code for any GPU", remedies::rebuild(device)); }
    let unlinked = images.filter("obstacle == null");
    if unlinked.len > 0 {
        return of("no", `its code for ${targets(unlinked)} is ${unlinked[0].kind}, not a code object`, remedies::LINK);
    }
    let near = images.find("obstacle != 'gpu'");
    if near == () { return of("no", `it has code only for ${targets(images)}`, remedies::rebuild(device)); }
    let state = target::parse(near.target)[near.obstacle];
    of("no", `its code for ${near.target} needs ${near.obstacle} ${state}`, remedies::for_setting(device, near.obstacle, state))
}

/// A library whose code is in kpack archives is as good as those that the runtime would find.
private fn on_reference(reference, device, packed) {
    let paths = [];
    for path in reference.archives.lines { paths += kpack::candidates(path, device); }
    if paths.is_empty || reference.library == () {
        return of("no", "its reference to a kpack archive is damaged", remedies::REPAIR);
    }
    let rows = if reference.within == () { on_disk(reference.file, paths, device) } else { in_packages(paths, packed) };
    if rows == () {
        let name = fs::path(paths[0]).name;
        return of("no", `its code would be in ${paths[0]}, which is missing`, remedies::for_archive(name, reference.within != ()));
    }
    let own = rows.filter("library", reference.library);
    if own.len == 0 { return of("no", `${paths[0]} has no code for ${reference.library}`, remedies::MATCHING_ARCHIVE); }
    let verdict = on_images(own, device);
    verdict.reason = `in ${fs::path(own[0].file).name}, ${verdict.reason}`;
    verdict
}

/// The rows of those archives that exist, or () if none does.
private fn on_disk(file, paths, device) {
    let folder = fs::resolve(file).parent;
    let present = paths.map(|path| folder.join(path)).filter(|path| fs::exists(path) && fs::status(fs::resolve(path)).kind == "file");
    if !present.is_empty { inventory::of(present, [device]) }
}

/// Where packages will be installed is not known, so an archive is found by its name alone.
private fn in_packages(paths, packed) {
    let names = paths.map(|path| fs::path(path).name);
    let rows = packed.with_column("name", "file", |file| fs::path(file).name).filter("name", names);
    if rows.len > 0 { rows }
}

private fn targets(images) {
    images.group("target", []).column("target").join(", ")
}
