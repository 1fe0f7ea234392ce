//! Rewrite C and C++ by token patterns.
//!
//! The engine of `rhoc hipify`, with only your rules. In a pattern, $a is one argument and
//! $rest... is any number of them.
//!
//! Group: Convert CUDA, and rewrite C++
//! Example: rhoc rewrite src -p 'old_alloc($size)' --to 'new_alloc($size, 64)' --diff
import "rewrite/extensions" as extensions;
import "rewrite/markers" as markers;
import "rewrite/output" as output;
import "rewrite/run" as run;
import "rewrite/team" as team;
import "rewrite/tree" as tree;

fn cli() {
    run::options(run::inputs())
        .option("pattern", "P", "A one-off pattern, such as 'f($a, $rest...)'").short("p").may_start_with_dash()
        .option("to", "R", "What replaces each match of --pattern").may_start_with_dash()
}

fn main(args) {
    if (args.pattern == ()) != (args.to == ()) || args.pattern == () && args.rules.is_empty() {
        throw error("usage", "there is no whole rule to apply").help("give `--rules FILE`, or `--pattern P --to R`");
    }
    let to = output::destination(args, args.explain || args.unused_rules);
    let set = markers::rules();
    team::add(set, args.rules, "rules");
    if args.pattern != () { set.named("team").written_at("--pattern", 0).rewrite(args.pattern, args.to); }
    let how = #{ keeps_sources: args.explain, is_quiet: args.quiet_warnings };
    let run = run::all(tree::jobs(args.paths, to, !args.no_ignore), to, how, |job| {
        if !extensions::is_source(job) { return; }
        // Few files have what a few rules look for, and searching is far quicker than lexing.
        if job.kind == "file" && !set.may_match(fs::read(job.path)) { return; }
        let source = source::open(job.path);
        set.apply(source);
        source
    });
    run::finish(args, set, run)
}
