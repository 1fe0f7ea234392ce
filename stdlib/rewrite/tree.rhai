//! The files that a command line means, and where each belongs in an output folder.

/// One job for each of `paths` and for everything in those that are folders. A job is an `Entry`:
///   `path`:     where it is;
///   `kind`:     "named" for a file on the command line, else "file", "folder", "link" or "special";
///   `relative`: its path within the deepest folder that holds all the inputs.
/// `to` is where the results go, from `output::destination`.
fn jobs(paths, to) {
    let out_dir = to.get("folder");
    // Where the inputs themselves change, a link and its file are one job.
    let follows_links = to.mode == "inplace" || to.mode == "diff";
    let roots = paths.map(|path| root(path, follows_links));
    let base = common_folder(roots);
    let outputs = if out_dir == () { [] } else { [out_dir] };
    let jobs = [];
    for root in roots {
        let top = root.real.relative_to(base);
        if root.is_folder {
            jobs.push(fs::entry(root.real, "folder", top));
            jobs += fs::walk(root.path, #{ skip_names: [".git"], skip_paths: outputs, under: top });
        } else {
            jobs.push(fs::entry(root.path, "named", top));
        }
    }
    if out_dir != () && fs::is_folder(out_dir) {
        import "rewrite/overwrites" as overwrites;
        overwrites::check_folder(paths, jobs, out_dir);
    }
    if roots.len() > 1 { distinct(jobs) } else { jobs }
}

/// The jobs, with the kind "excluded" for each file that is one of `paths` or lies in one. These
/// start from the current folder, or from one of the `inputs`.
fn without(jobs, paths, inputs) {
    if paths.is_empty() { return jobs; }
    let folders = ["."] + inputs.filter(|input| fs::is_folder(input));
    let excluded = [];
    for path in paths {
        let found = folders.map(|folder| fs::path(folder).join(path)).filter(|place| fs::exists(place));
        if found.is_empty() { report(warning("nothing-excluded", "there is no such file or folder to exclude").at(path)); }
        excluded += found.map(|place| fs::resolve(place));
    }
    jobs.map(|job| {
        let real = fs::resolve(job.path);
        let is_excluded = job.kind in ["named", "file"] && excluded.some(|path| real.relative_to(path) != ());
        if is_excluded { fs::entry(job.path, "excluded", job.relative) } else { job }
    })
}

private fn root(text, follows_links) {
    let path = fs::path(text);
    let is_folder = text != "-" && fs::is_folder(path);
    // A link to a file keeps its own name in the output folder.
    let real = if is_folder || follows_links { fs::resolve(path) } else { fs::resolve(path.parent).join(path.name) };
    #{ path: path, real: real, is_folder: is_folder }
}

private fn common_folder(roots) {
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
        let key = job.relative.to_debug();
        if !places.contains(key) {
            places[key] = kept.len();
            kept.push(job);
        } else if job.kind == "named" && kept[places[key]].kind != "named" {
            kept[places[key]] = job;
        }
    }
    kept
}
