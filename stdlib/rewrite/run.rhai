//! Rewriting many files at once.
import "rewrite/output" as output;

/// A command line that takes files and folders.
fn inputs() {
    command().positional("paths", "PATH", "Files, folders, or - for standard input").many()
}

/// Adds the outputs and a team's rules to a command line that has its inputs.
fn options(command) {
    output::options(command)
        .option("rules", "FILE", "Apply a team's rules: Rhai, a two-column TSV or CSV, or custom_map JSON").many()
        .flag("quiet-warnings", "Print no findings")
        .flag("explain", "Say which rule made each edit")
        .flag("unused-rules", "Report each of the team's rules that matched nothing")
}

/// Calls `rewrite` on each job, in parallel, and delivers the results to `to`. It returns a `Source`
/// with its edits, or `()` to leave the file as it is. A file that fails is reported and left too.
///
/// Returns a map for each source, with its `path`, `is_changed` and `findings`. `how` says whether
/// it also `keeps_sources`, as `source`, and whether the run `is_quiet`.
fn all(jobs, to, how, rewrite) {
    // Folders come first, so that each has its permissions before anything is put in it.
    let files = [];
    for job in jobs {
        if job.kind != "folder" { files.push(job); } else if to.mode == "folder" { pass_through(to, job); }
    }
    let results = files.par_map(|job| {
        let result = ();
        // This runs for every file, and `try` costs far less than a closure for `attempt`.
        try {
            let source = call(rewrite, job);
            if source != () {
                let text = source.rewritten();
                result = #{ path: source.path, is_changed: text != source.bytes, findings: source.findings, source: () };
                if how.keeps_sources { result.source = source; }
                if !how.is_quiet { for finding in result.findings { report(finding); } }
                output::deliver(to, job, source, text, result.is_changed);
                return result;
            }
        } catch (problem) {
            if type_of(problem) != "Diagnostic" { throw; }
            report(problem);
            if result != () { return result + #{ is_changed: false }; }
        }
        if to.mode == "folder" && job.kind != "named" { pass_through(to, job); }
        ()
    });
    results.retain(|| this != ());
    results
}

private fn pass_through(to, job) {
    attempt(|| output::copy(to, job));
}

/// Makes the reports on the rules that the command line asks for, and returns the exit status.
fn finish(args, set, results) {
    if args.explain || args.unused_rules {
        import "rewrite/review" as review;
        if args.explain { review::explain(results); }
        if args.unused_rules { review::report_unused(set); }
    }
    if args.check && results.some(|result| result.is_changed) { 1 } else { 0 }
}
