//! List the GPUs that a binary holds code for.
//!
//! With --gpu, say whether that GPU would find code in each file, and exit 1 if it would not.
import "rocm/targets" as targets;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("gpu", "TARGET", "Say whether this GPU, such as gfx90a:xnack-, would find code")
        .table_format()
}

fn main(args) {
    if args.gpu == () {
        targets::list(args.files).show(args.format);
        return;
    }
    let answers = targets::answer(args.files, args.gpu);
    answers.show(args.format);
    if answers.len == 0 || answers.filter("loads != 'yes'").len > 0 { 1 }
}
