//! What the code of a finding or an error means: the pages in `doc/findings/`.
//!
//! A page is Markdown, with a `## CODE` section for each code.

// A team explains its own codes in the last of these.
export const PAGES = ["sources", "builds", "ports", "binaries", "verify", "tracing", "spm", "scripts", "errors", "extra"];

// Errors that only the binary raises, so that a search of the scripts does not find them.
const NATIVE_ERRORS = `
    bad-csv bad-field bad-json bad-layout bad-regex cmake-syntax encoding error-directive header-limit interrupted
    no-tests no-thread rewrite-limit script script-syntax terminal unknown-command unreadable unwritable
`;

// A code as messages show it.
const BRACKETED = text::regex(`^(?:warning|note|error)?\[(.*)\]:?$`);

const WIDTH = 96;

/// The texts to print for a `name`, which is "findings" or a code. For any other name there are none.
fn about(name) {
    if name == "findings" { return [list()]; }
    let code = code_in(name);
    let texts = sections().filter(|section| section.code == code).map(|section| for_terminal(section));
    if texts.is_empty && code in error_codes() { [without_text(code)] } else { texts }
}

/// The code in a name such as `warning[warp-mask]`, or else the name itself.
fn code_in(name) {
    global::BRACKETED.captures(name)?.get(1) ?? name
}

/// Every name that `about` knows.
fn topics() {
    ["findings"] + sections().map(|section| section.code) + error_codes()
}

/// The sections of all pages. Each has its `code`, the `title` of its page, and its `body`.
private fn sections() {
    let sections = [];
    for name in global::PAGES {
        let page = library::read(`doc/findings/${name}.md`).text.replaced(text::regex(`\r\n?`), "\n") - "\uFEFF";
        let parts = ("\n" + page).split("\n## ");
        let title = text::regex(`\n# (.*)`).captures(parts[0])?.get(1) ?? "Your team's findings";
        for part in parts.extract(1) {
            let halves = part.split("\n", 2);
            sections.push(#{ code: halves[0].trimmed(), title: title, body: halves.get(1)?.trimmed() ?? "" });
        }
    }
    sections
}

/// The codes of the errors that rhoc and the library's modules raise.
private fn error_codes() {
    let raised = text::regex(`(?-u:\b)error\(\s*"[a-z0-9-]+`);
    let bundled = library::bundled();
    let scripts = bundled.keys().filter(|name| name.ends_with(".rhai") && "/" !in name) + library::modules().map(|name| name + ".rhai");
    let codes = global::NATIVE_ERRORS.words;
    for name in scripts { codes += raised.find_all(library::read(name).text).map(|start| start.split(`"`)[1]); }
    codes
}

private fn without_text(code) {
    let text = "This is the code of an error, which means that something could not be done. It has no page of its own: "
        + "its message gives the cause, and a line that starts with `help:` gives any remedy. `--allow` does not silence it.";
    for_terminal(#{ code: code, body: text })
}

/// A line for each code, under the title of its page.
private fn list() {
    let lines = [];
    let title = ();
    for section in sections() {
        if section.title != title { lines += ["", section.title]; }
        title = section.title;
        lines.push(`  ${section.code.format("<26")} ${section.body.split("\n\n")[0].words.join(" ")}`.printable());
    }
    (lines.extract(1) + ["", "`rhoc doc CODE` explains one, and `--allow CODE` silences a finding."]).join("\n")
}

/// The code and the body of a section, with its paragraphs wrapped and its fenced blocks indented.
private fn for_terminal(section) {
    let blocks = [];
    // Every other piece lies between two fences, and starts with the name of its language.
    for (piece, index) in section.body.split("\n```") {
        if index % 2 == 1 {
            blocks.push(piece.lines.extract(1).map(|line| if line == "" { "" } else { "        " + line.replaced("\t", "    ") }));
        } else {
            for paragraph in piece.split("\n\n").filter(|paragraph| paragraph.trimmed() != "") { blocks.push(prose(paragraph)); }
        }
    }
    section.code + "\n" + blocks.map(|lines| lines.map(|line| line.printable()).join("\n")).join("\n\n")
}

/// Each line of the Markdown starts a new one, so that lists and tables keep their shape.
private fn prose(paragraph) {
    let lines = [];
    for line in paragraph.trimmed().lines { lines += line.wrapped(global::WIDTH).map(|part| "    " + part); }
    lines
}
