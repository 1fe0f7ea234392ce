//! One column of the table: the counterpart of each CUDA name, by a library's rules.

import "./patterns" as patterns;

/// A map from each name in `cuda` that has a counterpart to `#{ name, checked }`. `cuda` and
/// `declared` map each side's names to their shapes.
fn derive(column, cuda, declared) {
    let finder = #{
        declared: declared,
        spellings: spellings(declared.keys()),
        rules: compile(column.rules),
        exceptions: column.get("exceptions") ?? #{},
        suffixed: patterns::any_of([`(.+)(?:${(column.get("suffixes") ?? ["$."]).join("|")})`]),
        any_arguments: column.get("any_arguments") ?? false,
    };
    let lacks = patterns::any_of(column.get("lacks") ?? []);
    let unchecked = compile(column.get("unchecked") ?? []);

    let counterparts = #{};
    for name in cuda.keys() {
        if lacks.matches(name) { continue; }
        let found = finder.counterpart(name, cuda[name]);
        if found != () {
            counterparts[name] = #{ name: found, checked: true };
            continue;
        }
        for rule in unchecked {
            if !rule.pattern.matches(name) { continue; }
            counterparts[name] = #{ name: name.replaced(rule.pattern, rule.result), checked: false };
            break;
        }
    }
    counterparts
}

/// The declared name that an exception or the first fitting rule gives, or `()`.
private fn counterpart(name, shapes) {
    if name in this.exceptions {
        let exception = this.exceptions[name];
        return if exception in this.declared { exception };
    }
    for i in 0..this.rules.len {
        if !this.rules[i].pattern.matches(name) { continue; }
        let guess = name.replaced(this.rules[i].pattern, this.rules[i].result);
        let found = if guess != name { this.spelling_of(guess, shapes) } else if name in this.declared { name };
        if found != () { return found; }
    }
    let parts = this.suffixed.captures(name);
    if parts != () { this.counterpart(parts[1], shapes) }
}

/// `guess` as the headers spell it, if they declare it with one of `shapes`.
private fn spelling_of(guess, shapes) {
    let fitting = [];
    for name in this.spellings.get(folded(guess)) ?? [] {
        if fits(shapes, this.declared[name], this.any_arguments) { fitting.push(name); }
    }
    if guess in fitting { return guess; }
    if fitting.len > 1 { throw `${guess} could be ${fitting.join(" or ")}: add an exception that chooses`; }
    fitting.get(0)
}

/// Whether two names can be the same kind of thing.
private fn fits(ours, theirs, any_arguments) {
    for a in ours {
        for b in theirs {
            if a == b || a == "macro" || b == "macro" { return true; }
            if any_arguments && a.starts_with("function") && b.starts_with("function") { return true; }
        }
    }
    false
}

/// `names`, grouped by their folded form.
private fn spellings(names) {
    let groups = #{};
    for name in names {
        let key = folded(name);
        if key in groups { groups[key].push(name); } else { groups[key] = [name]; }
    }
    groups
}

/// A name without case or inner underscores. One at either end marks a tag, and stays.
private fn folded(name) {
    let start = if name.starts_with("_") { "_" } else { "" };
    let end = if name.ends_with("_") { "_" } else { "" };
    start + name.to_lower().replaced("_", "") + end
}

private fn compile(rules) {
    rules.map(|rule| #{ pattern: patterns::any_of([rule[0]]), result: rule[1] })
}
