//! Assertions for `rhoc test`. One that fails ends its test, and is shown at the line that made it.
//!
//! `rules` is a function such as `fn rules(set)`, or the path of a rules file, or an array of those.
//! Public.
import "test/cases" as cases;

/// Fails unless `condition` is true.
/// > assert::that(1 < 2)
fn that(condition) {
    if type_of(condition) != "bool" || !condition { fail("this is not true"); }
}

/// Fails unless the values are equal. Tables and handles are compared by what they hold.
/// > assert::equal([1 + 1], [2])
fn equal(actual, expected) {
    if type_of(actual) == "string" && type_of(expected) == "string" { return same_text(actual, expected); }
    if type_of(actual) != type_of(expected) || spelt(actual) != spelt(expected) {
        fail(`expected ${spelt(expected)}, found ${spelt(actual)}`);
    }
}

/// Fails unless a string, an array or a map has `part` in it.
/// > assert::has("gfx90a:xnack-", "xnack")
fn has(whole, part) {
    if part !in whole { fail(`${spelt(part)} is not in ${spelt(whole)}`); }
}

/// Fails unless `work` throws a diagnostic with this code, which it then returns.
/// > assert::throws("unreadable", || fs::read("missing.txt")).path // => "missing.txt"
fn throws(code, work) {
    try {
        work.call();
    } catch (fault) {
        if type_of(fault) != "Diagnostic" { throw; }
        if fault.code != code { fail(`expected the error ``${code}``, found: ${fault}`); }
        return fault;
    }
    fail(`expected the error ``${code}``, but there was none`);
}

/// Fails unless `rhoc hipify` with these rules turns the text `before` into `after`. It does not add
/// HIP's runtime header to a fragment. Returns the findings.
/// > assert::converts(|set| set.rename("ACME_CUDA", "ACME_HIP"), "ACME_CUDA(cudaFree(p))", "ACME_HIP(hipFree(p))")
fn converts(rules, before, after) {
    let set = cases::rule_set(rules, true);
    set.disable("runtime-include");
    check(set, source::parse("test.cu", before), after)
}

/// As `converts`, for `rhoc rewrite`: with these rules alone.
/// > assert::rewrites(|set| set.rewrite("f($a, $b)", "f($b, $a)"), "f(1, 2)", "f(2, 1)")
fn rewrites(rules, before, after) {
    check(cases::rule_set(rules, false), source::parse("test.cpp", before), after)
}

private fn check(set, source, after) {
    set.apply(source);
    same_text(source.rewritten().text, after);
    source.findings
}

/// Ends the test with a message.
/// > assert::throws("assert", || assert::fail("this cannot happen")).message // => "this cannot happen"
fn fail(message) {
    throw error("assert", message);
}

private fn same_text(actual, expected) {
    if actual == expected { return; }
    let found = actual.split("\n");
    let wanted = expected.split("\n");
    let line = 0;
    while found.get(line) == wanted.get(line) { line += 1; }
    let place = if found.len > 1 || wanted.len > 1 { `in line ${line + 1}, ` } else { "" };
    fail(`${place}expected ${wanted.get(line)?.to_debug() ?? "the end"}, found ${found.get(line)?.to_debug() ?? "the end"}`);
}

/// Text that differs whenever the values do. Some handles abridge their own.
private fn spelt(value) {
    switch type_of(value) {
        "array" => `[${each_spelt(value).join(", ")}]`,
        "map" => `#{${value.keys().zip(each_spelt(value.values()), |key, item| `${key.to_debug()}: ${item}`).join(", ")}}`,
        "Table" => `table ${value.names} ${json::compact(value)}`,
        "Bytes" => `bytes ${value.hex}`,
        "Elf" | "Container" => spelt(value.bytes),
        "Source" => spelt(value.rewritten()),
        _ => value.to_debug(),
    }
}

private fn each_spelt(values) {
    let texts = [];
    for value in values { texts.push(spelt(value)); }
    texts
}
