//! Tests of the GPU, of CUDA's version and of its types take the newest branch that converts.
//!
//! This finds the tests, and what one file's choice means for the others. `choice` settles them.
import "hipify/features/levels" as levels;
import "hipify/features/vendors" as vendors;
import "hipify/syntax" as syntax;

// What HIP's own version leaves out is not worth a finding either.
const BUILT = source::assume(#{ HIP_VERSION: 11000 });

fn rules(set) {
    set.watch(levels::words());
    set.survey(|project| look_ahead(project));
    set.finish(["feature-test", "has-derived", "has-unset"], |source| settle(source));
    set.finish("arch-value", |source| give_values(source));
    set.finish(|source| silence_untaken(source));
}

private fn settle(source) {
    // A project that defines these macros itself has written its tests for AMD already.
    if source.has_mark("own-features") { return; }
    for label in source.labels("derived ") {
        for name in source.uses_of(label.words[0]) {
            if name.keyword in ["if", "elif"] && name.previous != "defined" && name.previous.previous != "defined" { mark_test(name, false); }
        }
    }
    let unset = #{};
    for name in source.labels("left out ") { unset[name] = false; }
    if !unset.is_empty() { silence_dead(source, source::assume(unset)); }
    if !source.has_mark("feature-test") { return; }
    import "hipify/features/choice" as choice;
    choice::settle(source);
}

/// Code that computes with `__CUDA_ARCH__` gets the number of the GPU that the file stands for.
private fn give_values(source) {
    let level = levels::newest().gpu;
    for label in source.labels("stands for gpu ") + source.labels("ceiling gpu ") { level = min(level, parse_int(label)); }
    for name in source.marked("arch-value") {
        name.replace(`${level}`);
        name.caution("cuda-arch", `AMD GPUs have no such number, so this becomes ${level}`, "check what the code chooses by it");
    }
}

/// Marks a macro in a condition as a test of a feature. One that `is_answered` can stay as it is.
fn mark_test(name, is_answered) {
    name.mark("feature-test");
    name.mark(`tests features ${name.directive.offset}`);
    if !is_answered { name.mark(`unanswered ${name.directive.offset}`); }
}

private fn silence_untaken(source) {
    if source.findings.is_empty() { return; }
    silence_dead(source, global::BUILT);
    vendors::silence_nvidia_branches(source);
}

private fn silence_dead(source, assumptions) {
    for branch in source.dead_branches(assumptions) { branch.body.silence(); }
}

private fn look_ahead(project) {
    let words = levels::words();
    let users = project.using(words);
    if users.is_empty() { return; }
    let definers = [];
    for word in words { definers += project.definitions(word).map(|definition| definition.file); }
    for file in project.reached(project.reaching(definers)) { file.mark("own-features"); }
    users.retain(|file| !file.has_mark("own-features"));
    for file in users { mark_derived(file); }
    for file in users { mark_blocked(file); }
    users.retain(|file| file.is_input && (file.has_mark("has-blocked") || !file.includers.is_empty()));
    for (chosen, index) in users.par_map(|file| choice_in(file)) { share(users[index], chosen); }
}

/// Tells the files that test a macro such as `#define ARCH __CUDA_ARCH__` which feature it stands for.
private fn mark_derived(file) {
    let features = levels::FEATURES;
    let standing = #{};
    for name in features.keys() { for word in features[name].macros.words { standing[word] = name; } }
    let words = standing.keys();
    for definition in file.definitions {
        if definition.kind != "macro" { continue; }
        for word in words {
            if word !in definition.value { continue; }
            standing[definition.name] = standing[word];
            for tester in file.project.testing(definition.name) {
                tester.mark("has-derived");
                tester.mark(`derived ${definition.name} ${standing[word]}`);
            }
        }
        if standing.contains(definition.name) && words.len() < 64 { words = standing.keys(); }
    }
}

/// Marks each macro that the file defines under an `#if`, and that turns on code which does not convert.
private fn mark_blocked(file) {
    let project = file.project;
    let flags = file.definitions.filter(|definition| definition.kind == "macro" && !project.testing(definition.name).is_empty());
    if flags.is_empty() { return; }
    let trials = #{};
    let words = levels::words();
    for name in file.open().macros {
        let branch = name.branch;
        if name.scope == 0 || !words.some(|word| word in branch.directive || word in branch.alternatives[0].directive) { continue; }
        for tester in project.testing(name.text) {
            if !trials.contains(`${tester.id}`) { trials[`${tester.id}`] = trial(tester); }
            if !is_better_without(trials[`${tester.id}`], name.text) { continue; }
            file.mark("has-blocked");
            file.mark("blocked " + name.text);
        }
    }
}

/// Whether a converted source has fewer faults if `macro` is not set, and loses no function by that.
private fn is_better_without(source, macro) {
    if source == () { return false; }
    import "hipify/features/bodies" as bodies;
    let without = #{};
    without[macro] = false;
    let unset = source::assume(without);
    let is_better = syntax::build_stoppers(source).some(|place| place.is_dead(unset));
    for first in if is_better { source.conditionals_on(unset) } else { [] } {
        let body = bodies::around(first.directive);
        let off = first.excluded(unset);
        let on = first.alternatives.filter(|branch| !branch.directive.is_dead(unset));
        if body != () && bodies::is_emptied(body, off, on) { return false; }
    }
    is_better
}

private fn choice_in(file) {
    let source = trial(file);
    #{ lowered: source?.labels("stands for ") ?? [], unset: source?.labels("unset ") ?? [] }
}

/// Has the files that include a header fit the branches that it takes.
private fn share(header, chosen) {
    for level in chosen.lowered {
        for file in header.project.reaching(header) { file.mark("ceiling " + level); }
    }
    for name in chosen.unset {
        for file in header.project.testing(name) {
            file.mark("has-unset");
            file.mark("left out " + name);
        }
    }
}

/// A file as it converts so far, or `()` if it cannot. Its own conversion will report that.
private fn trial(file) {
    try {
        let source = file.open();
        file.project.rules.apply(source);
        return source;
    } catch (problem) {
        if type_of(problem) != "Diagnostic" { throw; }
    }
}
