//! Instructions as text, which `llvm-mc` assembles. `rhoc doc filled` explains the pieces.

// The terminal's number for the colour of each class, and of the other parts.
export const COLOURS = #{
    matrix: "1;35", global: "33", lds: "36", scratch: "1;31", wait: "2", branch: "32", data: "31", name: "1", comment: "2",
};

const SMALL_LITERAL = text::regex(", (-?[0-9]+)$");
const PLAIN_NAME = text::regex("^[A-Za-z_][A-Za-z0-9_.$]*$");

/// Prints the `rows` of some `routines` in the file `bytes`, with source lines if the rows have them.
fn show(rows, routines, bytes) {
    let rows = with_old_compares(with_long_literals(rows), routines, bytes);
    // Only `print` lets colours through.
    if console::has_colour() { print(of(rows, routines, true)); } else { console::write(of(rows, routines, false)); }
}

private fn of(rows, routines, has_colour) {
    let colours = if has_colour { global::COLOURS } else { #{} };
    let comment = |text| painted(text, colours.get("comment"));
    let mnemonic = "{mnemonic}";
    if has_colour {
        rows = rows.with_column("colour", "class", |class| colours.get(class));
        mnemonic = [painted(mnemonic, "{colour}"), mnemonic];
    }
    let has_source = rows.names.contains("line");
    rows = with_headings(rows, routines).with_column("indent", "depth", |depth| "".format(`${2 * depth}`));
    (if has_source { with_new_lines(rows) } else { rows }).filled([
        "\n" + comment.call("// {demangled}"),
        "\n.p2align {alignment}\n" + painted("{heading}:", colours.get("name")) + "\n",
        ".L{routine}_{label}:\n",
        comment.call("{starts_loop}// loop, depth {depth}") + "\n",
        if has_source { comment.call("{is_new_line}// {source}:{line}") + "\n" } else { "" },
        comment.call("/* {address:6x} */") + "  ",
        "{indent}",
        ".long {words}  // ",
        mnemonic,
        [
            " {is_branch}.L{routine}_{to_label}",
            " {operands}" + comment.call("  // .L{routine}_{to_label}"),
            " {operands}" + comment.call("  // to 0x{jump:x}"),
            " {operands}",
        ],
        comment.call("  // {refers}"),
        painted("  // spill: {spill}", colours.get("scratch")),
        "\n",
    ])
}

private fn painted(text, colour) {
    if colour == () { text } else { `${"\x1b"}[${colour}m${text}${"\x1b"}[0m` }
}

/// The high half of a distance is a literal that could be an inline constant. Unless it is marked,
/// as LLVM 22 does itself, an assembler makes the instruction shorter, and the distance wrong.
private fn with_long_literals(rows) {
    let small = global::SMALL_LITERAL;
    let marked = rows.filter("has_distance").filter("size > 4")
        .with_column("operands", "operands", |operands| operands.replaced(small, ", lit($1)"));
    rows.patched(marked.select(["index", "operands"]), "index")
}

/// No text assembles to a v_cmpx as older compilers wrote it for gfx10, so that gets its `words`.
private fn with_old_compares(rows, routines, bytes) {
    let old = rows.filter("role == 'cmpx' && word >> 24 == 0xd4 && word & 0xff != 0x7e")
        .join(routines.select(["routine", "shift"]), "routine").computed("offset", "address - shift ?? address")
        .with_column("words", ["offset", "size"], |offset, size| words_at(bytes, offset, size));
    rows.patched(old.select(["index", "words"]), "index")
}

private fn words_at(bytes, offset, size) {
    let words = [];
    for at in range(offset, offset + size, 4) { words.push(bytes.unsigned(at, 4).format("#010x")); }
    words.join(", ")
}

/// `rows` with the name and the alignment of each routine in its first row.
private fn with_headings(rows, routines) {
    let plain = global::PLAIN_NAME;
    let headings = rows.select(["routine", "index"]).group("routine", "first(index) as index")
        .join(routines.select(["routine", "name", "address"]), "routine").demangle("demangled", "name")
        .with_column("demangled", ["name", "demangled"], |name, demangled| if name != demangled { demangled })
        .with_column("heading", "name", |name| if plain.matches(name ?? "") { name } else { (name ?? "").to_debug() })
        .computed("alignment", "address & 0xff").with_column("alignment", "alignment", |low| alignment(low));
    rows.patched(headings.select(["index", "demangled", "heading", "alignment"]), "index")
}

/// The power of two, up to a kernel's 256 bytes, that an address with these `low` bits is aligned to.
private fn alignment(low) {
    for bit in 0..8 {
        if low.get_bit(bit) { return bit; }
    }
    8
}

private fn with_new_lines(rows) {
    let before = rows.computed("index", "index + 1").select(["index", "source as last_source", "line as last_line"]);
    rows.join(before, "index").computed("is_new_line", "line != last_line || source != last_source || heading != null")
}
