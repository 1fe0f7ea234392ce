//! Derive the CUDA-to-HIP name table from NVIDIA's and AMD's headers.

import "./names/column" as column;
import "./names/headers" as headers;
import "./names/patterns" as patterns;

/// Each has a file in `names/rules`.
fn library_names() {
    [
        "runtime", "driver", "device", "rtc", "complex", "blas", "fft", "rand",
        "sparse", "solver", "tensor", "cub", "nccl", "nvtx", "dnn",
    ]
}

fn cli() {
    command()
        .option("cuda", "DIR", "A folder of NVIDIA's headers; give one for each release").many().required()
        .option("rocm", "DIR", "A folder of AMD's headers or .pxd files").many().required()
        .option("library", "NAME", "Derive only these tables").list().choices(library_names())
        .option("out-dir", "DIR", "Where to write LIBRARY.tsv").required().writes()
}

fn main(args) {
    let libraries = (if args.library.is_empty { library_names() } else { args.library }).map(|name| load(name));
    let cuda_files = [];
    let rocm_files = [];
    for library in libraries {
        cuda_files += library.headers;
        for side in ["hip", "roc"] { rocm_files += library.get(side)?.headers ?? []; }
    }
    let cuda = headers::read(args.cuda, cuda_files);
    let rocm = headers::read(args.rocm, rocm_files);

    // Nothing is written until every table is known to be whole.
    let tables = libraries.par_map(|library| rows(library, cuda, rocm));
    for (rows, i) in tables {
        let name = libraries[i].name;
        let lines = ["cuda\thip\troc\tnote"] + rows.map(|row| row.join("\t"));
        fs::write(fs::path(args.out_dir).join(`${name}.tsv`), lines.join("\n") + "\n");
        let mapped = rows.filter(|row| row[1] != "" || row[2] != "").len;
        print(`${name}: ${mapped} renamed, ${rows.len - mapped} with no counterpart`);
    }
}

fn load(name) {
    import `./names/rules/${name}` as rules;
    rules::LIBRARY + #{ name: name }
}

/// The rows of one library's table, in order of name.
fn rows(library, cuda, rocm) {
    let names = public_names(library, declared(cuda, library.headers, "--cuda"));
    let columns = #{ hip: #{}, roc: #{} };
    for side in columns.keys() {
        if side !in library { continue; }
        let rules = library[side];
        columns[side] = column::derive(rules, names, declared(rocm, rules.headers, "--rocm"));
    }

    let rows = [];
    for name in names.keys() {
        let hip = columns.hip.get(name);
        let roc = columns.roc.get(name);
        if hip?.name == name && roc == () { continue; }
        let note = if hip?.checked == false || roc?.checked == false {
            "unchecked"
        } else if names[name][0].starts_with("function") {
            library.get("function_note") ?? ""
        } else {
            ""
        };
        rows.push([name, hip?.name ?? "", roc?.name ?? "", note]);
    }
    rows
}

/// The shapes of the names in the `wanted` headers. Without any, a table would lose all its names.
fn declared(all, wanted, option) {
    let shapes = headers::shapes(all, wanted);
    if shapes.is_empty() { throw `no ${option} folder has a header that matches ${wanted.join(" or ")}`; }
    shapes
}

fn public_names(library, declared) {
    let is_named = patterns::any_of(library.names);
    let is_internal = patterns::any_of(library.get("internal") ?? []);
    let names = #{};
    for pattern in library.get("elsewhere") ?? [] {
        // With no declaration to go by, the name may be anything, as a macro may.
        for name in patterns::expand(pattern) { names[name] = ["macro"]; }
    }
    for name in declared.keys() {
        if is_named.matches(name) && !is_internal.matches(name) { names[name] = declared[name]; }
    }
    names
}
