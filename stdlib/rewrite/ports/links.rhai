//! Where a link among the inputs should lead in the port.

/// The target for the copy of the link `job`. One that leads to a name that `is_input` denies is reported.
fn target(port, job, is_input) {
    let target = fs::status(job.path).target;
    if !fs::exists(job.path) {
        report(warning("broken-link", `this link leads to ${target}, which is not there`).at(job.path));
        return target;
    }
    let real = fs::resolve(job.path);
    let inside = real.relative_to(port.base);
    if inside != () && is_input.call(inside.escaped) {
        return if stays_inside(target, job.relative.parent) { target } else { way(job.relative.parent, inside) };
    }
    let outside = warning("outside-link", `this link leads to ${target}, which is not among the inputs, so it is not converted`);
    report(outside.at(job.path).help("if it holds CUDA code, name it as an input too"));
    if target.escaped.starts_with("/") { target } else { way(port.real.join(job.relative.parent), real) }
}

/// The relative path that leads from the folder `from` to `to`.
fn way(from, to) {
    let up = fs::path("");
    while to.relative_to(from) == () {
        from = from.parent;
        up = up.join("..");
    }
    let way = up.join(to.relative_to(from));
    if way == "" { fs::path(".") } else { way }
}

/// Whether `target`, followed from the port's `folder`, never leaves the port.
private fn stays_inside(target, folder) {
    if target.escaped.starts_with("/") { return false; }
    for part in target.escaped.split("/") {
        if part == ".." && folder == "" { return false; }
        folder = if part == ".." { folder.parent } else { folder.join(part) };
    }
    true
}
