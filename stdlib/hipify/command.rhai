//! The command line of `hipify`, and one run of it.
import "hipify/builds/build_files" as build_files;
import "hipify/convert" as convert;
import "hipify/earlier_options" as earlier_options;
import "hipify/includes/paths" as paths;
import "hipify/includes/pytorch" as pytorch;
import "hipify/reports/summary" as summary;
import "hipify/support" as support;
import "rewrite/additions" as additions;
import "rewrite/extensions" as extensions;
import "rewrite/output" as output;
import "rewrite/overwrites" as overwrites;
import "rewrite/run" as run;
import "rewrite/stages" as stages;
import "rewrite/team" as team;
import "rewrite/tree" as tree;

// Options of hipify-perl and hipify-clang that ask for what rhoc does anyway, or that served clang.
const IDLE_FLAGS = `
    amap cuda-kernel-execution-syntax default-preprocessor experimental miopen save-temps
    no-undocumented-features no-warnings-on-undocumented-features
    skip-excluded-preprocessor-conditional-blocks
`;
const IDLE_OPTIONS = "clang-resource-directory cuda-gpu-arch cuda-path extra-arg extra-arg-before temp-dir";

/// Adds every option to a command line that has its inputs.
fn options(command) {
    let command = run::options(command.single_dash().ignores_after_dashes())
        .option("gpu", "GFX", "Make the port for this GPU, such as gfx90a, in build files and findings").list()
        .flag("both-vendors", "Keep the CUDA code, and add a header and a USE_HIP switch that build it for AMD")
        .flag("roc", "Prefer the roc* libraries, such as rocBLAS, to the hip* ones")
        .flag("hip-kernel-execution-syntax", "Turn <<<...>>> launches into hipLaunchKernelGGL")
        .flag("hip-dynamic-shared", "Turn extern __shared__ arrays into HIP_DYNAMIC_SHARED")
        .option("warps", "LANES", "Keep CUDA's 32 lanes, or leave warp code as it is [default: decided for each program]")
            .choices(["32", "native"])
        .option("exclude", "PATH", "Leave this file or folder as it is").list()
            .alias("exclude-dirs").alias("exclude-files")
        .option("include-dir", "DIR", "Look for the project's headers here too").short("I").many()
        .option("whitelist", "NAME", "Give no finding on this unsupported name").list()
        .option("report", "FILE", "Write a web page with the findings and each file's changes").writes()
        .flag("print-stats", "Count what was converted, by file and name")
        .flag("examine", "The same as --print-stats --no-output")
        .option("o-stats", "FILE", "Write the counts as CSV").writes()
        .flag("print-stats-csv", "Write them to FILE.csv or, for several files, to sum_stat.csv")
            .also_writes("paths", ["{name}.csv", "sum_stat.csv"])
        .flag("version", "").alias("versions").alone().hidden()
        .flag("idle-flag", "").short("v").hidden();
    for name in global::IDLE_FLAGS.words { command = command.alias(name); }
    command = command.option("idle-option", "VALUE", "").many().may_start_with_dash().hidden();
    for name in global::IDLE_OPTIONS.words { command = command.alias(name); }
    for letter in ["D", "p"] { command = command.option("idle-" + letter, "VALUE", "").short(letter).many().hidden(); }
    command
}

/// Where the results go.
fn destination(args) {
    args.no_output |= args.examine;
    let to = output::destination(args, needs_sources(args) || args.unused_rules);
    if to.mode == "port" {
        to.port.choices = lasting_options(args);
        to.port.founding_choices = ["both_vendors"];
    } else if to.mode in ["inplace", "list", "diff"] && !args.force {
        for top in additions::tops_for(args.paths, to) { earlier_options::check(top, lasting_options(args).values()); }
    }
    to
}

/// The options given that a port must not lose, by name. A port holds no path of the user's.
/// `--warps` is among them only where the port's own code does not show that choice to a later run.
private fn lasting_options(args) {
    let given = #{};
    if !args.gpu.is_empty() { given.gpu = `--gpu ${args.gpu.join(",")}`; }
    if args.both_vendors && args.warps != () { given.warps = `--warps ${args.warps}`; }
    if !args.rules.is_empty() { given.rules = "--rules FILE"; }
    if !args.exclude.is_empty() { given.exclude = "--exclude PATH"; }
    if !args.include_dir.is_empty() { given.include_dir = "-I DIR"; }
    for name in ["both_vendors", "roc", "hip_kernel_execution_syntax", "hip_dynamic_shared"] {
        if args[name] { given[name] = `--${name.replaced("_", "-")}`; }
    }
    given
}

/// Converts the inputs, and returns the exit status. `dialect` is "perl" or "clang": whose words
/// the statistics use.
fn run(args, to, dialect) {
    if args.version { return console::message("rhoc's hipify, for HIP version 7.1"); }
    stages::begin("listing");
    let skips_ignored = !args.no_ignore && (args.inplace || args.check || args.diff);
    let jobs = tree::without(tree::jobs(args.paths, to, skips_ignored), args.exclude, args.paths);
    if args.both_vendors {
        import "hipify/both/delivery" as delivery;
        delivery::check_inputs(args.paths, to);
        jobs.retain(|job| !delivery::is_generated(job));
    }
    if args.report != () || args.o_stats != () { check_reports(args); }
    let is_written = to.mode in ["port", "inplace", "files"];
    let set = rules(args, jobs, to);
    let builds = build_files::rules(jobs, set, args.rules);
    let how = #{ keeps_sources: needs_sources(args), is_quiet: args.quiet_warnings };
    how.added = #{ folder: support::FOLDER, tops: set.options.tops, texts: |names, top| support_texts(names, set.options) };
    let project = if jobs.len() > 1 { index_sources(set, jobs) };
    let leaves_rest = args.both_vendors;
    if args.both_vendors && project != () {
        import "hipify/both/delivery" as delivery;
        let excluded = jobs.filter(|job| job.kind == "excluded" && extensions::kind(job.path) != () && !support::holds(job)).map(|job| job.path);
        if to.mode == "port" { excluded += delivery::outside_run(to.port, args.paths); }
        stages::begin("converting");
        let converted = delivery::convert(project, excluded, |top| if to.mode == "port" { to.port.real } else { top });
        how.ready = converted.remove("sources");
        // A run on part of the project must give the same header.
        let options = lasting_options(args).values().filter(|option| !option.starts_with("--exclude"));
        let command = `rhoc hipify . ${options.join(" ")} --inplace`;
        how.added.texts = |names, top| delivery::with_header(support_texts(names, set.options), converted.needs[top.escaped], command);
        how.added.required = delivery::REQUIRED;
    }
    let run = run::all(jobs, to, how, |job| {
        let is_source = is_convertible(job);
        // A file on the command line may be either.
        let build = if !is_source || job.kind == "named" { build_files::convert(builds, job) };
        // For both vendors, a source that is not ready by now is HIP already.
        build ?? if is_source { if leaves_rest { set.load(job.path) } else { convert::source(set, set.load(job.path)) } }
    });
    if builds.cmake != () { run::finish(args, builds.cmake, #{ results: [] }); }
    let status = run::finish(args, set, run);
    if how.keeps_sources { write_reports(args, jobs, run.results, dialect, is_written); }
    if jobs.len() > 1 && jobs[0].kind == "folder" && !how.is_quiet && console::is_for_people() { summary::show(run, is_written, project, set.options); }
    status
}

private fn support_texts(names, options) {
    build_files::fill_support(support::read_all(names), options)
}

private fn is_convertible(job) {
    extensions::is_source(job) && !build_files::is_make_include(job) && (job.kind == "named" || !support::holds(job))
}

/// Indexes the sources among the jobs, and returns that project.
private fn index_sources(set, jobs) {
    let inputs = [];
    let others = [];
    for (is_input, index) in jobs.par_map(|job| is_convertible(job)) {
        let job = jobs[index];
        // A pipe can be read only once, so it is left to be a project by itself.
        if job.kind == "named" && fs::status(fs::resolve(job.path))?.kind != "file" { continue; }
        if is_input { inputs.push(job.path); } else if job.kind != "folder" { others.push(job.path); }
    }
    stages::begin("indexing");
    set.index(inputs, others)
}

private fn check_reports(args) {
    let outputs = if args.output == () { [] } else { [fs::resolve(args.output)] };
    for path in [args.report, args.o_stats].filter(|path| path != ()) {
        overwrites::check_report(args.paths + args.rules, fs::path(path));
        if fs::resolve(path) in outputs { throw error("usage", "two outputs would go to this one file").at(path); }
        outputs.push(fs::resolve(path));
    }
}

private fn rules(args, jobs, to) {
    // A choice that the command line does not make is left to `convert::defaults`.
    let choices = #{ own_headers: paths::namesakes(jobs).filter(|path| support::FOLDER + "/" !in path.escaped), tops: additions::tops_for(args.paths, to) };
    if !args.include_dir.is_empty() { choices.include_folders = args.include_dir; }
    if args.warps != () { choices.warps = args.warps; }
    if args.paths.some(|path| fs::is_folder(path)) {
        choices.has_folder = true;
        choices += build_files::choices(jobs);
    }
    // A port for both vendors has CUDA's code, which tells nothing of an earlier choice.
    if to.mode == "port" && !args.both_vendors { choices.port = to.port; }
    if !args.gpu.is_empty() {
        import "hipify/builds/gpus" as gpus;
        choices.gpus = gpus::checked(args.gpu);
    }
    if args.both_vendors {
        choices.both_vendors = true;
        choices.pytorch_folders = jobs.filter(|job| job.kind == "file" && pytorch::is_setup(job.path)).map(|job| job.path.parent);
    }
    if args.roc { choices.roc = true; }
    if args.hip_kernel_execution_syntax { choices.launch_macro = true; }
    if args.hip_dynamic_shared { choices.shared_macro = true; }
    let set = convert::rules(choices);
    for name in args.whitelist { if set.renamed(name) == "" { set.keep(name); } }
    team::add(set, args.rules, "rules");
    set
}

private fn needs_sources(args) {
    args.print_stats || args.examine || args.explain || args.print_stats_csv || args.o_stats != () || args.report != ()
}

private fn write_reports(args, jobs, results, dialect, is_written) {
    let like = jobs.filter(|job| job.kind == "folder").map(|job| job.path) + results.map(|result| result.path);
    import "hipify/reports/statistics" as statistics;
    if args.print_stats || args.examine { statistics::show(results, dialect); }
    if args.print_stats_csv || args.o_stats != () {
        let name = if results.len() == 1 { results[0].path.name + ".csv" } else { "sum_stat.csv" };
        fs::write(args.o_stats ?? fs::path(args.out_dir ?? "").join(name), statistics::csv(results), like);
    }
    if args.report != () {
        import "hipify/reports/web_page" as web_page;
        fs::write(args.report, web_page::html(results, args.paths, is_written), like);
    }
}
