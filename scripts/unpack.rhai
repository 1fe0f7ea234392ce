//! Take a code object apart into a description that `rhoc build` turns back into it.
//!
//! DIR gets object.yaml, and the code and data as raw files. If FILE holds several code objects,
//! each gets a folder DIR/N.TARGET, where N counts the bundles in FILE. If they are in several
//! files of a package, it is DIR/NAME/N.TARGET.
//!
//! Group: Make and change binaries
//! Example: rhoc unpack kernel.hsaco --out-dir kernel
import "rocm/binary" as binary;
import "rocm/kept_files" as kept_files;
import "rocm/unpack" as unpack;

fn cli() {
    command()
        .positional("file", "FILE", "A code object, or a library, executable, package, archive or bundle")
        .option("out-dir", "DIR", "The folder to write to").short("o").required().writes()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .flag("force", "Replace files that differ, such as an edited description")
}

fn main(args) {
    let objects = binary::map_objects([args.file], args.target, true, |found, image| {
        #{ name: binary::file_name(image), label: image.label, source: image.source, files: unpack::files(found) }
    });
    if objects.is_empty { return 2; }

    let writes = [];
    let is_one_file = objects[0].label == objects[-1].label;
    for object in objects {
        let folder = fs::path(args.out_dir);
        if !is_one_file { folder = folder.join(object.label); }
        if objects.len > 1 { folder = folder.join(object.name); }
        for name in object.files.keys() {
            writes.push(#{ path: folder.join(name), name: name, bytes: object.files[name], source: object.source });
        }
    }
    for write in writes { kept_files::check_changed(write.path, write.bytes, [args.file], args.force); }
    for write in writes {
        fs::write(write.path, write.bytes, [write.source]);
        if write.name == "object.yaml" { print(write.path); }
    }
}
