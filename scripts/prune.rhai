//! Keep only the code that some GPUs would load, in a binary or in a whole folder.
//!
//! Libraries, programs, objects, static archives and bundles shrink. In a folder, the files that are
//! named for other GPUs go too. Each result is read back before it takes its place.
//!
//! Group: Make and change binaries
//! Example: rhoc prune /opt/rocm --keep gfx1100 --out-dir rocm-small
import "rocm/prune" as prune;
import "rocm/prune/telling" as telling;
import "rocm/repack" as repack;

fn cli() {
    command()
        .positional("paths", "PATH", "Libraries, programs, objects, static archives, bundles or folders").many()
        .option("keep", "GFX", "The GPUs to keep code for, such as gfx1100, gfx90a:xnack- or 'gfx11*'").list().required()
        .option("output", "FILE", "Write the pruned file here").short("o").writes()
        .option("out-dir", "DIR", "Write the pruned file, or all that stays of the folder, in here; of several, each under its name").writes().conflicts_with("output")
        .flag("inplace", "Change PATH itself, with no backup, after showing what will go and asking")
            .also_writes("paths", "{path}").conflicts_with(["output", "out-dir"])
        .flag("yes", "With --inplace, do not ask").short("y")
        .flag("dry-run", "Only show what would go")
        .flag("compress", "Also compress the bundles. They need ROCm 6.2 or later, and AMD_COMGR_CACHE=0 with Debian's 6.4")
        .flag("force", "Write over a file that was not made from PATH, or into a folder that is not empty")
        .table_format()
}

fn main(args) {
    if args.inplace || args.dry_run { return prune_in_place(args); }
    let outputs = checked_outputs(args);
    let files = [];
    for (plan, index) in prune::plans(args.paths, args.keep) {
        let path = args.paths[index];
        files += if fs::is_folder(path) { prune::to_folder(plan, args.compress, path, outputs[index]) } else {
            prune::to_file(plan, args.compress, outputs[index])
        };
    }
    telling::show(files, args.format);
    telling::sum_up(files, true, args.compress);
}

/// A dry run is the first half of this.
private fn prune_in_place(args) {
    let paths = without_repeats(args.paths);
    let files = prune::measured(prune::joined(prune::plans(paths, args.keep)), args.compress);
    telling::show(files, args.format);
    telling::sum_up(files, false, args.compress);
    if args.dry_run || files.all(|file| file.action == "keep") { return; }
    prune::check_writable(files);
    if !args.yes { telling::confirm(paths); }
    telling::sum_up(prune::in_place(files, args.compress), true, false);
}

/// Leaves out a second name for a file, as `libfoo.so*` gives, and a path inside another.
private fn without_repeats(paths) {
    let real = paths.map(|path| fs::resolve(path));
    let kept = [];
    for (own, index) in real {
        let is_inside = real.some(|other| other != own && own.relative_to(other) != ());
        if !is_inside && own !in real.extract(0, index) { kept.push(paths[index]); }
    }
    kept
}

/// The file or folder to write for each path. Of several, each keeps its name in --out-dir.
private fn checked_outputs(args) {
    let is_alone = args.paths.len == 1;
    if args.out_dir == () && (!is_alone || fs::is_folder(args.paths[0])) {
        throw error("usage", `${if is_alone { "a folder needs" } else { "several paths need" }} --out-dir DIR, --inplace or --dry-run`).at(args.paths[0]);
    }
    if args.output == () && args.out_dir == () {
        throw error("usage", "there is nowhere to put the result").help("add -o FILE, --out-dir DIR, --inplace or --dry-run");
    }
    let outputs = [];
    for path in args.paths {
        let is_folder = fs::is_folder(path);
        let name = if is_folder { fs::resolve(path).name } else { fs::path(path).name };
        let output = args.output ?? if is_folder && is_alone { fs::path(args.out_dir) } else { fs::path(args.out_dir).join(name) };
        if output in outputs { throw error("usage", `two paths have the name ${name}`).at(path).help("prune them into separate folders"); }
        for input in args.paths {
            if is_folder || fs::is_folder(input) { check_apart(output, input); }
        }
        if is_folder { check_empty(output, args.force); } else { repack::check_output(output, [path] + args.paths, args.force); }
        outputs.push(output);
    }
    outputs
}

private fn check_apart(output, input) {
    if fs::resolve(output).relative_to(fs::resolve(input)) != () || fs::resolve(input).relative_to(fs::resolve(output)) != () {
        throw error("output-is-input", "the output and the input cannot be inside each other").at(output).help("choose another folder, or use --inplace");
    }
}

private fn check_empty(folder, force) {
    if !force && fs::is_folder(folder) && !fs::walk(folder).is_empty {
        throw error("exists", "this folder is not empty").at(folder).help("choose another, or write into it with --force");
    }
}
