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
        .positional("path", "PATH", "A library, program, object, static archive, bundle or folder")
        .option("keep", "GFX", "The GPUs to keep code for, such as gfx1100, gfx90a:xnack- or 'gfx11*'").list().required()
        .option("output", "FILE", "Write the pruned file here").short("o").writes()
        .option("out-dir", "DIR", "Write the pruned file, or all that stays of the folder, in here").writes().conflicts_with("output")
        .flag("inplace", "Change PATH itself, with no backup, after showing what will go and asking")
            .also_writes("path", "{path}").conflicts_with(["output", "out-dir"])
        .flag("yes", "With --inplace, do not ask").short("y")
        .flag("dry-run", "Only show what would go")
        .flag("compress", "Also compress the bundles. They need ROCm 6.2 or later, and AMD_COMGR_CACHE=0 with Debian's 6.4")
        .flag("force", "Write over a file that was not made from PATH, or into a folder that is not empty")
        .table_format()
}

fn main(args) {
    let output = checked_output(args);
    let files = prune::plan(args.path, args.keep);
    if output == () {
        files = prune::measured(files, args.compress);
        telling::show(files, args.format);
        telling::sum_up(files, false, args.compress);
        if args.dry_run || files.all(|file| file.action == "keep") { return; }
        prune::check_writable(files);
        if !args.yes { telling::confirm(args.path); }
        return telling::sum_up(prune::in_place(files, args.compress), true, false);
    }
    files = if fs::is_folder(args.path) { prune::to_folder(files, args.compress, args.path, output) } else {
        prune::to_file(files, args.compress, output)
    };
    telling::show(files, args.format);
    telling::sum_up(files, true, args.compress);
}

/// The file or folder to write; () for a dry run, or in place.
private fn checked_output(args) {
    if args.inplace || args.dry_run { return; }
    if fs::is_folder(args.path) { return checked_folder(args); }
    if args.output == () && args.out_dir == () {
        throw error("usage", "there is nowhere to put the result").help("add -o FILE, --out-dir DIR, --inplace or --dry-run");
    }
    let path = args.output ?? fs::path(args.out_dir).join(fs::path(args.path).name);
    repack::check_output(path, [args.path], args.force);
    path
}

private fn checked_folder(args) {
    let folder = fs::path(args.out_dir ?? throw error("usage", "a folder needs --out-dir DIR, --inplace or --dry-run").at(args.path));
    if fs::resolve(folder).relative_to(fs::resolve(args.path)) != () || fs::resolve(args.path).relative_to(fs::resolve(folder)) != () {
        throw error("output-is-input", "the output and the input cannot be inside each other").at(folder).help("choose another folder, or use --inplace");
    }
    if !args.force && fs::is_folder(folder) && !fs::walk(folder).is_empty {
        throw error("exists", "this folder is not empty").at(folder).help("choose another, or write into it with --force");
    }
    folder
}
