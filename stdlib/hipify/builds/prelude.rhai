//! The line by which a converted build file reads its support file.
import "hipify/support" as support;
import "rewrite/additions" as additions;

/// Adds the line to a Makefile or a script, if it has a word that is marked "needs-prelude".
/// `folder` is the way to the support files, or `()` if the file is converted alone.
fn add(source, dialect, folder) {
    let name = if dialect == "make" { "hip.mk" } else { "hip.sh" };
    let earlier = source.statements_matching(text::regex(`hip_support/hip\.(mk|sh)`));
    let cause = earlier.get(0)?.first ?? source.marked("needs-prelude").get(0);
    if folder == () || cause == () { return; }
    for name in [name, "hip.sh", "nvcc"] { additions::need(cause, name); }
    if !earlier.is_empty() { return; }

    let lines = reading(source, dialect, folder, name);
    if dialect == "autoconf" || source.path.name == "configure" { lines += "\nCPPFLAGS=\"${CPPFLAGS:-} -D__HIP_PLATFORM_AMD__\""; }
    put_first(cause, dialect, lines);
}

/// The way to the support files from the build file that has `cause`, or `()` if that file cannot get the switch.
fn way_for_switch(cause, options) {
    let source = cause.source;
    let folder = support::way_from(source.path, options.tops);
    if folder == () {
        return cause.warn("build-file", "a build file that is converted alone gets no switch", "convert its folder, which also gets what the switch turns on");
    }
    if has_switch(source) { return folder; }
    let own = source.lines_with("USE_HIP").find(|line| text::regex(`^[^#]*\bUSE_HIP\b`).matches(line.text));
    if own == () { return folder; }
    own.caution("both-vendors", "this file has a USE_HIP of its own, so it is left as it is", "if that does not build for AMD, rename it and convert again");
}

/// Whether an earlier run has added the switch.
fn has_switch(source) {
    source.bytes.find(support::FOLDER + "/use_hip.", 0) != ()
}

/// Adds the switch to the Makefile or script that has `cause`. `probed` maps the functions that `configure` looks for to HIP's.
fn add_switch(cause, dialect, folder, probed) {
    let source = cause.source;
    for name in ["nvcc", "hip.sh", "toolkit.sh"] + if dialect == "make" { ["hip.mk", "use_hip.mk"] } else { ["use_hip.sh"] } {
        additions::need(cause, name);
    }
    if has_switch(source) { return; }
    let read = reading(source, dialect, folder, if dialect == "make" { "use_hip.mk" } else { "use_hip.sh" });
    let lines = if dialect != "make" {
        let names = probed.keys();
        let renames = names.map(|name| `-D${name}=${probed[name]}`).join(" ");
        if renames != "" { read += "\n  CPPFLAGS=\"${CPPFLAGS:-} " + renames + `"`; }
        "if test \"${USE_HIP:-}\" = 1; then\n  " + read + "\nfi"
    } else if source.path.extension == "am" {
        // Automake takes `include` and `endif` for its own.
        `-include $(USE_HIP:1=${read.words[1]})`
    } else {
        "ifeq ($(USE_HIP),1)\n" + read + "\nendif"
    };
    put_first(cause, dialect, lines);
}

/// Adds the switch to a CMake file, above `command`. The environment gives its default, for a script or Makefile that runs CMake.
fn add_switch_to_cmake(command, folder) {
    for name in ["nvcc", "hip.sh", "toolkit.sh", "cmake_probes.sh", "use_hip.cmake"] { additions::need(command, name); }
    if has_switch(command.source) { return; }
    command.insert_above([
        `option(USE_HIP "Build the CUDA code for AMD GPUs" $ENV{USE_HIP})`,
        "if(USE_HIP)",
        "  include(\"${CMAKE_CURRENT_LIST_DIR}/" + folder + `use_hip.cmake")`,
        "endif()",
    ].join("\n"));
}

/// The statement that reads the support file `name`.
private fn reading(source, dialect, folder, name) {
    if dialect == "make" {
        // `configure` may write the Makefile to another folder.
        let here = if source.path.extension in ["in", "am"] { "@srcdir@/" } else { "$(dir $(lastword $(MAKEFILE_LIST)))" };
        `include ${here}${folder}${name}`
    } else {
        let here = if dialect == "autoconf" { "$srcdir" } else { `$(dirname "` + "${BASH_SOURCE:-$0}" + `")` };
        `hip_support=$(CDPATH= cd "${here}/${folder}" && pwd) && . "$hip_support/${name}"`
    }
}

private fn put_first(cause, dialect, lines) {
    let source = cause.source;
    if dialect == "autoconf" {
        // A file of macros has no start of its own, and runs as part of configure.ac.
        let end = end_of_init(source);
        if end != () { cause.causes(|| end.insert_after("\n" + lines)); }
    } else {
        let top = first_line(source);
        cause.causes(|| top.insert_before(lines + "\n\n"));
    }
}

/// Has a CMake file read `hip.cmake` before each of the `commands`. Alone, it only gets the GPUs.
fn add_to_cmake(source, commands, options) {
    let folder = support::way_from(source.path, options.tops);
    if folder != () && source.bytes.find(support::FOLDER + "/hip.cmake", 0) != () { return additions::need(source.span.first, "hip.cmake"); }
    for command in commands {
        if folder != () {
            additions::need(command, "hip.cmake");
            command.insert_above("include(\"${CMAKE_CURRENT_LIST_DIR}/" + folder + "hip.cmake\")");
        } else if !options.gpus.is_empty() {
            command.insert_above(`set(CMAKE_HIP_ARCHITECTURES "${options.gpus.join(";")}" CACHE STRING "The GPUs to build for")`);
        }
    }
}

/// The first statement's line or, if comments lead up to it and a blank line is above those, the first of them.
private fn first_line(source) {
    let top = source.span.first;
    while top.text in ["\n", "\r\n"] { top = top.next; }
    top = top.whole_lines;
    let start = top;
    let comments = top.comments_before;
    while !comments.is_empty() && comments[-1].line == start.line - 1 {
        // A scheduler stops reading its options, such as `#SBATCH --gpus 1`, at the first command.
        if text::regex(`^#([A-Z]+|\$|flux:|\s*@)\s`).matches(comments[-1].text) { return top; }
        start = comments.pop().whole_lines;
    }
    if start.line > 1 { start } else { top }
}

private fn end_of_init(source) {
    let token = source.statements_matching(text::regex(`^AC_INIT\b`)).get(0)?.first;
    if token == () || token.next != "(" { return token; }
    let depth = 0;
    while !token.next.is_empty {
        token = token.next;
        if token == "(" { depth += 1; } else if token == ")" { depth -= 1; }
        if depth == 0 { return token; }
    }
}
