//! Copy bundled scripts out, to read or change them.
//!
//! `rhoc --lib DIR` then uses the copies, as does a DIR in RHOC_PATH. Delete those that you leave
//! as they are, so that they keep up with rhoc. A file that differs is never overwritten.
//! After changing a rule, check it against its cases with `rhoc --lib DIR test DIR`.
//!
//! Group: Write and run scripts
//! Example: rhoc eject hipify/warps --to my-scripts

fn cli() {
    command()
        .positional("names", "NAME", "A command, a module such as rocm/gpu, a data file, or a folder").many().optional()
        .flag("all", "Copy everything").conflicts_with("names")
        .option("to", "DIR", "The folder for the copies").required().writes()
}

fn main(args) {
    if !args.all && args.names.is_empty {
        throw error("usage", "there is nothing to copy").help("name a command or a module, or give `--all`");
    }
    let files = library::bundled();
    let chosen = if args.all { files } else { #{} };
    for name in args.names {
        for file in files_called(name, files.keys()) { chosen[file] = files[file]; }
    }
    let status = 0;
    for file in chosen.keys() {
        let path = args.to.join(file);
        if !fs::exists(path) {
            fs::write(path, chosen[file]);
            print(path);
        } else if fs::read(path) != chosen[file] {
            report(warning("changed", "this file differs from the bundled one, so it is kept").at(path)
                .help("to get the bundled one, move this one away or eject to another folder"));
            status = 1;
        }
    }
    status
}

/// The file `name`, the script and the cases of that name, and all in the folder of that name.
private fn files_called(name, files) {
    let folder = if name.ends_with("/") { name } else { `${name}/` };
    let found = files.filter(|file| file == name || file.starts_with(name + ".") || file.starts_with(folder));
    if !found.is_empty { return found; }
    let near = text::nearest(name, files.map(|file| file - ".rhai"));
    throw error("no-resource", `nothing bundled is called ``${name}```)
        .help(if near != () { `did you mean ``${near}``?` } else { "see `rhoc --help` and `rhoc doc`" });
}
