//! The steps that bring a port up to date, worked out before anything is written.
//!
//! A step has the `name`, `path` and `kind` of a file, an `action` and a `clash` as `merge::decide`
//! gives them, and the `change` to the record, or `()`.
import "rewrite/ports/merge" as merge;
import "rewrite/ports/records" as records;
import "rewrite/ports/snapshot" as snapshot;

/// The step for a `job`, whose entry in the record is `before`. `text` is what to write for it: the
/// converted text, a link's target, or `()` for a copy.
fn for_input(port, before, job, text) {
    let path = port.folder.join(job.relative);
    let step = #{ name: job.relative.escaped, path: path, kind: (), job: job, text: text, action: "keep", clash: (), change: (), found: (), old: () };
    let upstream = ();
    let found = ();
    try {
        upstream = snapshot::of_job(job, text);
        found = snapshot::in_port(port, job.relative);
        if found == () && (port.restores || job.kind in ["named", "folder"] || before?.digest == "folder") { before = (); }
        step += merge::decide(path, before, found, upstream, port.is_forced);
    } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
        report(if problem.path == () { problem.at(path) } else { problem });
        return step;
    }
    step.kind = upstream.kind;
    step.found = found?.kind;
    if step.action in ["take", "merge"] { step.old = found?.get("bytes"); }

    let is_news = upstream.digest != before?.digest;
    if step.action != "wait" && (is_news || before.origin != port.origin) {
        let packed = if is_news { snapshot::packed(upstream, text == ()) } else { before.packed };
        let leaves = switch step.action {
            "take" => if found == () { "anything" } else { upstream.digest },
            "merge" => versions::digest(step.text),
            _ => found?.digest,
        };
        step.change = #{ digest: upstream.digest, packed: packed, origin: port.origin, leaves: leaves };
    }
    step
}

/// The step for a path that upstream has removed.
fn for_removed(port, before, name) {
    let path = port.folder.join(fs::unescaped(name));
    let found = snapshot::in_port(port, fs::unescaped(name));
    let step = #{ name: name, path: path, kind: (), action: "keep", clash: (), change: records::removal(()) };
    if found?.digest == before.digest { return step + #{ action: "remove" }; }
    if found == () { return step; }
    let clash = merge::clash("upstream has removed this file, and the port has edited it, so it stays");
    step + #{ change: records::removal(found.digest), clash: clash.at(path).help("delete it if the port no longer needs it") }
}

/// Reports the files that stay deleted and the clashes, and returns the number of those. A file that
/// rhoc did not write stops the run before it changes anything, since the folder may be the wrong one.
fn announce(port, steps) {
    let refused = steps.filter(|step| step.action == "refuse");
    if !refused.is_empty() {
        throw error("not-output", `this file would be replaced, but rhoc has no record of writing it${and_more(refused)}`).at(refused[0].path)
            .help(`check that ${port.folder} is the folder that you mean; ` + "`--force` replaces such files");
    }
    for step in steps { if step.action == "stop" { throw step.clash; } }
    let deleted = steps.filter(|step| step.action == "deleted");
    if !deleted.is_empty() {
        let kept = note("deleted", `this file was deleted from the port, and stays so${and_more(deleted)}`);
        report(kept.at(deleted[0].path).help("`--force` brings deleted files back"));
    }
    let clashing = steps.filter(|step| step.clash != ());
    for step in clashing { report(step.clash); }
    clashing.len()
}

private fn and_more(steps) {
    if steps.len() > 1 { `; the same goes for ${steps.len() - 1} more` } else { "" }
}
