//! Which kernel of one build stands for which of another.

// Two rows are the same kernel if they agree in these.
export const KEYS = ["pair", "target", "name"];

/// Both tables of kernels, which have a `path`, with the column `pair`. A kernel is paired within
/// the file of the same path; failing that, of a path that differs in its versions only, as
/// libfoo.so.1.2 and libfoo.so.1.3 do; and failing that, with what is left in any file.
fn of(older, newer) {
    let version = text::regex("[._-]?[0-9]+([.][0-9]+)*");
    let ways = [|path| `path ${path}`, |path| `like ${path.replaced(version, "")}`];
    let sides = [older.with_column("pair", ()), newer.with_column("pair", ())];
    for way in ways {
        let older = sides[0].with_column("candidate", "path", way);
        let newer = sides[1].with_column("candidate", "path", way);
        sides = [paired(older, newer), paired(newer, older)];
    }
    sides.map(|rows| rows.with_column("pair", "pair", |pair| pair ?? ""))
}

/// `rows`, where each that has no pair yet takes its `candidate` if such a row of `other` has it too.
private fn paired(rows, other) {
    let open = other.filter("pair == null").select(["candidate", "target", "name", "candidate as partner"]);
    rows.join(open, ["candidate", "target", "name"]).with_column("pair", ["pair", "partner"], |pair, partner| pair ?? partner)
}
