//! Derive what a name keeps in HIP while its meaning changes: the numbers of enums, the order of
//! structs' fields, functions' arguments, and what HIP declares only to refuse, or only since ROCm 7.
//! It reads the bundled name table.

import "./names/arguments" as signatures;
import "./names/newer" as newer;
import "hipify/api/renames" as renames;
import "trace/header" as header;

// The headers to read, each with all that it includes.
const CUDA_HEADERS = "cuda_runtime_api.h cuda.h nvrtc.h cublas_v2.h cublasLt.h cufft.h curand.h cusparse.h cusolverDn.h";
const HIP_HEADERS = `hip/hip_runtime_api.h hip/hiprtc.h hipblas/hipblas.h hipblaslt/hipblaslt.h hipfft/hipfft.h
    hiprand/hiprand.h hipsparse/hipsparse.h hipsolver/hipsolver.h`;

fn cli() {
    command()
        .option("cuda", "DIR", "A folder of NVIDIA's headers; the last that declares a type wins").many().required()
        .option("rocm", "DIR", "A folder of AMD's headers; give one for each release, the newest last").many().required()
        .option("out-dir", "DIR", "Where to write the tables").required().writes()
}

fn main(args) {
    let cuda = declared(args.cuda, global::CUDA_HEADERS.words, "--cuda");
    let hip = declared(args.rocm, global::HIP_HEADERS.words, "--rocm");
    let names = name_table();
    let tables = #{
        enums: ["types\tconstants"] + grouped(cuda.enums, |name, values| enum_cells(name, values, hip.values, names)),
        structs: ["types\tcuda\thip"] + grouped(cuda.structs, |name, fields| struct_cells(fields, hip.structs.get(names.hip.get(name) ?? ""))),
        refused: ["cuda\thip"] + refused_rows(hip.refused, names.hip),
        arguments: ["function\tcounts\thip"] + signatures::rows(cuda.releases, hip.releases, names.hip),
        newer: ["since\tnames"] + newer::rows(args.rocm),
    };
    for name in tables.keys() {
        fs::write(args.out_dir.join(`${name}.tsv`), tables[name].join("\n") + "\n");
        print(`${name}: ${tables[name].len - 1} rows`);
    }
}

/// The `hip` and the `roc` counterpart of each CUDA name that has one.
fn name_table() {
    let names = #{ hip: #{}, roc: #{} };
    for title in renames::LIBRARIES.keys() {
        for line in library::read(`hipify/names/${title}.tsv`).text.lines.extract(1) {
            let cells = line.split("\t");
            if cells[1] != "" { names.hip[cells[0]] = cells[1]; }
            if cells[2] != "" { names.roc[cells[0]] = cells[2]; }
        }
    }
    names
}

/// One vendor's `enums` and `structs` by each of their names, the `values` of its constants, and the `refused` names.
/// Each folder is one of the `releases`, with its own `functions` and `types`.
fn declared(folders, files, option) {
    let found = #{ enums: #{}, structs: #{}, values: #{}, refused: [], releases: #{} };
    for file in files {
        let holders = folders.filter(|folder| fs::exists(folder.join(file)));
        if holders.is_empty { throw error("no-header", `no ${option} folder has ${file}`); }
        for folder in holders { found.add_header(folder, file); }
    }
    found
}

fn add_header(folder, file) {
    let settings = #{ include_dir: [folder], define: ["__HIP_PLATFORM_AMD__", "HIPBLAS_V2"], include: [], part: [folder] };
    let read = header::read(header::locate(folder.join(file), settings));
    for type in read.tags { if type.name != () { this.add_type(type.name, type); } }
    for typedef in read.typedefs { this.add_type(typedef.name, typedef.type.resolved); }
    for function in read.functions { if only_refuses(function.span.doc ?? "") { this.refused.push(function.name); } }
    let release = this.releases.get(`${folder}`) ?? #{ functions: #{}, types: #{} };
    for function in read.functions { release.functions[function.name] = function.type.parameters; }
    for type in read.tags { if type.name != () { release.types[type.name] = type; } }
    for typedef in read.typedefs { release.types[typedef.name] = typedef.type; }
    this.releases[`${folder}`] = release;
}

fn add_type(name, type) {
    if type.kind !in ["enum", "struct"] || type.is_incomplete { return; }
    if type.kind == "struct" { this.structs[name] = type.fields.map(|field| field_name(field)); return; }
    this.enums[name] = type.constants.map(|constant| #{ name: constant.name, value: constant.value });
    for constant in type.constants {
        let values = this.values.get(constant.name) ?? [];
        if constant.value != () && constant.value !in values { this.values[constant.name] = values + [constant.value]; }
        if is_refused(constant.name, constant.span.doc ?? "") { this.refused.push(constant.name); }
    }
}

/// A field that takes several values of an initialiser, unless they have braces, is marked with `{}`.
fn field_name(field) {
    (field.name ?? "") + if field.type.resolved.kind in ["struct", "union", "array"] { "{}" } else { "" }
}

/// Whether a function's comment says that its result is "not supported", rather than that it may be.
fn only_refuses(doc) {
    text::regex(#"returns?:? +#hipErrorNotSupported\s*($|[^,\s])"#).matches(doc)
}

/// Whether a constant's comment says that it is not supported. That of an error code speaks of the error.
fn is_refused(name, doc) {
    text::regex("(?i)not (yet )?supported").matches(doc) && !text::regex("(?i)error|status|not_supported").matches(name)
}

/// A row for each result of `cells`, after all the type names that have it.
fn grouped(types, cells) {
    let groups = #{};
    for name in types.keys() {
        let row = cells.call(name, types[name]);
        if row != () { groups[row] = (groups.get(row) ?? []) + [name]; }
    }
    let rows = [];
    for row in groups.keys() { rows.push(groups[row].join(" ") + "\t" + row); }
    rows.sort();
    rows
}

/// `NAME=CUDA:HIP` for each constant, if any changes its number or `--roc` gives the type another name.
/// Where ROCm's releases disagree, `/` parts their numbers.
fn enum_cells(type, constants, hip_values, names) {
    if !names.hip.contains(type) { return; }
    let cells = [];
    let differs = names.roc.contains(type);
    for constant in constants {
        if constant.value == () { continue; }
        let values = hip_values.get(names.hip.get(constant.name) ?? constant.name) ?? [];
        differs = differs || values.some(|value| value != constant.value);
        cells.push(`${constant.name}=${constant.value}:${values.join("/")}`);
    }
    if differs { cells.join(" ") }
}

/// Both lists of fields, if one that they share has moved.
fn struct_cells(cuda, hip) {
    if hip == () { return; }
    for (field, i) in cuda {
        if !field.starts_with("reserved") && hip.index_of(field) !in [-1, i] { return cuda.join(" ") + "\t" + hip.join(" "); }
    }
}

fn refused_rows(refused, hip_names) {
    let rows = [];
    for name in hip_names.keys() {
        if refused.contains(hip_names[name]) { rows.push(name + "\t" + hip_names[name]); }
    }
    rows
}
