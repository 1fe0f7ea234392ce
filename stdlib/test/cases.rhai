//! Before/after cases for rules: the rules must turn NAME.before.EXT into NAME.after.EXT.

/// Whether the file at `path` starts a case.
fn is_case(path) {
    fs::path(path).stem.ends_with(".before")
}

/// Runs the case that starts at `path`. If the result differs, prints the patch and throws.
fn run(path, rules, with_hipify) {
    let path = fs::path(path);
    let name = path.stem.sub_string(0, path.stem.len - ".before".len);
    let extension = path.name.sub_string(path.stem.len);
    let after = path.parent.join(`${name}.after${extension}`);
    // Rules that are limited to paths see the name that a real file would have.
    let source = source::parse(path.parent.join(name + extension), fs::read(path));
    rule_set(rules, with_hipify).apply(source);
    let result = source.rewritten();
    let expected = fs::read(after);
    if result == expected { return; }
    for line in fs::diff(after, expected, result).text.split("\n") { print(line.replaced("\t", "    ").printable()); }
    throw error("assert", "the rules give another result, which the + lines above show").at(after);
}

/// A rule set with `rules`: functions that take a set, or paths of rules files; one, or an array.
fn rule_set(rules, with_hipify) {
    import "hipify/convert" as convert;
    import "rewrite/markers" as markers;
    import "rewrite/team" as team;
    let set = if with_hipify { convert::rules(#{}) } else { markers::rules() };
    for each in if type_of(rules) == "array" { rules } else { [rules] } {
        if type_of(each) == "Fn" { each.call(set.named("team")); } else { team::add(set, [`${each}`], "rules"); }
    }
    set
}
