//! Which branches AMD takes in the `#if`s that test features: the newest that convert.
//!
//! A file stands for one build of CUDA, so that its branches fit each other as they do there. Only a
//! function that would be the worse for that has a build of its own.
//!
//! A test has the `branches` of one conditional with their `conditions`, and the `features` in them.
//! A unit has the `tests` in the `body` of one function, or else those outside all functions.
import "hipify/features/bodies" as bodies;
import "hipify/features/conditions" as conditions;
import "hipify/features/levels" as levels;
import "hipify/syntax" as syntax;

const MAX_DEPTH = 64;

// A function that does nothing is worse than any number of findings, which at least stop the build.
const EMPTIED = 1 << 32;

/// Settles the source's tests. Its marks "ceiling FEATURE LEVEL" and "blocked MACRO" say what other
/// files rule out. It gets the marks "stands for FEATURE LEVEL" and "unset MACRO".
fn settle(source) {
    let units = find_units(source);
    if units.is_empty() { return; }
    let faults = count_faults(source, units);
    let newest = levels::newest();
    let binding = newest;
    for label in source.labels("ceiling ") { binding[label.words[0]] = min(binding[label.words[0]], parse_int(label.words[1])); }
    let ceiling = binding;
    let best = [];
    for unit in units {
        best.push(faults.best_build(unit));
        ceiling = levels::lowest(ceiling, best[-1].build);
        // What a function cannot avoid counts against the branch that the function lies in.
        let outer = if unit.body != () { faults.tested_around(unit.body.first.branch) };
        if outer != () { faults[outer] += best[-1].faults; }
    }
    // The file's own tests come first: once they leave out a definition, every function must do without it.
    for index in range(units.len() - 1, -1, -1) {
        let unit = units[index];
        // What the oldest builds define for themselves, HIP has already.
        let outcome = faults.outcome_of(unit, if unit.body == () { levels::recent(ceiling) } else { ceiling });
        if unit.body != () && outcome.on.is_empty() { outcome = faults.outcome_of(unit, levels::lowest(binding, best[index].build)); }
        if outcome.faults > best[index].faults { outcome = best[index]; }
        if faults.rewrite_unit(unit, outcome) && unit.body == () { binding = levels::lowest(binding, outcome.build); }
    }
    for name in newest.keys() { if binding[name] != newest[name] { source.span.last.mark(`stands for ${name} ${binding[name]}`); } }
}

/// The functions' units in order, and then the file's own.
private fn find_units(source) {
    let derived = source.labels("derived ");
    let words = levels::words() + levels::NEVER.words + derived.map(|label| label.words[0]);
    let macros = levels::macros_in(levels::newest());
    let units = [];
    let outside = [];
    let seen = #{};
    let places = source.marked("feature-test");
    places.sort(|a, b| a.offset - b.offset);
    for place in places {
        if place.branch == () || seen.contains(key(place.branch)) { continue; }
        let test = #{ branches: place.branch.alternatives, conditions: [], features: [] };
        for branch in test.branches {
            seen[key(branch)] = true;
            test.conditions.push(conditions::parse(branch.directive, words));
            test.features += features_in(branch.directive, derived);
        }
        if !test.conditions.all(|condition| conditions::is_answerable(condition, macros)) { continue; }
        let body = bodies::around(test.branches[0].directive);
        if body == () {
            outside.push(test);
        } else if units.get(-1)?.body?.offset == body.offset {
            units[-1].tests.push(test);
        } else {
            units.push(#{ body: body, tests: [test] });
        }
    }
    if !outside.is_empty() { units.push(#{ body: (), tests: outside }); }
    for index in 0..units.len() { units[index].tests.sort(|a, b| a.branches[0].directive.offset - b.branches[0].directive.offset); }
    units
}

private fn features_in(directive, derived) {
    let features = levels::FEATURES;
    let names = [];
    for name in features.keys() {
        for word in features[name].macros.words { if word in directive { names.push(name); } }
    }
    for label in derived { if label.words[0] in directive { names.push(label.words[1]); } }
    names
}

private fn key(branch) {
    `${branch.directive.offset}`
}

/// For each branch of a test, by its key, how many things in it stop the build. Those in an inner
/// test's branches count only there.
private fn count_faults(source, units) {
    let faults = #{};
    for unit in units {
        for test in unit.tests { for branch in test.branches { faults[key(branch)] = 0; } }
    }
    let places = syntax::build_stoppers(source);
    let blocked = source.labels("blocked ");
    if !blocked.is_empty() { places += source.macros.filter(|name| name.text in blocked && name.next != "0"); }
    for found in source.find("error") {
        // Under a further `#if`, an `#error` may never be reached.
        let word = found.span();
        if word.previous.kind == "" && word.keyword == "error" && word.branch != () && faults.contains(key(word.branch)) { places.push(word); }
    }
    for place in places {
        let tested = faults.tested_around(place.branch);
        if tested != () { faults[tested] += 1; }
    }
    faults
}

/// The key of the innermost branch of a test, from `branch` outwards, or `()`. `this` has the faults.
private fn tested_around(branch) {
    for depth in 0..global::MAX_DEPTH {
        if branch == () || this.contains(key(branch)) { break; }
        branch = branch.parent;
    }
    if branch != () && this.contains(key(branch)) { key(branch) }
}

/// The outcome of the newest build with the fewest faults.
private fn best_build(unit) {
    let best = this.outcome_of(unit, levels::newest());
    if best.faults == 0 { return best; }
    let features = [];
    for test in unit.tests { features += test.features; }
    for name in ["gpu", "cuda", "fp8", "bf16"] {
        let build = best.build;
        for level in if name in features { levels::FEATURES[name].levels.extract(1) } else { [] } {
            if best.faults == 0 { break; }
            build[name] = level;
            let other = this.outcome_of(unit, build);
            if other.faults < best.faults { best = other; }
        }
    }
    best
}

/// What a `build` makes of a unit: the branches that may be `on`, the outermost that are `off`, and its `faults`.
private fn outcome_of(unit, build) {
    let macros = levels::macros_in(build);
    let outcome = #{ build: build, on: [], off: [], faults: 0 };
    let is_off = #{};
    for test in unit.tests {
        let is_inside_off = is_off.contains(this.tested_around(test.branches[0].parent) ?? "");
        let taken = possible(test, macros);
        if unit.body == () && loses_kernel(test, taken) { outcome.faults += global::EMPTIED; }
        for (branch, index) in test.branches {
            if is_inside_off || index !in taken {
                is_off[key(branch)] = true;
                if !is_inside_off { outcome.off.push(branch); }
            } else {
                outcome.on.push(branch);
                outcome.faults += this[key(branch)];
            }
        }
    }
    outcome.off.sort(|a, b| a.directive.offset - b.directive.offset);
    if unit.body != () && bodies::is_emptied(unit.body, outcome.off, outcome.on) { outcome.faults += global::EMPTIED; }
    outcome
}

/// Whether the host's code could launch a kernel that the newest GPU has, and that the branches `taken` lack.
private fn loses_kernel(test, taken) {
    let holders = [];
    for (branch, index) in test.branches { if "__global__" in branch.body { holders.push(index); } }
    if holders.is_empty() || holders.some(|index| index in taken) { return false; }
    let on_host = possible(test, levels::macros_in(levels::newest() + #{ gpu: 0 }));
    let on_newest = possible(test, levels::macros_in(levels::newest()));
    "gpu" in test.features && holders.some(|index| index in on_host && index in on_newest)
}

/// The indexes of the branches that a test may take.
private fn possible(test, macros) {
    let indexes = [];
    for (condition, index) in test.conditions {
        let holds = conditions::truth(condition, macros);
        if holds != false { indexes.push(index); }
        if holds == true { break; }
    }
    indexes
}

/// Returns whether any test now takes other branches than the newest.
private fn rewrite_unit(unit, outcome) {
    let is_lowered = false;
    let macros = levels::macros_in(outcome.build);
    let newest = levels::macros_in(levels::newest());
    for test in unit.tests {
        let taken = possible(test, macros);
        let best = possible(test, newest);
        // HIP has CUDA's functions whatever build the file stands for, so the project's own would clash.
        let is_pinned = unit.body == () && taken != best && this.count_in(test, best) == 0
            && taken.some(|index| bodies::supplies_intrinsic(test.branches[index].body));
        if is_pinned { taken = best; }
        let is_newest = taken == best;
        let cases = this.cases_for(unit, test, if is_pinned { levels::newest() } else { outcome.build }, taken);
        let reached = taken + possible(test, cases.otherwise).filter(|index| cases.sign == levels::FEATURES.gpu.sign);
        let is_needed = !is_newest || test.branches.some(|branch| branch.body.source.has_mark(`unanswered ${branch.directive.offset}`));
        for (branch, index) in test.branches {
            if index !in reached { turn_off(branch); }
            if is_needed { rewrite_condition(branch.directive, test.conditions[index], cases); }
        }
        if !is_newest { explain(test); }
        is_lowered |= !is_newest;
    }
    is_lowered
}

private fn count_in(test, indexes) {
    let count = 0;
    for index in indexes { count += this[key(test.branches[index])]; }
    count
}

/// The values that the macros have in a test. They are not defined in the host's pass, or in a file
/// that is built with no GPU at all, and the condition must go on saying so.
private fn cases_for(unit, test, build, taken) {
    let source = test.branches[0].body.source;
    let feature = if "gpu" in test.features { "gpu" } else { test.features[0] ?? "gpu" };
    let without = build;
    without[feature] = 0;
    let cases = #{ sign: levels::FEATURES[feature].sign, when: levels::macros_in(build), otherwise: levels::macros_in(without) };
    // A host compiler that reads the runtime's header is no nvcc.
    if feature == "cuda" && test.branches.some(|branch| "__CUDACC_VER_MAJOR__" in branch.directive) { cases.sign = "__HIPCC__"; }
    let is_same = switch feature {
        "gpu" => unit.body != () && bodies::is_device_only(unit.body.previous.statement),
        "cuda" => syntax::is_cuda(source),
        _ => false,
    };
    // Unlike nvcc, clang checks device code in the host's pass too.
    for index in if feature == "gpu" { possible(test, cases.otherwise) } else { [] } {
        let branch = test.branches[index];
        if index !in taken && (this[key(branch)] > 0 || unit.body == () && bodies::is_device_only(branch.body)) { is_same = true; }
    }
    let is_absent_on_host = feature == "gpu" && unit.body == () && possible(test, cases.otherwise).is_empty();
    if is_absent_on_host && taken.all(|index| bodies::serves_only_device(test.branches[index].body)) { is_same = true; }
    if is_same || !test.conditions.all(|condition| conditions::is_answerable(condition, cases.otherwise)) { cases.otherwise = cases.when; }
    // Whether a header is included stays a question.
    for name in ["bf16", "fp8"] {
        if name == feature || build[name] == 0 { continue; }
        cases.when.remove(levels::FEATURES[name].macros);
        cases.otherwise.remove(levels::FEATURES[name].macros);
    }
    cases
}

private fn turn_off(branch) {
    let source = branch.body.source;
    branch.body.silence();
    for name in source.labels("blocked ") { if name in branch.body { branch.directive.mark("unset " + name); } }
}

private fn rewrite_condition(directive, condition, cases) {
    if !directive.source.has_mark(`tests features ${directive.offset}`) { return; }
    let original = condition.span.text.replaced("\\", " ").replaced("*/", "* /").replaced("/*", "/ *").words.join(" ");
    conditions::settle(condition, cases);
    directive.insert_after(` /* was: ${original} */`);
    directive.first.next.to(directive).silence();
}

private fn explain(test) {
    let directive = test.branches[0].directive;
    let code = levels::FEATURES[test.features[0] ?? "gpu"].code;
    directive.first.note(code, "AMD takes the branch for an older GPU or CUDA here, since the newest would not build or would do nothing", "");
}
