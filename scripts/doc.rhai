//! Explain the code of a finding, or the functions that scripts can call.
//!
//! `rhoc doc findings` lists the codes, and `rhoc doc` alone lists the modules and their functions.
//!
//! Group: Write and run scripts
//! Example: rhoc doc warp-mask
//! Example: rhoc doc fs::read
import "doc/formats" as formats;
import "doc/reference" as reference;

fn cli() {
    command()
        .positional("name", "NAME", "A code, a module, a type or a function, such as warp-mask, rocm/gpu, Table or fs::read").optional()
        .flag("markdown", "Print the whole reference as Markdown").conflicts_with("name")
        .option("definitions", "DIR", "Write definition files for an editor's Rhai language server").writes()
        .conflicts_with(["name", "markdown"])
        .flag("force", "Replace definition files that rhoc did not generate")
}

fn main(args) {
    if args.markdown {
        console::write(formats::markdown(reference::modules()));
    } else if args.definitions != () {
        let files = formats::definitions(reference::described(library::primitives(), library::modules()));
        formats::write(files, args.definitions, args.force);
    } else if args.name != () {
        reference::explain(args.name);
    } else {
        reference::list();
    }
}
