//! Which names can be macros. A macro holds in every file, so all the uses of its name must agree with it.
//!
//! A use that needs another definition is edited in its source. A file in which the name must stay
//! gets an `#undef`, and the uses in all that is compiled with that file are edited too.
import "hipify/api/renames" as renames;
import "hipify/both/compat_header" as compat_header;
import "hipify/support" as support;
import "hipify/syntax" as syntax;

/// Takes the entries of `sorting`, and returns them as `entries` in which each macro that cannot be
/// in the header `is_local`. `aliases` are the names that must be typedefs instead.
fn settle(entries) {
    if entries.is_empty() { return #{ entries: [], aliases: [] }; }
    let project = entries[0].source.file.project;
    let readers = ids(project.reached(project.reaching(entries.filter(|entry| gets_header(entry)).map(|entry| entry.source.file))));
    // A host compiler reads the header no sooner than one of CUDA's, and a team's own names may come before that.
    let on_host = ids(project.reached(entries.filter(|entry| is_host_program(entry.source)).map(|entry| entry.source.file)));
    let votes = #{};
    for index in 0..entries.len() {
        let is_on_host = on_host.contains(`${entries[index].source.file.id}`);
        for (macro, position) in entries[index].macros {
            if is_on_host && macro.rule.starts_with("team") && !compat_header::is_cuda_only(macro.name) {
                entries[index].macros[position].is_local = true;
                continue;
            }
            if macro.is_local { continue; }
            if !votes.contains(macro.name) { votes[macro.name] = #{}; }
            votes[macro.name][definition(macro)] = (votes[macro.name].get(definition(macro)) ?? 0) + macro.count;
        }
    }
    let chosen = #{};
    for name in votes.keys() { chosen[name] = commonest(votes[name]); }

    let names = chosen.keys();
    let doubtful = names.filter(|name| !is_plain_api(name, chosen[name]) || !project.definitions(name).is_empty());
    let staying = [];
    for found in entries.par_map(|entry| if readers.contains(`${entry.source.file.id}`) { staying_uses(entry, doubtful) }) { staying += found ?? []; }
    staying.retain(|place| is_hit(place, chosen[place.text]));
    let aliases = renames::ALSO_VARIABLES.words.filter(|name| name.starts_with("cuda") && staying.some(|place| place == name));
    staying.retain(|place| place.text !in aliases);

    let without = without_macro(project, staying);
    let is_defined = #{};
    for index in 0..entries.len() {
        let id = `${entries[index].source.file.id}`;
        let undefined = without.get(id) ?? [];
        for (macro, position) in entries[index].macros {
            if macro.is_local { continue; }
            let in_force = if macro.name !in undefined { chosen.get(macro.name) };
            if in_force == definition(macro) { is_defined[macro.name] = true; continue; }
            entries[index].macros[position].is_local = true;
            // Edits that suit both vendors need no second copy of their lines, if the name takes care of itself.
            if macro.parameters != "" && macro.are_harmless && (in_force ?? " " + macro.name) == " " + macro.renamed {
                entries[index].macros[position].site = ();
            }
        }
    }
    undefine(staying.filter(|place| is_defined.contains(place.text)));
    #{ entries: entries, aliases: aliases }
}

private fn ids(files) {
    let known = #{};
    for file in files { known[`${file.id}`] = true; }
    known
}

/// Whether the build includes the header in the file, or one of its own includes does.
private fn gets_header(entry) {
    let source = entry.source;
    syntax::is_cuda(source) || !entry.includes.is_empty() || source.has_mark("uses-device") && source.file.includers.is_empty()
}

private fn is_host_program(source) {
    !syntax::is_cuda(source) && source.file.includers.is_empty()
}

/// What follows the name in the `#define`.
private fn definition(macro) {
    `${macro.parameters} ${macro.to}`
}

/// A plain name comes first, since it also serves the calls that upstream may add.
private fn commonest(votes) {
    let candidates = votes.keys();
    if candidates.len() == 1 { return candidates[0]; }
    if candidates.some(|text| text.starts_with(" ")) { candidates.retain(|text| text.starts_with(" ")); }
    candidates.reduce(|best, text| if best == () || votes[text] > votes[best] { text } else { best })
}

/// Whether a macro just renames one of CUDA's names. It then suits every use, unless the project declares that name too.
private fn is_plain_api(name, definition) {
    compat_header::is_cuda_only(name) && definition.starts_with(" ") && name !in renames::ALSO_VARIABLES.words
}

private fn staying_uses(entry, names) {
    let source = entry.source;
    let uses = source.unedited(names);
    if uses.is_empty() { return uses; }
    let own = #{};
    for name in source.marked(support::ANY_NAME) { own[`${name.offset}`] = true; }
    for macro in entry.macros { if macro.parameters != "" { own[`${macro.site.offset}`] = true; } }
    uses.filter(|name| !own.contains(`${name.offset}`) && entry.dead.all(|body| name !in body))
}

/// Whether a macro with this definition would change what a use of its name means.
private fn is_hit(name, definition) {
    if name.previous == "define" { return name.to(name.directive).text.words != (name.text + definition).words; }
    if is_plain_api(name.text, definition) { return name.previous == "undef" || syntax::is_declaration(name); }
    if definition.starts_with(" ") || name.keyword !in ["", "define"] { return true; }
    // A macro that calls the function of its own name only gives the result CUDA's type.
    let is_split = name.next.inside.arguments.some(|argument| argument.has_bare_comma);
    name.next == "(" && (name.text + "(" !in definition || is_split || name.previous.text in ["::", ".", "->"] || syntax::is_declaration(name))
}

/// For each file, by its id, the names that may have no macro there.
private fn without_macro(project, staying) {
    let files = #{};
    for place in staying {
        // The project's own macro takes the place of ours, as it does that of CUDA's function.
        if place.previous == "define" || place.previous == "undef" && is_defined_again(place.source, place.text) { continue; }
        if !files.contains(place.text) { files[place.text] = []; }
        if files[place.text].get(-1)?.id != place.source.file.id { files[place.text].push(place.source.file); }
    }
    let without = #{};
    for name in files.keys() {
        for id in ids(project.reached(project.reaching(files[name]))).keys() { without[id] = (without.get(id) ?? []) + [name]; }
    }
    without
}

private fn is_defined_again(source, name) {
    source.macros.some(|other| other == name)
}

/// Puts an `#undef` ahead of the `places`, which are in order.
private fn undefine(places) {
    let blocks = [];
    for place in places {
        let name = place.text;
        let source = place.source;
        if source.uses_of(name).some(|other| other.previous == "undef" && other.offset <= place.offset) { continue; }
        let start = start_of(place);
        let index = blocks.index_of(|block| block.source.path == source.path && (block.start.scope == 0 || start in block.start.branch.body));
        if index < 0 || place.previous == "define" && blocks[index].start.scope != start.scope {
            blocks.push(#{ source: source, start: start, names: [name] });
        } else if name !in blocks[index].names {
            blocks[index].names.push(name);
        }
    }
    for block in blocks {
        let lines = [support::GUARD] + block.names.map(|name| "#undef " + name) + ["#endif", ""];
        block.start.logical_lines.insert_before(lines.join("\n"));
    }
}

/// The start of the outermost declaration around a name, as far as that lies in the same branch.
private fn start_of(name) {
    if name.keyword.starts_with("if") || name.keyword.starts_with("el") {
        return name.branch.alternatives[0].directive;
    }
    if name.keyword != "" { return name.directive; }
    let start = name;
    loop {
        if start.statement.first.scope != name.scope { return start; }
        start = start.statement.first;
        if start.enclosing.is_empty || start.enclosing.first.scope != name.scope { return start; }
        start = start.enclosing.first.previous;
        if start.is_empty { return name; }
    }
}
