//! Report the lines that are longer than 80 characters.

fn cli() {
    command()
        .positional("files", "FILE", "The files to check").many()
        .option("output", "FILE", "Write the counts here").short("o").writes()
}

fn main(args) {
    let counts = args.files.par_map(|path| `${check(path)} ${path}`);
    if args.output != () { fs::write(args.output, counts.join("\n") + "\n"); }
}

fn check(path) {
    let count = 0;
    for (line, index) in fs::read_text(path).lines {
        if line.len <= 80 { continue; }
        report(warning("long-line", "this line is long").at(path, index + 1).help("wrap it"));
        count += 1;
    }
    count
}
