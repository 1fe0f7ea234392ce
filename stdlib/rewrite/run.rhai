//! Rewriting many files at once.
import "rewrite/additions" as additions;
import "rewrite/output" as output;
import "rewrite/ports" as ports;
import "rewrite/ports/edited" as edited;
import "rewrite/review" as review;
import "rewrite/stages" as stages;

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
/// Returns what `ports::update` gives as `port`, the number of `added_changes`, and as `results` a map
/// for each source, with its `path`, `is_changed` and `findings`. `how` says whether that also
/// `keeps_sources`, as `source`, whether the run `is_quiet`, and perhaps what may be `added`.
/// It may also have files that are `ready`: by path, a `Source` with its edits, or an error.
fn all(jobs, to, how, rewrite) {
    let added = how.remove("added");
    // A closure that captured all of these would copy them for each file.
    let ready = how.remove("ready") ?? #{};
    let tasks = [];
    for job in jobs { tasks.push([job, ready.get(job.path.escaped)]); }
    // Which findings still hold in a port that may have edits is known only once it is up to date.
    let reports_last = to.mode == "port" && ports::has_record(to.port);
    stages::begin("converting");
    let outcomes = tasks.par_map(|task| {
        let job = task[0];
        let result = ();
        let text = ();
        // This runs for every file, and `try` costs far less than a closure for `attempt`.
        try {
            let source = task[1] ?? if job.kind in ["named", "file"] { call(rewrite, job) };
            if type_of(source) == "Diagnostic" { throw source; }
            if source != () {
                text = source.rewritten();
                result = #{ path: source.path, is_changed: false, findings: source.findings, source: if how.keeps_sources { source } };
                result.needs = additions::needs(source);
                if reports_last && !result.findings.is_empty() {
                    result.unreported = #{ source: source, path: to.port.folder.join(job.relative) };
                } else if !how.is_quiet {
                    for finding in result.findings { report(finding); }
                }
                if to.mode != "port" { output::deliver(to, job, source, text, rewrite); }
                result.is_changed = text != source.bytes;
            }
        } catch (problem) {
            if type_of(problem) != "Diagnostic" { throw; }
            report(problem);
            if job.kind == "named" || problem.code == "unreadable" { text = false; }
        }
        #{ result: result, text: if to.mode == "port" { text } }
    });
    let results = [];
    let texts = [];
    for outcome in outcomes {
        if outcome.result != () { results.push(outcome.result); }
        texts.push(outcome.text);
    }
    let run = #{ results: results, port: (), added_changes: 0 };
    stages::begin("planning");
    if to.mode == "port" {
        let files = if added != () { additions::files(added, to.port.base, results) };
        run.port = ports::update(to.port + #{ added: added?.folder }, jobs, texts, files ?? #{});
        if reports_last { run.report_unedited(how.is_quiet); }
    } else {
        for top in added?.tops ?? [] {
            let changes = additions::plan(added, top, results, jobs);
            run.added_changes += changes.len();
            output::deliver_added(to, top, changes);
        }
    }
    stages::begin("done");
    run
}

/// Reports the findings on lines that the port has not edited, and counts the others. `this` is the run.
private fn report_unedited(is_quiet) {
    this.port.edited_findings = 0;
    for index in 0..this.results.len() {
        let file = this.results[index].remove("unreported");
        if file == () { continue; }
        this.port.edited_findings += edited::silence(file.source, file.path);
        this.results[index].findings = file.source.findings;
        if !is_quiet { for finding in file.source.findings { report(finding); } }
    }
}

/// Makes the reports on the rules that the command line asks for, and returns the exit status of a `run`.
fn finish(args, set, run) {
    let results = run.results;
    if args.explain { review::explain(results); }
    if args.unused_rules { review::report_unused(set); }
    if (run.get("port")?.clashes ?? 0) > 0 || args.check && ((run.get("added_changes") ?? 0) > 0 || results.some(|result| result.is_changed)) { 1 } else { 0 }
}
