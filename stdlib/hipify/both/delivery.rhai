//! `--both-vendors`: the same edits as in any conversion, delivered so that NVIDIA's build stays as it is.
//!
//! `sorting` says what each edit can become, `agreement` which names can be macros in the whole project,
//! `forks` writes the other edits for AMD alone, and `compat_header` writes the header.
import "hipify/both/agreement" as agreement;
import "hipify/both/compat_header" as compat_header;
import "hipify/both/directives" as directives;
import "hipify/both/forks" as forks;
import "hipify/both/sorting" as sorting;
import "hipify/both/surveys" as surveys;
import "hipify/support" as support;
import "rewrite/additions" as additions;
import "rewrite/extensions" as extensions;
import "rewrite/ports/choices" as choices;

// The added file that is of no use unless it is up to date.
export const REQUIRED = compat_header::NAME;

/// Throws unless the run has whole projects in view, since each gets one header for all its files.
fn check_inputs(paths, to) {
    for path in paths {
        if path == "-" || !fs::is_folder(path) {
            throw error("usage", "`--both-vendors` takes folders, since it writes one header for a whole project").help("name the project's top folder");
        }
    }
    if to.mode == "port" && !to.port.is_forced && choices::is_used_by_others(to.port, "both_vendors") {
        throw error("part-of-project", "this port's header is for other inputs, whose names this run would drop").at(to.port.folder)
            .help("name the same folder as before, or give `--force` if it has moved");
    }
    for top in if to.mode == "port" { [to.port.real] } else { additions::tops_for(paths, to) } {
        while top != top.parent {
            top = top.parent;
            if compat_header::existing(top) == "" { continue; }
            throw error("part-of-project", "this is the header for all that lies below its folder, so a run must cover all of that")
                .at(top.join(support::FOLDER).join(compat_header::NAME)).help("convert the whole project, and leave parts alone with `--exclude`");
        }
    }
}

/// Whether a job is rhoc's work or a build's, which this run makes anew or has no use for.
fn is_generated(job) {
    support::holds(job) && ("/.toolkit" in job.relative.escaped || job.kind == "file" && additions::is_unedited(job.path))
}

/// The sources of a port that lie outside the input folders `paths`. They stay, and need its header.
fn outside_run(port, paths) {
    if !fs::is_folder(port.folder) { return []; }
    let roots = paths.map(|path| fs::resolve(path).relative_to(port.base));
    if roots.some(|root| root == "") { return []; }
    let sources = fs::walk(port.folder, #{ skip_names: [".git", support::FOLDER] }).filter(|entry| entry.kind == "file" && extensions::is_source(entry));
    sources.filter(|entry| roots.all(|root| entry.relative.relative_to(root) == ())).map(|entry| entry.path)
}

/// Converts the inputs of a `project`. The files at the paths `excluded` only keep
/// what they need in a header that is there already. `folder_of` gives the folder that is written for a top.
///
/// Returns as `sources` a `Source` or an error for each input that is CUDA's, by its path,
/// and as `needs` what each top's header must supply.
fn convert(project, excluded, folder_of) {
    let set = project.rules;
    let inputs = project.files.filter(|file| file.is_input && !file.has_mark(surveys::HIP_ONLY)).map(|file| file.path);
    let entries = inputs.par_map(|path| catching(|| examine(set, set.load(path))));
    let sources = #{};
    let sorted = [];
    for (entry, index) in entries {
        if type_of(entry) == "map" { sorted.push(entry); } else { sources[inputs[index].escaped] = entry; }
    }
    let agreed = agreement::settle(sorted);
    sorted = agreed.entries;
    let delivered = sorted.par_map(|entry| catching(|| deliver(set, entry)));

    let tops = set.options.tops;
    let tests_types = !project.using(directives::SUPPLIED.map(|feature| feature.macros)).is_empty();
    let needs = #{};
    for top in tops { needs[top.escaped] = #{ files: [], aliases: agreed.aliases, tests_types: tests_types }; }
    for (outcome, index) in delivered {
        let source = sorted[index].source;
        sources[source.path.escaped] = if type_of(outcome) == "map" { source } else { outcome };
        // A file with an error stays as it is, and so needs what it did.
        let own = if type_of(outcome) == "map" { outcome } else { needs_of(sorted[index]) };
        if !own.is_empty() { needs[additions::top_of(tops, source.path).escaped].files.push(own); }
    }
    for top in tops {
        let folder = folder_of.call(top);
        if compat_header::existing(folder) == "" { continue; }
        let others = excluded.filter(|path| (additions::top_of(tops, path) ?? top) == top);
        for own in others.par_map(|path| catching(|| needs_of(examine(set, source::open(path))))) {
            if type_of(own) == "map" && !own.is_empty() { needs[top.escaped].files.push(compat_header::supplied_part(own, folder)); }
        }
    }
    #{ sources: sources, needs: needs }
}

/// The `texts` of the added files, and the header for these `needs`. There is none if no build
/// has the switch, and all the CUDA code is for PyTorch to convert.
fn with_header(texts, needs, command) {
    let has_switch = texts.keys().some(|name| name.extension != "h");
    if has_switch || needs.files.some(|file| !file.is_extension) { texts + compat_header::texts(needs, command) } else { texts }
}

/// What `work` returns, or the error in its input.
private fn catching(work) {
    try { return call(work); } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
        return problem;
    }
}

private fn examine(set, source) {
    set.apply(source);
    sorting::sort(source)
}

/// Leaves in the source only the edits that it must have. Returns what it then needs of the header.
private fn deliver(set, entry) {
    let source = entry.source;
    forks::write(entry);
    let text = source.rewritten();
    if text == source.bytes { return needs_of(entry); }
    // The header follows the new text, so that a second run finds the same.
    needs_of(examine(set, source::parse(source.path, text)))
}

private fn needs_of(entry) {
    let is_extension = entry.source.has_mark(support::INCLUDED);
    let supports = if is_extension { [] } else { support::needed(entry.source) + forks::supports(entry.source) };
    let macros = entry.macros.filter(|macro| !macro.is_local);
    if supports.is_empty() && macros.is_empty() && entry.includes.is_empty() { return #{}; }
    #{ macros: macros, includes: entry.includes, supports: supports, is_extension: is_extension }
}
