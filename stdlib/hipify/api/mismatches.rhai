//! Counterparts that a new name is not enough for: those in `newer.tsv`, which ROCm 6.4 lacks, and those in
//! `arguments.tsv`, which take other arguments. Both tables are derived from the headers.
import "hipify/api/releases" as releases;
import "hipify/syntax" as syntax;
import "hipify/tsv" as tsv;

// What has the names of each row of `newer.tsv`.
export const SINCE = #{ last: "ROCm 7.1 has it", later: "it needs a recent release of ROCm 7 or later" };

fn rules(set) {
    for row in tsv::rows("hipify/api/newer.tsv") {
        let since = global::SINCE[row.cells[0]];
        set.rewrite(row.cells[1].words, |m| flag_newer(m.span(), since));
    }
    set.rewrite(tsv::rows("hipify/api/arguments.tsv").map(|row| row.cells[0]), |m| flag_arguments(m.span()));
}

/// The HIP name that `name` gets, or `()` if it gets another, as with `--roc` or a team's rule.
private fn counterpart(name) {
    let renamed = name.source.rules.renamed(name.text) ?? "";
    if renamed.to_lower().starts_with("hip") { renamed }
}

private fn flag_newer(name, since) {
    let renamed = counterpart(name);
    if renamed == () { return; }
    name.warn("newer-rocm", "ROCm 6.4 lacks `" + renamed + "`; " + since, "build with such a release, and give `--allow newer-rocm`");
}

private fn flag_arguments(name) {
    let renamed = counterpart(name);
    if renamed == () || name.next != "(" || syntax::is_declaration(name) || is_adapted(name.text) { return; }
    let row = tsv::rows("hipify/api/arguments.tsv").find(|row| row.cells[0] == name.text);
    if `${name.next.inside.arguments.len()}` !in row.cells[1].words { return; }
    name.warn("other-arguments", "`" + renamed + "` takes other arguments than `" + name.text + "`", `it takes (${row.cells[2]})`);
}

/// Whether another topic adapts the calls of this function, and reports those that it cannot.
private fn is_adapted(name) {
    name in releases::adapted() || ("\n" + name + "\t") in library::read("hipify/calls.tsv").text
}
