//! ROCm's counter catalogue, in the forms of ROCm 6 and of ROCm 7. It is config.yaml now, and was counter_defs.yaml.

// Words of an expression that are not counters, besides those in lower case.
const KEYWORDS = ["NONE", "LOW_RES", "HIGH_RES"];
// As counter_defs.yaml and config.yaml indent their lists.
const ITEM_STARTS = ["\n  - name: ", "\n    - name: "];
const IDENTIFIER = text::regex("[A-Za-z0-9_]+");

/// What the catalogue says of some words on a chip. `entries` maps a word's text to the `block` and
/// `event` of a counter, or to the counters that a derived metric `needs`, with the `expressions`
/// that lead to them. If a word has no entry, `coverage` has the `names` and `blocks` that the catalogue at `path` does know.
fn look_up(path, chip, words) {
    let catalog = #{ path: path, contents: fs::read(path), chip: chip, seen: #{}, is_whole: false };
    let entries = #{};
    for word in words {
        if word.name == () || word.event != () { continue; }
        let found = catalog.definition(word.name);
        if found == () { continue; }
        entries[word.text] = found + if found.expression != () { catalog.needs(found) } else { #{ needs: () } };
    }
    let coverage = if catalog.is_whole {
        #{ path: path, chip: chip, names: catalog.whole.keys(), blocks: catalog.blocks }
    };
    #{ entries: entries, coverage: coverage }
}

/// The counters that a metric `needs`, in order of first use, and the `expressions` on the way to them.
private fn needs(metric) {
    let needs = [];
    let expressions = #{};
    let visited = #{};
    let waiting = [metric.name];
    while !waiting.is_empty() {
        let name = waiting.pop();
        if name in visited { continue; }
        visited[name] = true;
        let found = this.definition(name);
        if found == () {
            throw this.damaged(`${metric.name} needs ${name}, which it does not define for ${this.chip}`);
        } else if found.expression == () {
            needs.push(#{ name: found.name, block: found.block, event: found.event });
        } else {
            expressions[name] = `${found.expression}`;
            let used = global::IDENTIFIER.find_all(expressions[name]).filter(|word| is_name(word));
            used.reverse();
            waiting += used;
        }
    }
    #{ needs: needs, expressions: expressions }
}

private fn is_name(word) {
    word.is_identifier && word != word.to_lower() && word !in global::KEYWORDS && !word.starts_with("DIMENSION_")
}

/// A name's definition on this chip, or `()`. Letter case matters only where it must.
private fn definition(name) {
    if !this.is_whole {
        let found = this.seen.get(name) ?? this.excerpt(name) ?? this.excerpt(name.to_upper());
        if found != () {
            this.seen[name] = found;
            return found;
        }
        this.read_whole();
    }
    this.whole.get(name) ?? this.whole.get(this.lower_case.get(name.to_lower()) ?? name)
}

/// Parsing ROCm's 10,000 lines takes six times as long as all else that a command does. So look for
/// a name's few lines where ROCm writes them, and parse only those. `()` if that fails.
private fn excerpt(name) {
    let definitions = #{};
    try {
        let item = ();
        for start in global::ITEM_STARTS { item = item ?? this.between(start + name + "\n", start, 1); }
        definitions = if item != () {
            from_list(yaml::parse(item), this.chip)
        } else {
            let item = this.between("\n" + name + ":\n", "\n  architectures:", 2);
            if item != () { from_map(yaml::parse(item), this.chip) } else { #{} }
        };
    } catch {}
    definitions.get(name)
}

/// The contents from `start` up to the `count`th `stop` after it, or to the end.
private fn between(start, stop, count) {
    let first = this.contents.find(start, 0);
    if first == () { return; }
    let end = first;
    for turn in 0..count { end = this.contents.find(stop, end + 1) ?? this.contents.len; }
    this.contents.slice(first, end - first)
}

private fn read_whole() {
    let document = ();
    try {
        document = yaml::parse(this.contents);
    } catch (problem) {
        throw this.damaged(problem.message);
    }
    try {
        let list = document.remove("rocprofiler-sdk")?.counters;
        this.whole = if list != () { from_list(list, this.chip) } else { from_map(document, this.chip) };
    } catch {
        throw this.damaged("it is not in the form of ROCm's config.yaml or counter_defs.yaml");
    }
    if this.whole.is_empty() { throw this.damaged(`it defines no counter for ${this.chip}`); }
    this.is_whole = true;
    this.lower_case = #{};
    this.blocks = [];
    for found in this.whole.values() {
        let key = found.name.to_lower();
        this.lower_case[key] = if !this.lower_case.contains(key) { found.name };
        if !this.blocks.contains(found.block) { this.blocks.push(found.block); }
    }
}

/// ROCm 7 lists counters, and for each the definitions with their architectures.
private fn from_list(counters, chip) {
    let definitions = #{};
    for counter in counters {
        for found in counter.definitions {
            if chip in found.architectures { definitions[counter.name] = tidy(counter.name, found); }
        }
    }
    definitions
}

/// ROCm 6 maps names to counters, and "gfx908/gfx90a" to a definition.
private fn from_map(counters, chip) {
    let definitions = #{};
    for name in counters.keys() {
        let counter = counters[name];
        if type_of(counter) != "map" || "architectures" !in counter { continue; }
        for chips in counter.architectures.keys() {
            if chip in chips.split("/") { definitions[name] = tidy(name, counter.architectures[chips]); }
        }
    }
    definitions
}

private fn tidy(name, found) {
    if !name.is_identifier { throw "a name must be an identifier"; }
    let expression = found.get("expression");
    let block = if expression == () { `${found.block}` };
    #{ name: name, block: block, event: found.get("event"), expression: expression }
}

private fn damaged(cause) {
    error("bad-catalog", `cannot use this catalogue: ${cause}`).at(this.path)
        .help("give another with `--catalog FILE`, or do without: `--no-catalog`")
}
