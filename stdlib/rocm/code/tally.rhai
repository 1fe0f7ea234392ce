//! Instructions, counted by routine, by loop or by class.

import "rocm/code/classes" as classes;

/// `groups`, which have the column `key`, with these `columns` of `classes::counts` over the `rows` of each.
fn counted(groups, key, rows, columns) {
    for count in classes::counts().filter("column", columns) {
        let matching = rows.select([key] + table::columns_in(count.query)).filter(count.query);
        groups = groups.join(matching.group(key, `count as ${count.column}`), key).computed(count.column, `${count.column} ?? 0`);
    }
    groups
}

/// A row per loop of one routine's `rows`: the deepest first, and of those the longest. An
/// instruction counts for its innermost loop only.
fn loops(rows) {
    let rows = rows.filter("depth > 0");
    let names = classes::names();
    let loops = rows.group("loop", ["first(depth) as depth"]);
    counted(loops, "loop", rows, ["instructions", "loop_spills"] + names.map(|name| `${name}_ops`))
        .sorted(["-depth", "-instructions"])
        .select(["loop", "depth", "instructions", "loop_spills as spills"] + names.map(|name| `${name}_ops as ${name}`))
}

/// A row per class, the commonest first: the `count` of its instructions, and how many are `in_loops`.
fn mix(rows) {
    rows.group("class", "count").join(rows.filter("depth > 0").group("class", "count as in_loops"), "class")
        .computed("in_loops", "in_loops ?? 0").sorted("-count")
}
