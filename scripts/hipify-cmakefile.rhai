//! Convert CMake files from CUDA to HIP, with the options and output of AMD's script of this name.
//!
//! Each file goes to standard output unless -inplace is given. `rhoc hipify` applies the same
//! rules to a whole project, and explains each warning.
import "hipify/cmake/convert" as convert;
import "rewrite/output" as output;

fn cli() {
    command().single_dash()
        .positional("files", "FILE", "CMake files, or - for standard input").many()
        .flag("print-stats", "Count what was converted in each file")
        .flag("quiet-warnings", "Do not warn of what has no counterpart")
        .flag("no-output", "Write nothing, and only report")
        .flag("inplace", `Change the files, and keep each first original as FILE${output::BACKUP}`)
            .rewrites("files", output::BACKUP)
        .flag("examine", "The same as -print-stats -no-output").short("n").alias("n")
        .option("rules", "FILE", "Apply the `cmake_rules` of a team's Rhai file").many()
}

fn main(args) {
    let set = convert::rules(false);
    // The script that this replaces renames FindCUDA's macros, and adds nothing to them.
    set.disable("macro-host-link");
    if !args.rules.is_empty() {
        import "rewrite/team" as team;
        team::add(set, args.rules, "cmake_rules");
    }
    let options = #{
        mode: if args.no_output || args.examine { "nothing" } else if args.inplace { "inplace" } else { "stdout" },
        keeps_backup: true,
        warns: !args.quiet_warnings,
        counts: args.print_stats || args.examine,
    };
    let counts = args.files.par_map(|file| attempt(|| one(set, file, options)));
    if options.counts && args.files.len() > 1 {
        import "hipify/cmake/statistics" as statistics;
        statistics::show_total(counts.filter(|file| file != ()));
    }
}

/// Converts one file. Returns its statistics, if they are wanted.
fn one(set, file, options) {
    let source = convert::source(set, source::open_cmake(file));
    let warned = 0;
    if options.warns && !source.findings.is_empty() {
        import "hipify/cmake/warnings" as warnings;
        warned = warnings::show(source);
    }
    let text = source.rewritten();
    output::deliver(options, #{ path: source.path }, source, text, ());
    if options.counts {
        import "hipify/cmake/statistics" as statistics;
        let counts = statistics::count(source, warned);
        statistics::show(source.path, counts);
        counts
    }
}
