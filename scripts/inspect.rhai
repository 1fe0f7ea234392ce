//! Show everything in a code object: target, regions, metadata and descriptors.
//!
//! Group: Examine binaries and installs
//! Example: rhoc inspect kernel.hsaco
import "rocm/binary" as binary;
import "rocm/inspect" as inspect;

fn cli() {
    command()
        .positional("files", "FILE", "Libraries, executables, archives, bundles, code objects or folders").many()
        .option("target", "TARGET", "Only code that these GPUs can load, such as gfx90a or 'gfx11*'").list()
        .option("kernel", "NAME", "Only the kernels with this name, or with this in their name")
        .option("format", "FORMAT", "Text for people, or a JSON array with an item per code object")
        .choices(["text", "json"]).defaults_to("text")
}

fn main(args) {
    let shown = binary::map_objects(args.files, args.target, |found, image| {
        if args.format == "json" { return inspect::to_json(found, image, args.kernel); }
        print(inspect::to_text(found, image, args.kernel) ?? return);
        ""
    }).filter(|text| text != ());

    if args.format == "json" {
        console::write("[");
        for (text, index) in shown { console::write(if index == 0 { text } else { `, ${text}` }); }
        print("]");
    }
    if args.kernel != () && shown.is_empty {
        throw error("no-such-kernel", `no kernel has "${args.kernel}" in its name`).help("`rhoc kernels` lists them");
    }
}
