//! The files that a command line means, and where each belongs in an output folder.
import "rewrite/overwrites" as overwrites;
import "rewrite/ports/records" as records;

/// One job for each of `paths` and for everything in those that are folders. A job is an `Entry`:
///   `path`:     where it is;
///   `kind`:     "named" for a file on the command line, "excluded" for one that is only to be copied,
///               else "file", "folder", "link" or "special";
///   `relative`: its path within the deepest folder that holds all the inputs.
/// `to` is where the results go, from `output::destination`. `skips_ignored` spares what git ignores.
fn jobs(paths, to, skips_ignored) {
    let out_dir = to.get("port")?.folder;
    // Where the inputs themselves change, a link and its file are one job.
    let roots = roots(paths, to.mode == "inplace" || to.mode == "diff");
    let base = common_folder(roots);
    let jobs = [];
    for root in roots {
        let top = root.real.relative_to(base);
        jobs.push(if root.is_folder { fs::entry(root.real, "folder", top) } else { fs::entry(root.path, "named", top) });
        if root.is_folder { jobs += walk(root.path, top, out_dir, skips_ignored); }
    }
    if out_dir != () && fs::is_folder(out_dir) { overwrites::check_apart(paths, jobs, out_dir); }
    if roots.len() > 1 { distinct(jobs) } else { jobs }
}

private fn walk(folder, top, out_dir, skips_ignored) {
    let settings = #{ skip_names: [".git", records::FOLDER], skip_paths: out_dir ?? [], under: top };
    let wanted = fs::walk(folder, settings + #{ skip_ignored: skips_ignored });
    if out_dir == () || !skips_ignored { return wanted; }
    // An output folder is a complete copy.
    let is_wanted = #{};
    for job in wanted { is_wanted[job.relative.escaped] = true; }
    fs::walk(folder, settings).map(|job| if is_wanted.contains(job.relative.escaped) { job } else { excluded(job) })
}

/// The jobs, with the kind "excluded" for each file that is one of `paths` or lies in one. These
/// start from the current folder, or from one of the `inputs`.
fn without(jobs, paths, inputs) {
    if paths.is_empty() { return jobs; }
    let folders = ["."] + inputs.filter(|input| fs::is_folder(input));
    let is_excluded = #{};
    for path in paths {
        let found = folders.map(|folder| fs::path(folder).join(path)).filter(|place| fs::exists(place));
        if found.is_empty() { report(warning("nothing-excluded", "there is no such file or folder to exclude").at(path)); }
        for place in found { is_excluded[fs::resolve(place).escaped] = true; }
    }
    jobs.map(|job| {
        let place = fs::resolve(job.path);
        while place != place.parent && !is_excluded.contains(place.escaped) { place = place.parent; }
        if is_excluded.contains(place.escaped) { excluded(job) } else { job }
    })
}

private fn excluded(job) {
    if job.kind in ["named", "file"] { fs::entry(job.path, "excluded", job.relative) } else { job }
}

/// Each of `paths`, with where it `real`ly is and whether it `is_folder`. Unless the run
/// `follows_links`, a link to a file keeps its own name.
fn roots(paths, follows_links) {
    paths.map(|text| {
        let path = fs::path(text);
        let is_folder = text != "-" && fs::is_folder(path);
        let real = if is_folder || follows_links { fs::resolve(path) } else { fs::resolve(path.parent).join(path.name) };
        #{ path: path, real: real, is_folder: is_folder }
    })
}

/// The deepest folder that holds all the `roots`.
fn common_folder(roots) {
    let base = if roots[0].is_folder { roots[0].real } else { roots[0].real.parent };
    for root in roots {
        while root.real.relative_to(base) == () && base != base.parent { base = base.parent; }
    }
    base
}

/// Inputs may overlap. A file that is named keeps that standing.
private fn distinct(jobs) {
    let kept = [];
    let places = #{};
    for job in jobs {
        let key = job.relative.escaped;
        if !places.contains(key) {
            places[key] = kept.len();
            kept.push(job);
        } else if job.kind == "named" && kept[places[key]].kind != "named" {
            kept[places[key]] = job;
        }
    }
    kept
}
