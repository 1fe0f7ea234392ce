//! The GPUs that the earlier of two builds has code for, and the later one has not.

import "rocm/gpu" as gpu;
import "rocm/target" as target;

/// A row per `target` that a `file` of the later build has lost, given the result of `diff::compare`.
/// Where a file went with its target, the other files may stand in for it, and `file` is the `build`.
fn targets(changes, build) {
    let kept = changes.filter("change != 'removed'").group(["old_file", "file", "target"], []);
    let lost = [];
    for old in changes.filter("change", "removed").group(["old_file", "target"], []) {
        let survivors = kept.filter("old_file", old.old_file);
        if survivors.find("target", old.target) != () { continue; }
        let successors = survivors.column("file");
        let offered = if successors.is_empty { kept } else { kept.filter("file", successors) };
        if !stand_in(offered.group("target", []).column("target"), old.target) {
            lost.push([successors.get(0) ?? build, old.target]);
        }
    }
    table::of(["file", "target"], lost).group(["file", "target"], [])
}

/// Whether each GPU that could load code for `old` can load that for one of the `offered` targets.
private fn stand_in(offered, old) {
    let code = target::parse(old);
    let family = gpu::all().filter("generic", code.gpu).column("name");
    for name in if family.is_empty { [code.gpu] } else { family } {
        for sramecc in settings(code.sramecc) {
            for xnack in settings(code.xnack) {
                let device = target::to_id(#{ gpu: name, sramecc: sramecc, xnack: xnack });
                if !offered.some(|id| target::selects(device, id)) { return false; }
            }
        }
    }
    true
}

private fn settings(stated) {
    if stated == "any" { ["on", "off"] } else { [stated] }
}
