//! Files that get one verdict together: a family of per-GPU files, or all that is in a package.
//!
//! A unit has the `file` that names it, and `is_windows`. It is one of:
//!   a file      with its `images`
//!   a family    with its `siblings`: files that also have a `target`, and a `pattern` for their name
//!   a package   with its `members`, which are files and families

import "rocm/siblings" as siblings;
import "rocm/target" as target;
import "rocm/targets/remedies" as remedies;
import "rocm/targets/verdict" as verdict;

// How the names start of files that only some GPUs need. An index tells the library which there are.
export const UNEVEN = ["TensileLibrary"];

const GPU_IN_NAME = text::regex("gfx[0-9a-f]+(?:(?:-[0-9]+)?-generic)?(?:[-_:](?:sramecc|xnack)[+-])*");
// What keeps the labels of two inputs apart.
const LABEL_COUNT = text::regex("~[0-9]+$");
const WINDOWS = ["dll", "pyd", "exe", "obj", "lib"];
const MOST_NAMED = 3;

/// The units of the `images` of an inventory, `by` "file", "library" or "package".
fn of(images, by) {
    let files = files_of(images);
    if by == "file" { return files; }
    let libraries = gathered(files, |file| file.family).map(|group| {
        if group.len == 1 { group[0] } else { unit(group[0].family, group) + #{ siblings: group } }
    });
    if by == "library" { return libraries; }
    gathered(libraries, |library| library.within).map(|group| {
        if group[0].within == () { group[0] } else { unit(group[0].within, group) + #{ members: group } }
    })
}

private fn unit(name, group) {
    #{ file: name, within: group[0].within, is_windows: group.some(|each| each.is_windows) }
}

/// The `items` in groups with the same key, in the order of their first. With the key (), one is alone.
private fn gathered(items, key_of) {
    let groups = [];
    let places = #{};
    for item in items {
        let key = key_of.call(item);
        if key != () && places.contains(key) {
            groups[places[key]].push(item);
            continue;
        }
        if key != () { places[key] = groups.len; }
        groups.push([item]);
    }
    groups
}

private fn files_of(images) {
    // A folder may also hold a compiler's own bitcode, or another vendor's kernels. Nobody asks about those.
    let rows = images.filter("named || kind ~ '^(code|external|kpack|empty)$' || target ~ '^(gfx|amdgcn)'").rows();
    let names = images.names;
    gathered(rows, |row| row.file).par_map(|group| {
        let first = group[0];
        let file = #{ file: first.file, within: first.within, images: table::of(names, group) };
        file + #{ is_windows: global::WINDOWS.contains(first.file.extension) } + as_sibling(first)
    })
}

/// A file's `family`, which is () if it is no sibling, and else its `target` and `pattern`.
private fn as_sibling(image) {
    let relative = image.label.replaced(global::LABEL_COUNT, "");
    let sibling = siblings::of(relative) ?? return #{ family: () };
    let folder = fs::path(image.file.sub_string(0, image.file.len - relative.len)).join(sibling.family);
    // A package that is named after its GPU is still judged on its own.
    if image.within != () && folder.relative_to(image.within) == () { folder = fs::path(image.file).parent; }
    #{ family: `${folder.join("*")}`, target: sibling.target, pattern: fs::path(relative).name.replaced(global::GPU_IN_NAME, "*") }
}

/// The verdict on a unit. `packed` is as for `verdict::on_file`.
fn verdict(unit, device, packed) {
    if "images" in unit { return verdict::on_file(unit.images, device, packed); }
    if "siblings" in unit { return on_family(unit.siblings, device, packed); }
    let outcome = combined(unit.members, unit.file, "libraries", device, packed);
    if outcome.loads == "partly" { outcome.remedy = `See with --by library whether you need the libraries that fail. ${outcome.remedy}`; }
    outcome
}

private fn on_family(files, device, packed) {
    let all = table::of(["target", "pattern"], files).with_column("obstacle", "target", |id| target::obstacle(device, id));
    let own = [];
    for (obstacle, index) in all.column("obstacle") { if obstacle == () { own.push(files[index]); } }
    if own.is_empty {
        let gpus = all.group("target", []).sorted("target").column("target").join(", ");
        return verdict::of("no", `its ${files.len} per-GPU files are only for ${gpus}`, remedies::rebuild(device));
    }
    let outcome = combined(own, fs::path(own[0].file).parent, `files for ${device}`, device, packed);
    if outcome.loads != "yes" { return outcome; }

    let present = all.filter("obstacle == null").group("pattern", ["count"]);
    let absent = all.join(present, "pattern").filter("count == null").filter(|file| is_expected(file)).group("pattern", []);
    if absent.len == 0 { return verdict::of("yes", `it has code for ${device} in ${own.len} of ${files.len} per-GPU files`, ()); }
    verdict::of("partly", `it has no ${some_of(absent.column("pattern"))} for ${device}`, remedies::rebuild(device))
}

/// Whether a GPU should have its own version of another's `file`. Folders that are named after GPUs
/// may differ in their files, but the two settings of one GPU may not.
private fn is_expected(file) {
    file.obstacle != "gpu" || ("*" in file.pattern && !global::UNEVEN.some(|start| file.pattern.starts_with(start)))
}

/// One verdict for the `units` below `root`. `noun` is what they are called.
private fn combined(units, root, noun, device, packed) {
    let failed = [];
    for unit in units {
        let outcome = verdict(unit, device, packed);
        if outcome.loads != "yes" || units.len == 1 {
            failed.push(outcome + #{ name: `${fs::path(unit.file).relative_to(root) ?? unit.file}` });
        }
    }
    if failed.is_empty { return verdict::of("yes", `the ${units.len} ${noun} that were read all have the code`, ()); }
    let first = failed[0];
    if units.len == 1 { return verdict::of(first.loads, `${first.name}: ${first.reason}`, first.remedy); }

    let is_all = |loads| failed.all(|outcome| outcome.loads == loads);
    let loads = if is_all.call("unknown") { "unknown" } else if failed.len == units.len && is_all.call("no") { "no" } else { "partly" };
    let reason = if failed.len == 1 { `1 of its ${units.len} ${noun} fails, ${first.name}: ${first.reason}` } else {
        `${failed.len} of its ${units.len} ${noun} fail: ${some_of(failed.map(|outcome| outcome.name.name))}`
    };
    let advice = table::of(["remedy"], failed).filter("remedy != null").group("remedy", []).take(global::MOST_NAMED);
    verdict::of(loads, reason, if advice.len > 0 { advice.column("remedy").join(" ") })
}

private fn some_of(names) {
    let more = names.len - global::MOST_NAMED;
    `${names.extract(0, global::MOST_NAMED).join(", ")}${if more > 0 { ` and ${more} more` }}`
}
