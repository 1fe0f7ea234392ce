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

    let lines = if dialect == "make" {
        // `configure` may write the Makefile to another folder.
        let here = if source.path.extension in ["in", "am"] { "@srcdir@/" } else { "$(dir $(lastword $(MAKEFILE_LIST)))" };
        `include ${here}${folder}hip.mk`
    } else {
        let here = if dialect == "autoconf" { "$srcdir" } else { `$(dirname "` + "${BASH_SOURCE:-$0}" + `")` };
        `hip_support=$(CDPATH= cd "${here}/${folder}" && pwd) && . "$hip_support/hip.sh"`
    };
    if dialect == "autoconf" || source.path.name == "configure" { lines += "\nCPPFLAGS=\"${CPPFLAGS:-} -D__HIP_PLATFORM_AMD__\""; }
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
    let top = source.statements_matching(text::regex(""))[0].first.whole_lines;
    let start = top;
    let comments = source.comments_with("").filter(|comment| comment.offset < top.offset);
    while !comments.is_empty() && comments[-1].line == start.line - 1 { start = comments.pop().whole_lines; }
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
