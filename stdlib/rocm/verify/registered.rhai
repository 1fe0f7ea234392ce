//! Kernels that a host file registers and a GPU's code lacks. Launching one there fails with
//! "invalid device function".
//!
//! The host registers a kernel by its name, which is therefore a string in its read-only data. The
//! names to look for there are those of the other GPUs' kernels, and those of the host's launch stubs.

import "rocm/faults" as faults;
import "rocm/object" as object;
import "rocm/parts" as parts;

const STUB = "__device_stub__";
// The length before a name that C++ has mangled counts the stub's prefix too.
const MANGLED_STUB = text::regex("^(.*?)([0-9]+)__device_stub__(.*)$");
const MOST_NAMED = 3;

/// What `problems` needs to know of a code object; () if no host file holds it.
fn record(found, image) {
    if image.host == () { return; }
    let names = ();
    try {
        names = object::kernel_table(found, [".name: string as name"]).with_column("part", image.part).with_column("target", image.target);
    } catch (fault) {
        // The other checks say what is wrong with the metadata.
        if faults::is_in_input(fault) { return; }
        throw;
    }
    #{ file: image.file, host: image.host, part: image.part, target: image.target, names: names }
}

/// The findings for `records`, among which are all those of their files, in order.
fn problems(records) {
    let hosts = [];
    for record in records {
        if record == () { continue; }
        let last = hosts.get(-1)?.get(0)?.host?.bytes;
        if last != () && record.host.bytes.offset_in(last) == 0 { hosts[-1].push(record); } else { hosts.push([record]); }
    }
    let findings = [];
    for each in hosts.par_map(|own| attempt(own[0].file, || in_host(own))) { findings += each ?? []; }
    findings
}

private fn in_host(records) {
    let host = records[0].host;
    let file = records[0].file;
    let kernels = table::concat(records.map(|record| record.names)).filter("name != null");
    let objects = table::of(["part", "target"], records);
    let lacking = lacking_for_some(kernels, objects);
    // With --target, or beside SPIR-V, a kernel may be in a bundle that was not read.
    if objects.group("part", []).len == parts::in_file(host.bytes).len {
        for name in launched(host).join(kernels, "name").filter("part == null").column("name") {
            for target in objects.group("target", []).column("target") { lacking.push([target, name]); }
        }
    }
    if lacking.is_empty { return []; }

    let constants = host.sections().filter("name == '.rodata' || name.starts_with('.rodata.')").column("index");
    let data = constants.map(|index| host.section(index));
    let missing = table::of(["target", "name"], lacking).group(["target", "name"], [])
        .with_column("is_registered", "name", |name| has_string(data, name)).filter("is_registered", true).demangle("name", "name");
    let targets = missing.group("target", []).column("target");
    targets.map(|target| finding(target, missing.filter("target", target)).at(file))
}

/// [target, name] for each kernel that a bundle has for only some of its targets.
private fn lacking_for_some(kernels, objects) {
    let uneven = kernels.group(["part", "name"], ["count"]).join(objects.group("part", ["count as objects"]), "part").filter("count < objects");
    let lacking = [];
    if uneven.len == 0 { return lacking; }
    for target in objects.group("target", []).column("target") {
        // Two bundles may have one template's kernel, of which the host registers only one.
        let absent = uneven.filter("part", objects.filter("target", target).column("part"))
            .join(kernels.filter("target", target).select(["name", "target"]), "name").filter("target == null");
        for name in absent.column("name") { lacking.push([target, name]); }
    }
    lacking
}

/// The `name` of each kernel that the host defines a stub for. A stripped file has fewer stubs, or none.
private fn launched(host) {
    if !has_stubs(host) { return table::of(["name"], []); }
    host.symbols().filter(`section != 0 && name.contains('${global::STUB}')`).with_column("name", "name", |stub| kernel_of(stub)).select(["name"])
}

private fn has_stubs(host) {
    [".strtab", ".dynstr"].some(|name| host.section(name)?.find(global::STUB, 0) != ())
}

private fn kernel_of(stub) {
    let found = global::MANGLED_STUB.captures(stub) ?? return stub - global::STUB;
    // The digits may start with the end of a namespace's name. The length is the longest that fits.
    let digits = found[2];
    for start in 0..digits.len {
        let length = if digits.len - start < 6 { parse_int(digits.sub_string(start)) - global::STUB.len } else { 0 };
        if length > 0 && length <= found[3].len && digits[start] != '0' {
            return `${found[1]}${digits.sub_string(0, start)}${length}${found[3]}`;
        }
    }
    stub
}

/// Whether `name` is a string in one of the sections `data`, and not just the end of a longer name.
private fn has_string(data, name) {
    let wanted = bytes::concat([name, "\x00"]);
    for section in data {
        let at = section.find(wanted, 0);
        while at != () {
            if at == 0 || !`_${section.slice(at - 1, 1).text}`.is_identifier { return true; }
            at = section.find(wanted, at + 1);
        }
    }
    false
}

private fn finding(target, missing) {
    let more = missing.len - global::MOST_NAMED;
    let names = `${missing.take(global::MOST_NAMED).column("name").join(", ")}${if more > 0 { ` and ${more} more` }}`;
    warning("missing-kernel", `the host registers ${names}, which the code for ${target} lacks`)
        .help("a launch there fails with \"invalid device function\": put the #if inside the kernel's body, not around the kernel")
}
