//! From the words of a list to counters.
//!
//! A counter is a map of its `name`, its `label` (the name with any instance), the name of its
//! `block`, its `instance`, and its `event` number or `()`. One that was given as NAME:EVENT also
//! has that `suffix`, and one that a derived metric needs is `implied`.
import "spm/list" as list;

/// The counters that `sources` name, in order. `catalog_path` may be `()`.
fn read(chip, sources, catalog_path) {
    let words = [];
    for source in sources { words += list::words(source); }
    list::check_size(words.len);
    let counters = if catalog_path == () { plain(chip.blocks, words) };
    if counters != () { return take(counters); }
    import "spm/reader" as reader;
    reader::counters(chip, words, sources, catalog_path)
}

/// The counters of a list of bare names in capitals, which need no interpreting. `()` for any other.
private fn plain(blocks, words) {
    let all = words.join("_") + "_";
    if !all.is_identifier || all != all.to_upper() || "_SUM_" in all || "_AVR_" in all || words.is_empty { return; }
    let known = #{};
    for block in blocks { known[block.name] = true; }
    let counters = [];
    for name in words {
        let block = name.split("_")[0];
        if block == name || !(block in known) || name.bytes > list::MAX_WORD { return; }
        counters.push(#{ name: name, label: name, block: block, instance: 0, event: () });
    }
    take(counters)
}
