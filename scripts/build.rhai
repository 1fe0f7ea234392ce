//! Make a code object from a description, or an offload bundle from several.
//!
//! A description is YAML or JSON; `rhoc unpack` writes one. Nothing is written unless the result
//! passes `rhoc verify`.
import "rocm/build" as build;

fn cli() {
    command()
        .positional("descriptions", "DESCRIPTION", "Descriptions or, for a bundle, finished code objects").many()
        .option("output", "FILE", "The file to write").short("o").required().writes()
        .option("root", "DIR", "Let a description name files anywhere in this folder, not only in its own")
        .flag("bundle", "Write an offload bundle, even of one object")
        .flag("compress", "Write a compressed offload bundle")
}

fn main(args) {
    let output = fs::resolve(args.output);
    let root = args.root;
    let objects = args.descriptions.par_map(|path| attempt(path, || {
        let path = fs::path(path);
        if fs::is_folder(path) { path = path.join("object.yaml"); }
        if fs::resolve(path) == output {
            throw error("same-file", "the output would replace this input").help("choose another name for -o");
        }
        let contents = fs::read(path);
        if elf::is_elf(contents) { return build::checked(contents); }
        build::object(build::parse(contents), path.parent, root ?? path.parent)
    }));
    if () in objects { return 2; }
    let is_bundle = objects.len > 1 || args.bundle || args.compress;
    fs::write(args.output, if is_bundle { build::bundle(objects, args.compress) } else { objects[0] });
    0
}
