//! Convert CUDA to HIP.
//!
//! A file goes to standard output, and a folder needs --out-dir, --inplace, --diff or --check.
//! What needs a person's attention is reported on standard error.
import "hipify/convert" as convert;
import "hipify/includes" as includes;
import "rewrite/output" as output;
import "rewrite/run" as run;
import "rewrite/tree" as tree;

fn cli() {
    run::options(command().single_dash())
        .flag("roc", "Prefer the roc* libraries, such as rocBLAS, to the hip* ones")
        .flag("hip-kernel-execution-syntax", "Turn <<<...>>> launches into hipLaunchKernelGGL")
        .flag("hip-dynamic-shared", "Turn extern __shared__ arrays into HIP_DYNAMIC_SHARED")
        .flag("print-stats", "Count what was converted, by file and name")
}

fn main(args) {
    let to = output::destination(args, args.print_stats || args.explain || args.unused_rules);
    let jobs = tree::jobs(args.paths, args.out_dir);
    let set = convert::rules(#{
        roc: args.roc,
        launch_macro: args.hip_kernel_execution_syntax,
        shared_macro: args.hip_dynamic_shared,
        own_headers: includes::namesakes(jobs.map(|job| job.path)),
    });
    if !args.rules.is_empty() {
        import "rewrite/team" as team;
        team::add(set, args.rules, "rules");
    }
    let results = run::all(jobs, to, args.print_stats || args.explain, |job| {
        if run::is_source(job) { convert::source(set, source::open(job.path)) }
    });
    if args.print_stats {
        import "hipify/statistics" as statistics;
        statistics::show(results);
    }
    run::finish(args, set, results)
}
