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
// A kernel's return type, template arguments and parameters.
const AROUND_NAME = text::regex(`^void |\(anonymous namespace\)::|[<(].*$`);
// A host that asks which GPU it has may well launch only the kernels that this GPU has.
export const GPU_QUERIES = ["hipGetDeviceProperties", "hipDeviceGetAttribute"];

/// What `problems` needs to know of a code object; () if no host file holds it. `names` is the
/// table of its kernels' names, or () if that has yet to be read.
fn record(found, image, names) {
    if image.host == () { return; }
    try {
        names = (names ?? object::kernel_table(found, [".name: string as name"])).with_column("part", image.part).with_column("target", image.target);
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
    let last = ();
    for record in records {
        if record == () { continue; }
        if last != () && record.host.bytes.offset_in(last) == 0 { hosts[-1].push(record); } else { hosts.push([record]); }
        last = record.host.bytes;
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
    let can_choose = global::GPU_QUERIES.some(|name| has_symbol(host, name));
    let by_template = missing.with_column("kernel", "name", |name| name.replaced(global::AROUND_NAME, ""));
    let findings = [];
    for name in by_template.group("kernel", []).column("kernel") {
        findings.push(finding(name, by_template.filter("kernel", name), can_choose).at(file));
    }
    findings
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
    if !has_symbol(host, global::STUB) { return table::of(["name"], []); }
    host.symbols().filter(`section != 0 && name.contains('${global::STUB}')`).with_column("name", "name", |stub| kernel_of(stub)).select(["name"])
}

/// Whether `text` is part of any symbol's name.
private fn has_symbol(host, text) {
    [".strtab", ".dynstr"].some(|name| host.section(name)?.find(text, 0) != ())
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

/// `missing` has a row for each form of the `kernel` that a target lacks.
private fn finding(kernel, missing, can_choose) {
    let forms = missing.group("name", []).len;
    let targets = missing.group("target", []).column("target");
    let what = if forms == 1 { missing[0].name } else { `${forms} forms of ${kernel}` };
    let which = if missing.len == forms * targets.len { "which" } else { "some of which" };
    let message = `the host registers ${what}, ${which} the code for ${targets.join(", ")} lacks`;
    if can_choose { return note("missing-kernel", message).help("that is harmless if the host, which asks for the GPU's properties, avoids the launch"); }
    warning("missing-kernel", message)
        .help("a launch there fails with \"invalid device function\": put the #if inside the kernel's body, not around the kernel")
}
