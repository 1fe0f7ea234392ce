//! List the GPUs that a binary holds code for.
//!
//! With --gpu, say whether each GPU would find code in each file, and exit 1 if one would not.
import "rocm/gate" as gate;
import "rocm/targets" as targets;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("gpu", "TARGET", "Say whether these GPUs, such as gfx90a:xnack-, would find code").list()
        .table_format()
}

fn main(args) {
    if args.gpu.is_empty {
        targets::list(args.files).show(args.format);
        return;
    }
    let answers = targets::answer(args.files, args.gpu);
    answers.show(args.format);
    let failures = answers.filter("loads != 'yes'");
    if answers.len == 0 {
        report(warning("no-code-for-gpu", "no code for any GPU was found").at(args.files[0]));
    }
    gate::report_failures(failures, "no-code-for-gpu", |row| `${row.gpu} may find no code here: ${row.reason}`);
    if answers.len == 0 || failures.len > 0 { 1 }
}
