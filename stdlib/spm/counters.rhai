//! From the words of a list to counters.
//!
//! A counter is a map of its `name`, its `label` (the name with any instance), the name of its
//! `block`, its `instance`, and its `event` number or `()`. One that was given as NAME:EVENT also
//! has that `suffix`, and one that a derived metric needs is `implied`.
//! > import "spm/request" as request;
//! > let chip = request::chip("gfx942", ());
//! Public.
import "spm/counters/catalog" as catalog;
import "spm/counters/list" as list;
import "spm/counters/metrics" as metrics;
import "spm/counters/notation" as notation;
import "spm/mistakes" as mistakes;

const MAX_ERRORS = 20;
// The views repeat a name for each instance and engine.
const MAX_WORD = 200;

/// The counters that `sources` name, in order. `catalog_path` may be `()`.
/// A word that stands for none ends the run.
/// > counters::read(chip, [#{ path: (), text: "SQ_WAVES TCC_HIT[0-1]" }], ()).len // => 3
fn read(chip, sources, catalog_path) {
    with_metrics(chip, sources, catalog_path).counters
}

/// The `counters` that `read` gives, and the derived `metrics` whose counters can all be streamed.
/// > counters::with_metrics(chip, [#{ path: (), text: "SQ_WAVES" }], ()).metrics // => []
fn with_metrics(chip, sources, catalog_path) {
    let texts = [];
    for source in sources { texts += list::words(source); }
    list::check_size(texts.len);
    let words = texts.map(|text| notation::parse(text));
    let known = #{ chip: chip, blocks: #{}, metrics: [] };
    known.catalog = if catalog_path != () { catalog::look_up(catalog_path, chip.name, words) };
    for block in chip.blocks { known.blocks[block.name] = block; }

    let counters = [];
    let failed = [];
    for word in words {
        try {
            counters += known.counters_for(word);
        } catch (problem) {
            if type_of(problem) != "Diagnostic" { throw; }
            if word.text in failed { continue; }
            report(list::located(problem, word.text, sources));
            failed.push(word.text);
            if failed.len == global::MAX_ERRORS { break; }
        }
        list::check_size(counters.len);
    }
    if !failed.is_empty { exit(2); }
    if counters.is_empty {
        throw error("no-counters", "there is no counter to lay out")
            .help("name counters such as SQ_WAVES, or a file of them with `-f FILE`");
    }
    #{ counters: metrics::without_repeats(counters), metrics: known.metrics }
}

/// The counters that a word stands for. `this` has the `chip`, its `blocks` by name, and the `catalog`.
private fn counters_for(word) {
    if word.text.bytes > global::MAX_WORD { throw error("bad-counter", `a counter may have ${global::MAX_WORD} characters`); }
    if word.name == () { throw notation::malformed(word); }
    let entry = this.catalog?.entries.get(word.text);
    if entry?.needs != () {
        for need in entry.needs { this.admit(need.block); }
        let uses = metrics::expand(word, entry.needs, this.blocks, this.chip.name);
        let streamed = this.blocks.keys();
        if entry.needs.all(|need| need.block in streamed) { this.metrics.push(metrics::describe(word, entry, uses)); }
        return uses;
    }

    let name = word.name.to_upper();
    let prefix = name.split("_", 2)[0];
    let block = entry?.block ?? this.chip.prefixes.get(prefix) ?? prefix;
    this.admit(block);
    let is_streamed = name != prefix && this.blocks.contains(block);
    let is_unlisted = entry == () && word.event == ();
    if is_unlisted && this.catalog != () { mistakes::check_unlisted(word, if is_streamed { block }, this.catalog.coverage); }
    if !is_streamed { throw mistakes::unknown_block(word, entry?.block, this.chip, this.catalog != ()); }
    if is_unlisted { mistakes::check_not_derived(word.name); }

    let counter = #{ name: name, label: name, block: block, instance: 0, event: entry?.event };
    notation::apply(word, counter, this.blocks[block], this.chip.name)
}

/// A chip with no table is taken to have each block that is named, with any number of instances.
private fn admit(block) {
    if this.chip.blocks.is_empty && !block.starts_with("GRBM") { this.blocks[block] = #{ name: block, instances: () }; }
}
