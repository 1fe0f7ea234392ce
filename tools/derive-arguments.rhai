//! List the functions of cuDNN whose counterparts in MIOpen take other arguments, for
//! `hipify/libraries/signatures.tsv`. It reads the bundled name table.

import "trace/header" as header;

fn cli() {
    command()
        .option("cuda", "DIR", "A folder of NVIDIA's headers; one has cudnn.h").many().required()
        .option("rocm", "DIR", "The folder that has miopen/miopen.h").required()
}

fn main(args) {
    let cuda = functions(args.cuda, "cudnn.h");
    let miopen = functions([args.rocm], "miopen/miopen.h");
    let names = #{ cudaStream_t: "miopenAcceleratorQueue_t" };
    for line in library::read("hipify/names/dnn.tsv").text.lines.extract(1) {
        let cells = line.split("\t");
        if cells[2] != "" { names[cells[0]] = cells[2]; }
    }
    print("function\tcuda\tmiopen");
    for name in names.keys().filter(|name| name in cuda) {
        let theirs = miopen.get(names[name]) ?? [];
        if !is_same(cuda[name], theirs, names) { print([name, listed(cuda[name]), listed(theirs)].join("\t")); }
    }
}

/// The parameters of each function of a header, by the function's name.
fn functions(folders, file) {
    let folder = folders.find(|folder| fs::exists(folder.join(file)));
    if folder == () { throw error("no-header", `no folder has ${file}`); }
    let settings = #{ include_dir: folders, define: ["__HIP_PLATFORM_AMD__", "MIOPEN_BETA_API"], include: [], part: [folder] };
    let found = #{};
    for function in header::read(header::locate(folder.join(file), settings)).functions {
        found[function.name] = function.type.parameters;
    }
    found
}

/// Whether each parameter has the same type in both, and none has moved to another's place.
fn is_same(ours, theirs, names) {
    if ours.len() != theirs.len() { return false; }
    let their_names = theirs.map(|parameter| parameter.name);
    for (parameter, index) in ours {
        if their_names.index_of(parameter.name) !in [index, -1] { return false; }
        if plain_type(parameter, names) != plain_type(theirs[index], names) { return false; }
    }
    true
}

/// A parameter's type in MIOpen's names. `const` is left out, and an array is a pointer.
fn plain_type(parameter, names) {
    let words = parameter.type.to_string().replaced("[]", "*").replaced("*", " * ").words.filter(|word| word != "const");
    words.map(|word| names.get(word) ?? word).join(" ")
}

fn listed(parameters) {
    parameters.map(|parameter| parameter.name).join(" ")
}
