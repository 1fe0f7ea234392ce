//! Make a code object from a description, or an offload bundle from several.
//!
//! A description is YAML or JSON; `rhoc unpack` writes one. Nothing is written unless the result
//! passes `rhoc verify`. If LLVM's decoder is installed, what `rhoc verify --code` finds is a warning.
//!
//! Group: Make and change binaries
//! Example: rhoc build object.yaml -o kernel.hsaco
import "rewrite/overwrites" as overwrites;
import "rocm/build" as build;
import "rocm/code" as code;
import "rocm/kept_files" as kept_files;
import "rocm/object" as object;
import "rocm/verify/instructions" as instructions;

fn cli() {
    command()
        .positional("descriptions", "DESCRIPTION", "Descriptions or, for a bundle, finished code objects").many()
        .option("output", "FILE", "The file to write").short("o").required().writes()
        .option("root", "DIR", "Let a description name files anywhere in this folder, not only in its own")
        .flag("bundle", "Write an offload bundle, even of one object")
        .flag("compress", "Write a compressed offload bundle")
        .flag("force", "Replace a file that is not a code object or a bundle")
}

fn main(args) {
    let root = args.root;
    let built = args.descriptions.par_map(|path| attempt(path, || with_warnings(build_one(fs::path(path), root))));
    if () in built { return 2; }
    let objects = built.map(|each| each.bytes);
    let inputs = [];
    for each in built { inputs += each.inputs; }

    overwrites::check_not_input(inputs, args.output);
    if !args.force { kept_files::check_built(args.output); }
    let is_bundle = objects.len > 1 || args.bundle || args.compress;
    fs::write(args.output, if is_bundle { build::bundle(objects, args.compress) } else { objects[0] }, inputs);
    0
}

/// The `bytes` of the code object that `path` describes or is, and the files that were its `inputs`.
private fn build_one(path, root) {
    if fs::is_folder(path) { path = path.join("object.yaml"); }
    let contents = fs::read(path);
    if elf::is_elf(contents) { return #{ bytes: build::checked(contents), inputs: [path] }; }
    let description = build::parse(contents);
    let inputs = [path];
    for name in build::files_in(description) { inputs.push(path.parent.join(name)); }
    #{ bytes: build::object(take(description), path.parent, root ?? path.parent), inputs: inputs }
}

/// Reports the faults in the instructions of what was `built`. Stored descriptions may have some,
/// and must keep building.
private fn with_warnings(built) {
    let found = object::parse(built.bytes);
    if code::has_decoder(found) {
        for finding in instructions::problems(found) { report(finding.at(built.inputs[0])); }
    }
    built
}
