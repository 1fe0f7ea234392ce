//! Reading a header as a C compiler on this machine would.
//! > let located = header::locate("tests/fixtures/wrap/shapes.h", #{});
//! Public.

// The headers that come with a compiler. Their stand-ins are in `trace/compiler/`.
const COMPILER_HEADERS = [
    "float.h", "limits.h", "stdalign.h", "stdarg.h", "stdatomic.h", "stdbool.h", "stddef.h", "stdnoreturn.h",
];

// What to do about each sort of problem.
const REMEDIES = #{
    "unreadable-declaration": "this is left out; headers are read as C, and -D can define a missing macro",
    "missing-include": "give its folder with -I",
    "error-directive": "choose a configuration that the header supports, with -D or --include",
    "preprocessor": "correct the header",
};

/// The command line `line`, with the options that say how to read a header.
/// > header::with_options(command())
fn with_options(line) {
    line.option("include-dir", "DIR", "Look for included files here").short("I").many()
        .option("define", "NAME[=VALUE]", "Define a macro").short("D").many()
        .option("include", "FILE", "Include this file first, if the header needs it").many()
        .option("part", "PATH", "Take declarations from this included file or folder too").many()
        .option("sysroot", "DIR", "Take the system's headers from DIR/usr/include")
}

/// The header at `path` with all that is needed to read it, given the arguments of `with_options`.
/// Any of those may be left out.
/// > header::locate("tests/fixtures/kfd/hsakmt.h", #{}).home.name // => "kfd"
fn locate(path, args) {
    let folders = args.get("include_dir") ?? [];
    let defines = args.get("define") ?? [];
    let home = fs::resolve(path.parent);

    // A header in `lib/` that includes <lib/other.h> expects the folder above to be searched.
    let text = fs::read(path);
    if text.find(`<${home.name}/`, 0) != () || text.find(`"${home.name}/`, 0) != () {
        folders.push(home.parent);
    }
    // HIP's headers insist on a platform, which hipcc would name.
    if home.name == "hip" && !defines.some(|define| define.starts_with("__HIP_PLATFORM_")) {
        defines.push("__HIP_PLATFORM_AMD__");
    }
    let first = (args.get("include") ?? []).map(|name| if fs::exists(name) { `${fs::resolve(name)}` } else { name });
    #{ path: path, home: home, folders: folders, defines: defines, first: first, parts: args.get("part") ?? [], sysroot: sysroot(args) }
}

private fn sysroot(args) {
    let folder = args.get("sysroot");
    if folder == () { return; }
    if !fs::is_folder(fs::path(folder).join("usr/include")) {
        throw error("bad-sysroot", "there is no usr/include in this folder").at(folder)
            .help("--sysroot takes the root of another system; for a folder of headers, use -I");
    }
    fs::resolve(folder)
}

/// The line of C that includes the file `name`.
/// > header::include_line("a.h") // => `#include "a.h"`
fn include_line(name) {
    let name = `${name}`;
    if name.contains("\"") || name.contains("\n") || name.contains("\r") {
        throw error("bad-path", "C cannot include a file with a quote or a line break in its path").at(name);
    }
    `#include "${name}"`
}

/// Reads the header that `locate` gave, and reports what could not be followed.
/// > header::read(located).functions[0].name
fn read(source) {
    let header = declarations::open(source.path, #{
        prelude: prelude(source),
        search: search_path(source),
        parts: source.parts,
    });
    for problem in header.problems {
        let remedy = global::REMEDIES[problem.code];
        if problem.code == "error-directive" { throw error(problem.code, problem.message).at(problem.span).help(remedy); }
        report(warning(problem.code, problem.message).at(problem.span).help(remedy));
    }
    header
}

private fn prelude(source) {
    let lines = [`#define __${declarations::processor()}__ 1`, library::read("trace/compiler/predefined.h").text];
    for define in source.defines {
        let parts = define.split("=", 2);
        if define.contains("\n") || define.ends_with("\\") {
            throw error("bad-define", `the definition of ${parts[0]} must be one line`);
        }
        lines.push(`#define ${parts[0]} ${parts.get(1) ?? 1}`);
    }
    for name in source.first {
        lines.push(include_line(name));
    }
    lines.join("\n")
}

private fn search_path(source) {
    let supplied = #{};
    for name in global::COMPILER_HEADERS {
        supplied[name] = library::read(`trace/compiler/${name}`);
    }
    let root = source.get("sysroot") ?? fs::path("/");
    let system = ["usr/local/include", `usr/include/${declarations::processor()}-linux-gnu`, "usr/include"]
        .map(|folder| `${root.join(folder)}`);
    // As in a compiler, naming a system folder with -I does not move it forward.
    let own = source.folders.filter(|folder| `${fs::resolve(folder)}` !in system);
    own + [supplied] + system + [source.home]
}
