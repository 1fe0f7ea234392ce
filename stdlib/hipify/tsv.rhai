//! The tables of the topics. Tabs separate their cells, and the first row that is no comment names the columns.

/// The rows of a table such as "hipify/calls.tsv", each with its `line` and its `cells`. Empty cells at the end are left out.
fn rows(name) {
    with_titles(name).extract(1)
}

/// The rows as maps from the name of each column to its cell.
fn records(name) {
    let rows = with_titles(name);
    let columns = rows.shift().cells;
    rows.map(|row| {
        let record = #{};
        for (column, index) in columns { record[column] = row.cells.get(index) ?? ""; }
        record
    })
}

private fn with_titles(name) {
    csv::parse(library::read(name).text, '\t')
}
