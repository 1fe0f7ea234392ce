//! What `targets` needs to know about the device code in some files, read as cheaply as it can be.

import "rocm/binary" as binary;
import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/parts" as parts;
import "rocm/target" as target;

const COLUMNS = ["target", "kind", "size", "file", "bundle", "actual", "broken", "label", "named", "within", "library", "archives"];

/// A row per image: `file`, `target`, `kind`, `size`, and the number of its `bundle` if it is in one.
/// If there are `devices`, a bundle with no code left has a row of the kind "empty", and the rows also have:
///   actual, broken         what `opened` says, for the code that one of the devices would pick
///   label, named, within   as in `rocm/binary`
///   library                in a kpack archive, or a reference to some, the library that the code is for
///   archives               a reference's paths, one to a line
fn of(paths, devices) {
    let tables = binary::map_parts(paths, !devices.is_empty, |part| {
        let is_bundle = "packed" in part || ("container" in part && part.container.format.ends_with("bundle"));
        let rows = parts::summary(part).with_column("target", "id", |id| target::in_entry(id));
        if !devices.is_empty {
            if rows.len == 0 && is_bundle { rows = table::of(["target", "kind"], [["none", "empty"]]); }
            rows = with_origin(rows.join(opened(part, devices), "target"), part);
        }
        rows.with_column("file", part.file).with_column("bundle", if is_bundle { part.number })
    });
    table::concat([table::of(global::COLUMNS, [])] + tables)
}

private fn with_origin(rows, part) {
    let reference = part.get("reference");
    rows.with_column("label", part.label).with_column("named", part.named).with_column("within", part.within)
        .with_column("library", reference?.library ?? part.get("library")).with_column("archives", reference?.paths?.join("\n"))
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
    import "rocm/verify/loading" as loading;
    let found = object::parse(bytes);
    let refusal = loading::refusals(found).find(|problem| problem.severity != "note" && !problem.is_allowed);
    [object::target(found).id, refusal?.message]
}
