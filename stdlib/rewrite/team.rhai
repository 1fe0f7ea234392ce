//! A team's rules files. Their rules are added last, so they come before the bundled ones.
//!
//! > let set = rewrite::rules();
//! Public.
import "rewrite/lists" as lists;

// The functions that a Rhai rules file may define: one for C-family sources, and one for CMake.
const ENTRY_POINTS = ["rules", "cmake_rules"];

/// Adds the rules in `files` to a set. `entry` is "rules" or "cmake_rules".
/// > team::add(set, ["tests/rhai/cases/team.tsv"], "rules"); set.renamed("ACME_CUDA") // => "ACME_HIP"
fn add(set, files, entry) {
    let team = set.named("team");
    for file in files {
        switch fs::path(file).extension {
            "rhai" => add_script(team, file, entry),
            _ => if entry == "rules" { lists::add(team, file); },
        }
    }
}

private fn add_script(set, file, entry) {
    let functions = library::functions(file);
    if entry in functions { return library::invoke(file, entry, [set]); }
    if !global::ENTRY_POINTS.some(|name| name in functions) {
        throw error("bad-rule", "this file defines no rules").at(file).help("put them in `fn rules(set) { ... }`");
    }
}
