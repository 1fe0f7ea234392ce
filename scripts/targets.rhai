//! List the GPUs that a binary holds code for.
//!
//! With --gpu, say whether each GPU would find its code in each library or package, and what to do
//! if not. The exit status is then 1 if one would not.
//!
//! Group: Examine binaries and installs
//! Example: rhoc targets torch.whl --gpu gfx1100
import "rocm/gate" as gate;
import "rocm/targets" as targets;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, packages, archives, bundles, code objects or folders").many()
        .option("gpu", "TARGET", "Say whether these GPUs, such as gfx90a:xnack-, would find code").list()
        .option("by", "UNIT", "What gets one answer with --gpu; by library, a folder of per-GPU files is still one")
            .choices(["package", "library", "file"]).defaults_to("package")
        .flag("deps", "Add the libraries that each program needs, without running it")
        .table_format()
}

fn main(args) {
    let files = args.files;
    if args.deps {
        import "rocm/targets/dependencies" as dependencies;
        files = dependencies::with_libraries(files);
    }
    if args.gpu.is_empty {
        targets::list(files).show(args.format);
        return;
    }
    let answers = targets::answer(files, args.gpu, args.by);
    if args.format == "table" { show_with_remedies(answers); } else { answers.show(args.format); }
    let failures = answers.filter("loads != 'yes'");
    if answers.len == 0 {
        report(warning("no-code-for-gpu", "no code for any GPU was found").at(args.files[0]));
    }
    gate::report_failures(failures, "no-code-for-gpu", |row| `${row.gpu} may find no code here: ${row.reason}`);
    if answers.len == 0 || failures.len > 0 { 1 }
}

/// Many rows share a remedy, so each is said once, below the table.
fn show_with_remedies(answers) {
    answers.select(["file", "gpu", "loads", "reason"]).show("table");
    let remedies = answers.filter("remedy != null").group(["gpu", "remedy"], ["count", "first(file) as file"]);
    for row in remedies {
        print("");
        if remedies.len > 1 { print(`For ${row.gpu}, in ${row.file}${if row.count > 1 { ` and ${row.count - 1} more` }}:`.printable()); }
        for line in row.remedy.printable().wrapped(100) { print(line); }
    }
}
