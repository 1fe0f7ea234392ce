//! Before/after cases for rules: each in a file NAME.cases, or NAME.before.EXT beside NAME.after.EXT.
//! Public.
import "hipify/convert" as convert;
import "rewrite/markers" as markers;
import "rewrite/team" as team;

/// Whether the file at `path` holds cases, or starts one.
/// > cases::is_case("alloc.before.cu") // => true
fn is_case(path) {
    path.extension == "cases" || path.stem.ends_with(".before")
}

/// Runs the cases at `path`. At the first that fails, prints the patch and throws.
/// > cases::run("tests/rhai/cases/alloc.before.cu", ["tests/rhai/cases/team.tsv"], true)
fn run(path, rules, with_hipify) {
    for test in read(path) { check(test, rules, with_hipify); }
}

/// The cases at `path`, each as a map with its `title`, and its text `before` and `after`.
/// > cases::read("stdlib/hipify/language/register.cases").len() // => 1
fn read(path) {
    if !is_case(path) { return []; }
    if path.extension == "cases" { return read_list(path); }
    let name = path.stem.sub_string(0, path.stem.len - ".before".len);
    let extension = path.name.sub_string(path.stem.len);
    let after = path.parent.join(`${name}.after${extension}`);
    // Rules that are limited to paths see the name that a real file would have.
    let file = path.parent.join(name + extension);
    [#{ title: `${path}`, path: after, line: 0, file: file, choices: #{}, before: fs::read(path), after: fs::read(after), findings: () }]
}

/// Runs one case that `read` has given.
/// > cases::check(cases::read("stdlib/hipify/language/register.cases")[0], [], true)
fn check(test, rules, with_hipify) {
    let source = converted(test, test.before, rules, with_hipify);
    compare(test, source, "the rules give another result");
    if test.findings != () { compare_findings(test, source); }
    // The bundled rules leave converted code alone. A team's need not.
    if rules == [] { compare(test, converted(test, test.after, rules, with_hipify), "a second run changes the result"); }
}

/// A rule set with `rules`: functions that take a set, or paths of rules files; one, or an array.
/// > cases::rule_set(|set| set.rename("a", "b"), false).renamed("a") // => "b"
fn rule_set(rules, with_hipify) {
    with_rules(if with_hipify { convert::rules(#{}) } else { markers::rules() }, rules, "rules")
}

private fn with_rules(set, rules, entry) {
    for each in if type_of(rules) == "array" { rules } else { [rules] } {
        if type_of(each) == "Fn" { each.call(set.named("team")); } else { team::add(set, [`${each}`], entry); }
    }
    set
}

private fn converted(test, text, rules, with_hipify) {
    if with_hipify && (test.file.name == "CMakeLists.txt" || test.file.extension == "cmake") {
        import "hipify/cmake/convert" as cmake;
        let set = with_rules(cmake::rules(test.choices.contains("roc")), rules, "cmake_rules");
        return cmake::source(set, source::parse_cmake(test.file, text));
    }
    let set = if with_hipify { convert::rules(test.choices) } else { markers::rules() };
    convert::source(with_rules(set, rules, "rules"), source::parse(test.file, text))
}

private fn compare(test, source, fault) {
    let result = source.rewritten();
    if result == bytes::of(test.after) { return; }
    for line in fs::diff(test.file, test.after, result).text.split("\n") { print(line.replaced("\t", "    ").printable()); }
    throw error("assert", fault + ", which the + lines above show").at(test.path, test.line);
}

/// `test.lines` says where each line of the input stands in the file of cases.
private fn compare_findings(test, source) {
    let found = [];
    for finding in source.findings {
        for place in finding.places {
            found.push(#{ code: finding.code, line: test.lines[place.line - 1] });
        }
    }
    for one in found + test.findings {
        let expected = test.findings.filter(|other| other == one).len();
        let got = found.filter(|other| other == one).len();
        if got == expected { continue; }
        let name = "the finding `" + one.code + "`";
        if expected == 0 { throw error("assert", `this line also gets ${name}`).at(test.path, one.line); }
        if got == 0 { throw error("assert", `this line does not get ${name}`).at(test.path, one.line); }
        throw error("assert", `for ${name} on this line, expected ${expected}, got ${got}`).at(test.path, one.line)
            .help("after `<==`, write the code once for each place");
    }
}

/// Each case is a heading and the lines of a patch. `<==` is followed by the codes of a line's findings.
private fn read_list(path) {
    let tests = [];
    for (line, index) in fs::read_text(path).lines {
        if line.starts_with("==") { tests.push(empty_case(path, index + 1, line)); continue; }
        if line == "" { continue; }
        if tests.is_empty() || line[0] !in " -+" || line[0] == '+' && "  <==" in line {
            throw error("bad-case", "this line is no part of a case").at(path, index + 1)
                .help("below `== FILE: TITLE`, start a line with `-` or a space if it is input, which alone has findings, or with `+`");
        }
        let parts = line.sub_string(1).split("  <==", 2);
        if line[0] != '+' { tests[-1].before += parts[0] + "\n"; tests[-1].lines.push(index + 1); }
        if line[0] != '-' { tests[-1].after += parts[0] + "\n"; }
        for code in parts.get(1)?.words ?? [] { tests[-1].findings.push(#{ code: code, line: index + 1 }); }
    }
    tests
}

private fn empty_case(path, line, heading) {
    let parts = heading.sub_string(2).split(":", 2);
    let words = parts[0].words;
    let choices = #{};
    for choice in words.extract(1) { choices[choice] = true; }
    let switches = convert::defaults().filter(|name, value| type_of(value) == "bool").keys();
    if parts.len() < 2 || words.is_empty() || choices.keys().some(|choice| choice !in switches) {
        throw error("bad-case", "this heading is not `== FILE: TITLE`").at(path, line)
            .help(`any of these may follow FILE: ${switches.join(", ")}`);
    }
    #{ title: `${path}:${parts[1]}`, path: path, line: line, file: words[0], choices: choices, before: "", after: "", lines: [], findings: [] }
}
