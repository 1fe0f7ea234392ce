//! nvcc's flags, where a Makefile or a script spells them out. The stand-in for nvcc translates the others.
import "hipify/builds/tables" as tables;

// Flags for the host that mean the same when one compiler builds both sides.
const FOR_BOTH_SIDES = text::regex(`^(-(W[^l, $][^, $]*|fPI[CE]|fpi[ce]|fopenmp|pthread|g|w)([, ]+|$))+$`);

/// The rows of the flags that can be rewritten, by spelling.
fn rewritable() {
    let rows = #{};
    for row in tables::flags() {
        let is_plain = row.script == "" || row.value == "host" || row.help == "architecture";
        for name in row.nvcc {
            if is_plain && (row.common == "" || name == "-arch") { rows[name] = row; }
        }
    }
    rows
}

/// Rewrites the flags among the `words` of one statement. `advice` is the help for a dropped architecture.
fn convert(words, rows, advice) {
    let dropped = [];
    let done = -1;
    let explained = "";
    for index in 0..words.len() {
        let word = words[index];
        if index <= done || !rows.contains(word.text) { continue; }
        let row = rows[word.text];
        // In brackets, a flag is more likely to be tested for or filtered out than passed.
        if word.is_text || word.depth > 0 || word.command in ["test", "case", "for"] { continue; }
        let change = words.change(index, row);
        if change == () { continue; }
        done = change.last;
        // One note serves a list of architectures.
        let is_risky = tables::changes_results(change.value);
        if is_risky || row.help != explained { explain(word.span, row, change.hip, is_risky, advice); }
        explained = row.help;
        if change.hip != "" {
            word.span.to(words[done].span).replace(change.hip);
        } else if !dropped.is_empty() && dropped[-1].last == index - 1 {
            dropped[-1].last = done;
        } else {
            dropped.push(#{ first: index, last: done });
        }
    }
    for run in dropped { words.drop_run(run); }
}

/// What the flag at `index` of the words `this` becomes, as `hip`, with its `value` and the index of its `last` token. `()` if it stays.
private fn change(index, row) {
    let next = this.get(index + 1);
    let has_equals = next?.text == "=" && next.is_joined;
    // A pattern of `case`.
    if next?.text == ")" || next?.text == "|" && next.is_joined { return; }
    if row.value == "" { return if !has_equals { #{ hip: row.hip, value: "", last: index } }; }
    let first = index + if has_equals { 2 } else { 1 };
    let last = this.end_of_argument(first);
    if last == () || has_equals != this[first].is_joined { return; }
    let value = this[first].span.to(this[last].span).text.replaced(text::regex(`^["'](.*)["']$`), "$1");
    // A variable may hold several arguments, or none.
    if !has_equals && value.starts_with("$") || "$" in value && row.hip != "" || "gfx" in value { return; }
    if this[index].text == "-arch" && !has_equals && !value.starts_with("sm_") && !value.starts_with("compute_") { return; }
    let hip = if row.value != "host" {
        tables::for_value(row, value)
    } else if global::FOR_BOTH_SIDES.matches(value) {
        value.replaced(",", " ").words.join(" ")
    };
    // In a shell, `A=-Xcompiler=-g,-w` is one word.
    if hip != () && !(" " in hip && this[index].is_joined && this[index].quote == "") { #{ hip: hip, value: value, last: last } }
}

private fn explain(flag, row, hip, is_risky, advice) {
    let message = "nvcc's `" + flag.text + if hip == "" { "` is dropped" } else { "` becomes `" + hip + "`" };
    if row.help == "architecture" {
        flag.note("architecture", "NVIDIA's architectures are dropped", advice);
    } else if is_risky && hip == "" {
        flag.caution("nvcc-flag", message, tables::FOR_RESULTS);
    } else if row.help != "" {
        flag.note("nvcc-flag", message, row.help);
    }
}

/// Removes a `run` of the words `this` with the space on one side, so that other lines keep their shape.
private fn drop_run(run) {
    let first = this[run.first].span;
    let before = first.gap_before;
    let after = this.get(run.last + 1)?.span?.gap_before;
    let starts_line = run.first == 0 || before.is_empty && this[run.first].quote != "" || "\n" in before.text;
    if starts_line && after != () && !after.is_empty && "\n" !in after.text {
        first.to(after).replace("");
    } else {
        (if run.first == 0 { first } else { before }).to(this[run.last].span).replace("");
    }
}

/// The index of the last token of the argument that starts at `first` in the words `this`, or `()` if there is none or it has no end.
private fn end_of_argument(first) {
    let start = this.get(first);
    let last = ();
    for index in first..this.len() {
        let word = this[index];
        let is_outside = word.depth == start.depth && word.quote == start.quote;
        let closes = word.depth < start.depth || is_outside && word.text in [start.quote, ";", "|", "&", "<", ">", "`"];
        if closes || is_outside && index > first && !word.is_joined && word.text !in [")", "}", "]"] { return last; }
        last = index;
    }
    let end = this[-1];
    if last != () && end.depth == start.depth && (end.quote == start.quote || end.text == end.quote) { last }
}
