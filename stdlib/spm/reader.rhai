//! What the words of a list stand for: instances, events, and the catalogue's counters and metrics.
import "spm/list" as list;

/// The counters for `words`, which came from `sources`. A word that stands for none ends the run.
fn counters(chip, words, sources, catalog_path) {
    for (text, index) in words {
        words[index] = if text.is_identifier {
            #{ text: text, name: text, instances: (), event: () }
        } else {
            import "spm/notation" as notation;
            notation::parse(text)
        };
    }

    let reader = #{ chip: chip, blocks: #{}, catalog: (), counters: [], has_metrics: false };
    for block in chip.blocks { reader.blocks[block.name] = block; }
    if catalog_path != () {
        import "spm/catalog" as catalog;
        reader.catalog = catalog::look_up(catalog_path, chip.name, words);
    }
    let failures = [];
    for word in words {
        try {
            reader.add(word);
        } catch (problem) {
            import "spm/mistakes" as mistakes;
            failures = mistakes::note_failure(failures, problem, word.text, sources);
        }
    }
    if !failures.is_empty { exit(2); }
    if reader.has_metrics {
        import "spm/metrics" as metrics;
        reader.counters = metrics::without_repeats(reader.counters);
    }
    if reader.counters.is_empty {
        throw error("no-counters", "there is no counter to lay out")
            .help("name counters such as SQ_WAVES, or a file of them with `-f FILE`");
    }
    reader.counters
}

/// Adds the counters that a word stands for.
private fn add(word) {
    if word.text.bytes > list::MAX_WORD { throw error("bad-counter", `a counter may have ${list::MAX_WORD} characters`); }
    if word.name == () {
        import "spm/notation" as notation;
        throw notation::malformed(word);
    }
    let entry = this.catalog?.entries.get(word.text);
    if entry?.needs != () {
        import "spm/metrics" as metrics;
        this.counters += metrics::expand(word, entry.needs, this.blocks, this.chip.name);
        this.has_metrics = true;
        return list::check_size(this.counters.len);
    }

    let name = word.name.to_upper();
    let prefix = name.split("_", 2)[0];
    let block = entry?.block ?? this.chip.prefixes.get(prefix) ?? prefix;
    let is_listed = entry != () || word.event != () || this.catalog == ();
    let is_known = name != prefix && this.blocks.contains(block);
    if !is_listed || !is_known || name != word.name || name.ends_with("_SUM") || name.ends_with("_AVR") {
        import "spm/mistakes" as mistakes;
        if !is_listed { mistakes::check_unlisted(word, if is_known { block }, this.catalog.coverage); }
        if !is_known { throw mistakes::unknown_block(word, entry?.block, this.chip, this.catalog != ()); }
        if entry == () && word.event == () { mistakes::check_not_derived(word.name); }
    }
    let counter = #{ name: name, label: name, block: block, instance: 0, event: entry?.event };
    if word.name == word.text { return this.counters.push(counter); }

    import "spm/notation" as notation;
    this.counters += notation::apply(word, counter, this.blocks[block], this.chip.name);
    list::check_size(this.counters.len);
}
