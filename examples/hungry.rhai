//! List the kernels that use many registers.
import "rocm/kernels" as kernels;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries or folders").many()
        .option("over", "N", "The most VGPRs to accept").integer().defaults_to(128)
        .table_format()
}

fn main(args) {
    let all = kernels::list(args.files, [], ["target", "kernel", "vgprs"]);
    let hungry = all.filter(`vgprs > ${args.over}`).sorted("-vgprs");
    hungry.show(args.format);
    if hungry.len > 0 { 1 } else { 0 }
}
