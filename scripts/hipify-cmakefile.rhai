//! Stand in for hipify-cmakefile.
//!
//! Each file goes to standard output unless -inplace is given. `rhoc hipify` applies the same
//! rules to a whole project, and explains each warning.
//!
//! Group: Convert CUDA, and rewrite C++
//! Example: rhoc hipify-cmakefile -inplace CMakeLists.txt
import "hipify/cmake/convert" as cmake;
import "hipify/reports/cmakefile" as cmakefile;
import "rewrite/output" as output;
import "rewrite/team" as team;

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
    // The script that this replaces warns of every name that stays. It renames FindCUDA's macros, and adds nothing to them.
    let set = cmake::rules_for(#{ warns_of_needless: true });
    set.disable("macro-host-link");
    team::add(set, args.rules, "cmake_rules");
    let options = #{
        mode: if args.no_output || args.examine { "nothing" } else if args.inplace { "inplace" } else { "stdout" },
        keeps_backup: true,
        warns: !args.quiet_warnings,
        counts: args.print_stats || args.examine,
    };
    let counts = args.files.par_map(|file| attempt(|| one(set, file, options)));
    if options.counts && args.files.len() > 1 { cmakefile::show_total(counts.filter(|file| file != ())); }
}

/// Converts one file. Returns its statistics, if they are wanted.
fn one(set, file, options) {
    let source = cmake::source(set, source::open_cmake(file));
    let warned = if options.warns { cmakefile::show_warnings(source) } else { 0 };
    let text = source.rewritten();
    output::deliver(options, #{ path: source.path }, source, text, ());
    if options.counts {
        let counts = cmakefile::count(source, warned);
        cmakefile::show_counts(source.path, counts);
        counts
    }
}
