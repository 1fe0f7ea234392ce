//! Write each code object in a binary to a file of its own.
//!
//! The files are named FILE.N.TARGET.hsaco, where N counts the bundles in FILE. A package is
//! treated as the folder that it would unpack to.
//!
//! Group: Make and change binaries
//! Example: rhoc extract libfoo.so --out-dir objects
import "rocm/binary" as binary;
import "rocm/kept_files" as kept_files;
import "rocm/parts" as parts;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, packages, archives, bundles, code objects or folders").many()
        .option("out-dir", "DIR", "The folder to write to").short("o").required().writes()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .flag("force", "Replace files that differ, such as those from an earlier build")
        .table_format()
}

fn main(args) {
    let folder = fs::path(args.out_dir);
    let rows = binary::map_images(args.files, args.target, |image| {
        if image.kind == "external" { return report(binary::unreadable(image)); }
        let extension = parts::KINDS.find("kind", image.kind)?.extension ?? "hsaco";
        let path = folder.join(`${image.label}.${binary::file_name(image)}.${extension}`);
        kept_files::check_changed(path, image.bytes, args.files, args.force);
        fs::write(path, image.bytes, [image.source]);
        [image.target, image.kind, image.bytes.len, path]
    });
    table::of(["target", "kind", "size", "path"], rows.filter(|row| row != ())).show(args.format);
}
