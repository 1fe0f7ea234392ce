//! Files that may hold device code, and that rhoc cannot look into.

// [offset, bytes in hexadecimal, what a file with them is]
const SIGNATURES = [
    [0,  "edabeedb",           "an RPM package"],
    [0,  "377abcaf271c",       "a 7z archive"],
    [0,  "526172211a07",       "a RAR archive"],
    [0,  "4d53434600000000",   "a Windows cabinet"],
    [0,  "68737173",           "a SquashFS image"],
    [32, "5349465f4d41474943", "an Apptainer image"],
];

const BINARIES = ["so", "a", "o", "hsaco", "co", "hipfb", "kpack", "pyd", "dll", "exe", "lib"];
const PACKAGES = ["whl", "zip", "conda", "deb", "rpm", "tar", "tgz", "txz", "tbz2", "tzst", "7z", "msi"];
// What may follow one of those extensions: a version, or a compressor's mark.
const SUFFIXES = ["gz", "xz", "zst", "bz2", "lz4", "lz", "lzma"];

/// What a file is, if its first `bytes` show a format that rhoc does not open.
fn format_of(bytes) {
    for signature in global::SIGNATURES {
        let size = signature[1].len / 2;
        if bytes.len >= signature[0] + size && bytes.slice(signature[0], size).hex == signature[1] { return signature[2]; }
    }
}

/// Whether a file's `name` is that of a binary or a package, such as "libfoo.so.1" or "rocm.tar.gz".
fn is_binary_name(name) {
    let parts = name.to_lower().split(".");
    while parts.len > 2 && (global::SUFFIXES.contains(parts[-1]) || is_number(parts[-1])) { parts.pop(); }
    parts.len > 1 && (global::BINARIES.contains(parts[-1]) || global::PACKAGES.contains(parts[-1]))
}

private fn is_number(word) {
    word.to_chars().all(|letter| letter in "0123456789")
}

/// Throws if a file in a folder or an archive, which is of no format that rhoc reads, may yet hold
/// device code. `place` is where it is in an archive, or "".
fn check(name, bytes, place) {
    let format = format_of(bytes);
    if place != "" && archives::is_package(bytes, []) { format = "a package inside a static archive"; }
    if format != () { throw unopened(format, place); }
    if !is_binary_name(name) || is_linker_script(bytes) { return; }
    let contents = if bytes.len == 0 { "it is empty" } else { `starts with the bytes ${bytes.slice(0, min(bytes.len, 8)).hex}` };
    throw fault(place, `its name is that of a binary or a package, but ${if bytes.len > 0 { "it " }}${contents}`)
        .help("unpack or decompress it; if a build or a download failed, repeat that");
}

/// The error for a file of this `format`.
fn unopened(format, place) {
    fault(place, `it is ${format}, which rhoc does not open`).help("unpack it, and give that folder")
}

/// The error that a file, or a `place` in it, was not read.
fn fault(place, cause) {
    error("unread-file", `${if place == "" { "this file" } else { place }} was not read: ${cause}`)
}

/// A file such as libc.so may be a few lines that name the real libraries.
private fn is_linker_script(bytes) {
    bytes.len < 4096 && bytes.is_utf8 && text::regex(`(?-u:\b)(INPUT|GROUP) *\(`).matches(bytes.text)
}
