//! From the words of a list to counters.
//!
//! A counter is a map of its `name`, its `label` (the name with any instance), the name of its
//! `block`, its `instance`, and its `event` number or `()`. One that was given as NAME:EVENT also
//! has that `suffix`.
import "spm/list" as list;

// Several times what the largest chip has, at every instance.
const MAX_COUNTERS = 20000;
const MAX_ERRORS = 20;

/// The counters that `sources` name, in order. `catalog` is the path of one, or `()`.
fn read(chip, sources, catalog) {
    let words = [];
    for (source, index) in sources {
        for text in list::words(source) { words.push(parse(text, index)); }
        check_size(words.len());
    }
    let entries = if catalog != () {
        import "spm/catalog" as catalog;
        catalog::look_up(catalog, chip.name, words.filter(|| this.event == ()).map(|| this.name))
    };

    let reader = #{ chip: chip, blocks: #{}, entries: entries, counters: [], implied: #{} };
    for block in chip.blocks { reader.blocks[block.name] = block; }
    let failed = [];
    for word in words {
        try {
            reader.add(word);
        } catch (problem) {
            if type_of(problem) != "Diagnostic" { throw; }
            if word.text !in failed {
                report(list::locate(problem, sources[word.source], word.text));
                failed.push(word.text);
            }
            if failed.len() == global::MAX_ERRORS { break; }
        }
        check_size(reader.counters.len());
    }
    if !failed.is_empty() { exit(2); }
    if reader.counters.is_empty() {
        throw error("no-counters", "there is no counter to lay out")
            .help("name counters such as SQ_WAVES, or a file of them with `-f FILE`");
    }
    reader.without_implied_repeats()
}

/// What a counter measures. Two with the same identity are duplicates.
fn identity(counter) {
    `${counter.name}[${counter.instance}]`
}

/// Takes `NAME[INSTANCES]:EVENT` apart. The event may also come before the instances.
private fn parse(text, source) {
    let word = #{ text: text, source: source, name: text, instances: (), event: () };
    let brackets = text.split("[", 2);
    if brackets.len() == 2 && "]" in brackets[1] {
        let inside = brackets[1].split("]", 2);
        if inside[1] == "" || inside[1].starts_with(":") {
            word.instances = inside[0];
            word.name = brackets[0] + inside[1];
        }
    }
    if ":" in word.name {
        let parts = word.name.split(":", 2);
        word.name = parts[0];
        word.event = parts[1];
    }
    word
}

/// Adds the counters that a word stands for.
private fn add(word) {
    if !word.name.is_identifier { throw malformed(word); }
    let entry = if word.event == () { this.entries?[word.name] };
    if entry?.needs != () { return this.add_metric(word, entry.needs); }

    let name = word.name.to_upper();
    let block = this.blocks.get(entry?.block ?? this.block_of(name));
    if entry?.unknown != () && (block == () || block.name in entry.checked_blocks) { throw entry.unknown; }
    if block == () { throw this.unknown_block(word, entry?.block); }
    if entry == () && word.event == () { check_not_derived(word.name); }

    let event = if word.event != () { number(word.event, word) } else { entry?.event };
    let counter = #{ name: name, label: name, block: block.name, instance: 0, event: event };
    if word.event != () { counter.suffix = `:${event}`; }
    if word.instances == () { return this.counters.push(counter); }
    for instance in instances(word, block, this.chip.name) {
        this.counters.push(at_instance(counter, instance));
    }
}

/// Adds what a derived metric is computed from: every instance, unless the word picks some.
private fn add_metric(word, needs) {
    let missing = [];
    for need in needs {
        if need.block !in this.blocks {
            missing.push(need.name);
            continue;
        }
        let block = this.blocks[need.block];
        let counter = need + #{ label: need.name, instance: 0 };
        for instance in instances(word, block, this.chip.name) {
            this.implied[`${this.counters.len()}`] = true;
            this.counters.push(if block.instances > 1 { at_instance(counter, instance) } else { counter });
        }
    }
    if !missing.is_empty() {
        report(warning("partial-metric", `${word.name} also needs ${missing.join(" and ")}, which SPM cannot stream`)
            .help("collect that with rocprof"));
    }
}

/// The counters, less those that a metric implies and that are in the list anyway.
private fn without_implied_repeats() {
    if this.implied.is_empty() { return this.counters; }
    let seen = #{};
    for (counter, index) in this.counters {
        if `${index}` !in this.implied { seen[identity(counter)] = true; }
    }
    let kept = [];
    for (counter, index) in this.counters {
        let identity = identity(counter);
        if `${index}` !in this.implied || identity !in seen { kept.push(counter); }
        seen[identity] = true;
    }
    kept
}

private fn block_of(name) {
    let prefix = if "_" in name { name.split("_", 2)[0] } else { "" };
    this.chip.prefixes.get(prefix) ?? prefix
}

private fn at_instance(counter, instance) {
    counter + #{ label: `${counter.name}[${instance}]`, instance: instance }
}

/// The instances in a word's brackets: one, a range with both its ends, or `*`.
private fn instances(word, block, chip) {
    if (word.instances ?? "*") == "*" { return 0..block.instances; }
    let ends = word.instances.replaced("..", "-").replaced(":", "-").split("-", 2);
    let first = number(ends[0], word);
    let last = number(ends[-1], word);
    if last < first { throw malformed(word); }
    if last >= block.instances {
        let highest = block.instances - 1;
        let valid = if highest == 0 { "only instance 0" } else { `instances 0 to ${highest}` };
        let nearest = if first < highest { `${first}-${highest}` } else { highest };
        throw error("unknown-instance", `${block.name} has ${valid} on ${chip}, and no instance ${last}`)
            .help("the nearest is `" + word.name + "[" + nearest + "]`");
    }
    first..last + 1
}

private fn number(digits, word) {
    let value = -1;
    try {
        value = if digits.starts_with("0x") { parse_int(digits.sub_string(2), 16) } else { parse_int(digits) };
    } catch {}
    if value < 0 { throw malformed(word); }
    value
}

/// ROCm names its metrics over all instances so. To take one for a counter would give a wrong layout.
private fn check_not_derived(name) {
    let parts = name.split_rev("_", 2);
    if parts[0] in ["sum", "avr", "min", "max"] {
        throw error("needs-catalog", "`" + name + "` is a derived metric, which only a catalogue explains")
            .help("set ROCM_PATH or give `--catalog FILE`, or name every instance, as in `" + parts[1] + "[*]`");
    }
}

private fn check_size(count) {
    if count > global::MAX_COUNTERS {
        throw error("too-many-counters", `a list may have ${global::MAX_COUNTERS} counters`);
    }
}

private fn malformed(word) {
    error("bad-counter", "`" + word.text + "` is not a counter")
        .help("write NAME, NAME[3], NAME[0-3] or NAME[*], and perhaps :EVENT after it; start a comment with #")
}

private fn unknown_block(word, block) {
    let parts = word.name.to_upper().split("_", 2);
    let names = this.blocks.keys();
    let nearest = if block == () && parts.len() == 2 { text::nearest(parts[0], names) };
    let guess = if nearest != () { "did you mean `" + nearest + "_" + parts[1] + "`? " } else { "" };
    let metrics = if this.entries == () && nearest == () { "; a derived metric needs `--catalog FILE`" } else { "" };
    let message = if parts.len() == 2 || block != () {
        `${this.chip.name} streams no block ` + "`" + (block ?? parts[0]) + "`"
    } else {
        "`" + word.name + "` is not of the form BLOCK_EVENT"
    };
    error("unknown-block", message).help(`${guess}the blocks are ${names.join(", ")}${metrics}`)
}
