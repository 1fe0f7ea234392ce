//! What can be wrong with a list of counters, and what to say about it.

const MAX_REPEATS_SHOWN = 8;

fn unknown_chip(name, names, is_untabled) {
    if is_untabled {
        return error("unknown-chip", `the blocks of ${name} are not known, so rhoc cannot place its counters`)
            .help("give the capture's `--descriptor FILE`, or decode the JSON of `rocprofv3 --spm`");
    }
    error("unknown-chip", "there is no SPM layout for `" + name + "`")
        .help(`${guess(text::nearest(name, names))}the chips are ${names.join(", ")}`)
}

/// `block` is the one that the catalogue gives the word, or `()`.
fn unknown_block(word, block, chip, has_catalog) {
    let parts = word.name.to_upper().split("_", 2);
    let names = chip.blocks.map(|block| block.name);
    let nearest = if block == () && parts.len() == 2 { text::nearest(parts[0], names) };
    let message = if parts.len() == 2 || block != () {
        chip.name + " streams no block `" + (block ?? parts[0]) + "`"
    } else {
        "`" + word.name + "` is not of the form BLOCK_EVENT"
    };
    if (block ?? parts[0]).starts_with("GRBM") {
        return error("unknown-block", message).help("the monitor has no input from it: collect its counters with rocprof");
    }
    let corrected = if nearest != () { `${nearest}_${parts[1]}` };
    let metrics = if !has_catalog && nearest == () { "; a derived metric needs `--catalog FILE`" };
    error("unknown-block", message).help(`${guess(corrected)}the blocks are ${names.join(", ")}${metrics}`)
}

/// Refuses a name that the catalogue lacks, unless it is of a `block` that the catalogue leaves out.
fn check_unlisted(word, block, coverage) {
    if block != () && block !in coverage.blocks { return; }
    let remedy = `for an event that ${coverage.path} lacks, write NAME:EVENT with its number`;
    throw error("unknown-counter", "the catalogue has no `" + word.name + "` for " + coverage.chip)
        .help(guess(text::nearest(word.name, coverage.names)) + remedy);
}

/// ROCm names its metrics over all instances so. To take one for a counter would give a wrong layout.
fn check_not_derived(name) {
    let parts = name.split_rev("_", 2);
    // In capitals, MIN and MAX end the names of counters too.
    if parts[0].to_lower() in ["sum", "avr"] || parts[0] in ["min", "max"] {
        throw error("needs-catalog", "`" + name + "` is a derived metric, which only a catalogue explains")
            .help("set ROCM_PATH or give `--catalog FILE`, or name every instance, as in `" + parts[1] + "[*]`");
    }
}

/// `repeats` is from `layout::repeats`.
fn report_repeats(repeats, consequence) {
    let labels = repeats.values();
    labels.sort();
    labels.dedup();
    if labels.is_empty() { return; }
    let shown = global::MAX_REPEATS_SHOWN;
    let more = if labels.len() > shown { ` and ${labels.len() - shown} more` };
    report(warning("duplicate", `listed more than once: ${labels.extract(0, shown).join(", ")}${more}`)
        .help(consequence));
}

/// Reports the `crowded` blocks, and the `excess` of lines unless it is `()`.
fn report_capacity(crowded, excess, remedy) {
    for block in crowded {
        let which = if block.instances > 1 { `one ${block.name} instance` } else { block.name };
        report(warning("over-capacity", `${which} can stream ${block.limit} counters at once, not ${block.needed}`)
            .help(remedy));
    }
    if excess != () { report(warning("over-capacity", excess).help(remedy)); }
}

private fn guess(name) {
    if name == () { "" } else { "did you mean `" + name + "`? " }
}
